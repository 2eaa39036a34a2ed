// MSA's arithmetic and comparisons on integers and on fixed-point fractions.

// An operation whose second input is either a register or a 5-bit immediate.
class EitherWay<string registerName, string immediateName, Operation itsOp, int itsOperation, bit signed, bit isComparison = false> {
  string name = registerName;
  string nameWithImmediate = immediateName;
  Operation op = itsOp;
  int operation = itsOperation;
  bit isSigned = signed;
  bit compares = isComparison;
}
defvar eitherWay = [
  EitherWay<"ADDV", "ADDVI", add, 0, false>, EitherWay<"SUBV", "SUBVI", sub, 1, false>,
  EitherWay<"MAX_S", "MAXI_S", smax, 2, true>, EitherWay<"MAX_U", "MAXI_U", umax, 3, false>,
  EitherWay<"MIN_S", "MINI_S", smin, 4, true>, EitherWay<"MIN_U", "MINI_U", umin, 5, false>,
  EitherWay<"CEQ", "CEQI", eq, 0, true, true>,
  EitherWay<"CLT_S", "CLTI_S", slt, 2, true, true>, EitherWay<"CLT_U", "CLTI_U", ult, 3, false, true>,
  EitherWay<"CLE_S", "CLEI_S", sle, 4, true, true>, EitherWay<"CLE_U", "CLEI_U", ule, 5, false, true>];

// Saturates a value of twice the lane width to the range of a lane, and narrows it.
class Clamped<Shape s, dag value, bit isSigned> {
  defvar ones = (zext s.wide, (s.type -1));
  dag it = (trunc s.type, !if(isSigned, (smax (smin value, s.greatest), s.least), (smax (smin value, ones), 0)));
}

