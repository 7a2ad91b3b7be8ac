// Ops that resample, pad or rearrange images.
#include <algorithm>
#include <cmath>

#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

// Paddle goes by this attribute, whatever the op is called.
Interpolation InterpolationOf(const OpContext& op) {
  if (op.Has("interp_method")) {
    return op.Choice<Interpolation>("interp_method", {{"bilinear", Interpolation::kLinear},
                                                      {"linear", Interpolation::kLinear},
                                                      {"trilinear", Interpolation::kLinear},
                                                      {"nearest", Interpolation::kNearest},
                                                      {"bicubic", Interpolation::kCubic}});
  }
  if (op.type().starts_with("nearest")) return Interpolation::kNearest;
  return op.type().starts_with("bicubic") ? Interpolation::kCubic : Interpolation::kLinear;
}

ResizeAttrs ResizeMethod(const OpContext& op, int spatial_axes) {
  ResizeAttrs attrs;
  for (int axis = 1; axis <= spatial_axes; ++axis) attrs.axes.push_back(axis);
  attrs.interpolation = InterpolationOf(op);
  const bool half_pixel =
      attrs.interpolation == Interpolation::kCubic ||
      (attrs.interpolation == Interpolation::kLinear && op.Int("align_mode", 1) == 0);
  if (op.Bool("align_corners", true)) {
    attrs.coordinates = Coordinates::kAlignCorners;
    attrs.rounding = Rounding::kHalfUp;
  } else {
    attrs.coordinates = half_pixel ? Coordinates::kPytorchHalfPixel : Coordinates::kAsymmetric;
  }
  return attrs;
}

Expr SpatialExtents(Expr x) {
  return ops::CastTo(ops::SliceAxis(ops::ShapeOf(x), 0, 1, x.rank() - 1), DType::kF32);
}

// Whether the scales may leave a picture of several pixels at its size.
bool EnlargeSlightly(const std::vector<float>& scales) {
  return std::ranges::all_of(scales, [](float scale) { return scale >= 1 && scale < 2; }) &&
         std::ranges::any_of(scales, [](float scale) { return scale > 1 && scale < 1.5f; });
}

// The first version of these ops samples by the ratio of the extents, even when given a scale.
template <bool kSamplesByScale>
Expr Interpolate(OpContext& op) {
  GraphBuilder& builder = op.builder();
  const Expr x = ToChannelsLast(op, op.In());
  const int axes = x.rank() - 2;
  Require(axes >= 1 && axes <= 3, "the input ", op.In().shape(), " needs 1 to 3 spatial axes");
  Expr sizes;
  Expr scales;
  if (op.Has("SizeTensor|OutSize")) {
    sizes = op.IntVector("SizeTensor|OutSize");
  } else if (op.Has("Scale") || op.Float("scale", 0) > 0) {
    const Reals factors = op.RealList("scale");
    const std::vector<float> floats(factors.begin(), factors.end());
    scales =
        op.Has("Scale") ? Flat(op.In("Scale")) : builder.Constant({std::ssize(floats)}, floats);
    scales = ops::ExpandTo(scales, builder.Ints({axes}));
    const auto scaled_extents = [&] {
      return ops::CastTo(SpatialExtents(x) * scales, DType::kI64);
    };
    if (!kSamplesByScale && (op.Has("Scale") || floats[0] != std::floor(floats[0]))) {
      sizes = scaled_extents();
      scales = {};
    } else if (!scales.constant() || EnlargeSlightly(ops::ConstantFloats(scales, "the scale"))) {
      // Paddle copies a picture whose size stays.
      sizes = scaled_extents();
      const Expr same =
          ops::Apply(BinaryKind::kEqual, ops::CastTo(sizes, DType::kF32), SpatialExtents(x));
      scales = ops::Where(ops::ReduceAxes(ReduceKind::kMin, same, {0}, true), 1, scales);
    }
  } else {
    const Ints extents = {op.Int("out_d", 0), op.Int("out_h", 0), op.Int("out_w", 0)};
    sizes = builder.Ints({extents.end() - axes, extents.end()});
  }
  ResizeAttrs attrs = ResizeMethod(op, axes);
  if (attrs.interpolation == Interpolation::kCubic &&
      attrs.coordinates != Coordinates::kAlignCorners && !scales &&
      std::ranges::count(sizes.TrackedInts().value_or(Ints{}), 1) > 0) {
    // A lone output lies half a pixel before the input, as under a huge scale.
    attrs.coordinates = Coordinates::kHalfPixel;
    scales = ops::Where(ops::Apply(BinaryKind::kEqual, sizes, 1), 0x1p23,
                        ops::CastTo(sizes, DType::kF32) / SpatialExtents(x));
  }
  return FromChannelsLast(op, builder.Add(std::move(attrs), {x, sizes, scales}));
}

