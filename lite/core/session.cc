#include "lite/core/session.h"

#include "lite/core/denormals.h"
#include "lite/core/executor.h"
#include "lite/model/limits.h"

namespace skiff {
namespace {

// Spans the time in which a run can be cancelled.
class Cancellable {
 public:
  explicit Cancellable(std::atomic<RunState>& state) : state_(state) {
    state_ = RunState::kRunning;
  }
  ~Cancellable() { state_ = RunState::kIdle; }

 private:
  std::atomic<RunState>& state_;
};

}  // namespace

struct Session::State {
  State(const Graph& graph, SessionOptions options, std::shared_ptr<WeightCache> weights)
      : runtime(std::move(options), std::move(weights)), executor(graph, runtime) {}

  Runtime runtime;
  Executor executor;
};

Session::Session(std::shared_ptr<const Model> model, SessionOptions options)
    : Session(std::move(model), std::move(options), std::make_shared<WeightCache>()) {}

Session::Session(std::shared_ptr<const Model> model, SessionOptions options,
                 std::shared_ptr<WeightCache> weights)
    : model_(std::move(model)) {
  Require(options.threads >= 1 && options.threads <= kMostThreads, "cannot run on ",
          options.threads, " threads; expected 1 to ", kMostThreads);
  state_ = std::make_unique<State>(model_->graph, std::move(options), std::move(weights));
}

Session::~Session() = default;

std::unique_ptr<Session> Session::Clone() const {
  const Runtime& runtime = state_->runtime;
  return std::unique_ptr<Session>(new Session(model_, runtime.options, runtime.weights));
}

Tensor& Session::input(size_t i) { return state_->executor.input(i); }

const Tensor& Session::output(size_t i) const { return state_->executor.output(i); }

void Session::CheckInputs() const {
  const Graph& graph = model_->graph;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const std::string& name = model_->inputs[i].name;
    const Value& expected = graph.values[graph.inputs[i]];
    const Tensor& given = state_->executor.input(i);
    Require(given.data != nullptr, "input ", i, " ('", name, "') is not set");
    Require(given.type == expected.type && MayEqual(given.shape, expected.shape), "input ", i,
            " ('", name, "') is ", given, "; expected ", expected.type, expected.shape);
    WithContext(name, [&] { CheckSize(given.shape); });
  }
}

void Session::Run() {
  CheckInputs();
  try {
    const Cancellable cancellable(state_->runtime.state);
    const FlushDenormals flush;
    const ThreadPool::Run run(state_->runtime.pool);
    state_->executor.Run();
  } catch (const Error& error) {
    std::vector<std::string> inputs;
    for (size_t i = 0; i < model_->inputs.size(); ++i) {
      const auto& [name, declared] = model_->inputs[i];
      inputs.push_back(Str("input '", name, "' as ", input(i)));
      if (!MayEqual(declared, input(i).shape)) inputs.back() += Str(" (declared ", declared, ")");
    }
    Fail("the model cannot run", inputs.empty() ? "" : " with ", Join(inputs), ": ", error.what());
  }
}

bool Session::Cancel() {
  RunState found = RunState::kRunning;
  state_->runtime.state.compare_exchange_strong(found, RunState::kCancelled);
  return found != RunState::kIdle;
}

std::vector<NodeReport> Session::Report() const { return state_->executor.Report(); }

int64_t Session::working_bytes() const {
  return state_->executor.working_bytes() + static_cast<int64_t>(state_->runtime.scratch.size());
}

}  // namespace skiff
