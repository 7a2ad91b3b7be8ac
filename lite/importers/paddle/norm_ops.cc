// Normalisation layers, as they behave in inference.
#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

float Epsilon(const OpContext& op) { return op.Float("epsilon", 1e-5f); }
Expr Image(const OpContext& op) { return ToChannelsLast(op, op.In()); }

Expr BatchNorm(OpContext& op) {
  return FromChannelsLast(op, ops::BatchNorm(Image(op), op.Optional("Scale"), op.Optional("Bias"),
                                             op.In("Mean"), op.In("Variance"), Epsilon(op)));
}

Expr InstanceNorm(OpContext& op) {
  const Expr y =
      ops::InstanceNorm(Image(op), op.Optional("Scale"), op.Optional("Bias"), Epsilon(op));
  return ApplyFusedActivation(op, "activation_type", FromChannelsLast(op, y));
}

Expr GroupNorm(OpContext& op) {
  return FromChannelsLast(op, ops::GroupNorm(Image(op), op.Int("groups", 1), op.Optional("Scale"),
                                             op.Optional("Bias"), Epsilon(op)));
}

Expr LayerNorm(OpContext& op) {
  const Expr x = op.In();
  const int first = x.Axis(op.Int("begin_norm_axis", 1));
  // The parameters are stored flat.
  const auto parameter = [&](OpContext::Key key) {
    const Expr flat = op.Optional(key);
    if (!flat || first == x.rank() - 1) return flat;
    return ops::ReshapeTo(flat, ops::SliceAxis(ops::ShapeOf(x), 0, first, x.rank()));
  };
  return ops::LayerNorm(x, first, parameter("Scale"), parameter("Bias"), Epsilon(op));
}

// To this op alone, "AnyLayout" means channels last.
Expr AffineChannel(OpContext& op) {
  const auto apply = [&](Expr x) { return x * op.In("Scale") + op.In("Bias"); };
  if (op.Text("data_layout") == "AnyLayout") return apply(op.In());
  return FromChannelsLast(op, apply(Image(op)));
}

Expr LocalResponseNorm(OpContext& op) {
  op.Choice<bool>("norm_region", {{"AcrossChannels", true}});
  const int64_t size = op.Int32("n", 5);
  return FromChannelsLast(
      op, ops::LocalResponseNorm(Image(op), (size - 1) / 2, size / 2, op.Float("k", 2),
                                 op.Float("alpha", 1e-4f), op.Float("beta", 0.75f)));
}

Expr UnitLength(OpContext& op) {
  const Expr squares = ops::Apply(UnaryKind::kSquare, op.In());
  const Expr sum = ops::ReduceAxes(ReduceKind::kSum, squares, {op.Int("axis", 1)}, true);
  return op.In() * ops::Apply(UnaryKind::kRsqrt, sum + op.Float("epsilon", 1e-10f));
}

template <bool kLog>
Expr Probabilities(OpContext& op) {
  SoftmaxAttrs attrs;
  attrs.axis = op.In().Axis(op.Int("axis", -1));
  attrs.log = kLog;
  return op.builder().Add(attrs, {op.In()});
}

constexpr OpEntry kRows[] = {
    {"batch_norm sync_batch_norm", BatchNorm, "X Mean Variance Scale Bias", "Y"},
    {"instance_norm", InstanceNorm, "X Scale Bias", "Y"},
    {"group_norm", GroupNorm, "X Scale Bias", "Y"},
    {"layer_norm", LayerNorm, "X Scale Bias", "Y"},
    {"affine_channel", AffineChannel, "X Scale Bias"},
    {"lrn", LocalResponseNorm},
    {"norm", UnitLength},
    {"softmax", Probabilities<false>},
    {"log_softmax", Probabilities<true>},
};

}  // namespace

OpRows NormOps() { return kRows; }

}  // namespace skiff::paddle
