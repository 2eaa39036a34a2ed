// A form that is being read, and the stages of that which have files of their own. read_forms.cpp runs them.
#pragma once

#include "describe/operand_choices.h"

#include <map>

namespace pleat::model {

struct FormDraft {
  const Source &source;
  Description &description;
  const Record &instruction;
  llvm::ArrayRef<Choice> choices; ///< One for each operand.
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

/// Types the instruction's semantics for these operands.
void readStatements(const FormDraft &draft);
/// Null if the instruction has none.
Term readExtraCycles(const FormDraft &draft);
/// Sets what the statements show: inputs and outputs, the state used, properties and the cost of accesses.
void findUses(const FormDraft &draft);

class EncodingReader {
public:
  explicit EncodingReader(Source &source);

  /// From the instruction itself, or from the Encoding record that names the form.
  void read(const FormDraft &draft);
  /// Refuses an Encoding record that no form has taken.
  void finish() const;

private:
  const Source &source_;
  std::map<std::string, const Record *> untaken_; ///< By the form's name.
};

} // namespace pleat::model
