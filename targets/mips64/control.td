// Branches, jumps and calls. All are compact: they have no delay slot.

class CompactBranch<int opcode, dag operandList, string assembly, dag test, RegisterRule rule>
    : Mips<opcode, operandList, assembly, [(when test, (jump $target))]> {
  let hasForbiddenSlot = true;
  // With registers that break the rule, the same opcode means another instruction.
  let registerRule = rule;
}

class CompareTwo<Operation test, int opcode, RegisterRule rule>
    : CompactBranch<opcode, (ops GPR64:$rs, GPR64:$rt, Distance<16>:$target), !tolower(NAME) # " $rs, $rt, $target",
                    (test $rs, $rt), rule> {
  bits<5> rs;
  bits<5> rt;
  bits<16> target;
  let encoding{25-0} = {rs, rt, target};
}
def BEQC : CompareTwo<eq, 0x08, AscendingRegisters>;
def BNEC : CompareTwo<ne, 0x18, AscendingRegisters>;
def BLTC : CompareTwo<slt, 0x17, DistinctRegisters>;
def BGEC : CompareTwo<sge, 0x16, DistinctRegisters>;
def BLTUC : CompareTwo<ult, 0x07, DistinctRegisters>;
def BGEUC : CompareTwo<uge, 0x06, DistinctRegisters>;

class TestZero<Operation test, int opcode>
    : CompactBranch<opcode, (ops GPR64:$rs, Distance<21>:$target), !tolower(NAME) # " $rs, $target", (test $rs, 0),
                    NonzeroRegisters> {
  bits<5> rs;
  bits<21> target;
  let encoding{25-0} = {rs, target};
}
def BEQZC : TestZero<eq, 0x36>;
def BNEZC : TestZero<ne, 0x3e>;

class TestSign<Operation test, int opcode, bit repeatsRegister>
    : CompactBranch<opcode, (ops GPR64:$rt, Distance<16>:$target), !tolower(NAME) # " $rt, $target", (test $rt, 0),
                    NonzeroRegisters> {
  bits<5> rt;
  bits<16> target;
  let encoding{25-21} = !if(repeatsRegister, rt, 0b00000);
  let encoding{20-0} = {rt, target};
  let mayOverlap = repeatsRegister; // Its twin has 0 in the rs field, which NonzeroRegisters rules out here.
}
def BLTZC : TestSign<slt, 0x17, true>;
def BGEZC : TestSign<sge, 0x16, true>;
def BGTZC : TestSign<sgt, 0x17, false>;
def BLEZC : TestSign<sle, 0x16, false>;

foreach s = sizes in {
  def : Rule<(branch (slt s.type:$x, 1)), [(BLEZC $x)]>;
  def : Rule<(branch (sgt s.type:$x, -1)), [(BGEZC $x)]>;
}

class ToLabel<dag statement, int opcode> : Mips<opcode, (ops Far:$target), !tolower(NAME) # " $target", [statement]> {
  bits<26> target;
  let encoding{25-0} = target;
}
def BC : ToLabel<(jump $target), 0x32>;
def BALC : ToLabel<(call $target), 0x3a>;

class ToRegister<dag statement, int opcode> : Mips<opcode, (ops GPR64:$rt), !tolower(NAME) # " $rt, 0", [statement]> {
  bits<5> rt;
  let encoding{20-16} = rt;
}
def JIC : ToRegister<(jump $rt), 0x36>;
def JIALC : ToRegister<(call $rt), 0x3e>;
def RET : Mips<0x36, (ops), "jic $$ra, 0", [(ret)]> { let encoding{20-16} = 31; }

def BREAK : Mips<SPECIAL, (ops), "break", [(trap)]> { let encoding{5-0} = 0x0d; }
