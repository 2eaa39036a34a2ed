// Instructions that test the flags or a register: selects, conditional comparisons and branches.

//===--- Selects ---===//

foreach s = sizes in
  foreach kind = 0...3 in {
    defvar opcode = !or(0x1a800000, !shl(!and(kind, 1), 10), !shl(!srl(kind, 1), 30));
    defvar mnemonic = ["csel", "csinc", "csinv", "csneg"][kind];
    def ""#!toupper(mnemonic)#s.name
        : Sized<s, opcode, (ops s.r:$d, s.r:$n, s.r:$m, ConditionOperand:$cond), mnemonic # " $d, $n, $m, $cond",
                [(set $d, (select $cond, $n, [(or $m, 0), (add $m, 1), (xor $m, -1), (sub 0, $m)][kind]))]> {
      let encoding{20-12} = {m, cond};
      let encoding{9-0} = {n, d};
    }
    // These are csinc and csinv of the zero register, on the opposite condition.
    if !or(!eq(kind, 1), !eq(kind, 2)) then {
      defvar extend = !if(!eq(kind, 1), zext, sext);
      defvar setter = !if(!eq(kind, 1), "cset", "csetm");
      def ""#!toupper(setter)#s.name : Sized<s, !or(opcode, 0x1f03e0), (ops s.r:$d, ConditionOperand:$cond), setter # " $d, $cond",
                                             [(set $d, (extend s.type, $cond))]> {
        bits<4> cond_inverse;
        let encoding{15-12} = cond_inverse;
        let encoding{4-0} = d;
        let mayOverlap = true;
      }
    }
  }

