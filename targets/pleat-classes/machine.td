// The machine as a whole, and its object files.

// A section that every object file has, and that an assembler would add by itself.
class FixedSection<string sectionName, int sectionType, int sectionFlags, int alignedTo, list<int> contents> {
  string name = sectionName;
  int type = sectionType;
  int flags = sectionFlags;
  int alignment = alignedTo;
  list<int> bytes = contents;
  // The section replaces an earlier one of its name, if some function of the module has these features.
  list<Feature> neededFeatures = [];
}

// What a file says about its code, if every function has `features` and they do not all have one of `unless`.
class FeatureTrace<string traceKind, list<Feature> neededFeatures> {
  string kind = traceKind;
  list<Feature> features = neededFeatures;
  list<Feature> unless = [];
  int tag = 0;
  int number = 0;
  string text = "";
  string directive = ""; // Tells the assembler that one function has the features, although the file has not.
}
// Bits that are added to the Machine's elfFlags.
class FeatureElfFlags<int flags, list<Feature> features> : FeatureTrace<"Flags", features> { let number = flags; }
// A directive that opens the assembly of the file, or else of the function.
class FeatureDirective<string line, list<Feature> features> : FeatureTrace<"Directive", features> { let directive = line; }
// Entries of the AttributeSection. Texts with the same tag are joined.
class NumberAttribute<int itsTag, int value, list<Feature> features = []> : FeatureTrace<"Number", features> {
  let tag = itsTag;
  let number = value;
}
class TextAttribute<int itsTag, string value, list<Feature> features = []> : FeatureTrace<"Text", features> {
  let tag = itsTag;
  let text = value;
}

// The section of build attributes, which linkers merge. In assembly each is written "directive tag, value".
class AttributeSection<string sectionName, int sectionType, string vendorName, string assemblyDirective> {
  string name = sectionName;
  int type = sectionType;
  string vendor = vendorName;
  string directive = assemblyDirective;
}

// A second memory, made of rows of one vector each, which programs see as an address space. A lane reaches only its own
// column, through bankload and bankstore. Vectors are spilled there, on a stack that grows down from its end.
class Bank<string bankName, int addressSpaceNumber, Type rowType, int rowCount, Register pointerToStack> {
  string name = bankName;
  int addressSpace = addressSpaceNumber;
  Type row = rowType;
  int rows = rowCount;
  Register stackPointer = pointerToStack;
}

// For a machine whose relocations have no addend field. The addend of this relocation is stored in the relocated code
// or data, in these bytes, as a count of units.
class AddendField<int relocationType, int byteOffset, int byteCount, int unitBytes = 1> {
  int relocation = relocationType;
  int offset = byteOffset;
  int bytes = byteCount;
  int unit = unitBytes;
}

// Code in a description is lines of assembly, made of its own instructions. This turns plain bytes into such lines.
class BytesAsAssembly<list<int> contents> {
  list<string> lines = !foreach(each, contents, ".byte " # !and(each, 255));
}

// The target as a whole. A description has exactly one. docs/descriptions/machine.md explains the fields.
class Machine<string machineName> {
  string name = machineName;
  list<string> architectures = [machineName];
  list<string> sharedArchitectures = []; // The architectures that it serves only if -mcpu names one of its processors.
  // A feature whose name starts like one of these is refused, unless it is described or has an LlvmSetting.
  list<string> refusedFeatures = ["reserve-"];
  string dataLayout;
  Type pointer;
  Processor defaultProcessor = ?;
  list<Convention> conventions;
  bit allowsUnalignedAccess = false;
  list<Feature> alignedAccessFeatures = []; // Any of these features withdraws allowsUnalignedAccess.
  bit ordersAccesses = false;
  bit libraryConvertsHalves = true;
  bit longDoubleIsQuad = false;
  // The assembler takes distances in .cfi_personality and .cfi_lsda. If not, they name addresses.
  bit assemblesRelativeUnwinding = true;
  bit takesNarrowPointers = false;
  bit hasLibrary = true;
  string linuxCacheFlusher = ""; // On Linux, llvm.clear_cache calls this with flags of 0, in place of __clear_cache.
  Bank bank = ?;
  State laneMask = ?;

