// A part of AArch64, for what its operands ask of Pleat: five address modes, a register number that is sp in some
// operands and zero in others, and immediates without a sign. It has no encodings, but assemblers take its syntax.
include "pleat.td"

foreach n = 0...30 in
  def X#n : Register<["x" # n, "w" # n], n> { let reserved = !eq(n, 16); }
let reserved = true in {
  def SP : Register<["sp", "wsp"], 31>;
  def ZR : Register<["xzr", "wzr"], 31>;
}
class Numbered<list<int> numbers> { list<Register> it = !foreach(n, numbers, !cast<Register>("X" # n)); }
defvar ordinary = Numbered<!range(31)>.it;
def General : RegisterClass<64, [i8, i16, i32, i64], ordinary # [SP, ZR]> { let spillTypes = [i64]; }

def X : RegisterAmong<ordinary # [ZR], RegisterOperand<General, i64>>;
def W : RegisterAmong<ordinary # [ZR], RegisterOperand<General, i32, ZeroUpper, 1>>;
def XorSP : RegisterAmong<ordinary # [SP], X>;
// The real multiplier takes any register. These two sets have nothing in common, so a value may have to move between them.
def Factor : RegisterAmong<Numbered<[9, 10, 11, 12]>.it, X>;
def Divisor : RegisterAmong<Numbered<[13, 14, 27, 28]>.it, X>;

def Plain : Reference<"$symbol", 1>;
foreach kind = [AbsoluteSymbol, LocalSymbol, PreemptibleSymbol] in
  def : SymbolAccess<kind, (Plain $symbol)>;

class Unsigned<int size, int unit = 1, Type type = i64> : Immediate<type, size, false> { let multipleOf = unit; }
def Anything : Immediate<i64, 64, true> { let references = [Plain]; }
def Target : Label<Anything>;

//===--- Loads and stores ---===//

class Mode<Immediate offset> : AddressMode<offset> {
  let baseRegisters = XorSP.onlyRegisters;
  let indexRegisters = X.onlyRegisters;
}
class Indexed<int bytes, string extension> : Mode<Unsigned<0>> {
  let scales = [1, bytes];
  let needsIndex = true;
  let indexBits = !if(!eq(extension, "lsl"), 0, 32);
  let indexName = !if(!eq(extension, "lsl"), 0, 1);
  let hasSignedIndex = !eq(extension, "sxtw");
  let syntax = "[$base, $index, " # extension # " #$shift]";
}
def Unscaled : Mode<Immediate<i64, 9, true>>;
class UnscaledMemory<Type type> : Memory<Unscaled, type> { let suffix = "u"; }
class Place<Type type, int bytes = !div(type.width, 8)>
    : OneOf<[Memory<Mode<Unsigned<12, bytes>>, type>, UnscaledMemory<type>, Memory<Indexed<bytes, "lsl">, type>,
             Memory<Indexed<bytes, "sxtw">, type>, Memory<Indexed<bytes, "uxtw">, type>]>;

multiclass Accesses<Type type, string size, RegisterOperand held> {
  def LDR#NAME : Instruction<(ops held:$t, Place<type>:$m), "ld${m.suffix}r" # size # " $t, $m", [(set $t, (zext held.type, $m))]>;
  def STR#NAME : Instruction<(ops held:$t, Place<type>:$m), "st${m.suffix}r" # size # " $t, $m", [(set $m, (trunc type, $t))]>;
}
defm B : Accesses<i8, "b", W>;
defm H : Accesses<i16, "h", W>;
defm W_ : Accesses<i32, "", W>;
defm X_ : Accesses<i64, "", X>;

//===--- Arithmetic ---===//

class Unary<string mnemonic, dag result, Operand source = X, RegisterOperand to = X>
    : Instruction<(ops to:$d, source:$a), mnemonic # " $d, $a", [(set $d, result)]>;
class Binary<string mnemonic, dag result, Operand source = X, RegisterOperand from = X, RegisterOperand to = from>
    : Instruction<(ops to:$d, from:$a, source:$b), mnemonic # " $d, $a, $b", [(set $d, result)]>;

def MOV : Unary<"mov", (or $a, 0)>;
def MOV_SP : Unary<"mov", (or $a, 0), XorSP, XorSP>;
def MOVZ : Unary<"mov", (or $a, 0), OneOf<[Unsigned<16>, Unsigned<15, 0x10000>]>>;
def LITERAL : Instruction<(ops X:$d, Anything:$a), "ldr $d, =$a", [(set $d, $a)]> { let cost = 40; }
foreach op = [add, sub] in {
  defvar name = !cast<string>(op);
  def : Binary<name, (op $a, $b)>;
  def : Binary<name, (op $a, $b), OneOf<[Unsigned<12>, Unsigned<11, 0x1000>]>, XorSP>;
  def : Binary<name, (op $a, $b), X, XorSP> { let cost = 11; }
}
def HighOnes : Immediate<i64, 6, false> {
  let decoding = (shl -1, $field);
  let onlyIf = (ne $field, 0);
}
def AND : Binary<"and", (and $a, $b)>;
def ANDI : Binary<"and", (and $a, $b), HighOnes, X, XorSP>;
def ORR : Binary<"orr", (or $a, $b)>;
def EOR : Binary<"eor", (xor $a, $b)>;
def Count : OneOf<[X, Unsigned<6>]>;
def LSL : Binary<"lsl", (shl $a, (and $b, 63)), Count>;
def LSR : Binary<"lsr", (lshr $a, (and $b, 63)), Count>;
def ASR : Binary<"asr", (ashr $a, (and $b, 63)), Count>;
let cost = 30 in {
  def MUL : Binary<"mul", (mul $a, $b), Factor>;
  def SMULH : Binary<"smulh", (smulhigh $a, $b)>;
  def UMULH : Binary<"umulh", (umulhigh $a, $b)>;
  def SDIV : Binary<"sdiv", (sdiv $a, $b), Divisor>;
  def UDIV : Binary<"udiv", (udiv $a, $b), Divisor>;
}
foreach n = 0...2 in {
  defvar type = [i8, i16, i32][n];
  defvar size = ["b", "h", "w"][n];
  def : Unary<"sxt" # size, (sext i64, (trunc type, $a)), W>;
  def : Unary<!if(!eq(n, 2), "mov", "uxt" # size), (zext i32, (trunc type, $a)), W, W>;
}

//===--- Control. A comparison stays with its user, so the flags need no description. ---===//

multiclass Test<Operation test> {
  defvar condition = !tolower(NAME);
  def B#NAME : Instruction<(ops X:$a, X:$b, Target:$to), "cmp $a, $b\n\tb." # condition # " $to", [(when (test $a, $b), (jump $to))]>;
  def CSET#NAME : Instruction<(ops X:$d, X:$a, X:$b), "cmp $a, $b\n\tcset $d, " # condition, [(set $d, (zext i64, (test $a, $b)))]>;
}
defm EQ : Test<eq>;
defm NE : Test<ne>;
defm LT : Test<slt>;
defm GE : Test<sge>;
defm LO : Test<ult>;
defm HS : Test<uge>;
def CSEL : Instruction<(ops X:$d, X:$c, X:$a, X:$b), "cmp $c, xzr\n\tcsel $d, $a, $b, ne", [(set $d, (select (ne $c, 0), $a, $b))]>;

def JUMP : Instruction<(ops Target:$to), "b $to", [(jump $to)]>;
def BR : Instruction<(ops X:$to), "br $to", [(jump $to)]>;
def BL : Instruction<(ops Target:$to), "bl $to", [(call $to)]>;
def BLR : Instruction<(ops X:$to), "blr $to", [(call $to)]>;
def RET : Instruction<(ops), "ret", [(ret)]>;
def BRK : Instruction<(ops), "brk #1", [(trap)]>;

def Standard : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [Pass<General.types, Numbered<!range(8)>.it, 0>];
  let results = [Pass<General.types, [X0, X1], 0>];
  let preserved = Numbered<!range(19, 30)>.it;
  let stackSlotBytes = 8;
}

def Modes : Machine<"modes"> {
  let dataLayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128";
  let pointer = i64;
  let conventions = [Standard];
  let stackPointer = SP;
  let framePointer = X29;
  let basePointer = X19;
  let linkRegister = X30;
  let scratchRegister = X16;
  let zeroRegister = ZR;
  let returnAddressDwarfNumber = 30;
  let stackAlignment = 16;
  let frameRecordOffset = 0;
  let callReference = Plain;
  let addressSyntax = "[$base, #$displacement]";
  let commentPrefix = "//";
}
