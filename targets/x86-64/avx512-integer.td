// The integer instructions that AVX-512 added.

// One instruction for each of 128, 256 and 512 bits.
multiclass NewBinary<Shape s, dag result, int opcode, Evex kind = ByLanes<>, string llvm = ""> {
  let evex = kind in
  foreach e = evexSchemes in
    def NAME#e.suffix : Binary<e, s, !tolower(!substr(NAME, 1)), result, opcode, llvm = EvexNames<llvm>.it>;
}
multiclass NewUnary<Shape s, dag result, int opcode, Evex kind = ByLanes<>> {
  let evex = kind in
  foreach e = evexSchemes in
    def NAME#e.suffix : Unary<e, s, !tolower(!substr(NAME, 1)), result, opcode>;
}

// These cost less than VPAND and its like, which can take neither a mask nor the upper 16 registers.
let extraCost = -1 in
foreach s = [PL, PQ] in {
  defm VPAND#s.name : NewBinary<s, (and $a, $b), 0xdb>;
  defm VPANDN#s.name : NewBinary<s, (and (xor $a, -1), $b), 0xdf>;
  defm VPOR#s.name : NewBinary<s, (or $a, $b), 0xeb>;
  defm VPXOR#s.name : NewBinary<s, (xor $a, $b), 0xef>;
}

defm VPMINSQ : NewBinary<PQ, (smin $a, $b), 0x3839>;
defm VPMINUQ : NewBinary<PQ, (umin $a, $b), 0x383b>;
defm VPMAXSQ : NewBinary<PQ, (smax $a, $b), 0x383d>;
defm VPMAXUQ : NewBinary<PQ, (umax $a, $b), 0x383f>;
defm VPABSQ : NewUnary<PQ, (abs $src), 0x381f>;
let cycles = 10 in
defm VPMULLQ : NewBinary<PQ, (mul $a, $b), 0x3840, ByLanes<[AVX512DQ]>>;

class ShiftedByLanes<Operation op, int width> { dag it = ShiftedOut<op, width, (or $b, 0), (umin $b, !sub(width, 1))>.it; }
defm VPSLLVW : NewBinary<PW, ShiftedByLanes<shl, 16>.it, 0x3812, ByLanes<w = 1>, "psllv.w">;
defm VPSRLVW : NewBinary<PW, ShiftedByLanes<lshr, 16>.it, 0x3810, ByLanes<w = 1>, "psrlv.w">;
defm VPSRAVW : NewBinary<PW, ShiftedByLanes<ashr, 16>.it, 0x3811, ByLanes<w = 1>, "psrav.w">;
defm VPSRAVQ : NewBinary<PQ, ShiftedByLanes<ashr, 64>.it, 0x3846, llvm = "psrav.q">;
defm PSRAQ : PackedShift<PQ, ashr, "psra", 0xe2, 0x72, 4, evexSchemes, EvexNames<"psra.q">.it, EvexNames<"psrai.q">.it>;

foreach s = [PL, PQ] in {
  defm VPRORV#s.name : NewBinary<s, (rotr $a, $b), 0x3814>;
  defm VPROLV#s.name : NewBinary<s, (rotl $a, $b), 0x3815>;
  let cycles = 4 in
  defm VPLZCNT#s.name : NewUnary<s, (ctlz $src), 0x3844, ByLanes<[AVX512CD]>>;
  let cycles = 3 in
  defm VPOPCNT#s.name : NewUnary<s, (ctpop $src), 0x3855, ByLanes<[AVX512VPOPCNTDQ]>>;
}

// VPTERNLOG. At each position, the bits of $dst, $a and $b form the number 4 * $dst + 2 * $a + $b. That bit of the
// immediate $table is the result.
class Choice<dag bit_, dag ifSet, dag ifClear> { dag it = (or (and bit_, ifSet), (and (xor bit_, -1), ifClear)); }
class TableBit<Type type, int n> { dag it = (splat type, (sub 0, (and (lshr $table, n), 1))); }
class TablePair<Type type, int n> : Choice<(or $b, 0), TableBit<type, !add(n, 1)>.it, TableBit<type, n>.it>;
class TableHalf<Type type, int n> : Choice<(or $a, 0), TablePair<type, !add(n, 2)>.it, TablePair<type, n>.it>;

class Combined<Operation op, int left, int right> {
  int it = !cond(!eq(op, and): !and(left, right), !eq(op, or): !or(left, right), true: !xor(left, right));
}

foreach e = evexSchemes in
  foreach s = [PL, PQ] in {
    defvar type = In<e, s>.type;
    defvar y = e.suffix;
    let evex = ByLanes<> in {
      foreach digit = [0, 1] in
        def VPRO#!if(digit, "L", "R")#s.name#y
            : ByImmediate<e, s, !if(digit, "prol", "pror") # s.suffix, (!cast<Operation>(!if(digit, rotl, rotr)) $a, (splat type, $count)),
                          Immediate<s.lane, !logtwo(s.lane.width), false>, 0x72, digit, source = In<e, s>.rm>;
      def VPTERNLOG#s.name#y
          : Binary<e, s, "pternlog" # s.suffix, Choice<(or $dst, 0), TableHalf<type, 4>.it, TableHalf<type, 0>.it>.it, 0x3a25,
                   llvm = EvexNames<"pternlog." # s.suffix>.it, more = (ops Immediate<s.lane, 8, false>:$table)>;
    }
    defvar logic = Of<e, "PTERNLOG" # s.name>.it;
    foreach outer = [and, or, xor] in
      foreach inner = [and, or, xor] in {
        defvar steps = [(logic $x, $y, $z, Combined<outer, Combined<inner, 0xf0, 0xcc>.it, 0xaa>.it)];
        def : Rule<(outer (inner type:$x, type:$y), type:$z), steps>;
        def : Rule<(outer type:$z, (inner type:$x, type:$y)), steps>;
      }
    def : Rule<(or (and type:$x, type:$y), (and (xor $x, -1), type:$z)), [(logic $x, $y, $z, 0xca)]>;

    // In each lane of the result, bit n is set if lane n is an earlier lane with the same value.
    let evex = AcrossLanes<[AVX512CD]>, cycles = 20 in
    def VPCONFLICT#s.name#y
        : Unary<e, s, "pconflict" # s.suffix,
                !foldl((type 0), !range(!sub(type.lanes, 1)), found, earlier,
                       (or found, (and (eq $src, (splat type, (extractlane $src, earlier))),
                                       ByLane<type, !foreach(n, !range(type.lanes), !shl(!gt(n, earlier), earlier))>.it))),
                0x38c4, llvm = EvexNames<"conflict." # s.suffix>.it>;
  }

