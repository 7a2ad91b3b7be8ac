#include <algorithm>

#include "lite/operators/regions.h"
#include "lite/operators/rules.h"

namespace skiff::rules {
namespace {

// The extent that makes `target`, without its axis `free_axis`, as large as `source`. Symbols
// and zeros that both have cancel first, so that [n, 6, h] into [n, -1, 2, h] gives 3 for any n.
int64_t FreeExtent(Shape source, Shape target, int free_axis) {
  target[free_axis] = 1;
  for (int64_t& extent : target) {
    int64_t* match = std::find(source.begin(), source.end(), extent);
    const bool cancels = extent == 0 || (!IsKnown(extent) && extent != kUnknown);
    if (cancels && match != source.end()) extent = *match = 1;
  }
  const auto product = [](const Shape& shape, bool known) {
    Dim result = 1;
    for (const int64_t extent : shape) result = result * (IsKnown(extent) == known ? extent : 1);
    return result;
  };
  const Dim above = product(source, true);
  const Dim below = product(target, true);
  if (below.value == 0) return source.known() ? 0 : kUnknown;
  if (SurelyEqual(product(source, false).value, product(target, false).value)) {
    return (above / below).value;
  }
  if (target.known() && above.value % below.value == 0) {
    return (product(source, false) * (above / below)).value;
  }
  return (Dim(source.elements()) / target.elements()).value;
}

int64_t SlicedExtent(int64_t extent, int64_t start, int64_t end, int64_t step) {
  Require(step != 0, "a slice's step is zero");
  if (Shape{extent, start, end, step}.known()) return ClampSlice(extent, start, end, step).length;
  const bool whole = start == 0 && step == 1 && (end == INT64_MAX || SurelyEqual(end, extent));
  return whole ? extent : Symbol('s', {extent, start, end, step});
}

// The shape of what `indices` pick from x.
Shape PickedShape(const Operation& op, Indexing indexing, int axis, int batch_dims) {
  const Shape& x = op.in(0).shape;
  const Shape& indices = op.in(1).shape;
  RequireEnum(indexing, "indexing mode");
  Require(op.in(1).type == DType::kI32 || op.in(1).type == DType::kI64, "the indices are ",
          op.in(1), "; expected int32 or int64");
  Require(batch_dims >= 0 && batch_dims <= std::min(x.rank(), indices.rank()) &&
              MayEqual(x.Axes(0, batch_dims), indices.Axes(0, batch_dims)),
          x, " and indices ", indices, " do not share ", batch_dims, " batch axes");
  if (indexing == Indexing::kNd) {
    Require(indices.rank() > batch_dims && indices.back() >= 0 &&
                indices.back() <= x.rank() - batch_dims,
            "indices ", indices, " do not hold positions in ", x);
    Shape shape = indices.Axes(0, indices.rank() - 1);
    shape.Append(x.Axes(batch_dims + static_cast<int>(indices.back()), x.rank()));
    return shape;
  }
  RequireAxis(axis, x);
  if (indexing == Indexing::kElements) {
    bool fits = indices.rank() == x.rank();
    for (int i = 0; fits && i < x.rank(); ++i) {
      fits = i == axis || !IsKnown(x[i]) || indices[i] <= x[i];
    }
    Require(fits, "indices ", indices, " do not fit in ", x);
    return indices;
  }
  Require(batch_dims <= axis, "axis ", axis, " is a batch axis");
  Shape shape = x.Axes(0, axis);
  shape.Append(indices.Axes(batch_dims, indices.rank()));
  shape.Append(x.Axes(axis + 1, x.rank()));
  return shape;
}

bool HasNegativeExtent(const Shape& shape) {
  return std::any_of(shape.begin(), shape.end(), [](int64_t n) { return IsKnown(n) && n < 0; });
}

}  // namespace

void InferReshape(const Operation& op) {
  const Shape& source = op.in().shape;
  const Shape target = ReadShape(op.in(1));
  Shape shape = target;
  if (const int64_t* free = std::find(target.begin(), target.end(), -1); free != target.end()) {
    const auto axis = static_cast<int>(free - target.begin());
    shape[axis] = FreeExtent(source, target, axis);
  }
  Require(!HasNegativeExtent(shape) && MayEqual(shape.elements(), source.elements()),
          "cannot reshape ", source, " to ", target);
  SetOutput(op, op.in().type, shape);
}

void InferTranspose(const Operation& op) {
  const std::vector<int32_t>& perm = op.attrs<TransposeAttrs>().perm;
  Require(std::ssize(perm) == op.in().shape.rank(), "the input is ", op.in(), "; expected ",
          perm.size(), " axes");
  RequireDistinctAxes(perm, op.in().shape);
  Shape shape;
  for (const int axis : perm) shape.push_back(op.in().shape[axis]);
  SetOutput(op, op.in().type, shape);
}

void InferSlice(const Operation& op) {
  const std::vector<int32_t>& axes = op.attrs<SliceAttrs>().axes;
  Shape shape = op.in().shape;
  RequireDistinctAxes(axes, shape);
  for (size_t i = 1; i <= 3; ++i) {
    RequireTensor(&op.in(i), "a list of bounds", DType::kI64, {std::ssize(axes)});
  }
  for (int i = 0; i < std::ssize(axes); ++i) {
    shape[axes[i]] =
        SlicedExtent(shape[axes[i]], IntAt(op.in(1), i), IntAt(op.in(2), i), IntAt(op.in(3), i));
  }
  SetOutput(op, op.in().type, shape);
}

void InferConcat(const Operation& op) {
  const int axis = op.attrs<ConcatAttrs>().axis;
  Shape shape = op.in().shape;
  RequireAxis(axis, shape);
  shape[axis] = kUnknown;
  Dim length = 0;
  for (const Tensor* part : op.inputs) {
    RequireTensor(part, "an input", op.in().type, shape);
    length = length + part->shape[axis];
    for (int i = 0; i < shape.rank(); ++i) {
      if (i != axis && IsKnown(part->shape[i])) shape[i] = part->shape[i];
    }
  }
  shape[axis] = length.value;
  SetOutput(op, op.in().type, shape);
}

void InferPad(const Operation& op) {
  const auto& attrs = op.attrs<PadAttrs>();
  const int64_t count = std::ssize(attrs.axes);
  Shape shape = op.in().shape;
  RequireEnum(attrs.border, "border mode");
  RequireDistinctAxes(attrs.axes, shape);
  RequireTensor(&op.in(1), "the list of pads", DType::kI64, {2 * count});
  RequireOneElement(op.optional(2), "the value", op.in().type);
  for (int i = 0; i < count; ++i) {
    int64_t& extent = shape[attrs.axes[i]];
    const Dim added = Dim(IntAt(op.in(1), i)) + IntAt(op.in(1), count + i);
    Require(extent != 0 || added.value == 0 || attrs.border == Border::kConstant, "the input ",
            op.in().shape, " has no border to extend");
    extent = (Dim(extent) + added).value;
  }
  Require(!HasNegativeExtent(shape), "the pads crop more than all of ", op.in().shape);
  SetOutput(op, op.in().type, shape);
}

void InferExpand(const Operation& op) {
  const Shape target = ReadShape(op.in(1));
  Require(!HasNegativeExtent(target), "cannot expand to ", target);
  SetOutput(op, op.in().type, Broadcast(op.in().shape, target));
}

void InferGather(const Operation& op) {
  const auto& attrs = op.attrs<GatherAttrs>();
  SetOutput(op, op.in().type, PickedShape(op, attrs.indexing, attrs.axis, attrs.batch_dims));
}

void InferScatter(const Operation& op) {
  const auto& attrs = op.attrs<ScatterAttrs>();
  RequireEnum(attrs.combine, "way to combine");
  RequireTensor(&op.in(2), "the update", op.in().type,
                PickedShape(op, attrs.indexing, attrs.axis, 0));
  SetOutput(op, op.in().type, op.in().shape);
}

}  // namespace skiff::rules
