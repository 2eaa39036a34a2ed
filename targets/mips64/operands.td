// Symbols, and the operands of scalar instructions.

//===--- Symbols ---===//

// Code is always position-independent, and never keeps $gp: it computes the global pointer from its own
// address wherever it needs the global offset table.
def Callee : Reference<"$symbol", 61> { let isRelative = true; } // R_MIPS_PC26_S2
def Nearby : Reference<"$symbol", 64> {                          // R_MIPS_PCHI16, then PCLO16
  let isRelative = true;
  let laterRelocations = [4, 65];
}
def GlobalPointer : Reference<"$symbol", 0x051807> { // R_MIPS_GPREL16 and SUB, with HI16 and then with LO16
  let laterRelocations = [4, 0x061807];
  let namesOwnPlace = true;
  let value = (or $table, 0);
  let takesOffset = false;
}
def GotEntry : Reference<"%got_disp($symbol)", 19> { // R_MIPS_GOT_DISP
  let takesOffset = false;
  let value = (sub $entry, $table);
}

let takesOffset = false in {
  def VariableEntry : Reference<"%tlsgd($symbol)", 42>;        // R_MIPS_TLS_GD
  def ThreadOffsetEntry : Reference<"%gottprel($symbol)", 46>; // R_MIPS_TLS_GOTTPREL
  def ThreadOffsetHigh : Reference<"%tprel_hi($symbol)", 49>;  // R_MIPS_TLS_TPREL_HI16
  def ThreadOffsetLow : Reference<"%tprel_lo($symbol)", 50>;   // R_MIPS_TLS_TPREL_LO16
}

foreach kind = [AbsoluteSymbol, LocalSymbol] in
  def : SymbolAccess<kind, (Nearby $symbol)>;
def : SymbolAccess<PreemptibleSymbol, (load i64, (add (GlobalPointer $symbol), (GotEntry $symbol)))>;

//===--- Operands ---===//

def GPR32 : RegisterOperand<General, i32, SignUpper>;
def GPR64 : RegisterOperand<General, i64>;
def FPR32 : RegisterOperand<Floating, f32, UndefinedUpper>;
def FPR64 : RegisterOperand<Floating, f64, UndefinedUpper>;

class Signed<Type type, int width, int unit = 1> : Immediate<type, width, true> { let multipleOf = unit; }
class Unsigned<Type type, int width> : Immediate<type, width, false>;
class FromOne<Type type, int width> : Unsigned<type, width> { let decoding = (add $field, 1); }

def Displacement : Signed<i64, 16> { let references = [GotEntry, VariableEntry, ThreadOffsetEntry, ThreadOffsetLow]; }
def Offset : AddressMode<Displacement>;

// Branches count words from the next instruction.
class Distance<int width> : Label<Signed<i64, width, 4>, 4>;
def FarField : Signed<i64, 26, 4> { let references = [Callee]; }
def Far : Label<FarField, 4>;

// The two widths of integer arithmetic. The doubleword instruction has a D before its name.
class Size<string namePrefix, RegisterOperand register> {
  string prefix = namePrefix;
  RegisterOperand r = register;
  Type type = register.type;
  int width = register.type.width;
  bit isDouble = !eq(width, 64);
}
def Word : Size<"", GPR32>;
def Doubleword : Size<"D", GPR64>;
defvar sizes = [Word, Doubleword];
