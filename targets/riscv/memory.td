// Loads, stores and addresses.

def LBU : Load<LOAD, 4, Memory<Offset, i8>, (zext xlen, $address)>;
def LHU : Load<LOAD, 5, Memory<Offset, i16>, (zext xlen, $address)>;
def LB : Load<LOAD, 0, Memory<Offset, i8>, (sext xlen, $address)>;
def LH : Load<LOAD, 1, Memory<Offset, i16>, (sext xlen, $address)>;
def LW : Load<LOAD, 2, Memory<Offset, i32>, (sext xlen, $address)>;
def SB : Store<STORE, i8>;
def SH : Store<STORE, i16>;
def SW : Store<STORE, i32>;
if is64 then {
  def LWU : Load<LOAD, 6, Memory<Offset, i32>, (zext xlen, $address)>;
  def LD : Load<LOAD, 3, Memory<Offset, i64>, (or $address, 0)>;
  def SD : Store<STORE, i64>;
}

//===--- Addresses of symbols ---===//

// The second half of a split reference. The first has put the high part in rd.
def ADDI_LOW : ToRd<"addi", OP_IMM, 0, (ops X:$rd, SymbolOnly<wholeAddresses>:$symbol), "$rd, $symbol", (or $symbol, 0)> {
  let encoding{19-15} = rd;
  let cost = 28;
  let mayOverlap = true;
}

class HighPart<string name, int opcode, list<Reference> parts>
    : ToRd<name, opcode, 0, (ops X:$rd, UpperField<parts>:$imm), "$imm", (or $imm, 0)> {
  bits<20> imm;
  let encoding{31-12} = imm;
}
let isAssemblyOnly = true in {
  def : HighPart<"lui", 0x37, [High, ThreadHigh]>;
  def : HighPart<"auipc", 0x17, [PcHigh, GotHigh, ThreadOffsetHigh, VariableHigh]>;
  def : Sequence<(ops X:$rd, SymbolOnly<[ThreadBase]>:$symbol),
                 ["lui $rd, %tprel_hi($symbol)", "add $rd, $rd, tp, %tprel_add($symbol)"], [(set $rd, $symbol)]> {
    bits<64> encoding = {0b0000000, 0b00100, rd, 0b000, rd, 0b0110011, 0b00000000000000000000, rd, 0b0110111};
  }
}

def READ_TP : ToRd<"mv", OP_IMM, 0, (ops X:$rd), "tp", (threadpointer xlen)> { let encoding{19-15} = 4; }
