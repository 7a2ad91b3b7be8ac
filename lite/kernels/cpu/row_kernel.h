// A kernel over images that can also compute a few rows alone, so that a chain can use it.
#pragma once

#include "lite/kernels/cpu/cpu_kernel.h"
#include "lite/kernels/cpu/tiling.h"

namespace skiff::cpu {

// Output rows of one image. `input` and `epilogue` start at its first pixel, but only the rows
// that the window meets need to exist.
struct RowJob {
  Source input;
  Span rows;
  Epilogue epilogue;
  float* scratch;  // As much as the kernel asked for each thread.
  int image = 0;
};

class RowKernel : public CpuKernel {
 public:
  using CpuKernel::CpuKernel;

  // For a kernel that was planned for one thread, and whose weights are constant.
  virtual void RunRows(const RowJob& job) const = 0;

  // It wastes work unless it gets a multiple of this many rows.
  virtual int row_granule() const { return 1; }
};

// Calls body(rows) for nearly equal parts of at most `most` rows.
template <class Body>
void ForEachPart(Span rows, int most, const Body& body) {
  const Division parts(rows.count, CeilDiv(rows.count, most));
  for (int i = 0; i < parts.parts(); ++i) body(Span{rows.first + parts[i].first, parts[i].count});
}

// Calls body(image, its rows) for rows that are numbered through all images.
template <class Body>
void ForEachImage(Span rows, int height, const Body& body) {
  for (int row = rows.first; row < rows.end();) {
    const Span own = {row % height, std::min(rows.end() - row, height - row % height)};
    body(row / height, own);
    row += own.count;
  }
}

}  // namespace skiff::cpu
