// What LLVM's features, processors and options for x86-64 mean to Pleat, beside those that features.td describes.

def : RefusedSetting<"processor", "*", "all but those of `-mcpu=help`: they lack 64-bit mode, or LLVM 22 does not know them">;

// Pleat selects no instruction of these sets, but turning one on also turns on the described features that it implies.
class UnusedSets<string names, list<Feature> features = []>
    : HarmlessSetting<"target feature", names, "permit instructions that Pleat does not choose"> {
  let implies = features;
}
def : UnusedSets<[{amx-bf16, amx-complex, amx-fp16, amx-fp8, amx-int8, amx-movrs, amx-tf32, amx-tile, amx-avx512, ccmp, cf,
    cldemote, clflushopt, clwb, clzero, cmpccxadd, egpr, enqcmd, evex512, fsgsbase, fxsr, hreset, inline-asm-use-gpr32, invpcid,
    lwp, mmx, movdir64b, movdiri, movrs, mwaitx, ndd, nf, pconfig, pku, ppx, prefetchi, prfchw, ptwrite, push2pop2, raoint,
    rdpid, rdpru, rdrnd, rdseed, rtm, sahf, serialize, sgx, shstk, sse-unaligned-mem, tbm, tsxldtrk, uintr, usermsr, waitpkg,
    wbnoinvd, xsave, xsavec, xsaveopt, xsaves, zu}]>;
def : UnusedSets<"kl, widekl", [SSE2]>;
def : UnusedSets<"sm3", [AVX]>;
def : UnusedSets<"fma4, xop", [AVX, SSE4A]>;
def : UnusedSets<"avxifma, avxneconvert, avxvnniint16, avxvnniint8, sha512, sm4", [AVX2]>;
def : UnusedSets<"avx512vp2intersect", [AVX512F]>;
def : UnusedSets<"avx512bf16, avx512bitalg, avx512fp16", [AVX512BW]>;
def : UnusedSets<"avx10.1, avx10.1-512, avx10.2, avx10.2-512", avx10>;

def : HarmlessSetting<"target feature", "cmov, nopl", "are part of 64-bit mode, where `llc` too uses them regardless">;
def : HarmlessSetting<"target feature", [{allow-light-256-bit, branch-hint, branchfusion, ermsb, false-deps-*, fast-*,
    faster-shift-than-shuffle, fsrm, idivl-to-divb, idivq-to-divl, lea-sp, lea-uses-ag, macrofusion, no-bypass-delay*,
    pad-short-functions, prefer-legacy-setcc, prefer-mask-registers, prefer-movmsk-over-vtest, prefer-no-gather,
    prefer-no-scatter, sbb-dep-breaking, slow-*, tuning-fast-imm-vector-shift, use-glm-div-sqrt-costs, use-slm-arith-costs,
    vzeroupper}], "only tune">;
def : HonouredSetting<"target feature", "prefer-128-bit", "keeps vectors below 512 bits"> { let implies = [Prefer256]; }
let idleValues = ["-"] in {
  def : RefusedSetting<"target feature", "retpoline*, lvi-*, seses, harden-sls-*, tagged-globals",
                       "ask for hardening that Pleat lacks">;
  def : RefusedSetting<"target feature", "16bit-mode, 32bit-mode, x32", "ask for another mode">;
}
def : RefusedSetting<"target feature", "64bit, 64bit-mode", "is the only mode"> { let idleValues = ["+"]; }

def : HonouredSetting<"function attribute", "indirect-tls-seg-refs", "only offset 0 of the segment is ever read">;

def : HonouredSetting<"-mllvm option", "x86-asm-syntax", "is the syntax of assembly at file scope">;
def : HarmlessSetting<"-mllvm option", [{x86*, branch-hint-probability-threshold, enable-branch-hint, enable-x86-scalar-amx,
    mark-data-regions, mul-constant-optimization, no-x86-call-frame-opt, partial-reg-update-clearance,
    remat-pic-stub-load, undef-reg-clearance}], "tune LLVM's own passes, and so change only speed and size">;
def : HarmlessSetting<"-mllvm option", "x86-lvi-load-*, x86-seses-*, x86-slh-*", "count only under a setting that is refused">;
def : RefusedSetting<"-mllvm option", [{x86-speculative-load-hardening, x86-seses-enable-without-lvi-cfi,
    x86-indirect-branch-tracking, x86-experimental-lvi-inline-asm-hardening}], "ask for hardening that Pleat lacks">;
