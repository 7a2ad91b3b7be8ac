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

SessionOptions OnCpu(int threads = 1) {
  return {{{"cpu", MakeCpuBackend()}, {"host", MakeHostBackend()}}, threads};
}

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

// A graph whose values are all [2, height, 4, channels], so that any two can meet.
class RandomGraph {
 public:
  explicit RandomGraph(unsigned seed) : random_(seed) {}

  Model Build() {
    values_ = {builder_.Input("x", DType::kF32, {2, kUnknown, 4, 8})};
    for (int count = 4 + Below(24); count > 0; --count) values_.push_back(Grow(Pick()));
    return MakeModel(builder_.Finish({values_.back(), Pick(), Pick() * 2}));
  }

 private:
  int Below(int64_t limit) { return static_cast<int>(random_() % limit); }

  // Recent values are likelier, which makes chains.
  Expr Pick() {
    const int64_t count = std::ssize(values_);
    return values_[count - 1 - Below(Below(2) == 0 ? count : std::min<int64_t>(count, 2))];
  }

  Expr Channels(Expr x, int64_t count) {
    const int64_t first = Below(x.extent(3) - count + 1);
    return ops::SliceAxis(x, 3, first, first + count);
  }

  Expr PickWith(int64_t channels) {
    const Expr x = Pick();
    return x.extent(3) >= channels ? Channels(x, channels) : Convolve(x, channels);
  }

  Expr Convolve(Expr x, int64_t channels, Expr residual = {}) {
    const int size = 1 + 2 * Below(2);
    const int groups = channels == x.extent(3) && Below(2) == 0 ? static_cast<int>(channels) : 1;
    const Shape shape = {channels, size, size, x.extent(3) / groups};
    std::vector<float> weights = RandomFloats(shape.elements(), random_);
    for (float& weight : weights) weight /= static_cast<float>(size * shape[3]);
    const WindowAxis axis(size, 1, 1, size / 2, size / 2);
    return builder_.Add(ConvAttrs{.window = {axis, axis}, .groups = groups},
                        {x, builder_.Constant(shape, weights), {}, residual});
  }

  Expr Grow(Expr x) {
    const int64_t channels = x.extent(3);
    const ops::Ints shape = {2, -1, 4, channels};
    switch (Below(channels > 40 ? 2 : 12)) {
      case 0:
        return Channels(x, 1 + Below(channels));
      case 1:
        return Convolve(x, 1 + Below(20));
      case 2:
        return Convolve(x, channels, PickWith(channels));
      case 3:
        return ops::Apply(UnaryKind::kTanh, x);
      case 4:
        return x - PickWith(Below(4) == 0 ? 1 : channels);
      case 5:
        return ops::Concatenate({x, Pick()}, 3);
      case 6:
        return ops::Concatenate({Pick() + 1, x, Pick()}, 3);
      case 7:
        return ops::SliceAxis(ops::Concatenate({x, PickWith(channels)}, 0), 0, 1, 3);
      case 8:
        return ops::SliceAxis(ops::Concatenate({PickWith(channels), x}, 2), 2, Below(2), 8, 2);
      case 9:
        return ops::ReshapeTo(ops::ReshapeTo(x, {-1, 2 * channels}) * 0.5, shape);
      case 10:
        return ops::ReshapeTo(ops::Permute(x, {0, 2, 1, 3}), shape);
      default:
        return AfterAWaitForData(x);
    }
  }

  // Starts a segment, since the new shape is computed from x's elements.
  Expr AfterAWaitForData(Expr x) {
    const Expr zero = ops::ReduceAxes(ReduceKind::kMax, x * 0, {0, 1, 2, 3}, false);
    const Expr shape = ops::CastTo(zero, DType::kI64) + ops::ShapeOf(x);
    return ops::ReshapeTo(ops::ReshapeTo(x, shape), {2, -1, 4, x.extent(3)});
  }

  std::mt19937 random_;
  GraphBuilder builder_;
  std::vector<Expr> values_;
};

// Host kernels share no memory, and a fresh session has no history.
TEST(MemoryPlan, SpoilsNoTensorOfARandomGraphAsShapesChange) {
  constexpr unsigned kGraphs = 200;
  for (unsigned i = 0; i < kGraphs; ++i) {
    const unsigned seed = GTEST_FLAG_GET(random_seed) * kGraphs + i;
    std::mt19937 random(seed);
    const auto model = std::make_shared<Model>(RandomGraph(seed).Build());
    Session session(model, OnCpu(i % 8 == 0 ? 3 : 1));
    for (const int height : {3, 3, 1, 9, 3}) {
      SCOPED_TRACE(Str("seed ", seed, ", height ", height));
      const Tensor x = RandomTensor({2, height, 4, 8}, random);
      session.input(0).CopyFrom(x);
      session.Run();
      ASSERT_TRUE(TensorsMatch(session.input(0), x, 0));
      std::ranges::fill(session.input(0).elements<float>(), kInfinity);
      const std::vector<Tensor> expected = RunModel(*model, {&x});
      for (size_t output = 0; output < expected.size(); ++output) {
        ASSERT_TRUE(TensorsMatch(session.output(output), expected[output], 1e-4f));
      }
    }
  }
}

}  // namespace
}  // namespace skiff
