// Products of vectors, from the cheapest way up. A multiplication of wide lanes is slow, or takes a long sequence, but
// its factors are often known to be narrow.

let scalars = false, minWidth = 16 in {
  defvar halves = [(ispowerof2 (widthof $product)), (define $half, (lshr (widthof $product), 1)),
                   (define $mask, (lowmask $half)),
                   (define $halves, (withlanes (withwidth $product, $half), (mul (lanesof $product), 2)))];

  //===--- Low halves ---===//

  // Masks or shifts that change nothing spell out that the factors fit half a lane. A rule that multiplies only the
  // low halves can then match, and cover them. $lowA and $lowB are the factors in that form.
  defvar unsignedA = (oneof (provided (oneof (and $anyA, $mask), (lshr $anyA, $half)):$a, (define $lowA, $a)),
                            (provided (oneuse (zext $narrowA)):$a, (eq (widthof $narrowA), $half),
                                      (define $lowA, (and (anyext $narrowA), $mask))),
                            (provided $a, (define $lowA, (and $a, $mask))));
  defvar unsignedB = (oneof (provided (oneof (and $anyB, $mask), (lshr $anyB, $half)):$b, (define $lowB, $b)),
                            (provided (oneuse (zext $narrowB)):$b, (eq (widthof $narrowB), $half),
                                      (define $lowB, (and (anyext $narrowB), $mask))),
                            (provided $b, (define $lowB, (and $b, $mask))));
  defvar signedA = (oneof (provided (ashr (shl $anyA, $half), $half):$a, (define $lowA, $a)),
                          (provided (oneuse (sext $narrowA)):$a, (eq (widthof $narrowA), $half),
                                    (define $lowA, (ashr (shl (anyext $narrowA), $half), $half))),
                          (provided $a, (define $lowA, (ashr (shl $a, $half), $half))));
  defvar signedB = (oneof (provided (ashr (shl $anyB, $half), $half):$b, (define $lowB, $b)),
                          (provided (oneuse (sext $narrowB)):$b, (eq (widthof $narrowB), $half),
                                    (define $lowB, (ashr (shl (anyext $narrowB), $half), $half))),
                          (provided $b, (define $lowB, (ashr (shl $b, $half), $half))));
  defvar areUnsigned = halves # [(fitsunsigned $a, $half), (fitsunsigned $b, $half)];
  defvar areSigned = halves # [(fitssigned $a, $half), (fitssigned $b, $half)];
  // A rule for the product of two extensions is better still.
  defvar areFromHalves = (and (eq (sourcewidth $a), $half), (eq (sourcewidth $b), $half));
  defvar widensUnsigned = (and (and (madeby zext, $a), (madeby zext, $b)), (covers mul, $a, zext, zext));
  defvar widensSigned = (and (and (madeby sext, $a), (madeby sext, $b)), (covers mul, $a, sext, sext));

  def : Rewrite<(mul:$product unsignedA, constant:$b), (mul $lowA, $b),
                areUnsigned # [(covers mul, $a, and, constant)]>;
  def : Rewrite<(mul:$product unsignedA, unsignedB), (mul $lowA, $lowB),
                areUnsigned # [(unless (madeby constant, $b)), (covers mul, $a, and, and),
                               (unless (and areFromHalves, widensUnsigned))]>;

  //===--- In place ---===//

  // A product that fits half a lane can be computed in twice as many lanes of half the width. If one factor has zeros
  // in its upper halves, so has the result. A constant may then be repeated in the upper halves.
  defvar inHalves = (bitcast (typeof $product), (mul (bitcast $halves, $a), (bitcast $b)));
  defvar byConstant = (bitcast (typeof $product), (mul (bitcast $halves, $a), $b));
  defvar pays = halves # [(selects mul, $product), (selects add, $product),
                          (ult (add (costof mul, $halves), $extra), (costof mul, $product))];
  defvar asItIs = pays # [(define $extra, 0), (fitsunsigned $product, $half)];
  def : Rewrite<(mul:$product $a, constant:$b), byConstant, asItIs # [(fitsunsigned $a, $half)]>;
  def : Rewrite<(mul:$product $a, $b), inHalves, asItIs # [(or (fitsunsigned $a, $half), (fitsunsigned $b, $half))]>;

  // Otherwise the upper halves must be corrected. For a square, which is not negative, one mask does that.
  defvar corrected = pays # [(define $extra, (mul (costof add, $product), 2))];
  def : Rewrite<(mul:$product $a, $a), (and inHalves, $mask),
                corrected # [(define $b, $a), (fitsunsigned $product, $half)]>;

  //===--- The low and the high half of the product apart ---===//

  foreach extend = [zext, sext] in {
    defvar high = !if(!eq(extend, sext), smulhigh, umulhigh);
    def : Rewrite<(mul:$product (extend $a), (extend $b)), (bitcast (interleave (mul $a, $b), (high $a, $b))),
                  halves # [(eq (widthof $a), $half), (selects mul, $a), (ule (costof high, $a), (costof mul, $a)),
                            (or (unless (selects mul, $product)),
                                (ugt (costof mul, $product), (add (costof high, $a), (costof mul, $a))))]>;
  }

  //===--- Signed low halves ---===//

  def : Rewrite<(mul:$product signedA, constant:$b), (mul $lowA, $b), areSigned # [(covers mul, $a, ashr, constant)]>;
  def : Rewrite<(mul:$product signedA, signedB), (mul $lowA, $lowB),
                areSigned # [(unless (madeby constant, $b)), (covers mul, $a, ashr, ashr),
                             (unless (and areFromHalves, widensSigned))]>;

  //===--- Shifts ---===//

  // For the sum or the difference of two powers of two. A multiplication costs its latency, of which a loop hides
  // about half.
  defvar twoPowers = [(ispowerof2 (widthof $x)), (sgt $f, 0), (define $lowest, (and $f, (sub 0, $f))),
                      (ispowerof2 $rest), (selects mul, $x), (selects add, $x),
                      (define $steps, (select (eq $lowest, 1), 2, 3)),
                      (ugt (costof mul, $x), (mul (mul $steps, 2), (costof add, $x)))];
  def : Rewrite<(mul $x, constant:$f), (add (shl $x, (cttz $rest)), (shl $x, (cttz $f))),
                twoPowers # [(define $rest, (sub $f, $lowest))]>;
  def : Rewrite<(mul $x, constant:$f), (sub (shl $x, (cttz $rest)), (shl $x, (cttz $f))),
                twoPowers # [(define $rest, (add $f, $lowest))]>;

  //===--- In place, with a correction ---===//

  foreach isByConstant = [true, false] in {
    defvar factors = !if(isByConstant, (mul:$product $a, constant:$b), (mul:$product $a, $b));
    defvar uncorrected = !if(isByConstant, byConstant, inHalves);
    def : Rewrite<factors, (and uncorrected, $mask), corrected # [(fitsunsigned $product, $half)]>;
    def : Rewrite<factors, (ashr (shl uncorrected, $half), $half), corrected # [(fitssigned $product, $half)]>;
  }

  //===--- By parts ---===//

  // A full product takes three products of halves. Fewer will do if some half is known to be zero.
  defvar byParts = halves # [(covers mul, $a, and, lshr)];
  defvar upperB = (lshr (bitsof $b), $half);
  def : Rewrite<(mul:$product $a, constant:$b), (shl (mul (and $a, $mask), upperB), $half),
                byParts # [(eq (and $b, $mask), 0)]>;
  // A shift is masked, or each of the two products would cover it, and so repeat it.
  defvar narrow = (oneof (provided lshr:$a, (define $lowA, (and $a, $mask))), (provided $a, (define $lowA, $a)));
  def : Rewrite<(mul:$product narrow, constant:$b),
                (add (again (mul $lowA, (and $b, $mask))), (shl (again (mul $lowA, upperB)), $half)),
                byParts # [(fitsunsigned $a, $half), (covers mul, $a, and, constant)]>;
  def : Rewrite<(anyorder (mul:$product $b, narrow)),
                (add (again (mul $lowA, (and $b, $mask))), (shl (again (mul $lowA, (lshr $b, $half))), $half)),
                byParts # [(unless (madeby constant, $a)), (fitsunsigned $a, $half), (covers mul, $a, and, and)]>;
}
