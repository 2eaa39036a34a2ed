// Operands.

def X : RegisterOperand<General, xlen>;

class Signed<int width, int unit = 1> : Immediate<xlen, width, true> { let multipleOf = unit; }
class Unsigned<int width, int unit = 1> : Immediate<xlen, width, false> { let multipleOf = unit; }
class SymbolOnly<Reference reference> : Immediate<xlen, 0, false> { let references = [reference]; }

def Small : Signed<12>;
def Upper : Signed<20, 0x1000>;
def BitNumber : Unsigned<!logtwo(xlen.width)>;
def WordBitNumber : Unsigned<5>;

def Offset : AddressMode<Small>;

class Distance<int width> : Label<Signed<width, 2>>;
def FarField : Signed<32> { let references = [Callee]; }
def Far : Label<FarField>;

// An instruction that ends in W works on the low words of its inputs, and sign-extends its result.
class OnWords<dag result> { dag it = (sext xlen, result); }
defvar word1 = (trunc i32, $rs1);
defvar word2 = (trunc i32, $rs2);
