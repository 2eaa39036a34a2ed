// Rearranging lanes. The tables of permutations and of lookups are derived from these.

// Interleaves the lanes of $a and $b, from the low or the high half of each 128-bit block.
class Unpack<Scheme e, Shape s, string mnemonic, int half, int opcode, int lanes = In<e, s>.lanes,
             int block = In<e, s>.blockLanes>
    : Binary<e, s, mnemonic,
             (shuffle $a, $b,
                      !foreach(n, !range(lanes),
                               !add(!and(n, !sub(0, block)), !div(!add(!and(n, !sub(block, 1)), !mul(half, block)), 2),
                                    !mul(!and(n, 1), lanes)))),
             opcode>;

// Narrows the signed lanes of both operands, clamping them to a range.
class Pack<Scheme e, Shape from, Shape to, string mnemonic, int least, int most, int opcode, Feature feature,
           list<string> llvm, int lanes = In<e, from>.lanes, int block = In<e, from>.blockLanes>
    : Binary<e, from, mnemonic,
             (bitcast In<e, from>.type,
                      (trunc In<e, to>.type,
                             (smin (smax (shuffle $a, $b,
                                                  !foreach(n, !range(!mul(lanes, 2)),
                                                           !add(!mul(!div(n, !mul(block, 2)), block),
                                                                !and(n, !sub(block, 1)),
                                                                !if(!and(n, block), lanes, 0)))),
                                         least), most))),
             opcode, feature, llvm>;

// A vector of indices that is decoded from the immediate $order: lane n is ($order >> shifts[n] & masks[n]) + bases[n].
class Fields<list<int> shifts, list<int> masks, list<int> bases = !listsplat(0, !size(shifts))> {
  defvar type = Vector<!size(shifts), i32>;
  dag it = (add (and (lshr (splat type, $order), ByLane<type, shifts>.it), ByLane<type, masks>.it),
                ByLane<type, bases>.it);
}

// The indices for PSHUFD and its like. In each block, the four lanes from `first` on are chosen by the four 2-bit
// fields of $order, and any others stay in place. `second` is added to the last two indices, so that SHUFPS takes them
// from its other operand.
class FourFields<int lanes, int block, int first = 0, int second = 0> {
  defvar picks = !foreach(n, !range(lanes), !eq(!and(n, !sub(block, 1), -4), first));
  dag it = Fields<!foreach(n, !range(lanes), !mul(!and(n, 3), 2)), !foreach(picked, picks, !if(picked, 3, 0)),
                  !foreach(n, !range(lanes), !if(picks[n], !add(!and(n, -4), !if(!and(n, 2), second, 0)), n))>.it;
}

// The indices for SHUFPD and its like. Each lane picks one of the two in its block, by one bit of $order. `second` is
// added to the indices of the odd lanes.
class OneBitEach<int lanes, int second = 0> {
  dag it = Fields<!range(lanes), !listsplat(1, lanes),
                  !foreach(n, !range(lanes), !add(!and(n, -2), !mul(!and(n, 1), second)))>.it;
}

class Order<int bitCount = 8> { dag it = (ops Immediate<i32, bitCount, false>:$order); }
class Joined<int lanes> { dag it = (shuffle $a, $b, !range(!mul(lanes, 2))); }

let extraCost = 1 in {
  class Selected<Scheme e, Shape s, string mnemonic, dag indices, int opcode, list<int> prefix = [0x66], int bitCount = 8>
      : Unary<e, s, mnemonic, (lookup $src, indices), opcode, prefix = prefix, more = Order<bitCount>.it>;

  class SelectedFromBoth<Scheme e, Shape s, dag indices, int bitCount>
      : Binary<e, s, "shuf" # s.suffix, (lookup Joined<In<e, s>.lanes>.it, indices), 0xc6, more = Order<bitCount>.it>;
}

// Takes the lane of $b where $order has a bit set, and otherwise that of $a. It costs less than a shuffle, since more
// execution units can blend than can move lanes.
class Blend<Scheme e, Shape s, string mnemonic, int opcode, Feature feature = SSE41, int lanes = In<e, s>.lanes>
    : Binary<e, s, mnemonic,
             (lookup Joined<lanes>.it,
                     (add (mul Fields<!foreach(n, !range(lanes), !and(n, 7)), !listsplat(1, lanes)>.it, lanes),
                          ByLane<Vector<lanes, i32>, !range(lanes)>.it)),
             opcode, feature, prefix = [0x66], more = Order<!if(!lt(lanes, 8), lanes, 8)>.it> {
  let extraCost = !if(!eq(s, PW), 1, -4);
}

