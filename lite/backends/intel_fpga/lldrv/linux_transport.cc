#include "lite/backends/intel_fpga/lldrv/linux_transport.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "lite/backends/intel_fpga/interface.h"
#include "lite/utils/error.h"
#include "lite/utils/file.h"
#include "lite/utils/text.h"

namespace skiff::intel_fpga {
namespace {

// u-dma-buf's codes for the kernel's DMA directions.
enum Direction : uint32_t { kToDevice = 1, kFromDevice = 2 };

// Both drivers take locks that a signal interrupts.
template <class SystemCall>
auto Uninterrupted(const SystemCall& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

// An open device or sysfs file, and its mapping if it has one.
class DeviceFile {
 public:
  DeviceFile(std::string path, int access)
      : path_(std::move(path)),
        descriptor_(Uninterrupted([&] { return open(path_.c_str(), access | O_CLOEXEC); })) {
    if (descriptor_ >= 0) return;
    Require(errno != EACCES && errno != EPERM, "no permission to open ", path_,
            "; install the udev rules 90-skiff-fpga.rules and join the group skiff");
    FailTo("open");
  }
  DeviceFile(const DeviceFile&) = delete;
  DeviceFile& operator=(const DeviceFile&) = delete;

  ~DeviceFile() {
    if (!mapping_.empty()) munmap(mapping_.data(), mapping_.size());
    // A child that was forked meanwhile shares the lock, and would keep it.
    if (holder_ == getpid()) flock(descriptor_, LOCK_UN);
    close(descriptor_);
  }

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  std::span<std::byte> mapping() const { return mapping_; }

  void Map(size_t bytes) {
    void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    if (start == MAP_FAILED) FailTo("map");
    mapping_ = {static_cast<std::byte*>(start), bytes};
  }

  // False if another process has the lock. The kernel drops it with the process, however that ends.
  bool TryLock() {
    if (Uninterrupted([&] { return flock(descriptor_, LOCK_EX | LOCK_NB); }) != 0) {
      if (errno != EWOULDBLOCK) FailTo("lock");
      return false;
    }
    holder_ = getpid();
    return true;
  }

  // Both drivers take all of a write, or none.
  bool TryWrite(const void* data, size_t bytes) const {
    return Uninterrupted([&] { return write(descriptor_, data, bytes); }) >= 0;
  }

  [[noreturn]] void FailTo(const char* action) const {
    Fail("cannot ", action, " ", path_, ": ", std::strerror(errno));
  }

 private:
  std::string path_;
  int descriptor_;
  std::span<std::byte> mapping_;
  pid_t holder_ = 0;
};

bool Exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string ReadAttribute(const std::string& path) {
  return std::string(Trim(AsText(ReadFile(path).bytes())));
}

// The accelerator's addresses have 32 bits.
uint32_t ReadNumber(const std::string& path) {
  const std::string text = ReadAttribute(path);
  char* end = nullptr;
  const uint64_t number = std::strtoull(text.c_str(), &end, 0);
  Require(!text.empty() && *end == '\0' && number <= UINT32_MAX, path, " holds '", text,
          "'; expected a number below 2^32");
  return static_cast<uint32_t>(number);
}

// Gives "uioN". The number follows the order of probing, so only the name is dependable.
std::string FindUio(const std::string& root) {
  const std::string folder = root + "/sys/class/uio/";
  const std::unique_ptr<DIR, int (*)(DIR*)> list(opendir(folder.c_str()), closedir);
  while (const dirent* entry = list ? readdir(list.get()) : nullptr) {
    const std::string file = Str(folder, entry->d_name, "/name");
    // Some kernels add the unit address to the name.
    if (Exists(file) && Split(ReadAttribute(file), "@")[0] == kUioName) return entry->d_name;
  }
  Fail("no FPGA: ", folder, " has no device named ", kUioName,
       "; apply the overlay skiff-fpga.dtbo and load uio_pdrv_genirq with of_id=generic-uio, or "
       "set SKIFF_FPGA_DEVICE=sim for the simulator");
}

std::string FindDmaBuffer(const std::string& root) {
  std::string folder = Str(root, "/sys/class/u-dma-buf/", kDmaBufferName);
  Require(Exists(folder), "the FPGA has no DMA memory: ", folder,
          " is missing; load the module u-dma-buf, and if dmesg says that it could not allocate, "
          "raise cma= on the kernel's command line");
  // The kernel would skip every sync, and each side would read stale bytes.
  const std::string coherent = folder + "/dma_coherent";
  Require(!Exists(coherent) || ReadNumber(coherent) == 0,
          "the FPGA's memory is marked as coherent, "
          "but its port bypasses the caches; remove dma-coherent from ",
          kDmaBufferName, " in the device tree");
  return folder;
}

// Touching the bridge to an empty fabric would stop the whole system.
void RequireProgrammed(const std::string& root) {
  const std::string file = root + "/sys/class/fpga_manager/fpga0/state";
  if (!Exists(file)) return;
  const std::string state = ReadAttribute(file);
  Require(state == "operating", "the FPGA is not programmed: ", file, " holds '", state,
          "'; expected 'operating'; have the boot loader load skiff.rbf");
}

class LinuxTransport final : public Transport {
 public:
  LinuxTransport(const std::string& root, const std::string& uio, const std::string& buffer)
      : uio_(Str(root, "/dev/", uio), O_RDWR),
        // Without O_SYNC the mapping is cached.
        memory_(Str(root, "/dev/", kDmaBufferName), O_RDWR),
        for_device_(buffer + "/sync_for_device", O_WRONLY),
        for_cpu_(buffer + "/sync_for_cpu", O_WRONLY),
        bus_address_(ReadNumber(buffer + "/phys_addr")) {
    Require(uio_.TryLock(), "the FPGA is in use by another process; `fuser ", uio_.path(),
            "` names it; stop it, or run both models in one process");
    MapRegisters(Str(root, "/sys/class/uio/", uio, "/maps/map0/"));
    memory_.Map(ReadNumber(buffer + "/size"));
    Unmask();
  }

  std::string name() const override { return uio_.path(); }
  bool simulated() const override { return false; }
  uint32_t Read(uint32_t offset) override { return registers_[offset / 4]; }
  void Write(uint32_t offset, uint32_t value) override { registers_[offset / 4] = value; }
  std::span<std::byte> memory() const override { return memory_.mapping(); }
  uint32_t bus_address() const override { return bus_address_; }

  bool WaitForInterrupt(std::chrono::microseconds timeout) override {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + timeout;
    for (; timeout.count() > 0;
         timeout = duration_cast<decltype(timeout)>(deadline - Clock::now())) {
      Unmask();
      pollfd watched = {uio_.descriptor(), POLLIN};
      const int ready =
          poll(&watched, 1, std::chrono::ceil<std::chrono::milliseconds>(timeout).count());
      if (ready < 0 && errno != EINTR) uio_.FailTo("wait for");
      if (ready <= 0) continue;
      int32_t count = 0;
      if (Uninterrupted([&] { return read(uio_.descriptor(), &count, sizeof(count)); }) < 0) {
        uio_.FailTo("read");
      }
      // An interrupt may be left over from a job that was given up.
      if ((Read(kRegStatus) & kStatusDone) != 0) return true;
    }
    return false;
  }

  void SyncForDevice(uint32_t offset, uint32_t bytes) override {
    Sync(for_device_, kToDevice, offset, bytes);
  }

  void SyncForCpu(uint32_t offset, uint32_t bytes) override {
    Sync(for_cpu_, kFromDevice, offset, bytes);
  }

 private:
  // The kernel masks the interrupt each time that it comes.
  void Unmask() const {
    const int32_t on = 1;
    if (uio_.TryWrite(&on, sizeof(on))) return;
    Require(errno != EIO, uio_.path(), " has no interrupt; check interrupts in the device tree");
    uio_.FailTo("write to");
  }

  // The mapping starts on a page, which the registers need not. Kernels tell how far into it they
  // lie in the address, in the offset, or in both.
  void MapRegisters(const std::string& map) {
    const size_t offset =
        (ReadNumber(map + "addr") | ReadNumber(map + "offset")) % sysconf(_SC_PAGESIZE);
    const uint32_t size = ReadNumber(map + "size");
    Require(size >= kRegisterSpan, map, "size is ", size, "; expected ", kRegisterSpan,
            " or more; correct reg in the device tree");
    uio_.Map(offset + kRegisterSpan);
    registers_ = reinterpret_cast<volatile uint32_t*>(uio_.mapping().data() + offset);
  }

  // One write carries the range and the direction, so threads cannot mix up each other's.
  static void Sync(const DeviceFile& file, Direction direction, uint32_t offset, uint32_t bytes) {
    char command[32];
    const int length = std::snprintf(command, sizeof(command), "0x%08" PRIX32 "%08" PRIX32 "\n",
                                     offset, bytes | direction << 2 | 1);
    if (!file.TryWrite(command, length)) file.FailTo("write to");
  }

  DeviceFile uio_;
  DeviceFile memory_;
  DeviceFile for_device_;
  DeviceFile for_cpu_;
  uint32_t bus_address_;
  volatile uint32_t* registers_ = nullptr;
};

}  // namespace

std::unique_ptr<Transport> OpenBoard(const std::string& root) {
  const std::string uio = FindUio(root);
  RequireProgrammed(root);
  return std::make_unique<LinuxTransport>(root, uio, FindDmaBuffer(root));
}

}  // namespace skiff::intel_fpga
