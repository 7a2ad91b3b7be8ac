// Int8 products on any NEON, such as the Cortex-A9's and A53's: 16-bit multiplies that widen.
// portable/integer.h documents the names.
#pragma once

#include "lite/backends/arm/integer_neon.h"

namespace skiff::neon::int8::widening {

using Operand = int16_t;
inline void StoreOperands(Operand* to, Bytes x) {
  vst1q_s16(to, vmovl_s8(vget_low_s8(x)));
  vst1q_s16(to + 8, vmovl_s8(vget_high_s8(x)));
}

inline constexpr int kStep = 4;
inline constexpr int kGroup = 1;
inline constexpr int kRowsAtOnce = 1;

// dot_sdot.h documents these. A product can name the 16-bit lanes of only the first registers, "x".
SKIFF_ORDERED void NextWeights(Bytes (&weights)[2], const Weight*& from) {
  weights[1] = NextBytes<16>(from);
}
SKIFF_ORDERED void Unpack(Bytes (&weights)[2]) {
  weights[0] = vreinterpretq_s8_s16(vmovl_s8(vget_low_s8(weights[1])));
  weights[1] = vreinterpretq_s8_s16(vmovl_s8(vget_high_s8(weights[1])));
}
template <int kSteps>
SKIFF_ORDERED Bytes NextScalars(const Operand*& from) {
  return NextBytes<kSteps * 8>(from);
}

#define SKIFF_ADD_STACKS(...) \
  asm volatile(__VA_ARGS__ : "+w"(sums) : "w"(taps[index / 2].v), "w"(stacks[index / 2].v))

#if defined(__aarch64__)

inline constexpr int kTileRows[] = {8, 8, 6, 5};
#define SKIFF_ADD_DOT(...) \
  asm volatile(__VA_ARGS__ : "+w"(sums) : "w"(weights[kIndex / 2]), "x"(scalars), "i"(kLane))
template <int kOfStep, int kIndex>
SKIFF_ORDERED void AddDot(Sums& sums, const Bytes (&weights)[2], Bytes scalars) {
  constexpr int kLane = kOfStep * kStep + kIndex;
  if constexpr (kIndex % 2 == 0) SKIFF_ADD_DOT("smlal %0.4s, %1.4h, %2.h[%3]");
  if constexpr (kIndex % 2 == 1) SKIFF_ADD_DOT("smlal2 %0.4s, %1.8h, %2.h[%3]");
}
SKIFF_ORDERED void AddStacks(Sums& sums, int index, const Vec* taps, const Vec* stacks) {
  if (index % 2 == 0) SKIFF_ADD_STACKS("smlal %0.4s, %1.4h, %2.4h");
  if (index % 2 == 1) SKIFF_ADD_STACKS("smlal2 %0.4s, %1.8h, %2.8h");
}

#else

inline constexpr int kTileRows[] = {4, 4};
#define SKIFF_ADD_DOT(...) \
  asm volatile(__VA_ARGS__ : "+w"(sums) : "w"(weights[kIndex / 2]), "x"(scalars), "i"(kIndex))
template <int kOfStep, int kIndex>
SKIFF_ORDERED void AddDot(Sums& sums, const Bytes (&weights)[2], Bytes scalars) {
  if constexpr (kOfStep == 0 && kIndex % 2 == 0) SKIFF_ADD_DOT("vmlal.s16 %q0, %e1, %e2[%c3]");
  if constexpr (kOfStep == 0 && kIndex % 2 == 1) SKIFF_ADD_DOT("vmlal.s16 %q0, %f1, %e2[%c3]");
  if constexpr (kOfStep == 1 && kIndex % 2 == 0) SKIFF_ADD_DOT("vmlal.s16 %q0, %e1, %f2[%c3]");
  if constexpr (kOfStep == 1 && kIndex % 2 == 1) SKIFF_ADD_DOT("vmlal.s16 %q0, %f1, %f2[%c3]");
}
SKIFF_ORDERED void AddStacks(Sums& sums, int index, const Vec* taps, const Vec* stacks) {
  if (index % 2 == 0) SKIFF_ADD_STACKS("vmlal.s16 %q0, %e1, %e2");
  if (index % 2 == 1) SKIFF_ADD_STACKS("vmlal.s16 %q0, %f1, %f2");
}

#endif

#undef SKIFF_ADD_STACKS
#undef SKIFF_ADD_DOT

using Tap = int16_t;
inline constexpr int kStack = 1;
inline void StoreStacks(Operand* to, const Bytes (&rows)[kStack]) { StoreOperands(to, rows[0]); }
inline int16x4_t LoadTaps(const Tap* from) { return vld1_s16(from); }
inline Sums DotStacks(Sums sums, int16x4_t taps, const Operand* stacks) {
  return vmlal_s16(sums, taps, vld1_s16(stacks));
}

}  // namespace skiff::neon::int8::widening
