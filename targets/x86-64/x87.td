// The x87 unit, for long double. Every instruction here pops its inputs and pushes its result. Arithmetic
// assumes the default precision.

def Top : FixedRegister<ST0, RegisterOperand<FloatStack, f80>>;
def Second : FixedRegister<ST1, RegisterOperand<FloatStack, f80>>;

class X87Memory<string mnemonic, dag operandList, dag statement, int opcode, int digit, string memory>
    : X86<operandList, mnemonic # " $" # memory, [statement], [opcode], Digit<digit, memory>> {
  let features = [X87];
  let floatUnit = X87Unit;
  let cycles = 3;
}
class X87Load<string mnemonic, Type type, dag statement, int opcode, int digit>
    : X87Memory<mnemonic, (ops Top:$dst, Mem<type>:$src), statement, opcode, digit, "src">;
class X87Store<string mnemonic, Type type, dag statement, int opcode, int digit>
    : X87Memory<mnemonic, (ops Mem<type>:$dst, Top:$src), statement, opcode, digit, "dst">;

def FLD32 : X87Load<"flds", f32, (set $dst, (fpext f80, $src)), 0xd9, 0>;
def FLD64 : X87Load<"fldl", f64, (set $dst, (fpext f80, $src)), 0xdd, 0>;
def FLD80 : X87Load<"fldt", f80, (set $dst, $src), 0xdb, 5>;
def FSTP32 : X87Store<"fstps", f32, (set $dst, (fptrunc f32, $src)), 0xd9, 3>;
def FSTP64 : X87Store<"fstpl", f64, (set $dst, (fptrunc f64, $src)), 0xdd, 3>;
def FSTP80 : X87Store<"fstpt", f80, (set $dst, $src), 0xdb, 7>;

def FILD16 : X87Load<"filds", i16, (set $dst, (sitofp f80, $src)), 0xdf, 0>;
def FILD32 : X87Load<"fildl", i32, (set $dst, (sitofp f80, $src)), 0xdb, 0>;
def FILD64 : X87Load<"fildll", i64, (set $dst, (sitofp f80, $src)), 0xdf, 5>;

defvar roundingField = 0xc00;

class StoreInteger<string mnemonic, Type type, int opcode, int digit>
    : X87Store<mnemonic, type,
               (set $dst, ToInteger<type, f80, (rint $src), (fpext f80, PowerOfTwo<f32, !sub(type.width, 1)>.it)>.it),
               opcode, digit>;
def FISTP16 : StoreInteger<"fistps", i16, 0xdf, 3>;
def FISTP32 : StoreInteger<"fistpl", i32, 0xdb, 3>;
def FISTP64 : StoreInteger<"fistpll", i64, 0xdf, 7>;

def FNSTCW : X87Memory<"fnstcw", (ops Word.m:$dst), (set $dst, X87Control), 0xd9, 7, "dst">;
def FLDCW : X87Memory<"fldcw", (ops Word.m:$src), (set X87Control, $src), 0xd9, 5, "src">;

class X87Stack<string assembly, dag operandList, list<dag> statements, list<int> bytes, int latency = 1>
    : X86<operandList, assembly, statements, [!head(bytes)], Implied> {
  let trailer = !tail(bytes);
  let features = [X87];
  let floatUnit = X87Unit;
  let cycles = latency;
}

def FLDZ : X87Stack<"fldz", (ops Top:$dst), [(set $dst, (f80 0))], [0xd9, 0xee]>;
def FLD1 : X87Stack<"fld1", (ops Top:$dst), [(set $dst, (sitofp f80, (i32 1)))], [0xd9, 0xe8]>;

class X87Unary<string mnemonic, Operation op, int byte, int latency = 1>
    : X87Stack<mnemonic, (ops Top:$dst, Top:$src), [(set $dst, (op $src))], [0xd9, byte], latency>;
def FCHS : X87Unary<"fchs", fneg, 0xe0>;
def FABS : X87Unary<"fabs", fabs, 0xe1>;
def FSQRT : X87Unary<"fsqrt", fsqrt, 0xfa, 20>;

// AT&T syntax exchanges the manual's names for the plain and the reversed subtraction and division.
class X87Binary<string mnemonic, dag result, int byte, int latency>
    : X87Stack<mnemonic # " %st, %st(1)", (ops Top:$dst, Second:$a, Top:$b), [(set $dst, result)],
               [0xde, byte],
               latency>;
def FADDP : X87Binary<"faddp", (fadd $a, $b), 0xc1, 3>;
def FMULP : X87Binary<"fmulp", (fmul $a, $b), 0xc9, 5>;
def FSUBP : X87Binary<"fsubrp", (fsub $a, $b), 0xe9, 3>;
def FSUBRP : X87Binary<"fsubp", (fsub $b, $a), 0xe1, 3>;
def FDIVP : X87Binary<"fdivrp", (fdiv $a, $b), 0xf9, 15>;
def FDIVRP : X87Binary<"fdivp", (fdiv $b, $a), 0xf1, 15>;

// No single comparison both sets the flags and pops twice, so this is two instructions.
def FUCOMIPP : X87Stack<"fucomip %st(1), %st; fstp %st(0)", (ops Top:$a, Second:$b),
                        OrderFlags<(funo $a, $b), (fult $a, $b), (fueq $a, $b)>.statements,
                        [0xdf, 0xe9, 0xdd, 0xd8], 4>;
let signals = true in
def FCOMIPP : X87Stack<"fcomip %st(1), %st; fstp %st(0)", (ops Top:$a, Second:$b), FUCOMIPP.semantics,
                       [0xdf, 0xf1, 0xdd, 0xd8], 4>;

//===--- Conversions, which go through memory ---===//

foreach e = narrowSchemes in
  foreach s = [SS, SD] in {
    defvar width = s.type.width;
    def : Rule<(fpext f80, s.type:$x), [(Of<e, "MOV" # s.name # "store">.it (scratch 0), $x),
                                        (!cast<Instruction>("FLD" # width) (scratch 0))]>;
    def : Rule<(fptrunc s.type, f80:$x), [(!cast<Instruction>("FSTP" # width) (scratch 0), $x),
                                          (Of<e, "MOV" # s.name # "load">.it (scratch 0))]>;
  }

// Without SSE, or without SSE2 for doubles, this unit computes with them.
foreach s = longSizes in {
  def : Rule<(floatfrombits f80, s.type:$x), [(!cast<Instruction>("MOV" # s.width) (scratch 0), $x),
                                              (!cast<Instruction>("FLD" # s.width) (scratch 0))]>;
  def : Rule<(floattobits s.type, f80:$x), [(!cast<Instruction>("FSTP" # s.width) (scratch 0), $x),
                                            (!cast<Instruction>("MOV" # s.width # "load") (scratch 0))]>;
}

foreach s = wordSizes in {
  def : Rule<(sitofp f80, s.type:$x), [(!cast<Instruction>("MOV" # s.width) (scratch 0), $x),
                                       (!cast<Instruction>("FILD" # s.width) (scratch 0))]>;
  // The rounding mode is set to "toward zero" for this one store, and then restored.
  def : Rule<(fptosi s.type, f80:$x),
             [(FNSTCW (scratch 8)),
              (MOV16 (scratch 10), (OR16i (MOV16load (scratch 8)), roundingField)),
              (FLDCW (scratch 10)),
              (!cast<Instruction>("FISTP" # s.width) (scratch 0), $x),
              (FLDCW (scratch 8)),
              (!cast<Instruction>("MOV" # s.width # "load") (scratch 0))]>;
}
