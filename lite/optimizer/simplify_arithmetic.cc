#include <algorithm>
#include <cmath>

#include "lite/optimizer/passes.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

using ops::Apply;

// A product this near to 1 comes from constants that were meant to cancel, such as 6 and 1 / 6.
constexpr float kRoundingError = 3e-7f;

// A shift of so many units rounds its operand, which may be meant: x + 2^23 - 2^23 is a whole
// number.
constexpr float kRoundingShift = 0x1p12f;

std::optional<BinaryKind> PlainKind(const Site& site) {
  const auto& attrs = site.attrs<BinaryAttrs>();
  return IsIdentity(attrs.activation) ? std::optional(attrs.kind) : std::nullopt;
}

bool HasReciprocal(float value) { return std::isnormal(value) && std::isnormal(1 / value); }

Expr ConstantSecond(const Site& site) {
  const auto kind = PlainKind(site);
  const bool commutes = kind == BinaryKind::kAdd || kind == BinaryKind::kMul ||
                        kind == BinaryKind::kMin || kind == BinaryKind::kMax ||
                        kind == BinaryKind::kAnd || kind == BinaryKind::kOr;
  if (!commutes || !site.input(0).constant() || site.input(1).constant()) return {};
  return Apply(*kind, site.input(1), site.input(0));
}

Expr DropNeutralInteger(const Site& site) {
  const auto kind = PlainKind(site);
  const bool adds = kind == BinaryKind::kAdd || kind == BinaryKind::kSub;
  const bool multiplies = kind == BinaryKind::kMul || kind == BinaryKind::kDiv;
  if ((!adds && !multiplies) || !BroadcastsTo(site.input(1), site.input(0))) return {};
  const auto operand = IntsOf(site.input(1));
  return operand && *operand == ops::Ints(operand->size(), adds ? 0 : 1) ? site.input() : Expr();
}

Expr DropNeutralTruth(const Site& site) {
  const bool both = PlainKind(site) == BinaryKind::kAnd;
  if ((!both && PlainKind(site) != BinaryKind::kOr) || site.result.type() != DType::kBool)
    return {};
  if (!site.input(1).constant() || !BroadcastsTo(site.input(1), site.input(0))) return {};
  const ops::Ints operand = ops::ConstantInts(site.input(1), "the operand");
  return operand == ops::Ints(operand.size(), both ? 1 : 0) ? site.input() : Expr();
}

Expr SwapChoices(const Site& site) {
  const Expr condition = ArgumentOf(UnaryKind::kNot, site.input(0));
  return condition ? ops::Where(condition, site.input(2), site.input(1)) : Expr();
}

Expr Power(Expr x, float exponent) {
  if (exponent == 1) return x;
  if (exponent == 2) return Apply(UnaryKind::kSquare, x);
  if (exponent == 3) return Apply(UnaryKind::kSquare, x) * x;
  if (exponent == 0.5f) return Apply(UnaryKind::kSqrt, x);
  if (exponent == -0.5f) return Apply(UnaryKind::kRsqrt, x);
  if (exponent == -1) return Apply(UnaryKind::kReciprocal, x);
  return {};
}

Expr UnaryForScalarSecond(const Site& site) {
  const Expr x = site.input(0);
  const auto kind = PlainKind(site);
  const auto scalar = UniformValue(site.input(1));
  if (!kind || !scalar || !BroadcastsTo(site.input(1), x)) return {};
  switch (*kind) {
    case BinaryKind::kAdd:
      return Emit({x, 1, *scalar});
    case BinaryKind::kSub:
      return Emit({x, 1, -*scalar});
    case BinaryKind::kMul:
      return Emit({x, *scalar});
    case BinaryKind::kDiv:
      return (!site.exact || *scalar == 1) && HasReciprocal(*scalar) ? Emit({x, 1 / *scalar})
                                                                     : Expr();
    case BinaryKind::kPow:
      return Power(x, *scalar);
    case BinaryKind::kMin:
      return Apply(UnaryKind::kClip, x, -kInfinity, *scalar);
    case BinaryKind::kMax:
      return Apply(UnaryKind::kClip, x, *scalar, kInfinity);
    case BinaryKind::kPRelu:
      return Apply(UnaryKind::kLeakyRelu, x, *scalar);
    default:
      return {};
  }
}

