// The floating-point unit. Its conversions and comparisons keep integers in floating-point registers, so the semantics
// here treat those integers as the bits of floats.

class PowerOfTwo<Type float, int exponent> {
  dag it = (float !if(!eq(float.elementBits, 32), !shl(!add(127, exponent), 23), !shl(!add(1023, exponent), 52)));
}

// The expressions that the scalar and the vector instructions share. `integer` has the same lanes and width as `float`.
class FloatMeanings<Type float, Type integer> {
  defvar fraction = !if(!eq(float.elementBits, 32), 23, 52);
  defvar top = !sub(float.elementBits, 1);
  defvar infinity = !shl(!sub(!shl(1, !sub(top, fraction)), 1), fraction);
  defvar quiet = !or(infinity, !shl(1, !sub(fraction, 1)));
  defvar a = (bitcast integer, $fs);
  defvar b = (bitcast integer, $ft);
  defvar sizeOfA = (bitcast integer, (fabs $fs));
  defvar sizeOfB = (bitcast integer, (fabs $ft));

  dag classes = (select (ugt sizeOfA, infinity), (select (uge sizeOfA, quiet), (integer 2), 1),
                        (shl (select (eq sizeOfA, infinity), (integer 4),
                                     (select (uge sizeOfA, !shl(1, fraction)), 8, (select (ne sizeOfA, 0), 16, 32))),
                             (select (slt a, 0), (integer 0), 4)));

  // Minimum and maximum. A number wins over a quiet NaN, a signalling NaN gives a NaN, and -0 is less than +0.
  defvar isSignalling = (or (and (ugt sizeOfA, infinity), (ult sizeOfA, quiet)),
                            (and (ugt sizeOfB, infinity), (ult sizeOfB, quiet)));
  defvar spread = (raising (fadd $fs, $ft), (minnum $fs, $ft));
  dag least = (select isSignalling, spread, (select (foeq $fs, $ft), (bitcast float, (or a, b)), (minnum $fs, $ft)));
  dag greatest = (select isSignalling, spread, (select (foeq $fs, $ft), (bitcast float, (and a, b)), (maxnum $fs, $ft)));
  dag smallest = (select (folt (fabs $fs), (fabs $ft)), $fs, (select (fogt (fabs $fs), (fabs $ft)), $ft, least));
  dag largest = (select (fogt (fabs $fs), (fabs $ft)), $fs, (select (folt (fabs $fs), (fabs $ft)), $ft, greatest));
}

// A conversion to a signed integer. A value that does not fit becomes the nearest integer that does, and a NaN becomes
// 0.
class Saturated<Type integer, Type float, Operation round, dag value = (bitcast float, $fs)> {
  defvar top = !sub(integer.elementBits, 1);
  defvar whole = (round value);
  defvar limit = PowerOfTwo<float, top>.it;
  defvar fits = (and (foge whole, (fneg limit)), (folt whole, limit));
  dag it = (raising (select fits, (fptosi integer, whole),
                            (select (fogt whole, (float 0)), (integer !xor(!shl(-1, top), -1)),
                                    (select (folt whole, (float 0)), (integer !shl(-1, top)), 0))),
                    (fptosi integer, whole), (rint (select fits, value, (float 0))));
}

// The comparisons, each with the low bits of its function code. Each has a twin that also signals on a quiet NaN.
class FloatTest<string testName, Operation testOperation, int testNumber> {
  string name = testName;
  Operation op = testOperation;
  int number = testNumber;
}
defvar floatTests = [FloatTest<"UN", funo, 1>, FloatTest<"EQ", foeq, 2>, FloatTest<"UEQ", fueq, 3>,
                     FloatTest<"LT", folt, 4>, FloatTest<"ULT", fult, 5>, FloatTest<"LE", fole, 6>,
                     FloatTest<"ULE", fule, 7>];

