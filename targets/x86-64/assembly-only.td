// The instructions, and ways of writing them, that only inline assembly uses. They have no semantics.

class Written<string assembly, list<int> bytes, dag operandList = (ops), Placement placement = Implied, int bitCount = 32>
    : X86<operandList, assembly, [], bytes, placement> {
  let isAssemblyOnly = true;
  let operandBits = bitCount;
}
class WrittenSized<Size s, string mnemonic, string operandSyntax, dag operandList, list<int> bytes, Placement placement>
    : Written<mnemonic # s.suffix # " " # operandSyntax, bytes, operandList, placement, s.width>;
class Verbatim<string assembly, list<int> bytes> : Written<assembly, [!head(bytes)]> { let trailer = !tail(bytes); }
class OnAddress<string mnemonic, list<int> bytes, int digit, int bitCount = 32>
    : Written<mnemonic # " $at", bytes, (ops Address<AnyAddress>:$at), Digit<digit, "at">, bitCount>;
class Pick<int n, list<string> choices> { string it = choices[n]; }
defvar Count8 = Immediate<i8, 8, false>;

//===--- Prefixes ---===//

defvar prefixNames = ["lock", "rep", "repe", "repz", "repne", "repnz", "notrack", "data16", "addr32", "rex64",
                      "%cs:", "%ds:", "%es:", "%ss:", "%fs:", "%gs:"];
defvar prefixBytes = [0xf0, 0xf3, 0xf3, 0xf3, 0xf2, 0xf2, 0x3e, 0x66, 0x67, 0x48, 0x2e, 0x3e, 0x26, 0x36, 0x64, 0x65];
foreach n = !range(prefixNames) in
  def : Verbatim<prefixNames[n], [prefixBytes[n]]>;

//===--- The system, the flags and control ---===//

// Instructions whose opcodes are consecutive, from `first` on. An empty name skips an opcode.
multiclass Run<list<int> start, int first, list<string> names> {
  foreach n = !filter(n, !range(names), !not(!empty(names[n]))) in
    def : Verbatim<names[n], start # [!add(first, n)]>;
}
defm : Run<[], 0x9b, ["fwait", "pushfq", "popfq", "sahf", "lahf"]>;
defm : Run<[], 0xf4, ["hlt", "cmc", "", "", "clc", "stc", "cli", "sti", "cld", "std"]>;
defm : Run<[], 0xc9, ["leaveq", "", "", "int3"]>;
defm : Run<[0x0f], 0x05, ["syscall", "clts", "", "invd", "wbinvd"]>;
defm : Run<[0x0f], 0x30, ["wrmsr", "rdtsc", "rdmsr", "rdpmc"]>;
defm : Run<[0x0f, 0x01], 0xc8, ["monitor", "mwait", "clac", "stac", "", "", "", "", "xgetbv", "xsetbv", "", "", "", "xend", "xtest"]>;
defm : Run<[0x0f, 0x01], 0xe8, ["serialize", "", "", "", "", "", "rdpkru", "wrpkru"]>;
defm : Run<[0x0f, 0x01], 0xf8, ["swapgs", "rdtscp"]>;
def : Verbatim<"cpuid", [0x0f, 0xa2]>;
def : Verbatim<"emms", [0x0f, 0x77]>;
def : Verbatim<"vzeroall", [0xc5, 0xfc, 0x77]>;
def : Verbatim<"iretq", [0x48, 0xcf]>;
def : Verbatim<"int $$3", [0xcc]>;
def : Written<"int $number", [0xcd], (ops Count8:$number)>;
def : Written<"retq $bytes", [0xc2], (ops Word.imm:$bytes)>;
foreach n = 0...3 in
  def : Written<Pick<n, ["loopne", "loope", "loop", "jrcxz"]>.it # " $target", [!add(0xe0, n)], (ops Label<Rel8, 2>:$target)>;

