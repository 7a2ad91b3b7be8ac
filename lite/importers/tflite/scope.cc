#include "lite/importers/tflite/scope.h"

#include "lite/importers/tflite/custom_op.h"
#include "lite/importers/tflite/quantised.h"
#include "lite/model/limits.h"

namespace skiff::tflite {
namespace {

// What they count for in ModelReader::Spend.
constexpr int64_t kOpBytes = 256;
constexpr int64_t kOperandBytes = 32;

// Of an op or a subgraph.
template <class Table>
int64_t OperandBytes(const Table& table) {
  return kOperandBytes * (Count(table.inputs()) + Count(table.outputs()));
}

Results ConvertParts(const OpEntry& entry, const SourceOp& op) {
  if (entry.convert == nullptr) return ConvertCustomOp(entry.name, op);
  const Parts x = entry.kind == OpKind::kMoves ? op.ComplexInput() : Parts();
  if (!x.imaginary) return entry.convert(op);
  Results results = entry.convert(op.WithFirstInput(x.real));
  const Results imaginary = entry.convert(op.WithFirstInput(x.imaginary));
  for (size_t i = 0; i < results.outputs.size(); ++i) {
    results.outputs[i].imaginary = imaginary.outputs[i].real;
  }
  return results;
}

}  // namespace

Scope::Scope(Conversion& conversion, int64_t subgraph, int depth, Calls calls)
    : conversion_(conversion),
      subgraph_(conversion.reader.Subgraph(subgraph)),
      depth_(depth),
      calls_(calls) {
  Require(depth <= kMostNesting, "subgraphs nest more than ", kMostNesting, " deep");
}

std::vector<Expr> Scope::Convert(const std::vector<Expr>& arguments) {
  reader().Spend(OperandBytes(subgraph_));
  const ops::Ints inputs = ToInts(subgraph_.inputs());
  Require(inputs.size() == arguments.size(), "a subgraph is given ", arguments.size(),
          " inputs; expected ", inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) Write(inputs[i], {arguments[i]});

  for (int64_t i = 0; i < Count(subgraph_.operators()); ++i) {
    const schema::Operator& op = *At(subgraph_.operators(), i, "op");
    reader().Spend(kOpBytes + OperandBytes(op) + std::ssize(reader().CustomOptions(op)));
    const std::string op_name = reader().OpName(op);
    const auto known = conversion_.ops.find(op_name);
    const OpEntry entry =
        known != conversion_.ops.end() ? *known->second : OpEntry{op_name.c_str()};
    // Ops have no names, so each takes that of its first output.
    std::string name = Count(op.outputs()) > 0 ? LabelOf(TensorAt(op.outputs()->Get(0))) : "";
    if (name.empty()) name = Str("op_", i);
    builder().SetName(name);
    WithContext(Str("op '", name, "' (", entry.name, ")"), [&] { ConvertOp(entry, op); });
  }

  std::vector<Expr> outputs;
  for (const int64_t index : ToInts(subgraph_.outputs())) outputs.push_back(Real(index));
  return outputs;
}

std::vector<Expr> Scope::Call(int64_t subgraph, const std::vector<Expr>& arguments,
                              Calls calls) const {
  return Scope(conversion_, subgraph, depth_ + 1, std::max(calls, calls_)).Convert(arguments);
}

const schema::Tensor& Scope::TensorAt(int64_t index) const {
  const schema::Tensor& tensor = *At(subgraph_.tensors(), index, "tensor");
  if (const schema::Quantization* grid = tensor.quantization()) {
    reader().Spend(Count(grid->scale()) + Count(grid->zero_point()));
  }
  return tensor;
}

Parts Scope::Read(int64_t index) {
  if (const auto found = values_.find(index); found != values_.end()) return found->second;
  const schema::Tensor& tensor = TensorAt(index);
  Require(!tensor.is_variable(), "tensor '", NameOf(tensor),
          "' is a variable; pass state through the model's inputs and outputs instead");
  Write(index, {builder().Constant(reader().Constant(tensor))});
  return values_[index];
}

Expr Scope::Real(int64_t index) {
  const Parts parts = Read(index);
  Require(!parts.imaginary, "tensor '", NameOf(TensorAt(index)),
          "' is complex; expected its real part, imaginary part or magnitude");
  return parts.real;
}

Expr Scope::Stored(int64_t index) {
  Real(index);
  return stored_.at(index);
}

Expr Scope::ReadState(int64_t index, bool single_step) {
  const schema::Tensor& tensor = TensorAt(index);
  if (!tensor.is_variable() || values_.contains(index)) return Real(index);
  const bool streams = single_step || conversion_.streams_all;
  if (!streams && calls_ == Calls::kOnce && conversion_.zeroed.emplace(&subgraph_, index).second) {
    return {};
  }
  Require(depth_ == 0, "variable '", NameOf(tensor),
          "' has to last from one call of its subgraph to the next; pass the state through the "
          "subgraph's inputs and outputs instead");
  ModelInput input = {LabelOf(tensor), ShapeOf(tensor, true)};
  if (input.name.empty()) input.name = Str("state_", conversion_.streamed.size());
  Write(index, {builder().Input(input.name, TypeOf(tensor), input.declared_shape)});
  conversion_.streamed.push_back({std::move(input), index});
  return Real(index);
}

void Scope::WriteState(int64_t index, Expr x) {
  if (!TensorAt(index).is_variable()) return;
  Write(index, {values_.contains(index) ? ops::ReshapeTo(x, ops::ShapeOf(Real(index))) : x});
}

void Scope::ConvertOp(const OpEntry& entry, const schema::Operator& op) {
  const bool copies = entry.kind != OpKind::kComputes;
  const Results results = ConvertParts(entry, SourceOp(*this, op, copies));
  const ops::Ints outputs = ToInts(op.outputs());
  Require(outputs.size() == results.outputs.size(), "it has ", outputs.size(),
          " outputs; expected ", results.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    Parts result = results.outputs[i];
    if (copies && ChangesMeaning(TensorAt(outputs[0]), TensorAt(outputs[i]))) {
      result.real = StoredElements(TensorAt(outputs[0]), result.real);
    }
    Write(outputs[i], result);
  }
}

void Scope::Write(int64_t index, const Parts& parts) {
  const schema::Tensor& tensor = TensorAt(index);
  if (parts.imaginary) {
    values_[index] = parts;
    return;
  }
  const Expr stored = stored_[index] = StoredElements(tensor, parts.real);
  Require(TypeOf(tensor) == stored.type(), "tensor '", NameOf(tensor), "' is declared as ",
          TypeOf(tensor), ", but is given ", stored.type());
  values_[index] = {OperandValues(tensor, stored)};
}

}  // namespace skiff::tflite
