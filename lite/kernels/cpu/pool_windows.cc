#include "lite/kernels/cpu/pool_windows.h"

#include "lite/operators/pool_cover.h"

namespace skiff::cpu {

PoolWindows::PoolWindows(const Operation& op, int threads) : attrs_(&op.attrs<PoolAttrs>()) {
  const Window window = ResolveWindow(op);
  height_ = window[1];
  width_ = window[2];
  if (attrs_->adaptive) height_.dilation = width_.dilation = 1;
  for (int x = 0; x < width_.output; ++x) {
    const Along next = WindowAt(width_, x);
    if (x > 0 && Continues(stretches_.back(), next)) {
      ++stretches_.back().outputs.count;
    } else {
      stretches_.push_back(next);
    }
  }
  const int64_t taps = int64_t{WindowAt(height_, 0).taps} * stretches_[0].taps;
  rows_ = ShareOut(threads, op.in().shape[0] * height_.output,
                   width_.output * op.in().channels() * (4 * taps + kElementCost));
}

PoolWindows::Along PoolWindows::WindowAt(const WindowSpan& axis, int output) const {
  const PoolCover cover = CoverOf(axis, output, attrs_->kind, attrs_->adaptive);
  return {{output, 1}, Narrow(cover.first), Narrow(cover.taps), Narrow(cover.divisor)};
}

bool PoolWindows::Continues(const Along& stretch, const Along& next) const {
  return next.taps == stretch.taps && next.divisor == stretch.divisor &&
         next.start == stretch.start + stretch.outputs.count * width_.stride;
}

PoolStretch PoolWindows::Cross(int row, const Along& down, const Along& across) const {
  const int64_t top = row / Narrow(height_.output) * height_.input + down.start;
  return {.outputs = {row * Narrow(width_.output) + across.outputs.first, across.outputs.count},
          .first_input = Narrow(top * width_.input + across.start),
          .height = down.taps,
          .width = across.taps,
          .divisor = std::max<int64_t>(int64_t{down.divisor} * across.divisor, 1),
          .output_step = Narrow(width_.stride),
          .row_step = Narrow(width_.input * height_.dilation),
          .column_step = Narrow(width_.dilation)};
}

}  // namespace skiff::cpu
