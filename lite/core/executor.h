// Runs one graph.
//
// Nodes that depend only on constants and shapes run early, while planning. The others form
// segments: a segment ends where the shapes that follow depend on data. Each is planned when the
// run reaches it, if what it reads has changed. A run that plans nothing allocates nothing.
#pragma once

#include "lite/core/memory_plan.h"
#include "lite/core/schedule.h"

namespace skiff {

class Executor {
 public:
  Executor(const Graph& graph, Runtime& runtime);

  // The caller gives each input its type, shape and dense data before a run.
  Tensor& input(size_t i) { return tensors_[graph_.inputs[i]]; }
  // No output shares memory with an input or a constant.
  const Tensor& output(size_t i) const { return *outputs_[i]; }

  void Run();

  std::vector<NodeReport> Report() const;
  int64_t working_bytes() const;

 private:
  // A tensor that a segment reads from before it, as it was when the segment was planned.
  struct Premise {
    const Tensor* tensor;
    bool decides_shapes;
    Shape shape;
    std::vector<std::byte> elements;  // Only if it decides shapes.

    bool Holds() const;
    void Renew();
  };

  struct Segment {
    std::vector<Step*> steps;
    Tasks early_tasks;
    Tasks tasks;  // Those that run each time.
    std::vector<Premise> premises;
    TensorSet kept;  // Read by later segments, or by the caller.
    MemoryPlan memory;
  };

  void DivideIntoSegments();
  void Plan(Segment& segment);
  void GrowArena(uint64_t needed);
  void RunEarly(const Step& step, std::unique_ptr<Task>& task);

  const Graph& graph_;
  Runtime& runtime_;
  std::vector<Tensor> tensors_;
  std::vector<Step> steps_;
  std::vector<Segment> segments_;
  TensorSet early_results_;
  std::vector<const Tensor*> outputs_;
  // For an output that no run writes, the copy that the caller sees.
  std::vector<std::unique_ptr<Tensor>> output_copies_;
  Buffer arena_;
  bool planned_ = false;  // Whether the last run reached its end.
};

}  // namespace skiff
