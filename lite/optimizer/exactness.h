// Which values must keep their last bit, because they go on to be floored, compared or the like.
#pragma once

#include "lite/model/graph.h"

namespace skiff::passes {

// For each value, whether it reaches a discontinuous node through exact arithmetic.
std::vector<bool> FindExactValues(const Graph& graph);

// Whether the outputs of the node's subgraphs do, after the node or in a loop's next round.
bool HasExactResults(const Graph& graph, const Node& node, const std::vector<bool>& exact);

// Makes the outputs exact for passes that see only this graph, by adding their floors as outputs.
void PinOutputs(Graph& graph);

}  // namespace skiff::passes
