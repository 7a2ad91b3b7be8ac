// NaNs and infinities in the CPU's kernels. test_special_values.py ties the host's
// kernels, which these are compared with, to ONNX Runtime.
#include "tests/graphs/special_values.h"

#include <cmath>

#include "lite/builder/ops.h"
#include "lite/kernels/cpu/cpu_backend.h"
#include "lite/kernels/cpu/int8/kernels.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

constexpr int kCases = 12;

TEST(SpecialValues, GiveWhatHostKernelsGive) {
  std::vector<std::shared_ptr<const Backend>> backends;
  for (const std::string& isa : AvailableCpuIsas()) backends.push_back(MakeCpuBackend(isa));
  for (const KernelEntry& entry : backends[0]->kernels()) {
    if (std::ranges::count(cpu::Int8Kernels(), entry.make, &KernelEntry::make) > 0) continue;
    const int cases = entry.op == Op::kUnary || entry.op == Op::kBinary ? 10 * kCases : kCases;
    for (int i = 0; i < cases; ++i)
      CheckOnSpecialValues(entry, GTEST_FLAG_GET(random_seed) * cases + i, backends);
  }
}

TEST(SpecialValues, GoThroughEveryFunctionAsOnTheHost) {
  const Tensor x = MakeTensor<float>({7}, {NAN, kInfinity, -kInfinity, 3e38f, -3e38f, 0, -0.0f});
  for (const UnaryKind kind : EnumValuesUnaryKind()) {
    if (kind == UnaryKind::kNot) continue;
    GraphBuilder builder;
    const Model model = MakeModel(
        builder.Finish({ops::Apply(kind, builder.Input("x", x.type, x.shape), 0.3f, 0.6f)}));
    for (const std::string& isa : AvailableCpuIsas()) {
      EXPECT_TRUE(TensorsMatch(RunModel(model, {&x}, {{{"cpu", MakeCpuBackend(isa)}}})[0],
                               RunModel(model, {&x})[0], 2e-6f))
          << EnumNameUnaryKind(kind) << " on " << isa;
    }
  }
}

}  // namespace
}  // namespace skiff
