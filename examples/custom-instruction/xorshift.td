// RISC-V with two instructions of our own, each a step of a xorshift generator.
include "riscv/riscv.td"

def Xorshift : Feature<"xxorshift">;
defvar CUSTOM_0 = 0x0b; // An opcode that the standard leaves free.
let features = [Xorshift] in {
  def XOR_SLLI : Shift<CUSTOM_0, 1, 0, (xor $rs1, (shl $rs1, $imm))>;
  def XOR_SRLI : Shift<CUSTOM_0, 5, 0, (xor $rs1, (lshr $rs1, $imm))>;
}
