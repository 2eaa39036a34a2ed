// The class library of Pleat's descriptions. docs/descriptions.md is its reference.
#ifndef PLEAT_TD
#define PLEAT_TD

//===--- Types ---===//

// A type is also the operator of a constant: (i32 5), or (v4i32 5) for that element in every lane, or
// (v2i64 1, 2) lane by lane. A float is given by its bits.
class Type<string elementKind, int elementWidth, int laneCount = 1> {
  string kind = elementKind;
  int elementBits = elementWidth;
  int lanes = laneCount;
  int width = !mul(elementWidth, laneCount);
}
class Integer<int width> : Type<"integer", width>;
class Float<int width> : Type<"float", width>;
class Vector<int count, Type element> : Type<element.kind, element.elementBits, count>;

foreach width = [1, 8, 16, 32, 64, 128] in
  def i#width : Integer<width>;
foreach width = [16, 32, 64, 80, 128] in
  def f#width : Float<width>;
def bf16 : Type<"brain", 16>;
def v16i8 : Vector<16, i8>;
def v8i16 : Vector<8, i16>;
def v4i32 : Vector<4, i32>;
def v2i64 : Vector<2, i64>;
def v4f32 : Vector<4, f32>;
def v2f64 : Vector<2, f64>;

//===--- Expressions ---===//

// Semantics and rules are dags of the generic operations, which src/ir/operations.def defines. Where the
// operands do not imply the result's type it comes first: (zext i32, $a), (load i8, $p), (splat v4i32, $x).
// A bare number takes the type that its place implies. Comparisons of vectors give lanes of the operands'
// width, or as in (eq v16i1, $a, $b) bits. (shuffle $a, $b, [0, 4, 1, 5]) lists its lanes.
class Operation;
foreach name = ["add", "sub", "mul", "smulhigh", "umulhigh", "sdiv", "udiv", "srem", "urem", "and", "or",
                "xor", "shl", "lshr", "ashr", "rotl", "rotr", "fshl", "fshr", "smin", "smax", "umin", "umax",
                "saddsat", "uaddsat", "ssubsat", "usubsat", "abs", "ctpop", "ctlz", "cttz", "ctlznonzero",
                "cttznonzero", "bswap", "bitreverse", "fadd", "fsub", "fmul", "fdiv", "fneg", "fabs", "fsqrt",
                "fma", "copysign", "minnum", "maxnum", "floor", "ceil", "ftrunc", "round", "roundeven", "rint", "nearbyint", "eq",
                "ne", "slt", "sge", "sgt", "sle", "ult", "uge", "ugt", "ule", "foeq", "fune", "fone", "fueq",
                "folt", "fuge", "fogt", "fule", "fole", "fugt", "foge", "fult", "ford", "funo", "saddo",
                "uaddo", "ssubo", "smulo", "umulo", "select", "trunc", "zext", "sext", "anyext", "fpext",
                "fptrunc", "fptosi", "fptoui", "sitofp", "uitofp", "bitcast", "splat", "tovector",
                "extractlane", "insertlane", "buildvector", "shuffle", "load", "store", "undefined",
                "maskedload", "maskedstore", "gather", "scatter", "atomicswap", "atomicadd", "atomicand",
                "atomicor", "atomicxor", "cmpswap", "threadpointer", "lookup", "resize", "rotatelanes",
                "reduce", "bankload", "bankstore"] in
  def ""#name : Operation;

// The statements of an instruction's semantics. All read the machine as it was before the instruction.
def set;    // (set $operand, value), or a State or a reserved Register in place of the operand.
def when;   // (when condition, statement)
def jump;   // (jump address)
def call;   // (call address): a jump that leaves the return address where the Machine says.
def ret;    // (ret): a jump to that return address.
def trap;   // (trap)
// (raising value, causes...) is the value. The instruction then raises only what the outermost operation of
// each cause does, and not, as otherwise, what every floating-point operation in its semantics does.
def raising;
def ops;    // The operator of an operand list.
def branch; // In a rule's pattern: (branch condition).

// A function too intricate to spell out, applied as (name operands...). Equal operands give equal results.
// One with no type is a statement: an effect that nothing else describes.
class Opaque<Type resultType = ?> {
  Type type = resultType;
}
// (fence) orders all earlier memory accesses before all later ones.
def fence : Opaque<?>;
// (atomic) says that no other thread comes between the instruction's load and its store.
def atomic : Opaque<?>;

