// The extensions that work on general registers: BMI, BMI2, MOVBE, ADX and CRC32.

class Bmi<Size s, string mnemonic, dag operandList, list<dag> statements, list<int> prefix, int opcode,
          Placement placement, Feature feature>
    : Sized<s, mnemonic, Reversed<operandList>.it, operandList, statements, prefix # [0x0f, 0x38, opcode], placement> {
  let scheme = Vex128.number;
  let features = [feature];
}

class BmiResult<dag value, dag carry> {
  list<dag> statements = [(set $dst, value), (set ZF, (eq value, 0)), (set SF, (slt value, 0)), (set CF, carry),
                          (set OF, 0), (set PF, (undefined))];
}

// BLSR, BLSMSK and BLSI, which work on the lowest set bit.
class LowestBit<Size s, string mnemonic, int digit, dag value, dag carry>
    : Bmi<s, mnemonic, (ops s.r:$dst, s.rm:$src), BmiResult<value, carry>.statements, [], 0xf3,
          Digit<digit, "src", "dst">, BMI>;

// An operation on $src, with a count or a bit field in the register $control.
class Controlled<Size s, string mnemonic, list<dag> statements, list<int> prefix, int opcode, Feature feature = BMI2>
    : Bmi<s, mnemonic, (ops s.r:$dst, s.rm:$src, s.r:$control), statements, prefix, opcode,
          ThreeRegisters<"dst", "control", "src">, feature>;

// The low `count` bits of the value, or all of it if the count is the width or more.
class LowBits<Size s, dag value, dag count> {
  dag it = (select (ult count, s.width), (and value, (sub (shl (s.type 1), count), 1)), value);
}

// PDEP and PEXT, whose results are opaque.
class Scatter<Size s, string mnemonic, int prefix>
    : Bmi<s, mnemonic, (ops s.r:$dst, s.r:$a, s.rm:$b), [(set $dst, (Function<mnemonic, s.type> $a, $b))], [prefix],
          0xf5, ThreeRegisters<"dst", "a", "b">, BMI2> {
  let cycles = 3;
  let intrinsic = "llvm.x86.bmi." # mnemonic # "." # s.width;
}

// ADCX and ADOX add with a carry in one flag, and leave the other flags alone.
class AddWithFlag<Size s, string mnemonic, State flag, int prefix>
    : Sized<s, mnemonic, "$src, $dst", (ops s.r:$dst, s.rm:$src),
            [(set $dst, (add (add $dst, $src), (zext s.type, flag))),
             (set flag, (or (uaddo $dst, $src), (uaddo (add $dst, $src), (zext s.type, flag))))],
            [prefix, 0x0f, 0x38, 0xf6], RM> {
  let features = [ADX];
}

