// Rules for the integer instructions: what takes several, or takes arithmetic on constants.

// Both orders of an operation's operands.
class BothWays<Operation op, dag left, dag right> { list<dag> it = [(op left, right), (op right, left)]; }

// Writing a word clears the upper half.
def : Rule<(or Unsigned<i64, 32>:$n, 0), [(MOVN0_W (trunc i32, $n))]> { let onlyIf = (uge $n, 0xffff0000); }

//===--- Sums ---===//

foreach type = integers in {
  defvar s = SizeFor<type>.it;
  defvar negated = (sub 0, (sext s.type, $n));
  def : Rule<(add type:$x, Negative<type, !if(!eq(type, i8), 7, 12)>:$n), [(Named<"SUBI" # s.name>.it $x, negated)]> {
    let onlyIf = !if(!eq(type, i8), ?, (ne $n, -4096));
  }
}
foreach s = sizes in {
  defvar t = s.type;
  // A number of 24 bits is added in two halves.
  foreach name = ["ADDI", "SUBI"] in {
    defvar isSum = !eq(name, "ADDI");
    defvar size = !if(isSum, (or $n, 0), (sub 0, $n));
    defvar number = !if(isSum, Unsigned<t, 24>, Negative<t, 24>);
    defvar high = (Named<name # "_HIGH" # s.name>.it $x, (and size, 0xfff000));
    if !not(isSum) then
      def : Rule<(add t:$x, Negative<t, 12, 0x1000>:$n), [high]> { let onlyIf = (ne $n, -16777216); }
    def : Rule<(add t:$x, number:$n), [(Named<name # s.name>.it high, (and size, 0xfff))]> { let onlyIf = (ne $n, -16777216); }
  }

  // A mask is an extension too.
  foreach from = !filter(type, integers, !lt(type.width, s.width)) in
    foreach op = [add, sub] in {
      defvar masked = (and t:$y, !sub(!shl(1, from.width), 1));
      defvar name = !toupper(!strconcat(!cast<string>(op), "_", extensions[!logtwo(!div(from.width, 8))]));
      foreach isShifted = [0, 1] in {
        defvar second = !if(isShifted, (shl masked, UpToFour<t>:$n), masked);
        defvar sum = Named<name # !if(isShifted, "_LSL", "") # s.name>.it;
        foreach pattern = [(op t:$x, second)] # !if(!eq(op, add), [(op second, t:$x)], []<dag>) in
          def : Rule<pattern, [!if(isShifted, (sum $x, $y, $n), (sum $x, $y))]>;
      }
    }
}

// The garbage above a narrow value never reaches its own bits in these.
foreach type = [i8, i16] in {
  foreach kind = 0...4 in {
    defvar op = [add, and, or, xor, sub][kind];
    defvar name = ["ADD", "AND", "ORR", "EOR", "SUB"][kind];
    defvar shifted = (shl type:$y, BitNumber<type>:$n);
    foreach pattern = [(op type:$x, shifted)] # !if(!eq(op, sub), []<dag>, [(op shifted, type:$x)]) in
      def : Rule<pattern, [(Named<name # "_LSL_W">.it $x, $y, (zext i32, $n))]>;
  }
  foreach pattern = [(and type:$x, (xor type:$y, -1)), (and (xor type:$y, -1), type:$x)] in
    def : Rule<pattern, [(BIC_W $x, $y)]>;
}

//===--- Products and quotients ---===//

foreach s = sizes in {
  defvar t = s.type;
  def : Rule<(mul t:$x, PowerPlus<t, 1>:$n), [(Named<"ADD_LSL" # s.name>.it $x, $x, (cttz (sub $n, 1)))]>;
  def : Rule<(mul t:$x, PowerPlus<t, -1>:$n), [(sub (shl $x, (cttz (add $n, 1))), $x)]>;
  defvar odd = (lshr $n, (cttz $n));
  def : Rule<(mul t:$x, Unsigned<t, 12>:$n), [(shl (Named<"ADD_LSL" # s.name>.it $x, $x, (cttz (sub odd, 1))), (cttz $n))]> {
    let onlyIf = (eq (ctpop $n), 2);
  }
  def : Rule<(urem t:$x, t:$y), [(Named<"MSUB" # s.name>.it (udiv $x, $y), $y, $x)]>;
  def : Rule<(srem t:$x, t:$y), [(Named<"MSUB" # s.name>.it (sdiv $x, $y), $y, $x)]>;
}
// A constant that fits a word is an extended word.
foreach isSigned = [0, 1] in {
  defvar letter = !if(isSigned, "S", "U");
  defvar words = !if(isSigned, [(sext i64, i32:$x)], [(zext i64, i32:$x), (and i64:$x, 0xffffffff)]);
  foreach word = words in {
    defvar product = (mul word, Immediate<i64, 32, isSigned>:$n);
    def : Rule<product, [(Named<letter # "MULL_X">.it $x, (trunc i32, $n))]>;
    foreach sum = [(add i64:$y, product), (add product, i64:$y)] in
      def : Rule<sum, [(Named<letter # "MADDL_X">.it $x, (trunc i32, $n), $y)]>;
  }
}

//===--- Shifts and bit fields ---===//

foreach s = sizes in {
  defvar t = s.type;
  defvar down = (and (sub 0, $n), s.top);
  def : Rule<(cttz t:$x), [(ctlz (bitreverse $x))]>;
  def : Rule<(rotl t:$x, s.count:$n), [(Named<"RORI" # s.name>.it $x, down)]>;
  foreach kind = 0...2 in {
    defvar op = [and, or, xor][kind];
    defvar name = ["AND", "ORR", "EOR"][kind];
    foreach pattern = BothWays<op, (or t:$x, 0), (rotl t:$y, s.count:$n)>.it in
      def : Rule<pattern, [(Named<name # "_ROR" # s.name>.it $x, $y, down)]>;
  }
  def : Rule<(rotl t:$x, t:$n), [(rotr $x, (sub 0, $n))]>;
  def : Rule<(fshl t:$x, t:$y, s.count:$n), [(Named<"EXTR" # s.name>.it $x, $y, down)]> { let onlyIf = (ne $n, 0); }

  // The field of $mask's width that starts at bit $n goes to the bottom, or the reverse.
  defvar unsignedMove = Named<"UBFM" # s.name>.it;
  defvar last = (sub (ctpop $mask), 1);
  def : Rule<(and (lshr t:$x, s.count:$n), LowOnes<t>:$mask), [(unsignedMove $x, $n, (umin (add $n, last), s.top))]>;
  def : Rule<(shl (and t:$x, LowOnes<t>:$mask), s.count:$n), [(unsignedMove $x, down, (umin last, (sub s.top, $n)))]>;
  defvar startsAtN = (and (ne $mask, 0), (eq $mask, (and (lshr -1, (ctlz (or $mask, 1))), (shl -1, $n))));
  defvar lastFromN = (sub (sub s.top, (ctlz $mask)), $n);
  def : Rule<(and (shl t:$x, s.count:$n), s.any:$mask), [(unsignedMove $x, down, lastFromN)]> { let onlyIf = startsAtN; }

  foreach isSigned = [0, 1] in {
    defvar move = Named<!if(isSigned, "SBFM", "UBFM") # s.name>.it;
    defvar extend = !if(isSigned, sext, zext);
    defvar right = !if(isSigned, ashr, lshr);
    def : Rule<(right (shl t:$x, s.count:$up), s.count:$n), [(move $x, (and (sub $n, $up), s.top), (sub s.top, $up))]>;
    foreach narrow = !filter(type, integers, !lt(type.width, s.width)) in {
      defvar top = !sub(narrow.width, 1);
      def : Rule<(shl (extend t, narrow:$x), s.count:$n), [(move $x, down, (umin (sub s.top, $n), top))]>;
      def : Rule<(right (extend t, narrow:$x), Unsigned<t, !logtwo(narrow.width)>:$n), [(move $x, $n, top)]>;
      def : Rule<(extend t, (right narrow:$x, BitNumber<narrow>:$n)), [(move $x, (zext t, $n), top)]>;
      if !not(s.sf) then
        def : Rule<(right narrow:$x, BitNumber<narrow>:$n), [(move $x, (zext t, $n), top)]>;
      foreach from = !filter(each, sizes, !gt(each.width, narrow.width)) in {
        defvar both = !if(from.sf, from, s);
        def : Rule<(extend t, (trunc narrow, (lshr from.type:$x, from.count:$n))),
                   [(Named<!if(isSigned, "SBFM", "UBFM") # both.name>.it $x, (zext both.type, $n), (zext both.type, (add $n, top)))]> {
          let onlyIf = (ule $n, !sub(from.width, narrow.width));
        }
      }
    }
  }

  // A field replaces the same bits of another value.
  defvar insert = Named<"BFM" # s.name>.it;
  defvar kept = (and t:$x, s.any:$rest);
  defvar complements = (eq (xor $rest, $mask), -1);
  foreach pattern = BothWays<or, kept, (and t:$y, LowOnes<t>:$mask)>.it in
    def : Rule<pattern, [(insert $x, $y, 0, last)]> { let onlyIf = complements; }
  foreach pattern = BothWays<or, kept, (and (lshr t:$y, s.count:$n), LowOnes<t>:$mask)>.it in
    def : Rule<pattern, [(insert $x, $y, $n, (add $n, last))]> { let onlyIf = (and complements, (ule $n, (ctlz $mask))); }
  foreach pattern = BothWays<or, kept, (and (shl t:$y, s.count:$n), s.any:$mask)>.it in
    def : Rule<pattern, [(insert $x, $y, down, lastFromN)]> { let onlyIf = (and complements, startsAtN); }
  foreach pattern = BothWays<or, kept, (shl t:$y, s.count:$n)>.it in
    def : Rule<pattern, [(insert $x, $y, down, (sub s.top, $n))]> { let onlyIf = (eq $rest, (sub (shl 1, $n), 1)); }
}
def : Rule<(bswap i16:$x), [(REV16_W $x)]>;
foreach s = sizes in
  def : Rule<(zext s.type, (bswap i16:$x)), [(REV16_W (zext i32, $x))]>;
def : Rule<(and i64:$x, 0xffffffff), [(zext i64, (trunc i32, $x))]>;
