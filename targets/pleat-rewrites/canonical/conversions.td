// C computes in int, and indexes with the width of a pointer. These take out the conversions that come of it.

def : Rewrite<(bitcast (bitcast $x)), (bitcast $x)>;

let vectors = false, maxWidth = 128 in {
  def : Rewrite<(trunc (trunc $x)), (trunc $x)>;
  foreach outer = [trunc, zext, sext] in
    def : Rewrite<(outer (zext $x)), (zext $x)>;
  foreach outer = [trunc, sext] in
    def : Rewrite<(outer (sext $x)), (sext $x)>;
}

let vectors = false in {
  //===--- Narrowing ---===//

  def : Rewrite<(trunc:$part (and $x, constant:$mask)), (trunc $x),
                [(eq (and $mask, (lowmask (widthof $part))), (lowmask (widthof $part)))]>;
  defvar extended = (provided (oneof (zext $x), (sext $x)), (eq (widthof $x), (widthof $part)));
  foreach operation = [add, and, or, xor] in
    def : Rewrite<(trunc:$part (oneuse (anyorder (operation extended, $y)))), (operation $x, (trunc $y))>;
  def : Rewrite<(trunc:$part (oneuse (sub extended, $y))), (sub $x, (trunc $y))>;
  def : Rewrite<(trunc (oneuse (select $c, constant:$a, constant:$b))), (select $c, $a, $b)>;
}

let vectors = false, minWidth = 2 in {
  //===--- Truncations that lose nothing ---===//

  defvar signedPart = (nsw (trunc $wide));
  defvar unsignedPart = (nuw (trunc $wide));
  def : Rewrite<(oneof (sext signedPart), (exact (zext signedPart))), (sext $wide)>;
  def : Rewrite<(zext unsignedPart), (zext $wide)>;

  // The extension of a sum that cannot wrap is the sum of the extensions.
  defvar smallSum = (provided (oneuse (nsw (add i32:$x, constant:$c))), (fitssigned $c, 16));
  let minWidth = 64 in
    def : Rewrite<(sext smallSum), (nsw (add (sext $x), $c)), [(unless (fitsunsigned $x, 32))]>;

  //===--- Extensions ---===//

  def : Rewrite<(sext $x), (exact (zext $x)), [(fitsunsigned $x, (widthof $x))]>;
  def : Rewrite<(zext (trunc:$part $x)), (or $x, 0), [(fitsunsigned $x, (widthof $part))]>;
  def : Rewrite<(sext (trunc:$part $x)), (or $x, 0), [(fitssigned $x, (widthof $part))]>;
  def : Rewrite<(zext (oneuse (trunc:$part $x))), (and $x, (lowmask (widthof $part)))>;
  def : Rewrite<(and (oneuse (sext:$whole $x)), constant:$mask), (and (zext (typeof $whole), $x), $mask),
                [(fitsunsigned $mask, (widthof $x))]>;
  foreach logic = [and, or, xor] in
    def : Rewrite<(logic (zext i1:$x), (zext i1:$y)), (zext (logic $x, $y))>;
  def : Rewrite<(xor (oneuse (zext i1:$x)), 1), (zext (xor $x, -1))>;
  def : Rewrite<(sub 0, (zext i1:$x)), (sext $x)>;
  def : Rewrite<(sext (oneuse (select $c, constant:$a, constant:$b))), (select $c, $a, $b)>;
  def : Rewrite<(zext (oneuse (select $c, constant:$a, constant:$b))), (select $c, (bitsof $a), (bitsof $b))>;
}
