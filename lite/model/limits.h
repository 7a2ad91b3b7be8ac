// The sizes past which a model is refused; docs/reliability.md states them. Shape has kMaxRank.
#pragma once

#include "lite/model/shape.h"

namespace skiff {

// Kernels index within a tensor in 32 bits.
inline constexpr int64_t kMostElements = INT32_MAX;

// Of one graph.
inline constexpr int64_t kMostNodes = 1'000'000;

// Of subgraphs within subgraphs.
inline constexpr int kMostNesting = 16;

// An Error unless the known extents multiply to at most kMostElements. Those of 0 count as 1, since
// an empty tensor still has strides.
void CheckSize(const Shape& shape);

}  // namespace skiff
