skiff_add_test(model DEPS skiff::xxhash skiff_cpu skiff_optimizer)
