#include "lite/api/python/runner.h"

#include <atomic>
#include <cstring>

#include "lite/core/loop_hook.h"
#include "lite/utils/error.h"

namespace skiff {
namespace {

// A smaller output is copied in well under a microsecond, and then stays in the cache.
constexpr int64_t kLeastBytesToHandOver = 16 << 10;

Result CopyOf(const Tensor& tensor) {
  auto elements = std::make_shared<Buffer>(tensor.bytes());
  std::memcpy(elements->data(), tensor.data, elements->size());
  return {tensor.type, tensor.shape, std::move(elements)};
}

// Whether the tensor has memory of its own, which no other output of the graph looks into.
bool StandsAlone(const Tensor& tensor, const Session& session) {
  const std::span memory = tensor.storage.bytes();
  int users = 0;
  for (size_t i = 0; i < session.model().graph.outputs.size(); ++i) {
    const std::byte* data = session.output(i).as<std::byte>();
    users += !std::less()(data, memory.data()) && std::less()(data, memory.data() + memory.size());
  }
  return tensor.data == memory.data() && users == 1;
}

}  // namespace

Runner::Runner(std::shared_ptr<PredictorState> state) : model_(state->session->model()) {
  Start(std::move(state));
}

void Runner::Start(std::shared_ptr<PredictorState> state) {
  work_.reset(new Work{std::move(state), std::vector<Spares>(model_.outputs.size())});
}

// The thread whose turn it is may be in a loop that never ends.
std::unique_lock<std::timed_mutex> Runner::WaitForTurn() {
  std::unique_lock lock(work_->mutex, std::try_to_lock);
  while (!lock && !lock.try_lock_for(std::chrono::milliseconds(50))) CallLoopHook();
  return lock;
}

std::vector<Result> Runner::Run(std::span<const Argument> arguments) {
  const auto turn = WaitForTurn();
  PredictorState& state = *work_->state;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto& [type, shape, elements] = arguments[i];
    state.inputs[i].Borrow(type, {shape.begin(), shape.end()}, elements);
  }
  state.Run();
  std::vector<Result> results;
  results.reserve(state.outputs.size());
  for (size_t i = 0; i < state.outputs.size(); ++i) results.push_back(Take(i));
  return results;
}

// Hands a large output's memory to the caller, and gives the session other memory in its place.
// That is allowed because kernels and views read their pointers anew in each run.
Result Runner::Take(size_t output) {
  const Session& session = *work_->state->session;
  auto& tensor = const_cast<Tensor&>(session.output(output));
  if (tensor.bytes() < kLeastBytesToHandOver || !StandsAlone(tensor, session)) {
    return CopyOf(tensor);
  }
  auto& [older, newer] = work_->spares[output];
  if (newer.use_count() != 1) std::swap(older, newer);
  if (newer.use_count() != 1) newer = std::make_shared<Buffer>();
  // Pairs with the release of the spare's last holder, which may be another thread.
  std::atomic_thread_fence(std::memory_order_acquire);
  newer->Resize(tensor.bytes());
  std::swap(*newer, tensor.storage);
  tensor.data = tensor.storage.data();
  return {tensor.type, tensor.shape, newer};
}

Result Runner::Kept(const std::string& name) {
  const auto turn = WaitForTurn();
  for (const OutputPort& port : work_->state->kept) {
    if (port.name() != name) continue;
    port.Read(port.tensor().type);
    return CopyOf(port.tensor());
  }
  Fail("the tensor '", name, "' was not kept; load the source model with keep=[...], or convert ",
       "it with --keep_tensors");
}

Port::Lod Runner::Lod(int64_t output) {
  const auto turn = WaitForTurn();
  return work_->state->output(output).lod();
}

void Runner::Shrink() {
  const auto turn = WaitForTurn();
  work_->state->Shrink();
  std::ranges::fill(work_->spares, Spares());
}

void Runner::Restart() {
  auto clone = std::make_shared<PredictorState>(work_->state->session->Clone());
  // Destroying the old predictor would wait for its threads.
  static_cast<void>(work_.release());
  Start(std::move(clone));
}

}  // namespace skiff
