#include <numeric>
#include <unordered_map>

#include "lite/builder/graph_builder.h"
#include "lite/model/weight_layout.h"
#include "lite/optimizer/passes.h"

namespace skiff::passes {
namespace {

// Exporters repeat scalars and shapes for each use. Larger constants are equal only if shared.
constexpr int64_t kMostComparedBytes = 256;

template <class T>
void Append(std::string& key, const T* items, size_t count) {
  key.append(reinterpret_cast<const char*>(&count), sizeof(count));
  key.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

void AppendQuantisation(std::string& key, const Value& value) {
  if (value.quantisation == nullptr) return;
  const auto& [scales, zero_points, axis] = *value.quantisation;
  Append(key, scales.data(), scales.size());
  Append(key, zero_points.data(), zero_points.size());
  Append(key, &axis, 1);
}

std::string ConstantKey(const Value& value) {
  std::string key = {static_cast<char>(value.type), static_cast<char>(value.layout)};
  Append(key, value.shape.begin(), value.shape.rank());
  const std::byte* data = value.data.get();
  const int64_t bytes = StoredBytes(value.type, value.shape, value.layout);
  bytes <= kMostComparedBytes ? Append(key, data, bytes) : Append(key, &data, 1);
  AppendQuantisation(key, value);
  return key;
}

std::string NodeKey(const Graph& graph, const Node& node,
                    flatbuffers::FlatBufferBuilder& attributes) {
  std::string key = {static_cast<char>(node.op())};
  Append(key, node.inputs.data(), node.inputs.size());
  attributes.Clear();
  attributes.Finish(node.attributes.Pack(attributes));
  Append(key, attributes.GetBufferPointer(), attributes.GetSize());
  AppendQuantisation(key, graph.values[node.outputs[0]]);
  return key;
}

}  // namespace

void MergeDuplicates(Graph& graph) {
  std::vector<ValueId> originals(graph.values.size());
  std::iota(originals.begin(), originals.end(), 0);
  const auto redirect = [&](std::vector<ValueId>& ids) {
    for (ValueId& id : ids) id = id == kAbsent ? id : originals[id];
  };

  std::unordered_map<std::string, ValueId> constants;
  for (ValueId& id : originals) {
    if (!graph.values[id].constant()) continue;
    id = constants.try_emplace(ConstantKey(graph.values[id]), id).first->second;
  }

  std::unordered_map<std::string, const Node*> nodes;
  flatbuffers::FlatBufferBuilder attributes;
  attributes.ForceDefaults(true);  // Or else -0 would be taken for the default of 0.
  for (Node& node : graph.nodes) {
    redirect(node.inputs);
    // A plugin's op may keep state or draw random numbers.
    if (!node.subgraphs.empty() || node.is<CustomAttrs>()) continue;
    const Node* original = nodes.try_emplace(NodeKey(graph, node, attributes), &node).first->second;
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      originals[node.outputs[i]] = original->outputs[i];
    }
  }
  redirect(graph.outputs);
  RemoveDeadNodes(graph);
}

}  // namespace skiff::passes
