// The floating-point instructions of Advanced SIMD, on vectors and on scalars.

def Halves4 : FloatShape<v4f16>;
def Halves8 : FloatShape<v8f16>;
def Singles2 : FloatShape<v2f32>;
def Singles4 : FloatShape<v4f32>;
def Doubles2 : FloatShape<v2f64>;
defvar floatVectors = [Halves4, Halves8, Singles2, Singles4, Doubles2];

//===--- Layouts ---===//

// A scalar form has bits 30 and 28 set. `halfBits` are those that mark halves, in place of the bit sz.
class FloatLanes<FloatShape p, int opcode, int halfBits, string mnemonic, dag operandList, string printed, dag result>
    : A64<!or(!xor(opcode, !if(p.isHalf, halfBits, !shl(p.ftype, 22))), p.shape),
          operandList, mnemonic # " " # printed, [(set $d, result)]> {
  let encoding{4-0} = d;
  let features = p.features # [NEON];
  let floatUnit = Fpu;
  let cost = 34;
}
// In a selector, 0x100 is the bit U, and 0x80 is the upper bit of the field size. The rest is the field opcode.
class Selected<int selector, int shift> {
  int value = !or(!shl(!and(selector, 0x100), 21), !shl(!and(selector, 0x80), 16), !shl(!and(selector, 0x1f), shift));
}
class FloatThreeSame<FloatShape p, int selector, string mnemonic, dag result, RegisterOperand to = p.r>
    : FloatLanes<p, !or(0x0e20c400, Selected<selector, 11>.value), 0x60c000, mnemonic, (ops to:$d, p.r:$n, p.r:$m),
                 "${d}" # p.suffix # ", ${n}" # p.suffix # ", ${m}" # p.suffix, result> {
  let encoding{20-16} = m;
  let encoding{9-5} = n;
}
class FloatTwoRegisters<FloatShape p, int selector, string mnemonic, dag result, RegisterOperand to = p.r, RegisterOperand from = p.r,
                        string printed = "${d}" # p.suffix # ", ${n}" # p.suffix>
    : FloatLanes<p, !or(0x0e200800, Selected<selector, 12>.value), 0x580000, mnemonic, (ops to:$d, from:$n), printed, result> {
  let encoding{9-5} = n;
}
// From the lanes of `p` to a scalar. `layout` is `p` for the forms that go across lanes, and its element for the pairwise ones.
class FloatAcross<FloatShape p, FloatShape layout, int selector, string mnemonic, dag result>
    : FloatLanes<layout, !or(0x2e300800, Selected<selector, 12>.value), 0x20000000, mnemonic, (ops SimdScalar<p.element>:$d, p.r:$n),
                 "$d, ${n}" # p.suffix, result> {
  let encoding{9-5} = n;
}
class FloatShifted<FloatShape p, int opcode, string mnemonic, dag result, RegisterOperand to, RegisterOperand from>
    : FloatLanes<p, opcode, 0, mnemonic,
                 (ops to:$d, from:$n, FractionBits<p.integer>:$fbits),
                 "${d}" # p.suffix # ", ${n}" # p.suffix # ", #$fbits", result> {
  bits<6> fbits;
  let encoding{21} = !if(!eq(p.width, 64), fbits{5}, !eq(p.width, 32));
  let encoding{20} = !if(p.isHalf, 1, fbits{4});
  let encoding{19-16} = fbits{3-0};
  let encoding{9-5} = n;
}
class FloatByElement<FloatShape p, int opcode, string mnemonic, dag result>
    : FloatLanes<p, !or(0x0f800000, opcode), 0x800000, mnemonic, !con((ops p.r:$d, p.r:$n), OneElement<p>.operands),
                 "${d}" # p.suffix # ", ${n}" # p.suffix # ", " # OneElement<p>.syntax, result> {
  bits<3> index;
  let encoding{21} = !if(p.isHalf, index{1}, !if(!eq(p.width, 32), index{0}, 0));
  let encoding{20} = !if(p.isHalf, index{0}, m{4});
  let encoding{19-16} = m{3-0};
  let encoding{11} = !if(p.isHalf, index{2}, !if(!eq(p.width, 32), index{1}, index{0}));
  let encoding{9-5} = n;
}

//===--- Instructions ---===//

// By rmode, and in the order of `extremes`.
defvar fcvtSelectors = [0x1a, 0x9a, 0x1b, 0x9b, 0x1c];
defvar frintSelectors = [0x018, 0x098, 0x019, 0x099, 0x118, 0, 0x119, 0x199];
defvar extremeSelectors = [0x06, 0x86, 0x00, 0x80];
defvar acrossSelectors = [0x0f, 0x8f, 0x0c, 0x8c];