// Takes the lane of $b where that of $mask is negative, and otherwise that of $a.
class BlendBySign<Scheme e, Shape s, string mnemonic, int legacyOpcode, int opcode, list<string> llvm>
    : Binary<e, s, mnemonic, (select (slt $mask, 0), $b, $a), !if(e.isLegacy, legacyOpcode, opcode), SSE41, llvm,
             [0x66], more = !if(e.isLegacy, (ops FixedRegister<XMM0, Part<In<e, s>.integers>.r>:$mask),
                                (ops Part<In<e, s>.integers>.r:$mask))> {
  let cycles = 2;
  let registerInImmediate = !if(e.isLegacy, "", "mask");
}

// In each 128-bit block, joins `low` and `high`, and takes the 16 bytes from `start` on.
class Slide<Scheme e, dag low, dag high, dag start> {
  defvar bytes = In<e, PB>;
  defvar at = (add (splat bytes.type, (trunc i8, start)), ByLane<bytes.type, !foreach(n, !range(bytes.lanes), !and(n, 15))>.it);
  defvar indices = (or (and at, 15), ByLane<bytes.type, BlockStarts<bytes.lanes, 16>.it>.it);
  dag it = (select (ult at, 16), (lookup low, indices), (lookup high, indices));
}

// A shift or rotation of $a by an immediate. With VEX, the field that usually names a source names the destination.
class ByImmediate<Scheme e, Shape s, string mnemonic, dag result, Immediate count, int opcode, int digit,
                  list<string> llvm = [], Operand source = In<e, s>.r>
    : Simd<e, s, mnemonic, !con(!if(e.isLegacy, (ops), (ops In<e, s>.r:$dst)), (ops source:$a, count:$count)),
           [!if(e.isLegacy, (set $a, result), (set $dst, result))], opcode,
           Digit<digit, "a", !if(e.isLegacy, "", "dst")>, llvm = llvm>;

def ByteCount : Immediate<i32, 4, false>;

