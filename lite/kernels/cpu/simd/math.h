// Transcendental functions, to within a few units in the last place of a float near 1. V is a
// vector or a bundle of them.
#pragma once

#include "lite/kernels/cpu/simd/bundle.h"

namespace skiff::SKIFF_ISA {

inline constexpr float kLog2E = 1.44269504f;

// Adding this rounds to an integer n, and leaves the exponent field of 2^(n - 1) in the low bits.
inline constexpr float kRounder = 0x1.8p23f + 126;

// Coefficients go from the constant term up.
template <class V, class... Rest>
SKIFF_INLINE V Polynomial(V x, float lowest, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return Splat(lowest);
  } else {
    return MulAdd(Polynomial(x, rest...), x, Splat(lowest));
  }
}

template <class V>
SKIFF_INLINE V Negate(V x) {
  return x * Splat(-1);
}

SKIFF_INLINE Vec Abs(Vec x) { return IfLess(x, Splat(0), Negate(x), x + Splat(0)); }
SKIFF_INLINE Vec Min(Vec a, Vec b) { return Negate(Max(Negate(a), Negate(b))); }

// 2^(n + fraction), from n + kRounder. The minimax fit is doubled, which lets n reach 128. At an n
// of -126 the result is 0, so none is denormal.
template <class V>
SKIFF_INLINE V JoinPower(V rounded, V fraction) {
  return Polynomial(fraction, 2.0f, 1.386294f, 0.48044485f, 0.11101467f, 0.01934303f, 0.00265295f) *
         ShiftIntoExponent(rounded);
}

// For an x of at most 128.
template <class V>
SKIFF_INLINE V PowerOfTwo(V x) {
  const V bounded = AtLeast(x, Splat(-126));
  const V rounded = bounded + Splat(kRounder);
  return JoinPower(rounded, bounded - (rounded - Splat(kRounder)));
}

template <class V>
SKIFF_INLINE V Exp(V x) {
  const V bounded = AtMost(AtLeast(x, Splat(-87.3f)), Splat(89));
  const V rounded = MulAdd(bounded, Splat(kLog2E), Splat(kRounder));
  const V n = rounded - Splat(kRounder);
  // ln(2) in two parts, the first of which multiplies exactly.
  const V rest = MulAdd(n, Splat(-1.42860682e-6f), MulAdd(n, Splat(-0x1.62e4p-1f), bounded));
  return JoinPower(rounded, rest * Splat(kLog2E));
}

// 1 + 2^x
template <class V>
SKIFF_INLINE V OnePlusPowerOfTwo(V x) {
  return PowerOfTwo(AtMost(x, Splat(128))) + Splat(1);
}

template <class V>
SKIFF_INLINE V Sigmoid(V x) {
  return Splat(1) / OnePlusPowerOfTwo(x * Splat(-kLog2E));
}

template <class V>
SKIFF_INLINE V Swish(V x, Vec alpha) {
  return x / OnePlusPowerOfTwo(x * (alpha * Splat(-kLog2E)));
}

template <class V>
SKIFF_INLINE V Elu(V x, Vec alpha) {
  return IfLess(x, Splat(0), alpha * (Exp(x) - Splat(1)), x);
}

// Near 0 the quotient would lose its relative precision, so the series takes over.
template <class V>
SKIFF_INLINE V Tanh(V x) {
  const V square = x * x;
  const V series = x * Polynomial(square, 1.0f, -1.0f / 3, 2.0f / 15, -17.0f / 315, 62.0f / 2835);
  const V quotient = Splat(2) / OnePlusPowerOfTwo(x * Splat(2 * kLog2E));
  return IfLess(square, Splat(0.09f), series, Splat(1) - quotient);
}

// The chance that a standard normal variable exceeds |x|. The polynomial is a minimax fit of its
// logarithm up to 6, and keeps falling from there.
template <class V>
SKIFF_INLINE V NormalTail(V x) {
  return PowerOfTwo(Polynomial(AtLeast(x, Splat(0) - x), -1.0f, -1.15110791f, -0.459177345f,
                               -0.0526094921f, 7.25103309e-3f, -2.9584259e-4f, -1.15076873e-4f,
                               2.34673207e-5f, -1.43955219e-6f));
}

template <class V>
SKIFF_INLINE V Erf(V x) {
  const V square = x * x;
  const V series = x * Splat(1.12837917f) * Polynomial(square, 1.0f, -1.0f / 3, 0.1f, -1.0f / 42);
  const V magnitude = MulAdd(NormalTail(x * Splat(1.41421356f)), Splat(-2), Splat(1));
  return IfLess(square, Splat(0.06f), series, IfLess(x, Splat(0), Negate(magnitude), magnitude));
}

template <class V>
SKIFF_INLINE V Gelu(V x) {
  const V tail = NormalTail(x);
  return x * IfLess(x, Splat(0), tail, Splat(1) - tail);
}

// (1 + tanh(y)) / 2 is sigmoid(2y).
template <class V>
SKIFF_INLINE V GeluTanh(V x) {
  constexpr float kSlope = -1.59576912f * kLog2E;  // 2 sqrt(2 / pi)
  return x / OnePlusPowerOfTwo(x * Polynomial(x * x, kSlope, kSlope * 0.044715f));
}

// max(x, 0) + log(1 + u), with u = exp(-|x|) and log(1 + u) = 2 atanh(u / (2 + u)).
template <class V>
SKIFF_INLINE V Softplus(V x) {
  const V u = Exp(AtMost(x, Negate(x)));
  const V s = u / (u + Splat(2));
  const V series =
      Polynomial(s * s, 2.0f, 2.0f / 3, 2.0f / 5, 2.0f / 7, 2.0f / 9, 2.0f / 11, 2.0f / 13);
  return MulAdd(s, series, AtLeast(x, Splat(0)));
}

// tanh(log(1 + e)) = n / (n + 2), with n = e (e + 2).
template <class V>
SKIFF_INLINE V Mish(V x) {
  const V e = PowerOfTwo(AtMost(x, Splat(20)) * Splat(kLog2E));
  const V n = e * (e + Splat(2));
  return x * (n / (n + Splat(2)));
}

}  // namespace skiff::SKIFF_ISA
