# Language level, warnings and code generation for everything that Skiff builds.

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Kernels unroll by hand, so -O3 would add only size.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  # A project that names no build type is still owed a fast runtime.
  string(APPEND CMAKE_CXX_FLAGS " ${CMAKE_CXX_FLAGS_RELEASE}")
endif()
add_compile_options(-ffunction-sections -fdata-sections $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(SKIFF_STATIC_STDCXX)
  # libgcc stays shared: an exception cannot pass from one copy of its unwinder to another.
  add_link_options(-static-libstdc++)
endif()
if(SKIFF_SANITIZE)
  add_compile_options(-fsanitize=${SKIFF_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_compile_definitions(SKIFF_SANITIZED _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SKIFF_SANITIZE})
endif()
if(SKIFF_SANITIZE MATCHES fuzzer)
  set(SKIFF_UNTRACED -fno-sanitize=fuzzer-no-link)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
      env CCACHE_BASEDIR=${CMAKE_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

# What Skiff's own targets add to the above, and third-party code does not get.
add_library(skiff_options INTERFACE)
target_include_directories(skiff_options INTERFACE ${PROJECT_SOURCE_DIR})
target_include_directories(skiff_options SYSTEM INTERFACE ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(skiff_options INTERFACE _FILE_OFFSET_BITS=64)
if(SKIFF_KEPT_KERNELS)
  if(SKIFF_FULL)
    message(FATAL_ERROR "The optimizer needs every kernel, so SKIFF_KEPT_KERNELS needs SKIFF_FULL=OFF")
  endif()
  configure_file(${SKIFF_KEPT_KERNELS} generated/kept_kernels.inc COPYONLY)
  target_compile_definitions(skiff_options INTERFACE SKIFF_TRIMMED)
endif()
# Designated initialisers leave fields at their defaults on purpose.
target_compile_options(skiff_options INTERFACE -Wall -Wextra -Wshadow
                       -Wno-missing-field-initializers $<$<BOOL:${SKIFF_WERROR}>:-Werror>)
