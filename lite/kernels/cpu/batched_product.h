// The matrices of a MatMul whose operands both arrive at run time, batch by batch.
#pragma once

#include "lite/kernels/cpu/cpu_kernel.h"
#include "lite/kernels/cpu/tiling.h"

namespace skiff::cpu {

// For each matrix of `output`, where that of an operand that broadcasts to it starts, in floats.
std::vector<ptrdiff_t> MatrixOffsets(const Tensor& operand, const Shape& output);

class BatchedProduct {
 public:
  BatchedProduct() = default;
  BatchedProduct(const Operation& op, const Microkernels& simd);

  int batches() const { return Narrow(std::ssize(a_offsets_)); }
  int rows() const { return rows_; }
  int columns() const { return columns_; }
  int depth() const { return depth_; }

  int64_t PanelFloats(int columns) const { return RoundUp(int64_t{columns}, kPanelWidth) * depth_; }
  void Pack(int batch, Span columns, float* panels) const;

  // Multiplies by the panels that Pack made of these columns.
  Gemm GemmOf(int batch, Span rows, Span columns, const float* panels) const;

 private:
  const Operation* op_ = nullptr;
  const Microkernels* simd_ = nullptr;
  int rows_ = 0;
  int columns_ = 0;
  int depth_ = 0;
  std::vector<ptrdiff_t> a_offsets_;
  std::vector<ptrdiff_t> b_offsets_;
};

}  // namespace skiff::cpu
