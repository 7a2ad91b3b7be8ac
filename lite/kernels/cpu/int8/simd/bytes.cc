#include "lite/kernels/cpu/int8/byte_kernels.h"
#include "lite/kernels/cpu/int8/simd/integers.h"
#include "lite/kernels/cpu/int8/simd/transpose.h"

namespace skiff::SKIFF_UNIT {
namespace {

using cpu::ByteSource, cpu::ByteTarget;

// Calls body(row, column, count) for each vector of bytes. With vectors as narrow as an ordered
// layer's, the whole ones are worth a loop of their own.
template <class Body>
SKIFF_INLINE void ForEachChunk(int rows, int columns, const Body& body) {
  for (int row = 0; row < rows; ++row) {
    ptrdiff_t column = 0;
    for (const int last = columns - kBytes; kOrdered && column <= last; column += kBytes) {
      body(row, column, kBytes);
    }
    for (; column < columns; column += kBytes) {
      body(row, column, Lesser(kBytes, columns - static_cast<int>(column)));
    }
  }
}

SKIFF_INLINE Bytes Requantise(Ints (&sums)[4], const cpu::Scaling& scaling) {
  if ((scaling.down | scaling.up) != 0) {
    SKIFF_UNROLL for (Ints& sum : sums) sum = ShiftUp(sum >> scaling.down, SplatInts(scaling.up));
  }
  SKIFF_UNROLL for (Ints& sum : sums) {
    sum = Rescale(sum, SplatInts(scaling.mantissa), SplatInts(scaling.offset),
                  SplatInts(scaling.shift));
  }
  return Pack(sums[0], sums[1], sums[2], sums[3]);
}

SKIFF_INLINE void AddWidened(Ints (&sums)[4], Bytes x, int32_t weight) {
  Ints wide[4];
  Widen(x, wide);
  SKIFF_UNROLL for (int i = 0; i < 4; ++i) sums[i] += wide[i] * weight;
}

void Copy(int8_t flip, int rows, int columns, ByteSource input, ByteTarget output) {
  if (columns == 1) {
    for (int row = 0; row < rows; ++row) *output[row] = static_cast<int8_t>(*input[row] ^ flip);
    return;
  }
  const Bytes flips = SplatBytes(flip);
  ForEachChunk(rows, columns, [&](int row, ptrdiff_t column, int count) SKIFF_INLINE_LAMBDA {
    StoreBytes(output[row] + column, LoadBytes(input[row] + column, count) ^ flips, count);
  });
}

void LookUp(const int8_t* entries, int rows, int columns, ByteSource input, ByteTarget output) {
  const ByteTable table(entries);
  ForEachChunk(rows, columns, [&](int row, ptrdiff_t column, int count) SKIFF_INLINE_LAMBDA {
    table.Map(input[row] + column, output[row] + column, count);
  });
}

void Binary(const cpu::ByteArithmetic& arithmetic, int rows, int columns, cpu::ByteSide first,
            cpu::ByteSide second, ByteTarget output) {
  // Copies, since the compiler must assume that a store of bytes changes anything in memory.
  const cpu::ByteSide a = first;
  const cpu::ByteSide b = second;
  const cpu::ByteArithmetic how = arithmetic;
  const Bytes low = SplatBytes(how.range.low);
  const Bytes high = SplatBytes(how.range.high);
  const auto combine = [&](const auto& function) SKIFF_INLINE_LAMBDA {
    ForEachChunk(rows, columns, [&](int row, ptrdiff_t column, int count) SKIFF_INLINE_LAMBDA {
      const auto read = [&](const cpu::ByteSide& side) SKIFF_INLINE_LAMBDA {
        return side.scalar ? SplatBytes(*side.rows[row])
                           : LoadBytes(side.rows[row] + column, count);
      };
      StoreBytes(output[row] + column, Clamp(function(read(a), read(b)), low, high), count);
    });
  };
  if (how.kind == BinaryKind::kMin || how.kind == BinaryKind::kMax) {
    return combine([&](Bytes x, Bytes y) SKIFF_INLINE_LAMBDA {
      return how.kind == BinaryKind::kMin ? Smaller(x, y) : Larger(x, y);
    });
  }
  if (how.kind == BinaryKind::kMul) {
    return combine([&](Bytes x, Bytes y) SKIFF_INLINE_LAMBDA {
      Ints left[4], right[4];
      Widen(x, left);
      Widen(y, right);
      SKIFF_UNROLL for (int i = 0; i < 4; ++i) {
        left[i] = (left[i] - a.zero_point) * (right[i] - b.zero_point);
      }
      return Requantise(left, how.product);
    });
  }
  combine([&](Bytes x, Bytes y) SKIFF_INLINE_LAMBDA {
    const Ints offset = SplatInts(how.sum.offset);
    Ints sums[] = {offset, offset, offset, offset};
    AddWidened(sums, x, how.sum.a_factor);
    AddWidened(sums, y, how.sum.b_factor);
    SKIFF_UNROLL for (Ints& sum : sums) sum = (sum >> how.sum.shift) + how.range.zero_point;
    return Pack(sums[0], sums[1], sums[2], sums[3]);
  });
}

// NaN gives 0.
SKIFF_INLINE Vec Within(Vec x, float low, float high) {
  x = AtMost(AtLeast(x, Splat(low)), Splat(high));
  return IfLess(x, Splat(kHuge), x, Splat(0));
}

// From here on floats are whole, so adding it rounds a smaller magnitude, with halves to even.
constexpr float kLeastWhole = 0x1p23f;

SKIFF_INLINE Ints BitsOf(Vec x) { return __builtin_bit_cast(Ints, x); }
SKIFF_INLINE Vec FloatsOf(Ints bits) { return __builtin_bit_cast(Vec, bits); }

SKIFF_INLINE Vec Round(Vec x) {
  const Vec size = FloatsOf(BitsOf(x) & INT32_MAX);
  const Vec whole = size + Splat(kLeastWhole) - Splat(kLeastWhole);
  return IfLess(size, Splat(kLeastWhole), FloatsOf(BitsOf(whole) | (BitsOf(x) & INT32_MIN)), x);
}

void Convert(cpu::WordConversion conversion, int rows, int columns, Source input, Target output) {
  constexpr float kLargestInt = 0x1.fffffep30f;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; column += kLanes) {
      const int lanes = Lesser(kLanes, columns - column);
      Vec x = Load(input[row] + column, lanes);
      if (conversion == cpu::WordConversion::kRound) {
        x = Round(x);
      } else if (conversion == cpu::WordConversion::kIntToFloat) {
        x = ToFloats(BitsOf(x));
      } else {
        x = IfLess(Splat(kLargestInt), x, FloatsOf(SplatInts(INT32_MAX)),
                   FloatsOf(Truncate(Within(x, INT32_MIN, kLargestInt))));
      }
      Store(output[row] + column, x, lanes);
    }
  }
}

