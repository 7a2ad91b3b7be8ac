// The transforms of Winograd's minimal filtering, at the points 0, 1, -1, (2, -2) and infinity.
#include "lite/kernels/cpu/simd/simd.h"
#include "lite/model/weight_layout.h"

namespace skiff::SKIFF_ISA {
namespace {

using cpu::WinogradTile;

// The transforms along one axis, for kSize outputs.
template <int kSize>
struct Line;

template <>
struct Line<2> {
  SKIFF_INLINE static void Weights(const Vec (&g)[3], Vec (&u)[4]) {
    u[0] = g[0];
    u[1] = (g[0] + g[2] + g[1]) * Splat(0.5f);
    u[2] = (g[0] + g[2] - g[1]) * Splat(0.5f);
    u[3] = g[2];
  }
  SKIFF_INLINE static void Input(const Vec (&d)[4], Vec (&v)[4]) {
    v[0] = d[0] - d[2];
    v[1] = d[1] + d[2];
    v[2] = d[2] - d[1];
    v[3] = d[3] - d[1];
  }
  SKIFF_INLINE static void Output(const Vec (&m)[4], Vec (&y)[2]) {
    y[0] = m[0] + m[1] + m[2];
    y[1] = m[1] - m[2] + m[3];
  }
};

template <>
struct Line<4> {
  SKIFF_INLINE static void Weights(const Vec (&g)[3], Vec (&u)[6]) {
    const Vec even = MulAdd(g[2], Splat(4), g[0]);
    u[0] = g[0] * Splat(1.0f / 4);
    u[1] = (g[0] + g[2] + g[1]) * Splat(-1.0f / 6);
    u[2] = (g[0] + g[2] - g[1]) * Splat(-1.0f / 6);
    u[3] = MulAdd(g[1], Splat(2), even) * Splat(1.0f / 24);
    u[4] = MulAdd(g[1], Splat(-2), even) * Splat(1.0f / 24);
    u[5] = g[2];
  }
  SKIFF_INLINE static void Input(const Vec (&d)[6], Vec (&v)[6]) {
    const Vec even = MulAdd(d[2], Splat(-4), d[4]);
    const Vec odd = MulAdd(d[1], Splat(-4), d[3]);
    const Vec even_step = d[4] - d[2];
    const Vec odd_step = d[3] - d[1];
    v[0] = MulAdd(d[0] - d[2], Splat(4), even_step);
    v[1] = even + odd;
    v[2] = even - odd;
    v[3] = MulAdd(odd_step, Splat(2), even_step);
    v[4] = MulAdd(odd_step, Splat(-2), even_step);
    v[5] = MulAdd(odd_step, Splat(-4), d[5] - d[3]);
  }
  SKIFF_INLINE static void Output(const Vec (&m)[6], Vec (&y)[4]) {
    const Vec near_sum = m[1] + m[2];
    const Vec near_difference = m[1] - m[2];
    const Vec far_sum = m[3] + m[4];
    const Vec far_difference = m[3] - m[4];
    y[0] = m[0] + near_sum + far_sum;
    y[1] = MulAdd(far_difference, Splat(2), near_difference);
    y[2] = MulAdd(far_sum, Splat(4), near_sum);
    y[3] = MulAdd(far_difference, Splat(8), near_difference) + m[5];
  }
};

// Transforms a square of kFrom x kFrom vectors along both axes.
template <int kFrom, int kTo, auto kTransform, class Read, class Write>
SKIFF_INLINE void TransformSquare(const Read& read, const Write& write) {
  Vec columns[kTo][kFrom];
  SKIFF_UNROLL for (int y = 0; y < kFrom; ++y) {
    Vec from[kFrom];
    Vec to[kTo];
    SKIFF_UNROLL for (int x = 0; x < kFrom; ++x) from[x] = read(y, x);
    kTransform(from, to);
    SKIFF_UNROLL for (int x = 0; x < kTo; ++x) columns[x][y] = to[x];
  }
  SKIFF_UNROLL for (int x = 0; x < kTo; ++x) {
    Vec to[kTo];
    kTransform(columns[x], to);
    SKIFF_UNROLL for (int y = 0; y < kTo; ++y) write(y, x, to[y]);
  }
}

// Points are numbered down the columns, which is the order in which one transform writes them and
// the other, working on the transposed square, reads them.
template <int kSize>
void TransformWeights(int count, Source taps, Target points) {
  for (int i = 0; i < count; i += kLanes) {
    TransformSquare<3, kSize + 2, Line<kSize>::Weights>(
        [&](int y, int x) SKIFF_INLINE_LAMBDA { return Load(taps[y * 3 + x] + i); },
        [&](int y, int x, Vec u)
            SKIFF_INLINE_LAMBDA { Store(points[x * (kSize + 2) + y] + i, u); });
  }
}

template <int kSize, bool kAtEdge>
[[gnu::noinline]] void TransformPixels(const WinogradTile tile, Source image, Target points) {
  const Source corner = image.From(ptrdiff_t{tile.top} * tile.width + tile.left);
  ForEachVector(tile.channels, [&](int channel, auto lanes) SKIFF_INLINE_LAMBDA {
    float* point = points.data + channel;
    TransformSquare<kSize + 2, kSize + 2, Line<kSize>::Input>(
        [&](int y, int x) SKIFF_INLINE_LAMBDA {
          // For the next tile: the hardware does not follow so many strides through a large image.
          const float* ahead = corner[y * tile.width + x + kSize] + channel;
          if (kLanes > 4 && x >= 2) __builtin_prefetch(ahead, 0, 2);
          const bool exists = !kAtEdge || (IsWithin(tile.top + y, tile.height) &&
                                           IsWithin(tile.left + x, tile.width));
          return exists ? Load(corner[y * tile.width] + x * corner.stride + channel, lanes)
                        : Splat(0);
        },
        [&](int, int, Vec v) SKIFF_INLINE_LAMBDA {
          Store(point, v);
          point += points.stride;
        });
  });
}

template <int kSize>
void TransformInput(const WinogradTile& tile, Source image, Target points) {
  const bool inside = tile.top >= 0 && tile.left >= 0 && tile.top + kSize + 2 <= tile.height &&
                      tile.left + kSize + 2 <= tile.width;
  (inside ? TransformPixels<kSize, false> : TransformPixels<kSize, true>)(tile, image, points);
}

// Bit x of `present` says whether that pixel exists. The first does.
template <int kSize, class Lanes>
SKIFF_INLINE void FinishLine(Vec (&line)[kSize], uint32_t present, Source residual,
                             const SplitActivation& activation, Target output, Lanes lanes) {
  const auto for_each_pixel = [&](auto pixels, const auto& body) SKIFF_INLINE_LAMBDA {
    SKIFF_UNROLL for (int x = 0; x < kSize; ++x, pixels.data += pixels.stride) {
      if (x > 0 && __builtin_expect((present & 1U << x) == 0, 0)) break;
      body(line[x], pixels.data);
    }
  };
  if (__builtin_expect(residual.data != nullptr, 0)) {
    for_each_pixel(residual, [&](Vec& sum, const float* at)
                                 SKIFF_INLINE_LAMBDA { sum = sum + Load(at, lanes); });
  }
  for_each_pixel(output, [&](Vec sum, float* at)
                             SKIFF_INLINE_LAMBDA { Store(at, activation.Clip(sum), lanes); });
}

template <int kSize>
void TransformOutput(const WinogradTile& tile, Source points, const Epilogue& image) {
  const Epilogue corner = image.From(ptrdiff_t{tile.top} * tile.width + tile.left);
  // Copies, since the compiler must assume that a vector store changes anything in memory.
  const SplitActivation activation(image.activation);
  const float* const biases = corner.bias;
  const Source residual = corner.residual;
  const Target output = corner.output;
  const int width = tile.width;
  const int rows = Lesser(kSize, tile.height - tile.top);
  const int columns = Lesser(kSize, width - tile.left);
  const uint32_t in_row = BitsBetween(0, columns);
  ForEachVector(tile.channels, [&](int channel, auto lanes) SKIFF_INLINE_LAMBDA {
    const Vec bias = LoadOrZero(biases, channel, lanes);
    const float* point = points.data + channel;
    float* line = output.data + channel;
    Vec sums[kSize];
    TransformSquare<kSize + 2, kSize, Line<kSize>::Output>(
        [&](int x, int y) SKIFF_INLINE_LAMBDA {
          // Every output has this point once, so it can carry the bias for all.
          const Vec sum = LoadAndStep(point, points.stride);
          return x == 1 && y == 1 ? sum + bias : sum;
        },
        [&](int x, int y, Vec sum) SKIFF_INLINE_LAMBDA {
          sums[x] = sum;
          if (x + 1 < kSize || y >= rows) return;
          FinishLine(sums, Opaque(in_row), residual.From(y * width, channel), activation,
                     {line, output.stride}, lanes);
          line = Opaque(line + width * output.stride);
        });
  });
  for (int y = 0; y < rows; ++y)
    SplitActivation(image.activation).Finish(columns, tile.channels, output.From(y * width));
}

// Line<4>::Weights evaluates the taps' polynomial at these points, and then scales the values.
constexpr float kPoints[] = {0, 1, -1, 2, -2};
constexpr float kScales[] = {1.0f / 4, -1.0f / 6, -1.0f / 6, 1.0f / 24, 1.0f / 24, 1};

// How many tiles' sums, for one column of points, fit in the registers.
constexpr int kTilesAtOnce = kRegisters >= 32 ? cpu::kFewTiles : cpu::kFewTiles / 2;
constexpr int kPointFloats = cpu::kFewTiles * kPanelWidth;

// Column x of the points, for one vector of outputs. The outer columns each need only one of taps.
template <bool kOuter>
[[gnu::noinline]] void MultiplyColumn(const cpu::FewTilesProduct product, int x) {
  const ptrdiff_t tap = ptrdiff_t{product.depth} * kPanelWidth;
  const Vec point = Splat(kPoints[x % 5]);
  const float* taps = product.taps + (x == 5 ? 2 * tap : 0);
  // The six columns share the prefetching of the nine taps.
  const float* ahead = product.next_taps + Lesser(2 * x, 7) * tap;
  Vec sums[6][kTilesAtOnce];
  SKIFF_UNROLL for (auto& row : sums) { SKIFF_UNROLL for (Vec& sum : row) sum = Splat(0); }
  for (int k = 0; k < product.depth; ++k, taps += kPanelWidth, ahead += 2 * kPanelWidth) {
    __builtin_prefetch(ahead, 0, 2);
    __builtin_prefetch(ahead + kPanelWidth, 0, 2);
    Vec g[3];
    SKIFF_UNROLL for (int y = 0; y < 3; ++y) {
      const float* row = taps + 3 * y * tap;
      g[y] = kOuter ? Load(row)
                    : MulAdd(MulAdd(Load(row + 2 * tap), point, Load(row + tap)), point, Load(row));
    }
    const float* inputs =
        product.inputs + (k / kPanelWidth * 36 + x * 6) * kPointFloats + k % kPanelWidth;
    const auto add = [&](int y, Vec weights) SKIFF_INLINE_LAMBDA {
      SKIFF_UNROLL for (int tile = 0; tile < kTilesAtOnce; ++tile) {
        sums[y][tile] =
            MulAdd(weights, Splat(inputs[y * kPointFloats + tile * kPanelWidth]), sums[y][tile]);
      }
    };
    add(0, g[0]);
    add(5, g[2]);
    add(1, g[0] + g[2] + g[1]);
    add(2, g[0] + g[2] - g[1]);
    const Vec even = MulAdd(g[2], Splat(4), g[0]);
    add(3, even + (g[1] + g[1]));
    add(4, even - (g[1] + g[1]));
  }
  SKIFF_UNROLL for (int y = 0; y < 6; ++y) {
    float* output = product.outputs + (x * 6 + y) * kPointFloats;
    SKIFF_UNROLL for (int tile = 0; tile < kTilesAtOnce; ++tile) {
      Store(output + tile * kPanelWidth, sums[y][tile] * Splat(kScales[x] * kScales[y]));
    }
  }
}

}  // namespace

void WinogradFewTiles(const cpu::FewTilesProduct& product) {
  for (int x = 0; x < 6; ++x) {
    for (int lane = 0; lane < kPanelWidth; lane += kLanes) {
      for (int tile = 0; tile < cpu::kFewTiles; tile += kTilesAtOnce) {
        (x % 5 == 0 ? MultiplyColumn<true>
                    : MultiplyColumn<false>)({product.depth, product.inputs + tile * kPanelWidth,
                                              product.taps + lane, product.next_taps,
                                              product.outputs + tile * kPanelWidth + lane},
                                             x);
      }
    }
  }
}

void WinogradWeights(int size, int count, Source taps, Target points) {
  (size == 2 ? TransformWeights<2> : TransformWeights<4>)(count, taps, points);
}

void WinogradInput(const WinogradTile& tile, Source image, Target points) {
  (tile.size == 2 ? TransformInput<2> : TransformInput<4>)(tile, image, points);
}

void WinogradOutput(const WinogradTile& tile, Source points, const Epilogue& epilogue) {
  (tile.size == 2 ? TransformOutput<2> : TransformOutput<4>)(tile, points, epilogue);
}

}  // namespace skiff::SKIFF_ISA
