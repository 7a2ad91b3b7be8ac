// Fuses a product, perhaps a mask, a softmax and a second product. The scores, whose size is the
// square of a sequence's length, then exist only a few rows at a time.
#pragma once

#include "lite/core/partition.h"

namespace skiff::cpu {

// How many of these nodes, from the first on, gain by running as one attention; 0 for none.
size_t AttentionLength(std::span<const PlacedNode> nodes, const Readers& readers);

std::unique_ptr<PartitionKernel> MakeAttention(const Partition& partition);

}  // namespace skiff::cpu
