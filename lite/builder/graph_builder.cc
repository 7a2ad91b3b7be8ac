#include "lite/builder/graph_builder.h"

#include <algorithm>
#include <atomic>

#include "lite/builder/folding.h"
#include "lite/builder/inheritance.h"
#include "lite/builder/tracking.h"
#include "lite/model/limits.h"
#include "lite/operators/quantised.h"

namespace skiff {
namespace {

// Unique across builders, since a pass carries symbols from one graph into the next.
int64_t NewSymbol() {
  static constinit std::atomic<int64_t> count = 0;
  return Symbol('n', {++count});
}

Value ConstantOf(Tensor tensor, const SharedQuantisation& quantisation) {
  return {.type = tensor.type,
          .shape = tensor.shape,
          .data = std::move(tensor.storage).Share(),
          .quantisation = quantisation};
}

}  // namespace

GraphBuilder& Expr::builder() const {
  Require(builder_ != nullptr, "a required input is missing");
  GraphBuilder* innermost = builder_;
  while (innermost->open_child_ != nullptr) innermost = innermost->open_child_;
  return *innermost;
}

const Value& Expr::stored() const {
  Require(builder_ != nullptr, "a required input is missing");
  return builder_->graph_.values[id_];
}

int Expr::Axis(int64_t axis) const {
  Require(axis >= -rank() && axis < rank(), "shape ", stored().shape, " has no axis ", axis);
  return static_cast<int>(axis < 0 ? axis + rank() : axis);
}

std::optional<std::vector<int64_t>> Expr::TrackedInts() const {
  if (IsFloat(type())) return std::nullopt;
  if (constant()) return WidenIntegers(Tensor(stored()));
  const auto found = builder_->tracked_.find(id_);
  if (found == builder_->tracked_.end()) return std::nullopt;
  return found->second;
}

GraphBuilder::GraphBuilder() : budget_(std::make_shared<Budget>()) {}

GraphBuilder::GraphBuilder(GraphBuilder* parent)
    : budget_(parent->budget_), name_(parent->name_), parent_(parent) {
  int depth = 0;
  for (const GraphBuilder* outer = parent; outer != nullptr; outer = outer->parent_) ++depth;
  Require(depth <= kMostNesting, "subgraphs nest more than ", kMostNesting, " deep");
  parent_->open_child_ = this;
}

GraphBuilder::~GraphBuilder() {
  if (parent_ != nullptr && parent_->open_child_ == this) parent_->open_child_ = nullptr;
}

Expr GraphBuilder::AddValue(Value value) {
  const auto id = static_cast<ValueId>(graph_.values.size());
  if (value.name.empty()) value.name = name_;
  CheckSize(value.shape);
  for (int axis = 0; axis < value.shape.rank(); ++axis) {
    int64_t& extent = value.shape[axis];
    if (extent == kUnknown) extent = NewSymbol();
    if (!IsKnown(extent)) symbols_.try_emplace(extent, Location{id, axis});
    Require(extent >= 0 || !IsKnown(extent), "'", value.name, "' has the shape ", value.shape);
  }
  budget_->SpendOnRecord(sizeof value + value.name.size());
  if (value.constant()) budget_->Earn(value);
  graph_.values.push_back(std::move(value));
  producers_.push_back(-1);
  return {this, id};
}

Expr GraphBuilder::Input(const std::string& name, DType type, const Shape& shape,
                         SharedQuantisation quantisation) {
  const Expr input = AddValue(
      {.name = name, .type = type, .shape = shape, .quantisation = std::move(quantisation)});
  graph_.inputs.push_back(input.id());
  return input;
}

Expr GraphBuilder::Constant(Value value) {
  Require(value.shape.known(), "a constant has the shape ", value.shape);
  if (!value.constant()) {
    Require(value.shape.elements() == 0, "a constant of shape ", value.shape, " has no elements");
    value.data = Buffer(0).Share();
  }
  return AddValue(std::move(value));
}

Expr GraphBuilder::CopyConstant(DType type, const Shape& shape, const void* data, size_t bytes) {
  Value value{.type = type, .shape = shape};
  Require(Tensor(value).bytes() == static_cast<int64_t>(bytes), "a constant ", type, shape,
          " holds ", bytes, " bytes");
  value.data = CopyBytes(data, bytes);
  return Constant(std::move(value));
}

Expr GraphBuilder::Scalar(double value, DType type) {
  const Expr wide = Constant<double>({}, {value});
  return type == DType::kF64 ? wide : Add(CastAttrs{.to = type}, {wide});
}

std::optional<std::pair<Expr, int>> GraphBuilder::Locate(int64_t symbol) {
  if (const auto found = symbols_.find(symbol); found != symbols_.end()) {
    return std::pair(Expr(this, found->second.value), found->second.axis);
  }
  return parent_ != nullptr ? parent_->Locate(symbol) : std::nullopt;
}

Expr GraphBuilder::Ints(const std::vector<int64_t>& items) {
  if (std::all_of(items.begin(), items.end(), IsKnown)) return Constant({std::ssize(items)}, items);
  ExtentsAttrs attrs;
  std::vector<Expr> sources;
  for (const int64_t item : items) {
    if (IsKnown(item)) {
      attrs.items.emplace_back(-1, item);
      continue;
    }
    const auto location = Locate(item);
    Require(location.has_value(), "it needs an extent that is not known until the model runs");
    attrs.items.emplace_back(static_cast<int32_t>(sources.size()), location->second);
    sources.push_back(location->first);
  }
  return Add(std::move(attrs), std::move(sources));
}

Expr GraphBuilder::Local(Expr x) {
  if (!x || x.builder_ == this) return x;
  if (x.constant()) return AddValue(x.value());
  Require(parent_ != nullptr, "'", x.stored().name, "' is used outside the subgraph that made it");
  const Expr outer = parent_->Local(x);
  budget_->SpendWork(std::ssize(captures_));
  const auto known = std::find(captures_.begin(), captures_.end(), outer);
  if (known != captures_.end()) return {this, capture_inputs_[known - captures_.begin()]};
  const Expr inner = AddValue(outer.value());
  if (auto items = outer.TrackedInts()) tracked_[inner.id()] = *std::move(items);
  captures_.push_back(outer);
  capture_inputs_.push_back(inner.id());
  return inner;
}

Expr GraphBuilder::AsShapeInput(Expr x) {
  if (x.type() == DType::kI32) x = Add(CastAttrs{.to = DType::kI64}, {x});
  const Node* producer = Producer(x);
  if (x.type() != DType::kI64 || producer == nullptr || producer->is<ExtentsAttrs>()) return x;
  const auto items = x.TrackedInts();
  const auto at_hand = [&](int64_t item) { return IsKnown(item) || Locate(item).has_value(); };
  if (!items || x.rank() > 1 || !std::all_of(items->begin(), items->end(), at_hand)) return x;
  return Ints(*items);
}

std::optional<std::vector<int64_t>> GraphBuilder::Track(const Operation& operation) {
  const auto elements_of = [&](size_t input) {
    return Expr(this, operation.node->inputs[input]).TrackedInts();
  };
  const auto is_extent = [&](int64_t item) { return Locate(item).has_value(); };
  return TrackElements(operation, {elements_of, is_extent});
}

std::vector<Expr> GraphBuilder::Append(Node node, const std::vector<Tensor>& outputs,
                                       const SharedQuantisation& quantisation) {
  Require(std::ssize(graph_.nodes) < kMostNodes, "the graph is past the limit of ", kMostNodes,
          " nodes");
  std::vector<Expr> results;
  for (const Tensor& output : outputs) {
    // Only a constant has use for a note of its grid.
    const SharedQuantisation carried = IsInteger(output.type) ? quantisation : nullptr;
    results.push_back(
        AddValue({.type = output.type, .shape = output.shape, .quantisation = carried}));
    node.outputs.push_back(results.back().id());
    producers_.back() = static_cast<int>(graph_.nodes.size());
  }
  graph_.nodes.push_back(std::move(node));
  return results;
}

std::vector<Expr> GraphBuilder::AddNode(OpUnion attributes, std::vector<Expr> inputs,
                                        std::vector<Graph> subgraphs,
                                        SharedQuantisation quantisation) {
  if (open_child_ != nullptr) {
    return open_child_->AddNode(std::move(attributes), std::move(inputs), std::move(subgraphs),
                                std::move(quantisation));
  }
  Node node{.name = name_, .attributes = std::move(attributes), .subgraphs = std::move(subgraphs)};
  budget_->SpendOnRecord(sizeof node + name_.size() + inputs.size() * sizeof(Expr));
  while (!inputs.empty() && !inputs.back()) inputs.pop_back();
  std::vector<Tensor> arguments(inputs.size());
  std::vector<Tensor> outputs(OutputCount(node));
  Operation operation{&node};
  for (size_t i = 0; i < inputs.size(); ++i) {
    Expr& input = inputs[i] = Local(inputs[i]);
    if (input && DecidesShape(node.op(), i)) input = AsShapeInput(input);
    if (input) arguments[i] = Tensor(input.stored());
    const auto tracked = tracked_.find(input.id());
    if (DecidesShape(node.op(), i) && tracked != tracked_.end()) {
      arguments[i].data = tracked->second.data();
    }
    node.inputs.push_back(input.id());
    operation.inputs.push_back(input ? &arguments[i] : nullptr);
  }
  for (Tensor& output : outputs) operation.outputs.push_back(&output);
  if (MovesElements(node.op())) quantisation = nullptr;
  if (quantisation != nullptr) outputs[0].quantisation = quantisation.get();
  InferOutputs(operation);
  if (quantisation == nullptr && !inputs.empty() && inputs[0]) {
    quantisation = InheritedQuantisation(operation, inputs[0].quantisation());
  }

  if (node.is<ReshapeAttrs>()) {
    if (SurelyEqual(outputs[0].shape, arguments[0].shape)) return {inputs[0]};
    if (inputs[0].constant() && inputs[1].constant()) {
      return {Constant({.type = outputs[0].type,
                        .shape = outputs[0].shape,
                        .data = inputs[0].stored().data,
                        .quantisation = quantisation})};
    }
  }
  if (TryToFold(operation, *budget_)) {
    std::vector<Expr> results;
    for (Tensor& output : outputs)
      results.push_back(Constant(ConstantOf(std::move(output), quantisation)));
    return results;
  }
  auto items = quantisation != nullptr ? std::nullopt : Track(operation);
  if (items && std::all_of(items->begin(), items->end(), IsKnown)) {
    const Expr wide = Constant(outputs[0].shape, *items);
    return {Add(CastAttrs{.to = outputs[0].type}, {wide})};
  }
  const std::vector<Expr> results = Append(std::move(node), outputs, quantisation);
  if (items) tracked_[results[0].id()] = *std::move(items);
  return results;
}

const Node* GraphBuilder::Producer(Expr x) const {
  if (x.builder_ != this || producers_[x.id()] < 0) return nullptr;
  return &graph_.nodes[producers_[x.id()]];
}

Graph GraphBuilder::Finish(const std::vector<Expr>& outputs) {
  std::vector<ValueId> output_ids;
  for (const Expr output : outputs) {
    Require(static_cast<bool>(output), "a graph's output is missing");
    output_ids.push_back(Local(output).id());
  }
  Graph graph = graph_;
  graph.inputs.insert(graph.inputs.end(), capture_inputs_.begin(), capture_inputs_.end());
  graph.outputs = std::move(output_ids);
  RemoveDeadNodes(graph);
  if (parent_ != nullptr) parent_->open_child_ = nullptr;
  return graph;
}

}  // namespace skiff
