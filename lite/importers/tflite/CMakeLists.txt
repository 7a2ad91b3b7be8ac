skiff_compile_flatbuffers(tflite.fbs schema_header)
skiff_add_module(tflite_importer EXTRA_SOURCES ${schema_header}
                 DEPS skiff_builder skiff_importer_common)
