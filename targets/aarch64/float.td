// Scalar floating point, and the semantics that vectors share with it.

def FPCR : State<i32> { let usual = 0; }
def FPSR : State<i32>;
def Fpu : FloatUnit<FPCR, FPSR> {
  let roundingShift = 22;
  let roundingCodes = [3, 0, 1, 2];
  let flagBits = [0, 1, 2, 3, 4];
  let isTinyBeforeRounding = true;
}

//===--- Semantics ---===//

class Like<Type model, Type element> { Type type = Vector<model.lanes, element>; }

// A float or a vector of floats, in a SIMD register.
class FloatShape<Type floats> : Arrangement<floats> {
  bit isHalf = !eq(width, 16);
  Arrangement integers = IntegerLanes<lanes, width>;
  Type integer = integers.type;
  int fraction = !cond(isHalf : 10, !eq(width, 32) : 23, true : 52);
  int one = !shl(!cond(isHalf : 15, !eq(width, 32) : 127, true : 1023), fraction);
  int infinity = !or(one, !shl(one, 1));
  int ftype = !cond(isHalf : 3, !eq(width, 32) : 0, true : 1);
  list<Feature> features = !if(isHalf, [FullFP16], [FP]);
  dag n = (bitcast floats, $n);
  dag m = (bitcast floats, $m);
}
def Half : FloatShape<f16>;
def Single : FloatShape<f32>;
def Double : FloatShape<f64>;
defvar precisions = [Half, Single, Double];

class PowerOfTwo<Type float, dag exponent> { dag it = (uitofp float, (shl 1, (zext Like<float, i128>.type, exponent))); }

// A number wins over a quiet NaN, but not over a signalling one.
class NumberOf<FloatShape p, Operation pick, dag left, dag right> {
  defvar quiet = !or(p.infinity, !srl(p.infinity, 1));
  dag it = (pick (select (uge (bitcast p.integer, (fabs left)), quiet), right, left),
                 (select (uge (bitcast p.integer, (fabs right)), quiet), left, right));
}
// fmax, fmin, fmaxnm and fminnm, in this order.
defvar extremes = ["fmax", "fmin", "fmaxnm", "fminnm"];
class Extremes<FloatShape p, dag left, dag right> {
  list<dag> results = [(maximum left, right), (minimum left, right), NumberOf<p, maximum, left, right>.it,
                       NumberOf<p, minimum, left, right>.it];
}

// The ways to round to a whole number, by their letters in frint and their numbers in its field rmode. fcvt has the first five.
class Rounding<string itsLetter, Operation toIntegral, int number> {
  string letter = itsLetter;
  Operation op = toIntegral;
  int rmode = number;
}
defvar roundings = [Rounding<"z", ftrunc, 3>, Rounding<"n", roundeven, 0>, Rounding<"p", ceil, 1>, Rounding<"m", floor, 2>,
                    Rounding<"a", round, 4>, Rounding<"x", rint, 6>, Rounding<"i", nearbyint, 7>];

// A value that does not fit becomes the nearest integer that does, and a NaN becomes 0.
class ToInteger<Type float, dag value, Type integer, bit isUnsigned, Operation toIntegral = ftrunc> {
  defvar whole = (toIntegral value);
  defvar limit = PowerOfTwo<float, (integer !sub(integer.elementBits, !not(isUnsigned)))>.it;
  defvar lowest = !cond(isUnsigned : (float 0), !and(!eq(float, f16), !gt(integer.width, 16)) : (f16 0xfbff), true : (fneg limit));
  defvar least = !if(isUnsigned, 0, !shl(-1, !sub(integer.elementBits, 1)));
  defvar fits = (and (foge whole, lowest), (folt whole, limit));
  defvar converted = !if(isUnsigned, (fptoui integer, whole), (fptosi integer, whole));
  defvar mask = !if(!eq(float.lanes, 1), i1, integer);
  dag it = (raising (select (trunc mask, fits), converted, (select (trunc mask, (folt whole, (float 0))), (integer least),
                            (select (trunc mask, (fogt whole, (float 0))), (integer !xor(least, -1)), 0))),
                    converted, (rint (select fits, value, (float 0))));
}

