// Int8 products with ARMv8.2's sdot. portable/integer.h documents the names.
#pragma once

#include "lite/backends/arm/integer_neon.h"

namespace skiff::neon::int8::sdot {

inline constexpr int kTileRows[] = {8, 8, 6, 5};

using Operand = int8_t;
inline void StoreOperands(Operand* to, Bytes x) { vst1q_s8(to, x); }

inline constexpr int kStep = 8;
inline constexpr int kGroup = 4;
inline constexpr int kRowsAtOnce = 1;

// A GEMM's steps stay in the order written, like the functions of ordered_neon.h. NextWeights loads
// one step's weights for one vector of sums, and Unpack readies them. NextScalars loads one or two
// steps of a row. AddDot takes group kIndex of the first or the second of those.
SKIFF_ORDERED void NextWeights(Bytes (&weights)[2], const Weight*& from) {
  asm volatile("ldp %q0, %q1, [%2], 32"
               : "=w"(weights[0]), "=w"(weights[1]), "+r"(from)
               :
               : "memory");
}
SKIFF_ORDERED void Unpack(Bytes (&/*weights*/)[2]) {}
template <int kSteps>
SKIFF_ORDERED Bytes NextScalars(const Operand*& from) {
  return NextBytes<kSteps * 8>(from);
}
template <int kOfStep, int kIndex>
SKIFF_ORDERED void AddDot(Sums& sums, const Bytes (&weights)[2], Bytes scalars) {
  asm volatile("sdot %0.4s, %1.16b, %2.4b[%3]"
               : "+w"(sums)
               : "w"(weights[kIndex]), "w"(scalars), "i"(2 * kOfStep + kIndex));
}

using Tap = int8_t;
inline constexpr int kStack = 4;
inline void StoreStacks(Operand* to, const Bytes (&rows)[kStack]) {
  const int8x16x4_t all = {{rows[0], rows[1], rows[2], rows[3]}};
  vst4q_s8(to, all);
}
// Takes those of vector `index` from a whole row's taps and stacks, which lie in Vecs.
SKIFF_ORDERED void AddStacks(Sums& sums, int index, const Vec* taps, const Vec* stacks) {
  asm volatile("sdot %0.4s, %1.16b, %2.16b"
               : "+w"(sums)
               : "w"(taps[index].v), "w"(stacks[index].v));
}

}  // namespace skiff::neon::int8::sdot
