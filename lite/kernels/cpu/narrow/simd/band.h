// Copies a band of the input into a layer's operands.
#pragma once

#include "lite/kernels/cpu/narrow/simd/unit.h"

namespace skiff::SKIFF_UNIT {

// A Reader loads chunks of kCount elements of the input, and makes one of padding. All stores are
// of whole chunks: they go in order, so that each one overwrites what the last one had too much.
template <class Reader, bool kStacked>
class BandWriter {
 public:
  static void Copy(const cpu::BandCopy& copy, void* band) {
    BandWriter(copy).Write(static_cast<Operand*>(band));
  }

 private:
  using Element = typename Reader::Element;
  using Chunk = decltype(Reader::Padding(0));
  static constexpr int kHeight = kStacked ? kStack : 1;

  SKIFF_INLINE explicit BandWriter(const cpu::BandCopy& copy)
      : copy_(copy), padding_(Reader::Padding(copy.zero_point)) {}

  SKIFF_INLINE void Write(Operand* to) const {
    const int before = Lesser(Greater(-copy_.left, 0), copy_.columns);
    const int inside =
        Lesser(Greater(copy_.width - copy_.left - before, 0), copy_.columns - before);
    const int after = copy_.columns - before - inside;
    const bool dense = copy_.pixel_stride == copy_.channels;
    const int length = dense ? inside * copy_.channels : copy_.channels;
    for (int row = 0; row < copy_.rows; ++row) {
      ptrdiff_t starts[kHeight];  // Negative for padding.
      SKIFF_UNROLL for (int k = 0; k < kHeight; ++k) {
        const int64_t y = copy_.top + int64_t{row} * copy_.row_step + int64_t{k} * copy_.stack_step;
        const bool exists = copy_.plane != nullptr && y >= 0 && y < copy_.height;
        starts[k] = exists ? (y * copy_.width + copy_.left + before) * copy_.pixel_stride : -1;
      }
      to = Pad(to, before * copy_.channels);
      for (int pixel = 0; pixel < (dense ? 1 : inside); ++pixel) {
        to = Convert(to, starts, pixel * copy_.pixel_stride, length);
      }
      to = Pad(to, after * copy_.channels);
    }
  }

  SKIFF_INLINE Operand* Pad(Operand* to, int count) const {
    for (int i = 0; i < count * kHeight; i += Reader::kCount) StoreOperands(to + i, padding_);
    return to + count * kHeight;
  }

  SKIFF_INLINE Operand* Convert(Operand* to, const ptrdiff_t (&starts)[kHeight], ptrdiff_t offset,
                                int count) const {
    const auto* plane = static_cast<const Element*>(copy_.plane);
    const ptrdiff_t end =
        (ptrdiff_t{copy_.height} * copy_.width - 1) * copy_.pixel_stride + copy_.channels;
    for (ptrdiff_t i = kOrdered ? ConvertWhole(to, starts, offset, count) : 0; i < count;
         i += Reader::kCount) {
      Chunk chunks[kHeight];
      SKIFF_UNROLL for (int k = 0; k < kHeight; ++k) {
        const ptrdiff_t at = starts[k] + offset + i;
        if (starts[k] < 0) {
          chunks[k] = padding_;
        } else if (__builtin_expect(end - at >= Reader::kCount, 1)) {
          chunks[k] = Reader::Read(plane + at, Reader::kCount);
        } else {
          chunks[k] = Reader::Read(plane + at, static_cast<int>(end - at));
        }
      }
      Store(to + i * kHeight, chunks);
    }
    return to + count * kHeight;
  }

  // Converts the whole chunks without a test for each, and returns their number of elements.
  SKIFF_INLINE int ConvertWhole(Operand* to, const ptrdiff_t (&starts)[kHeight], ptrdiff_t offset,
                                int count) const {
    const Chunk padding = padding_;
    const Element* rows[kHeight];
    ptrdiff_t steps[kHeight];
    SKIFF_UNROLL for (int k = 0; k < kHeight; ++k) {
      rows[k] = starts[k] < 0 ? reinterpret_cast<const Element*>(&padding)
                              : static_cast<const Element*>(copy_.plane) + starts[k] + offset;
      steps[k] = starts[k] < 0 ? 0 : Reader::kCount;
    }
    const int whole = count / Reader::kCount * Reader::kCount;
    for (const Operand* end = to + whole * kHeight; to != end; to += Reader::kCount * kHeight) {
      Chunk chunks[kHeight];
      SKIFF_UNROLL for (int k = 0; k < kHeight; ++k) {
        chunks[k] = Reader::Read(rows[k], Reader::kCount);
        rows[k] += steps[k];
      }
      Store(to, chunks);
    }
    return whole;
  }

  SKIFF_INLINE static void Store(Operand* to, const Chunk (&chunks)[kHeight]) {
    if constexpr (kStacked) {
      StoreStacks(to, chunks);
    } else {
      StoreOperands(to, chunks[0]);
    }
  }

  const cpu::BandCopy copy_;
  const Chunk padding_;
};

}  // namespace skiff::SKIFF_UNIT
