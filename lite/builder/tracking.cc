#include "lite/builder/tracking.h"

#include <algorithm>
#include <numeric>

#include "lite/kernels/host/host_backend.h"
#include "lite/operators/regions.h"

namespace skiff {
namespace {

// Enough for the pads of a tensor of the highest rank, twice over.
constexpr int64_t kMostTrackedElements = int64_t{4} * kMaxRank;

bool IsSmall(const Tensor& tensor) {
  return tensor.shape.known() && tensor.shape.elements() <= kMostTrackedElements;
}

bool HoldsExtents(const Tensor& tensor) {
  return (tensor.type == DType::kI32 || tensor.type == DType::kI64) && IsSmall(tensor);
}

std::vector<int64_t> ElementsOrUnknown(const Operation& op, size_t i, const TrackingFacts& facts) {
  return facts.elements_of(i).value_or(std::vector<int64_t>(op.in(i).shape.elements(), kUnknown));
}

TrackedElements TrackExtents(const Operation& op) {
  std::vector<int64_t> items;
  for (const Extent& item : op.attrs<ExtentsAttrs>().items) {
    items.push_back(item.input() < 0 ? item.value()
                                     : op.in(item.input()).shape[static_cast<int>(item.value())]);
  }
  return items;
}

// Runs the host kernel on the symbols, as it would move any other int64.
TrackedElements TrackMovement(const Operation& op, const TrackingFacts& facts) {
  std::vector<Tensor> widened(op.inputs.size());
  Tensor output(DType::kI64, op.out().shape);
  Operation moving{op.node, op.inputs, {&output}};
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const bool moved = op.op() == Op::kConcat || (op.op() == Op::kSelect ? i > 0 : i == 0);
    if (moved ? !IsSmall(op.in(i)) : !op.in(i).constant) return std::nullopt;
    if (!moved) continue;
    widened[i] = Tensor(DType::kI64, op.in(i).shape);
    std::ranges::copy(ElementsOrUnknown(op, i, facts), widened[i].as<int64_t>());
    moving.inputs[i] = &widened[i];
  }
  RunOnHost(moving);
  return WidenIntegers(output);
}

int64_t CompareEqual(int64_t a, int64_t b, const TrackingFacts& facts) {
  if (SurelyEqual(a, b)) return 1;
  const auto excludes = [&](int64_t x, int64_t y) {
    return IsKnown(y) && (IsKnown(x) || (y < 0 && facts.is_extent(x)));
  };
  return excludes(a, b) || excludes(b, a) ? 0 : kUnknown;
}

int64_t Combine(BinaryKind kind, int64_t a, int64_t b, const TrackingFacts& facts) {
  // Exporters write INT64_MAX for "no end", which is no extent to compute with.
  const auto is_huge = [](int64_t x) { return IsKnown(x) && (x > INT32_MAX || x < INT32_MIN); };
  if (is_huge(a) || is_huge(b)) return kUnknown;
  switch (kind) {
    case BinaryKind::kAdd:
      return (Dim(a) + b).value;
    case BinaryKind::kSub:
      return (Dim(a) - b).value;
    case BinaryKind::kMul:
      return (Dim(a) * b).value;
    case BinaryKind::kDiv:
      return b != 0 ? (Dim(a) / b).value : kUnknown;
    case BinaryKind::kEqual:
      return CompareEqual(a, b, facts);
    default:
      return Symbol('f', {static_cast<int64_t>(kind), a, b});
  }
}

TrackedElements TrackBinary(const Operation& op, const TrackingFacts& facts) {
  const auto& attrs = op.attrs<BinaryAttrs>();
  if (!HoldsExtents(op.in(0)) || !HoldsExtents(op.in(1)) || op.out().shape.rank() > 1 ||
      !IsIdentity(attrs.activation)) {
    return std::nullopt;
  }
  const std::vector<int64_t> a = ElementsOrUnknown(op, 0, facts);
  const std::vector<int64_t> b = ElementsOrUnknown(op, 1, facts);
  std::vector<int64_t> items(op.out().shape.elements());
  for (size_t i = 0; i < items.size(); ++i) {
    items[i] = Combine(attrs.kind, a[i % a.size()], b[i % b.size()], facts);
  }
  return items;
}

TrackedElements TrackProduct(const Operation& op, const TrackingFacts& facts) {
  if (op.attrs<ReduceAttrs>().kind != ReduceKind::kProduct || !HoldsExtents(op.in()) ||
      op.out().shape.elements() != 1) {
    return std::nullopt;
  }
  const std::vector<int64_t> factors = ElementsOrUnknown(op, 0, facts);
  return std::vector{
      std::accumulate(factors.begin(), factors.end(), int64_t{1},
                      [&](auto a, auto b) { return Combine(BinaryKind::kMul, a, b, facts); })};
}

TrackedElements Follow(const Operation& operation, const TrackingFacts& facts) {
  const Op op = operation.op();
  if (op == Op::kExtents) return TrackExtents(operation);
  if (operation.outputs.size() != 1 || !IsSmall(operation.out())) return std::nullopt;
  if (op == Op::kBinary) return TrackBinary(operation, facts);
  if (!HoldsExtents(operation.out())) return std::nullopt;
  if (op == Op::kReduce) return TrackProduct(operation, facts);
  if (op == Op::kCast && HoldsExtents(operation.in())) return facts.elements_of(0);
  if (IsStridedCopy(op) || op == Op::kGather || op == Op::kSelect) {
    return TrackMovement(operation, facts);
  }
  return std::nullopt;
}

}  // namespace

TrackedElements TrackElements(const Operation& operation, const TrackingFacts& facts) {
  TrackedElements items = Follow(operation, facts);
  if (!items || operation.out().type != DType::kI32) return items;
  for (int64_t& item : *items) {
    if (IsKnown(item)) item = static_cast<int32_t>(item);
  }
  return items;
}

std::vector<int64_t> WidenIntegers(const Tensor& tensor) {
  return VisitType(tensor.type, [&]<class T>(T) -> std::vector<int64_t> {
    if constexpr (std::is_integral_v<T>) {
      const std::span<T> elements = tensor.elements<T>();
      return {elements.begin(), elements.end()};
    } else {
      Fail("expected integers, but found ", tensor);
    }
  });
}

}  // namespace skiff
