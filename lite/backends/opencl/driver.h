// The OpenCL 1.2 functions that Skiff calls, in a driver that is opened at run time.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>

#include "lite/utils/shared_library.h"

namespace skiff::opencl {

// Shares one of the driver's objects, such as a cl_mem.
template <class Pointer>
using Handle = std::shared_ptr<std::remove_pointer_t<Pointer>>;

// An Error that names the call and the status, unless that is CL_SUCCESS.
void Check(cl_int status, const char* call);

// One of the driver's functions. A failure of it is an Error.
template <class Function>
class Call {
 public:
  Call(const SharedLibrary& library, const char* name)
      : name_(name), function_(library.Get<Function>(name)) {}

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    Check(function_(arguments...), name_);
  }

  // For a function whose last parameter receives the status.
  template <class Release, class... Arguments>
  auto Create(const Call<Release>& release, Arguments... arguments) const {
    cl_int status = CL_SUCCESS;
    const auto object = function_(arguments..., &status);
    Check(status, name_);
    return Handle<decltype(object)>(object, release.unchecked());
  }

  // For a clGet...Info function; the arguments end with the property.
  template <class T, class... Arguments>
  T Get(Arguments... arguments) const {
    T value = {};
    if constexpr (std::is_same_v<T, std::string>) {
      size_t size = 0;
      (*this)(arguments..., size_t{0}, nullptr, &size);
      value.resize(size);
      (*this)(arguments..., size, value.data(), nullptr);
      return value.c_str();
    } else {
      (*this)(arguments..., sizeof(T), &value, nullptr);
      return value;
    }
  }

  Function* unchecked() const { return function_; }

 private:
  const char* name_;
  Function* function_;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name.
#define SKIFF_OPENCL_CALL(name) \
  Call<decltype(cl##name)> name { library, "cl" #name }
// NOLINTEND(bugprone-macro-parentheses)

struct Driver {
  // Opens `path`; if that is empty, SKIFF_OPENCL_LIBRARY; and else the first of the usual files.
  explicit Driver(const std::string& path);

  SharedLibrary library;
  SKIFF_OPENCL_CALL(GetPlatformIDs);
  SKIFF_OPENCL_CALL(GetDeviceIDs);
  SKIFF_OPENCL_CALL(GetDeviceInfo);
  SKIFF_OPENCL_CALL(CreateContext);
  SKIFF_OPENCL_CALL(ReleaseContext);
  SKIFF_OPENCL_CALL(CreateCommandQueue);
  SKIFF_OPENCL_CALL(ReleaseCommandQueue);
  SKIFF_OPENCL_CALL(CreateBuffer);
  SKIFF_OPENCL_CALL(CreateImage);
  SKIFF_OPENCL_CALL(ReleaseMemObject);
  SKIFF_OPENCL_CALL(CreateProgramWithSource);
  SKIFF_OPENCL_CALL(CreateProgramWithBinary);
  SKIFF_OPENCL_CALL(BuildProgram);
  SKIFF_OPENCL_CALL(GetProgramInfo);
  SKIFF_OPENCL_CALL(GetProgramBuildInfo);
  SKIFF_OPENCL_CALL(ReleaseProgram);
  SKIFF_OPENCL_CALL(CreateKernel);
  SKIFF_OPENCL_CALL(SetKernelArg);
  SKIFF_OPENCL_CALL(GetKernelWorkGroupInfo);
  SKIFF_OPENCL_CALL(ReleaseKernel);
  SKIFF_OPENCL_CALL(EnqueueWriteBuffer);
  SKIFF_OPENCL_CALL(EnqueueReadBuffer);
  SKIFF_OPENCL_CALL(EnqueueNDRangeKernel);
  SKIFF_OPENCL_CALL(GetEventInfo);
  SKIFF_OPENCL_CALL(GetEventProfilingInfo);
  SKIFF_OPENCL_CALL(ReleaseEvent);
  SKIFF_OPENCL_CALL(Flush);
  SKIFF_OPENCL_CALL(Finish);
};

#undef SKIFF_OPENCL_CALL

}  // namespace skiff::opencl
