// Float ops between rounding points, whose int8 forms give the very same numbers.
//
// Each scale is an odd multiple of one unit, and each product's output scale is an odd multiple of
// its accumulator's. An exact result then has an odd denominator, and is never near half a step.
#include <cmath>

#include "lite/builder/quantised.h"
#include "tests/graphs/grower.h"

namespace skiff {

using ops::Apply, ops::Dequantise, ops::Permute, ops::Product, ops::RoundTrip;

namespace {

constexpr float kUnit = 1.0f / 105;
constexpr int kLargestWeight = 63;

float ScaleOf(int step) { return kUnit * static_cast<float>(step); }

}  // namespace

Item Grower::Rounded(const Item& item) {
  const int step = item.step > 0 ? item.step : OneOf({1, 3});
  const bool is_unsigned = Chance(5);
  const int zero_point = OneOf({0, 0, -9, 40, -128}) + (is_unsigned ? 128 : 0);
  const DType type = is_unsigned ? DType::kU8 : DType::kI8;
  return {RoundTrip(item.x, type, {{ScaleOf(step)}, {zero_point}}), static_cast<float>(step), true,
          step};
}

// A subgraph does not see the rounding points outside it.
Item Grower::OnGrid(const Item& item) {
  return item.step > 0 && depth_ == 0 ? item : Rounded(item);
}

// A convolution of an image, or else a dense layer.
Item Grower::Int8Product(const Item& item) {
  const Expr x = item.x;
  const int64_t channels = x.extent(-1);
  const bool convolves = x.rank() >= 3 && x.rank() <= 4 && !Chance(4);
  ConvAttrs attrs = {.window = convolves ? WindowFor(x, false) : std::vector<WindowAxis>()};
  if (convolves && Chance(3)) attrs.groups = static_cast<int>(channels);
  int64_t outputs = OneOf({1, 4, 8, 19});
  if (attrs.groups > 1 || Chance() ||
      !MayGrow(static_cast<double>(outputs) / static_cast<double>(channels)))
    outputs = channels;
  Shape filter = {outputs};
  for (const WindowAxis& axis : attrs.window) filter.push_back(axis.size());
  filter.push_back(channels / attrs.groups);

  const int step = OneOf({1, 3});
  const int spread =
      static_cast<int>(std::sqrt(filter.Product(1, filter.rank())) * kLargestWeight / 2);
  const bool per_channel = Chance();
  Quantisation grid;
  std::vector<float> bias;
  for (int64_t o = 0; o < outputs; ++o) {
    if (o == 0 || per_channel) {
      const auto units_per_step = static_cast<float>(Between(spread / 2, spread) | 1);
      grid.scales.push_back(ScaleOf(step) / ScaleOf(item.step) / units_per_step);
    }
    bias.push_back(static_cast<float>(Between(-20 * spread, 20 * spread)) * ScaleOf(item.step) *
                   grid.scales.back());
  }
  std::vector<int8_t> levels(filter.elements());
  for (int8_t& level : levels)
    level = static_cast<int8_t>(Between(-kLargestWeight, kLargestWeight));
  grid.zero_points = {Chance(4) ? 5 : 0};
  const Expr weights = Dequantise(builder_.Constant(filter, levels), grid);
  const Expr offsets = builder_.Constant({outputs}, bias);
  Expr y = convolves ? builder_.Add(attrs, {x, weights, Chance(4) ? Expr() : offsets})
                     : Product(x, Permute(weights, {1, 0})) + offsets;
  if (Chance(8)) return {y, static_cast<float>(step)};
  if (Chance()) y = Apply(UnaryKind::kClip, y, 0, Chance() ? 1 : kInfinity);
  return Rounded({.x = y, .step = step});
}

Item Grower::Int8Pool(const Item& item) {
  PoolAttrs attrs = {.kind = PoolKind::kMax, .window = WindowFor(item.x, true)};
  if (Chance()) {
    attrs.kind = PoolKind::kAverageWithPads;
    for (WindowAxis& axis : attrs.window) axis = {3, axis.stride(), 1, 1, 1};
  }
  return Rounded({builder_.Add(attrs, {item.x})});
}

Item Grower::Int8Step(const Item& item) {
  const Item a = OnGrid(item);
  switch (Between(0, 7)) {
    case 0:
      return OnImage(a, &Grower::Int8Pool);
    case 1:
      return Rounded(
          {Apply(OneOf({UnaryKind::kSigmoid, UnaryKind::kTanh, UnaryKind::kGelu}), a.x)});
    case 2:
    case 3: {
      using enum BinaryKind;
      const Item other = Partner(a);
      const Item b = other.exact ? OnGrid(other) : a;
      const Expr y = Apply(OneOf({kAdd, kAdd, kSub, kMul, kMin, kMax}), a.x, b.x);
      return Rounded({Chance(3) ? Apply(UnaryKind::kClip, y, 0, kInfinity) : y});
    }
    case 4: {
      Item moved = Chance() ? Join(a) : Spread(a);
      moved.step = 0;
      return moved.exact ? Rounded(moved) : moved;
    }
    default:
      if (a.x.rank() > 2) return OnImage(a, &Grower::Int8Product);
      return a.x.extent(-1) > 0 && a.x.extent(-1) <= 128 ? Int8Product(a) : a;
  }
}

}  // namespace skiff
