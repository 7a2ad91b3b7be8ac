#include <cstring>

#include "lite/model/file_header.h"
#include "tests/fuzz/exercise.h"

// Each input gets a valid header, so that the trial passes the checksum.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  skiff::FileHeader header = {};
  if (size < sizeof(header)) return 0;
  std::memcpy(&header, data, sizeof(header));
  const skiff::fuzz::Bytes given = skiff::fuzz::BytesAt(data, size);
  std::vector file(given.begin(), given.end());
  skiff::SealFile(file, header.record_size);
  skiff::fuzz::RunOptimized(file);
  return 0;
}
