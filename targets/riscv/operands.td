// Operands.

def X : RegisterOperand<General, xlen>;

class Signed<int width, int unit = 1> : Immediate<xlen, width, true> { let multipleOf = unit; }
class Unsigned<int width, int unit = 1> : Immediate<xlen, width, false> { let multipleOf = unit; }
class SymbolOnly<list<Reference> choices> : Immediate<xlen, 0, false> { let references = choices; }
class UpperField<list<Reference> choices> : Immediate<xlen, 20, false> { let references = choices; }

def Small : Signed<12>;
def Upper : Signed<20, 0x1000> { let printsField = true; }
def BitNumber : Unsigned<!logtwo(xlen.width)>;
def WordBitNumber : Unsigned<5>;
let printsField = true in {
  def OneBit : Unsigned<!logtwo(xlen.width)> { let decoding = (shl 1, $field); }
  def AllButOneBit : Unsigned<!logtwo(xlen.width)> { let decoding = (xor (shl 1, $field), -1); }
}

// Constants that only rules match: any at all, a shift's count, a power of two plus a number, and a run of ones at the
// bottom that is too long for andi.
class AnyNumber<Type type> : Immediate<type, type.width, true>;
class Count<Type type> : Immediate<type, !logtwo(type.width), false>;
class PowerPlus<Type type, int addend> : Count<type> { let decoding = (add (shl 1, $field), addend); }
class LowOnes<Type type> : PowerPlus<type, -1> { let onlyIf = (ugt $field, 11); }

def Offset : AddressMode<Small> { let alone = wholeAddresses; }

// R_RISCV_RVC_BRANCH, RVC_JUMP, BRANCH or JAL.
class Distance<int width> : Label<Signed<width, 2>> {
  let relocation = !cond(!eq(width, 8) : 44, !eq(width, 11) : 45, !eq(width, 12) : 16, !eq(width, 20) : 17);
}
def FarField : Signed<32> {
  let references = [Callee];
  let signedLowBits = 12;
}
def Far : Label<FarField>;

// An instruction that ends in W works on the low words of its inputs, and sign-extends its result.
class OnWords<dag result> { dag it = (sext xlen, result); }
defvar word1 = (trunc i32, $rs1);
defvar word2 = (trunc i32, $rs2);
