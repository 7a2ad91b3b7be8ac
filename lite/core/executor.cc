#include "lite/core/executor.h"

#include <algorithm>
#include <array>
#include <utility>

#include "lite/utils/log.h"

namespace skiff {
namespace {

constexpr int kBeforeAll = -1;

// When a value comes into being.
struct Origin {
  int segment = kBeforeAll;
  bool early = false;
};

std::span<const std::byte> BytesOf(const Tensor& tensor) {
  return {tensor.as<std::byte>(), static_cast<size_t>(tensor.bytes())};
}

bool RunsEarly(const Node& node, const std::vector<Origin>& origins) {
  const auto is_early = [&](ValueId id) { return id == kAbsent || origins[id].early; };
  return node.is<ExtentsAttrs>() || std::ranges::all_of(node.inputs, is_early);
}

bool ShapeWaitsForData(const Node& node, const std::vector<Origin>& origins, int segment) {
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i] == kAbsent || !DecidesShape(node.op(), i)) continue;
    const Origin& origin = origins[node.inputs[i]];
    if (!origin.early && origin.segment == segment) return true;
  }
  return false;
}

// Extents follow the inputs, but other nodes and the caller rely on the graph's types and ranks.
void RequireDeclaredOutputs(const Operation& op, const Graph& graph) {
  for (size_t i = 0; i < op.outputs.size(); ++i) {
    const Value& declared = graph.values[op.node->outputs[i]];
    Require(op.out(i).type == declared.type && op.out(i).shape.rank() == declared.shape.rank(),
            *op.node, " gives ", op.out(i), "; the model declares ", declared.type, declared.shape);
  }
}

void StopIfCancelled(const Runtime& runtime) {
  Require(runtime.state.load(std::memory_order_relaxed) != RunState::kCancelled,
          "the run was cancelled");
}

}  // namespace

bool Executor::Premise::Holds() const {
  return tensor->shape == shape &&
         (!decides_shapes || std::ranges::equal(BytesOf(*tensor), elements));
}

void Executor::Premise::Renew() {
  shape = tensor->shape;
  if (decides_shapes) elements.assign(BytesOf(*tensor).begin(), BytesOf(*tensor).end());
}

Executor::Executor(const Graph& graph, Runtime& runtime)
    : graph_(graph), runtime_(runtime), tensors_(graph.values.begin(), graph.values.end()) {
  const auto tensors_of = [&](const std::vector<ValueId>& ids) {
    std::vector<Tensor*> tensors;
    for (const ValueId id : ids) tensors.push_back(id == kAbsent ? nullptr : &tensors_[id]);
    return tensors;
  };
  steps_.reserve(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    steps_.emplace_back(Operation{&node, tensors_of(node.inputs), tensors_of(node.outputs)},
                        runtime);
  }
  DivideIntoSegments();
}

void Executor::DivideIntoSegments() {
  std::vector<Origin> origins;
  for (const Value& value : graph_.values) origins.push_back({kBeforeAll, value.constant()});
  bool open = false;
  for (Step& step : steps_) {
    const Node& node = *step.operation().node;
    if (!open || ShapeWaitsForData(node, origins, static_cast<int>(segments_.size()) - 1)) {
      segments_.emplace_back();
    }
    const int current = static_cast<int>(segments_.size()) - 1;
    Segment& segment = segments_.back();
    const bool early = RunsEarly(node, origins);
    segment.steps.push_back(&step);
    step.set_early(early);
    if (early) {
      segment.early_tasks.emplace_back();
      early_results_.insert(step.operation().outputs.begin(), step.operation().outputs.end());
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const ValueId id = node.inputs[i];
      if (id == kAbsent || origins[id].early || origins[id].segment == current) continue;
      segment.premises.push_back({&tensors_[id], DecidesShape(node.op(), i)});
      if (origins[id].segment != kBeforeAll && !node.is<ExtentsAttrs>()) {
        segments_[origins[id].segment].kept.insert(&tensors_[id]);
      }
    }
    for (const ValueId id : node.outputs) origins[id] = {current, early};
    open = early || !SizesItsOutputs(node.op());
  }
  for (const ValueId id : graph_.outputs) {
    const bool written = !origins[id].early && origins[id].segment != kBeforeAll;
    if (written) segments_[origins[id].segment].kept.insert(&tensors_[id]);
    output_copies_.push_back(written ? nullptr : std::make_unique<Tensor>());
    outputs_.push_back(written ? &tensors_[id] : output_copies_.back().get());
  }
}

