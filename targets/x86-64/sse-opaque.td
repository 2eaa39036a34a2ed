// The vector instructions whose meaning is not spelled out. These are estimates, which differ between processors; dot
// products, ciphers, hashes and string searches, which are too intricate; and instructions that act on caches or on the
// order of accesses.

defvar control = (ops Selector:$control);
defvar aesRounds = ["aesenc", "aesenclast", "aesdec", "aesdeclast"];

class OpaqueBinary<Scheme e, Shape s, string mnemonic, int opcode, Feature feature, list<string> llvm,
                   dag more = (ops), list<int> prefix = [0x66]>
    : Binary<e, s, mnemonic,
             !con((Function<mnemonic, In<e, s>.type> $a, $b),
                  !dag(Function<mnemonic, In<e, s>.type>, ?, !foreach(n, !range(!size(more)), !getdagname(more, n)))),
             opcode, feature, llvm, prefix, more = more> {
  let cycles = 5;
}

foreach e = schemes in {
  defvar v = e.prefix;
  defvar y = e.suffix;
  foreach s = !filter(s, FloatShapes<e>.it, !eq(s.lane, f32)) in
    foreach name = ["rcp", "rsqrt"] in
      let cycles = 4 in
      def v#!toupper(name)#s.name#y : FloatUnary<e, s, name # s.suffix, (Function<name, In<e, s>.type> $src),
                                                 !if(!eq(name, "rcp"), 0x53, 0x52), llvm = FloatNames<s, name>.it>;
  def v#DPPS#y : OpaqueBinary<e, PS, "dpps", 0x3a40, SSE41, ["sse41.dpps", "avx.dp.ps.256"], control>;
  def v#MPSADBW#y : OpaqueBinary<e, PB, "mpsadbw", 0x3a42, SSE41, IntegerNames<"mpsadbw", "sse41">.it, control>;
}

// Compares two strings, whose lengths are in EAX and EDX if they are explicit. It gives an index or a mask.
class CompareStrings<Scheme e, bit isExplicit, bit givesMask, string name, int opcode>
    : Simd<e, PB, name,
           !con(!if(givesMask, (ops FixedRegister<XMM0, PB.r>:$dst), (ops FixedRegister<RCX, GR32>:$dst)),
                !if(isExplicit, (ops PB.r:$a, Long.a:$aLength, Part<v16i8>.rm:$b, Long.d:$bLength),
                    (ops PB.r:$a, Part<v16i8>.rm:$b)), control),
           [], opcode, ModRM<"a", "b">, SSE42, ["sse42." # name # "128"], operandSyntax = "$control, $b, $a"> {
  defvar inputs = !if(isExplicit, (ops $a, $aLength, $b, $bLength, $control), (ops $a, $b, $control));
  let semantics = [(set $dst, !setdagop(inputs, Function<name, !if(givesMask, v16i8, i32)>)), (set PF, 0)] #
                  !foreach(flag, [CF, ZF, SF, OF], (set flag, !setdagop(inputs, Function<!cast<string>(flag), i1>)));
  let cycles = 12;
}

foreach e = narrowSchemes in {
  defvar v = e.prefix;
  def v#DPPD : OpaqueBinary<e, PD, "dppd", 0x3a41, SSE41, ["sse41.dppd"], control>;
  def v#PHMINPOSUW : Unary<e, PW, "phminposuw", (Function<"phminposuw", v8i16> $src), 0x3841, SSE41, ["sse41.phminposuw"]>;
  def v#PCLMULQDQ : OpaqueBinary<e, PQ, "pclmulqdq", 0x3a44, PCLMUL, ["pclmulqdq"], control>;
  foreach n = !range(aesRounds) in
    def v#!toupper(aesRounds[n]) : OpaqueBinary<e, PQ, aesRounds[n], !add(0x38dc, n), AES, [!strconcat("aesni.", aesRounds[n])]>;
  def v#AESIMC : Unary<e, PQ, "aesimc", (Function<"aesimc", v2i64> $src), 0x38db, AES, ["aesni.aesimc"]>;
  def v#AESKEYGENASSIST : Unary<e, PQ, "aeskeygenassist", (Function<"aeskeygenassist", v2i64> $src, $control), 0x3adf,
                                AES, ["aesni.aeskeygenassist"], more = control>;
  def v#PCMPESTRM : CompareStrings<e, true, true, "pcmpestrm", 0x3a60>;
  def v#PCMPESTRI : CompareStrings<e, true, false, "pcmpestri", 0x3a61>;
  def v#PCMPISTRM : CompareStrings<e, false, true, "pcmpistrm", 0x3a62>;
  def v#PCMPISTRI : CompareStrings<e, false, false, "pcmpistri", 0x3a63>;
}

