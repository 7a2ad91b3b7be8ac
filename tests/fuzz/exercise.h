// Takes what a fuzzer has made through to a run. An Error is a right answer; any other exception,
// a sanitizer's report, a hang or a leak is a finding.
#pragma once

#include <optional>

#include "lite/model/tensor.h"

namespace skiff::fuzz {

using Bytes = std::span<const std::byte>;

inline Bytes BytesAt(const uint8_t* data, size_t size) {
  return std::as_bytes(std::span(data, size));
}

// Sees the outputs of all a graph's nodes, which the graph then has as its own.
using Judge = void (*)(const Graph&, std::span<const Tensor> cpu, std::span<const Tensor> host);

// Runs what an optimized file holds on the host and the CPU, at two sizes.
void RunOptimized(Model given, Judge judge = nullptr);

// Imports and optimizes a source model, and runs the file that opt would write of it.
void RunSource(Bytes model, std::optional<Bytes> params = std::nullopt);

}  // namespace skiff::fuzz
