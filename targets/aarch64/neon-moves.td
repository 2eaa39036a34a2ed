// Moves of vectors and of their lanes, constants, and permutations.

foreach v = [fullLanes[0], shortLanes[0]] in
  def MOV#v.name : NeonOperation<0x0ea01c00, 0, 0, "mov", v, (or $n, 0), AllLanes<"d", v>, AllLanes<"n", v>> {
    let encoding{20-16} = n;
    let mayOverlap = true;
  }

//===--- Constants ---===//

// Eight bits, shifted within each lane. `filler` comes in below them, and `isInverted` turns every bit.
class ShiftedByte<Type type, int shift, int filler, bit isInverted> : Unsigned<type, 8> {
  let decoding = (xor (or (shl $field, shift), filler), !sub(0, isInverted));
  let printsField = true;
}
// Each bit stands for a byte.
class ByteMask<Type type> : Unsigned<type, 8> {
  let decoding = !foldl((i64 0), !range(8), all, each, (or all, (mul (and $field, !shl(1, each)), !shl(0xff, !mul(7, each)))));
}

class ModifiedImmediate<string mnemonic, Arrangement v, bit op, int cmode, Immediate kind, string shift, dag result = (or $imm, 0)>
    : NeonInstruction<!or(0x0f000400, !shl(v.q, 30), !shl(op, 29), !shl(cmode, 12)), (ops v.r:$d, kind:$imm),
                      mnemonic # " ${d}" # v.suffix # ", #$imm" # shift, [(set $d, result)]> {
  bits<8> imm;
  let encoding{18-16} = imm{7-5};
  let encoding{9-0} = {imm{4-0}, d};
}

def MOVI_2D : ModifiedImmediate<"movi", fullLanes[3], 1, 14, ByteMask<v2i64>, "">;
// Processors know this one as a way to clear a register.
def MOVI_ZERO : NeonInstruction<0x6f00e400, (ops fullLanes[3].r:$d), "movi ${d}.2d, #0", [(set $d, 0)]> {
  let encoding{4-0} = d;
  let mayOverlap = true;
  let cost = 13;
}
def MOVI_D : ModifiedImmediate<"movi", scalarLanes[3], 1, 14, ByteMask<i64>, "">;
foreach v = byteLanes in
  def MOVI#v.name : ModifiedImmediate<"movi", v, 0, 14, Unsigned<v.type, 8>, "">;
