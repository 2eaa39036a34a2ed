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

//===--- Branches ---===//

def BCC : A64<0x54000000, (ops Distance<19>:$target, ConditionOperand:$cond), "b.$cond $target", [(when $cond, (jump $target))]> {
  bits<19> target;
  let encoding{23-5} = target;
  let encoding{3-0} = cond;
}

class OneBit<Size s> : BitNumber<s.type> {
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
    def TB#!toupper(ending)#s.name : A64<!or(0x36000000, !shl(ifSet, 24)), (ops s.r:$t, OneBit<s>:$position, Distance<14>:$target),
                                         "tb" # ending # " $t, #$position, $target", [(when (test (and $t, $position), 0), (jump $target))]> {
      bits<6> position;
      bits<14> target;
      let encoding{31} = !if(s.sf, position{5}, 0);
      let encoding{23-0} = {position{4-0}, target, t};
      let mayOverlap = true;
    }
  }
