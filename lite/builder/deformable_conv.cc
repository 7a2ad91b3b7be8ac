// Samples the taps of each output into a row, which an ordinary convolution then reduces.
#include "lite/builder/layers.h"
#include "lite/utils/error.h"

namespace skiff::ops {
namespace {

// Where each tap of each output reads along one axis: [N * offset groups, taps, outputs], in -1..1.
Expr Positions(const DeformableInputs& in, const WindowAxis& window, Expr offsets, int axis) {
  // The row (axis 0) or column of each pixel of an image.
  const auto line = [&](Expr image) {
    const Expr width = ExtentOf(image, 3);
    return Apply(axis == 0 ? BinaryKind::kDiv : BinaryKind::kMod, Iota(ExtentOf(image, 2) * width),
                 width);
  };
  const Expr regular = Unsqueeze(line(in.filter) * window.dilation(), {1}) +
                       line(in.offsets) * window.stride() - window.pad_before();
  const Expr pixels =
      Take(offsets, offsets.builder().Scalar(axis, DType::kI64), 2) + CastTo(regular, DType::kF32);
  return (pixels * 2 + 1) / CastTo(ExtentOf(in.x, 2 + axis), DType::kF32) - 1;
}

}  // namespace

Expr DeformableConv(const DeformableInputs& in, const std::vector<WindowAxis>& window, int groups,
                    int64_t offset_groups) {
  Require(window.size() == 2 && in.x.rank() == 4, "the input is ", in.x.shape(),
          "; expected two spatial axes");
  Require(offset_groups > 0, "there are ", offset_groups, " groups of offsets");
  GraphBuilder& builder = in.x.builder();
  const Shape x = in.x.shape();
  const int64_t taps = int64_t{window[0].size()} * window[1].size();
  // Each offset group becomes an image of its own.
  const auto by_group = [&](Expr tensor, const Ints& rest) {
    Ints shape = {x[0], offset_groups};
    shape.insert(shape.end(), rest.begin(), rest.end());
    return FlattenAxes(ReshapeTo(tensor, shape), 0, 2);
  };
  const Expr offsets = by_group(in.offsets, {taps, 2, -1});
  const Expr grid =
      Stack({Positions(in, window[1], offsets, 1), Positions(in, window[0], offsets, 0)}, -1);
  Expr samples = builder.Add(GridSampleAttrs{.interpolation = Interpolation::kLinear},
                             {ChannelsLast(by_group(in.x, {-1, x[2], x[3]})), grid});
  if (in.mask) samples = samples * by_group(in.mask, {taps, -1, 1});
  samples =
      ReshapeTo(samples, Ints{x[0], offset_groups, taps, samples.extent(2), samples.extent(3)});
  const Expr rows = FlattenAxes(Permute(samples, {0, 3, 2, 1, 4}), 3, 5);
  const Expr weights = Unsqueeze(FlattenAxes(ChannelsLast(in.filter), 1, 3), {1});
  const Expr y =
      builder.Add(ConvAttrs{.window = MakeWindow({1, taps}, {}, {}, {}, {}), .groups = groups},
                  {rows, weights, in.bias});
  return ChannelsFirst(
      ReshapeTo(y, Ints{x[0], in.offsets.extent(2), in.offsets.extent(3), y.extent(3)}));
}

}  // namespace skiff::ops
