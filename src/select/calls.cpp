// Parameters, calls, returns and variadic functions, as the target's conventions describe them.
#include "ir/effects.h"
#include "ir/error.h"
#include "select/selector.h"
#include "target/instructions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace pleat {
namespace {

constexpr uint32_t maxInlineCopyBytes = 128;

uint16_t alignmentFlags(int64_t offset, uint32_t baseAlignment) {
  return std::countr_zero(static_cast<uint64_t>(offset) | baseAlignment);
}

void requireRegisters(const PlaceAssignment &results) {
  if (results.stackBytes != 0)
    throw CompileError("there are more results than the calling convention has registers for");
}

/// Where a rule's registers start in a variadic function's save area.
uint32_t saveOffset(std::span<const PassingRule> rules, size_t rule) {
  uint32_t offset = 0;
  for (const PassingRule &earlier : rules.first(rule))
    offset += earlier.registers.count * earlier.saveType.bytes();
  return offset;
}

} // namespace

void Selector::assignParameters() {
  const Signature &signature = function_.signature;
  const Convention &convention = conventionOf(signature);
  const auto parameters = function_.parameters.of(function_.values);
  parameters_ = assignPlaces(target_, function_, convention, convention.parameterRules, parameters,
                             signature.parameters);
  resultPointer_ = {};
  for (uint32_t index = 0; index < signature.parameters.count; ++index) {
    const Passing &passing = function_.passings[signature.parameters.first + index];
    if (passing.is(Passing::ResultPointer) && convention.returnsResultPointer && signature.results.empty())
      resultPointer_ = parameters[index];
  }
  const uint32_t alignment = target_.machine().stackAlignment;
  if (parameters_.stackBytes != 0 || signature.isVariadic)
    incoming_ =
        function_.stackObjects.append({parameters_.stackBytes, alignment, StackObject::Kind::Incoming});
  for (uint32_t index = 0; index < signature.parameters.count; ++index)
    if (function_.passings[signature.parameters.first + index].is(Passing::InMemory))
      function_[parameters[index]] = {.op = Op::StackAddress,
                                      .type = pointer_,
                                      .immediate =
                                          Node::pack(incoming_.index, parameters_.places[index].offset)};
  unnamed_.clear();
  const bool startsList = function_.mayContain(Op::VariadicStart);
  if (!signature.isVariadic || !(startsList || function_.attributes.requiresTailCall))
    return;
  const auto rules = convention.parameterRules.of(target_.passingRules);
  for (const PassingRule &rule : rules)
    for (uint32_t position = parameters_.registersUsed[rule.counter];
         !rule.saveType.isNone() && position < rule.registers.count; ++position)
      unnamed_.insert(unnamed_.end(), {Value::of(target_.registerLists[rule.registers.first + position]),
                                       function_.create(Op::Result, rule.saveType)});
  if (function_.attributes.requiresTailCall && convention.countRegister != Register::None)
    unnamed_.insert(unnamed_.end(), {Value::of(convention.countRegister), function_.create(Op::Result, i32)});
  if (!startsList)
    return;
  StackObject area{saveOffset(rules, rules.size()), alignment};
  if (target_.vaListFields[convention.vaList.first].kind == VaListField::Kind::NextArgument) {
    area.kind = StackObject::Kind::Incoming;
    area.offset = -static_cast<int64_t>(area.size);
  }
  saveArea_ = function_.stackObjects.append(area);
}

