#include <algorithm>

#include "lite/model/weight_layout.h"
#include "lite/optimizer/passes.h"
#include "lite/optimizer/rewriter.h"

namespace skiff::passes {
namespace {

// Each layer gets its own copy of the weights, and many may share them.
constexpr int64_t kMostWeights = 1 << 16;

// When the taps of a transposed convolution do not overlap, each input pixel becomes one block of
// output pixels. A pointwise convolution computes the whole block, and a copy spreads it out.
std::vector<Expr> BlocksAsChannels(const Call& call) {
  const auto& attrs = call.attrs<ConvTransposeAttrs>();
  const Expr weights = call.input(kWeights);
  const auto abuts = [](const WindowAxis& axis) {
    return axis.size() == axis.stride() && axis.dilation() == 1 && axis.pad_before() == 0 &&
           axis.pad_after() == 0;
  };
  if (attrs.window.size() != 2 || attrs.groups != 1 || !std::ranges::all_of(attrs.window, abuts) ||
      !weights.constant() || weights.value().quantisation != nullptr ||
      weights.shape().elements() == 0 || weights.shape().elements() > kMostWeights ||
      2 * weights.extent(0) > kPanelWidth) {
    return {};
  }
  const Shape filter = weights.shape();
  const Shape image = call.input().shape();
  const Expr rows = ops::ReshapeTo(ops::Permute(weights, {1, 2, 0, 3}),
                                   ops::Ints{filter.Product(0, 3), 1, 1, filter[3]});
  const Expr bias = call.input(kBias)
                        ? ops::Tile(call.input(kBias), call.builder->Ints({filter.Product(1, 3)}))
                        : Expr();
  const WindowAxis one = {1, 1, 1, 0, 0};
  call.builder->SetName(call.name);
  const Expr blocks = call.builder->Add(
      ConvAttrs{.window = {one, one}, .activation = attrs.activation}, {call.input(), rows, bias});
  const Expr split = ops::ReshapeTo(
      blocks, ops::Ints{image[0], image[1], image[2], filter[1], filter[2] * filter[0]});
  const Expr extents = ops::Concatenate(
      {ops::ExtentOf(blocks, 0), ops::ExtentOf(blocks, 1) * static_cast<double>(filter[1]),
       ops::ExtentOf(blocks, 2) * static_cast<double>(filter[2]), call.builder->Ints({filter[0]})},
      0);
  return {ops::ReshapeTo(ops::Permute(split, {0, 1, 3, 2, 4}), extents)};
}

}  // namespace

void WidenLayers(Graph& graph) {
  // A rule would see the old node added, and then keep it alive for the sake of its extents.
  Rewrite(graph, {}, [](size_t /*index*/, const Node& node, const Call& call) {
    return node.is<ConvTransposeAttrs>() ? BlocksAsChannels(call) : std::vector<Expr>();
  });
}

}  // namespace skiff::passes
