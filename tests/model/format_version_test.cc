#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "lite/model/file_header.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

TEST(FormatVersion, OfANewerFileIsNamed) {
  const Buffer file(2 * sizeof(FileHeader));
  std::memset(file.data(), 0, file.size());
  SealFile({file.data(), file.size()}, 0);
  EXPECT_EQ(CheckFile(file.bytes()).version, kFormatVersion);

  FileHeader& header = *file.as<FileHeader>();
  header.version = kFormatVersion + 6;
  EXPECT_ERROR(CheckFile(file.bytes()), "corrupted");
  header.checksum = XXH3_64bits(&header.version, file.size() - offsetof(FileHeader, version));
  EXPECT_ERROR(CheckFile(file.bytes()), Str("needs format version ", kFormatVersion + 6));
}

}  // namespace
}  // namespace skiff
