// The same machine as gpu.td, with encodings added from outside. Each instruction is 64 bits: from the lowest
// up an opcode byte, 6 bits for each of four registers, and a 32-bit number.
include "machine.td"
include "fused.td"

class Word<string name, int opcode> : Encoding<name> {
  bits<64> encoding = 0;
  let encoding{7-0} = opcode;
}
class WithResult<string name, int opcode> : Word<name, opcode> { bits<6> d; let encoding{13-8} = d; }
class FromRegister<string name, int opcode> : WithResult<name, opcode> { bits<6> a; let encoding{19-14} = a; }
class FromNumber<string name, int opcode> : WithResult<name, opcode> { bits<32> a; let encoding{63-32} = a; }
class RR<string name, int opcode> : FromRegister<name, opcode> { bits<6> b; let encoding{25-20} = b; }
class RI<string name, int opcode> : FromRegister<name, opcode> { bits<32> b; let encoding{63-32} = b; }
class ToLabel<string name, int opcode> : Word<name, opcode> { bits<32> t; let encoding{63-32} = t; }
class Access<string name, int opcode> : Word<name, opcode> {
  bits<6> m_base;
  bits<32> m_displacement;
  let encoding{25-20} = m_base;
  let encoding{63-32} = m_displacement;
}

defvar unary = ["MOV.r", "FMOV.r", "BITS", "FBITS", "FNEG", "ITOF", "FTOI"];
foreach n = !range(unary) in
  def : FromRegister<unary[n], !add(0x10, n)>;

defvar binary = ["ADD", "SUB", "MUL", "AND", "OR", "XOR", "SHL", "SHR", "SAR", "SEQ", "SLT", "SLTU", "FADD",
                 "FSUB", "FMUL", "FDIV", "FEQ", "FLT", "FLE"];
foreach n = !range(binary) in {
  def : RR<binary[n] # ".r", !add(0x40, n)>;
  def : RI<binary[n] # ".i", !add(0x60, n)>;
}

defvar constants = ["MOV.i", "FMOV.i"];
defvar branches = ["BZ", "BNZ"];
defvar indirect = ["BRA.r", "CALL.r"];
defvar direct = ["BRA.l", "CALL.l"];
foreach n = 0...1 in {
  defvar fused = ["FMA", "MAD"][n];
  def : RR<fused # ".r.r.r", !add(0x80, n)> { bits<6> c; let encoding{31-26} = c; }
  def : FromNumber<fused # ".i.r.r", !add(0x90, n)> { bits<6> b; bits<6> c; let encoding{31-20} = {c, b}; }
  def : RI<fused # ".r.i.r", !add(0xa0, n)> { bits<6> c; let encoding{31-26} = c; }
  def : RR<fused # ".r.r.i", !add(0xb0, n)> { bits<32> c; let encoding{63-32} = c; }
  def : FromNumber<constants[n], !add(0x08, n)>;
  def : ToLabel<branches[n], !add(0x30, n)> { bits<6> a; let encoding{19-14} = a; }
  def : Word<indirect[n], !add(0x32, n)> { bits<6> t; let encoding{19-14} = t; }
  def : ToLabel<direct[n], !add(0x34, n)>;
}
def : Word<"RET", 0x36>;

defvar loads = ["LD.m0", "LD.m1", "LD.m2", "FLD"];
defvar stores = ["ST.m0", "ST.m1", "ST.m2", "FST"];
foreach n = 0...3 in {
  def : Access<loads[n], !add(0x20, n)> { bits<6> d; let encoding{13-8} = d; }
  def : Access<stores[n], !add(0x28, n)> { bits<6> a; let encoding{19-14} = a; }
}

def : GpuMachine {
  let elfMachine = 0x7420; // Unassigned.
  let absoluteRelocations = [0, 0, 2, 0];
  let functionAlignment = 8;
}
