// Long service: memory stays flat, and a steady run allocates nothing.
#include <fcntl.h>
#include <unistd.h>

#include <fstream>

#include "lite/api/c/skiff.h"
#include "lite/api/places.h"
#include "lite/builder/ops.h"
#include "lite/conformance/any_case.h"
#include "tests/reliability/models/models.h"
#include "tests/support/allocations/allocations.h"
#include "tests/support/tensors.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" size_t __sanitizer_get_current_allocated_bytes();

namespace skiff {
namespace {

// The sanitizers are slow, and hold on to freed pages, but they count each byte.
#ifdef SKIFF_SANITIZED
constexpr int kShare = 100;
constexpr int64_t kSlackBytes = 1 << 10;

int64_t BytesInUse() { return static_cast<int64_t>(__sanitizer_get_current_allocated_bytes()); }
#else
constexpr int kShare = 1;
constexpr int64_t kSlackBytes = 256 << 10;

int64_t BytesInUse() {
  int64_t mapped = 0;
  int64_t resident = 0;
  int64_t of_files = 0;
  EXPECT_TRUE(std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files);
  return (resident - of_files) * getpagesize();
}
#endif

class Soak : public testing::TestWithParam<int> {
 protected:
  const std::string file = Samples()[GetParam()].file;
};

TEST_P(Soak, AMillionRuns) {
  const Predictor predictor = Load(file);
  const std::vector<float> first = RunAt(*predictor, 1, 2);
  const int64_t before = BytesInUse();
  allocations = 0;
  for (int run = 0; run < 1'000'000 / kShare; ++run) predictor->Run();
  EXPECT_EQ(allocations.load(), 0);
  EXPECT_LE(BytesInUse() - before, kSlackBytes);
  EXPECT_EQ(OutputOf(*predictor), first);
}

TEST_P(Soak, TwoThousandShapes) {
  constexpr int kHeight = 40;
  constexpr int kWidth = 50;
  // Other shapes may choose other kernels, each with a form of the weights.
  constexpr int64_t kWeightBytes = 32 << 10;
  const Predictor predictor = Load(file);
  const std::vector<float> largest = RunAt(*predictor, kHeight, kWidth);
  const int64_t before = BytesInUse();
  int64_t most = before;
  for (int i = 0; i < kHeight * kWidth; i += 1 + kShare / 10) {
    const int scattered = i * 737 % (kHeight * kWidth);
    SetInput(*predictor, 1 + scattered / kWidth, 1 + scattered % kWidth);
    predictor->Run();
    most = std::max(most, BytesInUse());
  }
  EXPECT_LE(most - before, kSlackBytes + kWeightBytes);
  EXPECT_EQ(RunAt(*predictor, kHeight, kWidth), largest);
}

int LowestFreeDescriptor() {
  const int descriptor = open(".", O_RDONLY);
  close(descriptor);
  return descriptor;
}

TEST_P(Soak, TenThousandLoads) {
  const std::string path = Str(testing::TempDir(), "skiff_soak_", getpid(), ".nb");
  std::ofstream(path) << file;
  const auto cycle = [&](int threads) {
    paddle::lite_api::MobileConfig config;
    config.set_model_from_file(path);
    config.set_threads(threads);
    return RunAt(*CreatePaddlePredictor(config), 1, 2);
  };
  const std::vector<float> first = cycle(2);
  const int descriptor = LowestFreeDescriptor();
  const int64_t before = BytesInUse();
  for (int i = 0; i < 10'000 / kShare; ++i) ASSERT_EQ(cycle(i % 10 == 0 ? 2 : 1), first);
  EXPECT_LE(BytesInUse() - before, kSlackBytes);
  EXPECT_EQ(LowestFreeDescriptor(), descriptor);
  std::remove(path.c_str());
}

INSTANTIATE_TEST_SUITE_P(, Soak, testing::Range(0, 3),
                         [](const auto& test) { return Samples()[test.param].name; });

int AllocationsInTheSecondRun(const RandomCase& test, const SessionOptions& options) {
  Session session(std::make_shared<Model>(test.model), options);
  for (size_t i = 0; i < test.inputs.size(); ++i) session.input(i).CopyFrom(test.inputs[i]);
  session.Run();
  allocations = 0;
  session.Run();
  return allocations;
}

TEST(SteadyRun, AllocatesNothingInAnyOp) {
  const SessionOptions cpu = {ResolvePlaces("cpu")};
  const SessionOptions host = {ResolvePlaces("host")};
  for (const Op op : EnumValuesOp()) {
    for (unsigned seed = 0; seed < 40; ++seed) {
      const std::optional<RandomCase> test = MakeAnyCase(op, seed);
      if (!test) continue;
      EXPECT_EQ(AllocationsInTheSecondRun(*test, cpu), 0) << Str(op, ", seed ", seed);
      EXPECT_EQ(AllocationsInTheSecondRun(*test, host), 0) << Str(op, ", seed ", seed);
    }
  }
}

TEST(SteadyRun, AllocatesNothingInALargeProductOnTheHost) {
  std::mt19937 random(0);
  GraphBuilder builder;
  const Expr x = builder.Input("x", DType::kF32, {256, 256});
  RandomCase test = {MakeModel(builder.Finish({ops::Product(x, x)}))};
  test.inputs.push_back(RandomTensor(x.shape(), random));
  EXPECT_EQ(AllocationsInTheSecondRun(test, {ResolvePlaces("host")}), 0);
}

TEST(SteadyRun, AllocatesNothingInC) {
  const std::string file = EndlessLoop(/*stacks=*/false);
  skiff_predictor* predictor = skiff_create();
  ASSERT_EQ(skiff_load_buffer(predictor, file.data(), file.size()), SKIFF_OK);
  const float x[8] = {};
  for (const int rows : {1, 0}) {
    const skiff_tensor input = {SKIFF_FLOAT32, 4, {1, rows, 1, 8}, x, sizeof(x)};
    skiff_tensor output;
    for (int run = 0; run < 2; ++run) {
      allocations = 0;
      EXPECT_FALSE(skiff_set_input(predictor, 0, &input) || skiff_run(predictor) ||
                   skiff_get_output(predictor, 0, &output));
    }
    EXPECT_EQ(allocations.load(), 0) << rows << " rows";
  }
  skiff_destroy(predictor);
}

}  // namespace
}  // namespace skiff
