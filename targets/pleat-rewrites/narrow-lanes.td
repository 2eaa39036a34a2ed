// C computes in int, so the middle end's lanes are often wider than they need be. These do the work in narrow ones.

let scalars = false, minWidth = 8 in {
  def : Rewrite<(oneof (zext (oneuse (zext $a))), (sext (oneuse (zext $a)))), (zext $a)>;

  // The rounded mean, in a way that cannot overflow.
  defvar other = (oneof (zext $b), (provided constant:$b, (fitsunsigned $b, (widthof $a))));
  defvar sum = (oneof (add (add (zext $a), other), 1), (add (add (zext $a), 1), other),
                      (add (zext $b), (add (zext $a), 1)));
  foreach shift = [lshr, ashr] in
    def : Rewrite<(trunc (shift sum, 1)), (sub (or $a, $b), (lshr (xor $a, $b), 1))>;

  // Subtracting the narrow lanes' maximum already leaves zero, so the subtrahend can be clamped to that.
  let maxWidth = 32 in
    def : Rewrite<(trunc:$narrow (usubsat (oneof (zext $a), (provided constant:$a, (fitsunsigned $a, $bits))), $b)),
                  (usubsat $a, (trunc (umin $b, (lowmask $bits)))),
                  [(define $bits, (widthof $narrow)), (selects usubsat, $narrow)]>;

  foreach extend = [zext, sext] in {
    defvar isSigned = !eq(extend, sext);
    defvar fits = !if(isSigned, fitssigned, fitsunsigned);
    defvar orConstant = (provided constant:$b, (fits $b, (widthof $a)));

    // The distance between two numbers.
    defvar max = !if(isSigned, smax, umax);
    defvar min = !if(isSigned, smin, umin);
    def : Rewrite<(abs (sub (extend $a), (oneof (extend $b), orConstant))), (zext (sub (max $a, $b), (min $a, $b))),
                  [(uge (widthof $a), 8), (selects max, $a)]>;
    defvar less = !if(isSigned, slt, ult);
    def : Rewrite<(abs (sub (extend $a), (extend $b))), (zext (select (less $a, $b), (sub $b, $a), (sub $a, $b))),
                  [(uge (widthof $a), 8), (eq (widthof $a), (widthof $b))]>;

    // The upper half of a product. vector-products.td may have spelled its factors' extensions as masks or shifts.
    defvar high = !if(isSigned, smulhigh, umulhigh);
    defvar spelledA = !if(isSigned, (ashr (shl (anyext $a), $half), $half), (and (anyext $a), (lowmask $half)));
    defvar spelledB = !if(isSigned, (ashr (shl (anyext $b), $half), $half), (and (anyext $b), (lowmask $half)));
    defvar product = (mul:$wide (oneof (extend $a), spelledA), (oneof (extend $b), spelledB, orConstant));
    def : Rewrite<(trunc (oneof (lshr product, $half), (ashr product, $half))), (high $a, $b),
                  [(define $half, (widthof $a)), (eq (widthof $wide), (mul $half, 2)), (selects high, $a)]>;
  }

  // The same, if the product has been computed in halves.
  foreach shift = [lshr, ashr] in
    def : Rewrite<(trunc (shift (bitcast:$wide (interleave $low, $high)), (widthof $high))), (or $high, 0)>;

  // If lanes hold sign-extended halves, an arithmetic shift of each half gives the same result.
  let minWidth = 64 in
    def : Rewrite<(ashr $x, constant:$n), (bitcast (ashr (bitcast $halves, $x), (smin $n, 31))),
                  [(sgt $n, 0), (fitssigned $x, 32), (selects ashr, $halves),
                   (define $halves, (withlanes i32, (mul (lanesof $x), 2)))]>;
}
