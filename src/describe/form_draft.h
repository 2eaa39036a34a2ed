// A form while it is being read, and the steps of reading it that have their own files. read_forms.cpp runs
// them.
#pragma once

#include "describe/operand_choices.h"

#include <map>

namespace pleat::model {

struct FormDraft {
  const Source &source;
  Description &description;
  const Record &instruction;
  llvm::ArrayRef<OperandChoice> choices; ///< One for each operand.
  Form &form;
  FormSemantics &semantics;

  [[noreturn]] void fail(const llvm::Twine &message) const { source.fail(instruction, message); }

  std::optional<unsigned> findOperand(llvm::StringRef name) const {
    for (unsigned position = 0; position < choices.size(); ++position)
      if (choices[position].name == name)
        return position;
    return std::nullopt;
  }

  unsigned operandNamed(llvm::StringRef name) const {
    const std::optional<unsigned> position = findOperand(name);
    if (!position)
      fail("there is no operand $" + name + "; add it to (ops ...)");
    return *position;
  }
};

/// Type-checks the instruction's semantics for this choice of operands, and stores the statements.
void readStatements(const FormDraft &draft);
/// The expression in the field extraCycles, or null if the instruction has none.
ExpressionRef readExtraCycles(const FormDraft &draft);
/// Sets what follows directly from the statements: which operands are inputs and outputs, the states used,
/// the properties, and the cost of memory accesses.
void findUses(const FormDraft &draft);

inline bool isShortInstruction(const Source &source, const Record &instruction) {
  return source.flag(instruction, "isShortForm") && !source.flag(instruction, "isAssemblyOnly");
}

class EncodingReader {
public:
  /// Short forms are read apart from the others, and so are their Encoding records.
  EncodingReader(Source &source, bool readsShortForms);

  /// Reads the form's encoding, from the instruction itself or from the Encoding record that names the form.
  void read(const FormDraft &draft);
  /// Reports an Encoding record that names no form.
  void finish() const;

private:
  const Source &source_;
  std::map<std::string, const Record *> untaken_; ///< By the form's name.
};

} // namespace pleat::model
