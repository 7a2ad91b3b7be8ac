// Quantised tensors. Converters see their real values, which are rounded wherever one is written.
#pragma once

#include "lite/builder/quantised.h"
#include "lite/importers/tflite/model_reader.h"

namespace skiff::tflite {

// Whether it holds integers, and has a scale.
bool IsQuantised(const schema::Tensor& tensor);

// Of a tensor that is quantised.
Quantisation GridOf(const schema::Tensor& tensor);

// Whether integers that are copied from one to the other come to stand for other numbers.
bool ChangesMeaning(const schema::Tensor& from, const schema::Tensor& to);

// The tensor's elements as the model stores them, given those or their real values.
Expr StoredElements(const schema::Tensor& tensor, Expr x);

// What the stored elements stand for, by whatever scale the tensor has.
Expr RealValues(const schema::Tensor& tensor, Expr stored);

// The same as most ops see them. Converters leave scales on shapes and indices, and a scale of 0 on
// plain integers, which those ops ignore.
Expr OperandValues(const schema::Tensor& tensor, Expr stored);

// A vector of integers of any width times one scale, or one for each.
Expr Scaled(Expr integers, const std::vector<float>& scales);

}  // namespace skiff::tflite
