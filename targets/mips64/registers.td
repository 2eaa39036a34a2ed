// Features and registers.

def MSA : Feature<"msa">;
def StrictAlignment : Feature<"strict-align">;
def Release6 : Processor<"mips64r6", []>;
def : Processor<"i6400", [MSA]>;
def : Processor<"i6500", [MSA]>;

foreach n = 0...31 in {
  def R#n : Register<["$" # !cond(!eq(n, 0): "zero", !eq(n, 28): "gp", !eq(n, 29): "sp", !eq(n, 30): "fp",
                                  !eq(n, 31): "ra", true: !cast<string>(n))], n> {
    // $1 is the scratch register, and the kernel may overwrite $26 and $27 at any time.
    let reserved = !or(!le(n, 1), !eq(n, 26), !eq(n, 27), !eq(n, 29), !eq(n, 31));
  }
  // A floating-point register is the low half of a vector register.
  def F#n : Register<["$f" # n, "$w" # n], n, !add(32, n)>;
}

// FCSR and MSACSR are each described as two states: the control bits and the exception flags. The bits that give the
// cause of the latest exception are in neither.
class Unit<State control, State status> : FloatUnit<control, status> {
  let roundingShift = 0;
  let roundingCodes = [1, 0, 2, 3];
  let flagBits = [6, 5, 4, 3, 2];
}
foreach unit = ["Fpu", "Msa"] in {
  def unit # Control : State<i32> { let usual = 0; }
  def unit # Status : State<i32>;
}
def FCSR : Unit<FpuControl, FpuStatus>;
def MSACSR : Unit<MsaControl, MsaStatus> { let isStandard = false; }

class Numbered<string prefix, list<int> numbers> {
  list<Register> registers = !foreach(n, numbers, !cast<Register>(prefix # n));
}

defvar integers = [i8, i16, i32, i64];
// A 32-bit instruction is unpredictable unless its inputs are sign-extended to 64 bits.
def General : RegisterClass<64, integers,
                            Numbered<"R", [2, 3, 12, 13, 14, 15, 24, 25] # !range(11, 3, -1) # [0, 1, 26, 27, 29, 31]
                                          # !range(16, 24) # [28, 30]>.registers> {
  let spillTypes = [i64];
  let signExtendedTypes = [i32];
}

defvar vectors = [v16i8, v8i16, v4i32, v2i64, v4f32, v2f64];
def Floating : RegisterClass<128, [f32, f64] # vectors, Numbered<"F", !range(32)>.registers> {
  let spillTypes = [f32, f64, v2i64];
  let vectorFeatures = [MSA];
}
