// What inline assembly needs besides instructions, and the intrinsics that are fixed statements of it.

def : AssemblySyntax {
  let suffixes = ["q", "l", "w", "b"];
  let prefixes = prefixNames;
  let programCounter = "%rip";
  let narrowAddressPrefix = "addr32";
  let labelExit = "movl $number, $result\n\tjmp $label";
  let stackDiscard = "fstp %st($number)";
  let ownDialect = ".att_syntax";
  let otherDialect = ".intel_syntax noprefix";
  let probeLoop = !interleave(["pushq %r11", "leaq 8-${0:c}(%rsp), %r11", ".Lprobe${:uid}: subq $$4096, %rsp",
                               "movq $$0, (%rsp)", "cmpq %r11, %rsp", "ja .Lprobe${:uid}", "movq %r11, %rsp",
                               "movq ${0:c}-8(%rsp), %r11"], "\n\t");
  // The function takes the size in RAX, and may overwrite R11.
  let probeCall = "pushq %rax\n\tpushq %r11\n\tmovq $0, %rax\n\tcallq ${1:c}@PLT\n\tpopq %r11\n\tpopq %rax";
}

//===--- Constraints and modifiers ---===//

// Front ends turn the letters for single registers into their names.
let nameWidths = [64, 32, 16, 8] in {
  foreach letter = ["r", "q", "l"] in
    def : Constraint<letter, GPR>;
  def : Constraint<"Q", GPR, [RAX, RCX, RDX, RBX]>;
  def : Constraint<"R", GPR, [RAX, RCX, RDX, RSI, RDI, RBX]>;
  def : Constraint<"A", GPR, [RAX]>;
  foreach name = ["o", "no", "b", "c", "nae", "ae", "nb", "nc", "e", "z", "ne", "nz", "be", "na", "a", "nbe", "s", "ns",
                  "p", "np", "l", "nge", "ge", "nl", "le", "ng", "g", "nle"] in
    def : Constraint<"{@cc" # name # "}", GPR> { let epilogue = "set" # name # " $result"; }
}
let nameWidths = [128, 256, 512] in {
  foreach letters = ["x", "v", "Y2", "Yi", "Yt"] in
    def : Constraint<letters, XMM>;
  def : Constraint<"Yz", XMM, [XMM0]>;
}
foreach letters = ["k", "Yk"] in
  def : Constraint<letters, Masks>;
def : Constraint<"f", FloatStack, [ST0, ST1]>;

def : NumberConstraint<"I", 0, 31>;
def : NumberConstraint<"J", 0, 63>;
def : NumberConstraint<"K", -128, 127>;
foreach mask = [0xff, 0xffff, 0xffffffff] in
  def : NumberConstraint<"L", mask, mask>;
def : NumberConstraint<"M", 0, 3>;
def : NumberConstraint<"N", 0, 255>;
def : NumberConstraint<"O", 0, 127>;
def : NumberConstraint<"e", -2147483648, 0x7fffffff>;
def : NumberConstraint<"Z", 0, 0xffffffff>;

foreach letters = [["q", "k", "w", "b", "h"], ["x", "t", "g"]] in
  foreach n = !range(letters) in
    def : NameModifier<letters[n], n>;
def : BareModifier<"P">;
def : BareModifier<"p">;
def : OffsetModifier<"H", 8>;

//===--- Other spellings ---===//

foreach n = 0...3 in
  def : Register<["", "", "", Pick<n, ["%ah", "%ch", "%dh", "%bh"]>.it], !add(n, 4)> { let reserved = true; }
def : RegisterSpelling<"%st(0)", "%st">;