foreach s = shapes in {
  defvar f = "_" # s.name;
  foreach e = eitherWay in {
    def e.name # f : Format3R<e.name, s, (e.op $ws, $wt), !add(0x0e, e.compares), e.operation>;
    def e.nameWithImmediate # f : FormatI5<e.nameWithImmediate, s, (e.op $ws, $wt), !add(0x06, e.compares), e.operation, e.isSigned>;
  }

  def MAX_A#f : Format3R<"MAX_A", s, (select (ugt (abs $ws), (abs $wt)), $ws, $wt), 0x0e, 6>;
  def MIN_A#f : Format3R<"MIN_A", s, (select (ult (abs $ws), (abs $wt)), $ws, $wt), 0x0e, 7>;

  def ADD_A#f : Format3R<"ADD_A", s, (add (abs $ws), (abs $wt)), 0x10, 0>;
  def ADDS_A#f : Format3R<"ADDS_A", s, (umin (uaddsat (abs $ws), (abs $wt)), s.greatest), 0x10, 1>;
  def ADDS_S#f : Format3R<"ADDS_S", s, (saddsat $ws, $wt), 0x10, 2>;
  def ADDS_U#f : Format3R<"ADDS_U", s, (uaddsat $ws, $wt), 0x10, 3>;
  // The mean, rounded down and up.
  def AVE_S#f : Format3R<"AVE_S", s, (add (and $ws, $wt), (ashr (xor $ws, $wt), 1)), 0x10, 4>;
  def AVE_U#f : Format3R<"AVE_U", s, (add (and $ws, $wt), (lshr (xor $ws, $wt), 1)), 0x10, 5>;
  def AVER_S#f : Format3R<"AVER_S", s, (sub (or $ws, $wt), (ashr (xor $ws, $wt), 1)), 0x10, 6>;
  def AVER_U#f : Format3R<"AVER_U", s, (sub (or $ws, $wt), (lshr (xor $ws, $wt), 1)), 0x10, 7>;

  def SUBS_S#f : Format3R<"SUBS_S", s, (ssubsat $ws, $wt), 0x11, 0>;
  def SUBS_U#f : Format3R<"SUBS_U", s, (usubsat $ws, $wt), 0x11, 1>;
  def SUBSUS_U#f : Format3R<"SUBSUS_U", s, Clamped<s, (sub (zext s.wide, $ws), (sext s.wide, $wt)), false>.it, 0x11, 2>;
  def SUBSUU_S#f : Format3R<"SUBSUU_S", s, Clamped<s, (sub (zext s.wide, $ws), (zext s.wide, $wt)), true>.it, 0x11, 3>;
  def ASUB_S#f : Format3R<"ASUB_S", s, (sub (smax $ws, $wt), (smin $ws, $wt)), 0x11, 4>;
  def ASUB_U#f : Format3R<"ASUB_U", s, (sub (umax $ws, $wt), (umin $ws, $wt)), 0x11, 5>;

  let cost = 54 in {
    def MULV#f : Format3R<"MULV", s, (mul $ws, $wt), 0x12, 0>;
    def MADDV#f : Format3R<"MADDV", s, (add $wd, (mul $ws, $wt)), 0x12, 1>;
    def MSUBV#f : Format3R<"MSUBV", s, (sub $wd, (mul $ws, $wt)), 0x12, 2>;
  }
  // As with scalars, a division by zero gives an unpredictable result in that lane.
  let cost = 404 in {
    def DIV_S#f : Format3R<"DIV_S", s, (sdiv $ws, $wt), 0x12, 4>;
    def DIV_U#f : Format3R<"DIV_U", s, (udiv $ws, $wt), 0x12, 5>;
    def MOD_S#f : Format3R<"MOD_S", s, (srem $ws, $wt), 0x12, 6>;
    def MOD_U#f : Format3R<"MOD_U", s, (urem $ws, $wt), 0x12, 7>;
  }

  // Saturates each lane to the range of a number of $wt + 1 bits.
  defvar bound = (shl (s.type -1), $wt);
  def SAT_S#f : FormatBit<"SAT_S", s, (smax (smin $ws, (xor bound, -1)), bound), 0x0a, 0>;
  def SAT_U#f : FormatBit<"SAT_U", s, (umin $ws, (xor (shl bound, 1), -1)), 0x0a, 1>;

  def : Rule<(abs s.type:$x), [(Named<"ADD_A" # f>.it $x, (s.type 0))]>;
}

//===--- Dot products and horizontal sums, from pairs of lanes of half the width ---===//

// The odd and the even lanes of half the width, each extended by `shift` to a whole lane of `s`.
class Halves<Shape s, dag vector, Operation shift> {
  defvar half = !div(s.width, 2);
  dag odd = (shift vector, half);
  dag even = (shift (shl vector, half), half);
}

foreach n = 1...3 in
  foreach isUnsigned = [0, 1] in {
    defvar s = shapes[n];
    defvar narrow = shapes[!sub(n, 1)];
    defvar sign = !if(isUnsigned, "_U", "_S");
    defvar f = sign # "_" # s.name;
    defvar a = Halves<s, (bitcast s.type, $ws), !if(isUnsigned, lshr, ashr)>;
    defvar b = Halves<s, (bitcast s.type, $wt), !if(isUnsigned, lshr, ashr)>;
    defvar product = (add (mul a.odd, b.odd), (mul a.even, b.even));
    let cost = 54 in {
      def DOTP#f : Format3R<"DOTP" # sign, s, product, 0x13, isUnsigned, narrow>;
      def DPADD#f : Format3R<"DPADD" # sign, s, (add $wd, product), 0x13, !add(2, isUnsigned), narrow>;
      def DPSUB#f : Format3R<"DPSUB" # sign, s, (sub $wd, product), 0x13, !add(4, isUnsigned), narrow>;
    }
    def HADD#f : Format3R<"HADD" # sign, s, (add a.odd, b.even), 0x15, !add(4, isUnsigned), narrow>;
    def HSUB#f : Format3R<"HSUB" # sign, s, (sub a.odd, b.even), 0x15, !add(6, isUnsigned), narrow>;
  }

//===--- Fixed-point fractions: every bit but the sign lies after the point ---===//

class Fractional<string name, Shape s, dag scaled, bits<4> operation>
    : ThreeVectors<name, s.name, 0x1c, s.r, s.r, Clamped<s, (ashr scaled, !sub(s.width, 1)), true>.it> {
  let encoding{25-21} = {operation, !eq(s, W)};
  let cost = 54;
}

foreach s = [H, W] in
  foreach rounds = [0, 1] in {
    defvar q = !if(rounds, "R_Q", "_Q");
    defvar product = (mul (sext s.wide, $ws), (sext s.wide, $wt));
    defvar bias = !shl(rounds, !sub(s.width, 2));
    defvar start = (add (shl (sext s.wide, $wd), !sub(s.width, 1)), bias);
    def MUL#q#_#s.name : Fractional<"MUL" # q, s, (add product, bias), !add(4, !mul(8, rounds))>;
    def MADD#q#_#s.name : Fractional<"MADD" # q, s, (add start, product), !add(5, !mul(8, rounds))>;
    def MSUB#q#_#s.name : Fractional<"MSUB" # q, s, (sub start, product), !add(6, !mul(8, rounds))>;
  }
