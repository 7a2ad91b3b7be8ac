// Reductions, running sums and sorting.
#include <cmath>

#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

using ops::Apply;

Expr Reduced(const OpContext& op, ReduceKind kind, Expr x, bool keep_axes) {
  const Ints all = AxisRange(0, x.rank());
  const bool whole = x.rank() == 0 || op.Bool("reduce_all|asvector", false);
  return ops::ReduceAxes(kind, x, whole ? all : op.IntList("dim|axis", all), keep_axes);
}

Expr Reduced(const OpContext& op, ReduceKind kind, Expr x) {
  return Reduced(op, kind, x, op.Bool("keep_dim|keepdim", false));
}

template <ReduceKind kKind>
Expr Reduction(OpContext& op) {
  return Reduced(op, kKind, op.In());
}

template <ReduceKind kKind>
Expr LogicalReduction(OpContext& op) {
  return Reduced(op, kKind, ops::CastTo(op.In(), DType::kBool));
}

Expr Sum(OpContext& op) {
  const DType given = op.In().type();
  const DType widened = given == DType::kBool || given == DType::kI32 ? DType::kI64 : given;
  return Reduced(op, ReduceKind::kSum, ops::CastTo(op.In(), op.Type("out_dtype|dtype", widened)));
}

Expr LogSumExp(OpContext& op) {
  const Expr powers =
      Apply(UnaryKind::kExp, op.In() - Reduced(op, ReduceKind::kMax, op.In(), true));
  return Apply(UnaryKind::kLog, Reduced(op, ReduceKind::kSum, powers)) +
         Reduced(op, ReduceKind::kMax, op.In());
}

Expr VectorNorm(OpContext& op) {
  const float order = op.Float("porder", 2);
  const auto sum = [&](Expr terms) { return Reduced(op, ReduceKind::kSum, terms); };
  if (order == 2) return Apply(UnaryKind::kSqrt, sum(Apply(UnaryKind::kSquare, op.In())));
  const Expr sizes = Apply(UnaryKind::kAbs, op.In());
  if (std::isinf(order)) return Reduced(op, order > 0 ? ReduceKind::kMax : ReduceKind::kMin, sizes);
  if (order == 0) return sum(ops::CastTo(ops::CastTo(sizes, DType::kBool), sizes.type()));
  return Apply(BinaryKind::kPow, sum(Apply(BinaryKind::kPow, sizes, order)), 1 / order);
}

Expr Variance(OpContext& op) {
  const Expr deviations = op.In() - Reduced(op, ReduceKind::kMean, op.In(), true);
  const Expr sum = Reduced(op, ReduceKind::kSum, Apply(UnaryKind::kSquare, deviations));
  const Expr count = ops::ExtentOf(Flat(op.In()), 0) / ops::ExtentOf(Flat(sum), 0);
  const float correction = op.Float("correction", op.Bool("unbiased", true) ? 1 : 0);
  return sum / (ops::CastTo(ops::Squeeze(count, {0}), sum.type()) - correction);
}

// X, flattened if the op says so, and the axis to work along.
std::pair<Expr, int> InputAndAxis(const OpContext& op) {
  if (op.Bool("flatten", false)) return {Flat(op.In()), 0};
  return {op.In(), op.In().Axis(op.Int("axis", -1))};
}

template <bool kSmallest>
Expr ExtremePosition(OpContext& op) {
  const auto [x, axis] = InputAndAxis(op);
  ArgReduceAttrs attrs;
  attrs.axis = axis;
  attrs.smallest = kSmallest;
  const Expr positions = ops::CastTo(op.builder().Add(attrs, {x}), op.Type("dtype", DType::kI64));
  return op.Bool("keepdims", false) ? AppendAxes(positions, op.In().rank())
                                    : ops::Squeeze(positions, {axis});
}

Expr RunningSum(OpContext& op) {
  const auto [x, axis] = InputAndAxis(op);
  CumSumAttrs attrs;
  attrs.axis = axis;
  attrs.exclusive = op.Bool("exclusive", false);
  attrs.reverse = op.Bool("reverse", false);
  return op.builder().Add(attrs, {x});
}

Expr Best(const OpContext& op, Expr count, bool largest) {
  TopKAttrs attrs;
  attrs.axis = op.In().Axis(op.Int("axis", -1));
  attrs.smallest = !largest;
  const std::vector<Expr> results = op.builder().AddNode(MakeAttributes(attrs), {op.In(), count});
  op.Set("Indices", results[1]);
  return results[0];
}

Expr Largest(OpContext& op) {
  return Best(op, Flat(op.Scalar("K|k", 1, DType::kI64)), op.Bool("largest", true));
}

Expr Sort(OpContext& op) {
  return Best(op, ops::ExtentOf(op.In(), op.Int("axis", -1)), op.Bool("descending", false));
}

constexpr OpEntry kRows[] = {
    {"reduce_sum pd_op.sum", Sum, "X axis"},
    {"reduce_mean mean", Reduction<ReduceKind::kMean>, "X axis"},
    {"reduce_max reduce_amax max amax", Reduction<ReduceKind::kMax>, "X axis"},
    {"reduce_min reduce_amin min amin", Reduction<ReduceKind::kMin>, "X axis"},
    {"reduce_prod prod", Reduction<ReduceKind::kProduct>, "X axis"},
    {"reduce_any any", LogicalReduction<ReduceKind::kMax>},
    {"reduce_all all", LogicalReduction<ReduceKind::kMin>},
    {"logsumexp", LogSumExp},
    {"p_norm frobenius_norm", VectorNorm, "X axis"},
    {"var", Variance},
    {"arg_max argmax", ExtremePosition<false>, "X axis"},
    {"arg_min argmin", ExtremePosition<true>, "X axis"},
    {"cumsum", RunningSum, "X axis"},
    {"top_k top_k_v2 topk", Largest, "X k", "Out Indices"},
    {"argsort", Sort, "X", "Out Indices"},
};

}  // namespace

OpRows ReduceOps() { return kRows; }

}  // namespace skiff::paddle
