// One source node as its lowering sees it. Reads are recorded: an attribute or input that nothing
// read would be ignored silently, so it is an Error.
#pragma once

#include <set>
#include <utility>

#include "lite/importers/onnx/scope.h"
#include "lite/utils/error.h"

namespace skiff::onnx {

using ops::Ints;

class Call {
 public:
  Call(const SourceNode& node, Scope& scope)
      : node_(node), scope_(scope), inputs_read_(node.inputs.size()) {}

  Scope& scope() const { return scope_; }
  GraphBuilder& builder() const { return scope_.builder(); }
  int64_t opset() const { return scope_.opset(); }
  const std::string& name() const { return node_.name; }
  const SourceNode& node() const { return node_; }
  size_t input_count() const { return stand_ins_ ? stand_ins_->size() : node_.inputs.size(); }
  size_t output_count() const { return node_.outputs.size(); }
  bool Wants(size_t output) const {
    return output < output_count() && !node_.outputs[output].empty();
  }

  // ---- Inputs ----

  Expr In(size_t i = 0);
  Expr Optional(size_t i);
  std::vector<Expr> InputsFrom(size_t first);
  std::vector<Expr> Sequence(size_t i);
  Item Any(size_t i);

  // For the canonical ops that take only float32: an optional input as that, and their result
  // as the type of the first input.
  Expr OptionalFloat32(size_t i);
  Expr Float32(size_t i = 0) { return ops::CastTo(In(i), DType::kF32); }
  Expr Restore(Expr result) { return ops::CastTo(result, In().type()); }

  // Runs another lowering on this node, with `inputs` in place of its own.
  template <class Lowering>
  auto WithInputs(std::vector<Expr> inputs, Lowering lower) {
    auto outer = std::exchange(stand_ins_, std::move(inputs));
    auto results = lower(*this);
    stand_ins_ = std::move(outer);
    return results;
  }

  // A list that older opsets give as an attribute and newer ones as an input. It may be absent.
  Expr List(const char* attribute, size_t input);

  // ---- Attributes. Without a default, they are required. ----

  template <class T>
  const T* Find(const char* name) {
    const Attribute* attribute = Read(name);
    Require(attribute == nullptr || std::holds_alternative<T>(*attribute), "attribute '", name,
            "' has the wrong type");
    return std::get_if<T>(attribute);
  }
  template <class T>
  const T& Get(const char* name) {
    const T* value = Find<T>(name);
    Require(value != nullptr, "attribute '", name, "' is missing");
    return *value;
  }
  template <class T>
  T Get(const char* name, T otherwise) {
    const T* value = Find<T>(name);
    return value != nullptr ? *value : otherwise;
  }

  int64_t Int(const char* name) { return Get<int64_t>(name); }
  int64_t Int(const char* name, int64_t otherwise) { return Get(name, otherwise); }
  int Int32(const char* name, int otherwise);
  bool Flag(const char* name, bool otherwise = false) { return Int(name, otherwise) != 0; }
  float Float(const char* name, float otherwise) { return Get(name, otherwise); }
  // The attribute "axis", as a checked axis of the first input.
  int Axis(int64_t otherwise) { return In().Axis(Int("axis", otherwise)); }

  // The value that goes with a text attribute. The first option is the default.
  template <class T>
  T Choice(const char* name, std::initializer_list<std::pair<const char*, T>> options) {
    std::vector<const char*> spellings;
    for (const auto& option : options) spellings.push_back(option.first);
    return options.begin()[ChoiceIndex(name, spellings)].second;
  }

  // For attributes that cannot change the result of inference.
  void Ignore(const char* name) { Read(name); }

  void RequireAllRead() const;

 private:
  const Attribute* Read(const char* name);
  size_t ChoiceIndex(const char* name, const std::vector<const char*>& spellings);

  const SourceNode& node_;
  Scope& scope_;
  std::optional<std::vector<Expr>> stand_ins_;
  std::vector<bool> inputs_read_;
  std::set<const Attribute*> attributes_read_;
};

}  // namespace skiff::onnx
