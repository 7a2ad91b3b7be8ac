// A window's geometry as kernel arguments.
#pragma once

#include <algorithm>

#include "lite/kernels/opencl/launch.h"
#include "lite/operators/window.h"

namespace skiff::opencl {

// An int2 of one field: its value along the width, and along the height.
inline void DeclarePair(Launch& launch, const char* name, const Window& window,
                        int64_t WindowSpan::*field) {
  launch.Ints(name, {window[2].*field, window[1].*field});
}

// The int4s from, to, size, stride, dilation, pad and pad_after: width, height, depth and, for the
// first two, channels.
inline void DeclareVolume(Launch& launch, const Operation& op) {
  const Window window = ResolveWindow(op);
  const auto declare = [&](const char* name, int64_t WindowSpan::*field, int64_t last = 0) {
    launch.Ints(name, {window[2].*field, window[1].*field, window[0].*field, last});
  };
  declare("from", &WindowSpan::input, op.in().channels());
  declare("to", &WindowSpan::output, op.out().channels());
  declare("size", &WindowSpan::size);
  declare("stride", &WindowSpan::stride);
  declare("dilation", &WindowSpan::dilation);
  declare("pad", &WindowSpan::pad_before);
  declare("pad_after", &WindowSpan::pad_after);
}

// Whether every position that the window can name, and the count of its taps, fit the kernels' 32
// bits.
inline bool HasModestWindow(const Operation& op) {
  int64_t taps = 1;
  return std::ranges::all_of(ResolveWindow(op), [&](const WindowSpan& span) {
    const int64_t pads = std::abs(span.pad_before) + std::abs(span.pad_after);
    const int64_t steps = std::max(span.input, span.output) * span.stride + span.dilation;
    taps *= span.size;
    return steps + span.reach() + pads <= INT32_MAX / 2 && taps <= INT32_MAX;
  });
}

}  // namespace skiff::opencl
