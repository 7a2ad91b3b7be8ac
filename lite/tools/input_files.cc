#include "lite/tools/input_files.h"

#include "lite/model/npy.h"
#include "lite/tools/cli.h"
#include "lite/tools/inputs.h"
#include "lite/utils/error.h"
#include "lite/utils/file.h"
#include "lite/utils/text.h"

DEFINE_string(size, "", "pictures: resize to WIDTHxHEIGHT; else to what the model declares");
DEFINE_string(mean, "", "pictures: subtract this from pixels of 0 to 255; one value or R,G,B");
DEFINE_string(scale, "", "pictures: then multiply by this; 1/255 for float inputs if not given");
DEFINE_bool(bgr, false, "pictures: order the channels, --mean and --scale as B,G,R");

namespace skiff {
namespace {

std::vector<double> ParseNumbers(const std::string& list, const char* flag) {
  std::vector<double> numbers;
  if (list.empty()) return numbers;
  for (const std::string_view text : Split(list, ",")) {
    numbers.push_back(WithContext(flag, [&] { return ParseNumber(text); }));
  }
  return numbers;
}

Preprocessing PreprocessingFromFlags() {
  Preprocessing preprocessing = {.mean = ParseNumbers(FLAGS_mean, "--mean"),
                                 .scale = ParseNumbers(FLAGS_scale, "--scale"),
                                 .bgr = FLAGS_bgr};
  if (FLAGS_size.empty()) return preprocessing;
  WithContext("--size", [&] {
    const std::vector<std::string_view> sides = Split(FLAGS_size, "xX,");
    preprocessing.width = ParseCount(sides.front());
    preprocessing.height = ParseCount(sides.back());
    Require(sides.size() <= 2 && preprocessing.width > 0 && preprocessing.height > 0, "found '",
            FLAGS_size, "', expected a size such as 320x240, or 224 for a square");
  });
  return preprocessing;
}

PictureInput ParseInput(std::span<const std::byte> file, const Model& model, size_t index) {
  if (IsNpy(file)) return {WithWidthOf(InputType(model, index), ParseNpy(file)), ""};
  Require(!file.empty(), "the file is empty");
  Require(!AsText(file).starts_with("PK"), "this is an archive, such as a .npz file; save each ",
          "input with numpy.save");
  Require(IsPicture(file), "this is neither a .npy file nor an intact PNG, JPEG or BMP picture");
  return ReadPicture(file, InputType(model, index), model.inputs[index].declared_shape,
                     PreprocessingFromFlags());
}

}  // namespace

PictureInput ReadInputFile(const std::string& path, const Model& model, size_t index) {
  const Buffer file = ReadFile(path);
  return WithContext(path, [&] { return ParseInput(file.bytes(), model, index); });
}

void RefusePictureFlags() {
  RefuseFlags({"size", "mean", "scale", "bgr"}, "no input is a picture");
}

}  // namespace skiff
