// Walks a program in order, and keeps track of the value that each variable holds.
#pragma once

#include <memory>
#include <unordered_map>

#include "lite/builder/graph_builder.h"
#include "lite/importers/paddle/program.h"

namespace skiff::paddle {

// The variables of one block. It reads through to the enclosing block's, but writes only its own.
class Scope {
 public:
  Scope(const Program& program, GraphBuilder& builder);
  explicit Scope(const Scope* parent);

  const Program& program() const { return *program_; }
  GraphBuilder& builder() const { return anchor_.builder(); }

  // A variable holds one tensor, or in PIR a list of them, or nothing yet.
  std::vector<Expr> Find(const std::string& name) const;
  Expr Get(const std::string& name) const;
  std::vector<Expr> Get(const Names& names) const;
  void Set(const std::string& name, std::vector<Expr> tensors);

  const TensorType* Declared(const std::string& name) const;

  // Records that `counts` says how many of the `rows` each image has.
  void SetLod(Expr rows, Expr counts) { lods_[rows.id()] = counts; }
  Expr Lod(Expr rows) const;

  void Lower(const Block& block);

 private:
  const Program* program_;
  const Scope* parent_ = nullptr;
  Expr anchor_;  // Any value of the outermost graph; it knows which subgraph is open.
  std::unordered_map<std::string, std::vector<Expr>> variables_;
  std::unordered_map<ValueId, Expr> lods_;
  std::shared_ptr<std::unordered_map<const Block*, int>> passes_;  // Over each block, in any scope.
};

enum class InputExtents { kFree, kDeclared };

// All of the program's ops must be in the op table, and its weights must be loaded.
Model LowerProgram(const Program& program, InputExtents extents, const Names& kept);

}  // namespace skiff::paddle
