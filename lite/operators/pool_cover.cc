#include "lite/operators/pool_cover.h"

#include <algorithm>

namespace skiff {

PoolCover CoverOf(const WindowSpan& span, int64_t output, PoolKind kind, bool adaptive) {
  if (adaptive) {
    const int64_t first = output * span.input / span.output;
    const int64_t taps = CeilDiv((output + 1) * span.input, span.output) - first;
    return {first, taps, 1, taps};
  }
  const int64_t start = output * span.stride - span.pad_before;
  const auto taps_before = [&](int64_t limit) {
    // ARMv7 divides in software.
    const int64_t taps = span.dilation == 1 ? limit - start : CeilDiv(limit - start, span.dilation);
    return std::clamp<int64_t>(taps, 0, span.size);
  };
  const int64_t skipped = taps_before(0);
  const int64_t taps = taps_before(span.input) - skipped;
  return {start + skipped * span.dilation, taps, span.dilation,
          kind == PoolKind::kAverageWithPads ? taps_before(span.input + span.pad_after) : taps};
}

}  // namespace skiff
