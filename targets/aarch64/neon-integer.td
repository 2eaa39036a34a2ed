// Arithmetic on vectors of integers, and its scalar forms. The saturation flag QC is not described: LLVM's IR cannot read it
// reliably either.

// An instruction that is the intrinsic of its own name. If it `expands`, a rule of a vector form finds it again.
class NamedThreeSame<int number, string mnemonic, Arrangement v, dag result, bit expands = false>
    : ThreeSameLanes<number, mnemonic, v, result> {
  let intrinsic = NeonName<mnemonic, v>.it;
  let expandsIntrinsic = !and(expands, !not(v.isScalar));
}
class NamedMisc<int number, string mnemonic, Arrangement v, dag result> : TwoRegisterMisc<number, mnemonic, v, result> {
  let intrinsic = NeonName<mnemonic, v>.it;
}

//===--- Logic ---===//

class LaneLogic<int number, bits<2> operation, string mnemonic, Arrangement v, dag result>
    : ThreeSameLanes<number, mnemonic, v, result> { let encoding{23-22} = operation; }

foreach v = byteLanes in {
  def AND#v.name : LaneLogic<0x03, 0, "and", v, (and $n, $m)>;
  def BIC#v.name : LaneLogic<0x03, 1, "bic", v, (and $n, (xor $m, -1))>;
  def ORR#v.name : LaneLogic<0x03, 2, "orr", v, (or $n, $m)>;
  def ORN#v.name : LaneLogic<0x03, 3, "orn", v, (or $n, (xor $m, -1))>;
  def EOR#v.name : LaneLogic<0x23, 0, "eor", v, (xor $n, $m)>;
  def BSL#v.name : LaneLogic<0x23, 1, "bsl", v, (or (and $d, $n), (and (xor $d, -1), $m))>;
  def BIT#v.name : LaneLogic<0x23, 2, "bit", v, (xor $d, (and (xor $d, $n), $m))>;
  def BIF#v.name : LaneLogic<0x23, 3, "bif", v, (xor $n, (and (xor $n, $d), $m))>;
  def MVN#v.name : TwoRegisterMisc<0x25, "mvn", v, (xor $n, -1)>;
  def : AssemblyAlias<"not ${d}" # v.suffix # ", ${n}" # v.suffix, (Named<"MVN" # v.name>.it)>;
  def RBIT#v.name : TwoRegisterMisc<0x25, "rbit", v, (bitreverse $n)> { let encoding{22} = 1; }
  def CNT#v.name : TwoRegisterMisc<0x05, "cnt", v, (ctpop $n)>;
}
foreach v = belowDoublewords in {
  def CLZ#v.name : TwoRegisterMisc<0x24, "clz", v, (ctlz $n)>;
  def CLS#v.name : NamedMisc<0x04, "cls", v, (sub (ctlz (xor $n, (ashr $n, v.top))), 1)>;
}

//===--- Sums and comparisons ---===//

class LaneComparison<string name, int itsNumber, Operation op> {
  string mnemonic = "cm" # name;
  int number = itsNumber;
  Operation test = op;
}
defvar laneComparisons = [LaneComparison<"eq", 0x31, eq>, LaneComparison<"gt", 0x06, sgt>, LaneComparison<"ge", 0x07, sge>,
                          LaneComparison<"hi", 0x26, ugt>, LaneComparison<"hs", 0x27, uge>];
defvar comparisonsWithZero = [LaneComparison<"eq", 0x09, eq>, LaneComparison<"gt", 0x08, sgt>, LaneComparison<"ge", 0x28, sge>,
                              LaneComparison<"le", 0x29, sle>, LaneComparison<"lt", 0x0a, slt>];

foreach v = withScalarD in {
  def ADD#v.name : ThreeSameLanes<0x10, "add", v, (add $n, $m)>;
  def SUB#v.name : ThreeSameLanes<0x30, "sub", v, (sub $n, $m)>;
  def NEG#v.name : TwoRegisterMisc<0x2b, "neg", v, (sub 0, $n)>;
  def ABS#v.name : NamedMisc<0x0b, "abs", v, (abs $n)> { let expandsIntrinsic = true; }

  def CMTST#v.name : ThreeSameLanes<0x11, "cmtst", v, (sext v.type, (ne (and $n, $m), 0))>;
  foreach c = laneComparisons in
    def !toupper(c.mnemonic)#v.name : ThreeSameLanes<c.number, c.mnemonic, v, (sext v.type, (c.test $n, $m))>;
  foreach c = comparisonsWithZero in
    def !toupper(c.mnemonic)#v.name#_ZERO : TwoRegisterMisc<c.number, c.mnemonic, v, (sext v.type, (c.test $n, 0)), v, ", #0">;
}

