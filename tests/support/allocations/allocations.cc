#include "tests/support/allocations/allocations.h"

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <new>

std::atomic<int> allocations = 0;

namespace {

std::atomic<int> first_failure = INT_MAX;
std::atomic<int> last_failure = INT_MAX;

bool Fails() {
  const int number = allocations++;
  return number >= first_failure && number <= last_failure;
}

void* OrThrow(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

MemoryShortage::MemoryShortage(int number, bool lasting) : number_(number) {
  allocations = 0;
  last_failure = lasting ? INT_MAX : number;
  first_failure = number;
}

MemoryShortage::~MemoryShortage() { first_failure = INT_MAX; }

// The linker's --wrap gives these their names.
extern "C" {
void* RealMalloc(size_t size) asm("__real_malloc");
void* WrappedMalloc(size_t size) asm("__wrap_malloc");
int RealMemalign(void** memory, size_t alignment, size_t size) asm("__real_posix_memalign");
int WrappedMemalign(void** memory, size_t alignment, size_t size) asm("__wrap_posix_memalign");

void* WrappedMalloc(size_t size) { return Fails() ? nullptr : RealMalloc(size); }

int WrappedMemalign(void** memory, size_t alignment, size_t size) {
  return Fails() ? ENOMEM : RealMemalign(memory, alignment, size);
}
}

void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return WrappedMalloc(size);
}
void* operator new(size_t size) { return OrThrow(WrappedMalloc(size)); }
void* operator new(size_t size, std::align_val_t alignment) {
  void* memory = nullptr;
  WrappedMemalign(&memory, static_cast<size_t>(alignment), size);
  return OrThrow(memory);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
