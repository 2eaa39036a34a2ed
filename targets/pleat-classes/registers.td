// Features, registers and state.

//===--- Features ---===//

// An optional part of the processor, by its name in -mattr. Turning it on turns on the features that it implies.
class Feature<string featureName, list<Feature> impliedFeatures = []> {
  string name = featureName;
  list<Feature> implies = impliedFeatures;
  list<Feature> unless = []; // If not empty, the feature is on exactly when none of these is.
  list<Feature> excludes = []; // While the feature is on these are off, whatever else is asked for.
  // If not 0, the feature is a preference for vectors of at most this width. LLVM's attribute prefer-vector-width turns
  // it on or off, and a greater min-legal-vector-width turns it off. Such a feature does not turn on those that it
  // implies; it takes effect only if they are already on.
  int vectorBits = 0;
}

// A set of features, by its name in -mcpu.
class Processor<string processorName, list<Feature> processorFeatures> {
  string name = processorName;
  list<Feature> features = processorFeatures;
}

//===--- Registers and state ---===//

// `registerNames` has one name for each width at which the syntax names the register. A register that is in no class,
// such as %ah, is for inline assembly: it is accepted wherever a register's name of the same position is.
class Register<list<string> registerNames, int number, int dwarf = number> {
  list<string> names = registerNames;
  int encoding = number;
  int dwarfNumber = dwarf;
  // The allocator never uses a reserved register, and semantics may name it directly.
  bit reserved = false;
  list<Feature> reservedBy = []; // With any of these features, the allocator does not use it.
}

// An entry of a RegisterClass's typeFeatures.
class Needs<list<Type> someTypes, list<Feature> theirFeatures> {
  list<Type> types = someTypes;
  list<Feature> features = theirFeatures;
}

// A set of registers, and the types that they hold. A value lies in the low bits, with garbage above it. The allocator
// tries the registers in order.
class RegisterClass<int registerBits, list<Type> heldTypes, list<Register> members> {
  int width = registerBits;
  list<Type> types = heldTypes;
  list<Register> registers = members;
  // A value is copied and spilled as the narrowest of these types that is wide enough.
  list<Type> spillTypes = heldTypes;
  // Integers of another class that these registers hold too, as the spill type that they would have here.
  list<Type> guestTypes = [];
  // The registers are the top entries of a stack, topmost first. An instruction pops its inputs and pushes its results.
  // Between instructions, values of the class live in memory.
  bit isStack = false;
  // A value of these types is always sign-extended to the whole register. An instruction that reads one may rely on
  // that, and Pleat computes one only with instructions that maintain it.
  list<Type> signExtendedTypes = [];
  list<Type> boxedTypes = []; // The same for floats that always have ones above them.
  list<Needs> typeFeatures = [];     // Types that the class holds only if certain features are on.
  list<Feature> vectorFeatures = []; // Without these features, the class holds only scalars.
  // More registers, which exist only with extraFeatures. Only an instruction with takesExtraRegisters can name them.
  list<Register> extraRegisters = [];
  list<Feature> extraFeatures = [];
  list<Feature> features = [];
}

// A flag or a control word: instructions read and write it, but it is never allocated.
class State<Type stateType = i1> {
  Type type = stateType;
  // If set, the value that it holds everywhere outside the steps of a rule. Rules may rely on it, and must restore it.
  int usual = ?;
}

// The states in which floating-point instructions find their rounding mode, and leave their exception flags.
class FloatUnit<State controlState, State statusState> {
  State control = controlState; // Its usual value must round to nearest.
  int roundingShift;            // The position of the mode's two bits in `control`.
  list<int> roundingCodes;      // Their values for toward zero, to nearest, upward and downward.
  State status = statusState;
  list<int> flagBits; // The positions in `status` of invalid, division by zero, overflow, underflow and inexact.
  // The functions of fenv.h reach this unit, so strict code may use it. The first such unit also gives the values of
  // the macros FE_UPWARD, FE_INEXACT and so on.
  bit isStandard = true;
  bit hasOneNaN = false; // Every NaN that it computes is positive and quiet, with no payload.
  bit isTinyBeforeRounding = false; // It raises underflow even if the result rounds to the least normal number.
}

// A test of states, such as "carry is set". Instructions take one as a ConditionOperand.
class Condition<string conditionName, int number, dag conditionTest> {
  string name = conditionName;
  int encoding = number;
  dag test = conditionTest;
}
