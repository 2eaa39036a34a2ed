// The machine as a whole.

def RiscV : Machine<!if(is64, "riscv", "riscv32")> {
  let architectures = [!if(is64, "riscv64", "riscv32")];
  let dataLayout = !if(is64, "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128", "e-m:e-p:32:32-i64:64-n32-S128");
  let pointer = xlen;
  let defaultProcessor = Generic;
  let conventions = allConventions;
  let allowsUnalignedAccess = true;
  let alignedAccessFeatures = [AlignedAccess];
  let libraryConvertsHalves = false; // libgcc does only from version 13 on.
  let longDoubleIsQuad = true;
  let linuxCacheFlusher = "__riscv_flush_icache";

  let stackPointer = X2;
  let framePointer = X8;
  let basePointer = X9;
  let linkRegister = X1;
  let allocatesLinkRegister = true;
  let scratchRegister = X6;
  let zeroRegister = X0;
  let exceptionRegister = X10;
  let exceptionSelectorRegister = X11;
  let returnAddressDwarfNumber = 1;
  let stackAlignment = 16;
  let frameRecordOffset = !div(xlen.width, -4);
  let assemblerShortens = true;

  let callReference = Callee;
  let staticCodeIsDirect = true;
  let elfMachine = 243;
  let absoluteRelocations = [0, 0, 1, 2];        // R_RISCV_32 and 64
  let relativeRelocations = [0, 0, 57, 0];       // R_RISCV_32_PCREL
  let addingRelocations = [33, 34, 35, 36];      // R_RISCV_ADD8 to 64
  let subtractingRelocations = [37, 38, 39, 40]; // R_RISCV_SUB8 to 64
  let threadOffsetSyntax = !if(is64, ".8byte $symbol", ".4byte $symbol"); // As llc has it: llvm-mc knows no other way.
  let threadOffsetRelocation = !if(is64, 2, 1);
  let functionAlignment = 2;
  let paddingAssembly = ["nop", "c.nop"];

  let assemblyHeader = "\t.option norelax\n";
  let positionIndependentHeader = "\t.option pic\n";
  let pushOptions = ".option push";
  let popOptions = ".option pop";
}

def : LinkerRelaxation<Relax, 51, 43>; // R_RISCV_RELAX and ALIGN
def : FeatureDirective<".option relax", [Relax]>;
def : FeatureElfFlags<1, [Zca]>;
#ifndef RISCV_32
def : FeatureElfFlags<4, [DoubleAbi]>;
#endif

def : AttributeSection<".riscv.attributes", 0x70000003, "riscv", ".attribute">;
def : NumberAttribute<4, 16>; // The stack's alignment
def : TextAttribute<5, !if(is64, "rv64i2p1", "rv32i2p1")>;
// The extensions must be in this order. A part of another is left out, since older tools may not know its name.
class Extension<Feature feature, string version, list<Feature> wholes = []> : TextAttribute<5, "_" # feature.name # version, [feature]> {
  let unless = wholes;
  let directive = ".option arch, +" # feature.name;
}
def : Extension<M, "2p0">;
def : Extension<A, "2p1">;
#ifndef RISCV_32
foreach feature = [F, D] in
  def : Extension<feature, "2p2">;
#endif
def : Extension<C, "2p0">;
def : Extension<Zicond, "1p0">;
foreach feature = [Zicsr, Zifencei] in
  def : Extension<feature, "2p0">;
foreach part = [[Zmmul, M], [Zaamo, A], [Zalrsc, A], [Zca, C], [Zba], [Zbb], [Zbs]] in
  def : Extension<part[0], "1p0", !tail(part)>;
def : NumberAttribute<6, 1, [UnalignedAccess]>;

def : RefusedSetting<"module flag", "Code Model", "asks for a model other than medlow and medany"> { let idleValues = ["1", "3"]; }
def : RefusedSetting<"target option", "EnableTLSDESC", "-mtls-dialect=desc">;