// The factors of fmulx and frecps. Zero times infinity is not invalid there, so each of those two becomes `instead`.
class SafeFactors<FloatShape p, dag left, dag right, int leftInstead, int rightInstead> {
  defvar a = (bitcast p.integer, (fabs left));
  defvar b = (bitcast p.integer, (fabs right));
  defvar isSpecial = (or (and (eq a, 0), (eq b, p.infinity)), (and (eq b, 0), (eq a, p.infinity)));
  dag first = (select isSpecial, (copysign (p.type leftInstead), left), left);
  dag second = (select isSpecial, (copysign (p.type rightInstead), right), right);
}
class ExtendedProduct<FloatShape p, dag right> : SafeFactors<p, p.n, right, !add(p.one, !shl(1, p.fraction)), p.one> {
  dag it = (fmul first, second);
}

foreach p = precisions # floatVectors in {
  defvar f = p.name;
  defvar element = OneElement<p>.value;
  defvar steps = SafeFactors<p, p.n, p.m, 0, 0>;
  def FABD#f : FloatThreeSame<p, 0x182, "fabd", (fabs (fsub $n, $m))>;
  def FMULX#f : FloatThreeSame<p, 0x003, "fmulx", ExtendedProduct<p, p.m>.it>;
  def FRECPS#f
      : FloatThreeSame<p, 0x007, "frecps", (fma (fneg steps.first), steps.second, (p.type !add(p.one, !shl(1, p.fraction))))>;
  def FRSQRTS#f : FloatThreeSame<p, 0x087, "frsqrts", (NamedFunction<"frsqrts", p.type> $n, $m)>;
  def FRECPE#f : FloatTwoRegisters<p, 0x09d, "frecpe", (NamedFunction<"frecpe", p.type> $n)>;
  def FRSQRTE#f : FloatTwoRegisters<p, 0x19d, "frsqrte", (NamedFunction<"frsqrte", p.type> $n)>;

  def FMUL_ELEMENT#f : FloatByElement<p, 0x9000, "fmul", (fmul $n, element)>;
  def FMULX_ELEMENT#f : FloatByElement<p, 0x20009000, "fmulx", ExtendedProduct<p, element>.it>;
  def FMLA_ELEMENT#f : FloatByElement<p, 0x1000, "fmla", (fma element, $n, $d)>;
  def FMLS_ELEMENT#f : FloatByElement<p, 0x5000, "fmls", (fma (fneg $n), element, $d)>;

  // Only the tests for equality are quiet.
  let cost = 24 in {
    def FCMEQ#f : FloatThreeSame<p, 0x004, "fcmeq", (sext p.integer, (foeq $n, $m)), p.integers.r>;
    let signals = true in {
      def FCMGE#f : FloatThreeSame<p, 0x104, "fcmge", (sext p.integer, (foge $n, $m)), p.integers.r>;
      def FCMGT#f : FloatThreeSame<p, 0x184, "fcmgt", (sext p.integer, (fogt $n, $m)), p.integers.r>;
      def FACGE#f : FloatThreeSame<p, 0x105, "facge", (sext p.integer, (foge (fabs $n), (fabs $m))), p.integers.r>;
      def FACGT#f : FloatThreeSame<p, 0x185, "facgt", (sext p.integer, (fogt (fabs $n), (fabs $m))), p.integers.r>;
    }
    foreach i = 0...4 in {
      defvar test = [foeq, fogt, foge, folt, fole][i];
      defvar mnemonic = "fcm" # !substr(!cast<string>(test), 2);
      defvar selector = [0x08d, 0x08c, 0x18c, 0x08e, 0x18d][i];
      let signals = !ne(i, 0) in
      def ""#!toupper(mnemonic)#_ZERO#f
          : FloatTwoRegisters<p, selector, mnemonic, (sext p.integer, (test $n, (p.type 0))), p.integers.r,
                              printed = "${d}" # p.suffix # ", ${n}" # p.suffix # ", #0.0">;
    }
  }

  foreach u = [0, 1] in {
    defvar sign = ["s", "u"][u];
    defvar fixed = FixedPoint<p, p.integer, u>;
    def ""#!toupper(sign)#CVTF#f : FloatTwoRegisters<p, !or(!shl(u, 8), 0x1d), sign # "cvtf",
                                                      !if(u, (uitofp p.type, $n), (sitofp p.type, $n)), from = p.integers.r>;
    foreach how = roundings[0...4] in
      def FCVT#!toupper(how.letter # sign)#f
          : FloatTwoRegisters<p, !or(!shl(u, 8), fcvtSelectors[how.rmode]), "fcvt" # how.letter # sign,
                              ToInteger<p.type, p.n, p.integer, u, how.op>.it, p.integers.r>;
    def ""#!toupper(sign)#CVTF_FIXED#f
        : FloatShifted<p, !or(!shl(u, 29), 0x0f00e400), sign # "cvtf", fixed.toFloat, p.r, p.integers.r>;
    def FCVTZ#!toupper(sign)#_FIXED#f
        : FloatShifted<p, !or(!shl(u, 29), 0x0f00fc00), "fcvtz" # sign, fixed.toInteger, p.integers.r, p.r>;
  }
}

