// The mask registers: their moves, logic and tests, and the comparisons that set them.

// A size of mask instruction: 8, 16, 32 or 64 lanes.
class MaskSize<int laneCount, string letter, Feature extension> {
  int lanes = laneCount;
  string suffix = letter;
  string name = !toupper(letter);
  Feature feature = extension;
  Type type = Vector<laneCount, i1>;
  Type integer = Integer<laneCount>;
  RegisterOperand k = MaskRegister<laneCount>;
}
def KB : MaskSize<8, "b", AVX512DQ>;
def KW : MaskSize<16, "w", AVX512F>;
def KD : MaskSize<32, "d", AVX512BW>;
def KQ : MaskSize<64, "q", AVX512BW>;

// An instruction on mask registers. These are encoded with VEX, whose length bit is set if there are three operands.
class OnMasks<MaskSize s, string mnemonic, dag operandList, list<dag> statements, list<int> opcode, Placement placement,
              list<int> prefix = !if(!or(!eq(s, KB), !eq(s, KD)), [0x66], []<int>), bit w = !ge(s.lanes, 32)>
    : X86<operandList, "k" # mnemonic # " " # Reversed<operandList>.it, statements, prefix # [0x0f] # opcode, placement> {
  let scheme = !if(!empty(placement.third), Vex128.number, Vex256.number);
  let operandBits = !if(w, 64, 32);
  let features = [s.feature];
}

class MaskLogic<MaskSize s, string name, dag result, int opcode, string suffix = s.suffix>
    : OnMasks<s, name # suffix, (ops s.k:$dst, s.k:$a, s.k:$b), [(set $dst, result)], [opcode],
              ThreeRegisters<"dst", "a", "b">>;

// Makes a mask of all zeros or all ones by combining %k0 with itself. Compiled code never writes %k0, so the
// instruction waits for nothing.
class MaskConstant<MaskSize s, string name, int lane, int opcode>
    : OnMasks<s, name, (ops s.k:$dst), [(set $dst, (s.type lane))], [opcode], ModRM<"dst", "">> {
  let syntax = "k" # name # s.suffix # " %k0, %k0, $dst";
  let scheme = Vex256.number;
}

class MaskTest<MaskSize s, string name, dag zero, dag carry, int opcode>
    : OnMasks<s, name # s.suffix, (ops s.k:$a, s.k:$b),
              [(set ZF, (eq (bitcast s.integer, zero), 0)), (set CF, (eq (bitcast s.integer, carry), 0)),
               (set OF, 0), (set SF, 0), (set PF, 0)], [opcode], ModRM<"a", "b">>;

// The condition rules for comparing a mask, as an integer, with a constant.
multiclass MaskCondition<dag mask, int compared, dag test, Condition ifEqual, Condition otherwise> {
  def : Rule<(eq mask, compared), [test, (ifEqual)]>;
  def : Rule<(ne mask, compared), [test, (otherwise)]>;
}

