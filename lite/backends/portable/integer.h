// The integer vector layer for any CPU. It also documents the layer: every ISA defines these names,
// in a namespace within that of its float layer. Kernels use the compiler's operators as well.
#pragma once

#include "lite/backends/portable/few_bytes.h"
#include "lite/backends/portable/vector.h"

namespace skiff::portable::int8 {

// Both are as large as a Vec, so four Ints narrow to one Bytes.
using Ints = int32_t __attribute__((vector_size(16)));
using Bytes = int8_t __attribute__((vector_size(16)));

// Touch only `count` bytes of memory, at least one. A store takes them from lane kFirst on, and
// takes at most kMost.
inline Bytes LoadBytes(const int8_t* from, int count) {
  return few_bytes::Load<Bytes>(from, count);
}
template <int kFirst = 0, int kMost = sizeof(Bytes)>
void StoreBytes(int8_t* to, Bytes x, int count) {
  few_bytes::Store<kFirst, kMost>(to, x, count);
}

[[gnu::noinline]] inline void Widen(Bytes x, Ints (&wide)[4]) {
  for (int i = 0; i < 4 * kLanes; ++i) wide[i / kLanes][i % kLanes] = x[i];
}

// Saturates.
[[gnu::noinline]] inline Bytes Pack(Ints a, Ints b, Ints c, Ints d) {
  const Ints wide[] = {a, b, c, d};
  Bytes narrow = {};
  for (int i = 0; i < 4 * kLanes; ++i) {
    const int32_t x = wide[i / kLanes][i % kLanes];
    narrow[i] = static_cast<int8_t>(x < INT8_MIN ? INT8_MIN : x > INT8_MAX ? INT8_MAX : x);
  }
  return narrow;
}

// floor(a * b / 2^31), for b from 0 to below 2^30.
inline Ints MulHigh(Ints a, Ints b) {
  const auto lane = [&](int i) { return static_cast<int32_t>(int64_t{a[i]} * b[i] >> 31); };
  return Ints{lane(0), lane(1), lane(2), lane(3)};
}

inline Vec ToFloats(Ints x) { return __builtin_convertvector(x, Vec); }
// Rounds toward zero, within the range of int32.
inline Ints Truncate(Vec x) { return __builtin_convertvector(x, Ints); }

using ByteTable = few_bytes::Table;

// ---- Products. Their sums wrap around, and no step saturates. ----

using Sums = Ints;
inline constexpr int kSumLanes = kLanes;

// Entry n is the number of rows in a tile that is n + 1 vectors wide.
inline constexpr int kTileRows[] = {4};

// An input x is multiplied as the Operand x + kOperandOffset.
using Operand = int16_t;
inline constexpr int kOperandOffset = 0;
inline void StoreOperands(Operand* to, Bytes x) {
  for (int i = 0; i < 4 * kLanes; ++i) to[i] = x[i];
}

// One step of a GEMM takes kStep operands of each row, and meets them with weights that lie as
// [kStep / kGroup][kSumLanes][kGroup]. kIndex counts the groups. An ISA whose kRowsAtOnce is 2
// has other forms of LoadScalars and Dot; see arm/dot_i8mm.h. So have the other
// ordered layers; see arm/dot_sdot.h.
using Weight = int8_t;
inline constexpr int kStep = 1;
inline constexpr int kGroup = 1;
inline constexpr int kRowsAtOnce = 1;
inline int32_t LoadScalars(const Operand* from) { return *from; }
template <int kIndex>
Ints LoadWeights(const Weight* from) {
  return Ints{from[0], from[1], from[2], from[3]};
}
template <int kIndex>
Sums Dot(Sums sums, Ints weights, Ints scalars) {
  using Words = uint32_t __attribute__((vector_size(16)));
  return reinterpret_cast<Sums>(reinterpret_cast<Words>(sums) +
                                reinterpret_cast<Words>(weights * scalars));
}
template <int kIndex>
Sums Dot(Sums sums, Ints weights, int32_t scalar) {
  return Dot<kIndex>(sums, weights, Ints{} + scalar);
}

// In a depthwise step each lane has a stack of kStack operands, from as many rows of the input, and
// as many taps. A Tap is as large as an Operand.
using Tap = int16_t;
inline constexpr int kStack = 1;
inline void StoreStacks(Operand* to, const Bytes (&rows)[kStack]) { StoreOperands(to, rows[0]); }
inline Ints LoadTaps(const Tap* from) { return Ints{from[0], from[1], from[2], from[3]}; }
inline Sums DotStacks(Sums sums, Ints taps, const Operand* stacks) {
  return Dot<0>(sums, taps, LoadTaps(stacks));
}

}  // namespace skiff::portable::int8
