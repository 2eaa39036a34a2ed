// Shifts, bit fields, extensions, and the counting and reordering of bits.

// A rotation is encoded as a right shift with one more bit set, `rotates`.
multiclass Shift<string name, Operation op, int function, bit rotates = false> {
  foreach s = sizes in {
    defvar mnemonic = !tolower(s.prefix) # name;
    // For counts from 32 on, the assembler itself chooses dsll32 and its like. They have bit 5 of the count in the
    // function field.
    def s.prefix # NAME : ToRd<SPECIAL, 0, !add(function, !if(s.isDouble, 0x38, 0)),
                               (ops s.r:$rd, s.r:$rt, Unsigned<s.type, !logtwo(s.width)>:$sa),
                               mnemonic # " $rd, $rt, $sa", (op $rt, $sa)> {
      bits<5> rt;
      bits<6> sa;
      let encoding{21-16} = {rotates, rt};
      let encoding{10-6} = sa{4-0};
      let encoding{2} = !if(s.isDouble, sa{5}, 0);
    }
    def s.prefix # NAME # V : ThreeRegisters<"", s.r, (op $rt, (and $rs, !sub(s.width, 1))),
                                             !add(function, !if(s.isDouble, 0x14, 0x04)), rotates> {
      let syntax = mnemonic # "v $rd, $rt, $rs";
    }
  }
}
defm SLL : Shift<"sll", shl, 0>;
defm SRL : Shift<"srl", lshr, 2>;
defm SRA : Shift<"sra", ashr, 3>;
defm ROTR : Shift<"rotr", rotr, 2, true>;

// SLL is the only 32-bit instruction whose input need not be sign-extended, so it serves as the truncation.
def TRUNCATE : ToRd<SPECIAL, 0, 0, (ops GPR32:$rd, GPR64:$rt), "sll $rd, $rt, 0", (trunc i32, $rt)> {
  bits<5> rt;
  let encoding{20-16} = rt;
}
def SEB : FromRt<"seb", GPR32, (ashr (shl $rt, 24), 24), 0x20, 0x10>;
def SEH : FromRt<"seh", GPR32, (ashr (shl $rt, 16), 16), 0x20, 0x18>;

foreach narrow = [i8, i16] in {
  defvar extend = !if(!eq(narrow, i8), SEB, SEH);
  foreach type = !filter(wide, integers, !gt(wide.width, narrow.width)) in {
    def : Rule<(sext type, narrow:$x), [(extend (TRUNCATE $x))]>;
    def : Rule<(sext type, (trunc narrow, i32:$x)), [(extend $x)]>;
  }
}

class BitField<dag operandList, string assembly, dag result, int function> : ToRt<SPECIAL3, operandList, assembly, result> {
  bits<5> rs;
  let encoding{25-21} = rs;
  let encoding{5-0} = function;
}
def ZERO_EXTEND32 : BitField<(ops GPR64:$rt, GPR32:$rs), "dext $rt, $rs, 0, 32", (zext i64, $rs), 3> {
  let encoding{15-11} = 31;
}
def BitNumber : Unsigned<i64, 5>;
def DEXT : BitField<(ops GPR64:$rt, GPR64:$rs, BitNumber:$position, BitNumber:$last), "dext $rt, $rs, $position, $last+1",
                    (and (lshr $rs, $position), (lshr -1, (sub 63, $last))), 3> {
  bits<5> position;
  bits<5> last;
  let encoding{15-6} = {last, position};
}
def DEXTM : BitField<(ops GPR64:$rt, GPR64:$rs, BitNumber:$last), "dextm $rt, $rs, 0, $last+33",
                     (and $rs, (lshr -1, (sub 31, $last))), 1> {
  bits<5> last;
  let encoding{15-11} = last;
}
// A run of ones at the bottom, with a length in this range.
class LowOnes<Type type, int least, int most> : Unsigned<type, 6> {
  let decoding = (sub (shl 1, $field), 1);
  let onlyIf = (ule (sub $field, least), !sub(most, least));
}
def : Rule<(and (lshr i64:$x, BitNumber:$position), LowOnes<i64, 1, 32>:$mask), [(DEXT $x, $position, (sub (ctpop $mask), 1))]>;
def : Rule<(and i32:$x, LowOnes<i32, 17, 31>:$mask), [(DEXT $x, 0, (sub (ctpop $mask), 1))]>;
def : Rule<(and i64:$x, LowOnes<i64, 17, 32>:$mask), [(DEXT $x, 0, (sub (ctpop $mask), 1))]>;
def : Rule<(and i64:$x, LowOnes<i64, 33, 63>:$mask), [(DEXTM $x, (sub (ctpop $mask), 33))]>;

foreach s = sizes in {
  def s.prefix#CLZ : FromRs<s.prefix # "clz", s.r, (ctlz $rs), !if(s.isDouble, 0x12, 0x10), 1>;
  def s.prefix#CLO : FromRs<s.prefix # "clo", s.r, (ctlz (xor $rs, -1)), !if(s.isDouble, 0x13, 0x11), 1>;
  // BITSWAP reverses the bits within each byte.
  def s.prefix#BITSWAP : FromRt<s.prefix # "bitswap", s.r, (bswap (bitreverse $rt)), !if(s.isDouble, 0x24, 0x20), 0>;
}
def v2i16 : Vector<2, i16>;
def v4i16 : Vector<4, i16>;
def WSBH : FromRt<"wsbh", GPR32, (bitcast i32, (bswap (bitcast v2i16, $rt))), 0x20, 2>;
def DSBH : FromRt<"dsbh", GPR64, (bitcast i64, (bswap (bitcast v4i16, $rt))), 0x24, 2>;
def DSHD : FromRt<"dshd", GPR64, (bitcast i64, (bswap (bitcast v4i16, (bswap $rt)))), 0x24, 5>;

def : Rule<(bswap i32:$x), [(ROTR (WSBH $x), 16)]>;
def : Rule<(bswap i64:$x), [(DSHD (DSBH $x))]>;
def : Rule<(bitreverse i32:$x), [(BITSWAP (ROTR (WSBH $x), 16))]>;
def : Rule<(bitreverse i64:$x), [(DBITSWAP (DSHD (DSBH $x)))]>;
