// Multiplication and division. The byte forms, which use AH, are left out.

class ProductFlags<dag overflows> {
  list<dag> statements = [(set CF, overflows), (set OF, overflows)] # Undefine<[ZF, SF, PF]>.statements;
}

// MUL and the one-operand IMUL multiply RAX by $src, and leave the product's upper half in RDX.
class WideMultiply<Size s, string mnemonic, int digit, Operation high, Operation overflows>
    : Sized<s, mnemonic, "$src", (ops s.a:$low, s.d:$high, s.rm:$src),
            [(set $low, (mul $low, $src)), (set $high, (high $low, $src))] #
                ProductFlags<(overflows $low, $src)>.statements,
            [0xf7], Digit<digit, "src">> {
  let cycles = 4;
}

// Divides $high:$low, and traps if the divisor is zero or the quotient does not fit.
class Divide<Size s, string mnemonic, int digit, Operation extend, Operation divide, Operation remainder>
    : Sized<s, mnemonic, "$src", (ops s.a:$low, s.d:$high, s.rm:$src), [], [0xf7], Digit<digit, "src">> {
  defvar wide = !cast<Type>("i" # !mul(s.width, 2));
  defvar dividend = (or (shl (zext wide, $high), s.width), (zext wide, $low));
  defvar quotient = (divide dividend, (extend wide, $src));
  let semantics = [(when (ne quotient, (extend wide, (trunc s.type, quotient))), (trap)),
                   (set $low, (trunc s.type, quotient)),
                   (set $high, (trunc s.type, (remainder dividend, (extend wide, $src))))] #
                  Undefine<[CF, OF, ZF, SF, PF]>.statements;
  let cycles = !if(!eq(s.width, 64), 40, 25);
}

foreach s = wordSizes in {
  let cycles = 3 in {
    def IMUL#s.width : Sized<s, "imul", "$src, $dst", (ops s.r:$dst, s.rm:$src),
                             [(set $dst, (mul $dst, $src))] # ProductFlags<(smulo $dst, $src)>.statements,
                             [0x0f, 0xaf], RM>;
    let ifByteImmediate = 0x6b in
    def IMUL#s.width#i : Sized<s, "imul", "$factor, $src, $dst", (ops s.r:$dst, s.rm:$src, s.imm:$factor),
                               [(set $dst, (mul $src, $factor))] # ProductFlags<(smulo $src,
                                                                                 $factor)>.statements,
                               [0x69], RM>;
  }
  def MUL#s.width : WideMultiply<s, "mul", 4, umulhigh, umulo>;
  def IMUL#s.width#wide : WideMultiply<s, "imul", 5, smulhigh, smulo>;
  def DIV#s.width : Divide<s, "div", 6, zext, udiv, urem>;
  def IDIV#s.width : Divide<s, "idiv", 7, sext, sdiv, srem>;

  // CWD, CDQ and CQO. They cost more than a shift, because they need particular registers.
  def SIGN#s.width : X86<(ops s.d:$dst, s.a:$src),
                         !cond(!eq(s, Word): "cwtd", !eq(s, Long): "cltd", true: "cqto"),
                         [(set $dst, (ashr $src, !sub(s.width, 1)))], [0x99], Implied> {
    let operandBits = s.width;
    let extraCost = 10;
  }
}

foreach s = longSizes in {
  defvar unsigned = (!cast<Instruction>("DIV" # s.width) $a, !if(!eq(s, Long), (ZERO), (zext i64, (ZERO))),
                     $b);
  defvar signed = (!cast<Instruction>("IDIV" # s.width) $a, (!cast<Instruction>("SIGN" # s.width) $a), $b);
  def : Rule<(udiv s.type:$a, s.type:$b), [unsigned]>;
  def : Rule<(urem s.type:$a, s.type:$b), [(output "high", unsigned)]>;
  def : Rule<(sdiv s.type:$a, s.type:$b), [signed]>;
  def : Rule<(srem s.type:$a, s.type:$b), [(output "high", signed)]>;
}
