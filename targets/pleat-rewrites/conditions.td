// Comparisons, towards narrow operands and towards zero; and selects, towards arithmetic.

let vectors = false, minWidth = 8 in {
  defvar extendedBit = (oneof (zext i1:$b), (sext i1:$b));
  def : Rewrite<(ne extendedBit, 0), (or $b, 0)>;
  def : Rewrite<(eq extendedBit, 0), (xor $b, -1)>;

  foreach compare = [eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge] in
    def : Rewrite<(compare (oneuse (sext $x)), constant:$c), (compare $x, $c),
                  [(islegal $x), (fitssigned $c, (widthof $x))]>;
  foreach compare = [eq, ne, ult, ule, ugt, uge] in
    def : Rewrite<(compare (oneuse (zext $x)), constant:$c), (compare $x, $c),
                  [(islegal $x), (fitsunsigned $c, (widthof $x))]>;

  def : Rewrite<(sgt $x, -1), (sge $x, 0)>;
  def : Rewrite<(slt $x, 1), (sle $x, 0)>;

  // A shift is shorter than a constant of more than 32 bits.
  let minWidth = 64 in {
    defvar isLongPower = [(ugt $bound, 0xffffffff), (ispowerof2 $bound)];
    def : Rewrite<(ult $x, constant:$bound), (eq (lshr $x, (cttz $bound)), 0), isLongPower>;
    def : Rewrite<(ugt $x, constant:$c), (ne (lshr $x, (cttz $bound)), 0),
                  isLongPower # [(define $bound, (add $c, 1))]>;
  }
}

// Vector units often compare only signed lanes.
let scalars = false, minWidth = 8 in {
  defvar areNotNegative = [(fitsunsigned $a, (widthof $a)), (fitsunsigned $b, (widthof $a))];
  def : Rewrite<(ult $a, $b), (slt $a, $b), areNotNegative>;
  def : Rewrite<(ule $a, $b), (sle $a, $b), areNotNegative>;
  def : Rewrite<(ugt $a, $b), (sgt $a, $b), areNotNegative>;
  def : Rewrite<(uge $a, $b), (sge $a, $b), areNotNegative>;
}

// Freezes the operands in place of the comparison, which its users could not otherwise fuse with.
let maxWidth = 1 in
  foreach compare = [eq, ne, ult, ule, ugt, uge, slt, sle, sgt, sge] in
    def : Rewrite<(freeze (oneuse (compare $a, $b))), (compare (freeze $a), (freeze $b))>;

let maxWidth = 65535 in {
  def : Rewrite<(select (xor i1:$c, -1), $a, $b), (select $c, $b, $a)>;
  // These apply where the alternatives have the type of the condition. The select hides poison in $x if it does not
  // choose it.
  def : Rewrite<(select $c, $x, 0), (and $c, (settled $x))>;
  def : Rewrite<(select $c, -1, $x), (or $c, (settled $x))>;
}

// A choice between constants that are a power of two apart, if one instruction can scale the bit and add.
let vectors = false, minWidth = 2 in {
  defvar isOneStep = [(define $step, (sub $high, $low)), (sgt $high, $low), (ispowerof2 $step), (fitssigned $low, 32),
                      (or (or (eq $step, 1), (eq $low, 0)), (isscale $step))];
  def : Rewrite<(select $c, constant:$high, constant:$low), (add (shl (zext $c), (cttz $step)), $low), isOneStep>;
  def : Rewrite<(select $c, constant:$low, constant:$high), (add (shl (zext (xor $c, -1)), (cttz $step)), $low),
                isOneStep>;
}
