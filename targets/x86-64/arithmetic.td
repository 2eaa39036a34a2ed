// Addition, subtraction, logic and comparison.

// The semantics of an arithmetic instruction: `value` goes to $dst, and the flags are set. A comparison uses `flags`
// alone.
class Alu<Type type, dag value, dag carry, dag overflow> {
  list<dag> flags = [(set CF, carry), (set OF, overflow)] # ResultFlags<type, value>.statements;
  list<dag> statements = [(set $dst, value)] # flags;
}
class Addition<Type type> : Alu<type, (add $dst, $src), (uaddo $dst, $src), (saddo $dst, $src)>;
class Subtraction<Type type> : Alu<type, (sub $dst, $src), (ult $dst, $src), (ssubo $dst, $src)>;
class Logic<Type type, dag value> : Alu<type, value, (i1 0), (i1 0)>;
// ADC and SBB, as two additions or subtractions. The second takes the carry flag.
class WithCarry<Type type, Operation op, Operation carries, Operation overflows>
    : Alu<type, (op (op $dst, $src), (zext type, CF)),
          (or (carries $dst, $src), (carries (op $dst, $src), (zext type, CF))),
          (xor (overflows $dst, $src), (overflows (op $dst, $src), (zext type, CF)))>;

// The eight classic operations share a layout of opcodes, in which `row` tells them apart.
multiclass Classic<Size s, string mnemonic, int row, list<dag> statements> {
  defvar base = !add(!mul(row, 8), s.w);
  def "" : Sized<s, mnemonic, "$src, $dst", (ops s.rm:$dst, s.r:$src), statements, [base], MR>;
  def m : Sized<s, mnemonic, "$src, $dst", (ops s.r:$dst, s.m:$src), statements, [!add(base, 2)], RM> {
    let isRelaxable = true;
  }
  def i : Sized<s, mnemonic, "$src, $dst", (ops s.rm:$dst, s.imm:$src), statements, [!add(0x80, s.w)],
                Digit<row, "dst">> {
    let ifByteImmediate = !if(s.w, 0x83, 0);
    let ifAccumulator = !add(base, 4);
    let extraCost = !add(s.cost, 1);
  }
}

// An instruction whose one operand is both read and written.
class InPlace<Size s, string mnemonic, int opcode, int digit, list<dag> statements>
    : Sized<s, mnemonic, "$dst", (ops s.rm:$dst), statements, [!add(opcode, s.w)], Digit<digit, "dst">>;

// INC and DEC, which leave the carry flag unchanged.
class Step<Size s, string mnemonic, int digit, int amount>
    : InPlace<s, mnemonic, 0xfe, digit,
            [(set $dst, (add $dst, amount)), (set OF, (saddo $dst, amount))] #
                ResultFlags<s.type, (add $dst, amount)>.statements>;

foreach s = allSizes in {
  defvar t = s.type;
  defm ADD#s.width : Classic<s, "add", 0, Addition<t>.statements>;
  defm OR#s.width : Classic<s, "or", 1, Logic<t, (or $dst, $src)>.statements>;
  defm ADC#s.width : Classic<s, "adc", 2, WithCarry<t, add, uaddo, saddo>.statements>;
  defm SBB#s.width : Classic<s, "sbb", 3, WithCarry<t, sub, ult, ssubo>.statements>;
  defm AND#s.width : Classic<s, "and", 4, Logic<t, (and $dst, $src)>.statements>;
  defm SUB#s.width : Classic<s, "sub", 5, Subtraction<t>.statements>;
  defm XOR#s.width : Classic<s, "xor", 6, Logic<t, (xor $dst, $src)>.statements>;
  defm CMP#s.width : Classic<s, "cmp", 7, Subtraction<t>.flags>;

  defvar tested = Logic<t, (and $dst, $src)>.flags;
  def TEST#s.width
      : Sized<s, "test", "$src, $dst", (ops s.rm:$dst, s.r:$src), tested, [!add(0x84, s.w)], MR> {
    let isRelaxable = true;
  }
  def TEST#s.width#i : Sized<s, "test", "$src, $dst", (ops s.rm:$dst, s.imm:$src), tested, [!add(0xf6, s.w)],
                             Digit<0, "dst">> {
    let ifAccumulator = !add(0xa8, s.w);
    let extraCost = !add(s.cost, 2);
  }

  def INC#s.width : Step<s, "inc", 0, 1>;
  def DEC#s.width : Step<s, "dec", 1, -1>;
  def NOT#s.width : InPlace<s, "not", 0xf6, 2, [(set $dst, (xor $dst, -1))]>;
  def NEG#s.width : InPlace<s, "neg", 0xf6, 3, Alu<t, (sub 0, $dst), (ne $dst, 0), (ssubo 0, $dst)>.statements>;
}

