#include "lite/operators/requantise.h"

#include <cmath>

#include "lite/operators/quantised.h"
#include "lite/operators/unary.h"

namespace skiff {
namespace {

constexpr int kFactorBits = 21;
constexpr double kSoftmaxUnit = 1 << 24;

double ScaleOf(const Tensor& tensor, int64_t channel = 0) {
  return tensor.quantisation->scale(channel);
}

int32_t QuantiseFor(const Tensor& tensor, float real) {
  const Quantisation& grid = *tensor.quantisation;
  return QuantiseValue(real, grid.scale(), grid.zero_point(), RangeOf(tensor.type));
}

int32_t Nearest(double real) { return static_cast<int32_t>(std::lround(real)); }

}  // namespace

Multiplier MakeMultiplier(double real) {
  int exponent = 0;
  const double fraction = std::frexp(std::min(real, 512.0), &exponent);
  Multiplier multiplier = {Nearest(std::ldexp(fraction, kMantissaBits)), exponent + kFractionBits};
  if (multiplier.mantissa == 1 << kMantissaBits) {
    multiplier = {multiplier.mantissa / 2, multiplier.shift + 1};
  }
  return multiplier.shift < -31 ? Multiplier{0, 0} : multiplier;
}

OutputRange OutputRangeOf(const Operation& op) {
  const int32_t zero_point = op.out().quantisation->zero_point();
  const UnaryFn clip = FusedActivation(op.node->attributes);
  if (IsIdentity(clip)) return {zero_point, INT8_MIN, INT8_MAX};
  const int32_t high = QuantiseFor(op.out(), clip.beta());
  return {zero_point, std::min(QuantiseFor(op.out(), clip.alpha()), high), high};
}

std::vector<Multiplier> ProductMultipliers(const Operation& op) {
  std::vector<Multiplier> multipliers(op.out().channels());
  for (int64_t o = 0; o < std::ssize(multipliers); ++o) {
    multipliers[o] = MakeMultiplier(ScaleOf(op.in(0)) * ScaleOf(op.in(1), o) / ScaleOf(op.out()));
  }
  return multipliers;
}

std::vector<float> ProductScales(const Operation& op) {
  std::vector<float> scales(op.out().channels());
  for (int64_t o = 0; o < std::ssize(scales); ++o) {
    scales[o] = static_cast<float>(ScaleOf(op.in(0)) * ScaleOf(op.in(1), o));
  }
  return scales;
}

SumRule SumRuleOf(const Operation& op) {
  const double a = ScaleOf(op.in(0)) / ScaleOf(op.out());
  const double b = ScaleOf(op.in(1)) / ScaleOf(op.out());
  // Denormal scales may read as zero, which has no exponent.
  const int shift = std::min(kFactorBits - 1 - std::ilogb(std::max({a, b, 0x1p-30})), 30);
  const int32_t a_factor = Nearest(std::ldexp(a, shift));
  const int32_t b_factor =
      Nearest(std::ldexp(op.attrs<BinaryAttrs>().kind == BinaryKind::kSub ? -b : b, shift));
  const int32_t zeros = a_factor * op.in(0).quantisation->zero_point() +
                        b_factor * op.in(1).quantisation->zero_point();
  return {a_factor, b_factor, (1 << (shift - 1)) - zeros, shift};
}

Multiplier MulMultiplier(const Operation& op) {
  return MakeMultiplier(ScaleOf(op.in(0)) * ScaleOf(op.in(1)) / ScaleOf(op.out()));
}

Multiplier AverageMultiplier(const Operation& op, int64_t divisor) {
  Require(divisor <= INT32_MAX / UINT8_MAX, "a sum of ", divisor, " int8 values overflows 32 bits");
  const auto count = static_cast<double>(std::max<int64_t>(divisor, 1));
  return MakeMultiplier(ScaleOf(op.in()) / ScaleOf(op.out()) / count);
}

int32_t ResizeWeight(float weight) { return Nearest(weight * kResizeUnit); }

std::array<int8_t, 256> LookupTable(const Operation& op) {
  const UnaryFn fn = op.op() == Op::kUnary ? op.attrs<UnaryAttrs>().fn : UnaryFn();
  const Quantisation& grid = *op.in().quantisation;
  const auto [low, high] = RangeOf(op.in().type);
  std::array<int8_t, 256> table = {};
  for (int32_t x = low; x <= high; ++x) {
    const float y = ApplyUnary(fn, DequantiseValue(x, grid.scale(), grid.zero_point()));
    table[static_cast<uint8_t>(x)] = static_cast<int8_t>(QuantiseFor(op.out(), y));
  }
  return table;
}

std::array<int32_t, 256> SoftmaxTable(const Operation& op) {
  std::array<int32_t, 256> table = {};
  for (int gap = 0; gap < std::ssize(table); ++gap) {
    table[gap] = Nearest(kSoftmaxUnit * std::exp(-gap * ScaleOf(op.in())));
  }
  return table;
}

Multiplier SoftmaxMultiplier(const Operation& op, int64_t sum) {
  return MakeMultiplier(1 / (static_cast<double>(sum) * ScaleOf(op.out())));
}

}  // namespace skiff
