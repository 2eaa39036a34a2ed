// Vector operations that take several instructions.

multiclass IntegerExpansions<Scheme e> {
  defvar bytes = In<e, PB>.type;
  defvar words = In<e, PW>.type;
  defvar longs = In<e, PL>.type;
  defvar quads = In<e, PQ>.type;
  // There is no shift of bytes. Shift words, and clear the bits that crossed into the next byte. An arithmetic shift
  // then extends the sign.
  foreach n = 1...7 in {
    defvar sign = (bytes !srl(0x80, n));
    def : Expansion<(shl bytes:$x, (bytes n)), [(and (bitcast bytes, (shl (bitcast words, $x), n)), (bytes !shl(-1, n)))]>;
    def : Expansion<(lshr bytes:$x, (bytes n)), [(and (bitcast bytes, (lshr (bitcast words, $x), n)), (bytes !srl(0xff, n)))]>;
    def : Expansion<(ashr bytes:$x, (bytes n)), [!if(!eq(n, 7), (sgt (bytes 0), $x), (sub (xor (lshr $x, n), sign), sign))]>;
  }
  def : Expansion<(mul bytes:$a, bytes:$b),
                  [(define $x, (bitcast words, $a)), (define $y, (bitcast words, $b)),
                   (bitcast bytes, (or (and (mul $x, $y), 0xff), (mul (and $x, 0xff00), (lshr $y, 8))))]>;
  def : Expansion<(umulhigh bytes:$a, bytes:$b),
                  [(define $x, (bitcast words, $a)), (define $y, (bitcast words, $b)),
                   (bitcast bytes, (or (lshr (mul (and $x, 0xff), (and $y, 0xff)), 8),
                                       (and (mul (lshr $x, 8), (lshr $y, 8)), 0xff00)))]>;
  def : Expansion<(smulhigh bytes:$a, bytes:$b),
                  [(define $x, (bitcast words, $a)), (define $y, (bitcast words, $b)),
                   (bitcast bytes, (or (lshr (smulhigh (shl $x, 8), (shl $y, 8)), 8),
                                       (and (mul (ashr $x, 8), (ashr $y, 8)), 0xff00)))]>;
  def : Expansion<(smulhigh longs:$a, longs:$b),
                  [(sub (umulhigh $a, $b), (add (and (ashr $a, 31), $b), (and (ashr $b, 31), $a)))]>;
  def : Expansion<(ashr quads:$x, Immediate<quads, 6, false>:$n),
                  [(define $sign, (lshr (quads !shl(1, 63)), $n)), (sub (xor (lshr $x, $n), $sign), $sign)]>;
  def : Expansion<(ashr quads:$x, quads:$n), [(define $sign, (ashr $x, 63)), (xor (lshr (xor $x, $sign), $n), $sign)]>;
  def : Expansion<(abs quads:$x), [(define $sign, (ashr $x, 63)), (sub (xor $x, $sign), $sign)]>;
}

// Multiplications whose factors are sign-extended from half a lane, and the rounded mean of bytes in the shape that it
// has once its shift is expanded.
multiclass NarrowArithmetic<Scheme e> {
  defvar bytes = In<e, PB>.type;
  defvar longs = In<e, PL>.type;
  defvar quads = In<e, PQ>.type;
  defvar lowWord = (ashr (shl longs:$a, 16), 16);
  defvar lowLong = (ashr (shl quads:$a, 32), 32);
  defvar sumOfProducts = Of<e, "PMADDWD">.it;
  def : Rule<(mul lowWord, (ashr (shl longs:$b, 16), 16)), [(sumOfProducts $a, (and $b, 0xffff))]>;
  def : Rule<(mul lowWord, Immediate<longs, 15, false>:$b), [(sumOfProducts $a, $b)]>;
  def : Rule<(mul lowWord, Immediate<longs, 16, true>:$b), [(sumOfProducts (and $a, 0xffff), $b)]>;
  def : Rule<(mul lowLong, (ashr (shl quads:$b, 32), 32)), [(Of<e, "PMULDQ">.it $a, $b)]>;
  def : Rule<(mul lowLong, Immediate<quads, 32, true>:$b), [(Of<e, "PMULDQ">.it $a, $b)]>;

  foreach differing = [(xor $a, $b), (xor $b, $a)] in
    def : Rule<(sub (or bytes:$a, bytes:$b), (and (bitcast bytes, (lshr (bitcast In<e, PW>.type, differing), 1)), 0x7f)),
               [(Of<e, "PAVGB">.it $a, $b)]>;
}
foreach e = schemes in
  defm : NarrowArithmetic<e>;

defm : IntegerExpansions<Legacy>;
let features = [AVX2] in
defm : IntegerExpansions<Vex256>;

