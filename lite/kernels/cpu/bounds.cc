#include "lite/kernels/cpu/bounds.h"

#include <algorithm>
#include <cstdlib>

#include "lite/operators/window.h"

namespace skiff::cpu {
namespace {

constexpr int64_t kMostTunedElements = 1 << 30;
// Weights are indexed in strips of up to 64 outputs.
constexpr int64_t kMostDepth = kMostTunedElements / 64;
// A tile of pixels may overhang an axis by several strides.
constexpr int64_t kLongestAxis = kMostTunedElements / 16;

// A wide dilation over a small image is common, so this much padding is never too much.
constexpr int64_t kFreePixels = 1 << 16;
constexpr int64_t kMostPaddedShare = 16;

bool HasModestWindow(const Operation& op) {
  const int64_t image = std::max(op.in().shape.Product(1, op.in().shape.rank() - 1),
                                 op.out().shape.Product(1, op.out().shape.rank() - 1));
  const int64_t most = std::min(kFreePixels + kMostPaddedShare * image,
                                INT32_MAX / std::max<int64_t>(op.in().channels(), 1));
  int64_t pixels = 1;
  for (const WindowSpan& span : ResolveWindow(op)) {
    const int64_t pads = std::abs(span.pad_before) + std::abs(span.pad_after);
    const int64_t padded = std::max(
        {std::max(span.input, span.output) + pads, span.reach(), span.stride, span.dilation});
    if (padded > kLongestAxis || (pixels *= padded) > most) return false;
  }
  return true;
}

}  // namespace

bool IsWithinBounds(const Operation& op) {
  const auto fits = [](const Tensor* tensor) {
    return tensor == nullptr || tensor->shape.elements() <= kMostTunedElements;
  };
  if (!std::ranges::all_of(op.inputs, fits) || !std::ranges::all_of(op.outputs, fits)) return false;
  switch (op.op()) {
    case Op::kConv:
    case Op::kConvTranspose:
      return op.in(1).shape.Product(1, op.in(1).shape.rank()) <= kMostDepth && HasModestWindow(op);
    case Op::kPool:
      return HasModestWindow(op);
    case Op::kMatMul:
      return op.in().channels() <= kMostDepth;
    default:
      return true;
  }
}

}  // namespace skiff::cpu
