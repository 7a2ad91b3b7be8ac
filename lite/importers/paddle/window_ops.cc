// Convolution and pooling.
#include <algorithm>

#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

struct Geometry {
  Ints sizes, strides, dilations, before, after;
  Padding padding = Padding::kExplicit;

  std::vector<WindowAxis> window() const {
    return ops::MakeWindow(sizes, strides, dilations, before, after);
  }
};

Ints PerAxis(const OpContext& op, OpContext::Key key, size_t axes, int64_t fallback) {
  const Ints items = op.IntList(key, {fallback});
  Require(items.size() == 1 || items.size() == axes, key, " has ", items.size(),
          " items; expected ", axes);
  return items.size() == 1 ? Ints(axes, items.front()) : items;
}

Geometry ReadGeometry(const OpContext& op, const Ints& sizes) {
  enum class Algorithm { kExplicit, kSame, kValid };
  const auto algorithm =
      op.Choice<Algorithm>("padding_algorithm", {{"EXPLICIT", Algorithm::kExplicit},
                                                 {"SAME", Algorithm::kSame},
                                                 {"VALID", Algorithm::kValid}});
  const size_t axes = sizes.size();
  Geometry geometry{sizes, PerAxis(op, "strides", axes, 1), PerAxis(op, "dilations", axes, 1),
                    Ints(axes), Ints(axes)};
  const Ints pads = op.IntList("paddings");
  if (algorithm == Algorithm::kSame) {
    geometry.padding = Padding::kSameUpper;
    geometry.dilations.assign(axes, 1);  // Paddle drops the dilation here.
  } else if (algorithm == Algorithm::kExplicit && pads.size() == 2 * axes) {
    for (size_t i = 0; i < axes; ++i) {
      geometry.before[i] = pads[2 * i];
      geometry.after[i] = pads[2 * i + 1];
    }
  } else if (algorithm == Algorithm::kExplicit) {
    geometry.before = geometry.after = PerAxis(op, "paddings", axes, 0);
  }
  return geometry;
}

Geometry FilterGeometry(const OpContext& op) {
  const Shape filter = op.In("Filter").shape();
  Require(filter.rank() >= 3 && filter.rank() == op.In("Input").rank(), "the filter ", filter,
          " does not suit the input ", op.In("Input").shape());
  return ReadGeometry(op, Ints(filter.begin() + 2, filter.end()));
}

Expr Bias(const OpContext& op) { return op.Has("Bias") ? Flat(op.In("Bias")) : Expr(); }

// Restores the op's layout, and applies what Paddle Lite has fused after a convolution.
Expr FinishConvolution(const OpContext& op, Expr y) {
  const auto relu = [](Expr x) { return ops::Apply(UnaryKind::kClip, x, 0, kInfinity); };
  y = FromChannelsLast(op, y);
  if (op.Bool("with_act", false)) {
    y = ApplyFusedActivation(op, "act_type", y);
  } else if (op.Bool("fuse_relu", false)) {
    y = relu(y);
  }
  y = ApplyFusedActivation(op, "scale_activation_type", y);
  if (!op.Has("fuse_elementwise_op_type")) return y;
  y = y + op.In("SecondInput");
  const bool rectified =
      op.Choice<bool>("fuse_elementwise_op_type",
                      {{"elementwise_add", false}, {"fusion_elementwise_add_activation", true}});
  return rectified ? relu(y) : y;
}

Expr Convolution(OpContext& op) {
  const Geometry geometry = FilterGeometry(op);
  ConvAttrs attrs;
  attrs.window = geometry.window();
  attrs.padding = geometry.padding;
  attrs.groups = op.Int32("groups", 1);
  const Expr x = ToChannelsLast(op, op.In("Input"));
  return FinishConvolution(
      op, op.builder().Add(attrs, {x, ops::ChannelsLast(op.In("Filter")), Bias(op)}));
}

// Paddle crops a transposed convolution by the pads that a forward one would add to its input.
void ResolveSamePadding(Geometry& geometry, const Shape& x) {
  for (int i = 0; i < std::ssize(geometry.sizes); ++i) {
    const int64_t stride = geometry.strides[i];
    Require(stride == 1 || (stride > 1 && IsKnown(x[i + 1])), "SAME padding with a stride of ",
            stride, " needs a fixed input size");
    const int64_t last_step = stride == 1 ? 1 : (x[i + 1] - 1) % stride + 1;
    const int64_t total = std::max<int64_t>(geometry.sizes[i] - last_step, 0);
    geometry.before[i] = total / 2;
    geometry.after[i] = total - total / 2;
  }
}

