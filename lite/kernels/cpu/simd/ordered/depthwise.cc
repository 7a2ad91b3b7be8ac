// The depthwise convolution of an ordered layer. One load takes a pixel's channels, a pixel ahead
// of their use.
#include "lite/kernels/cpu/simd/ordered/tile.h"
#include "lite/model/weight_layout.h"

namespace skiff::SKIFF_ISA {
namespace {

using cpu::Depthwise;

constexpr int kVectors = kRegisters / 16;
constexpr int kChannels = kVectors * kLanes;
// So many sums, seven taps and two inputs fill the registers.
constexpr int kPixels = 7;

using Pixel = Vec[kVectors];
using Sums = Pixel[kPixels];

// Which of a tile's inputs may be missing.
enum class Missing {
  kNone,
  kPadding,  // Up to half a window at each end.
  kOutputs,  // Any after the first window's centre, and outputs too.
};

// Adds one row of the window to a tile's sums.
template <int kSize, int kStride, Missing kMissing>
class WindowRow {
 public:
  // Bit i of `present`: the input i pixels from the left exists. `first` is the first such.
  SKIFF_INLINE WindowRow(const float* first, ptrdiff_t pixel_bytes, uint32_t present)
      : next_(first), pixel_bytes_(pixel_bytes), present_(present) {}

  SKIFF_INLINE void AddTo(Sums& sums, const float*& weights) {
    SKIFF_UNROLL for (Pixel& tap : taps_) LoadAndAdvance<kPanelWidth>(tap, weights);
    Pixel inputs;
    SKIFF_UNROLL for (int i = 0; i < kFirstSure; ++i) {
      if ((present_ & 1U << i) == 0) continue;
      LoadIntoBank<0>(inputs, next_, pixel_bytes_);
      Add(i, inputs, sums);
    }
    LoadIntoBank<kFirstSure % 2>(inputs, next_, pixel_bytes_);
    AddFrom<kFirstSure>(inputs, sums);
  }

 private:
  static constexpr int kReach = (kPixels - 1) * kStride + kSize;
  static constexpr int kHalf = kSize / 2;
  // The inputs that every such tile has.
  static constexpr int kFirstSure = kMissing == Missing::kNone ? 0 : kHalf;
  static constexpr int kEndSure = kMissing == Missing::kOutputs ? kHalf + 1 : kReach - kFirstSure;

  // Adds the rest of a row, given its pixel kIndex.
  template <int kIndex>
  SKIFF_INLINE void AddFrom(const Pixel& inputs, Sums& sums) {
    if constexpr (kIndex + 1 < kReach) {
      if (kIndex + 1 < kEndSure || __builtin_expect((present_ & 2U << kIndex) != 0, 1)) {
        Pixel next;
        LoadIntoBank<(kIndex + 1) % 2>(next, next_, pixel_bytes_);
        Add(kIndex, inputs, sums);
        return AddFrom<kIndex + 1>(next, sums);
      }
    }
    Add(kIndex, inputs, sums);
  }

  // Going from the newest sum to the oldest keeps each one's multiply-adds furthest apart.
  SKIFF_INLINE void Add(int index, const Pixel& inputs, Sums& sums) {
    SKIFF_UNROLL for (int k = 0; k < kSize; ++k) {
      const int p = (index - k) / kStride;
      if (k > index || (index - k) % kStride != 0 || p >= kPixels) continue;
      SKIFF_UNROLL for (int v = 0; v < kVectors; ++v) {
        AddProduct(sums[p][v], inputs[v], taps_[k][v]);
      }
    }
  }

