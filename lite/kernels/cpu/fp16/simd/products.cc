// Products that multiply and sum in float16, between float32 tensors.
#include "lite/kernels/cpu/narrow/simd/tiles.h"

namespace skiff::SKIFF_UNIT {
namespace {

struct FloatReader {
  using Element = float;
  static constexpr int kCount = kLanes;

  static Vec Padding(int /*zero_point*/) { return Splat(0); }
  static Vec Read(const float* from, int count) { return LoadFirst(from, count); }
};

class Finisher {
 public:
  Finisher(const Product& product, int column, int columns)
      : epilogue_(product.reals.From(0, column)), columns_(columns) {}

  template <int kVectors, int kRows>
  SKIFF_INLINE void Start(int /*row*/, Sums (&sums)[kVectors][kRows]) const {
    SKIFF_UNROLL for (auto& column : sums) { SKIFF_UNROLL for (Sums& sum : column) sum = Sums{}; }
  }

  template <int kVectors, int kRows>
  SKIFF_INLINE void Finish(int row, const Sums (&sums)[kVectors][kRows]) const {
    Sums spilled[kVectors * kRows];
    Spill(sums, spilled);
    FinishSpilled(row, kRows, spilled);
  }

 private:
  [[gnu::noinline]] void FinishSpilled(int first_row, int rows, const Sums* sums) const {
    FinishReals(epilogue_.From(first_row), rows, columns_, [&](int row, unsigned column) {
      const auto* lanes = reinterpret_cast<const Operand*>(sums + column / kSumLanes * rows + row);
      return LoadAsFloats(lanes + column % kSumLanes);
    });
  }

  Epilogue epilogue_;
  int columns_;
};

}  // namespace

extern constexpr cpu::ProductKernels kProductKernels = MakeProductKernels<FloatReader>(
    0, RunProduct<GemmTile, Finisher>, RunProduct<DepthwiseTile, Finisher>);

}  // namespace skiff::SKIFF_UNIT
