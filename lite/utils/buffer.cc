#include "lite/utils/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "lite/utils/error.h"
#include "lite/utils/memory_limit.h"

namespace skiff {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// The sanitizers watch only the heap, and only past the size that was asked for.
#ifdef SKIFF_SANITIZED
constexpr size_t kLeastMapped = SIZE_MAX;
constexpr size_t kHeapGrain = 1;
#else
constexpr size_t kLeastMapped = kHugePage;
constexpr size_t kHeapGrain = kAlignment;
#endif

// Huge pages make first touch several times cheaper, and a mapping returns to the system at once.
std::byte* MapHugePages(size_t size) {
  void* mapping =
      mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<uintptr_t>(mapping);
  const size_t lead = RoundUp(address, kHugePage) - address;
  std::byte* start = static_cast<std::byte*>(mapping) + lead;
  if (lead > 0) munmap(mapping, lead);
  munmap(start + size, kHugePage - lead);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

// One call for many small pages costs less than a fault for each. Linux before 5.14 declines.
void TouchPages(std::byte* start, size_t size) {
  constexpr int kPopulateWrite = 23;
  constexpr size_t kLeastSize = 64 << 10;
  if (size < kLeastSize) return;
  const size_t lead = reinterpret_cast<uintptr_t>(start) % getpagesize();
  madvise(start - lead, size + lead, kPopulateWrite);
}

std::byte* Allocate(size_t size) {
  void* memory = nullptr;
  if (size >= kLeastMapped) {
    memory = MapHugePages(size);
  } else if (posix_memalign(&memory, kAlignment, size) != 0) {
    return nullptr;
  }
  auto* start = static_cast<std::byte*>(memory);
  if (start != nullptr) TouchPages(start + size / kHugePage * kHugePage, size % kHugePage);
  return start;
}

}  // namespace

void Buffer::Release::operator()(std::byte* memory) const {
  ReturnMemory(capacity);
  if (capacity >= kLeastMapped) {
    munmap(memory, capacity);
  } else {
    std::free(memory);
  }
}

void Buffer::Resize(uint64_t size) {
  if (!memory_ || size > memory_.get_deleter().capacity) {
    memory_.reset();
    size_ = 0;
    Require(size < PTRDIFF_MAX - 2 * kHugePage, "cannot address ", size, " bytes");
    size_t capacity = RoundUp(std::max<size_t>(size, 1), kHeapGrain);
    if (capacity >= kLeastMapped) capacity = RoundUp(capacity, static_cast<size_t>(getpagesize()));
    ReserveMemory(capacity);
    std::byte* memory = Allocate(capacity);
    if (memory == nullptr) ReturnMemory(capacity);
    Require(memory != nullptr, "out of memory: cannot allocate ", size, " bytes");
    memory_ = {memory, Release{capacity}};
  }
  size_ = size;
}

SharedBytes CopyBytes(const void* data, size_t size) {
  Buffer copy(size);
  std::copy_n(static_cast<const std::byte*>(data), size, copy.data());
  return std::move(copy).Share();
}

}  // namespace skiff
