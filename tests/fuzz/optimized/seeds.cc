// Fills the folder that it is given with small optimized files that between them have every op.
#include <algorithm>
#include <cstdio>
#include <map>

#include "lite/builder/ops.h"
#include "lite/conformance/any_case.h"
#include "lite/conformance/narrow_nodes.h"
#include "lite/optimizer/writer.h"
#include "lite/utils/file.h"

namespace skiff {
namespace {

using enum DType;
using Outputs = std::vector<Expr>;

Expr Ramp(GraphBuilder& builder, const Shape& shape) {
  std::vector<float> elements(shape.elements());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = static_cast<float>(i % 7) / 8;
  return builder.Constant(shape, elements);
}

Outputs Branches(GraphBuilder& builder) {
  const Expr x = builder.Input("x", kF32, {kUnknown, 3});
  const Expr flag = builder.Input("flag", kBool, {1});
  const auto inner = [&] {
    return ops::Choose(
        flag,
        [&] {
          return Outputs{ops::Concatenate({x, x}, 0)};
        },
        [&] { return Outputs{x}; });
  };
  return {ops::Choose(flag, inner, [&] { return Outputs{Ramp(builder, {2, 3})}; })[0] + 1};
}

Outputs Loop(GraphBuilder& builder) {
  const Expr x = builder.Input("x", kF32, {kUnknown, 2});
  const Expr start = builder.Input("start", kI64, {1});
  const auto goes_on = [](Expr i) { return ops::Apply(BinaryKind::kLess, i, 4); };
  return ops::Repeat(goes_on(start), {start, x}, [&](const Outputs& carried) {
    const Expr next = carried[0] + 1;
    return Outputs{goes_on(next), next, ops::Concatenate({carried[1], x}, 0), x * 2};
  });
}

Outputs ShapesFromData(GraphBuilder& builder) {
  const Expr x = builder.Input("x", kF32, {kUnknown, 2, kUnknown});
  const Expr found = builder.Add(NonZeroAttrs{}, {x});
  const Expr count = builder.Input("count", kI64, {1});
  const auto bound = [&](double number) { return builder.Scalar(number); };
  return {ops::Iota(ops::ExtentOf(found, 1)), ops::ReshapeTo(x, {x.extent(2), -1}),
          ops::ExpandTo(count, count + 2),
          builder.Add(RangeAttrs{}, {builder.Input("start", kF32, {}), bound(5), bound(0.5)})};
}

Outputs Detections(GraphBuilder& builder) {
  return builder.AddNode(MakeAttributes(NmsAttrs{}),
                         {Ramp(builder, {1, 6, 4}), builder.Input("scores", kF32, {1, 2, 6}),
                          builder.Ints({3}), builder.Scalar(0.5), builder.Scalar(0.1)});
}

Outputs PluginOp(GraphBuilder& builder) {
  CustomAttrs attrs;
  attrs.name = "op";
  attrs.attributes.push_back(std::make_unique<CustomAttributeAttrs>(
      CustomAttributeAttrs{.name = "a", .ints = {1}, .floats = {2}, .bytes = "3"}));
  attrs.outputs.push_back(std::make_unique<CustomOutputAttrs>(CustomOutputAttrs{.shape = {-1}}));
  return {builder.Add(std::move(attrs), {builder.Input("x", kF32, {2})})};
}

// The CPU uses Winograd on, and fuses, only large images and scores.
Outputs Winograd(GraphBuilder& builder) {
  const WindowAxis axis = {3, 1, 1, 1, 1};
  const Expr x = builder.Input("x", kF32, {1, 24, 24, 16});
  return {builder.Add(ConvAttrs{.window = {axis, axis}}, {x, Ramp(builder, {16, 3, 3, 16})})};
}

Outputs ConvChain(GraphBuilder& builder) {
  const WindowAxis first = {2, 1, 1, 1, 0};
  const WindowAxis second = {3, 4, 1, 1, 1};
  const Expr x = builder.Input("x", kF32, {1, 256, 32, 1});
  const Expr wide =
      builder.Add(ConvAttrs{.window = {first, first}}, {x, Ramp(builder, {16, 2, 2, 1})});
  return {builder.Add(ConvAttrs{.window = {second, second}, .groups = 16},
                      {wide, Ramp(builder, {16, 3, 3, 1})})};
}

Outputs Pooled(Expr x) {
  const WindowAxis axis = {3, 4, 1, 1, 1};
  return {x.builder().Add(PoolAttrs{.window = {axis, axis}}, {x})};
}

Outputs ResizeChain(GraphBuilder& builder) {
  const ResizeAttrs resize = {.axes = {1, 2}, .interpolation = Interpolation::kLinear};
  const Expr x = builder.Input("x", kF32, {1, 7, 5, 16});
  return Pooled(builder.Add(resize, {x, builder.Ints({256, 32})}));
}

Outputs TransposedChain(GraphBuilder& builder) {
  const WindowAxis axis = {2, 2, 1, 0, 0};
  const Expr x = builder.Input("x", kF32, {1, 128, 16, 1});
  return Pooled(
      builder.Add(ConvTransposeAttrs{.window = {axis, axis}}, {x, Ramp(builder, {16, 2, 2, 1})}));
}

Outputs Attention(GraphBuilder& builder) {
  const Expr x = builder.Input("x", kF32, {1, 256, 2});
  const Expr scores = builder.Add(MatMulAttrs{.transpose_b = true}, {x, x});
  const Expr masked = scores + builder.Input("mask", kF32, {256});
  return {builder.Add(MatMulAttrs{}, {builder.Add(SoftmaxAttrs{.axis = 2}, {masked}), x})};
}

// Varies what the suite of cases does not: narrow weights and open extents.
void Vary(RandomCase& test, Op op, unsigned seed) {
  Graph& graph = test.model.graph;
  const auto quantised = [](const Value& value) { return value.quantised(); };
  const bool weighted = op == Op::kConv || op == Op::kConvTranspose || op == Op::kRnn;
  if (weighted && seed % 4 < 2 && std::ranges::none_of(graph.values, quantised)) {
    NarrowSubjectWeights(test, seed % 4 == 0 ? kF16 : kI8);
  }
  if (seed % 3 != 0 || graph.inputs.empty()) return;
  if (Shape& shape = graph.values[graph.inputs[0]].shape; shape.rank() > 0) {
    shape[0] = test.model.inputs[0].declared_shape[0] = kUnknown;
  }
}

int64_t ElementsOf(const Graph& graph) {
  int64_t elements = 0;
  for (const Value& value : graph.values) elements += std::max<int64_t>(value.shape.elements(), 0);
  return elements;
}

// The smallest quarter of some random cases.
void WriteCases(const std::string& folder, Op op) {
  const unsigned tries = op == Op::kConv ? 120 : 32;
  std::multimap<int64_t, Model> models;
  for (unsigned seed = 0; seed < tries; ++seed) {
    std::optional<RandomCase> test = MakeAnyCase(op, seed);
    if (!test) continue;
    const int64_t elements = ElementsOf(test->model.graph);
    Vary(*test, op, seed);
    models.emplace(elements, std::move(test->model));
  }
  for (unsigned i = 0; i < tries / 4 && !models.empty(); ++i) {
    const Model model = std::move(models.extract(models.begin()).mapped());
    WriteFileAtomically(Str(folder, "/", op, i), SerializeModel(model).bytes());
  }
}

void WriteSeeds(const std::string& folder) {
  for (const Op op : EnumValuesOp()) {
    if (op != Op::NONE) WriteCases(folder, op);
  }
  int count = 0;
  for (const auto make : {Branches, Loop, ShapesFromData, Detections, PluginOp, Winograd, ConvChain,
                          ResizeChain, TransposedChain, Attention}) {
    GraphBuilder builder;
    const Model model = MakeModel(builder.Finish(make(builder)));
    WriteFileAtomically(Str(folder, "/graph", count++), SerializeModel(model).bytes());
  }
}

}  // namespace
}  // namespace skiff

int main(int count, char** arguments) {
  try {
    skiff::Require(count == 2, "expected a folder");
    skiff::WriteSeeds(arguments[1]);
  } catch (const skiff::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