foreach v = vectorLanes # scalarLanes in {
  def SQADD#v.name : NamedThreeSame<0x01, "sqadd", v, (saddsat $n, $m), true>;
  def UQADD#v.name : NamedThreeSame<0x21, "uqadd", v, (uaddsat $n, $m), true>;
  def SQSUB#v.name : NamedThreeSame<0x05, "sqsub", v, (ssubsat $n, $m), true>;
  def UQSUB#v.name : NamedThreeSame<0x25, "uqsub", v, (usubsat $n, $m), true>;
  def SQNEG#v.name : NamedMisc<0x27, "sqneg", v, (ssubsat 0, $n)>;
  def SQABS#v.name : NamedMisc<0x07, "sqabs", v, (smax $n, (ssubsat 0, $n))>;
  // These add a number of the other signedness. Turning the top bit of $d maps its range onto that one's.
  def SUQADD#v.name : NamedMisc<0x03, "suqadd", v, (xor (uaddsat (xor $d, v.least), $n), v.least)>;
  def USQADD#v.name : NamedMisc<0x23, "usqadd", v, (xor (saddsat (xor $d, v.least), $n), v.least)>;
}

class AbsoluteDifference<Signedness s, dag n, dag m> { dag it = (sub (s.max n, m), (s.min n, m)); }

foreach v = belowDoublewords in
  foreach s = signednesses in {
    defvar halfDiffering = (s.shiftRight (xor $n, $m), 1);
    defvar distance = AbsoluteDifference<s, (or $n, 0), (or $m, 0)>.it;
    def s.name#HADD#v.name : NamedThreeSame<s.u, s.letter # "hadd", v, (add (and $n, $m), halfDiffering), true>;
    def s.name#RHADD#v.name : NamedThreeSame<!or(s.u, 0x02), s.letter # "rhadd", v, (sub (or $n, $m), halfDiffering), true>;
    def s.name#HSUB#v.name : NamedThreeSame<!or(s.u, 0x04), s.letter # "hsub", v,
                                            (trunc v.type, (lshr (sub (s.extend v.wide, $n), (s.extend v.wide, $m)), 1))>;
    def s.name#MAX#v.name : NamedThreeSame<!or(s.u, 0x0c), s.letter # "max", v, (s.max $n, $m), true>;
    def s.name#MIN#v.name : NamedThreeSame<!or(s.u, 0x0d), s.letter # "min", v, (s.min $n, $m), true>;
    def s.name#ABD#v.name : NamedThreeSame<!or(s.u, 0x0e), s.letter # "abd", v, distance, true>;
    def s.name#ABA#v.name : ThreeSameLanes<!or(s.u, 0x0f), s.letter # "aba", v, (add $d, distance)>;
  }

//===--- Pairs of lanes, and all lanes ---===//

class PairwiseOperation<int number, string mnemonic, Arrangement v, Operation op>
    : NamedThreeSame<number, mnemonic, v, (op (shuffle $n, $m, EveryLane<2, 0, v.lanes>.it),
                                             (shuffle $n, $m, EveryLane<2, 1, v.lanes>.it))>;
// The sum of the two halves of each lane `to`.
class SumOfHalves<Signedness s, Arrangement to, dag lanes, int half = !div(to.width, 2)> {
  dag it = (add !if(s.isUnsigned, (and lanes, !sub(!shl(1, half), 1)), (ashr (shl lanes, half), half)), (s.shiftRight lanes, half));
}

foreach v = vectorLanes in
  def ADDP#v.name : PairwiseOperation<0x17, "addp", v, add>;
def ADDP_D : NeonOperation<0x0e300800, 12, 0x1b, "addp", scalarLanes[3], (reduce i64, $n), AllLanes<"d", scalarLanes[3]>,
                           AllLanes<"n", fullLanes[3]>>;