// Conversions with $fbits bits below the point. Halves are scaled in a wider format, where that is exact.
class FractionBits<Type type> : Unsigned<type, !logtwo(type.elementBits)> { let decoding = (sub type.elementBits, $field); }
class FixedPoint<FloatShape p, Type integer, bit isUnsigned> {
  defvar exact = !if(p.isHalf, Like<p.type, !if(p.isScalar, f128, f32)>.type, p.type);
  defvar scale = PowerOfTwo<exact, (or $fbits, 0)>.it;
  defvar whole = !if(isUnsigned, (uitofp exact, $n), (sitofp exact, $n));
  dag toInteger = ToInteger<exact, (fmul (fpext exact, $n), scale), integer, isUnsigned>.it;
  dag toFloat = (fptrunc p.type, (fmul whole, (fdiv PowerOfTwo<exact, (integer 0)>.it, scale)));
}

// A sign, three bits of exponent and four of fraction: from 0.125 to 31.
class SmallFloat<FloatShape p> : Unsigned<p.type, 8> {
  defvar magnitude = (add (shl (xor (and $field, 0x7f), 0x40), !sub(p.fraction, 4)), !sub(p.one, !shl(3, p.fraction)));
  let decoding = (bitcast p.element, (or magnitude, (shl (lshr $field, 7), !sub(p.width, 1))));
}

//===--- Instructions ---===//

class Floating<FloatShape p, int opcode, dag operandList, string assembly, list<dag> statements>
    : A64<!or(opcode, !shl(p.ftype, 22)), operandList, assembly, statements> {
  let features = p.features;
}
class FloatUnary<FloatShape p, int opcode, string mnemonic, dag result, RegisterOperand to = p.r, RegisterOperand from = p.r>
    : Floating<p, !or(0x1e200000, opcode), (ops to:$d, from:$n), mnemonic # " $d, $n", [(set $d, result)]> {
  let encoding{9-0} = {n, d};
}
class FloatBinary<FloatShape p, int opcode, string mnemonic, dag result>
    : Floating<p, !or(0x1e200800, !shl(opcode, 12)), (ops p.r:$d, p.r:$n, p.r:$m), mnemonic # " $d, $n, $m", [(set $d, result)]> {
  let encoding{20-16} = m;
  let encoding{9-0} = {n, d};
}
class FloatTernary<FloatShape p, int opcode, string mnemonic, dag result>
    : Floating<p, opcode, (ops p.r:$d, p.r:$n, p.r:$m, p.r:$a), mnemonic # " $d, $n, $m, $a", [(set $d, result)]> {
  let encoding{20-16} = m;
  let encoding{14-0} = {a, n, d};
}
class FloatFixed<FloatShape p, Size s, int opcode, string mnemonic, dag result, RegisterOperand to, RegisterOperand from>
    : Floating<p, !or(0x1e008000, opcode), (ops to:$d, from:$n, FractionBits<s.type>:$fbits), mnemonic # " $d, $n, #$fbits",
               [(set $d, result)]> {
  bits<6> fbits;
  let encoding{15} = !if(s.sf, fbits{5}, 1);
  let encoding{14-0} = {fbits{4-0}, n, d};
}

class FloatFlags<dag right, dag unordered = (funo $n, right)> {
  list<dag> statements = [(set NF, (folt $n, right)), (set ZF, (foeq $n, right)), (set CF, (fuge $n, right)), (set VF, unordered)];
}

