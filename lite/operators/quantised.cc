#include "lite/operators/quantised.h"

#include <cstdlib>

#include "lite/operators/requantise.h"
#include "lite/operators/rules.h"

namespace skiff {
namespace {

// The largest difference between an int8 and its zero point.
constexpr int64_t kWidestSpan = 255;

bool IsProduct(Op op) { return op == Op::kConv || op == Op::kMatMul; }

void RequireActivation(const Tensor& x) {
  Require(x.type == DType::kI8 && x.quantised() && x.quantisation->per_tensor(), "an input is ", x,
          "; expected int8 with one scale");
}

// The bound on each accumulator is its bias plus the largest sum that any input can give.
void RequireRoomToAccumulate(const Operation& op) {
  const Tensor& weights = op.in(1);
  const int64_t depth = weights.shape.Product(1, weights.shape.rank());
  const int32_t zero = op.in().quantisation->zero_point();
  const int64_t x_span = std::max(INT8_MAX - zero, zero - INT8_MIN);
  const Tensor* bias = op.out().quantisation != nullptr ? op.optional(2) : nullptr;
  for (int64_t o = 0; depth > 0 && o < weights.shape[0]; ++o) {
    int64_t bound = bias != nullptr ? std::abs(int64_t{bias->as<int32_t>()[o]}) : 0;
    if (bound + depth * kWidestSpan * x_span <= INT32_MAX) continue;
    for (const int8_t weight : weights.elements<int8_t>().subspan(o * depth, depth)) {
      bound += std::abs(weight - weights.quantisation->zero_point(o)) * x_span;
    }
    Require(bound <= INT32_MAX, "the accumulator of output channel ", o, " could reach ", bound,
            ", which overflows 32 bits");
  }
}

void CheckProduct(const Operation& op) {
  const Tensor& weights = op.in(1);
  Require(weights.constant && weights.type == DType::kI8 && weights.quantised() &&
              (weights.quantisation->per_tensor() || weights.quantisation->axis == 0),
          "the weights are ", weights,
          "; expected constant int8 with one scale, or one for each output channel");
  Require(
      op.op() != Op::kMatMul || (weights.shape.rank() == 2 && op.attrs<MatMulAttrs>().transpose_b),
      "the weights of an int8 product must be one transposed matrix");
  Require(op.optional(3) == nullptr, "an int8 product takes no residual");
  const Tensor* bias = op.optional(2);
  rules::RequireType(bias, "the bias",
                     op.out().quantisation != nullptr ? DType::kI32 : DType::kF32);
  Require(bias == nullptr || bias->constant, "the bias of an int8 product must be constant");
  RequireRoomToAccumulate(op);
}

void CheckBinary(const Operation& op) {
  RequireActivation(op.in(1));
  if (op.attrs<BinaryAttrs>().kind == BinaryKind::kMul) return;
  const float step = std::max(op.in(0).quantisation->scale(), op.in(1).quantisation->scale());
  Require(step <= kLargestSumRatio * op.out().quantisation->scale(), "an input's scale of ", step,
          " is more than ", kLargestSumRatio, " times the output's");
}

void CheckInt8Op(const Operation& op) {
  const OpUnion& attributes = op.node->attributes;
  RequireActivation(op.in());
  if (IsProduct(op.op())) CheckProduct(op);
  if (op.out().quantisation == nullptr) return;
  CheckQuantisation(*op.out().quantisation, DType::kI8, {});
  const UnaryFn activation = FusedActivation(attributes);
  Require(IsIdentity(activation) || activation.kind() == UnaryKind::kClip,
          "the activation of an int8 output must be a clip");
  Require(!KeepsGrid(attributes) || *op.in().quantisation == *op.out().quantisation,
          "its output must have the scale and zero point of its input");
  if (op.op() == Op::kBinary) CheckBinary(op);
}

}  // namespace

bool MovesOneGrid(const Operation& op) {
  const auto matches = [&](const Tensor* other) {
    return other != nullptr && SameQuantisation(other->quantisation, op.in().quantisation);
  };
  if (op.op() == Op::kConcat) return std::ranges::all_of(op.inputs, matches);
  const bool fills = op.op() == Op::kPad && op.attrs<PadAttrs>().border == Border::kConstant;
  return !fills || matches(op.optional(2));
}

bool IsInt8Op(const Operation& op) {
  if (op.op() == Op::kCast || MovesElements(op.op()) || op.outputs.empty()) return false;
  return op.out().quantisation != nullptr || (IsProduct(op.op()) && op.in().quantised());
}

bool HasNarrowWeights(const Operation& op) {
  const bool weighted = IsProduct(op.op()) || op.op() == Op::kConvTranspose || op.op() == Op::kRnn;
  return weighted && op.in().type == DType::kF32 && op.in(1).constant &&
         (op.in(1).type == DType::kF16 || op.in(1).quantised());
}

bool HasInt8Form(const OpUnion& attributes) {
  if (const auto* unary = attributes.AskUnary()) return unary->fn.kind() != UnaryKind::kNot;
  if (const auto* binary = attributes.AskBinary()) return binary->kind <= BinaryKind::kMul;
  if (const auto* pool = attributes.AskPool()) return pool->kind != PoolKind::kMaxWithIndex;
  if (const auto* softmax = attributes.AskSoftmax()) return !softmax->log;
  if (const auto* reduce = attributes.AskReduce()) {
    return reduce->kind == ReduceKind::kMean || KeepsGrid(attributes);
  }
  if (const auto* resize = attributes.AskResize()) {
    const bool linear = resize->interpolation == Interpolation::kLinear && resize->axes.size() <= 2;
    return (linear || KeepsGrid(attributes)) && !resize->antialias &&
           resize->coordinates != Coordinates::kCropAndResize;
  }
  return IsProduct(attributes.type);
}

bool KeepsGrid(const OpUnion& attributes) {
  if (const auto* pool = attributes.AskPool()) return pool->kind == PoolKind::kMax;
  if (const auto* reduce = attributes.AskReduce()) {
    return reduce->kind == ReduceKind::kMax || reduce->kind == ReduceKind::kMin;
  }
  const auto* resize = attributes.AskResize();
  return resize != nullptr && resize->interpolation == Interpolation::kNearest;
}

void InferAsFloat(const Operation& op, void (*rule)(const Operation&)) {
  const bool int8 = IsInt8Op(op);
  Require(!int8 || HasInt8Form(op.node->attributes), "it has no int8 form with these attributes");
  std::vector<Tensor> stand_ins(op.inputs.size());
  Operation real = op;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (op.inputs[i] == nullptr || DecidesShape(op.op(), i) || (!int8 && i != 1)) continue;
    stand_ins[i].shape = op.in(i).shape;
    real.inputs[i] = &stand_ins[i];
  }
  rule(real);
  if (int8) CheckInt8Op(op);
  if (op.out().quantisation != nullptr) op.out().type = DType::kI8;
}

UnaryFn FusedActivation(const OpUnion& attributes) {
  if (const auto* conv = attributes.AskConv()) return conv->activation;
  if (const auto* product = attributes.AskMatMul()) return product->activation;
  if (const auto* binary = attributes.AskBinary()) return binary->activation;
  if (const auto* transposed = attributes.AskConvTranspose()) return transposed->activation;
  return {};
}

}  // namespace skiff
