#include "select/parameters.h"

#include "ir/error.h"
#include "select/selector.h"
#include "target/frame_shape.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat {

void ParameterSelector::requireFreeBasePointer(const ArgumentLocations &assignment) const {
  const Register base = target_.machine().basePointer;
  if (base == Register::None || conventionOf(function_.signature).preserved.contains(base))
    return;
  if (std::ranges::count(assignment.list, base, &ArgumentLocation::reg) != 0 &&
      FrameShape(target_, function_).hasBasePointer)
    throw CompileError("a value is passed in the register that its over-aligned, dynamic frame needs");
}

void ParameterSelector::start() {
  const Signature &signature = function_.signature;
  const Convention &convention = conventionOf(signature);
  const auto parameters = function_.parameters.of(function_.values);
  locations_ = assignLocations(target_, function_, convention, convention.parameterRules, parameters,
                               signature.parameters);
  requireFreeBasePointer(locations_);
  resultPointer_ = {};
  incoming_ = {};
  caught_.clear();
  linkReads_.clear();
  for (uint32_t index = 0; index < signature.parameters.count; ++index) {
    const Passing &passing = function_.passings[signature.parameters.first + index];
    if (passing.is(Passing::ResultPointer) && convention.returnsResultPointer && signature.results.empty())
      resultPointer_ = parameters[index];
  }
  const uint32_t alignment =
      function_.attributes.realignsStack ? pointer_.bytes() : target_.machine().stackAlignment;
  if (locations_.stackBytes != 0 || signature.isVariadic)
    incoming_ =
        function_.stackObjects.append({locations_.stackBytes, alignment, StackObject::Kind::Incoming});
  for (uint32_t index = 0; index < signature.parameters.count; ++index)
    if (function_.passings[signature.parameters.first + index].is(Passing::InMemory))
      function_[parameters[index]] = {.op = Op::StackAddress,
                                      .type = pointer_,
                                      .immediate =
                                          Node::pack(incoming_.index, locations_.list[index].offset)};
}

void ParameterSelector::selectEntry() {
  cursor_.epoch = 0;
  cursor_.location = 0;
  llvm::SmallVector<Value, 32> pairs;
  const Value entry = function_.create(Op::Entry, Type());
  cursor_.group.push_back(entry);
  for (uint32_t index = 0; index < function_.parameters.count; ++index) {
    const Value parameter = function_.values[function_.parameters.first + index];
    const ArgumentLocation place = locations_.list[index];
    if (!uses_[parameter].isDemanded)
      continue;
    if (place.reg != Register::None) {
      function_[parameter].block = cursor_.block;
      pairs.append({Value::of(place.reg), parameter});
      continue;
    }
    // The parameter can be loaded again in place of a spill, unless a tail call may overwrite it.
    const Value load = function_.create(
        Op::Load, function_.typeOf(parameter), {function_.addressOf(incoming_, pointer_, place.offset)}, 0,
        (function_.attributes.requiresTailCall ? 0 : Node::Invariant) |
            alignmentFlags(place.offset, function_.stackObjects[incoming_].alignment));
    if (function_.attributes.requiresTailCall) {
      function_[load].block = cursor_.block;
      selector_.select(load);
      function_.replace(parameter, load);
    } else {
      function_.replace(parameter, selector_.constants.materialize(load));
    }
  }
  for (const Value read : linkReads_)
    selector_.instructions.addPseudo(Op::Move, read, read, Value::of(target_.machine().linkRegister));
  llvm::append_range(pairs, selector_.variadics.unnamed());
  selector_.variadics.selectEntry();
  if (pairs.size() / 2 > MachineFlags::outputPairMask)
    refuse("more than " + llvm::Twine(MachineFlags::outputPairMask) + " parameters in registers");
  function_[entry].operands = function_.addValues(pairs);
  function_[entry].flags = pairs.size() / 2;
  function_[entry].block = cursor_.block;
}

void ParameterSelector::selectLanding(BlockId block) {
  llvm::SmallVector<Value, 4> pairs;
  std::erase_if(caught_, [&](Value value) {
    Node &node = function_[value];
    if (node.index() != block.index)
      return false;
    pairs.append({Value::of(target_.machine().exceptionRegisters[node.offset()]), value});
    node = {.op = Op::Result, .type = node.type, .block = block};
    return true;
  });
  if (pairs.empty())
    return;
  cursor_.group.push_back(function_.create(Op::Entry, Type(), pairs, 0, pairs.size() / 2));
  function_[cursor_.group.back()].block = block;
}

} // namespace pleat
