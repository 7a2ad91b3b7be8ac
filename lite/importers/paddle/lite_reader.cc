// Paddle Lite's optimized .nb files: a header, a FlatBuffers program, and then the weights.
#include <algorithm>
#include <set>

#include "lite/importers/paddle/byte_reader.h"
#include "lite/importers/paddle/lite_model_generated.h"
#include "lite/importers/paddle/readers.h"
#include "lite/importers/paddle/weights.h"
#include "lite/utils/text.h"

namespace skiff::paddle {
namespace {

struct Header {
  uint16_t version;
  std::string_view release;  // The tag or commit of the `opt` that wrote the file.
  uint64_t program_bytes;
};

constexpr size_t kReleaseBytes = 16;
constexpr size_t kHeaderBytes = sizeof(uint16_t) + kReleaseBytes + sizeof(uint64_t);

Header ReadHeader(ByteReader& reader) {
  const auto version = reader.Read<uint16_t>();
  const std::string_view release = AsText(reader.Take(kReleaseBytes));
  return {version, release.substr(0, release.find('\0')), reader.Read<uint64_t>()};
}

constexpr const char* kCorrupted =
    "this Paddle Lite model is corrupted; download or convert it again";

template <class T>
const flatbuffers::Vector<T>& OrEmpty(const flatbuffers::Vector<T>* list) {
  static constexpr flatbuffers::uoffset_t kNoItems = 0;
  return list != nullptr ? *list : *reinterpret_cast<const flatbuffers::Vector<T>*>(&kNoItems);
}

// One verified FlatBuffer. Its tables could share their parts, and so describe far more than the
// file holds. Paddle Lite shares nothing, so no more bytes are handed out than there are.
class FlatFile {
 public:
  // It takes a copy, since the file does not align its buffers.
  explicit FlatFile(std::span<const std::byte> bytes)
      : bytes_(CopyBytes(bytes.data(), bytes.size())),
        unread_(CheckedSize(bytes)),
        verifier_(reinterpret_cast<const uint8_t*>(bytes_.get()), unread_, kDepth,
                  unread_ / sizeof(flatbuffers::uoffset_t)) {}

  template <class Table>
  const Table& Root() {
    Require(verifier_.VerifyBuffer<Table>(nullptr), kCorrupted);
    return *flatbuffers::GetRoot<Table>(bytes_.get());
  }

  template <class T>
  std::span<const std::byte> Bytes(const flatbuffers::Vector<T>* list) {
    if (list == nullptr) return {};
    const size_t size = list->size() * sizeof(T);
    Require(size <= unread_, kCorrupted);
    unread_ -= size;
    return std::as_bytes(std::span(list->Data(), size));
  }

  std::string Text(const flatbuffers::String* text) { return std::string(AsText(Bytes(text))); }

  Names Texts(const flatbuffers::Vector<uint32_t>* offsets) {
    using Strings = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;
    const auto* strings = reinterpret_cast<const Strings*>(offsets);
    Bytes(offsets);
    Require(verifier_.VerifyVectorOfStrings(strings), kCorrupted);
    Names names;
    for (const flatbuffers::String* text : OrEmpty(strings)) names.push_back(Text(text));
    return names;
  }

  // The verifier does not check the alignment of a list's items.
  template <class List, class T>
  List Numbers(const flatbuffers::Vector<T>* list) {
    ByteReader reader(Bytes(list));
    List numbers;
    while (reader.remaining() > 0) numbers.push_back(reader.Read<T>());
    return numbers;
  }

 private:
  static constexpr flatbuffers::uoffset_t kDepth = 16;  // The schema's tables nest 6 deep.

  static size_t CheckedSize(std::span<const std::byte> bytes) {
    Require(bytes.size() < FLATBUFFERS_MAX_BUFFER_SIZE, kCorrupted);
    return bytes.size();
  }

