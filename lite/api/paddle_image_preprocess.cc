// Translates Paddle Lite's types for lite/cv.
#include "lite/api/paddle_image_preprocess.h"

#include <cmath>

#include "lite/cv/image.h"
#include "lite/cv/orientation.h"
#include "lite/utils/error.h"

namespace paddle::lite::utils::cv {
namespace {

using skiff::Require;
using skiff::cv::Format;

Format FormatOf(ImageFormat format) {
  if (format == NV21) return Format::kNv21;
  if (format == NV12) return Format::kNv12;
  Require(format >= RGBA && format <= GRAY, "the image format is ", static_cast<int>(format),
          "; expected RGBA, BGRA, RGB, BGR, GRAY, NV21 or NV12");
  return static_cast<Format>(format);
}

}  // namespace

void ImagePreprocess::image_convert(const uint8_t* src, uint8_t* dst, ImageFormat src_format,
                                    ImageFormat dst_format, int width, int height) const {
  skiff::cv::Convert({src, FormatOf(src_format), width, height}, FormatOf(dst_format), dst);
}

void ImagePreprocess::image_resize(const uint8_t* src, uint8_t* dst, ImageFormat format, int width,
                                   int height, int dst_width, int dst_height) const {
  skiff::cv::Resize({src, FormatOf(format), width, height}, dst_width, dst_height, dst);
}

void ImagePreprocess::image_rotate(const uint8_t* src, uint8_t* dst, ImageFormat format, int width,
                                   int height, float degrees) const {
  Require(std::fmod(degrees, 90.F) == 0, "cannot rotate by ", degrees,
          " degrees; expected a multiple of 90");
  const int quarters = static_cast<int>(std::fmod(degrees, 360.F)) / 90;
  skiff::cv::Rotate({src, FormatOf(format), width, height}, (quarters + 4) % 4, dst);
}

void ImagePreprocess::image_flip(const uint8_t* src, uint8_t* dst, ImageFormat format, int width,
                                 int height, FlipParam flip) const {
  Require(flip >= XY && flip <= Y, "the flip is ", static_cast<int>(flip), "; expected X, Y or XY");
  skiff::cv::Flip({src, FormatOf(format), width, height}, flip != Y, flip != X, dst);
}

void ImagePreprocess::image_crop(const uint8_t* src, uint8_t* dst, ImageFormat format, int width,
                                 int height, int left, int top, int dst_width,
                                 int dst_height) const {
  skiff::cv::Crop({src, FormatOf(format), width, height}, left, top, dst_width, dst_height, dst);
}

void ImagePreprocess::image_to_tensor(const uint8_t* src, Tensor* tensor, ImageFormat format,
                                      int width, int height, LayoutType layout, const float* means,
                                      const float* scales) const {
  Require(tensor != nullptr, "the tensor is null");
  Require(layout == LayoutType::kNCHW || layout == LayoutType::kNHWC, "the layout is ",
          lite_api::DataLayoutToStr(layout), "; expected NCHW or NHWC");
  const int colours = skiff::cv::ColoursOf(FormatOf(format));
  const lite_api::shape_t shape = tensor->shape();
  double elements = 1;
  for (const int64_t extent : shape) elements *= extent > 0 ? extent : 0;
  Require(elements == static_cast<double>(colours) * width * height, "the tensor has the shape [",
          skiff::Join(shape), "]; expected one that holds ", width, "x", height, " pixels of ",
          colours, " channels");
  skiff::cv::Normalise({src, FormatOf(format), width, height}, means, scales,
                       layout == LayoutType::kNCHW, tensor->mutable_data<float>());
}

void TurnUpright(const void* file, size_t file_size, uint8_t* pixels, ImageFormat format,
                 int& width, int& height) {
  Require(file != nullptr, "the file's pointer is null");
  const int channels = skiff::cv::PixelBytes({pixels, FormatOf(format), width, height});
  skiff::cv::TurnUpright({static_cast<const std::byte*>(file), file_size}, pixels, channels, width,
                         height);
}

}  // namespace paddle::lite::utils::cv
