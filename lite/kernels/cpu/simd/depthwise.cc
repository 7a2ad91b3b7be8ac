#include "lite/kernels/cpu/simd/simd.h"
#include "lite/model/weight_layout.h"

namespace skiff::SKIFF_ISA {
namespace {

using cpu::Depthwise;

// Neighbouring outputs share their loads. Eight sums also cover the FMA units' latency.
constexpr int kPixels = 8;

// A column of tiles of output pixels. Going down it, each tile finds most of its input in L1.
// At an edge, it skips the inputs and outputs that do not exist. A size of 0 stands for any window.
template <int kSize, int kStride, bool kAtEdge>
class Column {
 public:
  SKIFF_INLINE Column(const Depthwise& job, int x)
      : job_(job),
        epilogue_(job.epilogue.From(job.first_row * job.output_width + x)),
        activation_(job.epilogue.activation),
        pixels_(kAtEdge ? Lesser(kPixels, job.output_width - x) : kPixels),
        left_(x * job.across.stride - job.across.pad) {
    if constexpr (kAtEdge && kSize > 0) {
      const int end = Lesser(job.across.input - left_, (pixels_ - 1) * kStride + kSize);
      present_ = BitsBetween(-left_, end);
    }
  }

  template <class Lanes>
  SKIFF_INLINE void Run(int channel, Lanes lanes) const {
    const cpu::DepthwiseAxis down = job_.down;
    const ptrdiff_t input_row = job_.input.stride * job_.across.input;
    const float* panel =
        job_.weights + channel / kPanelWidth * job_.panel_stride + channel % kPanelWidth;
    const Vec bias = LoadOrZero(epilogue_.bias, channel, lanes);
    int top = job_.first_row * down.stride - down.pad;
    for (int row = 0; row < job_.rows; ++row, top += down.stride) {
      Vec sums[kPixels];
      SKIFF_UNROLL for (Vec& sum : sums) sum = bias;
      const float* weights = panel;
      for (int k = down.size, y = top; k > 0; --k, y += down.dilation) {
        if (IsWithin(y, down.input)) {
          AddRow(job_.input[left_] + y * input_row + channel, weights, lanes, sums);
        }
        weights += (kSize > 0 ? kSize : job_.across.size) * kPanelWidth;
      }
      Finish(row * job_.output_width, channel, lanes, sums);
    }
  }

 private:
  static constexpr int kReach = kSize > 0 ? (kPixels - 1) * kStride + kSize : 1;

  template <class Lanes>
  SKIFF_INLINE void Slide(const float* input, const Vec* taps, Lanes lanes,
                          Vec (&sums)[kPixels]) const {
    const uint32_t present = kAtEdge ? Opaque(present_) : ~0U;
    SKIFF_UNROLL for (int i = 0; i < kReach; ++i, input += job_.input.stride) {
      if (__builtin_expect((present & 1U << i) == 0, 0)) continue;
      const Vec x = InRegister(Load(input, lanes));
      SKIFF_UNROLL for (int p = 0; p < kPixels; ++p) {
        const int k = i - p * kStride;
        if (k >= 0 && k < kSize) sums[p] = MulAdd(x, taps[k], sums[p]);
      }
    }
  }

  template <class Lanes>
  SKIFF_INLINE void AddRow(const float* input, const float* weights, Lanes lanes,
                           Vec (&sums)[kPixels]) const {
    if constexpr (kSize > 0) {
      Vec taps[kSize];
      SKIFF_UNROLL for (int k = 0; k < kSize; ++k) taps[k] = Load(weights + k * kPanelWidth);
      Slide(input, taps, lanes, sums);
    } else {
      for (int k = 0; k < job_.across.size; ++k) {
        const Vec tap = Load(weights + k * kPanelWidth);
        SKIFF_UNROLL for (int p = 0; p < kPixels; ++p) {
          const int i = p * job_.across.stride + k * job_.across.dilation;
          if (kAtEdge && !IsWithin(left_ + i, job_.across.input)) continue;
          sums[p] = MulAdd(Load(input + i * job_.input.stride, lanes), tap, sums[p]);
        }
      }
    }
  }

  template <class Lanes>
  SKIFF_INLINE void Finish(int pixel, int channel, Lanes lanes, Vec (&sums)[kPixels]) const {
    if (epilogue_.residual.data != nullptr) {
      const float* residual = epilogue_.residual[pixel] + channel;
      SKIFF_UNROLL for (int p = 0; p < kPixels; ++p, residual += epilogue_.residual.stride) {
        if (!kAtEdge || p < pixels_) sums[p] = sums[p] + Load(residual, lanes);
      }
    }
    float* output = epilogue_.output[pixel] + channel;
    SKIFF_UNROLL for (int p = 0; p < kPixels; ++p, output += epilogue_.output.stride) {
      if (!kAtEdge || p < pixels_) Store(output, activation_.Clip(sums[p]), lanes);
    }
  }

  // Copies, since the compiler must assume that a vector store changes anything in memory.
  const Depthwise job_;
  const Epilogue epilogue_;
  const SplitActivation activation_;
  const int pixels_;
  const int left_;
  uint32_t present_ = 0;  // Bit i: the input i pixels from the left exists, and is needed.
};

template <int kSize, int kStride, bool kAtEdge>
[[gnu::noinline]] void RunColumn(const Depthwise& job, int x, int done) {
  const Column<kSize, kStride, kAtEdge> column(job, x);
  const int first = kOrdered ? done : 0;
  ForEachVector(job.channels - first,
                [&](int i, auto lanes) SKIFF_INLINE_LAMBDA { column.Run(first + i, lanes); });
}

// Leaves out the first `done` channels.
template <int kSize, int kStride>
void RunColumns(const Depthwise& job, int done) {
  // What an ordered layer leaves of these windows is not worth a second kind of column.
  constexpr bool kAllAsEdges = kOrdered && kSize > 0;
  const auto& [input, size, stride, dilation, pad] = job.across;
  for (int x = 0; x < job.output_width; x += kPixels) {
    const int left = x * stride - pad;
    const bool inside = left >= 0 && x + kPixels <= job.output_width &&
                        left + (kPixels - 1) * stride + (size - 1) * dilation < input;
    (inside ? RunColumn<kSize, kStride, kAllAsEdges> : RunColumn<kSize, kStride, true>)(job, x,
                                                                                        done);
  }
}

struct Variant {
  int size;
  int stride;
  void (*run)(const Depthwise&, int done);
};

constexpr Variant kSlidingVariants[] = {
    {3, 1, RunColumns<3, 1>}, {3, 2, RunColumns<3, 2>}, {5, 1, RunColumns<5, 1>},
    {5, 2, RunColumns<5, 2>}, {7, 1, RunColumns<7, 1>},
};

}  // namespace

void RunDepthwise(const Depthwise& job) {
  int done = 0;
  if constexpr (kOrdered) done = RunOrderedDepthwise(job);
  if (done == job.channels) return;
  auto* run = RunColumns<0, 0>;
  for (const auto& [size, stride, variant] : kSlidingVariants) {
    if (job.across.size == size && job.across.stride == stride && job.across.dilation == 1) {
      run = variant;
    }
  }
  run(job, done);
  SplitActivation(job.epilogue.activation)
      .Finish(job.rows * job.output_width, job.channels - done,
              job.epilogue.output.From(job.first_row * job.output_width, done));
}

}  // namespace skiff::SKIFF_ISA