foreach p = precisions in {
  defvar f = p.name;
  def FMOV#f : FloatUnary<p, 0x4000, "fmov", p.n>;
  def FMOVI#f : Floating<p, 0x1e201000, (ops p.r:$d, SmallFloat<p>:$value), "fmov $d, #$value", [(set $d, $value)]> {
    bits<8> value;
    let encoding{20-13} = value;
    let encoding{4-0} = d;
  }
  foreach s = !cond(p.isHalf : sizes, !eq(p, Single) : [Word], true : [Doubleword]) in let cost = 34 in {
    def FMOV#s.name#f : FloatUnary<p, !or(!shl(s.sf, 31), 0x60000), "fmov", (zext s.type, (bitcast p.integer, $n)), to = s.r>;
    def FMOV#f#s.name : FloatUnary<p, !or(!shl(s.sf, 31), 0x70000), "fmov", (bitcast p.type, (trunc p.integer, $n)), from = s.r>;
  }
  def FABS#f : FloatUnary<p, 0xc000, "fabs", (fabs $n)>;
  def FNEG#f : FloatUnary<p, 0x14000, "fneg", (fneg $n)>;
  def FCSEL#f : Floating<p, 0x1e200c00, (ops p.r:$d, p.r:$n, p.r:$m, ConditionOperand:$cond), "fcsel $d, $n, $m, $cond",
                         [(set $d, (select $cond, $n, $m))]> {
    let encoding{20-12} = {m, cond};
    let encoding{9-0} = {n, d};
    let cost = 24;
  }

  let floatUnit = Fpu, cost = 34 in {
    def FMUL#f : FloatBinary<p, 0, "fmul", (fmul $n, $m)>;
    def FADD#f : FloatBinary<p, 2, "fadd", (fadd $n, $m)>;
    def FSUB#f : FloatBinary<p, 3, "fsub", (fsub $n, $m)>;
    def FNMUL#f : FloatBinary<p, 8, "fnmul", (fneg (fmul $n, $m))>;
    foreach i = 0...3 in
      def ""#!toupper(extremes[i])#f : FloatBinary<p, !add(4, i), extremes[i], Extremes<p, p.n, p.m>.results[i]>;
    def FMADD#f : FloatTernary<p, 0x1f000000, "fmadd", (fma $n, $m, $a)>;
    def FMSUB#f : FloatTernary<p, 0x1f008000, "fmsub", (fma (fneg $n), $m, $a)>;
    def FNMADD#f : FloatTernary<p, 0x1f200000, "fnmadd", (fma (fneg $n), $m, (fneg $a))>;
    def FNMSUB#f : FloatTernary<p, 0x1f208000, "fnmsub", (fma $n, $m, (fneg $a))>;
    let cost = 124 in {
      def FDIV#f : FloatBinary<p, 1, "fdiv", (fdiv $n, $m)>;
      def FSQRT#f : FloatUnary<p, 0x1c000, "fsqrt", (fsqrt $n)>;
    }
    foreach how = roundings in
      def FRINT#!toupper(how.letter)#f
          : FloatUnary<p, !or(0x44000, !shl(how.rmode, 15)), "frint" # how.letter, !setdagop((ops $n), how.op)>;

    // Converting halves needs no FP16.
    foreach to = !filter(other, precisions, !ne(other.width, p.width)) in let features = [FP] in
      def FCVT#to.name#f : FloatUnary<p, !or(0x24000, !shl(to.ftype, 15)), "fcvt",
                                      !if(!gt(to.width, p.width), (fpext to.type, $n), (fptrunc to.type, $n)), to.r>;
    foreach s = sizes in
      foreach u = [0, 1] in {
        defvar sign = ["s", "u"][u];
        defvar kind = !or(!shl(s.sf, 31), !shl(u, 16));
        defvar fixed = FixedPoint<p, s.type, u>;
        def ""#!toupper(sign)#CVTF#f#s.name
            : FloatUnary<p, !or(kind, 0x20000), sign # "cvtf", !if(u, (uitofp p.type, $n), (sitofp p.type, $n)), from = s.r>;
        foreach how = roundings[0...4] in
          def FCVT#!toupper(how.letter # sign)#s.name#f
              : FloatUnary<p, !or(kind, !if(!eq(how.rmode, 4), 0x40000, !shl(how.rmode, 19))), "fcvt" # how.letter # sign,
                           ToInteger<p.type, p.n, s.type, u, how.op>.it, s.r>;
        def ""#!toupper(sign)#CVTF_FIXED#f#s.name : FloatFixed<p, s, !or(kind, 0x20000), sign # "cvtf", fixed.toFloat, p.r, s.r>;
        def FCVTZ#!toupper(sign)#_FIXED#s.name#f : FloatFixed<p, s, !or(kind, 0x180000), "fcvtz" # sign, fixed.toInteger, s.r, p.r>;
      }

    foreach e = ["", "e"] in let signals = !eq(e, "e") in {
      defvar opcode = !if(!eq(e, "e"), 0x1e200010, 0x1e200000);
      def FCMP#!toupper(e)#f
          : Floating<p, !or(opcode, 0x2000), (ops p.r:$n, p.r:$m), "fcmp" # e # " $n, $m", FloatFlags<p.m>.statements> {
        let encoding{20-16} = m;
        let encoding{9-5} = n;
      }
      def FCMP#!toupper(e)#_ZERO#f
          : Floating<p, !or(opcode, 0x2008), (ops p.r:$n), "fcmp" # e # " $n, #0.0", FloatFlags<(p.type 0)>.statements> {
        let encoding{9-5} = n;
      }
      // It raises nothing unless its condition holds.
      defvar unordered = (raising (funo $n, $m), (funo (select $cond, $n, 0), (select $cond, $m, 0)));
      def FCCMP#!toupper(e)#f
          : Floating<p, !or(opcode, 0x400), (ops p.r:$n, p.r:$m, Unsigned<i32, 4>:$nzcv, ConditionOperand:$cond),
                     "fccmp" # e # " $n, $m, #$nzcv, $cond", FlagsIf<FloatFlags<p.m, unordered>.statements>.statements> {
        bits<4> nzcv;
        let encoding{20-12} = {m, cond};
        let encoding{9-5} = n;
        let encoding{3-0} = nzcv;
      }
    }
  }
}