  SharedBytes bytes_;
  size_t unread_;
  flatbuffers::Verifier verifier_;
};

void ReadAttribute(FlatFile& file, const nb::Attribute& from, SourceOp& op) {
  const std::string name = file.Text(from.name());
  const auto set = [&](Attribute value) { op.attributes[name] = std::move(value); };
  if (name == "sub_block") {  // Its kind is kBlock or kInt, and the other field is 0.
    op.blocks.push_back(std::max(from.block(), from.int_value()));
    return;
  }
  // clang-format off
  switch (static_cast<AttributeKind>(from.kind())) {
    case AttributeKind::kInt: set(Ints{from.int_value()}); break;
    case AttributeKind::kLong: set(Ints{from.long_value()}); break;
    case AttributeKind::kBool: set(Ints{from.bool_value()}); break;
    case AttributeKind::kFloat: set(Reals{from.float_value()}); break;
    case AttributeKind::kDouble: set(Reals{from.double_value()}); break;
    case AttributeKind::kString: set(file.Text(from.text())); break;
    case AttributeKind::kInts: set(file.Numbers<Ints>(from.ints())); break;
    case AttributeKind::kLongs: set(file.Numbers<Ints>(from.longs())); break;
    case AttributeKind::kBools: set(file.Numbers<Ints>(from.bools())); break;
    case AttributeKind::kFloats: set(file.Numbers<Reals>(from.floats())); break;
    case AttributeKind::kDoubles: set(file.Numbers<Reals>(from.doubles())); break;
    default: break;  // No supported op has a use for the other kinds.
  }
  // clang-format on
}

SourceOp ReadOp(FlatFile& file, const nb::Operator& source) {
  const auto read_slots = [&](const auto* list) {
    ByName<Names> slots;
    for (const nb::Slot* slot : OrEmpty(list)) {
      slots[file.Text(slot->name())] = file.Texts(slot->variables());
    }
    return slots;
  };
  SourceOp op{file.Text(source.type()), read_slots(source.inputs()), read_slots(source.outputs())};
  for (const nb::Attribute* item : OrEmpty(source.attributes())) ReadAttribute(file, *item, op);
  return op;
}

// Paddle Lite saves memory by reusing names, so only the declarations of inputs can be trusted.
void DeclareInputs(FlatFile& file, const nb::Block& block, Program& program) {
  std::set<std::string> inputs;
  for (SourceOp& op : program.blocks.front().ops) {
    if (op.type == "feed") inputs.insert(op.outputs["Out"].begin(), op.outputs["Out"].end());
  }
  for (const nb::Variable* variable : OrEmpty(block.variables())) {
    const std::string name = file.Text(variable->name());
    const nb::LodTensor* dense = variable->type() != nullptr ? variable->type()->dense() : nullptr;
    if (!inputs.contains(name) || dense == nullptr || dense->tensor() == nullptr) continue;
    Declare(program, name, ElementType(dense->tensor()->element()),
            file.Numbers<Ints>(dense->tensor()->extents()));
  }
}

Program ReadBlocks(FlatFile file) {
  Program program;
  for (const nb::Block* block : OrEmpty(file.Root<nb::Program>().blocks())) {
    std::vector<SourceOp>& ops = program.blocks.emplace_back().ops;
    for (const nb::Operator* op : OrEmpty(block->operators())) ops.push_back(ReadOp(file, *op));
    if (program.blocks.size() == 1) DeclareInputs(file, *block, program);
  }
  return program;
}

void AddWeight(FlatFile& file, const nb::Weight& source, Program& program) {
  const std::string name = file.Text(source.name());
  WithContext(Str("weight '", name, "'"), [&] {
    const nb::WeightTensor& tensor = *source.tensor();
    ByteReader elements(file.Bytes(tensor.data()));
    program.weights[name] =
        ReadElements(elements, tensor.element(), file.Numbers<Ints>(tensor.extents()));
  });
}

// Version 2 has one buffer for each weight.
void ReadWeightRecords(ByteReader& reader, Program& program) {
  reader.Read<uint16_t>();               // The version of this section.
  reader.Take(reader.Read<uint16_t>());  // Metadata.
  ByteReader header(reader.Take(reader.Read<uint16_t>()));
  for (int count = header.Read<uint16_t>(); count > 0; --count) {
    ByteReader record(reader.Take(reader.Read<uint32_t>()));
    const auto offset = record.Read<uint32_t>();
    record.Take(offset - sizeof(offset));
    FlatFile file(record.Take(record.remaining()));
    AddWeight(file, file.Root<nb::Weight>(), program);
  }
}

}  // namespace

bool IsLiteProgram(std::span<const std::byte> content) {
  if (content.size() < kHeaderBytes) return false;
  ByteReader reader(content);
  const Header header = ReadHeader(reader);
  const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
  return header.version <= 2 && (header.version > 0 || !header.release.empty()) &&
         std::all_of(header.release.begin(), header.release.end(), printable) &&
         header.program_bytes > 0 && header.program_bytes <= INT32_MAX;
}

Program ReadLiteProgram(std::span<const std::byte> content) {
  ByteReader reader(content);
  const Header header = ReadHeader(reader);
  Require(header.version != 0, "this is a Paddle Lite model in the layout of v2.6 and earlier ",
          "(meta version 0, written by '", header.release, "'), which cannot be read; ",
          "give opt the Paddle model that it was made from");
  Program program = ReadBlocks(FlatFile(reader.Take(header.program_bytes)));
  if (header.version == 1) {
    FlatFile file(reader.Take(reader.remaining()));
    for (const nb::Weight* weight : OrEmpty(file.Root<nb::Weights>().items())) {
      AddWeight(file, *weight, program);
    }
  } else {
    ReadWeightRecords(reader, program);
  }
  return program;
}

}  // namespace skiff::paddle
