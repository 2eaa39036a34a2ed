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

// The first instruction makes the upper part of an address, and the second adds the rest, or loads from the sum.
class TwoPartAddress<Reference reference, list<string> lines, bits<7> firstOpcode, bits<7> opcode, bits<3> funct3>
    : Sequence<(ops X:$rd, SymbolOnly<reference>:$symbol), lines, [(set $rd, $symbol)], 2> {
  bits<5> rd;
  bits<64> encoding = {0b000000000000, rd, funct3, rd, opcode, 0b00000000000000000000, rd, firstOpcode};
}
def LA_ABSOLUTE : TwoPartAddress<Absolute, ["lui $rd, %hi($symbol)", "addi $rd, $rd, %lo($symbol)"], 0x37, OP_IMM, 0>;
def LLA : TwoPartAddress<Nearby, ["lla $rd, $symbol"], 0x17, OP_IMM, 0>;
def LGA : TwoPartAddress<GotEntry, ["lga $rd, $symbol"], 0x17, LOAD, !if(is64, 3, 2)>;
