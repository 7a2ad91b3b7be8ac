// Builds canonical graphs, for importers, passes and tests.
//
// Each node is checked and given its types and shapes as it is added. A node whose inputs are all
// constant is folded. Unknown extents become symbols (see dim.h), and small integer tensors are
// tracked element by element, so shape arithmetic collapses to a constant or one Extents node.
#pragma once

#include <optional>
#include <unordered_map>

#include "lite/model/tensor.h"

namespace skiff {

class Budget;
class GraphBuilder;
struct Operation;

// A value under construction. The default one is an absent input.
class Expr {
 public:
  Expr() = default;
  Expr(GraphBuilder* builder, ValueId id) : builder_(builder), id_(id) {}

  explicit operator bool() const { return builder_ != nullptr; }
  bool operator==(const Expr&) const = default;

  // The builder that is adding nodes now: that of the innermost open subgraph.
  GraphBuilder& builder() const;
  ValueId id() const { return id_; }

  // These return copies, since adding a node moves the builder's values.
  Value value() const { return stored(); }
  Shape shape() const { return stored().shape; }
  DType type() const { return stored().type; }
  bool constant() const { return stored().constant(); }
  SharedQuantisation quantisation() const { return stored().quantisation; }
  bool quantised() const { return stored().quantised(); }
  int rank() const { return stored().shape.rank(); }

  // `axis`, which may count from the end, as a checked axis of this value.
  int Axis(int64_t axis) const;
  int64_t extent(int64_t axis) const { return stored().shape[Axis(axis)]; }

  // The elements of an integer or bool value, if it is constant or tracked. Tracked ones may be
  // symbols or kUnknown.
  std::optional<std::vector<int64_t>> TrackedInts() const;

 private:
  friend class GraphBuilder;
  const Value& stored() const;

  GraphBuilder* builder_ = nullptr;
  ValueId id_ = kAbsent;
};

class GraphBuilder {
 public:
  GraphBuilder();
  // Opens a subgraph. Until Finish, operations on the parent's values add their nodes here, and
  // those values are captured as further inputs.
  explicit GraphBuilder(GraphBuilder* parent);
  GraphBuilder(const GraphBuilder&) = delete;
  GraphBuilder& operator=(const GraphBuilder&) = delete;
  ~GraphBuilder();

  // Nodes and values added from now on are named after this, typically the source node.
  void SetName(std::string name) { name_ = std::move(name); }

  // Extents that the caller may choose are kUnknown.
  Expr Input(const std::string& name, DType type, const Shape& shape,
             SharedQuantisation quantisation = nullptr);

  Expr Constant(Value value);
  template <class T>
  Expr Constant(const Shape& shape, const std::vector<T>& elements) {
    return CopyConstant(DTypeOf<T>(), shape, elements.data(), elements.size() * sizeof(T));
  }
  Expr CopyConstant(DType type, const Shape& shape, const void* data, size_t bytes);
  Expr Scalar(double value, DType type = DType::kF32);

  // An int64 vector. Symbols must be extents of values that exist; they are read at run time.
  Expr Ints(const std::vector<int64_t>& items);

  // int32 inputs that decide shapes are cast to int64. `quantisation` is the output's; data
  // movement ignores it, and takes over that of its inputs.
  std::vector<Expr> AddNode(OpUnion attributes, std::vector<Expr> inputs,
                            std::vector<Graph> subgraphs = {},
                            SharedQuantisation quantisation = nullptr);
  template <class Attrs>
  Expr Add(Attrs attrs, std::vector<Expr> inputs, SharedQuantisation quantisation = nullptr) {
    return AddNode(MakeAttributes(std::move(attrs)), std::move(inputs), {}, std::move(quantisation))
        .front();
  }

  // The node that computes `x`; null for constants and inputs. Adding a node invalidates it.
  const Node* Producer(Expr x) const;

  // The graph, without what `outputs` do not need. Its inputs are those made by Input, in order,
  // and then the captures.
  Graph Finish(const std::vector<Expr>& outputs);
  const std::vector<Expr>& captures() const { return captures_; }

 private:
  friend class Expr;

  struct Location {
    ValueId value;
    int axis;
  };

  Expr AddValue(Value value);
  Expr Local(Expr x);
  std::optional<std::pair<Expr, int>> Locate(int64_t symbol);
  std::vector<Expr> Append(Node node, const std::vector<Tensor>& outputs,
                           const SharedQuantisation& quantisation);
  Expr AsShapeInput(Expr x);
  std::optional<std::vector<int64_t>> Track(const Operation& operation);

  std::shared_ptr<Budget> budget_;  // Shared with subgraphs.
  Graph graph_;
  std::string name_;
  std::vector<int> producers_;  // For each value, its node or -1.
  std::unordered_map<ValueId, std::vector<int64_t>> tracked_;
  std::unordered_map<int64_t, Location> symbols_;
  GraphBuilder* parent_ = nullptr;
  GraphBuilder* open_child_ = nullptr;
  std::vector<Expr> captures_;
  std::vector<ValueId> capture_inputs_;
};

// Removes the nodes and values that the graph's outputs do not need.
void RemoveDeadNodes(Graph& graph);

}  // namespace skiff
