// Input tensors for the tools: numbers that users type, and inputs made up for a model.
#pragma once

#include "lite/core/session.h"

namespace skiff {

// A finite number, or a fraction such as 1/255. Anything else is an Error.
double ParseNumber(std::string_view text);

// A whole number that is not negative. Anything else is an Error.
int64_t ParseCount(std::string_view text);

DType InputType(const Model& model, size_t index);

// The items of a flag that has one for each input, with colons between them, or none.
std::vector<std::string_view> PerInput(const std::string& list, const Model& model,
                                       const char* flag);

// A shape for each input. They come from a list such as "1,3,224,224:1,5", or, if that is empty,
// from the model, with a batch of one. Other extents that the model leaves open stay unknown.
std::vector<Shape> InputShapes(const Model& model, const std::string& list);

// Sets each input to ones. A shape that is not known is an Error that asks for --input_shape.
void FillInputsWithOnes(Session& session, const std::vector<Shape>& shapes);

// Element `i` of a dense tensor of any type. Integers are rounded, and must be in range.
double GetElement(const Tensor& tensor, int64_t i);
void SetElement(Tensor& tensor, int64_t i, double value);

// Converts an array that differs from `type` only in width, such as NumPy's default float64.
Tensor WithWidthOf(DType type, Tensor array);

}  // namespace skiff
