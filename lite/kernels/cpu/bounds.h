// The sizes that tuned kernels are written for. The host's kernels take all others.
#pragma once

#include "lite/operators/operation.h"

namespace skiff::cpu {

// Whether the op's offsets fit an int with room to round them up, and the padded image under its
// window, which kernels copy or step over, is in proportion to the real ones.
bool IsWithinBounds(const Operation& op);

}  // namespace skiff::cpu
