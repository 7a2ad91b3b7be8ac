// One OpenCL device: its limits, its context and its memory. Any thread may use it.
#pragma once

#include <array>
#include <vector>

#include "lite/backends/opencl/driver.h"

namespace skiff::opencl {

// Habits of a family of GPUs that no query reveals.
struct Quirks {
  bool prefers_images = false;
  int flush_period = 0;  // Launches between flushes, for a driver that sits idle until one.
};

struct DeviceInfo {
  cl_platform_id platform;
  cl_device_id id;
  std::string name;
  std::string version;  // Of OpenCL and of the driver.
  bool is_gpu;
  std::string flaw;  // Why Skiff cannot use it; empty if it can.
  int64_t compute_units;
  int64_t largest_group;
  std::array<int64_t, 3> largest_group_sides;
  int64_t local_bytes;
  bool has_fast_local_memory;
  int64_t largest_buffer_bytes;
  int64_t largest_image_texels;  // 0 without images.
  Quirks quirks;
};

// The devices of all platforms, in the order in which users number them. None is an Error.
std::vector<DeviceInfo> ListDevices(const Driver& driver);

// `wanted`; if that is negative, SKIFF_OPENCL_DEVICE; and else the first GPU, or the first device.
size_t ChooseDevice(std::span<const DeviceInfo> devices, int wanted);

using Memory = Handle<cl_mem>;

class Device {
 public:
  Device(const std::string& library, int wanted);

  const Driver& cl() const { return driver_; }
  const DeviceInfo& info() const { return info_; }
  cl_context context() const { return context_.get(); }

  Handle<cl_command_queue> MakeQueue(bool timed) const;

  // A buffer of at least `bytes`, in whole texels.
  Memory Allocate(int64_t bytes) const;
  Memory Upload(std::span<const std::byte> bytes) const;

  // The start of a buffer of float32 or float16 as an image with four elements a texel.
  Memory ViewAsImage(const Memory& buffer, int64_t texels, bool half) const;

  // Waits for the queue, and releases the event of its last command, if any. Only an event tells of
  // a command that fails while it runs; that is an Error.
  void Finish(cl_command_queue queue, cl_event last) const;

  // How long a finished command of a timed queue ran.
  double Milliseconds(cl_event event) const;

 private:
  Driver driver_;
  DeviceInfo info_;
  Handle<cl_context> context_;
  Handle<cl_command_queue> uploads_;
};

}  // namespace skiff::opencl
