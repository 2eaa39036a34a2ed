// What EVEX, the encoding of AVX-512, adds to an instruction: 32 registers, 512 bits, masks and broadcasts. An
// instruction that also has a VEX encoding is described only once, and the encoder uses EVEX only where it must.

class MaskRegister<int lanes> : RegisterOperand<Masks, Vector<lanes, i1>, ZeroUpper>;
class Merging<int lanes> : Masking<MaskRegister<lanes>, false, " {$enabled}">;
class Zeroing<int lanes> : Masking<MaskRegister<lanes>, true, " {$enabled} {z}">;
// A comparison always clears the disabled lanes, and its syntax does not say so.
class Restricting<int lanes> : Masking<MaskRegister<lanes>, true, " {$enabled}">;

// An Evex record says what the EVEX encoding of an instruction offers. `needs` lists the features beyond AVX512F, and
// beyond the AVX512BW that lanes of 8 and 16 bits imply. `w` gives the W bit: 0, 1, byLane (set for lanes of 64 bits),
// or asVex (the same as in the VEX encoding).
defvar byLane = -1;
defvar asVex = 2;
class Evex<bit hasMasks, bit hasBroadcast, bit skipsLanes, list<Feature> needs = [], int w = byLane, int laneFactor = 1> {
  bit exists = true;
  bit masks = hasMasks;
  bit broadcasts = hasBroadcast; // Ignored for lanes of 8 and 16 bits, which are never broadcast.
  bit skips = skipsLanes;
  list<Feature> features = needs;
  int wide = w;
  int factor = laneFactor; // The result has this many times the lanes of the instruction's shape.
}
def NoEvex : Evex<false, false, false> { let exists = false; }
// The usual kinds. In a ByLanes instruction each lane of the result depends only on the same lane of the operands, so a
// disabled lane is not loaded.
class ByLanes<list<Feature> needs = [], int w = byLane> : Evex<true, true, true, needs, w>;
class AcrossLanes<list<Feature> needs = [], int w = byLane> : Evex<true, true, false, needs, w>;
class NoBroadcast<bit skipsLanes, list<Feature> needs = [], int w = byLane> : Evex<true, false, skipsLanes, needs, w>;
class NoMasks<list<Feature> needs = [], int w = byLane> : Evex<false, false, false, needs, w>;

class EvexOf<Evex kind> { Evex it = kind; }
multiclass HaveEvex<Evex kind, list<string> stems, list<string> endings = [""]> {
  foreach stem = stems in
    foreach ending = endings in
      def NAME # stem # ending : EvexOf<kind>;
}

// The SSE and AVX instructions that also have an EVEX encoding. Simd looks them up by mnemonic. Scalar instructions get
// no masked forms, since a scalar i1 is never in a mask register.
defvar packed = ["ps", "pd"];
defvar everyFloat = ["ps", "pd", "ss", "sd"];
defm Evex_ : HaveEvex<ByLanes<>, ["padd", "psub", "pminu", "pmaxu", "pmins", "pmaxs", "pabs", "psll", "psrl", "psra",
                                  "psllv", "psrlv", "psrav"], ["b", "w", "d", "q"]>;
defm Evex_ : HaveEvex<ByLanes<>, ["padds", "paddus", "psubs", "psubus", "pavg"], ["b", "w"]>;
defm Evex_ : HaveEvex<ByLanes<>, ["pmullw", "pmulhw", "pmulhuw", "pmulhrsw", "pmulld", "pmuludq", "pmuldq", "cvtdq2ps",
                                  "cvtps2dq", "cvttps2dq"]>;
defm Evex_ : HaveEvex<ByLanes<>, ["cvtpd2ps", "cvtpd2dq", "cvttpd2dq"], ["", "x", "y"]>;
defm Evex_ : HaveEvex<ByLanes<w = 0>, ["cvtdq2pd", "cvtps2pd"]>;
defm Evex_ : HaveEvex<ByLanes<>, ["add", "sub", "mul", "div", "min", "max", "sqrt"], everyFloat>;
defm Evex_ : HaveEvex<ByLanes<[AVX512DQ]>, ["and", "andn", "or", "xor"], packed>;
foreach order = ["132", "213", "231"] in
  defm Evex_ : HaveEvex<ByLanes<>, ["fmadd", "fmsub", "fnmadd", "fnmsub", "fmaddsub", "fmsubadd"],
                        !foreach(suffix, everyFloat, order # suffix)>;

defm Evex_ : HaveEvex<AcrossLanes<>, ["unpckl", "unpckh", "shuf", "permil", "perm"], packed>;
defm Evex_ : HaveEvex<AcrossLanes<>, ["punpckl", "punpckh"], ["bw", "wd", "dq", "qdq"]>;
defm Evex_ : HaveEvex<AcrossLanes<>, ["pshufd", "pshuflw", "pshufhw", "pshufb", "palignr", "permd", "permq", "pmaddubsw"]>;
defm Evex_ : HaveEvex<Evex<true, true, false, [AVX512BW], laneFactor = 2>, ["packss", "packus"], ["wb", "dw"]>;

defm Evex_ : HaveEvex<NoBroadcast<true>, ["mova", "movu"], packed>;
defm Evex_ : HaveEvex<NoBroadcast<true, w = 0>, ["pmovsx", "pmovzx"], ["bw", "bd", "bq", "wd", "wq", "dq"]>;
defm Evex_ : HaveEvex<NoBroadcast<true>, ["cvtph2ps"]>;
defm Evex_ : HaveEvex<NoBroadcast<false>, ["movsldup", "movshdup", "movddup", "broadcastss", "broadcastsd", "cvtps2ph"]>;
defm Evex_ : HaveEvex<NoBroadcast<false>, ["pbroadcast"], ["b", "w", "d", "q"]>;
defm Evex_ : HaveEvex<NoBroadcast<false, [AVX512BW]>, ["pmaddwd"]>;

defm Evex_ : HaveEvex<NoMasks<>, ["movss", "movsd", "movd", "movq", "movlpd", "movhpd", "movlhps", "movhlps", "movntps",
                                  "movntpd", "insertps", "extractps", "psadbw", "pslldq", "psrldq", "comiss", "comisd",
                                  "ucomiss", "ucomisd"]>;
defm Evex_ : HaveEvex<NoMasks<>, ["pinsr", "pextr"], ["b", "w", "d", "q"]>;
defm Evex_ : HaveEvex<NoMasks<w = 0>, ["movlps", "movhps", "movntdq", "movntdqa", "cvtss2sd"]>;
defm Evex_ : HaveEvex<NoMasks<w = 1>, ["cvtsd2ss"]>;
defm Evex_ : HaveEvex<NoMasks<w = asVex>, ["cvtsi2ss", "cvtsi2sd"], ["l", "q"]>;
defm Evex_ : HaveEvex<NoMasks<w = asVex>, ["cvt", "cvtt"], ["ss2si", "sd2si"]>;
