// F and D: floating point.

// Single or double precision, by its number in an encoding.
class Precision<bit isDouble> {
  string name = !if(isDouble, "D", "S");
  Type type = !if(isDouble, f64, f32);
  Type integer = !if(isDouble, i64, i32);
  RegisterOperand r = RegisterOperand<Floating, type, OnesUpper>;
  int format = isDouble;
  int fraction = !if(isDouble, 52, 23);
  int one = !shl(!if(isDouble, 1023, 127), fraction);
  int infinity = !or(one, !shl(one, 1));
  int nan = !or(infinity, !srl(infinity, 1));
}
def Single : Precision<false>;
def Double : Precision<true>;
class PowerOfTwo<Precision p, int exponent> { dag it = (p.type !add(p.one, !shl(exponent, p.fraction))); }

// The rounding modes, by their numbers in the field rm. After them comes the mode in frm, whose number is 7.
defvar dynamic = 7;
defvar modeNames = ["_RNE", "_RTZ", "_RDN", "_RUP", "_RMM", "", ""];
defvar roundings = [roundeven, ftrunc, floor, ceil, round, rint, nearbyint];

// A value that does not fit becomes the nearest integer that does, and a NaN becomes the greatest.
class Saturated<Precision p, Type integer, bit isSigned, Operation toIntegral> {
  defvar whole = (toIntegral $rs1);
  defvar limit = PowerOfTwo<p, !sub(integer.width, isSigned)>.it;
  defvar least = !if(isSigned, !shl(-1, !sub(integer.width, 1)), 0);
  defvar fits = (and (foge whole, !if(isSigned, (fneg limit), (p.type 0))), (folt whole, limit));
  defvar converted = !if(isSigned, (fptosi integer, whole), (fptoui integer, whole));
  dag it = (raising (select fits, converted, (select (folt whole, (p.type 0)), (integer least), !xor(least, -1))),
                    converted, (rint (select fits, $rs1, (p.type 0))));
}

// A number wins over a NaN of either kind, and -0 is less than +0.
class Extreme<Precision p, Operation pick, Operation mergeSigns> {
  defvar ofEquals = (bitcast p.type, (mergeSigns (bitcast p.integer, $rs1), (bitcast p.integer, $rs2)));
  dag it = (raising (select (funo $rs1, $rs1), (select (funo $rs2, $rs2), (p.type p.nan), $rs2),
                            (select (funo $rs2, $rs2), $rs1, (select (foeq $rs1, $rs2), ofEquals, (pick $rs1, $rs2)))),
                    (pick $rs1, $rs2));
}

// One bit for each class, from negative infinity up to positive infinity, and then signalling and quiet NaNs.
class ClassBit<Precision p> {
  defvar size = (bitcast p.integer, (fabs $rs1));
  defvar rank = (select (eq size, p.infinity), (i64 3), (select (uge size, !shl(1, p.fraction)), 2, (zext i64, (ne size, 0))));
  dag it = (select (ugt size, p.infinity), (select (uge size, p.nan), (i64 0x200), 0x100),
                   (select (slt (bitcast p.integer, $rs1), 0), (lshr 8, rank), (shl 16, rank)));
}

class FloatBinary<Precision p, int funct5, int funct3, dag result, RegisterOperand to = p.r>
    : RType<OP_FP, funct3, !or(!shl(funct5, 2), p.format), result, to, p.r>;
class FloatUnary<Precision p, int funct5, int rs2, int funct3, dag result, RegisterOperand to = p.r, RegisterOperand from = p.r>
    : Unary<OP_FP, funct3, !or(!shl(funct5, 7), !shl(p.format, 5), rs2), result, to, from>;
