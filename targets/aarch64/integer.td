// Moves, arithmetic and logic.

//===--- Moves ---===//

class MoveWide<Size s, int opcode, string assembly, Immediate kind, int part, dag result = (or $imm, 0)>
    : Sized<s, !or(opcode, !shl(part, 21)), (ops s.r:$d, kind:$imm), assembly # !if(part, ", lsl #" # !mul(16, part), ""),
            [(set $d, result)]> {
  bits<16> imm;
  let encoding{20-0} = {imm, d};
}
// Sixteen bits of a register, with zeros or ones around them.
class Halfword<Size s, int part, bit amidOnes, bit isField>
    : Immediate<s.type, 16, !eq(!mul(16, !add(part, 1)), s.width)> {
  let multipleOf = !shl(1, !mul(16, part));
  let isComplemented = amidOnes;
  let printsField = isField;
}

foreach s = sizes in {
  let mayOverlap = true in {
    def MOV#s.name : Sized<s, 0x2a0003e0, (ops s.r:$d, s.r:$m), "mov $d, $m", [(set $d, $m)]> {
      let encoding{20-16} = m;
      let encoding{4-0} = d;
    }
    def MOV_SP#s.name : Sized<s, 0x11000000, (ops s.sp:$d, s.sp:$n), "add $d, $n, #0", [(set $d, $n)]> {
      let encoding{9-0} = {n, d};
      let cost = 15;
    }
  }
  foreach part = !range(!div(s.width, 16)) in {
    def MOVZ#part#s.name : MoveWide<s, 0x52800000, !if(part, "movz", "mov") # " $d, #$imm", Halfword<s, part, false, !ne(part, 0)>, part>;
    // For a word, `mov` of some of these numbers means movz.
    defvar isPlain = !and(s.sf, !eq(part, 0));
    def MOVN#part#s.name : MoveWide<s, 0x12800000, !if(isPlain, "mov", "movn") # " $d, #$imm", Halfword<s, part, true, !not(isPlain)>, part>;
    def MOVK#part#s.name : MoveWide<s, 0x72800000, "movk $d, #$imm", Halfword<s, part, false, true>, part,
                                    (or (and $d, !xor(!shl(0xffff, !mul(16, part)), !if(s.sf, -1, 0xffffffff))), $imm)> {
      let cost = 13; // Many processors fuse it with the move before it.
    }
  }
}

//===--- Sums and logic ---===//

// The second source of an operation: its operands, their syntax, its value, and the bits of the opcode that choose it.
class SecondSource<string itsName, dag itsOperands, string itsSyntax, dag itsValue, int itsBits> {
  string name = itsName;
  dag operands = itsOperands;
  string syntax = itsSyntax;
  dag value = itsValue;
  int opcode = itsBits;
  int amountBits = 0;    // The width of the field at bit 10, which holds $imm.
  bit hasRegister = true;
  bit allowsSP = false;  // 31 is the stack pointer as the first source, and as the result unless flags are set.
  bit isSpecialCase = false;
  int extraCost = 0;
}
class PlainRegister<Size s> : SecondSource<"", (ops s.r:$m), "$m", (or $m, 0), 0> { let isSpecialCase = true; }
defvar shiftNames = ["lsl", "lsr", "asr", "ror"];
defvar shifts = [shl, lshr, ashr, rotr];
class ShiftedRegister<Size s, int kind, string shift = shiftNames[kind], Operation op = shifts[kind]>
    : SecondSource<"_" # !toupper(shift), (ops s.r:$m, s.count:$imm), "$m, " # shift # " #$imm", (op $m, $imm), !shl(kind, 22)> {
  let amountBits = s.count.width;
  let extraCost = 1;
}
class UpToFour<Type type> : Unsigned<type, 3> {
  let decoding = (or $field, 0);
  let onlyIf = (ule $field, 4);
}
defvar extensions = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw"];
class ExtendedRegister<Size s, int option, bit isShifted, Type from = integers[!and(option, 3)],
                       string extension = extensions[option], Operation extend = !if(!lt(option, 4), zext, sext)>
    : SecondSource<"_" # !toupper(extension) # !if(isShifted, "_LSL", ""),
                   !con((ops GeneralOperand<from>:$m), !if(isShifted, (ops UpToFour<s.type>:$imm), (ops))),
                   "$m, " # extension # !if(isShifted, " #$imm", ""),
                   !if(isShifted, (shl (extend s.type, $m), $imm), (extend s.type, $m)), !or(0x200000, !shl(option, 13))> {
  let amountBits = !if(isShifted, 3, 0);
  let allowsSP = true;
  let isSpecialCase = !not(isShifted);
  let extraCost = 2;
}
class TwelveBits<Size s, bit isHigh> : Unsigned<s.type, 12, !if(isHigh, 0x1000, 1)> { let printsField = isHigh; }
class AddendImmediate<Size s, bit isHigh>
    : SecondSource<!if(isHigh, "I_HIGH", "I"), (ops TwelveBits<s, isHigh>:$imm), "#$imm" # !if(isHigh, ", lsl #12", ""), (or $imm, 0),
                   !or(0x1a000000, !shl(isHigh, 22))> {
  let amountBits = 12;
  let hasRegister = false;
  let allowsSP = true;
}
class LogicalImmediate<Size s> : SecondSource<"I", (ops Bitmask<s.type>:$imm), "#$imm", (or $imm, 0), 0x18000000> {
  let amountBits = Bitmask<s.type>.width;
  let hasRegister = false;
}

