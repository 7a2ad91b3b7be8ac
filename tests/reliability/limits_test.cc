// The memory limit, and plans of very large graphs.
#include "lite/model/limits.h"

#include <sys/resource.h>

#include "lite/api/c/skiff.h"
#include "lite/api/places.h"
#include "lite/builder/ops.h"
#include "tests/reliability/models/models.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

class MemoryLimit : public testing::Test {
 protected:
  MemoryLimit() { paddle::lite_api::SetMemoryLimit(1 << 20); }
  ~MemoryLimit() override { skiff_set_memory_limit(0); }
};

TEST_F(MemoryLimit, RefusesALargeShapeAndThenRunsASmallOne) {
  for (const Sample& sample : Samples()) {
    const Predictor predictor = Load(sample.file);
    const std::vector<float> expected = RunAt(*predictor, 4, 5);
    EXPECT_ERROR(SetInput(*predictor, 1000, 1000), "the limit is 1048576");
    SetInput(*predictor, 150, 150);
    EXPECT_ERROR(predictor->Run(), "the limit is 1048576");
    EXPECT_EQ(RunAt(*predictor, 4, 5), expected);
  }
}

TEST_F(MemoryLimit, EndsALoopThatStacksForEver) {
  const Predictor predictor = Load(EndlessLoop(/*stacks=*/true));
  EXPECT_ERROR(RunAt(*predictor, 8, 8), "the limit is 1048576");
  EXPECT_EQ(RunAt(*predictor, 1, 1).size(), 8);
}

// Enough for a quadratic plan to take minutes.
constexpr int kNodes = kMostNodes / 10;

// Each of these has about kNodes nodes, and maps 0 to half that number.
Expr Chain(Expr x) {
  for (int i = 0; i < kNodes / 2; ++i) x = ops::Apply(UnaryKind::kAbs, x + 1);
  return x;
}

Expr AllAliveAtOnce(Expr x) {
  std::vector<Expr> ones;
  for (int i = 0; i < kNodes / 2; ++i) ones.push_back(x + 1);
  for (const Expr one : ones) x = x + one;
  return x;
}

Expr Segments(Expr x) {
  Expr none = x;
  for (int i = 0; i < kNodes; ++i) none = x.builder().Add(NonZeroAttrs{}, {none});
  const Expr zero = ops::ReduceAxes(ReduceKind::kSum, ops::CastTo(none, x.type()), {0, 1}, false);
  return x + zero + 0.5 * kNodes;
}

[[noreturn]] void RunUnderCaps(Expr (*build)(Expr)) {
#ifdef SKIFF_SANITIZED
  const rlimit seconds = {60, 60};
#else
  const rlimit seconds = {10, 10};
  const rlimit bytes = {2U << 30, 2U << 30};
  setrlimit(RLIMIT_AS, &bytes);
#endif
  setrlimit(RLIMIT_CPU, &seconds);
  GraphBuilder builder;
  const Tensor zero = MakeTensor<float>({1}, {0});
  Model model = MakeModel(builder.Finish({build(builder.Input("x", zero.type, zero.shape))}));
  const std::vector<Tensor> y = RunModel(std::move(model), {&zero}, {ResolvePlaces("cpu")});
  _exit(2 * *y[0].as<float>() == kNodes ? 0 : 1);
}

TEST(LargeGraph, IsPlannedInLinearTime) {
  EXPECT_EXIT(RunUnderCaps(Chain), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(RunUnderCaps(AllAliveAtOnce), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(RunUnderCaps(Segments), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace skiff
