#include "lite/importers/onnx/tensor_reader.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "lite/model/limits.h"
#include "lite/utils/error.h"

namespace skiff::onnx {
namespace {

constexpr int kExternalLocation = 1;

struct TypeEntry {
  const char* name;
  std::optional<DType> stored;
};

// Indexed by ONNX's number.
constexpr TypeEntry kTypes[] = {
    {"undefined"},
    {"float32", DType::kF32},
    {"uint8", DType::kU8},
    {"int8", DType::kI8},
    {"uint16", DType::kU16},
    {"int16", DType::kI16},
    {"int32", DType::kI32},
    {"int64", DType::kI64},
    {"string"},
    {"bool", DType::kBool},
    {"float16", DType::kF16},
    {"float64", DType::kF64},
    {"uint32", DType::kU32},
    {"uint64", DType::kU64},
    {"complex64"},
    {"complex128"},
    {"bfloat16", DType::kF32},
    {"float8e4m3fn"},
    {"float8e4m3fnuz"},
    {"float8e5m2"},
    {"float8e5m2fnuz"},
    {"uint4"},
    {"int4"},
    {"float4e2m1"},
};

bool IsListed(int64_t code) { return code >= 0 && code < std::ssize(kTypes); }

template <class To, class From, class Function>
SharedBytes Convert(const From* elements, int64_t count, Function convert) {
  Buffer buffer(static_cast<uint64_t>(count) * sizeof(To));
  std::transform(elements, elements + count, buffer.as<To>(), convert);
  return std::move(buffer).Share();
}

template <class To, class Field>
SharedBytes FromField(const Field& field, int64_t count) {
  Require(field.size() == count, "it holds ", field.size(), " elements; expected ", count);
  return Convert<To>(field.data(), count, [](auto x) { return static_cast<To>(x); });
}

SharedBytes FromTypedFields(const pb::Tensor& proto, DType type, int64_t count) {
  if (type == DType::kF32) return FromField<float>(proto.float_data(), count);
  if (type == DType::kF64) return FromField<double>(proto.double_data(), count);
  if (type == DType::kI64) return FromField<int64_t>(proto.int64_data(), count);
  if (type == DType::kU64) return FromField<uint64_t>(proto.uint64_data(), count);
  if (type == DType::kU32) return FromField<uint32_t>(proto.uint64_data(), count);
  if (SizeOf(type) == 1) return FromField<uint8_t>(proto.int32_data(), count);
  if (SizeOf(type) == 2) return FromField<uint16_t>(proto.int32_data(), count);
  return FromField<int32_t>(proto.int32_data(), count);
}

// From the type that the file has to the one that is computed in.
SharedBytes Decode(SharedBytes bytes, SourceType type, int64_t count) {
  const auto* halves = reinterpret_cast<const uint16_t*>(bytes.get());
  if (type.code == SourceType::kBfloat16) {
    return Convert<uint32_t>(halves, count, [](uint32_t bits) { return bits << 16; });
  }
  if (type.stored() == DType::kF16) {
    return Convert<float>(halves, count,
                          [](uint16_t bits) { return float{std::bit_cast<Half>(bits)}; });
  }
  if (type.stored() == DType::kBool) {
    return Convert<bool>(bytes.get(), count, [](std::byte x) { return x != std::byte{0}; });
  }
  return bytes;
}

uint64_t ParseCount(const pb::Tensor::Entry& entry) {
  const std::string& text = entry.value();
  uint64_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  Require(error == std::errc() && end == text.data() + text.size(), "its external data's ",
          entry.key(), " is '", text, "'; expected a number of bytes");
  return count;
}

}  // namespace

bool SourceType::supported() const { return IsListed(code) && kTypes[code].stored.has_value(); }

DType SourceType::stored() const {
  Require(supported(), "element type ", IsListed(code) ? kTypes[code].name : Str(code),
          " is not supported");
  return *kTypes[code].stored;
}

DType SourceType::computed() const { return stored() == DType::kF16 ? DType::kF32 : stored(); }

Value SourceTensor::Constant() const {
  WithContext(Str("tensor '", value.name, "'"), [&] { type.stored(); });
  return value;
}

SourceTensor TensorReader::Read(pb::Tensor& proto) {
  SourceTensor tensor = {{proto.data_type()}, {proto.name()}};
  if (!tensor.type.supported()) return tensor;
  WithContext(Str("tensor '", proto.name(), "'"), [&] {
    for (const int64_t extent : proto.dims()) {
      Require(extent >= 0, "it has an extent of ", extent);
      tensor.value.shape.push_back(extent);
    }
    CheckSize(tensor.value.shape);
    const int64_t count = tensor.value.shape.elements();
    const bool bfloat = tensor.type.code == SourceType::kBfloat16;
    SharedBytes bytes = ReadElements(proto, bfloat ? DType::kU16 : tensor.type.stored(), count);
    tensor.value.type = tensor.type.computed();
    tensor.value.data = Decode(std::move(bytes), tensor.type, count);
  });
  return tensor;
}

SharedBytes TensorReader::ReadElements(pb::Tensor& proto, DType type, int64_t count) {
  const uint64_t size = (Dim(count) * static_cast<int64_t>(SizeOf(type))).value;
  if (proto.data_location() == kExternalLocation) return ReadExternal(proto, size, SizeOf(type));
  if (proto.raw_data().empty()) return FromTypedFields(proto, type, count);
  Require(proto.raw_data().size() == size, "it holds ", proto.raw_data().size(),
          " bytes; expected ", size);
  const auto owner = std::make_shared<std::string>(std::move(*proto.mutable_raw_data()));
  return {owner, reinterpret_cast<const std::byte*>(owner->data())};
}

SharedBytes TensorReader::ReadExternal(const pb::Tensor& proto, uint64_t size, size_t alignment) {
  std::string location;
  uint64_t offset = 0;
  uint64_t length = size;
  for (const pb::Tensor::Entry& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = ParseCount(entry);
    if (entry.key() == "length") length = ParseCount(entry);
  }
  Require(!location.empty(), "its external data has no location");
  Require(length == size, "its external data has ", length, " bytes; expected ", size);
  // A model in memory has no folder, and must not get to read the application's own.
  std::error_code error;
  Require(std::filesystem::exists(model_, error), "it is kept in the file '", location,
          "', so load the model from its path and not from memory");
  const std::filesystem::path path = PathWithin(model_.parent_path(), location);
  SourceFile& file = external_files_[path];
  if (file.bytes == nullptr) file = ReadSourceFile(path);
  Require(offset <= file.size && size <= file.size - offset, "it needs ", size, " bytes at offset ",
          offset, " of '", location, "', which has ", file.size,
          "; that file is truncated or belongs to another model");
  const std::byte* first = file.bytes.get() + offset;
  return offset % alignment == 0 ? SharedBytes(file.bytes, first) : CopyBytes(first, size);
}

}  // namespace skiff::onnx
