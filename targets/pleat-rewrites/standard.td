// The class of rewrites, and the standard ones. docs/descriptions/rewrites.md is the reference.

// Says that a tree of generic operations may be replaced by a better one, wherever the conditions hold. It applies
// at every type for which both make sense, within the limits below, and is proved at several.
class Rewrite<dag rewritePattern, dag rewriteReplacement, list<dag> rewriteConditions = []> {
  dag pattern = rewritePattern;
  dag replacement = rewriteReplacement;
  // Numbers that must not be 0, and any (define $name, ...), which names a number, a type or a part of the replacement.
  list<dag> conditions = rewriteConditions;
  // Limits on the type of the result or, for a comparison, of what it compares. The widths are those of an element.
  bit scalars = true;
  bit vectors = true;
  int minWidth = 1;
  int maxWidth = 64;
  list<Feature> features = [];
  bit canonical = false; // It is for the optimizer, in place of the pass `simplify`.
  int priority = 0; // Higher ones are tried first, and equal ones in the order of their definitions.
}

class RewriteWord<string word> {
  string spelling = word;
}

// A description's own rewrites come before these.
let priority = -1 in {
  include "pleat-rewrites.td"
  include "pleat-rewrites/addresses.td"
  include "pleat-rewrites/bits.td"
  include "pleat-rewrites/products.td"
  include "pleat-rewrites/conditions.td"
  include "pleat-rewrites/floats.td"
  include "pleat-rewrites/narrow-lanes.td"
  include "pleat-rewrites/vector-products.td"
  let canonical = true in {
    include "pleat-rewrites/canonical/arithmetic.td"
    include "pleat-rewrites/canonical/bits.td"
    include "pleat-rewrites/canonical/conversions.td"
    include "pleat-rewrites/canonical/comparisons.td"
    include "pleat-rewrites/canonical/selects.td"
  }
}
