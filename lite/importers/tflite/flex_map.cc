// A value that is not a number is a distance back to its content. Before a list lies its length,
// and after it, unless its type says what it holds, a byte with the type of each item.
#include "lite/importers/tflite/flex_map.h"

#include <bit>
#include <cstring>

#include "lite/utils/error.h"
#include "lite/utils/text.h"

namespace skiff::tflite {
namespace {

// Each of the groups of three has signed, unsigned and floating-point numbers, in that order.
enum Type : uint8_t {
  kInt = 1,
  kFloat = 3,
  kString = 5,
  kIndirectInt = 6,
  kMap = 9,
  kList = 10,
  kIntList = 11,
  kIntPair = 16,  // Then triples, and then lists of four.
  kBlob = 25,
  kBool = 26,
  kBoolList = 36,
};

// Keys may share one value, so that a few bytes could stand for very many.
constexpr uint64_t kMostItemsPerByte = 16;

struct Slot {
  uint64_t position;
  uint64_t width;
  uint64_t packed_type;  // The type, and in two low bits the logarithm of the content's width.

  uint64_t type() const { return packed_type >> 2; }
  uint64_t content_width() const { return uint64_t{1} << (packed_type & 3); }
};

// Positions may wrap around, and so fail the one check of bounds.
class Reader {
 public:
  explicit Reader(std::span<const std::byte> bytes)
      : bytes_(AsText(bytes)), items_left_(kMostItemsPerByte * bytes.size()) {}

  std::vector<CustomAttributeAttrs> ReadRoot() {
    const uint64_t tail = uint64_t{bytes_.size()} - 2;
    const uint64_t root_width = Unsigned(tail + 1, 1);
    const Slot root = {tail - root_width, root_width, Unsigned(tail, 1)};
    Require(root.type() == kMap, "it is not a map");
    const uint64_t width = root.content_width();
    const uint64_t values = Follow(root.position, root.width);
    const uint64_t keys = Follow(values - 3 * width, width);
    const uint64_t key_width = Unsigned(values - 2 * width, width);
    std::vector<CustomAttributeAttrs> attributes;
    for (uint64_t i = 0, count = Length(values, width); i < count; ++i) {
      CustomAttributeAttrs& attribute = attributes.emplace_back();
      const uint64_t key = Follow(keys + i * key_width, key_width);
      attribute.name = Bytes(key, Spend(bytes_.find('\0', static_cast<size_t>(key)) - key));
      AddValue(Item(values, width, count, i), attribute);
    }
    return attributes;
  }

 private:
  std::string_view Bytes(uint64_t position, uint64_t count) const {
    Require(position <= bytes_.size() && count <= bytes_.size() - position, "it is cut short");
    return bytes_.substr(position, count);
  }

  uint64_t Unsigned(uint64_t position, uint64_t width) const {
    Require(std::has_single_bit(width) && width <= sizeof(uint64_t), "a width is ", width);
    uint64_t number = 0;
    std::memcpy(&number, Bytes(position, width).data(), width);
    return number;
  }

  uint64_t Follow(uint64_t position, uint64_t width) const {
    return position - Unsigned(position, width);
  }

  uint64_t Spend(uint64_t count) {
    Require(count <= items_left_, "it has too many items");
    items_left_ -= count;
    return count;
  }

  uint64_t Length(uint64_t list, uint64_t width) { return Spend(Unsigned(list - width, width)); }

  Slot Item(uint64_t list, uint64_t width, uint64_t count, uint64_t i) const {
    return {list + i * width, width, Unsigned(list + count * width + i, 1)};
  }

  void AddNumbers(uint64_t type, uint64_t first, uint64_t width, uint64_t count,
                  CustomAttributeAttrs& attribute) const {
    for (uint64_t i = 0; i < count; ++i) {
      const uint64_t bits = Unsigned(first + i * width, width);
      if (type == kFloat) {
        Require(width >= sizeof(float), "a float has ", width, " bytes");
        attribute.floats.push_back(width == sizeof(float)
                                       ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                       : static_cast<float>(std::bit_cast<double>(bits)));
      } else {
        const uint64_t spare = type == kInt ? 64 - 8 * width : 0;
        attribute.ints.push_back(static_cast<int64_t>(bits << spare) >> spare);
      }
    }
  }

  void AddScalar(const Slot& slot, CustomAttributeAttrs& attribute) const {
    const uint64_t type = slot.type();
    if ((type >= kInt && type <= kFloat) || type == kBool) {
      AddNumbers(type, slot.position, slot.width, 1, attribute);
    } else if (type >= kIndirectInt && type < kMap) {
      AddNumbers(kInt + type - kIndirectInt, Follow(slot.position, slot.width),
                 slot.content_width(), 1, attribute);
    }
  }

  void AddValue(const Slot& slot, CustomAttributeAttrs& attribute) {
    const uint64_t type = slot.type();
    const uint64_t width = slot.content_width();
    const uint64_t content = Follow(slot.position, slot.width);
    if (type == kString) {
      attribute.bytes = Bytes(content, Length(content, width));
    } else if (type == kList) {
      for (uint64_t i = 0, count = Length(content, width); i < count; ++i) {
        AddScalar(Item(content, width, count, i), attribute);
      }
    } else if ((type >= kIntList && type < kIntList + 3) || type == kBoolList) {
      AddNumbers(kInt + type - kIntList, content, width, Length(content, width), attribute);
    } else if (type >= kIntPair && type < kBlob) {
      AddNumbers(kInt + (type - kIntPair) % 3, content, width, 2 + (type - kIntPair) / 3,
                 attribute);
    } else {
      AddScalar(slot, attribute);
    }
  }

  std::string_view bytes_;
  uint64_t items_left_;
};

}  // namespace

std::optional<std::vector<CustomAttributeAttrs>> ReadFlexMap(std::span<const std::byte> bytes) {
  try {
    return Reader(bytes).ReadRoot();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace skiff::tflite
