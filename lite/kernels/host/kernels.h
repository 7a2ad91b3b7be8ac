// The host kernels. Each takes dense, plain tensors that InferOutputs has accepted.
#pragma once

#include "lite/kernels/host/workspace.h"
#include "lite/operators/operation.h"

namespace skiff::host {

void Unary(const Operation& op);
void Binary(const Operation& op);
void Select(const Operation& op);
void Cast(const Operation& op, Workspace& workspace);

void Conv(const Operation& op);
void ConvTranspose(const Operation& op);
void MatMul(const Operation& op);
void Pool(const Operation& op);
void Resize(const Operation& op, Workspace& workspace);
void GridSample(const Operation& op);
void RoiAlign(const Operation& op);
void Rnn(const Operation& op, Workspace& workspace);

void Reduce(const Operation& op);
void ArgReduce(const Operation& op);
void Softmax(const Operation& op);
void Norm(const Operation& op);
void TopK(const Operation& op, Workspace& workspace);
void CumSum(const Operation& op);
void Nms(const Operation& op, Workspace& workspace);

void StridedCopy(const Operation& op, Workspace& workspace);
void Pad(const Operation& op);
void Gather(const Operation& op);
void Scatter(const Operation& op);

void Extents(const Operation& op);
void Range(const Operation& op);
void NonZero(const Operation& op);

// Any operation for which IsInt8Op holds.
void Int8(const Operation& op, Workspace& workspace);
void Int8Product(const Operation& op, Workspace& workspace);
void Int8AveragePool(const Operation& op);

// Steps that kernels share. The output may be one of the inputs.
void UnaryInto(const UnaryFn& fn, const Tensor& x, const Tensor& out);
void BinaryInto(BinaryKind kind, const Tensor& a, const Tensor& b, const Tensor& out);

}  // namespace skiff::host