//===--- Features ---===//

class Feature<string featureName, list<Feature> impliedFeatures = []> {
  string name = featureName;
  list<Feature> implies = impliedFeatures;
  list<Feature> unless = []; // If there are any, it is present exactly when none of these is.
  list<Feature> excludes = []; // With it these are absent, whatever else is asked for.
  // If not 0, it says that a function wants no longer vectors. LLVM's attribute prefer-vector-width sets or clears
  // it, and a greater min-legal-vector-width clears it. It turns nothing else on: it counts only where all that it
  // implies is present.
  int vectorBits = 0;
}

class Processor<string processorName, list<Feature> processorFeatures> {
  string name = processorName;
  list<Feature> features = processorFeatures;
}

//===--- Registers and state ---===//

// `registerNames` has a name for each width at which the syntax names the register. One that is in no class
// may stand, in inline assembly, wherever a name at the same position may.
class Register<list<string> registerNames, int number, int dwarf = number> {
  list<string> names = registerNames;
  int encoding = number;
  int dwarfNumber = dwarf;
  bit reserved = false;
}

class Needs<list<Type> someTypes, list<Feature> theirFeatures> {
  list<Type> types = someTypes;
  list<Feature> features = theirFeatures;
}

// Each of the types lies in the low bits of a register. The allocator tries the registers in order.
class RegisterClass<int registerBits, list<Type> heldTypes, list<Register> members> {
  int width = registerBits;
  list<Type> types = heldTypes;
  list<Register> registers = members;
  // Values are copied and spilled as the first of these that is wide enough.
  list<Type> spillTypes = heldTypes;
  // The registers are the top of a stack, topmost first: an instruction pops its inputs and pushes its
  // results. Values of the class live in memory.
  bit isStack = false;
  // A value of these types always has copies of its sign in the rest of its register. An instruction that
  // reads one may rely on that, and is used to make one only if it sees to it.
  list<Type> signExtendedTypes = [];
  list<Needs> typeFeatures = [];     // It holds these types only with these features.
  list<Feature> vectorFeatures = []; // Without these it holds only scalars.
  // More registers, which exist with extraFeatures. Only an instruction that takesExtraRegisters can name them.
  list<Register> extraRegisters = [];
  list<Feature> extraFeatures = [];
  list<Feature> features = [];
}

// State that is never allocated: a flag, a control word.
class State<Type stateType = i1> {
  Type type = stateType;
  // What it always holds outside the steps of a rule, if anything. Rules may rely on it and must restore it.
  int usual = ?;
}

// Where floating-point instructions find their rounding mode, and leave their exceptions.
class FloatUnit<State controlState, State statusState> {
  State control = controlState; // Its usual value rounds to nearest.
  int roundingShift;            // Of the mode's two bits,
  list<int> roundingCodes;      // which are these for toward zero, to nearest, upward and downward.
  State status = statusState;
  list<int> flagBits; // Of invalid, division by zero, overflow, underflow and inexact.
  // The functions of fenv.h reach it, so strict code may use it. The first gives the values of their macros.
  bit isStandard = true;
}

// A test of state, which instructions take as a ConditionOperand.
class Condition<string conditionName, int number, dag conditionTest> {
  string name = conditionName;
  int encoding = number;
  dag test = conditionTest;
}

//===--- Symbols ---===//

// A way of naming a symbol in an instruction: "$symbol@GOTPCREL".
class Reference<string referenceSyntax, int relocationType> {
  string syntax = referenceSyntax;
  int relocation = relocationType;
  // What it stands for in semantics, if not the symbol's address. An expression of $symbol; $entry, the address
  // of a table entry that holds the symbol's; and $table, that of the table. Only the simulator needs it.
  dag value = ?;
  bit isRelative = false;
  bit takesOffset = true;
  // For an instruction of several words: pairs of a byte offset and another relocation. The first
  // relocation may then be 0, for none.
  list<int> laterRelocations = [];
  bit namesOwnPlace = false; // The relocations are about the instruction's address, whatever the symbol.
}

