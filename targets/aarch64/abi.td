// The calling conventions.

class InGeneral : Pass<integers, Numbered<"X", !range(8)>.registers, 0> { let saveType = i64; }
class InSimd : Pass<Simd.types, Numbered<"V", !range(8)>.registers, 1>;

def Standard : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [InGeneral<>, InSimd<>];
  let results = [InGeneral<>, InSimd<>];
  let preserved = Numbered<"X", !range(19, 30)>.registers # Numbered<"V", !range(8, 16)>.registers;
  let preservedBytes = 8;
  let resultPointerRegister = X8;
  let chainRegister = X15;
  let stackSlotBytes = 8;
  let splitsIntegers = false;
  let alignsPairs = true;
  let keepsArraysWhole = true;
  let vaList = [];
}
defvar allConventions = [Standard];
