// Floating-point arithmetic, on the lowest lane or on all. Flushing to zero is not described.

// The cycles of a float instruction. A packed form gets one more, so that it is never chosen for a scalar: its other
// lanes could raise exceptions, or be slow.
class Takes<Shape s, int latency> { int it = !add(latency, !not(s.isScalar)); }

class FloatOperation<Scheme e, Shape s, string mnemonic, dag result, int opcode, int latency, list<string> llvm = []>
    : Binary<e, s, mnemonic # s.suffix, result, opcode, llvm = llvm> {
  let cycles = Takes<s, latency>.it;
}

// The predicates of CMPSS and its like, in the order of their numbers. Those from 8 on need VEX. Those without a name
// are not described, since they are constant or are others with the operands exchanged. Numbers 16 to 31 differ from
// these only in which NaNs raise an exception.
defvar predicateNames = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord", "eq_uq", "", "", "", "neq_oq", "ge", "gt", ""];
defvar predicates = [foeq, folt, fole, funo, fune, fuge, fugt, ford, fueq, fult, fule, undefined, fone, foge, fogt, undefined];

defvar signallingPredicates = [1, 2, 5, 6, 9, 10, 13, 14];

// What ROUNDPS computes. Bits 0 to 2 of $mode choose the rounding, and bit 3 suppresses the inexact exception.
class Rounded<dag value> {
  defvar mode = (and $mode, 7);
  dag it = (raising (select (eq mode, 0), (roundeven value),
                            (select (eq mode, 1), (floor value),
                                    (select (eq mode, 2), (ceil value), (select (eq mode, 3), (ftrunc value), (rint value))))),
                    (floor value), (rint (select (eq (and $mode, 8), 0), value, (floor value))));
}
def RoundingMode : Immediate<i32, 4, false>;

// The even lanes of one vector, and the odd ones of another.
class Alternating<int lanes, dag even, dag odd> {
  dag it = (shuffle even, odd, !foreach(n, !range(lanes), !add(n, !mul(!and(n, 1), lanes))));
}

foreach e = allSchemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  foreach s = FloatShapes<e>.it in {
    defvar type = In<e, s>.type;
    def v#ADD#s.name#y : FloatOperation<e, s, "add", (fadd $a, $b), 0x58, 4>;
    def v#SUB#s.name#y : FloatOperation<e, s, "sub", (fsub $a, $b), 0x5c, 4>;
    def v#MUL#s.name#y : FloatOperation<e, s, "mul", (fmul $a, $b), 0x59, 4>;
    def v#DIV#s.name#y : FloatOperation<e, s, "div", (fdiv $a, $b), 0x5e, 13>;
    // If the operands are equal or unordered, these give the second.
    let signals = true in {
      def v#MIN#s.name#y : FloatOperation<e, s, "min", (select (folt $a, $b), $a, $b), 0x5d, 4, FloatNames<s, "min">.it>;
      def v#MAX#s.name#y : FloatOperation<e, s, "max", (select (fogt $a, $b), $a, $b), 0x5f, 4, FloatNames<s, "max">.it>;
    }
    let cycles = Takes<s, 16>.it in
    def v#SQRT#s.name#y : FloatUnary<e, s, "sqrt" # s.suffix, (fsqrt $src), 0x51>;
    if !not(e.isEvex) then
    let cycles = Takes<s, 8>.it in
    def v#ROUND#s.name#y : FloatUnary<e, s, "round" # s.suffix, Rounded<(bitcast type, $src)>.it,
                                      !add(0x3a08, !eq(s.lane, f64), !mul(s.isScalar, 2)), SSE41,
                                      FloatNames<s, "round", "sse41">.it, [0x66], more = (ops RoundingMode:$mode)>;

    foreach n = !filter(n, !range(!cond(e.isLegacy: 8, e.isEvex: 0, true: 16)), !not(!empty(predicateNames[n]))) in {
      defvar holds = (predicates[n] $a, $b);
      defvar name = predicateNames[n];
      let trailer = [n], signals = !not(!empty(!filter(each, signallingPredicates, !eq(each, n)))) in
      def v#CMP#!toupper(name)#s.name#y
          : FloatOperation<e, s, "cmp" # name, (bitcast type, (sext In<e, s>.integers, holds)), 0xc2, 4>;
    }
  }

  foreach s = [PS, PD] in {
    defvar type = In<e, s>.type;
    // These compute the same as PAND and its like. They cost a little more, because integers reach the floating-point
    // unit with a delay.
    defvar a = (bitcast In<e, s>.integers, $a);
    defvar b = (bitcast In<e, s>.integers, $b);
    let cycles = 1, extraCost = 2 in {
      def v#AND#s.name#y : FloatOperation<e, s, "and", (bitcast type, (and a, b)), 0x54, 1>;
      def v#ANDN#s.name#y : FloatOperation<e, s, "andn", (bitcast type, (and (xor a, -1), b)), 0x55, 1>;
      def v#OR#s.name#y : FloatOperation<e, s, "or", (bitcast type, (or a, b)), 0x56, 1>;
      def v#XOR#s.name#y : FloatOperation<e, s, "xor", (bitcast type, (xor a, b)), 0x57, 1>;
    }

    defvar prefix = [!if(!eq(s, PS), 0xf2, 0x66)];
    if !not(e.isEvex) then
    let cycles = 6 in {
      def v#ADDSUB#s.name#y : Binary<e, s, "addsub" # s.suffix, Alternating<type.lanes, (fsub $a, $b), (fadd $a, $b)>.it,
                                     0xd0, SSE3, FloatNames<s, "addsub", "sse3">.it, prefix>;
      def v#HADD#s.name#y : Binary<e, s, "hadd" # s.suffix, Horizontal<e, s, fadd>.it, 0x7c, SSE3,
                                   FloatNames<s, "hadd", "sse3">.it, prefix>;
      def v#HSUB#s.name#y : Binary<e, s, "hsub" # s.suffix, Horizontal<e, s, fsub>.it, 0x7d, SSE3,
                                   FloatNames<s, "hsub", "sse3">.it, prefix>;
    }
  }
}

