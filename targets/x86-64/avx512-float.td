// The floating-point instructions that AVX-512 added, and the forms with embedded rounding or with exceptions
// suppressed.

// The operands for embedded rounding, and for suppressing all exceptions. Their numbers are those that LLVM's
// intrinsics use.
def Rounding : Immediate<i32, 2, false> {
  let bias = 8;
  let names = ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"];
}
def Silently : Immediate<i32, 1, false> {
  let bias = 8;
  let multipleOf = 4;
  let names = ["{sae}", "{sae}"];
}

class NamesOf<dag operands> { list<string> it = !foreach(n, !range(!size(operands)), !getdagname(operands, n)); }
// An opaque function, applied to the operands with these names.
class Applied<string name, Type type, list<string> inputs> { dag it = !dag(Function<name, type>, ?, inputs); }

// An instruction whose inputs are $b, or $a and $b, and then any immediates in `more`. In assembly, the `rounding`
// operand stands between the immediates and the inputs.
class NewFloat<Scheme e, Shape s, string mnemonic, Operand to, dag inputs, dag result, int opcode, list<int> prefix,
               dag more = (ops), dag rounding = (ops)>
    : Simd<e, s, mnemonic, !con((ops to:$dst), inputs, more, rounding), [(set $dst, result)], opcode,
           !if(!eq(!size(inputs), 1), ModRM<"dst", "b">, ThreeRegisters<"dst", "a", "b">), prefix = prefix,
           operandSyntax = Reversed<!con((ops ?:$dst), inputs, rounding, more)>.it> {
  let cycles = 5;
}

// An intrinsic whose last argument is a rounding mode. The value 4 means the mode in MXCSR, and takes the `plain` step.
// Other values take the `rounded` one.
multiclass RoundingIntrinsic<string name, dag parameterList, dag plain, dag rounded, Immediate kind, int lanes = 0,
                             string other = "other"> {
  def : Avx512Intrinsic<name, parameterList, plain, lanes, other, (ops (i32 4))>;
  def : Avx512Intrinsic<name, parameterList, !con(rounded, !dag(!getdagop(rounded), ?, ["rounding"])), lanes, other,
                        (ops kind:$rounding)>;
}

// The packed shape with the same lanes as `s`. A scalar instruction works on its lowest lane.
class Lowest<Shape s> { Shape it = !if(!eq(s.lane, f32), PS, PD); }
class InLowest<dag value> { dag it = (insertlane $a, value, 0); }
defvar lowestOfA = (extractlane $a, 0);
class SchemeFor<Shape s> { Scheme it = !if(s.isScalar, EvexScalar, Evex512); }

//===--- Arithmetic with embedded rounding ---===//

