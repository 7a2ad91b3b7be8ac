// Computes a node whose inputs are all constant.
#pragma once

#include "lite/builder/budget.h"

namespace skiff {

// Gives the outputs of an inferred operation their elements, and returns true. A node whose result
// would grow large, or whose arithmetic is long, is left to the predictor. That depends on the node
// alone, so no later pass spends time on it either.
bool TryToFold(const Operation& operation, Budget& budget);

}  // namespace skiff
