// What the processor reports about a run: the lines of --trace, and the call stack at a fault.
#include "emit/emit.h"
#include "simulate/processor.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/raw_ostream.h>

namespace pleat::simulation {

std::string Processor::nameOf(Register reg) const {
  const auto names = target_.info(reg).names.of(target_.texts);
  // Use the name by which some full-width operand refers to the register.
  for (const model::FormSemantics &form : program_.semantics.forms)
    for (const model::OperandSemantics &operand : form.operands)
      if (operand.isRegister() && operand.registerClass == target_.info(reg).registerClass &&
          operand.type.bits() == operand.wholeRegister.bits() && operand.detail < names.size())
        return std::string(target_.text(names[operand.detail]));
  return std::string(target_.text(names[0]));
}

void Processor::noteChange(const std::string &name, const Datum &value) {
  const std::string digits = llvm::toString(value.bits, 16, false, false, /*UpperCase=*/false);
  changes_ += (changes_.empty() ? "" : ", ") + name + (value.type == i1 ? " = " : " = 0x") + digits;
}

const std::string &Processor::assemblyAt(size_t position) {
  const LoadedInstruction &instruction = program_.code[position];
  std::string &text = assembly_[position];
  if (text.empty()) {
    const std::string lines =
        assemblyOf(target_, program_.module, instruction.routine->function, instruction.node);
    for (const llvm::StringRef line : llvm::split(lines, '\n'))
      text += (text.empty() ? "" : "; ") + line.trim().str();
  }
  return text;
}

void Processor::printTrace(size_t position) {
  constexpr unsigned positionWidth = 16, assemblyWidth = 36;
  const LoadedInstruction &instruction = program_.code[position];
  const Routine &routine = *instruction.routine;
  if (routine.library && instruction.form)
    return;
  std::string line;
  llvm::raw_string_ostream out(line);
  if (routine.library)
    out << llvm::left_justify(routine.name, positionWidth) << " (library)";
  else
    out << llvm::left_justify(routine.name + "+" + std::to_string(position - routine.start), positionWidth)
        << ' ' << llvm::left_justify(assemblyAt(position), assemblyWidth) << ' ' << changes_;
  output_.flush();
  errors_ << llvm::StringRef(line).rtrim().str() + '\n';
}

std::string Processor::describeCallStack() {
  constexpr size_t maxFrames = 6;
  std::string text;
  size_t shown = 0;
  callers_.push_back(current_);
  for (const size_t position : llvm::reverse(callers_)) {
    const LoadedInstruction &instruction = program_.code[position];
    const Routine *routine = instruction.routine;
    if (!routine || !routine->whyMissing.empty())
      continue;
    if (shown++ == maxFrames)
      return text + "\n  ...";
    text += (shown == 1 ? "\n  in " : "\n  called from ") + routine->name;
    if (instruction.form && !routine->library)
      text += "+" + std::to_string(position - routine->start) + ": " + assemblyAt(position);
  }
  return text;
}

} // namespace pleat::simulation
