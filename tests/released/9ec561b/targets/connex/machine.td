// A Connex-S vector unit of `lanes` lanes, beside a BPF host. docs/connex.md says what is assumed of both.
include "bpf/registers.td"

// Unlike the kernel's, this host keeps its stack in memory, for which it has three more registers.
let reserved = true in {
  def R11 : Word<11>;
  def R12 : Word<12>;
}
def R13 : Word<13>;
def General : GeneralClass<[R11, R12, R13]>;

include "bpf/instructions.td"
include "connex/vector-unit.td"
include "connex/rules.td"

def GOTOX : WithDestination<0x0d, (ops R:$dst), "gotox $dst", [(jump $dst)]>;

def Host : Processor<"generic", [Version4]>;
def WordArguments : Pass<[i8, i16, i32, i64], [R1, R2, R3, R4, R5], 0> { let saveType = i64; }
def VectorArguments : Pass<[Lanes], [V0, V1, V2, V3, V4, V5, V6, V7], 1> { let namedOnly = true; }
def Standard : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [WordArguments, VectorArguments];
  let results = [Pass<[i8, i16, i32, i64], [R0, R1], 0>, Pass<[Lanes], [V0, V1, V2, V3], 1>];
  let preserved = [R6, R7, R8, R9];
  let stackSlotBytes = 8;
}

def Connex : Machine<"connex"> {
  let dataLayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128";
  let pointer = i64;
  let takesNarrowPointers = true;
  let conventions = [Standard];
  let stackPointer = R10;
  let framePointer = R9;
  let basePointer = R8;
  let scratchRegister = R11;
  let linkRegister = R13;
  let stackAlignment = 16;
  let ordersAccesses = true;
  let callReference = Callee;
  let addressSyntax = "$base $addend";
  let bank = Bank<"local store", 1, Lanes, 1024, R12>;
  let laneMask = Active;
}
