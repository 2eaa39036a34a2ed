// Relocations, and how the address of each class of symbol is computed.

// The low 12 bits. A store has them in other fields, and so another relocation.
class LowPart<string syntax, int relocation> : Reference<syntax, relocation> { let relocationVariants = [!add(relocation, 1)]; }
def Low : LowPart<"%lo($symbol)", 27>;                                       // R_RISCV_LO12_I and _S
def PcLow : LowPart<"%pcrel_lo($symbol)", 24> { let namesHighPart = true; }  // R_RISCV_PCREL_LO12_I and _S
def ThreadLow : LowPart<"%tprel_lo($symbol)", 30>;                           // R_RISCV_TPREL_LO12_I and _S
def ThreadHigh : Reference<"%tprel_hi($symbol)", 29>;                        // R_RISCV_TPREL_HI20
def ThreadSum : Reference<"%tprel_add($symbol)", 32>;                        // R_RISCV_TPREL_ADD

let isRelaxable = true in {
  def Callee : Reference<"$symbol", 19> { let isRelative = true; let takesOffset = false; } // R_RISCV_CALL_PLT
  def High : Reference<"%hi($symbol)", 26>;                                   // R_RISCV_HI20
  def PcHigh : Reference<"%pcrel_hi($symbol)", 23> { let isRelative = true; } // R_RISCV_PCREL_HI20
  def ThreadBase : Reference<"$symbol", 29> { let laterRelocations = [4, 32]; } // ThreadHigh, then ThreadSum
}
let isRelative = true, takesOffset = false in {
  def GotHigh : Reference<"%got_pcrel_hi($symbol)", 20>;             // R_RISCV_GOT_HI20
  def ThreadOffsetHigh : Reference<"%tls_ie_pcrel_hi($symbol)", 21>; // R_RISCV_TLS_GOT_HI20
  def VariableHigh : Reference<"%tls_gd_pcrel_hi($symbol)", 22>;     // R_RISCV_TLS_GD_HI20
}

def Absolute : SplitReference<High, Low>;
def Nearby : SplitReference<PcHigh, PcLow>;
def GotEntry : SplitReference<GotHigh, PcLow> { let value = (or $entry, 0); }
def ThreadVariable : SplitReference<ThreadBase, ThreadLow>;
def ThreadOffsetEntry : SplitReference<ThreadOffsetHigh, PcLow>;
def VariableEntry : SplitReference<VariableHigh, PcLow>;
defvar wholeAddresses = [Absolute, Nearby, GotEntry, ThreadVariable, ThreadOffsetEntry, VariableEntry];

def : SymbolAccess<AbsoluteSymbol, (Absolute $symbol)>;
def : SymbolAccess<LocalSymbol, (Nearby $symbol)>;
def : SymbolAccess<PreemptibleSymbol, (load xlen, (GotEntry $symbol))>;
def : SymbolAccess<LocalExecSymbol, (ThreadVariable $symbol)>;
def : SymbolAccess<InitialExecSymbol, (add (load xlen, (ThreadOffsetEntry $symbol)), (threadpointer xlen))>;
def : SymbolAccess<DynamicSymbol, (VariableEntry $symbol)>;