// `writable` has the bits that exist on every processor.
multiclass FloatRegister<int number, State state, int writable> {
  let features = [FP], mayOverlap = true in {
    def _READ : A64<!or(0xd53b4400, number), (ops X:$t), "mrs $t, " # !tolower(NAME), [(set $t, (zext i64, state))]> {
      let encoding{4-0} = t;
      let intrinsic = "llvm.aarch64.get." # !tolower(NAME);
    }
    def _WRITE : A64<!or(0xd51b4400, number), (ops X:$t), "msr " # !tolower(NAME) # ", $t",
                     [(set state, (and (trunc i32, $t), writable))]> {
      let encoding{4-0} = t;
      let intrinsic = "llvm.aarch64.set." # !tolower(NAME);
    }
  }
}
defm FPCR : FloatRegister<0, FPCR, 0x07c00000>;
defm FPSR : FloatRegister<0x20, FPSR, 0x0800009f>;

//===--- Rules ---===//

// LLVM's number for a rounding mode is one more than FPCR's, modulo 4.
def : Intrinsic<"llvm.get.rounding", (ops), [(and (lshr (add (FPCR_READ), 0x400000), 22), 3)]>;
def : Intrinsic<"llvm.set.rounding", (ops i32:$mode),
                [(FPCR_WRITE (or (and (FPCR_READ), !xor(0xc00000, -1)), (shl (and (sub (zext i64, $mode), 1), 3), 22)))]>;
// The modes are FPCR. Resetting them keeps its reserved bits, as the C library does.
def : Intrinsic<"llvm.get.fpmode.i32", (ops), [(FPCR_READ)]>;
def : Intrinsic<"llvm.set.fpmode.i32", (ops i32:$modes), [(FPCR_WRITE (zext i64, $modes))]>;
def : Intrinsic<"llvm.reset.fpmode", (ops), [(FPCR_WRITE (and (FPCR_READ), !xor(0x7ffbf07, -1)))]>;

class Applied<string name, dag arguments> { dag it = !setdagop(arguments, Named<name>.it); }

