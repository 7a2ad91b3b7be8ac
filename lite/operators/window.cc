#include "lite/operators/window.h"

#include <algorithm>

#include "lite/model/limits.h"
#include "lite/operators/rules.h"

namespace skiff {
namespace {

int64_t Reach(const WindowAxis& axis) { return (axis.size() - int64_t{1}) * axis.dilation() + 1; }
int64_t Pads(const WindowAxis& axis) { return int64_t{axis.pad_before()} + axis.pad_after(); }

void CheckWindow(const Tensor& x, const std::vector<WindowAxis>& window, bool negative_pads) {
  Require(!window.empty() && window.size() <= 3, "the window has ", window.size(),
          " axes; expected 1 to 3");
  rules::RequireTensor(&x, "the input", DType::kF32,
                       Shape::Filled(static_cast<int>(window.size()) + 2, kUnknown));
  for (const WindowAxis& axis : window) {
    Require(axis.size() > 0 && axis.stride() > 0 && axis.dilation() > 0, "a window of size ",
            axis.size(), ", stride ", axis.stride(), " and dilation ", axis.dilation(),
            " is invalid; all must be positive");
    Require(Reach(axis) <= kMostElements, "a window that spans ", Reach(axis),
            " positions is past the limit of ", kMostElements);
    Require(negative_pads || (axis.pad_before() >= 0 && axis.pad_after() >= 0),
            "pads must not be negative");
  }
}

int64_t SlidingExtent(int64_t input, const WindowAxis& axis, Padding padding, bool ceil_mode) {
  const int64_t stride = axis.stride();
  if (padding != Padding::kExplicit) return ((Dim(input) + (stride - 1)) / stride).value;
  const int64_t slack = Pads(axis) - Reach(axis) + (ceil_mode ? stride - 1 : 0);
  const int64_t output = ((Dim(input) + (slack + stride)) / stride).value;
  if (!IsKnown(input)) return ceil_mode ? Symbol('c', {output, axis.pad_before()}) : output;
  // A window may see only pads: the optimizer moves a Pad into it, whatever that pads.
  Require(input + Pads(axis) > 0 && output > 0, "an extent of ", input,
          " is too small for a window of ", Reach(axis), " with ", Pads(axis), " of padding");
  const bool starts_outside =
      ceil_mode && output > 1 && (output - 1) * stride >= input + axis.pad_before();
  return starts_outside ? output - 1 : output;
}

// Returns the output's shape, with the input's spatial extents.
template <class Attrs>
Shape CheckFilter(const Operation& op, const Attrs& attrs) {
  CheckWindow(op.in(), attrs.window, op.op() == Op::kConvTranspose);
  Shape expected = {kUnknown};
  for (const WindowAxis& axis : attrs.window) expected.push_back(axis.size());
  expected.push_back(kUnknown);
  rules::RequireTensor(&op.in(1), "the filter", DType::kF32, expected);
  const Shape& filter = op.in(1).shape;
  Require(attrs.groups > 0 && (!IsKnown(filter[0]) || filter[0] % attrs.groups == 0), "filter ",
          filter, " does not divide into ", attrs.groups, " groups");
  const int64_t channels = (Dim(filter.back()) * attrs.groups).value;
  Require(MayEqual(op.in().shape.back(), channels), "the input has ", op.in().shape.back(),
          " channels; expected ", channels);
  rules::RequireTensor(op.optional(2), "the bias", DType::kF32, {filter[0]});
  rules::RequireFunction(attrs.activation, DType::kF32);
  Shape shape = op.in().shape;
  shape.back() = filter[0];
  return shape;
}

Window Resolve(const Operation& op, const std::vector<WindowAxis>& axes, Padding padding) {
  Window window;
  for (int i = 0; i < std::ssize(axes); ++i) {
    const WindowAxis& axis = axes[i];
    WindowSpan& span = window[window.size() - axes.size() + i];
    span = {op.in().shape[i + 1], op.out().shape[i + 1], axis.size(),     axis.stride(),
            axis.dilation(),      axis.pad_before(),     axis.pad_after()};
    if (padding == Padding::kExplicit) continue;
    const int64_t total =
        std::max<int64_t>((span.output - 1) * span.stride + span.reach() - span.input, 0);
    span.pad_before = padding == Padding::kSameUpper ? total / 2 : total - total / 2;
    span.pad_after = total - span.pad_before;
  }
  return window;
}

}  // namespace

Window ResolveWindow(const Operation& operation) {
  if (operation.op() == Op::kConvTranspose) {
    return Resolve(operation, operation.attrs<ConvTransposeAttrs>().window, Padding::kExplicit);
  }
  const auto resolve = [&](const auto& attrs) {
    return Resolve(operation, attrs.window, attrs.padding);
  };
  return operation.op() == Op::kConv ? resolve(operation.attrs<ConvAttrs>())
                                     : resolve(operation.attrs<PoolAttrs>());
}

void rules::InferConv(const Operation& op) {
  const auto& attrs = op.attrs<ConvAttrs>();
  RequireEnum(attrs.padding, "padding mode");
  Shape shape = CheckFilter(op, attrs);
  for (int i = 0; i < std::ssize(attrs.window); ++i) {
    shape[i + 1] = SlidingExtent(shape[i + 1], attrs.window[i], attrs.padding, false);
  }
  RequireTensor(op.optional(3), "the residual", DType::kF32, shape);
  SetOutput(op, DType::kF32, shape);
}

void rules::InferConvTranspose(const Operation& op) {
  const auto& attrs = op.attrs<ConvTransposeAttrs>();
  Shape shape = CheckFilter(op, attrs);
  for (int i = 0; i < std::ssize(attrs.window); ++i) {
    const WindowAxis& axis = attrs.window[i];
    const int64_t input = shape[i + 1];
    shape[i + 1] = (Dim(input) * axis.stride() + (Reach(axis) - axis.stride() - Pads(axis))).value;
    Require(!IsKnown(input) || (input > 0 && shape[i + 1] > 0), "an extent of ", input,
            " leaves no output");
  }
  SetOutput(op, DType::kF32, shape);
}

void rules::InferPool(const Operation& op) {
  const auto& attrs = op.attrs<PoolAttrs>();
  RequireEnum(attrs.kind, "pooling function");
  RequireEnum(attrs.padding, "padding mode");
  CheckWindow(op.in(), attrs.window, false);
  const bool counts_pads = attrs.kind == PoolKind::kAverageWithPads && !attrs.adaptive;
  Shape shape = op.in().shape;
  for (int i = 0; i < std::ssize(attrs.window); ++i) {
    Require(shape[i + 1] != 0 || counts_pads, "the input ", op.in().shape, " is empty");
    const WindowAxis& axis = attrs.window[i];
    // As in Paddle, a first window that overhangs by less than a stride is cut short.
    const bool overhangs = IsKnown(shape[i + 1]) && shape[i + 1] + Pads(axis) < Reach(axis);
    shape[i + 1] = attrs.adaptive ? axis.size()
                                  : SlidingExtent(shape[i + 1], axis, attrs.padding,
                                                  attrs.ceil_mode || overhangs);
  }
  SetOutput(op, DType::kF32, shape);
  if (attrs.kind == PoolKind::kMaxWithIndex) SetOutput(op, DType::kI64, shape, 1);
}

}  // namespace skiff
