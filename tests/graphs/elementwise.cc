#include <algorithm>
#include <cmath>

#include "tests/graphs/grower.h"

namespace skiff {

using ops::Apply, ops::CastTo, ops::ExpandTo, ops::ShapeOf, ops::Where;
using enum UnaryKind;

Item Grower::Function(const Item& item) {
  const Expr x = item.x;
  switch (Between(0, 6)) {
    case 0:
    case 1:
      return {
          Apply(kClip, x, OneOf({0.0f, 0.0f, -0.5f, -kInfinity}), OneOf({kInfinity, 6.0f, 1.0f})),
          item.size, item.exact};
    case 2:
      return {Apply(OneOf({kAbs, kNeg, kIdentity}), x), item.size, item.exact};
    case 3:
      return {Apply(OneOf({kLeakyRelu, kHardSigmoid, kHardSwish, kSwish, kElu}), x, 0.3f, 0.6f),
              item.size};
    case 4:
      return {Apply(OneOf({kSqrt, kRsqrt, kReciprocal, kLog}), x * x + 1), item.size};
    case 5:
      return {Apply(OneOf({kExp, kSinh, kCosh, kSquare}), Apply(OneOf({kTanh, kErf, kSin}), x)), 2};
    default:
      return {Apply(OneOf({kSigmoid, kGelu, kGeluTanh, kSoftplus, kMish, kCos, kAtan, kAsinh}), x),
              item.size};
  }
}

// What the optimizer recognises, and near misses.
Item Grower::SpeltOut(const Item& item) {
  const Expr x = item.x;
  const double one = Chance(4) ? 1.5 : 1;
  const auto spelt = [&] {
    switch (Between(0, 8)) {
      case 0:
        return x * Apply(kSigmoid, x * one);
      case 1:
        return x * Apply(kClip, x + 3 * one, 0, 6) / 6;
      case 2:
        return x * 0.5 * (Apply(kErf, x / std::sqrt(2.0)) + one);
      case 3:
        return 0.5 * x *
               (one + Apply(kTanh, (x + Apply(BinaryKind::kPow, x, 3) * 0.044715) * 0.7978846));
      case 4:
        return Apply(BinaryKind::kMax, x * OneOf({0.2, -0.2, 1.2}), x);
      case 5:
        return 1 / (one + Apply(kExp, Apply(kNeg, x)));
      case 6:
        return x / (one + Apply(kExp, x * -1.7));
      case 7:
        return Apply(kClip, x + 3, 0, 6 * one) / 6;
      default:
        return x * Apply(kTanh, Apply(kLog, Apply(kExp, x) + one));
    }
  };
  return {spelt(), item.size * 1.2f};
}

Item Grower::WithScalar(const Item& item) {
  using enum BinaryKind;
  const BinaryKind kind = OneOf({kAdd, kSub, kMul, kMul, kDiv, kMin, kMax, kPRelu});
  const float number =
      kind == kDiv ? OneOf({1.0f, -1.0f, 3.0f}) : OneOf({0.0f, 1.0f, -1.0f, 0.3f, -1.5f});
  const Shape shape = Chance() ? Shape() : Narrowed(item.x.shape());
  const Expr constant = builder_.Constant(shape, std::vector<float>(shape.elements(), number));
  const Expr y =
      kind != kDiv && Chance(3) ? Apply(kind, constant, item.x) : Apply(kind, item.x, constant);
  return {y, item.size + std::abs(number), item.exact && (kind == kMin || kind == kMax)};
}

Item Grower::WithPartner(const Item& item) {
  using enum BinaryKind;
  Item a = item;
  Item b = Partner(item);
  if (Chance(8)) b.x = ExpandTo(b.x, ShapeOf(a.x));
  if (Chance(3)) std::swap(a, b);
  const float larger = std::max(a.size, b.size);
  switch (Between(0, 9)) {
    case 0:
    case 1:
      return {Apply(Chance(4) ? kPRelu : kMul, a.x, b.x), a.size * b.size};
    case 2:
      return {a.x / (Apply(kSigmoid, b.x) + 1), a.size};
    case 3:
      return {Apply(Chance() ? kMin : kMax, a.x, b.x), larger, a.exact && b.exact};
    case 4:
      return {a.x * b.x + a.x, a.size * (b.size + 1)};
    case 5: {
      const Expr less = Apply(Chance() ? kLess : kLessEqual, a.x, b.x);
      return {Where(Chance() ? less : Apply(kNot, less), a.x, b.x), larger, a.exact && b.exact};
    }
    case 6:
      return {Apply(kPow, item.x * item.x + 1, OneOf({1.0, 0.5, -0.5, -1.0, 0.7})),
              item.size * item.size};
    default:
      return {Apply(Chance(3) ? kSub : kAdd, a.x, b.x), a.size + b.size};
  }
}

// The optimizer has to keep the arithmetic before these steps as it is.
Item Grower::Discontinuous(const Item& item) {
  using enum BinaryKind;
  if (!item.exact) return WithScalar(item);
  const Expr x = item.x;
  const Expr scaled = x / 0.3 + 0.5;
  switch (Between(0, 3)) {
    case 0:
      return {Apply(OneOf({kFloor, kCeil, kRound, kSign}), scaled), 4 * item.size, true};
    case 1: {
      const Expr whole = CastTo(scaled, OneOf({DType::kI32, DType::kI64, DType::kI16}));
      const BinaryKind kind = OneOf({kAdd, kMul, kDiv, kFloorDiv, kMod, kFmod, kXor, kAnd});
      return {CastTo(Apply(kind, whole, Between(1, 2)), DType::kF32), 8 * item.size, true};
    }
    case 2:
      return {CastTo(CastTo(x, Chance() ? DType::kF16 : DType::kF64), DType::kF32), item.size,
              true};
    default: {
      const Expr test = Apply(OneOf({kAnd, kOr, kXor}), Apply(kLess, scaled, 1),
                              Apply(kLess, 0, Weights(Narrowed(x.shape()))));
      return {Chance() ? CastTo(test, DType::kF32) : Where(test, x, -1), item.size, true};
    }
  }
}

}  // namespace skiff
