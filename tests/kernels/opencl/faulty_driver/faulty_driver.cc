// An OpenCL driver that passes all calls on to the machine's, and changes the answer to one query.
#include <dlfcn.h>

#include <cstring>

#include "lite/backends/opencl/driver.h"

namespace {

cl_uint false_property = 0;
int64_t false_answer = 0;

template <class Object>
cl_int Query(const char* name, Object object, cl_uint property, size_t size, void* answer,
             size_t* length) {
  using Function = cl_int(Object, cl_uint, size_t, void*, size_t*);
  const cl_int status =
      reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name))(object, property, size, answer, length);
  if (property == false_property) std::memcpy(answer, &false_answer, size);
  return status;
}

}  // namespace

extern "C" {

void SetFalseAnswer(cl_uint property, int64_t answer) {
  false_property = property;
  false_answer = answer;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id id, cl_uint property, size_t size, void* answer,
                       size_t* length) {
  return Query("clGetDeviceInfo", id, property, size, answer, length);
}

cl_int clGetEventInfo(cl_event event, cl_uint property, size_t size, void* answer, size_t* length) {
  return Query("clGetEventInfo", event, property, size, answer, length);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