class SymbolClass;
def AbsoluteSymbol : SymbolClass;    // At an address that is fixed when the program is linked.
def LocalSymbol : SymbolClass;       // At a fixed distance from the code.
def PreemptibleSymbol : SymbolClass; // Perhaps in another library.
// Thread-local variables. The access of a dynamic one gives the argument of __tls_get_addr. If linkers expect
// an exact sequence, the access is one instruction that makes the call: (SomeCall (SomeReference $symbol)).
def LocalExecSymbol : SymbolClass;
def InitialExecSymbol : SymbolClass;
def DynamicSymbol : SymbolClass;
def LocalDynamicSymbol : SymbolClass; // Optional. The call gives the block that holds the variable,
def BlockOffsetSymbol : SymbolClass;  // and this is its offset from there.
// Optional. The two calls as they are made where nothing may be bound lazily (-fno-plt).
def EagerDynamicSymbol : SymbolClass;
def EagerLocalDynamicSymbol : SymbolClass;
// Optional. One instruction that calls through the variable's descriptor, and gives its offset from the thread pointer.
def DynamicDescriptorSymbol : SymbolClass;

// How to compute a symbol's address, from generic operations and (SomeReference $symbol).
class SymbolAccess<SymbolClass kind, dag computation> {
  SymbolClass symbols = kind;
  dag address = computation;
}

//===--- Operands ---===//

class Operand {
  string suffix = ""; // What ${name.suffix} stands for in an instruction's syntax.
}

// What writing a register as a narrower type does to the bits above.
class UpperBits;
def KeepUpper : UpperBits;
def ZeroUpper : UpperBits;
def SignUpper : UpperBits;
def UndefinedUpper : UpperBits;

// The low bits of a register. `whichName` picks from the register's names.
class RegisterOperand<RegisterClass holder, Type operandType, UpperBits above = KeepUpper, int whichName = 0>
    : Operand {
  RegisterClass registerClass = holder;
  Type type = operandType;
  UpperBits upper = above;
  int nameIndex = whichName;
  Register fixed = ?;
  // The instruction sees only so many bits of the register, and `upper` speaks only of those. A write leaves
  // the others unspecified.
  int visibleBits = holder.width;
}

class FixedRegister<Register only, RegisterOperand like>
    : RegisterOperand<like.registerClass, like.type, like.upper, like.nameIndex> {
  let fixed = only;
  let visibleBits = like.visibleBits;
}

// A number of the given type, held in a field of `fieldBits` bits and extended from there.
class Immediate<Type operandType, int fieldBits, bit signed> : Operand {
  Type type = operandType;
  int width = fieldBits;
  bit isSigned = signed;
  int multipleOf = 1; // The field holds the number divided by this.
  int bias = 0;       // This is added to its least and to its greatest number.
  list<string> names = []; // What assembly has in place of its numbers, from the least up.
  list<Reference> references = [];
}

// base + index * scale + displacement.
class AddressMode<Immediate displacementField> {
  Immediate displacement = displacementField;
  list<int> scales = [];
  bit needsBase = true;
  list<Reference> alone = []; // References that are a whole address.
}

// The address itself, as a pointer.
class Address<AddressMode addressMode> : Operand {
  AddressMode mode = addressMode;
}

// The value at an address: to read the operand loads it, and to set it stores it.
class Memory<AddressMode addressMode, Type accessType, int alignedTo = 1> : Operand {
  AddressMode mode = addressMode;
  Type type = accessType;
  int alignment = alignedTo;
}

// Any Condition, as an i1.
def ConditionOperand : Operand;

// The address of code, as a distance that the field holds. It counts from the start of the instruction
// plus `origin`.
class Label<Immediate distanceField, int originOffset = 0> : Operand {
  Immediate distance = distanceField;
  int origin = originOffset;
}

// An instruction gets a form for each choice of alternatives.
class OneOf<list<Operand> choices> : Operand {
  list<Operand> alternatives = choices;
}

//===--- Instructions ---===//

// What an encoding asks of the register inputs. Each asks all that those before it do.
class RegisterRule<int strictness> { int level = strictness; }
def AnyRegisters : RegisterRule<0>;
def NonzeroRegisters : RegisterRule<1>;   // None is the Machine's zeroRegister.
def DistinctRegisters : RegisterRule<2>;  // The two of a branch differ.
def AscendingRegisters : RegisterRule<3>; // The first has the lower number. They must commute.

