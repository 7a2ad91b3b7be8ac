#include "lite/optimizer/volumes.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace skiff::passes {
namespace {

constexpr double kTypicalExtent = 64;
constexpr double kLargestExtent = 0x1p30;
constexpr double kLargestVolume = 0x1p36;  // Sums of volumes must not overflow.

class Estimator {
 public:
  explicit Estimator(const Graph& graph) : graph_(graph) {
    for (const Node& node : graph.nodes) {
      for (const ValueId id : node.outputs) {
        const Shape& shape = graph.values[id].shape;
        for (int axis = 0; axis < shape.rank(); ++axis) {
          if (IsKnown(shape[axis]) || guesses_.contains(shape[axis])) continue;
          guesses_[shape[axis]] = std::min(Guess(node, shape, axis), kLargestExtent);
        }
      }
    }
  }

  double Volume(const Shape& shape) const {
    double volume = 1;
    for (const int64_t extent : shape) volume *= Size(extent);
    return volume;
  }

 private:
  double Size(int64_t extent) const {
    if (IsKnown(extent)) return static_cast<double>(extent);
    const auto guess = guesses_.find(extent);
    return guess != guesses_.end() ? guess->second : kTypicalExtent;
  }

  double Guess(const Node& node, const Shape& output, int axis) const {
    if (node.input(0) == kAbsent) return kTypicalExtent;
    const Shape& input = graph_.values[node.inputs[0]].shape;
    if (std::find(input.begin(), input.end(), output[axis]) != input.end()) return kTypicalExtent;
    if (node.is<ReshapeAttrs>())
      return kTypicalExtent * Volume(input) / std::max(Volume(output), 1e-9);
    if (input.rank() != output.rank()) return kTypicalExtent;
    const double before = Size(input[axis]);
    switch (node.op()) {
      case Op::kConcat: {
        double sum = 0;
        for (const ValueId id : node.inputs) sum += Size(graph_.values[id].shape[axis]);
        return sum;
      }
      case Op::kConvTranspose:
      case Op::kResize:
        return before * 2;
      case Op::kPad:
        return before + 2;
      case Op::kSlice:
        return before / 2;
      default:
        return input[axis] == 1 ? kTypicalExtent : before;
    }
  }

  const Graph& graph_;
  std::unordered_map<int64_t, double> guesses_;
};

}  // namespace

std::vector<int64_t> EstimateVolumes(const Graph& graph) {
  const Estimator estimator(graph);
  std::vector<int64_t> volumes;
  for (const Value& value : graph.values) {
    volumes.push_back(std::llround(std::min(estimator.Volume(value.shape), kLargestVolume)));
  }
  return volumes;
}

}  // namespace skiff::passes