let evex = NoBroadcast<false>, cycles = 3 in
foreach e = evexSchemes in
  def VDBPSADBW#e.suffix : Binary<e, PW, "dbpsadbw", (Function<"dbpsadbw", In<e, PW>.type> $a, $b, $control), 0x3a42,
                                  llvm = EvexNames<"dbpsadbw">.it, more = control>;

let evex = NoMasks<>, trailer = [0xff], syntax = "vpternlogd $$255, $dst, $dst, $dst" in
def VPTERNLOGDselfZ : FromNothing<Evex512, PL, "pternlogd", -1, 0x3a25>;

def : X86Intrinsic<"avx512.pmaddw.d.512", (ops v32i16:$a, v32i16:$b), [(VPMADDWDZ $a, $b)]>;
def : X86Intrinsic<"avx512.pmaddubs.w.512", (ops v64i8:$a, v64i8:$b), [(VPMADDUBSWZ $a, $b)]>;

//===--- Narrower lanes ---===//

// `kind` is "" to truncate, "s" to saturate as signed, and "us" to saturate as unsigned.
multiclass Narrowing<Scheme e, Shape from, Shape to, string kind, int opcode> {
  defvar wide = In<e, from>;
  defvar narrow = Vector<wide.lanes, to.lane>;
  defvar limit = !shl(1, !sub(to.lane.width, !eq(kind, "s")));
  defvar result = (trunc narrow, !cond(!empty(kind): (or $src, 0), !eq(kind, "us"): (umin $src, !sub(limit, 1)),
                                       true: (smin (smax $src, !sub(0, limit)), !sub(limit, 1))));
  defvar letters = from.suffix # to.suffix;
  let evex = NoBroadcast<false, w = 0>, cycles = 2 in {
    def "" : Unary<e, from, "pmov" # kind # letters, result, opcode, prefix = [0xf3], source = wide.r,
                   destination = Narrowed<narrow>.it, placement = MR>;
    def store : Unary<e, from, "pmov" # kind # letters, result, opcode, prefix = [0xf3], source = wide.r,
                      destination = Mem<narrow>, placement = MR>;
  }
  defvar name = "mask.pmov" # kind # "." # letters;
  def : MaskedIntrinsic<name # "." # e.width, (ops wide.type:$x), (!cast<Instruction>(NAME) $x), Whole<narrow>.it, wide.lanes>;
  def : X86Intrinsic<"avx512." # name # ".mem." # e.width, (ops Address<AnyAddress>:$at, wide.type:$x, i32:$m),
                     [(!cast<Instruction>(NAME # "store") $at, $x, (!cast<Instruction>(!if(!gt(wide.lanes, 16), "KMOVDin", "KMOVWin")) $m))]>;
}

foreach e = evexSchemes in
  foreach n = 0...2 in
    foreach offset = 0...5 in {
      defvar kind = ["us", "s", ""][n];
      defvar from = [PW, PL, PQ, PL, PQ, PQ][offset];
      defvar to = [PB, PB, PB, PW, PW, PL][offset];
      defm VPMOV#!toupper(kind)#from.name#to.name#e.suffix : Narrowing<e, from, to, kind, !add(0x3810, !mul(n, 16), offset)>;
    }

//===--- Sequences for 512 bits ---===//

let features = [AVX512BW] in
defm : IntegerExpansions<Evex512>;
defm : NarrowArithmetic<Evex512>;

foreach signed = [false, true] in {
  defvar product = !if(signed, VPMULDQZ, VPMULUDQZ);
  def : Rule<(!cast<Operation>(!if(signed, smulhigh, umulhigh)) v16i32:$a, v16i32:$b),
             [(VPBLENDMDZ (VPSHUFDZ (product $a, $b), 0xf5), (product (VPSHUFDZ $a, 0xf5), (VPSHUFDZ $b, 0xf5)),
                          ByLane<v16i1, !foreach(n, !range(16), !and(n, 1))>.it)]>;
  def : Rule<(mul (!cast<Operation>(!if(signed, sext, zext)) v8i64, v8i32:$a), (!cast<Operation>(!if(signed, sext, zext)) v8i64, v8i32:$b)),
             [(product (VPMOVZXDQZ $a), (VPMOVZXDQZ $b))]>;
}
def : Rule<(mul (sext v16i32, v16i16:$a), (sext v16i32, v16i16:$b)), [(VPMADDWDZ (VPMOVZXWDZ $a), (VPMOVZXWDZ $b))]>;
