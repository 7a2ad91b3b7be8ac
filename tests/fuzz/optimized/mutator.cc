#include "tests/fuzz/optimized/mutator.h"

#include <algorithm>
#include <cstring>

#include "lite/model/weight_layout.h"
#include "lite/operators/operation.h"
#include "tests/fuzz/optimized/tweaks.h"

namespace skiff::fuzz {
namespace {

constexpr int64_t kMostConstantBytes = 16 << 10;

int64_t BytesOf(const Value& value) { return StoredBytes(value.type, value.shape, value.layout); }

// Gives a constant whose type, shape or layout has changed as many bytes as it now needs.
void Refill(Value& value, const Value& old) {
  if (!value.constant()) return;
  Require(value.shape.known() && value.type <= DType::MAX &&
              (value.layout == Layout::kPlain || value.shape.rank() > 0),
          "the constant has no size");
  const int64_t bytes = BytesOf(value);
  const int64_t had = BytesOf(old);
  Require(bytes >= 0 && bytes <= kMostConstantBytes, "the constant is too large");
  Buffer elements(bytes);
  for (int64_t i = 0; i < bytes; ++i) {
    elements.data()[i] = had > 0 ? old.data.get()[i % had] : std::byte{0};
  }
  value.data = std::move(elements).Share();
}

// Declares what each node gives. A node that breaks a rule ends this with an Error.
void Redeclare(Graph& graph) {
  // The rules rely on the reader for these.
  for (const Value& value : graph.values) {
    Require(value.type <= DType::MAX, "there is no such type");
    if (value.quantised()) CheckQuantisation(*value.quantisation, value.type, value.shape);
  }
  std::vector<Tensor> tensors(graph.values.begin(), graph.values.end());
  for (Node& node : graph.nodes) {
    for (Graph& subgraph : node.subgraphs) Redeclare(subgraph);
    Operation op = {&node};
    for (const ValueId id : node.inputs)
      op.inputs.push_back(id == kAbsent ? nullptr : &tensors[id]);
    for (const ValueId id : node.outputs) op.outputs.push_back(&tensors[id]);
    InferOutputs(op);
    for (const ValueId id : node.outputs) {
      graph.values[id].type = tensors[id].type;
      graph.values[id].shape = tensors[id].shape;
    }
  }
}

void NameInputs(Model& model) {
  model.inputs.clear();
  for (const ValueId id : model.graph.inputs) {
    model.inputs.push_back({"", model.graph.values[id].shape});
  }
}

class Mutator : public Tweaker {
 public:
  using Tweaker::Tweaker;

  void Change(Graph& graph) {
    if (graph.nodes.empty() || graph.values.empty()) return;
    Node& node = AnyOf(graph.nodes);
    if (!node.subgraphs.empty() && Chance()) return Change(AnyOf(node.subgraphs));
    const ValueId operand = node.inputs.empty() || Chance(4) ? kAbsent : AnyOf(node.inputs);
    Value& value = operand != kAbsent ? graph.values[operand] : AnyOf(graph.values);
    switch (Between(0, 15)) {
      case 0:
      case 1:
      case 2:
        return ReplaceExtent(graph, value);
      case 3:
        return ChangeForm(value);
      case 4:
        return ReplaceType(graph, value.type);
      case 5:
        return ChangeGrid(value);
      case 6:
        return Rewire(graph, node);
      case 7:
        return ToggleConstant(graph, static_cast<ValueId>(&value - graph.values.data()));
      case 8:
      case 9:
      case 10:
        return value.constant() ? ChangeElement(value) : Tweak(node.attributes);
      default:
        return Tweak(node.attributes);
    }
  }

 private:
  int64_t AnyExtent(int64_t extent) {
    Tweak(extent);
    return extent >= 0 ? extent : OneOf<int64_t>({0, 1, kUnknown});
  }

  // Wherever it occurs, so that what agreed still does.
  void ReplaceExtent(Graph& graph, Value& sample) {
    if (sample.shape.rank() == 0) return;
    const int64_t from = AnyOf(sample.shape);
    const int64_t to = AnyExtent(from);
    for (Value& value : graph.values) {
      const Value old = value;
      std::ranges::replace(value.shape, from, to);
      if (value.shape == old.shape) continue;
      Refill(value, old);
      FitGrid(value);
    }
    for (Node& node : graph.nodes) {
      if (auto* conv = node.attributes.AskConv()) FitFilter(*conv, from, to);
      if (auto* conv = node.attributes.AskConvTranspose()) FitFilter(*conv, from, to);
    }
  }

  template <class Attrs>
  static void FitFilter(Attrs& attrs, int64_t from, int64_t to) {
    if (attrs.groups == from && from > 1) attrs.groups = static_cast<int>(to);
    for (WindowAxis& axis : attrs.window) {
      if (axis.size() != from) continue;
      axis = {static_cast<int>(to), axis.stride(), axis.dilation(), axis.pad_before(),
              axis.pad_after()};
    }
  }

