#include "lite/kernels/cpu/simd/math.h"

namespace skiff::SKIFF_ISA {
namespace {

struct Block {
  int rows;
  int columns;
  Source input;
  Target output;
};

// Cheap functions take several vectors a turn, or the loop itself would be much of their cost.
template <int kVectors = 1, class Function>
[[gnu::noinline]] void Map(Block block, const Function function) {
  JoinDenseRows(block.rows, block.columns, block.input, block.output);
  for (int row = 0; row < block.rows; ++row) {
    const float* input = block.input[row];
    float* output = block.output[row];
    int rest = block.columns;
    for (; kVectors > 1 && rest >= kVectors * kLanes; rest -= kVectors * kLanes) {
      Vec x[kVectors];
      SKIFF_UNROLL for (Vec& each : x) each = Load(input), input += kLanes;
      SKIFF_UNROLL for (const Vec each : x) Store(output, function(each)), output += kLanes;
    }
    ForEachVector(rest, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      Store(output + i, function(Load(input + i, lanes)), lanes);
    });
  }
}

template <class Function>
[[gnu::noinline]] void MapBundles(const Block block, const Function function) {
  const auto [rows, columns, input, output] = block;
  const int bundled_rows = rows / kBundledRows * kBundledRows;
  const int bundled_columns = columns / kLanes * kLanes;
  for (int row = 0; row < bundled_rows; row += kBundledRows) {
    for (int i = 0; i < bundled_columns; i += kLanes) {
      function(Bundle<kBundledRows>::From(input[row] + i, input.stride, AllLanes()))
          .To(output[row] + i, output.stride, AllLanes());
    }
  }
  for (int row = bundled_columns == columns ? bundled_rows : 0; row < rows; ++row) {
    for (int i = row < bundled_rows ? bundled_columns : 0; i < columns; i += kLanes) {
      const int lanes = Lesser(kLanes, columns - i);
      Store(output[row] + i, function(Load(input[row] + i, lanes)), lanes);
    }
  }
}

// For long formulas. One long row is cut into rows of a vector each, so that it has bundles too.
template <class Function>
void MapLong(Block block, const Function function) {
  JoinDenseRows(block.rows, block.columns, block.input, block.output);
  if (block.rows == 1) {
    const int vectors = block.columns / kLanes;
    const Block cut = {vectors, kLanes, {block.input.data, kLanes}, {block.output.data, kLanes}};
    MapBundles(cut, function);
    block = {1, block.columns % kLanes, {cut.input[vectors]}, {cut.output[vectors]}};
  }
  MapBundles(block, function);
}

struct Operands {
  int rows;
  int columns;
  cpu::Side a;
  cpu::Side b;
  Target output;
  SplitActivation activation;
};

template <bool kScalarA, bool kScalarB, class Function>
[[gnu::noinline]] void CombineSides(const Operands operands, const Function function) {
  for (int row = 0; row < operands.rows; ++row) {
    const float* a = operands.a.rows[row];
    const float* b = operands.b.rows[row];
    float* output = operands.output[row];
    const Vec first_a = Splat(*a);
    const Vec first_b = Splat(*b);
    ForEachVector(operands.columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      const Vec result = function(kScalarA ? first_a : Load(a + i, lanes),
                                  kScalarB ? first_b : Load(b + i, lanes));
      Store(output + i, operands.activation.Clip(result), lanes);
    });
  }
}

template <class Function>
void Combine(const Operands& operands, const Function function) {
  if (operands.a.scalar) return CombineSides<true, false>(operands, function);
  if (operands.b.scalar) return CombineSides<false, true>(operands, function);
  CombineSides<false, false>(operands, function);
}

SKIFF_INLINE Vec PRelu(Vec x, Vec slope) { return IfLess(x, Splat(0), x * slope, x); }

}  // namespace

#define SKIFF_FORMULA(formula) [=](auto x) SKIFF_INLINE_LAMBDA { return formula; }

