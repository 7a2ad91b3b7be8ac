#include "lite/core/arena_layout.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "lite/utils/buffer.h"

namespace skiff {
namespace {

using Blocks = std::vector<ArenaBlock*>;

// Largest first, each at the lowest offset that is free for its whole life. That is tight, but
// quadratic in the blocks that are alive at once, so it gives up far beyond any real model's work.
std::optional<int64_t> LayOutTightly(Blocks& order, int steps) {
  std::ranges::sort(order, [](const ArenaBlock* a, const ArenaBlock* b) {
    return a->bytes != b->bytes ? a->bytes > b->bytes : a < b;
  });
  int64_t budget = (1 << 22) + 8 * int64_t{steps};

  // Indexing placed blocks by step keeps the cost linear for long, narrow graphs.
  std::vector<Blocks> alive(steps);
  std::vector<Blocks> born(steps);
  Blocks rivals;
  int64_t size = 0;
  for (ArenaBlock* block : order) {
    rivals = alive[block->first_step];
    for (int step = block->first_step + 1; step <= block->last_step; ++step) {
      rivals.insert(rivals.end(), born[step].begin(), born[step].end());
    }
    budget -= std::ssize(rivals) + block->last_step - block->first_step;
    if (budget < 0) return std::nullopt;
    std::ranges::sort(rivals, {}, &ArenaBlock::offset);
    block->offset = 0;
    for (const ArenaBlock* rival : rivals) {
      if (block->offset + block->bytes <= rival->offset) break;
      const int64_t after = RoundUp(rival->offset + rival->bytes, int64_t{kAlignment});
      block->offset = std::max(block->offset, after);
    }
    size = std::max(size, block->offset + block->bytes);
    born[block->first_step].push_back(block);
    for (int step = block->first_step; step <= block->last_step; ++step) {
      alive[step].push_back(block);
    }
  }
  return size;
}

// In the order of the steps. Blocks within a factor of two in size take turns in the same slots.
int64_t LayOutQuickly(const Blocks& blocks, int steps) {
  struct Kind {
    int64_t bytes = 0;
    Blocks dead;
  } kinds[64];
  const auto kind_of = [&](const ArenaBlock* block) -> Kind& {
    return kinds[std::bit_width(static_cast<uint64_t>(block->bytes))];
  };
  std::vector<Blocks> born(steps);
  std::vector<Blocks> dying(steps);
  for (ArenaBlock* block : blocks) {
    kind_of(block).bytes = std::max(kind_of(block).bytes, block->bytes);
    born[block->first_step].push_back(block);
    dying[block->last_step].push_back(block);
  }
  int64_t size = 0;
  for (int step = 0; step < steps; ++step) {
    for (ArenaBlock* block : born[step]) {
      auto& [bytes, dead] = kind_of(block);
      if (dead.empty()) {
        block->offset = size;
        size += RoundUp(bytes, int64_t{kAlignment});
      } else {
        block->offset = dead.back()->offset;
        dead.pop_back();
      }
    }
    for (ArenaBlock* block : dying[step]) kind_of(block).dead.push_back(block);
  }
  return size;
}

}  // namespace

int64_t LayOutArena(std::span<ArenaBlock> blocks) {
  Blocks order;
  int steps = 0;
  for (ArenaBlock& block : blocks) {
    order.push_back(&block);
    steps = std::max(steps, block.last_step + 1);
  }
  const std::optional<int64_t> size = LayOutTightly(order, steps);
  return size ? *size : LayOutQuickly(order, steps);
}

}  // namespace skiff