void Selector::selectEntry() {
  epoch_ = 0;
  location_ = 0;
  llvm::SmallVector<Value, 32> pairs;
  const Value entry = function_.create(Op::Entry, Type());
  group_.push_back(entry);
  for (uint32_t index = 0; index < function_.parameters.count; ++index) {
    const Value parameter = function_.values[function_.parameters.first + index];
    const PlaceAssignment::Place place = parameters_.places[index];
    if (!usage_[parameter].isDemanded)
      continue;
    if (place.reg != Register::None) {
      function_[parameter].block = block_;
      pairs.append({Value::of(place.reg), parameter});
      continue;
    }
    const Value load = function_.create(Op::Load, function_.typeOf(parameter),
                                        {function_.addressOf(incoming_, pointer_, place.offset)}, 0,
                                        (function_.attributes.requiresTailCall ? 0 : Node::Invariant) |
                                            alignmentFlags(place.offset, target_.machine().stackAlignment));
    if (function_.attributes.requiresTailCall) {
      function_[load].block = block_;
      select(load);
      function_.replace(parameter, load);
    } else {
      function_.replace(parameter, materialize(load));
    }
  }
  for (const Value read : linkReads_)
    addPseudo(Op::Move, read, read, Value::of(target_.machine().linkRegister));
  for (size_t index = 1; index < unnamed_.size(); index += 2)
    function_[unnamed_[index]].block = block_;
  llvm::append_range(pairs, unnamed_);
  if (saveArea_)
    saveVariadicRegisters();
  function_[entry].operands = function_.addValues(pairs);
  function_[entry].flags = pairs.size() / 2;
  function_[entry].block = block_;
}

void Selector::selectLanding(BlockId block) {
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
  group_.push_back(function_.create(Op::Entry, Type(), pairs, 0, pairs.size() / 2));
  function_[group_.back()].block = block;
}

void Selector::saveVariadicRegisters() {
  size_t pair = 0;
  const auto rules = conventionOf(function_.signature).parameterRules.of(target_.passingRules);
  for (size_t index = 0; index < rules.size(); ++index) {
    const PassingRule &rule = rules[index];
    if (rule.saveType.isNone())
      continue;
    for (uint32_t position = parameters_.registersUsed[rule.counter]; position < rule.registers.count;
         ++position) {
      const Value saved = unnamed_[2 * pair++ + 1];
      const auto offset = static_cast<int32_t>(saveOffset(rules, index) + position * rule.saveType.bytes());
      selectNew(Op::Store, Type(), {saved, function_.addressOf(saveArea_, pointer_, offset)},
                alignmentFlags(offset, target_.machine().stackAlignment));
    }
  }
}

void Selector::selectVariadicStart(Value node) {
  if (!saveArea_)
    throw CompileError("va_start in a function that is not variadic");
  epoch_ = 0;
  const Convention &convention = conventionOf(function_.signature);
  const auto rules = convention.parameterRules.of(target_.passingRules);
  const Value list = function_.operand(node, 0);
  uint64_t offset = 0;
  for (const VaListField &field : convention.vaList.of(target_.vaListFields)) {
    const PassingRule &rule = rules[field.rule];
    const uint32_t used = std::min(parameters_.registersUsed[rule.counter], rule.registers.count);
    const auto nextSaved = static_cast<int32_t>(saveOffset(rules, field.rule) + used * rule.saveType.bytes());
    Value contents;
    if (field.kind == VaListField::Kind::RegisterOffset)
      contents = function_.constant(i32, nextSaved);
    else if (field.kind == VaListField::Kind::SaveArea)
      contents = function_.addressOf(saveArea_, pointer_);
    else if (field.kind == VaListField::Kind::NextArgument && used < rule.registers.count)
      contents = function_.addressOf(saveArea_, pointer_, nextSaved);
    else
      contents = function_.addressOf(incoming_, pointer_, static_cast<int32_t>(parameters_.stackBytes));
    const unsigned bytes = function_.typeOf(contents).bytes();
    offset = llvm::alignTo(offset, bytes);
    selectNew(Op::Store, Type(), {contents, floatingSum(list, static_cast<int64_t>(offset))},
              std::countr_zero(bytes));
    offset += bytes;
  }
}

/// An address that is computed only if its user cannot hold the offset.
Value Selector::floatingSum(Value base, int64_t offset) {
  return offset == 0 ? base
                     : function_.create(Op::Add, pointer_, {base, function_.constant(pointer_, offset)});
}