foreach e = allSchemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  foreach half = [0, 1] in {
    defvar side = !if(half, "H", "L");
    defvar name = "punpck" # !tolower(side);
    def v#PUNPCK#side#BW#y : Unpack<e, PB, name # "bw", half, !if(half, 0x68, 0x60)>;
    def v#PUNPCK#side#WD#y : Unpack<e, PW, name # "wd", half, !if(half, 0x69, 0x61)>;
    def v#PUNPCK#side#DQ#y : Unpack<e, PL, name # "dq", half, !if(half, 0x6a, 0x62)>;
    def v#PUNPCK#side#QDQ#y : Unpack<e, PQ, name # "qdq", half, !add(0x6c, half)>;
    foreach s = [PS, PD] in
      def v#UNPCK#side#s.name#y : Unpack<e, s, "unpck" # !tolower(side) # s.suffix, half, !add(0x14, half)>;
  }

  defvar longs = In<e, PL>.lanes;
  defvar quads = In<e, PQ>.lanes;
  def v#PSHUFD#y : Selected<e, PL, "pshufd", FourFields<longs, 4>.it, 0x70>;
  def v#PSHUFLW#y : Selected<e, PW, "pshuflw", FourFields<In<e, PW>.lanes, 8>.it, 0x70, [0xf2]>;
  def v#PSHUFHW#y : Selected<e, PW, "pshufhw", FourFields<In<e, PW>.lanes, 8, 4>.it, 0x70, [0xf3]>;
  def v#SHUFPS#y : SelectedFromBoth<e, PS, FourFields<longs, 4, second = longs>.it, 8>;
  def v#SHUFPD#y : SelectedFromBoth<e, PD, OneBitEach<quads, quads>.it, quads>;

  def v#MOVSLDUP#y : Unary<e, PS, "movsldup", (shuffle $src, $src, !foreach(n, !range(longs), !and(n, -2))), 0x12,
                           SSE3, prefix = [0xf3]>;
  def v#MOVSHDUP#y : Unary<e, PS, "movshdup", (shuffle $src, $src, !foreach(n, !range(longs), !or(n, 1))), 0x16,
                           SSE3, prefix = [0xf3]>;
  def v#MOVDDUP#y : Unary<e, PD, "movddup",
                          !if(e.isWide, (shuffle $src, $src, !foreach(n, !range(quads), !and(n, -2))), (splat v2f64, $src)),
                          0x12, SSE3, prefix = [0xf2], source = !if(e.isWide, In<e, PD>.rm, SD.rm)>;

  defvar bytes = In<e, PB>;
  defvar zeros = (bytes.type 0);
  let extraCost = 1 in {
    def v#PSLLDQ#y : ByImmediate<e, PB, "pslldq", Slide<e, zeros, (or $a, 0), (sub 16, $count)>.it, ByteCount, 0x73, 7>;
    def v#PSRLDQ#y : ByImmediate<e, PB, "psrldq", Slide<e, (or $a, 0), zeros, (or $count, 0)>.it, ByteCount, 0x73, 3>;
    def v#PALIGNR#y : Binary<e, PB, "palignr", Slide<e, (or $b, 0), (or $a, 0), (or $count, 0)>.it, 0x3a0f, SSSE3,
                             more = (ops ByteCount:$count)>;
  }
  def v#PSHUFB#y
      : Binary<e, PB, "pshufb",
               (select (slt $b, 0), zeros,
                       (lookup $a, (or (and $b, 15), ByLane<bytes.type, BlockStarts<bytes.lanes, 16>.it>.it))),
               0x3800, SSSE3, IntegerNames<"pshuf.b", "ssse3", ".128">.it>;

  def v#PACKSSWB#y : Pack<e, PW, PB, "packsswb", -128, 127, 0x63, SSE2, IntegerNames<"packsswb", ending = ".128">.it>;
  def v#PACKUSWB#y : Pack<e, PW, PB, "packuswb", 0, 255, 0x67, SSE2, IntegerNames<"packuswb", ending = ".128">.it>;
  def v#PACKSSDW#y : Pack<e, PL, PW, "packssdw", -32768, 32767, 0x6b, SSE2, IntegerNames<"packssdw", ending = ".128">.it>;
  def v#PACKUSDW#y : Pack<e, PL, PW, "packusdw", 0, 65535, 0x382b, SSE41, IntegerNames<"packusdw", "sse41">.it>;
}

foreach e = schemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  def v#BLENDPS#y : Blend<e, PS, "blendps", 0x3a0c>;
  def v#BLENDPD#y : Blend<e, PD, "blendpd", 0x3a0d>;
  def v#PBLENDW#y : Blend<e, PW, "pblendw", 0x3a0e>;
  def v#BLENDVPS#y : BlendBySign<e, PS, "blendvps", 0x3814, 0x3a4a, ["sse41.blendvps", "avx.blendv.ps.256"]>;
  def v#BLENDVPD#y : BlendBySign<e, PD, "blendvpd", 0x3815, 0x3a4b, ["sse41.blendvpd", "avx.blendv.pd.256"]>;
  def v#PBLENDVB#y : BlendBySign<e, PB, "pblendvb", 0x3810, 0x3a4c, IntegerNames<"pblendvb", "sse41">.it>;
}

// INSERTPS puts a float into the lane that bits 4 and 5 of $order name, and clears the lanes that bits 0 to 3 mark.
// Bits 6 and 7 choose the lane of a source register, and a load ignores them. So $order has a 6-bit alternative, for
// which the register form agrees with the load, and can be folded.
class InsertFloat<Scheme e, Operand from, dag element>
    : Binary<e, PS, "insertps",
             (select (eq Fields<[0, 1, 2, 3], [1, 1, 1, 1]>.it, 0),
                     (insertlane $a, element, (and (lshr $order, 4), 3)), (v4f32 0)),
             0x3a21, SSE41, prefix = [0x66], source = from,
             more = (ops OneOf<[Immediate<i32, 6, false>, Selector]>:$order)>;

