// Select, as attention masks use it: stretches of one choice are copied or filled whole.
#include <algorithm>
#include <cstring>

#include "lite/kernels/cpu/cpu_kernel.h"
#include "lite/kernels/cpu/kernels.h"
#include "lite/kernels/cpu/tiling.h"
#include "lite/operators/regions.h"

namespace skiff::cpu {
namespace {

// A shorter stretch costs more to find and call for than to pick element by element.
constexpr int kLeastStretch = 8;

// How many flags agree with the first. A file or an application may store true as any byte but 0.
int StretchLength(const uint8_t* flags, int count) {
  if (flags[0] != 0) {
    const auto* change = static_cast<const uint8_t*>(std::memchr(flags, 0, count));
    return change != nullptr ? Narrow(change - flags) : count;
  }
  constexpr uint8_t kZeros[8] = {};
  int length = 0;
  while (length + 8 <= count && std::memcmp(flags + length, kZeros, 8) == 0) length += 8;
  while (length < count && flags[length] == 0) ++length;
  return length;
}

class Select : public CpuKernel {
 public:
  using CpuKernel::CpuKernel;

  ScratchSize Plan(const PrepareContext& context) override {
    Shape extents = op_.out().shape;
    std::array<Shape, 3> strides;
    for (size_t i = 0; i < strides.size(); ++i)
      strides[i] = BroadcastStridesOf(op_.in(i), extents.rank());
    Shape dense = extents.Strides();
    MergeAxes(extents, {&strides[0], &strides[1], &strides[2], &dense});
    loops_ = BlockLoops(context.threads, kElementCost, extents,
                        {strides[0], strides[1], strides[2], dense});
    return {};
  }

  void Run(const RunContext& context) override {
    loops_.Run(context.pool, [&](BlockLoops::Offsets at, int rows, int columns) {
      for (int row = 0; row < rows; ++row) {
        RunRow(at, columns);
        for (int t = 0; t < BlockLoops::kTensors; ++t) at[t] += loops_.row_stride(t);
      }
    });
  }

 private:
  void RunRow(const BlockLoops::Offsets& at, int columns) const {
    const uint8_t* condition = op_.in(0).as<uint8_t>() + at[0];
    const Source choices[] = {{op_.in(2).as<float>() + at[2], loops_.column_stride(2)},
                              {op_.in(1).as<float>() + at[1], loops_.column_stride(1)}};
    float* output = op_.out().as<float>() + at[3];
    if (loops_.column_stride(0) == 0)
      return Take(choices[*condition != 0 ? 1 : 0], {0, columns}, output);
    int column = 0;
    while (column < columns) {
      const bool holds = condition[column] != 0;
      const int end = column + StretchLength(condition + column, columns - column);
      if (end - column < kLeastStretch && column > 0) break;
      Take(choices[holds ? 1 : 0], {column, end - column}, output);
      column = end;
    }
    for (; column < columns; ++column)
      output[column] = *choices[condition[column] != 0 ? 1 : 0][column];
  }

  void Take(Source choice, Span columns, float* output) const {
    if (choice.stride == 0) {
      std::fill_n(output + columns.first, columns.count, *choice.data);
    } else if (choice.data != output) {
      simd_->copy(1, columns.count, choice.From(columns.first), {output + columns.first});
    }
  }

  BlockLoops loops_;
};

}  // namespace

bool SuitsSelect(const Operation& op) { return op.out().type == DType::kF32; }

KernelPointer MakeSelect(const Operation& op) { return std::make_unique<Select>(op); }

}  // namespace skiff::cpu