// A further form of an instruction, whose last operand $enabled has a bit for each lane of the result. A
// disabled lane keeps its contents, or is cleared. Memory is never cleared. `suffix` ends the syntax.
class Masking<RegisterOperand maskOperand, bit clearsLanes, string syntaxSuffix> {
  RegisterOperand mask = maskOperand;
  bit clears = clearsLanes;
  string suffix = syntaxSuffix;
}

// An operand that the semantics set is an output, one that they read is an input, and one that they both
// read and set is tied. The syntax names operands as $name or ${name}; $$ is a dollar sign.
class Instruction<dag operandList, string assembly, list<dag> statements> {
  dag operands = operandList;
  string syntax = assembly;
  list<dag> semantics = statements;
  list<Feature> features = [];
  // Roughly: 10 for each cycle that it takes, plus its size in bytes. Memory access is added.
  int cost = 10;
  int maxImmediates = 99;
  dag extraCycles = ?; // That it takes, if they depend on its operands. Only the simulator counts them.
  list<string> earlyOutputs = []; // Written before the inputs are read.
  RegisterRule registerRule = AnyRegisters;
  bit takesExtraRegisters = false;
  list<Masking> maskings = [];
  bit skipsDisabledLanes = false; // Under a mask, it reads only the enabled lanes of a vector in memory.
  bit broadcasts = false;         // It has a further form, with one element in place of that vector.
  string broadcastSyntax = "";    // What then follows the address, with $lanes for the number of lanes.
  list<Feature> maskingFeatures = []; // What the masked and the broadcasting forms need beyond `features`.
  // The name of an Intrinsic whose arguments are its inputs, in order, and whose result is its first output.
  string intrinsic = "";
  FloatUnit floatUnit = ?;      // That its floating-point operations use, if it has any.
  bit signals = false;          // Its comparisons are invalid for a quiet NaN too.
  bit hasDelaySlot = false;     // The next instruction runs before control leaves.
  bit hasForbiddenSlot = false; // The next instruction must not be a jump, a branch or a call.
  // With encoder hooks: whatever they want to know. Without: define `bits<N> encoding` from fields named
  // after the operands (`bits<5> dst`; for an address `addr`, `addr_base` and `addr_displacement`).
  list<int> hookEncoding = [];
  bit mayOverlap = false; // Its encoding is meant to share bit patterns with another instruction's.
  // Only inline assembly uses it, so it needs no semantics and nothing is derived from it.
  bit isAssemblyOnly = false;
}

// The instruction just before one of these must not write these operands' registers, or these states.
class Hazard<list<Instruction> laterInstructions, list<string> operandNames, list<State> readStates = []> {
  list<Instruction> instructions = laterInstructions;
  list<string> operands = operandNames;
  list<State> states = readStates;
}

// The encoding of one form, given apart from its instruction: Encoding<"ADD.i">. Define `bits<N> encoding`
// as in an Instruction.
class Encoding<string formName> {
  string form = formName;
}

//===--- Rules ---===//

// A rule says that the steps compute the pattern. It is checked against the semantics on edge and random
// values. A pattern's leaves are `type:$name`, `SomeImmediate:$name`, constants, and names used before.
// With OneOf leaves it stands for a rule for each choice of alternatives.
//
// A step is a tree of generic operations and instructions; the last gives the result. An instruction takes
// its input operands in order, and stands for its first output. A constant argument chooses an immediate
// alternative, and a Condition fills a ConditionOperand.
class Rule<dag rulePattern, list<dag> ruleSteps> {
  dag pattern = rulePattern;
  list<dag> steps = ruleSteps;
  list<Feature> features = [];
}

// A rule of generic operations alone. It is used only where nothing else fits, and its result is legalized
// in turn.
class Expansion<dag rulePattern, list<dag> ruleSteps> : Rule<rulePattern, ruleSteps>;

// How to carry out one of LLVM's intrinsics, such as "llvm.x86.sse2.pause". The parameters are leaves as in
// a pattern, and the first record whose features and constants suit a call is used. Arguments and the result
// are converted: by bitcast, between integers by zext or trunc, and from a vector by taking its low bits.
// Steps that are all generic may use any type, and are optimized like other code.
class Intrinsic<string llvmName, dag parameterList, list<dag> intrinsicSteps> {
  string name = llvmName;
  dag parameters = parameterList;
  list<dag> steps = intrinsicSteps;
  int part = 0; // Which member of the result it gives, if that is a structure.
  // If a parameter is named as `mask`, its low bits enable the first maskedLanes of the result. A disabled lane
  // is that of the parameter `otherwise`, or zero if there is none.
  string mask = "";
  string otherwise = "";
  int maskedLanes = 0;
  list<Feature> features = [];
}

