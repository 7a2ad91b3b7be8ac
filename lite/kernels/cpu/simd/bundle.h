// One vector from each of several rows, which take each step of a formula together. A long formula
// on one vector waits for itself, since few cores look far enough ahead to overlap it with the
// next.
#pragma once

#include "lite/kernels/cpu/simd/simd.h"

namespace skiff::SKIFF_ISA {

template <int kCount>
struct Bundle {
  Bundle() = default;
  SKIFF_INLINE Bundle(Vec each) { SKIFF_UNROLL for (Vec& part : parts) part = each; }

  // Gives part r the value of part(r).
  template <class Part>
  SKIFF_INLINE static Bundle Of(const Part& part) {
    Bundle bundle;
    SKIFF_UNROLL for (int r = 0; r < kCount; ++r) bundle.parts[r] = part(r);
    return bundle;
  }

  template <class Lanes>
  SKIFF_INLINE static Bundle From(const float* first, ptrdiff_t stride, Lanes lanes) {
    return Of([&](int r) SKIFF_INLINE_LAMBDA { return Load(first + r * stride, lanes); });
  }

  template <class Lanes>
  SKIFF_INLINE void To(float* first, ptrdiff_t stride, Lanes lanes) const {
    SKIFF_UNROLL for (int r = 0; r < kCount; ++r) Store(first + r * stride, parts[r], lanes);
  }

  SKIFF_INLINE Vec operator[](int r) const { return parts[r]; }

  // The vector layer's functions. As friends, they take a plain vector for any operand but one.
#define SKIFF_BUNDLED(signature, part)                            \
  [[gnu::always_inline]] friend Bundle signature {                \
    return Of([&](int r) SKIFF_INLINE_LAMBDA { return (part); }); \
  }
  SKIFF_BUNDLED(operator+(Bundle a, Bundle b), a[r] + b[r])
  SKIFF_BUNDLED(operator-(Bundle a, Bundle b), a[r] - b[r])
  SKIFF_BUNDLED(operator*(Bundle a, Bundle b), a[r] * b[r])
  SKIFF_BUNDLED(operator/(Bundle a, Bundle b), a[r] / b[r])
  SKIFF_BUNDLED(MulAdd(Bundle a, Bundle b, Bundle sum), MulAdd(a[r], b[r], sum[r]))
  SKIFF_BUNDLED(IfLess(Bundle a, Bundle b, Bundle c, Bundle d), IfLess(a[r], b[r], c[r], d[r]))
  SKIFF_BUNDLED(AtLeast(Bundle x, Bundle bound), AtLeast(x[r], bound[r]))
  SKIFF_BUNDLED(AtMost(Bundle x, Bundle bound), AtMost(x[r], bound[r]))
  SKIFF_BUNDLED(Max(Bundle a, Bundle b), Max(a[r], b[r]))
  SKIFF_BUNDLED(ShiftIntoExponent(Bundle x), ShiftIntoExponent(x[r]))
  SKIFF_BUNDLED(ZipLow(Bundle a, Bundle b), ZipLow(a[r], b[r]))
  SKIFF_BUNDLED(ZipHigh(Bundle a, Bundle b), ZipHigh(a[r], b[r]))
#undef SKIFF_BUNDLED

  Vec parts[kCount];
};

inline constexpr int kBundledRows = kRegisters / 8;

// Calls body(row, zero) with a Bundle type that covers as many rows from there as it can.
template <class Body>
SKIFF_INLINE void ForEachBundle(int rows, const Body& body) {
  int row = 0;
  for (; row + kBundledRows <= rows; row += kBundledRows) body(row, Bundle<kBundledRows>(Splat(0)));
  for (; row < rows; ++row) body(row, Bundle<1>(Splat(0)));
}

}  // namespace skiff::SKIFF_ISA