void Quantise(const cpu::ByteGrid& grid, int rows, int columns, Source input, ByteTarget output) {
  constexpr float kLimit = 512;  // Beyond it, every zero point saturates.
  const Vec bias = Splat(1.5f * kLeastWhole);
  const bool truncates = grid.truncates;
  const Vec scale = Splat(grid.scale);
  const Ints zero_point = SplatInts(grid.zero_point);
  const Bytes flip = SplatBytes(grid.flip);
  ForEachChunk(rows, columns, [&](int row, ptrdiff_t column, int count) SKIFF_INLINE_LAMBDA {
    Ints steps[4] = {};
    SKIFF_UNROLL for (int i = 0; i < 4; ++i) {
      if (i * kLanes >= count) break;
      const float* from = input[row] + column + i * kLanes;
      const Vec x = count == kBytes ? Load(from) : Load(from, Lesser(count - i * kLanes, kLanes));
      const Vec real = Within(truncates ? x : Divide(x, scale), -kLimit, kLimit);
      steps[i] = (truncates ? Truncate(real) : BitsOf(real + bias) - BitsOf(bias)) + zero_point;
    }
    StoreBytes(output[row] + column, Pack(steps[0], steps[1], steps[2], steps[3]) ^ flip, count);
  });
}

void Dequantise(const cpu::ByteGrid& grid, int rows, int columns, ByteSource input, Target output) {
  const Vec scale = Splat(grid.scale);
  const Ints zero_point = SplatInts(grid.zero_point);
  const Bytes flip = SplatBytes(grid.flip);
  ForEachChunk(rows, columns, [&](int row, ptrdiff_t column, int count) SKIFF_INLINE_LAMBDA {
    Ints wide[4];
    Widen(LoadBytes(input[row] + column, count) ^ flip, wide);
    SKIFF_UNROLL for (int i = 0; i < 4; ++i) {
      if (i * kLanes >= count) break;
      float* to = output[row] + column + i * kLanes;
      const Vec x = ToFloats(wide[i] - zero_point) * scale;
      count == kBytes ? Store(to, x) : Store(to, x, Lesser(count - i * kLanes, kLanes));
    }
  });
}

