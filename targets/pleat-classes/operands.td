// The operands of instructions.

class Operand {
  string suffix = ""; // What ${name.suffix} stands for in an instruction's syntax.
}

// What a write to a register operand does to the bits of the register above the operand's type.
class UpperBits;
def KeepUpper : UpperBits;
def ZeroUpper : UpperBits;
def SignUpper : UpperBits;
def OnesUpper : UpperBits;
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
  list<Register> onlyRegisters = []; // If not empty, it takes no other register of its class.
  bit followsPrevious = false;       // See NextInRun.
}

// The operand `like`, in one particular register.
class FixedRegister<Register onlyRegister, RegisterOperand like>
    : RegisterOperand<like.registerClass, like.type, like.upper, like.nameIndex> {
  let fixed = onlyRegister;
  let visibleBits = like.visibleBits;
}

// The operand `like`, in any one of these registers.
class RegisterAmong<list<Register> someRegisters, RegisterOperand like>
    : RegisterOperand<like.registerClass, like.type, like.upper, like.nameIndex> {
  let onlyRegisters = someRegisters;
  let visibleBits = like.visibleBits;
}

// The operand `like`, in the register after that of the operand before it. It needs no field in the encoding. After
// the register with the greatest number comes the one with the least.
class NextInRun<RegisterOperand like> : RegisterOperand<like.registerClass, like.type, like.upper, like.nameIndex> {
  let followsPrevious = true;
  let visibleBits = like.visibleBits;
}

// A number of the given type. The encoding holds it in a field of `fieldBits` bits, from which it is extended.
class Immediate<Type operandType, int fieldBits, bit signed> : Operand {
  Type type = operandType;
  int width = fieldBits;
  bit isSigned = signed;
  int multipleOf = 1; // The field holds the number divided by this.
  bit isComplemented = false; // The field and multipleOf are those of the number with all its bits inverted.
  int bias = 0;       // Added to both ends of the range.
  list<string> names = []; // If not empty, assembly has these in place of the numbers, from the least up.
  // The references to symbols that may stand in for the number.
  list<Reference> references = [];
  // The number as an expression of $field, if it is not simply the field extended. Pleat inverts it.
  dag decoding = ?;
  dag onlyIf = ?; // With a decoding: the condition that a valid $field meets.
  // Assembly has the field's bits, without a sign, in place of the number.
  bit printsField = false;
  // For a number that two instructions add in parts: this many low bits of the field are a signed part of their own.
  int signedLowBits = 0;
}

// Addresses of the shape base + index * scale + displacement. With no scales there is no index.
class AddressMode<Immediate displacementField> {
  Immediate displacement = displacementField;
  list<int> scales = [];
  bit needsBase = true;
  list<Reference> alone = []; // References that make a whole address, with no register.
  list<Register> baseRegisters = []; // If not empty, the base is one of these.
  list<Register> indexRegisters = [];
  bit needsIndex = false;
  int indexBits = 0; // If not 0, only so many low bits of the index count. They are extended, and then scaled.
  bit hasSignedIndex = false;
  int indexName = 0;  // Which of the index register's names the syntax uses.
  string syntax = ""; // In place of the Machine's addressSyntax.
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
  int relocation = 0; // For a distance that the linker must compute. By default, that of the first reference.
}

// Any one of several operands. An instruction gets a form for each choice among its operands' alternatives.
class OneOf<list<Operand> choices> : Operand {
  list<Operand> alternatives = choices;
}
