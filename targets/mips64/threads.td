// Atomic instructions and thread-local storage.

def SYNC : Mips<SPECIAL, (ops), "sync", [(fence)]> { let encoding{5-0} = 0x0f; }

// A loop from a load-linked to a store-conditional. It is described as one instruction, since a spill inside it could
// make the store fail for ever. The lines in `middle` compute the value to store, in $new.
class Linked<Size s, dag inputs, list<string> middle, list<dag> statements>
    : Sequence<!con((ops s.r:$old, s.r:$new, Memory<AddressMode<Signed<i64, 9>>, s.type, !div(s.width, 8)>:$address), inputs),
               [!if(s.isDouble, "lld", "ll") # " $old, $address"] # middle #
                   [!if(s.isDouble, "scd", "sc") # " $new, $address", "beqzc $new, .-" # !mul(4, !add(!size(middle), 2))],
               [(set $old, $address), (set $new, (undefined)), (atomic)] # statements> {
  bits<5> old;
  bits<5> new;
  bits<5> value;
  bits<5> address_base;
  bits<9> address_displacement;
  bits<32> loadLinked = {0b011111, address_base, old, address_displacement, 0b011011, s.isDouble};
  bits<21> back = !sub(-3, !size(middle));
  bits<64> storeOrRepeat = {0b110110, new, back, 0b011111, address_base, new, address_displacement, 0b010011, s.isDouble};
  let earlyOutputs = ["old", "new"];
  let hasForbiddenSlot = true;
}

class Update<Size s, string mnemonic, Operation op, bits<6> function>
    : Linked<s, (ops s.r:$value), [mnemonic # " $new, $old, $value"], [(set $address, (op $address, $value))]> {
  bits<128> encoding = {storeOrRepeat, 0b000000, old, value, new, 0b00000, function, loadLinked};
}

foreach s = sizes in {
  def ATOMIC_ADD#s.width : Update<s, !tolower(s.prefix) # "addu", add, !if(s.isDouble, 0x2d, 0x21)>;
  def ATOMIC_AND#s.width : Update<s, "and", and, 0x24>;
  def ATOMIC_OR#s.width : Update<s, "or", or, 0x25>;
  def ATOMIC_XOR#s.width : Update<s, "xor", xor, 0x26>;
  def SWAP#s.width : Linked<s, (ops s.r:$value), ["move $new, $value"], [(set $address, $value)]> {
    bits<128> encoding = {storeOrRepeat, 0b000000, value, 0b00000, new, 0b00000100101, loadLinked};
  }
  // The copy is in the delay slot of the branch that leaves the loop.
  def COMPARE_AND_SWAP#s.width
      : Linked<s, (ops s.r:$value, s.r:$expected), ["bne $old, $expected, .+16", "move $new, $value"],
               [(set $address, (select (eq $address, $expected), $value, $address))]> {
    bits<5> expected;
    bits<160> encoding = {storeOrRepeat, 0b000000, value, 0b00000, new, 0b00000100101,
                          0b000101, old, expected, 0b0000000000000011, loadLinked};
  }
}

//===--- Thread-local storage ---===//

def RDHWR : ToRt<SPECIAL3, (ops GPR64:$rt), "rdhwr $rt, $$29", (threadpointer i64)> {
  let encoding{15-11} = 29;
  let encoding{5-0} = 0x3b;
}
let registerRule = NonzeroRegisters in
def DAUI_SYMBOL : WithImmediate<"daui", GPR64, SymbolOnly<ThreadOffsetHigh>, (add $rs, $immediate), 0x1d> {
  let mayOverlap = true;
}

def : SymbolAccess<LocalExecSymbol, (add (add (threadpointer i64), (ThreadOffsetHigh $symbol)), (ThreadOffsetLow $symbol))>;
def : SymbolAccess<InitialExecSymbol,
                   (add (threadpointer i64), (load i64, (add (GlobalPointer $symbol), (ThreadOffsetEntry $symbol))))>;
def : SymbolAccess<DynamicSymbol, (add (GlobalPointer $symbol), (VariableEntry $symbol))>;
