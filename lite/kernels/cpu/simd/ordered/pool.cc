// The pooling of an ordered layer, which takes a pixel's channels in as few loads as it can.
#include "lite/kernels/cpu/simd/ordered/tile.h"

namespace skiff::SKIFF_ISA {
namespace {

constexpr int kVectors = kRegisters / 8;  // Of one load.
constexpr int kLoads = 4 / kVectors;
constexpr int kChannels = kLoads * kVectors * kLanes;

template <bool kMaximum>
SKIFF_INLINE void PoolRectangle(const cpu::Pooling& pooling, const float* corner, float* output) {
  constexpr ptrdiff_t kLoadBytes = kVectors * sizeof(Vec);
  Vec results[kLoads][kVectors];
  SKIFF_UNROLL for (auto& part : results) {
    SKIFF_UNROLL for (Vec& result : part) result = Splat(kMaximum ? -kHuge : 0);
  }
  int rows = pooling.height;
  do {
    const float* pixel = corner;
    int columns = pooling.width;
    do {
      Vec x[kLoads][kVectors];
      if constexpr (kLoads == 2) LoadIntoBank<1>(x[0], pixel, kLoadBytes);
      LoadIntoBank<0>(x[kLoads - 1], pixel,
                      BytesOf(pooling.column_stride) - (kLoads - 1) * kLoadBytes);
      SKIFF_UNROLL for (int i = 0; i < kLoads * kVectors; ++i) {
        Vec& result = results[i / kVectors][i % kVectors];
        const Vec term = x[i / kVectors][i % kVectors];
        result = kMaximum ? Max(result, term) : result + term;
      }
    } while (--columns != 0);
    corner += pooling.row_stride;
  } while (--rows != 0);
  SKIFF_UNROLL for (auto& part : results) {
    SKIFF_UNROLL for (Vec& result : part) result = result * Splat(pooling.scale);
    StoreAndAdvance(part, output, kLoadBytes);
  }
}

template <bool kMaximum>
void PoolPixels(const cpu::Pooling& given, int channels) {
  const cpu::Pooling pooling = given;  // Out of reach of the loads' memory barriers.
  for (int pixel = 0; pixel < pooling.pixels; ++pixel) {
    for (ptrdiff_t channel = 0; channel != channels; channel += kChannels) {
      PoolRectangle<kMaximum>(pooling, pooling.corners[pixel] + channel,
                              pooling.output[pixel] + channel);
    }
  }
}

}  // namespace

int RunOrderedPool(const cpu::Pooling& pooling) {
  const int channels = pooling.channels / kChannels * kChannels;
  if (channels == 0 || pooling.height <= 0 || pooling.width <= 0) return 0;
  (pooling.maximum ? PoolPixels<true> : PoolPixels<false>)(pooling, channels);
  return channels;
}

}  // namespace skiff::SKIFF_ISA