foreach v = !filter(v, belowDoublewords, !gt(v.width, 8)) in
  foreach isInverted = [0, 1] in {
    defvar move = !if(isInverted, "mvni", "movi");
    defvar logic = !if(isInverted, "bic", "orr");
    foreach shift = !range(0, v.width, 8) in {
      defvar cmode = !add(!div(shift, 4), !if(!eq(v.width, 16), 8, 0));
      defvar kind = ShiftedByte<v.type, shift, 0, isInverted>;
      defvar shifted = !if(shift, ", lsl #" # shift, "");
      def !toupper(move)#v.name#_LSL#shift : ModifiedImmediate<move, v, isInverted, cmode, kind, shifted>;
      def !toupper(logic)#v.name#_LSL#shift
          : ModifiedImmediate<logic, v, isInverted, !add(cmode, 1), kind, shifted, !if(isInverted, (and $d, $imm), (or $d, $imm))>;
    }
    foreach shift = !if(!eq(v.width, 32), [8, 16], []<int>) in
      def !toupper(move)#v.name#_MSL#shift : ModifiedImmediate<move, v, isInverted, !add(11, !div(shift, 8)),
                                                               ShiftedByte<v.type, shift, !sub(!shl(1, shift), 1), isInverted>,
                                                               ", msl #" # shift>;
  }

//===--- Lanes ---===//

// The field imm5 has the lanes' size in its lowest set bit, and the number of a lane above that.
class LaneCopy<int opcode, dag operandList, string assembly, dag result>
    : NeonInstruction<!or(0x0e000400, opcode), operandList, assembly, [(set $d, result)]> {
  let encoding{9-0} = {n, d};
}
class IndexedLaneCopy<int opcode, Arrangement v, dag operandList, string assembly, dag result>
    : LaneCopy<opcode, operandList, assembly, result> {
  let encoding{20-16} = !cond(!eq(v.width, 8) : {index, 0b1}, !eq(v.width, 16) : {index{2-0}, 0b10},
                              !eq(v.width, 32) : {index{1-0}, 0b100}, true : {index{0}, 0b1000});
}
class LaneNumber<int width> : Unsigned<i32, !logtwo(!div(128, width))>;
class FromLane<int opcode, string mnemonic, Arrangement v, RegisterOperand to, string suffix, dag result>
    : IndexedLaneCopy<opcode, v, (ops to:$d, FullOf<v.width>.r:$n, LaneNumber<v.width>:$index),
                      mnemonic # " ${d}" # suffix # ", ${n}." # v.letter # "[$index]", result>;
defvar pickedLane = (extractlane $n, $index);

foreach v = vectorLanes in {
  def DUP#v.name : LaneCopy<!or(v.shape, !shl(v.width, 13), 0x800), (ops v.r:$d, GeneralOperand<v.element>:$n),
                            "dup ${d}" # v.suffix # ", $n", (splat v.type, $n)> { let cost = 44; }
  def DUP#v.name#_ELEMENT : FromLane<v.shape, "dup", v, v.r, v.suffix, (splat v.type, pickedLane)>;
}
foreach v = scalarLanes in
  def DUP#v.name#_ELEMENT : FromLane<v.shape, "mov", v, v.r, "", pickedLane>;

foreach v = fullLanes in {
  defvar size = "_" # !toupper(v.letter);
  defvar lane = "${d}." # v.letter # "[$index]";
  let cost = 35 in {
    def UMOV#size : FromLane<!if(!eq(v.width, 64), 0x40003800, 0x3800), !if(!lt(v.width, 32), "umov", "mov"), v,
                             !if(!eq(v.width, 64), X, W), "", (zext !if(!eq(v.width, 64), i64, i32), pickedLane)>;
    foreach s = !filter(s, sizes, !gt(s.width, v.width)) in
      def SMOV#size#s.name : FromLane<!or(!shl(s.sf, 30), 0x2800), "smov", v, s.r, "", (sext s.type, pickedLane)>;
  }
  def INS#size : IndexedLaneCopy<0x40001800, v, (ops v.r:$d, GeneralOperand<v.element>:$n, LaneNumber<v.width>:$index),
                                 "mov " # lane # ", $n", (insertlane $d, $n, $index)> { let cost = 44; }
  def : AssemblyAlias<"ins " # lane # ", $n", (Named<"INS" # size>.it)>;
  if !ge(v.width, 32) then
    def : AssemblyAlias<"umov $d, ${n}." # v.letter # "[$index]", (Named<"UMOV" # size>.it)>;

  // There is a record for each lane that is written, so that each has one immediate and counts as a permutation.
  foreach to = !range(v.lanes) in {
    defvar lanes = " ${d}." # v.letter # "[" # to # "], ${n}." # v.letter # "[$index]";
    def INS#size#to : LaneCopy<!or(0x60000000, !shl(!mul(!add(to, to, 1), v.width), 13)),
                               (ops v.r:$d, v.r:$n, LaneNumber<v.width>:$index), "mov" # lanes, (insertlane $d, pickedLane, to)> {
      let encoding{14-11} = !cond(!eq(v.width, 8) : index, !eq(v.width, 16) : {index{2-0}, 0b0},
                                  !eq(v.width, 32) : {index{1-0}, 0b00}, true : {index{0}, 0b000});
    }
    def : AssemblyAlias<"ins" # lanes, (Named<"INS" # size # to>.it)>;
  }
}

