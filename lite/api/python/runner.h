// A predictor as Python needs it: any thread may call it, it survives a fork, and its results
// belong to the caller. It knows nothing of Python, so all of it runs without the GIL.
#pragma once

#include <array>
#include <mutex>

#include "lite/api/predictor_state.h"

namespace skiff {

struct Argument {
  DType type;
  Shape shape;
  std::span<const std::byte> elements;
};

struct Result {
  DType type;
  Shape shape;
  std::shared_ptr<Buffer> elements;
};

class Runner {
 public:
  explicit Runner(std::shared_ptr<PredictorState> state);

  const Model& model() const { return model_; }

  // Takes an argument for each input.
  std::vector<Result> Run(std::span<const Argument> arguments);

  // Of the last run.
  Result Kept(const std::string& name);
  Port::Lod Lod(int64_t output);

  void Shrink();

  // These two do not wait for a run.
  std::shared_ptr<PredictorState> Clone() const { return work_->state->Clone(); }
  bool Cancel() { return work_->state->Cancel(); }

  // For the child of a fork, which has neither the predictor's threads nor the mutex's holder.
  void Restart();

 private:
  // Two, since a loop's variable still holds one result while the next is computed.
  using Spares = std::array<std::shared_ptr<Buffer>, 2>;

  struct Work {
    std::shared_ptr<PredictorState> state;
    std::vector<Spares> spares;  // For each output, the buffers that results have or had.
    std::timed_mutex mutex;
  };

  void Start(std::shared_ptr<PredictorState> state);
  std::unique_lock<std::timed_mutex> WaitForTurn();
  Result Take(size_t output);

  const Model& model_;
  std::unique_ptr<Work> work_;
};

}  // namespace skiff
