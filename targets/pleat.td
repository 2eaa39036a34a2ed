// The classes from which every description is written. docs/descriptions.md is their reference, with examples.
#ifndef PLEAT_TD
#define PLEAT_TD

//===--- Types ---===//

// A type also makes constants: (i32 5), or (v4i32 5) with 5 in every lane, or (v2i64 1, 2) lane by lane. A float
// constant is given by its bits.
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

// Semantics and rules are dags of the generic operations that src/ir/operations.def defines.
// - Where the operands do not imply the result's type, it comes first: (zext i32, $a), (load i8, $p).
// - A bare number takes the type that its context implies.
// - A comparison of vectors gives lanes as wide as its operands', or one bit a lane if written (eq v16i1, $a, $b).
// - A shuffle ends with the list of the lanes that it picks: (shuffle $a, $b, [0, 4, 1, 5]).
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
                "reduce", "bankload", "bankstore", "lanesigns", "pairlookup", "sumofdistances", "floatfrombits",
                "floattobits"] in
  def ""#name : Operation;

// The statements of an instruction's semantics. All of them read the machine as it was before the instruction.
def set;    // (set destination, value) writes an operand, a State or a reserved Register.
def when;   // (when condition, statement)
def jump;   // (jump address)
def call;   // (call address): a jump that leaves the return address where the Machine says.
def ret;    // (ret): a jump to that return address.
def trap;   // (trap)
// (raising value, causes...) stands for the value, and says which floating-point exceptions the instruction raises:
// those of the outermost operation of each cause. Without it, every operation in the semantics raises its own.
def raising;
def ops;    // The operator of an operand list.
def branch; // In a rule's pattern: (branch condition).

// A function that is too intricate to spell out, applied as (name operands...). Pleat knows only that equal operands
// give equal results. An Opaque with no type is a statement, and stands for a side effect.
class Opaque<Type resultType = ?> {
  Type type = resultType;
}
// (fence) orders all earlier memory accesses before all later ones.
def fence : Opaque<?>;
// (atomic) says that no other thread comes between the instruction's load and its store.
def atomic : Opaque<?>;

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
  // The registers are the top entries of a stack, topmost first. An instruction pops its inputs and pushes its results.
  // Between instructions, values of the class live in memory.
  bit isStack = false;
  // A value of these types is always sign-extended to the whole register. An instruction that reads one may rely on
  // that, and Pleat computes one only with instructions that maintain it.
  list<Type> signExtendedTypes = [];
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
}

// A test of states, such as "carry is set". Instructions take one as a ConditionOperand.
class Condition<string conditionName, int number, dag conditionTest> {
  string name = conditionName;
  int encoding = number;
  dag test = conditionTest;
}

//===--- Symbols ---===//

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
// thread pointer.
def DynamicDescriptorSymbol : SymbolClass;

// How to compute the address of a symbol of some class, from generic operations and (SomeReference $symbol).
class SymbolAccess<SymbolClass kind, dag computation> {
  SymbolClass symbols = kind;
  dag address = computation;
}

//===--- Operands ---===//

class Operand {
  string suffix = ""; // What ${name.suffix} stands for in an instruction's syntax.
}

// What a write to a register operand does to the bits of the register above the operand's type.
class UpperBits;
def KeepUpper : UpperBits;
def ZeroUpper : UpperBits;
def SignUpper : UpperBits;
def UndefinedUpper : UpperBits;

// The low bits of any register of a class. `whichName` chooses among the register's names.
class RegisterOperand<RegisterClass holder, Type operandType, UpperBits above = KeepUpper, int whichName = 0>
    : Operand {
  RegisterClass registerClass = holder;
  Type type = operandType;
  UpperBits upper = above;
  int nameIndex = whichName;
  Register fixed = ?;
  // How many bits of the register the instruction sees. `upper` applies only up to this width, and a write leaves the
  // bits beyond it unspecified.
  int visibleBits = holder.width;
}

// The operand `like`, in one particular register.
class FixedRegister<Register only, RegisterOperand like>
    : RegisterOperand<like.registerClass, like.type, like.upper, like.nameIndex> {
  let fixed = only;
  let visibleBits = like.visibleBits;
}

