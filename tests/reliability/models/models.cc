#include "tests/reliability/models/models.h"

#include "lite/builder/ops.h"
#include "lite/conformance/samples.h"
#include "lite/optimizer/writer.h"
#include "lite/utils/text.h"

namespace skiff {
namespace {

using Exprs = std::vector<Expr>;

constexpr int kChannels = 8;

std::string FileOf(const std::function<Expr(Expr)>& body) {
  GraphBuilder builder;
  const Expr y = body(builder.Input("x", DType::kF32, {1, kUnknown, kUnknown, kChannels}));
  return std::string(AsText(SerializeModel(MakeModel(builder.Finish({y}))).bytes()));
}

// In int8 if x is.
Expr Convolve(Expr x, int size, int groups = 1) {
  GraphBuilder& builder = x.builder();
  std::mt19937 random(size + groups);
  const Shape shape = {kChannels, size, size, kChannels / groups};
  Expr weights = builder.Constant(shape, RandomFloats(shape.elements(), random));
  if (x.quantised()) {
    weights = builder.Add(CastAttrs{.to = DType::kI8}, {weights}, Share({{1 / 127.0f}, {0}}));
  }
  const WindowAxis axis(size, 1, 1, size / 2, size / 2);
  return builder.Add(ConvAttrs{.window = {axis, axis}, .groups = groups}, {x, weights},
                     x.quantisation());
}

Expr Network(Expr x) {
  GraphBuilder& builder = x.builder();
  const WindowAxis axis(3, 2, 1, 1, 1);
  const Expr pooled = builder.Add(PoolAttrs{.kind = PoolKind::kMax, .window = {axis, axis}},
                                  {Convolve(Convolve(x, 3), 3, kChannels)}, x.quantisation());
  const Expr resized =
      builder.Add(ResizeAttrs{.axes = {1, 2}, .interpolation = Interpolation::kLinear},
                  {pooled, builder.Ints({x.extent(1), x.extent(2)})}, x.quantisation());
  return ops::Concatenate({Convolve(resized, 1), x}, 3);
}

Expr Int8Network(Expr x) {
  GraphBuilder& builder = x.builder();
  const Expr steps = builder.Add(CastAttrs{.to = DType::kI8}, {x}, Share({{0.0625f}, {3}}));
  return builder.Add(CastAttrs{.to = DType::kF32}, {Network(steps)});
}

Expr IsLess(ops::Operand a, ops::Operand b) { return ops::Apply(BinaryKind::kLess, a, b); }

Expr ControlFlow(Expr x) {
  const Expr count = x.builder().Scalar(2);
  const Expr stack = ops::Repeat(IsLess(0, count), {count, x}, [](const Exprs& carried) {
    const Expr next = ops::Choose(
        IsLess(1, carried[0]), [&] { return Exprs{Convolve(carried[1], 1)}; },
        [&] { return Exprs{carried[1] - 1}; })[0];
    return Exprs{IsLess(1, carried[0]), carried[0] - 1, next, next};
  })[2];
  const Expr all = ops::ReshapeTo(stack, ops::Ints{-1});
  const Expr positive = x.builder().Add(NonZeroAttrs{}, {IsLess(0, all)});
  return ops::Take(all, ops::ReshapeTo(positive, ops::Ints{-1}), 0);
}

}  // namespace

std::vector<Sample> Samples() {
  return {{"float", FileOf(Network)},
          {"int8", FileOf(Int8Network)},
          {"control_flow", FileOf(ControlFlow)}};
}

std::string EndlessLoop(bool stacks) {
  return FileOf([&](Expr x) {
    const Expr tall = IsLess(1, ops::ExtentOf(x, 1));
    return ops::Repeat(tall, {x},
                       [&](const Exprs& carried) {
                         Exprs results = {tall, carried[0] * 2};
                         if (stacks) results.push_back(carried[0]);
                         return results;
                       })
        .front();
  });
}

Predictor Load(const std::string& file, int threads, const std::string& places) {
  paddle::lite_api::MobileConfig config;
  config.set_model_from_buffer(file.data(), file.size());
  config.set_threads(threads);
  config.set_places(places);
  return CreatePaddlePredictor(config);
}

void SetInput(PaddlePredictor& predictor, int height, int width) {
  const auto input = predictor.GetInput(0);
  input->Resize({1, height, width, kChannels});
  auto* elements = input->mutable_data<float>();
  for (int i = 0; i < height * width * kChannels; ++i) {
    elements[i] = static_cast<float>((i + height) % 17 - 8) / 8;
  }
}

std::vector<float> OutputOf(const PaddlePredictor& predictor) {
  const auto output = predictor.GetOutput(0);
  const auto* elements = output->data<float>();
  return {elements, elements + Shape(output->shape()).elements()};
}

std::vector<float> RunAt(PaddlePredictor& predictor, int height, int width) {
  SetInput(predictor, height, width);
  predictor.Run();
  return OutputOf(predictor);
}

}  // namespace skiff