void Selector::copyToStack(Value source, StackObjectId area, int32_t offset, uint32_t bytes) {
  if (bytes > maxInlineCopyBytes) {
    const SymbolId copy = function_.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = "memcpy"});
    const Value callee = target_.conventions[0].calleeRegister != Register::None
                             ? accessSymbol(function_.addressOf(copy, pointer_))
                             : function_.create(Op::Reference, pointer_, {}, Node::pack(copy.raw),
                                                target_.machine().callReference);
    function_.calls.emplace_back();
    selectCall(function_.create(Op::Call, Type(),
                                {callee, function_.addressOf(area, pointer_, offset), source,
                                 function_.constant(pointer_, bytes)},
                                Node::pack(function_.calls.size() - 1)),
               false);
    return;
  }
  for (uint32_t done = 0; done < bytes;) {
    Type piece = pointer_;
    while (piece.bytes() > bytes - done)
      piece = Type::integer(piece.bits() / 2);
    if (target_.typeIndex(piece) == noIndex)
      throw CompileError("an argument of " + std::to_string(bytes) +
                         " bytes cannot be copied on this target");
    const uint16_t flags = std::countr_zero(piece.bytes());
    const Value loaded = selectNew(Op::Load, piece, {floatingSum(source, done)}, flags);
    selectNew(Op::Store, Type(),
              {loaded, function_.addressOf(area, pointer_, offset + static_cast<int32_t>(done))}, flags);
    done += piece.bytes();
  }
}

/// A tail call puts its arguments where the function's own were. Those that are copied from memory may be
/// there too, and so go by way of the outgoing area.
void Selector::storeArguments(std::span<const Value> arguments, const CallSite &site,
                              const PlaceAssignment &assignment, bool isTail) {
  const uint32_t alignment = target_.machine().stackAlignment;
  auto passingAt = [&](size_t index) { return function_.passings[site.signature.parameters.first + index]; };
  epoch_ = 0;
  auto reserve = [&] {
    if (!outgoing_)
      outgoing_ = function_.stackObjects.append({0, alignment, StackObject::Kind::Outgoing});
    StackObject &area = function_.stackObjects[outgoing_];
    area.size = std::max<uint64_t>(area.size, assignment.stackBytes);
    area.alignment = std::max(area.alignment, assignment.stackAlignment);
    if (area.alignment > alignment && function_.mayContain(Op::StackAllocate))
      throw CompileError("over-aligned arguments on the stack are not supported beside a dynamic alloca");
    return outgoing_;
  };
  const StackObjectId area = isTail ? incoming_ : reserve();
  for (size_t index = 0; index < arguments.size(); ++index)
    if (passingAt(index).is(Passing::InMemory))
      copyToStack(arguments[index], reserve(), assignment.places[index].offset, passingAt(index).bytes);
  for (size_t index = 0; index < arguments.size(); ++index) {
    const auto [reg, offset] = assignment.places[index];
    if (passingAt(index).is(Passing::InMemory)) {
      if (isTail)
        copyToStack(function_.addressOf(outgoing_, pointer_, offset), area, offset, passingAt(index).bytes);
    } else if (reg == Register::None && function_[arguments[index]].op != Op::Undefined) {
      selectNew(Op::Store, Type(), {arguments[index], function_.addressOf(area, pointer_, offset)},
                alignmentFlags(offset, alignment));
    }
  }
}

