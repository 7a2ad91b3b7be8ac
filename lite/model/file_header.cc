#include "lite/model/file_header.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "lite/model/model_file.h"
#include "lite/utils/error.h"

namespace skiff {
namespace {

uint64_t Checksum(std::span<const std::byte> file) {
  const std::span covered = file.subspan(offsetof(FileHeader, version));
  return XXH3_64bits(covered.data(), covered.size());
}

}  // namespace

bool IsOptimizedModel(std::span<const std::byte> bytes) {
  // A file cut short within the magic number still counts, so that it is reported as truncated.
  const size_t length = std::min(bytes.size(), FileHeader::kMagic.size());
  return length > 0 && std::memcmp(bytes.data(), FileHeader::kMagic.data(), length) == 0;
}

void SealFile(std::span<std::byte> file, uint64_t record_size) {
  FileHeader header = {FileHeader::kMagic, 0, kFormatVersion, file.size(), record_size};
  std::memcpy(file.data(), &header, sizeof(header));
  header.checksum = Checksum(file);
  std::memcpy(file.data(), &header, sizeof(header));
}

FileHeader CheckFile(std::span<const std::byte> file) {
  Require(!file.empty(), "the file is empty");
  Require(IsOptimizedModel(file), "this is not an optimized Skiff model; make one with opt");
  FileHeader header = {};
  Require(file.size() >= sizeof(header), "the file is truncated: it has only ", file.size(),
          " bytes");
  std::memcpy(&header, file.data(), sizeof(header));
  Require(file.size() == header.file_size, "the file is ",
          file.size() < header.file_size ? "truncated" : "corrupted", ": it has ", file.size(),
          " bytes; its header says ", header.file_size);
  Require(Checksum(file) == header.checksum, "the file is corrupted: its checksum does not match");
  Require(header.version >= 1 && header.version <= kFormatVersion, "the file needs format version ",
          header.version, ", and this release of Skiff reads up to version ", kFormatVersion,
          "; upgrade Skiff, or run this release's opt on the source model");
  Require(header.record_size < file.size() && WeightsOffset(header.record_size) <= file.size(),
          "the file is corrupted: its graph ends after the file does");
  return header;
}

}  // namespace skiff
