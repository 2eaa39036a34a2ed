// Arithmetic on vectors of integers.

// One instruction for each scheme.
multiclass Packed<Shape s, dag result, int opcode, Feature feature = SSE2, list<string> llvm = []> {
  foreach e = !if(!exists<EvexOf>("Evex_" # !tolower(NAME)), allSchemes, schemes) in
    def e.prefix#NAME#e.suffix : Binary<e, s, !tolower(NAME), result, opcode, feature, llvm>;
}

// A Packed family for each of lanes of 8, 16, 32 and 64 bits, as far as the list of opcodes goes. Those with the escape
// byte 0x38 need SSE4.1.
multiclass Lanewise<dag result, list<int> opcodes> {
  foreach n = !range(opcodes) in {
    defvar s = [PB, PW, PL, PQ][n];
    defm NAME#s.name : Packed<s, result, opcodes[n], !if(!gt(opcodes[n], 0xff), SSE41, SSE2)>;
  }
}

defm PADD : Lanewise<(add $a, $b), [0xfc, 0xfd, 0xfe, 0xd4]>;
defm PSUB : Lanewise<(sub $a, $b), [0xf8, 0xf9, 0xfa, 0xfb]>;
defm PADDS : Lanewise<(saddsat $a, $b), [0xec, 0xed]>;
defm PADDUS : Lanewise<(uaddsat $a, $b), [0xdc, 0xdd]>;
defm PSUBS : Lanewise<(ssubsat $a, $b), [0xe8, 0xe9]>;
defm PSUBUS : Lanewise<(usubsat $a, $b), [0xd8, 0xd9]>;
defm PMINU : Lanewise<(umin $a, $b), [0xda, 0x383a, 0x383b]>;
defm PMAXU : Lanewise<(umax $a, $b), [0xde, 0x383e, 0x383f]>;
defm PMINS : Lanewise<(smin $a, $b), [0x3838, 0xea, 0x3839]>;
defm PMAXS : Lanewise<(smax $a, $b), [0x383c, 0xee, 0x383d]>;
defm PCMPEQ : Lanewise<(eq $a, $b), [0x74, 0x75, 0x76, 0x3829]>;
defm PCMPGT : Lanewise<(sgt $a, $b), [0x64, 0x65, 0x66]>;
defm PCMPGTQ : Packed<PQ, (sgt $a, $b), 0x3837, SSE42>;

defvar meanRoundedUp = (sub (or $a, $b), (lshr (xor $a, $b), 1));
defm PAVGB : Packed<PB, meanRoundedUp, 0xe0, SSE2, IntegerNames<"pavg.b">.it>;
defm PAVGW : Packed<PW, meanRoundedUp, 0xe3, SSE2, IntegerNames<"pavg.w">.it>;

defm PAND : Packed<PQ, (and $a, $b), 0xdb>;
defm PANDN : Packed<PQ, (and (xor $a, -1), $b), 0xdf>;
defm POR : Packed<PQ, (or $a, $b), 0xeb>;
defm PXOR : Packed<PQ, (xor $a, $b), 0xef>;

class Ssse3Names<string name> : IntegerNames<name, "ssse3", ".128">;
// The product of the signed low halves of each lane.
class LowProduct<int half> { dag it = (mul (ashr (shl $a, half), half), (ashr (shl $b, half), half)); }

let cycles = 5 in {
  defm PMULLW : Packed<PW, (mul $a, $b), 0xd5>;
  defm PMULHW : Packed<PW, (smulhigh $a, $b), 0xe5, SSE2, IntegerNames<"pmulh.w">.it>;
  defm PMULHUW : Packed<PW, (umulhigh $a, $b), 0xe4, SSE2, IntegerNames<"pmulhu.w">.it>;
  defm PMULUDQ : Packed<PQ, (mul (and $a, 0xffffffff), (and $b, 0xffffffff)), 0xf4>;
  defm PMULDQ : Packed<PQ, LowProduct<32>.it, 0x3828, SSE41>;
  defm PMADDWD : Packed<PL, (add LowProduct<16>.it, (mul (ashr $a, 16), (ashr $b, 16))), 0xf5, SSE2,
                        IntegerNames<"pmadd.wd">.it>;
  defm PMADDUBSW : Packed<PW, (saddsat (mul (and $a, 0xff), (ashr (shl $b, 8), 8)), (mul (lshr $a, 8), (ashr $b, 8))),
                          0x3804, SSSE3, Ssse3Names<"pmadd.ub.sw">.it>;
  // The product divided by 2^15, and rounded.
  defm PMULHRSW : Packed<PW, (add (shl (smulhigh $a, $b), 1), (lshr (add (lshr (mul $a, $b), 14), 1), 1)), 0x380b,
                         SSSE3, Ssse3Names<"pmul.hr.sw">.it>;
}
let cycles = 8 in
defm PMULLD : Packed<PL, (mul $a, $b), 0x3840, SSE41>;

// Combines adjacent lanes. Each 128-bit block of the result has the pairs of $a's block, and then those of $b's.
class Horizontal<Scheme e, Shape s, Operation op> {
  defvar block = In<e, s>.blockLanes;
  defvar evens = !foreach(n, !range(In<e, s>.lanes),
                          !add(!and(n, !sub(0, block)), !and(!mul(n, 2), !sub(block, 1)),
                               !if(!and(n, !div(block, 2)), In<e, s>.lanes, 0)));
  dag it = (op (shuffle $a, $b, evens), (shuffle $a, $b, !foreach(n, evens, !add(n, 1))));
}

multiclass Horizontals<Shape s, Operation op, int opcode, string llvm> {
  let cycles = 3 in
  foreach e = schemes in
    def e.prefix#NAME#e.suffix : Binary<e, s, !tolower(NAME), Horizontal<e, s, op>.it, opcode, SSSE3, Ssse3Names<llvm>.it>;
}
defm PHADDW : Horizontals<PW, add, 0x3801, "phadd.w">;
defm PHADDD : Horizontals<PL, add, 0x3802, "phadd.d">;
defm PHADDSW : Horizontals<PW, saddsat, 0x3803, "phadd.sw">;
defm PHSUBW : Horizontals<PW, sub, 0x3805, "phsub.w">;
defm PHSUBD : Horizontals<PL, sub, 0x3806, "phsub.d">;
defm PHSUBSW : Horizontals<PW, ssubsat, 0x3807, "phsub.sw">;

// PTEST and VTESTPS. Among the tested bits, ZF says that $a & $b is zero, and CF that ~$a & $b is zero.
class TestBits<Scheme e, Shape s, string mnemonic, int tested, int opcode, Type integers = In<e, s>.integers>
    : Simd<e, s, mnemonic, (ops Part<integers>.r:$a, Part<integers, In<e, s>.m.alignment>.rm:$b),
           [(set ZF, (eq (bitcast Integer<e.width>, (and (and $a, $b), tested)), 0)),
            (set CF, (eq (bitcast Integer<e.width>, (and (and (xor $a, -1), $b), tested)), 0)),
            (set OF, 0), (set SF, 0), (set PF, 0)],
           opcode, ModRM<"a", "b">, prefix = [0x66]> {
  let cycles = 3;
  let features = [SSE41] # e.features;
}

multiclass TestIntrinsics<Instruction test, Type type, string before, string after> {
  foreach answer = [["z", "IfE"], ["c", "IfB"], ["nzc", "IfA"]] in
    def : X86Intrinsic<before # answer[0] # after, (ops type:$a, type:$b),
                       [(test $a, $b), (SET !cast<Condition>(answer[1]))]>;
}

foreach e = allSchemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  foreach n = 0...2 in {
    defvar s = [PB, PW, PL][n];
    def v#PABS#s.name#y : Unary<e, s, "pabs" # s.suffix, (abs $src), !add(0x381c, n), SSSE3>;
    if !not(e.isEvex) then
    def v#PSIGN#s.name#y : Binary<e, s, "psign" # s.suffix, (select (slt $b, 0), (sub 0, $a), (and $a, (ne $b, 0))),
                                  !add(0x3808, n), SSSE3, Ssse3Names<"psign." # s.suffix>.it>;
  }

  // PSADBW sums the absolute differences of the bytes, in groups of eight.
  defvar distances = (bitcast In<e, PQ>.type, (sub (umax $a, $b), (umin $a, $b)));
  let cycles = 3 in
  def v#PSADBW#y : Binary<e, PB, "psadbw",
                          (bitcast In<e, PB>.type, !foldl((and distances, 0xff), !range(8, 64, 8), sum, shift,
                                                          (add sum, (and (lshr distances, shift), 0xff)))),
                          0xf6, llvm = IntegerNames<"psad.bw">.it>;
  def : Rule<(sumofdistances In<e, PB>.type:$a, In<e, PB>.type:$b), [(Of<e, "PSADBW">.it $a, $b)]>;
  if !not(e.isEvex) then
  def v#PTEST#y : TestBits<e, PQ, "ptest", -1, 0x3817>;
}
foreach e = vexSchemes in {
  def VTESTPS#e.suffix : TestBits<e, PS, "testps", 0x80000000, 0x380e>;
  def VTESTPD#e.suffix : TestBits<e, PD, "testpd", !shl(1, 63), 0x380f>;
}
foreach e = schemes in
  defm : TestIntrinsics<Of<e, "PTEST">.it, In<e, PQ>.type, !if(e.isWide, "avx.ptest", "sse41.ptest"), !if(e.isWide, ".256", "")>;
foreach e = vexSchemes in
  foreach s = [PS, PD] in
    defm : TestIntrinsics<Of<e, "TEST" # s.name>.it, In<e, s>.integers, "avx.vtest", "." # s.suffix # !if(e.isWide, ".256", "")>;

//===--- Shifts ---===//

// Counts are not masked: a large one shifts everything out.
class ShiftedOut<Operation op, int width, dag count, dag clampedLanes> {
  dag it = !if(!eq(op, ashr), (op $a, clampedLanes), (select (ult count, width), (op $a, clampedLanes), 0));
}

// A shift of all lanes by the same count: an immediate, or the low 64 bits of $b.
multiclass PackedShift<Shape s, Operation op, string name, int opcode, int immediateOpcode, int digit,
                       list<Scheme> family = allSchemes, list<string> llvm = IntegerNames<name # "." # s.suffix>.it,
                       list<string> llvmImmediate = IntegerNames<name # "i." # s.suffix>.it> {
  defvar width = s.lane.width;
  defvar count = (extractlane $b, 0);
  foreach e = family in {
    defvar type = In<e, s>.type;
    let cycles = 2, broadcasts = false, skipsDisabledLanes = false in
    def e.prefix#NAME#e.suffix
        : Binary<e, s, name # s.suffix, ShiftedOut<op, width, count, (splat type, (trunc s.lane, (umin count, !sub(width, 1))))>.it,
                 opcode, llvm = llvm,
                 source = !if(e.isLegacy, PQ.rm, Part<v2i64>.rm)>;
    def e.prefix#NAME#i#e.suffix
        : ByImmediate<e, s, name # s.suffix, (op $a, (splat type, $count)), Immediate<s.lane, !logtwo(width), false>,
                      immediateOpcode, digit, llvmImmediate>;
  }
  // Only EVEX can shift memory by an immediate.
  foreach e = evexSchemes in
    def V#NAME#iload#e.suffix
        : ByImmediate<e, s, name # s.suffix, (op $a, (splat In<e, s>.type, $count)), Immediate<s.lane, !logtwo(width), false>,
                      immediateOpcode, digit, source = In<e, s>.m>;
  foreach e = family in {
    defvar type = In<e, s>.type;
    defvar shift = !cast<Instruction>(e.prefix # NAME # e.suffix);
    defvar moveLong = !if(e.isLegacy, MOVDin, VMOVDin);
    defvar moveQuad = !if(e.isLegacy, MOVQin, VMOVQin);
    defvar inRegister = !cond(!eq(width, 64): (moveQuad $n), !eq(width, 32): (moveLong $n),
                              true: (moveLong (MOVZX32_16 $n)));
    def : Rule<(op type:$x, (splat type, s.lane:$n)), [(shift $x, inRegister)]>;
    def : X86Intrinsic<llvmImmediate[!logtwo(!div(e.width, 128))], (ops type:$x, i32:$n),
                       [(shift $x, (moveLong $n))]>;
  }
}

defm PSRLW : PackedShift<PW, lshr, "psrl", 0xd1, 0x71, 2>;
defm PSRLD : PackedShift<PL, lshr, "psrl", 0xd2, 0x72, 2>;
defm PSRLQ : PackedShift<PQ, lshr, "psrl", 0xd3, 0x73, 2>;
defm PSRAW : PackedShift<PW, ashr, "psra", 0xe1, 0x71, 4>;
defm PSRAD : PackedShift<PL, ashr, "psra", 0xe2, 0x72, 4>;
defm PSLLW : PackedShift<PW, shl, "psll", 0xf1, 0x71, 6>;
defm PSLLD : PackedShift<PL, shl, "psll", 0xf2, 0x72, 6>;
defm PSLLQ : PackedShift<PQ, shl, "psll", 0xf3, 0x73, 6>;

// Each lane has its own count.
class LaneShift<Scheme e, Shape s, Operation op, string name, int opcode, int width = s.lane.width>
    : Binary<e, s, name # s.suffix, ShiftedOut<op, width, (or $b, 0), (umin $b, !sub(width, 1))>.it, opcode, AVX2,
             ["avx2." # name # "." # s.suffix, "avx2." # name # "." # s.suffix # ".256",
              "avx512." # name # "." # s.suffix # ".512"]> {
  let operandBits = width;
}
foreach e = schemesFromVex in {
  foreach s = [PL, PQ] in {
    def VPSLLV#s.name#e.suffix : LaneShift<e, s, shl, "psllv", 0x3847>;
    def VPSRLV#s.name#e.suffix : LaneShift<e, s, lshr, "psrlv", 0x3845>;
  }
  def VPSRAVD#e.suffix : LaneShift<e, PL, ashr, "psrav", 0x3846>;
}
