// Loads and multiply-adds that compilers keep as written: one instruction each, in their order.
//
// An in-order core waits for a load that is used at once. Compilers neither load a step ahead when
// all registers are in use, nor reliably let a load advance its own pointer. With these functions a
// kernel's source is its schedule, and the compiler only assigns the registers.
//
// LoadAndAdvance<kFloats> loads kRegisters / 16 adjacent vectors, and moves the pointer on.
// LoadLanes loads the next as many of a GEMM tile's row, for AddProduct<kLane>.
// LoadIntoBank<kBank> loads up to twice as many, and moves on by bytes. They replace the last ones
// of that bank, 0 or 1, so a loop that loads a step ahead takes the banks in turn.
// StoreAndAdvance is its counterpart. SplatAndAdvance loads one float into all lanes.
// AddProduct adds a * b to the sum, or with a kLane, a * b[kLane].
#pragma once

#include <cstddef>

#include "lite/backends/arm/vector_neon.h"

#define SKIFF_ORDERED [[gnu::always_inline]] inline

// A load of several vectors needs adjacent registers, which only their names can ask for.
#define SKIFF_REGISTER(variable, name) [[maybe_unused]] register float32x4_t variable asm(name)

namespace skiff::neon {

#if defined(__aarch64__)

template <int kFloats>
SKIFF_ORDERED void LoadAndAdvance(Vec (&to)[2], const float*& from) {
  asm volatile("ldp %q0, %q1, [%2], %3"
               : "=w"(to[0].v), "=w"(to[1].v), "+r"(from)
               : "i"(4 * kFloats)
               : "memory");
}

SKIFF_ORDERED void LoadLanes(int /*row*/, Vec (&to)[2], const float*& from) {
  LoadAndAdvance<2 * kLanes>(to, from);
}

// clang-format off
#define SKIFF_LOAD(list, ...) \
  asm volatile("ld1 {" list "}, [%0], %[bytes]" : "+r"(from), __VA_ARGS__ : [bytes] "r"(bytes) : "memory")
#define SKIFF_LOAD_BANK(first, second, third, fourth) \
  SKIFF_REGISTER(a, first); SKIFF_REGISTER(b, second); SKIFF_REGISTER(c, third); SKIFF_REGISTER(d, fourth); \
  if constexpr (kCount == 1) SKIFF_LOAD("%1.4s", "=w"(to[0].v)); \
  if constexpr (kCount == 2) SKIFF_LOAD("%1.4s - %2.4s", "=w"(a), "=w"(b)); \
  if constexpr (kCount == 3) SKIFF_LOAD("%1.4s - %3.4s", "=w"(a), "=w"(b), "=w"(c)); \
  if constexpr (kCount == 4) SKIFF_LOAD("%1.4s - %4.4s", "=w"(a), "=w"(b), "=w"(c), "=w"(d)); \
  if constexpr (kCount > 1) to[0].v = a, to[1].v = b; \
  if constexpr (kCount > 2) to[2].v = c; \
  if constexpr (kCount > 3) to[3].v = d
// clang-format on

template <int kBank, int kCount>
SKIFF_ORDERED void LoadIntoBank(Vec (&to)[kCount], const float*& from, ptrdiff_t bytes) {
  if constexpr (kBank == 0) {
    SKIFF_LOAD_BANK("v0", "v1", "v2", "v3");
  } else {
    SKIFF_LOAD_BANK("v4", "v5", "v6", "v7");
  }
}

template <int kCount>
SKIFF_ORDERED void StoreAndAdvance(const Vec (&x)[kCount], float*& to, ptrdiff_t bytes) {
  if constexpr (kCount == 1) {
    asm volatile("st1 {%1.4s}, [%0], %2" : "+r"(to) : "w"(x[0].v), "r"(bytes) : "memory");
  } else {
    asm volatile("stp %q1, %q2, [%0]" : : "r"(to), "w"(x[0].v), "w"(x[1].v) : "memory");
    if constexpr (kCount > 2) Store(to + 2 * kLanes, x[2]);
    if constexpr (kCount > 3) Store(to + 3 * kLanes, x[3]);
    asm volatile("add %0, %0, %1" : "+r"(to) : "r"(bytes) : "memory");
  }
}

SKIFF_ORDERED void SplatAndAdvance(Vec& to, const float*& from) {
  asm volatile("ld1r {%0.4s}, [%1], 4" : "=w"(to.v), "+r"(from) : : "memory");
}

SKIFF_ORDERED void AddProduct(Vec& sum, Vec a, Vec b) {
  asm volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum.v) : "w"(a.v), "w"(b.v));
}

