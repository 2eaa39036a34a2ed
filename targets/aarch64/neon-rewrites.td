// Brings vector code into the shapes that NEON's widening, narrowing, halving and saturating forms have.

let scalars = false, minWidth = 8, features = [NEON] in {
  include "pleat-rewrites.td"

  //===--- Extend as late as possible ---===//

  defvar halves = [(ispowerof2 (widthof $result)), (define $half, (lshr (widthof $result), 1)),
                   (define $narrow, (withwidth $result, $half))];
  defvar fromA = halves # [(uge (widthof $a), 8), (ule (widthof $a), $half)];
  foreach extend = [zext, sext] in {
    defvar isSigned = !eq(extend, sext);
    defvar shiftRight = !if(isSigned, ashr, lshr);
    defvar fits = !if(isSigned, fitssigned, fitsunsigned);
    def : Rewrite<(trunc:$result (extend $a)), (again (trunc $a)), [(ugt (widthof $a), (widthof $result))]>;
    def : Rewrite<(trunc (extend $a)), (extend $a), [(uge (widthof $a), 8)]>;

    // A product of two halves is one instruction as it is.
    foreach op = [add, sub, mul] in
      foreach outer = [zext, sext] in {
        defvar pays = [!if(!eq(outer, sext), (fitssigned $result, $half), (fitsunsigned $result, $half)),
                       (ule (add (widthof $a), !eq(op, mul)), $half)];
        def : Rewrite<(op:$result (extend $a), (extend $b)), (outer (again (op (extend $narrow, $a), (extend $narrow, $b)))),
                      fromA # pays # [(uge (widthof $b), 8), (ule (widthof $b), $half)]>;
        if !ne(op, sub) then
          def : Rewrite<(op:$result (extend $a), constant:$c), (outer (again (op (extend $narrow, $a), $c))), fromA # pays>;
      }
    def : Rewrite<(shiftRight (oneuse (extend $a)), constant:$n), (extend (shiftRight $a, $n)),
                  [(uge (widthof $a), 8), (ult $n, (widthof $a))]>;
    foreach op = !if(isSigned, [smin, smax], [umin]) in
      def : Rewrite<(op (oneuse (extend $a)), constant:$c), (extend (again (op $a, $c))),
                    [(uge (widthof $a), 8), (fits $c, (widthof $a))]>;

    // Factors that fit half a lane, if one is an extension already or if no instruction multiplies such lanes.
    defvar narrowFactors = halves # [(fits $x, $half), (fits $y, $half), (unless (madeby extend, $y)),
                                     (or (and (madeby extend, $x), (eq (sourcewidth $x), $half)), (eq $half, 32))];
    let minWidth = 16 in {
      def : Rewrite<(mul:$result $x, constant:$y), (mul (extend (again (trunc $narrow, $x))), $y),
                    narrowFactors # [(unless (madeby extend, $x)), (unless (ispowerof2 $y))]>;
      def : Rewrite<(anyorder (mul:$result $x, $y)), (mul (extend (again (trunc $narrow, $x))), (extend (again (trunc $narrow, $y)))),
                    narrowFactors # [(unless (madeby constant, $x)), (unless (madeby constant, $y))]>;
    }

    //===--- Means and distances ---===//

    defvar halfDiffering = (shiftRight (xor $a, $b), 1);
    defvar rounded = (oneof (add (add (extend $a), (extend $b)), 1), (anyorder (add (add (extend $a), 1), (extend $b))));
    let maxWidth = 32 in
      foreach shift = [lshr, ashr] in {
        def : Rewrite<(trunc (shift (add (extend $a), (extend $b)), 1)), (add (and $a, $b), halfDiffering)>;
        def : Rewrite<(trunc (shift rounded, 1)), (sub (or $a, $b), halfDiffering)>;
      }
    defvar isGreater = !if(isSigned, (oneof (sgt $a, $b), (slt $b, $a)), (oneof (ugt $a, $b), (ult $b, $a)));
    let maxWidth = 32 in
      def : Rewrite<(select isGreater, (sub $a, $b), (sub $b, $a)),
                    !if(isSigned, (sub (smax $a, $b), (smin $a, $b)), (sub (umax $a, $b), (umin $a, $b)))>;
  }
  def : Rewrite<(abs (sext $a)), (zext (again (abs $a))), [(uge (widthof $a), 8)]>;
  let maxWidth = 32 in
    def : Rewrite<(abs (oneuse (nsw (sub $a, $b)))), (sub (smax $a, $b), (smin $a, $b)),
                  [(unless (or (madeby zext, $a), (madeby sext, $a)))]>;
  def : Rewrite<(trunc:$result (and $x, constant:$mask)), (trunc $x), [(uge (cttz (xor $mask, -1)), (widthof $result))]>;

  //===--- Saturation ---===//

  defvar clamped = (smin (smax $x, $least), $most);
  def : Rewrite<(smax (oneuse (smin $x, constant:$most)), constant:$least), clamped, [(sle $least, $most)]>;
  def : Rewrite<(umin (smax $x, constant:$least):$floor, constant:$most), (smin $floor, $most), [(sge $least, 0), (sge $most, 0)]>;

  // Each instruction saturates to half the width.
  defvar inSteps = [(ispowerof2 (widthof $x)), (ule (widthof $x), 64),
                    (define $half, (lshr (widthof $x), 1)), (ult (widthof $result), $half),
                    (define $narrow, (withwidth $x, $half)), (define $ones, (lowmask (widthof $result)))];
  defvar halfClamped = (trunc $narrow, (smin (smax $x, (shl -1, (sub $half, 1))), (lowmask (sub $half, 1))));
  def : Rewrite<(trunc:$result (oneuse (smin (smax $x, constant:$least), constant:$most))),
                (again (trunc (smin (smax halfClamped, $least), $most))),
                inSteps # [(or (and (eq $least, 0), (eq $most, $ones)),
                               (and (eq $least, (xor $most, -1)), (eq $most, (lshr $ones, 1))))]>;
  def : Rewrite<(trunc:$result (oneuse (umin $x, constant:$most))),
                (again (trunc (umin (trunc $narrow, (umin $x, (lowmask $half))), $most))), inSteps # [(eq $most, $ones)]>;

  //===--- Counting ---===//

  // A comparison gives -1, in lanes as wide as those that it compares.
  defvar compared = !foldl((oneof), [eq, ne, sgt, slt, ugt, ult], all, test, !con(all, (oneof (test $a, $b))));
  def : Rewrite<(zext:$result (oneuse compared):$holds), (zext (sub 0, (sext (typeof $a), $holds))),
                [(eq (widthof $holds), 1), (uge (widthof $a), 8), (ult (widthof $a), (widthof $result))]>;
  def : Rewrite<(anyorder (add $x, (oneuse (zext $holds)))), (sub $x, (sext $holds)), [(eq (widthof $holds), 1)]>;
}
