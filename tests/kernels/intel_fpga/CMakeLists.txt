if(TARGET skiff_fpga_sim)
  skiff_add_test(intel_fpga DEPS skiff_intel_fpga)
  target_sources(intel_fpga_test PRIVATE
                 ${PROJECT_SOURCE_DIR}/lite/backends/intel_fpga/sim/memory.cc)
  add_dependencies(intel_fpga_test skiff_fpga_sim)
endif()
