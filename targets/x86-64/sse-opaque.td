// The SSE instructions whose meaning is not spelled out: estimates, which differ from one processor to the
// next, and those that act on caches, on the order of accesses, or on MXCSR.

foreach s = [SS, PS] in {
  def Reciprocal#s.name : Opaque<s.type>;
  def ReciprocalRoot#s.name : Opaque<s.type>;
  def RCP#s.name : FloatOperation<"rcp", s, (!cast<Opaque>("Reciprocal" # s.name) $src), 0x53, 4>;
  def RSQRT#s.name : FloatOperation<"rsqrt", s, (!cast<Opaque>("ReciprocalRoot" # s.name) $src), 0x52, 4>;
}

// An effect that no other instruction has.
class Named<string mnemonic> : Opaque<?> {
  string name = mnemonic;
}

class Bare<string mnemonic, list<int> bytes, list<int> lastBytes, Feature feature>
    : X86<(ops), mnemonic, [(Named<mnemonic>)], bytes, Implied> {
  let trailer = lastBytes;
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
def CLFLUSH : OnCacheLine<"clflush", 0xae, 7, SSE2>;

def Mxcsr : Opaque<i32>;
def LDMXCSR : OnMemory<"ldmxcsr", Long.m, [(Named<"ldmxcsr"> $at)], 0xae, 2>;
def STMXCSR : OnMemory<"stmxcsr", Long.m, [(set $at, (Mxcsr)), (Named<"stmxcsr">)], 0xae, 3>;
