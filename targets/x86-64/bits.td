// Testing, finding and counting bits.

// BT, BTS, BTR and BTC: the carry flag gets the old value of the bit. With a register as the index, a memory operand is
// a bit string of any length. That is a different operation, so that form is left out.
class BitTest<Size s, dag index, list<Operation> change> {
  defvar mask = (shl (s.type 1), index);
  list<dag> statements = !foreach(op, change,
                                  (set $dst, (op $dst, !if(!eq(op, and), (xor mask, -1), mask)))) #
                         [(set CF, (ne (and (lshr $dst, index), 1), 0))] # Undefine<[OF, SF, PF]>.statements;
}

multiclass BitTests<Size s, string mnemonic, int digit, list<Operation> change> {
  def "" : Sized<s, mnemonic, "$src, $dst", (ops s.r:$dst, s.r:$src),
                 BitTest<s, (and $src, !sub(s.width, 1)), change>.statements,
                 [0x0f, !add(0x83, !mul(digit, 8))], MR>;
  def i : Sized<s, mnemonic, "$src, $dst", (ops s.rm:$dst, s.bitIndex:$src),
                BitTest<s, (or $src, 0), change>.statements, [0x0f, 0xba], Digit<digit, "dst">> {
    let extraCost = !add(s.cost, 3);
  }
}

class Count<Size s, string mnemonic, dag result, list<dag> flags, list<int> bytes, Operand destination = s.r>
    : Sized<s, mnemonic, "$src, $dst", (ops destination:$dst, s.rm:$src), [(set $dst, result)] # flags, bytes,
            RM> {
  let cycles = 3;
}

// For an input of 0, BSF and BSR leave their result undefined, and do not even clear the register's upper half.
class ScanResult<Size s> {
  Operand it = !if(!eq(s, Long), RegisterOperand<GPR, i32, UndefinedUpper, name32>, s.r);
}

class Scan<Size s, string mnemonic, dag result, int opcode>
    : Count<s, mnemonic, result, [(set ZF, (eq $src, 0))] # Undefine<[CF, OF, SF, PF]>.statements,
            [0x0f, opcode],
            ScanResult<s>.it> {
  let cycles = 4;
}

class CountZeros<Size s, string mnemonic, Operation op, int opcode, Feature feature>
    : Count<s, mnemonic, (op $src),
            [(set CF, (eq $src, 0)), (set ZF, (eq (op $src), 0))] # Undefine<[OF, SF, PF]>.statements,
            [0xf3, 0x0f, opcode]> {
  let features = [feature];
}

foreach s = wordSizes in {
  def BSF#s.width : Scan<s, "bsf", (cttznonzero $src), 0xbc>;
  def BSR#s.width : Scan<s, "bsr", (xor (ctlznonzero $src), !sub(s.width, 1)), 0xbd>;
  def TZCNT#s.width : CountZeros<s, "tzcnt", cttz, 0xbc, BMI>;
  def LZCNT#s.width : CountZeros<s, "lzcnt", ctlz, 0xbd, LZCNT>;
  let features = [POPCNT] in
  def POPCNT#s.width : Count<s, "popcnt", (ctpop $src),
                             [(set ZF, (eq $src, 0))] # !foreach(flag, [CF, OF, SF, PF], (set flag, 0)),
                             [0xf3, 0x0f, 0xb8]>;
}

foreach s = longSizes in {
  defm BT#s.width : BitTests<s, "bt", 4, []>;
  defm BTS#s.width : BitTests<s, "bts", 5, [or]>;
  defm BTR#s.width : BitTests<s, "btr", 6, [and]>;
  defm BTC#s.width : BitTests<s, "btc", 7, [xor]>;

  // Processors that have TZCNT run this encoding as TZCNT, which on some is much faster. Others run it as BSF.
  def REPBSF#s.width : Count<s, "rep bsf", (cttznonzero $src), Undefine<[CF, OF, ZF, SF, PF]>.statements,
                             [0xf3, 0x0f, 0xbc], ScanResult<s>.it> {
    let extraCost = !add(s.cost, 1);
    let mayOverlap = true;
  }

  def BSWAP#s.width : Sized<s, "bswap", "$dst", (ops s.r:$dst), [(set $dst, (bswap $dst))], [0x0f, 0xc8],
                            PlusRegister<"dst">>;

  defvar top = !sub(s.width, 1);
  defvar move = !if(!eq(s, Long), MOV32i, MOV64u);
  defvar forward = (!cast<Instruction>("BSF" # s.width) $x);
  defvar reverse = (!cast<Instruction>("BSR" # s.width) $x);
  defvar flip = !cast<Instruction>("XOR" # s.width # "i");
  defvar orIfZero = (!cast<Instruction>("CMOV" # s.width) $found, $otherwise, IfE);
  def : Rule<(ctlznonzero s.type:$x), [(flip reverse, top)]>;
  def : Rule<(cttz s.type:$x), [(define $otherwise, (move s.width)), (define $found, forward), orIfZero]>;
  def : Rule<(ctlz s.type:$x),
             [(define $otherwise, (move !add(s.width, top))), (define $found, reverse),
              (flip orIfZero, top)]>;
}

def : Rule<(bswap i16:$x), [(ROL16i $x, 8)]>;
