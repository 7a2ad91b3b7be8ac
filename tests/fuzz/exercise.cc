#include "tests/fuzz/exercise.h"

#include <algorithm>
#include <future>

#include "lite/api/model_io.h"
#include "lite/core/session.h"
#include "lite/kernels/cpu/cpu_backend.h"
#include "lite/kernels/host/host_backend.h"
#include "lite/model/limits.h"
#include "lite/model/model_file.h"
#include "lite/model/weight_layout.h"
#include "lite/optimizer/writer.h"
#include "lite/utils/log.h"
#include "lite/utils/memory_limit.h"

namespace skiff::fuzz {
namespace {

// A valid model may ask for hours of work. These keep a trial short.
constexpr uint64_t kMemoryLimit = 64 << 20;
constexpr int64_t kMostTrialElements = 1 << 16;
constexpr int64_t kMostTrialMacs = 1 << 22;
constexpr std::chrono::milliseconds kLoopTime(20);

// Sees each node before the other Places do, and ends a run that is too large.
class Bouncer final : public Backend {
 public:
  std::string name() const override { return "bouncer"; }
  std::span<const KernelEntry> kernels() const override { return {}; }

  const KernelEntry* Choose(const Operation& operation) const override {
    const auto small = [](const Tensor* tensor) {
      return tensor->shape.elements() <= kMostTrialElements;
    };
    Require(std::ranges::all_of(operation.outputs, small) && CountMacs(operation) <= kMostTrialMacs,
            "it is too large for a trial");
    return nullptr;
  }
};

void Configure() {
  SetMemoryLimit(kMemoryLimit);
  SetLogSink([](Severity /*severity*/, const std::string& /*message*/) {});
}

// Small numbers serve as indices, counts and conditions too.
void Fill(Tensor& input, const Shape& shape) {
  CheckSize(shape);
  Require(shape.elements() <= kMostTrialElements, "an input is too large for a trial");
  input.Allocate(shape);
  VisitType(input.type, [&]<class T>(T /*zero*/) {
    int i = 0;
    for (T& element : input.elements<T>()) element = static_cast<T>(static_cast<float>(++i % 3));
  });
}

void SetInputs(Session& session, int64_t open_extent) {
  const Model& model = session.model();
  for (size_t i = 0; i < model.inputs.size(); ++i) {
    Shape shape = model.graph.values[model.graph.inputs[i]].shape;
    const Shape& declared = model.inputs[i].declared_shape;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (IsKnown(shape[axis])) continue;
      const bool hinted = declared.rank() == shape.rank() && IsKnown(declared[axis]);
      shape[axis] = hinted ? declared[axis] : open_extent;
    }
    Fill(session.input(i), shape);
  }
}

void RunUntilCancelled(Session& session) {
  const auto nests = [](const Node& node) { return !node.subgraphs.empty(); };
  if (std::ranges::none_of(session.model().graph.nodes, nests)) return session.Run();
  std::future run = std::async(std::launch::async, [&] { session.Run(); });
  while (run.wait_for(kLoopTime) == std::future_status::timeout) session.Cancel();
  run.get();
}

void Run(const Model& model, std::vector<Place> places) {
  static const auto host = MakeHostBackend();
  places.insert(places.begin(), {"bouncer", std::make_shared<Bouncer>()});
  places.push_back({"host", host});
  Session session(std::make_shared<Model>(model), {.places = std::move(places)});
  for (const int64_t open_extent : {4, 1}) {
    try {
      SetInputs(session, open_extent);
      RunUntilCancelled(session);
      Tensor copy;
      for (size_t i = 0; i < model.graph.outputs.size(); ++i) copy.CopyFrom(session.output(i));
    } catch (const Error&) {
      // The session must work all the same.
    }
  }
}

// The sanitizer cannot see a step from one tensor of an arena or a file into the next.
void GiveEachTensorItsOwnMemory(Graph& graph) {
  for (Value& value : graph.values) {
    if (!value.constant()) continue;
    value.data = CopyBytes(value.data.get(), StoredBytes(value.type, value.shape, value.layout));
  }
  for (const Node& node : graph.nodes) {
    graph.outputs.insert(graph.outputs.end(), node.outputs.begin(), node.outputs.end());
  }
}

Model Parse(Bytes file) {
  return ParseOptimizedModel(CopyBytes(file.data(), file.size()), file.size());
}

void RunEverywhere(Model model) {
  static const std::vector<std::string> isas = AvailableCpuIsas();
  const Place cpu = {"cpu", MakeCpuBackend(isas[model.graph.values.size() % isas.size()])};
  try {
    Run(model, {cpu});
    GiveEachTensorItsOwnMemory(model.graph);
    Run(model, {cpu});
    Run(model, {});
  } catch (const Error&) {
  }
}

}  // namespace

void RunOptimized(Bytes file) {
  Configure();
  try {
    RunEverywhere(Parse(file));
  } catch (const Error&) {
  }
}

void RunSource(Bytes model, std::optional<Bytes> params) {
  Configure();
  if (IsOptimizedModel(model)) return;
  Buffer file;
  try {
    file = SerializeModel(
        LoadModel(CopyBytes(model.data(), model.size()), model.size(), {.params = params}));
  } catch (const Error&) {
    return;
  }
  // A file that opt writes and the predictor refuses is a finding.
  const size_t size = file.size();
  RunEverywhere(ParseOptimizedModel(std::move(file).Share(), size));
}

}  // namespace skiff::fuzz
