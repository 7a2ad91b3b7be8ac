// The vector layer for AVX2 with FMA. portable/vector.h documents the names.
#pragma once

#include <immintrin.h>

namespace skiff::avx2 {

inline constexpr int kLanes = 8;
inline constexpr bool kOrdered = false;
inline constexpr int kRegisters = 16;
inline constexpr int kTileRows[] = {8, 6};

using Vec = __m256;

inline Vec Splat(float x) { return _mm256_set1_ps(x); }
inline Vec Load(const float* from) { return _mm256_loadu_ps(from); }
inline void Store(float* to, Vec x) { _mm256_storeu_ps(to, x); }

inline Vec LoadFirst(const float* from, int count) {
  if (count == kLanes) return Load(from);
  const __m256i lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  return _mm256_maskload_ps(from, _mm256_cmpgt_epi32(_mm256_set1_epi32(count), lanes));
}

// A masked store takes about 40 micro-ops on Zen 1 to 3.
inline void StoreFirst(float* to, Vec x, int count) {
  if (count == kLanes) return Store(to, x);
  __m128 part = _mm256_castps256_ps128(x);
  if ((count & 4) != 0) {
    _mm_storeu_ps(to, part);
    part = _mm256_extractf128_ps(x, 1);
    to += 4;
  }
  if ((count & 2) != 0) {
    _mm_storeu_si64(to, _mm_castps_si128(part));
    part = _mm_movehl_ps(part, part);
    to += 2;
  }
  if ((count & 1) != 0) _mm_store_ss(to, part);
}

inline Vec MulAdd(Vec a, Vec b, Vec sum) { return _mm256_fmadd_ps(a, b, sum); }
inline Vec IfLess(Vec a, Vec b, Vec then, Vec otherwise) {
  return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}
inline Vec Divide(Vec a, Vec b) { return a / b; }
inline Vec Sqrt(Vec x) { return _mm256_sqrt_ps(x); }
inline Vec AtLeast(Vec x, Vec bound) { return _mm256_max_ps(bound, x); }
inline Vec AtMost(Vec x, Vec bound) { return _mm256_min_ps(bound, x); }
inline Vec Max(Vec a, Vec b) {
  return _mm256_or_ps(AtLeast(a, b), _mm256_cmp_ps(b, b, _CMP_UNORD_Q));
}

inline Vec ShiftIntoExponent(Vec x) {
  return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(x), 23));
}

inline Vec InRegister(Vec x) {
  asm("" : "+x"(x));
  return x;
}

inline float FirstLane(Vec x) { return _mm256_cvtss_f32(x); }

inline Vec ZipLow(Vec a, Vec b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}
inline Vec ZipHigh(Vec a, Vec b) {
  return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

// Element i of each source goes to the lane that it will have in whichever result takes it.
inline void StoreTriples(float* to, Vec a, Vec b, Vec c) {
  a = _mm256_permutevar8x32_ps(a, _mm256_setr_epi32(0, 3, 6, 1, 4, 7, 2, 5));
  b = _mm256_permutevar8x32_ps(b, _mm256_setr_epi32(5, 0, 3, 6, 1, 4, 7, 2));
  c = _mm256_permutevar8x32_ps(c, _mm256_setr_epi32(2, 5, 0, 3, 6, 1, 4, 7));
  Store(to, _mm256_blend_ps(_mm256_blend_ps(a, b, 0x92), c, 0x24));
  Store(to + 8, _mm256_blend_ps(_mm256_blend_ps(c, a, 0x92), b, 0x24));
  Store(to + 16, _mm256_blend_ps(_mm256_blend_ps(b, c, 0x92), a, 0x24));
}

}  // namespace skiff::avx2
