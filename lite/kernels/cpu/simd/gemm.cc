#include "lite/kernels/cpu/simd/simd.h"
#include "lite/model/weight_layout.h"

namespace skiff::SKIFF_ISA {
namespace {

using cpu::Gemm;

constexpr int kMostVectors = sizeof(kTileRows) / sizeof(kTileRows[0]);
constexpr int kMostHalves = 3;

// A strip's weights, and the next strip's on their way in, should both fit in L2.
constexpr int kMostStripBytes = 384 << 10;

// The columns that one tile covers, for all rows.
struct Strip {
  const float* b;
  const cpu::GemmRun* runs;
  int columns;
  int last_lanes;  // Of the last vector.
  Epilogue epilogue;
  SplitActivation activation;
};

template <int kRows, int kVectors>
class Tile {
 public:
  SKIFF_INLINE explicit Tile(const Strip& strip) {
    ForEachColumn(strip.last_lanes, [&](int v, auto lanes) SKIFF_INLINE_LAMBDA {
      const Vec bias = LoadOrZero(strip.epilogue.bias, v * kLanes, lanes);
      SKIFF_UNROLL for (auto& row : sums_) row[v] = bias;
    });
  }

  // Adds the products of `a` from `k` up to `end`, by the weights from `b` on.
  SKIFF_INLINE void Accumulate(const float* const (&a)[kRows], ptrdiff_t k, ptrdiff_t end,
                               const float* b, ptrdiff_t panel_stride, ptrdiff_t ahead) {
    for (; k < end; ++k, b += kPanelWidth) {
      // The narrowest tiles have no load slots to spare.
      if constexpr (kVectors > 1) __builtin_prefetch(b + ahead, 0, 2);
      Vec weights[kVectors];
      SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
        const int column = v * kLanes;
        weights[v] = Load(b + column / kPanelWidth * panel_stride + column % kPanelWidth);
      }
      SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
        const Vec x = Splat(a[r][k]);
        SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
          sums_[r][v] = MulAdd(weights[v], x, sums_[r][v]);
        }
      }
    }
  }

  SKIFF_INLINE void Add(int r, int v, Vec x) { sums_[r][v] = sums_[r][v] + x; }

  SKIFF_INLINE void Finish(const Strip& strip, int row) {
    const int last_lanes = strip.last_lanes;
    if (const Source residual = strip.epilogue.residual.From(row); residual.data != nullptr) {
      ForEachSum(residual, last_lanes, [&](Vec& sum, auto* at, auto lanes) SKIFF_INLINE_LAMBDA {
        sum = sum + Load(at, lanes);
      });
    }
    if (strip.activation.clips()) {
      SKIFF_UNROLL for (auto& sums : sums_) {
        SKIFF_UNROLL for (Vec& sum : sums) sum = strip.activation.Clip(sum);
      }
    }
    const Target output = strip.epilogue.output.From(row);
    ForEachSum(output, last_lanes,
               [&](Vec& sum, auto* at, auto lanes) SKIFF_INLINE_LAMBDA { Store(at, sum, lanes); });
  }

 private:
  template <class Lanes, class Body>
  SKIFF_INLINE static void ForEachColumn(Lanes last_lanes, const Body& body) {
    SKIFF_UNROLL for (int v = 0; v < kVectors - 1; ++v) body(v, AllLanes());
    body(kVectors - 1, last_lanes);
  }

  // Calls body(sum, its place in `rows`, lanes).
  template <class Rows, class Body>
  SKIFF_INLINE void ForEachSum(Rows rows, int last_lanes, const Body& body) {
    auto* row = rows.data;
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r, row += rows.stride) {
      row = Opaque(row);
      ForEachColumn(last_lanes, [&](int v, auto lanes) SKIFF_INLINE_LAMBDA {
        body(sums_[r][v], row + v * kLanes, lanes);
      });
    }
  }

  Vec sums_[kRows][kVectors];
};

// For columns that would leave lanes idle: each vector holds half as many, at two depths.
template <int kRows, int kHalves>
class PairedTile {
 public:
  SKIFF_INLINE explicit PairedTile(const Strip& /*strip*/) {
    SKIFF_UNROLL for (auto& row : sums_) { SKIFF_UNROLL for (Vec& sum : row) sum = Splat(0); }
  }

