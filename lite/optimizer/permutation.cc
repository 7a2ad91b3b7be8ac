#include "lite/optimizer/permutation.h"

#include <algorithm>
#include <numeric>

namespace skiff::passes {
namespace {

Perm WithoutUnitAxes(const Shape& shape, Perm perm) {
  std::erase_if(perm, [&](int axis) { return shape[axis] == 1; });
  return perm;
}

// The smallest group at one end of `rest` that is not all of it. Extents of 1 form their own.
std::optional<AxisGroup> EndGroup(const Shape& from, const Shape& to, AxisGroup rest, bool back) {
  const auto end = [&](AxisRange axes, int count) {
    return back ? AxisRange{axes.last - count, axes.last}
                : AxisRange{axes.first, axes.first + count};
  };
  const int from_count = rest.from.last - rest.from.first;
  const int to_count = rest.to.last - rest.to.first;
  if (from_count > 0 && to_count > 0 && from_count + to_count > 2) {
    const AxisGroup pair = {end(rest.from, 1), end(rest.to, 1)};
    if (SurelyEqual(from[pair.from.first], to[pair.to.first])) return pair;
  }
  for (int total = 1; total < from_count + to_count; ++total) {
    for (int i = std::max(total - to_count, 0); i <= std::min(total, from_count); ++i) {
      const AxisGroup group = {end(rest.from, i), end(rest.to, total - i)};
      if (SameVolume(from.Axes(group.from.first, group.from.last),
                     to.Axes(group.to.first, group.to.last)))
        return group;
    }
  }
  return {};
}

}  // namespace

Perm IdentityPerm(int rank) {
  Perm perm(rank);
  std::iota(perm.begin(), perm.end(), 0);
  return perm;
}

Perm Inverse(const Perm& perm) {
  Perm inverse(perm.size());
  for (int i = 0; i < std::ssize(perm); ++i) inverse[perm[i]] = i;
  return inverse;
}

Perm Compose(const Perm& first, const Perm& second) {
  Perm both = second;
  for (int32_t& axis : both) axis = first[axis];
  return both;
}

Shape Permuted(const Shape& shape, const Perm& perm) {
  Shape permuted;
  for (const int axis : perm) permuted.push_back(shape[axis]);
  return permuted;
}

bool SameOrder(const Shape& shape, const Perm& a, const Perm& b) {
  return WithoutUnitAxes(shape, a) == WithoutUnitAxes(shape, b);
}

bool MovesData(const Shape& shape, const Perm& perm) {
  return !SameOrder(shape, perm, IdentityPerm(shape.rank()));
}

Expr Transposed(Expr x, const Perm& perm) {
  if (const auto inner = Match(x, Op::kTranspose)) {
    return Transposed(inner->input(), Compose(inner->attrs<TransposeAttrs>().perm, perm));
  }
  if (std::is_sorted(perm.begin(), perm.end())) return x;
  return ops::Permute(x, ops::Ints(perm.begin(), perm.end()));
}

std::vector<AxisGroup> GroupAxes(const Shape& from, const Shape& to) {
  AxisGroup rest = {{0, from.rank()}, {0, to.rank()}};
  if (from.elements() == 0) return {rest};
  std::vector<AxisGroup> front;
  while (const auto group = EndGroup(from, to, rest, false)) {
    front.push_back(*group);
    rest.from.first = group->from.last;
    rest.to.first = group->to.last;
  }
  std::vector<AxisGroup> back;
  while (const auto group = EndGroup(from, to, rest, true)) {
    back.push_back(*group);
    rest.from.last = group->from.first;
    rest.to.last = group->to.first;
  }
  // Both shapes have as many elements, so what is left matches even where symbols cannot show it.
  front.push_back(rest);
  front.insert(front.end(), back.rbegin(), back.rend());
  return front;
}

std::optional<Perm> PermAcrossReshape(const Shape& from, const Shape& to, const Perm& perm) {
  // Each group goes where its first axis that is longer than 1 went. A group without source axes
  // stays behind the one before it.
  const Perm position = Inverse(perm);
  const Perm order = WithoutUnitAxes(from, perm);
  std::vector<int> keys(to.rank());
  int key = -1;
  for (const AxisGroup& group : GroupAxes(from, to)) {
    Perm axes;
    for (int axis = group.from.first; axis < group.from.last; ++axis) axes.push_back(axis);
    if (!axes.empty()) key = position[axes.front()];
    axes = WithoutUnitAxes(from, axes);
    if (!axes.empty()) {
      if (std::search(order.begin(), order.end(), axes.begin(), axes.end()) == order.end())
        return {};
      key = position[axes.front()];
    }
    std::fill(keys.begin() + group.to.first, keys.begin() + group.to.last, key);
  }
  Perm result = IdentityPerm(to.rank());
  std::stable_sort(result.begin(), result.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  return result;
}

}  // namespace skiff::passes
