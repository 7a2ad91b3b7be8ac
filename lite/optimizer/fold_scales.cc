#include <algorithm>
#include <cmath>

#include "lite/optimizer/int8_product.h"
#include "lite/optimizer/passes.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

// Where an absent value stands for 0.
Expr Sum(Expr a, Expr b) { return a && b ? a + b : a ? a : b; }

bool ConstantOrAbsent(Expr x) { return !x || x.constant(); }

// Folding must not overflow, nor turn an infinity into a NaN.
bool FiniteOrAbsent(Expr x) { return !x || IsFiniteConstant(x); }

// The weights as [groups, outputs, taps, inputs], or else as [inputs, outputs].
struct Filter {
  ops::Ints shape, per_output, per_input, depth_axes;
};

Filter FilterOf(const Call& product) {
  const Shape shape = product.input(kWeights).shape();
  if (product.op() == Op::kMatMul && !product.attrs<MatMulAttrs>().transpose_b) {
    return {{shape[0], shape[1]}, {1, shape[1]}, {shape[0], 1}, {0}};
  }
  const int64_t groups = product.op() == Op::kConv ? product.attrs<ConvAttrs>().groups
                         : product.op() == Op::kConvTranspose
                             ? product.attrs<ConvTransposeAttrs>().groups
                             : 1;
  const int64_t outputs = shape[0] / groups;
  return {{groups, outputs, shape.Product(1, shape.rank() - 1), shape.back()},
          {groups, outputs, 1, 1},
          {groups, 1, 1, shape.back()},
          {2, 3}};
}

// The weights in the filter's shape, times per-channel factors laid out as `layout`.
Expr Weighted(const Call& product, Expr factors, const ops::Ints& layout) {
  const Expr laid_out = ops::ReshapeTo(AsChannels(factors, Shape(layout).elements()), layout);
  return ops::ReshapeTo(product.input(kWeights), FilterOf(product).shape) * laid_out;
}

void ScaleWeights(Call& product, Expr factors, const ops::Ints& layout) {
  const Expr shape = ops::ShapeOf(product.input(kWeights));
  product.inputs[kWeights] = ops::ReshapeTo(Weighted(product, factors, layout), shape);
}

// Weights that lie on a grid do so afterwards too, since each output channel can have its own.
void ScaleOutputs(Call& product, Expr factors, int64_t channels) {
  const SharedQuantisation old = product.input(kWeights).quantisation();
  ScaleWeights(product, factors, FilterOf(product).per_output);
  const int axis = product.op() == Op::kMatMul && !product.attrs<MatMulAttrs>().transpose_b ? 1 : 0;
  if (old == nullptr || (!old->per_tensor() && old->axis != axis)) return;
  Quantisation grid = {ops::ConstantFloats(AsChannels(factors, channels), "the scale"),
                       std::vector<int32_t>(channels), channels > 1 ? axis : 0};
  for (int64_t o = 0; o < channels; ++o) {
    const float scale = std::abs(grid.scales[o]) * old->scale(o);
    grid.scales[o] = std::isnormal(scale) ? scale : 1;
  }
  product.inputs[kWeights] = WithGrid(product.input(kWeights), Share(std::move(grid)));
}

bool HasConstantFilter(const Call& product) {
  const Expr weights = product.input(kWeights);
  return weights.constant() && weights.type() == DType::kF32 && weights.shape().elements() > 0 &&
         (product.op() != Op::kMatMul || weights.rank() == 2);
}

Expr IntoProductBefore(const Site& site) {
  auto product = site.MatchSole(site.input(), {Op::kConv, Op::kConvTranspose, Op::kMatMul});
  if (!product || !IsIdentity(*ActivationOf(*product)) || product->input(kResidual)) return {};
  const auto scaling = MatchScaling(site.result);
  if (!scaling || !scaling->PerChannel() || !ConstantOrAbsent(product->input(kBias))) return {};
  const int64_t channels = site.result.extent(-1);
  Expr bias = product->input(kBias);
  if (scaling->scale) {
    // A scalar can be fused instead, which saves a copy of weights that are shared.
    const bool fusable = site.op() == Op::kUnary && !site.UsedOnce(product->input(kWeights));
    if (!HasConstantFilter(*product) || fusable || !site.MayCopy(product->input(kWeights)))
      return {};
    ScaleOutputs(*product, scaling->scale, channels);
    if (!IsFiniteConstant(product->input(kWeights))) return {};
    if (bias) bias = bias * AsChannels(scaling->scale, channels);
  }
  if (scaling->shift) bias = Sum(bias, AsChannels(scaling->shift, channels));
  product->SetInput(kBias, bias);
  return FiniteOrAbsent(bias) ? product->Emit() : Expr();
}