  SKIFF_INLINE void Accumulate(const float* const (&a)[kRows], ptrdiff_t k, ptrdiff_t end,
                               const float* b, ptrdiff_t panel_stride, ptrdiff_t /*ahead*/) {
    for (; k + 2 <= end; k += 2, b += 2 * kPanelWidth) {
      Step<true>(b, panel_stride, [&](int r) SKIFF_INLINE_LAMBDA { return SplatPair(a[r] + k); });
    }
    if (k == end) return;
    Step<false>(b, panel_stride,
                [&](int r) SKIFF_INLINE_LAMBDA { return SplatHalfPair(a[r] + k); });
  }

  SKIFF_INLINE void Finish(const Strip& strip, int row) {
    Tile<kRows, (kHalves + 1) / 2> tile(strip);
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
      SKIFF_UNROLL for (int h = 0; h < kHalves; h += 2) {
        tile.Add(r, h / 2, SumPairs(sums_[r][h], sums_[r][Lesser(h + 1, kHalves - 1)]));
      }
    }
    tile.Finish(strip, row);
  }

 private:
  template <bool kBothDepths, class PairOfRow>
  SKIFF_INLINE void Step(const float* b, ptrdiff_t panel_stride, const PairOfRow& pair) {
    Vec weights[kHalves];
    SKIFF_UNROLL for (int h = 0; h < kHalves; ++h) {
      const Vec first = Load(b + h / 2 * panel_stride);
      const Vec second = kBothDepths ? Load(b + h / 2 * panel_stride + kPanelWidth) : Splat(0);
      weights[h] = h % 2 == 0 ? ZipLow(first, second) : ZipHigh(first, second);
    }
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
      const Vec x = pair(r);
      SKIFF_UNROLL for (int h = 0; h < kHalves; ++h) sums_[r][h] =
          MulAdd(weights[h], x, sums_[r][h]);
    }
  }

  Vec sums_[kRows][kHalves];
};

template <class AnyTile, int kRows>
SKIFF_INLINE void MultiplyTile(const Gemm& gemm, const Strip& strip, int row, ptrdiff_t ahead) {
  const float* a[kRows];
  if (gemm.row_offsets != nullptr) {
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) a[r] = gemm.a.data + gemm.row_offsets[row + r];
  } else {
    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) a[r] =
        r == 0 ? gemm.a[row] : a[r - 1] + gemm.a.stride;
  }
  AnyTile tile(strip);
  for (const cpu::GemmRun* run = strip.runs; run != strip.runs + gemm.run_count; ++run) {
    tile.Accumulate(a, run->a, ptrdiff_t{run->a} + gemm.run_length,
                    strip.b + ptrdiff_t{run->b} * kPanelWidth, gemm.panel_stride, ahead);
  }
  tile.Finish(strip, row);
}

// Multiplies one tile, or more up to `end`, and returns the next row. A wide tile gets
// a call to itself: in a loop, compilers hoist the epilogue's constants into the sums' registers.
template <template <int, int> class AnyTile, int kRows, int kVectors>
int MultiplyTiles(const Gemm& gemm, const Strip& strip, int row, int end, ptrdiff_t ahead) {
  do {
    MultiplyTile<AnyTile<kRows, kVectors>, kRows>(gemm, strip, row, ahead);
    row += kRows;
  } while (2 * kVectors <= kMostVectors && row < end);
  return row;
}

using TileFunction = decltype(&MultiplyTiles<Tile, 1, 1>);

template <template <int, int> class AnyTile, int kVectors, int kRows = kTileRows[kVectors - 1]>
TileFunction TileOf(int vectors, int rows) {
  if constexpr (kVectors > 1 && kRows == kTileRows[kVectors - 1]) {
    if (vectors < kVectors) return TileOf<AnyTile, kVectors - 1>(vectors, rows);
  }
  if constexpr (kRows > 1) {
    if (rows < kRows) return TileOf<AnyTile, kVectors, kRows - 1>(vectors, rows);
  }
  return MultiplyTiles<AnyTile, kRows, kVectors>;
}

