// What LLVM's features, processors and options for AArch64 mean to Pleat, beside those that features.td describes.

class Implying<string names, list<Feature> features>
    : HonouredSetting<"target feature", names, "include extensions that Pleat knows"> { let implies = features; }
class Unwanted<string names, string why> : RefusedSetting<"target feature", names, why> { let idleValues = ["-"]; }

def : HarmlessSetting<"target feature", [{CONTEXTIDREL2, altnzcv, am*, brbe, bti*, cc*, chk, clrbhb, cmh, cmpbr, cpa, cssc, dit, ecv,
    el*, ete, fgt, flagm, fpac, gc*, hbc, hcx, ite, lor, ls*, mec, mops*, mpam*, mte*, nmi, nv, occmo, pa*, pcdphint, perfmon, poe2,
    pops, predres, prfm-slc-target, ra*, rme, sb, sel2, spe*, ssbs, sve-b16b16, sve-aes2, sve-bfscale, sve-bitperm, tev, the, tlb*,
    tr*, uaops, v8a, vh, wfxt, xs}], "permit instructions that Pleat does not choose">;
def : HarmlessSetting<"target feature", [{a*, balance-fp-ops, c1-*, carmel, cmp-bcc-fusion, cortex-*, disable-*, enable-*, exynos*,
    falkor, fmv, force-32bit-jump-tables, fu*, kryo, ldp-*, max-*, neoverse*, no-*, olympus, predictable-select-expensive, saphira,
    slow-*, store-pair-suppress, stp-*, thunderx*, tsv110, use-*, zc*}], "permit faster or smaller code">;
def : Implying<"v8.1a, v8.2a", armv81>;
def : Implying<"v8.3a", armv83>;
def : Implying<"v8.*, v9*", armv84>;
def : Implying<"v9.7a", armv84 # [FullFP16]>;
def : Implying<"v8r", [CRC, LSE, RCPC]>;
def : Implying<"all, oryon-1", crypto # armv84 # [FullFP16]>;
def : Implying<"crypto", crypto>;
def : Implying<"sve-aes", [AES]>;
def : Implying<"sha3, sve-sha3", [SHA2]>;
def : Implying<"d128, lse128", [LSE]>;
def : Implying<"rcpc*", [RCPC]>;
def : Implying<"fprcvt, fptoint, jsconv, lsfe", [FP]>;
def : Implying<"bf16, complxnum, f8*, faminmax, fp8*, i8mm, lut, sm4, sve-sm4", [NEON]>;
def : Implying<"f32mm, f64mm, sve*", [FullFP16]>;
def : Implying<"f16*, fp16fml, sme*, ssve*, sve2-sm4", [FullFP16, NEON]>;
def : Implying<"ssve-aes, sve2-aes", [FullFP16, AES]>;
def : Implying<"sve2-sha3", [FullFP16, SHA2]>;
def : Unwanted<"call-saved-*, tpidr*", "ask for another ABI">;
def : Unwanted<"execute-only, harden-sls-*, tagged-globals", "ask for hardening that Pleat lacks">;
def : Unwanted<"fix-cortex-a53-835769", "asks to avoid a processor's fault; the linker's flag of that name does so too">;

def : HonouredSetting<"function attribute", "branch-target-enforcement, sign-return-address, sign-return-address-key",
                      "mark where indirect branches may land, and sign return addresses">;
def : HarmlessSetting<"function attribute", "guarded-control-stack", "needs only that each return matches a call">;
def : HonouredSetting<"module flag", "branch-target-enforcement, sign-return-address*, guarded-control-stack",
                      "go into the object's note of its properties">;
def : RefusedSetting<"module flag", "stack-protector-guard", "names a guard that is no variable"> { let idleValues = ["global"]; }
let idleValues = ["0", "false"] in {
  def : RefusedSetting<"function attribute", "aarch64-jump-table-hardening, branch-protection-pauth-lr, ptrauth-*, sanitize_memtag",
                       "ask for hardening that Pleat lacks">;
  def : RefusedSetting<"module flag", "aarch64-elf-pauthabi-*, branch-protection-pauth-lr, cf-protection-*, ptrauth-*",
                       "ask for hardening that Pleat lacks">;
}
def : RefusedSetting<"function attribute", [{aarch64_pstate_sm_body, aarch64_pstate_sm_compatible, aarch64_pstate_sm_enabled,
    aarch64_expanded_pstate_za, aarch64_in_za, aarch64_inout_za, aarch64_new_za, aarch64_out_za, aarch64_preserves_za,
    aarch64_za_state_agnostic, aarch64_in_zt0, aarch64_inout_zt0, aarch64_new_zt0, aarch64_out_zt0, aarch64_preserves_zt0}],
    "manage the state of the matrix extension"> { let atCalls = true; }
def : HarmlessSetting<"function attribute", "aarch64_zt0_undef, fmv-features, guard_nocf", "concern the optimizer, or Windows">;
def : HarmlessSetting<"metadata", "arm64ec_*, falkor.strided.access", "concern Windows, or tune for one processor">;
def : RefusedSetting<"system", "fuchsia", "keeps the stack protector's guard below the thread pointer">;
def : RefusedSetting<"environment", "android, ohos, pauthtest", "reserve x18, or sign pointers">;
def : HarmlessSetting<"-mllvm option", [{aarch64*, arm64ec-*, call-penalty-*, dmb-*, enable-aarch64-*, enable-falkor-*,
    enable-fixedwidth-*, enable-scalable-*, frame-helper-*, homogeneous-*, inline-call-penalty-*, load, neon-*, stack-tagging-*,
    sve-*}], "tune LLVM's own passes, or count only under a setting that is refused">;
def : RefusedSetting<"-mllvm option", "reserve-regs-for-regalloc", "is for LLVM's own tests; use -ffixed-x18 and its like">;