Expr UnaryForScalarFirst(const Site& site) {
  const Expr x = site.input(1);
  const auto scalar = UniformValue(site.input(0));
  if (!scalar || !BroadcastsTo(site.input(0), x)) return {};
  if (PlainKind(site) == BinaryKind::kSub) return Emit({x, -1, *scalar});
  const bool inverts = PlainKind(site) == BinaryKind::kDiv && *scalar == 1;
  return inverts ? Apply(UnaryKind::kReciprocal, x) : Expr();
}

Expr SquareForProduct(const Site& site) {
  const bool squares = PlainKind(site) == BinaryKind::kMul && site.input(0) == site.input(1);
  return squares && site.result.type() == DType::kF32 ? Power(site.input(), 2) : Expr();
}

Expr InvertConstant(const Site& site) {
  const Expr constant = site.input(1);
  if (!constant.constant() || constant.type() != DType::kF32 || constant.quantisation()) return {};
  if (!site.MayCopy(constant)) return {};
  if (PlainKind(site) == BinaryKind::kSub) return site.input() + Apply(UnaryKind::kNeg, constant);
  if (PlainKind(site) != BinaryKind::kDiv || site.exact) return {};
  const auto divisors = constant.value().elements<float>();
  if (!std::all_of(divisors.begin(), divisors.end(), HasReciprocal)) return {};
  return site.input() * Apply(UnaryKind::kReciprocal, constant);
}

// y = x * scale + shift, over up to two nodes that nothing else needs. The constants may be absent.
struct Scaled {
  Expr x, scale, shift;
};

Scaled AsScaled(const Site& site, Expr y) {
  Scaled scaled = {y, {}, {}};
  const auto take = [&](BinaryKind kind, Expr& constant) {
    const auto operands = OperandsOf(kind, scaled.x);
    if (!operands || !site.UsedOnce(scaled.x) || !(*operands)[1].constant()) return;
    if (!site.MayCopy((*operands)[1])) return;
    scaled.x = (*operands)[0];
    constant = (*operands)[1];
  };
  take(BinaryKind::kAdd, scaled.shift);
  take(BinaryKind::kMul, scaled.scale);
  return scaled;
}

// Shortens a chain of Mul and Add by constants, such as a batch norm followed by a scale layer.
Expr MergeConstants(const Site& site) {
  const Expr constant = site.input(1);
  if (site.exact || !constant.constant() || constant.type() != DType::kF32) return {};
  if (!site.MayCopy(constant)) return {};
  const auto [x, scale, shift] = AsScaled(site, site.input());
  const auto fits = [&](Expr other) { return other && Nested(other, constant); };
  if (PlainKind(site) == BinaryKind::kAdd && fits(shift)) {
    const Expr sum = shift + constant;
    return IsFiniteConstant(sum) ? Match(site.input(), Op::kBinary)->input() + sum : Expr();
  }
  if (PlainKind(site) != BinaryKind::kMul || !fits(scale) || (shift && !fits(shift))) return {};
  const Expr new_scale = scale * constant;
  const Expr new_shift = shift ? shift * constant : Expr();
  if (!IsFiniteConstant(new_scale) || (shift && !IsFiniteConstant(new_shift))) return {};
  return shift ? x * new_scale + new_shift : x * new_scale;
}

