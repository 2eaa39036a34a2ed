// The layouts of the Advanced SIMD instructions. ADD on the arrangement .4s is the record ADD_4S, and its scalar form ADD_D.

// A vector in a SIMD register, written v0.8b to v0.2d. Writing a short one clears the upper half. With one lane it is the
// operand of a scalar form, written b0 to d0.
class Arrangement<Type vector> {
  Type type = vector;
  Type element = !cast<Type>(!cond(!eq(vector.kind, "float") : "f", !eq(vector.kind, "brain") : "bf", true : "i") # vector.elementBits);
  int lanes = vector.lanes;
  int width = vector.elementBits;
  bit isScalar = !eq(lanes, 1);
  bit q = !eq(vector.width, 128);
  bits<2> size = !logtwo(!div(vector.elementBits, 8));
  string letter = !substr("bhsd", !logtwo(!div(vector.elementBits, 8)), 1);
  string suffix = !if(isScalar, "", "." # lanes # letter);
  string name = "_" # !if(isScalar, "", !cast<string>(lanes)) # !toupper(letter);
  string llvm = !if(isScalar, ".", ".v" # lanes) # !cast<string>(element); // How it ends an intrinsic's name.
  RegisterOperand r = !if(isScalar, SimdScalar<vector>, RegisterOperand<Simd, vector, ZeroUpper, vectorName>);
  int shape = !if(isScalar, 0x50000000, !shl(q, 30));                      // Its bits of an encoding, but for `size`.
}

class IntegerLanes<int count, int laneBits> : Arrangement<Type<"integer", laneBits, count>> {
  Type wide = Type<"integer", !mul(2, laneBits), count>;
  int least = !shl(-1, !sub(laneBits, 1));
  int greatest = !xor(least, -1);
  int top = !sub(laneBits, 1);
}
// The arrangement that fills a register with such lanes, and the one with as many lanes of twice the width.
class FullOf<int laneBits> : IntegerLanes<!div(128, laneBits), laneBits>;
class WidenedLanes<Arrangement v> : IntegerLanes<v.lanes, !mul(2, v.width)>;

defvar shortLanes = !foreach(width, [8, 16, 32], IntegerLanes<!div(64, width), width>);
defvar fullLanes = !foreach(width, [8, 16, 32, 64], IntegerLanes<!div(128, width), width>);
defvar scalarLanes = !foreach(width, [8, 16, 32, 64], IntegerLanes<1, width>);
defvar vectorLanes = shortLanes # fullLanes;
defvar byteLanes = [shortLanes[0], fullLanes[0]];
defvar belowDoublewords = shortLanes # fullLanes[0...2];
defvar withScalarD = vectorLanes # [scalarLanes[3]];

// What differs between the signed and the unsigned form of an instruction.
class Signedness<bit unsigned> {
  bit isUnsigned = unsigned;
  string letter = !if(unsigned, "u", "s");
  string name = !toupper(letter);
  int u = !shl(unsigned, 5);
  Operation extend = !if(unsigned, zext, sext);
  Operation shiftRight = !if(unsigned, lshr, ashr);
  Operation min = !if(unsigned, umin, smin);
  Operation max = !if(unsigned, umax, smax);
}
defvar signednesses = [Signedness<false>, Signedness<true>];

//===--- Operands ---===//

// The operand called `operand`: how it is declared and written, its value, and what it adds to the record's name.
class LaneSource<dag itsOperands, string itsSyntax, dag itsValue, string itsName = ""> {
  dag operands = itsOperands;
  string syntax = itsSyntax;
  dag value = itsValue;
  string name = itsName;
  int elementBits = 0; // If it is one element of a register.
}
class AllLanes<string operand, Arrangement v>
    : LaneSource<!dag(ops, [v.r], [operand]), "${" # operand # "}" # v.suffix, !dag(or, [?, 0], [operand, ?])>;
// It is written with another arrangement than that of its type.
class LanesShownAs<string operand, Type type, string shown>
    : LaneSource<!dag(ops, [RegisterOperand<Simd, type, ZeroUpper, vectorName>], [operand]), "${" # operand # "}" # shown,
                 !dag(or, [?, 0], [operand, ?])>;
// The lanes `v`; in a "2" form, as the upper half of a register.
class HalfLanes<string operand, Arrangement v, bit isUpper, LaneSource all = AllLanes<operand, !if(isUpper, FullOf<v.width>, v)>>
    : LaneSource<all.operands, all.syntax, !if(isUpper, (upperhalf all.value), all.value)>;
// One element of $m in all the lanes `v`. A halfword's number leaves only four bits for its register.
class OneElement<Arrangement v, string letters = v.letter, Arrangement full = Arrangement<Vector<!div(128, v.width), v.element>>>
    : LaneSource<(ops !if(!eq(v.width, 16), RegisterAmong<Numbered<"V", !range(16)>.registers, full.r>, full.r):$m,
                      Unsigned<i32, !logtwo(full.lanes)>:$index),
                 "${m}." # letters # "[$index]",
                 !if(v.isScalar, (extractlane $m, $index), (splat v.type, (extractlane $m, $index))), "_ELEMENT"> {
  let elementBits = v.width;
}

// Right shifts are encoded as the distance from the lanes' width. A shift by all of it is only for narrowing.
class LeftCount<Type type, int width = type.elementBits> : Unsigned<type, !logtwo(width)>;
class RightCount<Type type, int most = type.elementBits> : Unsigned<type, !logtwo(most)> {
  let decoding = (sub most, $field);
  let onlyIf = (ult (sub most, $field), type.elementBits);
}

//===--- Layouts ---===//

class NeonInstruction<int opcode, dag operandList, string assembly, list<dag> statements>
    : A64<opcode, operandList, assembly, statements> {
  let features = [NEON];
  bits<4> index;
}

// Sets $d from $n and `rest`. `number` is the manual's field `opcode`, with U as its bit 5; it lies at bit `at` of `group`.
// `v` gives the fields Q and size.
class NeonOperation<int group, int at, int number, string mnemonic, Arrangement v, dag result, LaneSource to, LaneSource from,
                    dag rest = (ops), string restSyntax = "">
    : NeonInstruction<!or(group, v.shape, !shl(!srl(number, 5), 29), !shl(v.size, 22), !shl(!and(number, 31), at)),
                      !con(to.operands, from.operands, rest), mnemonic # " " # to.syntax # ", " # from.syntax # restSyntax,
                      [(set $d, result)]> {
  let encoding{9-0} = {n, d};
}

class TwoRegisterMisc<int number, string mnemonic, Arrangement v, dag result, Arrangement to = v, string ending = "">
    : NeonOperation<0x0e200800, 12, number, mnemonic, v, result, AllLanes<"d", to>, AllLanes<"n", v>, (ops), ending>;
class AcrossLanes<int number, string mnemonic, Arrangement v, dag result, Arrangement to>
    : NeonOperation<0x0e300800, 12, number, mnemonic, v, result, AllLanes<"d", to>, AllLanes<"n", v>> {
  let cost = 44;
}

// The last operand is a register or, with the opcode `byElement`, one of its elements.
class ThreeRegisters<int group, int at, int number, int byElement, string mnemonic, Arrangement v, dag result,
                     LaneSource to, LaneSource from, LaneSource last>
    : NeonOperation<!if(last.elementBits, 0x0f000000, group), !if(last.elementBits, 12, at), !if(last.elementBits, byElement, number),
                    mnemonic, v, result, to, from, last.operands, ", " # last.syntax> {
  let encoding{21-16} = !cond(!eq(last.elementBits, 16) : {index{1-0}, m{3-0}}, !eq(last.elementBits, 32) : {index{0}, m},
                              true : {!ne(!and(!if(last.elementBits, 0, group), 0x200000), 0), m});
  let encoding{11} = !cond(!eq(last.elementBits, 16) : index{2}, !eq(last.elementBits, 32) : index{1},
                           !eq(last.elementBits, 64) : index{0}, true : !ne(!and(!or(group, !shl(number, at)), 0x800), 0));
}
class ThreeSameLanes<int number, string mnemonic, Arrangement v, dag result, LaneSource last = AllLanes<"m", v>, int byElement = 0>
    : ThreeRegisters<0x0e200400, 11, number, byElement, mnemonic, v, result, AllLanes<"d", v>, AllLanes<"n", v>, last>;

// The highest bit of the field immh:immb says how wide the lanes `v` are.
class ShiftOfLanes<int number, string mnemonic, Arrangement v, Immediate count, dag result, LaneSource to = AllLanes<"d", v>,
                   LaneSource from = AllLanes<"n", v>>
    : NeonOperation<0x0f000400, 11, number, mnemonic, v, result, to, from, (ops count:$shift), ", #$shift"> {
  bits<6> shift;
  let encoding{23-16} = !cond(!eq(v.width, 8) : {0b00001, shift{2-0}}, !eq(v.width, 16) : {0b0001, shift{3-0}},
                              !eq(v.width, 32) : {0b001, shift{4-0}}, true : {0b01, shift});
}

// The result of narrowing to the lanes `v`. A "2" form puts it in the upper half of $d, and keeps the lower.
class NarrowResult<Arrangement v, bit isUpper, dag wide> {
  dag it = !if(isUpper, (joinhalves (resize v.type, $d), (trunc v.type, wide)), (trunc v.type, wide));
}

// The name of the intrinsic for an instruction, unless that is a "2" form or takes an element.
class NeonName<string name, Arrangement v, bit exists = true> {
  string it = !if(exists, "llvm.aarch64.neon." # name # v.llvm, "");
}
// The lane numbers first, first + step and so on, for a shuffle.
class EveryLane<int step, int first, int count> { list<int> it = !range(first, !add(first, !mul(step, count)), step); }
class NamedFunction<string functionName, Type resultType> : Opaque<resultType> { string name = functionName; }
