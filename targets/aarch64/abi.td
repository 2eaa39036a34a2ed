// The calling conventions: AAPCS64, and those that differ from it only in what they preserve.

defvar generalArguments = Numbered<"X", !range(8)>.registers;
// No C compiler makes an array of narrower integers, and llc passes one element by element.
def InWords : Pass<[i8, i16, i32], generalArguments, 0> { let splitsArrays = true; }
def InGeneral : Pass<[i64], generalArguments, 0> { let saveType = i64; }
def InSimd : Pass<Simd.types, Numbered<"V", !range(8)>.registers, 1> { let saveType = f128; }
// Without NEON, Pleat has no type that fills a vector register.
def VectorsWithoutNeon : UndefinedPassing<[i1, f16, bf16, f32, f64] # integers, [], [NEON]> { let sparesScalars = true; }

class Aapcs<list<string> llvmNames, list<int> keptGeneral, list<int> keptVectors> : Convention<llvmNames> {
  let parameters = [InWords, InGeneral, InSimd];
  let results = parameters;
  let preserved = Numbered<"X", keptGeneral # !range(19, 30)>.registers # Numbered<"V", keptVectors>.registers;
  let resultPointerRegister = X8;
  let chainRegister = X15;
  let stackSlotBytes = 8;
  let alignsPairs = true;
  let alignsAllWords = true;
  let keepsArraysWhole = true;
  let extendsBooleans = true;
  let promotesLanes = true;
  let widenedLanes = [i8, i16, i32, i64, f32];
  let vaList = [StackArguments, SavedRegistersEnd<1>, SavedRegistersEnd<2>, OffsetFromSavedEnd<1>, OffsetFromSavedEnd<2>];
  let undefinedPassings = [VectorsWithoutNeon];
}
let preservedBytes = 8 in {
  def Standard : Aapcs<["ccc", "fastcc", "coldcc"], [], !range(8, 16)>;
  def PreserveMost : Aapcs<["preserve_mostcc"], !range(9, 16), !range(8, 16)> { let chainRegister = ?; }
}
def PreserveAll : Aapcs<["preserve_allcc"], !range(9, 16), !range(8, 32)> {
  let features = [NEON];
  let chainRegister = ?;
}
// The mark keeps the dynamic linker from binding such a function lazily, which would overwrite its vectors.
def VectorPcs : Aapcs<["aarch64_vector_pcs"], [], !range(8, 24)> {
  let features = [NEON];
  let symbolFlags = 0x80; // STO_AARCH64_VARIANT_PCS
  let symbolDirective = ".variant_pcs";
}
defvar allConventions = [Standard, PreserveMost, PreserveAll, VectorPcs];
