// A test program that links skiff_test_allocations sees each `new`, its shared libraries' too, and
// each malloc and Buffer of the code that is linked into it.
#pragma once

#include <atomic>

extern std::atomic<int> allocations;

// While it lives, the allocation of this number fails, and so do all later ones if it is `lasting`.
class MemoryShortage {
 public:
  MemoryShortage(int number, bool lasting);
  ~MemoryShortage();

  bool struck() const { return allocations > number_; }

 private:
  int number_;
};