foreach v = belowDoublewords in {
  defvar one = IntegerLanes<1, v.width>;
  defvar paired = IntegerLanes<!div(v.lanes, 2), !mul(2, v.width)>;
  if !gt(v.lanes, 2) then
    def ADDV#v.name : AcrossLanes<0x1b, "addv", v, (reduce v.element, $n), one>;
  foreach s = signednesses in {
    def s.name#MAXP#v.name : PairwiseOperation<!or(s.u, 0x14), s.letter # "maxp", v, s.max>;
    def s.name#MINP#v.name : PairwiseOperation<!or(s.u, 0x15), s.letter # "minp", v, s.min>;

    defvar pairs = SumOfHalves<s, paired, (or $n, 0)>.it;
    defvar sum = LanesShownAs<"d", paired.type, "." # paired.lanes # paired.letter>;
    defvar terms = LanesShownAs<"n", paired.type, v.suffix>;
    let largestPattern = 11 in {
      def s.name#ADDLP#v.name : NeonOperation<0x0e200800, 12, !or(s.u, 0x02), s.letter # "addlp", v, pairs, sum, terms> {
        let intrinsic = "llvm.aarch64.neon." # s.letter # "addlp" # paired.llvm # v.llvm;
        let expandsIntrinsic = !not(paired.isScalar);
      }
      def s.name#ADALP#v.name : NeonOperation<0x0e200800, 12, !or(s.u, 0x06), s.letter # "adalp", v, (add $d, pairs), sum, terms>;
    }

    if !gt(v.lanes, 2) then {
      def s.name#MAXV#v.name : AcrossLanes<!or(s.u, 0x0a), s.letter # "maxv", v, (reduce v.element, s.max, $n), one>;
      def s.name#MINV#v.name : AcrossLanes<!or(s.u, 0x1a), s.letter # "minv", v, (reduce v.element, s.min, $n), one>;
      def s.name#ADDLV#v.name : AcrossLanes<!or(s.u, 0x03), s.letter # "addlv", v, (reduce paired.element, (s.extend v.wide, $n)),
                                            IntegerLanes<1, paired.width>>;
    }
  }
}

//===--- Products ---===//

// The second factors that an instruction on these lanes can take.
class Factors<Arrangement v, bit isUpper = false> {
  list<LaneSource> it = [HalfLanes<"m", v, isUpper>] # !if(!eq(v.width, 8), []<LaneSource>, [OneElement<v>]);
}
// The carry-less product with a byte.
class Polynomial<Type type, dag n, dag m> {
  dag it = !foldl((type 0), !range(8), all, each, (xor (mul n, (and m, !shl(1, each))), all));
}

let cost = 44, largestPattern = 12 in {
  foreach v = belowDoublewords in
    foreach factor = Factors<v>.it in {
      def MUL#v.name#factor.name : ThreeSameLanes<0x13, "mul", v, (mul $n, factor.value), factor, 0x08>;
      def MLA#v.name#factor.name : ThreeSameLanes<0x12, "mla", v, (add $d, (mul $n, factor.value)), factor, 0x20>;
      def MLS#v.name#factor.name : ThreeSameLanes<0x32, "mls", v, (sub $d, (mul $n, factor.value)), factor, 0x24>;
    }
  foreach v = byteLanes in
    def PMUL#v.name : NamedThreeSame<0x33, "pmul", v, Polynomial<v.type, (or $n, 0), (or $m, 0)>.it>;
}

