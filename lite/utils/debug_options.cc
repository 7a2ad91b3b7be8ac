#include "lite/utils/debug_options.h"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace skiff {
namespace {

struct Description {
  const char* variable;
  const char* example;
  const char* meaning;
};

// In DebugOption's order.
constexpr Description kOptions[] = {
    {"SKIFF_HELP", "1", "list these options"},
    {"SKIFF_VERBOSE", "1", "log conversion, loading and memory planning"},
    {"SKIFF_PRINT_PLACEMENT", "1", "print each node's Place and kernel when they are chosen"},
    {"SKIFF_DUMP_DIR", "DIR", "write each node's outputs to DIR as .npy files"},
    {"SKIFF_ISA", "NAME",
     "use these CPU kernels: avx512, avx2, neon_i8mm, neon_sdot, neon or portable"},
    {"SKIFF_FPGA_DEVICE", "sim", "run the intel_fpga Place on the simulator"},
    {"SKIFF_OPENCL_LIBRARY", "FILE", "load this OpenCL driver"},
    {"SKIFF_OPENCL_DEVICE", "N", "use this OpenCL device, as `skiff devices` numbers them"},
    {"SKIFF_SHOW_OCL_BUILD_ERROR", "1", "print the log, options and source of a failed build"},
};

using Values = std::array<std::string, std::size(kOptions)>;

bool IsOn(const std::string& value) { return !value.empty() && value != "0"; }

Values ReadEnvironment() {
  Values values;
  for (size_t i = 0; i < values.size(); ++i) {
    if (const char* value = std::getenv(kOptions[i].variable)) values[i] = value;
  }
  if (IsOn(values[static_cast<size_t>(DebugOption::kHelp)])) {
    std::fputs("Skiff's debug options:\n", stderr);
    for (const auto& [variable, example, meaning] : kOptions) {
      std::fprintf(stderr, "  %-28s %s\n", (std::string(variable) + "=" + example).c_str(),
                   meaning);
    }
  }
  return values;
}

}  // namespace

const std::string& DebugValue(DebugOption option) {
  // Never destroyed: a predictor may outlive main, in a global or on another thread.
  static const Values& values = *new Values(ReadEnvironment());
  return values[static_cast<size_t>(option)];
}

bool DebugEnabled(DebugOption option) { return IsOn(DebugValue(option)); }

}  // namespace skiff
