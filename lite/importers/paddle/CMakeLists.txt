skiff_compile_protobuf(program_desc.proto program_desc)
skiff_compile_flatbuffers(lite_model.fbs lite_model)
skiff_add_module(paddle_importer EXTRA_SOURCES ${program_desc} ${lite_model}
                 DEPS skiff_importer_common
                 PRIVATE_DEPS skiff_builder protobuf::libprotobuf-lite skiff::json skiff::flatbuffers)
