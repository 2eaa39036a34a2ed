// Moving whole SSE registers, their low lanes and their sign bits.

multiclass WholeMoves<string mnemonic, Shape s, Memory memory, list<int> prefix, int loadOpcode,
                      int storeOpcode> {
  def "" : SseMove<mnemonic, s.r, OneOf<[s.r, memory]>, prefix # [0x0f, loadOpcode], RM, s.feature>;
  def "store" : SseMove<mnemonic, memory, s.r, prefix # [0x0f, storeOpcode], MR, s.feature>;
}

defm MOVAPS : WholeMoves<"movaps", PS, PS.m, [], 0x28, 0x29>;
defm MOVAPD : WholeMoves<"movapd", PD, PD.m, [0x66], 0x28, 0x29>;
defm MOVDQA : WholeMoves<"movdqa", PQ, PQ.m, [0x66], 0x6f, 0x7f>;
let extraCost = 2 in {
  defm MOVUPS : WholeMoves<"movups", PS, Mem<v4f32>, [], 0x10, 0x11>;
  defm MOVUPD : WholeMoves<"movupd", PD, Mem<v2f64>, [0x66], 0x10, 0x11>;
  defm MOVDQU : WholeMoves<"movdqu", PQ, Mem<v2i64>, [0xf3], 0x6f, 0x7f>;
}

// These bypass the cache, which makes the next access slow.
let cycles = 30 in {
  def MOVNTPS : SseMove<"movntps", PS.m, PS.r, [0x0f, 0x2b], MR, SSE>;
  def MOVNTPD : SseMove<"movntpd", PD.m, PD.r, [0x66, 0x0f, 0x2b], MR>;
  def MOVNTDQ : SseMove<"movntdq", PQ.m, PQ.r, [0x66, 0x0f, 0xe7], MR>;
  foreach s = longSizes in
    def MOVNTI#s.width
        : SseMove<"movnti" # s.suffix, s.m, s.r, [0x0f, 0xc3], MR> { let operandBits = s.width; }
}

// From memory these clear the other lanes. Between registers they merge: see sse-shuffles.td.
foreach s = [SS, SD] in {
  def MOV#s.name#load : SseMove<"mov" # s.suffix, s.cleared, s.m, s.prefix # [0x0f, 0x10], RM, s.feature>;
  def MOV#s.name#store : SseMove<"mov" # s.suffix, s.m, s.r, s.prefix # [0x0f, 0x11], MR, s.feature>;
}

class SseOut<string mnemonic, Operand destination, Shape s, dag result, list<int> bytes>
    : X86<(ops destination:$dst, s.r:$src), mnemonic # " $src, $dst", [(set $dst, result)], bytes, MR> {
  let features = [s.feature];
}

class IntoLaneZero<string mnemonic, Shape s, Operand source, list<int> bytes>
    : Sse<mnemonic, s.r, source, (insertlane (s.type 0), $src, 0), bytes>;

let cycles = 2 in {
  def MOVDin : IntoLaneZero<"movd", PL, Long.rm, [0x66, 0x0f, 0x6e]>;
  def MOVDout : SseOut<"movd", Long.rm, PL, (extractlane $src, 0), [0x66, 0x0f, 0x7e]>;
  let operandBits = 64 in {
    def MOVQin : IntoLaneZero<"movq", PQ, GR64, [0x66, 0x0f, 0x6e]>;
    def MOVQout : SseOut<"movq", GR64, PQ, (extractlane $src, 0), [0x66, 0x0f, 0x7e]>;
  }
}
def MOVQload : IntoLaneZero<"movq", PQ, Quad.m, [0xf3, 0x0f, 0x7e]>;
def MOVQstore : SseOut<"movq", Quad.m, PQ, (extractlane $src, 0), [0x66, 0x0f, 0xd6]>;
def MOVQ : Sse<"movq", PQ.r, PQ.r, (shuffle $src, (v2i64 0), [0, 2]), [0xf3, 0x0f, 0x7e]>;

// One half of a register, to or from memory.
foreach s = [PS, PD] in
  foreach half = [0, 1] in {
    defvar name = "MOV" # !if(half, "H", "L") # s.name;
    defvar opcode = !if(half, 0x16, 0x12);
    let features = [s.feature] in {
      def name#load
          : Sse<!tolower(name), PD.r, SD.m, (insertlane $dst, $src, half), s.prefix # [0x0f, opcode]>;
      def name#store
          : SseOut<!tolower(name), SD.m, PD, (extractlane $src, half), s.prefix # [0x0f, !add(opcode, 1)]> {
        let extraCost = 2;
      }
    }
  }

def WordLane : Immediate<i32, 3, false>;
let features = [SSE2], cycles = 2 in {
  def PINSRW : X86<(ops PW.r:$dst, OneOf<[RegisterOperand<GPR, i16, KeepUpper, name32>, Word.m]>:$src,
                    WordLane:$lane),
                   "pinsrw $lane, $src, $dst", [(set $dst, (insertlane $dst, $src, $lane))],
                   [0x66, 0x0f, 0xc4], RM>;
  def PEXTRW : X86<(ops GR32:$dst, PW.r:$src, WordLane:$lane), "pextrw $lane, $src, $dst",
                   [(set $dst, (zext i32, (extractlane $src, $lane)))], [0x66, 0x0f, 0xc5], RM>;
}

class SignBits<string mnemonic, Shape s, dag lanes, int opcode>
    : Sse<mnemonic, GR32, s.r,
          (zext i32, (bitcast !cast<Type>("i" # s.type.lanes),
                              (trunc !cast<Type>("v" # s.type.lanes # "i1"), (slt lanes, 0)))),
          s.prefix # [0x0f, opcode], s.feature> {
  let cycles = 2;
}
def MOVMSKPS : SignBits<"movmskps", PS, (bitcast v4i32, $src), 0x50>;
def MOVMSKPD : SignBits<"movmskpd", PD, (bitcast v2i64, $src), 0x50>;
def PMOVMSKB : SignBits<"pmovmskb", PB, (or $src, 0), 0xd7>;

// The processor knows that these do not depend on the register.
let features = [SSE] in
def XORPSself : X86<(ops PS.r:$dst), "xorps $dst, $dst", [(set $dst, (v4f32 0))], [0x0f, 0x57], Self>;
let features = [SSE2] in
def PCMPEQDself
    : X86<(ops PL.r:$dst), "pcmpeqd $dst, $dst", [(set $dst, (v4i32 -1))], [0x66, 0x0f, 0x76], Self>;
