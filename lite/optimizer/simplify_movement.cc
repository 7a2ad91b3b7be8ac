#include <algorithm>

#include "lite/optimizer/passes.h"
#include "lite/optimizer/permutation.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

// Concats of more inputs stay nested, since merging a long chain of them would take square time.
constexpr size_t kMostMergedParts = 64;

Expr DropIfSameShape(const Site& site) {
  return SurelyEqual(site.input().shape(), site.result.shape()) ? site.input() : Expr();
}

// An empty tensor does not tell what -1 stands for, and nor may the source of a merged Reshape.
Expr ResolveFreeExtent(const Site& site) {
  auto target = site.input(1).TrackedInts();
  if (!target || site.input().shape().known() || std::ranges::count(*target, kUnknown) > 0)
    return {};
  const auto free = std::ranges::find(*target, -1);
  if (free == target->end()) return {};
  *free = site.result.extent(free - target->begin());
  return IsKnown(*free) ? ops::ReshapeTo(site.input(), *target) : Expr();
}

Expr DropWholeSlice(const Site& site) {
  const auto steps = IntsOf(site.input(3));
  const auto forward = [](int64_t step) { return step > 0; };
  return steps && std::all_of(steps->begin(), steps->end(), forward) ? DropIfSameShape(site)
                                                                     : Expr();
}

Expr DropEmptyPad(const Site& site) {
  const auto pads = IntsOf(site.input(1));
  return pads && *pads == ops::Ints(pads->size(), 0) ? site.input() : Expr();
}

Expr DropUnitResize(const Site& site) {
  const Coordinates coordinates = site.attrs<ResizeAttrs>().coordinates;
  if (coordinates == Coordinates::kHalfPixelShifted || coordinates == Coordinates::kCropAndResize) {
    return {};
  }
  return !site.input(2) || UniformValue(site.input(2)) == 1.0f ? DropIfSameShape(site) : Expr();
}

bool HoldsEveryValueOf(DType wide, DType narrow) {
  if (narrow == DType::kBool) return true;
  if (SizeOf(wide) <= SizeOf(narrow)) return false;
  const auto is_signed = [](DType type) {
    return VisitType(type, [](auto zero) { return std::is_signed_v<decltype(zero)>; });
  };
  return IsFloat(wide) || (IsInteger(narrow) && (is_signed(wide) || !is_signed(narrow)));
}

Expr DropCast(const Site& site) {
  const Expr x = site.input();
  if (x.quantised() || site.result.quantised()) return {};
  if (x.type() == site.result.type()) return x;
  const auto inner = Match(x, Op::kCast);
  const bool undone =
      inner && !inner->input().quantised() && inner->input().type() == site.result.type();
  return undone && HoldsEveryValueOf(x.type(), site.result.type()) ? inner->input() : Expr();
}

Expr MergeTransposes(const Site& site) {
  const Perm& perm = site.attrs<TransposeAttrs>().perm;
  const bool merges =
      Match(site.input(), Op::kTranspose) || std::is_sorted(perm.begin(), perm.end());
  return merges ? Transposed(site.input(), perm) : Expr();
}

Expr MergeSlices(const Site& site) {
  auto merged = site.MatchSole(site.input(), Op::kSlice);
  if (!merged) return {};
  std::vector<int32_t>& axes = merged->attrs<SliceAttrs>().axes;
  for (const int32_t axis : site.attrs<SliceAttrs>().axes) {
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) return {};
    axes.push_back(axis);
  }
  for (size_t i = 1; i < site.inputs.size(); ++i) {
    merged->inputs[i] = ops::Concatenate({merged->input(i), site.input(i)}, 0);
  }
  return merged->Emit();
}

Expr MergeConcats(const Site& site) {
  const int axis = site.attrs<ConcatAttrs>().axis;
  Call merged = site;
  merged.inputs.clear();
  for (const Expr part : site.inputs) {
    const auto inner = site.MatchSole(part, Op::kConcat);
    if (inner && inner->attrs<ConcatAttrs>().axis == axis &&
        inner->inputs.size() < kMostMergedParts) {
      merged.inputs.insert(merged.inputs.end(), inner->inputs.begin(), inner->inputs.end());
    } else if (part.extent(axis) != 0) {
      merged.inputs.push_back(part);
    }
  }
  if (merged.inputs.size() == 1) return merged.input();
  return merged.inputs.empty() || merged.inputs == site.inputs ? Expr() : merged.Emit();
}

// An elementwise op broadcasts by itself.
Expr SkipExpand(const Site& site) {
  for (size_t i = 0; i < site.inputs.size(); ++i) {
    const auto expand = Match(site.input(i), Op::kExpand);
    if (!expand) continue;
    Call call = site;
    call.inputs[i] = expand->input();
    Shape shape;
    for (const Expr x : call.inputs) shape = Broadcast(shape, x.shape());
    if (SurelyEqual(shape, site.result.shape())) return call.Emit();
  }
  return {};
}

constexpr Rule kRules[] = {
    {Op::kReshape, DropIfSameShape}, {Op::kReshape, ResolveFreeExtent},
    {Op::kReshape, MergeReshapes},   {Op::kTranspose, MergeTransposes},
    {Op::kExpand, DropIfSameShape},  {Op::kReduce, DropIfSameShape},
    {Op::kSlice, DropWholeSlice},    {Op::kSlice, MergeSlices},
    {Op::kPad, DropEmptyPad},        {Op::kResize, DropUnitResize},
    {Op::kCast, DropCast},           {Op::kConcat, MergeConcats},
    {Op::kBinary, SkipExpand},       {Op::kSelect, SkipExpand},
};

}  // namespace

void SimplifyMovement(Graph& graph) { Rewrite(graph, kRules); }

}  // namespace skiff::passes
