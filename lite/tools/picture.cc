#include "lite/tools/picture.h"

#include <stb_image.h>
#include <stb_image_resize.h>

#include <climits>
#include <cstring>

#include "lite/cv/orientation.h"
#include "lite/tools/inputs.h"
#include "lite/utils/error.h"
#include "lite/utils/text.h"

namespace skiff {
namespace {

// Where a picture's axes are in a model's input.
struct Axes {
  int channel;
  int height;
  int width;
};

// Rows of interleaved channels.
struct Pixels {
  int width = 0;
  int height = 0;
  int channels = 0;
  std::vector<uint8_t> values;
};

Axes FindAxes(const Shape& shape) {
  const auto has_colours = [&](int axis) {
    return shape[axis] == 1 || shape[axis] == 3 || shape[axis] == 4;
  };
  if (const int first = shape.rank() - 3; first == 0 || first == 1) {
    if (has_colours(first)) return {first, first + 1, first + 2};
    if (has_colours(first + 2)) return {first + 2, first, first + 1};
  }
  Fail("a picture does not fit an input of shape ", shape,
       ", which has no first or last axis of 1, 3 or 4 channels; pass a .npy file");
}

const stbi_uc* Start(std::span<const std::byte> file) {
  return reinterpret_cast<const stbi_uc*>(file.data());
}

// stb would paint the missing rows black.
bool IsTruncatedBmp(std::span<const std::byte> file) {
  uint32_t declared_size = 0;
  if (file.size() < 2 + sizeof(declared_size) || !AsText(file).starts_with("BM")) return false;
  std::memcpy(&declared_size, &file[2], sizeof(declared_size));
  return file.size() < declared_size;
}

Pixels Decode(std::span<const std::byte> file, int channels) {
  Require(!IsTruncatedBmp(file), "cannot decode the picture: it is truncated");
  Pixels pixels = {.channels = channels};
  const std::unique_ptr<stbi_uc, void (*)(void*)> values(
      stbi_load_from_memory(Start(file), std::ssize(file), &pixels.width, &pixels.height, nullptr,
                            channels),
      stbi_image_free);
  if (!values) Fail("cannot decode the picture: ", stbi_failure_reason());
  Require(pixels.width > 0 && pixels.height > 0, "the picture has no pixels");
  pixels.values.assign(values.get(), values.get() + pixels.width * pixels.height * channels);
  return pixels;
}

// What decoding has left out, for the steps.
std::string Losses(std::span<const std::byte> file, int channels) {
  int stored = 0;
  stbi_info_from_memory(Start(file), std::ssize(file), nullptr, nullptr, &stored);
  const bool deep = stbi_is_16_bit_from_memory(Start(file), std::ssize(file)) != 0;
  return Str(deep ? "16 bits to 8, " : "",
             stored % 2 == 0 && channels != 4 ? "alpha dropped, " : "");
}

Pixels Resample(Pixels from, int64_t width, int64_t height) {
  if (width == from.width && height == from.height) return from;
  constexpr int64_t kMaxSide = 16384;
  Require(std::min(width, height) >= 1 && std::max(width, height) <= kMaxSide, "cannot resize to ",
          width, "x", height, "; a side is 1 to ", kMaxSide, " pixels");
  Pixels to = {static_cast<int>(width), static_cast<int>(height), from.channels};
  to.values.resize(width * height * to.channels);
  // The triangle filter is the bilinear one that models are usually trained with.
  const int done = stbir_resize_uint8_generic(
      from.values.data(), from.width, from.height, 0, to.values.data(), to.width, to.height, 0,
      to.channels, STBIR_ALPHA_CHANNEL_NONE, 0, STBIR_EDGE_CLAMP, STBIR_FILTER_TRIANGLE,
      STBIR_COLORSPACE_LINEAR, nullptr);
  Require(done != 0, "out of memory while resizing the picture");
  return to;
}

int64_t ChooseSide(int64_t asked, int64_t declared, int own) {
  if (asked > 0) return asked;
  return IsKnown(declared) ? declared : own;
}

void SpreadOverChannels(std::vector<double>& values, int channels, double fallback,
                        const char* flag) {
  if (values.size() <= 1) values = std::vector(channels, values.empty() ? fallback : values[0]);
  Require(std::ssize(values) == channels, flag, " has ", values.size(),
          " values, expected one, or one for each of the input's ", channels, " channels");
}

Tensor Normalize(const Pixels& pixels, DType type, int rank, Axes axes, const Preprocessing& how) {
  Shape shape = Shape::Filled(rank, 1);
  shape[axes.channel] = pixels.channels;
  shape[axes.height] = pixels.height;
  shape[axes.width] = pixels.width;
  Tensor tensor(type, shape);
  const Shape strides = shape.Strides();
  for (int channel = 0; channel < pixels.channels; ++channel) {
    const int source = how.bgr && pixels.channels >= 3 && channel < 3 ? 2 - channel : channel;
    for (int pixel = 0; pixel < pixels.width * pixels.height; ++pixel) {
      const double value = pixels.values[pixel * pixels.channels + source];
      SetElement(tensor, channel * strides[axes.channel] + pixel * strides[axes.width],
                 (value - how.mean[channel]) * how.scale[channel]);
    }
  }
  return tensor;
}

}  // namespace

bool IsPicture(std::span<const std::byte> file) {
  return file.size() <= INT_MAX &&
         stbi_info_from_memory(Start(file), std::ssize(file), nullptr, nullptr, nullptr) != 0;
}

PictureInput ReadPicture(std::span<const std::byte> file, DType type, const Shape& declared_shape,
                         Preprocessing preprocessing) {
  const Axes axes = FindAxes(declared_shape);
  const int channels = static_cast<int>(declared_shape[axes.channel]);
  auto& [width, height, mean, scale, bgr] = preprocessing;
  SpreadOverChannels(mean, channels, type == DType::kI8 ? 128 : 0, "--mean");
  SpreadOverChannels(scale, channels, IsFloat(type) ? 1.0 / 255 : 1, "--scale");

  Pixels pixels = Decode(file, channels);
  const bool turned =
      cv::TurnUpright(file, pixels.values.data(), channels, pixels.width, pixels.height);
  width = ChooseSide(width, declared_shape[axes.width], pixels.width);
  height = ChooseSide(height, declared_shape[axes.height], pixels.height);
  const char* colours = bgr ? "BGR" : "RGB";
  std::string steps =
      Str(Losses(file, channels), turned ? "turned upright, " : "", pixels.width, "x",
          pixels.height, " to ", width, "x", height, ", ", channels == 1 ? "grey" : colours,
          channels == 4 ? "A" : "", ", (pixel - [", Join(mean), "]) * [", Join(scale), "]");
  pixels = Resample(std::move(pixels), width, height);
  return {Normalize(pixels, type, declared_shape.rank(), axes, preprocessing), std::move(steps)};
}

}  // namespace skiff
