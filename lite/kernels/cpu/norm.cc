#include <cmath>

#include "lite/kernels/cpu/axis_groups.h"
#include "lite/kernels/cpu/kernels.h"
#include "lite/kernels/cpu/tiling.h"

namespace skiff::cpu {
namespace {

std::optional<AxisGroups> AxesOf(const Operation& op) {
  if (op.in().type != DType::kF32) return std::nullopt;
  return GroupAxes(op.in().shape, op.attrs<NormAttrs>().axes);
}

// Whether scale and bias, where present, match the last `columns` elements of the input one to one.
bool ParametersSpan(const Operation& op, int64_t columns) {
  const Shape& x = op.in().shape;
  return std::all_of(op.inputs.begin() + 1, op.inputs.end(), [&](const Tensor* parameter) {
    if (parameter == nullptr) return true;
    const Shape& shape = parameter->shape;
    const int64_t* varying =
        std::find_if(shape.begin(), shape.end(), [](int64_t n) { return n != 1; });
    return shape.elements() == columns &&
           std::equal(varying, shape.end(), x.end() - (shape.end() - varying));
  });
}

// With one group, the norm's axes run on into the channels, and only the parameters tell them
// apart.
std::optional<AxisGroups> ChannelAxesOf(const Operation& op) {
  std::optional axes = AxesOf(op);
  if (!axes || axes->inner > 1 || op.inputs.size() == 1 || op.inputs.back() == nullptr) return axes;
  const int channels = Narrow(op.inputs.back()->shape.elements());
  if (axes->length % channels != 0) return std::nullopt;
  return AxisGroups{axes->outer, axes->length / channels, 1, channels};
}

// Layer norm: each row has its own moments.
class RowNorm : public CpuKernel {
 public:
  using CpuKernel::CpuKernel;

  ScratchSize Plan(const PrepareContext& context) override {
    const AxisGroups axes = *AxesOf(op_);
    columns_ = axes.length;
    rows_ = ShareOut(context.threads, axes.outer, 2 * kElementCost * columns_);
    return {};
  }

  void Run(const RunContext& context) override {
    const auto& attrs = op_.attrs<NormAttrs>();
    const Normalising how = {attrs.epsilon, attrs.rms, PixelsOf(op_.optional(1)).data,
                             PixelsOf(op_.optional(2)).data};
    context.pool.ParallelFor(rows_.parts(), [&](int64_t part, int /*thread*/) {
      const Span rows = rows_[part];
      simd_->normalise(how, rows.count, columns_,
                       Source{op_.in().as<float>(), columns_}.From(rows.first),
                       Target{op_.out().as<float>(), columns_}.From(rows.first));
    });
  }

 private:
  int columns_ = 0;
  Division rows_;
};

// Instance and group norm: each group of channels has its moments over all pixels. Blocks of pixels
// give a mean and squared deviations per channel, which combine without cancellation.
class ChannelNorm : public CpuKernel {
 public:
  using CpuKernel::CpuKernel;

  ScratchSize Plan(const PrepareContext& context) override {
    constexpr int kBlockRows = 128;
    axes_ = *ChannelAxesOf(op_);
    channels_ = axes_.inner * axes_.inner_length;
    blocks_ = Division(axes_.length, CeilDiv(axes_.length, kBlockRows));
    tasks_ =
        ShareOut(context.threads, blocks_.parts(), kElementCost * blocks_.largest() * channels_);
    return {.shared = FloatBytes(2 * int64_t{channels_} * (blocks_.parts() + 1))};
  }

  void Run(const RunContext& context) override {
    // Scales, then shifts, then each block's means and squares.
    const Target table = {reinterpret_cast<float*>(context.shared_scratch), channels_};
    for (int image = 0; image < axes_.outer; ++image) {
      const Source input = Source{op_.in().as<float>(), channels_}.From(image * axes_.length);
      const Target output = Target{op_.out().as<float>(), channels_}.From(image * axes_.length);
      ForEachBlock(context.pool, [&](int block, Span rows) {
        float* means = table[2 + 2 * block];
        const float share = 1 / static_cast<float>(rows.count);
        if (op_.attrs<NormAttrs>().rms) {
          std::fill_n(means, channels_, 0.0f);
        } else {
          simd_->pool(
              ColumnPooling(false, share, rows.count, channels_, input.From(rows.first), means));
        }
        simd_->column_deviations(rows.count, channels_, input.From(rows.first), means,
                                 means + channels_);
      });
      for (int group = 0; group < axes_.inner; ++group)
        Settle({group * axes_.inner_length, axes_.inner_length}, table);
      ForEachBlock(context.pool, [&](int /*block*/, Span rows) {
        simd_->scale_columns(rows.count, channels_, input.From(rows.first), table[0], table[1],
                             output.From(rows.first));
      });
    }
  }

 private:
  template <class Body>
  void ForEachBlock(ThreadPool& pool, const Body& body) const {
    pool.ParallelFor(tasks_.parts(), [&](int64_t task, int /*thread*/) {
      for (int block = tasks_[task].first; block < tasks_[task].end(); ++block)
        body(block, blocks_[block]);
    });
  }

  // Turns the blocks' moments into these channels' scales and shifts.
  void Settle(Span channels, Target table) const {
    const auto& attrs = op_.attrs<NormAttrs>();
    const auto average = [&](const auto& term) {
      double sum = 0;
      for (int block = 0; block < blocks_.parts(); ++block) {
        const double rows = blocks_[block].count;
        for (int c = channels.first; c < channels.end(); ++c)
          sum += term(rows, table[2 + 2 * block][c], table[3 + 2 * block][c]);
      }
      return sum / axes_.length / channels.count;
    };
    const double mean = average([](double rows, double own, double) { return rows * own; });
    const double variance = average([&](double rows, double own, double squares) {
      return squares + rows * (own - mean) * (own - mean);
    });
    const float* scale = PixelsOf(op_.optional(1)).data;
    const float* bias = PixelsOf(op_.optional(2)).data;
    for (int c = channels.first; c < channels.end(); ++c) {
      const double factor = (scale != nullptr ? scale[c] : 1) / std::sqrt(variance + attrs.epsilon);
      table[0][c] = static_cast<float>(factor);
      table[1][c] = static_cast<float>((bias != nullptr ? bias[c] : 0) - mean * factor);
    }
  }

  AxisGroups axes_;
  int channels_ = 0;
  Division blocks_;
  Division tasks_;
};

}  // namespace

bool SuitsRowNorm(const Operation& op) {
  const std::optional axes = AxesOf(op);
  return axes && axes->inner == 1 && ParametersSpan(op, axes->length);
}

bool SuitsChannelNorm(const Operation& op) {
  const std::optional axes = ChannelAxesOf(op);
  return axes && ParametersSpan(op, int64_t{axes->inner} * axes->inner_length);
}

KernelPointer MakeRowNorm(const Operation& op) { return std::make_unique<RowNorm>(op); }

KernelPointer MakeChannelNorm(const Operation& op) { return std::make_unique<ChannelNorm>(op); }

}  // namespace skiff::cpu
