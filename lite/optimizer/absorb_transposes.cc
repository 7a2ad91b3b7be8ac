// Deals with the transposes that no change of layout could cancel.
#include <algorithm>
#include <set>

#include "lite/optimizer/int8_product.h"
#include "lite/optimizer/passes.h"
#include "lite/optimizer/permutation.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

Expr Reordered(Expr x, const Perm& perm) {
  if (MovesData(x.shape(), perm)) return Transposed(x, perm);
  const Shape shape = Permuted(x.shape(), perm);
  return ops::ReshapeTo(x, ops::Ints(shape.begin(), shape.end()));
}

Expr ReshapeForUnitTranspose(const Site& site) {
  const Perm& perm = site.attrs<TransposeAttrs>().perm;
  return MovesData(site.input().shape(), perm) ? Expr() : Reordered(site.input(), perm);
}

// A Transpose that takes b's rows apart is at best not needed, and at worst copies whole rows.
Expr AbsorbTransposeOfB(const Site& site) {
  const auto transpose = Match(site.input(1), Op::kTranspose);
  if (!transpose) return {};
  Perm perm = transpose->attrs<TransposeAttrs>().perm;
  const int last = static_cast<int>(perm.size()) - 1;
  if (perm[last - 1] != last) return {};
  std::swap(perm[last - 1], perm[last]);
  if (MovesData(transpose->input().shape(), perm) && !site.UsedOnce(site.input(1))) return {};
  Call product = site;
  site.builder->SetName(transpose->name);
  product.inputs[1] = Reordered(transpose->input(), perm);
  product.attrs<MatMulAttrs>().transpose_b ^= true;
  return product.Emit();
}

// flatten(transpose(x)) b = flatten(x) b', where b' has b's rows in another order.
Expr AbsorbTransposeOfA(const Site& site) {
  const Expr b = site.input(1);
  const auto flatten = site.MatchSole(site.input(), Op::kReshape);
  if (!flatten || !b.constant() || b.rank() != 2 || b.quantised() || !site.MayCopy(b)) return {};
  const auto transpose = site.MatchSole(flatten->input(), Op::kTranspose);
  if (!transpose) return {};

  // The Transpose must keep to the trailing axes that make up one row of a.
  const bool transpose_b = site.attrs<MatMulAttrs>().transpose_b;
  const int64_t depth = b.extent(transpose_b ? 1 : 0);
  const int64_t columns = b.extent(transpose_b ? 0 : 1);
  const Perm& perm = transpose->attrs<TransposeAttrs>().perm;
  const Shape shape = flatten->input().shape();
  int first = 0;
  while (first < shape.rank() && perm[first] == first) ++first;
  const int64_t block = shape.Product(first, shape.rank());
  if (block <= 0 || depth % block != 0 || shape.rank() - first + 2 > kMaxRank) return {};

  ops::Ints split = {depth / block * (transpose_b ? columns : 1)};
  Perm order = {0};
  for (int axis = first; axis < shape.rank(); ++axis) {
    split.push_back(shape[axis]);
    order.push_back(perm[axis] - first + 1);
  }
  split.push_back(transpose_b ? 1 : columns);
  order.push_back(static_cast<int>(order.size()));
  const Expr reordered = Transposed(ops::ReshapeTo(b, split), Inverse(order));
  Call product = site;
  product.inputs[1] = ops::ReshapeTo(reordered, ops::ShapeOf(b));
  if (b.quantisation()) product.inputs[1] = WithGrid(product.inputs[1], b.quantisation());
  return product.EmitOn(flatten->EmitOn(transpose->input()));
}

// A run of elements that two shapes both leave whole, as the stride at which it starts.
using Strides = std::set<int64_t, std::greater<>>;

// The strides of the runs that make up each axis of `shape`, with the axes in the order `perm`.
ops::Ints RunsInOrder(const Strides& runs, const Shape& shape, const Perm& perm) {
  const Shape strides = shape.Strides();
  ops::Ints order;
  for (const int axis : perm) {
    order.insert(order.end(), runs.upper_bound(strides[axis] * shape[axis]),
                 runs.upper_bound(strides[axis]));
  }
  return order;
}

// Two transposes with a reshape in between are one, on axes fine enough for both.
Expr MergeAcrossReshape(const Site& site) {
  const auto reshape = site.MatchSole(site.input(), Op::kReshape);
  const auto first = reshape ? site.MatchSole(reshape->input(), Op::kTranspose) : std::nullopt;
  if (!first) return {};
  const Shape before = reshape->input().shape();
  const Shape after = site.input().shape();
  if (!before.known() || !after.known() || before.elements() == 0) return {};

  Strides runs = {before.elements()};
  for (const Shape& strides : {before.Strides(), after.Strides()})
    runs.insert(strides.begin(), strides.end());
  const auto uneven = [](int64_t outer, int64_t inner) { return outer % inner != 0; };
  if (runs.size() > kMaxRank || std::adjacent_find(runs.begin(), runs.end(), uneven) != runs.end())
    return {};

  const ops::Ints from = RunsInOrder(runs, before, Inverse(first->attrs<TransposeAttrs>().perm));
  ops::Ints extents;
  for (const int64_t stride : from) extents.push_back(*std::prev(runs.find(stride)) / stride);
  Perm perm;
  for (const int64_t stride : RunsInOrder(runs, after, site.attrs<TransposeAttrs>().perm)) {
    perm.push_back(static_cast<int>(std::find(from.begin(), from.end(), stride) - from.begin()));
  }
  return ops::ReshapeTo(Reordered(ops::ReshapeTo(first->input(), extents), perm),
                        ops::ShapeOf(site.result));
}

constexpr Rule kRules[] = {
    {Op::kReshape, MergeReshapes},        {Op::kTranspose, ReshapeForUnitTranspose},
    {Op::kTranspose, MergeAcrossReshape}, {Op::kMatMul, AbsorbTransposeOfB},
    {Op::kMatMul, AbsorbTransposeOfA},
};

}  // namespace

void AbsorbTransposes(Graph& graph) { Rewrite(graph, kRules); }

}  // namespace skiff::passes
