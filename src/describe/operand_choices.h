// An instruction has a form for each choice among its operands' alternatives.
#pragma once

#include "describe/source.h"

namespace pleat::model {

/// An operand with its alternative chosen.
struct OperandChoice {
  llvm::StringRef name;
  const Record *record;
  std::string suffix; ///< Appended to the form's name, as in ".r". Empty unless there were alternatives.
};

inline bool isAddress(const Record &operand) {
  return operand.isSubClassOf("Memory") || operand.isSubClassOf("Address");
}

/// Every combination of alternatives that the instruction allows; the last operand's vary fastest.
std::vector<std::vector<OperandChoice>> operandChoicesOf(const Source &source, const Record &instruction);

} // namespace pleat::model
