// Data transfer between general registers, memory and immediates.

foreach s = allSizes in {
  def MOV#s.width : Sized<s, "mov", "$src, $dst", (ops s.rm:$dst, s.r:$src), [(set $dst, $src)],
                          [!add(0x88, s.w)], MR>;
  let isRelaxable = true in
  def MOV#s.width#load : Sized<s, "mov", "$src, $dst", (ops s.r:$dst, s.m:$src), [(set $dst, $src)],
                               [!add(0x8a, s.w)], RM>;
  def MOV#s.width#mi : Sized<s, "mov", "$src, $dst", (ops s.m:$dst, s.imm:$src), [(set $dst, $src)],
                             [!add(0xc6, s.w)], Digit<0, "dst">>;
}

class MoveImmediate<string mnemonic, RegisterOperand register, Immediate immediate, int opcode,
                    Placement placement = PlusRegister<"dst">>
    : X86<(ops register:$dst, immediate:$src), mnemonic # " $src, $dst", [(set $dst, $src)], [opcode],
          placement> {
  let extraCost = !if(!lt(immediate.width, 32), 8, !div(immediate.width, 8));
}
def MOV8i : MoveImmediate<"movb", GR8, Byte.imm, 0xb0>;
def MOV16i : MoveImmediate<"movw", GR16, Word.imm, 0xb8> { let operandBits = 16; }
def MOV32i : MoveImmediate<"movl", GR32, Long.imm, 0xb8>;
def MOV64u : MoveImmediate<"movl", GR64As32, Unsigned32, 0xb8>;
let operandBits = 64 in {
  def MOV64i : MoveImmediate<"movq", GR64, Signed32, 0xc7, Digit<0, "dst">>;
  def MOVABS : MoveImmediate<"movabsq", GR64, Immediate<i64, 64, true>, 0xb8>;
}

// The processor knows that this does not depend on the register's old value, so $dst is not an input.
def ZERO : X86<(ops GR32:$dst), "xorl $dst, $dst",
               [(set $dst, 0), (set CF, 0), (set OF, 0), (set ZF, 1), (set SF, 0), (set PF, 1)], [0x31],
               Self>;

class Extend<string mnemonic, Operation extend, Size to, Size from, list<int> bytes>
    : Sized<to, mnemonic # from.suffix, "$src, $dst", (ops to.r:$dst, from.rm:$src),
            [(set $dst, (extend to.type, $src))], bytes, RM>;

foreach to = wordSizes in
  foreach from = !filter(size, [Byte, Word], !lt(size.width, to.width)) in {
    def MOVZX#to.width#_#from.width : Extend<"movz", zext, to, from, [0x0f, !add(0xb6, from.w)]>;
    def MOVSX#to.width#_#from.width : Extend<"movs", sext, to, from, [0x0f, !add(0xbe, from.w)]>;
  }
def MOVSX64_32 : Extend<"movs", sext, Quad, Long, [0x63]>;

// An AND with these masks is a zero extension, which needs no immediate and does not overwrite its input.
foreach s = longSizes in {
  def : Rule<(and s.type:$x, 0xff), [(zext s.type, (trunc i8, $x))]>;
  def : Rule<(and s.type:$x, 0xffff), [(zext s.type, (trunc i16, $x))]>;
}
def : Rule<(and i64:$x, 0xffffffff), [(zext i64, (trunc i32, $x))]>;

foreach s = longSizes in
  foreach narrow = !filter(type, [i8, i16, i32], !lt(type.width, s.width)) in {
    defvar spare = !sub(s.width, narrow.width);
    def : Rule<(ashr (shl s.type:$x, spare), spare), [(sext s.type, (trunc narrow, $x))]>;
  }

def LEA32 : Sized<Long, "lea", "$src, $dst", (ops GR32:$dst, Address<AnyAddress>:$src),
                  [(set $dst, (trunc i32, $src))], [0x8d], RM> { let extraCost = 2; }
def LEA64 : Sized<Quad, "lea", "$src, $dst", (ops GR64:$dst, Address<AnyAddress>:$src), [(set $dst, $src)],
                  [0x8d], RM> { let extraCost = 3; }

foreach s = wordSizes in
  def CMOV#s.width : Sized<s, "cmov${cond}", "$src, $dst", (ops s.r:$dst, s.rm:$src, ConditionOperand:$cond),
                           [(set $dst, (select $cond, $src, $dst))], [0x0f, 0x40], RM>;

def SET : X86<(ops Byte.rm:$dst, ConditionOperand:$cond), "set${cond} $dst", [(set $dst, (zext i8, $cond))],
              [0x0f, 0x90], Digit<0, "dst">>;

def PUSH : X86<(ops GR64:$src), "pushq $src", [(store $src, (sub RSP, 8)), (set RSP, (sub RSP, 8))], [0x50],
               PlusRegister<"src">>;
def POP : X86<(ops GR64:$dst), "popq $dst", [(set $dst, (load i64, RSP)), (set RSP, (add RSP, 8))], [0x58],
              PlusRegister<"dst">>;