Expr SampleGrid(OpContext& op) {
  GridSampleAttrs attrs;
  attrs.interpolation = op.Choice<Interpolation>(
      "mode", {{"bilinear", Interpolation::kLinear}, {"nearest", Interpolation::kNearest}});
  attrs.border = op.Choice<Border>(
      "padding_mode",
      {{"zeros", Border::kConstant}, {"border", Border::kEdge}, {"reflection", Border::kReflect}});
  attrs.align_corners = op.Bool("align_corners", true);
  return ops::ChannelsFirst(op.builder().Add(attrs, {ops::ChannelsLast(op.In()), op.In("Grid")}));
}

Expr AffineGrid(OpContext& op) {
  const Expr extents = ops::SliceAxis(op.IntVector("OutputShape|output_shape"), 0, 2, INT64_MAX);
  return ops::AffineGrid(op.In("Theta"), extents, op.Bool("align_corners", true));
}

// `pairs` has the pads before and after each of the axes in turn.
Expr PadPairs(const OpContext& op, const Ints& axes, Expr pairs, Border border) {
  const Expr pads = Flat(ops::Permute(ops::ReshapeTo(pairs, Ints{std::ssize(axes), 2}), {1, 0}));
  const Expr value = op.Scalar("pad_value|value", 0, op.In().type());
  return ops::PadAxes(op.In(), axes, pads, border, border == Border::kConstant ? value : Expr());
}

Expr PadAllAxes(OpContext& op) {
  return PadPairs(op, AxisRange(0, op.In().rank()), op.IntVector("paddings"), Border::kConstant);
}

// pad2d lists the height first, and pad3d the width.
template <bool kLastAxisFirst>
Expr PadImage(OpContext& op) {
  const int first = IsChannelsLast(op) ? 1 : 2;
  Ints axes = AxisRange(first, first + op.In().rank() - 2);
  if (kLastAxisFirst) axes = {axes.rbegin(), axes.rend()};
  const auto border = op.Choice<Border>("mode", {{"constant", Border::kConstant},
                                                 {"reflect", Border::kReflect},
                                                 {"edge", Border::kEdge},
                                                 {"replicate", Border::kEdge},
                                                 {"circular", Border::kWrap}});
  return PadPairs(op, axes, op.IntVector("Paddings|paddings"), border);
}

Expr PixelShuffle(OpContext& op) {
  return FromChannelsLast(
      op, ops::DepthToSpace(ToChannelsLast(op, op.In()), op.Int("upscale_factor", 1),
                            ops::BlockOrder::kChannelFirst));
}

Expr PixelUnshuffle(OpContext& op) {
  return FromChannelsLast(
      op, ops::SpaceToDepth(ToChannelsLast(op, op.In()), op.Int("downscale_factor", 1),
                            ops::BlockOrder::kChannelFirst));
}

Expr ShuffleChannels(OpContext& op) {
  const Expr x = ToChannelsLast(op, op.In());
  const Shape shape = x.shape();
  const int64_t groups = op.Int("group|groups", 1);
  Ints grouped(shape.begin(), shape.end() - 1);
  grouped.insert(grouped.end(), {groups, (Dim(shape.back()) / groups).value});
  const Expr shuffled = ops::MoveAxis(ops::ReshapeTo(x, grouped), -1, -2);
  return FromChannelsLast(op, ops::ReshapeTo(shuffled, ops::ShapeOf(x)));
}

constexpr OpEntry kRows[] = {
    {"nearest_interp linear_interp bilinear_interp trilinear_interp bicubic_interp",
     Interpolate<false>},
    {"nearest_interp_v2 linear_interp_v2 bilinear_interp_v2 trilinear_interp_v2 bicubic_interp_v2 "
     "pd_op.nearest_interp pd_op.linear_interp pd_op.bilinear_interp pd_op.trilinear_interp "
     "pd_op.bicubic_interp",
     Interpolate<true>, "X OutSize SizeTensor Scale"},
    {"grid_sampler grid_sample", SampleGrid, "X Grid", "Output"},
    {"affine_grid", AffineGrid, "Theta output_shape", "Output"},
    {"pad", PadAllAxes, "X pad_value"},
    {"pad2d", PadImage<false>},
    {"pad3d", PadImage<true>, "X paddings"},
    {"pixel_shuffle", PixelShuffle},
    {"pixel_unshuffle", PixelUnshuffle},
    {"shuffle_channel channel_shuffle", ShuffleChannels},
};

}  // namespace

OpRows ImageOps() { return kRows; }

}  // namespace skiff::paddle
