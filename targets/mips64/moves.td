// Constants, addresses, loads and stores.

def NOP : Mips<SPECIAL, (ops), "nop", []>;
def LUI : ToRt<0x0f, (ops GPR64:$rt, Signed<i64, 16, 0x10000>:$immediate), "lui $rt, " # UpperHalf<>.it, (or $immediate, 0)> {
  bits<16> immediate;
  let encoding{15-0} = immediate;
}

//===--- Addresses ---===//

class SymbolOnly<Reference reference> : Immediate<i64, 0, false> { let references = [reference]; }

// An address relative to the program counter: auipc adds the upper half of the distance, and daddiu the lower.
class FromHere<Reference reference, string high, string low>
    : Sequence<(ops GPR64:$rt, SymbolOnly<reference>:$symbol), ["auipc $rt, " # high, "daddiu $rt, $rt, " # low],
               [(set $rt, $symbol)]> {
  bits<5> rt;
  bits<64> encoding = {0b011001, rt, rt, 0b0000000000000000, 0b111011, rt, 0b111100000000000000000};
  let mayOverlap = true;
}
def LA : FromHere<Nearby, "%pcrel_hi($symbol)", "%pcrel_lo($symbol+4)">;
def LGP : FromHere<GlobalPointer, "%hi(%neg(%gp_rel(.)))", "%lo(%neg(%gp_rel(.-4)))">;

//===--- Loads and stores ---===//

// Release 6 lets any of them be misaligned.
class Load<RegisterOperand r, Type type, Operation extend, int opcode>
    : WithAddress<NAME, r, Memory<Offset, type>, (set $rt, (extend r.type, $address)), opcode>;
def LBU : Load<GPR64, i8, zext, 0x24>;
def LHU : Load<GPR64, i16, zext, 0x25>;
def LB : Load<GPR64, i8, sext, 0x20>;
def LH : Load<GPR64, i16, sext, 0x21>;
def LW : Load<GPR32, i32, sext, 0x23>;
def LWU : Load<GPR64, i32, zext, 0x27>;
def LD : Load<GPR64, i64, sext, 0x37>;
def LWC1 : Load<FPR32, f32, bitcast, 0x31>;
def LDC1 : Load<FPR64, f64, bitcast, 0x35>;

class Store<RegisterOperand r, Type type, int opcode>
    : WithAddress<NAME, r, Memory<Offset, type>, (set $address, (trunc type, $rt)), opcode>;
def SB : Store<GPR64, i8, 0x28>;
def SH : Store<GPR64, i16, 0x29>;
def SW : Store<GPR64, i32, 0x2b>;
def SD : Store<GPR64, i64, 0x3f>;
def SWC1 : Store<FPR32, f32, 0x39>;
def SDC1 : Store<FPR64, f64, 0x3d>;
