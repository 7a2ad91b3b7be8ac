// Threads and memory: the pool, the arena, and the plan that shares memory between tensors.
#include <atomic>
#include <ctime>
#include <utility>

#include "lite/builder/ops.h"
#include "lite/core/arena_layout.h"
#include "lite/kernels/cpu/cpu_backend.h"
#include "lite/kernels/host/host_backend.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

TEST(ThreadPool, RunsEachIndexOnceWithAnyNumberOfThreads) {
  const int beyond_cores = 2 * static_cast<int>(std::thread::hardware_concurrency()) + 1;
  for (const int threads : {1, 2, 3, beyond_cores}) {
    ThreadPool pool(threads);
    std::vector<std::atomic<bool>> busy(threads);
    std::atomic<int> clashes = 0;
    for (const int count : {0, 1, 2, threads, threads + 1, 1000, 20000}) {
      const ThreadPool::Run run(pool);
      std::vector<std::atomic<int>> visits(count);
      for (int loop = 1; loop <= 10; ++loop) {
        pool.ParallelFor(count, [&](int64_t index, int thread) {
          if (busy.at(thread).exchange(true)) ++clashes;
          ++visits.at(index);
          busy[thread] = false;
        });
        ASSERT_EQ(std::count(visits.begin(), visits.end(), loop), count) << threads << " threads";
      }
    }
    EXPECT_EQ(clashes, 0) << "two tasks had one thread number at once";
  }
}

TEST(ThreadPool, WakesItsWorkersForEachRunAndUsesNoTimeBetween) {
  ThreadPool pool(3);
  for (int round = 0; round < 2; ++round) {
    {
      const ThreadPool::Run run(pool);
      std::atomic<int> arrived = 0;
      pool.ParallelFor(pool.threads(), [&](int64_t, int) {
        ++arrived;
        while (arrived < pool.threads()) std::this_thread::yield();
      });
    }
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 100);
  }
}

TEST(ArenaLayout, NeverOverlapsLiveBlocks) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    std::vector<ArenaBlock> blocks(below(40));
    for (ArenaBlock& block : blocks) {
      const int first = below(20);
      block = {below(4) == 0 ? 64 * below(3) : below(1000), first, first + below(6)};
    }
    const int64_t size = LayOutArena(blocks);
    for (const ArenaBlock& a : blocks) {
      ASSERT_TRUE(a.offset >= 0 && a.offset % kAlignment == 0 && a.offset + a.bytes <= size);
      for (const ArenaBlock& b : std::span(std::as_const(blocks).data(), &a)) {
        const bool coexist = a.first_step <= b.last_step && b.first_step <= a.last_step;
        const bool overlap =
            std::max(a.offset, b.offset) < std::min(a.offset + a.bytes, b.offset + b.bytes);
        ASSERT_FALSE(coexist && overlap) << "seed " << seed;
      }
    }
  }
}

TEST(ArenaLayout, GivesAChainRoomForTwoLinks) {
  std::vector<ArenaBlock> blocks;
  for (int step = 0; step < 50; ++step) blocks.push_back({640, step, step + 1});
  EXPECT_EQ(LayOutArena(blocks), 1280);
}

TEST(ArenaLayout, StaysSoundAndSmallForTooManyBlocksToCompare) {
  std::mt19937 random(0);
  std::vector<ArenaBlock> blocks;
  for (int step = 0; step < 8000; ++step) {
    blocks.push_back({static_cast<int64_t>(random() % 1000), step, step + 1000});
  }
  const int64_t size = LayOutArena(blocks);
  EXPECT_LE(size, 1000 * 1000);
  std::vector<int> busy_until(size / kAlignment + 1, -1);
  for (const auto& [bytes, first_step, last_step, offset] : blocks) {
    ASSERT_TRUE(offset % kAlignment == 0 && offset + bytes <= size);
    for (int64_t at = offset; at < offset + bytes; at += kAlignment) {
      ASSERT_LT(std::exchange(busy_until[at / kAlignment], last_step), first_step);
    }
  }
}

SessionOptions OnCpu() { return {{{"cpu", MakeCpuBackend()}, {"host", MakeHostBackend()}}}; }

// How many tensors as large as x a session holds to run a graph whose result is small.
int64_t TensorsHeld(const std::function<Expr(Expr)>& body) {
  std::mt19937 random(0);
  const Tensor x = RandomTensor({256, 64}, random);
  GraphBuilder builder;
  const Expr y = body(builder.Input("x", x.type, x.shape));
  const Expr sum = ops::ReduceAxes(ReduceKind::kSum, y, {1}, true);
  Session session(std::make_shared<Model>(MakeModel(builder.Finish({sum}))), OnCpu());
  session.input(0).data = x.data;
  session.Run();
  return session.working_bytes() / x.bytes();
}

TEST(MemoryPlan, SharesMemoryWhereItCan) {
  EXPECT_EQ(TensorsHeld([](Expr x) { return ops::ReshapeTo(x, {64, 256}); }), 0);
  EXPECT_EQ(TensorsHeld([](Expr x) { return ops::SliceAxis(x + 1, 0, 1, 256); }), 1);
  EXPECT_EQ(TensorsHeld([](Expr x) { return ((x + 1) * x - 2) * 3; }), 1);
  EXPECT_EQ(TensorsHeld([](Expr x) { return ops::Concatenate({x + 1, x * 2}, 0); }), 2);
  EXPECT_EQ(TensorsHeld([](Expr x) { return ops::Concatenate({x + 1, x * 2}, 1); }), 2);
}

}  // namespace
}  // namespace skiff