/// The call that may become a jump, in place of the block's return.
Value Selector::findTailCall(BlockId block) {
  const auto code = function_.code(block);
  const Value terminator = code.back();
  if (function_[terminator].op != Op::Return || !function_.mayContain(Op::Call))
    return {};
  const auto earlier = code.first(code.size() - 1) | std::views::reverse;
  const auto found =
      std::ranges::find_if(earlier, [&](Value node) { return hasSideEffects(function_[node]); });
  if (found == earlier.end() || function_[*found].op != Op::Call)
    return {};
  const CallSite &site = function_.calls[function_[*found].index()];
  if (site.tail == CallSite::Tail::No || (site.tail == CallSite::Tail::Allowed && !options_.optimizes()))
    return {};
  if (target_.machine().windowBytes != 0 || (target_.machine().indirectJump == noForm &&
                                             function_[function_.operand(*found, 0)].op != Op::Reference))
    return {};
  const Convention &ours = conventionOf(function_.signature), &theirs = conventionOf(site.signature);
  const auto returned = function_.operands(terminator), results = site.results.of(function_.values);
  const bool returnsItsResults =
      returned.empty()
          ? std::ranges::none_of(
                results,
                [&](Value result) {
                  return target_.registerClasses[target_.registerClassOf(function_.typeOf(result))].isStack;
                })
          : &ours == &theirs && std::ranges::equal(returned, results);
  if (!returnsItsResults || !(ours.preserved - theirs.preserved).empty() || !ours.alsoSaved.empty())
    return {};
  // Then the two have the same parameters.
  if (site.tail == CallSite::Tail::Required)
    return *found;
  const bool isPossible = theirs.alsoSaved.empty() && !resultPointer_ &&
                          !function_.attributes.callsReturnsTwice &&
                          assignPlaces(target_, function_, theirs, theirs.parameterRules,
                                       function_.operands(*found).subspan(1), site.signature.parameters)
                                  .stackBytes == 0;
  return isPossible ? *found : Value();
}

/// One that neither the epilogue nor the arguments overwrite.
Register Selector::tailCallRegister(const Convention &convention, std::span<const Value> pairs) const {
  const RegisterClass &registers = target_.registerClasses[target_.registerClassOf(pointer_)];
  for (const Register reg : registers.allocationOrder.of(target_.registerLists))
    if (!convention.preserved.contains(reg) && std::ranges::count(pairs, Value::of(reg)) == 0)
      return reg;
  throw CompileError("no register is left for the target of a tail call");
}

/// A tail call may go through memory that one register reaches. No pointer into the frame is live by then.
std::optional<Selector::Address> Selector::foldCallee(Request &request, Value callee) {
  Request folded = request;
  if (!isSinkableLoad(callee) || !tryFold(folded, 0, callee))
    return std::nullopt;
  const Address address = matchAddress(folded.inputs[0], addressModeOf(target_, folded.form), true);
  if (address.index || (address.anchor && function_[address.anchor].op != Op::Reference))
    return std::nullopt;
  request.form = folded.form;
  return address;
}

uint16_t Selector::wideFlagFor(std::span<const Value> passed) const {
  const Machine &machine = target_.machine();
  if (machine.cleanRegisters == noForm ||
      (target_.form(machine.cleanRegisters).features & ~function_.attributes.features) != 0)
    return 0;
  const auto isWide = [&](Value value) { return function_.typeOf(value).bytes() > machine.cleanBytes; };
  return std::ranges::any_of(passed, isWide) ? MachineFlags::passesWide : 0;
}