// An operation with a result, a first source, or both. The zero register stands where one is missing.
class DataProcessing<Size s, int opcode, string mnemonic, dag result, dag first, SecondSource second, list<dag> statements,
                     bits<32> fixed = !or(!xor(opcode, second.opcode), !if(!empty(result), 0x1f, 0), !if(!empty(first), 0x3e0, 0))>
    : Sized<s, fixed, !con(result, first, second.operands),
            mnemonic # " " # !if(!empty(result), "", "$d, ") # !if(!empty(first), "", "$n, ") # second.syntax, statements> {
  bits<13> imm;
  bits<13> middle = !cond(!eq(second.amountBits, 13) : imm,
                          !eq(second.amountBits, 12) : {fixed{22}, imm{11-0}},
                          !eq(second.amountBits, 6) : {fixed{22-21}, m, imm{5-0}},
                          !eq(second.amountBits, 5) : {fixed{22-21}, m, fixed{15}, imm{4-0}},
                          !eq(second.amountBits, 3) : {fixed{22-21}, m, fixed{15-13}, imm{2-0}},
                          true : {fixed{22-21}, m, fixed{15-10}});
  let encoding{22-10} = middle;
  let encoding{9-5} = !if(!empty(first), fixed{9-5}, n);
  let encoding{4-0} = !if(!empty(result), fixed{4-0}, d);
  let mayOverlap = !or(second.isSpecialCase, !empty(result), !empty(first));
  let cost = !add(14, second.extraCost, !gt(!size(statements), 1));
}

// add, adds and cmn, or sub, subs and cmp.
multiclass Sums<Size s, SecondSource second, Operation op, int opcode, string comparison, list<dag> flags> {
  defvar r = !if(second.allowsSP, s.sp, s.r);
  defvar suffix = second.name # s.name;
  defvar mnemonic = !cast<string>(op);
  defvar result = [(set $d, (op $n, second.value))];
  def ""#!toupper(mnemonic)#suffix : DataProcessing<s, opcode, mnemonic, (ops r:$d), (ops r:$n), second, result>;
  defvar setting = !or(opcode, 0x20000000);
  def ""#!toupper(mnemonic)#S#suffix : DataProcessing<s, setting, mnemonic # "s", (ops s.r:$d), (ops r:$n), second, result # flags>;
  def ""#!toupper(comparison)#suffix : DataProcessing<s, setting, comparison, (ops), (ops r:$n), second, flags>;
}

foreach s = sizes in {
  defvar shifted = [PlainRegister<s>] # !foreach(kind, [0, 1, 2], ShiftedRegister<s, kind>);
  defvar options = !if(s.sf, [0, 1, 2, 4, 5, 6], [0, 1, 4, 5]);
  defvar extended = !foreach(option, options, ExtendedRegister<s, option, false>) #
                    !foreach(option, options, ExtendedRegister<s, option, true>) #
                    !if(s.sf, [ExtendedRegister<s, 3, false>], []<SecondSource>);
  foreach second = !listconcat([AddendImmediate<s, false>, AddendImmediate<s, true>], shifted, extended) in {
    defm "" : Sums<s, second, add, 0x0b000000, "cmn", SumFlags<(or $n, 0), second.value>.statements>;
    defm "" : Sums<s, second, sub, 0x4b000000, "cmp", DifferenceFlags<(or $n, 0), second.value>.statements>;
  }
  foreach second = shifted in
    def NEG#second.name#s.name : DataProcessing<s, 0x4b000000, "neg", (ops s.r:$d), (ops), second, [(set $d, (sub 0, second.value))]>;

  foreach second = !listconcat([LogicalImmediate<s>], shifted, [ShiftedRegister<s, 3>]) in {
    defvar suffix = second.name # s.name;
    defvar to = !if(second.hasRegister, s.r, s.sp);
    foreach inverts = !if(second.hasRegister, [0, 1], [0]) in {
      defvar value = !if(inverts, (xor second.value, -1), second.value);
      defvar opcode = !or(0x0a000000, !shl(inverts, 21));
      foreach kind = 0...2 in {
        defvar mnemonic = [["and", "orr", "eor"], ["bic", "orn", "eon"]][inverts][kind];
        defvar op = [and, or, xor][kind];
        def ""#!toupper(mnemonic)#suffix
            : DataProcessing<s, !or(opcode, !shl(kind, 29)), mnemonic, (ops to:$d), (ops s.r:$n), second, [(set $d, (op $n, value))]>;
      }
      defvar flags = Flags<(and $n, value), (i1 0), (i1 0)>.statements;
      def ""#!if(inverts, "BICS", "ANDS")#suffix : DataProcessing<s, !or(opcode, 0x60000000), !if(inverts, "bics", "ands"), (ops s.r:$d),
                                                                  (ops s.r:$n), second, [(set $d, (and $n, value))] # flags>;
      if inverts then
        def MVN#suffix : DataProcessing<s, 0x2a200000, "mvn", (ops s.r:$d), (ops), second, [(set $d, value)]>;
      else
        def TST#suffix : DataProcessing<s, 0x6a000000, "tst", (ops), (ops s.r:$n), second, flags>;
    }
  }
  def MOVI#s.name : DataProcessing<s, 0x2a000000, "orr", (ops s.sp:$d), (ops), LogicalImmediate<s>, [(set $d, $imm)]> {
    let syntax = "orr $d, " # !if(s.sf, "xzr", "wzr") # ", #$imm";
  }
}

