#include "lite/kernels/cpu/batched_product.h"

#include <algorithm>

#include "lite/operators/regions.h"

namespace skiff::cpu {

std::vector<ptrdiff_t> MatrixOffsets(const Tensor& operand, const Shape& output) {
  const Shape strides = BroadcastStridesOf(operand, output.rank());
  std::vector<ptrdiff_t> offsets(output.Product(0, output.rank() - 2));
  for (size_t i = 0; i < offsets.size(); ++i) {
    auto rest = static_cast<int64_t>(i);
    for (int axis = output.rank() - 3; axis >= 0; rest /= output[axis--]) {
      offsets[i] += static_cast<ptrdiff_t>(rest % output[axis] * strides[axis]);
    }
  }
  return offsets;
}

BatchedProduct::BatchedProduct(const Operation& op, const Microkernels& simd)
    : op_(&op),
      simd_(&simd),
      rows_(Narrow(op.out().shape[op.out().shape.rank() - 2])),
      columns_(Narrow(op.out().channels())),
      depth_(Narrow(op.in().channels())),
      a_offsets_(MatrixOffsets(op.in(0), op.out().shape)),
      b_offsets_(MatrixOffsets(op.in(1), op.out().shape)) {}

void BatchedProduct::Pack(int batch, Span columns, float* panels) const {
  const float* b = op_->in(1).as<float>() + b_offsets_[batch];
  for (int column = columns.first; column < columns.end(); column += kPanelWidth) {
    const int count = std::min(kPanelWidth, columns.end() - column);
    // Leftovers in the unused lanes could be denormal, and slow.
    if (count < kPanelWidth) std::fill_n(panels, PanelFloats(1), 0.0f);
    if (op_->attrs<MatMulAttrs>().transpose_b) {
      simd_->transpose(count, depth_, Source{b, depth_}.From(column), {panels, kPanelWidth});
    } else {
      simd_->copy(depth_, count, {b + column, columns_}, {panels, kPanelWidth});
    }
    panels += PanelFloats(1);
  }
}

Gemm BatchedProduct::GemmOf(int batch, Span rows, Span columns, const float* panels) const {
  return {.rows = rows.count,
          .columns = columns.count,
          .a = PixelsOf(&op_->in()).From(rows.first, a_offsets_[batch]),
          .run_length = depth_,
          .b = panels,
          .panel_stride = static_cast<ptrdiff_t>(PanelFloats(1)),
          .epilogue = EpilogueOf(*op_, op_->attrs<MatMulAttrs>().activation)
                          .From(batch * rows_ + rows.first, columns.first)};
}

}  // namespace skiff::cpu