// Products of fractions, in which every bit but the sign lies after the point.
class FractionProduct<int group, int number, int byElement, string mnemonic, IntegerLanes v, LaneSource factor, dag wide>
    : ThreeRegisters<group, 11, number, byElement, mnemonic, v, (trunc v.type, (smin (smax wide, v.least), v.greatest)),
                     AllLanes<"d", v>, AllLanes<"n", v>, factor> {
  let intrinsic = NeonName<mnemonic, v, !not(factor.elementBits)>.it;
  let cost = 44;
}
defvar fractionLanes = !filter(v, vectorLanes # scalarLanes, !or(!eq(v.width, 16), !eq(v.width, 32)));

foreach v = fractionLanes in
  foreach factor = Factors<v>.it in {
    defvar product = (mul (sext v.wide, $n), (sext v.wide, factor.value));
    defvar half = !shl(1, !sub(v.width, 2));
    defvar rounded = (ashr (add product, half), v.top);
    def SQDMULH#v.name#factor.name : FractionProduct<0x0e200400, 0x16, 0x0c, "sqdmulh", v, factor, (ashr product, v.top)>;
    def SQRDMULH#v.name#factor.name : FractionProduct<0x0e200400, 0x36, 0x0d, "sqrdmulh", v, factor, rounded>;
    let features = [RDM] in {
      def SQRDMLAH#v.name#factor.name : FractionProduct<0x0e008400, 0x20, 0x2d, "sqrdmlah", v, factor,
                                                        (add (sext v.wide, $d), rounded)>;
      def SQRDMLSH#v.name#factor.name : FractionProduct<0x0e008400, 0x21, 0x2f, "sqrdmlsh", v, factor,
                                                        (add (sext v.wide, $d), (ashr (sub half, product), v.top))>;
    }
  }

foreach v = [shortLanes[2], fullLanes[2]] in {
  defvar asBytes = !if(v.q, ".16b", ".8b");
  foreach s = signednesses in
    foreach factor = [LanesShownAs<"m", v.type, asBytes>, OneElement<v, "4b">] in
      def s.name#DOT#v.name#factor.name
          : ThreeRegisters<0x0e008400, 11, !or(s.u, 0x02), !or(s.u, 0x0e), s.letter # "dot", v,
                           (add $d, !setdagop((? $n, factor.value), !if(s.isUnsigned, udotproduct, sdotproduct))),
                           AllLanes<"d", v>, LanesShownAs<"n", v.type, asBytes>, factor> {
        let features = [DotProduct];
        let intrinsic = !if(factor.elementBits, "", NeonName<s.letter # "dot", v>.it # !if(v.q, ".v16i8", ".v8i8"));
        let expandsIntrinsic = true;
        let cost = 24;
      }
  // Estimates of 1 / x and of 1 / sqrt(x).
  def URECPE#v.name : NamedMisc<0x1c, "urecpe", v, (NamedFunction<"urecpe", v.type> $n)>;
  def URSQRTE#v.name : NamedMisc<0x3c, "ursqrte", v, (NamedFunction<"ursqrte", v.type> $n)>;
}

//===--- Shifts ---===//

// Shifts by any unsigned count.
class LongShifts<IntegerLanes v, Signedness s, dag x, dag count> {
  dag left = (select (ult count, v.width), (shl x, count), 0);
  dag right = !if(s.isUnsigned, (select (ult count, v.width), (lshr x, count), 0), (ashr x, (umin count, v.top)));
}
class SaturatingShift<IntegerLanes v, Signedness s, dag count, dag shifted = LongShifts<v, s, (or $n, 0), count>.left> {
  dag it = (select (eq LongShifts<v, s, shifted, count>.right, $n), shifted,
                   !if(s.isUnsigned, (v.type -1), (xor (ashr $n, v.top), v.greatest)));
}
// Finishes a shift to the right that is one bit short, and rounds.
class RoundedShift<Signedness s, dag almost> { dag it = (sub almost, (s.shiftRight almost, 1)); }
// The count of a rounding shift to the right, as the negative number that its intrinsic has.
class NegativeCount<Arrangement v> : Unsigned<v.type, !logtwo(v.width)> {
  let bias = !sub(0, v.width);
  let names = !foreach(n, !range(v.width), !cast<string>(!sub(v.width, n)));
}

foreach v = vectorLanes # scalarLanes in {
  foreach s = signednesses in {
    // The low byte of each lane of $m is a count, which shifts to the right if it is negative.
    defvar count = (ashr (shl $m, !sub(v.width, 8)), !sub(v.width, 8));
    foreach saturates = !if(!and(v.isScalar, !lt(v.width, 64)), [1], [0, 1]) in
      foreach rounds = [0, 1] in {
        defvar mnemonic = s.letter # !if(saturates, "q", "") # !if(rounds, "r", "") # "shl";
        def !toupper(mnemonic)#v.name
            : ThreeSameLanes<!or(s.u, 0x08, saturates, !shl(rounds, 1)), mnemonic, v,
                             (select (slt count, 0),
                                     !if(rounds, RoundedShift<s, LongShifts<v, s, (or $n, 0), (xor count, -1)>.right>.it,
                                         LongShifts<v, s, (or $n, 0), (sub 0, count)>.right),
                                     !if(saturates, SaturatingShift<v, s, count>.it, LongShifts<v, s, (or $n, 0), count>.left))>;
      }
    def s.name#QSHL#v.name#_IMM
        : ShiftOfLanes<!or(s.u, 0x0e), s.letter # "qshl", v, LeftCount<v.type>, SaturatingShift<v, s, (or $shift, 0)>.it> {
      let intrinsic = NeonName<s.letter # "qshl", v>.it;
    }
  }
  def SQSHLU#v.name : ShiftOfLanes<0x2c, "sqshlu", v, LeftCount<v.type>,
                                   (select (slt $n, 0), 0, SaturatingShift<v, signednesses[1], (or $shift, 0)>.it)> {
    let intrinsic = NeonName<"sqshlu", v>.it;
  }
}

