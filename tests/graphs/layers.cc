#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/graphs/grower.h"

namespace skiff {

using ops::Apply, ops::CastTo, ops::ChannelsFirst, ops::ChannelsLast, ops::ExpandTo, ops::ExtentOf,
    ops::FlattenAxes, ops::InstanceNorm, ops::Ints, ops::Iota, ops::LayerNorm, ops::MoveAxis,
    ops::PadAxes, ops::Product, ops::ReduceAxes, ops::ReshapeTo, ops::RnnInputs, ops::ShapeOf,
    ops::SliceAxis, ops::Unsqueeze, ops::Where;

namespace {

// Of uniform weights that leave their input's size about as it is.
double GainFor(int64_t depth) { return 1.5 / std::sqrt(depth); }

Shape FilterFor(const std::vector<WindowAxis>& window, int64_t outputs, int64_t inputs) {
  Shape shape = {outputs};
  for (const WindowAxis& axis : window) shape.push_back(axis.size());
  shape.push_back(inputs);
  return shape;
}

// Whether the axis is known, and short enough for its weights or sums to stay small.
bool IsShort(int64_t extent) { return IsKnown(extent) && extent <= 128; }

}  // namespace

// It fits x even where a dynamic extent is 1.
std::vector<WindowAxis> Grower::WindowFor(Expr x, bool pools) {
  std::vector<WindowAxis> window;
  const int size = OneOf({1, 1, 2, 3, 3, 3, 5});
  for (int axis = 1; axis < x.rank() - 1; ++axis) {
    const int own = x.rank() == 5 || Chance(5) ? Between(1, 3) : size;
    const int dilation = !pools && Chance(6) ? 2 : 1;
    const int spare = (own - 1) * dilation;
    const int stride = OneOf({1, 1, 1, 2});
    const bool padded = x.extent(axis) <= spare || Chance();
    window.emplace_back(own, stride, dilation, padded ? spare / 2 : 0,
                        padded ? spare - spare / 2 : 0);
  }
  return window;
}

// Runs a channels-last layer, on the item as it is or between transposes.
Item Grower::OnImage(const Item& item, Item (Grower::*layer)(const Item&)) {
  if (item.x.rank() < 3 || item.x.rank() > 5) return item;
  const bool transposes = IsShort(item.x.extent(1)) && (!IsShort(item.x.extent(-1)) || !Chance(4));
  Item image = item;
  if (transposes) image.x = ChannelsLast(item.x);
  if (!IsShort(image.x.extent(-1))) return item;
  if (Chance(6) && MayGrow(2)) {
    image.x = PadAxes(image.x, {1}, builder_.Ints({Between(0, 2), 1}), Border::kConstant);
  }
  Item result = (this->*layer)(image);
  if (transposes) result.x = ChannelsFirst(result.x);
  return result;
}

Item Grower::Conv(const Item& item, ConvAttrs attrs, int64_t outputs) {
  const Shape filter = FilterFor(attrs.window, outputs, item.x.extent(-1) / attrs.groups);
  Expr weights = Weights(filter, GainFor(filter.Product(1, filter.rank())));
  if (Chance(16)) weights = weights * CastTo(count_, DType::kF32) / 3;
  Item y = {
      builder_.Add(std::move(attrs), {item.x, weights, Chance() ? Weights({outputs}) : Expr()}),
      item.size};
  if (Chance(3)) y = BatchNorm(y);
  if (SurelyEqual(y.x.shape(), item.x.shape()) && Chance(3)) y = {y.x + item.x, y.size + item.size};
  return Chance() ? Function(y) : y;
}

Item Grower::AnyConv(const Item& item) {
  const int channels = static_cast<int>(item.x.extent(-1));
  ConvAttrs attrs = {.window = WindowFor(item.x, false)};
  if (Chance(6)) attrs.padding = OneOf({Padding::kSameUpper, Padding::kSameLower});
  if (Chance(3)) attrs.groups = Chance() ? channels : std::gcd(channels, 2);
  const int outputs =
      attrs.groups * (attrs.groups > 2 ? OneOf({1, 1, 2}) : OneOf({1, 2, 4, 9, 16}));
  const bool changes = Chance() && MayGrow(static_cast<double>(outputs) / channels);
  return Conv(item, std::move(attrs), changes ? outputs : channels);
}

Item Grower::ConvStack(Item item, int least_channels, int most_channels) {
  item.x = ChannelsLast(item.x);
  for (int layers = Between(2, 5); layers > 0; --layers) {
    const int channels = static_cast<int>(item.x.extent(-1));
    const int size = OneOf({1, 3, 3});
    const WindowAxis axis(size, layers == 1 ? Between(1, 2) : 1, 1, size / 2, size / 2);
    const bool keeps = channels >= least_channels && Chance();
    if (keeps && Chance(4)) {
      item = Pool(item);
    } else if (keeps && Chance(3)) {
      item = Chance() ? WithPartner(item) : Upsample(item);
    } else {
      const ConvAttrs attrs = {.window = {axis, axis}, .groups = keeps && Chance() ? channels : 1};
      item = Conv(item, attrs, keeps ? channels : Between(least_channels, most_channels));
    }
    if (item.size > 2) item = {item.x / item.size};
  }
  item.x = ChannelsFirst(item.x);
  return item;
}

Item Grower::Upsample(const Item& item) {
  if (!MayGrow(4)) return item;
  const ResizeAttrs attrs = {.axes = {1, 2},
                             .interpolation = static_cast<Interpolation>(Between(0, 2)),
                             .coordinates = static_cast<Coordinates>(Between(0, 5))};
  return {builder_.Add(attrs, {item.x, {}, builder_.Constant<float>({2}, {2, 2})}), item.size};
}

Item Grower::ConvTranspose(const Item& item) {
  const int64_t channels = item.x.extent(-1);
  const int stride = Between(1, 2);
  const int size = Chance() ? stride : 3;
  const WindowAxis axis(size, stride, 1, size == 3 ? Between(0, 1) : 0,
                        size == 3 ? Between(-1, 1) : 0);
  const ConvTransposeAttrs attrs = {.window = std::vector(item.x.rank() - 2, axis),
                                    .groups = channels % 2 == 0 && Chance(4) ? 2 : 1};
  const int64_t outputs = int64_t{attrs.groups} * OneOf({1, 3, 9});
  const double growth = std::pow(size, attrs.window.size()) * static_cast<double>(outputs);
  if (!MayGrow(growth / static_cast<double>(channels))) return item;
  const Shape filter = FilterFor(attrs.window, outputs, channels / attrs.groups);
  const Expr weights = Weights(filter, GainFor(filter.Product(1, filter.rank())));
  return {builder_.Add(attrs, {item.x, weights, Chance() ? Weights({outputs}) : Expr()}),
          item.size};
}

Item Grower::Pool(const Item& item) {
  using enum PoolKind;
  const PoolAttrs attrs = {.kind = OneOf({kMax, kMax, kAverage, kAverageWithPads, kMaxWithIndex}),
                           .window = WindowFor(item.x, true),
                           .ceil_mode = Chance(4),
                           .adaptive = Chance(6) && MayGrow(4)};
  const bool picks = attrs.kind == kMax || attrs.kind == kMaxWithIndex;
  return {builder_.Add(attrs, {item.x}), item.size, item.exact && picks};
}

Item Grower::Sample(const Item& item) {
  const Expr x = item.x;
  if (x.rank() != 4 || !MayGrow(4)) return item;
  if (Chance()) {
    const Expr grid =
        ExpandTo(Weights({1, 3, 2, 2}, 1.2), x.builder().Ints({x.extent(0), 1, 1, 1}));
    const GridSampleAttrs attrs = {.interpolation = Interpolation::kLinear,
                                   .border = OneOf({Border::kConstant, Border::kEdge}),
                                   .align_corners = Chance()};
    return {builder_.Add(attrs, {x, grid}), item.size};
  }
  const Expr box = builder_.Constant<float>({1, 4}, {0.1f, 0.2f, 0.93f, 2.17f});
  const Expr boxes = ExpandTo(box, x.builder().Ints({x.extent(0), 4}));
  const RoiAlignAttrs attrs = {.height = 2, .width = Between(1, 3), .sampling_ratio = 2};
  return {builder_.Add(attrs, {x, boxes, Iota(ExtentOf(x, 0))}), item.size};
}

// Its scales may be negative, or zero.
Item Grower::BatchNorm(const Item& item) {
  const int axis = Chance() ? item.x.rank() - 1 : std::min(1, item.x.rank() - 1);
  if (!IsKnown(item.x.extent(axis))) return item;
  Shape shape = Shape::Filled(item.x.rank() - axis, 1);
  shape[0] = item.x.extent(axis);
  const Expr normalised = (item.x - Weights(shape, 0.5)) / (Weights(shape, 0.5) + 1.5);
  const Expr scale = Chance(4) ? Apply(UnaryKind::kRound, Weights(shape)) : Weights(shape);
  return {normalised * scale + Weights(shape, 0.5), item.size + 0.5f};
}

Item Grower::Dense(const Item& item) {
  const Expr x = item.x;
  const int64_t depth = x.extent(-1);
  const bool split = Chance(5);
  const int64_t units = split ? 32 : Chance() ? depth : OneOf({1, 2, 5, 16, 20});
  if (!IsShort(depth) || !MayGrow(static_cast<double>(units) / static_cast<double>(depth)))
    return item;
  const bool transposed = Chance();
  const Expr weights =
      Weights(transposed ? Shape{units, depth} : Shape{depth, units}, GainFor(depth));
  Ints shape = ExtentsOf(x.shape());
  shape.back() = units;
  const Expr rows = Chance(3) ? ReshapeTo(x, {-1, depth}) : x;
  Expr y = ReshapeTo(Product(rows, weights, false, transposed), shape);
  if (Chance()) y = y + Weights({units}, 0.5);
  if (split) return {SliceAxis(y, -1, 0, 16) - SliceAxis(y, -1, 16, 32), 2 * item.size};
  if (units == depth && Chance(3)) y = Product(Apply(UnaryKind::kTanh, y), weights);
  return {y, item.size};
}

Item Grower::Attention(const Item& item) {
  const Expr x = item.x;
  if (x.rank() < 2 || !IsShort(x.extent(-1))) return item;
  if (!MayGrow(static_cast<double>(std::max<int64_t>(x.extent(-2) / x.extent(-1), 8)))) return item;
  const Expr keys = Apply(UnaryKind::kTanh, x);
  Expr scores = Chance() ? Product(x, keys, false, true) : Product(x, MoveAxis(keys, -1, -2));
  scores = scores / (item.size * static_cast<double>(x.extent(-1)));
  const bool masked = Chance();
  if (masked) {
    // A row that is masked throughout gives NaNs, which are then zeroed.
    const Expr positions = Iota(ExtentOf(x, -2));
    const Expr seen = Apply(BinaryKind::kLess, positions, Unsqueeze(positions, {1}));
    scores = scores + Where(seen, 0, -kInfinity);
  }
  Expr weights = builder_.Add(SoftmaxAttrs{.axis = x.rank() - 1}, {scores});
  if (masked) weights = Where(Apply(BinaryKind::kEqual, weights, weights), weights, 0);
  return {Product(weights, x), item.size};
}

Item Grower::Recurrent(const Item& item) {
  if (item.x.rank() < 3 || !MayGrow(4)) return item;
  const Expr x =
      FlattenAxes(IsShort(item.x.extent(-1)) ? item.x : ChannelsLast(item.x), 1, item.x.rank() - 1);
  const int64_t depth = x.extent(-1);
  if (!IsShort(depth)) return item;
  const RnnAttrs attrs = {.cell = OneOf({Cell::kPlain, Cell::kGru, Cell::kLstm}),
                          .reverse = Chance(),
                          .linear_before_reset = Chance()};
  const int64_t hidden = Between(1, 5);
  const int64_t width = hidden * (attrs.cell == Cell::kPlain ? 1
                                  : attrs.cell == Cell::kGru ? 3
                                                             : 4);
  const RnnInputs inputs = {Weights({width, depth}, GainFor(depth)),
                            Weights({width, hidden}, GainFor(hidden) / 2), Weights({width})};
  return {ops::Recurrent(attrs, x, inputs)[Between(0, 1)]};
}

// The epsilon bounds how far a norm magnifies the rounding errors of a flat row.
Item Grower::Norm(const Item& item) {
  constexpr float kEpsilon = 0.5f;
  const Expr x = item.x;
  const int axis = AxisOf(x);
  const int choice = Between(0, 3);
  if (choice == 0) {
    const Expr centred = Chance() ? x - ReduceAxes(ReduceKind::kMean, x, {axis}, true) : x;
    const Expr spread = ReduceAxes(ReduceKind::kMean, centred * centred, {axis}, true) + kEpsilon;
    return {Chance() ? centred / Apply(UnaryKind::kSqrt, spread)
                     : Apply(UnaryKind::kRsqrt, spread) * centred,
            2};
  }
  if (choice == 1 && x.rank() >= 3 && x.extent(1) > 0 && x.extent(1) % 2 == 0) {
    const Expr groups = ReshapeTo(x, {x.extent(0), 2, -1});
    return {ReshapeTo(LayerNorm(groups, 2, Weights({2, 1}), {}, kEpsilon), ShapeOf(x)), 2};
  }
  const Expr scale = Chance() ? Weights(Narrowed(x.shape())) : Expr();
  const Expr bias = Chance() ? Weights(Narrowed(x.shape())) : Expr();
  if (choice == 2 && x.rank() >= 3) return {InstanceNorm(x, scale, bias, kEpsilon), 2};
  return {LayerNorm(x, axis, scale, bias, kEpsilon, Chance(4)), 2};
}

Item Grower::AlongAxis(const Item& item) {
  const Expr x = item.x;
  const int axis = AxisOf(x);
  const int other = AxisOf(x);
  const Ints axes = Chance() || axis == other ? Ints{axis} : Ints{axis, other};
  const bool sums = IsShort(x.extent(axis));
  const float total = sums ? item.size * static_cast<float>(x.extent(axis)) : 0;
  const int choice = Between(0, 7);
  if (choice >= 5 && empties_ && !(IsKnown(x.extent(axis)) && IsKnown(x.extent(axes.back())))) {
    // The mean of nothing is NaN and its extremes are infinite, which later steps cannot take.
    const Expr mean = ReduceAxes(ReduceKind::kMean, x, axes, Chance());
    return {Where(Apply(BinaryKind::kEqual, mean, mean), mean, 1), item.size};
  }
  switch (choice) {
    case 0:
      return {builder_.Add(SoftmaxAttrs{.axis = axis}, {x})};
    case 1:
      return {builder_.Add(SoftmaxAttrs{.axis = axis, .log = true}, {x}), 2 * item.size + 3};
    case 2:
      return {builder_.Add(TopKAttrs{.axis = axis, .smallest = Chance()}, {x, builder_.Ints({1})}),
              item.size, item.exact};
    case 3:
      if (!sums) return item;
      return {
          builder_.Add(CumSumAttrs{.axis = axis, .exclusive = Chance(), .reverse = Chance()}, {x}),
          total};
    case 4:
      return sums ? Item{ReduceAxes(ReduceKind::kSum, x, {axis}, Chance()), total} : item;
    case 5:
      return {ReduceAxes(Chance() ? ReduceKind::kMax : ReduceKind::kMin, x, axes, Chance()),
              item.size, item.exact};
    default:
      return {ReduceAxes(ReduceKind::kMean, x, axes, !Chance(3)), item.size};
  }
}

}  // namespace skiff
