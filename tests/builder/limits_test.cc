// A graph that asks for too much is refused quickly, or leaves the work to the predictor.
#include "lite/model/limits.h"

#include "lite/builder/budget.h"
#include "lite/builder/layers.h"
#include "lite/utils/memory_limit.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

using ops::Ints;

class BuilderLimits : public testing::Test {
 protected:
  ~BuilderLimits() override { SetMemoryLimit(0); }

  Expr Ones(const Ints& shape) { return ops::ExpandTo(builder.Scalar(1), builder.Ints(shape)); }

  // Loops within loops. Each is built twice, since its value grows.
  std::vector<Expr> Nest(int depth) {
    if (depth == 0) return {x};
    return ops::Repeat(condition, {x}, [&](const std::vector<Expr>& carried) {
      return std::vector{condition, ops::Concatenate({carried[0], Nest(depth - 1)[0]}, 0)};
    });
  }

  GraphBuilder builder;
  Expr x = builder.Input("x", DType::kF32, {2});
  Expr condition = builder.Input("condition", DType::kBool, {});
};

TEST_F(BuilderLimits, RefusesAnyValueThatIsTooLarge) {
  EXPECT_ERROR(builder.Input("x", DType::kU8, {1 << 16, kUnknown, 1 << 15}), "past the limit");
  EXPECT_ERROR(builder.Constant({.shape = {0, int64_t{1} << 31}}), "past the limit");
  EXPECT_ERROR(Ones({1 << 16, 1 << 15}), "past the limit");
}

TEST_F(BuilderLimits, RefusesCountsBeforeItLoopsOverThem) {
  const Expr lengths = builder.Input("lengths", DType::kI64, {kMostElements});
  EXPECT_ERROR(ops::Split(x, 0, lengths), "cannot split into 2147483647 parts");
  EXPECT_ERROR(ops::SplitEvenly(x, 0, INT32_MAX), "cannot split into 2147483647 parts");
  EXPECT_ERROR(ops::Einsum(std::string(999, ','), std::vector(1000, x)), "1000 operands");
  EXPECT_ERROR(ops::DepthToSpace(Ones({1, 1, 1, 1}), INT64_MAX, {}), "cannot move blocks");
}

TEST_F(BuilderLimits, RefusesDeepNesting) {
  const std::function<std::vector<Expr>(int)> nest = [&](int depth) {
    if (depth == 0) return std::vector{x};
    return ops::Choose(
        condition, [&] { return nest(depth - 1); }, [&] { return nest(0); });
  };
  EXPECT_EQ(nest(kMostNesting)[0].shape(), x.shape());
  EXPECT_ERROR(nest(kMostNesting + 1), "nest more than 16 deep");
}

TEST_F(BuilderLimits, CountsDiscardedAttemptsAgainstTheMemoryLimit) {
  SetMemoryLimit(1 << 20);
  EXPECT_ERROR(Nest(kMostNesting), "out of memory");
}

TEST_F(BuilderLimits, LeavesLongArithmeticToThePredictor) {
  const Expr image = Ones({1, 512, 512, 1});
  const auto window = ops::MakeWindow({256, 256}, {}, {}, {}, {});
  const Expr zero = builder.Scalar(0);
  const Expr results[] = {
      ops::Product(Ones({512, 512}), Ones({512, 512})),
      builder.Add(ConvAttrs{.window = window}, {image, Ones({1, 256, 256, 1})}),
      builder.Add(PoolAttrs{.window = window}, {image}),
      builder.Add(ResizeAttrs{.axes = {0, 1}}, {Ones({1, 1 << 15}), builder.Ints({1 << 15, 1})}),
      builder.Add(NmsAttrs{}, {Ones({1, 1 << 16, 4}), Ones({1, 1, 1 << 16}),
                               builder.Ints({INT32_MAX}), zero + 1, zero}),
      builder.Add(RoiAlignAttrs{.height = 99, .width = 99, .sampling_ratio = 4096},
                  {image, Ones({1, 4}), builder.Ints({0})}),
  };
  for (const Expr result : results) EXPECT_FALSE(result.constant()) << ToString(result.shape());
  EXPECT_TRUE(ops::Product(Ones({64, 64}), Ones({64, 64})).constant());
}

// Touching a gigabyte is slow, so these hand the budget tensors that have no elements.
TEST(Budget, BoundsFoldedBytesAndWork) {
  const Value megabyte = {.shape = {1 << 18}};
  Budget budget;
  for (int i = 0; i < 1024; ++i) budget.SpendOnFolded(Tensor(megabyte));
  EXPECT_ERROR(budget.SpendOnFolded(Tensor(megabyte)), "grow past the limit of 1024 MiB");
  budget.SpendWork(Budget::kWork);
  EXPECT_ERROR(budget.SpendWork(1), "past the limit of 4294967296 operations");
}

TEST(Budget, GrowsWithWeightsButNotWithTheirAliasesOrFoldedResults) {
  const auto constant = [] { return Value{.shape = {1024}, .data = Buffer(4096).Share()}; };
  const Value weights = constant();
  const Value folded = constant();
  Budget budget;
  budget.SpendOnFolded(Tensor(folded));
  for (const Value& value : {weights, weights, folded}) budget.Earn(value);
  budget.SpendWork(Budget::kWork + 1024 * Budget::kWorkPerWeight);
  EXPECT_ERROR(budget.SpendWork(1), "past the limit");
}

}  // namespace
}  // namespace skiff
