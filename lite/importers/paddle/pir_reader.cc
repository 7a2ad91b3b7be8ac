// Paddle 3's programs: PIR, saved as JSON. Values are numbered and operands are positional, so
// variables are named "%<number>" and the op table's signatures name the slots.
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "lite/importers/paddle/op_table.h"
#include "lite/importers/paddle/readers.h"
#include "lite/model/limits.h"
#include "lite/utils/error.h"
#include "lite/utils/text.h"

namespace skiff::paddle {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kAbsentValue = "%0";

constexpr const char* kCorrupted =
    "this Paddle 3 model is cut short or corrupted; download or export it again (";

int64_t Integer(const Json& number) {
  Require(number.is_number_integer(), kCorrupted, "an integer is expected)");
  return number.get<int64_t>();
}

std::string ValueName(const Json& id) { return Str("%", Integer(id)); }

// "1.conv2d" -> "pd_op.conv2d"
std::string OpType(const std::string& tag) {
  constexpr std::pair<std::string_view, std::string_view> kDialects[] = {
      {"0.", "builtin."}, {"1.", kPirPrefix}, {"2.", "cf."}, {"3.", "custom_op."}};
  for (const auto& [number, dialect] : kDialects) {
    if (tag.starts_with(number)) return Str(dialect, tag.substr(number.size()));
  }
  return tag;
}

// An item is a bare number, or an object with the number under "D" or its name under "VD".
Attribute ReadNumbers(std::span<const Json> items) {
  Ints ints;
  Reals reals;
  for (const Json& item : items) {
    if (item.contains("VD")) {
      const auto name = item["VD"].get<std::string>();
      reals.push_back(name == "NaN" ? NAN : name.starts_with('-') ? -INFINITY : INFINITY);
      continue;
    }
    const Json& wrapped = item.is_object() ? item.at("D") : item;
    // A scalar of any type is its type's name and its value.
    const Json& number = wrapped.is_array() && wrapped.size() == 2 ? wrapped[1] : wrapped;
    Require(!number.is_null(), kCorrupted, "an attribute is null)");
    if (number.is_boolean() || number.is_number_integer()) {
      ints.push_back(number.is_boolean() ? number.get<bool>() : number.get<int64_t>());
      reals.push_back(static_cast<double>(ints.back()));
    } else if (number.is_number()) {
      reals.push_back(number.get<double>());
    }
  }
  return ints.size() == reals.size() ? Attribute(ints) : Attribute(reals);
}

Attribute ReadAttribute(const Json& attribute) {
  if (attribute.contains("D") && attribute.at("#") != "1.a_scalar") {
    const Json& data = attribute["D"];
    if (data.is_string()) return data.get<std::string>();
    if (data.is_array()) return ReadNumbers(data.get_ref<const Json::array_t&>());
  }
  return ReadNumbers({&attribute, 1});
}

// Puts `values` in the slots that `names` lists, and returns how many found one.
size_t FillSlots(std::string_view names, const Names& values, ByName<Names>& slots) {
  size_t next = 0;
  for (std::string_view name : Split(names, " ")) {
    const bool takes_rest = name.ends_with("...");
    Names& slot = slots[std::string(name.substr(0, name.find('.')))];
    const size_t end = takes_rest ? values.size() : std::min(next + 1, values.size());
    for (; next < end; ++next) {
      if (values[next] != kAbsentValue) slot.push_back(values[next]);
    }
  }
  return next;
}

// The operand that an op whose name ends in '_' overwrites with its first result. There is none if
// it overwrites only state that inference leaves alone.
std::optional<size_t> OverwrittenOperand(std::string_view type) {
  for (const std::string_view ending :
       {"batch_norm", "rnn", "abs_max", "abs_max_scale", "quantize_linear"}) {
    if (type.ends_with(ending)) return std::nullopt;
  }
  return type == "assign_out" || type == "where" ? 1 : 0;
}

class PirReader {
 public:
  Program Read(const Json& root) && {
    const Json& base = root.at("base_code");
    program_.pir_version = base.contains("version") ? Integer(base["version"]) : 1;
    ReadRegion(root.at("program").at("regions").at(0));
    return std::move(program_);
  }

 private:
  // For values that are read from a variable of another name, that name.
  using Renames = ByName<std::string>;

  void DeclareValue(const std::string& name, const Json& type) {
    if (!type.contains("#")) return;
    if (type["#"] == "0.t_vec") program_.list_lengths[name] = type.at("D").size();
    if (type["#"] != "0.t_dtensor") return;
    const Json& parts = type.at("D");
    Ints extents;
    for (const Json& extent : parts.at(1)) extents.push_back(Integer(extent));
    Declare(program_, name, ElementType(parts.at(0).at("#").get<std::string>()), extents);
  }

  std::string NewValue(const Json& id) {
    std::string value = ValueName(id);
    depths_[value] = open_.size();
    return value;
  }

