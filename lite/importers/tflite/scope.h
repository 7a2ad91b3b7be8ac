// Converts one use of a subgraph, and knows what its tensors have become.
#pragma once

#include <set>
#include <unordered_map>

#include "lite/importers/tflite/source_op.h"

namespace skiff::tflite {

using OpTable = std::map<std::string, const OpEntry*, std::less<>>;

// A variable that comes into the model as an input, and leaves it as an output.
struct StreamedState {
  ModelInput input;
  int64_t tensor;
};

// What all scopes of a model share.
struct Conversion {
  ModelReader& reader;
  const OpTable& ops;  // Has every op of the model that is not a plugin's.
  Expr anchor;         // Any value of the outermost graph.
  bool streams_all;
  std::vector<StreamedState> streamed;
  std::set<std::pair<const schema::SubGraph*, int64_t>> zeroed;  // The other variables.
};

class Scope {
 public:
  explicit Scope(Conversion& conversion) : Scope(conversion, 0, 0, Calls::kOnce) {}

  // Converts the subgraph's ops, and returns its outputs.
  std::vector<Expr> Convert(const std::vector<Expr>& arguments);
  std::vector<Expr> Call(int64_t subgraph, const std::vector<Expr>& arguments, Calls calls) const;

  ModelReader& reader() const { return conversion_.reader; }
  GraphBuilder& builder() const { return conversion_.anchor.builder(); }
  const schema::Tensor& TensorAt(int64_t index) const;

  // A quantised tensor gives its real values, except to Stored.
  Parts Read(int64_t index);
  Expr Real(int64_t index);
  Expr Stored(int64_t index);

  // See SourceOp::State.
  Expr ReadState(int64_t index, bool single_step);
  void WriteState(int64_t index, Expr x);

 private:
  Scope(Conversion& conversion, int64_t subgraph, int depth, Calls calls);

  void ConvertOp(const OpEntry& entry, const schema::Operator& op);
  void Write(int64_t index, const Parts& parts);

  Conversion& conversion_;
  const schema::SubGraph& subgraph_;
  int depth_;
  Calls calls_;
  std::unordered_map<int64_t, Parts> values_;
  std::unordered_map<int64_t, Expr> stored_;
};

}  // namespace skiff::tflite
