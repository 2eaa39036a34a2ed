// The language of rewrites, and the standard ones. docs/descriptions/rewrites.md is the reference.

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
  int priority = 0; // Higher ones are tried first, and equal ones in the order of their definitions.
}

class RewriteWord;

// Operations that only rewrites have.
def freeze : RewriteWord;
def fmuladd : RewriteWord;
def interleave : RewriteWord; // (interleave $a, $b): a lane of each in turn.

// In a pattern.
def constant : RewriteWord; // constant:$c matches a constant, and $c is then its element as a signed number.
def oneof : RewriteWord;    // (oneof patterns...)
def anyorder : RewriteWord; // (anyorder (add ...)) matches the operands either way round.
def provided : RewriteWord; // (provided pattern, conditions...)

// Around an operation: a pattern asks for the flag, and a replacement sets it.
def nsw : RewriteWord;
def nuw : RewriteWord;
def exact : RewriteWord;
def nonans : RewriteWord;

// In a replacement.
def again : RewriteWord;    // (again operation) offers the new operation to the rewrites.
def reloaded : RewriteWord; // (reloaded type, $x, bit): those bits of a load, read from memory again.
def settled : RewriteWord;  // (settled $x): $x, or arbitrary bits if that is poison. It makes no code.

// Types. Here and below, the name of a value may stand for its type.
def typeof : RewriteWord;    // (typeof $x)
def withwidth : RewriteWord; // (withwidth type, n): as many lanes, of integers of n bits.
def withlanes : RewriteWord; // (withlanes type, n)

// Numbers, which have 64 bits. The integer operations work on them too, and a comparison gives 1 or 0.
def widthof : RewriteWord;      // (widthof type): the bits of an element.
def lanesof : RewriteWord;      // (lanesof type)
def bitsof : RewriteWord;       // (bitsof $c): a constant as an unsigned number.
def lowmask : RewriteWord;      // (lowmask n): the n low bits.
def ispowerof2 : RewriteWord;   // (ispowerof2 n)
def unless : RewriteWord;       // (unless condition)
def fitssigned : RewriteWord;   // (fitssigned n, bits). Of a value: all of its lanes are known to fit.
def fitsunsigned : RewriteWord; // (fitsunsigned n, bits), likewise.

// Questions of profit. A rewrite must be right whatever the answers are.
def oneuse : RewriteWord;      // (oneuse $x), or around a part of the pattern.
def isincrement : RewriteWord; // (isincrement $x): it steps a counter of this loop, in this block.
def inblock : RewriteWord;     // (inblock $x): it is computed in this block.
def madeby : RewriteWord;      // (madeby operation, $x)
def sourcewidth : RewriteWord; // (sourcewidth $x): the width of what it converts, or 0.
def islegal : RewriteWord;     // (islegal type)
def ispointer : RewriteWord;   // (ispointer type): it is the type of addresses.
def isscale : RewriteWord;     // (isscale n): an address can scale its index by n.
def hasrule : RewriteWord;     // (hasrule operation, type): a rule or an expansion does it.
def selects : RewriteWord;     // (selects operation, type): a selection rule does it.
def costof : RewriteWord;      // (costof operation, type): the cost of that rule, or more than any cost.
def covers : RewriteWord;      // (covers operation, type, left, right): one rule does it and its operands' operations.
def forsize : RewriteWord;     // (forsize): the function is optimized for size.

// A description's own rewrites come before these.
let priority = -1 in {
  include "pleat-rewrites/addresses.td"
  include "pleat-rewrites/bits.td"
  include "pleat-rewrites/products.td"
  include "pleat-rewrites/conditions.td"
  include "pleat-rewrites/floats.td"
  include "pleat-rewrites/narrow-lanes.td"
  include "pleat-rewrites/vector-products.td"
}