foreach e = narrowSchemes in {
  foreach name = ["rcp", "rsqrt"] in
    def : IntoLowest<e, SS, "sse." # name # ".ss", (ops v4f32:$a), (Of<e, !toupper(name) # "SS">.it $a)>;
  foreach answer = [["a", "IfA"], ["c", "IfB"], ["o", "IfO"], ["s", "IfS"], ["z", "IfE"]] in {
    defvar tested = (SET !cast<Condition>(answer[1]));
    def : X86Intrinsic<"sse42.pcmpestri" # answer[0] # "128", (ops v16i8:$a, i32:$m, v16i8:$b, i32:$n, Selector:$control),
                       [(Of<e, "PCMPESTRI">.it $a, $m, $b, $n, $control), tested]>;
    def : X86Intrinsic<"sse42.pcmpistri" # answer[0] # "128", (ops v16i8:$a, v16i8:$b, Selector:$control),
                       [(Of<e, "PCMPISTRI">.it $a, $b, $control), tested]>;
  }
}

// These have no VEX encoding, so their legacy encoding is used even with AVX.
class Sha<string mnemonic, int opcode, dag more = (ops)> : OpaqueBinary<Legacy, PL, mnemonic, opcode, SHA, [mnemonic], more, []> {
  let features = [SHA];
}
def SHA1RNDS4 : Sha<"sha1rnds4", 0x3acc, control>;
def SHA1NEXTE : Sha<"sha1nexte", 0x38c8>;
def SHA1MSG1 : Sha<"sha1msg1", 0x38c9>;
def SHA1MSG2 : Sha<"sha1msg2", 0x38ca>;
def SHA256RNDS2 : Sha<"sha256rnds2", 0x38cb, (ops FixedRegister<XMM0, PL.r>:$words)>;
def SHA256MSG1 : Sha<"sha256msg1", 0x38cc>;
def SHA256MSG2 : Sha<"sha256msg2", 0x38cd>;

class Bare<string mnemonic, list<int> bytes, list<int> lastBytes, Feature feature>
    : X86<(ops), mnemonic, [(Named<mnemonic>)], bytes, Implied> {
  let trailer = lastBytes;
  let intrinsic = !if(!eq(feature, AVX), "", "llvm.x86." # feature.name # "." # mnemonic);
  let features = [feature];
}
def LFENCE : Bare<"lfence", [0x0f, 0xae], [0xe8], SSE2>;
def MFENCE : Bare<"mfence", [0x0f, 0xae], [0xf0], SSE2> { let semantics = [(fence)]; }
def SFENCE : Bare<"sfence", [0x0f, 0xae], [0xf8], SSE>;
def PAUSE : Bare<"pause", [0xf3, 0x90], [], SSE2>;

class OnMemory<string mnemonic, Operand memory, list<dag> statements, int opcode, int digit,
               Feature feature = SSE>
    : X86<(ops memory:$at), mnemonic # " $at", statements, [0x0f, opcode], Digit<digit, "at">> {
  let features = [feature];
}
class OnCacheLine<string mnemonic, int opcode, int digit, Feature feature = SSE>
    : OnMemory<mnemonic, Address<AnyAddress>, [(Named<mnemonic> $at)], opcode, digit, feature>;
def PREFETCHNTA : OnCacheLine<"prefetchnta", 0x18, 0>;
foreach level = 0...2 in
  def PREFETCHT#level : OnCacheLine<"prefetcht" # level, 0x18, !add(level, 1)>;
def CLFLUSH : OnCacheLine<"clflush", 0xae, 7, SSE2> { let intrinsic = "llvm.x86.sse2.clflush"; }

// Pleat inserts this wherever it is needed, as the Machine's cleanRegisters. So the two intrinsics can be no-ops.
def VZEROUPPER : Bare<"vzeroupper", [0x0f, 0x77], [], AVX> { let scheme = Vex128.number; }
foreach name = ["avx.vzeroupper", "avx.vzeroall"] in
  def : X86Intrinsic<name, (ops), [(NOP)]>;
