// Conversions between integers, halves, floats and doubles.

class PowerOfTwo<Type float, int exponent> {
  dag it = (float !if(!eq(float.elementBits, 32), !shl(!add(127, exponent), 23),
                      !shl(!add(1023, exponent), 52)));
}

// A conversion to a signed integer. `whole` is $src, rounded to an integral value. A value that does not fit becomes
// the least integer, whose magnitude is `limit`.
class ToInteger<Type integer, Type float, dag whole, dag limit> {
  defvar fits = (and (foge whole, (fneg limit)), (folt whole, limit));
  dag it = (raising (select !if(!eq(integer.lanes, 1), fits, (trunc Vector<integer.lanes, i1>, fits)), (fptosi integer, whole),
                            (integer !shl(-1, !sub(integer.elementBits, 1)))),
                    (fptosi integer, whole), (rint (select fits, $src, (float 0))));
}

// CVTT truncates, and CVT rounds in the current mode.
class Converted<Type integer, Type float, Operation rounding>
    : ToInteger<integer, float, (rounding $src), PowerOfTwo<float, !sub(integer.elementBits, 1)>.it>;

// A result of 64 bits clears the rest of its register.
class Narrowed<Type type> { RegisterOperand it = VectorRegister<type, ZeroUpper>; }

foreach e = narrowSchemes in {
  defvar v = e.prefix;
  let cycles = 5 in {
    foreach s = [SS, SD] in
      foreach size = longSizes in
        let operandBits = size.width, extraCost = size.cost in {
          def v#CVTSI2#s.name#size.width : FloatUnary<e, s, "cvtsi2" # s.suffix # size.suffix, (sitofp s.type, $src),
                                                      0x2a, source = size.rm>;
          foreach t = ["", "t"] in {
            defvar name = "cvt" # t # s.suffix # "2si";
            def v#!toupper(name)#size.width
                : Unary<e, s, name, Converted<size.type, s.type, !if(!empty(t), rint, ftrunc)>.it,
                        !if(!empty(t), 0x2d, 0x2c), destination = size.r,
                        llvm = [!if(!eq(s, SS), "sse.", "sse2.") # name # !if(!eq(size, Quad), "64", "")]>;
          }
        }
    def v#CVTSS2SD : FloatUnary<e, SD, "cvtss2sd", (fpext f64, $src), 0x5a, prefix = [0xf3], source = SS.rm>;
    def v#CVTSD2SS : FloatUnary<e, SS, "cvtsd2ss", (fptrunc f32, $src), 0x5a, SSE2, prefix = [0xf2], source = SD.rm>;
  }
}
def : X86Intrinsic<"sse2.cvtsd2ss", (ops v4f32:$a, f64:$b), [(insertlane $a, (fptrunc f32, $b), 0)]>;

foreach e = narrowSchemes in
  foreach s = [SS, SD] in
    foreach size = longSizes in
      foreach name = ["lrint", "llrint"] in
        def : Intrinsic<"llvm." # name # ".i" # size.width # ".f" # s.type.width, (ops s.type:$x),
                        [(Of<e, "CVT" # s.name # "2SI" # size.width>.it $x)]>;

// Rounds half away from zero: add the float just below 0.5, and truncate. Adding 0.5 itself would carry the float just
// below 0.5 up to 1.
let features = [SSE41] in {
  foreach t = [f32, v4f32, v8f32] in
    def : Expansion<(round t:$x), [(ftrunc (fadd $x, (copysign (t 0x3effffff), $x)))]>;
  foreach t = [f64, v2f64, v4f64] in
    def : Expansion<(round t:$x), [(ftrunc (fadd $x, (copysign (t 0x3fdfffffffffffff), $x)))]>;
}

// The packed forms cost more, so that scalars never use them.
let cycles = 6 in
foreach e = allSchemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  defvar floats = In<e, PS>.type;
  defvar doubles = In<e, PD>.type;
  defvar longs = In<e, PL>;
  def v#CVTDQ2PS#y : Unary<e, PS, "cvtdq2ps", (sitofp floats, $src), 0x5b, SSE2, source = longs.rm>;
  def v#CVTTPS2DQ#y : Unary<e, PS, "cvttps2dq", Converted<longs.type, floats, ftrunc>.it, 0x5b, SSE2,
                            ["sse2.cvttps2dq", "avx.cvtt.ps2dq.256"], [0xf3], destination = longs.r>;
  def v#CVTPS2DQ#y : Unary<e, PS, "cvtps2dq", Converted<longs.type, floats, rint>.it, 0x5b, SSE2,
                           ["sse2.cvtps2dq", "avx.cvt.ps2dq.256"], [0x66], destination = longs.r>;

  defvar fewLongs = Vector<doubles.lanes, i32>;
  defvar fewFloats = Vector<doubles.lanes, f32>;
  def v#CVTDQ2PD#y : Unary<e, PD, "cvtdq2pd", (sitofp doubles, $src), 0xe6, prefix = [0xf3], source = Part<fewLongs>.rm>;
  def v#CVTPS2PD#y : Unary<e, PD, "cvtps2pd", (fpext doubles, $src), 0x5a, prefix = [], source = Part<fewFloats>.rm>;

  // With VEX, only the mnemonic says how wide a source in memory is.
  defvar size = !if(!or(e.isLegacy, e.isEvex), "", !if(e.isWide, "y", "x"));
  def v#CVTPD2PS#y : Unary<e, PD, "cvtpd2ps" # size, (fptrunc fewFloats, $src), 0x5a,
                           llvm = ["sse2.cvtpd2ps", "avx.cvt.pd2.ps.256"], destination = Narrowed<fewFloats>.it>;
  def v#CVTTPD2DQ#y : Unary<e, PD, "cvttpd2dq" # size, Converted<fewLongs, doubles, ftrunc>.it, 0xe6,
                            llvm = ["sse2.cvttpd2dq", "avx.cvtt.pd2dq.256"], destination = Narrowed<fewLongs>.it>;
  def v#CVTPD2DQ#y : Unary<e, PD, "cvtpd2dq" # size, Converted<fewLongs, doubles, rint>.it, 0xe6, SSE2,
                           ["sse2.cvtpd2dq", "avx.cvt.pd2dq.256"], [0xf2], destination = Narrowed<fewLongs>.it>;
}

// Bit 2 of $mode asks for the rounding mode in MXCSR. Only that case is spelled out, and the others are opaque.
class ToHalves<Scheme e, Operand to, list<string> llvm = [], int lanes = In<e, PS>.lanes>
    : Unary<e, PS, "cvtps2ph",
            (select (eq (and $mode, 4), 0), (Function<"directed", Vector<lanes, i16>> $src, $mode),
                    (bitcast Vector<lanes, i16>, (fptrunc Vector<lanes, f16>, $src))),
            0x3a1d, F16C, llvm, [0x66], In<e, PS>.r, to, (ops Selector:$mode), MR>;

let cycles = 6 in
foreach e = schemesFromVex in {
  defvar lanes = In<e, PS>.lanes;
  defvar halves = Vector<lanes, i16>;
  def VCVTPH2PS#e.suffix : Unary<e, PS, "cvtph2ps", (fpext In<e, PS>.type, (bitcast Vector<lanes, f16>, $src)), 0x3813,
                                 F16C, prefix = [0x66], source = Part<halves>.rm>;
  def VCVTPS2PH#e.suffix : ToHalves<e, Narrowed<halves>.it, ["vcvtps2ph.128", "vcvtps2ph.256"]>;
  def VCVTPS2PH#e.suffix#store : ToHalves<e, Mem<halves>>;
}
foreach e = schemesFromVex in {
  def : Rule<(floatfrombits In<e, PS>.type, v8i16:$x), [(!cast<Instruction>("VCVTPH2PS" # e.suffix) $x)]>;
  def : Rule<(floattobits !if(!gt(In<e, PS>.lanes, 8), v16i16, v8i16), In<e, PS>.type:$x),
             [(!cast<Instruction>("VCVTPS2PH" # e.suffix) $x, 4)]>;
}
