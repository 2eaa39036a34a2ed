// Comparisons: towards strict ones with a constant, of the narrowest and earliest value that decides them.

let vectors = false, maxWidth = 1 in {
  foreach pair = [[eq, ne], [slt, sge], [sgt, sle], [ult, uge], [ugt, ule], [foeq, fune], [fone, fueq], [folt, fuge],
                  [fogt, fule], [fole, fugt], [foge, fult], [ford, funo]] in
    foreach side = [0, 1] in {
      defvar given = pair[side];
      defvar inverse = pair[!sub(1, side)];
      def : Rewrite<(xor (oneuse (given $x, $y)), -1), (inverse $x, $y)>;
    }
  def : Rewrite<(oneof (ne $x, 0), (eq $x, -1)), (or $x, 0)>;
  def : Rewrite<(oneof (eq $x, 0), (ne $x, -1)), (xor $x, -1)>;

  //===--- Ranges ---===//

  // The numbers from $first to $last.
  defvar fromSigned = (provided (sgt $x, constant:$below), (define $first, (add $below, 1)));
  defvar toSigned = (provided (slt $x, constant:$above), (define $last, (sub $above, 1)));
  defvar inRange = (ult (sub $x, $first), (add (sub $last, $first), 1));
  defvar isSmall = [(slt $below, $above), (fitssigned $below, 32), (fitssigned $above, 32)];
  def : Rewrite<(anyorder (and fromSigned, toSigned)), inRange, isSmall>;
  def : Rewrite<(anyorder (and (ugt $x, constant:$below), (ult $x, constant:$above))), inRange,
                isSmall # [(sge $below, 0), (define $first, (add $below, 1)), (define $last, (sub $above, 1))]>;

  // Where both sides test one value, the second is poison only if the first is.
  def : Rewrite<(select (sgt $x, constant:$a), (slt $x, constant:$b), 0), (and (sgt $x, $a), (slt $x, $b))>;
}

let vectors = false, minWidth = 2 in {
  defvar largest = (lowmask (sub (widthof $x), 1));

  //===--- Constants ---===//

  def : Rewrite<(ult $x, 1), (eq $x, 0)>;
  def : Rewrite<(ugt $x, 0), (ne $x, 0)>;
  def : Rewrite<(ule $x, constant:$c), (ult $x, (add $c, 1)), [(ne $c, -1)]>;
  def : Rewrite<(uge $x, constant:$c), (ugt $x, (sub $c, 1)), [(ne $c, 0)]>;
  def : Rewrite<(sle $x, constant:$c), (slt $x, (add $c, 1)), [(ne $c, largest)]>;
  def : Rewrite<(sge $x, constant:$c), (sgt $x, (sub $c, 1)), [(ne $c, (xor largest, -1))]>;

  //===--- Conversions ---===//

  defvar orders = [[slt, ult], [sgt, ugt], [sle, ule], [sge, uge]];
  defvar isByte = (uge (widthof $x), 8);
  foreach compare = [eq, ne] in {
    def : Rewrite<(compare (zext $x), constant:$c), (compare $x, $c), [(fitsunsigned $c, (widthof $x))]>;
    def : Rewrite<(compare (sext $x), constant:$c), (compare $x, $c), [(fitssigned $c, (widthof $x))]>;
    def : Rewrite<(oneof (compare (zext $x), (zext $y)), (compare (sext $x), (sext $y))), (compare $x, $y)>;
  }
  foreach order = orders in
    foreach compare = order in {
      defvar unsigned = order[1];
      def : Rewrite<(compare (zext $x), constant:$c), (unsigned $x, $c), [isByte, (fitsunsigned $c, (widthof $x))]>;
      def : Rewrite<(compare (sext $x), constant:$c), (compare $x, $c), [isByte, (fitssigned $c, (widthof $x))]>;
      def : Rewrite<(compare (zext $x), (zext $y)), (unsigned $x, $y), [isByte]>;
      def : Rewrite<(compare (sext $x), (sext $y)), (compare $x, $y), [isByte]>;
    }

  //===--- Arithmetic ---===//

  foreach compare = [eq, ne] in {
    def : Rewrite<(compare (oneuse (add $x, constant:$a)), constant:$c), (compare $x, (sub $c, $a))>;
    def : Rewrite<(compare (oneuse (xor $x, constant:$a)), constant:$c), (compare $x, (xor $c, $a))>;
    def : Rewrite<(compare (oneof (oneuse (sub $x, $y)), (oneuse (xor $x, $y))), 0), (compare $x, $y)>;
    def : Rewrite<(compare (add $x, $y), (add $x, $z)), (compare $y, $z)>;
    def : Rewrite<(anyorder (compare (add $x, $y), $x)), (compare $y, 0)>;
    def : Rewrite<(compare (oneof (exact (ashr $x, $n)), (exact (lshr $x, $n)), (nuw (shl $x, $n)), (nsw (shl $x, $n))), 0),
                  (compare $x, 0)>;
    def : Rewrite<(compare (exact (ashr $x, constant:$n)), (exact (ashr $y, $n))), (compare $x, $y)>;
    def : Rewrite<(compare (oneuse (and (oneuse (lshr $x, constant:$n)), constant:$mask)), 0),
                  (compare (and $x, (shl $mask, $n)), 0), [(ult $n, (widthof $x)), (fitsunsigned $mask, (usubsat 31, $n))]>;
  }
  def : Rewrite<(eq (and:$bit $x, constant:$c), $c), (ne $bit, 0), [(ispowerof2 (bitsof $c))]>;
  def : Rewrite<(ne (and:$bit $x, constant:$c), $c), (eq $bit, 0), [(ispowerof2 (bitsof $c))]>;
  foreach compare = [slt, sgt] in {
    def : Rewrite<(compare (oneuse (nsw (add $x, constant:$a))), constant:$c), (compare $x, (sub $c, $a)),
                  [(fitssigned $a, 32), (fitssigned $c, 32), (fitssigned (sub $c, $a), (widthof $x))]>;
    def : Rewrite<(compare (oneuse (nsw (sub $x, $y))), 0), (compare $x, $y)>;
  }

  //===--- Three-way comparisons ---===//

  foreach order = [[slt, sle, sgt, sge], [ult, ule, ugt, uge]] in {
    defvar less = order[0];
    defvar atMost = order[1];
    defvar greater = order[2];
    defvar atLeast = order[3];
    defvar sign = (sub (zext (greater $x, $y)), (zext (less $x, $y)));
    let minWidth = 8, maxWidth = 8 in {
      def : Rewrite<(oneof (slt sign, 0), (eq sign, -1)), (less $x, $y)>;
      def : Rewrite<(oneof (sgt sign, 0), (eq sign, 1)), (greater $x, $y)>;
      def : Rewrite<(oneof (slt sign, 1), (ne sign, 1)), (atMost $x, $y)>;
      def : Rewrite<(oneof (sgt sign, -1), (ne sign, -1)), (atLeast $x, $y)>;
      def : Rewrite<(eq sign, 0), (eq $x, $y)>;
      def : Rewrite<(ne sign, 0), (ne $x, $y)>;
    }
  }
}
