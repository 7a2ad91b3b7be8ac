// How the tiles of an ordered layer end. The files of this folder are compiled only over such a
// layer, whose narrow vectors make every instruction beside the multiply-adds count.
#pragma once

#include "lite/kernels/cpu/simd/simd.h"

namespace skiff::SKIFF_ISA {

SKIFF_INLINE ptrdiff_t BytesOf(ptrdiff_t floats) { return floats * ptrdiff_t{sizeof(float)}; }

template <int kRows, int kVectors>
SKIFF_INLINE void StartSums(const float* bias, Vec (&sums)[kRows][kVectors]) {
  SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
    const Vec first = Load(bias + v * kLanes);
    SKIFF_UNROLL for (auto& row : sums) row[v] = first;
  }
}

// An epilogue but for its bias, in the form that costs a tile least.
class Ending {
 public:
  SKIFF_INLINE explicit Ending(const Epilogue& epilogue)
      : residual_bytes_(BytesOf(epilogue.residual.stride)),
        output_bytes_(BytesOf(epilogue.output.stride)),
        steps_(StepsOf(epilogue.activation)),
        alpha_(Splat(epilogue.activation.alpha())),
        beta_(Splat(epilogue.activation.beta())) {}

  // Finishes the first `rows` of sums, and moves the pointers past them. `residual` may be null.
  template <int kRows, int kVectors>
  SKIFF_INLINE void Finish(Vec (&sums)[kRows][kVectors], int rows, const float*& residual,
                           float*& output) const {
    if (__builtin_expect(residual != nullptr, 0)) {
      const ptrdiff_t bytes = residual_bytes_;
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
        if (r > 0 && r == rows) break;
        Vec terms[kVectors];
        LoadIntoBank<0>(terms, residual, bytes);
        SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) sums[r][v] = sums[r][v] + terms[v];
      }
    }
    Activate(sums);
    const ptrdiff_t bytes = output_bytes_;
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
      if (r > 0 && r == rows) break;
      StoreAndAdvance(sums[r], output, bytes);
    }
  }

  template <int kRows, int kVectors>
  SKIFF_INLINE void Activate(Vec (&sums)[kRows][kVectors]) const {
    const auto map = [&](const auto& function) SKIFF_INLINE_LAMBDA {
      SKIFF_UNROLL for (auto& row : sums) { SKIFF_UNROLL for (Vec& sum : row) sum = function(sum); }
    };
    if (steps_ == 0) return;
    if ((steps_ & kHardSwish) != 0) {
      return map([&](Vec x) SKIFF_INLINE_LAMBDA { return x * HardSigmoid(x, alpha_, beta_); });
    }
    map([&](Vec x) SKIFF_INLINE_LAMBDA { return AtLeast(x, alpha_); });
    if ((steps_ & kUpperBound) != 0)
      map([&](Vec x) SKIFF_INLINE_LAMBDA { return AtMost(x, beta_); });
  }

  // Applies an activation that the tiles have left out.
  SKIFF_INLINE void FinishRows(const UnaryFn& fn, int rows, int columns, Target output) const {
    if (steps_ == 0) SplitActivation(fn).Finish(rows, columns, output);
  }

 private:
  enum Step { kLowerBound = 1, kUpperBound = 2, kHardSwish = 4 };

  static unsigned StepsOf(const UnaryFn& fn) {
    if (fn.kind() == UnaryKind::kHardSwish) return kHardSwish;
    if (fn.kind() != UnaryKind::kClip) return 0;
    return fn.beta() == kHuge ? kLowerBound : kLowerBound | kUpperBound;
  }

  ptrdiff_t residual_bytes_;
  ptrdiff_t output_bytes_;
  unsigned steps_;
  Vec alpha_;
  Vec beta_;
};

}  // namespace skiff::SKIFF_ISA
