// Shifts, extensions, bit fields, and counting and reversing bits.

// The opcode of sbfm, bfm or ubfm, for the kinds 0, 1 and 2. The field N repeats the size.
class FieldMove<Size s, int kind> { int opcode = !or(0x13000000, !shl(kind, 29), !shl(s.sf, 22)); }

// A left shift by n is a field move with imms = width - 1 - n, and immr one greater.
class LeftShift<Size s> : Unsigned<s.type, 12> {
  let decoding = (sub s.top, (and $field, 63));
  let onlyIf = (and (ule (and $field, 63), s.top), (eq (lshr $field, 6), (and (add $field, 1), s.top)));
}
class ByImmediate<Size s, int opcode, string mnemonic, Operation op, Immediate kind = s.count>
    : Sized<s, opcode, (ops s.r:$d, s.r:$n, kind:$imm), mnemonic # " $d, $n, #$imm", [(set $d, (op $n, $imm))]> {
  bits<12> imm;
  let encoding{9-0} = {n, d};
  let mayOverlap = true;
}
class RightShift<Size s, int kind, string mnemonic, Operation op>
    : ByImmediate<s, !or(FieldMove<s, kind>.opcode, !shl(s.top, 10)), mnemonic, op> {
  let encoding{21-16} = {!if(s.sf, imm{5}, 0), imm{4-0}};
}

// Bits 0 to imms of the source, rotated right by immr: they are shifted to the top, and then down to their place.
class MovedField<Size s, Operation down, dag source> {
  dag it = (down (shl source, (sub s.top, $imms)), (and (add (sub s.top, $imms), $immr), s.top));
}
class BitFieldMove<Size s, int kind, string mnemonic, dag result>
    : Sized<s, FieldMove<s, kind>.opcode, (ops s.r:$d, s.r:$n, s.count:$immr, s.count:$imms), mnemonic # " $d, $n, #$immr, #$imms",
            [(set $d, result)]> {
  bits<6> immr;
  bits<6> imms;
  let encoding{21-0} = {!if(s.sf, immr{5}, 0), immr{4-0}, !if(s.sf, imms{5}, 0), imms{4-0}, n, d};
}

// The bytes of each element in reverse order.
class Reversed<Size s, Type element> {
  dag it = !if(!eq(element, s.type), (bswap $n), (bitcast s.type, (bswap (bitcast Vector<!div(s.width, element.width), element>, $n))));
}

foreach s = sizes in {
  foreach kind = 0...3 in {
    defvar mnemonic = shiftNames[kind];
    defvar op = shifts[kind];
    def ""#!toupper(mnemonic)#s.name : Binary<s, !or(0x1ac02000, !shl(kind, 10)), mnemonic, (op $n, (and $m, s.top))>;
  }
  def LSLI#s.name : ByImmediate<s, FieldMove<s, 2>.opcode, "lsl", shl, LeftShift<s>> { let encoding{21-10} = imm; }
  def LSRI#s.name : RightShift<s, 2, "lsr", lshr>;
  def ASRI#s.name : RightShift<s, 0, "asr", ashr>;
  defvar extract = !or(0x13800000, !shl(s.sf, 22));
  def RORI#s.name : ByImmediate<s, extract, "ror", rotr> { let encoding{20-10} = {n, !if(s.sf, imm{5}, 0), imm{4-0}}; }
  def EXTR#s.name : Sized<s, extract, (ops s.r:$d, s.r:$n, s.r:$m, s.count:$imm), "extr $d, $n, $m, #$imm",
                          [(set $d, (fshr $n, $m, $imm))]> {
    bits<6> imm;
    let encoding{20-0} = {m, !if(s.sf, imm{5}, 0), imm{4-0}, n, d};
  }

  let mayOverlap = true in
    foreach from = !filter(type, integers, !lt(type.width, s.width)) in {
      defvar letter = ["b", "h", "w"][!logtwo(!div(from.width, 8))];
      defvar lastBit = !shl(!sub(from.width, 1), 10);
      def SXT#!toupper(letter)#s.name
          : Unary<s, !or(FieldMove<s, 0>.opcode, lastBit), "sxt" # letter, (sext s.type, $n), GeneralOperand<from>>;
      if !not(s.sf) then
        def UXT#!toupper(letter)#s.name
            : Unary<s, !or(FieldMove<s, 2>.opcode, lastBit), "uxt" # letter, (zext s.type, $n), GeneralOperand<from>>;
    }

  def SBFM#s.name : BitFieldMove<s, 0, "sbfm", MovedField<s, ashr, (or $n, 0)>.it>;
  def UBFM#s.name : BitFieldMove<s, 2, "ubfm", MovedField<s, lshr, (or $n, 0)>.it>;
  def BFM#s.name : BitFieldMove<s, 1, "bfm", (or (and $d, (xor MovedField<s, lshr, (s.type -1)>.it, -1)),
                                                 MovedField<s, lshr, (or $n, 0)>.it)>;

  def RBIT#s.name : Unary<s, 0x5ac00000, "rbit", (bitreverse $n)>;
  def REV16#s.name : Unary<s, 0x5ac00400, "rev16", Reversed<s, i16>.it>;
  def REV#s.name : Unary<s, !if(s.sf, 0x5ac00c00, 0x5ac00800), "rev", Reversed<s, s.type>.it>;
  def CLZ#s.name : Unary<s, 0x5ac01000, "clz", (ctlz $n)>;
  def CLS#s.name : Unary<s, 0x5ac01400, "cls", (sub (ctlz (xor $n, (ashr $n, s.top))), 1)> {
    let intrinsic = !if(s.sf, "llvm.aarch64.cls64", "llvm.aarch64.cls");
  }
}
def REV32_X : Unary<Doubleword, 0x5ac00800, "rev32", Reversed<Doubleword, i32>.it>;
