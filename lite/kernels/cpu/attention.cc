#include "lite/kernels/cpu/attention.h"

#include <algorithm>
#include <numeric>

#include "lite/kernels/cpu/batched_product.h"
#include "lite/kernels/cpu/row_kernel.h"
#include "lite/operators/regions.h"

namespace skiff::cpu {
namespace {

// Smaller scores stay in cache anyway, and shorter rows suit the softmax kernel's other form.
constexpr int64_t kLeastScoreBytes = 256 << 10;
constexpr int64_t kLeastKeys = 16;

// A band of scores should stay in L1, but each band reads all the keys and values again.
constexpr int64_t kBandBytes = 24 << 10;
constexpr int64_t kLeastBandRows = 24;

struct Steps {
  size_t count() const { return 3 + (mask != nullptr ? 1 : 0) + (totals != nullptr ? 1 : 0); }

  const Operation* scores = nullptr;
  const Operation* mask = nullptr;
  const Operation* softmax = nullptr;
  const Operation* blend = nullptr;
  // Sums the softmax's rows. That is how PyTorch's guard against fully masked rows ends up.
  const Operation* totals = nullptr;
};

// Those that match the pattern, as far as it goes.
Steps FindSteps(std::span<const PlacedNode> nodes) {
  const Tensor* link = nullptr;
  const auto take = [&](Op op, std::string_view alias) -> const Operation* {
    if (nodes.empty() || nodes[0].operation->op() != op || nodes[0].entry->alias != alias ||
        (link != nullptr && &nodes[0].operation->in() != link)) {
      return nullptr;
    }
    const Operation* taken = nodes[0].operation;
    nodes = nodes.subspan(1);
    link = &taken->out();
    return taken;
  };
  Steps steps = {.scores = take(Op::kMatMul, "batched")};
  if (steps.scores == nullptr) return steps;
  steps.mask = take(Op::kBinary, "vector");
  steps.softmax = take(Op::kSoftmax, "vector");
  if (steps.softmax == nullptr) return steps;
  steps.blend = take(Op::kMatMul, "batched");
  link = &steps.softmax->out();
  steps.totals = take(Op::kReduce, "vector");
  return steps;
}

class Attention : public PartitionKernel {
 public:
  explicit Attention(const Partition& partition) : steps_(FindSteps(partition.nodes)) {}

  ScratchSize Prepare(const PrepareContext& context) override {
    simd_ = &MicrokernelsOf(context.backend);
    scores_ = BatchedProduct(*steps_.scores, *simd_);
    blend_ = BatchedProduct(*steps_.blend, *simd_);
    if (steps_.mask != nullptr) {
      const Shape& shape = steps_.scores->out().shape;
      mask_offsets_ = MatrixOffsets(steps_.mask->in(1), shape);
      mask_stride_ = Narrow(BroadcastStridesOf(steps_.mask->in(1), shape.rank())[shape.rank() - 2]);
    }
    // Each task packs the keys and values, so a matrix is cut only as far as the threads need.
    const int tasks =
        TaskCount(context.threads, CountMacs(*steps_.scores) + CountMacs(*steps_.blend));
    const int team = std::min(tasks, context.threads);
    rows_ = Division(scores_.rows(), team / std::gcd(team, scores_.batches()));
    stride_ = RoundUp(scores_.columns(), kPanelWidth);
    band_rows_ = Narrow(std::max(kBandBytes / FloatBytes(stride_), kLeastBandRows));
    return {.per_thread =
                FloatBytes(scores_.PanelFloats(scores_.columns()) +
                           blend_.PanelFloats(blend_.columns()) + int64_t{band_rows_} * stride_)};
  }

  void Run(const RunContext& context) override {
    const int parts = rows_.parts();
    context.pool.ParallelFor(int64_t{scores_.batches()} * parts, [&](int64_t task, int thread) {
      const int batch = Narrow(task / parts);
      float* keys = context.scratch<float>(thread);
      float* values = keys + scores_.PanelFloats(scores_.columns());
      const Target band = {values + blend_.PanelFloats(blend_.columns()), stride_};
      scores_.Pack(batch, {0, scores_.columns()}, keys);
      blend_.Pack(batch, {0, blend_.columns()}, values);
      ForEachPart(rows_[task % parts], band_rows_, [&](Span rows) {
        Weigh(batch, rows, keys, band);
        Gemm gemm = blend_.GemmOf(batch, rows, {0, blend_.columns()}, values);
        gemm.a = band;
        simd_->gemm(gemm);
      });
    });
  }

  void Describe(size_t /*node*/, NodeReport& report) const override {
    report.kernel += "+attention";
  }

 private:
  // Leaves these rows of the softmax in `band`.
  void Weigh(int batch, Span rows, const float* keys, Target band) const {
    const int columns = scores_.columns();
    Gemm gemm = scores_.GemmOf(batch, rows, {0, columns}, keys);
    gemm.epilogue.output = band;
    simd_->gemm(gemm);
    if (steps_.mask != nullptr) {
      const auto& attrs = steps_.mask->attrs<BinaryAttrs>();
      const Source mask = {steps_.mask->in(1).as<float>() + mask_offsets_[batch], mask_stride_};
      simd_->binary(attrs.kind, attrs.activation, rows.count, columns, {band},
                    {mask.From(rows.first)}, band);
    }
    simd_->softmax_rows(rows.count, columns, band, band);
    if (steps_.totals != nullptr) {
      float* totals = steps_.totals->out().as<float>() + batch * scores_.rows() + rows.first;
      simd_->reduce_rows(false, 1, rows.count, columns, band, totals);
    }
  }

  const Steps steps_;
  const Microkernels* simd_ = nullptr;
  BatchedProduct scores_;
  BatchedProduct blend_;
  std::vector<ptrdiff_t> mask_offsets_;
  int mask_stride_ = 0;
  Division rows_;
  int stride_ = 0;  // Of a band.
  int band_rows_ = 0;
};

bool SumsRows(const Operation& op) {
  const auto& attrs = op.attrs<ReduceAttrs>();
  return attrs.kind == ReduceKind::kSum && attrs.axes == std::vector{op.in().shape.rank() - 1};
}

}  // namespace

size_t AttentionLength(std::span<const PlacedNode> nodes, const Readers& readers) {
  Steps steps = FindSteps(nodes);
  if (steps.blend == nullptr) return 0;
  if (steps.totals != nullptr && !SumsRows(*steps.totals)) steps.totals = nullptr;
  const Tensor& scores = steps.scores->out();
  const Tensor& weights = steps.softmax->out();
  const int last = scores.shape.rank() - 1;
  const bool masks = steps.mask == nullptr || (readers.CountOf(steps.mask->out()) == 1 &&
                                               steps.mask->in(1).channels() == scores.channels());
  const bool fuses = scores.bytes() >= kLeastScoreBytes && scores.channels() >= kLeastKeys &&
                     masks && readers.CountOf(scores) == 1 && weights.shape == scores.shape &&
                     readers.CountOf(weights) == (steps.totals != nullptr ? 2 : 1) &&
                     steps.softmax->attrs<SoftmaxAttrs>().axis == last &&
                     PixelCount(steps.blend->out()) == PixelCount(scores);
  return fuses ? steps.count() : 0;
}

std::unique_ptr<PartitionKernel> MakeAttention(const Partition& partition) {
  return std::make_unique<Attention>(partition);
}

}  // namespace skiff::cpu
