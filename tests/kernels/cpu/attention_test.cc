// Seeded attentions, fused on the CPU, against the host's nodes.
#include "lite/builder/ops.h"
#include "lite/conformance/dice.h"
#include "lite/kernels/cpu/cpu_backend.h"
#include "lite/kernels/host/host_backend.h"
#include "tests/support/tensors.h"

namespace skiff {
namespace {

class AttentionMaker {
 public:
  explicit AttentionMaker(unsigned seed) : dice_(seed), random_(seed) {}

  // With `exposed`, the caller reads the softmax too.
  Model Make(bool exposed) {
    const int64_t images = dice_.Between(1, 2);
    const int64_t heads = dice_.Between(1, 3);
    const int64_t keys = dice_.Between(17, 150);
    const int64_t queries = 66'000 / (images * heads * keys) + 1;
    const int64_t depth = dice_.Between(3, 9);
    const int64_t key_heads = dice_.Chance(3) ? 1 : heads;
    const bool transposed = dice_.Chance(2);
    const Expr q = Input({images, heads, queries, depth});
    const Expr k = Input({images, key_heads, transposed ? keys : depth, transposed ? depth : keys});
    const Expr v = Input({images, key_heads, keys, dice_.Between(2, 20)});
    const Shape masks[] = {{images, 1, 1, keys}, {queries, keys}, {1, heads, queries, keys}};
    const Expr mask = Input(masks[dice_.Between(0, 2)]);
    const Expr residual = dice_.Chance(4) ? Input({images, heads, queries, keys}) : Expr();

    const MatMulAttrs scaled = {.transpose_b = transposed, .activation = Fn(UnaryKind::kAffine, 2)};
    Expr scores = builder_.Add(scaled, {q, k, Expr(), residual});
    if (!dice_.Chance(3)) scores = scores + mask;
    const Expr weights = builder_.Add(SoftmaxAttrs{.axis = 3}, {scores});
    std::vector outputs = {builder_.Add(MatMulAttrs{}, {weights, v})};
    if (dice_.Chance(2)) outputs.push_back(builder_.Add(ReduceAttrs{.axes = {3}}, {weights}));
    if (exposed) outputs.push_back(weights);
    return MakeModel(builder_.Finish(outputs));
  }

  std::vector<Tensor> inputs;

 private:
  Expr Input(const Shape& shape) {
    inputs.push_back(RandomTensor(shape, random_));
    return builder_.Input(Str("x", inputs.size()), DType::kF32, shape);
  }

  Dice dice_;
  std::mt19937 random_;
  GraphBuilder builder_;
};

TEST(Attention, MatchesTheHostAndIsFusedUnlessItsScoresAreRead) {
  for (int seed = 0; seed < 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(Str("seed ", seed));
    const bool exposed = seed % 8 == 7;
    AttentionMaker maker(seed);
    const Model model = maker.Make(exposed);
    Session session(std::make_shared<Model>(model),
                    {{{"cpu", MakeCpuBackend()}, {"host", MakeHostBackend()}}, 1 + seed % 3});
    std::vector<const Tensor*> inputs;
    for (const Tensor& input : maker.inputs) {
      session.input(inputs.size()).CopyFrom(input);
      inputs.push_back(&input);
    }
    session.Run();
    const std::vector<Tensor> expected = RunModel(model, inputs);
    for (size_t i = 0; i < expected.size(); ++i) {
      EXPECT_TRUE(TensorsMatch(session.output(i), expected[i], 1e-5f));
    }
    for (const NodeReport& node : session.Report()) {
      EXPECT_EQ(node.kernel.ends_with("+attention"), !exposed) << node.kernel;
    }
  }
}

}  // namespace
}  // namespace skiff
