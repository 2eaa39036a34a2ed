// SSE2's arithmetic on vectors of integers.

class Packed<string mnemonic, Shape s, dag result, int opcode>
    : Sse<mnemonic, s.r, s.rm, result, [0x66, 0x0f, opcode]>;

// One instruction for each of the shapes, named with its letter.
multiclass Lanewise<dag result, list<Shape> shapes, list<int> opcodes> {
  foreach n = !range(shapes) in
    def NAME # shapes[n].name : Packed<!tolower(NAME) # shapes[n].suffix, shapes[n], result, opcodes[n]>;
}

defm PADD : Lanewise<(add $dst, $src), [PB, PW, PL, PQ], [0xfc, 0xfd, 0xfe, 0xd4]>;
defm PSUB : Lanewise<(sub $dst, $src), [PB, PW, PL, PQ], [0xf8, 0xf9, 0xfa, 0xfb]>;
defm PADDS : Lanewise<(saddsat $dst, $src), [PB, PW], [0xec, 0xed]>;
defm PADDUS : Lanewise<(uaddsat $dst, $src), [PB, PW], [0xdc, 0xdd]>;
defm PSUBS : Lanewise<(ssubsat $dst, $src), [PB, PW], [0xe8, 0xe9]>;
defm PSUBUS : Lanewise<(usubsat $dst, $src), [PB, PW], [0xd8, 0xd9]>;
defm PMINU : Lanewise<(umin $dst, $src), [PB], [0xda]>;
defm PMAXU : Lanewise<(umax $dst, $src), [PB], [0xde]>;
defm PMINS : Lanewise<(smin $dst, $src), [PW], [0xea]>;
defm PMAXS : Lanewise<(smax $dst, $src), [PW], [0xee]>;
defm PCMPEQ : Lanewise<(eq $dst, $src), [PB, PW, PL], [0x74, 0x75, 0x76]>;
defm PCMPGT : Lanewise<(sgt $dst, $src), [PB, PW, PL], [0x64, 0x65, 0x66]>;
// The mean, rounded up.
defm PAVG : Lanewise<(sub (or $dst, $src), (lshr (xor $dst, $src), 1)), [PB, PW], [0xe0, 0xe3]>;

def PAND : Packed<"pand", PQ, (and $dst, $src), 0xdb>;
def PANDN : Packed<"pandn", PQ, (and (xor $dst, -1), $src), 0xdf>;
def POR : Packed<"por", PQ, (or $dst, $src), 0xeb>;
def PXOR : Packed<"pxor", PQ, (xor $dst, $src), 0xef>;

let cycles = 5 in {
  defm PMULL : Lanewise<(mul $dst, $src), [PW], [0xd5]>;
  defm PMULH : Lanewise<(smulhigh $dst, $src), [PW], [0xe5]>;
  defm PMULHU : Lanewise<(umulhigh $dst, $src), [PW], [0xe4]>;
  def PMULUDQ : Packed<"pmuludq", PQ, (mul (and $dst, 0xffffffff), (and $src, 0xffffffff)), 0xf4>;
  def PMADDWD : Packed<"pmaddwd", PL, (add (mul (ashr (shl $dst, 16), 16), (ashr (shl $src, 16), 16)),
                                           (mul (ashr $dst, 16), (ashr $src, 16))), 0xf5> { let intrinsic = "llvm.x86.sse2.pmadd.wd"; }
}

// The sum of the distances between bytes, for each half.
defvar byteDistances = (bitcast v2i64, (sub (umax $dst, $src), (umin $dst, $src)));
let cycles = 3 in
def PSADBW : Packed<"psadbw", PB,
                    (bitcast v16i8, !foldl((and byteDistances, 0xff), !range(8, 64, 8), sum, shift,
                                           (add sum, (and (lshr byteDistances, shift), 0xff)))), 0xf6>;

//===--- Shifts ---===//

// All lanes shift alike: by an immediate, or by the low 64 bits of the source, which are not masked.
multiclass PackedShift<Shape s, Operation op, int opcode, int immediateOpcode, int digit> {
  defvar width = s.lane.width;
  defvar count = (extractlane $src, 0);
  defvar clamped = (umin count, !sub(width, 1));
  defvar shifted = (op $dst, (splat s.type, !if(!eq(width, 64), clamped, (trunc s.lane, clamped))));
  let cycles = 2 in
  def "" : Sse<!tolower(NAME), s.r, PQ.rm,
               !if(!eq(op, ashr), shifted, (select (ult count, width), shifted, 0)),
               [0x66, 0x0f, opcode]>;
  let features = [SSE2] in
  def i : X86<(ops s.r:$dst, Immediate<s.lane, !logtwo(width), false>:$count),
              !tolower(NAME) # " $count, $dst",
              [(set $dst, (op $dst, (splat s.type, $count)))], [0x66, 0x0f, immediateOpcode],
              Digit<digit, "dst">>;

  defvar inRegister = !cond(!eq(width, 64): (MOVQin $n),
                            !eq(width, 32): (bitcast v2i64, (MOVDin $n)),
                            true: (bitcast v2i64, (MOVDin (MOVZX32_16 $n))));
  def : Rule<(op s.type:$x, (splat s.type, s.lane:$n)), [(!cast<Instruction>(NAME) $x, inRegister)]>;
}

