// What takes several instructions of the base set.

// The types that fill a register, or are kept sign-extended in one.
defvar wholes = !filter(type, integers, !ge(type.width, 32));
defvar top = xlen.width;

//===--- Extensions and bit fields: a shift up, and a shift down ---===//

foreach narrow = !filter(type, integers, !ne(type, xlen)) in
  foreach wide = !filter(type, integers, !gt(type.width, narrow.width)) in {
    defvar rest = !sub(top, narrow.width);
    if !ne(narrow, i32) then
      def : Rule<(sext wide, narrow:$x), [(SRAI (SLLI $x, rest), rest)]>;
    if !ne(narrow, i8) then {
      def : Rule<(zext wide, narrow:$x), [(SRLI (SLLI $x, rest), rest)]>;
      def : Rule<(shl (zext wide, narrow:$x), AnyNumber<wide>:$n), [(SRLI (SLLI $x, rest), (sub rest, $n))]> {
        let onlyIf = (ult $n, !sub(wide.width, narrow.width));
        let features = !if(!eq(narrow, i32), [WithoutZba], []<Feature>);
      }
    }
  }

foreach type = wholes in {
  defvar ones = LowOnes<type>;
  defvar zeros = (add (ctlz $mask), !sub(top, type.width));
  def : Rule<(and type:$x, ones:$mask), [(SRLI (SLLI $x, zeros), zeros)]>;
  def : Rule<(and (lshr type:$x, AnyNumber<type>:$n), ones:$mask), [(SRLI (SLLI $x, (sub zeros, $n)), zeros)]> {
    let onlyIf = (ule $n, (ctlz $mask));
  }
  foreach wide = wholes in
    def : Rule<(zext wide, (trunc i16, (lshr type:$x, AnyNumber<type>:$n))), [(SRLI (SLLI $x, (sub !sub(top, 16), $n)), !sub(top, 16))]> {
      let onlyIf = (ule $n, !sub(type.width, 16));
    }
  // A field that goes to another place, and a mask that andi holds once it is moved down.
  def : Rule<(and (lshr type:$x, AnyNumber<type>:$n), AnyNumber<type>:$mask),
             [(SLLI (ANDI (SRLI $x, (add $n, (cttz $mask))), (lshr $mask, (cttz $mask))), (cttz $mask))]> {
    let onlyIf = (and (and (sgt $mask, 2047), (ult (lshr $mask, (cttz $mask)), 2048)),
                      (and (ule $n, (ctlz $mask)), (ne (and $mask, 4095), 0)));
  }
  // The mask is a run of ones that starts where the shift's zeros end.
  def : Rule<(and (shl type:$x, AnyNumber<type>:$n), AnyNumber<type>:$mask), [(SRLI (SLLI $x, (add zeros, $n)), zeros)]> {
    let onlyIf = (and (sgt $mask, 2047), (eq $mask, (and (lshr -1, (ctlz $mask)), (shl -1, $n))));
  }
}

#ifndef RISCV_32
// srli has a compressed form, and srliw has none.
def : Rule<(and (lshr i32:$x, AnyNumber<i32>:$n), Immediate<i32, 11, false>:$mask), [(ANDI (SRLI $x, $n), $mask)]> {
  let onlyIf = (and (ule $n, (ctlz $mask)), (ugt $mask, 1));
}
def : Rule<(trunc i8, (lshr i32:$x, AnyNumber<i32>:$n)), [(SRLI $x, $n)]> { let onlyIf = (ule $n, 24); }
def : Rule<(and i64:$x, 0xffffffff00000000), [(SLLI (SRLI $x, 32), 32)]>;
def : Rule<(trunc i32, (lshr i64:$x, 32)), [(SRAI $x, 32)]>;
def : Rule<(ashr (trunc i32, i64:$x), Count<i32>:$n), [(Named<"SRAIW">.it $x, $n)]>;
def : Rule<(trunc i32, (add i64:$x, Signed<12>:$n)), [(ADDIW $x, $n)]>;
def : Rule<(trunc i32, (add i64:$x, i64:$y)), [(ADDW $x, $y)]>;
def : Rule<(trunc i32, (sub i64:$x, i64:$y)), [(SUBW $x, $y)]>;
#endif

//===--- Sums and comparisons ---===//

foreach type = wholes in {
  defvar addition = !cast<Instruction>(!if(!eq(type, xlen), "ADDI", "ADDIW"));
  defvar part = (xor (ashr $n, !sub(type.width, 1)), 2047); // 2047 or -2048
  def : Rule<(add type:$x, AnyNumber<type>:$n), [(addition (ADDI $x, part), (sub $n, part))]> {
    let onlyIf = (ule (add $n, 4096), 8190);
  }
  def : Rule<(mul type:$x, PowerPlus<type, 1>:$n), [(add (shl $x, (cttz (sub $n, 1))), $x)]>;
  def : Rule<(mul type:$x, PowerPlus<type, -1>:$n), [(sub (shl $x, (cttz (add $n, 1))), $x)]>;
  def : Expansion<(saddo type:$x, type:$y), [(ne (zext type, (slt (add $x, $y), $x)), (lshr $y, !sub(type.width, 1)))]>;
  foreach result = integers in {
    def : Rule<(zext result, (eq type:$x, 0)), [(SLTIU $x, 1)]>;
    def : Rule<(zext result, (ne type:$x, 0)), [(SLTU 0, $x)]>;
    def : Rule<(zext result, (eq type:$x, type:$y)), [(SLTIU (xor $x, $y), 1)]>;
    def : Rule<(zext result, (ne type:$x, type:$y)), [(SLTU 0, (xor $x, $y))]>;
    // addi has a compressed form, and xori has none.
    let onlyIf = (ult (add $n, 2047), 4096) in {
      def : Rule<(zext result, (eq type:$x, AnyNumber<type>:$n)), [(SLTIU (ADDI $x, (sub 0, $n)), 1)]>;
      def : Rule<(zext result, (ne type:$x, AnyNumber<type>:$n)), [(SLTU 0, (ADDI $x, (sub 0, $n)))]>;
    }
  }
}
