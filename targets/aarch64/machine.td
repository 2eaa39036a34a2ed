// The machine as a whole.

def AArch64 : Machine<"aarch64"> {
  let architectures = ["aarch64", "arm64"];
  let dataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32";
  let pointer = i64;
  let defaultProcessor = Generic;
  let conventions = allConventions;
  let allowsUnalignedAccess = true;
  let alignedAccessFeatures = [StrictAlign];
  let longDoubleIsQuad = true;

  let stackPointer = SP;
  let framePointer = X29;
  let basePointer = X19;
  let linkRegister = X30;
  let allocatesLinkRegister = true;
  let scratchRegister = X16;
  let zeroRegister = ZR;
  let exceptionRegister = X0;
  let exceptionSelectorRegister = X1;
  let returnAddressDwarfNumber = 30;
  let stackAlignment = 16;
  let frameRecordOffset = 0;

  let addressSyntax = "[$base, #$displacement]";
  let commentPrefix = "//";
  let callReference = Callee;
  let elfMachine = 183;
  let absoluteRelocations = [0, 259, 258, 257]; // R_AARCH64_ABS16, ABS32 and ABS64
  let relativeRelocations = [0, 262, 261, 260]; // R_AARCH64_PREL16, PREL32 and PREL64
  let functionAlignment = 4;
}
