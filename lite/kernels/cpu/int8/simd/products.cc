#include "lite/kernels/cpu/int8/simd/integers.h"
#include "lite/kernels/cpu/narrow/simd/ordered_tiles.h"

namespace skiff::SKIFF_UNIT {
namespace {

struct ByteReader {
  using Element = int8_t;
  static constexpr int kCount = kBytes;

  SKIFF_INLINE static Bytes Padding(int zero_point) { return SplatBytes(zero_point); }
  SKIFF_INLINE static Bytes Read(const int8_t* from, int count) { return LoadBytes(from, count); }
};

// a - b * c, which may wrap around on its way to a sum that fits.
SKIFF_INLINE Ints MulSub(Ints a, Ints b, int32_t c) {
  using Words = uint32_t __attribute__((vector_size(sizeof(Ints))));
  return reinterpret_cast<Ints>(reinterpret_cast<Words>(a) -
                                reinterpret_cast<Words>(b) * static_cast<uint32_t>(c));
}

// A product without an output stores its first column in row_sums.
class Finisher {
 public:
  Finisher(const Product& product, int column, int columns)
      : product_(product),
        output_(product.output.From(0, column)),
        column_(column),
        entry_(product.first_column + column),
        columns_(columns),
        clamps_(product.low > INT8_MIN || product.high < INT8_MAX) {}

  template <int kVectors, int kRows>
  SKIFF_INLINE void Start(int row, Sums (&sums)[kVectors][kRows]) const {
    const cpu::SumLists& lists = product_.lists;
    ForEachColumn(sums, lists.biases, [&](Sums(&column)[kRows], Ints bias) SKIFF_INLINE_LAMBDA {
      SKIFF_UNROLL for (Sums& sum : column) sum = bias;
    });
    if (lists.weight_zeros == nullptr) return;
    ForEachColumn(sums, lists.weight_zeros,
                  [&](Sums(&column)[kRows], Ints zeros) SKIFF_INLINE_LAMBDA {
                    SKIFF_UNROLL for (int r = 0; r < kRows; ++r) {
                      column[r] = MulSub(column[r], zeros, product_.row_sums[row + r]);
                    }
                  });
  }

  template <int kVectors, int kRows>
  SKIFF_INLINE void Finish(int row, Sums (&sums)[kVectors][kRows]) const {
    if (output_.data == nullptr) {
      Sums spilled[kVectors * kRows];
      Spill(sums, spilled);
      return FinishSpilled(row, kRows, spilled);
    }
    const cpu::SumLists& lists = product_.lists;
    if (__builtin_expect(lists.downs != nullptr, 0)) {
      ForEachColumn(sums, lists.downs, [&](Sums(&column)[kRows], Ints down) SKIFF_INLINE_LAMBDA {
        SKIFF_UNROLL for (Sums& sum : column) sum >>= down;
      });
    }
    if (__builtin_expect(lists.ups != nullptr, 0)) {
      ForEachColumn(sums, lists.ups, [&](Sums(&column)[kRows], Ints up) SKIFF_INLINE_LAMBDA {
        SKIFF_UNROLL for (Sums& sum : column) sum = ShiftUp(sum, up);
      });
    }
    const int32_t* offsets = Base(lists.offsets + entry_);
    const int32_t* shifts = Base(lists.shifts + entry_);
    ForEachColumn(
        sums, lists.mantissas, [&](Sums(&column)[kRows], Ints mantissa) SKIFF_INLINE_LAMBDA {
          const Ints offset = LoadInts(offsets);
          const Ints shift = LoadInts(shifts);
          offsets += kLanes, shifts += kLanes;
          SKIFF_UNROLL for (Sums& sum : column) sum = Rescale(sum, mantissa, offset, shift);
          if constexpr (kOrdered) Settle(column);
        });
    StoreTile(output_.From(row), columns_, sums);
  }