foreach s = [KW, KB, KD, KQ] in {
  defvar n = s.name;
  defvar a = (bitcast s.integer, $a);
  defvar b = (bitcast s.integer, $b);
  defvar memory = Mem<s.type>;
  def KMOV#n : OnMasks<s, "mov" # s.suffix, (ops s.k:$dst, OneOf<[s.k, memory]>:$src), [(set $dst, $src)], [0x90], RM>;
  def KMOV#n#store : OnMasks<s, "mov" # s.suffix, (ops memory:$dst, s.k:$src), [(set $dst, $src)], [0x91], MR>;
  defvar prefix = !cond(!eq(s, KW): []<int>, !eq(s, KB): [0x66], true: [0xf2]);
  defvar general = !if(!eq(s, KQ), GR64, GR32);
  let cycles = 2 in {
    def KMOV#n#"in" : OnMasks<s, "mov" # s.suffix, (ops s.k:$dst, RegisterOperand<GPR, s.integer, KeepUpper, general.nameIndex>:$src),
                            [(set $dst, (bitcast s.type, $src))], [0x92], RM, prefix, !eq(s, KQ)>;
    def KMOV#n#out : OnMasks<s, "mov" # s.suffix, (ops general:$dst, s.k:$a), [(set $dst, (zext general.type, a))],
                             [0x93], ModRM<"dst", "a">, prefix, !eq(s, KQ)>;
  }

  def KAND#n : MaskLogic<s, "and", (and $a, $b), 0x41>;
  def KANDN#n : MaskLogic<s, "andn", (and (xor $a, -1), $b), 0x42>;
  def KOR#n : MaskLogic<s, "or", (or $a, $b), 0x45>;
  def KXNOR#n : MaskLogic<s, "xnor", (xor (xor $a, $b), -1), 0x46>;
  def KXOR#n : MaskLogic<s, "xor", (xor $a, $b), 0x47>;
  def KNOT#n : OnMasks<s, "not" # s.suffix, (ops s.k:$dst, s.k:$src), [(set $dst, (xor $src, -1))], [0x44], RM>;
  def KXNOR#n#self : MaskConstant<s, "xnor", -1, 0x46>;
  def KXOR#n#self : MaskConstant<s, "xor", 0, 0x47>;
  let cycles = 4 in
  foreach left = [false, true] in
    def KSHIFT#!if(left, "L", "R")#n
        : OnMasks<s, !if(left, "shiftl", "shiftr") # s.suffix,
                  (ops s.k:$dst, s.k:$a, Immediate<s.integer, !logtwo(s.lanes), false>:$count),
                  [(set $dst, (bitcast s.type, !if(left, (shl a, $count), (lshr a, $count))))],
                  [0x3a, !add(0x30, !mul(left, 2), !ge(s.lanes, 32))], ModRM<"dst", "a">, [0x66], !or(!eq(s, KW), !eq(s, KQ))>;
  def KORTEST#n : MaskTest<s, "ortest", (or $a, $b), (xor (or $a, $b), -1), 0x98>;
  let features = [!if(!eq(s, KW), AVX512DQ, s.feature)] in {
    def KTEST#n : MaskTest<s, "test", (and $a, $b), (and (xor $a, -1), $b), 0x99>;
    let cycles = 4, intrinsic = "llvm.x86.avx512.kadd." # s.suffix in
    def KADD#n : MaskLogic<s, "add", (bitcast s.type, (add a, b)), 0x4a>;
  }

  defvar orTest = !cast<Instruction>("KORTEST" # n);
  defvar andTest = !cast<Instruction>("KTEST" # n);
  defvar one = (bitcast s.integer, s.type:$a);
  defvar either = (bitcast s.integer, (or s.type:$a, s.type:$b));
  defm : MaskCondition<one, 0, (orTest $a, $a), IfE, IfNE>;
  defm : MaskCondition<one, -1, (orTest $a, $a), IfB, IfAE>;
  defm : MaskCondition<either, 0, (orTest $a, $b), IfE, IfNE>;
  defm : MaskCondition<either, -1, (orTest $a, $b), IfB, IfAE>;
  defm : MaskCondition<(bitcast s.integer, (and s.type:$a, s.type:$b)), 0, (andTest $a, $b), IfE, IfNE>;
  foreach answer = [["z", "IfE"], ["c", "IfB"]] in
    def : X86Intrinsic<"avx512.ktest" # answer[0] # "." # s.suffix, (ops s.type:$a, s.type:$b),
                       [(andTest $a, $b), (SET !cast<Condition>(answer[1]))]>;
}

// A mask made of the first `lanes` lanes of $b, followed by those of $a.
class Joining<MaskSize s, int lanes, dag a = (bitcast s.integer, s.type:$a), dag b = (bitcast s.integer, s.type:$b)> {
  dag it = (bitcast s.type, (or (and b, !sub(!shl(1, lanes), 1)), (shl a, lanes)));
}
multiclass JoinHalves<MaskSize s, MaskSize half> {
  let cycles = 4, features = [s.feature] in
  def "" : OnMasks<half, "unpck" # half.suffix # s.suffix, (ops s.k:$dst, s.k:$a, s.k:$b),
                   [(set $dst, Joining<s, half.lanes, (bitcast s.integer, $a), (bitcast s.integer, $b)>.it)], [0x4b],
                   ThreeRegisters<"dst", "a", "b">, !if(!eq(s, KW), [0x66], []<int>)>;
  def : Rule<Joining<s, half.lanes>.it, [(!cast<Instruction>(NAME) $a, $b)]>;
}
defm KUNPCKBW : JoinHalves<KW, KB>;
defm KUNPCKWD : JoinHalves<KD, KW>;
defm KUNPCKDQ : JoinHalves<KQ, KD>;
foreach lanes = [2, 4] in
  def : Rule<Joining<KB, lanes>.it,
             [(KORB (KSHIFTRB (KSHIFTLB $b, !sub(8, lanes)), !sub(8, lanes)), (KSHIFTLB $a, lanes))]>;

// The bits above a short mask may be garbage, so the instructions for 16 lanes serve short masks too.
foreach type = [v2i1, v4i1, v8i1] in {
  def : Rule<(and type:$a, type:$b), [(KANDW $a, $b)]>;
  def : Rule<(and (xor type:$a, -1), type:$b), [(KANDNW $a, $b)]>;
  def : Rule<(and type:$b, (xor type:$a, -1)), [(KANDNW $a, $b)]>;
  def : Rule<(or type:$a, type:$b), [(KORW $a, $b)]>;
  def : Rule<(xor type:$a, type:$b), [(KXORW $a, $b)]>;
  def : Rule<(xor type:$a, -1), [(KNOTW $a)]>;
  def : Rule<(type 0), [(KXORWself)]>;
  def : Rule<(type -1), [(KXNORWself)]>;
  def : Rule<(load type, Address<AnyAddress>:$at), [(KMOVB $at)]>;
  def : Rule<(load type, Address<AnyAddress>:$at), [(KMOVWin (MOVZX32_8 $at))]>;
}
def : Rule<(bitcast v8i1, i8:$x), [(KMOVWin $x)]>;
def : Rule<(bitcast i8, v8i1:$x), [(KMOVWout $x)]>;

//===--- Between vectors and masks ---===//

// A comparison of two vectors whose result is a mask register.
class IntoMask<Scheme e, Shape s, string mnemonic, dag result, int opcode, list<int> prefix = s.prefix, dag more = (ops)>
    : Simd<e, s, mnemonic, !con((ops MaskOf<e, s>.k:$dst, In<e, s>.r:$a, In<e, s>.rm:$b), more), [(set $dst, result)], opcode,
           ThreeRegisters<"dst", "a", "b">, prefix = prefix> {
  let evex = ByLanes<>;
  let maskings = [Restricting<maskLanes>];
  let cycles = 3;
}

defvar integerPredicates = [eq, slt, sle, undefined, ne, sge, sgt];
defvar unsignedPredicates = [eq, ult, ule, undefined, ne, uge, ugt];

foreach e = evexSchemes in {
  defvar y = e.suffix;
  foreach n = 0...3 in {
    defvar s = integerShapes[n];
    defvar type = In<e, s>.type;
    defvar mask = MaskOf<e, s>.type;
    defvar isLong = !ge(n, 2);
    // Bytes and words share one opcode, and doublewords and quadwords another. The W bit tells each pair apart.
    defvar pair = ByLanes<w = !and(n, 1)>;
    def VPCMPEQ#s.name#k#y : IntoMask<e, s, "pcmpeq" # s.suffix, (eq mask, $a, $b), Nth<[0x74, 0x75, 0x76, 0x3829], n>.it>;
    def VPCMPGT#s.name#k#y : IntoMask<e, s, "pcmpgt" # s.suffix, (sgt mask, $a, $b), Nth<[0x64, 0x65, 0x66, 0x3837], n>.it>;
    let evex = pair in {
      foreach u = ["", "u"] in
        foreach number = !if(!empty(u), [1, 2, 4, 5], [1, 2, 5, 6]) in {
          defvar name = "pcmp" # !tolower(predicateNames[number]) # u # s.suffix;
          let trailer = [number] in
          def V#!toupper(name)#y
              : IntoMask<e, s, name, (!cast<Operation>(!if(!empty(u), integerPredicates, unsignedPredicates)[number]) mask, $a, $b),
                         !add(!if(isLong, 0x3a1e, 0x3a3e), !empty(u))>;
        }
      def VPTESTM#s.name#y : IntoMask<e, s, "ptestm" # s.suffix, (ne mask, (and $a, $b), 0), !add(0x3826, isLong)>;
      def VPTESTNM#s.name#y : IntoMask<e, s, "ptestnm" # s.suffix, (eq mask, (and $a, $b), 0), !add(0x3826, isLong), [0xf3]>;
    }
    def : Rule<(ne mask, type:$x, 0), [(Of<e, "PTESTM" # s.name>.it $x, $x)]>;
    def : Rule<(eq mask, type:$x, 0), [(Of<e, "PTESTNM" # s.name>.it $x, $x)]>;

    let evex = NoMasks<!if(isLong, [AVX512DQ], []<Feature>), !and(n, 1)> in {
      def VPMOVM2#s.name#y : Unary<e, s, "pmovm2" # s.suffix, (sext type, $src), !if(isLong, 0x3838, 0x3828),
                                   prefix = [0xf3], source = MaskOf<e, s>.k>;
      let cycles = 3 in
      def VPMOV#s.name#"2M"#y : Unary<e, s, "pmov" # s.suffix # "2m", (slt mask, $src, 0), !if(isLong, 0x3839, 0x3829),
                                    prefix = [0xf3], source = In<e, s>.r, destination = MaskOf<e, s>.k>;
    }
  }
  foreach s = [PS, PD] in
    foreach n = !filter(n, !range(16), !not(!empty(predicateNames[n]))) in
      let trailer = [n], cycles = 4, signals = !not(!empty(!filter(each, signallingPredicates, !eq(each, n)))) in
      def VCMP#!toupper(predicateNames[n])#s.name#k#y
          : IntoMask<e, s, "cmp" # !tolower(predicateNames[n]) # s.suffix, (predicates[n] MaskOf<e, s>.type, $a, $b), 0xc2>;

  // Unlike a masked move, these overwrite neither of their inputs.
  foreach n = !range(everyShape) in {
    defvar s = everyShape[n];
    defvar name = !if(!lt(n, 4), "pblendm", "blendm") # s.suffix;
    let evex = NoMasks<w = !and(n, 1)>, extraCost = -3,
        syntax = "v" # name # " $b, $a, $dst {$enabled}" in {
      defvar opcode = Nth<[0x3866, 0x3864, 0x3865], !div(n, 2)>.it;
      defvar enabled = (ops MaskOf<e, s>.k:$enabled);
      def V#!toupper(name)#y : Binary<e, s, name, (select $enabled, $b, $a), opcode, prefix = [0x66], source = In<e, s>.r,
                                      more = enabled>;
      def V#!toupper(name)#load#y : Binary<e, s, name, (maskedload $a, $enabled, $b), opcode, prefix = [0x66],
                                           source = Address<AnyAddress>, more = enabled>;
    }
  }

  foreach s = [PL, PQ] in {
    defvar from = !if(!eq(s, PL), KW, KB);
    let evex = NoMasks<[AVX512CD]>, cycles = 3 in
    def VPBROADCASTM#from.name#"2"#s.name#y
        : Unary<e, s, "pbroadcastm" # from.suffix # "2" # s.suffix,
                (splat In<e, s>.type, (zext s.lane, (bitcast from.integer, $src))), !if(!eq(s, PL), 0x383a, 0x382a),
                prefix = [0xf3], source = from.k>;
    def : X86Intrinsic<"avx512.broadcastm" # from.suffix # "." # e.width, (ops from.type:$m),
                       [(Of<e, "PBROADCASTM" # from.name # "2" # s.name>.it $m)]>;
  }
}

// A mask that is only sign-extended to whole lanes is better made by an AVX comparison, which gives such lanes
// directly.
foreach e = vexSchemes in
  foreach s = everyShape in
    foreach op = !if(!eq(s.lane.kind, "float"), [foeq, fune, folt, fole, fogt, foge], [eq, sgt, slt]) in {
      defvar type = In<e, s>.type;
      def : Rule<(sext In<e, s>.integers, (op MaskOf<e, s>.type, type:$a, type:$b)), [(op $a, $b)]>;
    }
