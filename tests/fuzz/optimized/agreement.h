// Finds wrong results, which no sanitizer sees.
#pragma once

#include "lite/model/tensor.h"

namespace skiff::fuzz {

// Takes the outputs of a graph that gives every node's, from the CPU and from the host. Ends the
// program if a node got the same inputs in both, and differs by more than rounding explains.
void AbortUnlessAgreed(const Graph& graph, std::span<const Tensor> cpu,
                       std::span<const Tensor> host);

}  // namespace skiff::fuzz