foreach v = withScalarD in {
  def SHL#v.name : ShiftOfLanes<0x0a, "shl", v, LeftCount<v.type>, (shl $n, $shift)>;
  def SLI#v.name : ShiftOfLanes<0x2a, "sli", v, LeftCount<v.type>, (or (shl $n, $shift), (and $d, (xor (shl -1, $shift), -1)))> {
    let intrinsic = NeonName<"vsli", v>.it;
  }
  def SRI#v.name : ShiftOfLanes<0x28, "sri", v, RightCount<v.type>, (or (lshr $n, $shift), (and $d, (xor (lshr -1, $shift), -1)))> {
    let intrinsic = NeonName<"vsri", v>.it;
  }
  foreach s = signednesses in {
    defvar rounded = RoundedShift<s, (s.shiftRight $n, (xor $shift, -1))>.it;
    defvar shifted = (s.shiftRight $n, $shift);
    def s.name#SHR#v.name : ShiftOfLanes<s.u, s.letter # "shr", v, RightCount<v.type>, shifted>;
    def s.name#SRA#v.name : ShiftOfLanes<!or(s.u, 0x02), s.letter # "sra", v, RightCount<v.type>, (add $d, shifted)>;
    def s.name#RSHR#v.name : ShiftOfLanes<!or(s.u, 0x04), s.letter # "rshr", v, NegativeCount<v>, rounded> {
      let intrinsic = NeonName<s.letter # "rshl", v>.it;
      let expandsIntrinsic = !not(v.isScalar);
    }
    def s.name#RSRA#v.name : ShiftOfLanes<!or(s.u, 0x06), s.letter # "rsra", v, NegativeCount<v>, (add $d, rounded)>;
  }
}

//===--- Widening and narrowing ---===//

// These are named after their narrow lanes, which fill a register in the "2" forms: UMULL_8B and UMULL2_16B.
class HalfForm<IntegerLanes itsLanes, bit upper> {
  IntegerLanes lanes = itsLanes;
  bit isUpper = upper;
  string two = !if(upper, "2", "");
  IntegerLanes shown = !if(upper, FullOf<itsLanes.width>, itsLanes);
  IntegerLanes wide = WidenedLanes<itsLanes>;
  string name = two # shown.name;
}
defvar halfForms = !listflatten(!foreach(v, shortLanes, [HalfForm<v, false>, HalfForm<v, true>]));
defvar scalarHalfForms = !foreach(v, scalarLanes[0...2], HalfForm<v, false>);

class LongOperation<int number, string mnemonic, HalfForm h, dag result, LaneSource m = HalfLanes<"m", h.lanes, h.isUpper>,
                    int byElement = 0, LaneSource n = HalfLanes<"n", h.lanes, h.isUpper>>
    : ThreeRegisters<0x0e200000, 12, number, byElement, mnemonic # h.two, h.shown, result, AllLanes<"d", h.wide>, n, m> {
  let largestPattern = 19;
}

