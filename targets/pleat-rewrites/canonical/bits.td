// Logic and shifts. Many of these take apart again what promotion has put together from a structure's members.

let vectors = false in {
  foreach logic = [and, or] in
    def : Rewrite<(logic $x, $x), (or $x, 0)>;
  def : Rewrite<(xor $x, $x), (and $x, 0)>;
  foreach logic = [and, or, xor] in
    def : Rewrite<(logic (logic $x, constant:$a), constant:$b), (logic $x, (logic $a, $b))>;
  def : Rewrite<(anyorder (xor (anyorder (xor $x, $y)), $x)), (or $y, 0)>;
  def : Rewrite<(and (oneuse (xor $x, -1)), (oneuse (xor $y, -1))), (xor (or $x, $y), -1)>;
  def : Rewrite<(or (oneuse (xor $x, -1)), (oneuse (xor $y, -1))), (xor (and $x, $y), -1)>;
}

let vectors = false, minWidth = 2, maxWidth = 128 in {
  defvar isCount = (ult $n, (widthof $x));

  //===--- Members of a word ---===//

  // $high lies from bit $n up, and $low below that.
  defvar above = (shl $high, constant:$n);
  defvar word = (provided (anyorder (or above, $x)), isCount);
  def : Rewrite<(trunc:$part word), (trunc $x), [(ule (widthof $part), $n)]>;
  def : Rewrite<(trunc:$part (oneuse (lshr word, constant:$at))), (trunc (lshr $x, $at)),
                [(ult $at, $n), (ule (add $at, (widthof $part)), $n)]>;
  def : Rewrite<(trunc:$part (shl $x, constant:$n)), (trunc (and $x, 0)), [isCount, (ule (widthof $part), $n)]>;
  def : Rewrite<(lshr (anyorder (or $x, (zext $low))), constant:$n), (lshr $x, $n),
                [isCount, (ule (widthof $low), $n)]>;
  def : Rewrite<(lshr (shl (zext:$x $part), constant:$n), $n), (or $x, 0),
                [isCount, (ule (add $n, (widthof $part)), (widthof $x))]>;
}

let vectors = false, minWidth = 2 in {
  defvar isCount = (ult $n, (widthof $x));
  defvar areCounts = [isCount, (ult $m, (widthof $x))];
  defvar ones = (lshr -1, (sub 64, (widthof $x)));

  def : Rewrite<(lshr (anyorder (or (shl:$x $high, constant:$at), $low)), constant:$n), (lshr $x, $n),
                [isCount, (ule $at, $n), (fitsunsigned $low, $n)]>;
  def : Rewrite<(and (anyorder (or (shl $high, constant:$n), $x)), constant:$mask), (and $x, $mask),
                [isCount, (fitsunsigned $mask, $n)]>;

  //===--- Masks ---===//

  def : Rewrite<(and (or $x, constant:$set), constant:$mask), (and $x, $mask), [(eq (and $set, $mask), 0)]>;
  def : Rewrite<(and (or $x, constant:$set), constant:$mask), (or (and $x, 0), $mask),
                [(eq (and $set, $mask), $mask)]>;
  def : Rewrite<(or (and $x, constant:$mask), constant:$set), (or $x, $set), [(eq (or $mask, $set), -1)]>;
  def : Rewrite<(or (and $x, constant:$a), (and $x, constant:$b)), (and $x, (or $a, $b))>;
  def : Rewrite<(and (anyorder (or (and $y, constant:$kept), $x)), constant:$mask), (and $x, $mask),
                [(eq (and $kept, $mask), 0)]>;
  def : Rewrite<(and (oneuse (ashr $x, constant:$n)), constant:$mask), (and (lshr $x, $n), $mask),
                [isCount, (fitsunsigned $mask, (sub (widthof $x), $n))]>;
  // A choice of bits, as hash functions write it.
  def : Rewrite<(anyorder (or (oneuse (anyorder (and $m, $x))), (oneuse (anyorder (and (oneuse (xor $m, -1)), $y))))),
                (xor (and (xor $x, $y), $m), $y)>;

  //===--- Shifts ---===//

  def : Rewrite<(ashr $x, $n), (lshr $x, $n), [(fitsunsigned $x, (widthof $x))]>;
  foreach shift = [shl, lshr, ashr] in
    def : Rewrite<(shift (shift $x, constant:$n), constant:$m), (shift $x, (add $n, $m)),
                  areCounts # [(ult (add $n, $m), (widthof $x))]>;

  def : Rewrite<(lshr (nuw (shl $x, constant:$n)), $n), (or $x, 0)>;
  def : Rewrite<(ashr (nsw (shl $x, constant:$n)), $n), (or $x, 0)>;
  foreach shift = [lshr, ashr] in {
    def : Rewrite<(shl (exact (shift $x, constant:$n)), $n), (or $x, 0)>;
    def : Rewrite<(shl (oneuse (shift $x, constant:$n)), $n), (and $x, (shl -1, $n)), [isCount]>;
  }
  def : Rewrite<(lshr (shl $x, constant:$n), $n), (and $x, (lshr ones, $n)), [isCount]>;
  def : Rewrite<(shl (oneuse (and (lshr $x, constant:$n), constant:$mask)), $n), (and $x, (shl $mask, $n)),
                [isCount]>;

  //===--- Rotations ---===//

  defvar isWhole = [(ispowerof2 (widthof $x)), (uge (widthof $x), 8)];
  foreach join = [or, xor, add] in
    def : Rewrite<(anyorder (join (shl $x, constant:$n), (lshr $x, constant:$m))), (rotl $x, $n),
                  isWhole # areCounts # [(eq (add $n, $m), (widthof $x))]>;
  defvar last = (sub (widthof $x), 1);
  defvar rest = (oneof (sub (widthof $x), $n), (and (sub 0, $n), last));
  def : Rewrite<(anyorder (or (shl $x, $n), (lshr $x, rest))), (rotl $x, $n), isWhole>;
  def : Rewrite<(anyorder (or (lshr $x, $n), (shl $x, rest))), (rotr $x, $n), isWhole>;
  def : Rewrite<(anyorder (or (shl $x, (and $n, last)), (lshr $x, (and (sub 0, $n), last)))), (rotl $x, $n), isWhole>;
  def : Rewrite<(anyorder (or (lshr $x, (and $n, last)), (shl $x, (and (sub 0, $n), last)))), (rotr $x, $n), isWhole>;
}
