// A 32-bit load/store machine with no flags, no floats and no C++. It is there so that nothing in src/ comes
// to depend on the shape of a real target.
include "pleat.td"

foreach n = 0...11 in
  def R#n : Register<["r" # n], n>;
def FP : Register<["fp"], 12>;
let reserved = true in {
  def AT : Register<["at"], 13>;
  def SP : Register<["sp"], 14>;
}
def LR : Register<["lr"], 15>;

def General : RegisterClass<32, [i8, i16, i32],
                            [R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, FP, AT, SP, LR]> {
  let spillTypes = [i32];
}

def High : Reference<"%hi($symbol)", 2> { let value = (lshr (add $symbol, 0x8000), 16); }
def Low : Reference<"%lo($symbol)", 3> { let value = (sext i32, (trunc i16, $symbol)); }
def Callee : Reference<"$symbol", 4> { let isRelative = true; }
foreach kind = [AbsoluteSymbol, LocalSymbol, PreemptibleSymbol] in
  def : SymbolAccess<kind, (add (shl (High $symbol), 16), (Low $symbol))>;

def Reg : RegisterOperand<General, i32>;
def Signed16 : Immediate<i32, 16, true> { let references = [Low]; }
def Unsigned16 : Immediate<i32, 16, false>;
def Upper16 : Immediate<i32, 16, false> { let references = [High]; }
def Count : Immediate<i32, 5, false>;
def Offset : AddressMode<Signed16>;
let multipleOf = 4 in {
  def Near : Immediate<i32, 16, true>;
  def Far : Immediate<i32, 24, true> { let references = [Callee]; }
}

//===--- Formats: an opcode byte, then four bits for each register ---===//

class Format<int opcode, dag operandList, string assembly, list<dag> statements>
    : Instruction<operandList, assembly, statements> {
  bits<32> encoding = 0;
  let encoding{31-24} = opcode;
}

class WithRegisters<int opcode, string mnemonic, dag result>
    : Format<opcode, (ops Reg:$dst, Reg:$a, Reg:$b), mnemonic # " $dst, $a, $b", [(set $dst, result)]> {
  bits<4> dst;
  bits<4> a;
  bits<4> b;
  let encoding{23-20} = dst;
  let encoding{19-16} = a;
  let encoding{15-12} = b;
}

class WithImmediate<int opcode, string mnemonic, dag result, Immediate immediate>
    : Format<opcode, (ops Reg:$dst, Reg:$a, immediate:$b), mnemonic # " $dst, $a, $b", [(set $dst, result)]> {
  bits<4> dst;
  bits<4> a;
  bits<16> b;
  let encoding{23-20} = dst;
  let encoding{19-16} = a;
  let encoding{15-0} = b;
}

class FromImmediate<int opcode, string mnemonic, dag statement, Immediate immediate>
    : Format<opcode, (ops Reg:$dst, immediate:$value), mnemonic # " $dst, $value", [statement]> {
  bits<4> dst;
  bits<16> value;
  let encoding{23-20} = dst;
  let encoding{15-0} = value;
}

class WithAddress<int opcode, string mnemonic, Operand address, dag statement>
    : Format<opcode, (ops Reg:$data, address:$addr), mnemonic # " $data, $addr", [statement]> {
  bits<4> data;
  bits<4> addr_base;
  bits<16> addr_displacement;
  let encoding{23-20} = data;
  let encoding{19-16} = addr_base;
  let encoding{15-0} = addr_displacement;
}

//===--- Arithmetic ---===//

multiclass Arithmetic<int opcode, dag result, Immediate immediate> {
  def "" : WithRegisters<opcode, !tolower(NAME), result>;
  def I : WithImmediate<!add(opcode, 0x10), !tolower(NAME) # "i", result, immediate>;
}

defm ADD : Arithmetic<0x10, (add $a, $b), Signed16>;
defm AND : Arithmetic<0x11, (and $a, $b), Unsigned16>;
defm OR : Arithmetic<0x12, (or $a, $b), Unsigned16>;
defm XOR : Arithmetic<0x13, (xor $a, $b), Signed16>;
defm SHL : Arithmetic<0x14, (shl $a, (and $b, 31)), Count>;
defm SHR : Arithmetic<0x15, (lshr $a, (and $b, 31)), Count>;
defm SAR : Arithmetic<0x16, (ashr $a, (and $b, 31)), Count>;
defm SEQ : Arithmetic<0x17, (zext i32, (eq $a, $b)), Signed16>;
defm SNE : Arithmetic<0x18, (zext i32, (ne $a, $b)), Signed16>;
defm SLT : Arithmetic<0x19, (zext i32, (slt $a, $b)), Signed16>;
defm SLTU : Arithmetic<0x1a, (zext i32, (ult $a, $b)), Signed16>;

