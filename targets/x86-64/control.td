// Jumps, calls and returns. A distance counts from the end of the instruction.

def JMP8 : X86<(ops Label<Rel8, 2>:$target), "jmp $target", [(jump $target)], [0xeb], Implied>;
def JMP32 : X86<(ops Label<Rel32, 5>:$target), "jmp $target", [(jump $target)], [0xe9], Implied> {
  let extraCost = 3;
}

class JumpIf<Label label, list<int> bytes>
    : X86<(ops label:$target, ConditionOperand:$cond), "j${cond} $target", [(when $cond, (jump $target))],
          bytes,
          Implied>;
def JCC8 : JumpIf<Label<Rel8, 2>, [0x70]>;
def JCC32 : JumpIf<Label<Rel32, 6>, [0x0f, 0x80]> { let extraCost = 3; }

def CALL : X86<(ops Label<Rel32, 5>:$target), "callq $target", [(call $target)], [0xe8], Implied>;

let isRelaxable = true in {
  def JMPindirect : X86<(ops Quad.rm:$target), "jmpq *$target", [(jump $target)], [0xff], Digit<4, "target">>;
  def CALLindirect
      : X86<(ops Quad.rm:$target), "callq *$target", [(call $target)], [0xff], Digit<2, "target">>;
}

// Under CET, these may land where there is no endbr64.
def JMPuntracked : X86<(ops GR64:$target), "notrack jmpq *$target", [(jump $target), (Named<"untracked">)],
                       [0x3e, 0xff], Digit<4, "target">>;
def CALLuntracked : X86<(ops GR64:$target), "notrack callq *$target", [(call $target), (Named<"untracked">)],
                        [0x3e, 0xff], Digit<2, "target">>;

def RET : X86<(ops), "retq", [(ret)], [0xc3], Implied>;
def UD2 : X86<(ops), "ud2", [(trap)], [0x0f, 0x0b], Implied>;
def NOP : X86<(ops), "nop", [], [0x90], Implied>;
def ENDBR64 : X86<(ops), "endbr64", [], [0xf3, 0x0f, 0x1e], Implied> {
  let trailer = [0xfa];
  let extraCost = 3;
}
