// A camera stores a photo as its sensor lay, and notes in the file which way is up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace skiff::cv {

// Turns the pixels that were decoded from `file` as its Exif orientation says, in place, and
// returns whether it did. Only a JPEG file has one.
bool TurnUpright(std::span<const std::byte> file, uint8_t* pixels, int channels, int& width,
                 int& height);

}  // namespace skiff::cv
