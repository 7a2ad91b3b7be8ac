// Turns a camera's frames into a model's input. Names are Paddle Lite's. This header compiles as
// C++11. A light library has these functions if it was built with --with_cv=ON.
//
// Images have 8-bit channels and rows without padding, and their sides are 1 to 16384 pixels. A
// result may not overlap its source. Every failure throws a std::exception, and writes no pixel.
#pragma once

#include <cstdint>

#include "paddle_api.h"

namespace paddle {
namespace lite {
namespace utils {
namespace cv {

using Tensor = lite_api::Tensor;
using LayoutType = lite_api::DataLayoutType;

// NV21 and NV12 have even sides, and full-range levels.
enum ImageFormat : int { RGBA, BGRA, RGB, BGR, GRAY, NV21 = 11, NV12 };

enum FlipParam : int {
  XY = -1,  // Both.
  X = 0,    // Upside down.
  Y = 1     // Left to right.
};

struct TransParam {
  int ih;  // The source's height and width.
  int iw;
  int oh;  // The height and width after image_resize.
  int ow;
  FlipParam flip_param;
  float rotate_param;  // Degrees clockwise: a multiple of 90.
};

// The short form of each step takes its settings from the constructor. image_convert starts from
// the source's format and size, image_resize from the target format and the source's size, and the
// others from the target format and ow by oh. Threads may share an object.
class LITE_API ImagePreprocess {
 public:
  ImagePreprocess(ImageFormat src_format, ImageFormat dst_format, TransParam param)
      : src_format_(src_format), dst_format_(dst_format), param_(param) {}

  // To any format but NV21 and NV12. `dst` may be `src` if the pixels keep their size.
  void image_convert(const uint8_t* src, uint8_t* dst, ImageFormat src_format,
                     ImageFormat dst_format, int width, int height) const;
  void image_convert(const uint8_t* src, uint8_t* dst, ImageFormat src_format,
                     ImageFormat dst_format) const {
    image_convert(src, dst, src_format, dst_format, param_.iw, param_.ih);
  }
  void image_convert(const uint8_t* src, uint8_t* dst) const {
    image_convert(src, dst, src_format_, dst_format_);
  }

  // Bilinear, as OpenCV's INTER_LINEAR.
  void image_resize(const uint8_t* src, uint8_t* dst, ImageFormat format, int width, int height,
                    int dst_width, int dst_height) const;
  void image_resize(const uint8_t* src, uint8_t* dst) const {
    image_resize(src, dst, dst_format_, param_.iw, param_.ih, param_.ow, param_.oh);
  }

  void image_rotate(const uint8_t* src, uint8_t* dst, ImageFormat format, int width, int height,
                    float degrees) const;
  void image_rotate(const uint8_t* src, uint8_t* dst) const {
    image_rotate(src, dst, dst_format_, param_.ow, param_.oh, param_.rotate_param);
  }

  void image_flip(const uint8_t* src, uint8_t* dst, ImageFormat format, int width, int height,
                  FlipParam flip) const;
  void image_flip(const uint8_t* src, uint8_t* dst) const {
    image_flip(src, dst, dst_format_, param_.ow, param_.oh, param_.flip_param);
  }

  // `left` is a column and `top` a row.
  void image_crop(const uint8_t* src, uint8_t* dst, ImageFormat format, int width, int height,
                  int left, int top, int dst_width, int dst_height) const;

  // Sets a float input to (level - mean) * scale, as kNCHW or kNHWC. There is a mean and a scale
  // for each colour, in the image's order, and alpha is dropped. Resize the tensor first.
  void image_to_tensor(const uint8_t* src, Tensor* tensor, ImageFormat format, int width,
                       int height, LayoutType layout, const float* means,
                       const float* scales) const;
  void image_to_tensor(const uint8_t* src, Tensor* tensor, LayoutType layout, const float* means,
                       const float* scales) const {
    image_to_tensor(src, tensor, dst_format_, param_.ow, param_.oh, layout, means, scales);
  }

 private:
  ImageFormat src_format_;
  ImageFormat dst_format_;
  TransParam param_;
};

// Skiff only. A camera stores a photo as its sensor lay, and most decoders leave it so. This turns
// the pixels that were decoded from a file as its JPEG orientation tag says, if it has one, in
// place. A quarter turn swaps the width and the height.
LITE_API void TurnUpright(const void* file, size_t file_size, uint8_t* pixels, ImageFormat format,
                          int& width, int& height);

}  // namespace cv
}  // namespace utils
}  // namespace lite
}  // namespace paddle
