#include "lite/backends/opencl/device.h"

#include <algorithm>
#include <mutex>

#include "lite/utils/buffer.h"
#include "lite/utils/debug_options.h"
#include "lite/utils/error.h"

namespace skiff::opencl {
namespace {

constexpr int64_t kTexelBytes = 16;

// Fused kernels count on these. The embedded profile promises less.
constexpr size_t kArgumentBytes = 1024;
constexpr cl_uint kImageArguments = 16;
constexpr cl_device_fp_config kArithmetic = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;

// Both follow what LiteRT does on these GPUs.
constexpr std::pair<std::string_view, Quirks> kQuirks[] = {
    {"Adreno", {.prefers_images = true}},
    {"Mali", {.flush_period = 24}},
};

std::string FindFlaw(const Driver& cl, cl_device_id id) {
  const auto text = [&](cl_device_info property) {
    return cl.GetDeviceInfo.Get<std::string>(id, property);
  };
  if (cl.GetDeviceInfo.Get<cl_bool>(id, CL_DEVICE_AVAILABLE) == CL_FALSE) return "it is busy";
  if (cl.GetDeviceInfo.Get<cl_bool>(id, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    return "it has no compiler";
  }
  const std::string version = text(CL_DEVICE_VERSION);
  if (version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1")) {
    return "it is older than OpenCL 1.2";
  }
  if (cl.GetDeviceInfo.Get<cl_bool>(id, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
    return "it is big-endian";
  }
  if (cl.GetDeviceInfo.Get<size_t>(id, CL_DEVICE_MAX_PARAMETER_SIZE) < kArgumentBytes) {
    return Str("its kernels take fewer than ", kArgumentBytes, " bytes of arguments");
  }
  const auto arithmetic = cl.GetDeviceInfo.Get<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG);
  if ((arithmetic & kArithmetic) != kArithmetic) {
    return "its floats lack infinities or rounding to nearest";
  }
  const bool has_int64 = text(CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
                         text(CL_DEVICE_EXTENSIONS).find("cles_khr_int64") != std::string::npos;
  return has_int64 ? "" : "it has no 64-bit integers";
}

DeviceInfo Describe(const Driver& cl, cl_platform_id platform, cl_device_id id) {
  const auto get = [&]<class T>(T, cl_device_info property) {
    return cl.GetDeviceInfo.Get<T>(id, property);
  };
  const auto limit = [&](auto type, cl_device_info property) {
    return static_cast<int64_t>(std::min<uint64_t>(get(type, property), INT64_MAX));
  };
  DeviceInfo info = {.platform = platform,
                     .id = id,
                     .name = get(std::string(), CL_DEVICE_NAME),
                     .version = Str(get(std::string(), CL_DEVICE_VERSION), ", driver ",
                                    get(std::string(), CL_DRIVER_VERSION)),
                     .is_gpu = (get(cl_device_type{}, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
                     .flaw = FindFlaw(cl, id),
                     .compute_units = limit(cl_uint{}, CL_DEVICE_MAX_COMPUTE_UNITS),
                     .largest_group = limit(size_t{}, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                     .local_bytes = limit(cl_ulong{}, CL_DEVICE_LOCAL_MEM_SIZE),
                     .has_fast_local_memory =
                         get(cl_device_local_mem_type{}, CL_DEVICE_LOCAL_MEM_TYPE) == CL_LOCAL,
                     .largest_buffer_bytes = limit(cl_ulong{}, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
  if (!info.flaw.empty()) return info;
  const auto sides = get(std::array<size_t, 8>(), CL_DEVICE_MAX_WORK_ITEM_SIZES);
  std::copy_n(sides.begin(), 3, info.largest_group_sides.begin());
  if (get(cl_bool{}, CL_DEVICE_IMAGE_SUPPORT) == CL_TRUE &&
      get(cl_uint{}, CL_DEVICE_MAX_READ_IMAGE_ARGS) >= kImageArguments) {
    info.largest_image_texels = limit(size_t{}, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE);
  }
  for (const auto& [family, quirks] : kQuirks) {
    if ((info.name + info.version).find(family) != std::string::npos) info.quirks = quirks;
  }
  return info;
}

// Calls a clGet...IDs function, which fails when there is nothing to list.
template <class Id, class Function, class... Arguments>
std::vector<Id> ListIds(const Call<Function>& list, Arguments... arguments) {
  cl_uint count = 0;
  if (list.unchecked()(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  list(arguments..., count, ids.data(), nullptr);
  return ids;
}

DeviceInfo FindDevice(const Driver& driver, int wanted) {
  const std::vector<DeviceInfo> devices = ListDevices(driver);
  return devices[ChooseDevice(devices, wanted)];
}

Handle<cl_context> MakeContext(const Driver& cl, const DeviceInfo& info) {
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(info.platform), 0};
  return cl.CreateContext.Create(cl.ReleaseContext, properties, 1, &info.id, nullptr, nullptr);
}

}  // namespace

std::vector<DeviceInfo> ListDevices(const Driver& driver) {
  // Loaders and drivers set themselves up in these calls, not all of them under a lock.
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::vector<DeviceInfo> devices;
  for (cl_platform_id platform : ListIds<cl_platform_id>(driver.GetPlatformIDs)) {
    for (cl_device_id id :
         ListIds<cl_device_id>(driver.GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      devices.push_back(Describe(driver, platform, id));
    }
  }
  Require(!devices.empty(), driver.library.path(), " finds no OpenCL device. Install the GPU's ",
          "driver, and check that a file in /etc/OpenCL/vendors names it");
  return devices;
}

size_t ChooseDevice(std::span<const DeviceInfo> devices, int wanted) {
  const std::string number = wanted >= 0 ? Str(wanted) : DebugValue(DebugOption::kOpenClDevice);
  size_t chosen = 0;
  if (number.empty()) {
    const auto merit = [](const DeviceInfo& d) { return std::pair(d.flaw.empty(), d.is_gpu); };
    chosen = std::ranges::max_element(devices, {}, merit) - devices.begin();
  } else {
    while (chosen < devices.size() && Str(chosen) != number) ++chosen;
    Require(chosen < devices.size(), "there is no OpenCL device '", number, "'; expected 0 to ",
            devices.size() - 1, ", as 'skiff devices' lists them");
  }
  const DeviceInfo& device = devices[chosen];
  Require(device.flaw.empty(), "cannot use the OpenCL device ", device.name, ": ", device.flaw);
  return chosen;
}

Device::Device(const std::string& library, int wanted)
    : driver_(library),
      info_(FindDevice(driver_, wanted)),
      context_(MakeContext(driver_, info_)),
      uploads_(MakeQueue(false)) {}

Handle<cl_command_queue> Device::MakeQueue(bool timed) const {
  return driver_.CreateCommandQueue.Create(driver_.ReleaseCommandQueue, context(), info_.id,
                                           timed ? CL_QUEUE_PROFILING_ENABLE : 0);
}

Memory Device::Allocate(int64_t bytes) const {
  return driver_.CreateBuffer.Create(driver_.ReleaseMemObject, context(), CL_MEM_READ_WRITE,
                                     RoundUp(bytes, kTexelBytes), nullptr);
}

// CL_MEM_COPY_HOST_PTR would read past the bytes, and make some drivers keep a second copy.
Memory Device::Upload(std::span<const std::byte> bytes) const {
  Memory memory = Allocate(std::ssize(bytes));
  driver_.EnqueueWriteBuffer(uploads_.get(), memory.get(), CL_TRUE, 0, bytes.size(), bytes.data(),
                             0, nullptr, nullptr);
  driver_.Finish(uploads_.get());  // Only now may other queues read it.
  return memory;
}

Memory Device::ViewAsImage(const Memory& buffer, int64_t texels, bool half) const {
  const cl_image_format format = {CL_RGBA, static_cast<cl_uint>(half ? CL_HALF_FLOAT : CL_FLOAT)};
  cl_image_desc description = {};
  description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  description.image_width = texels;
  description.buffer = buffer.get();
  return driver_.CreateImage.Create(driver_.ReleaseMemObject, context(), CL_MEM_READ_ONLY, &format,
                                    &description, nullptr);
}

void Device::Finish(cl_command_queue queue, cl_event last) const {
  const std::unique_ptr<_cl_event, decltype(&clReleaseEvent)> owned(
      last, driver_.ReleaseEvent.unchecked());
  driver_.Finish(queue);
  if (last == nullptr) return;
  Check(driver_.GetEventInfo.Get<cl_int>(last, CL_EVENT_COMMAND_EXECUTION_STATUS),
        "a command on the device");
}

double Device::Milliseconds(cl_event event) const {
  const auto time = [&](cl_profiling_info moment) {
    return driver_.GetEventProfilingInfo.Get<cl_ulong>(event, moment);
  };
  return static_cast<double>(time(CL_PROFILING_COMMAND_END) - time(CL_PROFILING_COMMAND_START)) /
         1e6;
}

}  // namespace skiff::opencl