def SUB : WithRegisters<0x30, "sub", (sub $a, $b)>;
def SGE : WithRegisters<0x31, "sge", (zext i32, (sge $a, $b))>;
def SGEU : WithRegisters<0x32, "sgeu", (zext i32, (uge $a, $b))>;
def MOVNZ : WithRegisters<0x33, "movnz", (select (ne $a, 0), $b, $dst)>;
let cost = 30 in {
  def MUL : WithRegisters<0x34, "mul", (mul $a, $b)>;
  def MULH : WithRegisters<0x35, "mulh", (smulhigh $a, $b)>;
  def MULHU : WithRegisters<0x36, "mulhu", (umulhigh $a, $b)>;
}
let cost = 200 in {
  def DIV : WithRegisters<0x37, "div", (sdiv $a, $b)>;
  def DIVU : WithRegisters<0x38, "divu", (udiv $a, $b)>;
  def REM : WithRegisters<0x39, "rem", (srem $a, $b)>;
  def REMU : WithRegisters<0x3a, "remu", (urem $a, $b)>;
}

//===--- Moves ---===//

def MOV : Format<0x40, (ops Reg:$dst, Reg:$src), "mov $dst, $src", [(set $dst, $src)]> {
  bits<4> dst;
  bits<4> src;
  let encoding{23-20} = dst;
  let encoding{19-16} = src;
}
def LI : FromImmediate<0x41, "li", (set $dst, $value), Signed16>;
def LUI : FromImmediate<0x42, "lui", (set $dst, (shl $value, 16)), Upper16>;
def LA : WithAddress<0x43, "la", Address<Offset>, (set $data, $addr)> { let cost = 11; }

def LB : WithAddress<0x50, "lb", Memory<Offset, i8>, (set $data, (sext i32, $addr))>;
def LBU : WithAddress<0x51, "lbu", Memory<Offset, i8>, (set $data, (zext i32, $addr))>;
def LH : WithAddress<0x52, "lh", Memory<Offset, i16, 2>, (set $data, (sext i32, $addr))>;
def LHU : WithAddress<0x53, "lhu", Memory<Offset, i16, 2>, (set $data, (zext i32, $addr))>;
def LW : WithAddress<0x54, "lw", Memory<Offset, i32, 4>, (set $data, $addr)>;
def SB : WithAddress<0x55, "sb", Memory<Offset, i8>, (set $addr, (trunc i8, $data))>;
def SH : WithAddress<0x56, "sh", Memory<Offset, i16, 2>, (set $addr, (trunc i16, $data))>;
def SW : WithAddress<0x57, "sw", Memory<Offset, i32, 4>, (set $addr, $data)>;

//===--- Control ---===//

class BranchIf<int opcode, string mnemonic, Operation test>
    : Format<opcode, (ops Reg:$a, Reg:$b, Label<Near>:$target), mnemonic # " $a, $b, $target",
             [(when (test $a, $b), (jump $target))]> {
  bits<4> a;
  bits<4> b;
  bits<16> target;
  let encoding{23-20} = a;
  let encoding{19-16} = b;
  let encoding{15-0} = target;
}
def BEQ : BranchIf<0x60, "beq", eq>;
def BNE : BranchIf<0x61, "bne", ne>;
def BLT : BranchIf<0x62, "blt", slt>;
def BGE : BranchIf<0x63, "bge", sge>;
def BLTU : BranchIf<0x64, "bltu", ult>;
def BGEU : BranchIf<0x65, "bgeu", uge>;

multiclass Transfer<int opcode, dag statement> {
  def "" : Format<opcode, (ops Label<Far>:$target), !tolower(NAME) # " $target", [statement]> {
    bits<24> target;
    let encoding{23-0} = target;
  }
  def R : Format<!add(opcode, 1), (ops Reg:$target), !tolower(NAME) # "r $target", [statement]> {
    bits<4> target;
    let encoding{23-20} = target;
  }
}
defm JUMP : Transfer<0x70, (jump $target)>;
defm CALL : Transfer<0x72, (call $target)>;
def RET : Format<0x74, (ops), "ret", [(ret)]>;
def TRAP : Format<0x00, (ops), "trap", [(trap)]>;
def NOP : Format<0x01, (ops), "nop", []>;

def Arguments : Pass<[i8, i16, i32], [R0, R1, R2, R3], 0> { let saveType = i32; }

def Standard : Convention<["ccc", "fastcc", "coldcc"]> {
  let parameters = [Arguments];
  let results = [Pass<[i8, i16, i32], [R0, R1], 0>];
  let preserved = [R7, R8, R9, R10, R11, FP];
  let stackSlotBytes = 4;
}

def Tiny : Machine<"tiny"> {
  let dataLayout = "e-m:e-p:32:32-i64:64-n32-S64";
  let pointer = i32;
  let conventions = [Standard];
  let stackPointer = SP;
  let framePointer = FP;
  let basePointer = R11;
  let linkRegister = LR;
  let scratchRegister = AT;
  let returnAddressDwarfNumber = 15;
  let stackAlignment = 8;
  let callReference = Callee;
  let elfMachine = 0x7419; // Unassigned.
  let absoluteRelocations = [0, 0, 1, 0];
  let relativeRelocations = [0, 0, 5, 0];
  let functionAlignment = 4;
  let loopAlignment = 4;
}
