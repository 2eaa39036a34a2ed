// What LLVM's features, processors and options for RISC-V mean to Pleat, beside those that registers.td describes.

def : HarmlessSetting<"target feature", "32bit, 64bit, i", "follow from the triple">;
