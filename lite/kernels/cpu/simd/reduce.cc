#include "lite/kernels/cpu/simd/math.h"

namespace skiff::SKIFF_ISA {
namespace {

// Independent sums, enough to cover the latency of an addition.
constexpr int kChains = 4;

struct Sum {
  static constexpr float kNeutral = 0;
  SKIFF_INLINE auto operator()(auto a, auto b) const { return a + b; }
};

struct Maximum {
  static constexpr float kNeutral = -kHuge;
  SKIFF_INLINE auto operator()(auto a, auto b) const { return Max(a, b); }
};

// Combines term(position, lanes) over each row of a bundle, and gives every lane the result. What
// a term has beyond its lanes does not count.
template <class Combine, class V, class Term>
SKIFF_INLINE V ReduceTerms(int columns, const Term& term) {
  static constexpr float kLaneNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Combine combine;
  const V neutral = Splat(Combine::kNeutral);
  V result = neutral;
  int i = 0;
  for (; i + kLanes <= columns; i += kLanes) result = combine(result, term(i, AllLanes()));
  if (const int lanes = columns - i; lanes > 0) {
    const Vec count = Splat(static_cast<float>(lanes));
    result = combine(result, IfLess(Load(kLaneNumbers), count, term(i, lanes), neutral));
  }
  // Each round of zips pairs lanes that are half as far apart.
  SKIFF_UNROLL for (int span = kLanes; span > 1; span /= 2) {
    result = combine(ZipLow(result, result), ZipHigh(result, result));
  }
  return result;
}

template <class Combine, class V>
SKIFF_INLINE V Reduce(int columns, const float* first, ptrdiff_t stride) {
  return ReduceTerms<Combine, V>(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
    return V::From(first + i, stride, lanes);
  });
}

// Reduces kCount rectangles, `step` floats apart.
template <class Combine, int kCount, class Lanes>
SKIFF_INLINE void PoolRectangles(const cpu::Pooling& pooling, const float* corner, ptrdiff_t step,
                                 float* output, ptrdiff_t output_step, Lanes lanes) {
  Vec results[kCount];
  SKIFF_UNROLL for (Vec& result : results) result = Splat(Combine::kNeutral);
  for (int y = 0; y < pooling.height; ++y, corner += pooling.row_stride) {
    const float* pixel = corner;
    for (int x = 0; x < pooling.width; ++x, pixel += pooling.column_stride) {
      SKIFF_UNROLL for (int i = 0; i < kCount; ++i) {
        results[i] = Combine()(results[i], Load(pixel + i * step, lanes));
      }
    }
  }
  SKIFF_UNROLL for (int i = 0; i < kCount; ++i) {
    Store(output + i * output_step, results[i] * Splat(pooling.scale), lanes);
  }
}

// The chains are neighbouring pixels while there are enough, and then neighbouring channels.
template <class Combine>
void PoolPixels(const cpu::Pooling pooling) {
  const Source corners = pooling.corners;
  const Target output = pooling.output;
  int pixel = 0;
  for (; pixel + kChains <= pooling.pixels; pixel += kChains) {
    ForEachVector(pooling.channels, [&](int c, auto lanes) SKIFF_INLINE_LAMBDA {
      PoolRectangles<Combine, kChains>(pooling, corners[pixel] + c, corners.stride,
                                       output[pixel] + c, output.stride, lanes);
    });
  }
  for (; pixel < pooling.pixels; ++pixel) {
    int c = 0;
    for (; c + kChains * kLanes <= pooling.channels; c += kChains * kLanes) {
      PoolRectangles<Combine, kChains>(pooling, corners[pixel] + c, kLanes, output[pixel] + c,
                                       kLanes, AllLanes());
    }
    ForEachVector(pooling.channels - c, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      PoolRectangles<Combine, 1>(pooling, corners[pixel] + c + i, 0, output[pixel] + c + i, 0,
                                 lanes);
    });
  }
}

}  // namespace

