#include "select/calls.h"

#include "ir/error.h"
#include "select/selector.h"
#include "target/instructions.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

constexpr uint32_t maxInlineCopyPieces = 16;

void requireRegisters(const ArgumentLocations &results) {
  if (results.stackBytes != 0)
    throw CompileError("there are more results than the calling convention has registers for");
}

bool mayPointIntoFrame(const Function &function, Value pointer) {
  if (llvm::is_contained(function.parameters.of(function.values), pointer))
    return false;
  return function.mayContain(Op::StackAllocate) ||
         std::ranges::any_of(function.stackObjects, [](const StackObject &object) {
           return object.kind == StackObject::Kind::Local || object.kind > StackObject::Kind::Outgoing;
         });
}

} // namespace

/// Copies an argument that is passed in memory: with loads and stores if it is short, else by memcpy.
void CallSelector::copyToStack(Value source, StackObjectId area, int32_t offset, Passing passing) {
  const uint32_t bytes = passing.bytes;
  const uint32_t widest = target_.allowsUnalignedAccess(function_.attributes.features)
                              ? pointer_.bytes()
                              : std::clamp<uint32_t>(passing.alignment, 1, pointer_.bytes());
  const auto isLegal = [&](uint32_t size) { return target_.typeIndex(Type::integer(8 * size)) != noIndex; };
  if (const uint32_t narrowest = 1U << std::countr_zero(bytes | widest);
      bytes > maxInlineCopyPieces * widest || !isLegal(narrowest)) {
    const SymbolId copy = function_.addLocalSymbol({.kind = LocalSymbol::Kind::Library, .name = "memcpy"});
    const uint8_t convention = target_.defaultConvention(function_.attributes.features);
    const Value callee =
        target_.conventions[convention].calleeRegister != Register::None || module_.bindsLibraryEagerly
            ? selector_.symbols.addressOf(function_.addressOf(copy, pointer_))
            : function_.create(Op::Reference, pointer_, {}, Node::pack(copy.raw),
                               target_.machine().callReference);
    function_.calls.push_back({.signature = {.convention = convention}});
    selectCall(function_.create(Op::Call, Type(),
                                {callee, function_.addressOf(area, pointer_, offset), source,
                                 function_.constant(pointer_, bytes)},
                                Node::pack(function_.calls.size() - 1)),
               false);
    return;
  }
  for (uint32_t done = 0; done < bytes;) {
    uint32_t size = widest;
    while (size > bytes - done || !isLegal(size))
      size /= 2;
    const uint16_t flags = std::countr_zero(size);
    const Value loaded = selector_.selectNew(Op::Load, Type::integer(8 * size),
                                             {selector_.addresses.blocklessSum(source, done)}, flags);
    selector_.selectNew(Op::Store, Type(),
                        {loaded, function_.addressOf(area, pointer_, offset + static_cast<int32_t>(done))},
                        flags);
    done += size;
  }
}

/// A tail call puts its arguments where the function's own were. The source of one that is copied from memory
/// may lie there too, so that goes to the outgoing area first.
void CallSelector::storeArguments(std::span<const Value> arguments, const CallSite &site,
                                  const ArgumentLocations &assignment, bool isTail) {
  const uint32_t alignment = target_.machine().stackAlignment;
  auto passingAt = [&](size_t index) { return function_.passings[site.signature.parameters.first + index]; };
  cursor_.epoch = 0;
  const auto reserve = [&] { return selector_.stack.reserveOutgoing(assignment); };
  const StackObjectId area = isTail ? selector_.parameters.incomingArea() : reserve();
  for (size_t index = 0; index < arguments.size(); ++index)
    if (passingAt(index).is(Passing::InMemory))
      copyToStack(arguments[index], reserve(), assignment.list[index].offset, passingAt(index));
  for (size_t index = 0; index < arguments.size(); ++index) {
    const auto [reg, offset] = assignment.list[index];
    if (passingAt(index).is(Passing::InMemory)) {
      if (isTail)
        copyToStack(function_.addressOf(reserve(), pointer_, offset), area, offset, passingAt(index));
    } else if (reg == Register::None && function_[arguments[index]].op != Op::Undefined) {
      selector_.selectNew(Op::Store, Type(), {arguments[index], function_.addressOf(area, pointer_, offset)},
                          alignmentFlags(offset, alignment));
    }
  }
}

