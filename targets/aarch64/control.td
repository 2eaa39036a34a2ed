// Jumps, calls, and the addresses of symbols.

def FarField : Signed<i64, 26, 4> { let references = [Callee]; }
class Direct<int opcode, string mnemonic, dag statement>
    : A64<opcode, (ops Label<FarField>:$target), mnemonic # " $target", [statement]> {
  bits<26> target;
  let encoding{25-0} = target;
}
def B : Direct<0x14000000, "b", (jump $target)> { let relocationVariant = 1; }
def BL : Direct<0x94000000, "bl", (call $target)>;

class Indirect<int opcode, string mnemonic, dag statement> : A64<opcode, (ops X:$n), mnemonic # " $n", [statement]> {
  let encoding{9-5} = n;
}
def BR : Indirect<0xd61f0000, "br", (jump $n)>;
def BLR : Indirect<0xd63f0000, "blr", (call $n)>;
def RET : A64<0xd65f03c0, (ops), "ret", [(ret)]>;

//===--- Addresses of symbols ---===//

// The first halves of split references, which put the high part in d.
let isAssemblyOnly = true in {
  def ADRP : A64<0x90000000, (ops X:$d, SymbolOnly<[Page, GotPage, OffsetPage]>:$symbol), "adrp $d, $symbol", [(set $d, $symbol)]> {
    let encoding{4-0} = d;
  }
  def : Sequence<(ops X:$d, SymbolOnly<[ThreadBase]>:$symbol), ["mrs $d, tpidr_el0", "add $d, $d, #:tprel_hi12:$symbol, lsl #12"],
                 [(set $d, $symbol)]> {
    bits<64> encoding = 0x91400000d53bd040;
    let encoding{41-32, 4-0} = {d, d, d};
  }
}
class LowHalf<int opcode, string assembly, list<Reference> wholes>
    : A64<opcode, (ops RegisterAmong<ordinary, X>:$d, SymbolOnly<wholes>:$symbol), assembly, [(set $d, $symbol)]> {
  let encoding{9-0} = {d, d};
  let cost = 28;
  let mayOverlap = true;
}
def ADD_LOW : LowHalf<0x91000000, "add $d, $d, $symbol", [Nearby, ThreadVariable]>;
// A linker may turn the two halves into movz and movk, so unlike those of an ordinary load they must share their register.
def LDR_LOW : LowHalf<0xf9400000, "ldr $d, [$d, $symbol]", [ThreadOffset]>;

def MRS_TPIDR : A64<0xd53bd040, (ops X:$t), "mrs $t, tpidr_el0", [(set $t, (threadpointer i64))]> { let encoding{4-0} = t; }

// Linkers rewrite this sequence, so its registers are fixed. The label is not encoded; it only carries the relocations.
def descriptor : Opaque<?>;
def CALL_DESCRIPTOR
    : Sequence<(ops Label<SymbolOnly<[DescriptorCall]>>:$target, SymbolOnly<[Descriptor]>:$symbol),
               ["adrp x0, :tlsdesc:$symbol", "ldr x1, [x0, :tlsdesc_lo12:$symbol]", "add x0, x0, :tlsdesc_lo12:$symbol",
                ".tlsdesccall $target", "blr x1"], [(call $target), (descriptor $symbol)], 4> {
  bits<128> encoding;
  let encoding{63-0} = 0xf940000190000000;
  let encoding{127-64} = 0xd63f002091000000;
}
def : SymbolAccess<DynamicDescriptorSymbol, (CALL_DESCRIPTOR (Descriptor $symbol))>;
def ThroughDescriptor : Convention<["tlsdesc"]> {
  let parameters = [Pass<[i64], [X0], 0>];
  let results = parameters;
  let preserved = !listremove(ordinary # Simd.registers, [X0, X1, X16, X30]);
  let stackSlotBytes = 8;
  let vaList = [];
}