def define;  // The step (define $name, tree) names a result for later steps.
def output;  // (output "name", (SomeInstruction ...)) stands for that output operand. A $name that
             // an instruction was defined as may take its place.
def scratch; // (scratch offset) is an address in 32 bytes of stack, aligned to 16.

//===--- Inline assembly ---===//

// A code by which an operand asks for a register: any of the class, or one of those listed. Every target has
// "r" for the class of its pointers, "{name}" for each register, and the codes for memory and constants.
class Constraint<string constraintCode, RegisterClass holder, list<Register> choices = []> {
  string letters = constraintCode;
  RegisterClass registerClass = holder;
  list<Register> registers = choices;
  // The bits that each of a register's names stands for. The first constraint of a class says it for all.
  list<int> nameWidths = [];
  string epilogue = ""; // For an output that the text leaves elsewhere: what sets the byte $result.
}

class NumberConstraint<string constraintCode, int least, int greatest> : Constraint<constraintCode, ?> {
  int min = least;
  int max = greatest;
}

// A letter that changes how an operand is printed. Every target has "a", "c", "l" and "n".
class Modifier<string modifierLetter, string modifierKind, int amount = 0> {
  string letter = modifierLetter;
  string kind = modifierKind;
  int number = amount;
}
class NameModifier<string letter, int whichName> : Modifier<letter, "Name", whichName>;
class BareModifier<string letter> : Modifier<letter, "Bare">;
class OffsetModifier<string letter, int bytes> : Modifier<letter, "Offset", bytes>;
class ZeroModifier<string letter> : Modifier<letter, "Zero">;

// Another way to write a mnemonic. It counts if no instruction fits as it is written.
class Spelling<string writtenAs, string meaning> {
  string written = writtenAs;
  string meant = meaning;
  string kind = "Mnemonic";
}
class ConditionSpelling<string writtenAs, Condition condition> : Spelling<writtenAs, condition.name> {
  let kind = "Condition";
}
class RegisterSpelling<string writtenAs, string name> : Spelling<writtenAs, name> { let kind = "Register"; }

// One of LLVM's intrinsics as a fixed statement of inline assembly, with its text and constraints as LLVM's IR
// has them. It is never moved, merged or deleted.
class AssemblyIntrinsic<string llvmName, list<string> lines, list<string> constraintList = []> {
  string name = llvmName;
  string text = !interleave(lines, "\n\t");
  string constraints = !interleave(constraintList, ",");
  bit usesStack = false;    // It writes below the stack pointer.
  bit returnsTwice = false; // The second time, only the stack and frame pointers are as they were.
}

// A description has at most one.
class AssemblySyntax {
  // A mnemonic may lack one of these, if its operands leave no doubt. It may have a needless one, if that is
  // at the position of the name by which one of its general registers goes.
  list<string> suffixes = [];
  list<string> prefixes = [];      // Instructions that another may follow. One with a colon precedes an address.
  string programCounter = "";      // As the base of an address.
  string narrowAddressPrefix = ""; // For an address whose registers go by their second names.
  string labelExit = "";           // For asm goto: sets the 32-bit $result to $number, and jumps to $label.
  string stackDiscard = "";        // Drops the entry $number below the top of a register stack; 0 or 1.
  string opening = "";             // The directives around each statement.
  string closing = "";
  string ownDialect = "";          // The directives that choose a dialect. The hooks translate the other one.
  string otherDialect = "";
  // Statements that probe the stack, and keep every register. The first lowers the stack pointer by $0 bytes, which
  // are whole pages, and touches each. The second has the function $1 touch the $0 bytes below the stack pointer.
  string probeLoop = "";
  string probeCall = "";
}

//===--- Calls and the machine as a whole ---===//

