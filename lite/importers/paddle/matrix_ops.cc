// Matrix products, and the recurrent layers that are made of them.
#include "lite/importers/paddle/op_context.h"

namespace skiff::paddle {
namespace {

Expr MatrixProduct(OpContext& op) {
  Require(op.Int("head_number", 1) == 1, "head_number is not 1, which is not supported");
  Expr x = op.In("X");
  Expr y = op.In("Y");
  // Only the first version of this op transposes vectors.
  if (x.rank() == 1 && op.Bool("transpose_X", false)) x = ops::Unsqueeze(x, {0});
  if (y.rank() == 1 && op.Bool("transpose_Y", false)) y = ops::Unsqueeze(y, {1});
  const Expr product = ops::Product(x, y, op.Bool("transpose_X|trans_x|transpose_x", false),
                                    op.Bool("transpose_Y|trans_y|transpose_y", false));
  return Scaled(product, op.Float("alpha", 1));
}

// x with all axes from `first` on merged into one.
Expr MergeFrom(Expr x, int64_t first) { return ops::FlattenAxes(x, x.Axis(first), x.rank()); }

Expr FlattenedProduct(OpContext& op) {
  const Expr y = op.In("Y");
  const int split = y.Axis(op.Int("y_num_col_dims", 1));
  const Expr product = ops::Product(MergeFrom(op.In(), op.Int("x_num_col_dims", 1)),
                                    MergeFrom(ops::FlattenAxes(y, 0, split), 1));
  if (split == y.rank() - 1) return product;
  return ops::ReshapeTo(product,
                        ops::Concatenate({ops::SliceAxis(ops::ShapeOf(product), 0, 0, -1),
                                          ops::SliceAxis(ops::ShapeOf(y), 0, split, y.rank())},
                                         0));
}

Expr FullyConnected(OpContext& op) {
  const bool from_matmul = op.Text("op_type").starts_with("matmul");
  const Expr x = MergeFrom(op.In("Input"), from_matmul ? -1 : op.Int("in_num_col_dims", 1));
  Expr y = ops::Product(x, op.In("W"));
  if (op.Has("Bias")) y = y + Flat(op.In("Bias"));
  return ApplyFusedActivation(op, "activation_type", y);
}

Expr Linear(OpContext& op) {
  return ops::Product(op.In(), op.In("W"), false, op.Bool("transpose_weight", false)) +
         op.In("Bias");
}

Expr AddProduct(OpContext& op) {
  return Scaled(ops::Product(op.In("X"), op.In("Y")), op.Float("Alpha|alpha", 1)) +
         Scaled(op.In("Input"), op.Float("Beta|beta", 1));
}

Expr Dot(OpContext& op) {
  return ops::ReduceAxes(ReduceKind::kSum, op.In("X") * op.In("Y"), {-1}, false);
}

Expr Einsum(OpContext& op) { return ops::Einsum(op.Text("equation"), op.List("Operands")); }

struct RecurrentCell {
  Cell cell;
  Ints gate_order;  // Paddle's gates are i f c o, and r z h.
  std::vector<UnaryFn> activations;
};

// One direction of one layer, the `index`th of `count`. All the weights precede all the biases.
std::vector<Expr> RecurrentPass(const OpContext& op, const std::vector<Expr>& weights, Expr x,
                                int64_t index, int64_t count, bool reverse) {
  const auto mode = op.Choice<RecurrentCell>("mode", {{"RNN_TANH", {Cell::kPlain, {0}}},
                                                      {"RNN_RELU", {Cell::kPlain, {0}, {Relu()}}},
                                                      {"GRU", {Cell::kGru, {1, 0, 2}}},
                                                      {"LSTM", {Cell::kLstm, {0, 3, 1, 2}}}});
  const std::vector<Expr> states = op.List("PreState");
  Require(states.size() <= 2, "it has ", states.size(), " states; expected 1 or 2");
  const auto weight = [&](int64_t i) {
    return i < std::ssize(weights) ? ops::ReorderGates(weights[i], mode.gate_order) : Expr();
  };
  const auto state = [&](size_t i) {
    if (i >= states.size()) return Expr();
    return ops::Take(states[i], op.builder().Scalar(static_cast<double>(index), DType::kI64), 0);
  };
  RnnAttrs attrs;
  attrs.cell = mode.cell;
  attrs.reverse = reverse;
  attrs.activations = mode.activations;
  attrs.linear_before_reset = mode.cell == Cell::kGru;
  return ops::Recurrent(
      attrs, x,
      {.input_weights = weight(2 * index),
       .recurrent_weights = weight(2 * index + 1),
       .input_bias = weight(2 * (count + index)),
       .recurrent_bias = weight(2 * (count + index) + 1),
       .hidden = state(0),
       .cell = state(1),
       .lengths = op.Has("SequenceLength") ? op.IntVector("SequenceLength") : Expr()});
}

Expr Recurrent(OpContext& op) {
  const int64_t directions = op.Bool("is_bidirec", false) ? 2 : 1;
  const int64_t count = directions * op.Int32("num_layers", 1);
  const std::vector<Expr> weights = op.List("WeightList");
  Require(std::ssize(weights) == 2 * count || std::ssize(weights) == 4 * count, "it has ",
          weights.size(), " weights; expected ", 4 * count);
  Expr x = op.In("Input");
  std::vector<std::vector<Expr>> last_states;  // Of h, and for an LSTM of c.
  for (int64_t first = 0; first < count; first += directions) {
    std::vector<Expr> sequences;
    for (int64_t direction = 0; direction < directions; ++direction) {
      const std::vector<Expr> results =
          RecurrentPass(op, weights, x, first + direction, count, direction == 1);
      sequences.push_back(results.front());
      last_states.resize(results.size() - 1);
      for (size_t i = 1; i < results.size(); ++i) last_states[i - 1].push_back(results[i]);
    }
    x = ops::Concatenate(sequences, 2);
  }
  std::vector<Expr> stacks;
  for (const std::vector<Expr>& states : last_states) stacks.push_back(ops::Stack(states, 0));
  op.Set("State", stacks);
  return x;
}

constexpr OpEntry kRows[] = {
    {"matmul matmul_v2 bmm", MatrixProduct},
    {"mul", FlattenedProduct},
    {"fc", FullyConnected, "Input W Bias"},
    {"linear_v2", Linear, "X W Bias"},
    {"addmm baddbmm", AddProduct, "Input X Y"},
    {"dot", Dot},
    {"einsum", Einsum, "Operands"},
    {"rnn", Recurrent, "Input PreState WeightList SequenceLength DropoutState",
     "Out DropoutState State"},
};

}  // namespace

OpRows MatrixOps() { return kRows; }

}  // namespace skiff::paddle
