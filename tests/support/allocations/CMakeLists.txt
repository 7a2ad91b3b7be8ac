# Apart from skiff_test_support, whose archive would replace `new` in every test program.
add_library(skiff_test_allocations OBJECT allocations.cc)
target_link_libraries(skiff_test_allocations PRIVATE skiff_options)
target_link_options(skiff_test_allocations INTERFACE LINKER:--wrap=malloc,--wrap=posix_memalign)
