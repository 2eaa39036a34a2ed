// Little-endian eBPF, as the Linux kernel runs it.
include "registers.td"

def General : GeneralClass<[]>;

include "instructions.td"
include "settings.td"

def : Processor<"v1", []>;
def : Processor<"v2", [MoreJumps]>;
def Version3 : Processor<"v3", [NarrowJumps, NarrowArithmetic]>;
def : Processor<"v4", [Version4, NarrowArithmetic]>;

def Standard : Convention<["ccc", "fastcc"]> {
  let parameters = [Pass<[i8, i16, i32, i64], [R1, R2, R3, R4, R5], 0>];
  let results = [Pass<[i8, i16, i32, i64], [R0], 0>];
  let preserved = [R6, R7, R8, R9];
  let stackSlotBytes = 8;
}

def Bpf : Machine<"bpf"> {
  let architectures = ["bpfel"];
  let dataLayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128";
  let pointer = i64;
  let defaultProcessor = Version3;
  let conventions = [Standard];
  let stackPointer = R10;
  let framePointer = R10;
  let stackAlignment = 8;
  let windowBytes = 512;
  let hasLibrary = false;
  let ordersAccesses = true;
  let callReference = Callee;
  let addressSyntax = "$base $addend";
  let elfMachine = 247;
  let absoluteRelocations = [0, 0, 3, 2];
  let addendFields = [AddendField<1, 4, 4>, AddendField<2, 0, 8>, AddendField<3, 0, 4>, AddendField<10, 4, 4, 8>];
  let functionAlignment = 8;
}