// COMISS differs from UCOMISS only in raising an exception for a quiet NaN.
class CompareScalars<Scheme e, Shape s, string mnemonic, int opcode>
    : Simd<e, s, mnemonic # s.suffix, (ops s.r:$a, s.rm:$b),
           OrderFlags<(funo $a, $b), (fult $a, $b), (fueq $a, $b)>.statements, opcode, ModRM<"a", "b">,
           prefix = !if(!eq(s, SD), [0x66], []<int>)> {
  let cycles = 3;
}
foreach e = narrowSchemes in
  foreach s = [SS, SD] in {
    def e.prefix#UCOMI#s.name : CompareScalars<e, s, "ucomi", 0x2e>;
    def e.prefix#COMI#s.name : CompareScalars<e, s, "comi", 0x2f> {
      let signals = true;
      let extraCost = 1;
    }
  }

//===--- Fused multiplication and addition ---===//

// The digits of the name say which of the three operands are the factors, and which is the addend.
class FusedOrder<string name, int offset, dag first, dag second, dag third> {
  string digits = name;
  int opcode = offset;
  dag x = first;
  dag y = second;
  dag z = third;
}

class Fused<Scheme e, Shape s, string name, FusedOrder order, dag result, int opcode>
    : Simd<e, s, name # order.digits # s.suffix, (ops In<e, s>.r:$dst, In<e, s>.r:$a, In<e, s>.rm:$b),
           [(set $dst, result)], !add(opcode, order.opcode, s.isScalar), ThreeRegisters<"dst", "a", "b">, FMA,
           prefix = [0x66]> {
  let operandBits = s.lane.width;
  let cycles = Takes<s, 4>.it;
}