 private:
  // Calls body(the sums of a vector of columns, their entries in `list`).
  template <int kVectors, int kRows, class Body>
  SKIFF_INLINE void ForEachColumn(Sums (&sums)[kVectors][kRows], const int32_t* list,
                                  const Body& body) const {
    const int32_t* entries = Base(list + entry_);
    SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) body(sums[v], LoadInts(entries + v * kLanes));
  }

  // Narrow tiles pack several rows into one Bytes.
  template <int kVectors, int kRows>
  SKIFF_INLINE void StoreTile(const cpu::Rows<int8_t> output, int columns,
                              const Sums (&sums)[kVectors][kRows]) const {
    constexpr int kJoined = Lesser(4 / kVectors, kRows);
    constexpr int kWidth = kVectors * kLanes;
    static_assert(kRows % kJoined == 0 || kJoined == 2);
    Bytes packed[(kRows + kJoined - 1) / kJoined];
    SKIFF_UNROLL for (int r = 0; r < kRows; r += kJoined) {
      const auto part = [&](int i) SKIFF_INLINE_LAMBDA {
        return sums[i % kVectors][Lesser(r + Lesser(i / kVectors, kJoined - 1), kRows - 1)];
      };
      packed[r / kJoined] = Pack(part(0), part(1), part(2), part(3));
    }
    if (clamps_) {
      const Bytes low = SplatBytes(product_.low);
      const Bytes high = SplatBytes(product_.high);
      SKIFF_UNROLL for (Bytes& bytes : packed) bytes = Clamp(bytes, low, high);
    }
    if (kJoined > 1 && kRows % kJoined == 0 && columns == kWidth && output.stride == kWidth) {
      SKIFF_UNROLL for (int r = 0; r < kRows; r += kJoined) {
        StoreBytes<0, kJoined * kWidth>(output.data + r * kWidth, packed[r / kJoined],
                                        kJoined * kWidth);
      }
    } else {
      StoreRows<kRows, kJoined, kWidth>(output, columns, packed);
    }
  }

  template <int kRows, int kJoined, int kWidth, int kRow = 0>
  SKIFF_INLINE static void StoreRows(cpu::Rows<int8_t> output, int columns, const Bytes* packed) {
    StoreBytes<kRow % kJoined * kWidth, kWidth>(output[kRow], packed[kRow / kJoined], columns);
    if constexpr (kRow + 1 < kRows)
      StoreRows<kRows, kJoined, kWidth, kRow + 1>(output, columns, packed);
  }

  [[gnu::noinline]] void FinishSpilled(int first_row, int rows, const Sums* sums) const {
    if (product_.reals.output.data == nullptr) {
      for (int row = 0; row < rows; ++row) product_.row_sums[first_row + row] = sums[row][0];
      return;
    }
    const float* scales = product_.lists.scales + entry_;
    FinishReals(product_.reals.From(first_row, column_), rows, columns_,
                [&](int row, unsigned column) SKIFF_INLINE_LAMBDA {
                  return ToFloats(sums[column / kLanes * rows + row]) * Load(scales + column);
                });
  }

  const Product& product_;
  cpu::Rows<int8_t> output_;
  int column_;
  ptrdiff_t entry_;
  int columns_;
  bool clamps_;  // Beyond the saturation of Pack.
};

// The weights' zero points come off as multiples of each row's sum.
void RunGemm(const Product& product) {
  if (product.lists.weight_zeros != nullptr) {
    static constexpr int32_t kZeros[kLanes] = {};
    Product sums = product;
    sums.first_column = 0;
    sums.columns = 1;
    sums.weights = product.ones;
    sums.lists = {.biases = kZeros};
    sums.reals = {};
    sums.output = {};
    RunProduct<BestGemmTile, Finisher>(sums);
  }
  RunProduct<BestGemmTile, Finisher>(product);
}

}  // namespace

extern constexpr cpu::ProductKernels kProductKernels = MakeProductKernels<ByteReader>(
    kOperandOffset, RunGemm, RunProduct<BestDepthwiseTile, Finisher>);

}  // namespace skiff::SKIFF_UNIT