void Executor::RunEarly(const Step& step, std::unique_ptr<Task>& task) {
  if (!task || !task->Serves(std::array{&step}, false)) {
    task = std::make_unique<Task>(step, runtime_);
  }
  if (!SizesItsOutputs(step.operation().op())) {
    for (Tensor* output : step.operation().outputs) output->Allocate(output->shape);
  }
  task->Prepare();
  task->Run();
}

// New pages are slow at first, so an arena that has to grow again gets room to spare.
void Executor::GrowArena(uint64_t needed) {
  if (needed < arena_.size()) return;
  try {
    arena_.Resize(needed > arena_.size() && arena_.size() > 0 ? needed + needed / 4 : needed);
  } catch (const Error&) {
    arena_.Resize(needed);
  }
}

void Executor::Plan(Segment& segment) {
  std::vector<const Step*> late_steps;
  auto early_task = segment.early_tasks.begin();
  for (Step* step : segment.steps) {
    StopIfCancelled(runtime_);
    step->Reshape();
    RequireDeclaredOutputs(step->operation(), graph_);
    if (step->early()) {
      RunEarly(*step, *early_task++);
    } else {
      late_steps.push_back(step);
    }
  }
  segment.tasks =
      Schedule(late_steps, segment.kept, early_results_, std::move(segment.tasks), runtime_);
  std::vector<PlannedOperation> late;
  for (const auto& task : segment.tasks) late.push_back({&task->operation(), task->traits()});
  segment.memory = MemoryPlan(late, segment.kept);
  GrowArena(segment.memory.arena_bytes());
  bool refused = false;
  for (const auto& task : segment.tasks) {
    const std::optional<std::string> reason = task->Prepare();
    if (!reason) continue;
    for (const Step* step : task->steps()) steps_[step - steps_.data()].Decline(*reason);
    refused = true;
  }
  if (refused) return Plan(segment);
  for (Premise& premise : segment.premises) premise.Renew();
  LogVerbose("planned ", late_steps.size(), " nodes in an arena of ", segment.memory.arena_bytes(),
             " bytes");
}

void Executor::Run() {
  StopIfCancelled(runtime_);  // A loop's body may have no nodes.
  // A failed run leaves no plan, since a failed allocation costs the old buffer too.
  bool stale = !std::exchange(planned_, false);
  for (Segment& segment : segments_) {
    // Later segments may have used this one's early results, so they are planned again with it.
    stale = stale || !std::ranges::all_of(segment.premises, &Premise::Holds);
    if (stale) Plan(segment);
    segment.memory.Bind(arena_.data());
    for (const auto& task : segment.tasks) {
      StopIfCancelled(runtime_);
      task->Run();
    }
  }
  planned_ = true;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (output_copies_[i]) output_copies_[i]->CopyFrom(tensors_[graph_.outputs[i]]);
  }
}

std::vector<NodeReport> Executor::Report() const {
  if (!planned_) return {};
  std::vector<NodeReport> reports(steps_.size());
  for (const Segment& segment : segments_) {
    for (const Tasks* tasks : {&segment.early_tasks, &segment.tasks}) {
      for (const auto& task : *tasks) {
        auto step = task->steps().begin();
        for (NodeReport& report : task->Report())
          reports[*step++ - steps_.data()] = std::move(report);
      }
    }
  }
  return reports;
}

int64_t Executor::working_bytes() const {
  size_t bytes = arena_.size();
  for (const Tensor& tensor : tensors_) bytes += tensor.storage.size();
  return static_cast<int64_t>(bytes);
}

}  // namespace skiff
