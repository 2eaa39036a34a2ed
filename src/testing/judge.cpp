#include "testing/judge.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace pleat::testing {

using llvm::APInt;
using namespace model;

std::vector<Judge::NamedCell> Judge::namedCells(const Case &tested) const {
  const TargetTables &tables = description_.tables;
  const unsigned form = formIndex(tested.instance.form);
  std::vector<NamedCell> cells;
  for (auto [operand, meaning, choice] :
       llvm::zip(tables.forms[form].operands.of(tables.operands), description_.semantics.forms[form].operands,
                 tested.instance.choices)) {
    const std::string name = "$" + std::string(description_.text(operand.name));
    const Type type = meaning.type, whole = meaning.wholeRegister;
    if (meaning.isRegister())
      cells.push_back(
          {name, harness_.cellOf(static_cast<Register>(choice)), type.bits() == whole.bits() ? type : whole});
    else if (meaning.kind == Operand::Kind::Address && !type.isNone() &&
             harness_.positionOf(tested.address, type.bytes()))
      cells.push_back({name, tested.address, type});
  }
  for (auto [index, state] : llvm::enumerate(description_.semantics.states))
    if (const auto [address, bit] = cellOfState(index); address != 0)
      cells.push_back({state.name, address, state.type, bit});
  return cells;
}

std::string Judge::nameOfByte(size_t position) const {
  const TargetTables &tables = description_.tables;
  const uint64_t address = harness_.addressAt(position);
  for (auto [index, info] : llvm::enumerate(tables.registers))
    if (const auto reg = static_cast<Register>(index);
        harness_.cellOf(reg) != 0 && address - harness_.cellOf(reg) < harness_.bytesOf(reg))
      return "byte " + std::to_string(address - harness_.cellOf(reg)) + " of " +
             std::string(description_.text(tables.texts[info.names.first]));
  if (address - harness_.takenCell < sizeof(uint64_t))
    return "the mark of a taken branch";
  if (address - harness_.sentinelCell < Harness::sentinelRoom)
    return "what lies under its operands on the register stack";
  return "the byte at 0x" + llvm::utohexstr(address, true);
}

std::string Judge::inputsOf(const Case &tested) const {
  std::string text;
  for (const NamedCell &cell : namedCells(tested))
    text += "\n  with " + cell.name + " = " +
            Datum(cell.type, read(tested.before, cell.address, cell.type.bits(), cell.firstBit)).text();
  for (auto [operand, choice] : llvm::zip(
           description_.semantics.forms[formIndex(tested.instance.form)].operands, tested.instance.choices)) {
    if (operand.kind == Operand::Kind::Address)
      text += "\n  with the address 0x" + llvm::utohexstr(tested.address, true);
    else if (!operand.isRegister())
      text += "\n  with the number " + std::to_string(choice);
  }
  return text;
}

std::string Judge::firstDifference(const Case &tested, const Snapshot &actual, const Prediction &wanted,
                                   const char *whose) const {
  const auto differs = [&](size_t position) {
    return ((actual[position] ^ wanted.after[position]) & ~wanted.unspecified[position]) != 0;
  };
  size_t position = 0;
  while (position < actual.size() && !differs(position))
    ++position;
  if (position == actual.size())
    return {};
  std::vector<NamedCell> cells = namedCells(tested);
  cells.push_back({nameOfByte(position), harness_.addressAt(position), i8});
  for (const auto &[name, address, type, firstBit] : cells) {
    const Datum got(type, read(actual, address, type.bits(), firstBit)),
        asked = read(wanted, address, type, firstBit);
    if (!got.refines(asked))
      return name + " is " + got.text() + ", but " + whose + " " + asked.text() + inputsOf(tested);
  }
  return {};
}

std::string Judge::checkForm(const Case &tested, const Prediction &predicted,
                             const Observation &observed) const {
  if (predicted.isOpen)
    return {};
  if (predicted.traps != observed.traps)
    return (observed.traps ? "only the processor traps" : "only the description traps") + inputsOf(tested);
  return observed.traps ? "" : firstDifference(tested, observed.after, predicted, "is described as");
}

