#include "lite/optimizer/optimizer.h"

#include "lite/builder/graph_builder.h"
#include "lite/optimizer/exactness.h"
#include "lite/optimizer/passes.h"

namespace skiff {
namespace {

using Pass = void (*)(Graph&);

constexpr Pass kSimplifyingPasses[] = {
    passes::HoistInvariants,
    // Patterns are found first, while they still look as their exporter wrote them.
    passes::SimplifyMovement,
    passes::MergeDuplicates,
    passes::SimplifyArithmetic,
    passes::RecognizeActivations,
    passes::SimplifyArithmetic,
    passes::SimplifyWindows,
    // Some norms only show once the transposes around them are gone, and then let more cancel.
    passes::CancelTransposes,
    passes::RecognizeNorms,
    passes::CancelTransposes,
    passes::AbsorbTransposes,
    passes::ShrinkWork,
    passes::SimplifyWindows,
    passes::SimplifyMovement,
    passes::SimplifyArithmetic,
    // A product can only be split or moved once its bias is part of it, and then exposes more.
    passes::ExposeProducts,
    passes::FoldScales,
    passes::SplitProducts,
    passes::ExposeProducts,
    passes::FoldScales,
    passes::MergeDuplicates,
};

constexpr Pass kSpecialisingPasses[] = {
    passes::LowerToInt8,
    passes::FuseEpilogues,
    passes::WidenLayers,
    passes::PackWeights,
};

void OptimizeGraph(Graph& graph) {
  Simplify(graph);
  for (const Pass pass : kSpecialisingPasses) pass(graph);
  const std::vector<bool> exact = passes::FindExactValues(graph);
  for (Node& node : graph.nodes) {
    for (Graph& subgraph : node.subgraphs) {
      const size_t outputs = subgraph.outputs.size();
      if (passes::HasExactResults(graph, node, exact)) passes::PinOutputs(subgraph);
      OptimizeGraph(subgraph);
      subgraph.outputs.resize(outputs);
      RemoveDeadNodes(subgraph);
    }
  }
}

}  // namespace

void Simplify(Graph& graph) {
  for (const Pass pass : kSimplifyingPasses) pass(graph);
}

Model Optimize(Model model) {
  OptimizeGraph(model.graph);
  return model;
}

}  // namespace skiff
