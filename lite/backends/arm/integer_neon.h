// The integer vector layer for NEON. Its products are in dot_*.h, one for each way to multiply.
// portable/integer.h documents the names.
#pragma once

#include "lite/backends/arm/ordered_neon.h"
#include "lite/backends/portable/few_bytes.h"

namespace skiff::neon::int8 {

using Ints = int32x4_t;
using Bytes = int8x16_t;

inline Bytes LoadBytes(const int8_t* from, int count) {
  return few_bytes::Load<Bytes>(from, count);
}
template <int kFirst = 0, int kMost = sizeof(Bytes)>
void StoreBytes(int8_t* to, Bytes x, int count) {
  few_bytes::Store<kFirst, kMost>(to, x, count);
}

inline void Widen(Bytes x, Ints (&wide)[4]) {
  const int16x8_t low = vmovl_s8(vget_low_s8(x));
  const int16x8_t high = vmovl_s8(vget_high_s8(x));
  wide[0] = vmovl_s16(vget_low_s16(low));
  wide[1] = vmovl_s16(vget_high_s16(low));
  wide[2] = vmovl_s16(vget_low_s16(high));
  wide[3] = vmovl_s16(vget_high_s16(high));
}

inline Bytes Pack(Ints a, Ints b, Ints c, Ints d) {
  return vcombine_s8(vqmovn_s16(vcombine_s16(vqmovn_s32(a), vqmovn_s32(b))),
                     vqmovn_s16(vcombine_s16(vqmovn_s32(c), vqmovn_s32(d))));
}

// Finishes these here, where GCC would put off their last steps and spill what those need.
template <int kCount>
SKIFF_ORDERED void Settle(Ints (&all)[kCount]) {
  _Pragma("GCC unroll 8") for (Ints& x : all) asm volatile("" : "+w"(x));
}

inline Ints MulHigh(Ints a, Ints b) { return vqdmulhq_s32(a, b); }

inline Vec ToFloats(Ints x) { return {vcvtq_f32_s32(x)}; }
inline Ints Truncate(Vec x) { return vcvtq_s32_f32(x.v); }

#if defined(__aarch64__)

// Loads 8 or 16 bytes, and moves `from` past them.
template <int kCount, class Element>
SKIFF_ORDERED Bytes NextBytes(const Element*& from) {
  Bytes x;
  if constexpr (kCount == 8) asm volatile("ldr %d0, [%1], 8" : "=w"(x), "+r"(from) : : "memory");
  if constexpr (kCount == 16) asm volatile("ldr %q0, [%1], 16" : "=w"(x), "+r"(from) : : "memory");
  return x;
}

class ByteTable {
 public:
  explicit ByteTable(const int8_t* table) { __builtin_memcpy(parts_, table, sizeof(parts_)); }
  void Map(const int8_t* from, int8_t* to, int count) const {
    const uint8x16_t x = vreinterpretq_u8_s8(LoadBytes(from, count));
    Bytes y = vqtbl4q_s8(parts_[0], x);
    y = vqtbx4q_s8(y, parts_[1], x ^ 64);
    y = vqtbx4q_s8(y, parts_[2], x ^ 128);
    StoreBytes(to, vqtbx4q_s8(y, parts_[3], x ^ 192), count);
  }

 private:
  int8x16x4_t parts_[4];
};

#else

template <int kCount, class Element>
SKIFF_ORDERED Bytes NextBytes(const Element*& from) {
  Bytes x;
  if constexpr (kCount == 8) asm volatile("vld1.8 {%e0}, [%1]!" : "=w"(x), "+r"(from) : : "memory");
  if constexpr (kCount == 16)
    asm volatile("vld1.8 {%q0}, [%1]!" : "=w"(x), "+r"(from) : : "memory");
  return x;
}

// The table does not fit in the registers, so plain loads are as fast as vtbl.
using ByteTable = few_bytes::Table;

#endif

using Sums = Ints;
inline constexpr int kSumLanes = kLanes;
inline constexpr int kOperandOffset = 0;
using Weight = int8_t;

}  // namespace skiff::neon::int8
