// The n64 ABI, and the machine as a whole.

// Argument n goes in the nth integer register or the nth floating-point one. Variadic floats go as integers.
def IntegerParameters : Pass<integers # [f32, f64, f128], Numbered<"R", !range(4, 12)>.registers, 0> {
  let carrier = i64;
  let saveType = i64;
}
let namedOnly = true in {
  def SingleParameters : Pass<[f32], Numbered<"F", !range(12, 20)>.registers, 0>;
  def DoubleParameters : Pass<[f64, f128], SingleParameters.registers, 0> { let carrier = f64; }
}
// For returning a structure that holds just one long double.
def WrappedQuadResult : Pass<[f64], [F0, F1], 1> { let markedOnly = true; }

def N64 : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [SingleParameters, DoubleParameters, IntegerParameters];
  let results = [Pass<[i8, i16, i32], [R2, R3, R4, R5], 0>, Pass<[i64], [R2, R3], 0>, WrappedQuadResult,
                 Pass<[f32, f64], [F0, F2], 1>];
  let packsVectors = true;
  let undefinedPassings = [UndefinedPassing<[bf16]>];
  let preserved = Numbered<"R", !range(16, 24) # [28, 30]>.registers # Numbered<"F", !range(24, 32)>.registers;
  let preservedBytes = 8;
  let calleeRegister = R25;
  let stackSlotBytes = 8;
  let extendedBits = 64;
  let splitsMemoryArguments = true;
  let returnsResultPointer = true;
}

// The bytes say, in order: format version 0; MIPS64 Release 6; 64-bit general registers; the width of the
// floating-point registers; doubles in hardware; the extensions; odd-numbered registers may hold singles.
class AbiFlags<int coprocessorWidth, int extensions>
    : FixedSection<".MIPS.abiflags", 0x7000002a, 2, 8,
                   [0, 0, 64, 6, 2, coprocessorWidth, 0, 1, 0, 0, 0, 0, 0, extensions, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0]>;
def : AbiFlags<2, 0>;
def : AbiFlags<3, 2> { let neededFeatures = [MSA]; }

def Mips64 : Machine<"mips64"> {
  let architectures = ["mipsisa64r6el", "mips64r6el", "mips64el"];
  let sharedArchitectures = ["mips64el"]; // By default that is Release 2, whose encodings differ.
  let dataLayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128";
  let pointer = i64;
  let defaultProcessor = Release6;
  let conventions = [N64];
  let allowsUnalignedAccess = true;
  let alignedAccessFeatures = [StrictAlignment];
  let libraryConvertsHalves = false;
  let longDoubleIsQuad = true;
  let assemblesRelativeUnwinding = false;

  let stackPointer = R29;
  let framePointer = R30;
  let basePointer = R23;
  let linkRegister = R31;
  let scratchRegister = R1;
  let zeroRegister = R0;
  let exceptionRegister = R4;
  let exceptionSelectorRegister = R5;
  let stackAlignment = 16;

  let assemblyHeader = "\t.abicalls\n\t.nan 2008\n\t.set noreorder\n\t.set noat\n\t.set msa\n";
  let callReference = Callee;
  let elfMachine = 8;
  let elfFlags = 0xa0000407; // MIPS64r6, NaN 2008, calls through the GOT, position-independent, no reordering
  let hasCompoundRelocations = true;
  let absoluteRelocations = [0, 0, 2, 18];       // R_MIPS_32 and 64
  let relativeRelocations = [0, 0, 248, 0x12f8]; // R_MIPS_PC32, alone and with R_MIPS_64
  let threadOffsetSyntax = ".dtpreldword $symbol";
  let threadOffsetRelocation = 41; // R_MIPS_TLS_DTPREL64
  let threadOffsetBias = 0x8000;
  let functionAlignment = 4;
  let loopAlignment = 4;
}
