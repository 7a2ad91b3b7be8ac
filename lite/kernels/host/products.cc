#include <algorithm>

#include "lite/kernels/host/kernels.h"
#include "lite/kernels/host/runs.h"
#include "lite/kernels/host/vectors.h"
#include "lite/kernels/host/wide.h"
#include "lite/operators/quantised.h"
#include "lite/operators/requantise.h"
#include "lite/operators/window.h"

namespace skiff::host {
namespace {

// Adds the bias and the residual to the product in the output, and activates it.
void Finish(const Operation& op, const UnaryFn& activation) {
  for (const Tensor* addend : {op.optional(2), op.optional(3)}) {
    if (addend != nullptr) BinaryInto(BinaryKind::kAdd, op.out(), *addend, op.out());
  }
  UnaryInto(activation, op.out(), op.out());
}

// Calls visit(output pixel, input pixel, tap) wherever those meet, from `axis` of the window on.
// The last three arguments are the flat positions within the axes before it.
template <class Visitor>
void ForEachTap(const Window& window, const Visitor& visit, size_t axis, int64_t output,
                int64_t input, int64_t tap) {
  if (axis == window.size()) return visit(output, input, tap);
  const WindowSpan& span = window[axis];
  for (int64_t o = 0; o < span.output; ++o) {
    for (int64_t k = 0; k < span.size; ++k) {
      const int64_t i = o * span.stride + k * span.dilation - span.pad_before;
      if (i < 0 || i >= span.input) continue;
      ForEachTap(window, visit, axis + 1, output * span.output + o, input * span.input + i,
                 tap * span.size + k);
    }
  }
}

void Convolve(const Operation& op, int groups, bool transposed) {
  const Shape& filter = op.in(1).shape;
  const int64_t depth = filter.back();
  const int64_t filter_size = filter.Product(1, filter.rank());
  const int64_t per_group = filter[0] / groups;
  const auto accumulate = [&](int64_t output, int64_t input, int64_t tap) {
    if (transposed) std::swap(output, input);
    const float* x = op.in().as<float>() + input * op.in().channels();
    const float* weights = op.in(1).as<float>() + tap * depth;
    float* y = op.out().as<float>() + output * filter[0];
    for (int64_t group = 0, o = 0; group < groups; ++group, x += depth) {
      for (int64_t i = 0; i < per_group; ++i, ++o) y[o] += Dot(x, weights + o * filter_size, depth);
    }
  };
  Window window = ResolveWindow(op);
  if (transposed) {
    for (WindowSpan& span : window) std::swap(span.input, span.output);
  }
  std::fill_n(op.out().as<float>(), op.out().shape.elements(), 0.0f);
  if (depth == 0) return;  // An empty filter's window may be huge.
  for (int64_t n = 0; n < op.in().shape[0]; ++n) ForEachTap(window, accumulate, 0, n, n, 0);
}

// One row of a product: where it lies in each tensor, and the size of the matrix b.
struct Row {
  int64_t a;
  int64_t b;
  int64_t out;
  int64_t depth;
  int64_t columns;
  bool transpose_b;
};

void MultiplyFloats(const Operation& op, const Row& row) {
  const float* a = op.in(0).as<float>() + row.a;
  const float* b = op.in(1).as<float>() + row.b;
  float* y = op.out().as<float>() + row.out;
  if (row.transpose_b) {
    for (int64_t n = 0; n < row.columns; ++n) y[n] = Dot(a, b + n * row.depth, row.depth);
    return;
  }
  std::fill_n(y, row.columns, 0.0f);
  for (int64_t k = 0; k < row.depth; ++k) AddScaled(a[k], b + k * row.columns, y, row.columns);
}

// Sums of integers wrap around alike with and without a sign, so Wide is double or uint64.
template <class Wide>
void MultiplyWide(const Operation& op, const Row& row) {
  const int64_t column_stride = row.transpose_b ? row.depth : 1;
  const int64_t depth_stride = row.transpose_b ? 1 : row.columns;
  for (int64_t n = 0; n < row.columns; ++n) {
    Wide sum = 0;
    for (int64_t k = 0; k < row.depth; k += kChunk) {
      const int64_t count = std::min(kChunk, row.depth - k);
      Chunk<Wide> a({op.in(0), row.a + k, count});
      Chunk<Wide> b({op.in(1), row.b + n * column_stride + k * depth_stride, count, depth_stride});
      for (int64_t i = 0; i < count; ++i) sum += a[i] * b[i];
    }
    StoreOne(sum, op.out(), row.out + n);
  }
}

struct Int8Memory {
  Buffer x;
  Buffer weights;
  Buffer sums;
  std::vector<float> scales;
  std::vector<Multiplier> multipliers;
};

// The elements less their zero points.
const int16_t* Centred(const Tensor& x, Buffer& centred) {
  const Quantisation& grid = *x.quantisation;
  centred.Resize(x.shape.elements() * sizeof(int16_t));
  ForEachChannelRun(grid, x.shape, [&](int64_t channel, int64_t first, int64_t count) {
    for (int64_t i = first; i < first + count; ++i) {
      centred.as<int16_t>()[i] = static_cast<int16_t>(x.as<int8_t>()[i] - grid.zero_point(channel));
    }
  });
  return centred.as<int16_t>();
}

// The accumulators of an int8 product. A MatMul is a Conv with one tap.
std::span<const int32_t> Accumulate(const Operation& op, Int8Memory& memory) {
  const int16_t* x = Centred(op.in(0), memory.x);
  const int16_t* weights = Centred(op.in(1), memory.weights);
  const Shape& filter = op.in(1).shape;
  const int64_t depth = filter.back();
  const int64_t filter_size = filter.Product(1, filter.rank());
  const int groups = op.op() == Op::kConv ? op.attrs<ConvAttrs>().groups : 1;
  const int64_t per_group = filter[0] / groups;
  memory.sums.Resize(op.out().shape.elements() * sizeof(int32_t));
  const std::span sums(memory.sums.as<int32_t>(), memory.sums.size() / sizeof(int32_t));
  std::ranges::fill(sums, 0);
  if (depth == 0) return sums;
  const auto accumulate = [&](int64_t output, int64_t input, int64_t tap) {
    const int16_t* pixel = x + input * depth * groups;
    int32_t* y = sums.data() + output * filter[0];
    for (int64_t group = 0, o = 0; group < groups; ++group, pixel += depth) {
      for (int64_t i = 0; i < per_group; ++i, ++o) {
        y[o] += Dot(pixel, weights + o * filter_size + tap * depth, depth);
      }
    }
  };
  const Window window = op.op() == Op::kConv ? ResolveWindow(op) : Window();
  const int64_t images = op.op() == Op::kConv ? op.in().shape[0] : std::ssize(sums) / filter[0];
  for (int64_t n = 0; n < images; ++n) ForEachTap(window, accumulate, 0, n, n, 0);
  return sums;
}

}  // namespace

void Int8Product(const Operation& op, Workspace& workspace) {
  auto& memory = workspace.Get<Int8Memory>();
  const std::span sums = Accumulate(op, memory);
  const auto channels = static_cast<size_t>(op.out().channels());
  if (!op.out().quantised()) {
    if (memory.scales.empty()) memory.scales = ProductScales(op);
    for (size_t i = 0; i < sums.size(); ++i) {
      op.out().as<float>()[i] = static_cast<float>(sums[i]) * memory.scales[i % channels];
    }
    return Finish(op, FusedActivation(op.node->attributes));
  }
  if (memory.multipliers.empty()) memory.multipliers = ProductMultipliers(op);
  const OutputRange range = OutputRangeOf(op);
  const Tensor* bias = op.optional(2);
  for (size_t i = 0; i < sums.size(); ++i) {
    const int32_t sum = sums[i] + (bias != nullptr ? bias->as<int32_t>()[i % channels] : 0);
    op.out().as<int8_t>()[i] = range.Store(Requantise(sum, memory.multipliers[i % channels]));
  }
}

void Conv(const Operation& op) {
  Convolve(op, op.attrs<ConvAttrs>().groups, false);
  Finish(op, op.attrs<ConvAttrs>().activation);
}

void ConvTranspose(const Operation& op) {
  Convolve(op, op.attrs<ConvTransposeAttrs>().groups, true);
  Finish(op, op.attrs<ConvTransposeAttrs>().activation);
}

void MatMul(const Operation& op) {
  const auto& attrs = op.attrs<MatMulAttrs>();
  const Shape& shape = op.out().shape;
  const int rank = shape.rank();
  const auto multiply = op.out().type == DType::kF32 ? MultiplyFloats
                        : IsFloat(op.out().type)     ? MultiplyWide<double>
                                                     : MultiplyWide<uint64_t>;
  const Shape a_view = BroadcastStrides(op.in(0).shape, rank).Axes(0, rank - 1);
  Shape b_view = BroadcastStrides(op.in(1).shape, rank).Axes(0, rank - 1);
  b_view.back() = 0;  // All rows of a matrix meet the same b.
  for (const Run& row : Runs(shape.Axes(0, rank - 1), {a_view, b_view}, 1)) {
    multiply(op, {row.offsets[0], row.offsets[1], row.first * shape.back(), op.in().shape.back(),
                  shape.back(), attrs.transpose_b});
  }
  Finish(op, attrs.activation);
}

}  // namespace skiff::host
