// What LLVM's features, processors and options for MIPS mean to Pleat, beside those that registers.td describes.

def : RefusedSetting<"processor", "mips1, mips2, mips3, mips4, mips5, mips32*, mips64, mips64r2, mips64r3, mips64r5, octeon*, p5600",
                     "are other releases, whose encodings differ">;

def : RefusedSetting<"target feature", [{mips1, mips2, mips3, mips3_32, mips3_32r2, mips4, mips4_32, mips4_32r2, mips5,
    mips5_32r2, mips32, mips32r2, mips32r3, mips32r5, mips32r6, mips64, mips64r2, mips64r3, mips64r5, mips64r6, abs2008,
    nan2008, fp64, gp64}], "are part of Release 6"> {
  let idleValues = ["+"];
}
let idleValues = ["-"] in {
  def : RefusedSetting<"target feature", "single-float, soft-float, fpxx, nooddspreg, noabicalls", "ask for another ABI">;
  def : RefusedSetting<"target feature", "micromips, mips16, cnmips, cnmipsp, p5600", "ask for other encodings">;
  def : RefusedSetting<"target feature", "use-indirect-jump-hazard", "asks for hardening that Pleat lacks">;
}
def : HarmlessSetting<"target feature", "crc, dsp, dspr2, dspr3, eva, ginv, mips3d, mt, vfpu, virt, ptr64, sym32",
                      "permit instructions that Pleat does not choose">;
def : HarmlessSetting<"target feature", "long-calls, nomadd4, use-compact-branches, use-tcc-in-div", "ask for what Pleat does anyway">;
def : HarmlessSetting<"target feature", "xgot", "permits a larger table of addresses; the linker reports one that overflows">;
def : HonouredSetting<"target feature", "i6400, i6500", "have MSA"> { let implies = [MSA]; }

def : RefusedSetting<"function attribute", "micromips, mips16", "ask for other encodings">;
def : HarmlessSetting<"function attribute", "long-call, short-call, nomicromips, nomips16, mips16_fp_stub, __Mips16RetHelper, saveS2",
                      "ask for what Pleat does anyway, or concern MIPS16">;

def : HarmlessSetting<"-mllvm option", [{mips*, mgpopt, membedded-data, mextern-sdata, mlocal-sdata, mfix4300, mno-ldc1-sdc1,
    skip-mips-long-branch}], "tune LLVM's own passes, or concern other releases and ABIs">;
def : HarmlessSetting<"-mllvm option", "mno-check-zero-division", "permits leaving out a trap, which stays">;
def : RefusedSetting<"-mllvm option", "mips-os16, mips-mixed-16-32", "ask for other encodings">;