foreach h = halfForms in {
  defvar n = HalfLanes<"n", h.lanes, h.isUpper>;
  defvar m = HalfLanes<"m", h.lanes, h.isUpper>;
  defvar wide = h.wide.type;
  foreach s = signednesses in {
    defvar wideN = (s.extend wide, n.value);
    defvar wideM = (s.extend wide, m.value);
    defvar distance = (zext wide, AbsoluteDifference<s, n.value, m.value>.it);
    def s.name#ADDL#h.name : LongOperation<s.u, s.letter # "addl", h, (add wideN, wideM)>;
    def s.name#SUBL#h.name : LongOperation<!or(s.u, 2), s.letter # "subl", h, (sub wideN, wideM)>;
    def s.name#ADDW#h.name : LongOperation<!or(s.u, 1), s.letter # "addw", h, (add $n, wideM), n = AllLanes<"n", h.wide>>;
    def s.name#SUBW#h.name : LongOperation<!or(s.u, 3), s.letter # "subw", h, (sub $n, wideM), n = AllLanes<"n", h.wide>>;
    def s.name#ABAL#h.name : LongOperation<!or(s.u, 5), s.letter # "abal", h, (add $d, distance)>;
    def s.name#ABDL#h.name : LongOperation<!or(s.u, 7), s.letter # "abdl", h, distance>;

    foreach factor = Factors<h.lanes, h.isUpper>.it in
      let cost = 44 in {
        defvar product = (mul wideN, (s.extend wide, factor.value));
        defvar ending = h.name # factor.name;
        def s.name#MLAL#ending : LongOperation<!or(s.u, 8), s.letter # "mlal", h, (add $d, product), factor, !or(s.u, 2)>;
        def s.name#MLSL#ending : LongOperation<!or(s.u, 10), s.letter # "mlsl", h, (sub $d, product), factor, !or(s.u, 6)>;
        def s.name#MULL#ending : LongOperation<!or(s.u, 12), s.letter # "mull", h, product, factor, !or(s.u, 10)> {
          let intrinsic = NeonName<s.letter # "mull", h.wide, !not(!or(h.isUpper, factor.elementBits))>.it;
          let expandsIntrinsic = true;
        }
      }

    def s.name#SHLL#h.name : ShiftOfLanes<!or(s.u, 0x14), s.letter # "shll" # h.two, h.shown, LeftCount<wide, h.lanes.width>,
                                          (shl wideN, $shift), AllLanes<"d", h.wide>, n>;
    def : AssemblyAlias<s.letter # "xtl" # h.two # " ${d}" # h.wide.suffix # ", " # n.syntax,
                        (Named<s.name # "SHLL" # h.name>.it 0:$shift)>;
  }
  def SHLL#h.name : NeonOperation<0x0e200800, 12, 0x33, "shll" # h.two, h.shown, (shl (zext wide, n.value), h.lanes.width),
                                  AllLanes<"d", h.wide>, n, (ops), ", #" # h.lanes.width>;
  if !eq(h.lanes.width, 8) then
    def PMULL#h.name : LongOperation<14, "pmull", h, Polynomial<wide, (zext wide, n.value), (zext wide, m.value)>.it> {
      let intrinsic = NeonName<"pmull", h.wide, !not(h.isUpper)>.it;
    }

  // The upper halves of sums and differences.
  foreach subtracts = [0, 1] in
    foreach rounds = [0, 1] in {
      defvar mnemonic = !if(rounds, "r", "") # !if(subtracts, "subhn", "addhn");
      defvar total = (add !if(subtracts, (sub $n, $m), (add $n, $m)), !shl(rounds, h.lanes.top));
      def !toupper(mnemonic)#h.name
          : ThreeRegisters<0x0e200000, 12, !or(!shl(rounds, 5), 4, !shl(subtracts, 1)), 0, mnemonic # h.two, h.shown,
                           NarrowResult<h.lanes, h.isUpper, (lshr total, h.lanes.width)>.it, AllLanes<"d", h.shown>,
                           AllLanes<"n", h.wide>, AllLanes<"m", h.wide>> {
        let intrinsic = NeonName<mnemonic, h.lanes, !not(h.isUpper)>.it;
        let largestPattern = 10;
        let expandsIntrinsic = true;
      }
    }
}

