// The GEMM of an ordered layer. A tile lies within one panel, multiplies by the lanes of its rows'
// vectors, and loads its weights a depth ahead.
#include "lite/kernels/cpu/simd/ordered/tile.h"
#include "lite/model/weight_layout.h"

namespace skiff::SKIFF_ISA {
namespace {

using cpu::Gemm, cpu::GemmRun;

constexpr int kMostVectors = sizeof(kTileRows) / sizeof(kTileRows[0]);
constexpr int kStripWidth = kMostVectors * kLanes;
constexpr int kTurnDepth = 8;
constexpr int kRowVectors = kRegisters / 16;  // That one load takes of a row.
constexpr ptrdiff_t kDepthBytes = kPanelWidth * sizeof(float);

template <int kRows, int kVectors>
struct Tile {
  using Weights = Vec[kVectors];
  using Scalars = Vec[kRows][kRowVectors];

  // With kAhead, this prefetches the weights that lie `ahead` floats on.
  template <bool kAhead>
  SKIFF_INLINE void AddTurns(unsigned turns, ptrdiff_t ahead) {
    // ARMv7's largest tile has so few multiply-adds in a turn that counting it is 3% of its work.
    constexpr unsigned kBatch = kRegisters < 32 && kRows * kVectors == 8 && !kAhead ? 4 : 0;
    for (; kBatch > 0 && turns >= kBatch; turns -= kBatch) {
      SKIFF_UNROLL for (unsigned i = 0; i != kBatch; ++i) AddTurn<kAhead>(ahead);
    }
    for (; turns != 0; --turns) AddTurn<kAhead>(ahead);
  }

  template <bool kAhead>
  SKIFF_INLINE void AddTurn(ptrdiff_t ahead) {
    Weights weights;
    Scalars scalars;
    LoadIntoBank<0>(weights, b, kDepthBytes);
    AddFrom<0, kAhead>(weights, scalars, ahead);
  }

  // Adds the rest of a turn, given the weights of its depth kDepth.
  template <int kDepth, bool kAhead>
  SKIFF_INLINE void AddFrom(const Weights& weights, Scalars& scalars, ptrdiff_t ahead) {
    constexpr int kLoaded = kRowVectors * kLanes;
    constexpr bool kLast = kDepth + 1 == kTurnDepth;
    if constexpr (kDepth % kLoaded == 0) {
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) LoadLanes(r, scalars[r], a[r]);
    }
    if constexpr (kAhead) __builtin_prefetch(b + ahead, 0, 2);
    Weights next;
    if constexpr (!kLast) LoadIntoBank<(kDepth + 1) % 2>(next, b, kDepthBytes);
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vec x = scalars[r][kDepth % kLoaded / kLanes];
      SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
        AddProduct<kDepth % kLanes>(sums[r][v], weights[v], x);
      }
    }
    if constexpr (!kLast) AddFrom<kDepth + 1, kAhead>(next, scalars, ahead);
  }

  SKIFF_INLINE void AddDepths(unsigned depths) {
    for (; depths != 0; --depths) {
      Weights weights;
      Vec scalars[kRows];
      LoadIntoBank<0>(weights, b, kDepthBytes);
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) SplatAndAdvance(scalars[r], a[r]);
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
        SKIFF_UNROLL for (int v = 0; v < kVectors; ++v)
            AddProduct(sums[r][v], weights[v], scalars[r]);
      }
    }
  }

  const float* a[kRows];
  const float* b;
  Vec sums[kRows][kVectors];
};

// Goes through the strips of columns. What tiles need is worked out once, so that they only load
// it.
class Strips {
 public:
  explicit Strips(const Gemm& gemm)
      : gemm_(gemm),
        ending_(gemm.epilogue),
        has_runs_(gemm.runs != nullptr && gemm.run_count > 0),
        first_run_(has_runs_ ? gemm.runs : &kWholeDepth),
        last_run_(first_run_ + (has_runs_ ? gemm.run_count - 1 : 0)),
        length_(gemm.run_count > 0 ? gemm.run_length : 0),
        turns_(static_cast<unsigned>(length_) / kTurnDepth),
        depths_(static_cast<unsigned>(length_) % kTurnDepth),
        a_(gemm.a.From(0, first_run_->a)),
        row_offsets_(gemm.row_offsets),
        is_plain_(row_offsets_ == nullptr && first_run_ == last_run_ && depths_ == 0) {}

  void Run() {
    const Epilogue& epilogue = gemm_.epilogue;
    for (column_ = 0; column_ < gemm_.columns; column_ += kStripWidth) {
      const auto column = static_cast<size_t>(column_);
      const int columns = Lesser(kStripWidth, gemm_.columns - column_);
      const float* b = gemm_.b + column / kPanelWidth * gemm_.panel_stride + column % kPanelWidth;
      b_ = b + ptrdiff_t{first_run_->b} * kPanelWidth;
      has_next_ = gemm_.b_end != nullptr && gemm_.panel_stride < gemm_.b_end - b;
      bias_ = epilogue.bias != nullptr ? epilogue.bias + column : padded_bias_;
      is_partial_ = columns % kLanes != 0;
      if (is_partial_ && epilogue.bias != nullptr) {
        for (int i = 0; i < columns; ++i) padded_bias_[i] = bias_[i];
        bias_ = padded_bias_;
      }
      Multiply((columns + kLanes - 1) / kLanes);
      ending_.FinishRows(epilogue.activation, gemm_.rows, columns,
                         epilogue.output.From(0, column_));
    }
  }

 private:
  static constexpr GemmRun kWholeDepth = {0, 0};

