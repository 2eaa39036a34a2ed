// Branches, jumps, calls, and choices made by branching.

// `skip` is the mnemonic of the opposite branch.
multiclass Branch<Operation test, bits<3> funct3, string skip> {
  def "" : Base<NAME, 0x63, funct3, (ops X:$rs1, X:$rs2, Distance<12>:$target), "$rs1, $rs2, $target",
                [(when (test $rs1, $rs2), (jump $target))]> {
    bits<12> target;
    let encoding{31-15} = {target{11}, target{9-4}, rs2, rs1};
    let encoding{11-7} = {target{3-0}, target{10}};
  }
  // The base set has no conditional move, so a branch skips a copy.
  def _MV : Sequence<(ops X:$rd, X:$rs1, X:$rs2, X:$rs), [skip # " $rs1, $rs2, 1f", "mv $rd, $rs", "1:"],
                     [(set $rd, (select (test $rs1, $rs2), $rs, $rd))], 2> {
    bits<64> encoding = {0b000000000000, rs, 0b000, rd, 0b0010011,
                         0b0000000, rs2, rs1, funct3{2-1}, !not(funct3{0}), 0b01000, 0b1100011};
    let features = [WithoutZicond];
  }
  foreach compared = wholes in
    foreach type = integers in
      def : Rule<(select (test compared:$x, compared:$y), type:$a, type:$b), [(!cast<Instruction>(NAME # "_MV") $b, $x, $y, $a)]>;
}
defm BEQ : Branch<eq, 0, "bne">;
defm BNE : Branch<ne, 1, "beq">;
defm BLT : Branch<slt, 4, "bge">;
defm BGE : Branch<sge, 5, "blt">;
defm BLTU : Branch<ult, 6, "bgeu">;
defm BGEU : Branch<uge, 7, "bltu">;

foreach compared = wholes in {
  def : Rule<(branch (slt compared:$x, 1)), [(BGE 0, $x)]>;
  def : Rule<(branch (sgt compared:$x, -1)), [(BGE $x, 0)]>;
  // A bit that andi cannot reach is shifted into the sign.
  defvar tested = (and compared:$x, AnyNumber<compared>:$mask);
  defvar sign = (SLLI $x, (sub !sub(xlen.width, 1), (cttz $mask)));
  let onlyIf = (and (eq (ctpop $mask), 1), (ugt $mask, 2047)) in {
    def : Rule<(branch (ne tested, 0)), [(BLT sign, 0)]>;
    def : Rule<(branch (eq tested, 0)), [(BGE sign, 0)]>;
  }
}

def J : Base<"j", 0x6f, 0, (ops Distance<20>:$target), "$target", [(jump $target)]> {
  bits<20> target;
  let encoding{31-12} = {target{19}, target{9-0}, target{10}, target{18-11}};
}

// auipc puts the upper part of the distance in `via`, and jalr adds the rest.
class FarJump<string assembly, dag statement, bits<5> via, bits<5> link>
    : Sequence<(ops Far:$target), [assembly], [statement], 2> {
  bits<32> target;
  bits<64> encoding = {target{11-0}, via, 0b000, link, 0b1100111, target{31-12}, via, 0b0010111};
}
def TAIL : FarJump<"tail $target", (jump $target), 6, 0>;
def CALL : FarJump<"call $target", (call $target), 1, 1>;

// A jump through ra or t0 would tell the processor's predictor that it is a return.
def JumpRegister : RegisterAmong<!listremove(General.registers, [X0, X1, X5]), X>;
class ToRegister<dag statement, bits<5> link> : Base<NAME, 0x67, 0, (ops JumpRegister:$rs1), "$rs1", [statement]> {
  let encoding{19-15} = rs1;
  let encoding{11-7} = link;
}
def JR : ToRegister<(jump $rs1), 0>;
def JALR : ToRegister<(call $rs1), 1>;
def RET : Base<"ret", 0x67, 0, (ops), "", [(ret)]> { let encoding{19-15} = 1; }

def UNIMP : Base<"unimp", SYSTEM, 1, (ops), "", [(trap)]> { let encoding{31-20} = 0xc00; }
