// Nodes at and past the edges of their rules, read from a file and run on the CPU and on the host.
// Those that ask for little work would take hours if kernels walked all that their attributes span.
#include "lite/builder/ops.h"
#include "lite/kernels/cpu/cpu_backend.h"
#include "lite/model/model_file.h"
#include "lite/optimizer/writer.h"
#include "lite/utils/memory_limit.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

using enum DType;
using Floats = std::vector<float>;

constexpr int kHuge = 1 << 30;

class ExtremeNode : public testing::Test {
 protected:
  void SetUp() override { SetMemoryLimit(64 << 20); }
  void TearDown() override { SetMemoryLimit(0); }

  Model ModelOf(Expr y) { return MakeModel(builder.Finish({y})); }
  Floats Run(Expr y) { return Run(ModelOf(y)); }

  Floats Run(const Model& written) {
    Buffer file = SerializeModel(written);
    const size_t size = file.size();
    const Model model = ParseOptimizedModel(std::move(file).Share(), size);
    const Tensor input = MakeTensor<float>({1, 2, 2, 1}, {1, 2, 3, 4});
    const std::vector tuned = RunModel(model, {&input}, {.places = {{"cpu", MakeCpuBackend()}}});
    EXPECT_TRUE(TensorsMatch(tuned.at(0), RunModel(model, {&input}).at(0)));
    return ElementsOf<float>(tuned[0]);
  }

  Expr Filter(int64_t side) { return builder.Constant({1, side, side, 1}, Floats(side * side, 1)); }

  GraphBuilder builder;
  const Expr x = builder.Input("x", kF32, {1, 2, 2, 1});
};

TEST_F(ExtremeNode, PoolsOnlyWhatItsWindowMeets) {
  const WindowAxis axis = {kHuge, 1, 1, 0, 0};
  PoolAttrs pool = {.window = {axis, axis}, .padding = Padding::kSameUpper};
  EXPECT_EQ(Run(builder.Add(pool, {x})), Floats(4, 4));
  pool.kind = PoolKind::kAverage;
  EXPECT_EQ(Run(builder.Add(pool, {x})), Floats(4, 2.5f));
  pool.window[0] = {kHuge, 1, kHuge, 0, 0};
  EXPECT_ERROR(builder.Add(pool, {x}), "positions is past the limit");
}

TEST_F(ExtremeNode, AveragesNothingButPaddingToZero) {
  const PoolAttrs pool = {.kind = PoolKind::kAverage, .window = {{1, 1, 1, 1, 0}, {2, 1, 1, 0, 0}}};
  EXPECT_EQ(Run(builder.Add(pool, {x})), Floats({0, 1.5f, 3.5f}));
}

TEST_F(ExtremeNode, ConvolvesWithStepsThatOverflow32Bits) {
  for (const int step : {1 << 14, kHuge}) {
    const WindowAxis strided = {1, step, 1, step, 0};
    EXPECT_EQ(Run(builder.Add(ConvAttrs{.window = {strided, strided}}, {x, Filter(1)})),
              Floats({0, 0, 0, 1}));
    const WindowAxis dilated = {2, 1, step, step, 0};
    EXPECT_EQ(Run(builder.Add(ConvAttrs{.window = {dilated, dilated}}, {x, Filter(2)})),
              Floats({1, 2, 3, 4}));
    const WindowAxis cropped = {1, step, 1, step, 0};
    EXPECT_EQ(Run(builder.Add(ConvTransposeAttrs{.window = {cropped, cropped}}, {x, Filter(1)})),
              Floats({4}));
  }
}

TEST_F(ExtremeNode, SkipsAnEmptyFilter) {
  const WindowAxis axis = {kHuge, 1, 1, kHuge, 100};
  const Expr empty = ops::SliceAxis(ops::ReshapeTo(x, {1, 4, 1}), 2, 0, 0);
  const Expr filter = builder.Constant({.shape = {1, kHuge, 0}});
  EXPECT_EQ(Run(builder.Add(ConvAttrs{.window = {axis}}, {empty, filter})), Floats(105, 0));
}

