// Relocations, and the ways to reach a symbol.

// A way to name a symbol in an instruction: its assembly syntax, such as "$symbol@GOTPCREL", and its ELF relocation.
class Reference<string referenceSyntax, int relocationType> {
  string syntax = referenceSyntax;
  int relocation = relocationType;
  // What the linker computes, if that is not the symbol's address. Only the simulator needs it. The expression may use
  // $symbol; $entry, the address of the symbol's entry in the global offset table; and $table, that of the table.
  dag value = ?;
  // The relocation is a distance from the instruction.
  bit isRelative = false;
  // A constant may be added to the symbol.
  bit takesOffset = true;
  // More relocations for an instruction of several words, as pairs of a byte offset and a type. If there are any,
  // `relocation` may be 0, for none.
  list<int> laterRelocations = [];
  bit namesOwnPlace = false; // The relocations refer to the instruction's own address, not to the symbol.
  // The relocations that replace `relocation` in instructions whose relocationVariant is 1, 2 and so on.
  list<int> relocationVariants = [];
  bit namesHighPart = false; // As a low part, it names the instruction that has the high part, not the symbol.
  bit isRelaxable = false;   // Under LinkerRelaxation, the linker may shorten or delete the instruction.
}

// A whole address that takes two instructions. An instruction that has this reference is emitted with `low` in its
// place, after another that puts `high` in a register. That register is the base of an address, or for an immediate the
// instruction's own output.
class SplitReference<Reference highPart, Reference lowPart> : Reference<"$symbol", 0> {
  Reference high = highPart;
  Reference low = lowPart;
  let isRelative = highPart.isRelative;
  let takesOffset = highPart.takesOffset;
}

// In functions with this feature, isRelaxable references get the relocation `mark` too. The linker then deletes bytes,
// so distances across them are relocated. `padding` marks no-ops, of which it keeps as many as an alignment needs.
class LinkerRelaxation<Feature needed, int markRelocation, int paddingRelocation> {
  Feature feature = needed;
  int mark = markRelocation;
  int padding = paddingRelocation;
}

class SymbolClass;
def AbsoluteSymbol : SymbolClass;    // At an address that is fixed when the program is linked.
def LocalSymbol : SymbolClass;       // At a fixed distance from the code.
def PreemptibleSymbol : SymbolClass; // Perhaps in another library.
// Thread-local variables. The access of a dynamic one computes the argument of __tls_get_addr. Where linkers expect an
// exact sequence, the access is instead one instruction that makes the whole call: (SomeCall (SomeReference $symbol)).
def LocalExecSymbol : SymbolClass;
def InitialExecSymbol : SymbolClass;
def DynamicSymbol : SymbolClass;
def LocalDynamicSymbol : SymbolClass; // Optional. The call gives the library's block of variables.
def BlockOffsetSymbol : SymbolClass;  // The variable's offset in that block.
// Optional. DynamicSymbol and LocalDynamicSymbol for code without lazy binding (-fno-plt).
def EagerDynamicSymbol : SymbolClass;
def EagerLocalDynamicSymbol : SymbolClass;
// Optional. One instruction that calls through the variable's TLS descriptor, and gives the variable's offset from the
// thread pointer. The call follows the Convention named "tlsdesc", if there is one.
def DynamicDescriptorSymbol : SymbolClass;

// How to compute the address of a symbol of some class, from generic operations and (SomeReference $symbol).
class SymbolAccess<SymbolClass kind, dag computation> {
  SymbolClass symbols = kind;
  dag address = computation;
}
