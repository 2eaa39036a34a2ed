// The classes that the vector instructions share. Each family of instructions is stated once, for all encodings and
// widths.
//
// By convention `e` is a Scheme (an encoding at one width) and `s` is a Shape (the type of the lanes). In<e, s> has the
// operands for the two. TableGen has no functions, so a class with a field `it` serves as one: Of<e, "PADDB">.it is
// PADDB, VPADDB or VPADDBY.

// An encoding of vector instructions, at one width. Its prefix and suffix name the records: PADDB, VPADDB, VPADDBY.
class Scheme<string letter, string ending, int bitCount, int schemeNumber, list<Feature> needs> {
  string prefix = letter;
  string suffix = ending;
  int width = bitCount;
  int number = schemeNumber; // For hooks.cpp.
  list<Feature> features = needs;
  bit isLegacy = !eq(schemeNumber, 0);
  bit isEvex = !ge(schemeNumber, 3);
  bit isWide = !gt(bitCount, 128);
}
// The legacy encoding is used only without AVX, because code that mixes it with 256-bit registers is very slow.
def Legacy : Scheme<"", "", 128, 0, [WithoutAVX]>;
def Vex128 : Scheme<"V", "", 128, 1, [AVX]>;
def Vex256 : Scheme<"V", "Y", 256, 2, [AVX]>;
def Evex128 : Scheme<"V", "", 128, 3, [AVX512VL]>;
def Evex256 : Scheme<"V", "Y", 256, 4, [AVX512VL]>;
def Evex512 : Scheme<"V", "Z", 512, 5, [AVX512F]>;
def EvexScalar : Scheme<"V", "", 128, 3, [AVX512F]>;
defvar schemes = [Legacy, Vex128, Vex256];
defvar narrowSchemes = [Legacy, Vex128];
defvar vexSchemes = [Vex128, Vex256];
defvar evexSchemes = [Evex128, Evex256, Evex512];
// These two add 512 bits, and are for the families that evex.td lists.
defvar allSchemes = schemes # [Evex512];
defvar schemesFromVex = vexSchemes # [Evex512];

defvar integerShapes = [PB, PW, PL, PQ];
defvar everyShape = integerShapes # [PS, PD];

