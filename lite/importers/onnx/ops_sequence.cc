// Sequences and optionals, which exist only while a model is converted.
#include "lite/importers/onnx/op_table.h"
#include "lite/model/limits.h"

namespace skiff::onnx {
namespace {

using Exprs = std::vector<Expr>;

// The first input's tensors along a new first axis, if a loop gathered them. Otherwise absent.
Expr Gathered(Call& n) {
  const Item item = n.Any(0);
  return std::holds_alternative<Stacked>(item) ? std::get<Stacked>(item).tensor : Expr();
}

Results AsSequence(Exprs tensors) { return Results(std::vector<Item>{std::move(tensors)}); }

// The place that an input names, from -size to `last`; `last` when it is absent.
Exprs::iterator Position(Expr position, Exprs& sequence, int64_t last) {
  const int64_t size = std::ssize(sequence);
  const int64_t i = position ? ops::ConstantInts(AsScalar(position), "the position")[0] : last;
  Require(last >= 0 && i >= -size && i <= last, "position ", i, " is outside a sequence of ", size);
  return sequence.begin() + (i < 0 ? i + size : i);
}

Results SequenceEmpty(Call& n) {
  n.Ignore("dtype");
  return AsSequence({});
}

Results SequenceConstruct(Call& n) { return AsSequence(n.InputsFrom(0)); }

Results SequenceLength(Call& n) {
  if (const Expr stack = Gathered(n)) return AsScalar(ops::ExtentOf(stack, 0));
  return n.builder().Scalar(n.Sequence(0).size(), DType::kI64);
}

Results SequenceAt(Call& n) {
  const Expr position = AsScalar(n.In(1));
  if (const Expr stack = Gathered(n)) return ops::Take(stack, position, 0);
  Exprs sequence = n.Sequence(0);
  if (!position.constant()) return ops::Take(ops::Stack(sequence, 0), position, 0);
  return *Position(position, sequence, std::ssize(sequence) - 1);
}

Results SequenceInsert(Call& n) {
  Exprs sequence = n.Sequence(0);
  sequence.insert(Position(n.Optional(2), sequence, std::ssize(sequence)), n.In(1));
  return AsSequence(sequence);
}

Results SequenceErase(Call& n) {
  Exprs sequence = n.Sequence(0);
  sequence.erase(Position(n.Optional(1), sequence, std::ssize(sequence) - 1));
  return AsSequence(sequence);
}

Results SplitToSequence(Call& n) {
  const Expr x = n.In();
  const int axis = n.Axis(0);
  const Expr split = n.Optional(1);
  const bool keep_axis = n.Flag("keepdims", true) || split;
  if (split && split.rank() == 1) return AsSequence(ops::Split(x, axis, split));
  const int64_t length = split ? ops::ConstantInts(AsScalar(split), "the length of a part")[0] : 1;
  Require(length > 0, "the length of a part is ", length, "; expected a positive number");
  Require(IsKnown(x.extent(axis)), "the number of parts must be known when the model is converted");
  Require(x.extent(axis) / length <= kMostNodes, "it has more than the limit of ", kMostNodes,
          " parts");
  Exprs parts;
  for (int64_t start = 0; start < x.extent(axis); start += length) {
    const Expr part = ops::SliceAxis(x, axis, start, (Dim(start) + length).value);
    parts.push_back(keep_axis ? part : ops::Squeeze(part, {axis}));
  }
  return AsSequence(parts);
}

Results ConcatFromSequence(Call& n) {
  const int64_t axis = n.Int("axis");
  const bool new_axis = n.Flag("new_axis");
  if (const Expr stack = Gathered(n)) {
    if (new_axis) return ops::MoveAxis(stack, 0, axis);
    const int rank = stack.rank() - 1;
    Require(axis >= -rank && axis < rank, "tensors of rank ", rank, " have no axis ", axis);
    const auto joined = static_cast<int>(axis < 0 ? axis + rank : axis);
    return ops::FlattenAxes(ops::MoveAxis(stack, 0, joined), joined, joined + 2);
  }
  return new_axis ? ops::Stack(n.Sequence(0), axis) : ops::Concatenate(n.Sequence(0), axis);
}

// An empty optional is an absent tensor.
Results Optional(Call& n) {
  n.Ignore("type");
  return Results(std::vector{n.Any(0)});
}

bool HasElement(Call& n) { return n.Any(0) != Item(); }
Results OptionalHasElement(Call& n) { return n.builder().Scalar(HasElement(n), DType::kBool); }

Results OptionalGetElement(Call& n) {
  Require(HasElement(n), "the optional is empty");
  return Results(std::vector{n.Any(0)});
}

constexpr OpEntry kOps[] = {
    {"ConcatFromSequence", ConcatFromSequence},
    {"Optional", Optional},
    {"OptionalGetElement", OptionalGetElement},
    {"OptionalHasElement", OptionalHasElement},
    {"SequenceAt", SequenceAt},
    {"SequenceConstruct", SequenceConstruct},
    {"SequenceEmpty", SequenceEmpty},
    {"SequenceErase", SequenceErase},
    {"SequenceInsert", SequenceInsert},
    {"SequenceLength", SequenceLength},
    {"SplitToSequence", SplitToSequence},
};

}  // namespace

OpSection SequenceOps() { return kOps; }

}  // namespace skiff::onnx
