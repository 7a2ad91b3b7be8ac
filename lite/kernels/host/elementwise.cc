#include <cstring>
#include <utility>

#include "lite/kernels/host/kernels.h"
#include "lite/kernels/host/runs.h"
#include "lite/kernels/host/wide.h"
#include "lite/operators/unary.h"

namespace skiff::host {
namespace {

template <std::integral Int>
Int ApplyToInteger(UnaryKind kind, Int x, bool is_bool) {
  const bool negative = std::cmp_less(x, 0);
  switch (kind) {
    case UnaryKind::kAbs:
      return negative ? ApplyBinary<Int>(BinaryKind::kSub, 0, x) : x;
    case UnaryKind::kNeg:
      return ApplyBinary<Int>(BinaryKind::kSub, 0, x);
    case UnaryKind::kSign:
      return negative ? -1 : x != 0;
    case UnaryKind::kSquare:
      return ApplyBinary(BinaryKind::kMul, x, x);
    case UnaryKind::kNot:
      return is_bool ? x == 0 : ~x;
    default:
      return x;
  }
}

Shape ViewAs(const Tensor& x, const Tensor& out) {
  return BroadcastStrides(x.shape, out.shape.rank());
}

void QuantiseInto(const float* reals, const Tensor& out) {
  const Quantisation& grid = *out.quantisation;
  const IntegerRange range = RangeOf(out.type);
  VisitType(out.type, [&]<class T>(T) {
    if constexpr (IsInteger(DTypeOf<T>()) && DTypeOf<T>() <= DType::kI32) {
      ForEachChannelRun(grid, out.shape, [&](int64_t channel, int64_t first, int64_t count) {
        for (int64_t i = first; i < first + count; ++i) {
          out.as<T>()[i] = static_cast<T>(
              QuantiseValue(reals[i], grid.scale(channel), grid.zero_point(channel), range));
        }
      });
    }
  });
}

}  // namespace

void UnaryInto(const UnaryFn& fn, const Tensor& x, const Tensor& out) {
  if (IsIdentity(fn) && &x == &out) return;
  VisitWide(x.type, [&]<class Wide>(Wide) {
    for (const Run& run : Runs(x.shape, {}, kChunk)) {
      Chunk<Wide> chunk({x, run.first, run.count});
      if (!IsIdentity(fn)) {
        for (Wide& value : chunk) {
          if constexpr (std::integral<Wide>) {
            value = ApplyToInteger(fn.kind(), value, x.type == DType::kBool);
          } else {
            value = ApplyUnary(fn, value);
          }
        }
      }
      chunk.Store(out, run.first);
    }
  });
}

void BinaryInto(BinaryKind kind, const Tensor& a, const Tensor& b, const Tensor& out) {
  const Runs runs(out.shape, {ViewAs(a, out), ViewAs(b, out)}, kChunk);
  VisitWide(a.type, [&]<class Wide>(Wide) {
    for (const Run& run : runs) {
      Chunk<Wide> left({a, run.offsets[0], run.count, run.strides[0]});
      Chunk<Wide> right({b, run.offsets[1], run.count, run.strides[1]});
      for (int64_t i = 0; i < run.count; ++i) left[i] = ApplyBinary(kind, left[i], right[i]);
      left.Store(out, run.first);
    }
  });
}

void Unary(const Operation& op) { UnaryInto(op.attrs<UnaryAttrs>().fn, op.in(), op.out()); }

void Cast(const Operation& op, Workspace& workspace) {
  const Tensor& x = op.in();
  const Tensor& out = op.out();
  if (op.attrs<CastAttrs>().raw || (!x.quantised() && !out.quantised())) {
    return UnaryInto(Fn(UnaryKind::kIdentity), x, out);
  }
  if (!out.quantised()) return ExpandToFloats(x, out.as<float>());
  if (!x.quantised()) return QuantiseInto(x.as<float>(), out);
  auto& reals = workspace.Get<Tensor>();
  reals.Allocate(x.shape);
  ExpandToFloats(x, reals.as<float>());
  QuantiseInto(reals.as<float>(), out);
}

void Binary(const Operation& op) {
  const auto& attrs = op.attrs<BinaryAttrs>();
  BinaryInto(attrs.kind, op.in(0), op.in(1), op.out());
  UnaryInto(attrs.activation, op.out(), op.out());
}

void Select(const Operation& op) {
  const Tensor& out = op.out();
  const auto size = static_cast<int64_t>(SizeOf(out.type));
  const auto view = [&](size_t input) { return ViewAs(op.in(input), out); };
  for (const Run& run : Runs(out.shape, {view(0), view(1), view(2)}, INT64_MAX)) {
    for (int64_t i = 0; i < run.count; ++i) {
      const auto offset = [&](size_t input) { return run.offsets[input] + i * run.strides[input]; };
      const size_t chosen = op.in(0).as<uint8_t>()[offset(0)] != 0 ? 1 : 2;
      std::memcpy(out.as<std::byte>() + (run.first + i) * size,
                  op.in(chosen).as<std::byte>() + offset(chosen) * size, size);
    }
  }
}

}  // namespace skiff::host
