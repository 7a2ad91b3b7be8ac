#include <algorithm>

#include "lite/conformance/samples.h"
#include "tests/graphs/grower.h"

namespace skiff {

using ops::Apply, ops::ChannelsLast, ops::Choose, ops::Concatenate, ops::ExtentOf, ops::FlattenAxes,
    ops::ReduceAxes, ops::Repeat, ops::SliceAxis;

RandomGraph MakeRandomGraph(unsigned seed) { return Grower(seed).Grow(); }

RandomGraph Grower::Grow() && {
  // The CPU runs only large images in chains, wide ones through Winograd's transforms, and the
  // attention of long sequences in bands.
  const bool large = Chance(100);
  const bool wide = !large && Chance(25);
  const bool lengthy = !large && !wide && Chance(100);
  Shape image = {Between(1, 2), OneOf({1, 3, 4, 4, 6, 8, 17}), Between(1, 7), Between(1, 7)};
  if (wide) image = {Between(1, 2), 8, Between(5, 14), Between(5, 14)};
  if (large) image = {Between(1, 2), 3, Between(100, 130), Between(64, 80)};
  if (lengthy) image = {Between(1, 2), 8, Between(16, 19), Between(16, 19)};
  int8_ = Chance(4);
  plain_ = Chance(4);
  std::vector<Feed> feeds = AddInputs(image, Chance());
  if (large || wide) {
    room_ = 4;
    items_ = {wide ? ConvStack(items_[0], 30, 110) : ConvStack(items_[0], 20, 40)};
  } else if (lengthy) {
    items_ = {Attention({ChannelsLast(FlattenAxes(items_[0].x, 2, 4))})};
    room_ = 2;
  }
  for (int steps = Between(2, large ? 3 : 24); steps > 0; --steps) items_.push_back(Step(Pick()));
  outputs_.push_back(items_.back().x);
  for (int more = Between(0, 2); more > 0; --more) outputs_.push_back(Pick().x);
  return {MakeModel(builder_.Finish(outputs_)), std::move(feeds)};
}

// An image, channels first; another whose dynamic extents are the first's or 1; and a count.
std::vector<Feed> Grower::AddInputs(const Shape& image, bool dynamic) {
  const bool broadcasts = Chance(3);
  Shape declared[] = {image, broadcasts ? Narrowed(image) : image};
  if (dynamic) {
    declared[1] = image;
    for (const int axis : {0, 2, 3}) {
      if (Chance(5)) continue;
      declared[0][axis] = Symbol('t', {axis});
      declared[1][axis] = broadcasts ? kUnknown : declared[0][axis];
    }
  }
  const Expr x = builder_.Input("x", DType::kF32, declared[0]);
  const Expr y = builder_.Input("y", DType::kF32, declared[1]);
  count_ = builder_.Input("count", DType::kI64, {1});
  items_ = {{x, 1, true}, {y, 1, true}};
  if (broadcasts)
    items_.push_back(Chance() ? Item{x + y, 2} : Item{Apply(BinaryKind::kMax, y, x), 1, true});

  std::vector<Feed> feeds(dynamic ? 4 : 2);
  for (size_t i = 0; i < feeds.size(); ++i) {
    Shape first = image;
    Shape second = declared[1];
    for (int axis = 0; dynamic && axis < image.rank(); ++axis) {
      if (IsKnown(declared[0][axis])) continue;
      if (i == 1) first[axis] = axis == 0 ? Between(0, 1) : 1;
      if (i == 2) first[axis] += Between(0, axis == 0 ? 1 : 3);
      second[axis] = broadcasts && Chance() ? 1 : first[axis];
    }
    empties_ |= first[0] == 0;
    feeds[i].push_back(RandomTensor(first, random_));
    feeds[i].push_back(RandomTensor(second, random_));
    *feeds[i].emplace_back(DType::kI64, Shape{1}).as<int64_t>() = Between(0, 3);
  }
  return feeds;
}

// Recent items are likelier, which makes chains.
Item Grower::Pick() {
  return Chance(4) ? items_[Between(0, static_cast<int>(items_.size()) - 1)] : items_.back();
}

// Something that broadcasts to the item: an earlier one, a reduction of it, or a constant.
Item Grower::Partner(const Item& item) {
  const Expr x = item.x;
  const int choice = Between(0, 4);
  if (choice == 0 && x.rank() > 0) {
    return {ReduceAxes(ReduceKind::kMean, x, {AxisOf(x)}, true), item.size};
  }
  std::vector<Item> alike = items_;
  std::erase_if(alike, [&](const Item& other) { return !SurelyEqual(other.x.shape(), x.shape()); });
  if (choice <= 2 && !alike.empty()) return alike[Between(0, static_cast<int>(alike.size()) - 1)];
  return {Weights(Narrowed(x.shape())), 1, true};
}

Expr Grower::Weights(const Shape& shape, double size) {
  std::vector<float> elements = RandomFloats(shape.elements(), random_);
  for (float& element : elements) element *= static_cast<float>(size);
  return builder_.Constant(shape, elements);
}

// A known shape that broadcasts to this one.
Shape Grower::Narrowed(const Shape& shape) {
  Shape narrow = shape.Axes(Between(0, shape.rank()), shape.rank());
  for (int64_t& extent : narrow) extent = IsKnown(extent) && Chance() ? extent : 1;
  return narrow;
}

int Grower::LikelyChannels(Expr x) {
  if (plain_ && x.rank() == 4 && !Chance(4)) return 1;
  return Chance(3) ? x.rank() - 1 : AxisOf(x);
}

bool Grower::MayGrow(double factor) {
  if (factor > room_) return false;
  room_ /= std::max(factor, 1.0);
  return true;
}

// A step that does not suit its item gives it back as it is.
Item Grower::Step(const Item& item) {
  using Family = Item (Grower::*)(const Item&);
  using G = Grower;
  Item next;
  if (item.exact && item.x.rank() > 0 && (int8_ ? !Chance(3) : Chance(20))) {
    next = Int8Step(item);
  } else if (plain_ && item.x.rank() == 4) {
    next = Chance(3)
               ? OnImage(item, Chance(5) ? &G::Pool : &G::AnyConv)
               : (this->*OneOf<Family>({&G::Slice, &G::Join, &G::Function, &G::WithPartner}))(item);
  } else if (item.x.rank() == 0 || Chance(3)) {
    next = (this->*OneOf<Family>({&G::Function, &G::Function, &G::SpeltOut, &G::WithScalar,
                                  &G::WithScalar, &G::WithPartner, &G::WithPartner, &G::WithPartner,
                                  &G::WithPartner, &G::Discontinuous, &G::Reshape}))(item);
  } else if (Chance(4)) {
    next = OnImage(item, OneOf<Family>({&G::AnyConv, &G::AnyConv, &G::AnyConv, &G::AnyConv,
                                        &G::ConvTranspose, &G::Pool, &G::Pool, &G::Sample}));
  } else {
    next = (this->*OneOf<Family>({&G::Transpose, &G::Transpose, &G::Transpose, &G::Reshape,
                                  &G::Reshape,   &G::Slice,     &G::Slice,     &G::Join,
                                  &G::Join,      &G::Spread,    &G::Spread,    &G::Index,
                                  &G::Filter,    &G::BatchNorm, &G::Dense,     &G::Dense,
                                  &G::Attention, &G::Recurrent, &G::Norm,      &G::AlongAxis,
                                  &G::AlongAxis, &G::Branch,    &G::Loop}))(item);
  }
  if (next.size > 4) next = {next.x / next.size};
  return next;
}

Item Grower::StepsOfSameShape(Item item) {
  const size_t outside = items_.size();
  ++depth_;
  for (int steps = Between(0, 8); steps > 0; --steps) {
    // A step on another item is the same in every round of a loop.
    const bool aside = Chance(4);
    const Item next = Step(aside ? Pick() : item);
    if (!SurelyEqual(next.x.shape(), item.x.shape())) continue;
    item = aside ? Item{item.x - next.x, item.size + next.size} : next;
    items_.push_back(item);
  }
  --depth_;
  items_.resize(outside);
  return item;
}

Item Grower::Branch(const Item& item) {
  if (depth_ == 2) return item;
  const Expr number = Chance() ? count_ : ExtentOf(item.x, AxisOf(item.x));
  float size = 1;
  const auto branch = [&] {
    const Item result = StepsOfSameShape(item);
    size = std::max(size, result.size);
    return std::vector{Chance(4) ? SliceAxis(result.x, AxisOf(result.x), 0, 2) : result.x};
  };
  const Expr y = Choose(Apply(BinaryKind::kLess, number, 2), branch, branch)[0];
  return {y, size};
}

Item Grower::Loop(const Item& item) {
  if (depth_ == 2) return item;
  const bool stacks = depth_ == 0 && Chance(3);
  const bool lengthens = !stacks && Chance(4) && MayGrow(4);
  const int axis = AxisOf(item.x);
  const auto body = [&](const std::vector<Expr>& carried) {
    const Expr round = carried[0] + 1;
    const Item result = StepsOfSameShape({carried[1], item.size});
    Expr next = Apply(UnaryKind::kTanh, result.x / result.size);
    if (lengthens) next = Concatenate({next, SliceAxis(carried[1], axis, 0, 1)}, axis);
    std::vector results = {Apply(BinaryKind::kLess, round, count_), round, next};
    if (stacks) results.push_back(result.x);
    return results;
  };
  const std::vector<Expr> results =
      Repeat(Apply(BinaryKind::kLess, 0, count_), {builder_.Ints({0}), item.x}, body);
  if (stacks) outputs_.push_back(results[2]);
  return {results[1], item.size};
}

}  // namespace skiff
