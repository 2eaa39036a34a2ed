// What LLVM's features, processors and options for RISC-V mean to Pleat, beside those that registers.td describes.

multiclass Processors<list<string> all, list<Feature> features> {
  foreach name = all in
    def : Processor<name, features>;
}
class Implying<string names, list<Feature> features>
    : HonouredSetting<"target feature", names, "include extensions that Pleat knows"> { let implies = features; }
class Unwanted<string names, string why> : RefusedSetting<"target feature", names, why> { let idleValues = ["-"]; }

def : HarmlessSetting<"target feature", "i, h, 32bit, 64bit, s*, x*, z*, experimental*", "permit instructions that Pleat does not choose">;
def : HarmlessSetting<"target feature", [{add*, andes45, auipc-*, bfext-fusion, conditional-cmv-fusion, disable-*, dlen-factor-2,
    enable-*, ld-add-fusion, log-vrgather, lui-*, mips-p8700, no-*, optimized-*, permissive-zalrsc, predictable-select-expensive,
    prefer-*, unaligned-vector-mem, use-postra-scheduler, ventana-veyron, vl-dependent-latency, vxrm-pipeline-flush, rvi20*}],
    "permit faster or smaller code">;
def : HarmlessSetting<"target feature", "reserve-x2, reserve-x3, reserve-x4", "are never allocated">;
def : Unwanted<"e, forced-atomics, " # !if(is64, "32bit", "64bit"), "ask for another ABI">;
def : Unwanted<"experimental-zicfilp, tagged-globals", "ask for hardening that Pleat lacks">;
def : Unwanted<"exact-asm", "forbids compressed instructions and relaxation">;
def : Implying<"zabha, zacas", [Zaamo]>;
def : Implying<"zcb, zce, zclsd, zcmop, zcmp, zcmt", [Zca]>;
def : Implying<"zdinx, zhinx, zhinxmin", [Zfinx]>;
def : Implying<"zve64x, zvb*, zvk*", [Zve32x]>;

#ifdef RISCV_32
def : Unwanted<"f, d, q, v, zcd, zcf, zfa, zfh, zfhmin, zfbfmin, zve32f, zve64f, zve64d, zvf*", "need floating-point registers">;
def : Implying<"experimental-rvm23u32", [M, Zca, Zba, Zbb, Zbs, Zicond]>;
def : RefusedSetting<"processor", [{andes-a25, andes-a45, andes-n45, sifive-e24, sifive-e34, sifive-e76, syntacore-scr4-rv32,
    syntacore-scr5-rv32}], "have floating-point registers">;
defm : Processors<["rocket", "rocket-rv32"], []>;
defm : Processors<["syntacore-scr1-base"], [C]>;
defm : Processors<["sifive-e20", "syntacore-scr1-max", "syntacore-scr3-rv32"], [M, C]>;
defm : Processors<["sifive-e21", "sifive-e31"], [M, A, C]>;
defm : Processors<["rp2350-hazard3"], [M, A, C, Zba, Zbb, Zbs]>;
#else
defvar gc = [M, A, D, C];
defvar gcb = gc # [Zba, Zbb, Zbs];
def : Implying<"zfa", [F]>;
def : Implying<"q", [D]>;
def : Implying<"zfh", [Zfhmin]>;
def : Implying<"zve32f, zve64f, zvf*", [F, Zve32x]>;
def : Implying<"v, zve64d", [D, Zve32x]>;
def : Implying<"rva20*", gc>;
def : Implying<"rva22*", gcb # [Zfhmin]>;
def : Implying<"rvb23*", gcb # [Zicond]>;
def : Implying<"rva23*", gcb # [Zfhmin, Zicond, Zve32x]>;
def : RefusedSetting<"processor", "sifive-x390", "has landing pads, which Pleat lacks">;
defm : Processors<["rocket", "rocket-rv64"], []>;
defm : Processors<["sifive-s21", "sifive-s51", "syntacore-scr3-rv64"], [M, A, C]>;
defm : Processors<["andes-ax25", "andes-ax45", "andes-nx45", "sifive-s54", "sifive-s76", "sifive-u54", "sifive-u74",
                   "syntacore-scr4-rv64", "syntacore-scr5-rv64"], gc>;
defm : Processors<["andes-ax45mpv"], gc # [Zve32x]>;
defm : Processors<["mips-p8700", "sifive-p550"], gc # [Zba, Zbb]>;
defm : Processors<["sifive-x280"], gc # [Zba, Zbb, Zve32x]>;
defm : Processors<["veyron-v1", "xiangshan-nanhu"], gcb>;
defm : Processors<["syntacore-scr7"], gcb # [Zve32x]>;
defm : Processors<["xiangshan-kunminghu"], gcb # [Zicond, Zve32x]>;
defm : Processors<["sifive-p450"], gcb # [UnalignedAccess, Zfhmin]>;
defm : Processors<["sifive-p470", "sifive-p670"], gcb # [UnalignedAccess, Zve32x]>;
defm : Processors<["sifive-p870", "spacemit-x60", "tt-ascalon-d8"], gcb # [UnalignedAccess, Zicond, Zve32x]>;
#endif

def : RefusedSetting<"function attribute", "hw-shadow-stack", "asks for hardening that Pleat lacks">;
def : RefusedSetting<"module flag", "cf-protection-branch, cf-protection-return", "ask for hardening that Pleat lacks"> {
  let idleValues = ["0"];
}
def : HonouredSetting<"module flag", "target-abi", "chooses the calling convention">;
def : HarmlessSetting<"module flag", "riscv-isa", "repeats what each function says for itself">;
def : HarmlessSetting<"module flag", "SmallDataLimit", "permits faster or smaller code">;
def : HarmlessSetting<"metadata", "riscv-nontemporal-domain", "refines a hint">;
def : RefusedSetting<"system", "fuchsia", "keeps the stack protector's guard below the thread pointer">;
def : RefusedSetting<"environment", "android", "keeps the stack protector's guard below the thread pointer">;
def : HarmlessSetting<"-mllvm option", "riscv*, use-riscv-*, reassoc-shl-addi-add", "tune LLVM's own passes, or its spelling of assembly">;
