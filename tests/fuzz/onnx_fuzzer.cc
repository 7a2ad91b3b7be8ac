#include "tests/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  skiff::fuzz::RunSource(skiff::fuzz::BytesAt(data, size));
  return 0;
}
