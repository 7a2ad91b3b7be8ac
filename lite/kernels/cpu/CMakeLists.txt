file(GLOB narrow_sources CONFIGURE_DEPENDS narrow/*.cc int8/*.cc fp16/*.cc)
skiff_add_module(cpu EXTRA_SOURCES ${narrow_sources} DEPS skiff_core PRIVATE_DEPS skiff_host)

# add_inner_loops(NAME ISA FLOAT_LAYER SOURCES [FLAG...])
function(add_inner_loops name isa header sources)
  add_library(skiff_cpu_${name} OBJECT ${sources})
  target_link_libraries(skiff_cpu_${name} PRIVATE skiff_model)
  add_dependencies(skiff_cpu_${name} skiff_model)
  target_compile_definitions(skiff_cpu_${name} PRIVATE SKIFF_ISA=${isa}
                             SKIFF_VECTOR_HEADER="lite/backends/${header}")
  # Always optimized: a shared inline function left out of line could be linked in for every CPU.
  # GCC's first scheduling pass hoists loads until the accumulators spill.
  target_compile_options(skiff_cpu_${name} PRIVATE -O2 -fno-math-errno ${ARGN}
                         $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)
  if(SKIFF_SANITIZE)
    # Checked, each unrolled file would take minutes to compile. Tracing its loops would slow a
    # fuzzer and tell it nothing.
    target_compile_options(skiff_cpu_${name} PRIVATE -O1 -DSKIFF_UNROLL= ${SKIFF_UNTRACED})
  endif()
  target_sources(skiff_cpu PRIVATE $<TARGET_OBJECTS:skiff_cpu_${name}>)
  string(TOUPPER ${name} macro)
  target_compile_definitions(skiff_cpu PRIVATE SKIFF_WITH_${macro})
endfunction()

# Compiles simd/ over one vector layer, in the namespace of that name. An ordered layer has some
# loops of its own.
function(add_isa isa header)
  file(GLOB sources CONFIGURE_DEPENDS simd/*.cc)
  if(header MATCHES ordered)
    list(FILTER sources EXCLUDE REGEX /gemm.cc$)
    file(GLOB ordered_sources CONFIGURE_DEPENDS simd/ordered/*.cc)
    list(APPEND sources ${ordered_sources})
  endif()
  add_inner_loops(${isa} ${isa} ${header} "${sources}" ${ARGN})
  set(${isa}_header ${header} PARENT_SCOPE)
  set(${isa}_flags ${ARGN} PARENT_SCOPE)
endfunction()

# Compiles int8 or float16 inner loops over a layer whose namespace is `unit`, within an ISA's.
# Float32 outputs round after each step, as the host's do.
function(add_unit name unit header sources)
  string(REGEX MATCH "^[a-z0-9]+" isa ${unit})
  add_inner_loops(${name} ${isa} ${${isa}_header} "${sources}" ${${isa}_flags} -ffp-contract=off
                  ${ARGN})
  target_compile_definitions(skiff_cpu_${name} PRIVATE SKIFF_UNIT=${unit}
                             SKIFF_UNIT_HEADER="lite/backends/${header}")
endfunction()

include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" SKIFF_TARGET_X86)
check_symbol_exists(__aarch64__ "" SKIFF_TARGET_ARMV8)
check_symbol_exists(__ARM_ARCH_7A__ "" SKIFF_TARGET_ARMV7)
if(SKIFF_TARGET_X86)
  add_isa(avx512 x86/vector_avx512.h -mavx512f -mfma)
  add_isa(avx2 x86/vector_avx2.h -mavx2 -mfma)
elseif(SKIFF_TARGET_ARMV8)
  add_isa(neon arm/ordered_neon.h)
elseif(SKIFF_TARGET_ARMV7)
  add_isa(neon arm/ordered_neon.h -mfpu=neon -marm)
endif()
# A trimmed ARMv7 build assumes NEON, and so needs only one set of inner loops.
if(NOT SKIFF_TARGET_ARMV8 AND NOT (SKIFF_TARGET_ARMV7 AND SKIFF_KEPT_KERNELS))
  add_isa(portable portable/vector.h)
endif()

# GCC would give each pixel of a depthwise tile a pointer of its own, and spill the taps for them.
set_source_files_properties(simd/depthwise.cc PROPERTIES COMPILE_OPTIONS
                            $<$<CXX_COMPILER_ID:GNU>:-fno-ivopts>)

# An ARMv7 without NEON has no vector registers to fill, and unrolling these would take 240 KB.
if(SKIFF_TARGET_ARMV7)
  set_source_files_properties(
    simd/depthwise.cc simd/winograd.cc PROPERTIES COMPILE_DEFINITIONS
    $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,skiff_cpu_portable>:SKIFF_UNROLL=>)
endif()

set(bytes int8/simd/bytes.cc)
set(products int8/simd/products.cc)
if(SKIFF_TARGET_X86)
  # GCC's generic tuning would park a tile's pointers in vector registers, behind the products.
  set(wide -mavx512bw -mavx512vl -mtune=skylake-avx512)
  add_unit(avx512_vbmi avx512::int8 x86/integer_avx512.h ${bytes} ${wide} -mavx512vbmi)
  add_unit(avx512_vnni avx512::int8 x86/integer_avx512.h ${products} ${wide} -mavx512vnni)
  add_unit(avx2_int8 avx2::int8 x86/integer_avx2.h "${bytes};${products}")
elseif(SKIFF_TARGET_ARMV8 OR SKIFF_TARGET_ARMV7)
  add_unit(neon_bytes neon::int8 arm/integer_neon.h ${bytes})
  add_unit(neon_widening neon::int8::widening arm/dot_widening.h ${products})
endif()
if(SKIFF_TARGET_ARMV8)
  set(v82 -march=armv8.2-a)
  add_unit(neon_sdot neon::int8::sdot arm/dot_sdot.h ${products} ${v82}+dotprod)
  add_unit(neon_i8mm neon::int8::sdot::i8mm arm/dot_i8mm.h ${products} ${v82}+dotprod+i8mm)
  add_unit(neon_fp16 neon::fp16 arm/dot_fp16.h fp16/simd/products.cc ${v82}+fp16)
elseif(TARGET skiff_cpu_portable)
  add_unit(portable_int8 portable::int8 portable/integer.h "${bytes};${products}")
endif()
