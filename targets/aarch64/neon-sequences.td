// What takes several instructions on vectors of integers, and the intrinsics that are not one instruction.

class OnLanes<string name, Arrangement v> : Named<name # v.name>;
class AnyInLanes<Type type> : Signed<type, type.elementBits>;

// A rounding shift of $x by a constant, as its intrinsic expands: `count` is $n + 1, or else 1.
class RoundingShift<Signedness s, Type type, Immediate less, bit isByOne> {
  dag pattern = RoundedShift<s, !if(isByOne, (or type:$x, 0), (s.shiftRight type:$x, less:$n))>.it;
  dag count = !if(isByOne, (type 1), (add $n, 1));
}

foreach v = vectorLanes in {
  defvar type = v.type;
  defvar bytes = IntegerLanes<!div(v.type.width, 8), 8>;
  def : Rule<(ne type:$x, 0), [(OnLanes<"CMTST", v>.it $x, $x)]>;
  def : Rule<(sgt type:$x, -1), [(Named<"CMGE" # v.name # "_ZERO">.it $x)]>;
  def : Rule<(slt type:$x, 1), [(Named<"CMLE" # v.name # "_ZERO">.it $x)]>;
  foreach s = signednesses in
    def : Rule<(s.shiftRight type:$x, type:$n), [(OnLanes<s.name # "SHL", v>.it $x, (sub 0, $n))]>;

  foreach s = signednesses in
    foreach r = [RoundingShift<s, type, LeftCount<type>, false>, RoundingShift<s, type, LeftCount<type>, true>] in {
      def : Rule<r.pattern, [(OnLanes<s.name # "RSHR", v>.it $x, (sub 0, r.count))]>;
      foreach sum = BothWays<add, (or type:$d, 0), r.pattern>.it in
        def : Rule<sum, [(OnLanes<s.name # "RSRA", v>.it $d, $x, (sub 0, r.count))]>;
    }

  // A rotation or a funnel shift by a constant.
  defvar upper = (shl type:$x, LeftCount<type>:$up);
  defvar lower = (lshr type:$y, RightCount<type>:$down);
  foreach both = [(or upper, lower), (or lower, upper)] in
    def : Rule<both, [(OnLanes<"SRI", v>.it (OnLanes<"SHL", v>.it $x, $up), $y, $down)]> {
      let onlyIf = (eq (extractlane (add $up, $down), 0), v.width);
    }

  if !gt(v.width, 8) then {
    defvar halves = IntegerLanes<!mul(2, v.lanes), !div(v.width, 2)>;
    def : Rule<(or Signed<type, 16>:$c, 0), [(OnLanes<"DUP", v>.it (extractlane $c, 0))]>;
    def : Rule<(bswap type:$x), [(OnLanes<"REV" # v.width, bytes>.it $x)]>;
    foreach rotate = [rotl, rotr] in
      def : Rule<(rotate type:$x, halves.width), [(OnLanes<"REV" # v.width, halves>.it $x)]>;
    def : Rule<(bitreverse type:$x), [(OnLanes<"RBIT", bytes>.it (bswap $x))]>;
    def : Rule<(ctpop type:$x), [(OnLanes<"UADDLP", halves>.it (ctpop (bitcast halves.type, $x)))]>;
  }
  if !lt(v.width, 64) then
    def : Expansion<(cttz type:$x), [(ctlz (bitreverse $x))]>;
}

foreach type = shortVectors # longVectors in {
  defvar v = Arrangement<type>;
  defvar bytes = IntegerLanes<!div(type.width, 8), 8>;
  defvar mask = IntegerLanes<v.lanes, v.width>.type;
  def : Rule<(select (xor mask:$c, -1), type:$x, type:$y), [(select $c, $y, $x)]>;
  def : Rule<(select mask:$c, type:$x, 0), [(OnLanes<"AND", bytes>.it $x, $c)]>;
  def : Rule<(select mask:$c, 0, type:$x), [(OnLanes<"BIC", bytes>.it $x, $c)]>;
}

//===--- Widening and narrowing ---===//

foreach h = halfForms in {
  defvar v = h.lanes;
  defvar wide = h.wide.type;
  defvar half = !if(h.isUpper, (upperhalf h.shown.type:$x), (or v.type:$x, 0));
  foreach s = signednesses in {
    def : Rule<(s.extend wide, half), [(Named<s.name # "SHLL" # h.name>.it $x, 0)]>;

    // A constant factor that fits the narrow lanes.
    defvar product = (mul (s.extend wide, half), Immediate<wide, v.width, !not(s.isUnsigned)>:$c);
    defvar factor = !if(h.isUpper, (joinhalves (trunc v.type, $c), (trunc v.type, $c)), (trunc v.type, $c));
    def : Rule<product, [(Named<s.name # "MULL" # h.name>.it $x, factor)]>;
    def : Rule<(sub wide:$d, product), [(Named<s.name # "MLSL" # h.name>.it $d, $x, factor)]>;
    foreach sum = BothWays<add, (or wide:$d, 0), product>.it in
      def : Rule<sum, [(Named<s.name # "MLAL" # h.name>.it $d, $x, factor)]>;
    if !and(!not(s.isUnsigned), !gt(v.width, 8)) then {
      defvar doubled = (saddsat product, product);
      def : Rule<doubled, [(Named<"SQDMULL" # h.name>.it $x, factor)]>;
      def : Rule<(ssubsat wide:$d, doubled), [(Named<"SQDMLSL" # h.name>.it $d, $x, factor)]>;
      foreach sum = BothWays<saddsat, (or wide:$d, 0), doubled>.it in
        def : Rule<sum, [(Named<"SQDMLAL" # h.name>.it $d, $x, factor)]>;
    }
  }
  def : Rule<(shl (sext wide, half), v.width), [(Named<"SHLL" # h.name>.it $x)]>;

  defvar rounded = (trunc v.type, (lshr (add wide:$x, Unsigned<wide, v.width>:$half), RightCount<wide, v.width>:$shift));
  let onlyIf = (eq (extractlane (shl $half, 1), 0), (extractlane (shl (wide 1), $shift), 0)) in
    def : Rule<!if(h.isUpper, (joinhalves v.type:$d, rounded), rounded),
               [!setdagop(!if(h.isUpper, (? $d, $x, $shift), (? $x, $shift)), Named<"RSHRN" # h.name>.it)]>;
  foreach way = !tail(narrowings) in
    foreach isByOne = [false, true] in {
      defvar r = RoundingShift<way.from, wide, LeftCount<wide, v.width>, isByOne>;
      defvar narrowed = (trunc v.type, Saturated<way, v, r.pattern>.it);
      defvar narrows = Named<!toupper(way.prefix # "rshr" # way.ending) # h.name>.it;
      def : Rule<!if(h.isUpper, (joinhalves v.type:$d, narrowed), narrowed),
                 [!if(h.isUpper, (narrows $d, $x, r.count), (narrows $x, r.count))]>;
    }
}

foreach v = shortLanes in {
  defvar wide = WidenedLanes<v>;
  defvar full = FullOf<v.width>;
  def : Rule<(joinhalves (trunc v.type, wide.type:$x), (trunc v.type, wide.type:$y)), [(OnLanes<"UZP1", full>.it $x, $y)]>;
  def : Rule<(joinhalves (trunc v.type, (lshr wide.type:$x, v.width)), (trunc v.type, (lshr wide.type:$y, v.width))),
             [(OnLanes<"UZP2", full>.it $x, $y)]>;
  foreach s = signednesses in {
    defvar high = !if(s.isUnsigned, umulhigh, smulhigh);
    defvar lower = (OnLanes<s.name # "MULL", v>.it $x, $y);
    def : Rule<(high v.type:$x, v.type:$y), [(OnLanes<"SHRN", v>.it lower, v.width)]>;
    def : Rule<(high full.type:$x, full.type:$y), [(OnLanes<"UZP2", full>.it lower, (OnLanes<s.name # "MULL2", full>.it $x, $y))]>;
  }
}

//===--- Lanes of 64 bits ---===//

// The product of the lower halves, plus the two products of an upper and a lower half.
def : Rule<(mul v2i64:$a, v2i64:$b),
           [(UMLAL_2S (SHL_2D (UADDLP_4S (MUL_4S $a, (REV64_4S $b))), 32), (XTN_2S $a), (XTN_2S $b))]>;
def : Rule<(mul v2i64:$a, AnyInLanes<v2i64>:$b),
           [(UMLAL_2S (SHL_2D (UADDLP_4S (MUL_4S $a, (rotl $b, 32))), 32), (XTN_2S $a), (trunc v2i32, $b))]>;
// These are rules, not expansions, so that a clamp stays in a shape that a narrowing can cover.
foreach s = signednesses in {
  defvar isGreater = (Named<!if(s.isUnsigned, "CMHI_2D", "CMGT_2D")>.it $a, $b);
  def : Rule<(s.max v2i64:$a, v2i64:$b), [(BSL_16B isGreater, $a, $b)]>;
  def : Rule<(s.min v2i64:$a, v2i64:$b), [(BSL_16B isGreater, $b, $a)]>;
}
// This is still quicker than to divide each lane.
foreach high = [smulhigh, umulhigh] in
  def : Expansion<(high v2i64:$a, v2i64:$b), [(buildvector (high (extractlane $a, 0), (extractlane $b, 0)),
                                                           (high (extractlane $a, 1), (extractlane $b, 1)))]>;

//===--- Reductions ---===//

foreach v = [shortLanes[2], fullLanes[2]] in {
  def : Rule<(sdotproduct v.type:$x, v.type:$y), [(OnLanes<"SDOT", v>.it 0, $x, $y)]>;
  def : Rule<(udotproduct v.type:$x, v.type:$y), [(OnLanes<"UDOT", v>.it 0, $x, $y)]>;
}

// Combines the lanes of $x in lane 0. There are no across-lane forms for two lanes.
class Combined<string stem, Arrangement v> {
  Instruction instruction = Named<stem # !cond(!eq(v.width, 64) : "P_D", !eq(v.lanes, 2) : "P_2S", true : "V" # v.name)>.it;
  dag it = !if(!and(!eq(v.lanes, 2), !not(v.q)), (instruction $x, $x), (instruction $x));
}
class LaneZero<int width, dag vector, bit isSigned = false> {
  defvar size = !toupper(FullOf<width>.letter);
  dag it = !if(!ge(width, 32), !if(!eq(width, 32), (FMOV_W_S vector), (FMOV_X_D vector)),
               (Named<!if(isSigned, "SMOV_" # size # "_W", "UMOV_" # size)>.it vector, 0));
}
class ReductionIntrinsic<string stem, Arrangement v, int resultBits, dag result>
    : Intrinsic<"llvm.aarch64.neon." # stem # !if(!eq(resultBits, 64), ".i64", ".i32") # v.llvm, (ops v.type:$x), [result]>;

foreach v = vectorLanes in {
  def : Rule<(reduce v.element, v.type:$x), [LaneZero<v.width, Combined<"ADD", v>.it>.it]>;
  foreach s = signednesses in {
    defvar isSigned = !not(s.isUnsigned);
    def : ReductionIntrinsic<s.letter # "addv", v, v.width, LaneZero<v.width, Combined<"ADD", v>.it, isSigned>.it>;
    if !lt(v.width, 64) then {
      foreach stem = ["max", "min"] in {
        defvar combined = Combined<s.name # !toupper(stem), v>.it;
        def : Rule<(reduce v.element, !if(!eq(stem, "max"), s.max, s.min), v.type:$x), [LaneZero<v.width, combined>.it]>;
        def : ReductionIntrinsic<s.letter # stem # "v", v, v.width, LaneZero<v.width, combined, isSigned>.it>;
      }
      defvar wide = IntegerLanes<!div(v.lanes, 2), !mul(2, v.width)>;
      defvar total = (OnLanes<s.name # !if(!eq(v.lanes, 2), "ADDLP", "ADDLV"), v>.it $x);
      def : ReductionIntrinsic<s.letter # "addlv", v, wide.width, LaneZero<wide.width, total, isSigned>.it>;
      def : Rule<(reduce wide.element, !if(v.q, SumOfHalves<s, wide, (or wide.type:$x, 0)>.it, (s.extend v.wide, v.type:$x))),
                 [LaneZero<wide.width, total>.it]>;
    }
  }
}

def : Rule<(ctpop i64:$x), [(FMOV_X_D (ADDV_8B (CNT_8B (FMOV_D_X $x))))]>;
def : Rule<(ctpop i32:$x), [(FMOV_W_S (ADDV_8B (CNT_8B (FMOV_S_W $x))))]>;

// Lane 0 is moved as a scalar, which needs no instruction if its users can stay in the SIMD registers.
foreach type = [v2i32, v4i32, v2i64] in
  def : Rule<(extractlane type:$v, 0), [LaneZero<type.elementBits, (bitcast type, $v)>.it]>;
foreach half = [v8i8, v4i16, v2i32, v2f32] in
  def : Rule<(bitcast half, (extractlane v2i64:$v, 0)),
             [(resize half, (bitcast Vector<!mul(2, half.lanes), Arrangement<half>.element>, $v))]>;

//===--- Other intrinsics ---===//

// A shift by a constant is the intrinsic of the immediate form, which comes before these.
foreach v = withScalarD # [scalarLanes[2]] in
  foreach s = signednesses in
    foreach stem = !if(!and(v.isScalar, !eq(v.width, 32)), ["qshl", "qrshl"], ["shl", "rshl", "qshl", "qrshl"]) in {
      defvar held = !if(v.isScalar, Float<v.width>, v.type);
      def : Intrinsic<NeonName<s.letter # stem, v>.it, (ops held:$n, held:$m), [(OnLanes<s.name # !toupper(stem), v>.it $n, $m)]>;
    }
foreach v = withScalarD in
  def : Intrinsic<NeonName<"vsri", v>.it, (ops v.type:$d, v.type:$n, (i32 v.width)), [(or $d, 0)]>;

foreach v = !filter(v, fractionLanes, !not(v.isScalar)) in
  foreach stem = ["sqdmulh", "sqrdmulh"] in
    foreach from = [IntegerLanes<!div(64, v.width), v.width>, FullOf<v.width>] in
      def : Intrinsic<NeonName<stem # !if(from.q, ".laneq", ".lane"), v>.it # from.llvm,
                      (ops v.type:$n, from.type:$m, Unsigned<i32, !logtwo(from.lanes)>:$index),
                      [(Named<!toupper(stem) # v.name # "_ELEMENT">.it $n, $m, $index)]>;
