#include "lite/model/npy.h"
#include "lite/utils/error.h"
#include "tests/fuzz/exercise.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    skiff::Tensor copy;
    copy.CopyFrom(skiff::ParseNpy(skiff::fuzz::BytesAt(data, size)));
  } catch (const skiff::Error&) {
  }
  return 0;
}