// A 32-bit AND clears the upper half, so it serves for masks that a sign-extended immediate cannot give.
def AND64u : X86<(ops GR64As32:$dst, Immediate<i64, 32, false>:$src), "andl $src, $dst",
                 [(set $dst, (and $dst, $src))] # Logic<i32, (trunc i32, (and $dst, $src))>.flags, [0x81],
                 Digit<4, "dst">> {
  let ifByteImmediate = 0x83;
  let ifAccumulator = 0x25;
  let extraCost = 1;
}

// A shift by 1 is selected as an addition, which can later become an LEA into another register.
foreach s = longSizes in
  def : Rule<(shl s.type:$x, 1), [(!cast<Instruction>("ADD" # s.width) $x, $x)]>;

// Sets a register to all ones if the carry flag is set and otherwise to zero, whatever it held.
foreach s = longSizes in
  def SBB#s.width#self : Sized<s, "sbb", "$dst, $dst", (ops s.r:$dst),
                               Alu<s.type, (sext s.type, CF), (ne CF, 0), (i1 0)>.statements, [0x19], Self>;

// An unsigned comparison leaves its answer in the carry flag, so ADC and SBB can add or subtract it without a SETB.
foreach s = longSizes in
  foreach compared = allSizes in
    foreach below = [(ult compared.type:$a, compared.type:$b), (ugt compared.type:$b, compared.type:$a)] in {
      defvar compare = (!cast<Instruction>("CMP" # compared.width) $a, $b);
      foreach sum = [(add s.type:$x, (zext s.type, (zext i8, below))), (add (zext s.type, (zext i8, below)), s.type:$x)] in
        def : Rule<sum, [compare, (!cast<Instruction>("ADC" # s.width # "i") $x, 0)]>;
      def : Rule<(sub s.type:$x, (zext s.type, (zext i8, below))),
                 [compare, (!cast<Instruction>("SBB" # s.width # "i") $x, 0)]>;
      foreach sum = [(add s.type:$x, (sext s.type, below)), (add (sext s.type, below), s.type:$x)] in
        def : Rule<sum, [compare, (!cast<Instruction>("SBB" # s.width # "i") $x, 0)]>;
      def : Rule<(sext s.type, below), [compare, (!cast<Instruction>("SBB" # s.width # "self"))]>;
    }

foreach s = longSizes in
  foreach compared = allSizes in
    foreach notBelow = [(uge compared.type:$a, compared.type:$b), (ule compared.type:$b, compared.type:$a)] in
      foreach sum = [(add s.type:$x, (zext s.type, (zext i8, notBelow))), (add (zext s.type, (zext i8, notBelow)), s.type:$x)] in
        def : Rule<sum, [(!cast<Instruction>("CMP" # compared.width) $a, $b),
                         (!cast<Instruction>("SBB" # s.width # "i") $x, -1)]>;

// Without ANDN, (a & mask) | (b & ~mask) is cheaper as ((a ^ b) & mask) ^ b.
let features = [WithoutBMI] in
foreach t = [i32, i64] in
  foreach ones = [(and t:$a, t:$mask), (and t:$mask, t:$a)] in
    foreach zeros = [(and t:$b, (xor $mask, -1)), (and (xor $mask, -1), t:$b)] in
      def : Rule<(or ones, zeros), [(xor (and (xor $a, $b), $mask), $b)]>;
let features = [WithoutBMI] in
foreach t = [i32, i64] in
  foreach zeros = [(and t:$b, (xor t:$mask, -1)), (and (xor t:$mask, -1), t:$b)] in
    foreach ones = [(and t:$a, $mask), (and $mask, t:$a)] in
      def : Rule<(or zeros, ones), [(xor (and (xor $a, $b), $mask), $b)]>;

// A carry or a borrow that the program computes by itself.
defvar carried = (zext i64, (zext i8, (uaddo i64:$a, i64:$b)));
defvar borrowed = (zext i64, (zext i8, (ult i64:$a, i64:$b)));
def : Rule<(add (add i64:$x, i64:$y), carried), [(ADD64 $a, $b), (ADC64 $x, $y)]>;
def : Rule<(add i64:$x, carried), [(ADD64 $a, $b), (ADC64i $x, 0)]>;
def : Rule<(sub (sub i64:$x, i64:$y), borrowed), [(CMP64 $a, $b), (SBB64 $x, $y)]>;

foreach s = longSizes in
  def : Rule<(abs s.type:$x), [(define $negated, (!cast<Instruction>("NEG" # s.width) $x)),
                               (!cast<Instruction>("CMOV" # s.width) $negated, $x, IfS)]>;
