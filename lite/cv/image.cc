#include "lite/cv/image.h"

#include <cstring>

#include "lite/cv/resize.h"
#include "lite/utils/error.h"

namespace skiff::cv {
namespace {

// Keeps every byte offset within an int.
constexpr int kLongestSide = 16384;

struct Traits {
  const char* name;
  Channels channels;  // Of the first plane.
  bool has_chroma_plane = false;
};

const Traits& TraitsOf(Format format) {
  static constexpr Traits kTraits[] = {{"RGBA", {4, true}},       {"BGRA", {4, false}},
                                       {"RGB", {3, true}},        {"BGR", {3, false}},
                                       {"GRAY", {1, false}},      {"NV21", {1, false}, true},
                                       {"NV12", {1, false}, true}};
  return kTraits[static_cast<int>(format)];
}

// Checks the image on the way.
size_t BytesOf(const Image& image) {
  const auto [pixels, format, width, height] = image;
  const Traits& traits = TraitsOf(format);
  Require(pixels != nullptr, "an image's pointer is null");
  Require(width >= 1 && width <= kLongestSide && height >= 1 && height <= kLongestSide,
          "an image is ", width, "x", height, "; expected sides of 1 to ", kLongestSide, " pixels");
  Require(!traits.has_chroma_plane || (width % 2 == 0 && height % 2 == 0), "an ", traits.name,
          " image is ", width, "x", height, "; expected even sides");
  const size_t area = static_cast<size_t>(width) * height;
  return traits.has_chroma_plane ? area * 3 / 2 : area * traits.channels.count;
}

void RequireApart(const Image& source, const Image& result) {
  const auto from = reinterpret_cast<uintptr_t>(source.pixels);
  const auto to = reinterpret_cast<uintptr_t>(result.pixels);
  const size_t read = BytesOf(source);
  const size_t written = BytesOf(result);
  Require(from + read <= to || to + written <= from,
          "the result overlaps the source image; give it a buffer of its own");
}

// One plane of a source and of its result, whose pixels have `size` bytes.
struct Planes {
  Rows<const uint8_t> from;
  Extent source;
  int size;
  Rows<uint8_t> to;
  Extent target;
};

template <class Work>
void ForEachPlane(const Image& image, Extent target, uint8_t* to, const Work& work) {
  const auto [from, format, width, height] = image;
  RequireApart(image, {to, format, target.width, target.height});
  const int size = TraitsOf(format).channels.count;
  work(Planes{{from, width * size}, {width, height}, size, {to, target.width * size}, target});
  if (!TraitsOf(format).has_chroma_plane) return;
  work(Planes{{from + width * height, width},
              {width / 2, height / 2},
              2,
              {to + target.width * target.height, target.width},
              {target.width / 2, target.height / 2}});
}

template <class Byte>
void TurnUpsideDown(Rows<Byte>& rows, int height) {
  rows = {rows[height - 1], -rows.stride};
}

void CopyPlane(const Planes& planes) {
  for (int y = 0; y < planes.target.height; ++y) {
    std::memcpy(planes.to[y], planes.from[y], planes.target.width * planes.size);
  }
}

enum class Move { kMirror, kTranspose };

void MovePixels(const Planes& planes, Move move) {
  const auto [width, height] = planes.source;
  const int size = planes.size;
  if (width >= kMostBytes && height >= kMostBytes) {
    const Kernels& kernels = ChooseKernels();
    return (move == Move::kMirror ? kernels.mirror : kernels.transpose)(planes.from, planes.to,
                                                                        size, width, height);
  }
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      uint8_t* const to =
          move == Move::kMirror ? planes.to[y] + (width - 1 - x) * size : planes.to[x] + y * size;
      std::memcpy(to, planes.from[y] + x * size, size);
    }
  }
}

}  // namespace

