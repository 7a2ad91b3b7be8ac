#include "lite/api/plugin/registry.h"

#include <algorithm>
#include <mutex>

#include "lite/api/places.h"
#include "lite/api/plugin/backend.h"
#include "lite/api/plugin/view.h"
#include "lite/kernels/cpu/cpu_backend.h"
#include "lite/operators/custom_ops.h"
#include "lite/utils/log.h"
#include "lite/utils/shared_library.h"
#include "lite/utils/text.h"

namespace skiff::plugin {
namespace {

struct Registry {
  std::mutex mutex;
  std::vector<const skiff_plugin*> plugins;
  std::vector<std::string> origins;
};

Registry& TheRegistry() {
  static Registry& registry = *new Registry;  // Other threads may outlive main.
  return registry;
}

std::span<const skiff_plugin_kernel> KernelsOf(const skiff_plugin& plugin) {
  return {plugin.kernels, plugin.kernel_count};
}

void RequireWord(const char* text, const char* role) {
  const std::string_view word = text != nullptr ? text : "";
  Require(!word.empty() && word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") ==
                               std::string_view::npos,
          role, " is '", word, "'; expected small letters, digits and underscores");
}

void CheckKernel(const skiff_plugin& plugin, const skiff_plugin_kernel& kernel) {
  Require(kernel.op != nullptr, "it names no op");
  RequireWord(kernel.alias, "its alias");
  const Op op = OpOf(kernel);
  if (kernel.run != nullptr) return;
  Require(op != Op::kCustom, "a custom op needs a run function");
  Require(plugin.prepare != nullptr && plugin.run != nullptr && plugin.release != nullptr,
          "it has no run function, so the plugin needs prepare, run and release");
}

void Check(const skiff_plugin* plugin) {
  Require(plugin != nullptr, "the plugin is a null pointer");
  Require(plugin->abi_version == SKIFF_PLUGIN_ABI_VERSION, "the plugin has ABI version ",
          plugin->abi_version, "; expected ", SKIFF_PLUGIN_ABI_VERSION,
          ". Build it with the skiff_plugin.h of this Skiff");
  Require(plugin->size == sizeof(skiff_plugin), "the plugin's size field is ", plugin->size,
          "; expected sizeof(skiff_plugin), which is ", sizeof(skiff_plugin));
  RequireWord(plugin->name, "the plugin's name");
  const std::vector<std::string> isas = AvailableCpuIsas();  // They name the CPU's kernels.
  Require(!IsBuiltInPlace(plugin->name) && std::ranges::count(isas, plugin->name) == 0,
          "the plugin's name '", plugin->name, "' is that of a built-in Place or backend");
  Require(plugin->kernels != nullptr && plugin->kernel_count > 0, "the plugin has no kernels");
  const std::span kernels = KernelsOf(*plugin);
  for (size_t i = 0; i < kernels.size(); ++i) {
    const skiff_plugin_kernel& kernel = kernels[i];
    WithContext(Str("kernel ", i), [&] { CheckKernel(*plugin, kernel); });
    for (size_t j = 0; j < i; ++j) {
      Require(std::string_view(kernel.op) != kernels[j].op ||
                  std::string_view(kernel.alias) != kernels[j].alias,
              "kernels ", j, " and ", i, " are both ", plugin->name, "/", kernel.op, "/",
              kernel.alias, "; give one another alias");
    }
  }
}

void InferCustomOp(const skiff_plugin& plugin, const skiff_plugin_kernel& kernel,
                   const Operation& operation) {
  View view;
  const skiff_plugin_node node = view.Add(operation, kernel);
  Call(plugin, kernel.infer, &node);
  for (size_t i = 0; i < node.output_count; ++i) {
    operation.out(i).type = TypeOf(*node.outputs[i]);
    operation.out(i).shape = ShapeOf(*node.outputs[i]);
  }
}

void TryToOpen(const skiff_plugin& plugin, bool custom_ops_only, std::string_view word,
               std::vector<Place>& places) {
  try {
    places.push_back({std::string(word), MakeBackend(plugin, custom_ops_only)});
  } catch (const Error& error) {
    Warn(error.what(), "; the next Place takes over");
  }
}

}  // namespace

void Register(const skiff_plugin* plugin, const std::string& origin) {
  WithContext(origin, [&] { Check(plugin); });
  auto& [mutex, plugins, origins] = TheRegistry();
  const std::lock_guard lock(mutex);
  for (size_t i = 0; i < plugins.size(); ++i) {
    if (plugins[i] == plugin) return;
    Require(std::string_view(plugins[i]->name) != plugin->name, origins[i], " and ", origin,
            " are both the plugin '", plugin->name, "'");
  }
  for (const skiff_plugin_kernel& kernel : KernelsOf(*plugin)) {
    if (kernel.infer == nullptr) continue;
    AddCustomOp(kernel.op, [plugin, &kernel](const Operation& operation) {
      InferCustomOp(*plugin, kernel, operation);
    });
  }
  plugins.reserve(plugins.size() + 1);  // The lists stay in step if memory runs out.
  origins.push_back(origin);
  plugins.push_back(plugin);
}

const skiff_plugin& Load(const std::string& path) {
  // The loader would look for a bare name in the system's folders.
  const std::string file = path.find('/') == std::string::npos ? "./" + path : path;
  const skiff_plugin* plugin = WithContext("cannot load a plugin", [&] {
    return SharedLibrary({&file, 1}).Get<decltype(skiff_plugin_entry)>("skiff_plugin_entry")();
  });
  Register(plugin, path);
  return *plugin;
}

std::vector<const skiff_plugin*> Registered() {
  const std::lock_guard lock(TheRegistry().mutex);
  return TheRegistry().plugins;
}

const skiff_plugin* Find(std::string_view word) {
  for (const skiff_plugin* plugin : Registered()) {
    if (Lowercase(word) == plugin->name) return plugin;
  }
  return nullptr;
}

void AddPlace(const skiff_plugin& plugin, std::string_view word, std::vector<Place>& places) {
  TryToOpen(plugin, false, word, places);
}

void AddCustomOpPlaces(std::span<const skiff_plugin* const> unlisted, std::vector<Place>& places) {
  Place last = std::move(places.back());
  places.pop_back();
  for (const skiff_plugin* plugin : unlisted) {
    const auto custom = [](const skiff_plugin_kernel& kernel) { return kernel.infer != nullptr; };
    if (std::ranges::any_of(KernelsOf(*plugin), custom))
      TryToOpen(*plugin, true, plugin->name, places);
  }
  places.push_back(std::move(last));
}

}  // namespace skiff::plugin