// Values of these types go in these registers, and on the stack when they run out. A float that no
// register class holds goes as its bits, in the first of the other types that is large enough.
class Pass<list<Type> passedTypes, list<Register> passedIn, int counterNumber> {
  list<Type> types = passedTypes;
  list<Register> registers = passedIn;
  int counter = counterNumber; // Rules with the same counter use up each other's positions.
  bit namedOnly = false;
  bit markedOnly = false; // It takes only the carriers of values that have LLVM's attribute inreg.
  Type saveType = ?; // As what a variadic function saves the registers that are left.
  Type carrier = ?;  // Of a parameter rule: arguments and results of the other types go as bits, in this type.
  Type promotedTo = ?; // Of a result rule: it also takes what finds its first rule full, converted to this float.
}

// A convention refuses these types, and vectors of them, on a processor with `features` and none of `unless`.
class UndefinedPassing<list<Type> refusedTypes, list<Feature> withFeatures = [], list<Feature> unlessFeatures = []> {
  list<Type> types = refusedTypes;
  list<Feature> features = withFeatures;
  list<Feature> unless = unlessFeatures;
}

class VaListField<string fieldKind, int parameterRule = 0> {
  string kind = fieldKind;
  int rule = parameterRule;
}
class RegisterOffset<int parameterRule> : VaListField<"RegisterOffset", parameterRule>;
def StackArguments : VaListField<"StackArguments">;
def SaveArea : VaListField<"SaveArea">;
def NextArgument : VaListField<"NextArgument">;

class Convention<list<string> llvmNames> {
  list<string> names = llvmNames;
  list<Pass> parameters;
  list<Pass> results;
  list<Register> preserved;
  list<Register> alsoSaved = []; // Restored too, unless they hold results; Pleat's callers do not rely on it.
  Register chainRegister = ?;    // For an argument with LLVM's attribute nest.
  int preservedBytes = 0; // If not 0, only so many low bytes of each survive a call.
  Register calleeRegister = ?; // Must hold the address of a callee that another compiler may have made.
  int stackSlotBytes;
  int extendedBits = 32;
  bit splitsIntegers = true;
  bit splitsMemoryArguments = false; // An argument with LLVM's attribute byval starts in the integers' registers.
  bit packsVectors = false; // A vector of 2^n lanes of 2^m bytes goes as bits, in words; any other lane by lane.
  list<Type> widenedLanes = []; // A vector of one such lane goes as longer vectors do, not as a scalar.
  list<UndefinedPassing> undefinedPassings = [];
  bit returnsResultPointer = false;
  list<VaListField> vaList = [NextArgument];
  Register countRegister = ?;
  int countedRule = 0;
}

// A section that every object file has, and that an assembler would add by itself.
class FixedSection<string sectionName, int sectionType, int sectionFlags, int alignedTo, list<int> contents> {
  string name = sectionName;
  int type = sectionType;
  int flags = sectionFlags;
  int alignment = alignedTo;
  list<int> bytes = contents;
  // It replaces an earlier one of its name, if some function of the module has these.
  list<Feature> neededFeatures = [];
}

// A second memory, in rows of one vector each, which is an address space to programs. A lane reaches only its
// own column, through bankload and bankstore. Vectors are spilled there, on a stack that grows down from its end.
class Bank<string bankName, int addressSpaceNumber, Type rowType, int rowCount, Register pointerToStack> {
  string name = bankName;
  int addressSpace = addressSpaceNumber;
  Type row = rowType;
  int rows = rowCount;
  Register stackPointer = pointerToStack;
}

// For a machine whose relocations have no addend: where one of this type keeps it, as a count of units.
class AddendField<int relocationType, int byteOffset, int byteCount, int unitBytes = 1> {
  int relocation = relocationType;
  int offset = byteOffset;
  int bytes = byteCount;
  int unit = unitBytes;
}

// A description has exactly one. docs/descriptions.md explains the fields.
class Machine<string machineName> {
  string name = machineName;
  list<string> architectures = [machineName];
  list<string> sharedArchitectures = []; // Those of them that it serves only if -mcpu names one of its processors.
  // A feature whose name starts like one of these is refused, unless it is described or has an LlvmSetting.
  list<string> refusedFeatures = ["reserve-"];
  string dataLayout;
  Type pointer;
  Processor defaultProcessor = ?;
  list<Convention> conventions;
  bit allowsUnalignedAccess = false;
  list<Feature> alignedAccessFeatures = []; // Any of these withdraws that.
  bit ordersAccesses = false;
  bit libraryConvertsHalves = true;
  // The assembler takes distances in .cfi_personality and .cfi_lsda. If not, they name addresses.
  bit assemblesRelativeUnwinding = true;
  bit takesNarrowPointers = false;
  bit hasLibrary = true;
  Bank bank = ?;
  State laneMask = ?;