//===--- Sums with the carry flag ---===//

// sbc adds the complement.
multiclass WithCarry<Size s, int opcode, dag second> {
  defvar carry = (zext s.type, CF);
  defvar sum = (add (add $n, second), carry);
  def ""#NAME#s.name : Binary<s, opcode, !tolower(NAME), sum>;
  def ""#NAME#S#s.name : Binary<s, !or(opcode, 0x20000000), !tolower(NAME) # "s", sum> {
    let semantics = [(set $d, sum)] # Flags<sum, (or (uaddo $n, second), (uaddo (add $n, second), carry)),
                                            (xor (saddo $n, second), (saddo (add $n, second), carry))>.statements;
    let cost = 15;
  }
}
foreach s = sizes in {
  defm ADC : WithCarry<s, 0x1a000000, (or $m, 0)>;
  defm SBC : WithCarry<s, 0x5a000000, (xor $m, -1)>;
}

//===--- Products and quotients ---===//

// A product alone, negated, added to a third register, or subtracted from it.
multiclass Products<Size s, int opcode, list<string> mnemonics, dag product, RegisterOperand from = s.r> {
  foreach subtracts = [0, 1] in {
    defvar chosen = !or(opcode, !shl(subtracts, 15));
    defvar op = !if(subtracts, sub, add);
    defvar alone = mnemonics[subtracts];
    defvar summing = mnemonics[!add(2, subtracts)];
    let cost = !if(!eq(from, X), 34, 30) in {
      def ""#!toupper(alone)#s.name : Binary<s, !or(chosen, 0x7c00), alone, !if(subtracts, (sub 0, product), product), from> {
        let mayOverlap = true;
      }
      def ""#!toupper(summing)#s.name : Sized<s, chosen, (ops s.r:$d, from:$n, from:$m, s.r:$a), summing # " $d, $n, $m, $a",
                                              [(set $d, (op $a, product))]> {
        let encoding{20-16} = m;
        let encoding{14-0} = {a, n, d};
      }
    }
  }
}
foreach s = sizes in {
  defm "" : Products<s, 0x1b000000, ["mul", "mneg", "madd", "msub"], (mul $n, $m)>;
  // Neither traps: a quotient by zero is 0, and the least number over -1 is itself.
  let cost = 124 in {
    def UDIV#s.name : Binary<s, 0x1ac00800, "udiv", (select (eq $m, 0), 0, (udiv $n, $m))>;
    def SDIV#s.name : Binary<s, 0x1ac00c00, "sdiv", (select (eq $m, 0), 0, (select (eq $m, -1), (sub 0, $n), (sdiv $n, $m)))>;
  }
}
defm "" : Products<Doubleword, 0x1b200000, ["smull", "smnegl", "smaddl", "smsubl"], (mul (sext i64, $n), (sext i64, $m)), W>;
defm "" : Products<Doubleword, 0x1ba00000, ["umull", "umnegl", "umaddl", "umsubl"], (mul (zext i64, $n), (zext i64, $m)), W>;
let cost = 44 in {
  def SMULH : Binary<Doubleword, 0x1b407c00, "smulh", (smulhigh $n, $m)>;
  def UMULH : Binary<Doubleword, 0x1bc07c00, "umulh", (umulhigh $n, $m)>;
}
