#include "lite/backends/intel_fpga/lldrv/simulator_transport.h"
#include "lite/kernels/intel_fpga/accelerator.h"
#include "lite/kernels/intel_fpga/fpga_backend.h"
#include "tests/graphs/checks.h"

namespace skiff::intel_fpga {
namespace {

// A float convolution rounds its input and its weights to 2^-15 of the largest.
constexpr float kBlockFloatTolerance = 1e-3f;

// Larger inputs take the simulator seconds.
constexpr int64_t kLargestInput = 2000;

TEST(RandomGraphs, MatchHostOnTheSimulatedFpga) {
  const std::shared_ptr<Device> device = Device::Open(
      std::make_unique<SimulatorTransport>(SimulatorOptions{.memory_bytes = 16 << 20}));
  const auto fpga =
      MakeIntelFpgaBackend(std::make_shared<Accelerator>(device, CapacityOf(*device)));
  std::set<std::string> kernels;
  ForEachGraph(40, [&](const RandomGraph& graph) {
    if (graph.feeds[0][0].shape.elements() > kLargestInput) return;
    const Model model = OptimizedThroughFile(graph.model);
    RunAndCompare(model, {.name = "intel_fpga", .backend = fpga, .kernels = &kernels}, graph.feeds,
                  RunOnHostKernels(model, graph.feeds), kBlockFloatTolerance);
  });
  EXPECT_FALSE(UsesDefaultSeeds() && kernels.empty());
}

}  // namespace
}  // namespace skiff::intel_fpga
