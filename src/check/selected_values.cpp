#include "check/selected_values.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::check {

SelectedValues::SelectedValues(const Versions &versions, const FrameMap &map, Equalities &equalities,
                               Symbols &symbols, StateSet usedStates)
    : Versions(versions), map_(map), equalities_(equalities), symbols_(symbols), usedStates_(usedStates),
      variables_(selected.nodes.size()),
      stackPointer_(equalities.addVariable(symbols.address(
          machine.windowBytes != 0 ? FrameAddress{FrameAddress::Base::Entry} : map.bottom()))) {
  for (StateSet rest = usedStates; rest != 0; rest >>= 1)
    states_.push_back(equalities.addVariable(Equalities::undefined));
  inheritsStates_.assign(selected.blocks.size(), false);
  for (const BlockId block : selected.order)
    inheritsStates_[block] = testsBeforeSetting(block);
}

bool SelectedValues::testsBeforeSetting(BlockId block) const {
  for (const Value instruction : selected.code(block))
    if (const Op op = selected[instruction].op; !isGeneric(op))
      if (const Form &form = target.form(op); ((form.reads | form.writes) & roles.conditionStates()) != 0)
        return (form.reads & roles.conditionStates()) != 0;
  return false;
}

uint32_t SelectedValues::bytesOf(Value value) const {
  const Type type = selected.typeOf(value);
  return target.keepsSignExtended(type) ? target.registerClasses[target.registerClassOf(type)].bits / 8
                                        : type.bytes();
}

VariableId SelectedValues::variableOf(Value value) {
  if (!variables_[value])
    variables_[value] = equalities_.addVariable(Equalities::nothing, true);
  return variables_[value];
}

VariableId SelectedValues::arrivalIn(Register reg) {
  VariableId &variable = arrivals_[reg];
  if (!variable)
    variable = equalities_.addVariable(symbols_.initial(reg));
  return variable;
}

Term SelectedValues::read(Value value) {
  const Node &node = selected[value];
  if (!isConstant(node))
    return equalities_.read(*script_, variableOf(value)).low(bytesOf(value));
  const Node *object = stackAddressIn(selected, node);
  if (object && node.op == Op::MoveStackAddress)
    return addressOf(*object).low(bytesOf(value));
  if (object && node.op == target.legalTypes[target.typeIndex(machine.pointer)].loadAddress)
    return addressOf(*object).low(bytesOf(value)) + node.offset();
  return symbols_.selectedConstant(value).low(bytesOf(value));
}

void SelectedValues::write(Value value, Term term) {
  Equalities::write(*script_, variableOf(value), term.low(bytesOf(value)));
}

/// The arguments of calls move with the stack pointer.
Term SelectedValues::addressOf(const Node &stackAddress) {
  const StackObjectId id(stackAddress.index());
  const StackObject &object = selected.stackObjects[id];
  return (object.kind == StackObject::Kind::Outgoing ? readStackPointer() + object.offset
                                                     : symbols_.address(map_.addressOf(id))) +
         stackAddress.offset();
}

void SelectedValues::writeStates(StateSet states, Term term) {
  for (StateSet rest = states & usedStates_; rest != 0; rest &= rest - 1)
    Equalities::write(*script_, states_[std::countr_zero(rest)], term);
}

void SelectedValues::define(Value instruction) {
  const std::span<const Value> operands = selected.operands(instruction);
  if (selected[instruction].op == Op::MoveStackAddress)
    return write(operands[0], addressOf(selected[operands[1]]));
  for (size_t index = 0; index < operands.size(); index += 2)
    write(operands[index + 1], equalities_.read(*script_, arrivalIn(operands[index].asRegister())));
}

void SelectedValues::take(EdgeId edge) {
  llvm::SmallVector<Term, 8> arguments;
  for (const Value argument : selected.arguments(edge))
    arguments.push_back(argument ? read(argument) : Equalities::undefined);
  for (const auto [parameter, argument] : llvm::zip(selected.parametersOf(selected[edge].to), arguments))
    write(parameter, argument);
  // A form with a condition counts as reading all that any condition tests, even if nothing has set it.
  if (!inheritsStates_[selected[edge].to])
    writeStates(roles.conditionStates(), Equalities::undefined);
}

} // namespace pleat::check
