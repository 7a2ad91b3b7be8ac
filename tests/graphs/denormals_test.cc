// A CPU that flushes denormals takes no longer over them, so the mode is tested and not the time.
#include <atomic>
#include <bit>
#include <cfloat>
#include <thread>

#include "lite/builder/ops.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

constexpr int kThreads = 4;

// Both as results and as operands.
bool FlushesDenormals() {
  const volatile float least = FLT_MIN;
  const volatile float denormal = FLT_TRUE_MIN;
  const volatile float result = least / 4;
  return std::bit_cast<uint32_t>(float{result}) == 0 && denormal * 0x1p100f == 0;
}

// Its output says, for each thread, whether that one flushes. It fails if its input is negative.
class Probe : public Kernel {
 public:
  explicit Probe(const Operation& op) : op_(op) {}

  void Run(const RunContext& context) override {
    Require(*op_.in().as<float>() >= 0, "the input is negative");
    std::atomic<int> arrived = 0;
    context.pool.ParallelFor(kThreads, [&](int64_t /*index*/, int thread) {
      op_.out().as<float>()[thread] = FlushesDenormals() ? 1 : 0;
      ++arrived;
      while (arrived < kThreads) std::this_thread::yield();
    });
  }

 private:
  const Operation& op_;
};

class ProbeBackend : public Backend {
 public:
  std::string name() const override { return "probe"; }
  std::span<const KernelEntry> kernels() const override { return {&kEntry, 1}; }

 private:
  static std::unique_ptr<Kernel> Make(const Operation& op) { return std::make_unique<Probe>(op); }
  static constexpr KernelEntry kEntry = {Op::kUnary, "probe", Always, Make};
};

TEST(Denormals, AreFlushedOnEveryThreadOfARunAndNotAfterIt) {
#if defined(__arm__)
  GTEST_SKIP() << "ARMv7's NEON always flushes them, and its scalar unit is left as it is";
#endif
  GraphBuilder builder;
  const Expr y = ops::Apply(UnaryKind::kAbs, builder.Input("x", DType::kF32, {kThreads}));
  Session session(std::make_shared<Model>(MakeModel(builder.Finish({y}))),
                  {{{"probe", std::make_shared<ProbeBackend>()}}, kThreads});
  const auto run = [&](float x) {
    session.input(0).CopyFrom(MakeTensor({kThreads}, std::vector(kThreads, x)));
    session.Run();
    EXPECT_THAT(ElementsOf<float>(session.output(0)), testing::Each(1));
    EXPECT_FALSE(FlushesDenormals());
  };
  run(1);
  std::thread(run, 1).join();
  EXPECT_ERROR(run(-1), "negative");
  EXPECT_FALSE(FlushesDenormals());
}

}  // namespace
}  // namespace skiff
