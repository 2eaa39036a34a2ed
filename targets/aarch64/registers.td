// Registers and flags.

class Numbered<string prefix, list<int> numbers> {
  list<Register> registers = !foreach(n, numbers, !cast<Register>(prefix # n));
}

// x16 is the scratch register, since a linker's veneer overwrites it anyway.
foreach n = 0...30 in
  def X#n : Register<["x" # n, "w" # n], n> {
    let reserved = !eq(n, 16);
    let reservedBy = !foreach(each, !filter(each, reservable, !eq(each, n)), !cast<Feature>("ReserveX" # each));
  }
// The number 31 is the stack pointer in some operands, and zero in the others.
let reserved = true in {
  def SP : Register<["sp", "wsp"], 31>;
  def ZR : Register<["xzr", "wzr"], 31>;
}
defvar ordinary = Numbered<"X", !listconcat(!range(8, 19), !range(8), [30], !range(19, 30))>.registers;
defvar integers = [i8, i16, i32, i64];
def General : RegisterClass<64, integers, ordinary # [SP, ZR]> { let spillTypes = [i32, i64]; }

def v8i8 : Vector<8, i8>;
def v4i16 : Vector<4, i16>;
def v2i32 : Vector<2, i32>;
def v4f16 : Vector<4, f16>;
def v8f16 : Vector<8, f16>;
def v4bf16 : Vector<4, bf16>;
def v8bf16 : Vector<8, bf16>;
def v2f32 : Vector<2, f32>;
defvar shortVectors = [v8i8, v4i16, v2i32, v4f16, v4bf16, v2f32];
defvar longVectors = [v16i8, v8i16, v4i32, v2i64, v8f16, v8bf16, v4f32, v2f64];

// The names are for 1, 2, 4, 8 and 16 bytes, and for a vector, which an arrangement follows.
foreach n = 0...31 in
  def V#n : Register<!foreach(letter, ["b", "h", "s", "d", "q", "v"], letter # n), n, !add(64, n)>;
defvar vectorName = 5;
def Simd : RegisterClass<128, [f16, bf16, f32, f64, f128] # shortVectors # longVectors,
                         Numbered<"V", !listconcat(!range(8), !range(16, 32), !range(8, 16))>.registers> {
  let spillTypes = [f32, f64, v16i8];
  let guestTypes = integers;
  let features = [FP];
  let vectorFeatures = [NEON];
}

def NF : State;
def ZF : State;
def CF : State;
def VF : State;

def IfEQ : Condition<"eq", 0, (ne ZF, 0)>;
def IfNE : Condition<"ne", 1, (eq ZF, 0)>;
def IfHS : Condition<"hs", 2, (ne CF, 0)>;
def IfLO : Condition<"lo", 3, (eq CF, 0)>;
def IfMI : Condition<"mi", 4, (ne NF, 0)>;
def IfPL : Condition<"pl", 5, (eq NF, 0)>;
def IfVS : Condition<"vs", 6, (ne VF, 0)>;
def IfVC : Condition<"vc", 7, (eq VF, 0)>;
def IfHI : Condition<"hi", 8, (ne (and CF, (xor ZF, 1)), 0)>;
def IfLS : Condition<"ls", 9, (eq (and CF, (xor ZF, 1)), 0)>;
def IfGE : Condition<"ge", 10, (eq NF, VF)>;
def IfLT : Condition<"lt", 11, (ne NF, VF)>;
def IfGT : Condition<"gt", 12, (eq (or ZF, (xor NF, VF)), 0)>;
def IfLE : Condition<"le", 13, (ne (or ZF, (xor NF, VF)), 0)>;
