// The contract of docs/cpp_api.md, "Threads". The `threads` preset runs this under ThreadSanitizer.
#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <future>
#include <thread>

#include "lite/api/c/skiff.h"
#include "lite/api/c/skiff_plugin.h"
#include "lite/api/places.h"
#include "lite/conformance/conformance.h"
#include "tests/api/failure.h"
#include "tests/reliability/models/models.h"

namespace skiff {
namespace {

using namespace std::chrono_literals;
using paddle::lite_api::MobileConfig;
using Floats = std::vector<float>;

// Large enough for kernels to divide their work, and for float layers to form a chain.
constexpr int kSide = 144;

template <class Work>
auto Start(Work work) {
  return std::async(std::launch::async, std::move(work));
}

void AtOnce(int count, const std::function<void(int)>& work) {
  std::vector<std::future<void>> threads;
  for (int i = 0; i < count; ++i) threads.push_back(Start([&, i] { work(i); }));
  for (std::future<void>& thread : threads) thread.get();
}

class Threads : public testing::TestWithParam<int> {
 protected:
  Floats Expected(int height, int width, int threads) const {
    return RunAt(*Load(file, threads), height, width);
  }

  const std::string file = Samples()[GetParam()].file;
};

TEST_P(Threads, ClonesDeriveTheirWeightsAndRunInParallel) {
  const Floats expected[] = {Expected(kSide, kSide, 2), Expected(3, 5, 2)};
  const Predictor original = Load(file, 2);
  AtOnce(3, [&](int thread) {
    const Predictor predictor = thread == 0 ? original : original->Clone();
    EXPECT_EQ(RunAt(*predictor, kSide, kSide), expected[0]);
    EXPECT_EQ(RunAt(*predictor, 3, 5), expected[1]);
  });
}

TEST_P(Threads, OneConfigServesSeveralLoads) {
  const Floats expected = Expected(3, 5, 1);
  MobileConfig config;
  config.set_model_from_buffer(file);
  AtOnce(3, [&](int) { EXPECT_EQ(RunAt(*CreatePaddlePredictor(config), 3, 5), expected); });
}

TEST_P(Threads, EachStepMayBeOnAnotherThread) {
  Predictor predictor = Start([&] { return Load(file, 2); }).get();
  Start([&] { SetInput(*predictor, kSide, kSide); }).get();
  for (int run = 0; run < 2; ++run) Start([&] { predictor->Run(); }).get();
  EXPECT_EQ(OutputOf(*predictor), Expected(kSide, kSide, 2));
  Start([&] { predictor.reset(); }).get();
}

TEST_P(Threads, MayOutnumberTheCores) {
  const int threads = std::min(2 * static_cast<int>(std::thread::hardware_concurrency()) + 3, 256);
  EXPECT_THAT(Expected(kSide, kSide, threads),
              testing::Pointwise(testing::FloatNear(1e-4f), Expected(kSide, kSide, 1)));
}

TEST_P(Threads, CloneAndCancelMayMeetARunOrAShrink) {
  const Floats expected = Expected(3, 5, 2);
  const Predictor predictor = Load(file, 2);
  std::atomic<int> clones = 0;
  std::atomic<bool> done = false;
  AtOnce(3, [&](int thread) {
    for (int round = 0; thread == 0 && (round < 20 || clones < 5); ++round) {
      try {
        EXPECT_EQ(RunAt(*predictor, 3, 5), expected);
      } catch (const std::exception& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("cancelled"));
      }
      predictor->TryShrinkMemory();
    }
    if (thread == 0) done = true;
    for (; thread == 1 && !done; ++clones) EXPECT_EQ(RunAt(*predictor->Clone(), 3, 5), expected);
    for (; thread == 2 && !done; std::this_thread::sleep_for(200us)) predictor->Cancel();
  });
  EXPECT_EQ(RunAt(*predictor, 3, 5), expected);
}

INSTANTIATE_TEST_SUITE_P(, Threads, testing::Range(0, 3),
                         [](const auto& test) { return Samples()[test.param].name; });

// Every other case runs on two threads.
TEST(Workers, ShareTheWorkOfEachKernel) {
  const Place cpu = ResolvePlaces("cpu").front();
  for (const KernelEntry& entry : cpu.backend->kernels()) {
    EXPECT_EQ(CheckKernel(cpu, entry, {.cases = 8, .tolerance = 1e-3f}).failure, "");
  }
}

TEST(Cancel, EndsAnEndlessLoopAndNoLaterRun) {
  const Predictor predictor = Load(EndlessLoop(/*stacks=*/false), 2);
  const Floats expected = RunAt(*predictor, 1, 1);
  EXPECT_FALSE(predictor->Cancel());
  std::future run = Start([&] { RunAt(*predictor, 2, 2); });
  EXPECT_EQ(run.wait_for(20ms), std::future_status::timeout);
  while (!predictor->Cancel()) std::this_thread::yield();
  EXPECT_FAILURE(run.get(), "the run was cancelled");
  EXPECT_FALSE(predictor->GetOutput(0)->IsInitialized());
  EXPECT_FALSE(predictor->Cancel());
  EXPECT_EQ(RunAt(*predictor, 1, 1), expected);
}

TEST(Cancel, IsACodeInC) {
  const std::string file = EndlessLoop(/*stacks=*/false);
  const float x[16] = {};
  const skiff_tensor input = {SKIFF_FLOAT32, 4, {1, 2, 1, 8}, x, sizeof(x)};
  skiff_predictor* predictor = skiff_create();
  EXPECT_EQ(skiff_cancel(nullptr) + skiff_cancel(predictor), 0);
  ASSERT_EQ(skiff_load_buffer(predictor, file.data(), file.size()), SKIFF_OK);
  ASSERT_EQ(skiff_set_input(predictor, 0, &input), SKIFF_OK);
  std::future run = Start([&] { return skiff_run(predictor); });
  while (skiff_cancel(predictor) == 0) std::this_thread::yield();
  EXPECT_EQ(run.get(), SKIFF_ERROR_RUN);
  EXPECT_THAT(skiff_error_message(predictor), testing::HasSubstr("the run was cancelled"));
  skiff_destroy(predictor);
}

TEST(IdlePredictor, UsesNoCpuAfterARunOrAnError) {
  const Predictor finished = Load(Samples()[0].file, 3);
  const Predictor cancelled = Load(EndlessLoop(/*stacks=*/false), 3);
  const Predictor unused = finished->Clone();
  RunAt(*finished, kSide, kSide);
  std::future run = Start([&] { RunAt(*cancelled, kSide, kSide); });
  while (run.wait_for(50ms) == std::future_status::timeout) cancelled->Cancel();
  EXPECT_FAILURE(run.get(), "cancelled");
  const std::clock_t before = std::clock();
  std::this_thread::sleep_for(500ms);
  EXPECT_LT(std::clock() - before, CLOCKS_PER_SEC / 100);
}

std::atomic<int> open_devices = 0;

int OpenDevice(void** /*device*/, skiff_plugin_error* /*error*/) {
  ++open_devices;
  return 0;
}

void CloseDevice(void* /*device*/) { --open_devices; }

int WriteSevens(void* /*device*/, const skiff_plugin_node* node, skiff_plugin_error* /*error*/) {
  const skiff_plugin_tensor& y = *node->outputs[0];
  std::fill_n(static_cast<float*>(y.data), y.extents[1] * y.extents[2] * y.extents[3], 7.0f);
  return open_devices > 0 ? 0 : 1;
}

constexpr skiff_plugin_kernel kKernel = {.op = "concat", .alias = "any", .run = WriteSevens};
constexpr skiff_plugin kSevens = {.abi_version = SKIFF_PLUGIN_ABI_VERSION,
                                  .size = sizeof(skiff_plugin),
                                  .name = "sevens",
                                  .kernels = &kKernel,
                                  .kernel_count = 1,
                                  .open = OpenDevice,
                                  .close = CloseDevice};

// Each is the last holder of a part of one model.
std::array<std::shared_ptr<const void>, 5> Holders(const std::string& file) {
  const auto config = std::make_shared<MobileConfig>();
  config->set_model_from_buffer(file);
  config->set_places(paddle::lite_api::AddPlugin(&kSevens));
  config->set_threads(2);
  const Predictor predictor = CreatePaddlePredictor(*config);
  const Predictor clone = predictor->Clone();
  RunAt(*predictor, 1, 1);
  return {config, predictor, clone, clone->GetInput(0), predictor->GetOutput(0)};
}

TEST(Destruction, MayComeInAnyOrder) {
  const std::string file = Samples()[0].file;
  std::array order = {0, 1, 2, 3, 4};
  do {
    std::array holders = Holders(file);
    for (const int next : order) {
      holders[next].reset();
      if (const auto* clone = static_cast<const PaddlePredictor*>(holders[2].get())) {
        EXPECT_EQ(RunAt(const_cast<PaddlePredictor&>(*clone), 1, 1)[0], 7);
      }
      if (const auto* output = static_cast<const paddle::lite_api::Tensor*>(holders[4].get())) {
        EXPECT_EQ(output->data<float>()[0], 7);
      }
    }
    ASSERT_EQ(open_devices.load(), 0);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST(Destruction, MayComeFromAllThreadsAtOnce) {
  const std::string file = Samples()[0].file;
  AtOnce(4, [&](int) {
    std::array holders = Holders(file);
    AtOnce(holders.size(), [&](int i) { holders[i].reset(); });
  });
  EXPECT_EQ(open_devices.load(), 0);
}

}  // namespace
}  // namespace skiff
