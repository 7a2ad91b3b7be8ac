// The conformance suite's random nodes, with NaNs and infinities among their inputs.
#pragma once

#include "lite/core/backend.h"

namespace skiff {

// Expects each backend to give what host kernels give, on the case that suits `entry`.
void CheckOnSpecialValues(const KernelEntry& entry, unsigned seed,
                          std::span<const std::shared_ptr<const Backend>> backends);

}  // namespace skiff
