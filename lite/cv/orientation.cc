#include "lite/cv/orientation.h"

#include <algorithm>
#include <vector>

#include "lite/utils/text.h"

namespace skiff::cv {
namespace {

using namespace std::string_view_literals;

// An unsigned number of `size` bytes; 0 past the end.
size_t NumberAt(std::string_view bytes, uint64_t at, int size, bool big_endian = true) {
  size_t number = 0;
  for (int i = 0; i < size && at + size <= bytes.size(); ++i) {
    number = number << 8 | static_cast<uint8_t>(bytes[at + (big_endian ? i : size - 1 - i)]);
  }
  return number;
}

// The TIFF structure in a JPEG's Exif segment; empty if there is none.
std::string_view ExifOf(std::string_view file) {
  if (!file.starts_with("\xff\xd8")) return {};
  for (size_t at = 2; at + 4 <= file.size() && file[at] == '\xff' && file[at + 1] != '\xda';
       at += 2 + NumberAt(file, at + 2, 2)) {
    const std::string_view content = file.substr(at + 4, NumberAt(file, at + 2, 2));
    if (file[at + 1] == '\xe1' && content.starts_with("Exif\0\0"sv)) return content.substr(6);
  }
  return {};
}

size_t OrientationOf(std::string_view exif) {
  constexpr size_t kOrientationTag = 0x112;
  constexpr uint64_t kEntryBytes = 12;
  const auto number = [&](uint64_t at, int size) {
    return NumberAt(exif, at, size, exif.starts_with("MM"));
  };
  const uint64_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const uint64_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) == kOrientationTag) return number(entry + 8, 2);
  }
  return 1;
}

}  // namespace

bool TurnUpright(std::span<const std::byte> file, uint8_t* pixels, int channels, int& width,
                 int& height) {
  // 1 is upright, 2 mirrored, 4 upside down and 3 both. 5 to 8 are those, transposed.
  const size_t orientation = OrientationOf(ExifOf(AsText(file)));
  if (orientation < 2 || orientation > 8) return false;
  const bool transpose = orientation > 4;
  const bool mirror = orientation % 4 >= 2;
  const bool flip = (orientation - 1) % 4 >= 2;
  const size_t stored_width = width;
  const std::vector<uint8_t> stored(pixels, pixels + stored_width * height * channels);
  if (transpose) std::swap(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      int column = mirror ? width - 1 - x : x;
      int row = flip ? height - 1 - y : y;
      if (transpose) std::swap(column, row);
      pixels = std::copy_n(&stored[(row * stored_width + column) * channels], channels, pixels);
    }
  }
  return true;
}

}  // namespace skiff::cv
