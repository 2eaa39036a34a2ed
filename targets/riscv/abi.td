// The calling conventions: LP64D, or ILP32.

def IntegerParameters : Pass<integers # [f32, f64], Numbered<"X", !range(10, 18)>.registers, 0> {
  let carrier = xlen;
  let saveType = xlen;
}
def IntegerResults : Pass<integers, [X10, X11], 0>;

#ifdef RISCV_32
def Standard : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [IntegerParameters];
  let results = [IntegerResults];
  let preserved = Numbered<"X", savedNumbers>.registers;
  let stackSlotBytes = 4;
}
#else
def FloatParameters : Pass<[f32, f64], Numbered<"F", !range(10, 18)>.registers, 1> { let namedOnly = true; }
def Standard : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [FloatParameters, IntegerParameters];
  let results = [IntegerResults, Pass<[f32, f64], [F10, F11], 1>];
  let preserved = Numbered<"X", savedNumbers>.registers # Numbered<"F", savedNumbers>.registers;
  let stackSlotBytes = 8;
  let extendedBits = 64;
  let vaList = [VaListField<"NextArgument", 1>];
}
#endif
