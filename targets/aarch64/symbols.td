// Relocations, and how the address of each class of symbol is computed.

def Callee : Reference<"$symbol", 283> { let isRelative = true; let takesOffset = false; } // R_AARCH64_CALL26
def Page : Reference<"$symbol", 275> { let isRelative = true; }                            // R_AARCH64_ADR_PREL_PG_HI21
def InPage : Reference<":lo12:$symbol", 277>;                                              // R_AARCH64_ADD_ABS_LO12_NC
def GotPage : Reference<":got:$symbol", 311> { let isRelative = true; let takesOffset = false; } // R_AARCH64_ADR_GOT_PAGE
def InGotPage : Reference<":got_lo12:$symbol", 312>;                                       // R_AARCH64_LD64_GOT_LO12_NC

def Nearby : SplitReference<Page, InPage>;
def GotEntry : SplitReference<GotPage, InGotPage> { let value = (or $entry, 0); }

def : SymbolAccess<AbsoluteSymbol, (Nearby $symbol)>;
def : SymbolAccess<LocalSymbol, (Nearby $symbol)>;
def : SymbolAccess<PreemptibleSymbol, (load i64, (GotEntry $symbol))>;
