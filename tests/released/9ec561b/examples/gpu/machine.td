// One lane of a GPU-like machine, without the instructions that take an immediate in any position. It has
// no encodings: Pleat writes assembly for it, and simulates it.
include "pleat.td"

foreach n = 0...7 in {
  def R#n : Register<["r" # n], n>;
  def F#n : Register<["f" # n], n, !add(n, 16)>;
}
def FP : Register<["fp"], 8>;
def LR : Register<["lr"], 9>;
let reserved = true in
  def SP : Register<["sp"], 10>;

def Integers : RegisterClass<32, [i8, i16, i32], [R0, R1, R2, R3, R4, R5, R6, R7, FP, LR, SP]> {
  let spillTypes = [i32];
}
def Floats : RegisterClass<32, [f32], [F0, F1, F2, F3, F4, F5, F6, F7]>;

def Whole : Reference<"$symbol", 1>;
foreach kind = [AbsoluteSymbol, LocalSymbol, PreemptibleSymbol] in
  def : SymbolAccess<kind, (Whole $symbol)>;

def R : RegisterOperand<Integers, i32>;
def F : RegisterOperand<Floats, f32>;
def Integer32 : Immediate<i32, 32, true> { let references = [Whole]; }
def Float32 : Immediate<f32, 32, true>;
def RSource : OneOf<[R, Integer32]>;
def FSource : OneOf<[F, Float32]>;
def Offset : AddressMode<Immediate<i32, 32, true>>;
def Target : Label<Integer32>;

//===--- Moves ---===//

// The form with a register is a copy, which the allocator inserts and coalesces. The form with an immediate
// makes a constant, which it makes again rather than spill.
def MOV : Instruction<(ops R:$d, RSource:$a), "mov $d, $a", [(set $d, $a)]>;
def FMOV : Instruction<(ops F:$d, FSource:$a), "mov $d, $a", [(set $d, $a)]>;
def BITS : Instruction<(ops R:$d, F:$a), "mov $d, $a", [(set $d, (bitcast i32, $a))]>;
def FBITS : Instruction<(ops F:$d, R:$a), "mov $d, $a", [(set $d, (bitcast f32, $a))]>;

class Sized<Type accessed> : Memory<Offset, accessed> { let suffix = "b" # accessed.width; }
def AnySize : OneOf<[Sized<i8>, Sized<i16>, Sized<i32>]>;
def LD : Instruction<(ops R:$d, AnySize:$m), "ld.${m.suffix} $d, $m", [(set $d, (zext i32, $m))]>;
def ST : Instruction<(ops R:$a, AnySize:$m), "st.${m.suffix} $m, $a", [(set $m, (trunc $a))]>;
def FLD : Instruction<(ops F:$d, Memory<Offset, f32>:$m), "ld.f32 $d, $m", [(set $d, $m)]>;
def FST : Instruction<(ops F:$a, Memory<Offset, f32>:$m), "st.f32 $m, $a", [(set $m, $a)]>;

//===--- Arithmetic ---===//

class Binary<dag result>
    : Instruction<(ops R:$d, R:$a, RSource:$b), !tolower(NAME) # " $d, $a, $b", [(set $d, result)]>;
def ADD : Binary<(add $a, $b)>;
def SUB : Binary<(sub $a, $b)>;
def MUL : Binary<(mul $a, $b)>;
def AND : Binary<(and $a, $b)>;
def OR : Binary<(or $a, $b)>;
def XOR : Binary<(xor $a, $b)>;
def SHL : Binary<(shl $a, (and $b, 31))>;
def SHR : Binary<(lshr $a, (and $b, 31))>;
def SAR : Binary<(ashr $a, (and $b, 31))>;
def SEQ : Binary<(zext i32, (eq $a, $b))>;
def SLT : Binary<(zext i32, (slt $a, $b))>;
def SLTU : Binary<(zext i32, (ult $a, $b))>;

class FloatBinary<RegisterOperand kind, dag result>
    : Instruction<(ops kind:$d, F:$a, FSource:$b), !tolower(NAME) # " $d, $a, $b", [(set $d, result)]>;
def FADD : FloatBinary<F, (fadd $a, $b)>;
def FSUB : FloatBinary<F, (fsub $a, $b)>;
def FMUL : FloatBinary<F, (fmul $a, $b)>;
def FDIV : FloatBinary<F, (fdiv $a, $b)> { let cost = 80; }
def FEQ : FloatBinary<R, (zext i32, (foeq $a, $b))>;
def FLT : FloatBinary<R, (zext i32, (folt $a, $b))>;
def FLE : FloatBinary<R, (zext i32, (fole $a, $b))>;
def FNEG : Instruction<(ops F:$d, F:$a), "fneg $d, $a", [(set $d, (fneg $a))]>;
def ITOF : Instruction<(ops F:$d, R:$a), "itof $d, $a", [(set $d, (sitofp f32, $a))]>;
def FTOI : Instruction<(ops R:$d, F:$a), "ftoi $d, $a", [(set $d, (fptosi i32, $a))]>;

//===--- Control ---===//

def BZ : Instruction<(ops R:$a, Target:$t), "bz $a, $t", [(when (eq $a, 0), (jump $t))]>;
def BNZ : Instruction<(ops R:$a, Target:$t), "bnz $a, $t", [(when (ne $a, 0), (jump $t))]>;
def BRA : Instruction<(ops OneOf<[R, Target]>:$t), "bra $t", [(jump $t)]>;
def CALL : Instruction<(ops OneOf<[R, Target]>:$t), "call $t", [(call $t)]>;
def RET : Instruction<(ops), "ret", [(ret)]>;

def IntegerArguments : Pass<[i8, i16, i32], [R0, R1, R2, R3], 0> { let saveType = i32; }
def Standard : Convention<["ccc", "fastcc"]> {
  let parameters = [IntegerArguments, Pass<[f32], [F0, F1, F2, F3], 1>];
  let results = [Pass<[i8, i16, i32], [R0, R1], 0>, Pass<[f32], [F0], 1>];
  let preserved = [R6, R7, FP];
  let stackSlotBytes = 4;
}

class GpuMachine : Machine<"gpu"> {
  let dataLayout = "e-m:e-p:32:32-i64:64-n32-S64";
  let pointer = i32;
  let conventions = [Standard];
  let stackPointer = SP;
  let framePointer = FP;
  let linkRegister = LR;
  let stackAlignment = 8;
  let callReference = Whole;
  let addressSyntax = "[$base+$displacement]";
}
