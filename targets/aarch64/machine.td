// The machine as a whole.

def AArch64 : Machine<"aarch64"> {
  let architectures = ["aarch64", "arm64"];
  let dataLayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32";
  let pointer = i64;
  let defaultProcessor = Generic;
  let conventions = allConventions # [ThroughDescriptor];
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
  let maxUnprobedBytes = 1024;

  let branchMark = BTI_C;
  let jumpMark = BTI_J;
  let tailCallRegister = X17; // Only a jump through x16 or x17 may land on `bti c`.
  let protectionProperty = 0xc0000000; // GNU_PROPERTY_AARCH64_FEATURE_1_AND
  let protectionFlags = ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];
  let signingToggleOpcode = 0x2d;
  let signingToggleDirective = ".cfi_negate_ra_state";
  let trampolineAssembly = ["ldr x15, 1f", "ldr x17, 2f", "br x17", ".word 0", "1: .xword chain", "2: .xword function"];
  let flushesTrampolines = true;

  let addressSyntax = "[$base, #$displacement]";
  let commentPrefix = "//";
  let callReference = Callee;
  let elfMachine = 183;
  let absoluteRelocations = [0, 259, 258, 257]; // R_AARCH64_ABS16, ABS32 and ABS64
  let relativeRelocations = [0, 262, 261, 260]; // R_AARCH64_PREL16, PREL32 and PREL64
  let functionAlignment = 4;
  let leastTableCases = 8; // Below that, a search runs no more than a table's seven instructions.
  let codeSymbol = "$x";
  let dataSymbol = "$d";
  // A function may have features that the assembler's command line lacks.
  let assemblyHeader = !interleave(!foreach(each, ["crc", "lse", "aes", "sha2", "fp16", "rdma", "dotprod", "rcpc"],
                                            "\t.arch_extension " # each # "\n"), "");
}

def : ReturnSigning<"a_key", PACIASP, AUTIASP>;
def : ReturnSigning<"b_key", PACIBSP, AUTIBSP> {
  let augmentation = "B";
  let directive = ".cfi_b_key_frame";
}
