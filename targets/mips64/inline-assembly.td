// What inline assembly needs besides the compiler's own instructions.

def : AssemblySyntax {
  let labelExit = "addiu $result, $$zero, $number\n\tbc $label";
  let opening = ".set push\n\t.set at\n\t.set macro\n\t.set reorder";
  let closing = ".set pop";
}

foreach letter = ["r", "d", "y"] in
  def : Constraint<letter, General>;
def : Constraint<"c", General, [R25]>;
def : Constraint<"f", Floating> { let nameWidths = [64, 128]; }
def : NumberConstraint<"I", -32768, 0x7fff>;
def : NumberConstraint<"J", 0, 0>;
def : NumberConstraint<"K", 0, 0xffff>;
def : NumberConstraint<"N", -65535, -1>;
def : NumberConstraint<"O", -16384, 0x3fff>;
def : NumberConstraint<"P", 1, 0xffff>;
def : ZeroModifier<"z">;
def : BareModifier<"d">;
def : NameModifier<"w", 1>;

defvar abiNames = ["zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3", "s0", "s1",
                   "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra"];
foreach n = 0...31 in {
  defvar own = !head(!cast<Register>("R" # n).names);
  def : RegisterSpelling<"$" # n, own>;
  def : RegisterSpelling<!strconcat("$", abiNames[n]), own>;
}

// With a constant in place of the last register, an assembler takes the instruction that has an immediate.
foreach pair = [["addu", "addiu"], ["daddu", "daddiu"], ["and", "andi"], ["or", "ori"], ["xor", "xori"], ["slt", "slti"],
                ["sltu", "sltiu"], ["sll", "sllv"], ["srl", "srlv"], ["sra", "srav"], ["dsll", "dsllv"], ["dsrl", "dsrlv"],
                ["dsra", "dsrav"]] in
  def : Spelling<pair[0], pair[1]>;

class Special<string assembly, int function, int sa = 0> : Mips<SPECIAL, (ops), assembly, []> {
  let encoding{10-6} = sa;
  let encoding{5-0} = function;
}
class Immediate16<string mnemonic, bit isSigned, int opcode>
    : Mips<opcode, (ops GPR64:$rt, Immediate<i64, 16, isSigned>:$immediate), mnemonic # " $rt, $immediate", []> {
  bits<5> rt;
  bits<16> immediate;
  let encoding{20-0} = {rt, immediate};
}
// Moves to or from any of the floating-point unit's control registers, which are written as numbers: $31.
class ControlMove<string mnemonic, int operation>
    : Mips<COP1, (ops GPR32:$rt, Immediate<i32, 5, false>:$fs), mnemonic # " $rt, $$$fs", []> {
  bits<5> rt;
  bits<5> fs;
  let encoding{25-21} = operation;
  let encoding{20-11} = {rt, fs};
}
// These have delay slots.
class OldBranch<string assembly, dag registers, int opcode> : Mips<opcode, !con(registers, (ops Distance<16>:$target)), assembly, []> {
  bits<16> target;
  let encoding{15-0} = target;
  let hasDelaySlot = true;
}
class OldJump<string mnemonic, int link> : Mips<SPECIAL, (ops GPR64:$rs), mnemonic # " $rs", []> {
  bits<5> rs;
  let encoding{25-21} = rs;
  let encoding{15-11} = link;
  let encoding{5-0} = 0x09;
  let hasDelaySlot = true;
}

let isAssemblyOnly = true in {
  def : Special<"syscall", 0x0c>;
  def : Special<"ssnop", 0, 1>;
  def : Special<"ehb", 0, 3>;
  def : Special<"pause", 0, 5>;
  def : Immediate16<"li", true, 0x09>;
  def : Immediate16<"li", false, 0x0d>;
  def : Immediate16<"lui", false, 0x0f>;
  def : ControlMove<"cfc1", 2>;
  def : ControlMove<"ctc1", 6>;
  def : OldJump<"jr", 0>;
  def : OldJump<"jalr", 31>;
  def : OldBranch<"b $target", (ops), 0x04>;
  foreach n = 0...1 in {
    def : OldBranch<!if(n, "bne", "beq") # " $rs, $rt, $target", (ops GPR64:$rs, GPR64:$rt), !add(n, 4)> {
      bits<5> rs;
      bits<5> rt;
      let encoding{25-16} = {rs, rt};
    }
    def : OldBranch<!if(n, "bnez", "beqz") # " $rs, $target", (ops GPR64:$rs), !add(n, 4)> {
      bits<5> rs;
      let encoding{25-21} = rs;
    }
  }
}

def : AssemblyIntrinsic<"llvm.debugtrap", ["break"]>;
