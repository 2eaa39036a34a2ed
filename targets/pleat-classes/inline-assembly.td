// Inline assembly.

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

// A constraint code that asks for a constant which the Immediate holds.
class ImmediateConstraint<string constraintCode, Immediate kind> : Constraint<constraintCode, ?> { Immediate immediate = kind; }

// A letter that changes how an operand is printed. Every target has "a", "c", "l" and "n". The subclasses print a
// register by another name, an immediate without its prefix, an address at an offset, 0 as the zero register, and the
// letter itself unless the operand is a register.
class Modifier<string modifierLetter, string modifierKind, int amount = 0> {
  string letter = modifierLetter;
  string kind = modifierKind;
  int number = amount;
}
class NameModifier<string letter, int whichName> : Modifier<letter, "Name", whichName>;
class NameOrZeroModifier<string letter, int whichName> : Modifier<letter, "NameOrZero", whichName>;
class BareModifier<string letter> : Modifier<letter, "Bare">;
class OffsetModifier<string letter, int bytes> : Modifier<letter, "Offset", bytes>;
class ZeroModifier<string letter> : Modifier<letter, "Zero">;
class SuffixModifier<string letter> : Modifier<letter, "Suffix">;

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
// A name for a number, in immediates that take no symbols.
class NumberSpelling<string writtenAs, int number> : Spelling<writtenAs, !cast<string>(number)> { let kind = "Number"; }

// A pseudo-instruction or a directive that stands for other statements. It is tried only if nothing else fits. In the
// syntax, each $name takes the rest of its operand. The lines may also use $label, a new label, and $pic, which is 1 in
// position-independent code and otherwise 0.
class AssemblyMacro<string macroSyntax, list<string> lines> {
  string syntax = macroSyntax;
  string text = !interleave(lines, "\n");
}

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
  string bareAddress = ""; // If set, a memory operand is always one register, $base, and is written so.
  // A register that LLVM names by numbers with colons between them, as an AssemblyIntrinsic's $register: $0 is the first.
  string numberedRegister = "";
}