// Single or double precision, with the integer of the same width and the format numbers of both.
class Precision<string letter, string integerLetter, RegisterOperand register, Size itsSize>
    : FloatMeanings<register.type, itsSize.type> {
  string name = letter;
  string integerName = integerLetter;
  RegisterOperand r = register;
  Type type = register.type;
  Size size = itsSize;
  int format = !add(16, itsSize.isDouble);
  int integerFormat = !add(20, itsSize.isDouble);
}
def Single : Precision<"S", "W", FPR32, Word>;
def Double : Precision<"D", "L", FPR64, Doubleword>;

// An instruction of the FPU. The record ADD_S is written add.s.
class Fpu<string name, int format, int function, dag operandList, string printed, dag result>
    : Mips<COP1, operandList, !tolower(!subst("_", ".", name)) # printed, [(set $fd, result)]> {
  bits<5> fd;
  bits<5> fs;
  let encoding{25-21} = format;
  let encoding{15-6} = {fs, fd};
  let encoding{5-0} = function;
  let cost = 44;
  let floatUnit = FCSR;
}
class Conversion<RegisterOperand to, RegisterOperand from, dag result, int format, int function>
    : Fpu<NAME, format, function, (ops to:$fd, from:$fs), " $fd, $fs", result>;
class FloatUnary<Precision p, dag result, int function> : Conversion<p.r, p.r, result, p.format, function>;
class FloatBinary<Precision p, dag result, int function, int format = p.format>
    : Fpu<NAME, format, function, (ops p.r:$fd, p.r:$fs, p.r:$ft), " $fd, $fs, $ft", result> {
  bits<5> ft;
  let encoding{20-16} = ft;
}

class BetweenRegisterFiles<string mnemonic, Precision p, dag statement, int operation>
    : Mips<COP1, (ops p.size.r:$rt, p.r:$fs), mnemonic # " $rt, $fs", [statement]> {
  bits<5> rt;
  bits<5> fs;
  let encoding{25-21} = operation;
  let encoding{20-11} = {rt, fs};
  let cost = 24;
}
def MFC1 : BetweenRegisterFiles<"mfc1", Single, (set $rt, (bitcast i32, $fs)), 0>;
def DMFC1 : BetweenRegisterFiles<"dmfc1", Double, (set $rt, (bitcast i64, $fs)), 1>;
def MTC1 : BetweenRegisterFiles<"mtc1", Single, (set $fs, (bitcast f32, $rt)), 4>;
def DMTC1 : BetweenRegisterFiles<"dmtc1", Double, (set $fs, (bitcast f64, $rt)), 5>;

// These branch on bit 0 of a floating-point register, where a comparison leaves its answer.
class FloatBranch<Operation test, int operation>
    : Mips<COP1, (ops FPR32:$ft, Distance<16>:$target), !tolower(NAME) # " $ft, $target",
           [(when (test (and (bitcast i32, $ft), 1), 0), (jump $target))]> {
  bits<5> ft;
  bits<16> target;
  let encoding{25-21} = operation;
  let encoding{20-0} = {ft, target};
  let hasDelaySlot = true;
}
def BC1EQZ : FloatBranch<eq, 0x09>;
def BC1NEZ : FloatBranch<ne, 0x0d>;

