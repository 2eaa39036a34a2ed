// Floating-point arithmetic. These change no result, but for which NaN it is. Strict operations never match.

def : Rewrite<(fmul $x, (sitofp 2)), (fadd $x, $x)>;

// Splits what the target cannot fuse. The product can then be shared or hoisted, and a negation becomes a subtraction.
let maxWidth = 128 in {
  defvar cannotFuse = [(unless (hasrule fma, $a))];
  defvar product = (again (fmul $a, $b));
  def : Rewrite<(fmuladd (fneg $a), (fneg $b), $c), (again (fmuladd $a, $b, $c)), cannotFuse>;
  def : Rewrite<(fmuladd (fneg $a), $b, $c), (fsub $c, product), cannotFuse>;
  def : Rewrite<(fmuladd $a, (fneg $b), $c), (fsub $c, product), cannotFuse>;
  def : Rewrite<(fmuladd $a, $b, (fneg $c)), (fsub product, $c), cannotFuse>;
  def : Rewrite<(fmuladd $a, $b, $c), (fadd product, $c), cannotFuse>;
}