foreach pair = [["c", "B"], ["nae", "B"], ["nb", "AE"], ["nc", "AE"], ["z", "E"], ["nz", "NE"], ["na", "BE"],
                ["nbe", "A"], ["pe", "P"], ["po", "NP"], ["nge", "L"], ["nl", "GE"], ["ng", "LE"], ["nle", "G"]] in
  def : ConditionSpelling<pair[0], !cast<Condition>("If" # pair[1])>;

foreach pair = [["cbw", "cbtw"], ["cwde", "cwtl"], ["cdqe", "cltq"], ["cwd", "cwtd"], ["cdq", "cltd"], ["cqo", "cqto"],
                ["movzx", "movzb"], ["movzx", "movzw"], ["movsx", "movsb"], ["movsx", "movsw"], ["movsx", "movslq"],
                ["movsxd", "movslq"], ["movd", "movq"], ["vmovd", "vmovq"], ["ud2a", "ud2"], ["ud2b", "ud1"], ["wait", "fwait"],
                ["fildq", "fildll"], ["fistpq", "fistpll"], ["fisttpq", "fisttpll"], ["pushf", "pushfq"], ["popf", "popfq"]] in
  def : Spelling<pair[0], pair[1]>;
foreach suffix = ["", "b", "w", "l", "q"] in
  def : Spelling<"sal" # suffix, "shl" # suffix>;
foreach stem = ["movs", "cmps", "stos", "lods", "scas"] in
  def : Spelling<stem # "d", stem # "l">;

//===--- Intrinsics ---===//

def : AssemblyIntrinsic<"llvm.debugtrap", ["int3"]>;
def : AssemblyIntrinsic<"llvm.ubsantrap", ["ud1l ${0:c}(%eax), %eax"], ["N"]>;

// The buffer holds the frame pointer, the address to resume at, the stack pointer and the shadow stack's pointer.
// The front end stores the first and the third. Where there is no shadow stack, rdssp does nothing.
def : AssemblyIntrinsic<"llvm.eh.sjlj.setjmp",
                        ["leaq .Lagain${:uid}(%rip), %rax", "movq %rax, 8($1)", "xorl %eax, %eax", "rdsspq %rax",
                         "movq %rax, 24($1)", "xorl %eax, %eax", "jmp .Ldone${:uid}",
                         ".Lagain${:uid}: endbr64", "movl $$1, %eax", ".Ldone${:uid}:"],
                        ["={ax}", "{di}"]> {
  let returnsTwice = true;
}
// incssp drops at most 255 entries at a time.
def : AssemblyIntrinsic<"llvm.eh.sjlj.longjmp",
                        ["xorl %ecx, %ecx", "rdsspq %rcx", "testq %rcx, %rcx", "je .Lleave${:uid}", "movq 24($0), %rdx",
                         "subq %rcx, %rdx", "jbe .Lleave${:uid}", "shrq $$3, %rdx", ".Ldrop${:uid}: movl $$255, %ecx",
                         "cmpq %rcx, %rdx", "cmovbq %rdx, %rcx", "incsspq %rcx", "subq %rcx, %rdx", "jne .Ldrop${:uid}",
                         ".Lleave${:uid}: movq 8($0), %rcx", "movq ($0), %rbp", "movq 16($0), %rsp", "jmpq *%rcx"],
                        ["{ax}"]>;

// The instruction leaves a number in EDX:EAX, or takes one from there.
class ReadPair<string name, string instruction, list<string> others = []>
    : AssemblyIntrinsic<name, [instruction, "shlq $$32, %rdx", "orq %rdx, %rax"], ["={ax}"] # others # ["~{dx}"]>;
def : ReadPair<"llvm.readcyclecounter", "rdtsc">;
def : ReadPair<"llvm.x86.rdtsc", "rdtsc">;
def : ReadPair<"llvm.x86.rdtscp", "rdtscp", ["={cx}"]>;
def : ReadPair<"llvm.x86.rdpmc", "rdpmc", ["{cx}"]>;
def : ReadPair<"llvm.x86.xgetbv", "xgetbv", ["{cx}"]>;
def : AssemblyIntrinsic<"llvm.x86.xsetbv", ["xsetbv"], ["{cx}", "{dx}", "{ax}"]>;
foreach wide = ["", "64"] in {
  foreach name = ["xsave", "xrstor", "xsaveopt", "xsavec", "xsaves", "xrstors"] in
    def : AssemblyIntrinsic<"llvm.x86." # name # wide, [name # wide # " $0"], ["p", "{dx}", "{ax}"]>;
  foreach name = ["fxsave", "fxrstor"] in
    def : AssemblyIntrinsic<"llvm.x86." # name # wide, [name # wide # " $0"], ["p"]>;
}

foreach name = ["rdrand", "rdseed"] in
  foreach s = wordSizes in
    def : AssemblyIntrinsic<"llvm.x86." # name # "." # s.width, [name # " $0"], ["=r", "={@ccc}"]>;
foreach name = ["clflushopt", "clwb"] in
  def : AssemblyIntrinsic<"llvm.x86." # name, [name # " $0"], ["p"]>;
def : AssemblyIntrinsic<"llvm.x86.rdpid", ["rdpid ${0:q}"], ["=r"]>;
def : AssemblyIntrinsic<"llvm.x86.serialize", ["serialize"]>;
let usesStack = true in {
  def : AssemblyIntrinsic<"llvm.x86.flags.read.u64", ["pushfq", "popq $0"], ["=r"]>;
  def : AssemblyIntrinsic<"llvm.x86.flags.write.u64", ["pushq $0", "popfq"], ["r"]>;
}

foreach writes = [0, 1] in
  foreach locality = 0...3 in
    def : Intrinsic<"llvm.prefetch.p0", (ops Address<AnyAddress>:$at, (i32 writes), (i32 locality), (i32 1)),
                    [(!cast<Instruction>("PREFETCH" # Pick<locality, ["NTA", "T2", "T1", "T0"]>.it) $at)]>;
