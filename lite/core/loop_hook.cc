#include "lite/core/loop_hook.h"

#include <atomic>

namespace skiff {
namespace {

constinit std::atomic<LoopHook> current_hook = nullptr;

}  // namespace

void SetLoopHook(LoopHook hook) { current_hook = hook; }

void CallLoopHook() {
  if (const LoopHook hook = current_hook.load(std::memory_order_relaxed)) hook();
}

}  // namespace skiff
