// The vector layer for AVX-512F. portable/vector.h documents the names.
#pragma once

// GCC 12 mistakes its own header's "undefined" vectors for uninitialised ones.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

namespace skiff::avx512 {

inline constexpr int kLanes = 16;
inline constexpr bool kOrdered = false;
inline constexpr int kRegisters = 32;
// More than eight rows would need more pointers than there are registers.
inline constexpr int kTileRows[] = {8, 8, 8, 6};

using Vec = __m512;

inline __mmask16 FirstLanes(int count) { return static_cast<__mmask16>((1U << count) - 1); }

inline Vec Splat(float x) { return _mm512_set1_ps(x); }
inline Vec Load(const float* from) { return _mm512_loadu_ps(from); }
inline void Store(float* to, Vec x) { _mm512_storeu_ps(to, x); }
inline Vec LoadFirst(const float* from, int count) {
  return _mm512_maskz_loadu_ps(FirstLanes(count), from);
}
inline void StoreFirst(float* to, Vec x, int count) {
  _mm512_mask_storeu_ps(to, FirstLanes(count), x);
}

inline Vec MulAdd(Vec a, Vec b, Vec sum) { return _mm512_fmadd_ps(a, b, sum); }
inline Vec IfLess(Vec a, Vec b, Vec then, Vec otherwise) {
  return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), otherwise, then);
}
inline Vec Divide(Vec a, Vec b) { return a / b; }
inline Vec Sqrt(Vec x) { return _mm512_sqrt_ps(x); }
inline Vec AtLeast(Vec x, Vec bound) { return _mm512_max_ps(bound, x); }
inline Vec AtMost(Vec x, Vec bound) { return _mm512_min_ps(bound, x); }
inline Vec Max(Vec a, Vec b) {
  return _mm512_mask_max_ps(b, _mm512_cmp_ps_mask(b, b, _CMP_ORD_Q), b, a);
}

inline Vec ShiftIntoExponent(Vec x) {
  return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(x), 23));
}

inline Vec InRegister(Vec x) {
  asm("" : "+v"(x));
  return x;
}

inline float FirstLane(Vec x) { return _mm512_cvtss_f32(x); }

inline Vec ZipLow(Vec a, Vec b) {
  const __m512i order = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  return _mm512_permutex2var_ps(a, order, b);
}
inline Vec ZipHigh(Vec a, Vec b) {
  const __m512i order =
      _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  return _mm512_permutex2var_ps(a, order, b);
}

// Only a layer as wide as a panel needs these: x0 x1 x0 x1 ..., x0 0 x0 0 ..., and the sums of
// neighbouring lanes, those of `a` first.
inline Vec SplatPair(const float* from) {
  double pair;
  __builtin_memcpy(&pair, from, sizeof(pair));
  return _mm512_castpd_ps(_mm512_set1_pd(pair));
}
inline Vec SplatHalfPair(const float* from) { return _mm512_maskz_mov_ps(0x5555, Splat(*from)); }
inline Vec SumPairs(Vec a, Vec b) {
  const __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  const __m512i odd = _mm512_setr_epi32(1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
  return _mm512_permutex2var_ps(a, even, b) + _mm512_permutex2var_ps(a, odd, b);
}

// Element i of each source goes to the lane that it will have in whichever result takes it.
inline void StoreTriples(float* to, Vec a, Vec b, Vec c) {
  const __m512i order = _mm512_setr_epi32(0, 11, 6, 1, 12, 7, 2, 13, 8, 3, 14, 9, 4, 15, 10, 5);
  a = _mm512_permutexvar_ps(order, a);
  b = _mm512_permutexvar_ps(_mm512_alignr_epi32(order, order, 15), b);
  c = _mm512_permutexvar_ps(_mm512_alignr_epi32(order, order, 14), c);
  const auto in_turn = [](Vec first, Vec second, Vec third) {
    return _mm512_mask_blend_ps(0x4924, _mm512_mask_blend_ps(0x2492, first, second), third);
  };
  Store(to, in_turn(a, b, c));
  Store(to + 16, in_turn(b, c, a));
  Store(to + 32, in_turn(c, a, b));
}

}  // namespace skiff::avx512
