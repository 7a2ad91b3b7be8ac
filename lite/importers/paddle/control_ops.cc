// Branches, loops, and the ops that only pass variables along.
#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

using Exprs = std::vector<Expr>;

Expr AsCondition(Expr x) { return Flat(ops::CastTo(x, DType::kBool)); }

// The scope that `block` leaves, when it starts with `values` in the variables `names`.
Scope RunBlock(const OpContext& op, const Block& block, const Names& names = {},
               const Exprs& values = {}) {
  Require(names.size() == values.size(), "its block takes ", names.size(), " values, but is given ",
          values.size());
  Scope scope(&op.scope());
  for (size_t i = 0; i < names.size(); ++i) scope.Set(names[i], {values[i]});
  scope.Lower(block);
  return scope;
}

// Stands for a variable that nothing has written yet: a tensor of this type, filled with `value`.
Expr Placeholder(Expr value, const TensorType& type) {
  Ints shape;
  for (const int64_t extent : type.shape) shape.push_back(IsKnown(extent) ? extent : 1);
  const Expr scalar = ops::CastTo(ops::ReshapeTo(value, Ints{}), type.element);
  return ops::ExpandTo(scalar, value.builder().Ints(shape));
}

// Exporters fill such a variable with one number, whatever its type and rank will be.
Expr Conform(Expr x, const TensorType& type) {
  const bool differs = x.type() != type.element || x.rank() != type.shape.rank();
  return differs && x.shape().elements() == 1 ? Placeholder(x, type) : x;
}

TensorType TypeOf(Expr x) { return {x.type(), x.shape()}; }

// ---- PIR: blocks have arguments and results ----

Expr Branch(OpContext& op) {
  const auto branch = [&](size_t i) { return RunBlock(op, op.block(i)).Get(op.block(i).results); };
  op.Set("Out",
         ops::Choose(
             AsCondition(op.In("Cond")), [&] { return branch(0); }, [&] { return branch(1); }));
  return {};
}

Expr Loop(OpContext& op) {
  const Block& block = op.block(0);
  Exprs initial = op.List("X");
  Require(block.arguments.size() == initial.size() && block.results.size() == initial.size() + 1,
          "its block does not match its ", initial.size(), " operands");
  for (size_t i = 0; i < initial.size(); ++i) {
    const TensorType* declared = op.scope().Declared(block.arguments[i]);
    if (declared != nullptr) initial[i] = Conform(initial[i], *declared);
  }
  op.Set("Out", ops::Repeat(AsCondition(op.In("Cond")), initial, [&](const Exprs& carried) {
           Exprs results = RunBlock(op, block, block.arguments, carried).Get(block.results);
           results.front() = AsCondition(results.front());
           return results;
         }));
  return {};
}

// Between tensors and a list of them. A list holds no lists, or each op could double it.
Expr Regroup(OpContext& op) {
  const Names& names = op.InputNames("X");
  const Exprs tensors = names.size() == 1 ? op.List("X") : op.scope().Get(names);
  op.Set("Out", tensors.empty() ? Exprs{op.builder().Ints({})} : tensors);
  return {};
}

// ---- The older formats: blocks write the variables around them ----

void SetAll(Scope& scope, const Names& names, const Exprs& values) {
  for (size_t i = 0; i < values.size(); ++i) scope.Set(names[i], {values[i]});
}

// Paddle spells if-else as two of these, and a select_input for each result.
Expr ConditionalBlock(OpContext& op) {
  Require(op.Bool("is_scalar_condition", false), "only scalar conditions are supported");
  const Names& names = op.OutputNames("Out");
  std::vector<TensorType> types;  // Stays empty if the block is known never to run.
  const auto run = [&] {
    const Exprs results = RunBlock(op, op.block(0)).Get(names);
    for (const Expr result : results) types.push_back(TypeOf(result));
    return results;
  };
  const auto skip = [&] {
    Exprs results;
    for (size_t i = 0; i < types.size(); ++i) {
      const Exprs held = op.scope().Find(names[i]);
      results.push_back(held.empty() ? Placeholder(op.builder().Scalar(0), types[i])
                                     : Conform(held.front(), types[i]));
    }
    return results;
  };
  SetAll(op.scope(), names, ops::Choose(AsCondition(op.In("Cond")), run, skip));
  return {};
}

Expr SelectInput(OpContext& op) {
  const Names& names = op.InputNames("X");
  Require(names.size() == 2, "it chooses among ", names.size(), " inputs; expected 2");
  const Expr mask = AsCondition(op.In("Mask"));
  if (mask.constant()) return op.scope().Get(names[op.Bool("Mask", false) ? 1 : 0]);
  Exprs inputs = op.scope().Get(names);
  // Of two types, the placeholder's is the one with the lower rank, or else float64.
  const bool first_yields = inputs[0].rank() != inputs[1].rank()
                                ? inputs[0].rank() < inputs[1].rank()
                                : inputs[0].type() == DType::kF64;
  Expr& yielding = inputs[first_yields ? 0 : 1];
  yielding = Conform(yielding, TypeOf(inputs[first_yields ? 1 : 0]));
  return ops::Choose(
             mask, [&] { return Exprs{inputs[1]}; }, [&] { return Exprs{inputs[0]}; })
      .front();
}

// The types that one trial of a loop's block leaves in the variables `names`.
std::vector<TensorType> TypesAfterBlock(const OpContext& op, const Names& names) {
  GraphBuilder trial(&op.builder());
  Exprs values = op.scope().Get(names);
  for (Expr& value : values) value = trial.Input("", value.type(), value.shape());
  std::vector<TensorType> types;
  for (const Expr value : RunBlock(op, op.block(0), names, values).Get(names))
    types.push_back(TypeOf(value));
  return types;
}

Expr WhileBlock(OpContext& op) {
  const Expr condition = AsCondition(op.In("Condition"));
  Names names;
  for (const std::string& name : op.OutputNames("Out")) {
    if (!op.scope().Find(name).empty()) names.push_back(name);
  }
  const std::vector<TensorType> types = TypesAfterBlock(op, names);
  Exprs initial = op.scope().Get(names);
  for (size_t i = 0; i < names.size(); ++i) initial[i] = Conform(initial[i], types[i]);
  SetAll(op.scope(), names, ops::Repeat(condition, initial, [&](const Exprs& carried) {
           const Scope scope = RunBlock(op, op.block(0), names, carried);
           Exprs results = scope.Get(names);
           results.insert(results.begin(),
                          AsCondition(scope.Get(op.InputNames("Condition").front())));
           return results;
         }));
  return {};
}

// Paddle Lite keeps the ops that it would hand to an NPU in a block.
Expr Inline(OpContext& op) {
  op.scope().Lower(op.block(0));
  return {};
}

// LowerProgram finds the model's inputs and outputs itself.
Expr Nothing(OpContext& /*op*/) { return {}; }

constexpr OpEntry kRows[] = {
    {"feed data fetch builtin.shadow_output", Nothing},
    {"builtin.combine builtin.split", Regroup, "X...", "Out..."},
    {"pd_op.if", Branch, "Cond", "Out..."},
    {"pd_op.while", Loop, "Cond X...", "Out..."},
    {"conditional_block", ConditionalBlock},
    {"select_input", SelectInput, "Mask X..."},
    {"while", WhileBlock},
    {"subgraph", Inline},
};

}  // namespace

OpRows ControlOps() { return kRows; }

}  // namespace skiff::paddle