// A float with bits only in its top 16 is made, or stored, as an integer.
class TopBits<FloatShape p> : Signed<p.type, 16, !shl(1, !sub(p.width, 16))>;
foreach p = [Single, Double] in let features = [FP] in {
  def : Rule<(bitcast p.type, TopBits<p>:$c),
             [Applied<"FMOV" # p.name # !if(!eq(p, Single), "_W", "_X"), (ops (bitcast p.integer, $c))>.it]>;
  def : Rule<(store TopBits<p>:$c, i64:$address), [(store (bitcast p.integer, $c), $address)]>;
}

// What scalars and vectors have alike. `to` ends the names of the conversions to `integer`.
multiclass ConversionRules<FloatShape p, Type integer, string to> {
  foreach convert = [fptosi, fptoui] in {
    defvar sign = !if(!eq(convert, fptosi), "S", "U");
    foreach how = roundings[0...4] in
      def : Rule<(convert integer, !setdagop((ops p.type:$x), how.op)),
                 [Applied<"FCVT" # !toupper(how.letter) # sign # to, (ops $x)>.it]>;
    def : Intrinsic<"llvm." # !cast<string>(convert) # ".sat" # Arrangement<integer>.llvm # p.llvm, (ops p.type:$x),
                    [Applied<"FCVTZ" # sign # to, (ops $x)>.it]>;
  }
}
multiclass NumberRules<FloatShape p> {
  defvar x = Applied<"FMINNM" # p.name, (ops $x, $x)>.it;
  defvar y = Applied<"FMINNM" # p.name, (ops $y, $y)>.it;
  def : Intrinsic<"llvm.canonicalize" # p.llvm, (ops p.type:$x), [x]>;
  def : Intrinsic<"llvm.minimumnum" # p.llvm, (ops p.type:$x, p.type:$y), [Applied<"FMINNM" # p.name, (ops x, y)>.it]>;
  def : Intrinsic<"llvm.maximumnum" # p.llvm, (ops p.type:$x, p.type:$y), [Applied<"FMAXNM" # p.name, (ops x, y)>.it]>;
}

defvar floatAnswers = [Answer<foeq, IfEQ, 0, 4>, Answer<fune, IfNE, 4, 0>, Answer<folt, IfMI, 0, 8>, Answer<fuge, IfPL, 8, 0>,
                       Answer<fogt, IfGT, 4, 0>, Answer<fule, IfLE, 0, 4>, Answer<foge, IfGE, 8, 0>, Answer<fult, IfLT, 0, 8>,
                       Answer<fole, IfLS, 2, 0>, Answer<fugt, IfHI, 0, 2>, Answer<funo, IfVS, 0, 1>, Answer<ford, IfVC, 1, 0>];

foreach p = precisions in {
  defm : NumberRules<p>;
  foreach answer = floatAnswers in
    defm : Chains<answer, (answer.test p.type:$x, p.type:$y), Named<"FCCMP" # p.name>.it, (bitcast p.type, $y)>;
  foreach s = sizes in {
    defvar to = s.name # p.name;
    defvar types = ".i" # s.width # p.llvm;
    defm : ConversionRules<p, s.type, to>;
    foreach l = !if(s.sf, ["l", "ll"], ["l"]) in {
      def : Intrinsic<"llvm." # l # "round" # types, (ops p.type:$x), [Applied<"FCVTAS" # to, (ops $x)>.it]>;
      def : Intrinsic<"llvm." # l # "rint" # types, (ops p.type:$x),
                      [Applied<"FCVTZS" # to, (ops Applied<"FRINTX" # p.name, (ops $x)>.it)>.it]>;
    }
  }
}

// Saturating to a narrow integer takes a second step.
foreach p = [Single, Double] in
  foreach width = [8, 16] in {
    defvar most = !sub(!shl(1, !sub(width, 1)), 1);
    defvar all = !add(most, most, 1);
    def : Intrinsic<"llvm.fptosi.sat.i" # width # p.llvm, (ops p.type:$x),
                    [(define $n, (Named<"FCVTZS_W" # p.name>.it $x)),
                     (select (slt $n, !xor(most, -1)), !xor(most, -1), (select (sgt $n, most), most, $n))]>;
    def : Intrinsic<"llvm.fptoui.sat.i" # width # p.llvm, (ops p.type:$x),
                    [(define $n, (Named<"FCVTZU_W" # p.name>.it $x)), (select (ugt $n, all), all, $n)]>;
  }

// A power of two, from 2 up or from a half down, is the place of the point in a fixed-point conversion.
class Scale<FloatShape p, Size s, Operation step> : Unsigned<p.type, !logtwo(s.width)> {
  let decoding = (bitcast p.type, (step p.one, (shl (add $field, 1), p.fraction)));
}
foreach p = [Single, Double] in {
  foreach s = sizes in
    foreach sign = signednesses in {
      defvar exponent = (sub (trunc s.type, (lshr (zext i64, (bitcast p.integer, $c)), p.fraction)), !srl(p.one, p.fraction));
      defvar toInteger = !if(sign.isUnsigned, fptoui, fptosi);
      defvar toFloat = !if(sign.isUnsigned, uitofp, sitofp);
      def : Rule<(toInteger s.type, (fmul p.type:$x, Scale<p, s, add>:$c)),
                 [(Named<"FCVTZ" # sign.name # "_FIXED" # s.name # p.name>.it $x, exponent)]>;
      def : Rule<(fmul (toFloat p.type, s.type:$x), Scale<p, s, sub>:$c),
                 [(Named<sign.name # "CVTF_FIXED" # p.name # s.name>.it $x, (sub 0, exponent))]>;
    }
  foreach product = [(fmul (fneg p.type:$x), p.type:$y), (fmul p.type:$y, (fneg p.type:$x))] in
    def : Rule<product, [(Named<"FNMUL" # p.name>.it $x, $y)]>;
  // isfinite and its opposite.
  foreach test = [fone, fueq] in
    def : Rule<(test (fabs p.type:$x), p.infinity),
               [(Named<"FCMP" # p.name>.it (fabs $x), p.infinity), !if(!eq(test, fone), (IfMI), (IfPL))]>;
}
