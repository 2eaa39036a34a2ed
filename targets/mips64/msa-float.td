// MSA's floating point. As for scalars, the inputs of an expression are called $fs and $ft.

def v8f16 : Vector<8, Float<16>>;

// These results are opaque, since their last bits depend on the processor.
foreach p = [FW, FD] in
  foreach name = ["Reciprocal", "ReciprocalRoot", "Exponent"] in
    def name # p.integers.name : Opaque<p.type>;

class FloatLanes<string name, Shape to, int minor, dag operandList, string printed, dag result>
    : Msa<name, to.name, minor, operandList, printed, [(set $wd, result)]> {
  bits<5> wd;
  bits<5> fs;
  let encoding{15-6} = {fs, wd};
  let cost = 44;
  let floatUnit = MSACSR;
  let intrinsic = IntrinsicName<name, to.name>.it;
}

class Format3RF<string name, FloatShape p, dag result, int minor, bits<4> operation, RegisterOperand to = p.r,
                Shape named = p.integers, RegisterOperand second = p.r>
    : FloatLanes<name, named, minor, (ops to:$wd, p.r:$fs, second:$ft), "$wd, $fs, $ft", result> {
  bits<5> ft;
  let encoding{25-16} = {operation, p.df, ft};
}

class Format2RF<string name, FloatShape p, dag result, bits<4> operation, RegisterOperand to = p.r, RegisterOperand from = p.r>
    : FloatLanes<name, p.integers, 0x1e, (ops to:$wd, from:$fs), "$wd, $fs", result> {
  let encoding{25-16} = {0b11001, operation, p.df};
}

class SaturatedUnsigned<FloatShape p, Operation round> {
  defvar integer = p.integers.type;
  defvar whole = (round $fs);
  defvar isSmall = (folt whole, PowerOfTwo<p.type, integer.elementBits>.it);
  dag it = (raising (and (fogt whole, (p.type 0)), (select isSmall, (fptoui integer, whole), -1)),
                    (fptoui integer, whole), (rint (select (and (foge whole, (p.type 0)), isSmall), $fs, (p.type 0))));
}

// A conversion to a fixed-point fraction, from -1 up to but not including 1. A value outside that range saturates and
// raises overflow, and a NaN raises invalid.
class Fraction<Type integer, Type float, dag value> {
  defvar top = !sub(integer.elementBits, 1);
  defvar limit = PowerOfTwo<float, top>.it;
  defvar huge = PowerOfTwo<float, !if(!eq(float.elementBits, 32), 100, 1000)>.it;
  defvar scaled = (fmul value, limit);
  defvar isAbove = (foge (rint scaled), limit);
  defvar isBelow = (folt (rint scaled), (fneg limit));
  defvar isNaN = (funo value, value);
  defvar inside = (select (or (or isAbove, isBelow), isNaN), (float 0), scaled);
  defvar clamped = (select isAbove, (fsub limit, PowerOfTwo<float, 0>.it), (select isBelow, (fneg limit), (rint inside)));
  dag it = (raising (fptosi integer, clamped), (rint inside), (fmul (select (or isAbove, isBelow), huge, (float 0)), huge),
                    (fptosi integer, (select isNaN, value, (float 0))));
}

