// RNN, GRU and LSTM.
#include <algorithm>
#include <cctype>

#include "lite/importers/onnx/op_table.h"

namespace skiff::onnx {
namespace {

struct Activation {
  std::string_view name;
  UnaryKind kind;
  int parameters;  // How many of alpha and beta the node's lists give it.
  float alpha, beta;
};

constexpr Activation kActivations[] = {
    {"affine", UnaryKind::kAffine, 2, 1, 0},
    {"elu", UnaryKind::kElu, 1, 1, 1},
    {"hardsigmoid", UnaryKind::kHardSigmoid, 2, 0.2f, 0.5f},
    {"leakyrelu", UnaryKind::kLeakyRelu, 1, 0.01f},
    {"relu", UnaryKind::kClip, 0, 0, kInfinity},
    {"sigmoid", UnaryKind::kSigmoid},
    {"softplus", UnaryKind::kSoftplus},
    {"tanh", UnaryKind::kTanh},
};

const Activation& FindActivation(const std::string& name) {
  const auto same_letter = [](unsigned char a, char b) { return std::tolower(a) == b; };
  for (const Activation& entry : kActivations) {
    if (std::equal(name.begin(), name.end(), entry.name.begin(), entry.name.end(), same_letter)) {
      return entry;
    }
  }
  Fail("activation '", name, "' is not supported");
}

// Those of all directions, in order; empty for the usual ones.
std::vector<UnaryFn> ReadActivations(Call& n) {
  auto alphas = n.Get<std::vector<float>>("activation_alpha", {});
  auto betas = n.Get<std::vector<float>>("activation_beta", {});
  std::ranges::reverse(alphas);
  std::ranges::reverse(betas);
  const auto take = [](std::vector<float>& list, bool wanted, float otherwise) {
    if (!wanted || list.empty()) return otherwise;
    const float next = list.back();
    list.pop_back();
    return next;
  };
  std::vector<UnaryFn> functions;
  for (const std::string& name : n.Get<std::vector<std::string>>("activations", {})) {
    const Activation& entry = FindActivation(name);
    functions.push_back(Fn(entry.kind, take(alphas, entry.parameters >= 1, entry.alpha),
                           take(betas, entry.parameters == 2, entry.beta)));
  }
  return functions;
}

ops::RnnInputs ReadInputs(Call& n, Cell cell, int direction, bool batch_first) {
  const auto part = [&](Expr x, int axis = 0) {
    return x ? ops::Squeeze(ops::SliceAxis(x, axis, direction, direction + 1), {axis}) : x;
  };
  const int state_axis = batch_first ? 1 : 0;
  ops::RnnInputs inputs = {.input_weights = part(n.Float32(1)),
                           .recurrent_weights = part(n.Float32(2)),
                           .hidden = part(n.OptionalFloat32(5), state_axis)};
  if (n.Optional(3)) {
    const std::vector<Expr> biases = ops::SplitEvenly(part(n.Float32(3)), 0, 2);
    inputs.input_bias = biases[0];
    inputs.recurrent_bias = biases[1];
  }
  if (n.Optional(4)) inputs.lengths = AsInt64(n.In(4));
  if (cell == Cell::kLstm) {
    inputs.cell = part(n.OptionalFloat32(6), state_axis);
    inputs.peepholes = part(n.OptionalFloat32(7));
  }
  return inputs;
}

Results Recur(Call& n, RnnAttrs attrs) {
  RequireRank(n.In(0), 3, "the input");
  RequireRank(n.In(2), 3, "the recurrent weight");
  const int64_t hidden = n.In(2).extent(2);
  Require(MayEqual(n.Int("hidden_size", hidden), hidden), "attribute 'hidden_size' is ",
          n.Int("hidden_size", hidden), ", but the weights have ", hidden);
  const auto reversed = n.Choice<std::vector<bool>>(
      "direction", {{"forward", {false}}, {"reverse", {true}}, {"bidirectional", {false, true}}});
  Require(MayEqual(n.In(2).extent(0), std::ssize(reversed)), "the recurrent weight has shape ",
          n.In(2).shape(), "; expected ", reversed.size(), " directions");
  const bool batch_first = n.Flag("layout");
  const Expr x = batch_first ? ops::MoveAxis(n.Float32(), 0, 1) : n.Float32();
  const std::vector<UnaryFn> activations = ReadActivations(n);
  const int per_direction = static_cast<int>(attrs.cell) + 1;
  Require(activations.empty() || activations.size() >= reversed.size() * per_direction, "it has ",
          activations.size(), " activations; expected ", reversed.size() * per_direction);
  attrs.clip = n.Float("clip", 0);

  std::vector<std::vector<Expr>> parts(attrs.cell == Cell::kLstm ? 3 : 2);
  for (int direction = 0; direction < std::ssize(reversed); ++direction) {
    attrs.reverse = reversed[direction];
    if (!activations.empty()) {
      const auto first = activations.begin() + direction * per_direction;
      attrs.activations.assign(first, first + per_direction);
    }
    const std::vector<Expr> outputs =
        ops::Recurrent(attrs, x, ReadInputs(n, attrs.cell, direction, batch_first));
    for (size_t i = 0; i < parts.size(); ++i) parts[i].push_back(outputs[i]);
  }
  std::vector<Expr> results;
  for (const std::vector<Expr>& directions : parts) {
    const Expr y = n.Restore(ops::Stack(directions, -3));
    results.push_back(batch_first ? ops::MoveAxis(y, -2, 0) : y);
  }
  return results;
}

Results Rnn(Call& n) { return Recur(n, {.cell = Cell::kPlain}); }

Results Gru(Call& n) {
  return Recur(n, {.cell = Cell::kGru, .linear_before_reset = n.Flag("linear_before_reset")});
}

Results Lstm(Call& n) {
  Require(!n.Flag("input_forget"), "attribute 'input_forget' is 1; only 0 is supported");
  return Recur(n, {.cell = Cell::kLstm});
}

constexpr OpEntry kOps[] = {{"GRU", Gru}, {"LSTM", Lstm}, {"RNN", Rnn}};

}  // namespace

OpSection RecurrentOps() { return kOps; }

}  // namespace skiff::onnx
