// Calling conventions.

// A passing rule: values of these types go in these registers, and on the stack when the registers run out. A float
// that no register class holds goes as its bits, in the first of the rule's legal types that is wide enough.
class Pass<list<Type> passedTypes, list<Register> passedIn, int counterNumber> {
  list<Type> types = passedTypes;
  list<Register> registers = passedIn;
  int counter = counterNumber; // Rules with the same counter share one count of the registers used.
  // Variadic arguments skip this rule.
  bit namedOnly = false;
  bit markedOnly = false; // The rule takes only carried values that have LLVM's attribute inreg.
  Type saveType = ?; // The type as which a variadic function saves the rule's unused registers.
  // In a parameter rule: arguments and results of the rule's other types travel as bits, in this type.
  Type carrier = ?;
  Type promotedTo = ?; // In a result rule: it also takes floats whose own rule is full, converted to this type.
  // In a parameter rule: when its registers run out, the next rule that lists the type takes the value, if it has room.
  bit fallsThrough = false;
  bit padsWithOnes = false; // A float that no class holds has ones above it.
  bit splitsArrays = false; // The convention's keepsArraysWhole does not hold for this rule.
  int slotBytes = ?;        // Takes the place of the convention's stackSlotBytes.
}

// One of a target's ABIs, by its name in -target-abi and in the module flag. A function has exactly one among its
// features: the named one, or else the first whose needs it meets. An ABI that no Convention lists is refused.
class NamedAbi<string abiName, list<Feature> neededFeatures = []> : Feature<abiName, neededFeatures>;

// A convention refuses these types, and vectors of them, on a processor with all the `features` and none of `unless`.
class UndefinedPassing<list<Type> refusedTypes, list<Feature> withFeatures = [], list<Feature> unlessFeatures = []> {
  list<Type> types = refusedTypes;
  list<Feature> features = withFeatures;
  list<Feature> unless = unlessFeatures;
  bit sparesScalars = false; // Only the vectors are refused.
}

// A member of va_list. The save area is where a variadic function stores its unused argument registers.
// - RegisterOffset is the offset in the save area of a parameter rule's next register.
// - StackArguments is the address of the first variadic argument on the stack.
// - SaveArea is the address of the save area.
// - NextArgument is the address of the first variadic argument, where the save area adjoins the stack arguments.
// - SavedRegistersEnd is the address just after a parameter rule's part of the save area.
// - OffsetFromSavedEnd is the offset of that rule's next register from there. It is negative, or 0 if none is left.
class VaListField<string fieldKind, int parameterRule = 0> {
  string kind = fieldKind;
  int rule = parameterRule;
}
class RegisterOffset<int parameterRule> : VaListField<"RegisterOffset", parameterRule>;
class SavedRegistersEnd<int parameterRule> : VaListField<"SavedRegistersEnd", parameterRule>;
class OffsetFromSavedEnd<int parameterRule> : VaListField<"OffsetFromSavedEnd", parameterRule>;
def StackArguments : VaListField<"StackArguments">;
def SaveArea : VaListField<"SaveArea">;
def NextArgument : VaListField<"NextArgument">;

// The calling conventions that LLVM knows by these names, such as "ccc" and "fastcc". A value takes the first rule of
// `parameters` or `results` that lists its type.
class Convention<list<string> llvmNames> {
  list<string> names = llvmNames;
  list<Feature> features = []; // A function takes the first convention of a name whose features it has.
  list<Pass> parameters;
  list<Pass> results;
  list<Register> preserved;
  // The callee restores these too, unless they hold results. Pleat's callers do not rely on that.
  list<Register> alsoSaved = [];
  Register chainRegister = ?;    // Takes the argument that has LLVM's attribute nest.
  Register resultPointerRegister = ?; // Takes the address of a result in memory, in place of the next argument register.
  int preservedBytes = 0; // If not 0, only this many low bytes of each preserved register survive a call.
  Register calleeRegister = ?; // Must hold the callee's address, if another compiler may have made the callee.
  // The least room that an argument takes on the stack.
  int stackSlotBytes;
  // The width to which the attributes signext and zeroext extend.
  int extendedBits = 32;
  // A wide integer may go partly in registers and partly on the stack.
  bit splitsIntegers = true;
  bit splitsMemoryArguments = false; // A byval argument starts in the integer registers, and continues on the stack.
  bit copiesMemoryArguments = false; // The caller copies a byval argument to its own frame, and passes the address.
  // An argument of two words starts in a register at an even position, or at a multiple of its size on the stack.
  bit alignsPairs = false;
  bit packsNamedPairs = false;  // Despite that, one that is not variadic takes the next register.
  bit alignsAllWords = false;   // With alignsPairs: so does any argument of several words, and no other.
  bit extendsBooleans = false;  // An i1 is sent as a byte that is 0 or 1, even without zeroext.
  bit keepsArraysWhole = false; // The elements of an array go all in registers, or all on the stack.
  int maxArgumentParts = ?;     // An argument that breaks up into more integers than this is passed by reference.
  int maxResultParts = ?;       // Results that break up into more values than this are returned in memory.
  // A vector of 2^n lanes of 2^m bytes travels as bits in integer registers, and any other lane by lane.
  bit packsVectors = false;
  bit promotesLanes = false;    // A short vector of 2^n integers travels in as many wider lanes, not in more lanes.
  list<Type> widenedLanes = []; // A one-lane vector of these elements travels as a vector, not as a scalar.
  list<Type> integerLanes = []; // Lanes of these floats take the first rule whose carrier is an integer.
  list<UndefinedPassing> undefinedPassings = [];
  // A function with an sret argument returns that address.
  bit returnsResultPointer = false;
  list<VaListField> vaList = [NextArgument];
  // In a variadic call, this register says how many registers the parameter rule number `countedRule` used.
  Register countRegister = ?;
  int countedRule = 0;
  int symbolFlags = 0;         // Bits of st_other that mark the symbols of its functions, for the dynamic linker.
  string symbolDirective = ""; // Sets them in assembly.
}

// A function of the run-time library that does an atomic operation, such as atomicadd or cmpswap, in place of the
// target's instructions. It takes the value and the address, after the expected value if there is one, and returns
// what the memory held. The first helper whose ordering suffices is called.
class AtomicHelperFunction<string functionName, Operation atomicOperation, Type integerType, string givenOrdering> {
  string name = functionName;
  Operation operation = atomicOperation;
  Type type = integerType;
  string ordering = givenOrdering; // As an Instruction's.
  list<Feature> features = [];
  list<Feature> unless = [];
  bit takesComplement = false; // Its argument is the complement of the operation's value.
}
