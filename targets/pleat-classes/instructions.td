// Instructions and their encodings.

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
  // It can name the extraRegisters of its operands' classes, unless an operand lists its registers.
  bit takesExtraRegisters = false;
  list<Masking> maskings = [];
  bit skipsDisabledLanes = false; // Its masked forms load only the enabled lanes of a vector in memory.
  bit broadcasts = false;         // Adds a form that loads one element, and uses it in every lane of that vector.
  string broadcastSyntax = "";    // What follows that form's address. $lanes is the number of lanes.
  list<Feature> maskingFeatures = []; // What the masked and the broadcasting forms need beyond `features`.
  // The name of an LLVM intrinsic whose arguments are the inputs, in order, and whose result is the first output.
  string intrinsic = "";
  // A call of that intrinsic becomes the generic operations of the semantics, which a larger pattern may then cover.
  bit expandsIntrinsic = false;
  int largestPattern = 9; // The most nodes in the pattern of a rule that is derived from it.
  FloatUnit floatUnit = ?;      // The unit that its floating-point operations use, if it has any.
  bit signals = false;          // Its comparisons raise invalid for a quiet NaN too.
  // For an access or a fence: the ordering that it gives by itself, as "acquire", "release", "acq_rel" or "seq_cst".
  string ordering = "";
  bit hasDelaySlot = false;     // The next instruction runs before control leaves.
  bit hasForbiddenSlot = false; // The next instruction must not be a jump, a branch or a call.
  // To encode it, define `bits<N> encoding` from fixed bits and from fields that are named after the operands
  // (`bits<5> dst`; for an address `addr`, `addr_base`, `addr_index` and `addr_displacement`). If fields cannot express
  // its encoding, give any numbers here instead, which the target's encoder hook reads.
  list<int> hookEncoding = [];
  int relocationVariant = 0; // If not 0, which of a Reference's relocationVariants fits the encoding.
  bit mayOverlap = false; // Its encoding deliberately shares bit patterns with another instruction's.
  // Only inline assembly uses it, so it needs no semantics and nothing is derived from it.
  bit isAssemblyOnly = false;
  // It is never selected. It stands in, in the output, for any longer instruction that does the same with operands
  // that it can hold.
  bit isShortForm = false;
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

// Another way to write an instruction, with some operands bound. Each is bound to a number, to a register, or to another
// operand: (ADDI 0:$imm), (SUB X0:$rs1), (FSGNJ "rs1":$rs2). A derived special case that binds the same is printed so.
class AssemblyAlias<string aliasSyntax, dag boundInstruction> {
  string syntax = aliasSyntax;
  dag meaning = boundInstruction;
}
