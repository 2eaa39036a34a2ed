#include "describe/operand_choices.h"

#include "describe/read_expression.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {

using llvm::DagInit;
using llvm::StringRef;
using llvm::Twine;

namespace {

std::vector<OperandChoice> choicesFor(const Source &source, StringRef name, const Record &operand) {
  const Records alternatives = alternativesOf(source, operand);
  if (alternatives.size() == 1)
    return {{name, alternatives[0], ""}};
  const auto letterOf = [](const Record *record) {
    return record->isSubClassOf("RegisterOperand") ? 'r'
           : isAddress(*record)                    ? 'm'
           : record->isSubClassOf("Label")         ? 'l'
                                                   : 'i';
  };
  std::vector<OperandChoice> choices;
  for (const Record *record : alternatives) {
    const char letter = letterOf(record);
    std::string suffix{'.', letter};
    if (llvm::count(llvm::map_range(alternatives, letterOf), letter) > 1) {
      const Record &field = letter == 'l' ? source.child(*record, "distance") : *record;
      suffix +=
          std::to_string(field.isSubClassOf("Immediate") ? source.number(field, "width") : choices.size());
    }
    choices.push_back({name, record, suffix});
  }
  return choices;
}

} // namespace

Records alternativesOf(const Source &source, const Record &operand) {
  if (!operand.isSubClassOf("OneOf"))
    return {&operand};
  Records alternatives;
  for (const Record *alternative : source.children(operand, "alternatives"))
    llvm::append_range(alternatives, alternativesOf(source, *alternative));
  if (alternatives.empty())
    source.fail(operand, "it has no alternatives; list some");
  return alternatives;
}

std::vector<std::vector<OperandChoice>> operandChoicesOf(const Source &source, const Record &instruction) {
  const DagInit &operands = source.dag(instruction, "operands");
  const int64_t maxImmediates = source.number(instruction, "maxImmediates");
  if (operands.getNumArgs() > 32)
    source.fail(instruction, "an instruction may have at most 32 operands");
  std::vector<std::vector<OperandChoice>> combinations(1);
  for (unsigned position = 0; position < operands.getNumArgs(); ++position) {
    const StringRef name = operands.getArgNameStr(position);
    const Record *operand = recordOf(operands.getArg(position), "Operand");
    if (!operand || name.empty())
      source.fail(instruction, "operand " + Twine(position + 1) + " must be written as SomeOperand:$name");
    if (operands.getArgNo(name) != position)
      source.fail(instruction, "two operands are called $" + name + "; rename one");
    std::vector<std::vector<OperandChoice>> longer;
    for (const std::vector<OperandChoice> &start : combinations) {
      for (const OperandChoice &choice : choicesFor(source, name, *operand)) {
        std::vector<OperandChoice> next = start;
        next.push_back(choice);
        if (llvm::count_if(next, [](const OperandChoice &each) { return isAddress(*each.record); }) <= 1 &&
            llvm::count_if(next, [](const OperandChoice &each) {
              return each.record->isSubClassOf("Immediate");
            }) <= maxImmediates)
          longer.push_back(std::move(next));
      }
    }
    combinations = std::move(longer);
  }
  if (combinations.empty())
    source.fail(instruction, "every choice of operands has two addresses or more than maxImmediates "
                             "immediates; drop an operand, or raise maxImmediates");
  return combinations;
}

} // namespace pleat::model
