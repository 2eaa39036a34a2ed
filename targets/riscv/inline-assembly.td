// What inline assembly needs besides the compiler's own instructions.

def : AssemblySyntax {
  let labelExit = "li $result, $number\n\tj $label";
  let probeLoop = !interleave(["li t1, $0", "sub t1, sp, t1", ".Lprobe${:uid}: addi sp, sp, -2048", "addi sp, sp, -2048",
                               "sw zero, 0(sp)", "bne sp, t1, .Lprobe${:uid}"], "\n\t");
}
def : AssemblyIntrinsic<"llvm.debugtrap", ["ebreak"]>;
def : AssemblyIntrinsic<"llvm.riscv.pause", ["pause"]>;
// RV32 reads a counter again if its high half has changed meanwhile.
foreach pair = [["llvm.readcyclecounter", "rdcycle"], ["llvm.readsteadycounter", "rdtime"]] in
  if is64 then
    def : AssemblyIntrinsic<pair[0], [pair[1] # " $0"], ["=r"]>;
  else
    def : AssemblyIntrinsic<pair[0], ["1: " # pair[1] # "h $1", pair[1] # " $0", pair[1] # "h t0", "bne $1, t0, 1b"],
                            ["=r", "=r", "~{t0}"]>;

def : Constraint<"r", General>;
def : Constraint<"cr", General, Numbered<"X", [15, 14, 13, 12, 11, 10, 9, 8]>.registers>;
def : NumberConstraint<"I", -2048, 2047>;
def : NumberConstraint<"J", 0, 0>;
def : NumberConstraint<"K", 0, 31>;
def : ZeroModifier<"z">;
def : SuffixModifier<"i">;

def : RegisterSpelling<"fp", "s0">;
foreach n = 0...31 in
  def : RegisterSpelling<"x" # n, names[n]>;
#ifdef RISCV_32
def AnyRegister : OneOf<[X]>;
#else
def AnyRegister : OneOf<[X, Double.r]>;
def : Constraint<"f", Floating>;
def : Constraint<"cf", Floating, Numbered<"F", !range(15, 7, -1)>.registers>;
foreach n = 0...31 in
  def : RegisterSpelling<"f" # n, floatNames[n]>;
#endif

// The common control registers, and the opcodes for extensions. Each list has consecutive numbers.
multiclass NumberNames<int first, list<string> spellings> {
  foreach n = !filter(index, !range(spellings), !ne(spellings[index], "")) in
    def : NumberSpelling<spellings[n], !add(first, n)>;
}
defm : NumberNames<0x001, ["fflags", "frm", "fcsr"]>;
defm : NumberNames<0x100, ["sstatus", "", "", "", "sie", "stvec", "scounteren"]>;
defm : NumberNames<0x140, ["sscratch", "sepc", "scause", "stval", "sip"] # !listsplat("", 0x3b) # ["satp"]>;
defm : NumberNames<0x300, ["mstatus", "misa", "medeleg", "mideleg", "mie", "mtvec", "mcounteren"]>;
defm : NumberNames<0x340, ["mscratch", "mepc", "mcause", "mtval", "mip"]>;
defm : NumberNames<0x3a0, Names<"pmpcfg", 0, 15>.it # Names<"pmpaddr", 0, 63>.it>;
defm : NumberNames<0xb00, ["mcycle", "", "minstret"] # !listsplat("", 0x7d) # ["mcycleh", "", "minstreth"]>;
defm : NumberNames<0xc00, ["cycle", "time", "instret"] # !listsplat("", 0x7d) # ["cycleh", "timeh", "instreth"]>;
defm : NumberNames<0xf11, ["mvendorid", "marchid", "mimpid", "mhartid"]>;
foreach pair = [[0, 0x0b], [1, 0x2b], [2, 0x5b], [3, 0x7b]] in
  def : NumberSpelling<"CUSTOM_" # pair[0], pair[1]>;

//===--- Instructions that only assembly uses ---===//

// `fixed` has the bits that no operand fills.
class Fields<string text, dag operandList, bits<32> fixed> : Instruction<operandList, text, []>, RegisterFields {
  bits<32> encoding = fixed;
  bits<20> imm;
  bits<3> funct3;
  bits<7> opcode;
}
class FieldsI<string text, dag given, int fixed> : Fields<text, given, fixed> { let encoding{31-15, 11-7} = {imm{11-0}, rs1, rd}; }
class FieldsR<string text, dag given, int fixed> : Fields<text, given, fixed> { let encoding{24-15, 11-7} = {rs2, rs1, rd}; }
def LowField : Signed<12> { let references = [Low, PcLow, ThreadLow]; }
def Accesses : Unsigned<4> {
  let names = ["0", "w", "r", "rw", "o", "ow", "or", "orw", "i", "iw", "ir", "irw", "io", "iow", "ior", "iorw"];
}
defvar custom = (ops Unsigned<7>:$opcode, Unsigned<3>:$funct3, AnyRegister:$rd, AnyRegister:$rs1);

let isAssemblyOnly = true in {
  def : Fields<"fence $rs1, $rs2", (ops Accesses:$rs1, Accesses:$rs2), MISC_MEM> { let encoding{27-20} = {rs1{3-0}, rs2{3-0}}; }
  def : FieldsR<"sfence.vma $rs1, $rs2", (ops X:$rs1, X:$rs2), 0x12000073> { let rd = 0; }
  foreach n = 1...3 in {
    defvar name = "csrr" # ["", "w", "s", "c"][n];
    def : FieldsI<name # " $rd, $imm, $rs1", (ops X:$rd, Unsigned<12>:$imm, X:$rs1), !or(SYSTEM, !shl(n, 12))>;
    def : FieldsI<name # "i $rd, $imm, $rs1", (ops X:$rd, Unsigned<12>:$imm, Unsigned<5>:$rs1), !or(SYSTEM, 0x4000, !shl(n, 12))>;
  }
  foreach size = !if(is64, [2, 3], [2]) in
    foreach aqrl = 0...3 in {
      defvar suffix = !if(!eq(size, 2), ".w", ".d") # ["", ".rl", ".aq", ".aqrl"][aqrl];
      defvar fixed = !or(0x1000002f, !shl(size, 12), !shl(aqrl, 25));
      foreach address = [" ($rs1)", " 0($rs1)"] in {
        def : FieldsR<"lr" # suffix # " $rd," # address, (ops X:$rd, X:$rs1), fixed> { let rs2 = 0; }
        def : FieldsR<"sc" # suffix # " $rd, $rs2," # address, (ops X:$rd, X:$rs1, X:$rs2), !or(fixed, 0x8000000)>;
      }
    }
  def : FieldsI<"addi $rd, $rs1, $imm", (ops X:$rd, X:$rs1, LowField:$imm), OP_IMM>;
  def : FieldsR<"add $rd, $rs1, $rs2, $symbol", (ops X:$rd, X:$rs1, X:$rs2, SymbolOnly<[ThreadSum]>:$symbol), OP>;
  def : FieldsI<"jalr $rd, $imm($rs1)", (ops X:$rd, X:$rs1, LowField:$imm), 0x67>;
  foreach base = ["$rs1", "($rs1)"] in
    def : FieldsI<"jalr $rd, " # base, (ops X:$rd, X:$rs1), 0x67> { let imm = 0; }
  def : Fields<"jal $rd, $imm", (ops X:$rd, Distance<20>:$imm), 0x6f> { let encoding{31-7} = {imm{19, 9-0, 10, 18-11}, rd}; }
  def : FieldsR<".insn r $opcode, $funct3, $imm, $rd, $rs1, $rs2", !con(custom, (ops AnyRegister:$rs2, Unsigned<7>:$imm)), 0> {
    let encoding{31-25, 14-12, 6-0} = {imm{6-0}, funct3, opcode};
  }
  def : FieldsI<".insn i $opcode, $funct3, $rd, $imm($rs1)", !con(custom, (ops LowField:$imm)), 0> {
    let encoding{14-12, 6-0} = {funct3, opcode};
  }
}

//===--- Pseudo-instructions ---===//

// With a constant in place of the last register, an assembler takes the instruction that has an immediate.
foreach name = ["add", "and", "or", "xor", "sll", "srl", "sra", "slt", "ror", "bclr", "bset", "binv", "bext", "csrrw", "csrrs", "csrrc"] in
  def : Spelling<name, name # "i">;
foreach pair = [["addw", "addiw"], ["sllw", "slliw"], ["srlw", "srliw"], ["sraw", "sraiw"], ["sltu", "sltiu"], ["move", "mv"],
                ["fmv.x.s", "fmv.x.w"], ["fmv.s.x", "fmv.w.x"]] in
  def : Spelling<pair[0], pair[1]>;

foreach pair = [
    ["not $d, $s", "xori $d, $s, -1"], ["neg $d, $s", "sub $d, zero, $s"], ["negw $d, $s", "subw $d, zero, $s"],
    ["seqz $d, $s", "sltiu $d, $s, 1"], ["snez $d, $s", "sltu $d, zero, $s"], ["zext.b $d, $s", "andi $d, $s, 255"],
    ["sltz $d, $s", "slt $d, $s, zero"], ["sgtz $d, $s", "slt $d, zero, $s"], ["csrr $d, $c", "csrrs $d, $c, zero"],
    ["beqz $s, $l", "beq $s, zero, $l"], ["bnez $s, $l", "bne $s, zero, $l"], ["bltz $s, $l", "blt $s, zero, $l"],
    ["bgez $s, $l", "bge $s, zero, $l"], ["bgtz $s, $l", "blt zero, $s, $l"], ["blez $s, $l", "bge zero, $s, $l"],
    ["bgt $s, $t, $l", "blt $t, $s, $l"], ["ble $s, $t, $l", "bge $t, $s, $l"],
    ["bgtu $s, $t, $l", "bltu $t, $s, $l"], ["bleu $s, $t, $l", "bgeu $t, $s, $l"],
    ["jal $l", "jal ra, $l"], ["jalr $d, $s, $n", "jalr $d, $n($s)"], ["jr $s", "jalr zero, $s"], ["jalr $s", "jalr ra, $s"],
    ["ecall", ".4byte 0x73"], ["ebreak", ".4byte 0x100073"], ["sret", ".4byte 0x10200073"], ["mret", ".4byte 0x30200073"],
    ["wfi", ".4byte 0x10500073"], ["fence.i", ".4byte 0x100f"], ["pause", "fence w, 0"], ["frcsr $d", "csrr $d, fcsr"],
    ["fence", "fence iorw, iorw"], ["sfence.vma", "sfence.vma zero, zero"], ["sfence.vma $s", "sfence.vma $s, zero"],
    [".insn $n", ".if (($n) & 3) == 3; .4byte $n; .else; .2byte $n; .endif"], [".insn $bytes, $n", ".insn $n"],
    [".insn $a, $b, $c, $s, $n", ".insn $a, $b, $c, $n($s)"]] in
  def : AssemblyMacro<pair[0], [pair[1]]>;
foreach name = ["w", "s", "c", "wi", "si", "ci"] in
  def : AssemblyMacro<"csr" # name # " $c, $s", ["csrr" # name # " zero, $c, $s"]>;
foreach name = ["cycle", "time", "instret", "cycleh", "timeh", "instreth"] in
  def : AssemblyMacro<"rd" # name # " $d", ["csrr $d, " # name]>;
foreach pair = [["fscsr", "fcsr"], ["fsrm", "frm"], ["fsflags", "fflags"], ["fsrmi", "frm"], ["fsflagsi", "fflags"]] in {
  def : AssemblyMacro<pair[0] # " $d, $s", ["csrrw $d, " # pair[1] # ", $s"]>;
  def : AssemblyMacro<pair[0] # " $s", ["csrw " # pair[1] # ", $s"]>;
}
foreach name = ["sgt", "sgtu", "fgt.s", "fgt.d", "fge.s", "fge.d"] in
  def : AssemblyMacro<name # " $d, $s, $t", [!subst("g", "l", name) # " $d, $t, $s"]>;

// `via` gets the high part.
class PcRelative<string syntax, string high, string via, string second>
    : AssemblyMacro<syntax, ["$label: auipc " # via # ", %" # high # "($symbol)", second]>;
foreach each = [["lla", "pcrel_hi"], ["la.tls.gd", "tls_gd_pcrel_hi"]] in
  def : PcRelative<each[0] # " $d, $symbol", each[1], "$d", "addi $d, $d, %pcrel_lo($label)">;
foreach each = [["lga", "got_pcrel_hi"], ["la.tls.ie", "tls_ie_pcrel_hi"]] in
  def : PcRelative<each[0] # " $d, $symbol", each[1], "$d", !if(is64, "ld", "lw") # " $d, %pcrel_lo($label)($d)">;
def : AssemblyMacro<"la $d, $symbol", [".if $pic", "lga $d, $symbol", ".else", "lla $d, $symbol", ".endif"]>;
foreach name = ["lb", "lbu", "lh", "lhu", "lw", "lwu", "ld"] in
  def : PcRelative<name # " $d, $symbol", "pcrel_hi", "$d", name # " $d, %pcrel_lo($label)($d)">;
foreach name = ["sb", "sh", "sw", "sd", "flw", "fld", "fsw", "fsd"] in
  def : PcRelative<name # " $d, $symbol, $t", "pcrel_hi", "$t", name # " $d, %pcrel_lo($label)($t)">;

// A constant of 32 bits takes lui and an addition. A longer one is its upper part, shifted, plus its low 12 bits.
foreach low = ["(((($n) & 0xfff) ^ 0x800) - 0x800)"] in
  def : AssemblyMacro<"li $d, $n", [
    ".if ((($n) + 0x80000000) >> 32) == 0" # !if(is64, "", " || (($n) >> 32) == 0"),
    "  lui $d, ((($n) + 0x800) >> 12) & 0xfffff; .if ($n) & 0xfff; " # !if(is64, "addiw", "addi") # " $d, $d, " # low # "; .endif",
    !if(is64, "", ".elseif 1; .err"),
    ".elseif (($n) & 0xffffffff) == 0; li $d, ($n) / 0x100000000; slli $d, $d, 32",
    ".else; li $d, (($n) - " # low # ") / 0x1000; slli $d, $d, 12; .if ($n) & 0xfff; addi $d, $d, " # low # "; .endif",
    ".endif"]>;
