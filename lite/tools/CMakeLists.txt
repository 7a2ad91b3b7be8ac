add_library(skiff_tools STATIC cli.cc drawing.cc input_files.cc inputs.cc picture.cc report.cc
                               stb.cc summary.cc table.cc)
target_link_libraries(skiff_tools PUBLIC skiff_api skiff::json gflags
                      PRIVATE skiff_cv skiff::stb glog::glog)
set_source_files_properties(stb.cc PROPERTIES COMPILE_OPTIONS -w)

function(add_tool name edition)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE skiff_tools skiff_api_${edition})
  target_link_options(${name} PRIVATE $<$<BOOL:${SKIFF_STATIC_PROGRAMS}>:-static>)
  add_executable(Skiff::${name} ALIAS ${name})
  install(TARGETS ${name} EXPORT Skiff COMPONENT tools)
endfunction()

if(SKIFF_FULL)
  set(edition full)
  add_tool(opt full opt.cc calibration.cc needed_kernels.cc support_matrix.cc)
  # LLVM owns the short name, so only the build folder has it.
  set_target_properties(opt PROPERTIES OUTPUT_NAME paddle_lite_opt)
  add_custom_command(TARGET opt POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
                     paddle_lite_opt $<TARGET_FILE_DIR:opt>/opt)
else()
  set(edition light)
endif()
add_tool(skiff ${edition} skiff.cc compare.cc conform.cc opencl_flags.cc profile.cc unrounded.cc)
target_link_libraries(skiff PRIVATE skiff_conformance)
add_tool(benchmark_bin ${edition} benchmark.cc opencl_flags.cc)