// The lanes from `first` on, combined by halves.
class Across<FloatShape element, int which, int first, int count> {
  defvar half = !div(count, 2);
  dag it = !if(!eq(count, 1), (extractlane $n, first),
               Extremes<element, Across<element, which, first, half>.it,
                        Across<element, which, !add(first, half), half>.it>.results[which]);
}

foreach p = floatVectors in {
  defvar f = p.name;
  defvar evens = (shuffle $n, $m, EveryLane<2, 0, p.lanes>.it);
  defvar odds = (shuffle $n, $m, EveryLane<2, 1, p.lanes>.it);
  def FADD#f : FloatThreeSame<p, 0x002, "fadd", (fadd $n, $m)>;
  def FSUB#f : FloatThreeSame<p, 0x082, "fsub", (fsub $n, $m)>;
  def FMUL#f : FloatThreeSame<p, 0x103, "fmul", (fmul $n, $m)>;
  def FMLA#f : FloatThreeSame<p, 0x001, "fmla", (fma $n, $m, $d)>;
  def FMLS#f : FloatThreeSame<p, 0x081, "fmls", (fma (fneg $n), $m, $d)>;
  def FADDP#f : FloatThreeSame<p, 0x102, "faddp", (fadd evens, odds)>;
  let cost = 124 in {
    def FDIV#f : FloatThreeSame<p, 0x107, "fdiv", (fdiv $n, $m)>;
    def FSQRT#f : FloatTwoRegisters<p, 0x19f, "fsqrt", (fsqrt $n)>;
  }
  foreach i = 0...3 in {
    defvar name = !toupper(extremes[i]);
    def ""#name#f : FloatThreeSame<p, extremeSelectors[i], extremes[i], Extremes<p, p.n, p.m>.results[i]>;
    def ""#name#P#f : FloatThreeSame<p, !or(0x100, extremeSelectors[i]), extremes[i] # "p", Extremes<p, evens, odds>.results[i]>;
    if !gt(p.lanes, 2) then
      def ""#name#V#f : FloatAcross<p, p, acrossSelectors[i], extremes[i] # "v", Across<FloatShape<p.element>, i, 0, p.lanes>.it>;
  }
  foreach how = roundings in
    def FRINT#!toupper(how.letter)#f
        : FloatTwoRegisters<p, frintSelectors[how.rmode], "frint" # how.letter, !setdagop((ops $n), how.op)>;
  let cost = 14 in {
    def FABS#f : FloatTwoRegisters<p, 0x08f, "fabs", (fabs $n)>;
    def FNEG#f : FloatTwoRegisters<p, 0x18f, "fneg", (fneg $n)>;
    def FMOVI#f : FloatLanes<p, !if(!eq(p.width, 64), 0x2f40f400, 0x0f00f400), 0x800, "fmov", (ops p.r:$d, SmallFloat<p>:$value),
                             "${d}" # p.suffix # ", #$value", (bitcast p.type, $value)> {
      bits<8> value;
      let encoding{18-16} = value{7-5};
      let encoding{9-5} = value{4-0};
    }
  }
}

def Halves2 : FloatShape<Vector<2, f16>>;
foreach i = 0...2 in {
  defvar p = precisions[i];
  defvar pair = [Halves2, Singles2, Doubles2][i];
  def FRECPX#p.name : FloatTwoRegisters<p, 0x09f, "frecpx", (NamedFunction<"frecpx", p.type> $n)>;
  def FADDP#p.name : FloatAcross<pair, p, 0x0d, "faddp", (fadd (extractlane $n, 0), (extractlane $n, 1))>;
  foreach j = 0...3 in
    def ""#!toupper(extremes[j])#P#p.name : FloatAcross<pair, p, acrossSelectors[j], extremes[j] # "p", Across<p, j, 0, 2>.it>;
}

