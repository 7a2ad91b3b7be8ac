# skiff_add_module(NAME [EXTRA_SOURCES ...] [DEPS ...] [PRIVATE_DEPS ...])
#
# Makes the static library skiff_NAME of the .cc files in the current folder.
function(skiff_add_module name)
  cmake_parse_arguments(ARG "" "" "EXTRA_SOURCES;DEPS;PRIVATE_DEPS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_library(skiff_${name} STATIC EXCLUDE_FROM_ALL ${sources} ${ARG_EXTRA_SOURCES})
  target_link_libraries(skiff_${name} PUBLIC skiff_options ${ARG_DEPS} PRIVATE ${ARG_PRIVATE_DEPS})
endfunction()

# skiff_publish(LIBRARY NAME)
#
# Installs a library with the public headers. Other projects link it as Skiff::NAME.
function(skiff_publish library name)
  set(api ${PROJECT_SOURCE_DIR}/lite/api)
  target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${api};${api}/c>")
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${name})
  add_library(Skiff::${name} ALIAS ${library})
  install(TARGETS ${library} EXPORT Skiff INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# skiff_add_archive(EDITION [LINKED_LIBRARY ...])
#
# Publishes one static library of all the modules that the edition's shared library is made of.
function(skiff_add_archive edition)
  set(name paddle_api_${edition}_bundled)
  get_target_property(pending paddle_${edition}_api_shared LINK_LIBRARIES)
  set(modules)
  while(pending)
    list(POP_FRONT pending module)
    if(module MATCHES "^skiff_" AND TARGET ${module} AND NOT module IN_LIST modules)
      list(APPEND modules ${module})
      get_property(dependencies TARGET ${module} PROPERTY LINK_LIBRARIES)
      get_property(objects TARGET ${module} PROPERTY SOURCES)
      list(TRANSFORM objects REPLACE "^\\$<TARGET_OBJECTS:(.+)>$" "\\1")
      list(APPEND pending ${dependencies} ${objects})
    endif()
  endwhile()
  list(REMOVE_ITEM modules skiff_options)
  list(TRANSFORM modules REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  add_library(${name} STATIC ${modules})
  # A C program's link would lack the last two.
  target_link_libraries(${name} INTERFACE ${ARGN} ${CMAKE_DL_LIBS} pthread stdc++ m)
  skiff_publish(${name} ${edition}_static)
endfunction()

# Builds every generated header and nothing else, for tools that only parse the sources.
add_custom_target(skiff_generated)
function(skiff_note_generated header)
  file(RELATIVE_PATH path ${PROJECT_BINARY_DIR} ${header})
  string(MAKE_C_IDENTIFIER ${path} target)
  add_custom_target(${target} DEPENDS ${header})
  add_dependencies(skiff_generated ${target})
endfunction()

# skiff_compile_flatbuffers(SCHEMA HEADER_VARIABLE [FLATC_FLAG ...])
#
# Generates the header that is included as "<folder of SCHEMA>/<stem>_generated.h".
function(skiff_compile_flatbuffers schema header_variable)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  get_filename_component(stem ${schema} NAME_WE)
  set(out ${PROJECT_BINARY_DIR}/generated/${folder})
  add_custom_command(
    OUTPUT ${out}/${stem}_generated.h
    COMMAND skiff::flatc --cpp --cpp-std c++17 --no-warnings ${ARGN} -o ${out}
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
    DEPENDS ${schema} skiff::flatc)
  skiff_note_generated(${out}/${stem}_generated.h)
  set(${header_variable} ${out}/${stem}_generated.h PARENT_SCOPE)
endfunction()

# skiff_compile_protobuf(SCHEMA SOURCES_VARIABLE)
#
# Generates the code that is included as "<folder of SCHEMA>/<stem>.pb.h".
function(skiff_compile_protobuf schema sources_variable)
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${schema})
  string(REGEX REPLACE "\\.proto$" ".pb" stem ${PROJECT_BINARY_DIR}/generated/${path})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR} --cpp_out=${PROJECT_BINARY_DIR}/generated
            ${PROJECT_SOURCE_DIR}/${path}
    DEPENDS ${schema} protobuf::protoc)
  skiff_note_generated(${stem}.h)
  set_source_files_properties(${stem}.cc PROPERTIES COMPILE_OPTIONS -w)
  set(${sources_variable} ${stem}.cc ${stem}.h PARENT_SCOPE)
endfunction()

# skiff_add_test(NAME [DEPS ...])
#
# Makes the GoogleTest program NAME_test of the .cc files in the current folder.
function(skiff_add_test name)
  cmake_parse_arguments(ARG "" "" "DEPS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE skiff_test_support ${ARG_DEPS} GTest::gtest_main)
  # Optimizing test bodies doubles their compile time and gains nothing.
  target_compile_options(${name}_test PRIVATE -O0 ${SKIFF_UNTRACED})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()
