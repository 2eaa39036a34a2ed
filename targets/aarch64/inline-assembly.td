// Inline assembly: constraints, modifiers, and the instructions and spellings that the compiler does not use.

def : AssemblySyntax {
  let labelExit = "mov $result, #$number\n\tb $label";
  let probeLoop = !interleave(["movz x16, #($0 >> 16), lsl #16", "movk x16, #($0 & 0xffff)", "sub x16, sp, x16",
                               ".Lprobe${:uid}: sub sp, sp, #1, lsl #12", "str xzr, [sp]", "cmp sp, x16",
                               "b.ne .Lprobe${:uid}"], "\n\t");
  let bareAddress = "[$base]";
  let numberedRegister = "s$0_$1_c$2_c$3_$4";
}

//===--- Constraints and modifiers ---===//

// Without a modifier, a register goes by its x or its v name, whatever it holds.
def : Constraint<"r", General>;
def : Constraint<"w", Simd> { let nameWidths = [0, 0, 0, 0, 0, 128]; }
def : Constraint<"x", Simd, Numbered<"V", !range(16)>.registers>;
def : Constraint<"y", Simd, Numbered<"V", !range(8)>.registers>;
foreach name = ["eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"] in
  def : Constraint<"{@cc" # name # "}", General> { let epilogue = "cset $result, " # name; }
foreach isHigh = [false, true] in
  def : ImmediateConstraint<"I", TwelveBits<Doubleword, isHigh>>;
def : NumberConstraint<"J", -4095, 0>;
foreach s = sizes in {
  foreach letter = !if(s.sf, ["L", "N"], ["K", "M"]) in
    def : ImmediateConstraint<letter, Bitmask<s.type>>;
  foreach part = !range(!div(s.width, 16)) in
    foreach amidOnes = [false, true] in
      def : ImmediateConstraint<!if(s.sf, "N", "M"), Halfword<s, part, amidOnes, false>>;
}
foreach letter = ["Z", "z"] in
  def : NumberConstraint<letter, 0, 0>;
def : NameOrZeroModifier<"x", 0>;
def : NameOrZeroModifier<"w", 1>;
foreach n = 0...4 in
  def : NameModifier<!substr("bhsdq", n, 1), n>;

foreach pair = [["fp", "x29"], ["lr", "x30"], ["ip0", "x16"], ["ip1", "x17"]] in
  def : RegisterSpelling<pair[0], pair[1]>;
def : ConditionSpelling<"cs", IfHS>;
def : ConditionSpelling<"cc", IfLO>;

//===--- Instructions that only assembly uses ---===//

class Written<int opcode, string assembly, dag operandList> : A64<opcode, operandList, assembly, []> {
  bits<21> imm;
  bits<4> op0;
  bits<4> op1;
  bits<4> op2;
  let isAssemblyOnly = true;
}
class Literal<int width, int unit, int itsRelocation> : Label<Signed<i64, width, unit>> { let relocation = itsRelocation; }
class Small<int width> : Unsigned<i32, width>;

def : Written<0x10000000, "adr $d, $imm", (ops X:$d, Literal<21, 1, 274>:$imm)> {
  let encoding{30-29, 23-0} = {imm{1-0}, imm{20-2}, d};
}
defvar literalHolders = [W, X, SimdScalar<f32>, SimdScalar<f64>, SimdScalar<v16i8>];
foreach n = 0...4 in
  def : Written<!if(!lt(n, 2), !or(0x18000000, !shl(n, 30)), !or(0x1c000000, !shl(!sub(n, 2), 30))), "ldr $t, $imm",
                (ops literalHolders[n]:$t, Literal<19, 4, 273>:$imm)> {
    let encoding{23-0} = {imm{18-0}, t};
  }
