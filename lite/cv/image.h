// Operations on a camera's frames. Rows have no padding, and a result may not overlap its source.
#pragma once

#include <cstdint>

namespace skiff::cv {

// NV12 and NV21 are a plane of luma, and then a pair (U V, or V U) for each two by two pixels.
enum class Format { kRgba, kBgra, kRgb, kBgr, kGrey, kNv21, kNv12 };

struct Image {
  const uint8_t* pixels;
  Format format;
  int width;
  int height;
};

// To any format but NV12 and NV21. `to` may be the source if pixels keep their size.
void Convert(const Image& image, Format format, uint8_t* to);

// Bilinear, between the pixels' centres.
void Resize(const Image& image, int width, int height, uint8_t* to);

// Clockwise, by 0 to 3 quarters.
void Rotate(const Image& image, int quarters, uint8_t* to);

void Flip(const Image& image, bool upside_down, bool left_to_right, uint8_t* to);

void Crop(const Image& image, int left, int top, int width, int height, uint8_t* to);

// The bytes of one pixel, once the image has been checked. NV12 and NV21 are an Error.
int PixelBytes(const Image& image);

// How many floats Normalise writes for a pixel. Alpha is dropped.
int ColoursOf(Format format);

// Writes (level - mean) * scale, with a mean and a scale for each colour, in the image's order.
void Normalise(const Image& image, const float* means, const float* scales, bool channels_first,
               float* to);

}  // namespace skiff::cv
