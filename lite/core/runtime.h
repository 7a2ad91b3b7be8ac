// What a session's main graph and its subgraphs share.
#pragma once

#include <set>

#include "lite/core/session.h"

namespace skiff {

enum class RunState { kIdle, kRunning, kCancelled };

struct Runtime {
  Runtime(SessionOptions session_options, std::shared_ptr<WeightCache> shared_weights)
      : options(std::move(session_options)),
        weights(std::move(shared_weights)),
        pool(options.threads, options.cores) {}

  SessionOptions options;
  std::shared_ptr<WeightCache> weights;
  ThreadPool pool;
  Buffer scratch;                  // Serves one kernel at a time, so it stays in cache.
  std::set<size_t> warned_places;  // Those that have turned down a partition.
  std::atomic<RunState> state = RunState::kIdle;
};

}  // namespace skiff
