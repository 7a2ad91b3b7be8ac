#include "lite/optimizer/exactness.h"

#include <algorithm>

namespace skiff::passes {
namespace {

// Whether the smallest change in a float input can change the output by a whole step.
// Quantising does not count: runtimes differ there by a step as it is.
bool IsDiscontinuous(const Graph& graph, const Node& node) {
  switch (node.op()) {
    case Op::kUnary: {
      const UnaryKind kind = node.attrs<UnaryAttrs>().fn.kind();
      return kind == UnaryKind::kSign || (kind >= UnaryKind::kFloor && kind <= UnaryKind::kRound);
    }
    case Op::kBinary: {
      const BinaryKind kind = node.attrs<BinaryAttrs>().kind;
      return (kind >= BinaryKind::kFloorDiv && kind <= BinaryKind::kFmod) ||
             kind >= BinaryKind::kEqual;
    }
    case Op::kCast:
      return !IsFloat(node.attrs<CastAttrs>().to) && !graph.values[node.outputs[0]].quantised();
    case Op::kRange:
    case Op::kNonZero:
      return true;
    default:
      return !node.subgraphs.empty();
  }
}

// Such an op rounds differently in every runtime, so no model can rely on its last bit.
bool RoundsFreely(Op op) {
  return (op >= Op::kConv && op <= Op::kRnn) || op == Op::kSoftmax || op == Op::kNorm;
}

bool AnyExactFloat(const Graph& graph, std::span<const ValueId> ids,
                   const std::vector<bool>& exact) {
  return std::ranges::any_of(
      ids, [&](ValueId id) { return exact[id] && IsFloat(graph.values[id].type); });
}

}  // namespace

std::vector<bool> FindExactValues(const Graph& graph) {
  std::vector<bool> exact(graph.values.size());
  for (size_t index = graph.nodes.size(); index-- > 0;) {
    const Node& node = graph.nodes[index];
    if (node.is<ExtentsAttrs>()) continue;
    const bool needed =
        std::ranges::any_of(node.outputs, [&](ValueId id) -> bool { return exact[id]; });
    const bool all = IsDiscontinuous(graph, node) || (needed && !RoundsFreely(node.op()));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool decides_shape = node.is<ResizeAttrs>() && i > 0;
      if (node.inputs[i] != kAbsent && (all || decides_shape)) exact[node.inputs[i]] = true;
    }
  }
  return exact;
}

bool HasExactResults(const Graph& graph, const Node& node, const std::vector<bool>& exact) {
  if (AnyExactFloat(graph, node.outputs, exact)) return true;
  if (!node.is<WhileAttrs>()) return false;
  const Graph& body = node.subgraphs[0];
  const std::span carried = std::span(body.inputs).first(node.attrs<WhileAttrs>().carried);
  return AnyExactFloat(body, carried, FindExactValues(body));
}

void PinOutputs(Graph& graph) {
  for (const ValueId id : std::vector(graph.outputs)) {
    const Value output = graph.values[id];
    if (!IsFloat(output.type) || output.constant()) continue;
    const auto floored = static_cast<ValueId>(graph.values.size());
    graph.values.push_back(output);
    graph.nodes.push_back({.attributes = MakeAttributes(UnaryAttrs{.fn = Fn(UnaryKind::kFloor)}),
                           .inputs = {id},
                           .outputs = {floored}});
    graph.outputs.push_back(floored);
  }
}

}  // namespace skiff::passes