std::string Judge::checkShape(const FoldRow &row) const {
  const auto &plain = description_.semantics.forms[row.registerForm].operands,
             &folded = description_.semantics.forms[row.memoryForm].operands;
  if (plain.size() != folded.size() || row.operand >= plain.size() || !plain[row.operand].isRegister() ||
      folded[row.operand].kind != Operand::Kind::Address)
    return "its operand is not a register in one form and memory in the other";
  for (auto [position, first, second] : llvm::enumerate(plain, folded))
    if (position != row.operand &&
        (first.kind != second.kind || first.registerClass != second.registerClass ||
         first.fixed != second.fixed))
      return "the forms differ in their other operands";
  if (plain[row.operand].isInput != (row.kind != Fold::Kind::Store) ||
      plain[row.operand].isOutput != row.stores())
    return "the register form does not use the operand in that way";
  const std::vector<Form> &forms = description_.tables.forms;
  if (((forms[row.registerForm].features | forms[row.memoryForm].features) &
       ~description_.withImplied(row.features)) != 0)
    return "its forms need more features than it says";
  return {};
}

std::string Judge::checkRow(const FoldRow &row, unsigned round, const Case &plainCase,
                            const Observation &plain, const Case &foldedCase,
                            const Observation &folded) const {
  if (row.unfolds && CaseMaker::overlapsGuard(round))
    return folded.traps
               ? ""
               : "unfolded, it would touch memory that the memory form does not" + inputsOf(foldedCase);
  const auto predictionFor = [&](const Case &tested) {
    // No code relies on what a form keeps of a register that is not among its inputs.
    FormSemantics meaning = description_.semantics.forms[formIndex(tested.instance.form)];
    for (OperandSemantics &operand : meaning.operands)
      if (!operand.isInput && operand.upper == UpperBits::Keep)
        operand.upper = UpperBits::Undefined;
    return predict(description_, meaning, harness_, bed_, tested);
  };
  Prediction wanted = predictionFor(plainCase);
  if (wanted.isOpen)
    return {};
  if (plain.traps != folded.traps)
    return (plain.traps ? "only the register form traps" : "only the memory form traps") +
           inputsOf(foldedCase);
  if (plain.traps)
    return {};

  // What the register form leaves in its register belongs in memory, and the register stays as it was.
  wanted.after = plain.after;
  if (row.stores()) {
    const auto reg = static_cast<Register>(plainCase.instance.choices[row.operand]);
    const uint64_t cell = harness_.cellOf(reg);
    for (Snapshot *bytes : {&wanted.after, &wanted.unspecified})
      write(*bytes, foldedCase.address, read(*bytes, cell, 8 * row.bytes));
    write(wanted.after, cell, read(plainCase.before, cell, 8 * harness_.bytesOf(reg)));
  }
  if (row.unfolds) {
    const Snapshot loose = predictionFor(foldedCase).unspecified;
    for (size_t position = 0; position < loose.size(); ++position)
      wanted.unspecified[position] =
          row.folds ? wanted.unspecified[position] & loose[position] : loose[position];
  }
  // The two run at different addresses.
  const Machine &machine = description_.tables.machines[0];
  const auto ignore = [&](uint64_t cell, unsigned bytes) {
    write(wanted.unspecified, cell, APInt::getAllOnes(8 * bytes));
  };
  ignore(harness_.stubCell, machine.pointer.bytes());
  if (description_.tables.forms[row.registerForm].is(Form::Calls))
    ignore(machine.linkRegister != Register::None
               ? harness_.cellOf(machine.linkRegister)
               : harness_.stack + Harness::stackBytes / 2 - machine.pointer.bytes(),
           machine.pointer.bytes());
  return firstDifference(foldedCase, folded.after, wanted, "the register form gives");
}

uint64_t Judge::digestOfInputs(const Case &tested) const { return llvm::xxh3_64bits(inputsOf(tested)); }

uint64_t Judge::digestOfResult(const Case &tested, const Prediction &predicted) const {
  if (predicted.traps || predicted.isOpen)
    return predicted.traps ? 1 : 2;
  std::string text;
  for (const NamedCell &cell : namedCells(tested))
    text += read(predicted, cell.address, cell.type, cell.firstBit).text();
  for (size_t position = 0; position < size_t{2} * Harness::windowBytes; ++position)
    text += static_cast<char>(predicted.after[position] | predicted.unspecified[position]);
  return llvm::xxh3_64bits(text);
}

} // namespace pleat::testing
