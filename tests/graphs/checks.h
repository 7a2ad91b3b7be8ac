// Runs random graphs in several ways, and compares the results.
#pragma once

#include <functional>
#include <set>

#include "tests/graphs/random_graph.h"
#include "tests/support/tensors.h"

namespace skiff {

// Winograd's transforms and long sums lose the most. See Mismatch.
inline constexpr float kGraphTolerance = 1e-4f;

// Calls `check` for the first `count` seeds, or for those of SKIFF_TEST_SEEDS=FIRST-LAST. An Error
// is a failure, which comes with the seed and the graph.
void ForEachGraph(unsigned count, const std::function<void(const RandomGraph&)>& check);

bool UsesDefaultSeeds();

// Optimizes the model, writes it as a file and reads that.
Model OptimizedThroughFile(const Model& model);

// The outputs for each feed; none for an empty feed that the model cannot take.
using Results = std::vector<std::vector<Tensor>>;

// Host kernels share no memory, and each feed gets a session without history.
Results RunOnHostKernels(const Model& model, std::span<const Feed> feeds);

// One way to run a model.
struct Setting {
  std::string name;
  std::shared_ptr<const Backend> backend;  // What it declines runs on host kernels.
  int threads = 1;
  bool fresh = false;                        // Whether each feed gets a session of its own.
  std::set<std::string>* kernels = nullptr;  // Gathers the names of those that ran.
};

// An Error unless the outputs match the expected ones, and the inputs are left as they were.
Results RunAndCompare(const Model& model, const Setting& setting, std::span<const Feed> feeds,
                      const Results& expected, float tolerance);

}  // namespace skiff
