// Types, and the operators from which semantics and patterns are written.

//===--- Types ---===//

// A type also makes constants: (i32 5), or (v4i32 5) with 5 in every lane, or (v2i64 1, 2) lane by lane. A float
// constant is given by its bits.
class Type<string elementKind, int elementWidth, int laneCount = 1> {
  string kind = elementKind;
  int elementBits = elementWidth;
  int lanes = laneCount;
  int width = !mul(elementWidth, laneCount);
}
class Integer<int width> : Type<"integer", width>;
class Float<int width> : Type<"float", width>;
class Vector<int count, Type element> : Type<element.kind, element.elementBits, count>;

foreach width = [1, 8, 16, 32, 64, 128] in
  def i#width : Integer<width>;
foreach width = [16, 32, 64, 80, 128] in
  def f#width : Float<width>;
def bf16 : Type<"brain", 16>;
def v16i8 : Vector<16, i8>;
def v8i16 : Vector<8, i16>;
def v4i32 : Vector<4, i32>;
def v2i64 : Vector<2, i64>;
def v4f32 : Vector<4, f32>;
def v2f64 : Vector<2, f64>;

//===--- Expressions ---===//

// Semantics and rules are dags of the generic operations that src/ir/operations.def defines.
// - Where the operands do not imply the result's type, it comes first: (zext i32, $a), (load i8, $p).
// - A bare number takes the type that its context implies.
// - A comparison of vectors gives lanes as wide as its operands', or one bit a lane if written (eq v16i1, $a, $b).
// - A shuffle ends with the list of the lanes that it picks: (shuffle $a, $b, [0, 4, 1, 5]).
class Operation;
foreach name = ["add", "sub", "mul", "smulhigh", "umulhigh", "sdiv", "udiv", "srem", "urem", "and", "or",
                "xor", "shl", "lshr", "ashr", "rotl", "rotr", "fshl", "fshr", "smin", "smax", "umin", "umax",
                "saddsat", "uaddsat", "ssubsat", "usubsat", "abs", "ctpop", "ctlz", "cttz", "ctlznonzero",
                "cttznonzero", "bswap", "bitreverse", "fadd", "fsub", "fmul", "fdiv", "fneg", "fabs", "fsqrt",
                "fma", "copysign", "minnum", "maxnum", "floor", "ceil", "ftrunc", "round", "roundeven", "rint", "nearbyint", "eq",
                "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule", "foeq", "fune", "fone", "fueq",
                "folt", "fuge", "fogt", "fule", "fole", "fugt", "foge", "fult", "ford", "funo", "saddo",
                "uaddo", "ssubo", "smulo", "umulo", "select", "trunc", "zext", "sext", "anyext", "fpext",
                "fptrunc", "fptosi", "fptoui", "sitofp", "uitofp", "bitcast", "splat", "tovector",
                "extractlane", "insertlane", "buildvector", "shuffle", "load", "store", "undefined",
                "maskedload", "maskedstore", "gather", "scatter", "atomicswap", "atomicadd", "atomicand",
                "atomicor", "atomicxor", "cmpswap", "threadpointer", "lookup", "resize", "rotatelanes",
                "reduce", "bankload", "bankstore", "lanesigns", "pairlookup", "sumofdistances", "floatfrombits",
                "floattobits", "atomicsmin", "atomicsmax", "atomicumin", "atomicumax", "minimum", "maximum",
                "sdotproduct", "udotproduct", "upperhalf", "joinhalves"] in
  def ""#name : Operation;

// The statements of an instruction's semantics. All of them read the machine as it was before the instruction.
def set;    // (set destination, value) writes an operand, a State or a reserved Register.
def when;   // (when condition, statement)
def jump;   // (jump address)
def call;   // (call address): a jump that leaves the return address where the Machine says.
def ret;    // (ret): a jump to that return address.
def trap;   // (trap)
// (raising value, causes...) stands for the value, and says which floating-point exceptions the instruction raises:
// those of the outermost operation of each cause. Without it, every operation in the semantics raises its own.
def raising;
def ops;    // The operator of an operand list.
def branch; // In a rule's pattern: (branch condition).

// A function that is too intricate to spell out, applied as (name operands...). Pleat knows only that equal operands
// give equal results. An Opaque with no type is a statement, and stands for a side effect.
class Opaque<Type resultType = ?> {
  Type type = resultType;
}
// (fence) orders all earlier memory accesses before all later ones, unless its instruction states a weaker `ordering`.
def fence : Opaque<?>;
// (atomic) says that no other thread comes between the instruction's load and its store.
def atomic : Opaque<?>;
