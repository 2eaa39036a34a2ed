// Moving whole vector registers, their lanes and their sign bits.

class Move<Scheme e, Shape s, string mnemonic, Operand to, Operand from, int opcode, Placement placement,
           list<int> prefix = s.prefix, Feature feature = s.feature, list<string> llvm = []>
    : Simd<e, s, mnemonic, (ops to:$dst, from:$src), [(set $dst, $src)], opcode, placement, feature, llvm, prefix> {
  let features = [feature] # e.features # !if(e.isEvex, evexFeatures, []<Feature>);
}

class Aligned<Scheme e, Shape s> { Memory it = Mem<In<e, s>.type, !div(e.width, 8)>; }

multiclass WholeMoves<Scheme e, Shape s, string mnemonic, Memory memory, int loadOpcode, int storeOpcode,
                      list<int> prefix = s.prefix> {
  let ifReversed = storeOpcode in
  def "" : Move<e, s, mnemonic, In<e, s>.r, OneOf<[In<e, s>.r, memory]>, loadOpcode, RM, prefix>;
  def "store" : Move<e, s, mnemonic, memory, In<e, s>.r, storeOpcode, MR, prefix>;
}

foreach e = allSchemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  defm v#MOVAPS#y : WholeMoves<e, PS, "movaps", Aligned<e, PS>.it, 0x28, 0x29>;
  defm v#MOVAPD#y : WholeMoves<e, PD, "movapd", Aligned<e, PD>.it, 0x28, 0x29>;
  if !not(e.isEvex) then
  defm v#MOVDQA#y : WholeMoves<e, PQ, "movdqa", Aligned<e, PQ>.it, 0x6f, 0x7f>;
  let extraCost = 2 in {
    defm v#MOVUPS#y : WholeMoves<e, PS, "movups", Mem<In<e, PS>.type>, 0x10, 0x11>;
    defm v#MOVUPD#y : WholeMoves<e, PD, "movupd", Mem<In<e, PD>.type>, 0x10, 0x11>;
    if !not(e.isEvex) then
  defm v#MOVDQU#y : WholeMoves<e, PQ, "movdqu", Mem<In<e, PQ>.type>, 0x6f, 0x7f, [0xf3]>;
  }
  if !not(e.isEvex) then
  let extraCost = 3 in
  def v#LDDQU#y : Move<e, PB, "lddqu", In<e, PB>.r, Mem<In<e, PB>.type>, 0xf0, RM, [0xf2], SSE3,
                       ["sse3.ldu.dq", "avx.ldu.dq.256"]>;

  // These bypass the cache, which makes the next access slow.
  let cycles = 30 in {
    def v#MOVNTPS#y : Move<e, PS, "movntps", Aligned<e, PS>.it, In<e, PS>.r, 0x2b, MR>;
    def v#MOVNTPD#y : Move<e, PD, "movntpd", Aligned<e, PD>.it, In<e, PD>.r, 0x2b, MR>;
    def v#MOVNTDQ#y : Move<e, PQ, "movntdq", Aligned<e, PQ>.it, In<e, PQ>.r, 0xe7, MR>;
    def v#MOVNTDQA#y : Unary<e, PQ, "movntdqa", (or $src, 0), 0x382a, SSE41, source = Aligned<e, PQ>.it>;
  }
  def : Intrinsic<"streamingstore", (ops Aligned<e, PS>.it:$address, In<e, PS>.type:$value),
                  [(!cast<Instruction>(v # "MOVNTPS" # y) $address, $value)]>;
  def : Intrinsic<"streamingload", (ops Aligned<e, PQ>.it:$address), [(!cast<Instruction>(v # "MOVNTDQA" # y) $address)]>;
}
let cycles = 30, features = [SSE2] in
foreach s = longSizes in
  def MOVNTI#s.width : Sized<s, "movnti", "$src, $dst", (ops s.m:$dst, s.r:$src), [(set $dst, $src)], [0x0f, 0xc3], MR>;
foreach s = longSizes in
  def : Intrinsic<"streamingstore", (ops s.m:$address, s.type:$value), [(!cast<Instruction>("MOVNTI" # s.width) $address, $value)]>;

//===--- Single lanes ---===//

class IntoLaneZero<Scheme e, Shape s, string mnemonic, Operand from, int opcode, list<int> prefix = s.prefix>
    : Unary<e, s, mnemonic, (insertlane (s.type 0), $src, 0), opcode, prefix = prefix, source = from>;

class OutOfLane<Scheme e, Shape s, string mnemonic, Operand to, int lane, int opcode, list<int> prefix = s.prefix>
    : Unary<e, s, mnemonic, (extractlane $src, lane), opcode, prefix = prefix, source = s.r, destination = to,
            placement = MR>;

class LaneNumber<Shape s> { dag it = (ops Immediate<i32, !logtwo(s.type.lanes), false>:$lane); }

class Insert<Scheme e, Shape s, RegisterOperand from, int opcode, Feature feature = SSE41>
    : Binary<e, s, "pinsr" # s.suffix, (insertlane $a, $b, $lane), opcode, feature,
             source = OneOf<[from, Mem<s.lane>]>, more = LaneNumber<s>.it> {
  let cycles = 2;
}

class Extract<Scheme e, Shape s, Operand to, Type type, int opcode, Feature feature = SSE41,
              Placement placement = MR, string mnemonic = "pextr" # s.suffix>
    : Unary<e, s, mnemonic, (zext type, (extractlane $src, $lane)), opcode, feature, source = s.r,
            destination = to, more = LaneNumber<s>.it, placement = placement> {
  let cycles = 3;
}

foreach e = narrowSchemes in {
  defvar v = e.prefix;
  // A load by MOVSS or MOVSD clears the other lanes. Between registers they keep them, so those forms are in
  // sse-shuffles.td.
  foreach s = [SS, SD] in {
    def v#MOV#s.name#load : Move<e, s, "mov" # s.suffix, VectorRegister<s.type, ZeroUpper>, s.m, 0x10, RM>;
    def v#MOV#s.name#store : Move<e, s, "mov" # s.suffix, s.m, s.r, 0x11, MR>;
  }
  let cycles = 2 in {
    def v#MOVDin : IntoLaneZero<e, PL, "movd", Long.rm, 0x6e>;
    def v#MOVDout : OutOfLane<e, PL, "movd", Long.rm, 0, 0x7e>;
    let operandBits = 64 in {
      def v#MOVQin : IntoLaneZero<e, PQ, "movq", GR64, 0x6e>;
      def v#MOVQout : OutOfLane<e, PQ, "movq", GR64, 0, 0x7e>;
    }
  }
  def v#MOVQload : IntoLaneZero<e, PQ, "movq", Quad.m, 0x7e, [0xf3]>;
  def v#MOVQstore : OutOfLane<e, PQ, "movq", Quad.m, 0, 0xd6>;
  def v#MOVQ : Unary<e, PQ, "movq", (shuffle $src, (v2i64 0), [0, 2]), 0x7e, prefix = [0xf3], source = PQ.r>;

  // One half of a register, to or from memory.
  foreach s = [PS, PD] in
    foreach half = [0, 1] in {
      defvar name = "MOV" # !if(half, "H", "L") # s.name;
      defvar opcode = !if(half, 0x16, 0x12);
      def v#name#load : Binary<e, PD, !tolower(name), (insertlane $a, $b, half), opcode, s.feature,
                               prefix = s.prefix, source = SD.m>;
      let extraCost = 2, features = [s.feature] # e.features in
      def v#name#store : OutOfLane<e, PD, !tolower(name), SD.m, half, !add(opcode, 1), s.prefix>;
    }

  def v#PINSRB : Insert<e, PB, RegisterOperand<GPR, i8, KeepUpper, name32>, 0x3a20>;
  def v#PINSRW : Insert<e, PW, RegisterOperand<GPR, i16, KeepUpper, name32>, 0xc4, SSE2>;
  def v#PINSRD : Insert<e, PL, GR32, 0x3a22>;
  def v#PEXTRB : Extract<e, PB, GR32, i32, 0x3a14>;
  def v#PEXTRBstore : Extract<e, PB, Byte.m, i8, 0x3a14>;
  def v#PEXTRW : Extract<e, PW, GR32, i32, 0xc5, SSE2, RM>;
  def v#PEXTRWstore : Extract<e, PW, Word.m, i16, 0x3a15>;
  def v#PEXTRD : Extract<e, PL, Long.rm, i32, 0x3a16>;
  def v#EXTRACTPS : Extract<e, PL, Long.rm, i32, 0x3a17, mnemonic = "extractps">;
  let operandBits = 64 in {
    def v#PINSRQ : Insert<e, PQ, GR64, 0x3a22>;
    def v#PEXTRQ : Extract<e, PQ, Quad.rm, i64, 0x3a16>;
  }

  // Stores the bytes whose sign is set in $mask.
  let cycles = 40 in
  def v#MASKMOVDQU
      : Simd<e, PB, "maskmovdqu", (ops PB.r:$src, PB.r:$mask, FixedRegister<RDI, GR64>:$to),
             !foreach(n, !range(16), (when (slt (extractlane $mask, n), 0), (store (extractlane $src, n), (add $to, n)))),
             0xf7, ModRM<"src", "mask">, llvm = ["sse2.maskmov.dqu"], operandSyntax = "$mask, $src">;
}

// MOVMSKPS and its like collect the sign bit of each lane in a general register.
class SignBits<Scheme e, Shape s, string mnemonic, int opcode, list<string> llvm, int lanes = In<e, s>.lanes>
    : Unary<e, s, mnemonic,
            (zext i32, (bitcast Integer<lanes>, (trunc Vector<lanes, i1>, (slt (bitcast In<e, s>.integers, $src), 0)))),
            opcode, llvm = llvm, source = In<e, s>.r, destination = GR32> {
  let cycles = 2;
}

// Makes all zeros or all ones by combining a register with itself. The processor knows that this does not depend on the
// register's old value.
class FromNothing<Scheme e, Shape s, string mnemonic, int element, int opcode, RegisterOperand to = In<e, s>.r>
    : Simd<e, s, mnemonic, (ops to:$dst), [(set $dst, (to.type element))], opcode,
           !if(e.isLegacy, Self, ThreeRegisters<"dst", "dst", "dst">),
           operandSyntax = !if(e.isLegacy, "$dst, $dst", "$dst, $dst, $dst")> {
  let maskings = [];
}

foreach e = schemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  foreach s = [PS, PD] in
    def v#MOVMSK#s.name#y : SignBits<e, s, "movmsk" # s.suffix, 0x50, FloatNames<s, "movmsk">.it>;
  def v#PMOVMSKB#y : SignBits<e, PB, "pmovmskb", 0xd7, IntegerNames<"pmovmskb", ending = ".128">.it>;
  def v#PCMPEQDself#y : FromNothing<e, PL, "pcmpeqd", -1, 0x76>;
}
foreach e = narrowSchemes in
  def e.prefix#XORPSself : FromNothing<e, PS, "xorps", 0, 0x57>;
// A VEX instruction on 128 bits clears the rest of the register, so it makes longer zeros too.
def VXORPSselfY : FromNothing<Vex128, PS, "xorps", 0, 0x57, VectorRegister<v8f32, named = 128>>;
let features = [AVX512F] in
def VXORPSselfZ : FromNothing<Vex128, PS, "xorps", 0, 0x57, VectorRegister<v16f32, named = 128>>;

//===--- Broadcasts, and halves of 256 bits ---===//

// A broadcast from a register always needs AVX2. From memory, AVX suffices for floats.
multiclass Broadcast<Scheme e, Shape s, string mnemonic, int opcode> {
  defvar result = (splat In<e, s>.type, $src);
  let cycles = !if(e.isWide, 3, 1) in
  def "" : Unary<e, s, mnemonic, result, opcode, AVX2, prefix = [0x66], source = Part<s.lane>.r>;
  def load : Unary<e, s, mnemonic, result, opcode, s.wideFeature, prefix = [0x66], source = Mem<s.lane>>;
}

foreach e = schemesFromVex in {
  defm VBROADCASTSS#e.suffix : Broadcast<e, PS, "broadcastss", 0x3818>;
  defm VPBROADCASTB#e.suffix : Broadcast<e, PB, "pbroadcastb", 0x3878>;
  defm VPBROADCASTW#e.suffix : Broadcast<e, PW, "pbroadcastw", 0x3879>;
  defm VPBROADCASTD#e.suffix : Broadcast<e, PL, "pbroadcastd", 0x3858>;
  defm VPBROADCASTQ#e.suffix : Broadcast<e, PQ, "pbroadcastq", 0x3859>;
}
foreach e = [Vex256, Evex512] in
  defm VBROADCASTSD#e.suffix : Broadcast<e, PD, "broadcastsd", 0x3819>;

foreach e = vexSchemes in
  foreach s = integerShapes in {
    defvar moved = !if(!eq(s, PQ), (VMOVQin $x), (VMOVDin $x));
    def : Rule<(splat In<e, s>.type, s.lane:$x), [(!cast<Instruction>("VPBROADCAST" # s.name # e.suffix) moved)]>;
  }

def HalfNumber : Immediate<i32, 1, false>;
multiclass Halves<Shape s, string letter, int offset> {
  defvar half = (lookup $src, (add (splat v2i32, (shl $half, 1)), (v2i32 0, 1)));
  defvar wide = In<Vex256, s>;
  let cycles = 3 in {
    def VEXTRACT#NAME : Unary<Vex256, s, "extract" # letter # "128", half, !add(0x3a19, offset), source = wide.r,
                              destination = VectorRegister<s.type, ZeroUpper, 256, 128>,
                              more = (ops HalfNumber:$half), placement = MR>;
    def VEXTRACT#NAME#store : Unary<Vex256, s, "extract" # letter # "128", half, !add(0x3a19, offset), source = wide.r,
                                    destination = Mem<s.type>, more = (ops HalfNumber:$half), placement = MR>;
  }
  let cycles = 2 in
  def VINSERT#NAME : Binary<Vex256, s, "insert" # letter # "128",
                            (select (eq (splat v4i64, (zext i64, $half)), (v4i64 0, 0, 1, 1)),
                                    (shuffle $b, $b, [0, 1, 0, 1]), $a),
                            !add(0x3a18, offset), source = Part<s.type>.rm, more = (ops HalfNumber:$half)>;
  def VBROADCAST#NAME : Unary<Vex256, s, "broadcast" # letter # "128", (shuffle $src, $src, [0, 1, 0, 1]),
                              !add(0x381a, !mul(offset, 2)), source = Mem<s.type>>;
}
defm F128 : Halves<PD, "f", 0>;
defm I128 : Halves<PQ, "i", 0x20>;

// PMOVSX and PMOVZX extend the first lanes of the source.
multiclass Extensions<Scheme e, Shape from, Shape to, int offset> {
  defvar narrow = Part<Vector<In<e, to>.lanes, from.lane>>.rm;
  defvar letters = from.suffix # to.suffix;
  let cycles = !if(e.isWide, 3, 1) in {
    def e.prefix#PMOVSX#NAME#e.suffix : Unary<e, to, "pmovsx" # letters, (sext In<e, to>.type, $src),
                                              !add(0x3820, offset), SSE41, source = narrow>;
    def e.prefix#PMOVZX#NAME#e.suffix : Unary<e, to, "pmovzx" # letters, (zext In<e, to>.type, $src),
                                              !add(0x3830, offset), SSE41, source = narrow>;
  }
}
foreach e = allSchemes in {
  defm BW : Extensions<e, PB, PW, 0>;
  defm BD : Extensions<e, PB, PL, 1>;
  defm BQ : Extensions<e, PB, PQ, 2>;
  defm WD : Extensions<e, PW, PL, 3>;
  defm WQ : Extensions<e, PW, PQ, 4>;
  defm DQ : Extensions<e, PL, PQ, 5>;
}