class WithLowPart<int opcode, string assembly, list<Reference> parts>
    : Written<opcode, assembly, (ops X:$d, X:$n, SymbolOnly<parts>:$imm)> {
  let encoding{9-0} = {n, d};
}
def : WithLowPart<0x91000000, "add $d, $n, $imm", [InPage, ThreadLow]>;
def : WithLowPart<0x91400000, "add $d, $n, $imm, lsl #12", [ThreadHigh]>;
def : WithLowPart<0xf9400000, "ldr $d, [$n, $imm]", [InOffsetPage]>;
def : Written<0xd65f0000, "ret $n", (ops X:$n)> { let encoding{9-5} = n; }
class Raising<int opcode, string name> : Written<opcode, name # " #$imm", (ops Small<16>:$imm)> { let encoding{20-5} = imm{15-0}; }
def : Raising<0xd4000001, "svc">;
def : Raising<0xd4000002, "hvc">;
def : Raising<0xd4000003, "smc">;
def : Raising<0xd4400000, "hlt">;
def : Written<0xd5080000, "sys #$op1, c$n, c$m, #$op2, $t", (ops Small<3>:$op1, Small<4>:$n, Small<4>:$m, Small<3>:$op2, X:$t)> {
  let encoding{18-0} = {op1{2-0}, n{3-0}, m{3-0}, op2{2-0}, t};
}
class SystemMove<bit reads, string register, dag fields>
    : Written<!or(0xd5000000, !shl(reads, 21)), !if(reads, "mrs $t, " # register, "msr " # register # ", $t"),
              !con((ops X:$t), fields)>;
foreach reads = [false, true] in {
  def : SystemMove<reads, "$imm", (ops Small<16>:$imm)> { let encoding{20-0} = {imm{15-0}, t}; }
  def : SystemMove<reads, "s${op0}_${op1}_c${n}_c${m}_${op2}",
                   (ops Small<2>:$op0, Small<3>:$op1, Small<4>:$n, Small<4>:$m, Small<3>:$op2)> {
    let encoding{20-0} = {op0{1-0}, op1{2-0}, n{3-0}, m{3-0}, op2{2-0}, t};
  }
}
// Exclusive loads and stores, of one register or of a pair. A store's $m gets its status.
class Exclusive<AtomicWidth w, bit isPair, bit orders, bit loads>
    : Written<0x08000000, !if(loads, !if(orders, "lda", "ld"), !if(orders, "stl", "st")) # !if(isPair, "xp", "xr" # w.letter) #
                              !if(loads, " $t", " $m, $t") # !if(isPair, ", $a", "") # ", $address",
              !con((ops w.r:$t, Address<BaseOnly>:$address), !if(isPair, (ops w.r:$a), (ops)), !if(loads, (ops), (ops W:$m)))> {
  let encoding{31-30} = w.size;
  let encoding{22-21, 15, 9-0} = {loads, isPair, orders, address_base, t};
  let encoding{20-16} = !if(loads, 0b11111, m);
  let encoding{14-10} = !if(isPair, a, 0b11111);
}
foreach w = atomicWidths in
  foreach n = !range(!if(w.isNarrow, 4, 8)) in
    def : Exclusive<w, !srl(n, 2), !and(!srl(n, 1), 1), !and(n, 1)>;
// The updates of the large system extension, with no result.
defvar updateNames = ["stadd", "stclr", "steor", "stset", "stsmax", "stsmin", "stumax", "stumin"];
foreach w = atomicWidths in
  foreach n = 0...15 in
    def : Written<!or(0x3820001f, !shl(w.size, 30), !shl(!srl(n, 3), 22), !shl(!and(n, 7), 12)),
                  updateNames[!and(n, 7)] # !if(!ge(n, 8), "l", "") # w.letter # " $m, $address",
                  (ops w.r:$m, Address<BaseOnly>:$address)> {
      let encoding{20-16, 9-5} = {m, address_base};
    }
def : Written<0xf8800000, "prfum $t, $address", (ops PrefetchKind:$t, Address<Unscaled>:$address)> {
  bits<9> address_displacement;
  let encoding{20-12, 9-0} = {address_displacement, address_base, t};
}
def : Written<0xf8a06800, "prfm $t, [$n, $m]", (ops PrefetchKind:$t, Doubleword.sp:$n, X:$m)> { let encoding{20-16, 9-0} = {m, n, t}; }
foreach s = sizes in {
  foreach n = [0, 2, 3] in
    def : Written<!or(!shl(s.sf, 31), !shl(n, 29), 0x12800000), !cond(!eq(n, 0) : "movn", !eq(n, 2) : "movz", true : "movk") #
                      " $d, #$imm, lsl #$op0",
                  (ops s.r:$d, Small<16>:$imm, Unsigned<i32, !add(s.sf, 1), 16>:$op0)> {
      let encoding{22-0} = {!if(s.sf, op0{1}, 0), op0{0}, imm{15-0}, d};
    }
  // These select between a register and its changed self, on the opposite condition.
  foreach kind = 1...3 in
    def : Written<!or(!shl(s.sf, 31), 0x1a800000, !shl(!and(kind, 1), 10), !shl(!srl(kind, 1), 30)),
                  !cond(!eq(kind, 1) : "cinc", !eq(kind, 2) : "cinv", true : "cneg") # " $d, $n, $cond",
                  (ops s.r:$d, s.r:$n, ConditionOperand:$cond)> {
      bits<4> cond_inverse;
      let encoding{20-12, 9-0} = {n, cond_inverse, n, d};
    }
}

//===--- Aliases ---===//

foreach name = ["ldr", "ldrb", "ldrh", "ldrsb", "ldrsh", "ldrsw", "str", "strb", "strh"] in
  def : Spelling<name, !substr(name, 0, 2) # "u" # !substr(name, 2)>;
foreach name = ["eq", "ne", "hs", "cs", "lo", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"] in
  def : Spelling<"b" # name, "b." # name>;
def : Spelling<"prfm", "prfum">;
foreach name = ["lsl", "lsr", "asr", "ror"] in
  def : Spelling<name # "v", name>;

class Means<string syntax, string line> : AssemblyMacro<syntax, [line]>;
class MeansIf<string syntax, string test, string line> : AssemblyMacro<syntax, [".if " # test, line, ".else", ".err", ".endif"]>;
foreach pair = [
    ["yield", "hint #1"], ["wfe", "hint #2"], ["wfi", "hint #3"], ["sev", "hint #4"], ["sevl", "hint #5"], ["csdb", "hint #20"],
    ["bti", "hint #32"], ["bti jc", "hint #38"], ["isb", "isb #15"], ["isb sy", "isb #15"], ["udf $n", ".inst $n"],
    ["dmb $n", "msr s0_3_c3_c${n}_5, xzr"], ["dsb $n", "msr s0_3_c3_c${n}_4, xzr"], ["sb", "msr s0_3_c3_c0_7, xzr"],
    ["dc zva, $t", "sys #3, c7, c4, #1, $t"], ["ic ivau, $t", "sys #3, c7, c5, #1, $t"], ["dc cvac, $t", "sys #3, c7, c10, #1, $t"],
    ["dc cvau, $t", "sys #3, c7, c11, #1, $t"], ["dc cvap, $t", "sys #3, c7, c12, #1, $t"],
    ["dc civac, $t", "sys #3, c7, c14, #1, $t"], ["msr daifset, #$n", "msr s0_3_c4_c${n}_6, xzr"],
    ["msr daifclr, #$n", "msr s0_3_c4_c${n}_7, xzr"],
    ["uxtw x$d, w$n", "ubfm x$d, x$n, #0, #31"], ["bic $d, $n, $m", "and $d, $n, ~($m)"], ["rev64 x$d, $n", "rev x$d, $n"],
    ["mov $d, $n", "add $d, $n, #0"], [".cfi_negate_ra_state", ".cfi_escape 0x2d"],
    [".arch $name", ""], [".arch_extension $name", ""], [".cpu $name", ""], [".ltorg", ""], [".pool", ""]] in
  def : Means<pair[0], pair[1]>;
foreach name = ["movz", "movn", "movk"] in
  def : Means<name # " $d, $n", name # " $d, $n, lsl #0">;
foreach pair = [["ubfx", "ubfm"], ["sbfx", "sbfm"], ["bfxil", "bfm"]] in
  def : MeansIf<pair[0] # " $d, $n, $low, $width", "($width) > 0",
                pair[1] # " $d, $n, $low, ($low) + ($width) - 1">;

// A sum takes a shifted immediate, the opposite of a negative one, and the stack pointer beside a register.
foreach pair = [["add $d,", "sub $d,"], ["adds $d,", "subs $d,"], ["cmn", "cmp"]] in
  foreach n = [0, 1] in {
    defvar syntax = pair[n] # " $n, $m";
    def : MeansIf<syntax, "($m) > 0 && (($m) & 0xfff) == 0", pair[n] # " $n, ($m) >> 12, lsl #12">;
    def : MeansIf<syntax, "($m) < 0", pair[!sub(1, n)] # " $n, -($m)">;
    def : Means<syntax, syntax # ", uxtx">;
  }

foreach s = sizes in {
  defvar r = !if(s.sf, "x", "w");
  defvar to = r # "$d";
  defvar zero = r # "zr";
  foreach pair = [["negs", "subs"], ["ngc", "sbc"], ["ngcs", "sbcs"]] in
    def : Means<pair[0] # " " # to # ", $m", pair[1] # " " # to # ", " # zero # ", $m">;
  foreach pair = [["ubfiz", "ubfm"], ["sbfiz", "sbfm"], ["bfi", "bfm"]] in
    def : MeansIf<pair[0] # " " # to # ", $n, $low, $width", "($low) >= 0 && ($low) + ($width) <= " # s.width,
                  pair[1] # " " # to # ", $n, -($low) & " # s.top # ", ($width) - 1">;
  // `mov` of a constant is the first of movz, movn and orr that makes it.
  defvar fits = !if(s.sf, "", "($n) >= -0x80000000 && ($n) <= 0xffffffff && ");
  foreach inverts = [0, 1] in
    foreach shift = !range(0, s.width, 16) in {
      defvar number = "(" # !if(inverts, "~", "") # "($n) & " # !if(s.sf, "-1", "0xffffffff") # ")";
      def : MeansIf<"mov " # to # ", $n", fits # "(" # number # " & ~(0xffff << " # shift # ")) == 0",
                    !if(inverts, "movn ", "movz ") # to # ", " # number # " >> " # shift # ", lsl #" # shift>;
    }
  def : MeansIf<"mov " # to # ", $n", "($n) != 0", "orr " # to # ", " # zero # ", $n">;
  // The value lies in line, where a branch skips it.
  def : AssemblyMacro<"ldr " # to # ", =$value", ["ldr " # to # ", $label", "b ${label}e",
                                                   "$label: ." # !div(s.width, 8) # "byte $value", "${label}e:"]>;
}
