// Moves constants outwards through sums and products, to where an address can absorb them.

let vectors = false, minWidth = 2 in {
  // $x + $a. A loop's increment qualifies even with other uses: the fewer it has, the later it can come, and so the
  // likelier it is to share its counter's register.
  defvar smallSum = (provided (add $x, constant:$a):$sum, (fitssigned $a, 16), (or (oneuse $sum), (isincrement $sum)));
  defvar negation = (oneuse (sub 0, $x));

  def : Rewrite<(sub $x, constant:$c), (add $x, (sub 0, $c))>;
  def : Rewrite<(add smallSum, constant:$b), (add $x, (add $a, $b))>;
  def : Rewrite<(add $y, negation), (sub $y, $x)>;

  // A sum from another block may be outside a loop that this one is in.
  def : Rewrite<(add $y, smallSum), (add (add $y, $x), $a), [(ispointer $x), (inblock $sum)]>;
  def : Rewrite<(add smallSum, $y), (add (add $x, $y), $a), [(ispointer $x), (inblock $sum)]>;

  // An or of disjoint bits is a sum. As that, it also need not overwrite its operand.
  def : Rewrite<(exact (or $x, constant:$c)), (add $x, $c), [(ispointer $x), (fitsunsigned $c, 7)]>;

  def : Rewrite<(sext:$wide (nsw smallSum)), (add (sext $x), $a), [(ispointer $wide)]>;

  def : Rewrite<(mul smallSum, constant:$f), (add (again (mul $x, $f)), (mul $a, $f)),
                [(ispointer $x), (fitssigned $f, 16)]>;
  def : Rewrite<(shl smallSum, constant:$n), (add (shl $x, $n), (shl $a, $n)), [(ispointer $x), (ult $n, 15)]>;

  // The negation can then become part of a subtraction.
  def : Rewrite<(mul negation, constant:$f), (sub 0, (again (mul $x, $f))),
                [(ispointer $x), (fitssigned $f, 16), (unless (isscale $f))]>;
  def : Rewrite<(shl negation, constant:$n), (sub 0, (shl $x, $n)),
                [(ispointer $x), (ult $n, 15), (unless (isscale (shl 1, $n)))]>;
}