// Conversions between lanes of two widths. The forms that end in 2 have the narrow lanes in the upper half. None needs FP16.
class FloatResize<FloatShape wide, int selector, string mnemonic, FloatShape to, FloatShape from, dag result>
    : A64<!or(0x0e200800, Selected<selector, 12>.value, !shl(wide.ftype, 22), !shl(!eq(to.type.width, from.type.width), 30)),
          (ops to.r:$d, from.r:$n), mnemonic # " ${d}" # to.suffix # ", ${n}" # from.suffix, [(set $d, result)]> {
  let encoding{9-0} = {n, d};
  let features = [NEON];
  let floatUnit = Fpu;
  let cost = 34;
}
multiclass FloatNarrowing<FloatShape wide, FloatShape short, FloatShape long, int selector, string mnemonic, dag result> {
  def ""#short.name : FloatResize<wide, selector, mnemonic, short, wide, result>;
  def "2"#long.name : FloatResize<wide, selector, mnemonic # "2", long, wide, (joinhalves (resize short.type, $d), result)>;
}
foreach shapes = [[Singles4, Halves4, Halves8], [Doubles2, Singles2, Singles4]] in {
  defvar wide = shapes[0];
  def FCVTL#wide.name : FloatResize<wide, 0x17, "fcvtl", wide, shapes[1], (fpext wide.type, $n)>;
  def FCVTL2#wide.name : FloatResize<wide, 0x17, "fcvtl2", wide, shapes[2], (fpext wide.type, (upperhalf $n))>;
  defm FCVTN : FloatNarrowing<wide, shapes[1], shapes[2], 0x16, "fcvtn", (fptrunc shapes[1].type, $n)>;
}
// These round to odd.
defm FCVTXN : FloatNarrowing<Doubles2, Singles2, Singles4, 0x116, "fcvtxn", (NamedFunction<"fcvtxn", v2f32> $n)>;
def FCVTXN_S : FloatTwoRegisters<Double, 0x116, "fcvtxn", (NamedFunction<"fcvtxn", f32> $n), Single.r>;

//===--- Rules ---===//

foreach p = floatVectors in {
  defm : NumberRules<p>;
  defm : ConversionRules<p, p.integer, p.name>;

  // A scalar factor is lane 0 of its register.
  defvar factor = (splat p.type, p.element:$y);
  foreach isFirst = [0, 1] in {
    def : Rule<!if(isFirst, (fmul factor, p.type:$x), (fmul p.type:$x, factor)), [(OnLanes<"FMUL_ELEMENT", p>.it $x, $y, 0)]>;
    foreach name = ["FMLA_ELEMENT", "FMLS_ELEMENT"] in {
      defvar x = !if(!eq(name, "FMLA_ELEMENT"), (bitcast p.type, p.type:$x), (fneg p.type:$x));
      def : Rule<!if(isFirst, (fma factor, x, p.type:$sum), (fma x, factor, p.type:$sum)), [(OnLanes<name, p>.it $sum, $x, $y, 0)]>;
    }
  }
}

// One instruction makes a mask of the signs, except for doubles.
foreach p = precisions # floatVectors in {
  defvar signs = !if(!eq(p.width, 64), (FNEG_2D (v2f64 0)), !dag(FullOf<p.width>.type, [!shl(1, !sub(p.width, 1))], ?));
  def : Rule<(copysign p.type:$x, p.type:$y), [(BIT_16B $x, $y, signs)]>;
}

def : Rule<(fneg f128:$x), [(EOR_16B $x, (v2i64 0, 0x8000000000000000))]>;
def : Rule<(fabs f128:$x), [(BIC_16B $x, (v2i64 0, 0x8000000000000000))]>;
def : Rule<(copysign f128:$x, f128:$y), [(BIT_16B $x, $y, (v2i64 0, 0x8000000000000000))]>;