// A number of the given type. The encoding holds it in a field of `fieldBits` bits, from which it is extended.
class Immediate<Type operandType, int fieldBits, bit signed> : Operand {
  Type type = operandType;
  int width = fieldBits;
  bit isSigned = signed;
  int multipleOf = 1; // The field holds the number divided by this.
  int bias = 0;       // Added to both ends of the range.
  list<string> names = []; // If not empty, assembly has these in place of the numbers, from the least up.
  // The references to symbols that may stand in for the number.
  list<Reference> references = [];
}

// Addresses of the shape base + index * scale + displacement. With no scales there is no index.
class AddressMode<Immediate displacementField> {
  Immediate displacement = displacementField;
  list<int> scales = [];
  bit needsBase = true;
  list<Reference> alone = []; // References that make a whole address, with no register.
}

// The address itself, as a pointer.
class Address<AddressMode addressMode> : Operand {
  AddressMode mode = addressMode;
}

// The value at an address. Reading the operand is a load, and setting it is a store.
class Memory<AddressMode addressMode, Type accessType, int alignedTo = 1> : Operand {
  AddressMode mode = addressMode;
  Type type = accessType;
  int alignment = alignedTo;
}

// Any Condition, as an i1.
def ConditionOperand : Operand;

// An address in the code. It is encoded as a distance, counted from `origin` bytes after the instruction's start.
class Label<Immediate distanceField, int originOffset = 0> : Operand {
  Immediate distance = distanceField;
  int origin = originOffset;
}

// Any one of several operands. An instruction gets a form for each choice among its operands' alternatives.
class OneOf<list<Operand> choices> : Operand {
  list<Operand> alternatives = choices;
}

//===--- Instructions ---===//

// What an encoding requires of the input registers. Each of the four includes those before it.
class RegisterRule<int strictness> { int level = strictness; }
def AnyRegisters : RegisterRule<0>;
def NonzeroRegisters : RegisterRule<1>;   // No input is the Machine's zeroRegister.
def DistinctRegisters : RegisterRule<2>;  // The two inputs of a branch are different registers.
def AscendingRegisters : RegisterRule<3>; // The first has the lower number. The two must commute.

// Adds a masked form of an instruction. Its last operand, $enabled, has a bit for each lane of the result. A disabled
// lane keeps its contents, or is cleared if `clears` is set; a store gets no clearing form. `suffix` ends the syntax.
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
  // About 10 for each cycle that it takes, plus its size in bytes. Pleat adds the cost of loads and stores.
  int cost = 10;
  // A choice of alternatives with more immediates than this gives no form.
  int maxImmediates = 99;
  dag extraCycles = ?; // Further cycles, as an expression of the operands. Only the simulator counts them.
  list<string> earlyOutputs = []; // Outputs that are written before all inputs are read.
  RegisterRule registerRule = AnyRegisters;
  // It can name the extraRegisters of its operands' classes.
  bit takesExtraRegisters = false;
  list<Masking> maskings = [];
  bit skipsDisabledLanes = false; // Its masked forms load only the enabled lanes of a vector in memory.
  bit broadcasts = false;         // Adds a form that loads one element, and uses it in every lane of that vector.
  string broadcastSyntax = "";    // What follows that form's address. $lanes is the number of lanes.
  list<Feature> maskingFeatures = []; // What the masked and the broadcasting forms need beyond `features`.
  // The name of an LLVM intrinsic whose arguments are the inputs, in order, and whose result is the first output.
  string intrinsic = "";
  FloatUnit floatUnit = ?;      // The unit that its floating-point operations use, if it has any.
  bit signals = false;          // Its comparisons raise invalid for a quiet NaN too.
  bit hasDelaySlot = false;     // The next instruction runs before control leaves.
  bit hasForbiddenSlot = false; // The next instruction must not be a jump, a branch or a call.
  // To encode it, define `bits<N> encoding` from fixed bits and from fields that are named after the operands
  // (`bits<5> dst`; for an address `addr`, `addr_base`, `addr_index` and `addr_displacement`). If fields cannot express
  // its encoding, give any numbers here instead, which the target's encoder hook reads.
  list<int> hookEncoding = [];
  bit mayOverlap = false; // Its encoding deliberately shares bit patterns with another instruction's.
  // Only inline assembly uses it, so it needs no semantics and nothing is derived from it.
  bit isAssemblyOnly = false;
}

