skiff_add_test(opencl DEPS skiff_opencl)

find_library(SKIFF_OPENCL_LOADER libOpenCL.so.1)
set(faulty_driver "")
if(SKIFF_OPENCL_LOADER)
  add_library(faulty_driver MODULE faulty_driver/faulty_driver.cc)
  target_link_libraries(faulty_driver PRIVATE skiff_options skiff::opencl ${CMAKE_DL_LIBS}
                        -Wl,--no-as-needed ${SKIFF_OPENCL_LOADER})
  set_target_properties(faulty_driver PROPERTIES CXX_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(opencl_test faulty_driver)
  set(faulty_driver $<TARGET_FILE:faulty_driver>)
endif()
set_source_files_properties(backend_test.cc PROPERTIES
                            COMPILE_DEFINITIONS SKIFF_FAULTY_DRIVER="${faulty_driver}")
