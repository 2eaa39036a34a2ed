// Sums, products and quotients: constants are gathered and go last, and what cancels goes.

let vectors = false, minWidth = 2 in {
  //===--- Constants in sums ---===//

  def : Rewrite<(nsw (sub $x, constant:$c)), (nsw (add $x, (sub 0, $c))),
                [(fitssigned $c, 32), (fitssigned (sub 0, $c), (widthof $x))]>;
  def : Rewrite<(sub $x, constant:$c), (add $x, (sub 0, $c))>;

  def : Rewrite<(nsw (add (nsw (add $x, constant:$a)), constant:$b)), (nsw (add $x, (add $a, $b))),
                [(fitssigned $a, 32), (fitssigned $b, 32), (fitssigned (add $a, $b), (widthof $x))]>;
  def : Rewrite<(add (add $x, constant:$a), constant:$b), (add $x, (add $a, $b))>;
  def : Rewrite<(add (sub constant:$a, $x), constant:$b), (sub (add $a, $b), $x)>;
  def : Rewrite<(sub constant:$a, (add $x, constant:$b)), (sub (sub $a, $b), $x)>;
  def : Rewrite<(sub constant:$a, (sub constant:$b, $x)), (add $x, (sub $a, $b))>;

  //===--- Terms that cancel ---===//

  def : Rewrite<(sub $x, $x), (and $x, 0)>;
  def : Rewrite<(anyorder (add $x, (sub 0, $y))), (sub $x, $y)>;
  def : Rewrite<(sub $x, (sub 0, $y)), (add $x, $y)>;
  def : Rewrite<(sub 0, (oneuse (sub $x, $y))), (sub $y, $x)>;
  def : Rewrite<(sub (anyorder (add $x, $y)), $x), (or $y, 0)>;
  def : Rewrite<(sub $x, (anyorder (add $x, $y))), (sub 0, $y)>;
  def : Rewrite<(sub $x, (sub $x, $y)), (or $y, 0)>;
  def : Rewrite<(sub (sub $x, $y), $x), (sub 0, $y)>;
  def : Rewrite<(anyorder (add (sub $x, $y), $y)), (or $x, 0)>;
  def : Rewrite<(sub (add $x, $y), (add $x, $z)), (sub $y, $z)>;
  def : Rewrite<(sub (add $y, $x), (add $z, $x)), (sub $y, $z)>;
  def : Rewrite<(sub (oneuse (add (add $x, $y), constant:$c)), $x), (add $y, $c)>;
  def : Rewrite<(add (xor $x, -1), constant:$c), (sub (sub $c, 1), $x)>;

  //===--- Products ---===//

  defvar isPower = [(ispowerof2 $f), (sgt $f, 0)];
  def : Rewrite<(nsw (mul $x, constant:$f)), (nsw (shl $x, (cttz $f))), isPower>;
  def : Rewrite<(nuw (mul $x, constant:$f)), (nuw (shl $x, (cttz $f))), isPower>;
  def : Rewrite<(mul $x, constant:$f), (shl $x, (cttz $f)), [(ispowerof2 (bitsof $f))]>;
  def : Rewrite<(mul $x, -1), (sub 0, $x)>;
  def : Rewrite<(shl (oneuse (mul $x, constant:$f)), constant:$n), (mul $x, (shl $f, $n)), [(ult $n, (widthof $x))]>;

  // An index's constant moves out to where the address can have it.
  defvar smallSum = (provided (add $x, constant:$a):$sum, (ispointer $x), (fitssigned $a, 16),
                              (or (oneuse $sum), (isincrement $sum)));
  def : Rewrite<(shl smallSum, constant:$n), (add (shl $x, $n), (shl $a, $n)), [(ult $n, 15)]>;
  def : Rewrite<(mul smallSum, constant:$f), (add (mul $x, $f), (mul $a, $f)), [(fitssigned $f, 16)]>;
  def : Rewrite<(anyorder (add smallSum, $y)), (add (add $x, $y), $a), [(unless (madeby constant, $y))]>;

  //===--- Quotients ---===//

  let maxWidth = 32 in {
    def : Rewrite<(udiv $x, constant:$d), (lshr $x, (cttz $d)), [(ispowerof2 (bitsof $d))]>;
    def : Rewrite<(exact (sdiv $x, constant:$d)), (exact (ashr $x, (cttz $d))), [(ispowerof2 $d), (sgt $d, 0)]>;
  }
  // The solver can divide 64 bits only by a given number. Larger powers are left to `simplify`.
  let minWidth = 33 in
    foreach shift = 0...12 in {
      defvar power = !shl(1, shift);
      def : Rewrite<(udiv $x, power), (lshr $x, shift)>;
      def : Rewrite<(exact (sdiv $x, power)), (exact (ashr $x, shift))>;
    }
  def : Rewrite<(urem $x, constant:$d), (and $x, (sub $d, 1)), [(ispowerof2 (bitsof $d))]>;
  def : Rewrite<(udiv $x, (shl 1, $n)), (lshr $x, $n)>;
  def : Rewrite<(urem $x, (shl:$power 1, $n)), (and $x, (add $power, -1))>;
  def : Rewrite<(sdiv $x, 1), (or $x, 0)>;
  defvar areNotNegative = [(fitsunsigned $y, (widthof $x)), (fitsunsigned $x, (widthof $x))];
  def : Rewrite<(sdiv $x, $y), (udiv $x, $y), areNotNegative>;
  def : Rewrite<(srem $x, $y), (urem $x, $y), areNotNegative>;
}

//===--- Floats ---===//

def : Rewrite<(fneg (fneg $x)), (bitcast $x)>;
def : Rewrite<(anyorder (fadd $x, (fneg $y))), (fsub $x, $y)>;
def : Rewrite<(fsub $x, (fneg $y)), (fadd $x, $y)>;
