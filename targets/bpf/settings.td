// What LLVM's features, processors and options for BPF mean to Pleat, beside those that are described.

def : RefusedSetting<"processor", "probe", "would make the output depend on the running kernel">;
def : HarmlessSetting<"target feature", "allows-misaligned-mem-access, dummy, dwarfris",
                      "permit faster code, or choose a form for debug information">;
def : HarmlessSetting<"function attribute", "bpf_fastcall", "permits keeping more registers across a call">;
def : RefusedSetting<"variable attribute", "btf_ama, btf_type_id", "ask for CO-RE's relocations">;

def : HarmlessSetting<"-mllvm option", "bpf-*, gotol-abs-low-bound", "tune LLVM's own passes">;
def : RefusedSetting<"-mllvm option", [{disable-bswap, disable-gotol, disable-ldsx, disable-movsx, disable-sdiv-smod,
    disable-storeimm}], "forbid a part of version 4; choose version 3">;
