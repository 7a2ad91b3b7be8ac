#include "lite/importers/tflite/quantised.h"

#include <utility>

namespace skiff::tflite {
namespace {

using schema::TensorType;

bool IsNarrow(const schema::Tensor& tensor) {
  return tensor.type() == TensorType::INT8 || tensor.type() == TensorType::UINT8 ||
         tensor.type() == TensorType::INT16;
}

}  // namespace

bool IsQuantised(const schema::Tensor& tensor) {
  const schema::Quantization* source = tensor.quantization();
  return source != nullptr && (Count(source->scale()) > 0 || source->details_kind() != 0) &&
         (IsNarrow(tensor) || tensor.type() == TensorType::INT32 ||
          tensor.type() == TensorType::INT64);
}

Quantisation GridOf(const schema::Tensor& tensor) {
  const schema::Quantization& source = *tensor.quantization();
  Require(
      source.details_kind() == 0, "tensor '", NameOf(tensor),
      "' has blockwise or custom quantisation; expected a scale for the tensor or each channel");
  Quantisation grid = {.scales = {source.scale()->begin(), source.scale()->end()}};
  // Files for TensorFlow Lite Micro give a bias the axis of its filter.
  if (!grid.per_tensor() && Count(tensor.shape()) != 1) grid.axis = source.quantized_dimension();
  for (const int64_t zero_point : ToInts(source.zero_point())) {
    Require(std::in_range<int32_t>(zero_point), "tensor '", NameOf(tensor),
            "' has a zero point of ", zero_point);
    grid.zero_points.push_back(static_cast<int32_t>(zero_point));
  }
  return grid;
}

bool ChangesMeaning(const schema::Tensor& from, const schema::Tensor& to) {
  if (from.type() != to.type() || !IsNarrow(from) || !IsQuantised(from)) return false;
  return !IsQuantised(to) || (GridOf(to).per_tensor() && GridOf(to) != GridOf(from));
}

Expr StoredElements(const schema::Tensor& tensor, Expr x) {
  if (!IsQuantised(tensor) || !IsFloat(x.type())) return x;
  return ops::Quantise(x, TypeOf(tensor), GridOf(tensor));
}

Expr RealValues(const schema::Tensor& tensor, Expr stored) {
  if (!IsQuantised(tensor)) return stored;
  // A grid holds at most 32 bits.
  if (stored.type() == DType::kI64) return Scaled(stored, GridOf(tensor).scales);
  return ops::Dequantise(stored, GridOf(tensor));
}

Expr OperandValues(const schema::Tensor& tensor, Expr stored) {
  if (!IsQuantised(tensor) || !IsNarrow(tensor)) return stored;
  // Weights that are all zero may rightly have that scale.
  const bool plain = !stored.constant() && GridOf(tensor).scales == std::vector<float>{0};
  return plain ? stored : RealValues(tensor, stored);
}

Expr Scaled(Expr integers, const std::vector<float>& scales) {
  return ops::CastTo(integers, DType::kF32) *
         integers.builder().Constant({std::ssize(scales)}, scales);
}

}  // namespace skiff::tflite