  Register stackPointer;
  Register framePointer;
  Register basePointer = ?;
  Register linkRegister = ?;
  Register scratchRegister = ?;
  Register exceptionRegister = ?;
  Register exceptionSelectorRegister = ?;
  int stackGuardOffset = -1;
  Register zeroRegister = ?;
  int returnAddressDwarfNumber = 0;
  int stackAlignment;
  int redZoneBytes = 0;
  int windowBytes = 0;
  Instruction branchMark = ?;
  Instruction untrackedCall = ?; // These go to the address in a register, which then needs no branchMark.
  Instruction untrackedJump = ?;
  int protectionProperty = 0;
  list<int> trampoline = [];
  int trampolineFunctionOffset = 0;
  int trampolineChainOffset = 0;

  Instruction cleanRegisters = ?;
  int cleanBytes = 0;

  string hooks = "";
  string addressSyntax = "$displacement($base)";
  string commentPrefix = "#";
  string assemblyHeader = "";
  Reference callReference;
  int elfMachine = 0;
  int elfFlags = 0;
  bit hasCompoundRelocations = false;
  list<AddendField> addendFields = [];
  list<int> absoluteRelocations = [0, 0, 0, 0];
  list<int> relativeRelocations = [0, 0, 0, 0];
  list<int> unrelaxedRelocations = []; // Pairs: one that lets the linker change code, and the one that does not.
  string threadOffsetSyntax = "";
  int threadOffsetRelocation = 0;
  int threadOffsetBias = 0;
  int functionAlignment = 1;
  int loopAlignment = 1;
  int arrayAlignment = 1; // For variables of 16 times this size or more, so that no vector straddles cache lines.
}

// On these systems, as triples name them, it takes the place of the Machine's stackGuardOffset.
class StackGuardSlot<list<string> systemNames, int guardOffset> {
  list<string> systems = systemNames;
  int offset = guardOffset;
}

//===--- LLVM's settings ---===//

// What Pleat does with attributes, flags, options and the like, of one kind. Commas part the names, and one that
// ends with * stands for all that start alike. A later record overrides an earlier one.
class LlvmSetting<string settingKind, string settingNames, string itsTreatment, string explanation> {
  string kind = settingKind;
  string names = settingNames;
  string treatment = itsTreatment;
  string note = explanation;
  list<string> idleValues = []; // With these, a refused one asks for nothing. A feature's value is "+" or "-".
  list<Feature> implies = [];   // What a feature brings with it.
  bit atCalls = false;          // A function attribute is refused on calls and callees too.
}
class HonouredSetting<string kind, string names, string note> : LlvmSetting<kind, names, "honoured", note>;
class HarmlessSetting<string kind, string names, string note> : LlvmSetting<kind, names, "harmless", note>;
class RefusedSetting<string kind, string names, string note> : LlvmSetting<kind, names, "refused", note>;

include "pleat-settings.td"

//===--- Testing ---===//

// Up to 64 bits of memory that hold states, each from its first bit on. The two runs of machine code load and store
// the word where the stack pointer points; they may move that, and use the 8 bytes below. The first of the values is
// what the word usually holds. The others are tried on the instructions that use a State which has a usual value.
class StateWord<list<State> heldStates, list<int> theirFirstBits, list<int> loading, list<int> storing,
                list<int> someValues = [0]> {
  list<State> states = heldStates;
  list<int> firstBits = theirFirstBits;
  list<int> loadCode = loading;
  list<int> storeCode = storing;
  list<int> values = someValues;
}

// How `pleat-target test` runs the instructions. A description may have one.
class TestBed<list<string> compilerCommand> {
  list<string> compiler = compilerCommand; // Builds a C program for the target.
  list<string> emulator = [];              // Runs it on a host of another architecture.
  list<StateWord> stateWords = [];
  // What nearly every host has. The results of other instructions are recorded, for the hosts that lack them.
  list<Feature> commonFeatures = ?;
}

#endif
