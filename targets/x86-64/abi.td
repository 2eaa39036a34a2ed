// The System V ABI, and the machine as a whole.

defvar integers = [i8, i16, i32, i64];

def IntegerParameters : Pass<integers, [RDI, RSI, RDX, RCX, R8, R9], 0> { let saveType = i64; }
def FloatParameters : Pass<[f32, f64] # vectors # [f16, bf16, f128], xmmRegisters[0...7], 1> {
  let saveType = v4f32;
}

def WideParameters : Pass<wideVectors # longVectors, xmmRegisters[0...7], 1> { let namedOnly = true; }

def StackParameters : Pass<[f32, f64, f80] # wideVectors # longVectors, [], 2>;
def X87Results : Pass<[f32, f64, f80], [ST0, ST1], 2> { let promotedTo = f80; }

class SystemVLike<list<string> llvmNames> : Convention<llvmNames> {
  let parameters = [IntegerParameters, FloatParameters, WideParameters, StackParameters];
  let results = [Pass<integers, [RAX, RDX, RCX], 0>, Pass<[f32, f64, f128], [XMM0, XMM1], 1>,
                 Pass<[f16, bf16], xmmRegisters[0...2], 1>,
                 Pass<vectors # wideVectors # longVectors, xmmRegisters[0...3], 1>, X87Results];
  let widenedLanes = [f16, bf16];
  // The psABI has neither case, and llc treats each unlike its neighbours.
  let undefinedPassings = [UndefinedPassing<[f16, bf16], [X87], [SSE2]>,
                           UndefinedPassing<[Vector<64, Integer<4>>], [AVX512F]>];
  let preserved = [RBX, RBP, R12, R13, R14, R15];
  let stackSlotBytes = 8;
  let splitsIntegers = false;
  let returnsResultPointer = true;
  let vaList = [RegisterOffset<0>, RegisterOffset<1>, StackArguments, SaveArea];
  let countRegister = RAX;
  let countedRule = 1;
}

def SystemV : SystemVLike<["ccc", "fastcc", "x86_64_sysvcc"]> { let chainRegister = R10; }

let preserved = SystemV.preserved # [RSI, RDI, R8, R9, R10] in {
  def PreserveMost : SystemVLike<["preserve_mostcc"]> { let alsoSaved = [RAX, RCX, RDX]; }
  def PreserveAll : SystemVLike<["preserve_allcc"]> { let alsoSaved = [RAX, RCX, RDX] # xmmRegisters; }
  def Cold : SystemVLike<["coldcc"]> { let alsoSaved = [RCX, RDX, R11] # xmmRegisters; }
}

def PreserveNone : SystemVLike<["preserve_nonecc"]> {
  let parameters = [Pass<integers, [R12, R13, R14, R15] # IntegerParameters.registers # [R11, RAX], 0>] #
                   !tail(SystemV.parameters);
  let preserved = [RBP];
  let vaList = [];
}

def : StackGuardSlot<["linux", "kfreebsd", "hurd"], 0x28>;
def : StackGuardSlot<["fuchsia"], 0x10>;

def X86_64 : Machine<"x86-64"> {
  let architectures = ["x86_64", "amd64"];
  let dataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";
  let pointer = i64;
  let defaultProcessor = Baseline;
  let conventions = [SystemV, PreserveMost, PreserveAll, Cold, PreserveNone];
  let allowsUnalignedAccess = true;
  let ordersAccesses = true;

  let stackPointer = RSP;
  let framePointer = RBP;
  let basePointer = R15; // Some instructions need RBX.
  let exceptionRegister = RAX;
  let exceptionSelectorRegister = RDX;
  let returnAddressDwarfNumber = 16;
  let stackAlignment = 16;
  let redZoneBytes = 128;
  let branchMark = ENDBR64;
  let untrackedCall = CALLuntracked;
  let untrackedJump = JMPuntracked;
  let protectionProperty = 0xc0000002; // GNU_PROPERTY_X86_FEATURE_1_AND
  let trampolineAssembly = ["movabsq $function, %r11", "movabsq $chain, %r10", "rex.w jmpq *%r11"];

  let cleanRegisters = VZEROUPPER;
  let cleanBytes = 16;

  let hooks = "x86-64";
  let addressSyntax = "$displacement($base,$index,$scale)";
  let callReference = PltEntry;
  let elfMachine = 62;
  let absoluteRelocations = [14, 12, 10, 1]; // R_X86_64_8, 16, 32 and 64
  let relativeRelocations = [15, 13, 2, 24]; // R_X86_64_PC8, PC16, PC32 and PC64
  let unrelaxedRelocations = [41, 9, 42, 9]; // R_X86_64_GOTPCRELX and REX_GOTPCRELX, and GOTPCREL
  let threadOffsetSyntax = ".8byte $symbol@DTPOFF";
  let threadOffsetRelocation = 17; // R_X86_64_DTPOFF64
  let functionAlignment = 16;
  let loopAlignment = 16;
  let arrayAlignment = 64;
}
