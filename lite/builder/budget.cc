#include "lite/builder/budget.h"

#include "lite/utils/memory_limit.h"

namespace skiff {
namespace {

// Smaller constants are mostly shapes and scalars, and not worth remembering.
constexpr int64_t kLeastWeights = 256;

}  // namespace

Budget::~Budget() { ReturnMemory(record_bytes_); }

void Budget::SpendOnRecord(size_t bytes) {
  ReserveMemory(bytes);
  record_bytes_ += static_cast<int64_t>(bytes);
  Require(record_bytes_ <= kRecordBytes, "the model unfolds past the limit of ", kRecordBytes >> 20,
          " MiB of nodes and values");
}

void Budget::SpendWork(int64_t work) {
  work_ += work;
  const int64_t limit = kWork + kWorkPerWeight * weights_;
  Require(work_ <= limit, "folding the model's constants is past the limit of ", limit,
          " operations");
}

void Budget::SpendOnFolded(const Tensor& result) {
  if (result.shape.elements() >= kLeastWeights) seen_.insert(result.data);
  folded_bytes_ += result.bytes();
  const int64_t limit = kFoldedBytes + kBytesPerWeight * weights_;
  Require(folded_bytes_ <= limit, "the model's folded constants grow past the limit of ",
          limit >> 20, " MiB");
}

void Budget::Earn(const Value& constant) {
  const int64_t elements = constant.shape.elements();
  if (elements >= kLeastWeights && seen_.insert(constant.data.get()).second) weights_ += elements;
}

}  // namespace skiff
