skiff_add_test(tflite_importer DEPS skiff_tflite_importer)
# FlexBuffers would otherwise need FlatBuffers' library, to parse numbers that are never text here.
target_compile_definitions(tflite_importer_test PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
