// A trial of a Paddle format whose weights are a second file: the program's length in four bytes,
// the program, and then the weights.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skiff::fuzz {

using Mutator = size_t(uint8_t* data, size_t size, size_t max_size, unsigned seed);
using CrossOver = size_t(const uint8_t* first, size_t first_size, const uint8_t* second,
                         size_t second_size, uint8_t* out, size_t max_size, unsigned seed);

void RunPaddleTrial(const uint8_t* data, size_t size);

// Changes the program with `mutate`, or now and then the weights' bytes.
size_t MutatePaddleTrial(Mutator& mutate, uint8_t* data, size_t size, size_t max_size,
                         unsigned seed);

// Crosses the two programs, and keeps the first one's weights.
size_t CrossPaddleTrials(CrossOver& cross, const uint8_t* first, size_t first_size,
                         const uint8_t* second, size_t second_size, uint8_t* out, size_t max_size,
                         unsigned seed);

}  // namespace skiff::fuzz
