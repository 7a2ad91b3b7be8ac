#include "lite/tools/inputs.h"

#include <charconv>
#include <cmath>

#include "lite/model/limits.h"
#include "lite/utils/error.h"
#include "lite/utils/text.h"

namespace skiff {
namespace {

template <class T>
T Parse(std::string_view text, const char* expected) {
  T value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data() + text.starts_with('+'), end, value);
  Require(result.ec == std::errc() && result.ptr == end, "'", text.substr(0, 40), "' is not ",
          expected);
  return value;
}

Shape ParseShape(std::string_view text) {
  Shape shape;
  if (text.empty()) return shape;
  for (const std::string_view extent : Split(text, ",x")) shape.push_back(ParseCount(extent));
  return shape;
}

Shape DefaultShape(const ModelInput& input) {
  Shape shape = input.declared_shape;
  if (shape.rank() > 0 && !IsKnown(shape[0])) shape[0] = 1;
  return shape;
}

}  // namespace

double ParseNumber(std::string_view text) {
  const size_t slash = text.find('/');
  double value = Parse<double>(Trim(text.substr(0, slash)), "a number");
  if (slash != std::string_view::npos)
    value /= Parse<double>(Trim(text.substr(slash + 1)), "a number");
  Require(std::isfinite(value), "'", text, "' is not a finite number");
  return value;
}

int64_t ParseCount(std::string_view text) {
  const auto count = Parse<int64_t>(text, "a whole number");
  Require(count >= 0, count, " is negative");
  return count;
}

DType InputType(const Model& model, size_t index) {
  return model.graph.values[model.graph.inputs[index]].type;
}

std::vector<std::string_view> PerInput(const std::string& list, const Model& model,
                                       const char* flag) {
  if (list.empty()) return {};
  const std::vector<std::string_view> items = Split(list, ":");
  Require(items.size() == model.inputs.size(), flag, " has ", items.size(), " items, expected ",
          model.inputs.size(), ", with a colon between one input's and the next");
  return items;
}

std::vector<Shape> InputShapes(const Model& model, const std::string& list) {
  const std::vector<std::string_view> items = PerInput(list, model, "--input_shape");
  std::vector<Shape> shapes;
  for (size_t i = 0; i < model.inputs.size(); ++i) {
    shapes.push_back(items.empty()
                         ? DefaultShape(model.inputs[i])
                         : WithContext("--input_shape", [&] { return ParseShape(items[i]); }));
  }
  return shapes;
}

void FillInputsWithOnes(Session& session, const std::vector<Shape>& shapes) {
  const Model& model = session.model();
  for (size_t i = 0; i < shapes.size(); ++i) {
    Require(shapes[i].known(), "input '", model.inputs[i].name, "' has the shape ",
            model.inputs[i].declared_shape, "; say what to run with --input_shape");
    WithContext(model.inputs[i].name, [&] { CheckSize(shapes[i]); });
    Tensor& input = session.input(i);
    input = Tensor(InputType(model, i), shapes[i]);
    VisitType(input.type, [&]<class T>(T) {
      std::fill_n(input.as<T>(), input.shape.elements(), static_cast<T>(1.0f));
    });
  }
}

double GetElement(const Tensor& tensor, int64_t i) {
  return VisitType(tensor.type, [&]<class T>(T) -> double {
    using Wide = std::conditional_t<std::is_same_v<T, Half>, float, double>;
    return static_cast<Wide>(tensor.as<T>()[i]);
  });
}

void SetElement(Tensor& tensor, int64_t i, double value) {
  VisitType(tensor.type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      value = std::nearbyint(value);
      Require(value >= std::numeric_limits<T>::min() &&
                  value < std::ldexp(1.0, std::numeric_limits<T>::digits),
              value, " does not fit in ", tensor.type);
    }
    tensor.as<T>()[i] = static_cast<T>(value);
  });
  Require(std::isinf(value) || !std::isinf(GetElement(tensor, i)), value, " does not fit in ",
          tensor.type);
}

Tensor WithWidthOf(DType type, Tensor array) {
  // The names of types start with the letter of their kind.
  if (array.type == type || ToString(array.type).front() != ToString(type).front()) return array;
  Tensor converted(type, array.shape);
  for (int64_t i = 0, count = array.shape.elements(); i < count; ++i) {
    SetElement(converted, i, GetElement(array, i));
  }
  return converted;
}

}  // namespace skiff
