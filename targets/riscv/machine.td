// The machine as a whole.

def RiscV : Machine<!if(is64, "riscv", "riscv32")> {
  let architectures = [!if(is64, "riscv64", "riscv32")];
  let dataLayout = !if(is64, "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128", "e-m:e-p:32:32-i64:64-n32-S128");
  let pointer = xlen;
  let defaultProcessor = Generic;
  let conventions = [Standard];
  let allowsUnalignedAccess = true;
  let alignedAccessFeatures = [AlignedAccess];

  let stackPointer = X2;
  let framePointer = X8;
  let basePointer = X9;
  let linkRegister = X1;
  let scratchRegister = X6;
  let zeroRegister = X0;
  let exceptionRegister = X10;
  let exceptionSelectorRegister = X11;
  let returnAddressDwarfNumber = 1;
  let stackAlignment = 16;

  let callReference = Callee;
  let staticCodeIsDirect = true;
  let elfMachine = 243;
  let elfFlags = !if(is64, 5, 1); // Compressed code, and doubles in registers
  let absoluteRelocations = [0, 0, 1, 2]; // R_RISCV_32 and 64
  let relativeRelocations = [0, 0, 57, 0]; // R_RISCV_32_PCREL
  let functionAlignment = 4;
}

def : RefusedSetting<"module flag", "Code Model", "asks for a model other than medlow and medany"> { let idleValues = ["1", "3"]; }
def : RefusedSetting<"target option", "EnableTLSDESC", "-mtls-dialect=desc">;
