// The vector layer for NEON, on ARMv8 and on ARMv7 without fused multiply-add (Cortex-A9).
// portable/vector.h documents the names.
#pragma once

#include <arm_neon.h>

namespace skiff::neon {

inline constexpr int kLanes = 4;
inline constexpr bool kOrdered = true;

// A wrapper, because on ARMv7 GCC turns operators on the bare type into scalar code.
struct Vec {
  float32x4_t v;
};

inline Vec Splat(float x) { return {vdupq_n_f32(x)}; }
inline Vec Load(const float* from) { return {vld1q_f32(from)}; }
inline void Store(float* to, Vec x) { vst1q_f32(to, x.v); }

inline Vec LoadFirst(const float* from, int count) {
  if (count == kLanes) return Load(from);
  const float32x2_t zero = vdup_n_f32(0);
  if (count == 1) return {vcombine_f32(vld1_lane_f32(from, zero, 0), zero)};
  return {vcombine_f32(vld1_f32(from), count == 2 ? zero : vld1_lane_f32(from + 2, zero, 0))};
}
inline void StoreFirst(float* to, Vec x, int count) {
  if (count == kLanes) return Store(to, x);
  if (count == 1) return vst1q_lane_f32(to, x.v, 0);
  vst1_f32(to, vget_low_f32(x.v));
  if (count == 3) vst1q_lane_f32(to + 2, x.v, 2);
}

inline Vec operator+(Vec a, Vec b) { return {vaddq_f32(a.v, b.v)}; }
inline Vec operator-(Vec a, Vec b) { return {vsubq_f32(a.v, b.v)}; }
inline Vec operator*(Vec a, Vec b) { return {vmulq_f32(a.v, b.v)}; }
inline Vec IfLess(Vec a, Vec b, Vec then, Vec otherwise) {
  return {vbslq_f32(vcltq_f32(a.v, b.v), then.v, otherwise.v)};
}
inline Vec AtLeast(Vec x, Vec bound) { return {vmaxq_f32(x.v, bound.v)}; }
inline Vec AtMost(Vec x, Vec bound) { return {vminq_f32(x.v, bound.v)}; }
inline Vec Max(Vec a, Vec b) { return AtLeast(a, b); }

inline Vec ShiftIntoExponent(Vec x) {
  return {vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(x.v), 23))};
}

inline Vec InRegister(Vec x) { return x; }
inline float FirstLane(Vec x) { return vgetq_lane_f32(x.v, 0); }
inline Vec ZipLow(Vec a, Vec b) { return {vzipq_f32(a.v, b.v).val[0]}; }
inline Vec ZipHigh(Vec a, Vec b) { return {vzipq_f32(a.v, b.v).val[1]}; }
inline void StoreTriples(float* to, Vec a, Vec b, Vec c) {
  const float32x4x3_t triples = {{a.v, b.v, c.v}};
  vst3q_f32(to, triples);
}

#if defined(__aarch64__)

inline constexpr int kRegisters = 32;
inline constexpr int kTileRows[] = {8, 6, 4, 4};

inline Vec operator/(Vec a, Vec b) { return {vdivq_f32(a.v, b.v)}; }
inline Vec Divide(Vec a, Vec b) { return a / b; }
inline Vec Sqrt(Vec x) { return {vsqrtq_f32(x.v)}; }
inline Vec MulAdd(Vec a, Vec b, Vec sum) { return {vfmaq_f32(sum.v, a.v, b.v)}; }

#else

inline constexpr int kRegisters = 16;
inline constexpr int kTileRows[] = {4, 4};

// Two Newton steps bring the estimate to within two units in the last place.
inline Vec operator/(Vec a, Vec b) {
  float32x4_t inverse = vrecpeq_f32(b.v);
  inverse = vmulq_f32(inverse, vrecpsq_f32(b.v, inverse));
  inverse = vmulq_f32(inverse, vrecpsq_f32(b.v, inverse));
  return {vmulq_f32(a.v, inverse)};
}
// Only VFP divides exactly. It reaches these lanes in place, where compilers would copy them.
inline Vec Divide(Vec a, Vec b) {
  register float32x4_t quotient asm("q0") = a.v;
  register float32x4_t divisor asm("q1") = b.v;
  asm("vdiv.f32 s0, s0, s4; vdiv.f32 s1, s1, s5; vdiv.f32 s2, s2, s6; vdiv.f32 s3, s3, s7"
      : "+w"(quotient)
      : "w"(divisor));
  return {quotient};
}
inline Vec Sqrt(Vec x) {
  for (int i = 0; i < kLanes; ++i) x.v[i] = __builtin_sqrtf(x.v[i]);
  return x;
}
inline Vec MulAdd(Vec a, Vec b, Vec sum) { return {vmlaq_f32(sum.v, a.v, b.v)}; }

#endif

}  // namespace skiff::neon