foreach p = [FW, FD] in {
  defvar s = p.integers;
  defvar f = "_" # s.name;
  def FADD#f : Format3RF<"FADD", p, (fadd $fs, $ft), 0x1b, 0>;
  def FSUB#f : Format3RF<"FSUB", p, (fsub $fs, $ft), 0x1b, 1>;
  def FMUL#f : Format3RF<"FMUL", p, (fmul $fs, $ft), 0x1b, 2>;
  def FMADD#f : Format3RF<"FMADD", p, (fma $fs, $ft, $wd), 0x1b, 4>;
  def FMSUB#f : Format3RF<"FMSUB", p, (fma (fneg $fs), $ft, $wd), 0x1b, 5>;
  def FMIN#f : Format3RF<"FMIN", p, p.least, 0x1b, 12>;
  def FMIN_A#f : Format3RF<"FMIN_A", p, p.smallest, 0x1b, 13>;
  def FMAX#f : Format3RF<"FMAX", p, p.greatest, 0x1b, 14>;
  def FMAX_A#f : Format3RF<"FMAX_A", p, p.largest, 0x1b, 15>;
  def FRINT#f : Format2RF<"FRINT", p, (rint $fs), 6>;
  def FCLASS#f : Format2RF<"FCLASS", p, p.classes, 0, s.r>;
  def FLOG2#f : Format2RF<"FLOG2", p, (!cast<Opaque>("Exponent" # s.name) $fs), 7>;
  let cost = 204 in {
    def FDIV#f : Format3RF<"FDIV", p, (fdiv $fs, $ft), 0x1b, 3>;
    def FSQRT#f : Format2RF<"FSQRT", p, (fsqrt $fs), 3>;
    def FRSQRT#f : Format2RF<"FRSQRT", p, (!cast<Opaque>("ReciprocalRoot" # s.name) $fs), 4>;
    def FRCP#f : Format2RF<"FRCP", p, (!cast<Opaque>("Reciprocal" # s.name) $fs), 5>;
  }

  // FEXP2 multiplies by a power of two. The product is described in floats of twice the width, where it is exact.
  defvar wide = Vector<s.lanes, Float<!mul(2, s.width)>>;
  defvar limit = !if(p.df, 4096, 512);
  defvar exponent = (sext s.wide, (smax (smin $ft, limit), !sub(0, limit)));
  defvar power = (bitcast wide, (shl (add exponent, !if(p.df, 16383, 1023)), !if(p.df, 112, 52)));
  def FEXP2#f : Format3RF<"FEXP2", p, (fptrunc p.type, (fmul (fpext wide, $fs), power)), 0x1b, 7, second = s.r>;

  // The comparisons. Those named FS, in place of FC, also signal on a quiet NaN.
  foreach first = [0, 8] in let signals = !ne(first, 0) in {
    defvar prefix = !if(first, "FS", "FC");
    def prefix # AF # f : Format3RF<prefix # "AF", p, (raising (s.type 0), (funo $fs, $ft)), 0x1a, first, s.r>;
    foreach test = floatTests in
      def prefix # test.name # f : Format3RF<prefix # test.name, p, (test.op $fs, $ft), 0x1a, !add(first, test.number), s.r>;
    foreach test = [FloatTest<"OR", ford, 1>, FloatTest<"UNE", fune, 2>, FloatTest<"NE", fone, 3>] in
      def prefix # test.name # f : Format3RF<prefix # test.name, p, (test.op $fs, $ft), 0x1c, !add(first, test.number), s.r>;
  }

  def FTRUNC_S#f : Format2RF<"FTRUNC_S", p, Saturated<s.type, p.type, ftrunc>.it, 1, s.r>;
  def FTRUNC_U#f : Format2RF<"FTRUNC_U", p, SaturatedUnsigned<p, ftrunc>.it, 2, s.r>;
  def FTINT_S#f : Format2RF<"FTINT_S", p, Saturated<s.type, p.type, rint>.it, 12, s.r>;
  def FTINT_U#f : Format2RF<"FTINT_U", p, SaturatedUnsigned<p, rint>.it, 13, s.r>;
  def FFINT_S#f : Format2RF<"FFINT_S", p, (sitofp p.type, $fs), 14, from = s.r>;
  def FFINT_U#f : Format2RF<"FFINT_U", p, (uitofp p.type, $fs), 15, from = s.r>;

  // Conversions to and from floats and fractions of half the width. The "left" half of a register is the upper one.
  defvar narrow = !if(p.df, W, H);
  defvar halves = !if(p.df, v4f32, v8f16);
  defvar both = (shuffle $ft, $fs, !range(narrow.lanes));
  defvar many = Vector<narrow.lanes, p.lane>;
  defvar point = !sub(narrow.width, 1);
  def FEXDO_#narrow.name : Format3RF<"FEXDO", p, (fptrunc halves, both), 0x1b, 8, VectorRegister<halves>, narrow>;
  def FTQ_#narrow.name : Format3RF<"FTQ", p, Fraction<narrow.type, many, both>.it, 0x1b, 10, narrow.r, narrow>;
  foreach isRight = [0, 1] in {
    defvar side = !if(isRight, "R", "L");
    defvar half = (shuffle $fs, $fs, Every<1, !if(isRight, 0, s.lanes), s.lanes>.lanes);
    def FEXUP#side#f : Format2RF<"FEXUP" # side, p, (fpext p.type, half), !add(8, isRight), from = VectorRegister<halves>>;
    def FFQ#side#f : Format2RF<"FFQ" # side, p, (fmul (sitofp p.type, half), PowerOfTwo<p.type, !sub(0, point)>.it),
                               !add(10, isRight), from = narrow.r>;
  }

  def : Rule<(fneg p.type:$x), [(Named<"BNEGI" # f>.it $x, !sub(s.width, 1))]>;
  def : Rule<(fabs p.type:$x), [(Named<"BCLRI" # f>.it $x, !sub(s.width, 1))]>;
  def : Rule<(copysign p.type:$x, p.type:$y), [(Named<"BINSLI" # f>.it $x, $y, 0)]>;
}

foreach type = vectors in {
  defvar mask = !cast<Type>("v" # type.lanes # "i" # type.elementBits);
  def : Rule<(select mask:$mask, type:$a, type:$b), [(BSEL_V $mask, $b, $a)]>;
}
