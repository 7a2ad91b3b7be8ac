#include "tests/fuzz/json_mutator.h"

#include <algorithm>
#include <random>
#include <string>
#include <string_view>
#include <vector>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace skiff::fuzz {
namespace {

using Random = std::mt19937;

struct Item {
  size_t begin = 0, end = 0;
  size_t kind = 0;  // A hash of the nearest key and the depth below it.
  bool listed = false;
};

// The places of a text's values. It is no parser, and makes what it can of broken text.
class Document {
 public:
  Document(const uint8_t* data, size_t size) : text_(reinterpret_cast<const char*>(data), size) {
    std::vector<Item> open = {{}};
    size_t key = 0;
    for (size_t at = 0; at < size;) {
      const char first = text_[at];
      const bool listed = open.size() > 1 && text_[open.back().begin] == '[';
      const Item item = {at, TokenEnd(at), listed ? open.back().kind + 1 : key, listed};
      at = item.end;
      if (first == '{' || first == '[') {
        open.push_back(item);
      } else if ((first == '}' || first == ']') && open.size() > 1) {
        items_.emplace_back(open.back()).end = at;
        open.pop_back();
      } else if (text_.substr(at).starts_with(':')) {
        key = std::hash<std::string_view>()(Text(item));
      } else if (first != ',' && first != ':') {
        items_.push_back(item);
      }
    }
  }

  std::string_view Text(const Item& item) const {
    return text_.substr(item.begin, item.end - item.begin);
  }

  // Null if no value suits.
  template <class Predicate>
  const Item* Pick(Random& random, Predicate suits) const {
    std::vector<const Item*> found;
    for (const Item& item : items_) {
      if (suits(item)) found.push_back(&item);
    }
    return found.empty() ? nullptr : found[random() % found.size()];
  }

  const Item* Pick(Random& random) const {
    return items_.empty() ? nullptr : &items_[random() % items_.size()];
  }

  std::string Replace(const Item& item, std::string_view value) const {
    return std::string(text_).replace(item.begin, item.end - item.begin, value);
  }

  // An item of a list takes one of its commas with it.
  std::string Drop(Item item) const {
    if (!item.listed) return Replace(item, "[]");
    if (text_.substr(item.end).starts_with(',')) {
      ++item.end;
    } else if (text_[item.begin - 1] == ',') {
      --item.begin;
    }
    return Replace(item, "");
  }

 private:
  size_t TokenEnd(size_t at) const {
    if (text_[at] == '"') return std::min(text_.find('"', at + 1), text_.size() - 1) + 1;
    return std::clamp(text_.find_first_of("{}[],:", at), at + 1, text_.size());
  }

  std::string_view text_;
  std::vector<Item> items_;
};

std::string NewNumber(Random& random) {
  constexpr const char* kReals[] = {"0.5", "2.5", "1e-6", "1e-40", "1e9", "3e38", "1e19", "1e300"};
  constexpr int kEdges[] = {4, 5, 7, 8, 15, 16, 20, 24, 30, 31, 32, 62, 63};
  const uint64_t choice = random() % 8;
  if (choice < 5) return std::to_string(static_cast<int>(random() % 12) - 3);
  const std::string sign = random() % 3 == 0 ? "-" : "";
  if (choice == 5) return sign + kReals[random() % std::size(kReals)];
  const uint64_t edge = uint64_t{1} << kEdges[random() % std::size(kEdges)];
  return sign + std::to_string(edge + random() % 3 - 1);
}

std::string Changed(std::string_view value, Random& random) {
  if (value == "true" || value == "false") return value == "true" ? "false" : "true";
  if (value.size() < 2 || !value.starts_with('"')) return NewNumber(random);
  std::string text(value.substr(1, value.size() - 2));
  const size_t size = text.size(), room = size + 32;
  text.resize(room);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, room));
  std::erase_if(text, [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; });
  return '"' + text + '"';
}

// Empty if `base` has no value of the kind that was picked from `donors`.
std::string Graft(const Document& base, const Document& donors, Random& random) {
  const bool whole = random() % 2 == 0;
  const Item* donor = donors.Pick(random, [&](const Item& item) {
    return !whole || (item.listed && donors.Text(item).starts_with('{'));
  });
  if (donor == nullptr) return {};
  const Item* twin = base.Pick(random, [&](const Item& item) { return item.kind == donor->kind; });
  if (twin == nullptr) return {};
  std::string value(donors.Text(*donor));
  if (twin->listed && random() % 2 == 0) value.append(",").append(base.Text(*twin));
  return base.Replace(*twin, value);
}

std::string Mutated(const Document& document, Random& random) {
  const uint64_t choice = random() % 32;
  const Item* any = document.Pick(random);
  if (any == nullptr || choice == 0) return {};
  if (choice == 1) return document.Replace(*any, document.Text(*document.Pick(random)));
  if (choice < 5) return document.Drop(*any);
  if (choice < 11) return Graft(document, document, random);
  // Most of the text is names, but the numbers are where the faults are.
  const std::string_view unwanted = choice < 14 ? "{[" : "{[\"";
  const Item* leaf = document.Pick(random, [&](const Item& item) {
    return unwanted.find(document.Text(item).front()) == std::string_view::npos;
  });
  return leaf != nullptr ? document.Replace(*leaf, Changed(document.Text(*leaf), random)) : "";
}

size_t Deliver(const std::string& text, uint8_t* out, size_t max_size) {
  return text.size() > max_size ? 0 : text.copy(reinterpret_cast<char*>(out), text.size());
}

}  // namespace

size_t MutateJson(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  Random random(seed);
  const size_t written = Deliver(Mutated(Document(data, size), random), data, max_size);
  return written > 0 ? written : LLVMFuzzerMutate(data, size, max_size);
}

size_t CrossJsons(const uint8_t* first, size_t first_size, const uint8_t* second,
                  size_t second_size, uint8_t* out, size_t max_size, unsigned seed) {
  Random random(seed);
  return Deliver(Graft(Document(first, first_size), Document(second, second_size), random), out,
                 max_size);
}

}  // namespace skiff::fuzz