void Pool(const cpu::BytePooling& pooling) {
  const cpu::BytePooling how = pooling;
  // The minimum is the complement of the complements' maximum.
  const Bytes flip = SplatBytes(how.kind == cpu::BytePoolKind::kMin ? -1 : 0);
  ForEachChunk(
      how.pixels, how.channels, [&](int pixel, ptrdiff_t channel, int count) SKIFF_INLINE_LAMBDA {
        const auto for_each_tap = [&](const auto& take) SKIFF_INLINE_LAMBDA {
          for (int y = 0; y < how.height; ++y) {
            const int8_t* row = how.corners[pixel] + y * how.row_stride + channel;
            for (int x = 0; x < how.width; ++x) take(LoadBytes(row + x * how.column_stride, count));
          }
        };
        Bytes result = SplatBytes(INT8_MIN);
        if (how.kind == cpu::BytePoolKind::kAverage) {
          const Ints bias = SplatInts(-how.zero_point * how.height * how.width);
          Ints sums[] = {bias, bias, bias, bias};
          for_each_tap([&](Bytes x) SKIFF_INLINE_LAMBDA { AddWidened(sums, x, 1); });
          result = Requantise(sums, how.scaling);
        } else {
          for_each_tap([&](Bytes x) SKIFF_INLINE_LAMBDA { result = Larger(result, x ^ flip); });
        }
        StoreBytes(how.output[pixel] + channel, result ^ flip, count);
      });
}

void Interpolate(const cpu::ByteInterpolation& row) {
  const cpu::ByteInterpolation how = row;
  const int8_t* const lines[] = {how.image[how.down.first], how.image[how.down.second]};
  const int32_t weights[] = {how.down.first_weight, how.down.second_weight};
  ForEachChunk(how.pixels, how.channels,
               [&](int pixel, ptrdiff_t channel, int count) SKIFF_INLINE_LAMBDA {
                 const cpu::LinearTaps across = how.across[pixel];
                 const Ints bias = SplatInts(how.bias);
                 Ints sums[] = {bias, bias, bias, bias};
                 for (int y = 0; y < 2; ++y) {
                   const ByteSource pixels = {lines[y] + channel, how.channels};
                   AddWidened(sums, LoadBytes(pixels[across.first], count),
                              weights[y] * across.first_weight);
                   AddWidened(sums, LoadBytes(pixels[across.second], count),
                              weights[y] * across.second_weight);
                 }
                 StoreBytes(how.output[pixel] + channel, Requantise(sums, how.scaling), count);
               });
}

void Pick(const cpu::LinearTaps* taps, int rows, int columns, ByteSource input, ByteTarget output) {
  if (columns == 1) {
    for (int row = 0; row < rows; ++row) *output[row] = *input[taps[row].first];
    return;
  }
  ForEachChunk(rows, columns, [&](int row, ptrdiff_t column, int count) SKIFF_INLINE_LAMBDA {
    StoreBytes(output[row] + column, LoadBytes(input[taps[row].first] + column, count), count);
  });
}

}  // namespace

extern constexpr cpu::ByteKernels kByteKernels = {
    .copy = Copy,
    .look_up = LookUp,
    .binary = Binary,
    .quantise = Quantise,
    .dequantise = Dequantise,
    .convert = Convert,
    .pool = Pool,
    .interpolate = Interpolate,
    .pick = Pick,
    .transpose = Transpose,
};

}  // namespace skiff::SKIFF_UNIT
