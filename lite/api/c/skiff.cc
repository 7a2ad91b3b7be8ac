// The C API, which turns the C++ API's exceptions into codes and messages.
#include "lite/api/c/skiff.h"

#include "lite/api/c/skiff_plugin.h"
#include "lite/api/predictor_state.h"
#include "lite/utils/error.h"

namespace api = paddle::lite_api;

struct skiff_predictor {
  api::MobileConfig config;
  std::shared_ptr<api::PaddlePredictor> loaded;
  // The exception holds the message, so that telling of a lack of memory takes none.
  std::exception_ptr failure;
  const char* message = "";

  skiff::PredictorState& state() const { return *skiff::PredictorState::Of(*loaded); }
};

namespace skiff {
namespace {

static_assert(SKIFF_MAX_RANK == kMaxRank && SKIFF_BOOL == static_cast<int>(DType::MAX));
static_assert(SKIFF_UINT8 == static_cast<int>(DType::kU8));

enum class When { kBeforeLoad, kAfterLoad };

skiff_status Refuse(skiff_predictor& predictor, skiff_status status, const char* message) {
  predictor.message = message;
  return status;
}

// Returns `failure` if the work throws. No pointer may be null.
template <class Work>
skiff_status Try(skiff_predictor* predictor, When when, skiff_status failure,
                 std::initializer_list<const void*> pointers, const Work& work) {
  if (predictor == nullptr) return SKIFF_ERROR_ARGUMENT;
  if (std::ranges::count(pointers, nullptr) > 0) {
    return Refuse(*predictor, SKIFF_ERROR_ARGUMENT, "an argument is a null pointer");
  }
  if ((predictor->loaded != nullptr) != (when == When::kAfterLoad)) {
    return Refuse(*predictor, SKIFF_ERROR_ORDER,
                  predictor->loaded ? "the predictor has a model already; create another"
                                    : "the predictor has no model yet; load one first");
  }
  try {
    work();
    return SKIFF_OK;
  } catch (const std::bad_alloc&) {
    return Refuse(*predictor, failure, "out of memory");
  } catch (const std::exception& error) {
    predictor->failure = std::current_exception();
    return Refuse(*predictor, failure, error.what());
  }
}

template <class Name>
skiff_status Load(skiff_predictor* predictor, const void* source, const Name& name_model) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_LOAD, {source}, [&] {
    name_model(predictor->config);
    predictor->loaded = CreatePaddlePredictor(predictor->config);
  });
}

template <class Describe>
skiff_status Get(skiff_predictor* predictor, skiff_tensor* tensor, const Describe& describe) {
  return Try(predictor, When::kAfterLoad, SKIFF_ERROR_ARGUMENT, {tensor},
             [&] { *tensor = describe(predictor->state()); });
}

skiff_tensor Describe(const Tensor& tensor, const std::string& name) {
  skiff_tensor description = {.dtype = static_cast<skiff_dtype>(tensor.type),
                              .rank = tensor.shape.rank(),
                              .data = tensor.data,
                              .bytes = static_cast<size_t>(tensor.data ? tensor.bytes() : 0),
                              .name = name.c_str()};
  std::ranges::transform(tensor.shape, description.shape, PublicExtent);
  return description;
}

skiff_tensor Describe(const Port& port) { return Describe(port.tensor(), port.name()); }

void SetInput(InputPort& input, const skiff_tensor& tensor) {
  input.Release();
  Require(tensor.dtype >= 0 && tensor.dtype <= SKIFF_BOOL, "input '", input.name(),
          "': the dtype is ", tensor.dtype, "; expected SKIFF_FLOAT32 or the like");
  Require(tensor.rank >= 0 && tensor.rank <= kMaxRank, "input '", input.name(), "': the rank is ",
          tensor.rank, "; expected 0 to ", kMaxRank);
  input.Borrow(static_cast<DType>(tensor.dtype), std::span(tensor.shape, tensor.rank),
               {static_cast<const std::byte*>(tensor.data), tensor.bytes});
}

}  // namespace
}  // namespace skiff

using skiff::Get, skiff::Load, skiff::PredictorState, skiff::Try, skiff::When;

const char* skiff_version() { return SKIFF_VERSION; }

void skiff_set_memory_limit(uint64_t bytes) { api::SetMemoryLimit(bytes); }

skiff_predictor* skiff_create() { return new (std::nothrow) skiff_predictor; }

void skiff_destroy(skiff_predictor* predictor) { delete predictor; }

