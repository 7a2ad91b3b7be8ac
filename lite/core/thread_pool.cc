#include "lite/core/thread_pool.h"

#include <exception>

#include "lite/core/denormals.h"
#include "lite/utils/error.h"

namespace skiff {
namespace {

// Some tens of microseconds. Yielding then keeps more threads than cores from starving each other.
constexpr int kSpinsPerYield = 1024;

constexpr uint64_t kOneFromEnd = uint64_t{1} << 32;

uint32_t First(uint64_t range) { return static_cast<uint32_t>(range); }
uint32_t End(uint64_t range) { return static_cast<uint32_t>(range >> 32); }

void RelaxCore() {
#if defined(__x86_64__) || defined(__i386__)
  asm volatile("pause");
#elif defined(__arm__) || defined(__aarch64__)
  asm volatile("yield");
#endif
}

template <class Condition>
bool SpinFor(const Condition& condition) {
  for (int spin = 0; spin < kSpinsPerYield; ++spin) {
    if (condition()) return true;
    RelaxCore();
  }
  std::this_thread::yield();
  return false;
}

// Binding is a wish: a container may forbid these cores, and the work runs all the same.
void BindCallerTo(const cpu_set_t& cores) { sched_setaffinity(0, sizeof(cores), &cores); }

}  // namespace

ThreadPool::ThreadPool(int threads, const std::vector<int>& cores) : shares_(threads) {
  if (!cores.empty()) {
    CPU_ZERO(&cores_.emplace());
    for (const int core : cores) CPU_SET(core, &*cores_);
  }
  try {
    for (int thread = 1; thread < threads; ++thread) {
      workers_.emplace_back([this, thread] { Serve(thread); });
    }
  } catch (const std::exception& error) {
    Stop();
    Fail("cannot start ", threads, " threads: ", error.what());
  }
}

ThreadPool::~ThreadPool() { Stop(); }

void ThreadPool::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    awake_ = false;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

ThreadPool::Run::Run(ThreadPool& pool) : pool_(pool) {
  if (!pool_.cores_) return;
  sched_getaffinity(0, sizeof(caller_cores_), &caller_cores_);
  BindCallerTo(*pool_.cores_);
}

ThreadPool::Run::~Run() {
  pool_.awake_.store(false, std::memory_order_relaxed);
  if (pool_.cores_) BindCallerTo(caller_cores_);
}

void ThreadPool::Dispatch(int64_t count, const void* task, Invoke invoke) {
  unfinished_.store(static_cast<uint32_t>(count), std::memory_order_relaxed);
  for (int thread = threads() - 1; thread >= 0; --thread) {
    Share& share = shares_[thread];
    share.task = task;
    share.invoke = invoke;
    const uint64_t first = CeilDiv(count * thread, threads());
    const uint64_t end = CeilDiv(count * (thread + 1), threads());
    share.range.store(first + end * kOneFromEnd, std::memory_order_release);
  }
  if (!awake_.load(std::memory_order_relaxed)) {
    {
      const std::lock_guard lock(mutex_);
      awake_ = true;
    }
    wake_.notify_all();
  }
  Help(0);
  while (!SpinFor([&] { return unfinished_.load(std::memory_order_acquire) == 0; })) {
  }
}

void ThreadPool::Help(int thread) {
  for (int step = 0; step < threads(); ++step) {
    // The owner works from the front of a share, and helpers from the back.
    const bool own = step == 0;
    Share& share = shares_[(thread + step) % threads()];
    uint32_t finished = 0;
    uint64_t range = share.range.load(std::memory_order_relaxed);
    while (First(range) < End(range)) {
      const uint64_t rest = own ? range + 1 : range - kOneFromEnd;
      if (!share.range.compare_exchange_weak(range, rest, std::memory_order_acquire)) continue;
      share.invoke(share.task, own ? First(range) : End(rest), thread);
      ++finished;
      range = rest;
    }
    if (finished > 0) unfinished_.fetch_sub(finished, std::memory_order_release);
  }
}

void ThreadPool::Serve(int thread) {
  const FlushDenormals flush;
  if (cores_) BindCallerTo(*cores_);
  const auto has_work = [&] {
    const uint64_t range = shares_[thread].range.load(std::memory_order_relaxed);
    return First(range) < End(range);
  };
  while (true) {
    {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return stopping_ || awake_; });
      if (stopping_) return;
    }
    while (true) {
      if (SpinFor(has_work)) {
        Help(thread);
      } else if (!awake_.load(std::memory_order_relaxed)) {
        break;
      }
    }
  }
}

}  // namespace skiff
