#include "lite/backends/intel_fpga/sim/simulator.h"

#include <Accelerator.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "lite/backends/intel_fpga/sim/memory.h"

namespace {

namespace fpga = skiff::intel_fpga;
using fpga::Memory;

constexpr uint32_t kBusAddress = 0x3000'0000;
constexpr uint64_t kCacheLine = 32;
constexpr int kResetCycles = 4;
constexpr int kCyclesPerAccess = 4;

// Pages that nothing touches cost nothing.
class Zeros {
 public:
  explicit Zeros(size_t size) : bytes_(static_cast<uint8_t*>(std::calloc(size + 1, 1))) {
    if (bytes_ == nullptr) throw std::bad_alloc();
  }
  uint8_t* data() const { return bytes_.get(); }

 private:
  struct Free {
    void operator()(uint8_t* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<uint8_t, Free> bytes_;
};

// Registers and on-chip memory start as noise, so that relying on their contents shows.
VerilatedContext* WithNoise(VerilatedContext& context) {
  context.randReset(2);
  context.randSeed(1);
  context.threads(1);
  return &context;
}

}  // namespace

struct SkiffSim {
  SkiffSim(uint32_t memory_bytes, uint32_t stall_seed)
      : size(memory_bytes),
        cpu_copy(size),
        device_copy(size),
        memory({device_copy.data(), size}, kBusAddress, stall_seed),
        rtl(WithNoise(context)) {
    rtl.csr_read = rtl.csr_write = rtl.rd_readdatavalid = 0;
    rtl.reset = 1;
    for (int i = 0; i < kResetCycles; ++i) Edge();
    rtl.reset = 0;
  }

  void Edge() {
    rtl.clk = 0;
    rtl.eval();
    rtl.clk = 1;
    rtl.eval();
  }

  // No output of the RTL depends on an input within a cycle.
  void Cycle() {
    const Memory::Answers& answers = memory.answers();
    rtl.rd_waitrequest = answers.read_waits;
    rtl.wr_waitrequest = answers.write_waits;
    rtl.rd_readdatavalid = answers.valid;
    rtl.rd_response = answers.error ? 2 : 0;
    std::memcpy(rtl.rd_readdata.data(), answers.word.data(), fpga::kWordBytes);
    Memory::Word written;
    std::memcpy(written.data(), rtl.wr_writedata.data(), fpga::kWordBytes);
    memory.Clock({rtl.rd_read != 0, rtl.rd_address, rtl.rd_burstcount, rtl.wr_write != 0,
                  rtl.wr_address, rtl.wr_burstcount, written});
    Edge();
  }

  void Access(uint32_t offset, CData& strobe) {
    rtl.csr_address = offset % fpga::kRegisterSpan / sizeof(uint32_t);
    strobe = 1;
    Cycle();
    strobe = 0;
    for (int i = 1; i < kCyclesPerAccess; ++i) Cycle();
  }

  void CopyLines(const Zeros& from, const Zeros& to, uint64_t offset, uint64_t bytes) const {
    const uint64_t first = offset / kCacheLine * kCacheLine;
    const uint64_t end =
        std::min<uint64_t>((offset + bytes + kCacheLine - 1) / kCacheLine * kCacheLine, size);
    if (bytes > 0 && first < end) std::memcpy(to.data() + first, from.data() + first, end - first);
  }

  uint32_t size;
  Zeros cpu_copy;
  Zeros device_copy;
  Memory memory;
  VerilatedContext context;
  Accelerator rtl;
  bool wrong_version = false;
};

SkiffSim* SkiffSimCreate(uint32_t memory_bytes, uint32_t stall_seed) {
  if (memory_bytes > UINT32_MAX - kBusAddress) return nullptr;
  try {
    return new SkiffSim(memory_bytes, stall_seed);
  } catch (const std::exception&) {
    return nullptr;
  }
}

void SkiffSimDestroy(SkiffSim* sim) {
  // Verilator finds its context through the thread, which need not be the one that made it.
  if (sim != nullptr) Verilated::threadContextp(&sim->context);
  delete sim;
}

uint32_t SkiffSimRead(SkiffSim* sim, uint32_t offset) {
  sim->Access(offset, sim->rtl.csr_read);
  return sim->rtl.csr_readdata + (offset == fpga::kRegVersion && sim->wrong_version ? 1 : 0);
}

void SkiffSimWrite(SkiffSim* sim, uint32_t offset, uint32_t value) {
  if (offset == fpga::kRegControl && (value & fpga::kControlReset) != 0)
    sim->memory.set_hung(false);
  sim->rtl.csr_writedata = value;
  sim->Access(offset, sim->rtl.csr_write);
}

bool SkiffSimWait(SkiffSim* sim, uint64_t cycles) {
  // Without memory the device soon stands still, and simulating more of that would only take time.
  constexpr uint64_t kHungCycles = 1000;
  if (sim->memory.hung()) cycles = std::min(cycles, kHungCycles);
  for (; cycles > 0 && sim->rtl.irq == 0; --cycles) sim->Cycle();
  return sim->rtl.irq != 0;
}

uint8_t* SkiffSimMemory(SkiffSim* sim) { return sim->cpu_copy.data(); }

uint32_t SkiffSimBusAddress(SkiffSim* /*sim*/) { return kBusAddress; }

void SkiffSimSyncForDevice(SkiffSim* sim, uint32_t offset, uint32_t bytes) {
  sim->CopyLines(sim->cpu_copy, sim->device_copy, offset, bytes);
}

void SkiffSimSyncForCpu(SkiffSim* sim, uint32_t offset, uint32_t bytes) {
  sim->CopyLines(sim->device_copy, sim->cpu_copy, offset, bytes);
}

void SkiffSimInject(SkiffSim* sim, SkiffSimFault fault) {
  sim->memory.set_hung(fault == kSkiffSimHang);
  sim->memory.set_next_read_fails(fault == kSkiffSimBusError);
  sim->wrong_version = fault == kSkiffSimWrongVersion;
}
