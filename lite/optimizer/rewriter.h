// Rewrites a graph by replaying it through a GraphBuilder, which checks each node, infers its
// shapes, folds constants and drops what is left unused.
//
// A rule sees each node just after it is added, when its inputs have been rewritten already. It
// may build a replacement, which the rules then see in turn. A replacement is dropped if the
// builder refuses it, or if it differs from the node's result in type, grid or a known extent.
#pragma once

#include <functional>

#include "lite/optimizer/call.h"

namespace skiff::passes {

// The node that a rule looks at.
struct Site : Call {
  Expr result;

  // Whether the result goes on to be floored, compared or the like, where its last bit can count.
  bool exact = false;

  // For each value, how many nodes and outputs read its elements, those still to come included.
  const std::vector<int>* uses = nullptr;

  bool UsedOnce(Expr x) const;

  // Whether a constant is so small, or has so few readers, that each may get a changed copy.
  bool MayCopy(Expr constant) const;

  // As Match, but only if nothing else needs `x`, so that absorbing its node saves the work.
  std::optional<Call> MatchSole(Expr x, std::initializer_list<Op> ops) const {
    return x && UsedOnce(x) ? Match(x, ops) : std::nullopt;
  }
  std::optional<Call> MatchSole(Expr x, Op op) const { return MatchSole(x, {op}); }
};

struct Rule {
  Op op;
  Expr (*replace)(const Site&);  // Gives an absent Expr to leave the node alone.
};

// A rule for any pass that makes reshapes and then looks through them.
Expr MergeReshapes(const Site& site);

// Adds the node of this index to the new graph, in place of the rewriter. Gives its outputs, or
// nothing to decline.
using Interceptor =
    std::function<std::vector<Expr>(size_t index, const Node& node, const Call& call)>;

void Rewrite(Graph& graph, std::span<const Rule> rules, const Interceptor& intercept = {});

}  // namespace skiff::passes
