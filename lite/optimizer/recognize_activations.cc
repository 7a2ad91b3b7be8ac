// Most activations are x times a gate of x. Exporters differ in where they put constant factors,
// so the gate is matched up to one, and a kAffine makes up for it. That usually cancels with a
// neighbour afterwards.
#include <cmath>
#include <numbers>

#include "lite/optimizer/passes.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

using ops::Apply;

constexpr double kGeluLinear = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr double kGeluCubic = 0.044715 * kGeluLinear;
constexpr int kDeepestCubic = 6;

using Cubic = std::array<double, 4>;  // Coefficients, from the constant up.

std::optional<Cubic> Multiply(const std::optional<Cubic>& a, const std::optional<Cubic>& b) {
  if (!a || !b) return {};
  Cubic product = {};
  for (size_t i = 0; i < product.size(); ++i) {
    for (size_t j = 0; j < product.size(); ++j) {
      const double term = (*a)[i] * (*b)[j];
      if (term == 0) continue;
      if (i + j >= product.size()) return {};
      product[i + j] += term;
    }
  }
  return product;
}

// y as a polynomial in x.
std::optional<Cubic> AsCubic(Expr y, Expr x, int depth = kDeepestCubic) {
  if (y == x) return Cubic{0, 1};
  if (depth == 0) return {};
  const auto of = [&](Expr operand) { return AsCubic(operand, x, depth - 1); };
  if (const Affine affine = AsAffine(y); affine.x != y) {
    auto cubic = Multiply(of(affine.x), Cubic{affine.scale});
    if (cubic) (*cubic)[0] += affine.shift;
    return cubic;
  }
  if (const Expr root = ArgumentOf(UnaryKind::kSquare, y)) return Multiply(of(root), of(root));
  if (const auto factors = OperandsOf(BinaryKind::kMul, y)) {
    return Multiply(of((*factors)[0]), of((*factors)[1]));
  }
  const auto terms = OperandsOf(BinaryKind::kAdd, y);
  auto sum = terms ? of((*terms)[0]) : std::nullopt;
  const auto other = sum ? of((*terms)[1]) : std::nullopt;
  if (!other) return {};
  for (size_t i = 0; i < sum->size(); ++i) (*sum)[i] += (*other)[i];
  return sum;
}

bool IsFinite(const UnaryFn& fn) { return std::isfinite(fn.alpha()) && std::isfinite(fn.beta()); }

// x * gate = factor * fn(x)
struct Activation {
  UnaryFn fn;
  float factor;
};

std::optional<Activation> MatchLinearGate(const UnaryFn& fn, float slope, float offset) {
  switch (fn.kind()) {
    case UnaryKind::kSigmoid:
      if (offset != 0) return {};
      return Activation{Fn(UnaryKind::kSwish, slope), 1};
    case UnaryKind::kHardSigmoid:
      return Activation{
          Fn(UnaryKind::kHardSwish, fn.alpha() * slope, fn.alpha() * offset + fn.beta()), 1};
    case UnaryKind::kClip:
      if (fn.alpha() != 0 || fn.beta() <= 0 || !std::isnormal(fn.beta())) return {};
      return Activation{Fn(UnaryKind::kHardSwish, slope / fn.beta(), offset / fn.beta()),
                        fn.beta()};
    default:
      return {};
  }
}

std::optional<Activation> MatchGate(Expr gate, Expr x) {
  const Affine outer = AsAffine(gate);
  const auto call = Match(outer.x, Op::kUnary);
  if (!call) return {};
  const UnaryFn& fn = call->attrs<UnaryAttrs>().fn;
  const bool tanh = fn.kind() == UnaryKind::kTanh;
  if (tanh && outer.shift == 0 && ArgumentOf(UnaryKind::kSoftplus, call->input()) == x) {
    return Activation{Fn(UnaryKind::kMish), outer.scale};
  }
  const auto cubic = AsCubic(call->input(), x);
  if (!cubic || (*cubic)[2] != 0) return {};
  const auto [offset, slope, square, cube] = *cubic;

  // Both forms of GELU have the gate (1 + f(...)) / 2 for an odd f, so two signs may cancel.
  const double sign = std::copysign(1, slope);
  if (offset == 0 && outer.shift != 0 && Near(outer.scale * sign, outer.shift)) {
    if (fn.kind() == UnaryKind::kErf && cube == 0 && Near(slope * sign, 1 / std::numbers::sqrt2)) {
      return Activation{Fn(UnaryKind::kGelu), 2 * outer.shift};
    }
    if (tanh && Near(slope * sign, kGeluLinear) && Near(cube * sign, kGeluCubic)) {
      return Activation{Fn(UnaryKind::kGeluTanh), 2 * outer.shift};
    }
  }
  if (outer.shift != 0 || cube != 0) return {};
  auto activation = MatchLinearGate(fn, static_cast<float>(slope), static_cast<float>(offset));
  if (activation) activation->factor *= outer.scale;
  return activation;
}

