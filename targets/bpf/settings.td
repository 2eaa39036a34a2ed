// What LLVM's features, processors and options for BPF mean to Pleat, beside those that are described.

def : RefusedSetting<"processor", "probe", "would make the output depend on the running kernel">;
def : HarmlessSetting<"target feature", "allows-misaligned-mem-access, dummy, dwarfris",
                      "permit faster code, or choose a form for debug information">;
def : HarmlessSetting<"function attribute", "bpf_fastcall", "permits keeping more registers across a call">;
def : RefusedSetting<"variable attribute", "btf_ama, btf_type_id", "ask for CO-RE's relocations">;

def : HarmlessSetting<"-mllvm option", "bpf-*, gotol-abs-low-bound", "tune LLVM's own passes">;
def : HarmlessSetting<"-mllvm option", "bpf-stack-size", "moves the limit of LLVM's check of frames; Pleat's stays at 512 bytes">;
def : HarmlessSetting<"-mllvm option", "disable-gotox, disable-load-acq-store-rel", "forbid instructions that Pleat does not choose">;
def : RefusedSetting<"-mllvm option", [{disable-bswap, disable-gotol, disable-ldsx, disable-movsx, disable-sdiv-smod,
    disable-storeimm}], "forbid a part of version 4; choose version 3">;