// Floats are moved as their bits. A scalar float is lane 0 of its register.
foreach type = !filter(type, shortVectors # longVectors, !ne(type.kind, "integer")) in {
  defvar v = Arrangement<type>;
  defvar size = "_" # !toupper(v.letter);
  defvar lane = (extractlane Vector<!div(128, v.width), v.element>:$v, LaneNumber<v.width>:$index);
  defvar repeat = Named<"DUP" # v.name # "_ELEMENT">.it;
  def : Rule<(splat type, v.element:$x), [(repeat $x, 0)]>;
  def : Rule<(splat type, lane), [(repeat $v, $index)]>;
  if v.q then {
    def : Rule<lane, [(Named<"DUP" # size # "_ELEMENT">.it $v, $index)]>;
    foreach to = !range(v.lanes) in {
      def : Rule<(insertlane type:$into, v.element:$x, to), [(Named<"INS" # size # to>.it $into, $x, 0)]>;
      def : Rule<(insertlane type:$into, lane, to), [(Named<"INS" # size # to>.it $into, $v, $index)]>;
    }
  }
}
foreach v = fullLanes in
  def : Rule<(tovector v.type, (extractlane v.type:$v, LaneNumber<v.width>:$index)),
             [(Named<"DUP_" # !toupper(v.letter) # "_ELEMENT">.it $v, $index)]>;

foreach half = shortVectors in {
  defvar whole = Vector<!mul(2, half.lanes), Arrangement<half>.element>;
  def : Rule<(upperhalf whole:$v), [(DUP_D_ELEMENT $v, 1)]>;
  def : Rule<(joinhalves half:$lower, half:$upper), [(INS_D1 $lower, $upper, 0)]>;
  def : Rule<(bitcast half, (extractlane v2i64:$v, LaneNumber<64>:$index)), [(DUP_D_ELEMENT $v, $index)]>;
}

//===--- One element in memory ---===//

class ElementAccess<int opcode, Arrangement v, dag rest, string assembly, dag statement>
    : NeonInstruction<opcode, !con((ops v.r:$t), rest, (ops Memory<BaseOnly, v.element>:$address)), assembly # ", $address",
                      [statement]> {
  let encoding{9-0} = {address_base, t};
  let cost = 24;
}
// The fields Q, S and size hold the lane's offset in bytes.
class OneLaneAccess<bit loads, Arrangement v, dag statement>
    : ElementAccess<!or(0x0d000000, !shl(loads, 22), !shl(!if(!eq(v.width, 64), 2, v.size), 14)), v, (ops LaneNumber<v.width>:$index),
                    !if(loads, "ld1", "st1") # " { ${t}." # v.letter # " }[$index]", statement> {
  let encoding{30, 12-10} = !cond(!eq(v.width, 8) : index, !eq(v.width, 16) : {index{2-0}, 0b0},
                                  !eq(v.width, 32) : {index{1-0}, 0b00}, true : {index{0}, 0b001});
}

foreach v = vectorLanes in
  def LD1R#v.name : ElementAccess<!or(0x0d40c000, v.shape, !shl(v.size, 10)), v, (ops), "ld1r { ${t}" # v.suffix # " }",
                                  (set $t, (splat v.type, $address))>;
foreach v = fullLanes in {
  def LD1_#!toupper(v.letter) : OneLaneAccess<true, v, (set $t, (insertlane $t, $address, $index))>;
  def ST1_#!toupper(v.letter) : OneLaneAccess<false, v, (set $address, (extractlane $t, $index))>;
}

foreach type = shortVectors # longVectors in {
  defvar v = Arrangement<type>;
  defvar size = "_" # !toupper(v.letter);
  defvar loaded = (load v.element, Address<BaseOnly>:$p);
  if !ne(type.kind, "integer") then
    def : Rule<(splat type, loaded), [(Named<"LD1R" # v.name>.it $p)]>;
  if !and(v.q, !ne(type.kind, "integer")) then {
    def : Rule<(insertlane type:$v, loaded, LaneNumber<v.width>:$index), [(Named<"LD1" # size>.it $v, $index, $p)]>;
    def : Rule<(store (extractlane type:$v, LaneNumber<v.width>:$index), Address<BaseOnly>:$p),
               [(Named<"ST1" # size>.it $v, $index, $p)]>;
  }
  // The scalar accesses reach lane 0 with every address mode.
  if !and(v.q, !gt(v.width, 8)) then {
    defvar address = Address<Scaled<!div(v.width, 8)>>;
    def : Rule<(store (extractlane type:$v, 0), address:$p), [(Named<"STR" # size>.it $v, $p)]>;
    def : Rule<(tovector type, (load v.element, address:$p)), [(Named<"LDR" # size>.it $p)]>;
    def : Rule<(insertlane (type 0), (load v.element, address:$p), 0), [(Named<"LDR" # size>.it $p)]>;
  }
}

//===--- Permutations ---===//

class LanePermutation<int number, string mnemonic, Arrangement v, list<int> picks>
    : ThreeRegisters<0x0e000800, 12, number, 0, mnemonic, v, (shuffle $n, $m, picks), AllLanes<"d", v>, AllLanes<"n", v>,
                     AllLanes<"m", v>>;
class Interleaved<list<int> lanes, int count> { list<int> it = !listflatten(!foreach(lane, lanes, [lane, !add(lane, count)])); }

foreach v = vectorLanes in {
  defvar half = !div(v.lanes, 2);
  foreach part = [0, 1] in {
    defvar number = !add(part, 1);
    defvar second = !mul(4, part);
    def UZP#number#v.name : LanePermutation<!add(second, 1), "uzp" # number, v, EveryLane<2, part, v.lanes>.it>;
    def TRN#number#v.name : LanePermutation<!add(second, 2), "trn" # number, v, Interleaved<EveryLane<2, part, half>.it, v.lanes>.it>;
    def ZIP#number#v.name
        : LanePermutation<!add(second, 3), "zip" # number, v, Interleaved<EveryLane<1, !mul(part, half), half>.it, v.lanes>.it>;
  }
  // Reverses the lanes within each group of so many bits.
  foreach group = !filter(group, [16, 32, 64], !gt(group, v.width)) in
    def REV#group#v.name
        : TwoRegisterMisc<!cond(!eq(group, 16) : 0x01, !eq(group, 32) : 0x20, true : 0x00), "rev" # group, v,
                          (shuffle $n, $n, !foreach(lane, !range(v.lanes), !xor(lane, !sub(!div(group, v.width), 1))))>;
}

foreach v = byteLanes in {
  defvar ascending = !dag(v.type, !range(v.lanes), ?);
  def EXT#v.name : NeonOperation<0x2e000000, 0, 0, "ext", v, (lookup (joinhalves $n, $m), (add ascending, $index)), AllLanes<"d", v>,
                                 AllLanes<"n", v>, (ops v.r:$m, Unsigned<v.type, !logtwo(v.lanes)>:$index),
                                 ", ${m}" # v.suffix # ", #$index"> {
    let encoding{20-16} = m;
    let encoding{14-11} = !if(v.q, index, {0b0, index{2-0}});
  }

  // An index beyond the table gives zero, or in TBX leaves the lane as it is.
  defvar table = LaneSource<(ops fullLanes[0].r:$n), "{ ${n}.16b }", (or $n, 0)>;
  foreach keeps = [0, 1] in {
    defvar mnemonic = !if(keeps, "tbx", "tbl");
    def !toupper(mnemonic)#v.name
        : ThreeRegisters<0x0e000000, 12, keeps, 0, mnemonic, v,
                         (select (ult $m, 16), (lookup $n, (and $m, 15)), !if(keeps, (or $d, 0), (v.type 0))),
                         AllLanes<"d", v>, table, AllLanes<"m", v>> {
      let intrinsic = NeonName<mnemonic # "1", v>.it;
    }
  }
}
