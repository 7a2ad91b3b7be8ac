// skiff._core: passes arrays between Python and a Runner. skiff/_core.pyi describes it, and the
// rest of the package is Python.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include <atomic>
#include <chrono>

#include "lite/api/model_io.h"
#include "lite/api/python/runner.h"
#include "lite/core/loop_hook.h"
#include "lite/utils/error.h"
#include "lite/utils/log.h"

namespace skiff {
namespace {

namespace api = paddle::lite_api;
namespace nb = nanobind;

using DenseArray = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// A damaged model's names, and so the messages that quote them, need not be UTF-8.
nb::str Text(std::string_view text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

std::string Bytes(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

nb::dlpack::dtype ArrayType(DType type) {
  return VisitType(type, []<class T>(T) {
    if constexpr (std::is_same_v<T, Half>) {
      return nb::dlpack::dtype{static_cast<uint8_t>(nb::dlpack::dtype_code::Float), 16, 1};
    } else {
      return nb::dtype<T>();
    }
  });
}

nb::object ToArray(Result result) {
  size_t extents[kMaxRank];
  std::ranges::copy(result.shape, extents);
  void* const data = result.elements->data();
  const nb::capsule owner(new Result(std::move(result)),
                          [](void* held) noexcept { delete static_cast<Result*>(held); });
  const Result& held = *static_cast<Result*>(owner.data());
  return nb::ndarray<nb::numpy>(data, held.shape.rank(), extents, owner, nullptr,
                                ArrayType(held.type))
      .cast();
}

nb::object Run(Runner& runner, const nb::tuple& objects) {
  const Graph& graph = runner.model().graph;
  if (objects.size() != graph.inputs.size()) return nb::none();
  std::vector<DenseArray> arrays(objects.size());
  std::vector<Argument> arguments(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) {
    const DType type = graph.values[graph.inputs[i]].type;
    DenseArray& array = arrays[i];
    if (!nb::try_cast(objects[i], array, /*convert=*/false) || array.dtype() != ArrayType(type) ||
        reinterpret_cast<uintptr_t>(array.data()) % SizeOf(type) != 0) {
      return nb::none();
    }
    arguments[i] = {type,
                    Shape(std::span(array.shape_ptr(), array.ndim())),
                    {static_cast<const std::byte*>(array.data()), array.nbytes()}};
  }
  std::vector<Result> results;
  {
    const nb::gil_scoped_release unlocked;
    results = runner.Run(arguments);
  }
  nb::list outputs;
  for (Result& result : results) outputs.append(ToArray(std::move(result)));
  return outputs;
}

nb::object Kept(Runner& runner, const std::string& name) {
  const auto copy = [&] {
    const nb::gil_scoped_release unlocked;
    return runner.Kept(name);
  };
  return ToArray(copy());
}

nb::tuple Describe(const Port& port) {
  nb::list extents;
  for (const int64_t extent : port.tensor().shape) extents.append(PublicExtent(extent));
  return nb::make_tuple(Text(port.name()), ToString(port.tensor().type), extents);
}

nb::tuple Interface(const Runner& runner) {
  const Model& model = runner.model();
  nb::list inputs, outputs, kept;
  for (size_t i = 0; i < model.inputs.size(); ++i) inputs.append(Describe(InputPort(model, i)));
  for (size_t i = 0; i < model.outputs.size(); ++i) {
    outputs.append(Describe(OutputPort(model, model.outputs[i], i)));
  }
  for (const auto& [name, output] : model.kept) {
    kept.append(Describe(OutputPort(model, {name}, output)));
  }
  return nb::make_tuple(inputs, outputs, kept);
}

void LogToPython(Severity severity, const std::string& message) {
  const nb::gil_scoped_acquire locked;
  const nb::str text = Text(message);
  if (severity != Severity::kWarning) {
    PySys_FormatStderr("skiff: %U\n", text.ptr());
  } else if (PyErr_WarnFormat(PyExc_RuntimeWarning, 2, "%U", text.ptr()) < 0) {
    // The warnings filter asks for an exception, but whoever warned expects none.
    PyErr_WriteUnraisable(nullptr);
  }
}

constinit std::atomic<unsigned long> main_thread = 0;

// Only Python's main thread handles signals. If a handler raises, as Ctrl-C's does, the run ends.
void HandleSignals() {
  using Clock = std::chrono::steady_clock;
  static constinit Clock::time_point due;
  if (PyThread_get_thread_ident() != main_thread || Clock::now() < due) return;
  const nb::gil_scoped_acquire locked;
  due = Clock::now() + std::chrono::milliseconds(100);
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void HandleSignalsInLoops() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  SetLoopHook(HandleSignals);
}

void BindErrors(nb::module_& module) {
  PyObject* const type = PyErr_NewExceptionWithDoc(
      "skiff.Error", "Skiff could not load or run a model.", PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* error_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(error_type), Text(error.what()).ptr());
        } catch (const std::bad_alloc&) {
          PyErr_SetString(static_cast<PyObject*>(error_type), "out of memory");
        }
      },
      type);
}

void BindConfig(nb::module_& module) {
  using Config = api::CxxConfig;
  nb::class_<Config>(module, "Config")
      .def(nb::init<>())
      .def("set_files",
           [](Config& config, const nb::bytes& model, const nb::bytes& params) {
             config.set_model_file(Bytes(model));
             config.set_param_file(Bytes(params));
           })
      .def("set_buffers",
           [](Config& config, const nb::bytes& model, const nb::bytes& params) {
             config.set_model_buffer(model.c_str(), model.size(), params.c_str(), params.size());
           })
      .def("set_kept_tensors", &Config::set_kept_tensors)
      .def("set_places", &Config::set_places)
      .def("set_threads", &Config::set_threads)
      .def("set_power_mode",
           [](Config& config, int mode) {
             config.set_power_mode(static_cast<api::PowerMode>(mode));
           })
      .def("set_opencl",
           [](Config& config, const nb::bytes& cache, int tune, int precision) {
             config.set_opencl_tune(static_cast<api::CLTuneMode>(tune), "", Bytes(cache));
             config.set_opencl_precision(static_cast<api::CLPrecisionType>(precision));
           })
      .def("allow_fp16",
           [](Config& config) { config.set_precision_mode(api::LITE_PRECISION_LOW); });
}

void BindRunner(nb::module_& module) {
  const auto load = [](const api::CxxConfig& config) {
    return new Runner(PredictorState::Of(*CreatePaddlePredictor(config)));
  };
  const auto save = [](const Runner& runner, const nb::bytes& path) {
    SaveModel(runner.model(), Bytes(path));
  };
  nb::class_<Runner>(module, "Runner")
      .def_static("load", load, WithoutGil())
      .def(
          "clone", [](Runner& runner) { return new Runner(runner.Clone()); }, WithoutGil())
      .def("interface", Interface)
      .def("run", Run)
      .def("cancel", &Runner::Cancel, WithoutGil())
      .def("kept", Kept)
      .def("lod", &Runner::Lod, WithoutGil())
      .def("shrink", &Runner::Shrink, WithoutGil())
      .def("restart", &Runner::Restart)
      .def("save", save);
}

}  // namespace
}  // namespace skiff

NB_MODULE(_core, module) {
  // Daemon threads and module globals may hold a model when Python exits.
  nanobind::set_leak_warnings(false);
  skiff::SetLogSink(skiff::LogToPython);
  module.attr("VERSION") = SKIFF_VERSION;
  module.def("load_plugin", [](const nanobind::bytes& path) {
    return paddle::lite_api::LoadPlugin(skiff::Bytes(path));
  });
  module.def("set_memory_limit", paddle::lite_api::SetMemoryLimit);
  skiff::HandleSignalsInLoops();
  skiff::BindErrors(module);
  skiff::BindConfig(module);
  skiff::BindRunner(module);
}