foreach s = longSizes in {
  def ANDN#s.width : Bmi<s, "andn", (ops s.r:$dst, s.r:$a, s.rm:$b), BmiResult<(and (xor $a, -1), $b), (i1 0)>.statements,
                         [], 0xf2, ThreeRegisters<"dst", "a", "b">, BMI>;
  def BLSR#s.width : LowestBit<s, "blsr", 1, (and (add $src, -1), $src), (eq $src, 0)>;
  def BLSMSK#s.width : LowestBit<s, "blsmsk", 2, (xor (add $src, -1), $src), (eq $src, 0)>;
  def BLSI#s.width : LowestBit<s, "blsi", 3, (and (sub 0, $src), $src), (ne $src, 0)>;

  defvar start = (and $control, 0xff);
  defvar extracted = LowBits<s, (select (ult start, s.width), (lshr $src, start), 0), (and (lshr $control, 8), 0xff)>.it;
  let intrinsic = "llvm.x86.bmi.bextr." # s.width, cycles = 2 in
  def BEXTR#s.width : Controlled<s, "bextr", [(set $dst, extracted), (set ZF, (eq extracted, 0)), (set CF, 0), (set OF, 0)] #
                                                 Undefine<[SF, PF]>.statements, [], 0xf7, BMI>;
  let intrinsic = "llvm.x86.bmi.bzhi." # s.width in
  def BZHI#s.width : Controlled<s, "bzhi", BmiResult<LowBits<s, (or $src, 0), start>.it, (uge start, s.width)>.statements,
                                [], 0xf5>;

  defvar count = (and $control, !sub(s.width, 1));
  def SHLX#s.width : Controlled<s, "shlx", [(set $dst, (shl $src, count))], [0x66], 0xf7>;
  def SHRX#s.width : Controlled<s, "shrx", [(set $dst, (lshr $src, count))], [0xf2], 0xf7>;
  def SARX#s.width : Controlled<s, "sarx", [(set $dst, (ashr $src, count))], [0xf3], 0xf7>;
  // RORX is longer than ROR, but it does not overwrite its input, which can save a copy.
  let scheme = Vex128.number, features = [BMI2], extraCost = !sub(s.cost, 3) in
  def RORX#s.width : Sized<s, "rorx", "$count, $src, $dst", (ops s.r:$dst, s.rm:$src, s.bitIndex:$count),
                           [(set $dst, (rotr $src, $count))], [0xf2, 0x0f, 0x3a, 0xf0], RM>;

  def PDEP#s.width : Scatter<s, "pdep", 0xf2>;
  def PEXT#s.width : Scatter<s, "pext", 0xf3>;
  let cycles = 4, extraCost = !sub(s.cost, 3), syntax = "mulx" # s.suffix # " $src, $low, $high" in
  def MULX#s.width : Bmi<s, "mulx", (ops s.r:$high, s.r:$low, s.d:$factor, s.rm:$src),
                         [(set $high, (umulhigh $factor, $src)), (set $low, (mul $factor, $src))], [0xf2], 0xf6,
                         ThreeRegisters<"high", "low", "src">, BMI2>;

  def ADCX#s.width : AddWithFlag<s, "adcx", CF, 0x66>;
  def ADOX#s.width : AddWithFlag<s, "adox", OF, 0xf3>;
}

foreach s = longSizes in {
  defvar t = s.type;
  defvar clear = (!cast<Instruction>("BZHI" # s.width) $x, $n);
  foreach mask = [(add (shl (t 1), t:$n), -1), (xor (shl (t -1), t:$n), -1)] in {
    def : Rule<(and t:$x, mask), [clear]>;
    def : Rule<(and mask, t:$x), [clear]>;
  }

  defvar carry = (zext t, (ne $carry, 0));
  foreach adds = [true, false] in {
    defvar name = "llvm.x86." # !if(adds, "addcarry.", "subborrow.") # s.width;
    defvar op = !if(adds, add, sub);
    defvar carries = !if(adds, uaddo, ult);
    defvar parameters = (ops i8:$carry, t:$a, t:$b);
    def : Intrinsic<name, parameters, [(or (zext i8, (carries $a, $b)), (zext i8, (carries (op $a, $b), carry)))]>;
    def : Intrinsic<name, parameters, [(op (op $a, $b), carry)]> { let part = 1; }
  }
}

let features = [MOVBE] in
foreach s = wordSizes in {
  def MOVBE#s.width#load : Sized<s, "movbe", "$src, $dst", (ops s.r:$dst, s.m:$src), [(set $dst, (bswap $src))],
                                 [0x0f, 0x38, 0xf0], RM>;
  def MOVBE#s.width#store : Sized<s, "movbe", "$src, $dst", (ops s.m:$dst, s.r:$src), [(set $dst, (bswap $src))],
                                  [0x0f, 0x38, 0xf1], MR>;
}

let features = [CRC32], cycles = 3 in
foreach s = allSizes in {
  defvar sum = !if(!eq(s, Quad), Quad, Long);
  let intrinsic = "llvm.x86.sse42.crc32." # sum.width # "." # s.width in
  def CRC32_#s.width : Sized<s, "crc32", "$src, $dst", (ops sum.r:$dst, s.rm:$src),
                             [(set $dst, (zext sum.type, (Function<"crc32" # s.suffix, i32> (trunc i32, $dst), $src)))],
                             [0xf2, 0x0f, 0x38, !add(0xf0, s.w)], RM>;
}