// A missing interlock: the instruction just before one of these must not write the registers of the named operands, or
// the listed states.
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

// Says that the steps compute the pattern. Pleat checks that against the semantics, on edge values and random values.
//
// The leaves of a pattern are `type:$name`, `SomeImmediate:$name`, constants, and names that were used before. With
// OneOf leaves, the rule stands for one rule for each choice of alternatives.
//
// A step is a tree of generic operations and instructions, and the last step gives the result. An instruction takes its
// input operands in order, and stands for its first output. A constant argument chooses an immediate alternative if it
// fits, and a Condition fills a ConditionOperand.
class Rule<dag rulePattern, list<dag> ruleSteps> {
  dag pattern = rulePattern;
  list<dag> steps = ruleSteps;
  list<Feature> features = [];
}

// A rule whose steps are all generic. The legalizer applies it to an operation that no other rule selects, and
// legalizes the result in turn.
class Expansion<dag rulePattern, list<dag> ruleSteps> : Rule<rulePattern, ruleSteps>;

// Implements one of LLVM's intrinsics, such as "llvm.x86.sse2.pause". The parameters are like a pattern's leaves, and a
// call takes the first record whose features and constants suit it. Steps that are all generic may use any type, and
// are optimized like other code.
//
// Arguments and the result need not have the record's types. They are converted by a bitcast, between integers by zext
// or trunc, and from a vector to a scalar by taking its low bits.
class Intrinsic<string llvmName, dag parameterList, list<dag> intrinsicSteps> {
  string name = llvmName;
  dag parameters = parameterList;
  list<dag> steps = intrinsicSteps;
  int part = 0; // If the intrinsic returns a structure, the member that this record gives.
  // For a masked intrinsic, `mask` names the parameter whose low bits enable the first maskedLanes lanes of the result.
  // A disabled lane comes from the parameter that `otherwise` names, or is zero if that is empty.
  string mask = "";
  string otherwise = "";
  int maskedLanes = 0;
  list<Feature> features = [];
}

def define;  // The step (define $name, tree) names a result for later steps.
def output;  // (output "name", (SomeInstruction ...)) is that output. The instruction may be a defined $name.
def scratch; // (scratch offset) is an address in 32 bytes of stack, aligned to 16.

include "pleat-rewrites/standard.td"

//===--- Inline assembly ---===//

// A constraint code that asks for a register: one of those listed, or any of the class. Every target already has "r"
// for the class of its pointers, "{name}" for each register, and the codes for memory and constants.
class Constraint<string constraintCode, RegisterClass holder, list<Register> choices = []> {
  string letters = constraintCode;
  RegisterClass registerClass = holder;
  list<Register> registers = choices;
  // The width in bits that each of a register's names stands for. The first constraint of a class sets it for all.
  list<int> nameWidths = [];
  // For an output that the statement leaves elsewhere, as in a flag: assembly that sets the byte $result.
  string epilogue = "";
}

// A constraint code that asks for a constant in a range.
class NumberConstraint<string constraintCode, int least, int greatest> : Constraint<constraintCode, ?> {
  int min = least;
  int max = greatest;
}

// A letter that changes how an operand is printed. Every target has "a", "c", "l" and "n". The four subclasses print a
// register by another name, an immediate without its prefix, an address at an offset, and 0 as the zero register.
class Modifier<string modifierLetter, string modifierKind, int amount = 0> {
  string letter = modifierLetter;
  string kind = modifierKind;
  int number = amount;
}
class NameModifier<string letter, int whichName> : Modifier<letter, "Name", whichName>;
class BareModifier<string letter> : Modifier<letter, "Bare">;
class OffsetModifier<string letter, int bytes> : Modifier<letter, "Offset", bytes>;
class ZeroModifier<string letter> : Modifier<letter, "Zero">;

// Another way to write a mnemonic. It is tried only if no instruction fits the text as it is written.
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
  bit usesStack = false;    // The statement writes below the stack pointer.
  bit returnsTwice = false; // Like setjmp. At the second return, only the stack and frame pointers are intact.
}

