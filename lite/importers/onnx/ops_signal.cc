// Fourier transforms and their windows. A transform is a product with its matrix, which suits the
// short frames of audio models.
#include <numbers>

#include "lite/importers/onnx/op_table.h"

namespace skiff::onnx {
namespace {

using ops::Apply;
using ops::ExtentOf;

// The matrix of this length takes 256 MiB.
constexpr int64_t kMaxLength = 4096;

Expr AsFloat64(Expr x) { return ops::CastTo(x, DType::kF64); }
Expr Count(Expr x) { return AsVector(AsInt64(x)); }

// Of `steps` along a circle of `period` steps.
Expr Angles(Expr steps, Expr period) {
  return AsFloat64(steps) * (2 * std::numbers::pi) / AsFloat64(period);
}

// x [..., samples, 1 or 2] -> [..., bins, 2], the first bins of a transform of `length` samples.
// Missing samples are zeros.
Expr Transform(Call& n, Expr x, Expr length, Expr bins, bool inverse) {
  // The check comes before the matrix is made.
  const Expr fits = And(Less(0, length), Not(Less(kMaxLength, length)));
  const std::string reason =
      Str("transform '", n.name(), "' must have 1 to ", kMaxLength, " samples");
  length = Guarded(length, fits, reason);
  bins = Guarded(bins, fits, reason);
  const Expr zero = n.builder().Ints({0});
  x = ops::SliceAxes(x, {-2}, zero, length);
  const Expr samples = ops::Unsqueeze(ops::Iota(length), {1});
  const Expr angles = Angles(Apply(BinaryKind::kMod, samples * ops::Iota(bins), length), length);
  const Expr cos = ops::CastTo(Apply(UnaryKind::kCos, angles), x.type());
  const Expr sin = ops::CastTo(Apply(UnaryKind::kSin, angles) * (inverse ? 1 : -1), x.type());
  const Expr complex = ops::Stack({ops::Stack({cos, sin}, 2), ops::Stack({sin * -1, cos}, 2)}, 1);
  const Expr used = ops::SliceAxes(complex, {0, 1}, n.builder().Ints({0, 0}),
                                   n.builder().Ints({x.extent(-2), x.extent(-1)}));
  const Expr matrix = ops::FlattenAxes(ops::FlattenAxes(used, 2, 4), 0, 2);
  const Expr y = ops::Product(ops::FlattenAxes(x, x.rank() - 2, x.rank()), matrix);
  const Expr leading = ops::SliceAxis(ops::ShapeOf(y), 0, 0, -1);
  return ops::ReshapeTo(y, ops::Concatenate({leading, bins, n.builder().Ints({2})}, 0));
}

// The real signal that half a spectrum stands for. All bins but the two ends count twice.
Expr InverseOfHalf(Call& n, Expr x, Expr length) {
  x = ops::SliceAxes(x, {-2}, n.builder().Ints({0}), length / 2 + 1);
  const Expr bins = ops::Unsqueeze(ops::Iota(ExtentOf(x, -2)), {1});
  const Expr mirrored = And(Less(0, bins), Less(bins * 2, length));
  return ops::SliceAxis(Transform(n, x * (n.Restore(mirrored) + 1), length, length, true), -1, 0,
                        1);
}

Results Dft(Call& n) {
  const bool inverse = n.Flag("inverse");
  const bool onesided = n.Flag("onesided");
  const int axis = n.Optional(2) ? n.In().Axis(ops::ConstantInts(AsScalar(n.In(2)), "the axis")[0])
                                 : n.Axis(n.opset() < 20 ? 1 : -2);
  Require(axis < n.In().rank() - 1, "the last axis holds the real and imaginary parts");
  const Expr x = ops::MoveAxis(n.In(), axis, -2);
  const Expr natural = inverse && onesided ? (ExtentOf(x, -2) - 1) * 2 : ExtentOf(x, -2);
  const Expr length = n.Optional(1) ? Count(n.In(1)) : natural;
  const Expr y = inverse && onesided
                     ? InverseOfHalf(n, x, length)
                     : Transform(n, x, length, onesided ? length / 2 + 1 : length, inverse);
  return ops::MoveAxis(inverse ? y / n.Restore(length) : y, -2, axis);
}

Results Stft(Call& n) {
  // PyTorch leaves off the axis of the parts.
  const Expr signal = n.In().rank() == 2 ? ops::Unsqueeze(n.In(), {2}) : n.In();
  RequireRank(signal, 3, "the signal");
  const Expr step = Count(n.In(1));
  const Expr window = n.Optional(2);
  const Expr length =
      n.Optional(3) ? Count(n.In(3)) : ExtentOf(window ? window : signal, window ? 0 : 1);
  const Expr starts = ops::Iota((ExtentOf(signal, 1) - length) / step + 1) * step;
  Expr frames = ops::Take(signal, ops::Unsqueeze(starts, {1}) + ops::Iota(length), 1);
  if (window) frames = frames * ops::Unsqueeze(window, {1});
  return Transform(n, frames, length, n.Flag("onesided", true) ? length / 2 + 1 : length, false);
}

Expr AsOutputType(Call& n, Expr y) {
  return ops::CastTo(y, SourceType{n.Int("output_datatype", 1)}.computed());
}

// a - b cos(t) + c cos(2 t), over one period.
Results CosineWindow(Call& n, double a, double b, double c) {
  const Expr size = Count(n.In());
  const Expr angles = Angles(ops::Iota(size), n.Flag("periodic", true) ? size : size - 1);
  return AsOutputType(
      n, a - b * Apply(UnaryKind::kCos, angles) + c * Apply(UnaryKind::kCos, angles * 2));
}

Results BlackmanWindow(Call& n) { return CosineWindow(n, 0.42, 0.5, 0.08); }
Results HannWindow(Call& n) { return CosineWindow(n, 0.5, 0.5, 0); }
Results HammingWindow(Call& n) {
  if (n.opset() < 29) return CosineWindow(n, 25.0 / 46, 21.0 / 46, 0);
  return CosineWindow(n, n.Float("alpha", 0.54f), n.Float("beta", 0.46f), 0);
}

// Triangular filters whose corners are bins, evenly spaced on the mel scale.
Results MelWeightMatrix(Call& n) {
  const Expr filters = Count(n.In(0));
  const Expr length = Count(n.In(1));
  const auto mel = [&](size_t input) {
    return Apply(UnaryKind::kLog, AsFloat64(n.In(input)) / 700 + 1);
  };
  const Expr spacing = (mel(4) - mel(3)) / AsFloat64(filters + 2);
  const auto corner = [&](int offset) {
    const Expr hertz =
        (Apply(UnaryKind::kExp, AsFloat64(ops::Iota(filters) + offset) * spacing + mel(3)) - 1) *
        700;
    return Apply(UnaryKind::kFloor, hertz * AsFloat64(length + 1) / AsFloat64(n.In(2)));
  };
  const Expr bins = ops::Unsqueeze(AsFloat64(ops::Iota(length / 2 + 1)), {1});
  const Expr peak = corner(1);
  const Expr foot = ops::Where(Less(bins, peak), corner(0), corner(2));
  const Expr slope = Apply(BinaryKind::kMax, (bins - foot) / (peak - foot), 0);
  return AsOutputType(n, ops::Where(Equal(bins, peak), 1, ops::Where(Equal(foot, peak), 0, slope)));
}

constexpr OpEntry kOps[] = {
    {"BlackmanWindow", BlackmanWindow},   {"DFT", Dft},
    {"HammingWindow", HammingWindow},     {"HannWindow", HannWindow},
    {"MelWeightMatrix", MelWeightMatrix}, {"STFT", Stft},
};

}  // namespace

OpSection SignalOps() { return kOps; }

}  // namespace skiff::onnx