void RunPool(const cpu::Pooling& pooling) {
  cpu::Pooling rest = pooling;
  if constexpr (kOrdered) {
    const int done = RunOrderedPool(pooling);
    if (done == pooling.channels) return;
    rest.channels -= done;
    rest.corners.data += done;
    rest.output.data += done;
  }
  (pooling.maximum ? PoolPixels<Maximum> : PoolPixels<Sum>)(rest);
}

void ReduceRows(bool maximum, float scale, int rows, int columns, Source input, float* output) {
  ForEachBundle(rows, [&]<class V>(int row, V /*zero*/) SKIFF_INLINE_LAMBDA {
    const V result = maximum ? Reduce<Maximum, V>(columns, input[row], input.stride)
                             : Reduce<Sum, V>(columns, input[row], input.stride) * Splat(scale);
    result.To(output + row, 1, 1);
  });
}

void ColumnDeviations(int rows, int columns, Source input, const float* means, float* squares) {
  ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
    const Vec mean = Load(means + i, lanes);
    Vec sum = Splat(0);
    for (int row = 0; row < rows; ++row) {
      const Vec deviation = Load(input[row] + i, lanes) - mean;
      sum = sum + deviation * deviation;
    }
    Store(squares + i, sum, lanes);
  });
}

void Normalise(const cpu::Normalising& how, int rows, int columns, Source input, Target output) {
  const float share = 1.0f / static_cast<float>(columns);
  const float* scale = how.scale;
  const float* bias = how.bias;
  ForEachBundle(rows, [&]<class V>(int row, V zero) SKIFF_INLINE_LAMBDA {
    const V mean =
        how.rms ? zero : Reduce<Sum, V>(columns, input[row], input.stride) * Splat(share);
    const auto deviation = [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      return V::From(input[row] + i, input.stride, lanes) - mean;
    };
    const V squares = ReduceTerms<Sum, V>(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      const V each = deviation(i, lanes);
      return each * each;
    });
    const V factor = V::Of([&](int r) SKIFF_INLINE_LAMBDA {
      return Splat(1 / __builtin_sqrtf(FirstLane(squares[r]) * share + how.epsilon));
    });
    ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      const V gain = scale != nullptr ? factor * Load(scale + i, lanes) : factor;
      MulAdd(deviation(i, lanes), gain, LoadOrZero(bias, i, lanes))
          .To(output[row] + i, output.stride, lanes);
    });
  });
}

void SoftmaxRows(int rows, int columns, Source input, Target output) {
  ForEachBundle(rows, [&]<class V>(int row, V /*zero*/) SKIFF_INLINE_LAMBDA {
    const V maximum = Reduce<Maximum, V>(columns, input[row], input.stride);
    float* powers = output[row];
    const V sum = ReduceTerms<Sum, V>(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      const V x = V::From(input[row] + i, input.stride, lanes);
      const V power = PowerOfTwo((x - maximum) * Splat(kLog2E));
      power.To(powers + i, output.stride, lanes);
      return power;
    });
    const V factor = Splat(1) / sum;
    ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      (V::From(powers + i, output.stride, lanes) * factor).To(powers + i, output.stride, lanes);
    });
  });
}

void SoftmaxColumns(int rows, int columns, Source input, Target output) {
  ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
    Vec maximum = Splat(-kHuge);
    for (int row = 0; row < rows; ++row) maximum = Max(maximum, Load(input[row] + i, lanes));
    Vec sum = Splat(0);
    for (int row = 0; row < rows; ++row) {
      const Vec power = PowerOfTwo((Load(input[row] + i, lanes) - maximum) * Splat(kLog2E));
      Store(output[row] + i, power, lanes);
      sum = sum + power;
    }
    const Vec factor = Splat(1) / sum;
    for (int row = 0; row < rows; ++row)
      Store(output[row] + i, Load(output[row] + i, lanes) * factor, lanes);
  });
}

}  // namespace skiff::SKIFF_ISA
