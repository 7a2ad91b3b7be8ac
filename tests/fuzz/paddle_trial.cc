#include "tests/fuzz/paddle_trial.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "tests/fuzz/exercise.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace skiff::fuzz {
namespace {

// Each part has memory of its own, so that the sanitizer sees a read past its end.
struct Trial {
  std::vector<uint8_t> program, weights;
};

Trial Parse(const uint8_t* data, size_t size) {
  uint32_t length = 0;
  if (size < sizeof length) return {};
  std::memcpy(&length, data, sizeof length);
  const uint8_t* program = data + sizeof length;
  const uint8_t* weights = program + std::min<size_t>(length, size - sizeof length);
  return {{program, weights}, {weights, data + size}};
}

// Returns the size, which is 0 if the trial does not fit.
size_t Write(const Trial& trial, uint8_t* out, size_t max_size) {
  const auto length = static_cast<uint32_t>(trial.program.size());
  const size_t size = sizeof length + length + trial.weights.size();
  if (length == 0 || size > max_size) return 0;
  std::memcpy(out, &length, sizeof length);
  std::ranges::copy(trial.weights, std::ranges::copy(trial.program, out + sizeof length).out);
  return size;
}

}  // namespace

void RunPaddleTrial(const uint8_t* data, size_t size) {
  const Trial trial = Parse(data, size);
  RunSource(std::as_bytes(std::span(trial.program)), std::as_bytes(std::span(trial.weights)));
}

size_t MutatePaddleTrial(Mutator& mutate, uint8_t* data, size_t size, size_t max_size,
                         unsigned seed) {
  Trial trial = Parse(data, size);
  const bool weights = !trial.weights.empty() && seed % 8 == 0;
  std::vector<uint8_t>& part = weights ? trial.weights : trial.program;
  const size_t used = part.size();
  part.resize(std::max(max_size, used));
  part.resize(weights ? LLVMFuzzerMutate(part.data(), used, used + seed / 8 % 2)
                      : mutate(part.data(), used, part.size(), seed));
  const size_t written = Write(trial, data, max_size);
  return written > 0 ? written : LLVMFuzzerMutate(data, size, max_size);
}

size_t CrossPaddleTrials(CrossOver& cross, const uint8_t* first, size_t first_size,
                         const uint8_t* second, size_t second_size, uint8_t* out, size_t max_size,
                         unsigned seed) {
  const Trial base = Parse(first, first_size);
  const Trial donor = Parse(second, second_size);
  std::vector<uint8_t> program(max_size);
  program.resize(cross(base.program.data(), base.program.size(), donor.program.data(),
                       donor.program.size(), program.data(), max_size, seed));
  return Write({program, base.weights}, out, max_size);
}

}  // namespace skiff::fuzz