// Only 512-bit and scalar instructions have embedded rounding, and only with register operands.
foreach s = [PS, PD, SS, SD] in {
  defvar e = SchemeFor<s>.it;
  defvar whole = In<e, Lowest<s>.it>;
  defvar own = In<e, s>;
  defvar both = (ops whole.r:$a, own.r:$b);
  defvar masked = (ops whole.type:$a, own.type:$b, whole.type:$other, i8:$m);
  foreach n = 0...6 in {
    defvar name = ["add", "mul", "sub", "div", "sqrt", "min", "max"][n];
    defvar isUnary = !and(!eq(name, "sqrt"), !not(s.isScalar));
    defvar x = !if(s.isScalar, lowestOfA, (bitcast own.type, $a));
    defvar usual = [(fadd x, $b), (fmul x, $b), (fsub x, $b), (fdiv x, $b), (fsqrt $b), (select (folt x, $b), x, $b),
                    (select (fogt x, $b), x, $b)][n];
    defvar directed = !if(!eq(name, "sqrt"), (Function<name, own.type> $b, $rounding), (Function<name, own.type> x, $b, $rounding));
    defvar kind = !if(!lt(n, 5), Rounding, Silently);
    defvar id = "V" # !toupper(name) # s.name # "round";
    def ""#id : NewFloat<e, s, name # s.suffix, whole.r, !if(isUnary, (ops own.r:$b), both),
                       !if(s.isScalar, InLowest<directed>.it, directed), Nth<[0x58, 0x59, 0x5c, 0x5e, 0x51, 0x5d, 0x5f], n>.it, s.prefix,
                       rounding = (ops kind:$rounding)>;
    defvar rounded = !cast<Instruction>(id);
    if s.isScalar then {
      defm : RoundingIntrinsic<"mask." # name # "." # s.suffix # !if(!eq(name, "sqrt"), "", ".round"), masked,
                               InLowest<usual>.it, (rounded $a, $b), kind, 1>;
    } else {
      defm : RoundingIntrinsic<name # "." # s.suffix # ".512", !if(isUnary, (ops own.type:$b), (ops own.type:$a, own.type:$b)),
                               usual, !if(isUnary, (rounded $b), (rounded $a, $b)), kind>;
    }
  }

  foreach name = !if(s.isScalar, ["fmadd"], ["fmadd", "fmaddsub"]) in {
    defvar id = "V" # !toupper(name) # "213" # s.name;
    def ""#id#round : NewFloat<e, s, name # "213" # s.suffix, own.r, (ops own.r:$a, own.r:$b),
                             Applied<name, own.type, ["dst", "a", "b", "rounding"]>.it,
                             !if(!eq(name, "fmadd"), !add(0x38a8, s.isScalar), 0x38a6), [0x66], rounding = (ops Rounding:$rounding)>;
    defm : RoundingIntrinsic<"v" # name # "." # !if(s.isScalar, "f" # s.lane.width, s.suffix # ".512"),
                             (ops own.type:$x, own.type:$y, own.type:$z), (!cast<Instruction>(id # e.suffix) $x, $y, $z),
                             (!cast<Instruction>(id # "round") $x, $y, $z), Rounding>;
  }
}

//===--- Parts of floats, estimates and special values ---===//

// The packed and scalar instructions of one family, whose results are opaque. `inputs` counts the operands of the
// packed form. `roundings` holds the kind of rounding operand that the family takes, if any. By default the scalar form
// has the opcode after the packed one's.
multiclass Intricate<string name, int inputs, int opcode, list<Immediate> roundings, dag more = (ops),
                     list<Feature> needs = [], list<int> opcodes = [opcode, opcode, !add(opcode, 1), !add(opcode, 1)]> {
  foreach n = 0...3 in
    foreach e = !if(!lt(n, 2), evexSchemes, [EvexScalar]) in {
      defvar s = [PS, PD, SS, SD][n];
      defvar whole = In<e, Lowest<s>.it>;
      defvar source = !if(!eq(inputs, 3), Part<In<e, s>.integers>, Part<In<e, s>.type>);
      defvar hasA = !or(s.isScalar, !gt(inputs, 1));
      defvar first = !if(hasA, (ops whole.r:$a), (ops));
      defvar names = !if(!eq(inputs, 3), ["dst"], []<string>) # !if(hasA, ["a"], []<string>) # ["b"] # NamesOf<more>.it;
      defvar usual = Applied<name # s.suffix, whole.type, names>.it;
      // With a scale of 0, VRNDSCALE does what ROUNDPS does.
      defvar result = !if(!and(!eq(name, "rndscale"), !not(s.isScalar)),
                          (select (ult $mode, 16), Rounded<(bitcast whole.type, $b)>.it, usual), usual);
      defvar id = NAME # s.name # e.suffix;
      defvar rounds = !and(!not(!empty(roundings)), !or(s.isScalar, !eq(e, Evex512)));
      let evex = ByLanes<needs> in {
        def ""#id : NewFloat<e, s, name # s.suffix, whole.r, !con(first, (ops source.rm:$b)), result, opcodes[n], [0x66], more>;
        if rounds then
          def ""#id#round : NewFloat<e, s, name # s.suffix, whole.r, !con(first, (ops source.r:$b)),
                                   Applied<name # s.suffix, whole.type, names # ["rounding"]>.it, opcodes[n], [0x66], more,
                                   (ops roundings[0]:$rounding)>;
      }

      defvar values = !con(!if(!eq(inputs, 3), (ops whole.type:$dst), (ops)), !if(hasA, (ops whole.type:$a), (ops)),
                           (ops !if(s.isScalar, whole.type, source.type):$b));
      defvar masking = !if(!eq(inputs, 3), (ops i16:$m), (ops whole.type:$other, i16:$m));
      defvar parameterList = !if(!and(s.isScalar, !or(!eq(name, "rndscale"), !eq(name, "reduce"), !eq(name, "range"))),
                              !con(values, masking, more), !con(values, more, masking));
      defvar plain = !dag(!cast<Instruction>(id), ?, names);
      defvar lanes = In<e, s>.lanes;
      foreach start = !cond(!empty(roundings): [""], !eq(inputs, 3): ["mask.", "maskz."], true: ["mask."]) in {
        defvar llvm = start # name # "." # s.suffix # !if(s.isScalar, "", "." # e.width);
        defvar other = !cond(!eq(start, "maskz."): "", !eq(inputs, 3): "dst", true: "other");
        if rounds then {
          defm : RoundingIntrinsic<llvm, parameterList, plain, !dag(!cast<Instruction>(id # "round"), ?, names), roundings[0], lanes, other>;
        } else {
          def : Avx512Intrinsic<llvm, parameterList, plain, lanes, other>;
        }
      }
    }
}

defvar mode = (ops Selector:$mode);
defm VRCP14 : Intricate<"rcp14", 1, 0x384c, []>;
defm VRSQRT14 : Intricate<"rsqrt14", 1, 0x384e, []>;
defm VGETEXP : Intricate<"getexp", 1, 0x3842, [Silently]>;
defm VGETMANT : Intricate<"getmant", 1, 0x3a26, [Silently], mode>;
defm VRNDSCALE : Intricate<"rndscale", 1, 0, [Silently], mode, [], [0x3a08, 0x3a09, 0x3a0a, 0x3a0b]>;
defm VREDUCE : Intricate<"reduce", 1, 0x3a56, [Silently], mode, [AVX512DQ]>;
defm VSCALEF : Intricate<"scalef", 2, 0x382c, [Rounding]>;
defm VRANGE : Intricate<"range", 2, 0x3a50, [Silently], mode, [AVX512DQ]>;
defm VFIXUPIMM : Intricate<"fixupimm", 3, 0x3a54, [Silently], mode>;

foreach s = [PS, PD] in {
  foreach e = evexSchemes in
    let evex = ByLanes<[AVX512DQ]>, maskings = [Restricting<In<e, s>.lanes>],
        intrinsic = "llvm.x86.avx512.fpclass." # s.suffix # "." # e.width in
    def VFPCLASS#s.name#e.suffix
        : NewFloat<e, s, "fpclass" # s.suffix # !substr("xyz", !logtwo(!div(e.width, 128)), 1), MaskOf<e, s>.k,
                   (ops In<e, s>.rm:$b), Applied<"fpclass", MaskOf<e, s>.type, ["b", "mode"]>.it, 0x3a66, [0x66], mode>;

  defvar type = In<Evex512, s>.type;
  defvar integers = In<Evex512, s>.integers;
  defvar top = !shl(-1, !sub(s.lane.width, 1));
  defvar q = !if(!eq(s, PS), "D", "Q");
  def : Rule<(fneg type:$x), [(Of<Evex512, "PXOR" # q>.it $x, (integers top))]>;
  def : Rule<(fabs type:$x), [(Of<Evex512, "PAND" # q>.it $x, (integers !xor(top, -1)))]>;
  def : Rule<(copysign type:$x, type:$y), [(Of<Evex512, "PTERNLOG" # q>.it $x, $y, (integers top), 0xd8)]>;
  defvar roundings = [roundeven, floor, ceil, ftrunc, rint, nearbyint];
  foreach n = !range(roundings) in
    def : Rule<(roundings[n] type:$x), [(Of<Evex512, "RNDSCALE" # s.name>.it $x, [8, 9, 10, 11, 4, 12][n])]>;
}

foreach s = [SS, SD] in {
  let evex = NoMasks<[AVX512DQ]> in
  def VFPCLASS#s.name : NewFloat<EvexScalar, s, "fpclass" # s.suffix, MaskRegister<8>, (ops s.rm:$b),
                                 (bitcast v8i1, (zext i8, Applied<"fpclass", i1, ["b", "mode"]>.it)), 0x3a67, [0x66], mode>;
  def : X86Intrinsic<"avx512.mask.fpclass." # s.suffix, (ops s.type:$x, Selector:$mode, i32:$m),
                     [(and (KMOVWout (Of<EvexScalar, "FPCLASS" # s.name>.it $x, $mode)), $m)]>;
}

// Comparison intrinsics, written as generic operations. Their last argument only suppresses exceptions, and is ignored.
foreach shapes = [[SS, PS], [SD, PD]] in
  foreach n = 0...31 in {
    defvar s = shapes[0];
    defvar holds = (and Holds<n, i32, (bitcast s.type, $a), (bitcast s.type, $b)>.it, 1);
    def : X86Intrinsic<"avx512.mask.cmp." # s.suffix, (ops s.type:$a, s.type:$b, (i32 n), i32:$m, i32:$silently), [(and holds, $m)]>;
    def : X86Intrinsic<"avx512.vcomi." # s.suffix, (ops s.type:$a, s.type:$b, (i32 n), i32:$silently), [holds]>;
    foreach e = evexSchemes in {
      defvar type = In<e, shapes[1]>.type;
      defvar mask = MaskOf<e, shapes[1]>.type;
      defvar op = predicates[!and(n, 15)];
      def : X86Intrinsic<"avx512.mask.cmp." # shapes[1].suffix # "." # e.width,
                         !con((ops type:$a, type:$b, (i32 n), mask:$m), !if(!eq(e, Evex512), (ops i32:$silently), (ops))),
                         [(and $m, !if(!eq(op, undefined), (mask !if(!and(n, 4), -1, 0)), (op mask, $a, $b)))]>;
    }
  }

//===--- Conversions ---===//

// A conversion to an unsigned integer. A value that does not fit becomes the greatest integer.
class ToUnsigned<Type integer, Type float, Operation round> {
  defvar fits = (and (fogt (round $src), (fneg PowerOfTwo<float, 0>.it)),
                     (folt (round $src), PowerOfTwo<float, integer.elementBits>.it));
  defvar holds = !if(!eq(integer.lanes, 1), fits, (trunc Vector<integer.lanes, i1>, fits));
  dag it = (raising (select holds, (fptoui integer, (round $src)), -1), (fptoui integer, (round $src)),
                    (rint (select fits, $src, (float 0))));
}

// The semantics of a conversion. Whether it truncates and whether it is unsigned is read from the mnemonic, such as
// "cvttps2uqq".
class Conversion<string mnemonic, Type from, Type to> {
  defvar isUnsigned = !ge(!find(mnemonic, "u"), 0);
  bit truncates = !eq(!substr(mnemonic, 0, 4), "cvtt");
  bit fromInteger = !eq(from.kind, "integer");
  defvar round = !if(truncates, ftrunc, rint);
  dag it = !cond(fromInteger: (!cast<Operation>(!if(isUnsigned, uitofp, sitofp)) to, $src),
                 !eq(to.kind, "float"): (!cast<Operation>(!if(!gt(to.width, from.width), fpext, fptrunc)) to, $src),
                 isUnsigned: ToUnsigned<to, from, round>.it,
                 true: Converted<to, from, round>.it);
  string overloaded = !if(isUnsigned, "uitofp", "sitofp") # ".round.v" # to.lanes # "f" # to.elementBits # ".v" # to.lanes #
                      "i" # from.elementBits;
}

// With `isOlder`, SSE already has the plain instruction, and only the form with embedded rounding is defined here.
multiclass Conversions<Shape from, Shape to, int opcode, list<int> prefix, bit isOlder = false> {
  defvar mnemonic = !tolower(!substr(NAME, 1));
  defvar s = !if(!gt(to.lane.width, from.lane.width), to, from);
  defvar usesQuads = !or(!eq(from, PQ), !eq(to, PQ));
  foreach e = evexSchemes in {
    defvar lanes = In<e, s>.lanes;
    defvar source = Part<Vector<lanes, from.lane>>;
    defvar result = Vector<lanes, to.lane>;
    defvar does = Conversion<mnemonic, source.type, result>;
    defvar size = !if(!and(!lt(result.width, e.width), !ne(e, Evex512)), !if(e.isWide, "y", "x"), "");
    defvar isExact = !and(does.fromInteger, !lt(from.lane.width, to.lane.width));
    defvar kind = !if(!or(does.truncates, !and(!eq(from, PS), !eq(to, PD))), Silently, Rounding);
    let evex = ByLanes<!if(usesQuads, [AVX512DQ], []<Feature>), !eq(from.lane.width, 64)>, cycles = 6 in {
      if !not(isOlder) then
        def NAME#e.suffix : Unary<e, s, mnemonic # size, does.it, opcode, prefix = prefix, source = source.rm,
                                  destination = Narrowed<result>.it>;
      if !and(!eq(e, Evex512), !not(isExact)) then
        def NAME#round : NewFloat<e, s, mnemonic, Narrowed<result>.it, (ops source.r:$b),
                                  Applied<mnemonic, result, ["b", "rounding"]>.it, opcode, prefix, rounding = (ops kind:$rounding)>;
    }

    defvar plain = (!cast<Instruction>(NAME # e.suffix) $x);
    defvar input = (ops Whole<source.type>.it:$x);
    defvar masked = !con(input, (ops Whole<result>.it:$other, i16:$m));
    if !ne(e, Evex512) then {
      def : Avx512Intrinsic<"mask." # mnemonic # !if(!and(!eq(to, PS), !eq(from, PD), !not(e.isWide)), "", "." # e.width), masked,
                            plain, lanes>;
    } else if !not(isExact) then {
      defm : RoundingIntrinsic<!if(does.fromInteger, does.overloaded, "mask." # mnemonic # ".512"),
                               !if(does.fromInteger, input, masked), plain, (!cast<Instruction>(NAME # "round") $x), kind,
                               !if(does.fromInteger, 0, lanes)>;
    }
  }
}

defm VCVTDQ2PS : Conversions<PL, PS, 0x5b, [], true>;
defm VCVTPS2DQ : Conversions<PS, PL, 0x5b, [0x66], true>;
defm VCVTTPS2DQ : Conversions<PS, PL, 0x5b, [0xf3], true>;
defm VCVTPD2DQ : Conversions<PD, PL, 0xe6, [0xf2], true>;
defm VCVTTPD2DQ : Conversions<PD, PL, 0xe6, [0x66], true>;
defm VCVTPS2PD : Conversions<PS, PD, 0x5a, [], true>;
defm VCVTPD2PS : Conversions<PD, PS, 0x5a, [0x66], true>;
defm VCVTUDQ2PS : Conversions<PL, PS, 0x7a, [0xf2]>;
defm VCVTUDQ2PD : Conversions<PL, PD, 0x7a, [0xf3]>;
defm VCVTQQ2PS : Conversions<PQ, PS, 0x5b, []>;
defm VCVTQQ2PD : Conversions<PQ, PD, 0xe6, [0xf3]>;
defm VCVTUQQ2PS : Conversions<PQ, PS, 0x7a, [0xf2]>;
defm VCVTUQQ2PD : Conversions<PQ, PD, 0x7a, [0xf3]>;
foreach s = [PS, PD] in
  foreach t = ["", "T"] in {
    defm VCVT#t#s.name#"2UDQ" : Conversions<s, PL, !add(0x78, !empty(t)), []>;
    defm VCVT#t#s.name#"2UQQ" : Conversions<s, PQ, !add(0x78, !empty(t)), [0x66]>;
    defm VCVT#t#s.name#"2QQ" : Conversions<s, PQ, !add(0x7a, !empty(t)), [0x66]>;
  }

def VCVTPH2PSround : NewFloat<Evex512, PS, "cvtph2ps", VectorRegister<v16f32>, (ops VectorRegister<v16i16>:$b),
                              Applied<"cvtph2ps", v16f32, ["b", "rounding"]>.it, 0x3813, [0x66], rounding = (ops Silently:$rounding)>;
defm : RoundingIntrinsic<"mask.vcvtph2ps.512", (ops v16i16:$x, v16f32:$other, i16:$m), (VCVTPH2PSZ $x), (VCVTPH2PSround $x), Silently, 16>;
foreach e = evexSchemes in {
  defvar lanes = In<e, PS>.lanes;
  def : MaskedIntrinsic<"mask.vcvtps2ph." # e.width, (ops In<e, PS>.type:$x, Selector:$mode), (Of<e, "CVTPS2PH">.it $x, $mode),
                        Whole<Vector<lanes, i16>>.it, lanes>;
}

foreach s = [SS, SD] in {
  defvar e = EvexScalar;
  defvar whole = Lowest<s>.it;
  defvar other = !if(!eq(s, SS), SD, SS);
  defvar name = "cvt" # other.suffix # "2" # s.suffix;
  defvar kind = !if(!eq(s, SS), Rounding, Silently);
  def V#!toupper(name)#round : NewFloat<e, s, name, whole.r, (ops whole.r:$a, other.r:$b),
                                        InLowest<Applied<name, s.type, ["b", "rounding"]>.it>.it, 0x5a, other.prefix,
                                        rounding = (ops kind:$rounding)>;
  defm : RoundingIntrinsic<"mask." # name # ".round", (ops whole.type:$a, other.type:$b, whole.type:$other, i8:$m),
                           InLowest<(!cast<Operation>(!if(!eq(s, SS), fptrunc, fpext)) s.type, $b)>.it,
                           (!cast<Instruction>("V" # !toupper(name) # "round") $a, $b), kind, 1>;

  foreach size = longSizes in
    foreach u = ["", "u"] in {
        defvar from = "cvt" # u # "si2" # s.suffix;
        defvar fromId = "V" # !toupper(from) # size.width;
        defvar fromOpcode = !if(!empty(u), 0x2a, 0x7b);
        if !not(!empty(u)) then
          let evex = NoMasks<w = asVex>, operandBits = size.width, cycles = 5 in
          def ""#fromId : FloatUnary<e, s, from # size.suffix, (uitofp s.type, $src), fromOpcode, source = size.rm>;
        // A double holds any 32-bit integer exactly, so that conversion has no form with embedded rounding.
        if !or(!eq(s, SS), !eq(size, Quad)) then {
          let evex = NoMasks<w = asVex>, operandBits = size.width, syntax = "v" # from # size.suffix # " $b, $rounding, $a, $dst" in
          def ""#fromId#round : NewFloat<e, s, from, whole.r, (ops whole.r:$a, size.r:$b),
                                       InLowest<Applied<from, s.type, ["b", "rounding"]>.it>.it, fromOpcode, s.prefix,
                                       rounding = (ops Rounding:$rounding)>;
          defm : RoundingIntrinsic<!cond(!empty(u): from # size.width, !eq(size, Quad): "cvtusi642" # s.suffix, true: from),
                                   (ops whole.type:$a, size.type:$b), InLowest<(!cast<Operation>(!if(!empty(u), sitofp, uitofp)) s.type, $b)>.it,
                                   (!cast<Instruction>(fromId # "round") $a, $b), Rounding>;
        }

        foreach t = ["", "t"] in {
          defvar to = "cvt" # t # s.suffix # "2" # u # "si";
          defvar id = "V" # !toupper(to) # size.width;
          defvar opcode = !add(!if(!empty(u), 0x2c, 0x78), !empty(t));
          defvar way = !if(!empty(t), Rounding, Silently);
          if !not(!empty(u)) then
            let evex = NoMasks<w = asVex>, operandBits = size.width, cycles = 5 in
          def ""#id : Unary<e, s, to, Conversion<to, s.type, size.type>.it, opcode, destination = size.r>;
          let evex = NoMasks<w = asVex>, operandBits = size.width, cycles = 5 in
          def ""#id#round : NewFloat<e, s, to, size.r, (ops s.r:$b), Applied<to, size.type, ["b", "rounding"]>.it, opcode,
                                   s.prefix, rounding = (ops way:$rounding)>;
          defm : RoundingIntrinsic<!if(!empty(t), "v" # to # size.width, to # !if(!eq(size, Quad), "64", "")), (ops s.type:$x),
                                   (!cast<Instruction>(id) $x), (!cast<Instruction>(id # "round") $x), way>;
        }
      }
}
