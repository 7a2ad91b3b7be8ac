// Mutations of any Protobuf message that keep it well formed, so that trials get past the parser.
// They have the signatures of libFuzzer's custom mutator and crossover, and need libFuzzer linked.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skiff::fuzz {

// Changes, drops, repeats or moves one field at any depth, and fixes the lengths around it. Now and
// then, and for what is not a message, it mutates plain bytes. Returns the new size.
size_t MutateProtobuf(uint8_t* data, size_t size, size_t max_size, unsigned seed);

// Writes to `out` the first message with a field of the second in or beside a field of its kind.
// Returns the size, which is 0 if the two have nothing in common.
size_t CrossProtobufs(const uint8_t* first, size_t first_size, const uint8_t* second,
                      size_t second_size, uint8_t* out, size_t max_size, unsigned seed);

}  // namespace skiff::fuzz
