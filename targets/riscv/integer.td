// The base set's arithmetic, logic, shifts and comparisons.

def NOP : Base<"nop", OP_IMM, 0, (ops), "", []>;
def LUI : ToRd<"lui", 0x37, 0, (ops X:$rd, Upper:$imm), "$imm", (or $imm, 0)> {
  bits<20> imm;
  let encoding{31-12} = imm;
  let cost = 15; // So that 0 is made by li, which has a compressed form.
}

// An operation on a register and an immediate, and its twin on two registers. 
multiclass Arithmetic<Operation op, int funct3> {
  def I : IType<OP_IMM, funct3, (op $rs1, $imm)>;
  def "" : RType<OP, funct3, 0, (op $rs1, $rs2)>;
}
defm ADD : Arithmetic<add, 0>;
defm XOR : Arithmetic<xor, 4>;
defm OR : Arithmetic<or, 6>;
defm AND : Arithmetic<and, 7>;
def SUB : RType<OP, 0, 0x20, (sub $rs1, $rs2)>;
#ifndef RISCV_32
def ADDIW : IType<OP_IMM_32, 0, OnWords<(add word1, (trunc i32, $imm))>.it>;
def ADDW : RType<OP_32, 0, 0, OnWords<(add word1, word2)>.it>;
def SUBW : RType<OP_32, 0, 0x20, OnWords<(sub word1, word2)>.it>;
def : AssemblyAlias<"sext.w $rd, $rs1", (ADDIW 0:$imm)>;
#endif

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

def : AssemblyAlias<"mv $rd, $rs1", (ADDI 0:$imm)>;
def : AssemblyAlias<"li $rd, $imm", (ADDI X0:$rs1)>;
