#include "tests/fuzz/optimized/tweaks.h"

#include <cfloat>
#include <cmath>

namespace skiff::fuzz {

void Tweaker::Tweak(int64_t& number) {
  if (Chance(3)) {
    number = Between(-2, 9);
  } else if (Chance()) {
    number = std::clamp<int64_t>(number, INT32_MIN, INT32_MAX) + Between(-3, 3);
  } else if (Chance(8)) {
    number = OneOf<int64_t>({INT64_MIN, -INT64_MAX, kUnknown, kUnknown / 2, INT64_MAX});
  } else {
    const int64_t power = int64_t{1} << Between(3, OneOf({8, 17, 33, 62}));
    number = (power + Between(-1, 1)) * (Chance(4) ? -1 : 1);
  }
}

void Tweaker::Tweak(float& number) {
  if (Chance(4)) {
    number = OneOf({0.0f, -0.0f, NAN, kInfinity, -kInfinity, FLT_MAX, -FLT_MAX, FLT_TRUE_MIN});
  } else {
    const int widest = OneOf({3, 12, 120});
    number = std::ldexp(static_cast<float>(Between(-8, 32)) / 8, Between(-widest, widest));
  }
}

void Tweaker::Tweak(UnaryFn& fn) {
  UnaryKind kind = fn.kind();
  float alpha = fn.alpha();
  float beta = fn.beta();
  TweakOne(kind, kind, alpha, beta);
  fn = {kind, alpha, beta};
}

void Tweaker::Tweak(WindowAxis& axis) {
  int size = axis.size();
  int stride = axis.stride();
  int dilation = axis.dilation();
  int before = axis.pad_before();
  int after = axis.pad_after();
  TweakOne(size, stride, dilation, before, after);
  // A wide window needs pads to fit, and wide pads need a stride to give few outputs.
  if (Chance(4)) before = after = std::max({size, stride, dilation, before, after});
  if (Chance(4)) stride = std::max({stride, before, after});
  axis = {size, stride, dilation, before, after};
}

void Tweaker::Tweak(Extent& extent) {
  int32_t input = extent.input();
  int64_t value = extent.value();
  TweakOne(input, value);
  extent = {input, value};
}

void Tweaker::Tweak(OpUnion& attributes) {
  if (auto* a = attributes.AskUnary()) TweakOne(a->fn);
  if (auto* a = attributes.AskBinary()) TweakOne(a->kind, a->activation);
  if (auto* a = attributes.AskCast()) TweakOne(a->to, a->raw);
  if (auto* a = attributes.AskConv()) {
    TweakOne(a->window, a->window, a->window, a->padding, a->groups, a->activation);
  }
  if (auto* a = attributes.AskConvTranspose()) {
    TweakOne(a->window, a->window, a->window, a->groups, a->activation);
  }
  if (auto* a = attributes.AskMatMul()) TweakOne(a->transpose_b, a->activation);
  if (auto* a = attributes.AskPool()) {
    TweakOne(a->window, a->window, a->window, a->kind, a->padding, a->ceil_mode, a->adaptive);
  }
  if (auto* a = attributes.AskResize()) {
    TweakOne(a->axes, a->interpolation, a->coordinates, a->rounding, a->cubic_a, a->exclude_outside,
             a->antialias, a->extrapolation);
  }
  if (auto* a = attributes.AskGridSample()) TweakOne(a->interpolation, a->border, a->align_corners);
  if (auto* a = attributes.AskRoiAlign()) {
    TweakOne(a->height, a->width, a->sampling_ratio, a->spatial_scale, a->aligned, a->take_max);
  }
  if (auto* a = attributes.AskRnn()) {
    TweakOne(a->cell, a->reverse, a->activations, a->linear_before_reset, a->clip, a->cell_clip);
  }
  if (auto* a = attributes.AskReduce()) TweakOne(a->kind, a->axes);
  if (auto* a = attributes.AskArgReduce()) TweakOne(a->axis, a->smallest, a->last_on_ties);
  if (auto* a = attributes.AskSoftmax()) TweakOne(a->axis, a->log);
  if (auto* a = attributes.AskNorm()) TweakOne(a->axes, a->epsilon, a->rms);
  if (auto* a = attributes.AskTopK()) TweakOne(a->axis, a->smallest);
  if (auto* a = attributes.AskCumSum()) TweakOne(a->axis, a->exclusive, a->reverse);
  if (auto* a = attributes.AskNms()) {
    TweakOne(a->suppression, a->candidates, a->skipped_class, a->eta, a->sigma, a->inclusive);
  }
  if (auto* a = attributes.AskTranspose()) TweakOne(a->perm);
  if (auto* a = attributes.AskSlice()) TweakOne(a->axes);
  if (auto* a = attributes.AskConcat()) TweakOne(a->axis);
  if (auto* a = attributes.AskPad()) TweakOne(a->axes, a->border);
  if (auto* a = attributes.AskGather()) TweakOne(a->indexing, a->axis, a->batch_dims);
  if (auto* a = attributes.AskScatter()) TweakOne(a->indexing, a->axis, a->combine);
  if (auto* a = attributes.AskExtents()) TweakOne(a->items);
  if (auto* a = attributes.AskWhile()) TweakOne(a->carried);
}

}  // namespace skiff::fuzz
