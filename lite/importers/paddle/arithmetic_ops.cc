// Elementwise arithmetic, comparison and conversion.
#include <tuple>

#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

using ops::Apply;
using Kind = BinaryKind;

// Floats outrank integers, and integers outrank bool; then the wider type wins.
DType CommonType(DType a, DType b) {
  const auto rank = [](DType type) {
    return std::tuple(IsFloat(type), IsInteger(type), SizeOf(type));
  };
  return rank(a) < rank(b) ? b : a;
}

// Aligns the first axis of `small` with `axis` of a tensor of `rank` axes.
Expr AlignAt(Expr small, int64_t axis, int rank) {
  Require(axis <= rank, "axis ", axis, " is outside an input of ", rank, " axes");
  const int64_t room = rank - axis;
  return small.rank() > room ? ops::Squeeze(small, AxisRange(room, small.rank()))
                             : AppendAxes(small, room);
}

// X and Y, ready to broadcast as in NumPy.
std::pair<Expr, Expr> Operands(const OpContext& op) {
  Expr x = op.In("X");
  Expr y = op.In("Y");
  if (const int64_t axis = op.Int("axis", -1); axis >= 0) {
    if (y.rank() < x.rank())
      y = AlignAt(y, axis, x.rank());
    else if (x.rank() < y.rank())
      x = AlignAt(x, axis, y.rank());
  }
  const DType type = CommonType(x.type(), y.type());
  return {ops::CastTo(x, type), ops::CastTo(y, type)};
}

Expr ScaleAndShift(const OpContext& op, Expr x, OpContext::Key scale_key, OpContext::Key bias_key,
                   bool bias_first) {
  const Expr scale = op.Scalar(scale_key, 1, x.type());
  const double bias = op.Real(bias_key, 0);
  if (bias_first && bias != 0) x = x + bias;
  if (!scale.constant() || op.Float(scale_key, 1) != 1) x = x * scale;
  return !bias_first && bias != 0 ? x + bias : x;
}

Expr ScaleAndActivate(const OpContext& op, Expr x) {
  x = ScaleAndShift(op, x, "ScaleTensor|scale", "bias", !op.Bool("bias_after_scale", true));
  return ApplyFusedActivation(op, "activation_type", x);
}

Expr Scale(OpContext& op) {
  const Expr x = ScaleAndActivate(op, op.In());
  return op.Bool("fuse_scaleact", false) ? ScaleAndShift(op, x, "scale1", "bias1", false) : x;
}

template <Kind kKind>
Expr Elementwise(OpContext& op) {
  const auto [x, y] = Operands(op);
  const Expr result = ApplyFusedActivation(op, "act_type", Apply(kKind, x, y));
  return op.Bool("fuse_scale", false) ? ScaleAndActivate(op, result) : result;
}

// Paddle 3 gives a float quotient of integers, and declares so.
Expr Divide(OpContext& op) {
  const Names& results = op.OutputNames("Out");
  const TensorType* declared = results.empty() ? nullptr : op.scope().Declared(results.front());
  if (declared == nullptr || !IsFloat(declared->element)) return Elementwise<Kind::kDiv>(op);
  const auto [x, y] = Operands(op);
  return ops::CastTo(x, declared->element) / ops::CastTo(y, declared->element);
}

template <Kind kKind>
Expr Greater(OpContext& op) {
  const auto [x, y] = Operands(op);
  const Expr result = Apply(kKind, y, x);
  return op.Bool("fuse_greater_than", false) ? ops::CastTo(result, DType::kF32) : result;
}

Expr NotEqual(OpContext& op) { return Apply(UnaryKind::kNot, Elementwise<Kind::kEqual>(op)); }

template <Kind kKind>
Expr Logical(OpContext& op) {
  return Apply(kKind, ops::CastTo(op.In("X"), DType::kBool), ops::CastTo(op.In("Y"), DType::kBool));
}

Expr Power(OpContext& op) {
  return Apply(Kind::kPow, op.In(), op.Scalar("FactorTensor|factor|y", 1, op.In().type()));
}

Expr Clip(OpContext& op) {
  const Expr x = op.In();
  const Expr low = op.Scalar("Min|min", -kInfinity, x.type());
  const Expr high = op.Scalar("Max|max", kInfinity, x.type());
  if (x.type() == DType::kF32 && low.constant() && high.constant()) {
    return Apply(UnaryKind::kClip, x, op.Float("Min|min", -kInfinity),
                 op.Float("Max|max", kInfinity));
  }
  return Apply(Kind::kMin, Apply(Kind::kMax, x, low), high);
}

