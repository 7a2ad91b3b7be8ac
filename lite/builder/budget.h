// What building one graph, with its subgraphs and discarded attempts, may cost. A small file can
// ask for any amount, through functions, nested loops or constants that double. Each bound is far
// above real use, and passing it is an Error.
#pragma once

#include <unordered_set>

#include "lite/operators/operation.h"

namespace skiff {

class Budget {
 public:
  // Of the records of nodes and values, their names included.
  static constexpr int64_t kRecordBytes = int64_t{1} << 30;

  // Of all that folding makes, and of its work in multiply-adds. Each element of the model's
  // weights adds to both, so that weights of any size can be rearranged.
  static constexpr int64_t kFoldedBytes = int64_t{1} << 30;
  static constexpr int64_t kWork = int64_t{1} << 32;
  static constexpr int64_t kBytesPerWeight = 64;
  static constexpr int64_t kWorkPerWeight = 512;

  Budget() = default;
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
  ~Budget();

  // Records count against the memory limit too.
  void SpendOnRecord(size_t bytes);
  void SpendWork(int64_t work);
  void SpendOnFolded(const Tensor& result);

  // Takes a constant for weights, unless its elements were folded or are known already.
  void Earn(const Value& constant);

 private:
  int64_t record_bytes_ = 0;
  int64_t folded_bytes_ = 0;
  int64_t work_ = 0;
  int64_t weights_ = 0;
  std::unordered_set<const void*> seen_;
};

}  // namespace skiff
