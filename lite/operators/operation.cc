#include "lite/operators/operation.h"

#include "lite/model/limits.h"
#include "lite/model/trimming.h"
#include "lite/operators/quantised.h"
#include "lite/operators/rules.h"

namespace skiff {
namespace {

constexpr size_t kAny = SIZE_MAX;

struct Signature {
  Op op;
  void (*infer)(const Operation&);
  size_t required_inputs;
  size_t most_inputs;
  unsigned deciding_inputs = 0;  // A bit for each input whose elements decide shapes.
};

// In Op's order.
constexpr Signature kSignatures[] = {
    {Op::kUnary, rules::InferUnary, 1, 1},
    {Op::kBinary, rules::InferBinary, 2, 2},
    {Op::kSelect, rules::InferSelect, 3, 3},
    {Op::kCast, rules::InferCast, 1, 1},
    {Op::kConv, rules::InferConv, 2, 4},
    {Op::kConvTranspose, rules::InferConvTranspose, 2, 3},
    {Op::kMatMul, rules::InferMatMul, 2, 4},
    {Op::kPool, rules::InferPool, 1, 1},
    {Op::kResize, rules::InferResize, 1, 4, 0b1110},
    {Op::kGridSample, rules::InferGridSample, 2, 2},
    {Op::kRoiAlign, rules::InferRoiAlign, 3, 3},
    {Op::kRnn, rules::InferRnn, 2, 7},
    {Op::kReduce, rules::InferReduce, 1, 1},
    {Op::kArgReduce, rules::InferArgReduce, 1, 1},
    {Op::kSoftmax, rules::InferSoftmax, 1, 1},
    {Op::kNorm, rules::InferNorm, 1, 3},
    {Op::kTopK, rules::InferTopK, 2, 2, 0b10},
    {Op::kCumSum, rules::InferCumSum, 1, 1},
    {Op::kNms, rules::InferNms, 5, 5},
    {Op::kReshape, rules::InferReshape, 2, 2, 0b10},
    {Op::kTranspose, rules::InferTranspose, 1, 1},
    {Op::kSlice, rules::InferSlice, 4, 4, 0b1110},
    {Op::kConcat, rules::InferConcat, 1, kAny},
    {Op::kPad, rules::InferPad, 2, 3, 0b10},
    {Op::kExpand, rules::InferExpand, 2, 2, 0b10},
    {Op::kGather, rules::InferGather, 2, 2},
    {Op::kScatter, rules::InferScatter, 3, 3},
    {Op::kExtents, rules::InferExtents, 0, kAny},
    {Op::kRange, rules::InferRange, 3, 3, 0b111},
    {Op::kNonZero, rules::InferNonZero, 1, 1},
    {Op::kIf, rules::InferIf, 1, kAny},
    {Op::kWhile, rules::InferWhile, 1, kAny},
    {Op::kCustom, rules::InferCustom, 0, kAny},
};

consteval bool SignaturesFollowOps() {
  int op = 0;
  for (const Signature& signature : kSignatures) {
    if (static_cast<int>(signature.op) != ++op) return false;
  }
  return op == static_cast<int>(Op::MAX);
}
static_assert(SignaturesFollowOps());

// A trimmed build refuses, as it loads them, the models that would need the other rules.
consteval auto KeptSignatures() {
  auto signatures = std::to_array(kSignatures);
  for (Signature& signature : signatures) {
    const bool has_kernels = signature.op < Op::kIf;
    if (has_kernels && !KeepsOp(signature.op)) signature.infer = nullptr;
  }
  return signatures;
}
constexpr auto kKeptSignatures = KeptSignatures();

const Signature& SignatureOf(Op op) { return kKeptSignatures[static_cast<size_t>(op) - 1]; }

size_t SubgraphCount(Op op) { return op == Op::kIf ? 2 : op == Op::kWhile ? 1 : 0; }

void CheckOperands(const Operation& operation) {
  const Signature& signature = SignatureOf(operation.op());
  const size_t count = operation.inputs.size();
  Require(count <= signature.most_inputs, "it has ", count, " inputs; expected at most ",
          signature.most_inputs);
  const bool needs_all = signature.most_inputs == kAny && operation.op() != Op::kCustom;
  const size_t required = std::max(signature.required_inputs, needs_all ? count : 0);
  for (size_t i = 0; i < required; ++i) {
    Require(operation.optional(i) != nullptr, "input ", i, " is missing");
  }
  for (const Tensor* input : operation.inputs) {
    if (input != nullptr) CheckSize(input->shape);
  }
  const size_t outputs = OutputCount(*operation.node);
  Require(operation.outputs.size() == outputs, "it has ", operation.outputs.size(),
          " outputs; expected ", outputs);
}

void ApplyRule(const Operation& operation) {
  const auto rule = SignatureOf(operation.op()).infer;
  if (IsInt8Op(operation) || HasNarrowWeights(operation)) return InferAsFloat(operation, rule);
  rule(operation);
}

}  // namespace

size_t OutputCount(const Node& node) {
  Require(node.subgraphs.size() == SubgraphCount(node.op()), "it has ", node.subgraphs.size(),
          " subgraphs; expected ", SubgraphCount(node.op()));
  switch (node.op()) {
    case Op::kPool:
      return node.attrs<PoolAttrs>().kind == PoolKind::kMaxWithIndex ? 2 : 1;
    case Op::kRnn:
      return node.attrs<RnnAttrs>().cell == Cell::kLstm ? 3 : 2;
    case Op::kTopK:
    case Op::kNms:
      return 2;
    case Op::kIf:
      return node.subgraphs[0].outputs.size();
    case Op::kWhile:
      Require(!node.subgraphs[0].outputs.empty(), "the loop's body gives no condition");
      return node.subgraphs[0].outputs.size() - 1;
    case Op::kCustom:
      Require(!node.attrs<CustomAttrs>().outputs.empty(), "it has no outputs");
      return node.attrs<CustomAttrs>().outputs.size();
    default:
      return 1;
  }
}

bool DecidesShape(Op op, size_t input) {
  return input < 32 && ((SignatureOf(op).deciding_inputs >> input) & 1) != 0;
}

bool SizesItsOutputs(Op op) {
  return op == Op::kNms || op == Op::kNonZero || op == Op::kCustom || SubgraphCount(op) > 0;
}

void InferOutputs(const Operation& operation) {
  CheckOperands(operation);
  ApplyRule(operation);
  for (const Tensor* output : operation.outputs) {
    CheckSize(output->shape);
    // Kernels rely on parameters that suit the type, whatever type a file declares.
    if (output->quantisation != nullptr) {
      CheckQuantisation(*output->quantisation, output->type, output->shape);
    }
  }
}

int64_t CountMacs(const Operation& operation) {
  const auto depth = [&] { return operation.in(1).shape.Product(1, operation.in(1).shape.rank()); };
  switch (operation.op()) {
    case Op::kConv:
      return operation.out().shape.elements() * depth();
    case Op::kConvTranspose: {
      const Shape& x = operation.in().shape;
      return x.Product(0, x.rank() - 1) * operation.in(1).shape.elements();
    }
    case Op::kMatMul:
      return operation.out().shape.elements() * operation.in().shape.back();
    case Op::kRnn:
      return operation.in().shape.elements() * depth();
    default:
      return 0;
  }
}

}  // namespace skiff
