// Takes what a fuzzer has made through to a run. An Error is a right answer; any other exception,
// a sanitizer's report, a hang or a leak is a finding.
#pragma once

#include <optional>

#include "lite/model/graph.h"

namespace skiff::fuzz {

using Bytes = std::span<const std::byte>;

inline Bytes BytesAt(const uint8_t* data, size_t size) {
  return std::as_bytes(std::span(data, size));
}

// Parses an optimized file, and runs it on the host and the CPU, at two sizes.
void RunOptimized(Bytes file);

// Imports and optimizes a source model, and runs the file that opt would write of it.
void RunSource(Bytes model, std::optional<Bytes> params = std::nullopt);

}  // namespace skiff::fuzz
