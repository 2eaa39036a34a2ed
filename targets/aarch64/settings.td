// What LLVM's features, processors and options for AArch64 mean to Pleat, beside those that features.td describes.

def : HarmlessSetting<"target feature", "v8a, outline-atomics, fmv", "permit faster or smaller code">;
