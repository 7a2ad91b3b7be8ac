// An optimized file is this header, a ModelRecord (schema.fbs), and then the weights. The weights
// start at a multiple of kAlignment, and so does each constant among them. All is little-endian.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "lite/utils/buffer.h"

namespace skiff {

// It rises with anything that an earlier release would misread. See tests/format.
inline constexpr uint64_t kFormatVersion = 1;

// Every version keeps these fields, so that any release can tell a newer file from a damaged one.
struct FileHeader {
  static constexpr std::array<char, 8> kMagic = {'S', 'K', 'I', 'F', 'F', '\r', '\n', '\0'};

  std::array<char, 8> magic;
  uint64_t checksum;  // XXH3 of all that follows this field.
  uint64_t version;
  uint64_t file_size;
  uint64_t record_size;
  std::array<uint8_t, 24> reserved;
};
static_assert(sizeof(FileHeader) == kAlignment);

constexpr uint64_t WeightsOffset(uint64_t record_size) {
  return RoundUp(sizeof(FileHeader) + record_size, kAlignment);
}

// Writes the header at the start of a file whose other bytes are final.
void SealFile(std::span<std::byte> file, uint64_t record_size);

// The header of a whole and undamaged file in a format that this release reads. Any other is an
// Error.
FileHeader CheckFile(std::span<const std::byte> file);

}  // namespace skiff
