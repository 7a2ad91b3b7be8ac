// The loops of a Product, over a layer's sums.
//
// A Finisher is made for each strip. Start gives a tile's sums their first values, and Finish turns
// them into outputs. Sums lie as [vector][row].
#pragma once

#include "lite/kernels/cpu/narrow/simd/band.h"

namespace skiff::SKIFF_UNIT {

using cpu::Product;

inline constexpr int kMostVectors = sizeof(kTileRows) / sizeof(kTileRows[0]);
inline constexpr int kStripWidth = kMostVectors * kSumLanes;
inline constexpr int kCacheLine = 64;

// Operands past a run's end meet weights of 0. That cancels any integer, but not every float.
inline constexpr bool kMasksLastStep = static_cast<Operand>(0.5) != 0;

SKIFF_INLINE void Prefetch(const void* base, ptrdiff_t bytes) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(base) + bytes), 0, 2);
}

// Has an ordered layer work out this address once, and reach what follows it by constant offsets.
template <class T>
SKIFF_INLINE T* Base(T* pointer) {
  return kOrdered ? Opaque(pointer) : pointer;
}

template <int kRows, int kVectors>
class GemmTile {
 public:
  using Weights = Weight;
  static constexpr int kOperandsPerColumn = 0;

  static ptrdiff_t Depth(const Product& product) {
    return ptrdiff_t{product.run_count} * ((product.run_length + kStep - 1) / kStep * kStep);
  }

  // Prefetches the weights that lie `ahead` bytes on.
  SKIFF_INLINE static void Accumulate(const Product& product, const Operand* const (&a)[kRows],
                                      const Weight* b, ptrdiff_t ahead,
                                      Sums (&sums)[kVectors][kRows]) {
    Sums spare[kVectors] = {};  // Pairs up with the last of an odd number of rows.
    const auto lower = [&](int v, int r) SKIFF_INLINE_LAMBDA -> Sums& {
      return r + 1 < kRows ? sums[v][r + 1] : spare[v];
    };
    const int length = product.run_length;
    const int tail = kMasksLastStep ? length % kStep : 0;
    PairRows(sums, lower);
    for (const cpu::GemmRun* run = product.runs; run != product.runs + product.run_count; ++run) {
      ptrdiff_t k = run->a;
      for (const ptrdiff_t end = k + length - tail; k < end; k += kStep, b += kStepWeights) {
        if constexpr (kPrefetchesWeights && kVectors > 1) Prefetch(b, ahead);
        Step(a, k, b, sums, lower, [](auto scalars) { return scalars; });
      }
      if constexpr (kMasksLastStep) {
        if (tail == 0) continue;
        Step(a, k, b, sums, lower, [&](auto scalars) { return FirstScalars(scalars, tail); });
        b += kStepWeights;
      }
    }
    PairRows(sums, lower);
  }

 private:
  static constexpr int kStepWeights = kVectors * kSumLanes * kStep;

  template <class Lower>
  SKIFF_INLINE static void PairRows(Sums (&sums)[kVectors][kRows], const Lower& lower) {
    if constexpr (kRowsAtOnce == 2) {
      SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
        SKIFF_UNROLL for (int r = 0; r < kRows; r += 2) SwapCorners(sums[v][r], lower(v, r));
      }
    }
  }

  template <int kIndex = 0, class Row, class W, class Lower, class Mask>
  SKIFF_INLINE static void Step(const Row (&a)[kRows], ptrdiff_t k, const W* b,
                                Sums (&sums)[kVectors][kRows], const Lower& lower,
                                const Mask& mask) {
    decltype(LoadWeights<0>(b)) weights[kVectors];
    SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
      weights[v] = LoadWeights<kIndex>(b + v * kSumLanes * kStep);
    }
    SKIFF_UNROLL for (int r = 0; r < kRows; r += kRowsAtOnce) {
      if constexpr (kRowsAtOnce == 2) {
        const auto x = LoadScalars(a[r] + k, a[Lesser(r + 1, kRows - 1)] + k);
        SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) Dot(sums[v][r], lower(v, r), weights[v], x);
      } else {
        const auto x = mask(LoadScalars(a[r] + k));
        SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
          sums[v][r] = Dot<kIndex>(sums[v][r], weights[v], x);
        }
      }
    }
    if constexpr ((kIndex + 1) * kGroup < kStep) Step<kIndex + 1>(a, k, b, sums, lower, mask);
  }
};

template <int kRows, int kVectors>
class DepthwiseTile {
 public:
  using Weights = Tap;
  static constexpr int kOperandsPerColumn = kStack;

  static ptrdiff_t Depth(const Product& product) { return ptrdiff_t{product.run_count} * kStack; }