class Fused<Precision p, int opcode, dag result>
    : ToRd<NAME, opcode, dynamic, (ops p.r:$rd, p.r:$rs1, p.r:$rs2, p.r:$rs3), "$rs1, $rs2, $rs3", result> {
  bits<2> format = p.format;
  let encoding{31-15} = {rs3, format, rs2, rs1};
}
// flt and fle raise invalid for a quiet NaN too. This undoes what they raise, and lets feq raise what a quiet test does.
class QuietTest<Precision p, string mnemonic, Operation test, bits<3> funct3>
    : Sequence<(ops X:$rd, X:$flags, p.r:$rs1, p.r:$rs2),
               ["frflags $flags", mnemonic # !tolower(p.name) # " $rd, $rs1, $rs2", "fsflags $flags",
                "feq." # !tolower(p.name) # " zero, $rs1, $rs2"],
               [(set $rd, (zext i64, (test $rs1, $rs2))), (set $flags, (undefined))]> {
  bits<5> flags;
  bits<2> format = p.format;
  bits<128> encoding = {0b10100, format, rs2, rs1, 0b010000001010011, 0b000000000001, flags, 0b001000001110011,
                        0b10100, format, rs2, rs1, funct3, rd, 0b1010011, 0b00000000000100000010, flags, 0b1110011};
  let floatUnit = Fcsr;
  let cost = 116;
}
class SignInjectionIf<Precision p>
    : Sequence<(ops p.r:$rd, X:$rs, p.r:$rs1, p.r:$rs2), ["beqz $rs, 1f", "fsgnj." # !tolower(p.name) # " $rd, $rs1, $rs2", "1:"],
               [(set $rd, (select (ne $rs, 0), (copysign $rs1, $rs2), $rd))], 2> {
  bits<2> format = p.format;
  bits<64> encoding = {0b00100, format, rs2, rs1, 0b000, rd, 0b1010011, 0b000000000000, rs, 0b000010001100011};
}

foreach p = [Single, Double] in
  let features = [!if(p.format, D, F)] in {
    defvar f = "_" # p.name;
    defvar size = !if(p.format, "D", "W");
    def FL#size : Load<LOAD_FP, !add(2, p.format), Memory<Offset, p.type>, (bitcast p.type, $address), p.r>;
    def FS#size : Store<STORE_FP, p.type, p.r>;
    def FMV_X_#size : FloatUnary<p, 0x1c, 0, 0, (sext i64, (bitcast p.integer, $rs1)), X>;
    def FMV_#size#_X : FloatUnary<p, 0x1e, 0, 0, (bitcast p.type, (trunc p.integer, $rs1)), p.r, X>;

    def FSGNJ#f : FloatBinary<p, 0x04, 0, (copysign $rs1, $rs2)>;
    def FSGNJN#f : FloatBinary<p, 0x04, 1, (copysign $rs1, (fneg $rs2))>;

    defvar signs = (bitcast p.type, (xor (bitcast p.integer, $rs1), (bitcast p.integer, $rs2)));
    def FSGNJX#f : FloatBinary<p, 0x04, 2, (copysign $rs1, signs)>;
    def FSGNJ_IF#f : SignInjectionIf<p>;
    def FCLASS#f : FloatUnary<p, 0x1c, 0, 1, ClassBit<p>.it, X>;

    def FLT_QUIET#f : QuietTest<p, "flt.", folt, 1>;
    def FLE_QUIET#f : QuietTest<p, "fle.", fole, 0>;
    let floatUnit = Fcsr, cost = 44 in {
      def FADD#f : FloatBinary<p, 0x00, dynamic, (fadd $rs1, $rs2)>;
      def FSUB#f : FloatBinary<p, 0x01, dynamic, (fsub $rs1, $rs2)>;
      def FMUL#f : FloatBinary<p, 0x02, dynamic, (fmul $rs1, $rs2)>;
      def FMADD#f : Fused<p, 0x43, (fma $rs1, $rs2, $rs3)>;
      def FMSUB#f : Fused<p, 0x47, (fma $rs1, $rs2, (fneg $rs3))>;
      def FNMSUB#f : Fused<p, 0x4b, (fma (fneg $rs1), $rs2, $rs3)>;
      def FNMADD#f : Fused<p, 0x4f, (fma (fneg $rs1), $rs2, (fneg $rs3))>;
      let cost = 204 in {
        def FDIV#f : FloatBinary<p, 0x03, dynamic, (fdiv $rs1, $rs2)>;
        def FSQRT#f : FloatUnary<p, 0x0b, 0, dynamic, (fsqrt $rs1)>;
      }
      def FMIN#f : FloatBinary<p, 0x05, 0, Extreme<p, minnum, or>.it>;
      def FMAX#f : FloatBinary<p, 0x05, 1, Extreme<p, maxnum, and>.it>;
      def FEQ#f : FloatBinary<p, 0x14, 2, (zext i64, (foeq $rs1, $rs2)), X>;
      let signals = true in {
        def FLT#f : FloatBinary<p, 0x14, 1, (zext i64, (folt $rs1, $rs2)), X>;
        def FLE#f : FloatBinary<p, 0x14, 0, (zext i64, (fole $rs1, $rs2)), X>;
      }
      foreach n = 0...3 in {
        defvar kind = ["W", "WU", "L", "LU"][n];
        defvar integer = !if(!lt(n, 2), i32, i64);
        defvar toFloat = !if(!and(n, 1), uitofp, sitofp);
        // A conversion that is always exact has 0 in its field rm.
        def FCVT#f#_#kind : FloatUnary<p, 0x1a, n, !if(!and(p.format, !lt(n, 2)), 0, dynamic),
                                       (toFloat p.type, (trunc integer, $rs1)), p.r, X>;
        foreach mode = 0...5 in
          let syntax = !tolower("fcvt." # kind # "." # p.name # " $rd, $rs1" # !subst("_", ", ", modeNames[mode])) in
          def FCVT_#kind#f#!strconcat("", modeNames[mode]) : FloatUnary<p, 0x18, n, !if(!lt(mode, 5), mode, dynamic),
              (sext i64, Saturated<p, integer, !eq(toFloat, sitofp), roundings[mode]>.it), X>;
      }
    }
  }
let features = [D], floatUnit = Fcsr, cost = 44 in {
  def FCVT_S_D : FloatUnary<Single, 0x08, 1, dynamic, (fptrunc f32, $rs1), Single.r, Double.r>;
  def FCVT_D_S : FloatUnary<Double, 0x08, 0, 0, (fpext f64, $rs1), Double.r, Single.r>;
}

foreach p = ["S", "D"] in
  foreach pair = [["fmv.", "FSGNJ_"], ["fneg.", "FSGNJN_"], ["fabs.", "FSGNJX_"]] in
    def : AssemblyAlias<pair[0] # !tolower(p) # " $rd, $rs1", (Named<pair[1] # p>.it "rs1":$rs2)>;

// csrrs rd, csr, zero and csrrw zero, csr, rs1.
multiclass FloatField<string name, int csr, State state, int mask> {
  def _READ : ToRd<name, SYSTEM, 2, (ops X:$rd), "", (zext i64, state)> {
    let syntax = "fr" # name # " $rd";
    let encoding{31-20} = csr;
  }
  def _WRITE : Base<"fs" # name, SYSTEM, 1, (ops X:$rs1), "$rs1", [(set state, (and (trunc i32, $rs1), mask))]> {
    let encoding{31-20} = csr;
    let encoding{19-15} = rs1;
  }
}
let features = [F] in defm FFLAGS : FloatField<"flags", 1, Fflags, 0x1f>;
let features = [F] in defm FRM : FloatField<"rm", 2, Frm, 7>;

//===--- Rules ---===//

// LLVM numbers the four modes of C as RISC-V does, but for the low bit.
def : Intrinsic<"llvm.get.rounding", (ops), [(define $mode, (FRM_READ)), (XOR $mode, (SLTIU $mode, 4))]>;
def : Intrinsic<"llvm.set.rounding", (ops i32:$mode), [(FRM_WRITE (XOR $mode, (SLTIU $mode, 4)))]>;

def UpperOfSingle : Immediate<f32, 20, true> { let multipleOf = 0x1000; }
def : Rule<(bitcast f32, UpperOfSingle:$c), [(FMV_W_X (bitcast i32, $c))]>;
def : Rule<(store UpperOfSingle:$c, i64:$address), [(store (bitcast i32, $c), $address)]> { let features = [F]; }
def : Rule<(store (f64 0), i64:$address), [(store (i64 0), $address)]> { let features = [D]; }

class At<string name, Precision p, string mode = ""> : Named<name # "_" # p.name # mode>;
class Rounded<Precision p, Operation toIntegral> { dag it = (toIntegral p.type:$x); }
class FloatIntrinsic<Precision p, string name, dag parameters, dag step>
    : Intrinsic<"llvm." # name # ".f" # p.type.width, parameters, [step]>;
foreach p = [Single, Double] in {
  defvar t = p.type;
  defvar isNumber = (At<"FEQ", p>.it $x, $x);
  foreach integer = [i32, i64] in {
    def : Rule<(zext integer, (ford t:$x, t:$y)), [(AND isNumber, (At<"FEQ", p>.it $y, $y))]>;
    def : Rule<(zext integer, (ford t:$x, $x)), [isNumber]>;
    def : Rule<(zext integer, (ford t:$x, (t 0))), [isNumber]>;
    def : Rule<(zext integer, (fone t:$x, t:$y)), [(OR (At<"FLT", p>.it $x, $y), (At<"FLT", p>.it $y, $x))]>;

    defvar signed = !if(!eq(integer, i32), "FCVT_W", "FCVT_L");
    foreach convert = [fptosi, fptoui] in {
      defvar name = signed # !if(!eq(convert, fptoui), "U", "");
      foreach mode = 0...5 in
        def : Rule<(convert integer, Rounded<p, roundings[mode]>.it), [(At<name, p, modeNames[mode]>.it $x)]>;
      def : FloatIntrinsic<p, !cast<string>(convert) # ".sat.i" # integer.width, (ops t:$x),
                           (AND (At<name, p, "_RTZ">.it $x), (SUB 0, isNumber))>;
    }
    foreach l = !if(!eq(integer, i32), ["l"], ["l", "ll"]) in {
      def : FloatIntrinsic<p, l # "rint.i" # integer.width, (ops t:$x), (At<signed, p>.it $x)>;
      def : FloatIntrinsic<p, l # "round.i" # integer.width, (ops t:$x), (At<signed, p, "_RMM">.it $x)>;
    }
  }

  // A float with no bit below its point is integral already. fmin only makes a NaN quiet.
  defvar quieted = (At<"FMIN", p>.it $x, $x);
  foreach mode = 0...6 in
    def : Rule<Rounded<p, roundings[mode]>.it,
               [(At<"FSGNJ_IF", p>.it quieted, (At<"FLT", p>.it (fabs $x), PowerOfTwo<p, p.fraction>.it),
                 (Named<"FCVT_" # p.name # "_L">.it (At<"FCVT_L", p, modeNames[mode]>.it $x)), $x)]>;
  def : FloatIntrinsic<p, "canonicalize", (ops t:$x), quieted>;
  def : FloatIntrinsic<p, "minimumnum", (ops t:$x, t:$y), (At<"FMIN", p>.it $x, $y)>;
  def : FloatIntrinsic<p, "maximumnum", (ops t:$x, t:$y), (At<"FMAX", p>.it $x, $y)>;
  // LLVM has the two kinds of NaN first.
  def : FloatIntrinsic<p, "is.fpclass", (ops t:$x, Unsigned<10>:$classes),
                       (SLTU (i64 0), (and (At<"FCLASS", p>.it $x), (or (lshr $classes, 2), (shl (and $classes, 3), 8))))>;
}