Expr AddAll(OpContext& op) {
  Expr sum;
  for (const Expr term : op.List("X")) sum = sum ? sum + term : term;
  return sum;
}

Expr Increment(OpContext& op) { return op.In() + op.Real("step|value", 1); }

Expr Where(OpContext& op) {
  const auto [x, y] = Operands(op);
  return ops::Where(op.In("Condition"), x, y);
}

Expr MaskedFill(OpContext& op) {
  return ops::Where(op.In("Mask"), ops::CastTo(op.In("Value"), op.In().type()), op.In());
}

Expr Dropout(OpContext& op) {
  const bool downgrades = op.Choice<bool>(
      "dropout_implementation|mode", {{"downgrade_in_infer", true}, {"upscale_in_train", false}});
  return downgrades ? op.In() * (1 - op.Float("dropout_prob", 0.5f)) : op.In();
}

Expr Convert(OpContext& op) {
  return ops::CastTo(op.In(), op.Type("out_dtype|dtype", DType::kF32));
}

// Paddle Lite converts between the precisions of its kernels, and says how in the kernel's name.
// Its float16 is only a way to run a float32 model, and its int8 tensors hold real values here.
Expr Calibrate(OpContext& op) {
  constexpr std::pair<std::string_view, DType> kTargets[] = {{"_to_fp32/", DType::kF32},
                                                             {"_to_fp16/", DType::kF32},
                                                             {"_to_int32/", DType::kI32},
                                                             {"_to_int64/", DType::kI64}};
  const std::string kernel = op.Text("__@kernel_type_attr@__");
  if (kernel.find("_to_int8/") != std::string::npos) return RoundToSteps(op, op.In("Input"));
  for (const auto& [suffix, type] : kTargets) {
    if (kernel.find(suffix) != std::string::npos) {
      return ops::CastTo(op.In("Input"), type);
    }
  }
  Fail("the conversion '", kernel, "' is not supported");
}

constexpr OpEntry kRows[] = {
    {"elementwise_add add fusion_elementwise_add_activation", Elementwise<Kind::kAdd>},
    {"elementwise_sub subtract fusion_elementwise_sub_activation", Elementwise<Kind::kSub>},
    {"elementwise_mul multiply fusion_elementwise_mul_activation", Elementwise<Kind::kMul>},
    {"elementwise_div fusion_elementwise_div_activation", Elementwise<Kind::kDiv>},
    {"elementwise_max maximum fusion_elementwise_max_activation", Elementwise<Kind::kMax>},
    {"elementwise_min minimum fusion_elementwise_min_activation", Elementwise<Kind::kMin>},
    {"elementwise_pow fusion_elementwise_pow_activation", Elementwise<Kind::kPow>},
    {"elementwise_floordiv floor_divide", Elementwise<Kind::kFloorDiv>},
    {"elementwise_mod remainder", Elementwise<Kind::kMod>},
    {"divide", Divide},
    {"equal", Elementwise<Kind::kEqual>},
    {"not_equal", NotEqual},
    {"less_than", Elementwise<Kind::kLess>},
    {"less_equal", Elementwise<Kind::kLessEqual>},
    {"greater_than", Greater<Kind::kLess>},
    {"greater_equal", Greater<Kind::kLessEqual>},
    {"logical_and", Logical<Kind::kAnd>},
    {"logical_or", Logical<Kind::kOr>},
    {"logical_xor", Logical<Kind::kXor>},
    {"bitwise_and", Elementwise<Kind::kAnd>},
    {"bitwise_or", Elementwise<Kind::kOr>},
    {"bitwise_xor", Elementwise<Kind::kXor>},
    {"scale", Scale, "X scale"},
    {"pow", Power, "X"},
    {"clip", Clip, "X min max"},
    {"sum add_n", AddAll},
    {"increment", Increment},
    {"where", Where, "Condition X Y"},
    {"masked_fill", MaskedFill, "X Mask Value"},
    {"dropout", Dropout, "X Seed dropout_prob"},
    {"cast", Convert},
    {"calib calib_once", Calibrate},
};

}  // namespace

OpRows ArithmeticOps() { return kRows; }

}  // namespace skiff::paddle
