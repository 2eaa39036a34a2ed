// The records of a Target that only inline assembly needs.
#pragma once

#include "target/register_records.h"

namespace pleat {

/// A constraint code of inline assembly, such as "r" or "I", which asks for a register or a number.
struct Constraint {
  Text code;
  Text epilogue;         ///< For an output such as a flag: assembly that copies it to the byte $result.
  Range registers;       ///< In Target::registerLists. Empty if any of the class will do.
  Range nameWidths;      ///< In Target::numbers: the bits that each of a register's names stands for.
  uint8_t registerClass; ///< noIndex if it asks for a number.
  int64_t min, max;
  uint8_t immediate; ///< Unless noIndex, the number must fit this one of Target::immediates instead.
};

/// A letter that changes how inline assembly prints an operand.
struct Modifier {
  enum class Kind : uint8_t {
    Name,       ///< A register's name number `number`.
    Bare,       ///< An immediate without its prefix.
    Offset,     ///< An address, `number` bytes further on.
    Zero,       ///< The zero register, in place of the number 0.
    Suffix,     ///< The letter itself, unless the operand is a register.
    NameOrZero, ///< Name, and that name of the zero register in place of the number 0.
  };
  char letter;
  Kind kind;
  uint8_t number;
};

/// Another way to write a word of assembly.
struct Spelling {
  enum class Kind : uint8_t { Mnemonic, Condition, Register, Number };
  Text written, meant;
  Kind kind;
};

/// A pseudo-instruction, such as "lla $rd, $symbol", and the lines that it stands for.
struct AssemblyMacro {
  Text syntax, text;
};

/// An intrinsic that is a fixed statement of inline assembly. pleat.td explains the fields.
struct AssemblyIntrinsic {
  Text name, text, constraints;
  bool usesStack, returnsTwice;
};

/// The rules of assembly that the forms' own syntax does not give. pleat.td explains the fields.
struct AssemblySyntax {
  Range suffixes, prefixes; ///< In Target::texts.
  Text programCounter, narrowAddressPrefix;
  Text labelExit, stackDiscard;
  Text opening, closing;
  Text ownDialect, otherDialect;
  Text probeLoop, probeCall;
  Text bareAddress, numberedRegister;
};

} // namespace pleat
