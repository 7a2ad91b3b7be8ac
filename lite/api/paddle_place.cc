#include "lite/api/paddle_place.h"

#include <tuple>
#include <vector>

#include "lite/utils/error.h"
#include "lite/utils/text.h"

namespace paddle::lite_api {
namespace {

// `words` names the values of Enum in order.
template <class Enum>
const std::string& NameOf(Enum value, const char* words) {
  static const std::vector<std::string>& names = *[&] {
    const std::vector<std::string_view> views = skiff::Split(words, " ");
    return new std::vector<std::string>(views.begin(), views.end());
  }();
  const auto index = static_cast<size_t>(value);
  return names[index < names.size() ? index : 0];
}

auto Fields(const Place& place) {
  return std::tie(place.target, place.precision, place.layout, place.device);
}

}  // namespace

const std::string& TargetToStr(TargetType target) {
  return NameOf(target,
                "unk host x86 cuda arm opencl any fpga npu xpu bm mlu rknpu apu huawei_ascend_npu "
                "imagination_nna intel_fpga metal nnadapter");
}

const std::string& PrecisionToStr(PrecisionType precision) {
  return NameOf(precision,
                "unk float int8_t int32_t any float16 bool int64_t int16_t uint8_t double");
}

const std::string& DataLayoutToStr(DataLayoutType layout) {
  return NameOf(layout,
                "unk NCHW any NHWC ImageDefault ImageFolder ImageNW MetalTexture2DArray "
                "MetalTexture2D");
}

std::string Place::DebugString() const {
  return skiff::Str(TargetToStr(target), "/", PrecisionToStr(precision), "/",
                    DataLayoutToStr(layout));
}

bool operator==(const Place& a, const Place& b) { return Fields(a) == Fields(b); }
bool operator<(const Place& a, const Place& b) { return Fields(a) < Fields(b); }

}  // namespace paddle::lite_api