foreach wide = ["", "64"] in {
  defvar bitCount = !if(!empty(wide), 32, 64);
  foreach n = [0, 1, 4, 5, 6] in
    def : OnAddress<Pick<n, ["fxsave", "fxrstor", "", "", "xsave", "xrstor", "xsaveopt"]>.it # wide, [0x0f, 0xae], n, bitCount>;
  foreach n = 0...2 in
    def : OnAddress<Pick<n, ["xrstors", "xsavec", "xsaves"]>.it # wide, [0x0f, 0xc7], !add(n, 3), bitCount>;
}
def : OnAddress<"clwb", [0x66, 0x0f, 0xae], 6>;
def : OnAddress<"clflushopt", [0x66, 0x0f, 0xae], 7>;
def : OnAddress<"prefetch", [0x0f, 0x0d], 0>;
def : OnAddress<"prefetchw", [0x0f, 0x0d], 1>;
def : OnAddress<"cmpxchg8b", [0x0f, 0xc7], 1>;
def : OnAddress<"cmpxchg16b", [0x0f, 0xc7], 1, 64>;
def : Written<"rdpid $dst", [0xf3, 0x0f, 0xc7], (ops GR64:$dst), Digit<7, "dst">>;
def : Written<"incsspq $dst", [0xf3, 0x0f, 0xae], (ops GR64:$dst), Digit<5, "dst">, 64>;
def : Written<"rdsspq $dst", [0xf3, 0x0f, 0x1e], (ops GR64:$dst), Digit<1, "dst">, 64>;
def : Written<"incsspq $dst", [0xf3, 0x0f, 0xae], (ops GR64:$dst), Digit<5, "dst">, 64>;
foreach s = longSizes in
  foreach n = 0...3 in
    def : WrittenSized<s, Pick<n, ["rdfsbase", "rdgsbase", "wrfsbase", "wrgsbase"]>.it, "$dst", (ops s.r:$dst), [0xf3, 0x0f, 0xae], Digit<n, "dst">>;

//===--- General registers ---===//

def : Written<"rex.w jmpq *$target", [0xff], (ops GR64:$target), Digit<4, "target">, 64>;
def : Written<"pushq $src", [0x68], (ops Signed32:$src)> { let ifByteImmediate = 0x6a; }
def : Written<"pushq $src", [0xff], (ops Quad.m:$src), Digit<6, "src">>;
def : Written<"popq $dst", [0x8f], (ops Quad.m:$dst), Digit<0, "dst">>;
def : WrittenSized<Quad, "mov", "$src, $dst", (ops GR64:$dst, Immediate<i64, 64, true>:$src), [0xb8], PlusRegister<"dst">>;
def : WrittenSized<Word, "lea", "$src, $dst", (ops GR16:$dst, Address<AnyAddress>:$src), [0x8d], RM>;
foreach n = 0...3 in
  def : WrittenSized<Byte, Pick<n, ["mul", "imul", "div", "idiv"]>.it, "$src", (ops Byte.rm:$src), [0xf6], Digit<!add(n, 4), "src">>;