template <int kLane>
SKIFF_ORDERED void AddProduct(Vec& sum, Vec a, Vec b) {
  asm volatile("fmla %0.4s, %1.4s, %2.s[%3]" : "+w"(sum.v) : "w"(a.v), "w"(b.v), "i"(kLane));
}

#else

template <int kFloats>
SKIFF_ORDERED void LoadAndAdvance(Vec (&to)[1], const float*& from) {
  asm volatile("vld1.32 {%q0}, [%1], %2" : "=w"(to[0].v), "+r"(from) : "r"(4 * kFloats) : "memory");
}

// Unless each row has a register of its own, Clang gives the sums those that AddProduct needs.
SKIFF_ORDERED void LoadLanes(int row, Vec (&to)[1], const float*& from) {
#define SKIFF_LOAD_LANES(number)                                                 \
  if (row == (number)) {                                                         \
    SKIFF_REGISTER(lanes, "q" #number);                                          \
    asm volatile("vld1.32 {%q0}, [%1]!" : "=w"(lanes), "+r"(from) : : "memory"); \
    to[0].v = lanes;                                                             \
  }
  SKIFF_LOAD_LANES(0) SKIFF_LOAD_LANES(1) SKIFF_LOAD_LANES(2) SKIFF_LOAD_LANES(3)
#undef SKIFF_LOAD_LANES
}

// clang-format off
#define SKIFF_LOAD(list, ...) \
  asm volatile("vld1.32 {" list "}, [%0], %[bytes]" : "+r"(from), __VA_ARGS__ : [bytes] "r"(bytes) : "memory")
#define SKIFF_LOAD_BANK(first, second) \
  SKIFF_REGISTER(a, first); SKIFF_REGISTER(b, second); \
  if constexpr (kCount == 1) SKIFF_LOAD("%q1", "=w"(to[0].v)); \
  if constexpr (kCount == 2) SKIFF_LOAD("%q1, %q2", "=w"(a), "=w"(b)); \
  if constexpr (kCount > 1) to[0].v = a, to[1].v = b
// clang-format on

template <int kBank, int kCount>
SKIFF_ORDERED void LoadIntoBank(Vec (&to)[kCount], const float*& from, ptrdiff_t bytes) {
  if constexpr (kBank == 0) {
    SKIFF_LOAD_BANK("q12", "q13");
  } else {
    SKIFF_LOAD_BANK("q14", "q15");
  }
}

template <int kCount>
SKIFF_ORDERED void StoreAndAdvance(const Vec (&x)[kCount], float*& to, ptrdiff_t bytes) {
  if constexpr (kCount == 2) {
    asm volatile("vst1.32 {%q1}, [%0]!" : "+r"(to) : "w"(x[0].v) : "memory");
    bytes -= sizeof(Vec);
  }
  asm volatile("vst1.32 {%q1}, [%0], %2" : "+r"(to) : "w"(x[kCount - 1].v), "r"(bytes) : "memory");
}

SKIFF_ORDERED void SplatAndAdvance(Vec& to, const float*& from) {
  asm volatile("vld1.32 {%e0[], %f0[]}, [%1]!" : "=w"(to.v), "+r"(from) : : "memory");
}

SKIFF_ORDERED void AddProduct(Vec& sum, Vec a, Vec b) {
  asm volatile("vmla.f32 %q0, %q1, %q2" : "+w"(sum.v) : "w"(a.v), "w"(b.v));
}

// Only the lower half of the registers, "t", has lanes that a product can name.
template <int kLane>
SKIFF_ORDERED void AddProduct(Vec& sum, Vec a, Vec b) {
  if constexpr (kLane < 2) {
    asm volatile("vmla.f32 %q0, %q1, %e2[%c3]" : "+w"(sum.v) : "w"(a.v), "t"(b.v), "i"(kLane));
  } else {
    asm volatile("vmla.f32 %q0, %q1, %f2[%c3]" : "+w"(sum.v) : "w"(a.v), "t"(b.v), "i"(kLane - 2));
  }
}

#endif

SKIFF_ORDERED Vec LoadAndStep(const float*& from, ptrdiff_t floats) {
  Vec x[1];
  LoadIntoBank<0>(x, from, floats * ptrdiff_t{sizeof(float)});
  return x[0];
}

#undef SKIFF_REGISTER
#undef SKIFF_LOAD
#undef SKIFF_LOAD_BANK

}  // namespace skiff::neon