  // A constant with several scales needs one for each channel.
  static void FitGrid(Value& value) {
    if (!value.constant() || !value.quantised() || value.quantisation->per_tensor()) return;
    Quantisation grid = *value.quantisation;
    if (grid.axis < 0 || grid.axis >= value.shape.rank()) return;
    const auto channels = std::clamp<int64_t>(value.shape[grid.axis], 1, kMostConstantBytes);
    grid.scales.resize(channels, 0.01f);
    grid.zero_points.resize(channels);
    value.quantisation = Share(std::move(grid));
  }

  void ChangeForm(Value& value) {
    const Value old = value;
    const int rank = value.shape.rank();
    if (Chance(4)) {
      TweakOne(value.type, value.layout);
    } else if (rank > 0 && !Chance(3)) {
      int64_t& extent = AnyOf(value.shape);
      extent = AnyExtent(extent);
    } else {
      const int axis = Between(0, rank);
      value.shape = old.shape.Axes(0, axis);
      const bool grows = axis == rank || Chance();
      if (grows) value.shape.push_back(Between(1, 2));
      value.shape.Append(old.shape.Axes(grows ? axis : axis + 1, rank));
    }
    Refill(value, old);
  }

  void ReplaceType(Graph& graph, DType from) {
    const auto to = static_cast<DType>(Between(0, static_cast<int>(DType::MAX)));
    for (Value& value : graph.values) {
      if (value.type != from) continue;
      const Value old = value;
      value.type = to;
      Refill(value, old);
    }
  }

  void ChangeGrid(Value& value) {
    if (value.quantisation != nullptr && Chance(6)) return value.quantisation.reset();
    Quantisation grid = value.quantisation ? *value.quantisation : Quantisation{{0.05f}, {0}};
    if (value.quantisation != nullptr) TweakOne(grid.scales, grid.zero_points, grid.axis);
    if (!IsInteger(value.type) && !value.constant()) value.type = DType::kI8;
    value.quantisation = Share(std::move(grid));
  }

  void ChangeElement(Value& value) {
    const auto size = static_cast<int>(SizeOf(value.type));
    const auto count = static_cast<int>(BytesOf(value) / size);
    if (count == 0) return;
    value.data = CopyBytes(value.data.get(), BytesOf(value));
    auto* element = const_cast<std::byte*>(value.data.get()) + Between(0, count - 1) * size;
    if (value.type == DType::kF32) return Tweak(*reinterpret_cast<float*>(element));
    int64_t number = 0;
    std::memcpy(&number, element, size);
    Tweak(number);
    std::memcpy(element, &number, size);
  }

  void Rewire(Graph& graph, Node& node) {
    const ValueId id = Between(kAbsent, static_cast<int>(graph.values.size()) - 1);
    if (Chance(4) && id != kAbsent) {
      graph.outputs.push_back(id);
    } else if (node.inputs.empty() || Chance(4)) {
      node.inputs.push_back(id);
    } else if (Chance(4)) {
      node.inputs.pop_back();
    } else {
      AnyOf(node.inputs) = id;
    }
  }

  static void ToggleConstant(Graph& graph, ValueId id) {
    Value& value = graph.values[id];
    if (value.constant()) {
      value = {.type = value.type, .shape = value.shape};
      graph.inputs.push_back(id);
    } else if (std::erase(graph.inputs, id) > 0) {
      const Value ones = {.type = DType::kU8, .shape = {4}, .data = CopyBytes("\1\0\0\x3f", 4)};
      value.data = ones.data;
      Refill(value, ones);
    }
  }
};

}  // namespace

void Mutate(Model& model, unsigned seed) {
  Mutator mutator(seed);
  const size_t inputs = model.graph.inputs.size();
  do {
    mutator.Change(model.graph);
  } while (mutator.Chance(4));
  if (model.graph.inputs.size() != inputs) NameInputs(model);
  if (!mutator.Chance(8)) Redeclare(model.graph);
}

void Splice(Model& model, const Model& more) {
  Graph& graph = model.graph;
  Require(!graph.outputs.empty() && !more.graph.inputs.empty(), "there is nothing to join");
  const ValueId link = graph.outputs[0];
  const auto first = static_cast<ValueId>(graph.values.size());
  const auto renumber = [&](std::vector<ValueId> ids) {
    for (ValueId& id : ids)
      id = id == more.graph.inputs[0] ? link : id == kAbsent ? id : first + id;
    return ids;
  };
  graph.values.insert(graph.values.end(), more.graph.values.begin(), more.graph.values.end());
  for (const ValueId id : renumber(more.graph.inputs)) {
    if (id != link) graph.inputs.push_back(id);
  }
  for (Node node : more.graph.nodes) {
    node.inputs = renumber(node.inputs);
    node.outputs = renumber(node.outputs);
    graph.nodes.push_back(std::move(node));
  }
  graph.outputs = renumber(more.graph.outputs);
  model.outputs = more.outputs;
  model.kept = more.kept;
  NameInputs(model);
  Redeclare(graph);
}

}  // namespace skiff::fuzz