// clang-format off
void RunUnary(const UnaryFn& fn, int rows, int columns, Source input, Target output) {
  const Block block = {rows, columns, input, output};
  const Vec alpha = Splat(fn.alpha());
  const Vec beta = Splat(fn.beta());
  using enum UnaryKind;
  switch (fn.kind()) {
    case kClip:        return Map<4>(block, [=](Vec x) { return AtMost(AtLeast(x, alpha), beta); });
    case kAffine:      return Map(block, [=](Vec x) { return MulAdd(x, alpha, beta); });
    case kLeakyRelu:   return Map<4>(block, [=](Vec x) { return PRelu(x, alpha); });
    case kHardSigmoid: return Map(block, [=](Vec x) { return HardSigmoid(x, alpha, beta); });
    case kHardSwish:   return Map<4>(block, [=](Vec x) { return x * HardSigmoid(x, alpha, beta); });
    case kSwish:       return MapLong(block, SKIFF_FORMULA(Swish(x, alpha)));
    case kElu:         return MapLong(block, SKIFF_FORMULA(beta * Elu(x, alpha)));
    case kSigmoid:     return MapLong(block, SKIFF_FORMULA(Sigmoid(x)));
    case kTanh:        return MapLong(block, SKIFF_FORMULA(Tanh(x)));
    case kGelu:        return MapLong(block, SKIFF_FORMULA(Gelu(x)));
    case kGeluTanh:    return MapLong(block, SKIFF_FORMULA(GeluTanh(x)));
    case kSoftplus:    return MapLong(block, SKIFF_FORMULA(Softplus(x)));
    case kMish:        return MapLong(block, SKIFF_FORMULA(Mish(x)));
    case kSqrt:        return Map(block, [](Vec x) { return Sqrt(x); });
    case kRsqrt:       return Map(block, [](Vec x) { return Splat(1) / Sqrt(x); });
    case kReciprocal:  return Map(block, [](Vec x) { return Splat(1) / x; });
    case kExp:         return MapLong(block, SKIFF_FORMULA(Exp(x)));
    case kErf:         return MapLong(block, SKIFF_FORMULA(Erf(x)));
    case kAbs:         return Map(block, [](Vec x) { return Abs(x); });
    case kNeg:         return Map(block, [](Vec x) { return Negate(x); });
    case kSquare:      return Map(block, [](Vec x) { return x * x; });
    default:           return Map(block, [](Vec x) { return x; });
  }
}

void RunBinary(BinaryKind kind, const UnaryFn& activation, int rows, int columns, cpu::Side a,
               cpu::Side b, Target output) {
  const Operands operands = {rows, columns, a, b, output, SplitActivation(activation)};
  using enum BinaryKind;
  switch (kind) {
    case kAdd: Combine(operands, [](Vec x, Vec y) { return x + y; }); break;
    case kSub: Combine(operands, [](Vec x, Vec y) { return x - y; }); break;
    case kMul: Combine(operands, [](Vec x, Vec y) { return x * y; }); break;
    case kDiv: Combine(operands, [](Vec x, Vec y) { return Divide(x, y); }); break;
    case kMin: Combine(operands, [](Vec x, Vec y) { return Min(x, y); }); break;
    case kMax: Combine(operands, [](Vec x, Vec y) { return Max(x, y); }); break;
    default:   Combine(operands, [](Vec x, Vec y) { return PRelu(x, y); }); break;
  }
  operands.activation.Finish(rows, columns, output);
}
// clang-format on

void ScaleColumns(int rows, int columns, Source input, const float* scales, const float* shifts,
                  Target output) {
  for (int row = 0; row < rows; ++row) {
    ForEachVector(columns, [&](int i, auto lanes) SKIFF_INLINE_LAMBDA {
      const Vec x = Load(input[row] + i, lanes);
      Store(output[row] + i, MulAdd(x, Load(scales + i, lanes), Load(shifts + i, lanes)), lanes);
    });
  }
}

}  // namespace skiff::SKIFF_ISA
