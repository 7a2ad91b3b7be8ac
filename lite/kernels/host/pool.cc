#include <algorithm>
#include <cmath>

#include "lite/kernels/host/kernels.h"
#include "lite/operators/pool_cover.h"
#include "lite/operators/requantise.h"

namespace skiff::host {
namespace {

using Covers = std::array<PoolCover, 3>;

template <class Visitor>
void ForEachPixel(const Window& window, const Covers& covers, const Visitor& visit) {
  for (int64_t z = covers[0].first; z < covers[0].end(); z += covers[0].step) {
    for (int64_t y = covers[1].first; y < covers[1].end(); y += covers[1].step) {
      for (int64_t x = covers[2].first; x < covers[2].end(); x += covers[2].step) {
        visit((z * window[1].input + y) * window[2].input + x);
      }
    }
  }
}

void Average(const Window& window, const Covers& covers, const float* image, std::span<float> y) {
  std::fill(y.begin(), y.end(), 0.0f);
  ForEachPixel(window, covers, [&](int64_t pixel) {
    for (size_t c = 0; c < y.size(); ++c) y[c] += image[pixel * y.size() + c];
  });
  float divisor = 1;
  for (const PoolCover& cover : covers)
    divisor *= std::max(static_cast<float>(cover.divisor), 1.0f);
  for (float& sum : y) sum /= divisor;
}

void Maximum(const Window& window, const Covers& covers, const float* image, std::span<float> y,
             int64_t* positions) {
  std::fill(y.begin(), y.end(), -kInfinity);
  if (positions != nullptr) std::fill_n(positions, y.size(), -1);
  bool first = true;
  ForEachPixel(window, covers, [&](int64_t pixel) {
    for (size_t c = 0; c < y.size(); ++c) {
      const float value = image[pixel * y.size() + c];
      if (!first && (value <= y[c] || std::isnan(y[c]))) continue;
      y[c] = value;
      if (positions != nullptr) positions[c] = pixel;
    }
    first = false;
  });
}

// Calls visit(offset of the input's image, offset of the output's pixel, covers) for each pixel.
template <class Visitor>
void ForEachOutput(const Operation& op, const Window& window, const Visitor& visit) {
  const auto& attrs = op.attrs<PoolAttrs>();
  const Shape& shape = op.in().shape;
  const auto cover = [&](int axis, int64_t output) {
    return CoverOf(window[axis], output, attrs.kind, attrs.adaptive);
  };
  int64_t offset = 0;
  for (int64_t n = 0; n < shape[0]; ++n) {
    const int64_t image = n * shape.Product(1, shape.rank());
    for (int64_t z = 0; z < window[0].output; ++z) {
      for (int64_t y = 0; y < window[1].output; ++y) {
        for (int64_t x = 0; x < window[2].output; ++x, offset += shape.back()) {
          visit(image, offset, Covers{cover(0, z), cover(1, y), cover(2, x)});
        }
      }
    }
  }
}

}  // namespace

void Pool(const Operation& op) {
  const PoolKind kind = op.attrs<PoolAttrs>().kind;
  const Window window = ResolveWindow(op);
  ForEachOutput(op, window, [&](int64_t image, int64_t offset, const Covers& covers) {
    const float* x = op.in().as<float>() + image;
    const std::span<float> y(op.out().as<float>() + offset, op.in().channels());
    if (kind == PoolKind::kAverage || kind == PoolKind::kAverageWithPads) {
      Average(window, covers, x, y);
    } else {
      const bool indexed = kind == PoolKind::kMaxWithIndex;
      Maximum(window, covers, x, y, indexed ? op.out(1).as<int64_t>() + offset : nullptr);
    }
  });
}

void Int8AveragePool(const Operation& op) {
  const Window window = ResolveWindow(op);
  const OutputRange range = OutputRangeOf(op);
  const int32_t zero_point = op.in().quantisation->zero_point();
  const int64_t channels = op.in().channels();
  ForEachOutput(op, window, [&](int64_t image, int64_t offset, const Covers& covers) {
    Dim divisor = 1;
    for (const PoolCover& cover : covers) divisor = divisor * cover.divisor;
    const Multiplier multiplier = AverageMultiplier(op, divisor.value);
    for (int64_t c = 0; c < channels; ++c) {
      const int8_t* x = op.in().as<int8_t>() + image + c;
      int32_t sum = 0;
      ForEachPixel(window, covers, [&](int64_t pixel) { sum += x[pixel * channels] - zero_point; });
      op.out().as<int8_t>()[offset + c] = range.Store(Requantise(sum, multiplier));
    }
  });
}

}  // namespace skiff::host
