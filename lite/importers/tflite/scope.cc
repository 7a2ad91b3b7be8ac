#include "lite/importers/tflite/scope.h"

#include "lite/importers/tflite/custom_op.h"
#include "lite/importers/tflite/quantised.h"
#include "lite/model/limits.h"

namespace skiff::tflite {
namespace {

Results ConvertParts(const OpEntry& entry, const SourceOp& op) {
  if (entry.convert == nullptr) return ConvertCustomOp(entry.name, op);
  if (!entry.moves) return entry.convert(op);
  const Parts x = op.ComplexInput();
  Results results = entry.convert(op.WithFirstInput(x.real));
  if (!x.imaginary) return results;
  const Results imaginary = entry.convert(op.WithFirstInput(x.imaginary));
  for (size_t i = 0; i < results.outputs.size(); ++i) {
    results.outputs[i].imaginary = imaginary.outputs[i].real;
  }
  return results;
}

}  // namespace

Scope::Scope(Conversion& conversion, int64_t subgraph, int depth)
    : conversion_(conversion), subgraph_(conversion.reader.Subgraph(subgraph)), depth_(depth) {
  Require(depth <= kMostNesting, "subgraphs nest more than ", kMostNesting, " deep");
}

std::vector<Expr> Scope::Convert(const std::vector<Expr>& arguments) {
  const ops::Ints inputs = ToInts(subgraph_.inputs());
  Require(inputs.size() == arguments.size(), "a subgraph is given ", arguments.size(),
          " inputs; expected ", inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) Write(inputs[i], {arguments[i]});

  for (int64_t i = 0; i < Count(subgraph_.operators()); ++i) {
    Require(--conversion_.ops_left >= 0, "the subgraphs call each other too often");
    const schema::Operator& op = *At(subgraph_.operators(), i, "op");
    const std::string op_name = reader().OpName(op);
    const auto known = conversion_.ops.find(op_name);
    const OpEntry entry =
        known != conversion_.ops.end() ? *known->second : OpEntry{op_name.c_str()};
    // Ops have no names, so each takes that of its first output.
    std::string name = Count(op.outputs()) > 0 ? NameOf(TensorAt(op.outputs()->Get(0))) : "";
    if (name.empty()) name = Str("op_", i);
    builder().SetName(name);
    WithContext(Str("op '", name, "' (", entry.name, ")"), [&] { ConvertOp(entry, op); });
  }

  std::vector<Expr> outputs;
  for (const int64_t index : ToInts(subgraph_.outputs())) outputs.push_back(Real(index));
  return outputs;
}

std::vector<Expr> Scope::Call(int64_t subgraph, const std::vector<Expr>& arguments) const {
  return Scope(conversion_, subgraph, depth_ + 1).Convert(arguments);
}

const schema::Tensor& Scope::TensorAt(int64_t index) const {
  return *At(subgraph_.tensors(), index, "tensor");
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

void Scope::ConvertOp(const OpEntry& entry, const schema::Operator& op) {
  const Results results = ConvertParts(entry, SourceOp(*this, op));
  const ops::Ints outputs = ToInts(op.outputs());
  Require(outputs.size() == results.outputs.size(), "it has ", outputs.size(),
          " outputs; expected ", results.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) Write(outputs[i], results.outputs[i]);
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
  values_[index] = {RealValues(tensor, stored)};
}

}  // namespace skiff::tflite