Expr TransposedConvolution(OpContext& op) {
  const Expr x = ToChannelsLast(op, op.In("Input"));
  Geometry geometry = FilterGeometry(op);
  if (geometry.padding != Padding::kExplicit) ResolveSamePadding(geometry, x.shape());
  const size_t axes = geometry.sizes.size();
  const Expr size = op.IntVector("output_size");
  const bool sized = size.extent(0) != 0;
  const Ints extra = PerAxis(op, "output_padding", axes, 0);
  for (size_t i = 0; i < axes; ++i) {
    // An output size lies less than a stride beyond the least one: make the largest, and crop.
    const Dim added = sized ? Dim(geometry.strides[i]) - 1 : extra[i];
    geometry.after[i] = (Dim(geometry.after[i]) - added).value;
  }
  ConvTransposeAttrs attrs;
  attrs.window = geometry.window();
  attrs.groups = op.Int32("groups", 1);
  const Expr weights = ops::TransposedConvWeights(op.In("Filter"), attrs.groups);
  Expr y = op.builder().Add(attrs, {x, weights, Bias(op)});
  if (sized) y = ops::SliceAxes(y, AxisRange(1, x.rank() - 1), op.builder().Ints(Ints(axes)), size);
  return FinishConvolution(op, y);
}

// [N, H, W, C] -> [N, h, w, taps * C]: the pixels under each window.
Expr Patches(Expr x, const Geometry& geometry) {
  const Ints pads = {geometry.before[0], geometry.before[1], geometry.after[0], geometry.after[1]};
  x = ops::PadAxes(x, {1, 2}, x.builder().Ints(pads), Border::kConstant);
  for (const int i : {1, 0}) {
    const int64_t size = geometry.sizes[i];
    Require(size > 0 && size <= 256, "a window of size ", size, " is not supported");
    Require(geometry.strides[i] > 0 && geometry.dilations[i] > 0,
            "strides and dilations must be positive");
    std::vector<Expr> taps;
    for (int64_t tap = 0; tap < size; ++tap) {
      const Dim start = Dim(tap) * geometry.dilations[i];
      const Dim end = tap == size - 1 ? INT64_MAX : Dim(tap + 1 - size) * geometry.dilations[i];
      taps.push_back(ops::SliceAxis(x, i + 1, start.value, end.value, geometry.strides[i]));
    }
    x = ops::Concatenate(taps, -1);
  }
  return x;
}

Expr Unfold(OpContext& op) {
  Geometry geometry = ReadGeometry(op, PerAxis(op, "kernel_sizes", 2, 1));
  // Unlike a convolution's, these four pads are top, left, bottom and right.
  if (op.IntList("paddings").size() == 4) std::swap(geometry.after[0], geometry.before[1]);
  const Expr x = ops::ChannelsLast(op.In());
  const Expr patches = ops::FlattenAxes(Patches(x, geometry), 1, 3);
  const Ints by_tap = {x.extent(0), patches.extent(1), geometry.sizes[0] * geometry.sizes[1],
                       x.extent(3)};
  return ops::FlattenAxes(ops::Permute(ops::ReshapeTo(patches, by_tap), {0, 3, 2, 1}), 1, 3);
}

Expr DeformableConvolution(OpContext& op) {
  const ops::DeformableInputs inputs{op.In("Input"), op.In("Filter"), op.In("Offset"), Bias(op),
                                     op.Optional("Mask")};
  return ops::DeformableConv(inputs, FilterGeometry(op).window(), op.Int32("groups", 1),
                             op.Int("deformable_groups", 1));
}

PoolAttrs PoolWindow(const OpContext& op, Expr x, PoolKind kind) {
  const size_t axes = x.rank() - 2;
  const bool global = op.Bool("global_pooling", false);
  const Ints sizes = global ? Ints(axes, 1) : PerAxis(op, "ksize|kernel_size", axes, 1);
  PoolAttrs attrs;
  attrs.kind = kind;
  attrs.adaptive = global || op.Bool("adaptive", false);
  if (attrs.adaptive) {
    attrs.window = ops::MakeWindow(sizes, {}, {}, {}, {});
    return attrs;
  }
  const Geometry geometry = ReadGeometry(op, sizes);
  attrs.window = geometry.window();
  attrs.padding = geometry.padding;
  attrs.ceil_mode = geometry.padding == Padding::kExplicit && op.Bool("ceil_mode", false);
  if (kind == PoolKind::kAverage && !op.Bool("exclusive", true)) {
    attrs.kind = PoolKind::kAverageWithPads;
  }
  return attrs;
}