void Convert(const Image& image, Format format, uint8_t* to) {
  const auto [from, source_format, width, height] = image;
  const Traits& source = TraitsOf(source_format);
  const Traits& target = TraitsOf(format);
  Require(!target.has_chroma_plane || format == source_format, "cannot convert ", source.name,
          " to ", target.name, "; expected GRAY, RGB, BGR, RGBA or BGRA");
  const Image result = {to, format, width, height};
  if (to != from || BytesOf(image) != BytesOf(result)) RequireApart(image, result);
  const Kernels& kernels = ChooseKernels();
  if (format == source_format || (source.has_chroma_plane && format == Format::kGrey)) {
    std::memmove(to, from, BytesOf(result));
  } else if (source.has_chroma_plane) {
    for (int y = 0; y < height; y += 2) {
      kernels.decode_yuv(from + y * width, from + (height + y / 2) * width,
                         source_format == Format::kNv12, to + y * width * target.channels.count,
                         target.channels, width);
    }
  } else {
    kernels.convert(from, source.channels, to, target.channels, width * height);
  }
}

void Resize(const Image& image, int width, int height, uint8_t* to) {
  ForEachPlane(image, {width, height}, to, [&](const Planes& planes) {
    if (width == image.width && height == image.height) return CopyPlane(planes);
    ResizePlane(planes.from, planes.source, planes.size, planes.to, planes.target);
  });
}

void Rotate(const Image& image, int quarters, uint8_t* to) {
  if (quarters % 2 == 0) return Flip(image, quarters == 2, quarters == 2, to);
  ForEachPlane(image, {image.height, image.width}, to, [&](Planes planes) {
    if (quarters == 1) TurnUpsideDown(planes.from, planes.source.height);
    if (quarters == 3) TurnUpsideDown(planes.to, planes.target.height);
    MovePixels(planes, Move::kTranspose);
  });
}

void Flip(const Image& image, bool upside_down, bool left_to_right, uint8_t* to) {
  ForEachPlane(image, {image.width, image.height}, to, [&](Planes planes) {
    if (upside_down) TurnUpsideDown(planes.from, planes.source.height);
    left_to_right ? MovePixels(planes, Move::kMirror) : CopyPlane(planes);
  });
}

void Crop(const Image& image, int left, int top, int width, int height, uint8_t* to) {
  ForEachPlane(image, {width, height}, to, [&](Planes planes) {
    Require(left >= 0 && top >= 0 && left <= image.width - width && top <= image.height - height,
            "cannot crop ", width, "x", height, " pixels at (", left, ", ", top,
            ") from an image of ", image.width, "x", image.height);
    Require(!TraitsOf(image.format).has_chroma_plane || (left % 2 == 0 && top % 2 == 0),
            "cannot crop an ", TraitsOf(image.format).name, " image at (", left, ", ", top,
            "); expected even numbers");
    const int spacing = image.width / planes.source.width;
    planes.from.first = planes.from[top / spacing] + left / spacing * planes.size;
    CopyPlane(planes);
  });
}

int PixelBytes(const Image& image) {
  const Traits& traits = TraitsOf(image.format);
  BytesOf(image);
  Require(!traits.has_chroma_plane, "the image is ", traits.name,
          "; expected GRAY, RGB, BGR, RGBA or BGRA");
  return traits.channels.count;
}

int ColoursOf(Format format) {
  const Traits& traits = TraitsOf(format);
  Require(!traits.has_chroma_plane, "cannot make a tensor of an ", traits.name,
          " image; convert it to GRAY, RGB or BGR first");
  return traits.channels.count == 1 ? 1 : 3;
}

void Normalise(const Image& image, const float* means, const float* scales, bool channels_first,
               float* to) {
  const int channels = PixelBytes(image);
  Require(means != nullptr && scales != nullptr, "the means or the scales are null");
  const int pixels = image.width * image.height;
  ChooseKernels().normalise(image.pixels, channels, pixels, means, scales, channels_first, to);
}

}  // namespace skiff::cv
