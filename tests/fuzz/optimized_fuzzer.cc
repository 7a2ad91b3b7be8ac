#include <algorithm>
#include <cstring>

#include "lite/model/file_header.h"
#include "lite/model/model_file.h"
#include "lite/optimizer/writer.h"
#include "lite/utils/error.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/optimized/agreement.h"
#include "tests/fuzz/optimized/mutator.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

namespace skiff::fuzz {
namespace {

// Each input gets a valid header, so that the trial passes the checksum.
Model Parse(const uint8_t* data, size_t size) {
  FileHeader header = {};
  Require(size >= sizeof(header), "there is no room for a header");
  std::memcpy(&header, data, sizeof(header));
  Buffer file(size);
  std::memcpy(file.data(), data, size);
  SealFile({file.data(), size}, header.record_size);
  return ParseOptimizedModel(std::move(file).Share(), size);
}

size_t Store(const Model& model, uint8_t* data, size_t most) {
  const Buffer file = SerializeModel(model);
  Require(file.size() <= most, "the file is too large");
  std::memcpy(data, file.data(), file.size());
  return file.size();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    RunOptimized(Parse(data, size), AbortUnlessAgreed);
  } catch (const Error&) {
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  constexpr unsigned kAttempts = 4;
  try {
    const Model original = Parse(data, size);
    for (unsigned attempt = 0; attempt < kAttempts && seed % 8 != 0; ++attempt) {
      try {
        Model model = original;
        Mutate(model, seed + attempt);
        return Store(model, data, most);
      } catch (const Error&) {
      }
    }
  } catch (const Error&) {
  }
  return LLVMFuzzerMutate(data, size, std::max(size, size_t{1}));
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size,
                                            uint8_t* data, size_t most, unsigned seed) {
  // libFuzzer asks for this half of the time, and few graphs gain by growing.
  if (seed % 4 != 0) return 0;
  try {
    Model model = Parse(first, first_size);
    Splice(model, Parse(second, second_size));
    return Store(model, data, most);
  } catch (const Error&) {
    return 0;
  }
}

}  // namespace skiff::fuzz
