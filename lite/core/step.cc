#include "lite/core/step.h"

#include <algorithm>

#include "lite/utils/log.h"

namespace skiff {
namespace {

bool IsEmpty(const Tensor* tensor) { return tensor != nullptr && tensor->shape.elements() == 0; }

// Such a node goes to the last Place, and no other backend sees it, so that no tuned kernel has to
// think of empty tensors. A custom op has only its plugin.
bool IsOnEmptyTensors(const Operation& op) {
  if (op.op() == Op::kCustom || !op.node->subgraphs.empty()) return false;
  return std::ranges::any_of(op.inputs, IsEmpty) ||
         (!SizesItsOutputs(op.op()) && std::ranges::all_of(op.outputs, IsEmpty));
}

// To the shape rules, some huge negative numbers stand for unknown extents (dim.h).
void RequireKnownExtents(const Operation& op) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Tensor* input = op.inputs[i];
    if (input == nullptr || input->type != DType::kI64 || !DecidesShape(op.op(), i)) continue;
    for (const int64_t number : input->elements<int64_t>()) {
      Require(IsKnown(number), "its input ", i, " holds ", number, ", which is out of range");
    }
  }
}

}  // namespace

void Step::Reshape() {
  WithContext(*operation_.node, [&] {
    RequireKnownExtents(operation_);
    InferOutputs(operation_);
    idle_ = !SizesItsOutputs(operation_.op()) && std::ranges::all_of(operation_.outputs, IsEmpty);
    Place();
  });
}

void Step::Decline(const std::string& reason) {
  const std::string& name = runtime_->options.places[place_].name;
  if (runtime_->warned_places.insert(place_).second) {
    Warn("'", name, "' cannot take all of its nodes, so the next Place takes over: ", reason);
  }
  declined_ = Report().refusals;
  declined_.push_back(Str(name, ": ", reason));
}

void Step::Place() {
  const std::vector<skiff::Place>& places = runtime_->options.places;
  if (!operation_.node->subgraphs.empty()) {
    place_ = places.size() - 1;
    return;
  }
  const bool custom = operation_.op() == Op::kCustom;
  const bool empty = IsOnEmptyTensors(operation_);
  for (size_t place = empty ? places.size() - 1 : declined_.size(); place < places.size();
       ++place) {
    const Backend& candidate = *places[place].backend;
    const KernelEntry* entry =
        early_ && !custom && candidate.is_device() ? nullptr : candidate.Choose(operation_);
    if (entry == nullptr) continue;
    if (DebugEnabled(DebugOption::kPrintPlacement) && (entry != entry_ || place != place_)) {
      Log(Severity::kInfo, Str(*operation_.node, " runs on ", places[place].name, " as ",
                               candidate.KernelName(*entry)));
    }
    entry_ = entry;
    place_ = place;
    return;
  }
  Require(custom, "no Place has a kernel for it");
  Fail("no Place takes the custom op '", operation_.attrs<CustomAttrs>().name,
       "'; load the plugin that has it");
}

std::string Step::ExplainRefusal(const Backend& backend) const {
  if (early_ && backend.is_device()) return "it runs once for each shape";
  return IsOnEmptyTensors(operation_) ? "a tensor is empty" : backend.ExplainRefusal(operation_);
}

NodeReport Step::Report() const {
  const std::vector<skiff::Place>& places = runtime_->options.places;
  NodeReport report{.name = operation_.node->name,
                    .op = ToString(operation_.op()),
                    .place = places[place_].name,
                    .kernel = backend().KernelName(
                        entry_ != nullptr ? *entry_ : KernelEntry{operation_.op(), "subgraph"}),
                    .macs = CountMacs(operation_)};
  report.refusals = declined_;
  for (const auto& [name, earlier] : std::span(places).first(place_).subspan(declined_.size())) {
    report.refusals.push_back(Str(name, ": ", ExplainRefusal(*earlier)));
  }
  for (const Tensor* output : operation_.outputs) report.output_shapes.push_back(output->shape);
  return report;
}

}  // namespace skiff
