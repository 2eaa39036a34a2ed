// Relocations, and how the address of each class of symbol is computed. The names are those after R_AARCH64_.

// A load or store of 2^n bytes has the relocationVariant n + 1. A jump to a function has any variant.
def Callee : Reference<"$symbol", 283> { // CALL26 and JUMP26
  let isRelative = true;
  let takesOffset = false;
  let relocationVariants = !listsplat(282, 5);
}
def Page : Reference<"$symbol", 275> { let isRelative = true; } // ADR_PREL_PG_HI21
def InPage : Reference<":lo12:$symbol", 277> { let relocationVariants = [278, 284, 285, 286, 299]; } // ADD_ and LDSTn_ABS_LO12_NC
def ThreadHigh : Reference<":tprel_hi12:$symbol", 549>; // TLSLE_ADD_TPREL_HI12
def ThreadBase : Reference<"$symbol", 0> { let laterRelocations = [4, 549]; } // ThreadHigh, after the thread pointer is read
def ThreadLow : Reference<":tprel_lo12_nc:$symbol", 551> { let relocationVariants = [553, 555, 557, 559, 571]; }
let takesOffset = false in {
  def GotPage : Reference<":got:$symbol", 311> { let isRelative = true; }         // ADR_GOT_PAGE
  def InGotPage : Reference<":got_lo12:$symbol", 312>;                            // LD64_GOT_LO12_NC
  def OffsetPage : Reference<":gottprel:$symbol", 541> { let isRelative = true; } // TLSIE_ADR_GOTTPREL_PAGE21
  def InOffsetPage : Reference<":gottprel_lo12:$symbol", 542>;                    // TLSIE_LD64_GOTTPREL_LO12_NC
  def Descriptor : Reference<"$symbol", 0>; // Its relocations are the call's, so that they come in order.
  // TLSDESC_ADR_PAGE21, TLSDESC_LD64_LO12, TLSDESC_ADD_LO12 and TLSDESC_CALL
  def DescriptorCall : Reference<"$symbol", 562> { let laterRelocations = [4, 563, 8, 564, 12, 569]; }
}

def Nearby : SplitReference<Page, InPage>;
def GotEntry : SplitReference<GotPage, InGotPage> { let value = (or $entry, 0); }
def ThreadVariable : SplitReference<ThreadBase, ThreadLow>;
def ThreadOffset : SplitReference<OffsetPage, InOffsetPage>;
// What an access of so many bytes can name. The GNU tools lack the thread-local relocation for 16.
class WholeAddresses<int bytes> {
  list<Reference> it = [Nearby] # !if(!lt(bytes, 16), [ThreadVariable], []<Reference>) # !if(!eq(bytes, 8), [GotEntry], []<Reference>);
}

def : SymbolAccess<AbsoluteSymbol, (Nearby $symbol)>;
def : SymbolAccess<LocalSymbol, (Nearby $symbol)>;
def : SymbolAccess<PreemptibleSymbol, (load i64, (GotEntry $symbol))>;
def : SymbolAccess<LocalExecSymbol, (ThreadVariable $symbol)>;
def : SymbolAccess<InitialExecSymbol, (add (threadpointer i64), (ThreadOffset $symbol))>;
