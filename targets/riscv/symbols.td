// Relocations, and how the address of each class of symbol is computed.

def Callee : Reference<"$symbol", 19> { let isRelative = true; } // R_RISCV_CALL_PLT
def Absolute : Reference<"$symbol", 26> { let laterRelocations = [4, 27]; } // R_RISCV_HI20, then LO12_I
def Nearby : Reference<"$symbol", 23> { let isRelative = true; } // R_RISCV_PCREL_HI20
def GotEntry : Reference<"$symbol", 20> {                        // R_RISCV_GOT_HI20
  let isRelative = true;
  let takesOffset = false;
}

def : SymbolAccess<AbsoluteSymbol, (Absolute $symbol)>;
def : SymbolAccess<LocalSymbol, (Nearby $symbol)>;
def : SymbolAccess<PreemptibleSymbol, (GotEntry $symbol)>;