  const float* next_;
  const ptrdiff_t pixel_bytes_;
  const uint32_t present_;
  Pixel taps_[kSize];
};

// What all columns of tiles share.
struct Shared {
  const Depthwise& job;
  Ending ending;
  int channels;
};

template <int kSize, int kStride, Missing kMissing>
[[gnu::noinline]] void RunColumn(const Shared& shared, int x) {
  static constexpr float kZeros[kChannels] = {};
  const Depthwise& job = shared.job;
  const int left = x * kStride - job.across.pad;
  const int pixels = kMissing == Missing::kOutputs ? job.output_width - x : kPixels;
  uint32_t present =
      BitsBetween(-left, Lesser(job.across.input - left, (pixels - 1) * kStride + kSize));
  const ptrdiff_t pixel_bytes = BytesOf(job.input.stride);
  const Source rows = {job.input[Greater(left, 0)], job.input.stride * job.across.input};
  const float* const biases = job.epilogue.bias != nullptr ? job.epilogue.bias : kZeros;
  const ptrdiff_t bias_step = job.epilogue.bias != nullptr ? kChannels : 0;
  const ptrdiff_t panel_gap = job.panel_stride - kPanelWidth;
  const auto channels = static_cast<size_t>(shared.channels);
  for (int row = job.first_row, end = row + job.rows; row < end; ++row) {
    const int top = row * job.down.stride - job.down.pad;
    const int first = Greater(-top, 0);
    const int height = Lesser(job.down.size, job.down.input - top) - first;
    const float* corner = Opaque(rows[top + first]);
    const float* weights = job.weights + first * kSize * kPanelWidth;
    const int pixel = row * job.output_width + x;
    const float* residuals = job.epilogue.residual.From(pixel).data;
    float* outputs = Opaque(job.epilogue.output[pixel]);
    const float* bias = biases;
    size_t channel = 0;
    do {
      Sums sums;
      StartSums(bias, sums);
      const float* taps = weights;
      const float* input = corner + channel;
      for (int k = height; k > 0; --k, input += rows.stride) {
        if constexpr (kMissing != Missing::kNone) present = Opaque(present);
        WindowRow<kSize, kStride, kMissing>(input, pixel_bytes, present).AddTo(sums, taps);
      }
      const float* residual = residuals != nullptr ? residuals + channel : nullptr;
      float* output = outputs + channel;
      shared.ending.Finish(sums, pixels, residual, output);
      channel += kChannels;
      bias = Opaque(bias + bias_step);
      weights += kChannels;
      if (channel % kPanelWidth == 0) weights += panel_gap;
    } while (channel != channels);
  }
}

template <int kSize, int kStride>
void RunColumns(const Shared& shared) {
  const Depthwise& job = shared.job;
  for (int x = 0; x < job.output_width; x += kPixels) {
    const int left = x * kStride - job.across.pad;
    if (x + kPixels > job.output_width) {
      RunColumn<kSize, kStride, Missing::kOutputs>(shared, x);
    } else if (left < 0 || left + (kPixels - 1) * kStride + kSize > job.across.input) {
      RunColumn<kSize, kStride, Missing::kPadding>(shared, x);
    } else {
      RunColumn<kSize, kStride, Missing::kNone>(shared, x);
    }
  }
}

using Columns = void (*)(const Shared&);

Columns ColumnsFor(const Depthwise& job) {
  const auto& [input, size, stride, dilation, pad] = job.across;
  // Each window's centre must lie within its row.
  const int64_t last_centre = int64_t{job.output_width - 1} * stride + size / 2 - pad;
  if (pad > size / 2 || last_centre >= input || dilation != 1 || job.down.dilation != 1) {
    return nullptr;
  }
  if (size == 3 && stride <= 2) return stride == 1 ? RunColumns<3, 1> : RunColumns<3, 2>;
  if (size == 5 && stride <= 2) return stride == 1 ? RunColumns<5, 1> : RunColumns<5, 2>;
  return size == 7 && stride == 1 ? RunColumns<7, 1> : nullptr;
}

}  // namespace

int RunOrderedDepthwise(const Depthwise& job) {
  const Shared shared = {job, Ending(job.epilogue), job.channels / kChannels * kChannels};
  const Columns columns = ColumnsFor(job);
  if (columns == nullptr || shared.channels == 0) return 0;
  columns(shared);
  shared.ending.FinishRows(job.epilogue.activation, job.rows * job.output_width, shared.channels,
                           job.epilogue.output.From(job.first_row * job.output_width));
  return shared.channels;
}

}  // namespace skiff::SKIFF_ISA
