// Symbols, addresses and the kinds of operand.

// Only the small code model is described: all code and data lie within 2 GiB, and without PIC in the lowest 2 GiB. The
// hooks in hooks.cpp choose the exact relocation by the instruction that holds the reference, and print the (%rip).
def Absolute : Reference<"$symbol", 11>; // R_X86_64_32S
let isRelative = true in {
  def RipRelative : Reference<"$symbol", 2>; // R_X86_64_PC32
  let takesOffset = false in {
    def GotEntry : Reference<"$symbol@GOTPCREL", 9> { let value = (or $entry, 0); } // R_X86_64_GOTPCREL
    def PltEntry : Reference<"$symbol@PLT", 4>;            // R_X86_64_PLT32
  }
}
let takesOffset = false in {
  def ThreadOffset : Reference<"$symbol@TPOFF", 23>; // R_X86_64_TPOFF32
  def BlockOffset : Reference<"$symbol@DTPOFF", 21>; // R_X86_64_DTPOFF32
  let isRelative = true in {
    def ThreadOffsetEntry : Reference<"$symbol@GOTTPOFF", 22>; // R_X86_64_GOTTPOFF
    def VariableEntry : Reference<"$symbol@TLSGD", 19>;        // R_X86_64_TLSGD
    def BlockEntry : Reference<"$symbol@TLSLD", 20>;           // R_X86_64_TLSLD
    def Descriptor : Reference<"$symbol@TLSDESC", 34>;         // R_X86_64_GOTPC32_TLSDESC
  }
  def DescriptorCall : Reference<"$symbol@TLSCALL", 35>; // R_X86_64_TLSDESC_CALL
}

def : SymbolAccess<AbsoluteSymbol, (Absolute $symbol)>;
def : SymbolAccess<LocalSymbol, (RipRelative $symbol)>;
def : SymbolAccess<PreemptibleSymbol, (load i64, (GotEntry $symbol))>;

def Signed32 : Immediate<i64, 32, true> { let references = [Absolute, ThreadOffset, BlockOffset]; }
def Unsigned32 : Immediate<i64, 32, false> { let references = [Absolute]; }

def AnyAddress : AddressMode<Signed32> {
  let scales = [1, 2, 4, 8];
  let needsBase = false;
  let alone = [Absolute, RipRelative, GotEntry, ThreadOffsetEntry, VariableEntry, BlockEntry, Descriptor];
}

class Mem<Type type, int alignedTo = 1> : Memory<AnyAddress, type, alignedTo>;

def Rel8 : Immediate<i64, 8, true>;
def Rel32 : Immediate<i64, 32, true> { let references = [PltEntry]; }

//===--- General registers ---===//

defvar name64 = 0;
defvar name32 = 1;
defvar name16 = 2;
defvar name8 = 3;

def GR8 : RegisterOperand<GPR, i8, KeepUpper, name8>;
def GR16 : RegisterOperand<GPR, i16, KeepUpper, name16>;
def GR32 : RegisterOperand<GPR, i32, ZeroUpper, name32>;
def GR64 : RegisterOperand<GPR, i64, KeepUpper, name64>;
// A 64-bit value, in an instruction that names the register by its low half.
def GR64As32 : RegisterOperand<GPR, i64, KeepUpper, name32>;

// An operand size, and the operands of that size: r is a register, m memory, rm either, and a, d and cl are fixed in
// RAX, RDX and RCX.
class Size<RegisterOperand register, string letter, Immediate immediate, int extraCost> {
  Type type = register.type;
  int width = type.width;
  string suffix = letter;
  int w = !ne(width, 8); // The opcode bit that tells bytes from the other sizes.
  int cost = extraCost;
  RegisterOperand r = register;
  Memory m = Mem<register.type>;
  Operand rm = OneOf<[register, Mem<register.type>]>;
  Immediate imm = immediate;
  Immediate bitIndex = Immediate<register.type, !logtwo(register.type.width), false>;
  RegisterOperand a = FixedRegister<RAX, register>;
  RegisterOperand d = FixedRegister<RDX, register>;
  // The processor masks a shift count, so the semantics may read RCX at the operand's width.
  RegisterOperand cl = FixedRegister<RCX, RegisterOperand<GPR, register.type, KeepUpper, name8>>;
}

// A write to part of a register depends on the register's old value, so the narrow sizes cost more.
def Byte : Size<GR8, "b", Immediate<i8, 8, true>, 3>;
def Word : Size<GR16, "w", Immediate<i16, 16, true>, 5>;
def Long : Size<GR32, "l", Immediate<i32, 32, true>, 0>;
def Quad : Size<GR64, "q", Signed32, 1>;
defvar allSizes = [Byte, Word, Long, Quad];
defvar wordSizes = [Word, Long, Quad];
defvar longSizes = [Long, Quad];

//===--- Vector registers ---===//

// An instruction on up to 128 bits sees only the low 128 bits of a register. `named` is the width that the register's
// name in assembly stands for.
class VectorRegister<Type operandType, UpperBits above = KeepUpper,
                     int seen = !if(!gt(operandType.width, 128), operandType.width, 128), int named = seen>
    : RegisterOperand<XMM, operandType, above, !logtwo(!div(named, 128))> {
  let visibleBits = seen;
}

// What a vector instruction works on: all the lanes, or only the lowest. The operands here are those of legacy SSE, and
// In (simd.td) has those of the other encodings.
class Shape<Type shapeType, Type laneType, string letters, list<int> prefixBytes, Feature extension> {
  Type type = shapeType;
  Type lane = laneType;
  bit isScalar = !eq(shapeType.lanes, 1);
  string suffix = letters;
  string name = !toupper(letters);
  list<int> prefix = prefixBytes;
  Feature feature = extension;
  Feature wideFeature = !if(!eq(laneType.kind, "float"), AVX, AVX2); // For 256 bits.
  RegisterOperand r = VectorRegister<shapeType>;
  Memory m = Mem<shapeType, !if(!eq(shapeType.width, 128), 16, 1)>;
  Operand rm = OneOf<[r, m]>;
}

def SS : Shape<f32, f32, "ss", [0xf3], SSE>;
def SD : Shape<f64, f64, "sd", [0xf2], SSE2>;
def PS : Shape<v4f32, f32, "ps", [], SSE>;
def PD : Shape<v2f64, f64, "pd", [0x66], SSE2>;
def PB : Shape<v16i8, i8, "b", [0x66], SSE2>;
def PW : Shape<v8i16, i16, "w", [0x66], SSE2>;
def PL : Shape<v4i32, i32, "d", [0x66], SSE2>;
def PQ : Shape<v2i64, i64, "q", [0x66], SSE2>;

def v2i32 : Vector<2, i32>;
