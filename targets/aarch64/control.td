// Jumps, calls, and the addresses of symbols.

def FarField : Signed<i64, 26, 4> { let references = [Callee]; }
class Direct<int opcode, string mnemonic, dag statement> : A64<opcode, (ops Label<FarField>:$target), mnemonic # " $target", [statement]> {
  bits<26> target;
  let encoding{25-0} = target;
}
def B : Direct<0x14000000, "b", (jump $target)>;
def BL : Direct<0x94000000, "bl", (call $target)>;

class Indirect<int opcode, string mnemonic, dag statement> : A64<opcode, (ops X:$n), mnemonic # " $n", [statement]> {
  let encoding{9-5} = n;
}
def BR : Indirect<0xd61f0000, "br", (jump $n)>;
def BLR : Indirect<0xd63f0000, "blr", (call $n)>;
def RET : A64<0xd65f03c0, (ops), "ret", [(ret)]>;

// The two halves of a split reference. The first puts the page in d.
def ADRP : A64<0x90000000, (ops X:$d, SymbolOnly<[Page, GotPage]>:$symbol), "adrp $d, $symbol", [(set $d, $symbol)]> {
  let encoding{4-0} = d;
  let isAssemblyOnly = true;
}
def ADD_LOW : A64<0x91000000, (ops RegisterAmong<ordinary, X>:$d, SymbolOnly<[Nearby]>:$symbol), "add $d, $d, $symbol", [(set $d, $symbol)]> {
  let encoding{9-0} = {d, d};
  let cost = 28;
  let mayOverlap = true;
}
