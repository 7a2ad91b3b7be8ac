// Which inputs one output of a pool covers along one axis, for every backend alike.
#pragma once

#include "lite/operators/window.h"

namespace skiff {

struct PoolCover {
  int64_t first;
  int64_t taps;  // That lie within the input.
  int64_t step;
  int64_t divisor;  // This axis's factor of an average's divisor.

  int64_t end() const { return first + taps * step; }
};

PoolCover CoverOf(const WindowSpan& span, int64_t output, PoolKind kind, bool adaptive = false);

}  // namespace skiff
