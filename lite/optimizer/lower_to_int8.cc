// A Cast away from int8 sinks below the ops that only pick elements, until a product takes it in.
// A Cast to int8 then climbs through those and through clips, and becomes the output of the op that
// computed the values. Both moves are exact, since rounding keeps the order of numbers.
#include <algorithm>

#include "lite/operators/quantised.h"
#include "lite/operators/requantise.h"
#include "lite/optimizer/int8_product.h"
#include "lite/optimizer/passes.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

// Bounds the recursion.
constexpr int kMostClimbedNodes = 64;

Expr CastOnto(Expr x, DType type, SharedQuantisation grid) {
  return x.builder().Add(CastAttrs{.to = type}, {x}, std::move(grid));
}

// The int8 grid that has the same real values as a uint8 one.
SharedQuantisation Signed(const Quantisation& grid) {
  return Share({grid.scales, {grid.zero_point() + INT8_MIN}});
}

bool IsQuantised(Expr x, DType type) { return x.type() == type && x.quantised(); }

// The int8 value of which `y` is a float32 or uint8 copy; absent if there is none.
Expr Int8Behind(Expr y) {
  const auto cast = Match(y, Op::kCast);
  if (!cast || cast->attrs<CastAttrs>().raw || !IsQuantised(cast->input(), DType::kI8)) return {};
  const bool shifted =
      IsQuantised(y, DType::kU8) && *Signed(*y.quantisation()) == *cast->input().quantisation();
  return shifted || y.type() == DType::kF32 ? cast->input() : Expr();
}

Expr AsInt8(Expr x) { return x.constant() ? Int8Constant(x) : Int8Behind(x); }

bool Picks(const Call& call) {
  return MovesElements(call.op()) || (KeepsGrid(call.attributes) && HasInt8Form(call.attributes));
}

// The inputs of such an op that its elements come from. A Pad's fill is not among them.
std::span<Expr> PickedFrom(Call& call) {
  return std::span(call.inputs).first(call.op() == Op::kConcat ? call.inputs.size() : 1);
}

bool Fills(const Call& call) {
  return call.op() == Op::kPad && call.attrs<PadAttrs>().border == Border::kConstant;
}

Expr EmitPick(Call call, const SharedQuantisation& grid) {
  if (Fills(call)) {
    const Expr fill = call.input(2) ? call.input(2) : call.builder->Scalar(0);
    call.SetInput(2, CastOnto(fill, DType::kI8, grid));
  }
  call.quantisation = grid;
  return call.Emit();
}

Expr SinkCast(const Site& site) {
  if (!Picks(site) || (site.result.type() != DType::kF32 && !site.result.quantised())) return {};
  if (Fills(site) && site.input(2) && UniformValue(site.input(2)) != 0.0f) return {};
  Call call = site;
  for (Expr& x : PickedFrom(call)) {
    x = Int8Behind(x);
    if (!x || *x.quantisation() != *call.input().quantisation()) return {};
  }
  const Expr picked = EmitPick(call, call.input().quantisation());
  return CastOnto(picked, site.result.type(), site.result.quantisation());
}

Expr ReadInt8(const Site& site) {
  const Expr x = site.input().type() == DType::kF32 ? Int8Behind(site.input()) : Expr();
  return x && site.MayCopy(site.input(kWeights)) ? WithInt8Operands(site, x) : Expr();
}

Expr DequantiseFromInt8(const Site& site) {
  const Expr x = site.input();
  if (site.attrs<CastAttrs>().raw || !IsQuantised(x, DType::kU8)) return {};
  if (site.result.type() != DType::kF32) return {};
  const Expr behind = Int8Behind(x);
  return site.EmitOn(behind ? behind : CastOnto(x, DType::kI8, Signed(*x.quantisation())));
}

// Computes float32 values, clipped and rounded to one int8 grid, without the float32 step.
class Climb {
 public:
  Climb(const Site& site, SharedQuantisation grid) : site_(site), grid_(std::move(grid)) {}

  // Absent if `y` has to be computed in float32.
  Expr From(Expr y) const {
    if (const Expr x = Int8Behind(y)) return Requantised(x);
    const Node* node = site_.builder->Producer(y);
    const auto call = node != nullptr ? site_.MatchSole(y, node->op()) : std::nullopt;
    if (!call || depth_ == kMostClimbedNodes) return {};
    if (Picks(*call)) return ThroughPick(*call);
    const auto* unary = call->attributes.AskUnary();
    if (unary != nullptr && unary->fn.kind() == UnaryKind::kClip) {
      return Within(unary->fn).From(call->input());
    }
    const auto* binary = call->attributes.AskBinary();
    if (binary != nullptr &&
        (binary->kind == BinaryKind::kMin || binary->kind == BinaryKind::kMax)) {
      return IntoExtreme(*call);
    }
    return HasInt8Form(call->attributes) ? Into(*call) : Expr();
  }

 private:
  // The climb that also does a clip, which comes before this one's.
  Climb Within(const UnaryFn& clip) const {
    const auto bounded = [&](float bound) { return std::min(std::max(bound, low_), high_); };
    Climb inner = *this;
    inner.low_ = bounded(clip.alpha());
    inner.high_ = bounded(clip.beta());
    ++inner.depth_;
    return inner;
  }

