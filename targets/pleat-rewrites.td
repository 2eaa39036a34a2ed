// The words in which rewrites are written. A description that has rewrites of its own includes this file; any other
// is free to use these names for something else. docs/descriptions/rewrites.md is the reference.

// Operations that only rewrites have.
defvar freeze = RewriteWord<"freeze">;
defvar fmuladd = RewriteWord<"fmuladd">;
defvar interleave = RewriteWord<"interleave">; // (interleave $a, $b): a lane of each in turn.

// In a pattern.
defvar constant = RewriteWord<"constant">; // constant:$c matches a constant. $c is its element, as a signed number.
defvar oneof = RewriteWord<"oneof">; // (oneof patterns...)
defvar anyorder = RewriteWord<"anyorder">; // (anyorder (add ...)) matches the operands either way round.
defvar provided = RewriteWord<"provided">; // (provided pattern, conditions...)

// Around an operation: a pattern asks for the flag, and a replacement sets it.
defvar nsw = RewriteWord<"nsw">;
defvar nuw = RewriteWord<"nuw">;
defvar exact = RewriteWord<"exact">;
defvar nonans = RewriteWord<"nonans">;

// In a replacement.
defvar again = RewriteWord<"again">; // (again operation) offers the new operation to the rewrites.
defvar reloaded = RewriteWord<"reloaded">; // (reloaded type, $x, bit): those bits of a load, read from memory again.
defvar settled = RewriteWord<"settled">; // (settled $x): $x, or arbitrary bits if that is poison. It makes no code.

// Types. Here and below, the name of a value may stand for its type.
defvar typeof = RewriteWord<"typeof">; // (typeof $x)
defvar withwidth = RewriteWord<"withwidth">; // (withwidth type, n): as many lanes, of integers of n bits.
defvar withlanes = RewriteWord<"withlanes">; // (withlanes type, n)

// Numbers, which have 64 bits. The integer operations work on them too, and a comparison gives 1 or 0.
defvar widthof = RewriteWord<"widthof">; // (widthof type): the bits of an element.
defvar lanesof = RewriteWord<"lanesof">; // (lanesof type)
defvar bitsof = RewriteWord<"bitsof">; // (bitsof $c): a constant as an unsigned number.
defvar lowmask = RewriteWord<"lowmask">; // (lowmask n): the n low bits.
defvar ispowerof2 = RewriteWord<"ispowerof2">; // (ispowerof2 n)
defvar unless = RewriteWord<"unless">; // (unless condition)
defvar fitssigned = RewriteWord<"fitssigned">; // (fitssigned n, bits). Of a value: all of its lanes are known to fit.
defvar fitsunsigned = RewriteWord<"fitsunsigned">; // (fitsunsigned n, bits), likewise.

// Questions of profit. A rewrite must be right whatever the answers are.
defvar oneuse = RewriteWord<"oneuse">; // (oneuse $x), or around a part of the pattern.
defvar isincrement = RewriteWord<"isincrement">; // (isincrement $x): it steps a counter of this loop, in this block.
defvar inblock = RewriteWord<"inblock">; // (inblock $x): it is computed in this block.
defvar madeby = RewriteWord<"madeby">; // (madeby operation, $x)
defvar sourcewidth = RewriteWord<"sourcewidth">; // (sourcewidth $x): the width of what it converts, or 0.
defvar islegal = RewriteWord<"islegal">; // (islegal type)
defvar ispointer = RewriteWord<"ispointer">; // (ispointer type): it is the type of addresses.
defvar isscale = RewriteWord<"isscale">; // (isscale n): an address can scale its index by n.
defvar hasrule = RewriteWord<"hasrule">; // (hasrule operation, type): a rule or an expansion does it.
defvar selects = RewriteWord<"selects">; // (selects operation, type): a selection rule does it.
defvar costof = RewriteWord<"costof">; // (costof operation, type): the cost of that rule, or more than any cost.
defvar covers = RewriteWord<"covers">; // (covers operation, type, left, right): one rule does all three.
defvar forsize = RewriteWord<"forsize">; // (forsize): the function is optimized for size.