Expr IntoNormBefore(const Site& site) {
  auto norm = site.MatchSole(site.input(), Op::kNorm);
  const auto scaling = norm ? MatchScaling(site.result) : std::nullopt;
  if (!scaling || !ConstantOrAbsent(norm->input(1)) || !ConstantOrAbsent(norm->input(2))) return {};
  // Parameters that vary along different axes would multiply into a large one.
  Shape merged;
  int64_t largest = 1;
  for (const Expr x : {norm->input(1), norm->input(2), scaling->scale, scaling->shift}) {
    if (!x) continue;
    if (!site.MayCopy(x)) return {};
    merged = Broadcast(merged, x.shape());
    largest = std::max(largest, x.shape().elements());
  }
  if (merged.elements() > largest) return {};

  Expr scale = norm->input(1);
  Expr bias = norm->input(2);
  if (scaling->scale) scale = scale ? scale * scaling->scale : scaling->scale;
  if (scaling->scale && bias) bias = bias * scaling->scale;
  norm->SetInput(1, scale);
  norm->SetInput(2, Sum(bias, scaling->shift));
  return FiniteOrAbsent(norm->input(1)) && FiniteOrAbsent(norm->input(2)) ? norm->Emit() : Expr();
}

// Tuned kernels want a norm's scale and bias in one shape, which takes in the last axis.
Expr SpreadNormParameters(const Site& site) {
  constexpr int64_t kMostSpread = 1 << 14;
  if (site.result.rank() == 0 || !ConstantOrAbsent(site.input(1)) ||
      !ConstantOrAbsent(site.input(2)))
    return {};
  Call norm = site;
  if (UniformValue(site.input(1)) == 1.0f && BroadcastsTo(site.input(1), site.input()))
    norm.inputs[1] = {};
  if (UniformValue(site.input(2)) == 0.0f && BroadcastsTo(site.input(2), site.input()))
    norm.inputs[2] = {};
  const std::span parameters = std::span(norm.inputs).subspan(1);
  Shape shape = {site.result.extent(-1)};
  for (const Expr x : parameters) shape = x ? Broadcast(shape, x.shape()) : shape;
  for (Expr& x : parameters) {
    if (x && shape.known() && shape.elements() <= kMostSpread &&
        x.shape().elements() < shape.elements()) {
      x = ops::ExpandTo(x, site.builder->Ints({shape.begin(), shape.end()}));
    }
  }
  return norm.inputs != site.inputs ? norm.Emit() : Expr();
}

// Whether every output reads as many inputs, and no padding.
bool ReadsWholeWindows(const Call& product) {
  if (product.op() != Op::kConv) return product.op() == Op::kMatMul;
  const auto& attrs = product.attrs<ConvAttrs>();
  return std::all_of(attrs.window.begin(), attrs.window.end(), [&](const WindowAxis& axis) {
    return attrs.padding == Padding::kExplicit ? axis.pad_before() == 0 && axis.pad_after() == 0
                                               : axis.size() == 1;
  });
}

Expr IntoProductAfter(const Site& site) {
  if (!site.UsedOnce(site.input()) || !HasConstantFilter(site)) return {};
  const auto scaling = MatchScaling(site.input());
  if (!scaling || !scaling->PerChannel() || !ConstantOrAbsent(site.input(kBias))) return {};
  if (scaling->shift && !(ReadsWholeWindows(site) && site.MayCopy(site.input(kWeights)))) return {};
  if (scaling->scale && !site.UsedOnce(site.input(kWeights))) return {};
  Call product = site;
  const Filter filter = FilterOf(site);
  if (scaling->shift) {
    const Expr terms = Weighted(site, scaling->shift, filter.per_input);
    const Expr sums = ops::ReduceAxes(ReduceKind::kSum, terms, filter.depth_axes, true);
    product.SetInput(kBias, Sum(site.input(kBias), ops::ReshapeTo(sums, ops::Ints{-1})));
  }
  if (scaling->scale) ScaleWeights(product, scaling->scale, filter.per_input);
  const bool finite =
      IsFiniteConstant(product.input(kWeights)) && FiniteOrAbsent(product.input(kBias));
  return finite ? product.EmitOn(scaling->x) : Expr();
}

constexpr Rule kRules[] = {
    {Op::kUnary, IntoProductBefore}, {Op::kBinary, IntoProductBefore},
    {Op::kUnary, IntoNormBefore},    {Op::kBinary, IntoNormBefore},
    {Op::kConv, IntoProductAfter},   {Op::kConvTranspose, IntoProductAfter},
    {Op::kMatMul, IntoProductAfter}, {Op::kNorm, SpreadNormParameters},
};

}  // namespace

void FoldScales(Graph& graph) { Rewrite(graph, kRules); }

}  // namespace skiff::passes
