// Seeded whole graphs, spelt as importers spell them, with inputs to run them on.
#pragma once

#include "lite/model/tensor.h"

namespace skiff {

using Feed = std::vector<Tensor>;  // One for each input.

struct RandomGraph {
  Model model;
  std::vector<Feed> feeds;  // Where extents are dynamic, they differ from one to the next.
};

// The graph is well conditioned: rounding moves no output by more than a small multiple of itself,
// and never moves an int8 value or a comparison to another step.
RandomGraph MakeRandomGraph(unsigned seed);

}  // namespace skiff
