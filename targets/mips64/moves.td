// Copies, constants, addresses, loads and stores.

def NOP : Mips<SPECIAL, (ops), "nop", []>;
def MOVE : FromRs<"move", GPR64, (or $rs, 0), 0x25>;

//===--- Constants ---===//

class FromImmediate<string assembly, Immediate kind, int opcode>
    : ToRt<opcode, (ops GPR64:$rt, kind:$immediate), assembly, (or $immediate, 0)> {
  bits<16> immediate;
  let encoding{15-0} = immediate;
}
def LI : FromImmediate<"daddiu $rt, $$zero, $immediate", Signed<i64, 16>, 0x19>;
def LIU : FromImmediate<"ori $rt, $$zero, $immediate", Unsigned<i64, 16>, 0x0d>;
def LUI : FromImmediate<"lui $rt, " # UpperHalf<>.it, Signed<i64, 16, 0x10000>, 0x0f>;

defvar makeWord = ["lui $rt, " # UpperHalf<>.it, "ori $rt, $rt, $immediate & 0xffff"];
class WordConstant<Immediate kind, list<string> lines>
    : Sequence<(ops GPR64:$rt, kind:$immediate), lines, [(set $rt, $immediate)]> {
  bits<5> rt;
  bits<32> immediate;
  bits<64> word = {0b001101, rt, rt, immediate{15-0}, 0b00111100000, rt, immediate{31-16}};
}
def LI32 : WordConstant<Signed<i64, 32>, makeWord> { bits<64> encoding = word; }
def LIU32 : WordConstant<Unsigned<i64, 32>, makeWord # ["dext $rt, $rt, 0, 32"]> {
  bits<96> encoding = {0b011111, rt, rt, 0b1111100000000011, word};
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
