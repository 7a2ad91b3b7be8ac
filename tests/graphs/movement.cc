#include <algorithm>
#include <numeric>

#include "tests/graphs/grower.h"

namespace skiff {

using ops::Apply, ops::CastTo, ops::Concatenate, ops::ExpandTo, ops::FlattenAxes, ops::Ints,
    ops::MoveAxis, ops::PadAxes, ops::Permute, ops::ReduceAxes, ops::ReshapeTo, ops::ShapeOf,
    ops::SliceAxes, ops::SliceAxis, ops::Squeeze, ops::Take, ops::Tile, ops::Unsqueeze;

namespace {

constexpr int kHighestRank = 6;

// `y` holds only elements of the item.
Item Moved(Item item, Expr y) {
  item.x = y;
  return item;
}

}  // namespace

Item Grower::Transpose(const Item& item) {
  if (Chance(3)) return Moved(item, MoveAxis(item.x, AxisOf(item.x), -1));
  Ints perm(item.x.rank());
  std::iota(perm.begin(), perm.end(), 0);
  for (int i = 1; i < item.x.rank(); ++i) std::swap(perm[i], perm[Between(0, i)]);
  return Moved(item, Permute(item.x, perm));
}

Item Grower::Reshape(const Item& item) {
  const Expr x = item.x;
  if (x.rank() == 0) return Moved(item, Unsqueeze(x, {0}));
  const int axis = AxisOf(x);
  Ints shape = ExtentsOf(x.shape());
  switch (Between(x.rank() < kHighestRank ? 0 : 3, 6)) {
    case 0:
      return Moved(item, Unsqueeze(x, {Between(0, x.rank())}));
    case 1:
    case 2: {
      const int factor = Between(2, 3);
      if (shape[axis] <= 0 || shape[axis] % factor != 0) return item;
      shape[axis] = Chance() ? -1 : shape[axis] / factor;
      shape.insert(shape.begin() + axis + Between(0, 1), factor);
      return Moved(item, ReshapeTo(x, shape));
    }
    case 3:
      if (shape[axis] == 1) return Moved(item, Squeeze(x, {axis}));
      std::swap(shape[axis], shape[AxisOf(x)]);
      return Moved(item, ReshapeTo(x, shape));
    case 4: {
      // A shape that waits for data ends a segment of the plan.
      const Expr zero =
          CastTo(ReduceAxes(ReduceKind::kSum, ReshapeTo(x, Ints{-1}) * 0, {0}, true), DType::kI64);
      return Moved(item, ReshapeTo(ReshapeTo(x, ShapeOf(x) + zero), shape));
    }
    default:
      return Moved(item, FlattenAxes(x, axis, Between(axis + 1, std::min(axis + 3, x.rank()))));
  }
}

Item Grower::Slice(const Item& item) {
  const Expr x = item.x;
  const int axis = LikelyChannels(x);
  const int64_t extent = x.extent(axis);
  if (Chance(4)) return Moved(item, SliceAxis(x, axis, -1, INT64_MIN, -Between(1, 2)));
  if (!IsKnown(extent) || Chance(4)) {
    const Expr end = Chance(3) ? count_ + 1 : builder_.Ints({OneOf<int64_t>({1, 3, INT64_MAX})});
    return Moved(item,
                 SliceAxes(x, {axis}, builder_.Ints({0}), end, builder_.Ints({Between(1, 2)})));
  }
  const int first = Between(0, static_cast<int>(extent) - 1);
  return Moved(item, SliceAxis(x, axis, first, Between(first + 1, static_cast<int>(extent))));
}

Item Grower::Join(const Item& item) {
  const int axis = LikelyChannels(item.x);
  const int count = Between(2, 3);
  if (!MayGrow(count)) return item;
  Item joined = item;
  std::vector<Expr> parts = {item.x};
  for (int i = 1; i < count; ++i) {
    Item part = Chance() ? Pick() : Chance() ? Function(item) : OnImage(item, &Grower::AnyConv);
    Shape shape = part.x.shape();
    if (shape.rank() > axis && shape[axis] > 0 && shape[axis] <= item.x.extent(axis))
      shape[axis] = item.x.extent(axis);
    if (!SurelyEqual(shape, item.x.shape())) part = item;
    if (Chance(4)) part.x = SliceAxis(part.x, axis, 0, Between(0, 2));
    parts.insert(parts.begin() + Between(0, i), part.x);
    joined = {{}, std::max(joined.size, part.size), joined.exact && part.exact};
  }
  return Moved(joined, Concatenate(parts, axis));
}

// Pads, repeats or resizes.
Item Grower::Spread(const Item& item) {
  const Expr x = item.x;
  const int axis = AxisOf(x);
  if (!MayGrow(3)) return item;
  switch (Between(0, 3)) {
    case 0: {
      using enum Border;
      const Border border = x.extent(axis) > 2 ? OneOf({kConstant, kEdge, kReflect, kWrap})
                                               : OneOf({kConstant, kEdge});
      const Expr pads = builder_.Ints({Between(0, 2), Between(x.extent(axis) > 2 ? -1 : 0, 1)});
      const Expr fill =
          border == kConstant && Chance() ? builder_.Scalar(OneOf({0.0, 0.7})) : Expr();
      return {PadAxes(x, {axis}, pads, border, fill), item.size, item.exact};
    }
    case 1: {
      const bool adds_axis = x.rank() < kHighestRank && Chance();
      Ints repeats(x.rank() + adds_axis, 1);
      repeats[adds_axis ? 0 : axis] = Between(1, 3);
      return Moved(item, (adds_axis ? ExpandTo : Tile)(x, builder_.Ints(repeats)));
    }
    default: {
      ResizeAttrs attrs = {.axes = {axis},
                           .interpolation = static_cast<Interpolation>(Between(0, 2)),
                           .coordinates = static_cast<Coordinates>(Between(0, 5)),
                           .rounding = static_cast<Rounding>(Between(0, 3))};
      std::vector<float> scales = {OneOf({1.0f, 1.5f, 2.0f})};
      if (axis + 1 < x.rank() && MayGrow(2)) {
        attrs.axes.push_back(axis + 1);
        scales.push_back(2);
      }
      const bool picks = attrs.interpolation == Interpolation::kNearest;
      const Expr y = builder_.Add(attrs, {x, {}, builder_.Constant({std::ssize(scales)}, scales)});
      return {y, item.size, item.exact && picks};
    }
  }
}

Item Grower::Index(const Item& item) {
  const Expr x = item.x;
  const int axis = AxisOf(x);
  if (!MayGrow(2)) return item;
  const Expr ends = builder_.Ints({0, -1});
  switch (Between(0, 3)) {
    case 0:
      return Moved(item, Take(x, builder_.Scalar(-1, DType::kI64), axis));
    case 1:
      return Moved(
          item, Take(x, x.rank() < kHighestRank && Chance() ? Unsqueeze(ends, {0}) : ends, axis));
    case 2: {
      const ScatterAttrs attrs = {
          .axis = axis, .combine = OneOf({Combine::kReplace, Combine::kAdd, Combine::kMax})};
      return {builder_.Add(attrs, {x, ends, Apply(UnaryKind::kTanh, Take(x, ends, axis))}),
              item.size + 1};
    }
    default: {
      // Near ties may pick other positions, but then give nearly the same elements.
      const Expr best = builder_.Add(ArgReduceAttrs{.axis = axis, .smallest = Chance()}, {x});
      return Moved(item, builder_.Add(GatherAttrs{.indexing = Indexing::kElements, .axis = axis},
                                      {x, best}));
    }
  }
}

// Gives a list whose length depends on the elements.
Item Grower::Filter(const Item& item) {
  if (!item.exact || room_ < 4) return Transpose(item);
  const Expr flat = SliceAxis(ReshapeTo(item.x, Ints{-1}), 0, 0, 40);
  Expr positions;
  if (Chance()) {
    positions = Squeeze(builder_.Add(NonZeroAttrs{}, {Apply(BinaryKind::kLess, flat, 0.2)}), {0});
  } else {
    const Expr corners = SliceAxis(Weights({1, 40, 4}), 1, 0, flat.extent(0));
    const Expr kept = builder_.Add(
        NmsAttrs{}, {corners, Unsqueeze(flat, {0, 1}), builder_.Ints({9}),
                     builder_.Constant<float>({1}, {0.3f}), builder_.Constant<float>({1}, {0})});
    positions = Take(kept, builder_.Scalar(2, DType::kI64), 1);
  }
  return {Concatenate({Take(flat, positions, 0), Weights({1})}, 0), item.size, true};
}

}  // namespace skiff
