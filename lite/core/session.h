// One predictor's state: inputs, outputs, plans and threads. The model is shared and immutable.
// A session may move between threads, but only one may use it at a time.
#pragma once

#include "lite/core/backend.h"

namespace skiff {

inline constexpr int kMostThreads = 256;

struct SessionOptions {
  std::vector<Place> places;  // In priority order. The last must accept every node.
  int threads = 1;
  std::vector<int> cores;  // To run on; empty for any.
  bool profile = false;    // Times each node.
};

class Session {
 public:
  Session(std::shared_ptr<const Model> model, SessionOptions options);
  ~Session();

  // A session with the same options that shares the model and the weights derived from it.
  std::unique_ptr<Session> Clone() const;

  const Model& model() const { return *model_; }

  // The caller sets an input's type and calls Allocate, or sets its shape and points `data` at
  // memory of its own. An input without data is unset.
  Tensor& input(size_t i);

  // Dense, and valid from the end of one run to the start of the next. The index is the graph's,
  // so it may pass the named outputs (see ModelOutput).
  const Tensor& output(size_t i) const;

  // Checks the inputs, plans again if their shapes changed, and runs. After an Error the session
  // works as before.
  void Run();

  // From any thread: ends the run in progress with an Error, before its next node. False if there
  // is none; later runs are never affected.
  bool Cancel();

  // Of the last run: the main graph's nodes in its order, and the bytes of tensors and scratch.
  std::vector<NodeReport> Report() const;
  int64_t working_bytes() const;

 private:
  struct State;

  Session(std::shared_ptr<const Model> model, SessionOptions options,
          std::shared_ptr<WeightCache> weights);
  void CheckInputs() const;

  std::shared_ptr<const Model> model_;
  std::unique_ptr<State> state_;
};

}  // namespace skiff