foreach e = narrowSchemes in {
  defvar v = e.prefix;
  let ifReversed = 0x11 in {
    def v#MOVSS : Binary<e, PS, "movss", (shuffle $a, $b, [4, 1, 2, 3]), 0x10, prefix = [0xf3], source = PS.r>;
    def v#MOVSD : Binary<e, PD, "movsd", (shuffle $a, $b, [2, 1]), 0x10, prefix = [0xf2], source = PD.r>;
  }
  def v#MOVLHPS : Binary<e, PS, "movlhps", (shuffle $a, $b, [0, 1, 4, 5]), 0x16, source = PS.r>;
  def v#MOVHLPS : Binary<e, PS, "movhlps", (shuffle $a, $b, [6, 7, 2, 3]), 0x12, source = PS.r>;
  let intrinsic = "llvm.x86.sse41.insertps" in
  def v#INSERTPS : InsertFloat<e, PS.r, (extractlane $b, (lshr $order, 6))>;
  def v#INSERTPSload : InsertFloat<e, SS.m, (bitcast f32, $b)>;
}

// Each lane of $b picks a lane of the same block of $a, by its bits from `shift` up.
class PermuteInBlocks<Scheme e, Shape s, int shift, int opcode, Type indices = In<e, s>.integers,
                      int block = In<e, s>.blockLanes>
    : Binary<e, s, "permil" # s.suffix,
             (lookup $a, (or (and (lshr $b, shift), !sub(block, 1)),
                             ByLane<indices, BlockStarts<indices.lanes, block>.it>.it)),
             opcode, AVX, FloatNames<s, "vpermilvar", "avx">.it, [0x66], Part<indices>.rm>;

foreach e = schemesFromVex in {
  defvar y = e.suffix;
  def VPERMILPSi#y : Selected<e, PS, "permilps", FourFields<In<e, PS>.lanes, 4>.it, 0x3a04>;
  def VPERMILPDi#y : Selected<e, PD, "permilpd", OneBitEach<In<e, PD>.lanes>.it, 0x3a05, bitCount = In<e, PD>.lanes>;
  def VPERMILPS#y : PermuteInBlocks<e, PS, 0, 0x380c>;
  def VPERMILPD#y : PermuteInBlocks<e, PD, 1, 0x380d>;
  if !not(e.isEvex) then
    def VPBLENDD#y : Blend<e, PL, "pblendd", 0x3a02, AVX2>;
}

//===--- Across blocks ---===//

// Each half of the result is one of the four halves of the operands, or zero.
class PermuteHalves<Shape s, string mnemonic, int opcode>
    : Binary<Vex256, s, mnemonic,
             (select (sext v4i64, (eq Fields<[3, 3, 7, 7], [1, 1, 1, 1]>.it, 0)),
                     (lookup Joined<4>.it, (or (shl Fields<[0, 0, 4, 4], [3, 3, 3, 3]>.it, 1), (v4i32 0, 1, 0, 1))),
                     (In<Vex256, s>.type 0)),
             opcode, more = Order<>.it>;

let cycles = 3 in {
  def VPERM2F128 : PermuteHalves<PD, "perm2f128", 0x3a06>;
  def VPERM2I128 : PermuteHalves<PQ, "perm2i128", 0x3a46>;
  foreach e = [Vex256, Evex512] in {
    defvar z = !if(e.isEvex, "Z", "");
    defvar last = !sub(In<e, PL>.lanes, 1);
    let operandBits = 64, features = [AVX2] # e.features in {
      def VPERMQ#z : Selected<e, PQ, "permq", FourFields<In<e, PQ>.lanes, 4>.it, 0x3a00>;
      def VPERMPD#z : Selected<e, PD, "permpd", FourFields<In<e, PQ>.lanes, 4>.it, 0x3a01>;
    }
    def VPERMD#z : Binary<e, PL, "permd", (lookup $b, (and $a, last)), 0x3836>;
    def VPERMPS#z : Binary<e, PS, "permps", (lookup $b, (and (bitcast In<e, PL>.type, $a), last)), 0x3816, AVX2, prefix = [0x66]>;
  }
}
def : X86Intrinsic<"avx2.permd", (ops v8i32:$table, v8i32:$indices), [(VPERMD $indices, $table)]>;
def : X86Intrinsic<"avx2.permps", (ops v8f32:$table, v8f32:$indices), [(VPERMPS $indices, $table)]>;