foreach e = schemesFromVex in
  foreach s = FloatShapes<e>.it in {
    defvar type = In<e, s>.type;
    defvar dst = (bitcast type, $dst);
    defvar a = (bitcast type, $a);
    defvar b = (bitcast type, $b);
    foreach order = [FusedOrder<"213", 0x10, dst, a, b>, FusedOrder<"231", 0x20, a, b, dst>,
                     FusedOrder<"132", 0, dst, b, a>] in {
      defvar ending = order.digits # s.name # e.suffix;
      defvar sum = (fma order.x, order.y, order.z);
      defvar difference = (fma order.x, order.y, (fneg order.z));
      def VFMADD#ending : Fused<e, s, "fmadd", order, sum, 0x3898>;
      def VFMSUB#ending : Fused<e, s, "fmsub", order, difference, 0x389a>;
      def VFNMADD#ending : Fused<e, s, "fnmadd", order, (fma (fneg order.x), order.y, order.z), 0x389c>;
      def VFNMSUB#ending : Fused<e, s, "fnmsub", order, (fma (fneg order.x), order.y, (fneg order.z)), 0x389e>;
      if !not(s.isScalar) then {
        let intrinsic = !if(!or(e.isEvex, !ne(order.digits, "213")), "", "llvm.x86.fma.vfmaddsub." # s.suffix # !if(e.isWide, ".256", "")) in
        def VFMADDSUB#ending : Fused<e, s, "fmaddsub", order, Alternating<type.lanes, difference, sum>.it, 0x3896>;
        def VFMSUBADD#ending : Fused<e, s, "fmsubadd", order, Alternating<type.lanes, sum, difference>.it, 0x3897>;
      }
    }
  }

//===--- Intrinsics that are written as generic operations ---===//

class ScalarName<Shape s, string name> { string it = !if(!eq(s, SS), "sse.", "sse2.") # name # "." # s.suffix; }
// The lanes of all ones or zeros that a predicate of CMPPS gives. A predicate that has no operation is constant.
class Holds<int predicate, Type integers, dag a, dag b> {
  defvar op = predicates[!and(predicate, 15)];
  dag it = !if(!eq(op, undefined), (integers !if(!and(predicate, 4), -1, 0)), (sext integers, (op a, b)));
}

defvar scalarTests = [foeq, folt, fole, fogt, foge, fune];
foreach shapes = [[SS, PS], [SD, PD]] in {
  defvar s = shapes[0];
  defvar whole = shapes[1].type;
  defvar a = (extractlane $a, 0);
  foreach n = 0...31 in {
    foreach e = vexSchemes in {
      defvar type = In<e, shapes[1]>.type;
      def : X86Intrinsic<FloatNames<shapes[1], "cmp">.it[!if(e.isWide, 1, 0)], (ops type:$a, type:$b, (i8 n)),
                         [(bitcast type, Holds<n, In<e, shapes[1]>.integers, (bitcast type, $a), (bitcast type, $b)>.it)]>;
    }
    def : X86Intrinsic<ScalarName<s, "cmp">.it, (ops whole:$a, s.type:$b, (i8 n)),
                       [(insertlane $a, (bitcast s.type, Holds<n, Integer<s.lane.width>, a, (bitcast s.type, $b)>.it), 0)]>;
  }
  foreach n = 0...5 in
    foreach name = ["comi", "ucomi"] in
      def : X86Intrinsic<ScalarName<s, name # ["eq", "lt", "le", "gt", "ge", "neq"][n]>.it, (ops s.type:$a, s.type:$b),
                         [(zext i32, (scalarTests[n] $a, $b))]>;
  def : X86Intrinsic<ScalarName<s, "min">.it, (ops whole:$a, s.type:$b), [(insertlane $a, (select (folt a, $b), a, $b), 0)]>;
  def : X86Intrinsic<ScalarName<s, "max">.it, (ops whole:$a, s.type:$b), [(insertlane $a, (select (fogt a, $b), a, $b), 0)]>;
}

// An intrinsic whose result is `scalar` in the lowest lane, and $a in the others.
class IntoLowest<Scheme e, Shape s, string name, dag parameterList, dag scalar>
    : X86Intrinsic<name, parameterList,
                   [(Of<e, "MOV" # s.name>.it $a, (tovector !if(!eq(s, SS), v4f32, v2f64), scalar))]>;
foreach e = narrowSchemes in {
  def : IntoLowest<e, SS, "sse41.round.ss", (ops v4f32:$a, f32:$b, RoundingMode:$mode), (Of<e, "ROUNDSS">.it $b, $mode)>;
  def : IntoLowest<e, SD, "sse41.round.sd", (ops v2f64:$a, f64:$b, RoundingMode:$mode), (Of<e, "ROUNDSD">.it $b, $mode)>;
}