// What Pleat needs to read and to wrap statements of inline assembly. A description has at most one.
class AssemblySyntax {
  // Size suffixes, in the order of the registers' names. A mnemonic may omit its suffix if the operands leave no doubt.
  // It may also have a suffix that its syntax lacks, if that matches the width of one of its general registers.
  list<string> suffixes = [];
  list<string> prefixes = [];      // Instructions that may precede another. One with a colon precedes an address.
  string programCounter = "";      // The name of the program counter as the base of an address.
  string narrowAddressPrefix = ""; // The prefix for an address whose registers go by their second names.
  string labelExit = "";           // For asm goto: sets the 32-bit $result to $number, and jumps to $label.
  string stackDiscard = "";        // Drops entry $number of a register stack: 0 for the top, or 1.
  string opening = "";             // The directives around each statement.
  string closing = "";
  string ownDialect = "";          // The directives that choose a dialect. The hooks translate the other one.
  string otherDialect = "";
  // Statements that probe the stack, and preserve every register. probeLoop lowers the stack pointer by $0 bytes, a
  // whole number of pages, and touches each page. probeCall has the function $1 touch the $0 bytes below the stack
  // pointer.
  string probeLoop = "";
  string probeCall = "";
}

//===--- Calls and the machine as a whole ---===//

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
}

// A convention refuses these types, and vectors of them, on a processor with all the `features` and none of `unless`.
class UndefinedPassing<list<Type> refusedTypes, list<Feature> withFeatures = [], list<Feature> unlessFeatures = []> {
  list<Type> types = refusedTypes;
  list<Feature> features = withFeatures;
  list<Feature> unless = unlessFeatures;
}

// A member of va_list. The save area is where a variadic function stores its unused argument registers.
// - RegisterOffset is the offset in the save area of a parameter rule's next register.
// - StackArguments is the address of the first variadic argument on the stack.
// - SaveArea is the address of the save area.
// - NextArgument is the address of the first variadic argument, where the save area adjoins the stack arguments.
class VaListField<string fieldKind, int parameterRule = 0> {
  string kind = fieldKind;
  int rule = parameterRule;
}
class RegisterOffset<int parameterRule> : VaListField<"RegisterOffset", parameterRule>;
def StackArguments : VaListField<"StackArguments">;
def SaveArea : VaListField<"SaveArea">;
def NextArgument : VaListField<"NextArgument">;

// The calling conventions that LLVM knows by these names, such as "ccc" and "fastcc". A value takes the first rule of
// `parameters` or `results` that lists its type.
class Convention<list<string> llvmNames> {
  list<string> names = llvmNames;
  list<Pass> parameters;
  list<Pass> results;
  list<Register> preserved;
  // The callee restores these too, unless they hold results. Pleat's callers do not rely on that.
  list<Register> alsoSaved = [];
  Register chainRegister = ?;    // Takes the argument that has LLVM's attribute nest.
  int preservedBytes = 0; // If not 0, only this many low bytes of each preserved register survive a call.
  Register calleeRegister = ?; // Must hold the callee's address, if another compiler may have made the callee.
  // The least room that an argument takes on the stack.
  int stackSlotBytes;
  // The width to which the attributes signext and zeroext extend.
  int extendedBits = 32;
  // A wide integer may go partly in registers and partly on the stack.
  bit splitsIntegers = true;
  bit splitsMemoryArguments = false; // A byval argument starts in the integer registers, and continues on the stack.
  // A vector of 2^n lanes of 2^m bytes travels as bits in integer registers, and any other lane by lane.
  bit packsVectors = false;
  list<Type> widenedLanes = []; // A one-lane vector of these elements travels as a vector, not as a scalar.
  list<UndefinedPassing> undefinedPassings = [];
  // A function with an sret argument returns that address.
  bit returnsResultPointer = false;
  list<VaListField> vaList = [NextArgument];
  // In a variadic call, this register says how many registers the parameter rule number `countedRule` used.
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
  // The section replaces an earlier one of its name, if some function of the module has these features.
  list<Feature> neededFeatures = [];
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
  Instruction untrackedCall = ?; // For nocf_check: these two go to an address that needs no branchMark.
  Instruction untrackedJump = ?;
  int protectionProperty = 0;
  // The trampoline is lines of assembly that pass the pointer `chain` as the static chain, and jump to the pointer
  // `function`. If its instructions are not described, give its bytes and the offsets of the two pointers instead.
  list<int> trampoline = [];
  int trampolineFunctionOffset = 0;
  int trampolineChainOffset = 0;
  list<string> trampolineAssembly = BytesAsAssembly<trampoline>.lines;
  // Instructions that do nothing, one of each size. Without them, padding repeats the instruction that has no
  // operands and no semantics. With them, a function that is optimized for size is aligned only to the shortest.
  list<string> paddingAssembly = [];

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
  // Pairs of a relocation that lets the linker rewrite the instruction, and the one that does not.
  list<int> unrelaxedRelocations = [];
  string threadOffsetSyntax = "";
  int threadOffsetRelocation = 0;
  int threadOffsetBias = 0;
  int functionAlignment = 1;
  int loopAlignment = 1;
  // Variables of at least 16 times this size get this alignment, so that no vector straddles two cache lines.
  int arrayAlignment = 1;
}

