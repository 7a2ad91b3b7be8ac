#include "lite/utils/memory_limit.h"

#include <sys/sysinfo.h>

#include <atomic>

#include "lite/utils/error.h"

namespace skiff {
namespace {

constinit std::atomic<uint64_t> chosen_limit = 0;
constinit std::atomic<uint64_t> reserved = 0;

uint64_t MachineMemory() {
  struct sysinfo machine = {};
  if (sysinfo(&machine) != 0) return UINT64_MAX;
  return (uint64_t{machine.totalram} + machine.totalswap) * machine.mem_unit;
}

}  // namespace

void SetMemoryLimit(uint64_t bytes) { chosen_limit = bytes; }

void ReserveMemory(uint64_t bytes) {
  static const uint64_t machine_memory = MachineMemory();
  const uint64_t chosen = chosen_limit;
  const uint64_t limit = chosen > 0 ? chosen : machine_memory;
  uint64_t held = reserved;
  do {
    Require(bytes <= limit && held <= limit - bytes, "out of memory: ", bytes,
            " bytes are needed besides ", held, " in use, and the limit is ", limit);
  } while (!reserved.compare_exchange_weak(held, held + bytes));
}

void ReturnMemory(uint64_t bytes) { reserved -= bytes; }

}  // namespace skiff
