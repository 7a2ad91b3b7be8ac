#include "lite/kernels/cpu/cpu_backend.h"

#include "lite/kernels/cpu/attention.h"
#include "lite/kernels/cpu/bounds.h"
#include "lite/kernels/cpu/chain.h"
#include "lite/kernels/cpu/cpu_kernel.h"
#include "lite/kernels/cpu/fp16/kernels.h"
#include "lite/kernels/cpu/int8/kernels.h"
#include "lite/kernels/cpu/kernels.h"
#include "lite/kernels/cpu/traits.h"
#include "lite/model/trimming.h"
#include "lite/utils/debug_options.h"

#if defined(SKIFF_WITH_AVX2)
#include "lite/backends/x86/features.h"
#elif defined(SKIFF_WITH_NEON)
#include "lite/backends/arm/features.h"
#endif

namespace skiff {

// clang-format off
namespace avx512 { extern const cpu::Microkernels kMicrokernels; }
namespace avx2 { extern const cpu::Microkernels kMicrokernels; }
namespace neon { extern const cpu::Microkernels kMicrokernels; }
namespace portable { extern const cpu::Microkernels kMicrokernels; }
// clang-format on

namespace cpu {
namespace {

struct Isa {
  const char* name;
  bool (*is_supported)();
  const Microkernels* microkernels;
};

constexpr Isa kIsas[] = {
#if defined(SKIFF_WITH_AVX512)
    {"avx512", avx512::IsSupported, &avx512::kMicrokernels},
#endif
#if defined(SKIFF_WITH_AVX2)
    {"avx2", avx2::IsSupported, &avx2::kMicrokernels},
#endif
#if defined(SKIFF_WITH_NEON_SDOT)
    {"neon_i8mm", neon::HasI8mm, &neon::kMicrokernels},
    {"neon_sdot", neon::HasSdot, &neon::kMicrokernels},
#endif
#if defined(SKIFF_WITH_NEON)
    {"neon", neon::IsSupported, &neon::kMicrokernels},
#endif
#if defined(SKIFF_WITH_PORTABLE)
    {"portable", [] { return true; }, &portable::kMicrokernels},
#endif
};

constexpr KernelEntry kKernels[] = {
    {Op::kConv, "depthwise", SuitsDepthwise, MakeDepthwiseConv, kProduct},
    {Op::kConv, "pointwise", SuitsPointwise, MakeFullyConnected, kProduct},
    {Op::kConv, "few_tiles", SuitsFewTiles, MakeFewTilesConv, kProduct},
    {Op::kConv, "winograd", SuitsWinograd, MakeWinogradConv, kProduct},
    {Op::kConv, "gemm", SuitsConv, MakeGemmConv, kProduct},
    {Op::kConvTranspose, "gemm", SuitsConvTranspose, MakeConvTranspose, kSliding},
    {Op::kMatMul, "packed", SuitsFullyConnected, MakeFullyConnected, kProduct},
    {Op::kMatMul, "batched", SuitsMatMul, MakeBatchedMatMul, kProduct},
    {Op::kRnn, "gemm", SuitsRnn, MakeRnn, kDense},
    {Op::kPool, "window", SuitsPool, MakePool, kSliding},
    {Op::kResize, "pixels", SuitsImageResize, MakeResize, {.gapped_output = true}},
    {Op::kResize, "planes", SuitsResize, MakeResize, kDense},
    {Op::kUnary, "vector", SuitsUnary, MakeUnary, kElementwise},
    {Op::kBinary, "vector", SuitsBinary, MakeBinary, kElementwise},
    {Op::kSelect, "vector", SuitsSelect, MakeSelect, kInPlaceOfAny},
    {Op::kReduce, "vector", SuitsReduce, MakeReduce, kDense},
    {Op::kSoftmax, "vector", SuitsSoftmax, MakeSoftmax, kInPlace},
    {Op::kNorm, "rows", SuitsRowNorm, MakeRowNorm, kInPlace},
    {Op::kNorm, "channels", SuitsChannelNorm, MakeChannelNorm, kInPlace},
    {Op::kReshape, "view", Always, MakeReshape, kView},
    {Op::kTranspose, "copy", SuitsCopy, MakeCopy, kCopy},
    {Op::kSlice, "copy", SuitsCopy, MakeCopy, kCopy},
    {Op::kExpand, "copy", SuitsCopy, MakeCopy, kCopy},
    {Op::kPad, "zeros", SuitsZeroPad, MakeZeroPad, {.gapped_inputs = kFirst}},
    {Op::kConcat, "copy", SuitsCopy, MakeCopy, kJoin},
};

bool MayAttend(const PlacedNode& first) {
  return KeepsAlias("batched") && first.operation->op() == Op::kMatMul;
}

class CpuBackend : public Backend {
 public:
  CpuBackend(const Isa& isa, bool fp16) : isa_(isa), narrow_units_(ChooseNarrowUnits(isa.name)) {
    const auto add = [&](std::span<const KernelEntry> entries) {
      kernels_.insert(kernels_.end(), entries.begin(), entries.end());
    };
    if (fp16 && narrow_units_.fp16 != nullptr) add(Fp16Kernels());
    add(kKeptEntries<kKernels>);
    add(Int8Kernels());
  }

  std::string name() const override { return isa_.name; }
  std::span<const KernelEntry> kernels() const override { return kernels_; }

  const KernelEntry* Choose(const Operation& op) const override {
    return IsWithinBounds(op) ? Backend::Choose(op) : nullptr;
  }

  size_t PartitionSize(std::span<const PlacedNode> nodes, const Readers& readers) const override {
    return MayAttend(nodes[0]) ? AttentionLength(nodes, readers) : ChainLength(nodes, readers);
  }
  std::unique_ptr<PartitionKernel> MakePartition(const Partition& partition) const override {
    return MayAttend(partition.nodes[0]) ? MakeAttention(partition) : MakeChain(partition);
  }

  const Microkernels& microkernels() const { return *isa_.microkernels; }
  const NarrowUnits& narrow_units() const { return narrow_units_; }

 private:
  const Isa& isa_;
  NarrowUnits narrow_units_;
  std::vector<KernelEntry> kernels_;
};

}  // namespace

const Microkernels& MicrokernelsOf(const Backend& backend) {
  return static_cast<const CpuBackend&>(backend).microkernels();
}

const NarrowUnits& NarrowUnitsOf(const Backend& backend) {
  return static_cast<const CpuBackend&>(backend).narrow_units();
}

}  // namespace cpu

std::vector<std::string> AvailableCpuIsas() {
  std::vector<std::string> names;
  for (const cpu::Isa& isa : cpu::kIsas) {
    if (isa.is_supported()) names.emplace_back(isa.name);
  }
  return names;
}

bool CpuHasFp16() { return cpu::NarrowUnitsOf(*MakeCpuBackend()).fp16 != nullptr; }

std::shared_ptr<const Backend> MakeCpuBackend(std::string_view isa, bool fp16) {
  if (isa.empty()) isa = DebugValue(DebugOption::kIsa);
  for (const cpu::Isa& candidate : cpu::kIsas) {
    if ((isa.empty() || isa == candidate.name) && candidate.is_supported()) {
      return std::make_shared<cpu::CpuBackend>(candidate, fp16);
    }
  }
  Fail("there are no '", isa, "' kernels for this CPU; it runs ", Join(AvailableCpuIsas()));
}

}  // namespace skiff