foreach e = schemes in {
  defvar bytes = In<e, PB>.type;
  defvar longs = In<e, PL>.type;
  defvar quads = In<e, PQ>.type;
  defvar shuffle32 = Of<e, "PSHUFD">.it;
  defvar multiply = Of<e, "PMULUDQ">.it;
  defvar add64 = Of<e, "PADDQ">.it;
  defvar right64 = Of<e, "PSRLQi">.it;
  defvar left64 = Of<e, "PSLLQi">.it;

  // PMULDQ and PMULUDQ multiply only the even lanes. A shuffle moves the odd lanes there for a second multiplication.
  foreach signed = [false, true] in {
    defvar high = !if(signed, smulhigh, umulhigh);
    defvar product = !if(signed, Of<e, "PMULDQ">.it, multiply);
    defvar blend = Of<e, "BLENDPS">.it;
    defvar even = (shuffle32 (product $a, $b), 0xf5);
    defvar odd = !if(e.isWide, 0xaa, 0xa);
    def : Rule<(high longs:$a, longs:$b), [(blend even, (product (shuffle32 $a, 0xf5), (shuffle32 $b, 0xf5)), odd)]>;
    def : Rule<(high longs:$a, Immediate<longs, 32, true>:$b), [(blend even, (product (shuffle32 $a, 0xf5), $b), odd)]>;
  }
  def : Rule<(mul quads:$a, quads:$b),
             [(define $crossed, (add64 (multiply (right64 $a, 32), $b), (multiply (right64 $b, 32), $a))),
              (add64 (multiply $a, $b), (left64 $crossed, 32))]>;
  def : Rule<(mul quads:$a, Immediate<quads, 32, false>:$b),
             [(add64 (multiply $a, $b), (left64 (multiply (right64 $a, 32), $b), 32))]>;
  // Factors that are known to have only 32 bits, which are common in hash functions.
  defvar small = Immediate<quads, 32, false>;
  foreach first = [[(and quads:$a, 0xffffffff), (or $a, 0)], [(lshr quads:$a, 32), (right64 $a, 32)]] in {
    def : Rule<(mul first[0], small:$b), [(multiply first[1], $b)]>;
    def : Rule<(mul first[0], (lshr quads:$b, 32)), [(multiply first[1], (right64 $b, 32))]>;
  }
  def : Rule<(mul (lshr quads:$a, 32), (and quads:$b, 0xffffffff)), [(multiply (right64 $a, 32), $b)]>;
  def : Rule<(ashr quads:$x, (quads 63)), [(Of<e, "PSRADi">.it (shuffle32 $x, 0xf5), 31)]>;

  // Counts the bits of each nibble with a table of 16 entries, in PSHUFB.
  defvar counts = ByLane<bytes, !foreach(n, !range(bytes.lanes),
                                         !add(!and(n, 1), !and(!srl(n, 1), 1), !and(!srl(n, 2), 1), !and(!srl(n, 3), 1)))>.it;
  defvar lookUp = Of<e, "PSHUFB">.it;
  defvar both = Of<e, "PAND">.it;
  def : Rule<(ctpop bytes:$x), [(Of<e, "PADDB">.it (lookUp counts, (both $x, (bytes 15))),
                                                   (lookUp counts, (both (Of<e, "PSRLWi">.it $x, 4), (bytes 15))))]>;
  defvar words = In<e, PW>.type;
  defvar inBytes = (ctpop (bitcast bytes, $x));
  defvar inWords = (Of<e, "PMADDUBSW">.it inBytes, (bytes 1));
  def : Rule<(ctpop words:$x), [inWords]>;
  def : Rule<(ctpop longs:$x), [(Of<e, "PMADDWD">.it inWords, (words 1))]>;
  def : Rule<(ctpop quads:$x), [(Of<e, "PSADBW">.it inBytes, (bytes 0))]>;
}

// The product of two extensions needs only a narrow multiplication.
foreach extend = [zext, sext] in
  def : Rule<(mul (extend v4i64, v4i32:$a), (extend v4i64, v4i32:$b)),
             [(!cast<Instruction>(!if(!eq(extend, zext), "VPMULUDQY", "VPMULDQY")) (VPMOVZXDQY $a), (VPMOVZXDQY $b))]>;
def : Rule<(mul (zext v4i64, v4i32:$a), Immediate<v4i64, 32, false>:$b), [(VPMULUDQY (VPMOVZXDQY $a), $b)]>;
def : Rule<(mul (sext v4i64, v4i32:$a), Immediate<v4i64, 32, true>:$b), [(VPMULDQY (VPMOVZXDQY $a), $b)]>;
def : Rule<(mul (sext v8i32, v8i16:$a), (sext v8i32, v8i16:$b)), [(VPMADDWDY (VPMOVZXWDY $a), (VPMOVZXWDY $b))]>;

//===--- What SSE2 lacks ---===//