// (x + a) * b + c = x * b + (a * b + c)
Expr MergeShifts(const Site& site) {
  if (site.exact || site.result.type() != DType::kF32) return {};
  const Scaled outer = AsScaled(site, site.input());
  const Scaled inner = AsScaled(site, outer.x);
  const Expr last = site.input(1);
  if (PlainKind(site) != BinaryKind::kAdd || !last.constant() || !outer.scale || outer.shift)
    return {};
  if (!inner.shift || inner.scale || !Nested(inner.shift, last) || !Nested(outer.scale, last))
    return {};
  if (!site.MayCopy(last)) return {};
  const Expr shift = inner.shift * outer.scale + last;
  return IsFiniteConstant(shift) ? inner.x * outer.scale + shift : Expr();
}

Expr DropIdentity(const Site& site) {
  const UnaryFn& fn = site.attrs<UnaryAttrs>().fn;
  const bool identity = IsIdentity(fn) || fn == Fn(UnaryKind::kAffine, 1, 0) ||
                        fn == Fn(UnaryKind::kClip, -kInfinity, kInfinity);
  return identity ? site.input() : Expr();
}

Expr MergeAffines(const Site& site) {
  const Affine outer = AsAffine(site.result);
  const Affine inner = AsAffine(site.input());
  if (outer.x == site.result || inner.x == site.input()) return {};
  if (site.exact || !site.UsedOnce(site.input())) return {};
  if (std::abs(inner.shift) > kRoundingShift * std::abs(inner.scale)) return {};
  Affine both = {inner.x, outer.scale * inner.scale, outer.scale * inner.shift + outer.shift};
  if (std::abs(both.scale - 1) < kRoundingError) both.scale = 1;
  return std::isnormal(both.scale) && std::isfinite(both.shift) ? Emit(both) : Expr();
}

// A bound that is NaN holds nothing back.
Expr DropNanBounds(const Site& site) {
  const UnaryFn& fn = site.attrs<UnaryAttrs>().fn;
  if (fn.kind() != UnaryKind::kClip || !std::isunordered(fn.alpha(), fn.beta())) return {};
  return Apply(UnaryKind::kClip, site.input(), std::fmax(fn.alpha(), -kInfinity),
               std::fmin(fn.beta(), kInfinity));
}

Expr MergeClips(const Site& site) {
  const UnaryFn& outer = site.attrs<UnaryAttrs>().fn;
  const Expr x = ArgumentOf(UnaryKind::kClip, site.input());
  if (outer.kind() != UnaryKind::kClip || !x || !site.UsedOnce(site.input())) return {};
  const UnaryFn inner = Match(site.input(), Op::kUnary)->attrs<UnaryAttrs>().fn;
  const auto clip = [&](float bound) {
    return std::min(std::max(bound, outer.alpha()), outer.beta());
  };
  return Apply(UnaryKind::kClip, x, clip(inner.alpha()), clip(inner.beta()));
}

Expr MergeReciprocalRoot(const Site& site) {
  const Expr x = ArgumentOf(UnaryKind::kSqrt, ArgumentOf(UnaryKind::kReciprocal, site.result));
  return x && !site.exact ? Apply(UnaryKind::kRsqrt, x) : Expr();
}

constexpr Rule kRules[] = {
    {Op::kBinary, ConstantSecond},       {Op::kBinary, DropNeutralInteger},
    {Op::kBinary, UnaryForScalarSecond}, {Op::kBinary, UnaryForScalarFirst},
    {Op::kBinary, SquareForProduct},     {Op::kBinary, InvertConstant},
    {Op::kBinary, MergeConstants},       {Op::kBinary, MergeShifts},
    {Op::kUnary, DropIdentity},          {Op::kUnary, MergeAffines},
    {Op::kUnary, DropNanBounds},         {Op::kUnary, MergeClips},
    {Op::kUnary, MergeReciprocalRoot},   {Op::kBinary, DropNeutralTruth},
    {Op::kSelect, SwapChoices},
};

}  // namespace

void SimplifyArithmetic(Graph& graph) { Rewrite(graph, kRules); }

}  // namespace skiff::passes
