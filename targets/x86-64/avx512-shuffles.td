// The moves and rearrangements that AVX-512 added.

foreach e = evexSchemes in {
  defvar y = e.suffix;
  // These differ from the older moves only in the width of the lanes that a mask controls.
  foreach n = 0...3 in {
    defvar s = integerShapes[n];
    let evex = NoBroadcast<true, w = !and(n, 1)> in {
      let extraCost = 3 in
      defm VMOVDQU#s.lane.width#y : WholeMoves<e, s, "movdqu" # s.lane.width, Mem<In<e, s>.type>, 0x6f, 0x7f,
                                               [!if(!lt(n, 2), 0xf2, 0xf3)]>;
      if !ge(n, 2) then
        let extraCost = 1 in
        defm VMOVDQA#s.lane.width#y : WholeMoves<e, s, "movdqa" # s.lane.width, Aligned<e, s>.it, 0x6f, 0x7f>;
    }
    let evex = NoBroadcast<false>, cycles = 3 in
    def VPBROADCAST#s.name#"in"#y
        : Unary<e, s, "pbroadcast" # s.suffix, (splat In<e, s>.type, $src), Nth<[0x387a, 0x387b, 0x387c, 0x387c], n>.it,
                source = RegisterOperand<GPR, s.lane, KeepUpper, !if(!eq(s, PQ), name64, name32)>> { let extraCost = -12; }
  }

  // VALIGN joins $b and $a, and takes the lanes from number $count on.
  foreach s = [PL, PQ] in {
    defvar lanes = In<e, s>.lanes;
    defvar numbers = Vector<lanes, i32>;
    let evex = AcrossLanes<>, cycles = 3, extraCost = 2 in
    def VALIGN#s.name#y : Binary<e, s, "align" # s.suffix,
                                 (lookup (shuffle $b, $a, !range(!mul(lanes, 2))),
                                         (add (splat numbers, $count), ByLane<numbers, !range(lanes)>.it)),
                                 0x3a03, more = (ops Immediate<i32, !logtwo(lanes), false>:$count)>;
  }
}

//===--- Permutations by a vector of indices ---===//

// How the intrinsics' names spell each shape of everyShape.
defvar laneNames = ["qi", "hi", "si", "di", "sf", "df"];