// One arm is 1 or -1, or the arms are the other way round.
defvar opposite = (xor $c, 1);
foreach type = integers in {
  defvar size = !if(!eq(type, i64), "_X", "_W");
  defvar increment = Named<"CSINC" # size>.it;
  defvar invert = Named<"CSINV" # size>.it;
  foreach number = [1, -1] in {
    defvar select1 = !if(!eq(number, 1), increment, invert);
    def : Rule<(select ConditionOperand:$c, type:$x, number), [(select1 $x, 0, $c)]>;
    def : Rule<(select ConditionOperand:$c, number, type:$x), [(select1 $x, 0, opposite)]>;
  }
  def : Rule<(select ConditionOperand:$c, (add type:$y, 1), type:$x), [(increment $x, $y, opposite)]>;
  def : Rule<(select ConditionOperand:$c, (xor type:$y, -1), type:$x), [(invert $x, $y, opposite)]>;
  def : Rule<(select ConditionOperand:$c, (sub 0, type:$y), type:$x), [(Named<"CSNEG" # size>.it $x, $y, opposite)]>;
  foreach sum = [(add type:$x, (zext type, ConditionOperand:$c)), (add (zext type, ConditionOperand:$c), type:$x),
                 (sub type:$x, (sext type, ConditionOperand:$c))] in
    def : Rule<sum, [(increment $x, $x, opposite)]>;
  foreach masked = [(and type:$x, (sext type, ConditionOperand:$c)), (and (sext type, ConditionOperand:$c), type:$x)] in
    def : Rule<masked, [(Named<"CSEL" # size>.it $x, 0, $c)]>;
}
foreach s = sizes in
  def : Rule<(abs s.type:$x), [(Named<"CMPI" # s.name>.it $x, 0), (Named<"CSNEG" # s.name>.it $x, $x, IfPL)]>;

//===--- Conditional comparisons ---===//

// The flags as `flags` sets them if $cond holds, and otherwise the four bits of $nzcv.
class FlagsIf<list<dag> flags> {
  list<dag> statements = !foreach(n, !range(4),
      !setdagarg(flags[n], 1, (select $cond, !getdagarg<dag>(flags[n], 1), (ne (and $nzcv, !srl(8, n)), 0))));
}
class CompareIf<Size s, int opcode, string mnemonic, bit hasImmediate, list<dag> flags,
                Operand second = !if(hasImmediate, Unsigned<s.type, 5>, s.r)>
    : Sized<s, !or(opcode, !shl(hasImmediate, 11)), (ops s.r:$n, second:$m, Unsigned<i32, 4>:$nzcv, ConditionOperand:$cond),
            mnemonic # " $n, " # !if(hasImmediate, "#", "") # "$m, #$nzcv, $cond", FlagsIf<flags>.statements> {
  bits<4> nzcv;
  let encoding{20-12} = {m, cond};
  let encoding{9-5} = n;
  let encoding{3-0} = nzcv;
}
foreach s = sizes in
  foreach hasImmediate = [0, 1] in {
    defvar suffix = !if(hasImmediate, "I", "") # s.name;
    def CCMP#suffix : CompareIf<s, 0x7a400000, "ccmp", hasImmediate, DifferenceFlags<(or $n, 0), (or $m, 0)>.statements>;
    def CCMN#suffix : CompareIf<s, 0x3a400000, "ccmn", hasImmediate, SumFlags<(or $n, 0), (or $m, 0)>.statements>;
  }

// A comparison, the condition that answers it, and values of the flags for which that fails and holds.
class Answer<Operation itsTest, Condition itsCondition, int failing, int holding> {
  Operation test = itsTest;
  Condition condition = itsCondition;
  int ifFalse = failing;
  int ifTrue = holding;
}
defvar integerAnswers = [Answer<eq, IfEQ, 0, 4>, Answer<ne, IfNE, 4, 0>, Answer<uge, IfHS, 0, 2>, Answer<ult, IfLO, 2, 0>,
                         Answer<ugt, IfHI, 0, 2>, Answer<ule, IfLS, 2, 0>, Answer<sge, IfGE, 8, 0>, Answer<slt, IfLT, 0, 8>,
                         Answer<sgt, IfGT, 4, 0>, Answer<sle, IfLE, 0, 4>];

// The second comparison is made only if the first condition leaves the answer open.
multiclass Chains<Answer answer, dag comparison, Instruction compareIf, dag second, dag guard = (ops)> {
  let onlyIf = !if(!empty(guard), ?, guard) in {
    def : Rule<(and ConditionOperand:$c, comparison), [(compareIf $x, second, answer.ifFalse, $c), (answer.condition)]>;
    def : Rule<(or ConditionOperand:$c, comparison), [(compareIf $x, second, answer.ifTrue, opposite), (answer.condition)]>;
  }
}
foreach s = sizes in
  foreach answer = integerAnswers in {
    defm : Chains<answer, (answer.test s.type:$x, s.type:$y), Named<"CCMP" # s.name>.it, (or $y, 0)>;
    defm : Chains<answer, (answer.test s.type:$x, Unsigned<s.type, 5>:$y), Named<"CCMPI" # s.name>.it, (or $y, 0)>;
    defm : Chains<answer, (answer.test s.type:$x, Negative<s.type, 5>:$y), Named<"CCMNI" # s.name>.it, (sub 0, $y), (ne $y, -32)>;
    foreach isHigh = [0, 1] in
      def : Rule<(answer.test s.type:$x, Negative<s.type, 12, !if(isHigh, 0x1000, 1)>:$n),
                 [(Named<"CMNI" # !if(isHigh, "_HIGH", "") # s.name>.it $x, (sub 0, $n)), (answer.condition)]> {
        let onlyIf = (ne $n, !if(isHigh, -16777216, -4096));
      }
  }

// A comparison shifts or extends its second operand. `mirrored` is the answer with the operands exchanged.
foreach s = sizes in
  foreach index = !range(!size(integerAnswers)) in {
    defvar answer = integerAnswers[index];
    defvar mirrored = integerAnswers[[0, 1, 5, 4, 3, 2, 9, 8, 7, 6][index]];
    foreach kind = 0...2 in {
      defvar shift = shifts[kind];
      defvar steps = [(Named<!strconcat("CMP_", !toupper(shiftNames[kind]), s.name)>.it $x, $y, $n)];
      def : Rule<(answer.test s.type:$x, (shift s.type:$y, s.count:$n)), steps # [(answer.condition)]>;
      def : Rule<(answer.test (shift s.type:$y, s.count:$n), s.type:$x), steps # [(mirrored.condition)]>;
    }
    foreach option = !if(s.sf, [2, 6], [0, 1, 4, 5]) in {
      defvar extend = !if(!lt(option, 4), zext, sext);
      defvar from = integers[!and(option, 3)];
      defvar steps = [(Named<!strconcat("CMP_", !toupper(extensions[option]), s.name)>.it $x, $y)];
      def : Rule<(answer.test s.type:$x, (extend s.type, from:$y)), steps # [(answer.condition)]>;
      def : Rule<(answer.test (extend s.type, from:$y), s.type:$x), steps # [(mirrored.condition)]>;
    }
  }

// The bits above a narrow value are garbage, which a mask ignores.
class RunOfOnes<Type type, int fieldBits = !logtwo(type.width)> : Unsigned<type, !mul(2, fieldBits)> {
  let decoding = (shl (lshr -1, (lshr $field, fieldBits)), (and $field, !sub(type.width, 1)));
}
foreach type = [i8, i16] in
  foreach answer = [integerAnswers[0], integerAnswers[1]] in {
    def : Rule<(answer.test (and type:$x, RunOfOnes<type>:$mask), 0), [(TSTI_W $x, (zext i32, $mask)), (answer.condition)]>;
    def : Rule<(answer.test (zext i32, type:$x), 0), [(TSTI_W $x, !sub(!shl(1, type.width), 1)), (answer.condition)]>;
  }

// A three-way comparison: 1, 0 or -1.
foreach s = sizes in
  foreach type = [i8, i32] in
    foreach index = [4, 8] in {
      defvar above = integerAnswers[index];
      defvar below = integerAnswers[!sub(index, 1)];
      defvar notBelow = integerAnswers[!sub(index, 2)];
      def : Rule<(sub (zext type, (above.test s.type:$x, s.type:$y)), (zext type, (below.test $x, $y))),
                 [(Named<"CMP" # s.name>.it $x, $y), (CSINV_W (CSET_W above.condition), 0, notBelow.condition)]>;
    }

//===--- Branches ---===//

def BCC : A64<0x54000000, (ops Distance<19>:$target, ConditionOperand:$cond), "b.$cond $target", [(when $cond, (jump $target))]> {
  bits<19> target;
  let encoding{23-5} = target;
  let encoding{3-0} = cond;
}

class OneBit<Type type> : BitNumber<type> {
  let decoding = (shl 1, $field);
  let printsField = true;
}
foreach s = sizes in
  foreach ifSet = [0, 1] in {
    defvar test = !if(ifSet, ne, eq);
    defvar ending = !if(ifSet, "nz", "z");
    def CB#!toupper(ending)#s.name : Sized<s, !or(0x34000000, !shl(ifSet, 24)), (ops s.r:$t, Distance<19>:$target),
                                           "cb" # ending # " $t, $target", [(when (test $t, 0), (jump $target))]> {
      bits<19> target;
      let encoding{23-0} = {target, t};
    }
    def TB#!toupper(ending)#s.name : A64<!or(0x36000000, !shl(ifSet, 24)), (ops s.r:$t, OneBit<s.type>:$position, Distance<14>:$target),
                                         "tb" # ending # " $t, #$position, $target", [(when (test (and $t, $position), 0), (jump $target))]> {
      bits<6> position;
      bits<14> target;
      let encoding{31} = !if(s.sf, position{5}, 0);
      let encoding{23-0} = {position{4-0}, target, t};
      let mayOverlap = true;
    }
  }
foreach type = integers in
  foreach ifSet = [0, 1] in {
    defvar whole = SizeFor<type>.it;
    defvar onBit = Named<!if(ifSet, "TBNZ", "TBZ") # whole.name>.it;
    defvar sign = (whole.type !shl(1, !sub(type.width, 1)));
    defvar ofSign = !if(ifSet, slt, sge);
    defvar ofBit = !if(ifSet, ne, eq);
    def : Rule<(branch (ofSign type:$x, 0)), [(onBit $x, sign)]>;
    if !lt(type.width, 32) then
      def : Rule<(branch (ofBit (and type:$x, OneBit<type>:$mask), 0)), [(onBit $x, (zext i32, $mask))]>;
  }