  // Adds the region's one block to the program, and returns the outer values that it overwrites.
  Renames ReadRegion(const Json& region) {
    Require(open_.size() <= kMostNesting, "blocks nest more than ", kMostNesting, " deep");
    const Json& source = region.at("blocks").at(0);
    const size_t index = program_.blocks.size();
    program_.blocks.emplace_back();
    open_.emplace_back();
    Block block;
    for (const Json& argument : source.at("args")) {
      block.arguments.push_back(NewValue(argument.at("#")));
      DeclareValue(block.arguments.back(), argument.at("TT"));
    }
    for (const Json& op : source.at("ops")) {
      if (op.at("#") == "p") {
        ReadWeight(op);
      } else if (op["#"] == "2.yield") {
        block.results = Operands(op);
      } else {
        block.ops.push_back(ReadOp(op));
      }
    }
    program_.blocks[index] = std::move(block);
    Renames overwritten = std::move(open_.back());
    open_.pop_back();
    std::erase_if(overwritten,
                  [&](const auto& item) { return depths_[item.first] > open_.size(); });
    return overwritten;
  }

  void ReadWeight(const Json& op) {
    const auto name = op.at("A").at(3).get<std::string>();
    Require(name.size() <= kLongestName, "a weight's name has ", name.size(),
            " characters; expected at most ", kLongestName);
    open_.back()[NewValue(op.at("O").at("%"))] = name;
    DeclareValue(name, op["O"].at("TT"));
    // What is not persistable, such as an RNN's dropout state, is not in the weights file.
    if (!op.contains("OA") || op["OA"].at(0) != 0) program_.weights[name] = {};
  }

  // The first of the values that share an operand's memory.
  std::string Owner(const Json& operand) const {
    const std::string value = ValueName(operand.at("%"));
    const auto found = owners_.find(value);
    return found != owners_.end() ? found->second : value;
  }

  // The variable that has what was last written to that memory.
  std::string Latest(const std::string& owner) const {
    for (size_t i = open_.size(); i-- > 0;) {
      if (const auto found = open_[i].find(owner); found != open_[i].end()) return found->second;
    }
    return owner;
  }

  Names Operands(const Json& op) const {
    Names names;
    for (const Json& operand : op.at("I")) names.push_back(Latest(Owner(operand)));
    return names;
  }

  Names Results(const Json& op) {
    Names names;
    for (const Json& result : op.at("O")) {
      names.push_back(NewValue(result.at("%")));
      DeclareValue(names.back(), result.at("TT"));
    }
    return names;
  }

  // Makes later ops read the result in place of the operand that it overwrites.
  void ResolveInPlace(const Json& source, std::string_view type, Names& operands) {
    const std::optional<size_t> position = OverwrittenOperand(type);
    if (!position) return;
    const std::string owner = Owner(source.at("I").at(*position));
    const std::string result = ValueName(source.at("O").at(0).at("%"));
    owners_[result] = owner;
    open_.back()[owner] = result;
    if (type == "full") operands.clear();  // Otherwise this op has none.
  }

  // Makes each outer value that the op's blocks overwrite a further result of the op.
  void PassOut(const SourceOp& op, const std::vector<Renames>& overwritten, Names& operands,
               Names& results) {
    Require(op.blocks.size() <= 2, op.type, " has ", op.blocks.size(),
            " blocks; expected at most 2");
    std::set<std::string> owners;
    for (const Renames& renames : overwritten) {
      for (const auto& [owner, name] : renames) owners.insert(owner);
    }
    const bool loops = BareName(op.type) == "while";
    for (const std::string& owner : owners) {
      const std::string before = Latest(owner);
      for (size_t i = 0; i < op.blocks.size(); ++i) {
        Block& block = program_.blocks[op.blocks[i]];
        block.results.push_back(overwritten[i].contains(owner) ? overwritten[i].at(owner) : before);
        if (loops) block.arguments.push_back(before);
      }
      if (loops) operands.push_back(before);
      results.push_back(Str(owner, "@", op.blocks.front()));
      open_.back()[owner] = results.back();
    }
  }

  SourceOp ReadOp(const Json& source) {
    SourceOp op{.type = OpType(source.at("#").get<std::string>())};
    for (const Json& attribute : source.at("A")) {
      op.attributes[attribute.at("N").get<std::string>()] = ReadAttribute(attribute.at("AT"));
    }
    std::vector<Renames> overwritten;
    if (source.contains("regions")) {
      for (const Json& region : source["regions"]) {
        op.blocks.push_back(static_cast<int>(program_.blocks.size()));
        overwritten.push_back(ReadRegion(region));
      }
    }
    Names operands = Operands(source);
    Names results = Results(source);
    PassOut(op, overwritten, operands, results);
    if (op.type.ends_with('_')) {
      op.type.pop_back();
      ResolveInPlace(source, BareName(op.type), operands);
    }
    if (const OpEntry* entry = FindOp(op.type)) {
      const size_t taken = FillSlots(entry->operands, operands, op.inputs);
      Require(taken == operands.size(), op.type, " has ", operands.size(), " operands; expected ",
              taken);
      FillSlots(entry->results, results, op.outputs);
    }
    return op;
  }

  Program program_;
  std::vector<Renames> open_;   // Of each open block.
  ByName<std::string> owners_;  // Of the results of ops that work in place.
  ByName<size_t> depths_;       // How many blocks were open when each value was made.
};

}  // namespace

bool IsPirProgram(std::span<const std::byte> content) {
  const std::string_view start = AsText(content).substr(0, 64);
  return start.starts_with('{') && start.find("\"base_code\"") != std::string_view::npos;
}

Program ReadPirProgram(std::span<const std::byte> content) {
  try {
    return PirReader().Read(Json::parse(AsText(content)));
  } catch (const Json::exception& error) {
    Fail(kCorrupted, std::string_view(error.what()).substr(0, 200), ")");
  }
}

}  // namespace skiff::paddle
