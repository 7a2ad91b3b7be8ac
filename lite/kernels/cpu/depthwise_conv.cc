#include "lite/kernels/cpu/kernels.h"
#include "lite/kernels/cpu/panel_weights.h"
#include "lite/kernels/cpu/row_kernel.h"
#include "lite/operators/window.h"

namespace skiff::cpu {
namespace {

// The microkernel goes down these rows for each vector of channels, so more would leave L1.
constexpr int kMostRows = 8;

DepthwiseAxis AxisOf(const WindowSpan& axis) {
  return {Narrow(axis.input), Narrow(axis.size), Narrow(axis.stride), Narrow(axis.dilation),
          Narrow(axis.pad_before)};
}

class DepthwiseConv : public RowKernel {
 public:
  using RowKernel::RowKernel;

  ScratchSize Plan(const PrepareContext& context) override {
    const auto [depth, height, width] = ResolveWindow(op_);
    weights_.Prepare(op_.in(1), 1, context.weights);
    height_ = Narrow(height.output);
    shared_ = {.channels = Narrow(op_.in().channels()),
               .down = AxisOf(height),
               .across = AxisOf(width),
               .output_width = Narrow(width.output),
               .weights = weights_.From(0, 0),
               .panel_stride = weights_.panel_stride()};
    rows_ = ShareOut(context.threads, op_.in().shape[0] * height_,
                     width.output * shared_.channels * (height.size * width.size + kElementCost));
    return {};
  }

  void Run(const RunContext& context) override {
    weights_.Refresh();
    const Epilogue epilogue = EpilogueOf(op_, op_.attrs<ConvAttrs>().activation);
    context.pool.ParallelFor(rows_.parts(), [&](int64_t part, int /*thread*/) {
      ForEachImage(rows_[part], height_, [&](int image, Span rows) {
        RunRows({PixelsOf(&op_.in()).From(image * shared_.down.input * shared_.across.input), rows,
                 epilogue.From(image * height_ * shared_.output_width)});
      });
    });
  }

  void RunRows(const RowJob& job) const override {
    Depthwise depthwise = shared_;
    depthwise.input = job.input;
    depthwise.epilogue = job.epilogue;
    ForEachPart(job.rows, kMostRows, [&](Span rows) {
      depthwise.first_row = rows.first;
      depthwise.rows = rows.count;
      simd_->depthwise(depthwise);
    });
  }

 private:
  PanelWeights weights_;
  int height_ = 0;
  Depthwise shared_ = {};
  Division rows_;
};

}  // namespace

bool IsDepthwise(const Operation& op) {
  const auto& attrs = op.attrs<ConvAttrs>();
  return attrs.window.size() <= 2 && op.in().channels() == attrs.groups &&
         op.out().channels() == attrs.groups;
}

bool SuitsDepthwise(const Operation& op) { return SuitsConv(op) && IsDepthwise(op); }

KernelPointer MakeDepthwiseConv(const Operation& op) { return std::make_unique<DepthwiseConv>(op); }

}  // namespace skiff::cpu
