// Transposed convolution without scattering. Outputs that are a stride apart use the same taps, so
// each such phase of an output row is an ordinary GEMM over neighbouring input pixels.
#include <algorithm>

#include "lite/kernels/cpu/band.h"
#include "lite/kernels/cpu/kernels.h"
#include "lite/kernels/cpu/panel_weights.h"
#include "lite/kernels/cpu/row_kernel.h"

namespace skiff::cpu {
namespace {

// Output position q * stride + phase reads input position q + shift through tap `index`.
struct Tap {
  int index;
  int shift;
};

// The taps of each phase along one axis, and the shifts that occur.
struct Phases {
  Phases() = default;
  explicit Phases(const WindowSpan& axis) : taps(std::min(axis.stride, axis.output)) {
    for (int index = 0; index < axis.size; ++index) {
      const int64_t position = index * axis.dilation - axis.pad_before;
      const int64_t phase = (position % axis.stride + axis.stride) % axis.stride;
      if (phase >= count()) continue;
      const int shift = Narrow((phase - position) / axis.stride);
      taps[phase].push_back({index, shift});
      lowest = std::min(lowest, shift);
      highest = std::max(highest, shift);
    }
  }

  int count() const { return Narrow(std::ssize(taps)); }
  Span InputsOf(Span steps) const { return {steps.first + lowest, steps.count + highest - lowest}; }

  std::vector<std::vector<Tap>> taps;
  int lowest = 0;
  int highest = 0;
};

class ConvTranspose : public RowKernel {
 public:
  using RowKernel::RowKernel;

  ScratchSize Plan(const PrepareContext& context) override {
    const Window window = ResolveWindow(op_);
    height_ = window[1];
    width_ = window[2];
    down_ = Phases(height_);
    across_ = Phases(width_);
    groups_ = op_.attrs<ConvTransposeAttrs>().groups;
    weights_.Prepare(op_.in(1), groups_, context.weights);
    const Shape& filter = op_.in(1).shape;
    const int steps = Narrow(CeilDiv(width_.output, width_.stride));
    columns_ = across_.InputsOf({0, steps});
    tiling_ = ProductTiling(context.threads,
                            {.batch = Narrow(op_.in().shape[0]),
                             .rows = Narrow(CeilDiv(height_.output, height_.stride)),
                             .pixels_per_row = steps,
                             .most_rows = std::max(BandPixels(op_.in().channels()) / steps, 1),
                             .columns = Narrow(filter[0] / groups_),
                             .depth = filter.Product(1, filter.rank()) * groups_});
    const Dim band =
        Dim(down_.InputsOf({0, tiling_.most_rows()}).count) * columns_.count * op_.in().channels();
    Require(band.value <= INT32_MAX, "its padded window is too large");
    ListRuns();
    return {.per_thread = FloatBytes(band.value)};
  }

  void Run(const RunContext& context) override {
    weights_.Refresh();
    const Epilogue epilogue = EpilogueOf(op_, op_.attrs<ConvTransposeAttrs>().activation);
    context.pool.ParallelFor(tiling_.count(), [&](int64_t index, int thread) {
      const auto [image, steps, columns] = tiling_[index];
      RunSteps({PixelsOf(&op_.in()).From(Narrow(image * height_.input * width_.input)),
                {0, Narrow(height_.output)},
                epilogue.From(Narrow(image * height_.output * width_.output)),
                context.scratch<float>(thread)},
               steps, columns);
    });
  }

  void RunRows(const RowJob& job) const override {
    const int first = Narrow(job.rows.first / height_.stride);
    const Span all = {first, Narrow((job.rows.end() - 1) / height_.stride) + 1 - first};
    ForEachPart(all, tiling_.most_rows(), [&](Span steps) {
      RunSteps(job, steps, {0, Narrow(op_.out().channels()) / groups_});
    });
  }

 private:
  // A step is the output rows of all phases. Those outside the job are left out.
  void RunSteps(const RowJob& job, Span steps, Span columns) const {
    const int channels = Narrow(op_.in().channels());
    float* band = job.scratch;
    CopyPadded(*simd_, {job.input, Narrow(height_.input), Narrow(width_.input), channels},
               down_.InputsOf(steps), columns_, band);
    for (int step = steps.first; step < steps.end(); ++step, band += columns_.count * channels) {
      for (int phase = 0; phase < down_.count(); ++phase) {
        const int64_t y = step * height_.stride + phase;
        if (y < job.rows.first || y >= job.rows.end()) continue;
        RunRow(band, phase, job.epilogue.From(Narrow(y * width_.output)), columns);
      }
    }
  }

  void ListRuns() {
    const int channels = Narrow(op_.in().channels());
    const int inputs = Narrow(op_.in(1).channels());
    runs_.clear();
    for (const std::vector<Tap>& rows : down_.taps) {
      for (const std::vector<Tap>& columns : across_.taps) {
        std::vector<GemmRun>& runs = runs_.emplace_back();
        for (const Tap& y : rows) {
          for (const Tap& x : columns) {
            const int pixel = (y.shift - down_.lowest) * columns_.count + x.shift - across_.lowest;
            runs.push_back({pixel * channels, (y.index * Narrow(width_.size) + x.index) * inputs});
          }
        }
      }
    }
  }

  void RunRow(const float* band, int row_phase, Epilogue epilogue, Span columns) const {
    // Only a clip is free for each phase. Any other activation is faster on the finished row.
    const UnaryFn activation = epilogue.activation;
    const bool deferred = activation.kind() > UnaryKind::kClip;
    if (deferred) epilogue.activation = UnaryFn();
    const int inputs = Narrow(op_.in(1).channels());
    const int outputs = Narrow(op_.in(1).shape[0]) / groups_;
    for (int phase = 0; phase < across_.count(); ++phase) {
      const std::vector<GemmRun>& runs = runs_[row_phase * across_.count() + phase];
      for (int group = 0; group < groups_; ++group) {
        Gemm gemm = {.rows = Narrow(CeilDiv(width_.output - phase, width_.stride)),
                     .a = {band + group * inputs, Narrow(op_.in().channels())},
                     .runs = runs.data(),
                     .run_count = Narrow(std::ssize(runs)),
                     .run_length = inputs,
                     .epilogue = epilogue.From(phase, group * outputs + columns.first)};
        gemm.epilogue.output.stride *= across_.count();
        weights_.Select(group, columns, gemm);
        simd_->gemm(gemm);
      }
    }
    for (int group = 0; deferred && group < groups_; ++group) {
      const Target part = epilogue.output.From(0, group * outputs + columns.first);
      simd_->unary(activation, Narrow(width_.output), columns.count, part, part);
    }
  }

  WindowSpan height_;
  WindowSpan width_;
  Phases down_;
  Phases across_;
  Span columns_ = {};  // Of the input, that a band holds.
  int groups_ = 1;
  PanelWeights weights_;
  ProductTiling tiling_;
  std::vector<std::vector<GemmRun>> runs_;  // For each pair of phases.
};

}  // namespace

bool SuitsConvTranspose(const Operation& op) {
  const auto& attrs = op.attrs<ConvTransposeAttrs>();
  return attrs.window.size() <= 2 && IsVectorised(attrs.activation.kind());
}

KernelPointer MakeConvTranspose(const Operation& op) { return std::make_unique<ConvTranspose>(op); }

}  // namespace skiff::cpu
