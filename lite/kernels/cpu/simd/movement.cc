#include "lite/kernels/cpu/simd/simd.h"

namespace skiff::SKIFF_ISA {
namespace {

// Zips kCount vectors into one sequence: element 0 of each, then element 1 of each, and so on.
// With as many vectors as lanes, that transposes them.
template <int kCount>
SKIFF_INLINE void Interleave(Vec (&vectors)[kCount]) {
  SKIFF_UNROLL for (int round = 1; round < kCount; round *= 2) {
    Vec zipped[kCount];
    SKIFF_UNROLL for (int i = 0; i < kCount / 2; ++i) {
      zipped[2 * i] = ZipLow(vectors[i], vectors[i + kCount / 2]);
      zipped[2 * i + 1] = ZipHigh(vectors[i], vectors[i + kCount / 2]);
    }
    SKIFF_UNROLL for (int i = 0; i < kCount; ++i) vectors[i] = zipped[i];
  }
}

template <class RowCount, class ColumnCount>
SKIFF_INLINE void TransposeSquare(RowCount rows, ColumnCount columns, Source input, Target output) {
  Vec vectors[kLanes];
  SKIFF_UNROLL for (int i = 0; i < kLanes; ++i) vectors[i] =
      i < rows ? Load(input[i], columns) : Splat(0);
  Interleave(vectors);
  SKIFF_UNROLL for (int i = 0; i < kLanes; ++i) {
    if (i < columns) Store(output[i], vectors[i], rows);
  }
}

[[gnu::noinline]] void TransposePart(int rows, int columns, Source input, Target output) {
  TransposeSquare(rows, columns, input, output);
}

// Planes into dense pixels of a few channels. The last step overlaps the one before.
template <int kRows>
void InterleaveRows(int columns, Source input, float* output) {
  for (int next = 0; next < columns; next += kLanes) {
    const ptrdiff_t column = Lesser(next, columns - kLanes);
    Vec vectors[kRows];
    SKIFF_UNROLL for (int i = 0; i < kRows; ++i) vectors[i] = Load(input[i] + column);
    if constexpr (kRows == 3) {
      StoreTriples(output + column * kRows, vectors[0], vectors[1], vectors[2]);
    } else {
      Interleave(vectors);
      SKIFF_UNROLL for (int i = 0; i < kRows; ++i)
          Store(output + column * kRows + i * kLanes, vectors[i]);
    }
  }
}

}  // namespace

void CopyRows(int rows, int columns, Source input, Target output) {
  constexpr int kLongRow = 64;  // From here on, ARMv8's C library beats a loop of vectors.
  JoinDenseRows(rows, columns, input, output);
  for (int row = 0; row < rows; ++row) {
    const float* from = input[row];
    float* to = output[row];
    if (columns == 1) {
      __builtin_memcpy(to, from, sizeof(float));
    } else if (columns == 2) {
      __builtin_memcpy(to, from, 2 * sizeof(float));
    } else if (kOrdered && kRegisters == 32 && columns >= kLongRow) {
      __builtin_memmove(to, from, columns * sizeof(float));
    } else {
      ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
        Store(to + i, Load(from + i, lanes), lanes);
      });
    }
  }
}

void TransposeRows(int rows, int columns, Source input, Target output) {
  if (output.stride == rows && columns >= kLanes) {
    if (rows == 2) return InterleaveRows<2>(columns, input, output.data);
    if (rows == 3) return InterleaveRows<3>(columns, input, output.data);
    if (rows == 4) return InterleaveRows<4>(columns, input, output.data);
  }
  // Squares go through blocks of a cache line each way, so that both sides use their lines whole.
  constexpr int kLine = 16;
  for (int left = 0; left < columns; left += kLine) {
    for (int row = 0; row < rows; row += kLanes) {
      for (int column = left; column < Lesser(left + kLine, columns); column += kLanes) {
        const Source from = input.From(row, column);
        const Target to = output.From(column, row);
        if (row + kLanes <= rows && column + kLanes <= columns) {
          TransposeSquare(AllLanes(), AllLanes(), from, to);
        } else {
          TransposePart(Lesser(kLanes, rows - row), Lesser(kLanes, columns - column), from, to);
        }
      }
    }
  }
}

void RunBlend(const cpu::Blend& blend, int rows, int columns, Source input, Target output) {
  const int taps = blend.taps;
  const int32_t* indices = blend.indices;
  const float* weights = blend.weights;
  for (int row = 0; row < rows; ++row, indices += taps, weights += taps) {
    if (columns == 1) {
      float sum = 0;
      for (int t = 0; t < taps; ++t) sum += weights[t] * *input[indices[t]];
      *output[row] = sum;
      continue;
    }
    // One or two taps are the rule, so those stay out of the loop over taps.
    const float* first = input[indices[0]];
    const float* last = input[indices[taps - 1]];
    const Vec first_weight = Splat(weights[0]);
    const Vec last_weight = Splat(weights[taps - 1]);
    ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      Vec sum = Load(first + i, lanes) * first_weight;
      if (taps > 1) sum = MulAdd(Load(last + i, lanes), last_weight, sum);
      for (int t = 1; t < taps - 1; ++t)
        sum = MulAdd(Load(input[indices[t]] + i, lanes), Splat(weights[t]), sum);
      Store(output[row] + i, sum, lanes);
    });
  }
}

}  // namespace skiff::SKIFF_ISA
