// The tiles of an int8 layer whose steps stay in the order written; see arm/dot_sdot.h.
#pragma once

#include <type_traits>

#include "lite/kernels/cpu/narrow/simd/tiles.h"

namespace skiff::SKIFF_UNIT {

template <int kRows, int kVectors>
class OrderedGemmTile : public GemmTile<kRows, kVectors> {
 public:
  using Rows = const Operand* [kRows];
  using Tile = Sums[kVectors][kRows];

  template <class W>
  SKIFF_INLINE static void Accumulate(const Product& product, Rows& a, const W* b, ptrdiff_t ahead,
                                      Tile& sums) {
    const unsigned steps = (static_cast<unsigned>(product.run_length) + kStep - 1) / kStep;
    ptrdiff_t position = 0;
    const cpu::GemmRun* const end = product.runs + product.run_count;
    for (const cpu::GemmRun* run = product.runs; run != end; ++run) {
      SKIFF_UNROLL for (const Operand*& row : a) row += run->a - position;
      position = run->a + static_cast<ptrdiff_t>(steps * kStep);
      for (unsigned pairs = steps / 2; pairs != 0; --pairs) AddSteps<2>(a, b, ahead, sums);
      if (steps % 2 != 0) AddSteps<1>(a, b, ahead, sums);
    }
  }

 private:
  template <int kSteps, class W>
  SKIFF_INLINE static void AddSteps(Rows& a, const W*& b, ptrdiff_t ahead, Tile& sums) {
    Bytes weights[2];
    NextWeights(weights, b);
    Bytes scalars[kRows];
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) scalars[r] = NextScalars<kSteps>(a[r]);
    AddFrom<0, kSteps * kVectors>(weights, scalars, b, ahead, sums);
  }

  // A part is one step of one vector of sums. Its weights are loaded during the part before.
  template <int kPart, int kParts, class Loaded, class Scalars, class W>
  SKIFF_INLINE static void AddFrom(Loaded& weights, const Scalars& scalars, const W*& b,
                                   ptrdiff_t ahead, Tile& sums) {
    if constexpr (kPrefetchesWeights && kPart % kVectors == 1) Prefetch(b, ahead);
    Unpack(weights);
    Loaded next;
    if constexpr (kPart + 1 < kParts) NextWeights(next, b);
    AddGroups<kPart / kVectors>(weights, scalars, sums[kPart % kVectors]);
    if constexpr (kPart + 1 < kParts) AddFrom<kPart + 1, kParts>(next, scalars, b, ahead, sums);
  }

  template <int kOfStep, int kIndex = 0, class Unpacked, class Scalars>
  SKIFF_INLINE static void AddGroups(const Unpacked& weights, const Scalars& scalars,
                                     Sums (&column)[kRows]) {
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
      AddDot<kOfStep, kIndex>(column[r], weights, scalars[r]);
    }
    if constexpr ((kIndex + 1) * kGroup < kStep) {
      AddGroups<kOfStep, kIndex + 1>(weights, scalars, column);
    }
  }
};

inline constexpr int kVecBytes = sizeof(Vec);
inline constexpr int kStackBytes = kSumLanes * kStack * sizeof(Tap);  // For one vector of sums.

// One load takes all of a row's stacks, a row ahead of their use.
template <int kRows, int kVectors>
class OrderedDepthwiseTile : public DepthwiseTile<kRows, kVectors> {
 public:
  SKIFF_INLINE static void Accumulate(const Product& product, const Operand* const (&a)[kRows],
                                      const Tap* b, ptrdiff_t /*ahead*/,
                                      Sums (&sums)[kVectors][kRows]) {
    const auto* next_taps = reinterpret_cast<const float*>(b);
    const cpu::GemmRun* const end = product.runs + product.run_count;
    for (const cpu::GemmRun* run = product.runs; run != end; ++run) {
      const ptrdiff_t k = run->a;
      Loaded taps;
      Loaded stacks;
      SKIFF_UNROLL for (Vec& tap : taps) tap = Load(next_taps), next_taps += kLanes;
      LoadRow<0>(a, k, stacks);
      AddFrom<0>(taps, stacks, a, k, sums);
    }
  }

 private:
  using Loaded = Vec[kVectors * kStackBytes / kVecBytes];

  template <int kRow>
  SKIFF_INLINE static void LoadRow(const Operand* const (&a)[kRows], ptrdiff_t k, Loaded& stacks) {
    const auto* from = reinterpret_cast<const float*>(a[kRow] + k);
    LoadIntoBank<kRow % 2>(stacks, from, 0);
  }

  template <int kRow>
  SKIFF_INLINE static void AddFrom(const Loaded& taps, const Loaded& stacks,
                                   const Operand* const (&a)[kRows], ptrdiff_t k,
                                   Sums (&sums)[kVectors][kRows]) {
    Loaded next;
    if constexpr (kRow + 1 < kRows) LoadRow<kRow + 1>(a, k, next);
    SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) AddStacks(sums[v][kRow], v, taps, stacks);
    if constexpr (kRow + 1 < kRows) AddFrom<kRow + 1>(taps, next, a, k, sums);
  }
};

template <int kRows, int kVectors>
using BestGemmTile =
    std::conditional_t<kOrdered && kRowsAtOnce == 1, OrderedGemmTile<kRows, kVectors>,
                       GemmTile<kRows, kVectors>>;

template <int kRows, int kVectors>
using BestDepthwiseTile =
    std::conditional_t<kOrdered && kVectors * kStackBytes % kVecBytes == 0,
                       OrderedDepthwiseTile<kRows, kVectors>, DepthwiseTile<kRows, kVectors>>;

}  // namespace skiff::SKIFF_UNIT
