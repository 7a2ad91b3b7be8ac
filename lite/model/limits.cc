#include "lite/model/limits.h"

#include "lite/utils/error.h"

namespace skiff {

void CheckSize(const Shape& shape) {
  int64_t elements = 1;
  for (const int64_t extent : shape) {
    if (extent <= 1) continue;
    Require(extent <= kMostElements && elements * extent <= kMostElements, "the shape ", shape,
            " is past the limit of ", kMostElements, " elements");
    elements *= extent;
  }
}

}  // namespace skiff