foreach p = [Single, Double] in {
  defvar f = "_" # p.name;
  defvar integer = p.size.type;
  def ADD#f : FloatBinary<p, (fadd $fs, $ft), 0x00>;
  def SUB#f : FloatBinary<p, (fsub $fs, $ft), 0x01>;
  def MUL#f : FloatBinary<p, (fmul $fs, $ft), 0x02>;
  def MADDF#f : FloatBinary<p, (fma $fs, $ft, $fd), 0x18>;
  def MSUBF#f : FloatBinary<p, (fma (fneg $fs), $ft, $fd), 0x19>;
  def RINT#f : FloatUnary<p, (rint $fs), 0x1a>;
  let cost = 204 in {
    def DIV#f : FloatBinary<p, (fdiv $fs, $ft), 0x03>;
    def SQRT#f : FloatUnary<p, (fsqrt $fs), 0x04>;
  }
  let cost = 14 in {
    def ABS#f : FloatUnary<p, (fabs $fs), 0x05>;
    def MOV#f : FloatUnary<p, (bitcast p.type, $fs), 0x06>;
    def NEG#f : FloatUnary<p, (fneg $fs), 0x07>;
    def SEL#f : FloatBinary<p, (select (ne (and (bitcast integer, $fd), 1), 0), $ft, $fs), 0x10>;
    def SELEQZ#f : FloatBinary<p, (select (eq (and (bitcast integer, $ft), 1), 0), $fs, (p.type 0)), 0x14>;
    def SELNEZ#f : FloatBinary<p, (select (ne (and (bitcast integer, $ft), 1), 0), $fs, (p.type 0)), 0x17>;
  }
  def CLASS#f : FloatUnary<p, (bitcast p.type, p.classes), 0x1b>;
  def MIN#f : FloatBinary<p, p.least, 0x1c>;
  def MINA#f : FloatBinary<p, p.smallest, 0x1d>;
  def MAX#f : FloatBinary<p, p.greatest, 0x1e>;
  def MAXA#f : FloatBinary<p, p.largest, 0x1f>;

  foreach test = floatTests in
    foreach s = ["", "S"] in
      let signals = !eq(s, "S") in
      def CMP_#s#test.name#f : FloatBinary<p, (bitcast p.type, (sext integer, (test.op $fs, $ft))),
                                           !add(test.number, !mul(8, !size(s))), p.integerFormat>;

  // `q` gives the width of the integer.
  foreach q = [Single, Double] in {
    defvar w = "_" # q.integerName;
    def CVT#f#w : Conversion<p.r, q.r, (sitofp p.type, (bitcast q.size.type, $fs)), q.integerFormat, !add(0x20, p.size.isDouble)>;
    foreach n = 0...4 in {
      defvar round = [roundeven, ftrunc, ceil, floor, rint][n];
      defvar name = ["ROUND", "TRUNC", "CEIL", "FLOOR", "CVT"][n];
      def name # w # f
          : Conversion<q.r, p.r, (bitcast q.type, Saturated<q.size.type, p.type, round>.it), p.format,
                       !if(!eq(n, 4), !add(0x24, q.size.isDouble), !add(n, !if(q.size.isDouble, 0x08, 0x0c)))>;
    }
  }
}
def CVT_S_D : Conversion<FPR32, FPR64, (fptrunc f32, $fs), Double.format, 0x20>;
def CVT_D_S : Conversion<FPR64, FPR32, (fpext f64, $fs), Single.format, 0x21>;

//===--- Rules ---===//

foreach p = [Single, Double] in {
  defvar f = "_" # p.name;
  foreach q = [Single, Double] in {
    defvar w = "_" # q.integerName;
    def : Rule<(sitofp p.type, q.size.type:$x), [(Named<"CVT" # f # w>.it (bitcast q.type, $x))]>;
    def : Rule<(fptosi q.size.type, p.type:$x), [(bitcast q.size.type, (Named<"TRUNC" # w # f>.it $x))]>;
  }

  // The other comparisons are these with the operands or the outcomes exchanged.
  foreach test = floatTests in
    foreach s = ["", "S"] in {
      defvar holds = (test.op p.type:$a, p.type:$b);
      defvar mask = (Named<"CMP_" # s # test.name # f>.it $a, $b);
      def : Rule<(branch holds), [(BC1NEZ mask)]>;
      def : Rule<(zext i32, holds), [(ANDI (MFC1 mask), 1)]>;
      def : Rule<(select holds, p.type:$x, p.type:$y), [(Named<"SEL" # f>.it mask, $y, $x)]>;
    }
}