/// A register for the callee's address, which neither the epilogue nor the arguments overwrite.
Register CallSelector::tailCallRegister(const Convention &convention, std::span<const Value> pairs) const {
  const RegisterClass &registers = target_.registerClasses[target_.registerClassOf(pointer_)];
  const Op jump = target_.machine().indirectJump;
  const Register only = target_.machine().tailCallRegister;
  const RegisterSet kept = convention.preserved | target_.reservedBy(function_.attributes.features);
  for (const Register reg : registers.allocationOrder.of(target_.registerLists))
    if ((only == Register::None || reg == only) && !kept.contains(reg) &&
        reg != target_.machine().linkRegister && std::ranges::count(pairs, Value::of(reg)) == 0 &&
        (jump == noForm || target_.takes(target_.slots[target_.form(jump).slots.first], reg)))
      return reg;
  throw CompileError("no register is left for the target of a tail call");
}

/// A tail call may load its callee's address itself, if that takes at most one register. The memory must not
/// be in the frame, which is gone by then.
std::optional<Address> CallSelector::foldCallee(Request &request, Value callee) {
  Request folded = request;
  if (!selector_.memory.isSinkableLoad(callee) || !selector_.memory.tryFold(folded, 0, callee))
    return std::nullopt;
  const Address address =
      selector_.addresses.match(folded.inputs[0], addressModeOf(target_, folded.form), true);
  if (address.index || (address.anchor && function_[address.anchor].op != Op::Reference) ||
      (address.base && mayPointIntoFrame(function_, address.base)))
    return std::nullopt;
  request.form = folded.form;
  request.access = folded.access;
  return address;
}

/// Tells the pass clean-registers to leave the upper halves of registers alone if they carry a value.
uint16_t CallSelector::wideFlagFor(std::span<const Value> passed) const {
  const Machine &machine = target_.machine();
  if (machine.cleanRegisters == noForm ||
      (target_.form(machine.cleanRegisters).features & ~function_.attributes.features) != 0)
    return 0;
  const auto isWide = [&](Value value) { return function_.typeOf(value).bytes() > machine.cleanBytes; };
  return std::ranges::any_of(passed, isWide) ? MachineFlags::passesWide : 0;
}