Expr Gated(const Site& site) {
  if (!OperandsOf(BinaryKind::kMul, site.result) || site.result.type() != DType::kF32) return {};
  for (size_t i = 0; i < 2; ++i) {
    for (const Affine& value : {Affine{site.input(i)}, AsAffine(site.input(i))}) {
      const auto found = value.shift == 0 ? MatchGate(site.input(1 - i), value.x) : std::nullopt;
      if (!found || !IsFinite(found->fn) || !std::isnormal(found->factor * value.scale)) continue;
      if (site.exact && found->fn.kind() == UnaryKind::kHardSwish) continue;
      const Expr y = Apply(found->fn.kind(), value.x, found->fn.alpha(), found->fn.beta());
      return Emit({y, found->factor * value.scale});
    }
  }
  return {};
}

// max(x, alpha * x)
Expr LeakyRelu(const Site& site) {
  if (!OperandsOf(BinaryKind::kMax, site.result)) return {};
  for (size_t i = 0; i < 2; ++i) {
    const Affine leak = AsAffine(site.input(1 - i));
    if (leak.x == site.input(i) && leak.shift == 0 && leak.scale > 0 && leak.scale < 1) {
      return Apply(UnaryKind::kLeakyRelu, leak.x, leak.scale);
    }
  }
  return {};
}

// A clipped line that is then scaled to the range from 0 to 1, if it does not have it already.
Expr HardSigmoid(const Site& site) {
  const Affine outer = AsAffine(site.result);
  const Expr line = ArgumentOf(UnaryKind::kClip, outer.x);
  if (!line || site.exact) return {};
  const UnaryFn clip = Match(outer.x, Op::kUnary)->attrs<UnaryAttrs>().fn;
  const Affine inner = AsAffine(line);
  const float low = outer.scale * clip.alpha() + outer.shift;
  const float high = outer.scale * clip.beta() + outer.shift;
  if (outer.scale <= 0 || low != 0 || !Near(high, 1)) return {};
  // A line that has other uses may be the x of a hard-swish.
  const Affine used = site.UsedOnce(line) ? inner : Affine{line};
  if (used.x == line && outer.x == site.result) return {};  // A bare clip is cheaper.
  const UnaryFn fn =
      Fn(UnaryKind::kHardSigmoid, outer.scale * used.scale, outer.scale * used.shift + outer.shift);
  return IsFinite(fn) ? Apply(fn.kind(), used.x, fn.alpha(), fn.beta()) : Expr();
}

// The x of y = 1 + exp(x).
Expr ExponentOfOnePlusExp(Expr y) {
  const Affine sum = AsAffine(y);
  return sum.scale == 1 && sum.shift == 1 ? ArgumentOf(UnaryKind::kExp, sum.x) : Expr();
}

Expr Softplus(const Site& site) {
  const Expr x = ExponentOfOnePlusExp(ArgumentOf(UnaryKind::kLog, site.result));
  return x ? Apply(UnaryKind::kSoftplus, x) : Expr();
}

Expr Sigmoid(const Site& site) {
  const Affine exponent =
      AsAffine(ExponentOfOnePlusExp(ArgumentOf(UnaryKind::kReciprocal, site.result)));
  if (!exponent.x) return {};
  return Apply(UnaryKind::kSigmoid, Emit({exponent.x, -exponent.scale, -exponent.shift}));
}

// x / (1 + exp(-alpha * x))
Expr SwishAsQuotient(const Site& site) {
  if (!OperandsOf(BinaryKind::kDiv, site.result)) return {};
  const Affine exponent = AsAffine(ExponentOfOnePlusExp(site.input(1)));
  if (exponent.x != site.input(0) || exponent.shift != 0) return {};
  return Apply(UnaryKind::kSwish, exponent.x, -exponent.scale);
}

constexpr Rule kRules[] = {
    {Op::kBinary, Gated},      {Op::kBinary, LeakyRelu}, {Op::kBinary, SwishAsQuotient},
    {Op::kUnary, HardSigmoid}, {Op::kUnary, Softplus},   {Op::kUnary, Sigmoid},
};

}  // namespace

void RecognizeActivations(Graph& graph) { Rewrite(graph, kRules); }

}  // namespace skiff::passes
