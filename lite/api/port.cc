#include "lite/api/port.h"

#include "lite/model/limits.h"
#include "lite/utils/error.h"

namespace skiff {
namespace {

// Why no tensor can have these extents, or null if one can.
const char* FaultOf(std::span<const int64_t> extents) {
  if (extents.size() > kMaxRank) return "it has too many axes";
  for (const int64_t extent : extents) {
    if (extent < 0) return "an extent is negative";
  }
  return nullptr;
}

}  // namespace

void* Port::Read(DType type) const {
  const Tensor& held = tensor();
  if (held.data == nullptr) Fail(label(), " ", WhyAbsent());
  if (held.type != type) Fail(label(), " holds ", held.type, ", but was read as ", type);
  return held.data;
}

void Port::RefuseChange() const { Fail(label(), " is set by the model, and cannot be changed"); }

InputPort::InputPort(const Model& model, size_t index) : name_(model.inputs[index].name) {
  tensor_.type = model.graph.values[model.graph.inputs[index]].type;
  tensor_.shape = model.inputs[index].declared_shape;
}

std::string InputPort::label() const { return Str("input '", name_, "'"); }

const char* InputPort::WhyAbsent() const {
  return "is not set: call Resize and then mutable_data or CopyFromCpu, or skiff_set_input in C";
}

void* InputPort::Write(DType type) {
  if (!tensor_.shape.known())
    Fail(label(), " has the shape ", tensor_.shape, ": call Resize first");
  SetType(type);
  if (tensor_.data == nullptr) {
    memory_ = {};  // Stays so if there is no memory.
    WithContext(label(), [&] { tensor_.Allocate(tensor_.shape); });
    memory_ = {tensor_.storage.data(), tensor_.storage.size()};
  }
  return tensor_.data;
}

void InputPort::Resize(std::span<const int64_t> extents) {
  if (const char* fault = FaultOf(extents)) {
    Fail(label(), " cannot take the shape [", Join(extents), "]: ", fault);
  }
  const Shape shape(extents);
  WithContext(name_, [&] { CheckSize(shape); });
  tensor_.shape = shape;
  PointAtMemoryIfItFits();
}

void InputPort::SetType(DType type) {
  tensor_.type = type;
  PointAtMemoryIfItFits();
}

void InputPort::Share(std::span<std::byte> memory) {
  if (memory.data() == nullptr) Fail(label(), ": the external memory is a null pointer");
  if (tensor_.shape.known() && tensor_.bytes() > std::ssize(memory)) {
    Fail(label(), " is ", tensor_, ", which takes ", tensor_.bytes(),
         " bytes, but the external memory has ", memory.size());
  }
  memory_ = memory;
  PointAtMemoryIfItFits();
}

void InputPort::Borrow(DType type, std::span<const int64_t> extents,
                       std::span<const std::byte> elements) {
  Release();
  SetType(type);
  Resize(extents);
  // An empty array may have no address.
  alignas(int64_t) static constexpr std::byte kNowhere = {};
  if (tensor_.bytes() == 0) elements = std::span(&kNowhere, 0);
  Share({const_cast<std::byte*>(elements.data()), elements.size()});
}

void InputPort::PointAtMemoryIfItFits() {
  const bool fits = tensor_.shape.known() && tensor_.bytes() <= std::ssize(memory_);
  tensor_.data = fits ? memory_.data() : nullptr;
}

void InputPort::Lend(Tensor& input) const {
  input.data = Read(tensor_.type);
  input.type = tensor_.type;
  input.shape = tensor_.shape;
  if (reinterpret_cast<uintptr_t>(input.data) % SizeOf(input.type) != 0) {
    Fail(label(), ": the external memory is not aligned for ", input.type);
  }
}

void InputPort::Release() {
  memory_ = {};
  tensor_.data = nullptr;
  tensor_.storage = {};
}

OutputPort::OutputPort(const Model& model, ModelOutput output, size_t index)
    : output_(std::move(output)), index_(index) {
  const Value& value = model.graph.values[model.graph.outputs[index]];
  declared_.type = value.type;
  declared_.shape = value.shape;
}

std::string OutputPort::label() const { return Str("output '", output_.name, "'"); }

const char* OutputPort::WhyAbsent() const { return "has no data until Run succeeds"; }

const Tensor& OutputPort::tensor() const {
  return session_ != nullptr ? session_->output(index_) : declared_;
}

const Tensor* OutputPort::row_counts() const {
  if (session_ == nullptr || output_.lod_counts < 0) return nullptr;
  const Tensor& counts = session_->output(output_.lod_counts);
  Require(counts.type == DType::kI32, "the model's row counts are ", counts, ", expected int32");
  return &counts;
}

Port::Lod OutputPort::lod() const {
  const Tensor* counts = row_counts();
  if (counts == nullptr) return {};
  std::vector<uint64_t> offsets = {0};
  for (const int32_t count : counts->elements<int32_t>()) offsets.push_back(offsets.back() + count);
  return {offsets};
}

}  // namespace skiff