// Overrides the Machine's stackGuardOffset on these systems, as triples spell them.
class StackGuardSlot<list<string> systemNames, int guardOffset> {
  list<string> systems = systemNames;
  int offset = guardOffset;
}

//===--- LLVM's settings ---===//

// Says what Pleat does with some attributes, flags, features or options of one kind. The names are separated by commas,
// and a final * matches any ending. A later record overrides an earlier one.
class LlvmSetting<string settingKind, string settingNames, string itsTreatment, string explanation> {
  string kind = settingKind;
  string names = settingNames;
  string treatment = itsTreatment;
  string note = explanation;
  list<string> idleValues = []; // A refused setting is accepted with these values. A feature's value is "+" or "-".
  list<Feature> implies = [];   // For a feature: the described features that it turns on.
  bit atCalls = false;          // For a function attribute: it is also refused on calls and on their callees.
}
class HonouredSetting<string kind, string names, string note> : LlvmSetting<kind, names, "honoured", note>;
class HarmlessSetting<string kind, string names, string note> : LlvmSetting<kind, names, "harmless", note>;
class RefusedSetting<string kind, string names, string note> : LlvmSetting<kind, names, "refused", note>;

include "pleat-settings.td"

//===--- Testing ---===//

// Tells the test of instructions how to set and read some states. They are packed into a word of up to 64 bits, where
// the stack pointer points, each starting at its entry of `firstBits`. The two pieces of machine code load the states
// from the word and store them to it. They may move the stack pointer, and use the 8 bytes below it.
//
// The first of the values is what the word usually holds. The others are tried on the instructions that use a State
// which has a usual value.
class StateWord<list<State> heldStates, list<int> theirFirstBits, list<int> loading, list<int> storing,
                list<int> someValues = [0]> {
  list<State> states = heldStates;
  list<int> firstBits = theirFirstBits;
  list<int> loadCode = loading;
  list<int> storeCode = storing;
  list<int> values = someValues;
  list<string> loadAssembly = BytesAsAssembly<loadCode>.lines;
  list<string> storeAssembly = BytesAsAssembly<storeCode>.lines;
}

// The same, with the code as lines of assembly in place of bytes.
class StateWordInAssembly<list<State> heldStates, list<int> theirFirstBits, list<string> loading, list<string> storing,
                          list<int> someValues = [0]> : StateWord<heldStates, theirFirstBits, [], [], someValues> {
  let loadAssembly = loading;
  let storeAssembly = storing;
}

// How `pleat-target test` runs the instructions. A description may have one.
class TestBed<list<string> compilerCommand> {
  list<string> compiler = compilerCommand; // The command that builds a C program for the target.
  list<string> emulator = [];              // The command that runs it on a host of another architecture.
  list<StateWord> stateWords = [];
  // The features that nearly every host has. The results of instructions that need others are recorded, so that hosts
  // which lack them can still check the semantics.
  list<Feature> commonFeatures = ?;
}

#endif