multiclass Lookups<Scheme e, int n, Shape s = everyShape[n]> {
  defvar data = In<e, s>;
  defvar indices = Part<data.integers>;
  defvar both = !range(!mul(data.lanes, 2));
  defvar y = e.suffix;
  let evex = AcrossLanes<!if(!eq(s, PB), [AVX512VBMI], []<Feature>), !and(n, 1)>, cycles = !if(!eq(s, PW), 5, 3) in {
    // VPERMD and VPERMPS, for lanes of 32 bits, are in sse-shuffles.td.
    if !and(!ne(s.lane.width, 32), !gt(data.lanes, 2)) then {
      def VPERM#s.name#var#y : Simd<e, s, "perm" # s.suffix, (ops data.r:$dst, indices.r:$a, data.rm:$b),
                                    [(set $dst, (lookup $b, (and $a, !sub(data.lanes, 1))))], Nth<[0x388d, 0x3836, 0x3816], !div(n, 2)>.it,
                                    ThreeRegisters<"dst", "a", "b">, prefix = [0x66]>;
    }
    def VPERMT2#s.name#y : Simd<e, s, "permt2" # s.suffix, (ops data.r:$dst, indices.r:$a, data.rm:$b),
                                [(set $dst, (lookup (shuffle $dst, $b, both), (and $a, !sub(!size(both), 1))))],
                                !add(0x387d, !div(n, 2)), ThreeRegisters<"dst", "a", "b">, prefix = [0x66]>;
    def VPERMI2#s.name#y : Binary<e, s, "permi2" # s.suffix,
                                  (lookup (shuffle $a, $b, both), (and (bitcast data.integers, $dst), !sub(!size(both), 1))),
                                  !add(0x3875, !div(n, 2)), prefix = [0x66]>;
  }
  if !if(!eq(s.lane.width, 32), !eq(e, Evex512), !gt(data.lanes, 2)) then
    def : X86Intrinsic<"avx512.permvar." # !tolower(laneNames[n]) # "." # e.width, (ops data.type:$table, indices.type:$indices),
                       [(Of<e, "PERM" # s.name # !if(!eq(s.lane.width, 32), "", "var")>.it $indices, $table)]>;
  def : X86Intrinsic<"avx512.vpermi2var." # !if(!lt(n, 2), laneNames[n], s.suffix) # "." # e.width,
                     (ops data.type:$a, indices.type:$indices, data.type:$b), [(Of<e, "PERMT2" # s.name>.it $a, $indices, $b)]>;
}
foreach e = evexSchemes in
  foreach n = !range(everyShape) in
    defm "" : Lookups<e, n>;

foreach s = [PS, PD] in
  def : X86Intrinsic<"avx512.vpermilvar." # s.suffix # ".512", (ops In<Evex512, s>.type:$a, In<Evex512, s>.integers:$b),
                     [(Of<Evex512, "PERMIL" # s.name>.it $a, $b)]>;

//===--- Moving blocks of 128 or 256 bits ---===//

// Extracts, inserts, broadcasts and shuffles blocks of `count` lanes. The instructions for one size of block differ
// only in the width of the lanes that a mask controls.
multiclass Blocks<Scheme e, Shape s, int count> {
  defvar isFloat = !eq(s.lane.kind, "float");
  defvar name = !if(isFloat, "f", "i") # s.lane.width # "x" # count;
  defvar ending = !toupper(name) # e.suffix;
  defvar whole = In<e, s>;
  defvar block = Part<Vector<count, s.lane>>;
  defvar bits_ = block.type.width;
  defvar blocks = !div(whole.lanes, count);
  defvar numbers = Vector<count, i32>;
  defvar repeated = !foreach(n, !range(whole.lanes), !and(n, !sub(count, 1)));
  defvar needs = !if(!eq(count, 4), []<Feature>, [AVX512DQ]);
  defvar offset = !add(!if(isFloat, 0, 0x20), !if(!eq(bits_, 256), 2, 0));
  defvar which = (ops Immediate<i32, !logtwo(blocks), false>:$which);
  defvar taken = (lookup $src, (add (splat numbers, (mul $which, count)), ByLane<numbers, !range(count)>.it));

  let evex = NoBroadcast<false, needs>, cycles = 3, extraCost = 1 in {
    let maskLanes = count in {
      def VEXTRACT#ending : Unary<e, s, "extract" # name, taken, !add(0x3a19, offset), prefix = [0x66], source = whole.r,
                                  destination = VectorRegister<block.type, ZeroUpper, e.width, bits_>, more = which, placement = MR>;
      // The store has no masked form here, because Intel's processors fault even on its disabled lanes.
      let maskings = []<Masking> in
      def VEXTRACT#ending#store : Unary<e, s, "extract" # name, taken, !add(0x3a19, offset), prefix = [0x66], source = whole.r,
                                        destination = block.m, more = which, placement = MR>;
    }
    def VINSERT#ending
        : Binary<e, s, "insert" # name,
                 (select (eq MaskOf<e, s>.type, (splat Vector<whole.lanes, i32>, $which),
                             ByLane<Vector<whole.lanes, i32>, !foreach(n, !range(whole.lanes), !div(n, count))>.it),
                         (shuffle $b, $b, repeated), $a),
                 !add(0x3a18, offset), prefix = [0x66], source = block.rm, more = which> { let cycles = 2; }
    def VBROADCAST#ending : Unary<e, s, "broadcast" # name, (shuffle $src, $src, repeated),
                                  !add(!if(isFloat, 0x381a, 0x385a), !eq(bits_, 256)), prefix = [0x66], source = block.m>;
  }

  // The lower half of the result takes blocks of $a, and the upper half blocks of $b.
  if !eq(bits_, 128) then {
    defvar lanes = !range(whole.lanes);
    defvar picks = Fields<!foreach(n, lanes, !mul(!div(n, count), !logtwo(blocks))), !listsplat(!sub(blocks, 1), whole.lanes)>;
    defvar starts = !foreach(n, lanes, !add(repeated[n], !if(!lt(!mul(n, 2), whole.lanes), 0, whole.lanes)));
    let evex = AcrossLanes<>, cycles = 3, extraCost = 2 in
    def VSHUF#ending : Binary<e, s, "shuf" # name,
                              (lookup Joined<whole.lanes>.it, (add (mul picks.it, count), ByLane<Vector<whole.lanes, i32>, starts>.it)),
                              !if(isFloat, 0x3a23, 0x3a43), prefix = [0x66], more = Order<!mul(blocks, !logtwo(blocks))>.it>;
  }
}

foreach s = [PL, PQ, PS, PD] in {
  foreach e = [Evex256, Evex512] in
    defm "" : Blocks<e, s, !div(128, s.lane.width)>;
  defm "" : Blocks<Evex512, s, !div(256, s.lane.width)>;
}

let evex = NoBroadcast<false, [AVX512DQ]>, cycles = 3, extraCost = 2 in
foreach e = evexSchemes in
  foreach s = !if(e.isWide, [PL, PS], [PL]) in {
    defvar name = !if(!eq(s, PS), "f", "i") # "32x2";
    def VBROADCAST#!toupper(name)#e.suffix
        : Unary<e, s, "broadcast" # name, (shuffle $src, $src, !foreach(n, !range(In<e, s>.lanes), !and(n, 1))),
                !if(!eq(s, PS), 0x3819, 0x3859), prefix = [0x66], source = Part<Vector<2, s.lane>>.rm>;
  }

//===--- Compressing and expanding the enabled lanes ---===//

multiclass Packing<Scheme e, Shape s> {
  defvar data = In<e, s>;
  defvar type = data.type;
  defvar word = !if(!eq(data.lanes, 64), i64, i32);
  defvar numbers = Vector<data.lanes, word>;
  defvar mask = MaskOf<e, s>;
  defvar ownBits = (bitcast Integer<data.lanes>, $enabled);
  defvar bits_ = !if(!lt(data.lanes, 32), (zext i32, ownBits), ownBits);
  defvar lanes = ByLane<numbers, !range(data.lanes)>.it;
  // For lane n, `before` is the number of enabled lanes below it, and `sources` is the position of the nth enabled
  // lane.
  defvar before = (ctpop (and (splat numbers, bits_), (sub (shl (numbers 1), lanes), 1)));
  defvar sources = !foldl((numbers 0), !range(1, data.lanes), sum, n,
                          (sub sum, (ule (splat numbers, (ctpop (and bits_, !srl(-1, !sub(64, n))))), lanes)));
  defvar isFloat = !eq(s.lane.kind, "float");
  defvar p = !if(isFloat, "", "p");
  defvar expand = "V" # !toupper(p) # "EXPAND" # s.name # e.suffix;
  defvar compress = "V" # !toupper(p) # "COMPRESS" # s.name # e.suffix;
  defvar size = !div(s.lane.width, 8);
  defvar last = (ops mask.k:$enabled);
  defvar isNarrow = !lt(size, 4);
  defvar expanding = !if(isNarrow, 0x3862, !sub(0x3889, isFloat));
  defvar compressing = !if(isNarrow, 0x3863, !sub(0x388b, isFloat));

  let evex = !if(isNarrow, NoMasks<[AVX512VBMI2], !sub(size, 1)>, NoMasks<>), cycles = 4, displacementUnit = size in {
    let syntax = "v" # p # "expand" # s.suffix # " $src, $dst {$enabled}" in {
      def ""#expand : Unary<e, s, "", (select $enabled, (lookup $src, before), $dst), expanding, prefix = [0x66],
                          source = data.r, more = last>;
      def ""#expand#load : Unary<e, s, "", (gather $dst, $enabled, $src, before, size, 1), expanding, prefix = [0x66],
                               source = Address<AnyAddress>, more = last>;
    }
    let syntax = "v" # p # "compress" # s.suffix # " $src, $dst {$enabled}" in {
      def ""#compress : Unary<e, s, "", (select (ult mask.type, lanes, (splat numbers, (ctpop bits_))), (lookup $src, sources), $dst),
                            compressing, prefix = [0x66], source = data.r, more = last, placement = MR>;
      def ""#compress#store
          : Simd<e, s, "", (ops Address<AnyAddress>:$dst, data.r:$src, mask.k:$enabled),
                 [(maskedstore (lookup $src, sources), (ult mask.type, lanes, (splat numbers, (ctpop bits_))), $dst)],
                 compressing, MR, prefix = [0x66]>;
    }
  }

  defvar overload = ".v" # data.lanes # !if(isFloat, "f", "i") # s.lane.width;
  defvar inRegisters = (ops type:$x, type:$other, mask.type:$m);
  def : X86Intrinsic<"avx512.mask.expand" # overload, inRegisters, [(!cast<Instruction>(expand) $other, $x, $m)]>;
  def : X86Intrinsic<"avx512.mask.compress" # overload, inRegisters, [(!cast<Instruction>(compress) $other, $x, $m)]>;
  let features = !if(!eq(e, Evex512), [LongVectors], []<Feature>) in {
    def : Intrinsic<"llvm.masked.expandload" # overload, (ops Address<AnyAddress>:$at, mask.type:$m, type:$other),
                    [(!cast<Instruction>(expand # "load") $other, $at, $m)]>;
    def : Intrinsic<"llvm.masked.compressstore" # overload, (ops type:$x, Address<AnyAddress>:$at, mask.type:$m),
                    [(!cast<Instruction>(compress # "store") $at, $x, $m)]>;
  }
}
foreach e = evexSchemes in
  foreach s = everyShape in
    defm "" : Packing<e, s>;
