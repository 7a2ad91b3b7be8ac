// Mutations of JSON that keep it well formed, so that trials get past the parser. They have the
// signatures of libFuzzer's custom mutator and crossover, and need libFuzzer linked.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skiff::fuzz {

// Changes, drops, repeats or replaces one value at any depth. Now and then it mutates plain bytes.
size_t MutateJson(uint8_t* data, size_t size, size_t max_size, unsigned seed);

// Writes to `out` the first text with a value of the second in or beside one of its kind.
size_t CrossJsons(const uint8_t* first, size_t first_size, const uint8_t* second,
                  size_t second_size, uint8_t* out, size_t max_size, unsigned seed);

}  // namespace skiff::fuzz
