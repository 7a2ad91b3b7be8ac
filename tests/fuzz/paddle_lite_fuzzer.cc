#include "tests/fuzz/exercise.h"

// With an empty weights buffer, a trial that turns into another format looks for no files.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  skiff::fuzz::RunSource(skiff::fuzz::BytesAt(data, size), skiff::fuzz::Bytes());
  return 0;
}
