// Pairs of instructions that look as if they fold, after those of x86 that have misled other generators.
include "tiny/tiny.td"

class Plain<dag operandList, list<dag> statements> : Instruction<operandList, !tolower(NAME), statements>;
class Copy<Operand to, Operand from> : Plain<(ops to:$dst, from:$src), [(set $dst, $src)]>;
class At<Type type, int alignment = 1> : Memory<Offset, type, alignment>;

//===--- One opcode, two meanings ---===//

def sendInterrupt : Opaque<?>;
def enterVmx : Opaque<?>;
def SENDUIPI : Plain<(ops Reg:$operand), [(sendInterrupt $operand)]>;
def VMXON : Plain<(ops At<i32>:$operand), [(enterVmx $operand)]>;

//===--- An index that wraps only in a register ---===//

def Carry : State;
def BT : Plain<(ops Reg:$bits, Reg:$index), [(set Carry, (trunc i1, (lshr $bits, (and $index, 31))))]>;
def BTstring : Plain<(ops Address<Offset>:$bits, Reg:$index),
                     [(set Carry, (trunc i1, (lshr (select (ult $index, 32), (load i32, $bits),
                                                           (load i32, (add $bits, (shl (ashr $index, 5), 2)))),
                                                   (and $index, 31))))]>;

//===--- MMX, whose moves have two widths ---===//

def v2i32 : Vector<2, i32>;
foreach n = 0...1 in
  def MM#n : Register<["mm" # n], n>;
def Mmx : RegisterClass<64, [v2i32], [MM0, MM1]>;
def MM : RegisterOperand<Mmx, v2i32>;
def MMlow : RegisterOperand<Mmx, i32, ZeroUpper>;
def MMX_MOVQ : Copy<MM, MM>;
def MMX_MOVQload : Copy<MM, At<v2i32>>;
def MMX_MOVQstore : Copy<At<v2i32>, MM>;
def MMX_MOVDin : Copy<MMlow, Reg>;
def MMX_MOVDout : Copy<Reg, MMlow>;
def MMX_MOVDload : Copy<MMlow, At<i32>>;
def MMX_MOVDstore : Copy<At<i32>, MMlow>;

//===--- Masks, of which a store may take only part ---===//

def v16i1 : Vector<16, i1>;
foreach n = 0...1 in
  def K#n : Register<["k" # n], n>;
def Masks : RegisterClass<16, [v16i1], [K0, K1]>;
def K : RegisterOperand<Masks, v16i1>;
def KMOVW : Copy<K, K>;
def KMOVWload : Copy<K, At<v16i1>>;
def KMOVWstore : Copy<At<v16i1>, K>;
def KMOVBstore : Copy<At<i8>, RegisterOperand<Masks, i8>>;

//===--- Vectors ---===//

def Old : Feature<"old">;
def New : Feature<"new">;
def WithoutNew : Feature<"without-new"> { let unless = [New]; }

foreach n = 0...3 in
  def V#n : Register<["v" # n], n>;
def Vectors : RegisterClass<128, [v4i32], [V0, V1, V2, V3]>;
def V : RegisterOperand<Vectors, v4i32>;
def VMOV : Copy<V, V>;
def VLOAD : Copy<V, At<v4i32>>;
def VSTORE : Copy<At<v4i32>, V>;

class Binary<Operand source, dag result> : Plain<(ops V:$dst, V:$a, source:$b), [(set $dst, result)]>;
def VAND : Binary<OneOf<[V, At<v4i32, 16>]>, (and $a, $b)>;
let cost = 20 in
def VANDSLOW : Binary<V, (xor (or $a, $b), (xor $a, $b))>;
let cost = 20 in
def VANDU : Binary<At<v4i32>, (and $b, $a)>;

let features = [WithoutNew] in
def VSUB : Binary<V, (sub $a, $b)>;
let features = [New] in
def VSUBnew : Binary<At<v4i32>, (sub $a, $b)>;
let features = [Old] in
def VSUBold : Binary<At<v4i32>, (sub $a, $b)>;

// No instruction loads just these four bytes into a vector register.
def VEXTEND : Plain<(ops V:$dst, OneOf<[RegisterOperand<Vectors, Vector<4, i8>>, At<Vector<4, i8>>]>:$src),
                    [(set $dst, (zext v4i32, $src))]>;

// The immediate picks the lane of a register, and means nothing for memory.
def Lane : Immediate<i32, 2, false>;
def INSERT : Plain<(ops V:$dst, V:$src, Lane:$lane), [(set $dst, (insertlane $dst, (extractlane $src, $lane), 0))]>;
def INSERTload : Plain<(ops V:$dst, At<i32>:$src, Lane:$lane), [(set $dst, (insertlane $dst, $src, 0))]>;

// From memory, these touch only the lanes that the mask enables.
defvar enabled = (slt $mask, 0);
defvar loaded = (maskedload (v4i32 0), enabled, $src);
class Masked<Operand source, dag result>
    : Plain<(ops V:$dst, V:$mask, V:$other, source:$src), [(set $dst, (select enabled, result, $dst))]>;
def MADD : Masked<V, (add $other, $src)>;
def MADDload : Masked<Address<Offset>, (add $other, loaded)>;
def MADDother : Masked<Address<Offset>, (add $other, (maskedload (v4i32 0), (slt $other, 0), $src))>;
def MREVERSE : Masked<V, (shuffle $src, $src, [3, 2, 1, 0])>;
def MREVERSEload : Masked<Address<Offset>, (shuffle loaded, loaded, [3, 2, 1, 0])>;