// The instruction that combines all the lanes of `p`.
class AllTogether<FloatShape p, string stem> { string name = stem # !if(!eq(p.lanes, 2), "p_" # p.letter, "v" # p.name); }
// Over more than two lanes, the result of a sum or of minnum depends on their order.
foreach p = floatVectors in
  foreach i = !if(!eq(p.lanes, 2), [0, 1, 2, 3, 4], [0, 1]) in {
    defvar combine = [maximum, minimum, maxnum, minnum, fadd][i];
    defvar stem = !listconcat(extremes, ["fadd"])[i];
    def : Rule<(reduce p.element, combine, p.type:$x), [(Named<!toupper(AllTogether<p, stem>.name)>.it $x)]>;
  }

//===--- Intrinsics ---===//

// The intrinsic `family`, whose name ends with `types`, is the instruction `name`.
class FloatIntrinsic<string family, string types, string name, dag parameters, dag arguments>
    : Intrinsic<"llvm.aarch64." # family # types, parameters, [!setdagop(arguments, Named<!toupper(name)>.it)]>;
class FloatIntrinsic1<FloatShape p, string family, string types = p.llvm, string name = family # p.name>
    : FloatIntrinsic<"neon." # family, types, name, (ops p.type:$x), (ops $x)>;
class FloatIntrinsic2<FloatShape p, string family, string types = p.llvm, string group = "neon.">
    : FloatIntrinsic<group # family, types, family # p.name, (ops p.type:$x, p.type:$y), (ops $x, $y)>;

foreach p = precisions # floatVectors in {
  foreach family = extremes # ["fabd", "fmulx", "frecps", "frsqrts"] in
    def : FloatIntrinsic2<p, family>;
  foreach family = ["frecpe", "frsqrte"] in
    def : FloatIntrinsic1<p, family>;
  if p.isScalar then {
    def : FloatIntrinsic2<p, "fabd", group = "sisd.">;
    def : FloatIntrinsic1<p, "frecpx">;
  } else {
    foreach family = extremes # ["fadd"] in {
      def : FloatIntrinsic2<p, family # "p">;
      if !or(!eq(p.lanes, 2), !ne(family, "fadd")) then
        def : FloatIntrinsic1<p, family # "v", ".f" # p.width # p.llvm, AllTogether<p, family>.name>;
    }
  }

  // The scalar intrinsics on halves give or take an i32 or an i64, of which only 16 bits count.
  defvar integerNames = !if(!eq(p, Half), [".i32", ".i64"], [p.integers.llvm]);
  foreach family = ["facge", "facgt"] in
    def : FloatIntrinsic2<p, family, integerNames[0] # p.llvm>;
  foreach sign = ["s", "u"] in {
    defvar fbits = FractionBits<p.integer>;
    defvar toInteger = (OnLanes<"FCVTZ" # !toupper(sign) # "_FIXED", p>.it $x, $k);
    foreach integer = integerNames in {
      def : Intrinsic<"llvm.aarch64.neon.vcvtfp2fx" # sign # integer # p.llvm, (ops p.type:$x, fbits:$k),
                      [!if(!and(!eq(p, Half), !eq(sign, "s")), (sext i64, (bitcast i16, toInteger)), toInteger)]>;
      def : FloatIntrinsic<"neon.vcvtfx" # sign # "2fp", p.llvm # integer, sign # "cvtf_fixed" # p.name, (ops p.type:$x, fbits:$k),
                           (ops $x, $k)>;
    }
    foreach how = roundings[0...4] in {
      defvar family = "fcvt" # how.letter # sign;
      if !or(p.isHalf, !not(p.isScalar)) then
        def : FloatIntrinsic1<p, family, p.integers.llvm # p.llvm>;
      foreach s = !if(p.isScalar, sizes, []<Size>) in
        def : FloatIntrinsic1<p, family, ".i" # s.width # p.llvm, family # s.name # p.name>;
    }
  }
}
def : Intrinsic<"llvm.aarch64.neon.faddv.f32.v4f32", (ops v4f32:$x), [(FADDP_S (FADDP_4S $x, $x))]>;
def : Intrinsic<"llvm.aarch64.neon.fcvtxn.v2f32.v2f64", (ops v2f64:$x), [(FCVTXN_2S $x)]>;
def : Intrinsic<"llvm.aarch64.sisd.fcvtxn", (ops f64:$x), [(FCVTXN_S $x)]>;
def : Intrinsic<"llvm.aarch64.neon.vcvtfp2hf", (ops v4f32:$x), [(FCVTN_4H $x)]>;
def : Intrinsic<"llvm.aarch64.neon.vcvthf2fp", (ops v4f16:$x), [(FCVTL_4S $x)]>;

// A load into a SIMD register clears the rest of it, so an unsigned number need not pass through a general register.
foreach p = [Single, Double] in
  foreach narrow = !filter(type, integers, !lt(type.width, p.width)) in {
    defvar loaded = (load narrow, Address<Scaled<!div(narrow.width, 8)>>:$address);
    def : Rule<!if(!eq(narrow, i32), (uitofp p.type, loaded), (sitofp p.type, (trunc i32, (zext i64, loaded)))),
               [(Named<"UCVTF" # p.name>.it (Named<"LDR" # IntegerLanes<1, narrow.width>.name>.it $address))]>;
  }
