#include "lite/kernels/host/host_backend.h"

#include <algorithm>
#include <array>

#include "lite/kernels/host/kernels.h"
#include "lite/model/trimming.h"
#include "lite/operators/quantised.h"

namespace skiff {
namespace {

struct HostFunction {
  static constexpr const char* alias = "plain";

  HostFunction() = default;
  constexpr HostFunction(Op key, void (*function)(const Operation&)) : op(key), run(function) {}
  constexpr HostFunction(Op key, void (*function)(const Operation&, host::Workspace&))
      : op(key), run_with_workspace(function) {}

  Op op;
  void (*run)(const Operation&) = nullptr;
  void (*run_with_workspace)(const Operation&, host::Workspace&) = nullptr;
};

constexpr HostFunction kFunctions[] = {
    {Op::kUnary, host::Unary},
    {Op::kBinary, host::Binary},
    {Op::kSelect, host::Select},
    {Op::kCast, host::Cast},
    {Op::kConv, host::Conv},
    {Op::kConvTranspose, host::ConvTranspose},
    {Op::kMatMul, host::MatMul},
    {Op::kPool, host::Pool},
    {Op::kResize, host::Resize},
    {Op::kGridSample, host::GridSample},
    {Op::kRoiAlign, host::RoiAlign},
    {Op::kRnn, host::Rnn},
    {Op::kReduce, host::Reduce},
    {Op::kArgReduce, host::ArgReduce},
    {Op::kSoftmax, host::Softmax},
    {Op::kNorm, host::Norm},
    {Op::kTopK, host::TopK},
    {Op::kCumSum, host::CumSum},
    {Op::kNms, host::Nms},
    {Op::kReshape, host::StridedCopy},
    {Op::kTranspose, host::StridedCopy},
    {Op::kSlice, host::StridedCopy},
    {Op::kConcat, host::StridedCopy},
    {Op::kPad, host::Pad},
    {Op::kExpand, host::StridedCopy},
    {Op::kGather, host::Gather},
    {Op::kScatter, host::Scatter},
    {Op::kExtents, host::Extents},
    {Op::kRange, host::Range},
    {Op::kNonZero, host::NonZero},
};

void Dispatch(const Operation& operation, host::Workspace& workspace) {
  const Op op = operation.op();
  // An empty tensor's other extents may be huge, so no kernel should loop over them.
  const auto empty = [](const Tensor* output) { return output->shape.elements() == 0; };
  const std::vector<Tensor*>& outputs = operation.outputs;
  if (!SizesItsOutputs(op) && std::all_of(outputs.begin(), outputs.end(), empty)) return;
  if (KeepsAlias("int8") && IsInt8Op(operation)) return host::Int8(operation, workspace);
  for (const HostFunction& function : kKeptEntries<kFunctions, /*kHost=*/true>) {
    if (function.op != op) continue;
    return function.run != nullptr ? function.run(operation)
                                   : function.run_with_workspace(operation, workspace);
  }
  Fail("no host kernel runs ", op);
}

// Shows a host function the operation with plain float32 weights in place of packed or narrow ones.
class HostKernel final : public Kernel {
 public:
  explicit HostKernel(const Operation& operation) : operation_(operation) {}

  ScratchSize Prepare(const PrepareContext& context) override {
    workspace_ = {};
    const Tensor* weights = operation_.optional(1);
    if (weights != nullptr && (weights->layout != Layout::kPlain || HasNarrowWeights(operation_))) {
      plain_.constant = true;
      plain_.shape = weights->shape;
      plain_.data = const_cast<void*>(context.weights.Plain(*weights));
      operation_.inputs[1] = &plain_;
    }
    return {};
  }

  void Run(const RunContext& /*context*/) override { Dispatch(operation_, workspace_); }

 private:
  Operation operation_;
  Tensor plain_;
  host::Workspace workspace_;
};

std::unique_ptr<Kernel> MakeHostKernel(const Operation& operation) {
  return std::make_unique<HostKernel>(operation);
}

constexpr auto kEntries = [] {
  std::array<KernelEntry, std::size(kFunctions)> entries = {};
  for (size_t i = 0; i < entries.size(); ++i) {
    entries[i] = {kFunctions[i].op, HostFunction::alias, Always, MakeHostKernel, {}};
  }
  return entries;
}();

class HostBackend final : public Backend {
 public:
  std::string name() const override { return "host"; }
  std::span<const KernelEntry> kernels() const override { return kEntries; }
};

}  // namespace

std::shared_ptr<const Backend> MakeHostBackend() { return std::make_shared<HostBackend>(); }

void RunOnHost(const Operation& operation) {
  host::Workspace workspace;
  Dispatch(operation, workspace);
}

}  // namespace skiff