const char* skiff_error_message(const skiff_predictor* predictor) {
  return predictor != nullptr ? predictor->message : "the predictor is a null pointer";
}

skiff_status skiff_set_threads(skiff_predictor* predictor, int32_t count) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_ARGUMENT, {},
             [&] { predictor->config.set_threads(count); });
}

skiff_status skiff_set_power_mode(skiff_predictor* predictor, int32_t mode) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_ARGUMENT, {},
             [&] { predictor->config.set_power_mode(static_cast<api::PowerMode>(mode)); });
}

skiff_status skiff_set_places(skiff_predictor* predictor, const char* list) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_ARGUMENT, {list},
             [&] { predictor->config.set_places(list); });
}

skiff_status skiff_load_plugin(skiff_predictor* predictor, const char* path) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_LOAD, {path},
             [&] { api::LoadPlugin(path); });
}

skiff_status skiff_add_plugin(skiff_predictor* predictor, const skiff_plugin* plugin) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_LOAD, {plugin},
             [&] { api::AddPlugin(plugin); });
}

skiff_status skiff_load_file(skiff_predictor* predictor, const char* path) {
  return Load(predictor, path, [&](auto& config) { config.set_model_from_file(path); });
}

skiff_status skiff_load_buffer(skiff_predictor* predictor, const void* bytes, size_t size) {
  return Load(predictor, bytes, [&](auto& config) {
    config.set_model_from_buffer(static_cast<const char*>(bytes), size);
  });
}

skiff_status skiff_load_shared_buffer(skiff_predictor* predictor, const void* bytes, size_t size) {
  return Load(predictor, bytes, [&](auto& config) { config.share_model_buffer(bytes, size); });
}

skiff_status skiff_load_clone(skiff_predictor* predictor, const skiff_predictor* source) {
  return Try(predictor, When::kBeforeLoad, SKIFF_ERROR_LOAD, {source}, [&] {
    skiff::Require(source->loaded != nullptr, "the predictor to clone has no model");
    predictor->loaded = source->loaded->Clone();
  });
}

size_t skiff_input_count(const skiff_predictor* predictor) {
  return predictor != nullptr && predictor->loaded ? predictor->state().inputs.size() : 0;
}

size_t skiff_output_count(const skiff_predictor* predictor) {
  return predictor != nullptr && predictor->loaded ? predictor->state().outputs.size() : 0;
}

skiff_status skiff_set_input(skiff_predictor* predictor, size_t index, const skiff_tensor* tensor) {
  return Try(predictor, When::kAfterLoad, SKIFF_ERROR_ARGUMENT, {tensor},
             [&] { skiff::SetInput(predictor->state().input(index), *tensor); });
}

skiff_status skiff_run(skiff_predictor* predictor) {
  return Try(predictor, When::kAfterLoad, SKIFF_ERROR_RUN, {}, [&] { predictor->loaded->Run(); });
}

int32_t skiff_cancel(const skiff_predictor* predictor) {
  return predictor != nullptr && predictor->loaded && predictor->loaded->Cancel() ? 1 : 0;
}

skiff_status skiff_describe_input(skiff_predictor* predictor, size_t index, skiff_tensor* tensor) {
  return Get(predictor, tensor, [&](PredictorState& state) {
    const std::string& name = state.input(index).name();
    return skiff::Describe(skiff::InputPort(state.session->model(), index).tensor(), name);
  });
}

skiff_status skiff_get_output(skiff_predictor* predictor, size_t index, skiff_tensor* tensor) {
  return Get(predictor, tensor,
             [&](PredictorState& state) { return skiff::Describe(state.output(index)); });
}

skiff_status skiff_get_tensor(skiff_predictor* predictor, const char* name, skiff_tensor* tensor) {
  return Get(predictor, name != nullptr ? tensor : nullptr,
             [&](PredictorState& state) { return skiff::Describe(state.Find(name)); });
}

skiff_status skiff_get_row_counts(skiff_predictor* predictor, size_t index, skiff_tensor* tensor) {
  return Get(predictor, tensor, [&](PredictorState& state) {
    const skiff::OutputPort& output = state.output(index);
    const skiff::Tensor* counts = output.row_counts();
    return counts != nullptr ? skiff::Describe(*counts, output.name())
                             : skiff_tensor{.dtype = SKIFF_INT32, .rank = 1, .name = ""};
  });
}

skiff_status skiff_shrink_memory(skiff_predictor* predictor) {
  return Try(predictor, When::kAfterLoad, SKIFF_ERROR_RUN, {},
             [&] { predictor->loaded->TryShrinkMemory(); });
}
