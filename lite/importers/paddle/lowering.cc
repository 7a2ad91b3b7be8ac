#include "lite/importers/paddle/lowering.h"

#include <algorithm>

#include "lite/importers/import.h"
#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

// Attributes that change an op's result in ways that no lowering follows. Most are fusions that
// Paddle's own predictor makes for one device.
constexpr std::string_view kRefusedAttributes[] = {
    "fuse_activation",   "fuse_brelu",        "fuse_relu_before_depthwise_conv",
    "fuse_with_relu",    "fused_reshape_Out", "fuse_residual_connection",
    "fused_reshape_X",   "fused_reshape_Y",   "fused_transpose_Out",
    "fused_transpose_X", "fused_transpose_Y", "padding_weights"};

// A loop's block is lowered a few times to learn its types, which multiplies as loops nest.
constexpr int kMostPasses = 1024;

void LowerOp(const SourceOp& source, Scope& scope) {
  const OpEntry& entry = *FindOp(source.type);
  const std::string_view first_result = entry.results.substr(0, entry.results.find_first_of(" ."));
  OpContext op(source, scope);
  const Names& written = op.OutputNames(first_result);
  const std::string name =
      Str(op.type(), "/", written.empty() ? "" : written.front()).substr(0, kLongestName);
  scope.builder().SetName(name);
  WithContext(Str("op '", name, "'"), [&] {
    for (const std::string_view key : kRefusedAttributes) op.RequireUnset(key);
    if (const Expr result = entry.lower(op)) op.Set(first_result, result);
  });
}

struct Port {
  int64_t column;
  std::string name;
  std::string variable;
};

// The model's inputs or outputs, in order.
std::vector<Port> FindPorts(Scope& scope, bool inputs) {
  std::vector<Port> ports;
  for (const SourceOp& source : scope.program().blocks.front().ops) {
    const OpContext op(source, scope);
    if (inputs ? op.type() != "feed" && op.type() != "data" : op.type() != "fetch") continue;
    const Names& variables = inputs ? op.OutputNames("Out") : op.InputNames("X");
    Require(variables.size() == 1, "op ", op.type(), " has ", variables.size(),
            " variables; expected 1");
    ports.push_back(
        {op.Int("col", std::ssize(ports)), op.Text("name", variables[0]), variables[0]});
  }
  std::stable_sort(ports.begin(), ports.end(),
                   [](const Port& a, const Port& b) { return a.column < b.column; });
  return ports;
}

void AddInputs(Scope& scope, InputExtents extents, Model& model) {
  for (const Port& port : FindPorts(scope, true)) {
    const TensorType* declared = scope.Declared(port.variable);
    Require(declared != nullptr, "input '", port.name, "' is not a tensor of a supported type");
    const Shape shape = extents == InputExtents::kDeclared
                            ? declared->shape
                            : Shape::Filled(declared->shape.rank(), kUnknown);
    scope.Set(port.variable, {scope.builder().Input(port.name, declared->element, shape)});
    model.inputs.push_back({port.name, declared->shape});
  }
}

}  // namespace

Scope::Scope(const Program& program, GraphBuilder& builder)
    : program_(&program),
      anchor_(builder.Scalar(0)),
      passes_(std::make_shared<std::unordered_map<const Block*, int>>()) {
  for (const auto& [name, weight] : program.weights) {
    Value named = weight;
    named.name = name.substr(0, kLongestName);
    Set(name, {builder.Constant(std::move(named))});
  }
}

Scope::Scope(const Scope* parent)
    : program_(parent->program_),
      parent_(parent),
      anchor_(parent->anchor_),
      passes_(parent->passes_) {}

std::vector<Expr> Scope::Find(const std::string& name) const {
  if (const auto found = variables_.find(name); found != variables_.end()) return found->second;
  return parent_ != nullptr ? parent_->Find(name) : std::vector<Expr>();
}

Expr Scope::Get(const std::string& name) const {
  const std::vector<Expr> tensors = Find(name);
  Require(tensors.size() == 1, "variable '", name, "' holds ", tensors.size(),
          " tensors; expected 1");
  return tensors.front();
}

std::vector<Expr> Scope::Get(const Names& names) const {
  std::vector<Expr> tensors;
  for (const std::string& name : names) tensors.push_back(Get(name));
  return tensors;
}

void Scope::Set(const std::string& name, std::vector<Expr> tensors) {
  variables_[name] = std::move(tensors);
}

const TensorType* Scope::Declared(const std::string& name) const {
  const auto found = program_->declared.find(name);
  return found != program_->declared.end() ? &found->second : nullptr;
}

Expr Scope::Lod(Expr rows) const {
  const auto found = lods_.find(rows.id());
  return found != lods_.end() ? found->second : Expr();
}

void Scope::Lower(const Block& block) {
  Require(++(*passes_)[&block] <= kMostPasses,
          "the loops nest too deep: their types are not settled after ", kMostPasses,
          " passes over a block");
  for (const SourceOp& op : block.ops) LowerOp(op, *this);
}

Model LowerProgram(const Program& program, InputExtents extents, const Names& kept) {
  GraphBuilder builder;
  Scope scope(program, builder);
  const std::vector<Port> ports = FindPorts(scope, false);
  Require(!ports.empty(),
          "the program has no outputs, so it was not saved for inference; export "
          "it with paddle.jit.save or paddle.static.save_inference_model");
  Model model;
  AddInputs(scope, extents, model);
  scope.Lower(program.blocks.front());

  std::vector<Expr> outputs;
  for (const Port& port : ports) {
    outputs.push_back(scope.Get(port.variable));
    model.outputs.push_back({port.name});
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    if (const Expr counts = scope.Lod(outputs[i])) {
      model.outputs[i].lod_counts = static_cast<int>(outputs.size());
      outputs.push_back(counts);
    }
  }
  for (const std::string& name : kept) {
    RequireKeepable(scope.Find(name).size() == 1, name);
    model.kept.push_back({name, static_cast<int>(outputs.size())});
    outputs.push_back(scope.Get(name));
  }
  model.graph = builder.Finish(outputs);
  return model;
}

}  // namespace skiff::paddle