  Register stackPointer;
  Register framePointer;
  Register basePointer = ?;
  Register linkRegister = ?;
  bit allocatesLinkRegister = false;
  Register scratchRegister = ?;
  Register exceptionRegister = ?;
  Register exceptionSelectorRegister = ?;
  int stackGuardOffset = -1;
  Register zeroRegister = ?;
  int returnAddressDwarfNumber = 0;
  int stackAlignment;
  int redZoneBytes = 0;
  // With a linkRegister: where a function with a frame pointer keeps its caller's, as an offset from its own. The return
  // address lies just above.
  int frameRecordOffset = ?;
  int windowBytes = 0;
  int maxUnprobedBytes = 0; // With stack probes: the most that may lie below the lowest part of a frame that is touched.
  Instruction branchMark = ?;
  Instruction jumpMark = ?; // Takes its place everywhere but at a function's entry.
  Register tailCallRegister = ?; // If set, an indirect tail call goes through no other.
  Instruction untrackedCall = ?; // For nocf_check: these two go to an address that needs no branchMark.
  Instruction untrackedJump = ?;
  int protectionProperty = 0;
  list<string> protectionFlags = ["cf-protection-branch", "cf-protection-return"]; // The module flag for each of its bits.
  int signingToggleOpcode = 0; // The unwind instruction that follows those of a ReturnSigning, and its directive.
  string signingToggleDirective = "";
  // The trampoline is lines of assembly that pass the pointer `chain` as the static chain, and jump to the pointer
  // `function`. If its instructions are not described, give its bytes and the offsets of the two pointers instead.
  list<int> trampoline = [];
  int trampolineFunctionOffset = 0;
  int trampolineChainOffset = 0;
  list<string> trampolineAssembly = BytesAsAssembly<trampoline>.lines;
  bit flushesTrampolines = false; // A call of __clear_cache follows the writing of one.
  // Instructions that do nothing, one of each size. Without them, padding repeats the instruction that has no
  // operands and no semantics. With them, a function that is optimized for size is aligned only to the shortest.
  list<string> paddingAssembly = [];

  Instruction cleanRegisters = ?;
  int cleanBytes = 0;

  string hooks = "";
  string addressSyntax = ""; // By default "$displacement($base)", or with an index "$displacement($base,$index,$scale)".
  bit assemblerShortens = false; // The assembler takes short forms by itself, so assembly has the long ones.
  string commentPrefix = "#";
  string assemblyHeader = "";
  string positionIndependentHeader = "";
  string pushOptions = ""; // These two surround a function that has directives of its own; see FeatureTrace.
  string popOptions = "";
  Reference callReference;
  bit staticCodeIsDirect = false; // Code for a fixed address treats no symbol as preemptible.
  int elfMachine = 0;
  int elfFlags = 0;
  string codeSymbol = ""; // The mapping symbols that mark where instructions and data start, in a section of code.
  string dataSymbol = "";
  bit hasCompoundRelocations = false;
  list<AddendField> addendFields = [];
  list<int> absoluteRelocations = [0, 0, 0, 0];
  list<int> relativeRelocations = [0, 0, 0, 0];
  list<int> addingRelocations = [0, 0, 0, 0]; // These two change a field by an address, and so make a difference.
  list<int> subtractingRelocations = [0, 0, 0, 0];
  // Pairs of a relocation that lets the linker rewrite the instruction, and the one that does not.
  list<int> unrelaxedRelocations = [];
  string threadOffsetSyntax = "";
  int threadOffsetRelocation = 0;
  int threadOffsetBias = 0;
  int functionAlignment = 1;
  int loopAlignment = 1;
  int leastTableCases = 4; // A switch with fewer gets comparisons, and no jump table.
  // Variables of at least 16 times this size get this alignment, so that no vector straddles two cache lines.
  int arrayAlignment = 1;
}

// Signs the return address in the link register before the prologue, and checks it after the epilogue. `key` is a value
// of LLVM's attribute sign-return-address-key; the first record is the default. `sign` also serves as a branchMark.
class ReturnSigning<string keyName, Instruction signing, Instruction authenticating> {
  string key = keyName;
  Instruction sign = signing;
  Instruction authenticate = authenticating;
  string augmentation = ""; // The letter by which an unwind table names the key, and the directive for that.
  string directive = "";
}

// Overrides the Machine's stackGuardOffset on these systems, as triples spell them.
class StackGuardSlot<list<string> systemNames, int guardOffset> {
  list<string> systems = systemNames;
  int offset = guardOffset;
}