foreach s = allSizes in {
  defvar toMemory = (ops s.rm:$dst, s.r:$src);
  defvar fromMemory = (ops s.r:$dst, s.m:$src);
  def : WrittenSized<s, "xchg", "$src, $dst", (ops s.r:$dst, s.rm:$src), [!add(0x86, s.w)], RM>;
  def : WrittenSized<s, "test", "$src, $dst", fromMemory, [!add(0x84, s.w)], RM>;
  def : WrittenSized<s, "xadd", "$src, $dst", toMemory, [0x0f, !add(0xc0, s.w)], MR>;
  def : WrittenSized<s, "cmpxchg", "$src, $dst", toMemory, [0x0f, !add(0xb0, s.w)], MR>;

  foreach digit = [0, 1, 2, 3, 4, 5, 7] in {
    defvar name = ["rol", "ror", "rcl", "rcr", "shl", "shr", "", "sar"][digit];
    def : WrittenSized<s, name, "$dst", (ops s.rm:$dst), [!add(0xd0, s.w)], Digit<digit, "dst">>;
    let ifOne = !add(0xd0, s.w) in
    def : WrittenSized<s, name, "$count, $dst", (ops s.rm:$dst, Count8:$count), [!add(0xc0, s.w)], Digit<digit, "dst">>;
    if !eq(!substr(name, 0, 2), "rc") then
      def : WrittenSized<s, name, "%cl, $dst", (ops s.rm:$dst), [!add(0xd2, s.w)], Digit<digit, "dst">>;
  }

  // The operands of a string instruction are implied, but may be written.
  defvar accumulator = RAX.names[s.r.nameIndex];
  foreach n = [0, 1, 3, 4, 5] in
    foreach written = ["", Pick<n, ["(%rsi), (%rdi)", "(%rdi), (%rsi)", "", accumulator # ", (%rdi)", "(%rsi), " # accumulator,
                            "(%rdi), " # accumulator]>.it] in
      def : WrittenSized<s, Pick<n, ["movs", "cmps", "", "stos", "lods", "scas"]>.it, written, (ops), [!add(0xa4, !mul(n, 2), s.w)], Implied>;
  if !ne(s, Quad) then {
    def : WrittenSized<s, "in", "$port, " # accumulator, (ops Count8:$port), [!add(0xe4, s.w)], Implied>;
    def : WrittenSized<s, "out", accumulator # ", $port", (ops Count8:$port), [!add(0xe6, s.w)], Implied>;
    def : WrittenSized<s, "in", "%dx, " # accumulator, (ops), [!add(0xec, s.w)], Implied>;
    def : WrittenSized<s, "out", accumulator # ", %dx", (ops), [!add(0xee, s.w)], Implied>;
  }
}

foreach s = wordSizes in {
  defvar toMemory = (ops s.rm:$dst, s.r:$src);
  def : Written<!cond(!eq(s, Word): "cbtw", !eq(s, Long): "cwtl", true: "cltq"), [0x98], bitCount = s.width>;
  def : WrittenSized<s, "nop", "$dst", (ops s.rm:$dst), [0x0f, 0x1f], Digit<0, "dst">>;
  def : WrittenSized<s, "ud1", "$src, $dst", (ops s.r:$dst, s.rm:$src), [0x0f, 0xb9], RM>;
  def : WrittenSized<s, "rdrand", "$dst", (ops s.r:$dst), [0x0f, 0xc7], Digit<6, "dst">>;
  def : WrittenSized<s, "rdseed", "$dst", (ops s.r:$dst), [0x0f, 0xc7], Digit<7, "dst">>;
  let ifByteImmediate = 0x6b in
  def : WrittenSized<s, "imul", "$factor, $dst", (ops s.r:$dst, s.imm:$factor), [0x69], Self>;
  foreach n = 0...3 in {
    defvar name = ["bt", "bts", "btr", "btc"][n];
    def : WrittenSized<s, name, "$src, $dst", toMemory, [0x0f, !add(0xa3, !mul(n, 8))], MR>;
    def : WrittenSized<s, name, "$src, $dst", (ops s.rm:$dst, Count8:$src), [0x0f, 0xba], Digit<!add(n, 4), "dst">>;
  }
  foreach n = 0...1 in {
    defvar name = ["shld", "shrd"][n];
    def : WrittenSized<s, name, "$count, $src, $dst", !con(toMemory, (ops Count8:$count)), [0x0f, !add(0xa4, !mul(n, 8))], MR>;
    foreach count = ["", "%cl, "] in
      def : WrittenSized<s, name, count # "$src, $dst", toMemory, [0x0f, !add(0xa5, !mul(n, 8))], MR>;
  }
}

//===--- The x87 unit ---===//

defm : Run<[0xd9], 0xe4, ["ftst", "fxam", "", "", "", "fldl2t", "fldl2e", "fldpi", "fldlg2", "fldln2", "", "", "f2xm1", "fyl2x",
                          "fptan", "fpatan", "fxtract", "fprem1", "fdecstp", "fincstp", "fprem", "fyl2xp1", "", "fsincos",
                          "frndint", "fscale", "fsin", "fcos"]>;
def : Verbatim<"fcompp", [0xde, 0xd9]>;
def : Verbatim<"fucompp", [0xda, 0xe9]>;

// Without the N in its name, each of these starts with an FWAIT.
foreach stem = ["fn", "f"] in {
  defvar wait = !if(!eq(stem, "f"), [0x9b], []<int>);
  defm : Run<wait # [0xdb], 0xe2, [stem # "clex", stem # "init"]>;
  foreach written = ["", " %ax"] in
    def : Verbatim<stem # "stsw" # written, wait # [0xdf, 0xe0]>;
}
def : OnAddress<"fldenv", [0xd9], 4>;
def : OnAddress<"fnstenv", [0xd9], 6>;
def : OnAddress<"frstor", [0xdd], 4>;
def : OnAddress<"fnsave", [0xdd], 6>;
def : OnAddress<"fnstsw", [0xdd], 7>;
def : OnAddress<"fstenv", [0x9b, 0xd9], 6>;
def : OnAddress<"fstcw", [0x9b, 0xd9], 7>;
def : OnAddress<"fstsw", [0x9b, 0xdd], 7>;
def : OnAddress<"fsts", [0xd9], 2>;
def : OnAddress<"fstl", [0xdd], 2>;
def : OnAddress<"fists", [0xdf], 2>;
def : OnAddress<"fistl", [0xdb], 2>;
def : OnAddress<"fisttps", [0xdf], 1>;
def : OnAddress<"fisttpl", [0xdb], 1>;
def : OnAddress<"fisttpll", [0xdd], 1>;

// One instruction for each entry of the stack, whose name replaces the @ in the syntax. With no operands, ST(1) is
// meant.
multiclass OnStack<string mnemonic, list<string> operandSyntaxes, int opcode, int digit> {
  foreach written = operandSyntaxes in
    foreach entry = !if(!empty(written), [1], !range(8)) in
      def : Verbatim<mnemonic # " " # !subst("@", !if(entry, "%st(" # entry # ")", "%st"), written), [opcode, !add(0xc0, !mul(digit, 8), entry)]>;
}
foreach digit = 0...7 in {
  defvar name = ["add", "mul", "com", "comp", "sub", "subr", "div", "divr"][digit];
  foreach n = 0...3 in
    def : OnAddress<Pick<n, ["f", "fi", "f", "fi"]>.it # name # Pick<n, ["s", "l", "l", "s"]>.it, [!add(0xd8, !mul(n, 2))], digit>;
  if !eq(!substr(name, 0, 3), "com") then {
    defm : OnStack<"f" # name, ["", "@"], 0xd8, digit>;
  } else {
    defm : OnStack<"f" # name, ["@", "@, %st"], 0xd8, digit>;
    defm : OnStack<"f" # name, ["%st, @"], 0xdc, digit>;
    defm : OnStack<"f" # name # "p", ["", "%st, @"], 0xde, digit>;
  }
}
defm : OnStack<"fld", ["@"], 0xd9, 0>;
defm : OnStack<"fxch", ["", "@"], 0xd9, 1>;
defm : OnStack<"ffree", ["@"], 0xdd, 0>;
foreach n = 0...3 in {
  defvar plain = ["fst", "fstp", "fucom", "fucomp"][n];
  defvar withFlags = ["fucomi", "fcomi", "fucomip", "fcomip"][n];
  defm : OnStack<plain, ["@"], 0xdd, !add(n, 2)>;
  defm : OnStack<withFlags, ["", "@, %st"], !if(!lt(n, 2), 0xdb, 0xdf), !add(5, !and(n, 1))>;
}
