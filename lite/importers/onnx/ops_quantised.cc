// Quantised ops, ONNX Runtime's included. Each is the float op between rounding points.
#include "lite/builder/scale_tensors.h"
#include "lite/importers/onnx/op_table.h"

namespace skiff::onnx {
namespace {

using ops::Apply;
using ops::CastTo;

// Inputs `first` and `first` + 1 are a scale and a zero point.
ops::ScaleTensors GridAt(Call& n, size_t first, int64_t axis = 0) {
  return {n.In(first), n.Optional(first + 1), axis};
}

// The real values of input `i`, which its scale and zero point follow.
Expr RealAt(Call& n, size_t i, int64_t axis = 0) {
  return ops::DequantiseBy(n.In(i), GridAt(n, i + 1, axis));
}

// The first result of another op, with this node's attributes and these inputs.
Expr LowerAs(Call& n, std::string_view op, std::vector<Expr> inputs) {
  return AsTensor(n.WithInputs(std::move(inputs), FindOp(op)->lower).items.front());
}

// The type of the zero point, or else of the input `like`.
Expr Rounded(Call& n, Expr y, size_t scale, size_t like = 0) {
  const ops::ScaleTensors grid = GridAt(n, scale);
  return ops::QuantiseBy(y, (grid.zero_point ? grid.zero_point : n.In(like)).type(), grid);
}

// ---- Rounding points ----

ops::ScaleTensors LinearGrid(Call& n) {
  ops::ScaleTensors grid = GridAt(n, 1, n.Int("axis", 1));
  const int block = n.Int32("block_size", 0);
  Require(block >= 0, "attribute 'block_size' is ", block, "; expected 0 or more");
  if (block == 0) return grid;
  const Expr blocks = ops::Iota(ops::ExtentOf(n.In(), grid.axis)) / block;
  grid.scale = ops::Take(grid.scale, blocks, grid.axis);
  if (grid.zero_point) grid.zero_point = ops::Take(grid.zero_point, blocks, grid.axis);
  return grid;
}

Results QuantizeLinear(Call& n) {
  n.Ignore("saturate");  // It concerns 8-bit floats only.
  const SourceType precision = {n.Int("precision", 0)};
  Require(precision.code == 0 || precision.computed() == DType::kF32,
          "attribute 'precision' asks for a type other than float32");
  const SourceType named = {n.Int("output_dtype", 0)};
  const DType type = n.Optional(2) ? n.In(2).type() : named.code != 0 ? named.stored() : DType::kU8;
  return ops::QuantiseBy(n.Float32(), type, LinearGrid(n));
}

Results DequantizeLinear(Call& n) {
  n.Ignore("output_dtype");  // All the types that it can name are computed in float32.
  return ops::DequantiseBy(n.In(), LinearGrid(n));
}

Results DynamicQuantizeLinear(Call& n) {
  const Expr x = n.Float32();
  // The minimum is a maximum too, since only that has tuned kernels.
  const auto peak = [](Expr values) {
    return Apply(BinaryKind::kMax, ops::ReduceAxes(ReduceKind::kMax, AsVector(values), {0}, false),
                 0);
  };
  const Expr low = Apply(UnaryKind::kNeg, peak(Apply(UnaryKind::kNeg, x)));
  const Expr high = peak(x);
  const Expr scale = ops::Where(Equal(high, low), 1, (high - low) / UINT8_MAX);
  const Expr zero_point = CastTo(Apply(UnaryKind::kRound, 0 - low / scale), DType::kU8);
  return {ops::QuantiseBy(x, DType::kU8, {scale, zero_point}), scale, zero_point};
}

// ---- Products ----

// An int32 bias, in units of the product of two scales.
Expr BiasAt(Call& n, size_t i, Expr scale) {
  return n.Optional(i) ? ops::DequantiseBy(n.In(i), {scale, {}, -1}) : Expr();
}

Results QLinearConv(Call& n) {
  const Expr bias = BiasAt(n, 8, n.In(1) * n.In(4));
  return Rounded(n, LowerAs(n, "Conv", {RealAt(n, 0), RealAt(n, 3), bias}), 6);
}

Results QLinearMatMul(Call& n) {
  return Rounded(n, ops::Product(RealAt(n, 0, -2), RealAt(n, 3, -1)), 6);
}

Results QGemm(Call& n) {
  // The bias is in units of the scaled product.
  const Expr bias = BiasAt(n, 6, n.In(1) * n.In(4) * n.Float("alpha", 1));
  const Expr y = LowerAs(n, "Gemm", {RealAt(n, 0), RealAt(n, 3, n.Flag("transB") ? 0 : 1), bias});
  return n.Optional(7) ? Rounded(n, y, 7) : y;
}

// A product of 8-bit integers, less their zero points (inputs 2 and 3).
struct IntegerProduct {
  Expr zero_point;       // Of the first operand, in a shape that broadcasts to the result.
  int64_t weights_axis;  // Along which the second's zero points lie.
  std::function<Expr(Expr x, Expr weights)> multiply;
  // The least shape of a first operand like x whose product broadcasts to the whole one.
  std::function<Expr(Expr x)> least_shape;
  // What positions `first` to `last` of the summed axis cover of an operand.
  std::function<Expr(size_t operand, int64_t first, int64_t last)> part;
  int64_t depth;     // The extent of that axis.
  int64_t taps = 1;  // How many terms each of its positions adds to a sum.
};

Expr AsWholeFloats(Call& n, const IntegerProduct& product, Expr x, Expr stored_weights) {
  const Expr unit = n.builder().Scalar(1);
  const Expr weights =
      ops::DequantiseBy(stored_weights, {unit, n.Optional(3), product.weights_axis});
  const Expr zero_point = product.zero_point;
  if (!zero_point || zero_point.constant()) {
    return product.multiply(ops::DequantiseBy(x, {unit, zero_point}), weights);
  }
  // Int8 kernels need their zero point in advance, so the true one is made up for afterwards.
  const int32_t middle = x.type() == DType::kU8 ? 128 : 0;
  const Expr ones = ops::Dequantise(Filled(product.least_shape(x), 1, DType::kI8), {{1}});
  return product.multiply(ops::Dequantise(x, {{1}, {middle}}), weights) +
         product.multiply(ones, weights) * (middle - CastTo(zero_point, DType::kF32));
}

// Float32 holds a sum of 256 terms exactly, so longer ones are added up in parts. A Cast to float
// would round them again, and takes the whole product instead.
Expr Exactly(Call& n, const IntegerProduct& product) {
  constexpr int64_t kExactTerms = 256;
  const auto whole = [](Expr y) { return CastTo(Apply(UnaryKind::kRound, y), DType::kI32); };
  const Expr rounded = AsWholeFloats(n, product, n.In(0), n.In(1));
  const int64_t step = std::max<int64_t>(kExactTerms / std::max<int64_t>(product.taps, 1), 1);
  if (IsKnown(product.depth) && product.depth <= step) return whole(rounded);
  if (n.Wants(0)) n.scope().SetFloatTwin(n.node().outputs[0], Apply(UnaryKind::kRound, rounded));
  if (!IsKnown(product.depth)) {
    const auto wide = [&](size_t i, Expr zero_point, int64_t axis) {
      return CastTo(ops::DequantiseBy(n.In(i), {n.builder().Scalar(1), zero_point, axis}),
                    DType::kF64);
    };
    return whole(product.multiply(wide(0, product.zero_point, 0),
                                  wide(1, n.Optional(3), product.weights_axis)));
  }
  Expr sum;
  for (int64_t first = 0; first < product.depth; first += step) {
    const Expr x = product.part(0, first, first + step);
    const Expr term = whole(AsWholeFloats(n, product, x, product.part(1, first, first + step)));
    sum = sum ? sum + term : term;
  }
  return sum;
}

Results ConvInteger(Call& n) {
  const Shape filter = n.In(1).shape();
  Require(filter.rank() >= 3 && filter.Axes(1, filter.rank()).known(), "the filter has shape ",
          filter, "; expected at least 3 axes, of fixed extents");
  const auto multiply = [&](Expr x, Expr weights) { return LowerAs(n, "Conv", {x, weights}); };
  const auto one_image = [&](Expr x) {
    return ops::Concatenate(
        {n.builder().Ints({1}), ops::SliceAxis(ops::ShapeOf(x), 0, 1, INT64_MAX)}, 0);
  };
  const auto channels = [&](size_t operand, int64_t first, int64_t last) {
    if (operand == 1) return ops::SliceAxis(n.In(1), 1, first, last);
    const Shape image = n.In().shape();
    Ints grouped(image.begin(), image.end());
    grouped[1] = filter[1];
    grouped.insert(grouped.begin() + 1, n.Int("group", 1));
    return ops::FlattenAxes(ops::SliceAxis(ops::ReshapeTo(n.In(), grouped), 2, first, last), 1, 3);
  };
  return Exactly(n, {n.Optional(2) ? AsScalar(n.In(2)) : Expr(), 0, multiply, one_image, channels,
                     filter[1], filter.Product(2, filter.rank())});
}

Results MatMulInteger(Call& n) {
  Expr zero_point = n.Optional(2);
  if (zero_point && zero_point.rank() == 1) {
    const bool per_row = zero_point.extent(0) != 1;
    zero_point = per_row ? ops::Unsqueeze(zero_point, {1}) : AsScalar(zero_point);
  }
  const int rows = n.In(1).rank() > 1 ? -2 : 0;
  const auto multiply = [](Expr a, Expr b) { return ops::Product(a, b); };
  const auto one_row = [&](Expr x) {
    return n.builder().Ints(x.rank() > 1 ? Ints{1, x.extent(-1)} : Ints{x.extent(-1)});
  };
  const auto terms = [&](size_t operand, int64_t first, int64_t last) {
    return ops::SliceAxis(n.In(operand), operand == 0 ? -1 : rows, first, last);
  };
  return Exactly(n, {zero_point, -1, multiply, one_row, terms, n.In(1).extent(rows)});
}

// Only its weights are rounded here. They are stored transposed, with scales for each direction.
Results DynamicQuantizeLstm(Call& n) {
  std::vector<Expr> inputs;
  for (size_t i = 0; i < 8; ++i) inputs.push_back(n.Optional(i));
  for (const size_t i : {1, 2}) {
    const auto by_direction = [&](size_t parameter) {
      return ops::ReshapeTo(n.In(parameter), Ints{n.In(i).extent(0), 1, -1});
    };
    const Expr real =
        ops::DequantiseBy(n.In(i), {by_direction(6 + 2 * i), by_direction(7 + 2 * i)});
    inputs[i] = ops::Permute(real, {0, 2, 1});
  }
  return n.WithInputs(inputs, FindOp("LSTM")->lower);
}

// ---- ONNX Runtime's other ops ----

template <BinaryKind kKind>
Results QLinearBinary(Call& n) {
  return Rounded(n, Apply(kKind, RealAt(n, 0), RealAt(n, 3)), 6);
}

Results QLinearUnary(Call& n, std::string_view op) {
  return Rounded(n, LowerAs(n, op, {RealAt(n, 0)}), 3);
}

Results QLinearLeakyRelu(Call& n) { return QLinearUnary(n, "LeakyRelu"); }
Results QLinearSigmoid(Call& n) { return QLinearUnary(n, "Sigmoid"); }

Results QLinearSoftmax(Call& n) {
  constexpr int64_t kOneAxisOpset = 13;
  Require((n.Int("opset") < kOneAxisOpset) == (n.opset() < kOneAxisOpset), "attribute 'opset' is ",
          n.Int("opset"), "; expected the model's, ", n.opset());
  return QLinearUnary(n, "Softmax");
}

Results QLinearPool(Call& n, std::string_view op) {
  if (!n.Flag("channels_last")) return QLinearUnary(n, op);
  return Rounded(n, ops::ChannelsLast(LowerAs(n, op, {ops::ChannelsFirst(RealAt(n, 0))})), 3);
}

Results QLinearAveragePool(Call& n) { return QLinearPool(n, "AveragePool"); }
Results QLinearGlobalAveragePool(Call& n) { return QLinearPool(n, "GlobalAveragePool"); }

Results QLinearConcat(Call& n) {
  std::vector<Expr> parts = {RealAt(n, 2)};
  for (size_t i = 5; i < n.input_count(); i += 3) parts.push_back(RealAt(n, i));
  return Rounded(n, LowerAs(n, "Concat", parts), 0, 2);
}

Results QLinearWhere(Call& n) {
  return Rounded(n, ops::Where(n.In(), RealAt(n, 1), RealAt(n, 4)), 7, 1);
}

constexpr OpEntry kOps[] = {
    {"ConvInteger", ConvInteger, kAnySize},
    {"DequantizeLinear", DequantizeLinear, kAnySize},
    {"DynamicQuantizeLinear", DynamicQuantizeLinear, kAnySize},
    {"MatMulInteger", MatMulInteger, kAnySize},
    {"QLinearConv", QLinearConv, kAnySize},
    {"QLinearMatMul", QLinearMatMul, kAnySize},
    {"QuantizeLinear", QuantizeLinear, kAnySize},
    {"com.microsoft.DequantizeLinear", DequantizeLinear, kAnySize},
    {"com.microsoft.DynamicQuantizeLSTM", DynamicQuantizeLstm},
    {"com.microsoft.QGemm", QGemm, kAnySize},
    {"com.microsoft.QLinearAdd", QLinearBinary<BinaryKind::kAdd>, kAnySize},
    {"com.microsoft.QLinearAveragePool", QLinearAveragePool, kAnySize},
    {"com.microsoft.QLinearConcat", QLinearConcat, kAnySize},
    {"com.microsoft.QLinearGlobalAveragePool", QLinearGlobalAveragePool, kAnySize},
    {"com.microsoft.QLinearLeakyRelu", QLinearLeakyRelu, kAnySize},
    {"com.microsoft.QLinearMul", QLinearBinary<BinaryKind::kMul>, kAnySize},
    {"com.microsoft.QLinearSigmoid", QLinearSigmoid, kAnySize},
    {"com.microsoft.QLinearSoftmax", QLinearSoftmax, kAnySize},
    {"com.microsoft.QLinearWhere", QLinearWhere, kAnySize},
    {"com.microsoft.QuantizeLinear", QuantizeLinear, kAnySize},
};

}  // namespace

Results PickOnGrid(Call& n, Results (*lower)(Call&)) {
  const Quantisation grid = *n.In().quantisation();
  std::vector<Expr> inputs = {ops::Dequantise(n.In(), grid)};
  for (size_t i = 1; i < n.input_count(); ++i) inputs.push_back(n.Optional(i));
  Results results = n.WithInputs(inputs, lower);
  results.items[0] = ops::Quantise(AsTensor(results.items[0]), n.In().type(), grid);
  return results;
}

OpSection QuantisedOps() { return kOps; }

}  // namespace skiff::onnx
