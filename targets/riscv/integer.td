// The base set's arithmetic, logic, shifts and comparisons.

def NOP : Base<"nop", OP_IMM, 0, (ops), "", []>;
def MV : Unary<OP_IMM, 0, 0, (or $rs1, 0)> { let mayOverlap = true; }
def LI : ToRd<"li", OP_IMM, 0, (ops X:$rd, Small:$imm), "$imm", (or $imm, 0)> {
  bits<12> imm;
  let encoding{31-20} = imm;
}
def LUI : ToRd<"lui", 0x37, 0, (ops X:$rd, Upper:$imm), "($imm >> 12) & 0xfffff", (or $imm, 0)> {
  bits<20> imm;
  let encoding{31-12} = imm;
}

// An operation on two registers, and its twin that takes an immediate.
multiclass Arithmetic<Operation op, int funct3> {
  def "" : RType<OP, funct3, 0, (op $rs1, $rs2)>;
  def I : IType<OP_IMM, funct3, (op $rs1, $imm)>;
}
defm ADD : Arithmetic<add, 0>;
defm XOR : Arithmetic<xor, 4>;
defm OR : Arithmetic<or, 6>;
defm AND : Arithmetic<and, 7>;
def SUB : RType<OP, 0, 0x20, (sub $rs1, $rs2)>;

def SLT : RType<OP, 2, 0, (zext xlen, (slt $rs1, $rs2))>;
def SLTU : RType<OP, 3, 0, (zext xlen, (ult $rs1, $rs2))>;
def SLTI : IType<OP_IMM, 2, (zext xlen, (slt $rs1, $imm))>;
def SLTIU : IType<OP_IMM, 3, (zext xlen, (ult $rs1, $imm))>;

multiclass Shifts<Operation op, int funct3, int funct7> {
  def "" : RType<OP, funct3, funct7, (op $rs1, (and $rs2, !sub(xlen.width, 1)))>;
  if is64 then
    def W : RType<OP_32, funct3, funct7, OnWords<(op word1, (and word2, 31))>.it>;
  if !ne(op, rotl) then {
    def I : Shift<OP_IMM, funct3, funct7, (op $rs1, $imm)>;
    if is64 then
      def IW : Shift<OP_IMM_32, funct3, funct7, OnWords<(op word1, (trunc i32, $imm))>.it, WordBitNumber>;
  }
}
defm SLL : Shifts<shl, 1, 0>;
defm SRL : Shifts<lshr, 5, 0>;
defm SRA : Shifts<ashr, 5, 0x20>;

if is64 then {
  def ADDW : RType<OP_32, 0, 0, OnWords<(add word1, word2)>.it>;
  def SUBW : RType<OP_32, 0, 0x20, OnWords<(sub word1, word2)>.it>;
  def ADDIW : IType<OP_IMM_32, 0, OnWords<(add word1, (trunc i32, $imm))>.it>;
  def SEXT_W : Unary<OP_IMM_32, 0, 0, OnWords<word1>.it>;
}

//===--- Rules ---===//

def ZEXT_B : Unary<OP_IMM, 7, 0xff, (zext xlen, (trunc i8, $rs1))>;
foreach narrow = !filter(type, integers, !ne(type, xlen)) in
  foreach wide = !filter(type, integers, !gt(type.width, narrow.width)) in {
    defvar rest = !sub(xlen.width, narrow.width);
    if !ne(narrow, i8) then
      def : Rule<(zext wide, narrow:$x), [(SRLI (SLLI $x, rest), rest)]>;
    if !ne(narrow, i32) then
      def : Rule<(sext wide, narrow:$x), [(SRAI (SLLI $x, rest), rest)]>;
  }

foreach compared = !filter(type, integers, !ge(type.width, 32)) in
  foreach type = integers in {
    def : Rule<(zext type, (eq compared:$x, 0)), [(SLTIU $x, 1)]>;
    def : Rule<(zext type, (ne compared:$x, 0)), [(SLTU (xlen 0), $x)]>;
    def : Rule<(zext type, (eq compared:$x, compared:$y)), [(SLTIU (xor $x, $y), 1)]>;
    def : Rule<(zext type, (ne compared:$x, compared:$y)), [(SLTU (xlen 0), (xor $x, $y))]>;
  }