defm PSRLW : PackedShift<PW, lshr, 0xd1, 0x71, 2>;
defm PSRLD : PackedShift<PL, lshr, 0xd2, 0x72, 2>;
defm PSRLQ : PackedShift<PQ, lshr, 0xd3, 0x73, 2>;
defm PSRAW : PackedShift<PW, ashr, 0xe1, 0x71, 4>;
defm PSRAD : PackedShift<PL, ashr, 0xe2, 0x72, 4>;
defm PSLLW : PackedShift<PW, shl, 0xf1, 0x71, 6>;
defm PSLLD : PackedShift<PL, shl, 0xf2, 0x72, 6>;
defm PSLLQ : PackedShift<PQ, shl, 0xf3, 0x73, 6>;

// Bytes shift as words, and lose the bits that crossed over. An arithmetic shift then extends the sign.
foreach n = 1...7 in {
  defvar words = (bitcast v8i16, $x);
  defvar sign = (v16i8 !srl(0x80, n));
  def : Expansion<(shl v16i8:$x, (v16i8 n)), [(and (bitcast v16i8, (shl words, n)), (v16i8 !shl(-1, n)))]>;
  def : Expansion<(lshr v16i8:$x, (v16i8 n)),
                  [(and (bitcast v16i8, (lshr words, n)), (v16i8 !srl(0xff, n)))]>;
  def : Expansion<(ashr v16i8:$x, (v16i8 n)),
                  [!if(!eq(n, 7), (sgt (v16i8 0), $x), (sub (xor (lshr $x, n), sign), sign))]>;
}

//===--- What SSE2 lacks ---===//

class Reordered<dag value, int order> { dag it = (PSHUFD (bitcast v4i32, value), order); }

// PMULUDQ multiplies the even lanes; the odd ones are moved there first.
defvar evenProducts = (PMULUDQ (bitcast v2i64, $a), (bitcast v2i64, $b));
defvar oddProducts = (PMULUDQ (bitcast v2i64, (PSHUFD $a, 0xf5)), (bitcast v2i64, (PSHUFD $b, 0xf5)));
def : Rule<(mul v4i32:$a, v4i32:$b),
           [(PUNPCKLDQ Reordered<evenProducts, 0xe8>.it, Reordered<oddProducts, 0xe8>.it)]>;
def : Rule<(umulhigh v4i32:$a, v4i32:$b),
           [(PUNPCKLDQ Reordered<evenProducts, 0xed>.it, Reordered<oddProducts, 0xed>.it)]>;
def : Expansion<(smulhigh v4i32:$a, v4i32:$b),
                [(sub (umulhigh $a, $b), (add (and (ashr $a, 31), $b), (and (ashr $b, 31), $a)))]>;

def : Rule<(mul v2i64:$a, v2i64:$b),
           [(define $crossed, (PADDQ (PMULUDQ (PSRLQi $a, 32), $b), (PMULUDQ (PSRLQi $b, 32), $a))),
            (PADDQ (PMULUDQ $a, $b), (PSLLQi $crossed, 32))]>;

def : Expansion<(mul v16i8:$a, v16i8:$b),
                [(define $x, (bitcast v8i16, $a)), (define $y, (bitcast v8i16, $b)),
                 (bitcast v16i8, (or (and (mul $x, $y), 0xff), (shl (mul (lshr $x, 8), (lshr $y, 8)), 8)))]>;

def : Rule<(eq v2i64:$a, v2i64:$b),
           [(define $halves, (PCMPEQD (bitcast v4i32, $a), (bitcast v4i32, $b))),
            (PAND (bitcast v2i64, (PSHUFD $halves, 0xb1)), (bitcast v2i64, $halves))]>;

// Where the upper halves are equal, the borrow from the lower ones decides.
def : Rule<(sgt v2i64:$a, v2i64:$b),
           [(define $x, (bitcast v4i32, $a)), (define $y, (bitcast v4i32, $b)),
            (define $borrow, (PAND (PSUBQ $b, $a), (bitcast v2i64, (PCMPEQD $x, $y)))),
            (bitcast v2i64, Reordered<(POR $borrow, (bitcast v2i64, (PCMPGTD $x, $y))), 0xf5>.it)]>;

def : Rule<(ashr v2i64:$x, (v2i64 63)), [(bitcast v2i64, (PSRADi (PSHUFD (bitcast v4i32, $x), 0xf5), 31))]>;
def : Expansion<(ashr v2i64:$x, v2i64:$n),
                [(define $sign, (ashr $x, 63)), (xor (lshr (xor $x, $sign), $n), $sign)]>;

def : Expansion<(umin v8i16:$a, v8i16:$b), [(sub $a, (usubsat $a, $b))]>;
def : Expansion<(umax v8i16:$a, v8i16:$b), [(add (usubsat $a, $b), $b)]>;
def : Expansion<(abs v16i8:$x), [(umin (sub 0, $x), $x)]>;
def : Expansion<(abs v8i16:$x), [(smax (sub 0, $x), $x)]>;
foreach type = [v4i32, v2i64] in
  def : Expansion<(abs type:$x),
                  [(define $sign, (ashr $x, !sub(type.elementBits, 1))), (sub (xor $x, $sign), $sign)]>;
def : Intrinsic<"llvm.x86.sse2.pslli.d", (ops v4i32:$x, i32:$n), [(PSLLD $x, (MOVDin $n))]>;
def : Intrinsic<"llvm.x86.sse.cmp.ps", (ops v4f32:$a, v4f32:$b, (i8 1)), [(folt $a, $b)]>;
