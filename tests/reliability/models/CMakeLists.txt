# Of the optimizer only the writer, so that the `threads` preset has little to build.
add_library(skiff_test_models STATIC models.cc ${PROJECT_SOURCE_DIR}/lite/optimizer/writer.cc)
target_link_libraries(skiff_test_models PUBLIC skiff_conformance skiff_api_light)
target_compile_options(skiff_test_models PRIVATE -O0 ${SKIFF_UNTRACED})