TEST_F(ExtremeNode, SamplesOnlyThePartOfABoxThatMeetsTheImage) {
  const Expr box = builder.Constant<float>({1, 4}, {0, 0, 4096 * 64, 4096 * 64});
  const RoiAlignAttrs align = {.height = 64, .width = 64, .take_max = true};
  Floats expected(64 * 64, 0);
  expected[0] = 4;
  EXPECT_EQ(Run(builder.Add(align, {x, box, builder.Ints({0})})), expected);
}

TEST_F(ExtremeNode, SamplesNothingAtAnInfiniteCoordinate) {
  const Expr grid = builder.Constant<float>({1, 1, 1, 2}, {0, kInfinity});
  const Expr row = ops::SliceAxis(x, 1, 0, 1);
  EXPECT_EQ(Run(builder.Add(GridSampleAttrs{.align_corners = true}, {row, grid})), Floats({0}));
}

TEST_F(ExtremeNode, TakesAnyByteButZeroForTrue) {
  const uint8_t flags[] = {0, 2, 255, 0};
  const Expr condition = builder.CopyConstant(kBool, {2, 2, 1}, flags, sizeof(flags));
  EXPECT_EQ(Run(ops::Where(condition, x, 9)), Floats({9, 2, 3, 9}));
}

TEST_F(ExtremeNode, RefusesResizingTablesOutOfProportion) {
  ResizeAttrs resize = {.axes = {1}, .interpolation = Interpolation::kCubic};
  EXPECT_ERROR(Run(builder.Add(resize, {x, builder.Ints({1 << 21})})), "memory");
  resize.antialias = true;
  const Expr scale = builder.Constant<float>({1}, {0.25f});
  EXPECT_ERROR(Run(builder.Add(resize, {x, builder.Ints({1000}), scale})), "is too small");
}

TEST_F(ExtremeNode, RefusesTensorsThatOverflow32Bits) {
  const auto spread = [&](int64_t copies) {
    return ops::ExpandTo(x, builder.Ints({copies, 1, 1, 1}));
  };
  const auto total = [](Expr y) { return ops::ReduceAxes(ReduceKind::kSum, y, {0}, true); };
  // A 32-bit machine cannot address these, and the others have no memory for them here.
  EXPECT_THROW(Run(total(spread((1 << 28) + 1))), Error);
  const Expr quarter = spread((1 << 26) + 1);
  const Expr sum = ops::Apply(UnaryKind::kTan, quarter) + ops::Apply(UnaryKind::kCos, quarter);
  EXPECT_THROW(Run(total(sum + quarter)), Error);
}

TEST_F(ExtremeNode, IsRefusedIfItsDeclarationsAreFalse) {
  static constexpr auto output = [](Graph& graph) -> Value& {
    return graph.values[graph.outputs[0]];
  };
  const std::pair<const char*, void (*)(Graph&)> faults[] = {
      {"the model declares int32", [](Graph& g) { output(g).type = kI32; }},
      {"the model declares float32[4]", [](Graph& g) { output(g).shape = {4}; }},
      {"no padding mode 9", [](Graph& g) { g.nodes[0].attrs<PoolAttrs>().padding = Padding{9}; }},
      {"no int8 form",
       [](Graph& g) {
         g.nodes[0] = {.attributes = MakeAttributes(ExtentsAttrs{}), .outputs = g.outputs};
         output(g) = {.type = kI8, .quantisation = Share({{1}, {0}})};
       }},
  };
  const WindowAxis axis = {1, 1, 1, 0, 0};
  const Expr y = builder.Add(PoolAttrs{.window = {axis, axis}, .adaptive = true}, {x});
  for (const auto& fault : faults) {
    Model model = ModelOf(y);
    fault.second(model.graph);
    EXPECT_ERROR(Run(model), fault.first);
  }
}

}  // namespace
}  // namespace skiff