  // The identity if saturation does as much.
  UnaryFn Clip() const {
    const auto level = [&](float real) {
      return QuantiseValue(real, grid_->scale(), grid_->zero_point(), RangeOf(DType::kI8));
    };
    const bool idle = level(low_) == INT8_MIN && level(high_) == INT8_MAX;
    return idle ? UnaryFn() : Fn(UnaryKind::kClip, low_, high_);
  }

  // `x` is int8, or float32 that nothing better could be done for.
  Expr Requantised(Expr x) const {
    if (!x.quantised()) x = CastOnto(x, DType::kI8, grid_);
    if (!IsIdentity(Clip())) return x.builder().Add(UnaryAttrs{.fn = Clip()}, {x}, grid_);
    return *x.quantisation() == *grid_ ? x : CastOnto(x, DType::kI8, grid_);
  }

  Expr ThroughPick(Call call) const {
    const Climb inner = Within(Fn(UnaryKind::kClip, -kInfinity, kInfinity));
    bool gains = false;
    for (Expr& x : PickedFrom(call)) {
      const Expr lowered = inner.From(x);
      gains |= static_cast<bool>(lowered);
      x = lowered ? lowered : Requantised(x);
    }
    if (!gains) return {};
    // A fill has not been clipped yet.
    return Fills(call) ? Requantised(EmitPick(call, grid_)) : EmitPick(call, grid_);
  }

  // min(a, b) = a - relu(a - b) and max(a, b) = a + relu(b - a). Where both have one scale, and the
  // minuend's zero point is not the lower, the rectified difference fits an int8 grid exactly.
  Expr IntoExtreme(Call call) const {
    Expr a = AsInt8(call.input(0));
    Expr b = AsInt8(call.input(1));
    if (!a || !b || !a.quantisation()->per_tensor()) return {};
    if (a.quantisation()->scales != b.quantisation()->scales) return {};
    BinaryKind& kind = call.attributes.AskBinary()->kind;
    const bool least = kind == BinaryKind::kMin;
    const int32_t lead = a.quantisation()->zero_point() - b.quantisation()->zero_point();
    if (least ? lead < 0 : lead > 0) {
      std::swap(a, b);
      std::swap(call.inputs[0], call.inputs[1]);
    }
    const Expr gap =
        a.builder().Add(BinaryAttrs{.kind = BinaryKind::kSub}, {least ? a : b, least ? b : a},
                        Share({a.quantisation()->scales, {INT8_MIN}}));
    kind = least ? BinaryKind::kSub : BinaryKind::kAdd;
    call.SetInput(1, CastOnto(gap, DType::kF32, nullptr));
    return Into(call);
  }

  Expr Into(Call call) const {
    UnaryFn* activation = ActivationOf(call);
    if (activation != nullptr) {
      if (!IsIdentity(*activation) && activation->kind() != UnaryKind::kClip) return {};
      *activation = (IsIdentity(*activation) ? *this : Within(*activation)).Clip();
    }
    if (call.op() == Op::kConv || call.op() == Op::kMatMul) {
      return call.input().quantised() ? WithInt8Output(call, grid_) : Expr();
    }
    for (Expr& x : std::span(call.inputs).first(call.op() == Op::kBinary ? 2 : 1)) {
      x = AsInt8(x);
      if (!x || !x.quantisation()->per_tensor()) return {};
      const bool sums =
          call.op() == Op::kBinary && call.attrs<BinaryAttrs>().kind != BinaryKind::kMul;
      if (sums && x.quantisation()->scale() > kLargestSumRatio * grid_->scale()) return {};
    }
    call.quantisation = grid_;
    return activation != nullptr ? call.Emit() : Requantised(call.Emit());
  }

  const Site& site_;
  SharedQuantisation grid_;
  float low_ = -kInfinity;
  float high_ = kInfinity;
  int depth_ = 0;
};

Expr QuantiseToInt8(const Site& site) {
  const bool is_unsigned = IsQuantised(site.result, DType::kU8);
  if (site.input().type() != DType::kF32 || site.attrs<CastAttrs>().raw) return {};
  if (!is_unsigned && !IsQuantised(site.result, DType::kI8)) return {};
  const SharedQuantisation grid = is_unsigned ? Signed(*site.quantisation) : site.quantisation;
  const Expr lowered = Climb(site, grid).From(site.input());
  if (!is_unsigned) return lowered;
  return site.EmitOn(lowered ? lowered : CastOnto(site.input(), DType::kI8, grid));
}

constexpr Rule kRules[] = {
    {Op::kCast, QuantiseToInt8}, {Op::kCast, DequantiseFromInt8}, {Op::kConv, ReadInt8},
    {Op::kMatMul, ReadInt8},     {Op::kReshape, SinkCast},        {Op::kTranspose, SinkCast},
    {Op::kSlice, SinkCast},      {Op::kConcat, SinkCast},         {Op::kPad, SinkCast},
    {Op::kExpand, SinkCast},     {Op::kGather, SinkCast},         {Op::kPool, SinkCast},
    {Op::kReduce, SinkCast},     {Op::kResize, SinkCast},
};

}  // namespace

void LowerToInt8(Graph& graph) {
  const auto rounded = [](const Value& value) { return value.quantised(); };
  if (std::ranges::none_of(graph.values, rounded)) return;
  Rewrite(graph, kRules);
  SimplifyWindows(graph);  // No rounding point lies between a Pad and its Conv any more.
}

}  // namespace skiff::passes
