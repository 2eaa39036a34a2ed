// Operands.

class Signed<Type type, int width, int unit = 1> : Immediate<type, width, true> { let multipleOf = unit; }
class Unsigned<Type type, int width, int unit = 1> : Immediate<type, width, false> { let multipleOf = unit; }
class SymbolOnly<list<Reference> choices> : Unsigned<i64, 0> { let references = choices; }
class BitNumber<Type type> : Unsigned<type, !logtwo(type.width)>;

// Constants that only rules match: any at all, a small negative one, a power of two plus a number, and ones at the bottom.
class AnyNumber<Type type> : Signed<type, type.width>;
class Negative<Type type, int width, int unit = 1> : Unsigned<type, width, unit> { let bias = !mul(unit, !shl(-1, width)); }
class PowerPlus<Type type, int addend> : BitNumber<type> { let decoding = (add (shl 1, $field), addend); }
class LowOnes<Type type> : PowerPlus<type, -1> { let onlyIf = (ne $field, 0); }

// An element of 2 to 64 bits that has a run of ones at its bottom, repeated and then rotated. The field is N:immr:imms.
class Bitmask<Type type> : Unsigned<type, !add(7, !logtwo(type.width))> {
  defvar sizeCode = (or (or (shl (lshr $field, 12), 6), (and (xor $field, -1), 63)), 1);
  defvar size = (shl 1, (sub !sub(type.width, 1), (ctlz sizeCode)));
  defvar lastOne = (and $field, (sub size, 1));
  defvar rotation = (and (lshr $field, 6), 63);
  let decoding = (rotr (mul (sub (shl 2, lastOne), 1), (udiv -1, (lshr -1, (sub type.width, size)))), rotation);
  let onlyIf = (and (ne lastOne, (sub size, 1)), (ult rotation, size));
}

//===--- Registers ---===//

// The low bits of a general register, where 31 means `last`. Writing a w register clears the upper half.
class GeneralOperand<Type type, Register last = ZR>
    : RegisterAmong<ordinary # [last], RegisterOperand<General, type, ZeroUpper, !lt(type.width, 64)>>;
def W : GeneralOperand<i32>;
def X : GeneralOperand<i64>;

// Most integer instructions come in two sizes.
class Size<RegisterOperand register> {
  Type type = register.type;
  int width = register.type.width;
  int top = !sub(width, 1);
  bit sf = !eq(width, 64);
  string name = !if(sf, "_X", "_W");
  RegisterOperand r = register;
  RegisterOperand sp = GeneralOperand<type, SP>;
  Immediate count = BitNumber<type>;
  Immediate any = AnyNumber<type>;
}
def Word : Size<W>;
def Doubleword : Size<X>;
defvar sizes = [Word, Doubleword];
class SizeFor<Type type> { Size it = !if(!eq(type, i64), Doubleword, Word); }

// A scalar in a SIMD register, by the name of its size: b0 to q0. Writing it clears the rest of the register.
class SimdScalar<Type type> : RegisterOperand<Simd, type, ZeroUpper, !logtwo(!div(type.width, 8))>;

//===--- Addresses ---===//

class Mode<Immediate offset> : AddressMode<offset> {
  let baseRegisters = Doubleword.sp.onlyRegisters;
  let indexRegisters = X.onlyRegisters;
}
def BaseOnly : Mode<Unsigned<i64, 0>> { let syntax = "[$base]"; }
def Unscaled : Mode<Signed<i64, 9>>;
class Scaled<int bytes> : Mode<Unsigned<i64, 12, bytes>> { let alone = WholeAddresses<bytes>.it; }
// `option` is the field of that name: 2 is uxtw, 3 is a whole register, and 6 is sxtw.
class Indexed<int option, int scale> : Mode<Unsigned<i64, 0>> {
  let scales = [scale];
  let needsIndex = true;
  let indexBits = !if(!eq(option, 3), 0, 32);
  let indexName = !ne(option, 3);
  let hasSignedIndex = !eq(option, 6);
  let syntax = "[$base, $index" # !cond(!eq(option, 2) : ", uxtw", !eq(option, 6) : ", sxtw", !eq(scale, 1) : "", true : ", lsl") #
               !if(!eq(scale, 1), "]", " #$shift]");
}

class Distance<int width> : Label<Signed<i64, width, 4>> { let relocation = !if(!eq(width, 14), 279, 280); } // TSTBR14 or CONDBR19