defvar evenProducts = (PMULUDQ $a, $b);
foreach isByConstant = [false, true] in {
  defvar factor = !if(isByConstant, (? Immediate<v4i32, 32, true>:$b), (? v4i32:$b));
  defvar oddProducts = !if(isByConstant, (PMULUDQ (PSHUFD $a, 0xf5), $b), (PMULUDQ (PSHUFD $a, 0xf5), (PSHUFD $b, 0xf5)));
  // SHUFPS leaves the results in the order 0, 2, 1, 3, which PSHUFD corrects.
  def : Rule<!con((mul v4i32:$a), !setdagop(factor, mul)), [(PSHUFD (SHUFPS evenProducts, oddProducts, 0x88), 0xd8)]>;
  def : Rule<!con((umulhigh v4i32:$a), !setdagop(factor, umulhigh)), [(PSHUFD (SHUFPS evenProducts, oddProducts, 0xdd), 0xd8)]>;
}

def : Rule<(eq v2i64:$a, v2i64:$b), [(define $halves, (PCMPEQD $a, $b)), (PAND (PSHUFD $halves, 0xb1), $halves)]>;
// If the upper halves are equal, the borrow from subtracting the lower halves decides.
def : Rule<(sgt v2i64:$a, v2i64:$b), [(PSHUFD (POR (PAND (PSUBQ $b, $a), (PCMPEQD $a, $b)), (PCMPGTD $a, $b)), 0xf5)]>;

// Adds adjacent bits, then adjacent pairs, then adjacent nibbles.
def : Rule<(ctpop v16i8:$x),
           [(define $twos, (PSUBB $x, (PAND (PSRLWi $x, 1), (v16i8 0x55)))),
            (define $fours, (PADDB (PAND $twos, (v16i8 0x33)), (PAND (PSRLWi $twos, 2), (v16i8 0x33)))),
            (PAND (PADDB (PSRLWi $fours, 4), $fours), (v16i8 0x0f))]>;

def : Expansion<(abs v16i8:$x), [(umin (sub 0, $x), $x)]>;
def : Expansion<(abs v8i16:$x), [(smax (sub 0, $x), $x)]>;
def : Expansion<(abs v4i32:$x), [(define $sign, (ashr $x, 31)), (sub (xor $x, $sign), $sign)]>;

//===--- Floats ---===//

// Signs are changed by logic on the whole register. These are rules, not expansions, so that fneg stays one node that a
// fused multiply-add can absorb.
foreach e = schemes in
  foreach s = FloatShapes<e>.it in {
    defvar type = In<e, s>.type;
    defvar packed = !if(!eq(s.lane, f32), PS, PD);
    defvar top = !shl(-1, !sub(s.lane.width, 1));
    defvar sign = (In<e, packed>.integers top);
    defvar magnitude = (In<e, packed>.integers !xor(top, -1));
    defvar x = !if(s.isScalar, (tovector packed.type, $x), (bitcast type, $x));
    defvar y = !if(s.isScalar, (tovector packed.type, $y), (bitcast type, $y));
    defvar both = Of<e, "ANDPS">.it;
    def : Rule<(fneg type:$x), [(Of<e, "XORPS">.it x, sign)]>;
    def : Rule<(fabs type:$x), [(both x, magnitude)]>;
    def : Rule<(copysign type:$x, type:$y), [(Of<e, "ORPS">.it (both x, magnitude), (both y, sign))]>;

    // In the immediate, bit 3 suppresses the inexact exception, and bit 2 takes the mode from MXCSR.
    defvar roundings = [roundeven, floor, ceil, ftrunc, rint, nearbyint];
    foreach n = !range(roundings) in
      def : Rule<(roundings[n] type:$x), [(Of<e, "ROUND" # s.name>.it $x, [8, 9, 10, 11, 4, 12][n])]>;
  }

// A select between scalar floats on a comparison of floats needs no branch: the comparison makes a mask, which blends
// the two.
multiclass MaskedSelect<Scheme e, Shape scalar, Shape packed, Operation predicate, string name, dag compared> {
  defvar t = scalar.type;
  defvar mask = (tovector packed.type, !setdagop(compared, Of<e, "CMP" # name # scalar.name>.it));
  defvar x = (tovector packed.type, $x);
  defvar y = (tovector packed.type, $y);
  def : Rule<(select (predicate t:$a, t:$b), t:$x, t:$y),
             !if(e.isLegacy, [(define $mask, mask), (define $taken, (ANDPS x, $mask)), (ORPS (ANDNPS $mask, y), $taken)],
                 [(Of<e, "BLENDV" # packed.name>.it y, x, mask)])>;
}

foreach e = narrowSchemes in
  foreach shapes = [[SS, PS], [SD, PD]] in {
    foreach n = 0...7 in
      defm : MaskedSelect<e, shapes[0], shapes[1], predicates[n], !toupper(predicateNames[n]), (ops $a, $b)>;
    defm : MaskedSelect<e, shapes[0], shapes[1], fogt, "LT", (ops $b, $a)>;
    defm : MaskedSelect<e, shapes[0], shapes[1], foge, "LE", (ops $b, $a)>;
    defm : MaskedSelect<e, shapes[0], shapes[1], fule, "NLT", (ops $b, $a)>;
    defm : MaskedSelect<e, shapes[0], shapes[1], fult, "NLE", (ops $b, $a)>;
  }