void Selector::selectCall(Value node, bool isTail) {
  const CallSite site = function_.calls[function_[node].index()];
  if (site.tail == CallSite::Tail::Required && !isTail)
    throw CompileError("this musttail call is not supported");
  const Convention &convention = conventionOf(site.signature);
  const Machine &machine = target_.machine();
  const Value callee = function_.operand(node, 0);
  const auto operands = function_.operands(node).subspan(1);
  const llvm::SmallVector<Value, 12> arguments(operands.begin(), operands.end());
  const PlaceAssignment assignment = assignPlaces(target_, function_, convention, convention.parameterRules,
                                                  arguments, site.signature.parameters);

  if (assignment.stackBytes != 0)
    storeArguments(arguments, site, assignment, isTail);

  llvm::SmallVector<Value, 24> pairs;
  if (!isTail) {
    const auto results = site.results.of(function_.values);
    const PlaceAssignment returned =
        assignPlaces(target_, function_, convention, convention.resultRules, results, site.signature.results);
    requireRegisters(returned);
    for (size_t index = 0; index < results.size(); ++index) {
      const Register reg = returned.places[index].reg;
      function_[results[index]].block = block_;
      if (usage_[results[index]].isDemanded ||
          target_.registerClasses[target_.info(reg).registerClass].isStack)
        pairs.append({Value::of(reg), results[index]});
    }
  }
  Request request{.result = node};
  request.flags = pairs.size() / 2 | site.signature.convention << MachineFlags::conventionShift |
                  (isTail ? MachineFlags::leavesFunction : 0) | (site.landing ? MachineFlags::mayLand : 0);
  request.flags |= wideFlagFor(arguments) | wideFlagFor(site.results.of(function_.values));
  auto pass = [&](Register reg, Value value) {
    if (const Value source = asMoveSource(value))
      pairs.append({Value::of(reg), source});
  };
  for (size_t index = 0; index < arguments.size(); ++index)
    if (assignment.places[index].reg != Register::None && site.form == noForm)
      pass(assignment.places[index].reg, arguments[index]);
  if (site.signature.isVariadic && site.tail == CallSite::Tail::Required) {
    llvm::append_range(pairs, unnamed_);
  } else if (site.signature.isVariadic && convention.countRegister != Register::None) {
    const PassingRule &counted =
        target_.passingRules[convention.parameterRules.first + convention.countedRule];
    pass(convention.countRegister, function_.constant(i32, assignment.registersUsed[counted.counter]));
  }

  Value destination = callee;
  if (site.form != noForm) {
    request.form = site.form;
    request.inputs[1] = arguments[0];
  } else if (function_[callee].op == Op::Reference && function_[callee].flags == machine.callReference) {
    request.form = isTail ? machine.jump : machine.call;
  } else if (!isTail && machine.constantCall != noForm && function_.isConstant(callee) &&
             immediateFor(
                 target_
                     .immediates[target_.operands[target_.form(machine.constantCall).operands.first].detail],
                 function_[callee])) {
    request.form = machine.constantCall;
  } else if (isTail || convention.calleeRegister != Register::None) {
    request.form = isTail ? machine.indirectJump : machine.indirectCall;
    destination = Value::of(convention.calleeRegister != Register::None
                                ? convention.calleeRegister
                                : tailCallRegister(conventionOf(function_.signature), pairs));
    request.address =
        isTail && convention.calleeRegister == Register::None ? foldCallee(request, callee) : std::nullopt;
    if (!request.address)
      pass(destination.asRegister(), callee);
    else if (request.address->base)
      pass(destination.asRegister(), std::exchange(request.address->base, destination));
  } else {
    request.form = machine.indirectCall;
    request.foldable = 1;
  }
  if (request.form == noForm)
    throw CompileError("no instruction makes this kind of call");
  request.inputs[0] = destination;
  request.pairs = pairs;
  build(request);
}

void Selector::selectReturn(Value node) {
  const Convention &convention = conventionOf(function_.signature);
  llvm::SmallVector<Value, 4> results(function_.operands(node).begin(), function_.operands(node).end());
  if (resultPointer_)
    results.push_back(resultPointer_);
  const PlaceAssignment assignment = assignPlaces(target_, function_, convention, convention.resultRules,
                                                  results, function_.signature.results);
  requireRegisters(assignment);
  llvm::SmallVector<Value, 8> pairs;
  for (size_t index = 0; index < results.size(); ++index) {
    const Register reg = assignment.places[index].reg;
    if (convention.alsoSaved.contains(reg))
      function_.resultRegisters.push_back(reg);
    // The caller pops a register stack whether the result is defined or not.
    if (function_[results[index]].op == Op::Undefined &&
        target_.registerClasses[target_.info(reg).registerClass].isStack)
      results[index] = function_.constant(function_.typeOf(results[index]), 0);
    if (const Value source = asMoveSource(results[index]))
      pairs.append({Value::of(reg), source});
  }
  Request request{
      .form = target_.machine().ret, .result = node, .pairs = pairs, .flags = MachineFlags::leavesFunction};
  request.flags |= wideFlagFor(results);
  build(request);
}

} // namespace pleat
