// The data formats of MSA, and the layouts of its instructions. ADDS_S with the format H is the record
// ADDS_S_H, and is written adds_s.h.

class VectorRegister<Type type> : RegisterOperand<Floating, type, KeepUpper, 1>;

// A data format: the type of a vector's lanes, with its letter and its number in the df field.
class Shape<string letter, int number, Type vector, Type laneType> {
  string name = letter;
  bits<2> df = number;
  Type type = vector;
  Type lane = laneType;
  int width = laneType.width;
  int lanes = vector.lanes;
  RegisterOperand r = VectorRegister<vector>;
  Type wide = Vector<vector.lanes, Integer<!mul(2, laneType.width)>>;
  int least = !shl(-1, !sub(laneType.width, 1));
  int greatest = !xor(least, -1);
  Immediate bitNumber = Unsigned<vector, !logtwo(laneType.width)>;
  Immediate laneNumber = Unsigned<i32, !logtwo(vector.lanes)>;
}
def B : Shape<"B", 0, v16i8, i8>;
def H : Shape<"H", 1, v8i16, i16>;
def W : Shape<"W", 2, v4i32, i32>;
def D : Shape<"D", 3, v2i64, i64>;
defvar shapes = [B, H, W, D];

class Msa<string name, string letter, int minor, dag operandList, string printed, list<dag> statements>
    : Mips<0x1e, operandList, !tolower(name # "." # letter) # " " # printed, statements> {
  let encoding{5-0} = minor;
  let features = [MSA];
  let cost = 24;
}

class IntrinsicName<string name, string letter> { string it = !tolower("llvm.mips." # !subst("_", ".", name) # "." # letter); }

// Sets wd from ws and whatever the subclass adds.
class Lanewise<string name, string letter, int minor, dag operandList, string printed, dag result>
    : Msa<name, letter, minor, operandList, printed, [(set $wd, result)]> {
  bits<5> wd;
  bits<5> ws;
  let encoding{15-6} = {ws, wd};
  let intrinsic = IntrinsicName<name, letter>.it;
}

class ThreeVectors<string name, string letter, int minor, RegisterOperand to, RegisterOperand from, dag result>
    : Lanewise<name, letter, minor, (ops to:$wd, from:$ws, from:$wt), "$wd, $ws, $wt", result> {
  bits<5> wt;
  let encoding{20-16} = wt;
}

class Format3R<string name, Shape s, dag result, int minor, bits<3> operation, Shape from = s>
    : ThreeVectors<name, s.name, minor, s.r, from.r, result> {
  let encoding{25-21} = {operation, s.df{1-0}};
}

// The immediate is called $wt, so that one expression serves it and the register.
class VectorAndImmediate<string name, Shape s, dag result, int minor, Immediate kind>
    : Lanewise<name, s.name, minor, (ops s.r:$wd, s.r:$ws, kind:$wt), "$wd, $ws, $wt", result> {
  bits<8> wt;
}

class FormatI5<string name, Shape s, dag result, int minor, bits<3> operation, bit isSigned>
    : VectorAndImmediate<name, s, result, minor, Immediate<s.type, 5, isSigned>> {
  let encoding{25-16} = {operation, s.df{1-0}, wt{4-0}};
}

class FormatI8<string name, Shape s, dag result, int minor, bits<2> operation, Type type = v16i8>
    : VectorAndImmediate<name, s, result, minor, Unsigned<type, 8>> {
  let encoding{25-16} = {operation, wt};
}

// The format and the number of a bit share a field.
class FormatBit<string name, Shape s, dag result, int minor, bits<3> operation>
    : VectorAndImmediate<name, s, result, minor, s.bitNumber> {
  let encoding{25-23} = operation;
  let encoding{22-16} = !cond(!eq(s, B): {0b1110, wt{2-0}}, !eq(s, H): {0b110, wt{3-0}},
                              !eq(s, W): {0b10, wt{4-0}}, true: {0b0, wt{5-0}});
}

// The format and the number of a lane share a field.
class FormatElement<string name, Shape s, dag operandList, string printed, dag result, int operation>
    : Lanewise<name, s.name, 0x19, operandList, printed, result> {
  bits<4> n;
  let encoding{25-22} = operation;
  let encoding{21-16} = !cond(!eq(s, B): {0b00, n}, !eq(s, H): {0b100, n{2-0}},
                              !eq(s, W): {0b1100, n{1-0}}, true: {0b11100, n{0}});
}

class Format2R<string name, Shape s, dag result, bits<2> operation, RegisterOperand from = s.r>
    : Lanewise<name, s.name, 0x1e, (ops s.r:$wd, from:$ws), "$wd, $ws", result> {
  let encoding{25-16} = {0b110000, operation, s.df{1-0}};
}

// The list of `count` lane numbers first, first + step and so on, for a shuffle.
class Every<int step, int first, int count> { list<int> lanes = !range(first, !add(first, !mul(step, count)), step); }