foreach h = !filter(h, halfForms # scalarHalfForms, !gt(h.lanes.width, 8)) in
  foreach factor = Factors<h.lanes, h.isUpper>.it in
    let cost = 44 in {
      defvar product = (mul (sext h.wide.type, HalfLanes<"n", h.lanes, h.isUpper>.value), (sext h.wide.type, factor.value));
      defvar doubled = (saddsat product, product);
      def SQDMLAL#h.name#factor.name : LongOperation<9, "sqdmlal", h, (saddsat $d, doubled), factor, 3>;
      def SQDMLSL#h.name#factor.name : LongOperation<11, "sqdmlsl", h, (ssubsat $d, doubled), factor, 7>;
      def SQDMULL#h.name#factor.name : LongOperation<13, "sqdmull", h, doubled, factor, 11> {
        let intrinsic = !cond(!or(h.isUpper, factor.elementBits) : "", !not(h.lanes.isScalar) : NeonName<"sqdmull", h.wide>.it,
                              !eq(h.lanes.width, 32) : "llvm.aarch64.neon.sqdmulls.scalar", true : "");
        let expandsIntrinsic = !not(h.lanes.isScalar);
      }
    }

// A way to narrow: the manual's letters before and after the mnemonic's stem, and the opcodes without and with a shift.
class Narrowing<string itsPrefix, string itsEnding, int moving, int shifting, Signedness source> {
  string prefix = itsPrefix;
  string ending = itsEnding;
  int moveCode = moving;
  int shiftCode = shifting;
  Signedness from = source;
}
class Saturated<Narrowing way, IntegerLanes to, dag wide, int ones = !sub(!shl(1, to.width), 1)> {
  dag it = !cond(!empty(way.prefix) : wide, way.from.isUnsigned : (umin wide, ones),
                 !eq(way.ending, "un") : (smin (smax wide, 0), ones), true : (smin (smax wide, to.least), to.greatest));
}
defvar narrowings = [Narrowing<"", "n", 0x12, 0x10, signednesses[1]>, Narrowing<"sq", "un", 0x32, 0x30, signednesses[0]>,
                     Narrowing<"sq", "n", 0x14, 0x12, signednesses[0]>, Narrowing<"uq", "n", 0x34, 0x32, signednesses[1]>];

foreach way = narrowings in
  foreach h = halfForms # !if(!empty(way.prefix), []<HalfForm>, scalarHalfForms) in {
    defvar to = AllLanes<"d", h.shown>;
    defvar from = AllLanes<"n", h.wide>;
    defvar move = way.prefix # "xt" # way.ending;
    // LLVM has scalar intrinsics only for words.
    defvar isNamed = !not(!or(h.isUpper, !and(h.lanes.isScalar, !lt(h.lanes.width, 32))));
    def !toupper(move)#h.name : NeonOperation<0x0e200800, 12, way.moveCode, move # h.two, h.shown,
                                              NarrowResult<h.lanes, h.isUpper, Saturated<way, h.lanes, from.value>.it>.it, to, from> {
      let intrinsic = !cond(!or(!not(isNamed), !empty(way.prefix)) : "",
                            h.lanes.isScalar : "llvm.aarch64.neon.scalar." # move # ".i32.i64", true : NeonName<move, h.lanes>.it);
      let expandsIntrinsic = !not(h.lanes.isScalar);
    }
    foreach rounds = [0, 1] in {
      defvar mnemonic = way.prefix # !if(rounds, "rshr", "shr") # way.ending;
      // Without saturation, a carry out of the rounding is not seen.
      defvar shifted = !cond(!not(rounds) : (way.from.shiftRight $n, $shift),
                             !empty(way.prefix) : (lshr (add $n, (shl 1, (sub $shift, 1))), $shift),
                             true : RoundedShift<way.from, (way.from.shiftRight $n, (sub $shift, 1))>.it);
      def !toupper(mnemonic)#h.name
          : ShiftOfLanes<!or(way.shiftCode, rounds), mnemonic # h.two, h.shown, RightCount<h.wide.type, h.lanes.width>,
                         NarrowResult<h.lanes, h.isUpper, Saturated<way, h.lanes, shifted>.it>.it, to, from> {
        let intrinsic = NeonName<mnemonic, h.lanes, !and(isNamed, !ne(mnemonic, "shrn"))>.it;
        let expandsIntrinsic = !not(h.lanes.isScalar);
        let largestPattern = 10;
      }
    }
  }