  template <int kVectors = kMostVectors>
  SKIFF_INLINE void Multiply(int vectors) const {
    if constexpr (kVectors > 1) {
      if (vectors < kVectors) return Multiply<kVectors - 1>(vectors);
    }
    constexpr int kRows = kTileRows[kVectors - 1];
    int row = 0;
    if constexpr (kVectors == kMostVectors) {
      if (is_plain_ && !is_partial_ && gemm_.rows >= 2 * kRows) {
        const int first = kPrefetchesWeights && has_next_ ? kRows : 0;
        if (first > 0) MultiplyTiles<kRows, kVectors>(0, first);
        row = gemm_.rows / kRows * kRows;
        MultiplyPlainTiles<kRows, kVectors>(first, row);
      }
    }
    MultiplyRows<kRows, kVectors>(row);
  }

  // Tiles of half the height take what is left.
  template <int kRows, int kVectors>
  SKIFF_INLINE void MultiplyRows(int row) const {
    const int tiles = (gemm_.rows - row) / kRows;
    if (tiles > 0) MultiplyTiles<kRows, kVectors>(row, row + tiles * kRows);
    row += tiles * kRows;
    if constexpr (kRows > 1) {
      if (row < gemm_.rows) MultiplyRows<kRows / 2, kVectors>(row);
    }
  }

  template <int kRows, int kVectors>
  [[gnu::noinline]] void MultiplyTiles(ptrdiff_t row, ptrdiff_t end) const {
    const float* residual = gemm_.epilogue.residual.From(row, column_).data;
    float* output = gemm_.epilogue.output[row] + column_;
    do {
      Tile<kRows, kVectors> tile;
      FindRows(row, tile.a);
      tile.b = b_;
      StartSums(bias_, tile.sums);
      for (const GemmRun* run = first_run_;; ++run) {
        // The first tile prefetches for the next panel, so that its tiles need not wait.
        if (kPrefetchesWeights && kVectors > 1 && __builtin_expect(row == 0, 0) && has_next_) {
          tile.template AddTurns<true>(turns_, gemm_.panel_stride);
        } else {
          tile.template AddTurns<false>(turns_, 0);
        }
        tile.AddDepths(depths_);
        if (__builtin_expect(run == last_run_, 1)) break;
        const ptrdiff_t gap = ptrdiff_t{run[1].a} - run[0].a - length_;
        SKIFF_UNROLL for (const float*& each : tile.a) each += gap;
        tile.b += (ptrdiff_t{run[1].b} - run[0].b - length_) * kPanelWidth;
      }
      if (__builtin_expect(is_partial_, 0)) {
        Vec spilled[kRows * kVectors];
        SKIFF_UNROLL for (int i = 0; i < kRows * kVectors; ++i) {
          spilled[i] = tile.sums[i / kVectors][i % kVectors];
        }
        FinishPartial(row, kRows, spilled);
      } else {
        ending_.Finish(tile.sums, kRows, residual, output);
      }
      row += kRows;
    } while (row < end);
  }

  // With a small depth, the cases that these tiles leave out would be a tenth of the work.
  template <int kRows, int kVectors>
  [[gnu::noinline]] void MultiplyPlainTiles(ptrdiff_t row, ptrdiff_t end) const {
    const float* residual = gemm_.epilogue.residual.From(row, column_).data;
    float* output = gemm_.epilogue.output[row] + column_;
    const ptrdiff_t gap = kRows * a_.stride - length_;
    Tile<kRows, kVectors> tile;
    FindRows(row, tile.a);
    size_t tiles = static_cast<size_t>(end - row) / kRows;
    do {
      tile.b = b_;
      StartSums(bias_, tile.sums);
      tile.template AddTurns<false>(turns_, 0);
      SKIFF_UNROLL for (const float*& each : tile.a) each += gap;
      ending_.Finish(tile.sums, kRows, residual, output);
    } while (--tiles != 0);
  }

  template <int kRows>
  SKIFF_INLINE void FindRows(ptrdiff_t row, const float* (&a)[kRows]) const {
    if (row_offsets_ != nullptr) {
      const int32_t* offsets = Opaque(row_offsets_ + row);
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) a[r] = a_.data + offsets[r];
    } else {
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) a[r] = r == 0 ? a_[row] : a[r - 1] + a_.stride;
    }
  }

  // Serves tiles of every size whose last vector has idle lanes.
  [[gnu::noinline]] void FinishPartial(ptrdiff_t first_row, int rows, const Vec* sums) const {
    const Epilogue epilogue = gemm_.epilogue.From(first_row, column_);
    const Ending ending = ending_;
    const int columns = gemm_.columns - column_;
    for (int row = 0; row < rows; ++row) {
      ForEachVector(columns, [&](int column, auto lanes) SKIFF_INLINE_LAMBDA {
        Vec sum[1][1] = {{*sums++}};
        if (epilogue.residual.data != nullptr) {
          sum[0][0] = sum[0][0] + Load(epilogue.residual[row] + column, lanes);
        }
        ending.Activate(sum);
        Store(epilogue.output[row] + column, sum[0][0], lanes);
      });
    }
  }

  const Gemm& gemm_;
  const Ending ending_;
  const bool has_runs_;
  const GemmRun* const first_run_;
  const GemmRun* const last_run_;
  const int length_;  // Of a run, which is turns and then single depths.
  const unsigned turns_;
  const unsigned depths_;
  const Source a_;  // From the first run on, like b_.
  const int32_t* const row_offsets_;
  const bool is_plain_;  // A matrix whose rows are one run of whole turns.

  // Of the current strip.
  int column_ = 0;
  const float* b_ = nullptr;
  const float* bias_ = nullptr;
  bool has_next_ = false;
  bool is_partial_ = false;
  float padded_bias_[kStripWidth] = {};
};

}  // namespace

void RunGemm(const Gemm& gemm) { Strips(gemm).Run(); }

}  // namespace skiff::SKIFF_ISA