// `vectors` counts the sums of a row.
void MultiplyStrip(const Gemm& gemm, const Strip& strip, int vectors,
                   TileFunction (*tile_of)(int vectors, int rows)) {
  // Tiles of nearly equal height avoid a last one that is too low to keep the FMA units busy.
  const int tiles = (gemm.rows + kTileRows[vectors - 1] - 1) / kTileRows[vectors - 1];
  const int height = gemm.rows / tiles;
  const int taller_end = gemm.rows % tiles * (height + 1);
  const TileFunction functions[] = {tile_of(vectors, height), tile_of(vectors, height + 1)};
  // Each of the first tiles prefetches a panel of the next strip, so that it need not wait.
  const int panels = (vectors * kLanes + kPanelWidth - 1) / kPanelWidth;
  for (int tile = 0, row = 0; row < gemm.rows; ++tile) {
    const ptrdiff_t ahead = (panels + tile) * gemm.panel_stride;
    const bool prefetches = tile < panels && gemm.b_end != nullptr && ahead < gemm.b_end - strip.b;
    const bool taller = row < taller_end;
    const int end = prefetches ? row : taller ? taller_end : gemm.rows;
    row = functions[taller ? 1 : 0](gemm, strip, row, end, prefetches ? ahead : 0);
  }
  strip.activation.Finish(gemm.rows, strip.columns, strip.epilogue.output);
}

// Strips that span panels may have any width, so they share the columns evenly.
int StripVectors(const Gemm& gemm, int remaining) {
  if (kLanes < kPanelWidth) return Lesser(remaining, kMostVectors);
  const int64_t panel_bytes = int64_t{gemm.run_count} * gemm.run_length * sizeof(Vec);
  const int most = panel_bytes * kMostVectors > kMostStripBytes && gemm.rows > 2 ? 2 : kMostVectors;
  const int strips = (remaining + most - 1) / most;
  return (remaining + strips - 1) / strips;
}

constexpr int HalvesOf(int columns) { return (2 * columns + kLanes - 1) / kLanes; }

// How many of the last columns go faster in pairs. Costs are those of eight rows, in half cycles;
// with one vector of sums, the loads set the pace.
int PairedColumns(const Gemm& gemm) {
  if (kLanes < kPanelWidth) return 0;
  const int halves = HalvesOf(gemm.columns);
  const int paired = halves <= kMostHalves ? halves : halves % 2 * (halves == 5 ? 1 : kMostHalves);
  const int vectors = (paired + 1) / 2;
  const int64_t runs = gemm.run_count;
  const int64_t cost = runs * ((gemm.run_length + 1) / 2) * Greater(8 * paired, 10) + 32 * vectors;
  const bool gains = paired > 0 && cost < runs * gemm.run_length * Greater(8 * vectors, 9);
  return gains ? gemm.columns - (halves - paired) / 2 * kLanes : 0;
}

Strip StripOf(const Gemm& gemm, int column, int columns) {
  static constexpr cpu::GemmRun kWholeDepth = {0, 0};
  return {gemm.b + column / kPanelWidth * gemm.panel_stride + column % kPanelWidth,
          gemm.runs != nullptr ? gemm.runs : &kWholeDepth,
          columns,
          (columns - 1) % kLanes + 1,
          gemm.epilogue.From(0, column),
          SplitActivation(gemm.epilogue.activation)};
}

// A template, since only the widest vector layer has what it needs.
template <int kHalves = kLanes == kPanelWidth ? kMostHalves : 0>
void MultiplyInPairs(const Gemm& gemm, int column, int columns) {
  if constexpr (kHalves > 0) {
    MultiplyStrip(gemm, StripOf(gemm, column, columns), HalvesOf(columns),
                  TileOf<PairedTile, kHalves>);
  }
}

}  // namespace

void RunGemm(const Gemm& gemm) {
  const int paired = PairedColumns(gemm);
  const int plain = gemm.columns - paired;
  for (int column = 0; column < plain;) {
    const int vectors = StripVectors(gemm, (plain - column + kLanes - 1) / kLanes);
    const int columns = Lesser(vectors * kLanes, plain - column);
    MultiplyStrip(gemm, StripOf(gemm, column, columns), vectors, TileOf<Tile, kMostVectors>);
    column += columns;
  }
  if (paired > 0) MultiplyInPairs(gemm, plain, paired);
}

}  // namespace skiff::SKIFF_ISA
