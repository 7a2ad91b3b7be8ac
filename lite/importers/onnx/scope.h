// Lowers the nodes of one ONNX graph or function body, and holds what its names stand for.
#pragma once

#include <unordered_map>

#include "lite/builder/layers.h"
#include "lite/importers/onnx/source.h"

namespace skiff::onnx {

// A sequence that a loop filled, as one tensor whose first axis runs through it.
struct Stacked {
  bool operator==(const Stacked&) const = default;

  Expr tensor;
};

// A tensor, or a sequence of them.
using Item = std::variant<Expr, std::vector<Expr>, Stacked>;

// A sequence is an Error.
Expr AsTensor(const Item& item);
std::vector<Expr> AsTensors(const std::vector<Item>& items);

// An If throws this when its branches' results differ in rank; see Scope::Fork.
struct RanksDiffer {
  Expr condition;
  const SourceGraph* branches[2];  // The one that the condition selects comes first.
};

class Scope {
 public:
  // What all the scopes of one import share.
  struct Shared {
    const SourceModel& model;
    Expr anchor;  // Any value of the outermost builder; it knows the innermost.
    int forks = 0;
    int64_t lowered = 0;  // Nodes so far, counted again at each call; large ones count as several.
  };

  explicit Scope(Shared& shared) : shared_(shared), opset_(shared.model.opset) {}

  GraphBuilder& builder() const { return shared_.anchor.builder(); }
  int64_t opset() const { return opset_; }

  const Item& Find(const std::string& name) const;

  // An integer tensor may have a twin in float32 that is cheaper to compute. Absent if it has none.
  Expr FloatTwin(const std::string& name) const;
  void SetFloatTwin(const std::string& name, Expr twin) { float_twins_[name] = twin; }

  // Follows a reference to a function's caller. Null if the caller gave no such attribute.
  const Attribute* Resolve(const Attribute& attribute) const;

  // Lowers a graph that may use this scope's names.
  std::vector<Item> Inline(const SourceGraph& graph, const std::vector<Item>& arguments);

  // The same for all of a canonical graph or subgraph, whose results check what was assumed in it.
  std::vector<Expr> Enclose(const SourceGraph& graph, const std::vector<Expr>& arguments);

  // Makes a run fail, at a node named after `reason`, unless the bool `condition` holds.
  void Assume(Expr condition, const std::string& reason);

 private:
  struct Assumption {
    Expr condition;
    std::string reason;
  };
  struct Trial;
  struct CallerAttribute {
    const Attribute* value;
    const Scope* home;  // Where it was written, which is where a graph finds its names.
  };
  using CallerAttributes = std::map<std::string_view, CallerAttribute>;

  void Spend(size_t bytes) const;
  Scope Nested() const;
  Scope NestedFor(const SourceGraph& graph) const;
  void Adopt(const Scope& nested);
  std::vector<Expr> Checked(const std::vector<Item>& results) const;
  void Bind(const std::vector<std::string>& names, const std::vector<Item>& items);

  std::vector<Item> Lower(const SourceGraph& graph, const std::vector<Item>& arguments);
  std::vector<Item> LowerFrom(const SourceGraph& graph, size_t first);
  std::vector<Item> LowerNode(const SourceNode& node);
  std::vector<Item> CallFunction(const SourceNode& node, const SourceFunction& function);

  std::vector<Item> Fork(const SourceGraph& graph, size_t position, const RanksDiffer& fork);
  std::vector<Item> Follow(const SourceGraph& graph, size_t position, const SourceGraph& branch);

  Shared& shared_;
  int64_t opset_;
  int depth_ = 0;
  const Scope* parent_ = nullptr;
  std::unordered_map<std::string, Item> items_;
  std::unordered_map<std::string, Expr> float_twins_;
  const CallerAttributes* caller_attributes_ = nullptr;  // Null outside functions.
  std::vector<Assumption> assumptions_;
};

}  // namespace skiff::onnx
