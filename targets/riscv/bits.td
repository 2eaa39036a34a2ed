// Zba, Zbb, Zbs and Zicond: bit manipulation, and conditional zeroing.

let features = [Zba] in {
  foreach n = 1...3 in {
    def SH#n#ADD : RType<OP, !mul(2, n), 0x10, (add (shl $rs1, n), $rs2)>;
    if is64 then
      def SH#n#ADD_UW : RType<OP_32, !mul(2, n), 0x10, (add (shl (zext i64, word1), n), $rs2)>;
  }
#ifndef RISCV_32
  def ADD_UW : RType<OP_32, 0, 0x04, (add (zext i64, word1), $rs2)>;
  def SLLI_UW : Shift<OP_IMM_32, 1, 0x04, (shl (zext i64, word1), $imm)>;
#endif
}
#ifndef RISCV_32
def : AssemblyAlias<"zext.w $rd, $rs1", (ADD_UW X0:$rs2)>;
#endif

def Bytes : Vector<!div(xlen.width, 8), i8>;
let features = [Zbb] in {
  def ANDN : RType<OP, 7, 0x20, (and $rs1, (xor $rs2, -1))>;
  def ORN : RType<OP, 6, 0x20, (or $rs1, (xor $rs2, -1))>;
  def XNOR : RType<OP, 4, 0x20, (xor (xor $rs1, $rs2), -1)>;
  def MIN : RType<OP, 4, 0x05, (smin $rs1, $rs2)>;
  def MINU : RType<OP, 5, 0x05, (umin $rs1, $rs2)>;
  def MAX : RType<OP, 6, 0x05, (smax $rs1, $rs2)>;
  def MAXU : RType<OP, 7, 0x05, (umax $rs1, $rs2)>;
  foreach n = 0...2 in {
    defvar name = ["CLZ", "CTZ", "CPOP"][n];
    defvar count = [ctlz, cttz, ctpop][n];
    def ""#name : Unary<OP_IMM, 1, !add(0x600, n), (count $rs1)>;
    if is64 then
      def name#W : Unary<OP_IMM_32, 1, !add(0x600, n), OnWords<(count word1)>.it>;
  }
  def SEXT_B : Unary<OP_IMM, 1, 0x604, (sext xlen, (trunc i8, $rs1))>;
  def SEXT_H : Unary<OP_IMM, 1, 0x605, (sext xlen, (trunc i16, $rs1))>;
  def ZEXT_H : Unary<!if(is64, OP_32, OP), 4, 0x080, (zext xlen, (trunc i16, $rs1))>;
  defm ROL : Shifts<rotl, 1, 0x30>;
  defm ROR : Shifts<rotr, 5, 0x30>;
  def REV8 : Unary<OP_IMM, 5, !if(is64, 0x6b8, 0x698), (bswap $rs1)>;
  def ORC_B : Unary<OP_IMM, 5, 0x287, (bitcast xlen, (ne (bitcast Bytes, $rs1), 0))>;
}
foreach type = wholes in
  def : Intrinsic<"llvm.riscv.orc.b.i" # type.width, (ops xlen:$x), [(ORC_B $x)]>;

multiclass SingleBit<int funct3, int funct7, dag byRegister, dag byImmediate, Immediate kind> {
  def "" : RType<OP, funct3, funct7, byRegister>;
  def I : Shift<OP_IMM, funct3, funct7, byImmediate, kind>;
}
defvar position = (and $rs2, !sub(xlen.width, 1));
let features = [Zbs] in {
  defm BCLR : SingleBit<1, 0x24, (and $rs1, (xor (shl 1, position), -1)), (and $rs1, $imm), AllButOneBit>;
  defm BSET : SingleBit<1, 0x14, (or $rs1, (shl 1, position)), (or $rs1, $imm), OneBit>;
  defm BINV : SingleBit<1, 0x34, (xor $rs1, (shl 1, position)), (xor $rs1, $imm), OneBit>;
  defm BEXT : SingleBit<5, 0x24, (and (lshr $rs1, position), 1), (and (lshr $rs1, $imm), 1), BitNumber>;
}

let features = [Zicond] in {
  def CZERO_EQZ : RType<OP, 5, 0x07, (select (eq $rs2, 0), 0, $rs1)>;
  def CZERO_NEZ : RType<OP, 7, 0x07, (select (ne $rs2, 0), 0, $rs1)>;
}

foreach type = wholes in {
  defvar rotation = Named<!if(!eq(type, xlen), "RORI", "RORIW")>.it;
  def : Rule<(rotl type:$x, AnyNumber<type>:$n), [(rotation $x, (and (sub 0, $n), !sub(type.width, 1)))]>;
  foreach result = integers in {
    def : Rule<(select (ne type:$c, 0), result:$a, result:$b), [(OR (CZERO_EQZ $a, $c), (CZERO_NEZ $b, $c))]>;
    def : Rule<(select (ne type:$c, 0), result:$a, 0), [(CZERO_EQZ $a, $c)]>;
    def : Rule<(select (ne type:$c, 0), 0, result:$b), [(CZERO_NEZ $b, $c)]>;
  }
}
