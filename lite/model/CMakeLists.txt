skiff_compile_flatbuffers(schema.fbs schema --gen-object-api --object-suffix Attrs --gen-compare)
skiff_add_module(model EXTRA_SOURCES ${schema} DEPS skiff_utils skiff::flatbuffers
                 PRIVATE_DEPS skiff::xxhash skiff::eigen)