void CallSelector::selectCall(Value node, bool isTail) {
  const CallSite site = function_.calls[function_[node].index()];
  if (site.tail == CallSite::Tail::Required && !isTail)
    throw CompileError("this musttail call is not supported");
  const Convention &convention = conventionOf(site.signature);
  const Machine &machine = target_.machine();
  const Value callee = function_.operand(node, 0);
  const auto operands = function_.operands(node).subspan(1);
  const llvm::SmallVector<Value, 12> arguments(operands.begin(), operands.end());
  const ArgumentLocations assignment = assignLocations(
      target_, function_, convention, convention.parameterRules, arguments, site.signature.parameters);

  if (isTail)
    selector_.parameters.requireFreeBasePointer(assignment);
  else
    function_.attributes.keepsFramePointer |= function_.attributes.chainsFrames;
  selector_.debug.noteCall(node, site, assignment, isTail);
  if (assignment.stackBytes != 0)
    storeArguments(arguments, site, assignment, isTail);

  llvm::SmallVector<Value, 24> pairs;
  if (!isTail) {
    const auto results = site.results.of(function_.values);
    const ArgumentLocations returned = assignLocations(target_, function_, convention, convention.resultRules,
                                                       results, site.signature.results);
    requireRegisters(returned);
    for (size_t index = 0; index < results.size(); ++index) {
      const Register reg = returned.list[index].reg;
      function_[results[index]].block = cursor_.block;
      if (uses_[results[index]].isDemanded ||
          target_.registerClasses[target_.info(reg).registerClass].isStack)
        pairs.append({Value::of(reg), results[index]});
    }
  }
  // On the way to a landing pad, the unwinder restores no more than the default convention preserves.
  uint8_t preserving = site.signature.convention;
  if (const uint8_t usual =
          site.landing ? target_.defaultConvention(function_.attributes.features) : preserving;
      (target_.conventions[usual].preserved - convention.preserved).empty())
    preserving = usual;
  Request request{.result = node};
  request.flags = pairs.size() / 2 | preserving << MachineFlags::conventionShift |
                  (isTail ? MachineFlags::leavesFunction : 0) | (site.landing ? MachineFlags::mayLand : 0);
  request.flags |= wideFlagFor(arguments) | wideFlagFor(site.results.of(function_.values));
  auto pass = [&](Register reg, Value value) {
    if (const Value source = selector_.constants.asMoveSource(value))
      pairs.append({Value::of(reg), source});
  };
  for (size_t index = 0; index < arguments.size(); ++index)
    if (assignment.list[index].reg != Register::None && site.form == noForm)
      pass(assignment.list[index].reg, arguments[index]);
  if (site.signature.isVariadic && site.tail == CallSite::Tail::Required) {
    llvm::append_range(pairs, selector_.variadics.unnamed());
  } else if (site.signature.isVariadic && convention.countRegister != Register::None) {
    const PassingRule &counted =
        target_.passingRules[convention.parameterRules.first + convention.countedRule];
    pass(convention.countRegister, function_.constant(i32, assignment.registersUsed[counted.counter]));
  }

  Value destination = callee;
  const Op indirect = site.isUntracked ? (isTail ? machine.untrackedJump : machine.untrackedCall)
                                       : (isTail ? machine.indirectJump : machine.indirectCall);
  if (site.form != noForm) {
    request.form = site.form;
    request.inputs[1] = arguments[0];
  } else if (function_[callee].op == Op::Reference && function_[callee].flags == machine.callReference) {
    request.form = isTail ? machine.jump : machine.call;
  } else if (!isTail && machine.constantCall != noForm && function_.isConstant(callee) &&
             immediateFor(
                 target_,
                 target_
                     .immediates[target_.operands[target_.form(machine.constantCall).operands.first].detail],
                 function_[callee])) {
    request.form = machine.constantCall;
  } else if (isTail || convention.calleeRegister != Register::None) {
    request.form = indirect;
    destination = Value::of(convention.calleeRegister != Register::None
                                ? convention.calleeRegister
                                : tailCallRegister(conventionOf(function_.signature), pairs));
    request.address = isTail && convention.calleeRegister == Register::None && !site.isUntracked
                          ? foldCallee(request, callee)
                          : std::nullopt;
    if (!request.address)
      pass(destination.asRegister(), callee);
    else if (request.address->base)
      pass(destination.asRegister(), std::exchange(request.address->base, destination));
  } else {
    request.form = indirect;
    request.foldable = site.isUntracked ? 0 : 1;
  }
  if (request.form == noForm)
    throw CompileError("no instruction makes this kind of call");
  request.inputs[0] = destination;
  request.pairs = pairs;
  selector_.instructions.build(request);
}

void CallSelector::selectReturn(Value node) {
  const Convention &convention = conventionOf(function_.signature);
  llvm::SmallVector<Value, 4> results(function_.operands(node).begin(), function_.operands(node).end());
  if (const Value pointer = selector_.parameters.returnedPointer())
    results.push_back(pointer);
  const ArgumentLocations assignment = assignLocations(target_, function_, convention, convention.resultRules,
                                                       results, function_.signature.results);
  requireRegisters(assignment);
  llvm::SmallVector<Value, 8> pairs;
  for (size_t index = 0; index < results.size(); ++index) {
    const Register reg = assignment.list[index].reg;
    if (convention.alsoSaved.contains(reg))
      function_.resultRegisters.push_back(reg);
    // The caller pops a register stack whether the result is defined or not.
    if (function_[results[index]].op == Op::Undefined &&
        target_.registerClasses[target_.info(reg).registerClass].isStack)
      results[index] = function_.constant(function_.typeOf(results[index]), 0);
    if (const Value source = selector_.constants.asMoveSource(results[index]))
      pairs.append({Value::of(reg), source});
  }
  Request request{
      .form = target_.machine().ret, .result = node, .pairs = pairs, .flags = MachineFlags::leavesFunction};
  request.flags |= wideFlagFor(results);
  selector_.instructions.build(request);
}

} // namespace pleat