// Of the pads after the input, an average counts only as many as there are before it. This makes
// the ones that count part of x, and leaves the others to a plain average.
Expr AbsorbCountedPads(Expr x, PoolAttrs& attrs) {
  const bool same = attrs.padding != Padding::kExplicit;
  const auto uneven = [](const WindowAxis& axis) { return axis.pad_after() > axis.pad_before(); };
  if (!same && std::ranges::none_of(attrs.window, uneven)) return x;
  for (int i = 0; i < std::ssize(attrs.window); ++i) {
    const WindowAxis axis = attrs.window[i];
    Require(axis.size() > 0 && axis.stride() > 0 && axis.pad_before() >= 0 && axis.pad_after() >= 0,
            "the window's sizes and strides must be positive, and its pads not negative");
    const int32_t counted = std::min(axis.pad_before(), axis.pad_after());
    int32_t rest = axis.pad_after() - counted;
    Expr pads = x.builder().Ints({axis.pad_before(), counted});
    if (same) {
      const Expr last_step =
          ops::Apply(BinaryKind::kMod, ops::ExtentOf(x, i + 1) - 1, axis.stride()) + 1;
      const Expr before = ops::Apply(BinaryKind::kMax, axis.size() - last_step, 0) / 2;
      pads = ops::Concatenate({before, before}, 0);
      // Under a stride, one pad too many adds no window.
      rest = axis.stride() == 1 ? (axis.size() - 1) % 2 : std::min(axis.size() - 1, 1);
    }
    x = ops::PadAxes(x, {i + 1}, pads, Border::kConstant);
    attrs.window[i] = WindowAxis(axis.size(), axis.stride(), axis.dilation(), 0, rest);
  }
  attrs.kind = PoolKind::kAverage;
  attrs.padding = Padding::kExplicit;
  return x;
}

Expr Pooling(OpContext& op) {
  Expr x = ToChannelsLast(op, op.In());
  const auto kind =
      op.Choice<PoolKind>("pooling_type", {{"max", PoolKind::kMax}, {"avg", PoolKind::kAverage}});
  PoolAttrs attrs = PoolWindow(op, x, kind);
  if (attrs.kind == PoolKind::kAverageWithPads) x = AbsorbCountedPads(x, attrs);
  const auto is_one = [](const WindowAxis& axis) { return axis.size() == 1; };
  if (attrs.adaptive && std::all_of(attrs.window.begin(), attrs.window.end(), is_one)) {
    const ReduceKind reduce = kind == PoolKind::kMax ? ReduceKind::kMax : ReduceKind::kMean;
    return FromChannelsLast(op, ops::GlobalPool(reduce, x));
  }
  return FromChannelsLast(op, op.builder().Add(attrs, {x}));
}

// The positions have a node of their own, which goes away when nothing reads them.
Expr PoolingWithIndex(OpContext& op) {
  const Expr x = ToChannelsLast(op, op.In());
  const PoolAttrs attrs = PoolWindow(op, x, PoolKind::kMaxWithIndex);
  const Expr positions = op.builder().AddNode(MakeAttributes(attrs), {x})[1];
  const Expr maxima = Pooling(op);
  op.Set("Mask", ops::CastTo(FromChannelsLast(op, positions), DType::kI32));
  return maxima;
}

constexpr OpEntry kRows[] = {
    {"conv2d conv3d depthwise_conv2d", Convolution, "Input Filter", "Output"},
    {"conv2d_transpose conv3d_transpose depthwise_conv2d_transpose", TransposedConvolution,
     "Input Filter output_size", "Output"},
    {"deformable_conv deformable_conv_v1", DeformableConvolution, "Input Offset Filter Mask",
     "Output"},
    {"unfold", Unfold, "X", "Y"},
    {"pool2d pool3d", Pooling, "X ksize"},
    {"max_pool2d_with_index max_pool3d_with_index", PoolingWithIndex, "X", "Out Mask"},
};

}  // namespace

OpRows WindowOps() { return kRows; }

}  // namespace skiff::paddle
