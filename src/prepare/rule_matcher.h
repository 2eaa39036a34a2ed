// Applies the rewrites of the target's description, which include the standard ones in
// targets/pleat-rewrites.
#pragma once

#include "prepare/rewriter.h"

namespace pleat {

/// The first of these rewrites that matches gives the result. `depth` counts the rewrites that are waiting
/// for it.
Value applyFirstRewrite(LocalRewriter &rewriter, std::span<const Rewrite> rewrites, Value node,
                        unsigned depth);

/// A better value for a node that is not yet placed, or none. The node is pure, and not strict.
inline Value applyRewrites(LocalRewriter &rewriter, Value node, unsigned depth = 0) {
  const std::span<const Rewrite> rewrites =
      rewriter.target.rewritesFor(rewriter.function, rewriter.function[node], false);
  return rewrites.empty() ? Value() : applyFirstRewrite(rewriter, rewrites, node, depth);
}

/// `value * factor`, in the cheapest way that the rewrites know.
Value multiplyByConstant(LocalRewriter &rewriter, Value value, int64_t factor);

} // namespace pleat
