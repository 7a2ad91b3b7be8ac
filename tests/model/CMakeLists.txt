skiff_add_test(model DEPS skiff_cpu skiff_optimizer)