// The member of a family of instructions that has this scheme.
class Of<Scheme e, string family> { Instruction it = !cast<Instruction>(e.prefix # family # e.suffix); }

// The operands that hold a given type: a vector register (r), memory (m), or either (rm).
class Part<Type partType, int alignedTo = 1> {
  Type type = partType;
  RegisterOperand r = VectorRegister<partType>;
  Memory m = Mem<partType, alignedTo>;
  Operand rm = OneOf<[VectorRegister<partType>, Mem<partType, alignedTo>]>;
}

class LaneCount<Scheme e, Shape s> { int it = !if(s.isScalar, 1, !div(e.width, s.lane.width)); }

// The operands of a shape under a scheme. In the legacy encoding, a 16-byte memory operand must be aligned.
class In<Scheme e, Shape s>
    : Part<Vector<LaneCount<e, s>.it, s.lane>, !if(!and(e.isLegacy, !not(s.isScalar)), 16, 1)> {
  int lanes = LaneCount<e, s>.it;
  int blockLanes = !div(128, s.lane.width); // Most instructions work on each 128-bit block separately.
  Type integers = Vector<LaneCount<e, s>.it, Integer<s.lane.width>>;
  // A scalar instruction copies its other lanes from one of its inputs. The inputs may be commuted, so those lanes are
  // described as undefined.
  RegisterOperand result =
      VectorRegister<Vector<LaneCount<e, s>.it, s.lane>, !if(s.isScalar, UndefinedUpper, KeepUpper)>;
  list<Feature> features = e.features # !if(e.isWide, [s.wideFeature], []<Feature>);
}

// The mask type, and the mask operand, with a bit for each lane.
class MaskOf<Scheme e, Shape s> {
  Type type = Vector<LaneCount<e, s>.it, i1>;
  RegisterOperand k = MaskRegister<LaneCount<e, s>.it>;
}

// The vector type, with lanes added if it is shorter than 128 bits.
class Whole<Type part> {
  Type it = Vector<!if(!lt(part.width, 128), !div(128, part.elementBits), part.lanes), Type<part.kind, part.elementBits>>;
}

class Nth<list<int> numbers, int n> { int it = numbers[n]; }
// A constant vector with these elements.
class ByLane<Type type, list<int> elements> { dag it = !dag(type, elements, ?); }

// For each lane, the first lane of its block.
class BlockStarts<int lanes, int blockLanes> {
  list<int> it = !foreach(n, !range(lanes), !and(n, !sub(0, blockLanes)));
}

// An opaque function, identified by its name and its type.
class Function<string functionName, Type resultType> : Opaque<resultType> { string name = functionName; }

// The operands in reverse order, as AT&T syntax writes them.
class Reversed<dag operands> {
  string it = !interleave(!foreach(n, !range(!sub(!size(operands), 1), -1, -1), "$" # !getdagname(operands, n)), ", ");
}

// Any vector instruction. `opcode` includes the second escape byte if there is one, as in 0x3800. `llvm` lists the
// names of its intrinsics for 128, 256 and 512 bits, without "llvm.x86.".
class Simd<Scheme e, Shape s, string mnemonic, dag operandList, list<dag> statements, int opcode,
           Placement placement, Feature feature = s.feature, list<string> llvm = [], list<int> prefix = s.prefix,
           string operandSyntax = Reversed<operandList>.it>
    : X86<operandList, !tolower(e.prefix) # mnemonic # " " # operandSyntax, statements,
          prefix # [0x0f] # !if(!gt(opcode, 0xff), [!srl(opcode, 8)], []<int>) # [!and(opcode, 0xff)], placement> {
  let scheme = e.number;
  Evex evex = !if(!and(!not(e.isLegacy), !exists<EvexOf>("Evex_" # mnemonic)), !cast<EvexOf>("Evex_" # mnemonic).it, NoEvex);
  int maskLanes = !mul(LaneCount<e, s>.it, evex.factor);
  list<Feature> evexFeatures = evex.features # !if(!lt(s.lane.width, 32), [AVX512BW], []<Feature>);
  let takesExtraRegisters = evex.exists;
  let maskings = !if(!and(evex.masks, !not(s.isScalar)), [Merging<maskLanes>, Zeroing<maskLanes>], []<Masking>);
  let skipsDisabledLanes = evex.skips;
  let broadcasts = !and(evex.broadcasts, !ge(s.lane.width, 32));
  let broadcastSyntax = "{1to$lanes}";
  let maskingFeatures = !if(e.isEvex, []<Feature>, [AVX512VL] # evexFeatures);
  let evexOperandBits = !cond(!eq(evex.wide, byLane): s.lane.width, !eq(evex.wide, asVex): operandBits,
                              true: !mul(evex.wide, 64));

  let features = [feature] # In<e, s>.features # !if(e.isEvex, evexFeatures, []<Feature>);
  defvar llvmName = !listconcat(llvm, ["", "", ""])[!logtwo(!div(e.width, 128))];
  let intrinsic = !if(!empty(llvmName), "", "llvm.x86." # llvmName);
}

// An instruction with the inputs $a and $b, and any others in `more`. In the legacy encoding the result overwrites $a.
class Binary<Scheme e, Shape s, string mnemonic, dag result, int opcode, Feature feature = s.feature,
             list<string> llvm = [], list<int> prefix = s.prefix, Operand source = In<e, s>.rm, dag more = (ops)>
    : Simd<e, s, mnemonic,
           !con(!if(e.isLegacy, (ops), (ops In<e, s>.result:$dst)), (ops In<e, s>.r:$a, source:$b), more),
           [!if(e.isLegacy, (set $a, result), (set $dst, result))], opcode,
           !if(e.isLegacy, ModRM<"a", "b">, ThreeRegisters<"dst", "a", "b">), feature, llvm, prefix>;

// An instruction with the input $src, and any others in `more`.
class Unary<Scheme e, Shape s, string mnemonic, dag result, int opcode, Feature feature = s.feature,
            list<string> llvm = [], list<int> prefix = s.prefix, Operand source = In<e, s>.rm,
            Operand destination = In<e, s>.r, dag more = (ops), Placement placement = RM>
    : Simd<e, s, mnemonic, !con((ops destination:$dst, source:$src), more), [(set $dst, result)], opcode,
           placement, feature, llvm, prefix>;

// Like Unary, for packed or scalar floats. A scalar instruction with VEX copies its other lanes from one more source
// register, and the destination is given as that register.
class FloatUnary<Scheme e, Shape s, string mnemonic, dag result, int opcode, Feature feature = s.feature,
                 list<string> llvm = [], list<int> prefix = s.prefix, Operand source = In<e, s>.rm,
                 dag more = (ops), bit merges = !and(s.isScalar, !not(e.isLegacy))>
    : Simd<e, s, mnemonic, !con((ops In<e, s>.r:$dst, source:$src), more), [(set $dst, result)], opcode,
           !if(merges, ThreeRegisters<"dst", "dst", "src">, RM), feature, llvm, prefix,
           Reversed<!con((ops ?:$dst, ?:$src), more)>.it # !if(merges, ", $dst", "")>;

class FloatShapes<Scheme e> { list<Shape> it = !if(e.isWide, [PS, PD], [SS, SD, PS, PD]); }

// The names of the intrinsics for a packed float instruction, such as "sse2.min.pd" and "avx.min.pd.256".
class FloatNames<Shape s, string name, string set = !if(!eq(s.feature, SSE), "sse", "sse2")> {
  list<string> it =
      !if(s.isScalar, []<string>, [set # "." # name # "." # s.suffix, "avx." # name # "." # s.suffix # ".256"]);
}
class IntegerNames<string name, string set = "sse2", string ending = ""> {
  list<string> it = [set # "." # name # ending, "avx2." # name, "avx512." # name # ".512"];
}
class EvexNames<string name> {
  list<string> it = !foreach(width, [128, 256, 512], !if(!empty(name), "", "avx512." # name # "." # width));
}

class X86Intrinsic<string name, dag parameterList, list<dag> stepList, list<Feature> needs = []>
    : Intrinsic<"llvm.x86." # name, parameterList, stepList> {
  let features = needs;
}

// Unless `lanes` is 0, the parameter $m is a mask for that many lanes, and the parameter that `other` names supplies
// the disabled ones.
class Avx512Intrinsic<string name, dag parameterList, dag step, int lanes = 0, string other = "other", dag last = (ops)>
    : X86Intrinsic<"avx512." # name, !con(parameterList, last), [step]> {
  let mask = !if(lanes, "m", "");
  let otherwise = !if(lanes, other, "");
  let maskedLanes = lanes;
}
class MaskedIntrinsic<string name, dag inputs, dag step, Type result, int lanes>
    : Avx512Intrinsic<name, !con(inputs, (ops result:$other, i32:$m)), step, lanes>;

def Selector : Immediate<i32, 8, false>;
