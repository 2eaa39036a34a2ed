// Memory accesses that work lane by lane: the masked moves of AVX and AVX2, gathers and scatters.

// A lane is enabled if its sign bit in $mask is set.
foreach e = vexSchemes in
  foreach s = [PL, PQ, PS, PD] in {
    defvar isFloat = !eq(s.lane.kind, "float");
    defvar name = !if(isFloat, "maskmov", "pmaskmov") # s.suffix;
    defvar feature = !if(isFloat, AVX, AVX2);
    defvar data = In<e, s>;
    defvar mask = Part<data.integers>;
    defvar opcode = !if(isFloat, !add(0x382c, !eq(s, PD)), 0x388c);
    defvar llvm = !if(isFloat, "avx", "avx2") # ".mask";
    defvar ending = "." # s.suffix # !if(e.isWide, ".256", "");
    let operandBits = !if(isFloat, 32, s.lane.width), cycles = 2 in {
      def V#!toupper(name)#e.suffix
          : Simd<e, s, name, (ops data.r:$dst, mask.r:$mask, Address<AnyAddress>:$at),
                 [(set $dst, (maskedload (data.type 0), $mask, $at))], opcode, ThreeRegisters<"dst", "mask", "at">, feature,
                 prefix = [0x66]>;
      let intrinsic = "llvm.x86." # llvm # "store" # ending in
      def V#!toupper(name)#store#e.suffix
          : Simd<e, s, name, (ops Address<AnyAddress>:$at, mask.r:$mask, data.r:$src), [(maskedstore $src, $mask, $at)],
                 !add(opcode, 2), ThreeRegisters<"src", "mask", "at">, feature, prefix = [0x66]>;
    }
    def : X86Intrinsic<llvm # "load" # ending, (ops Address<AnyAddress>:$at, mask.type:$mask),
                       [(Of<e, !toupper(name)>.it $mask, $at)]>;
  }

def ScaleLog2 : Immediate<i64, 2, false> { let names = ["1", "2", "4", "8"]; }

// The types and the addresses of one gather or scatter. If it has only two lanes, a register of 32-bit elements has two
// more, which it ignores.
class IndexedLanes<Scheme e, Shape s, Shape index, bit hasBase> {
  int lanes = !div(e.width, !if(!gt(s.lane.width, index.lane.width), s.lane.width, index.lane.width));
  Type type = Whole<Vector<lanes, s.lane>>.it;
  Type indices = Whole<Vector<lanes, index.lane>>.it;
  Type mask = !if(e.isEvex, Vector<lanes, i1>, Vector<type.lanes, Integer<s.lane.width>>);
  RegisterOperand maskOperand = !if(e.isEvex, MaskRegister<lanes>, VectorRegister<mask>);

  defvar pointers = Vector<lanes, i64>;
  defvar offsets = (sext pointers, (resize Vector<lanes, index.lane>, $indices));
  dag addresses = !if(hasBase, (add (splat pointers, $base), (shl offsets, (splat pointers, $scale))), offsets);
  dag addressOperands = !if(hasBase, (ops GR64:$base, VectorRegister<indices>:$indices, ScaleLog2:$scale),
                            (ops VectorRegister<indices>:$indices));
  string address = !if(hasBase, "($base,$indices,$scale)", "(,$indices,1)");
  dag data = (resize Vector<lanes, s.lane>, $data);
  dag enabled = (resize Vector<lanes, Integer<mask.elementBits>>, $mask);
}

// A gather or a scatter. Both clear their mask register as they go.
class Indexed<Scheme e, Shape s, Shape index, bit hasBase, string name, dag statement, int opcode, string operandSyntax,
              IndexedLanes at = IndexedLanes<e, s, index, hasBase>>
    : Simd<e, s, !if(!eq(s.lane.kind, "float"), "", "p") # name # index.suffix # s.suffix,
           !con((ops VectorRegister<at.type>:$data, at.maskOperand:$mask), at.addressOperands), [statement, (set $mask, 0)],
           !add(opcode, !eq(index, PQ), !if(!eq(s.lane.kind, "float"), 2, 0)),
           ThreeRegisters<"data", !if(e.isEvex, "", "mask"), "">, AVX2, prefix = [0x66], operandSyntax = operandSyntax> {
  let evex = !if(e.isEvex, NoMasks<>, NoEvex);
  let operandBits = s.lane.width;
  let vectorIndex = "indices";
  let cycles = !add(12, at.lanes);
}

class Gathering<Scheme e, Shape s, Shape index, bit hasBase, IndexedLanes at = IndexedLanes<e, s, index, hasBase>,
             dag loaded = (gather at.data, at.enabled, at.addresses)>
    : Indexed<e, s, index, hasBase, "gather",
              (set $data, !if(!eq(at.lanes, at.type.lanes), loaded, (shuffle loaded, 0, [0, 1, 2, 3]))), 0x3890,
              !if(e.isEvex, at.address # ", $data {$mask}", "$mask, " # at.address # ", $data")> {
  let earlyOutputs = ["data"];
}

class Scattering<Scheme e, Shape s, Shape index, bit hasBase, IndexedLanes at = IndexedLanes<e, s, index, hasBase>>
    : Indexed<e, s, index, hasBase, "scatter", (scatter at.data, at.enabled, at.addresses), 0x38a0,
              "$data, " # at.address # " {$mask}">;

foreach e = vexSchemes # evexSchemes in
  foreach n = 2...5 in
    foreach index = [PL, PQ] in {
      defvar s = everyShape[n];
      defvar at = IndexedLanes<e, s, index, true>;
      defvar ending = index.name # s.name # !if(e.isEvex, "k", "") # e.suffix;
      def VGATHER#ending : Gathering<e, s, index, true>;
      if e.isEvex then
        def VSCATTER#ending : Scattering<e, s, index, true>;
      if !and(!eq(index, PQ), !eq(at.lanes, at.type.lanes)) then {
        def VGATHER#ending#pointers : Gathering<e, s, index, false>;
        if e.isEvex then
          def VSCATTER#ending#pointers : Scattering<e, s, index, false>;
      }

      defvar short = !if(!eq(index, PQ), "div", "siv") # In<e, s>.lanes # "." # !tolower(laneNames[n]);
      defvar long = "." # index.suffix # !if(!eq(s, PL), "pi", "p" # !substr(s.suffix, !div(n, 4))) # ".512";
      foreach log2 = 0...3 in {
        defvar scale = !if(e.isEvex, (i32 !shl(1, log2)), (i8 !shl(1, log2)));
        def : X86Intrinsic<!cond(!not(e.isEvex): "avx2.gather." # index.suffix # "." # s.suffix # !if(e.isWide, ".256", ""),
                                 !eq(e, Evex512): "avx512.mask.gather" # long, true: "avx512.mask.gather3" # short),
                           (ops at.type:$data, i64:$base, at.indices:$indices, at.mask:$mask, scale),
                           [(!cast<Instruction>("VGATHER" # ending) $data, $mask, $base, $indices, log2)]>;
        if e.isEvex then
          def : X86Intrinsic<"avx512.mask.scatter" # !if(!eq(e, Evex512), long, short),
                             (ops i64:$base, at.mask:$mask, at.indices:$indices, at.type:$data, scale),
                             [(!cast<Instruction>("VSCATTER" # ending) $data, $mask, $base, $indices, log2)]>;
      }
    }