  template <class T>
  SKIFF_INLINE static void Accumulate(const Product& product, const Operand* const (&a)[kRows],
                                      const T* b, ptrdiff_t /*ahead*/,
                                      Sums (&sums)[kVectors][kRows]) {
    for (const cpu::GemmRun* run = product.runs; run != product.runs + product.run_count; ++run) {
      SKIFF_UNROLL for (int v = 0; v < kVectors; ++v, b += kSumLanes * kStack) {
        const auto taps = LoadTaps(b);
        SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
          sums[v][r] = DotStacks(sums[v][r], taps, a[r] + run->a + v * kSumLanes * kStack);
        }
      }
    }
  }
};

template <template <int, int> class Tile, class Finisher>
class Strip {
 public:
  using Weights = typename Tile<1, 1>::Weights;

  // `column` counts from the product's first.
  Strip(const Product& product, int column, int columns)
      : product_(product),
        finisher_(product, column, columns),
        band_(static_cast<const Operand*>(product.band) + column * Tile<1, 1>::kOperandsPerColumn),
        depth_(Tile<1, 1>::Depth(product)),
        weights_(static_cast<const Weights*>(product.weights) + column * depth_) {}

  template <int kVectors = kMostVectors>
  SKIFF_INLINE void Multiply(int vectors) const {
    if constexpr (kVectors > 1) {
      if (vectors < kVectors) return Multiply<kVectors - 1>(vectors);
    }
    MultiplyRows<kTileRows[kVectors - 1], kVectors>(0);
  }

 private:
  // Tiles of half the height take what is left.
  template <int kRows, int kVectors>
  SKIFF_INLINE void MultiplyRows(int row) const {
    if (row + kRows <= product_.rows) row = MultiplyTiles<kRows, kVectors>(row);
    if constexpr (kRows > 1) MultiplyRows<kRows / 2, kVectors>(row);
  }

  template <int kRows, int kVectors>
  [[gnu::noinline]] int MultiplyTiles(int row) const {
    constexpr int kStepBytes = kVectors * kSumLanes * kStep * sizeof(Weights);
    do {
      const Operand* a[kRows];
      const int32_t* offsets = Base(product_.row_offsets + row);
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) a[r] = band_ + offsets[r];
      // The first tiles each prefetch a share of the next strip.
      const int share = row / kRows * kCacheLine;
      const ptrdiff_t ahead = share < kStepBytes ? depth_ * (kStepBytes / kStep) + share : 0;
      Sums sums[kVectors][kRows];
      finisher_.Start(row, sums);
      Tile<kRows, kVectors>::Accumulate(product_, a, weights_, ahead, sums);
      finisher_.Finish(row, sums);
      row += kRows;
    } while (row + kRows <= product_.rows);
    return row;
  }

  const Product& product_;
  const Finisher finisher_;
  const Operand* band_;
  ptrdiff_t depth_;
  const Weights* weights_;
};

template <template <int, int> class Tile, class Finisher>
void RunProduct(const Product& product) {
  for (int column = 0; column < product.columns; column += kStripWidth) {
    const int columns = Lesser(kStripWidth, product.columns - column);
    Strip<Tile, Finisher>(product, column, columns).Multiply((columns + kSumLanes - 1) / kSumLanes);
  }
  SplitActivation(product.reals.activation)
      .Finish(product.rows, product.columns, product.reals.output);
}

// Copies a tile's sums to memory, so that one function can finish tiles of every size.
template <int kVectors, int kRows>
SKIFF_INLINE void Spill(const Sums (&sums)[kVectors][kRows], Sums (&spilled)[kVectors * kRows]) {
  SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) spilled[v * kRows + r] = sums[v][r];
  }
}

// Applies the epilogue, up to a clip, to the Vec that sums(row, column) gives.
template <class SumsAt>
SKIFF_INLINE void FinishReals(const Epilogue epilogue, int rows, int columns, const SumsAt& sums) {
  const SplitActivation activation(epilogue.activation);
  ForEachVector(columns, [&](int column, auto lanes) SKIFF_INLINE_LAMBDA {
    const Vec bias = LoadOrZero(epilogue.bias, column, lanes);
    for (int row = 0; row < rows; ++row) {
      Vec y = sums(row, column) + bias;
      if (epilogue.residual.data != nullptr) y = y + Load(epilogue.residual[row] + column, lanes);
      Store(epilogue.output[row] + column, activation.Clip(y), lanes);
    }
  });
}

template <class Reader>
constexpr cpu::ProductKernels MakeProductKernels(int operand_offset, void (*gemm)(const Product&),
                                                 void (*depthwise)(const Product&)) {
  return {.operand_bytes = sizeof(Operand),
          .operand_offset = operand_offset,
          .gemm_format = {kSumLanes, kStripWidth, kStep, kGroup},
          .depthwise_format = {kSumLanes, kStripWidth, kStack, kStack},
          .copy_operands = BandWriter<Reader, false>::Copy,
          .copy_stacks = BandWriter<Reader, true>::Copy,
          .gemm = gemm,
          .depthwise = depthwise};
}

}  // namespace skiff::SKIFF_UNIT
