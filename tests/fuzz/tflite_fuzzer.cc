#include <algorithm>
#include <cstring>
#include <random>

#include "lite/importers/tflite/tflite_generated.h"
#include "tests/fuzz/exercise.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace {

// As integers, and as the bits of floats.
constexpr uint32_t kExtremes[] = {
    0x7FFFFFFF, 0x80000000, 0x40000000, 0xC0000000, 0x00010000, 0x00007FFF, 0x00000100,
    0x7F800000, 0xFF800000, 0x7FC00000, 0x7F7FFFFF, 0x00800000, 0x3F800000, 0x30000000,
};

// Changes a number in place, which leaves the offsets around it valid.
void MutateWord(std::span<uint8_t> file, std::minstd_rand& random) {
  const auto pick = [&] { return &file[random() % (file.size() / 4) * 4]; };
  uint8_t* target = pick();
  uint32_t word = 0;
  std::memcpy(&word, target, sizeof(word));
  const auto dice = static_cast<uint32_t>(random());
  const uint32_t choices[] = {
      word + 1,
      word - 1,
      dice % 12 - 3,
      dice % static_cast<uint32_t>(skiff::tflite::schema::BuiltinOperator::STABLEHLO_LOGISTIC),
      kExtremes[dice % std::size(kExtremes)],
      word ^ (dice / 4 % 16) << 8 * (dice % 4),
  };
  std::memcpy(target, &choices[random() % std::size(choices)], sizeof(word));
}

}  // namespace

// Most edits of bytes end at the verifier, so most trials get one that passes it.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  constexpr int kAttempts = 20;
  std::minstd_rand random(seed);
  if (size < 8 || random() % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  const std::vector original(data, data + size);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    std::ranges::copy(original, data);
    MutateWord({data, size}, random);
    flatbuffers::Verifier verifier(data, size);
    if (skiff::tflite::schema::VerifyModelBuffer(verifier)) break;
  }
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  skiff::fuzz::RunSource(skiff::fuzz::BytesAt(data, size));
  return 0;
}
