// The vector layer for any CPU, on the compiler's generic vectors. It also documents the layer:
// every ISA's header defines these names, in a namespace of its own.
#pragma once

#include <cstdint>

namespace skiff::portable {

inline constexpr int kLanes = 4;
inline constexpr int kRegisters = 16;

// Entry n is the number of rows in a GEMM tile that is n + 1 vectors wide.
inline constexpr int kTileRows[] = {4, 4};

// Whether the layer also has the functions of arm/ordered_neon.h, for loops scheduled by hand.
inline constexpr bool kOrdered = false;

using Vec = float __attribute__((vector_size(16)));

inline Vec Splat(float x) { return Vec{x, x, x, x}; }
inline Vec Load(const float* from) { return Vec{from[0], from[1], from[2], from[3]}; }
inline void Store(float* to, Vec x) { __builtin_memcpy(to, &x, sizeof(x)); }

// Touch only the first `count` lanes, from 1 to kLanes. The others load as 0.
inline Vec LoadFirst(const float* from, int count) {
  if (count == kLanes) return Load(from);
  return Vec{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}
inline void StoreFirst(float* to, Vec x, int count) {
  if (count == kLanes) return Store(to, x);
  to[0] = x[0];
  if (count > 1) to[1] = x[1];
  if (count > 2) to[2] = x[2];
}

// Besides these, there are the operators + - * /. The last may be a little off, where Divide is
// exact: a model may round its quotient down.
inline Vec Divide(Vec a, Vec b) { return a / b; }
inline Vec MulAdd(Vec a, Vec b, Vec sum) { return a * b + sum; }
inline Vec IfLess(Vec a, Vec b, Vec then, Vec otherwise) { return a < b ? then : otherwise; }
inline Vec Sqrt(Vec x) {
  for (int i = 0; i < kLanes; ++i) x[i] = __builtin_sqrtf(x[i]);
  return x;
}

// A NaN in x stays.
inline Vec AtLeast(Vec x, Vec bound) { return x < bound ? bound : x; }
inline Vec AtMost(Vec x, Vec bound) { return bound < x ? bound : x; }
// A NaN on either side stays.
inline Vec Max(Vec a, Vec b) { return b >= -__builtin_inff() ? AtLeast(a, b) : b; }

// Moves the low bits of each lane into the float's exponent field.
inline Vec ShiftIntoExponent(Vec x) {
  using Bits = uint32_t __attribute__((vector_size(16)));
  return reinterpret_cast<Vec>(reinterpret_cast<Bits>(x) << 23);
}

// Keeps a loaded value in a register, where a compiler would load it again for each use.
inline Vec InRegister(Vec x) { return x; }

inline float FirstLane(Vec x) { return x[0]; }

// a0 b0 a1 b1 ..., of the low or the high halves.
inline Vec ZipLow(Vec a, Vec b) { return Vec{a[0], b[0], a[1], b[1]}; }
inline Vec ZipHigh(Vec a, Vec b) { return Vec{a[2], b[2], a[3], b[3]}; }

// Stores a0 b0 c0 a1 b1 c1 ...
inline void StoreTriples(float* to, Vec a, Vec b, Vec c) {
  Store(to, Vec{a[0], b[0], c[0], a[1]});
  Store(to + 4, Vec{b[1], c[1], a[2], b[2]});
  Store(to + 8, Vec{c[2], a[3], b[3], c[3]});
}

}  // namespace skiff::portable
