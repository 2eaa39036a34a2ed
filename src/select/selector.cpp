#include "select/selector.h"

#include "ir/block_editor.h"
#include "ir/effects.h"
#include "ir/error.h"
#include "select/passes.h"
#include "select/permutations.h"
#include "target/tail_calls.h"

#include <algorithm>
#include <ranges>

namespace pleat {

SelectorPart::SelectorPart(Selector &selector)
    : selector_(selector), cursor_(selector.cursor), uses_(selector.uses), target_(selector.target_),
      module_(selector.module_), options_(selector.options_), function_(selector.function_),
      flow_(selector.flow_), pointer_(target_.machine().pointer) {}

void Selector::run() {
  flow_.update(function_);
  debug.start();
  uses.analyze();
  tidier.start();
  constants.start();
  rules.start();
  stack.start();
  parameters.start();
  variadics.start();
  otherOutputs_.clear();
  for (const BlockId block : function_.order | std::views::reverse)
    selectBlock(block);
  for (const Value node : otherOutputs_)
    function_.replace(node, function_.operand(function_.operand(node, 0), function_[node].immediate));
  stack.finish();
  tidier.finish();
  debug.finish();
  function_.phase = Phase::Selected;
}

void Selector::endGroup() {
  for (const Value node : cursor.group | std::views::reverse)
    reversedCode_.push_back(node);
  cursor.group.clear();
}

void Selector::selectBlock(BlockId block) {
  cursor.block = block;
  reversedCode_.clear();
  strictComparisons.startBlock();
  const std::span<const Value> code = function_.code(block);
  const Value terminator = function_.terminator(block);
  const Value tailCall = callToReplaceReturn(target_, options_, function_, block);
  const Value last = tailCall ? tailCall : terminator;
  const auto lastPosition = std::find(code.rbegin(), code.rend(), last);
  cursor.epoch = uses[last].epoch;
  cursor.location = function_[last].location;
  cursor.earlier = code.first(code.rend() - lastPosition - 1);
  if (tailCall)
    calls.selectCall(tailCall, true);
  else
    select(terminator);
  endGroup();
  selectEdgeArguments(block);
  constants.selectHoisted(block);
  endGroup();

  for (const Value &node : std::ranges::subrange(lastPosition + 1, code.rend())) {
    if (!uses[node].isDemanded && !hasSideEffects(function_[node]))
      continue;
    cursor.epoch = uses[node].epoch;
    cursor.location = function_[node].location;
    cursor.earlier = code.first(&node - code.data());
    if (!function_.attributes.hasStrictFloats || !strictComparisons.selectForExceptions(node))
      select(node);
    endGroup();
  }
  if (block == function_.order.front())
    parameters.selectEntry();
  else if (parameters.awaitsLanding())
    parameters.selectLanding(block);
  endGroup();
  setCode(function_, block, reversedCode_ | std::views::reverse);
}

/// Drops the arguments for parameters that nothing reads. On an edge that leads back, the parameter's users
/// are not all selected yet, so any use counts.
void Selector::selectEdgeArguments(BlockId block) {
  for (const EdgeId edge : function_.successors(block)) {
    const BlockId to = function_[edge].to;
    const bool areUsersSelected = flow_.position(to) > flow_.position(block);
    const Range arguments = function_[edge].arguments;
    for (uint32_t index = 0; index < arguments.count; ++index) {
      const Usage &parameter = uses[function_.parametersOf(to)[index]];
      const bool isUsed = areUsersSelected ? parameter.isDemanded : parameter.count > 0;
      const Value source =
          isUsed ? constants.asMoveSource(function_.values[arguments.first + index],
                                          areUsersSelected ? parameter.readBits : Usage::allBits)
                 : Value();
      function_.values[arguments.first + index] = source;
    }
  }
}

void Selector::select(Value node) {
  switch (function_[node].op) {
  case Op::Caught:
    if (uses[node].isDemanded)
      parameters.noteCaught(node);
    return;
  case Op::Try:
  case Op::Jump:
  case Op::Unreachable: cursor.group.push_back(node); return;
  case Op::Barrier: return keepBarrier(node);
  case Op::SumWord:
  case Op::DifferenceWord:
  case Op::WordsULt:
  case Op::WordsSLt: return carries.select(node);
  case Op::Call:
    return function_.calls[function_[node].index()].assembly ? assembly.select(node)
                                                             : calls.selectCall(node, false);
  case Op::Return: calls.selectReturn(node); return;
  case Op::VariadicStart: variadics.selectStart(node); return;
  case Op::ReadRegister:
  case Op::StackAllocate:
  case Op::StackSave:
  case Op::StackRestore: stack.select(node); return;
  case Op::Permute: {
    Request request = requestForPermutation(target_, function_, node);
    instructions.build(request);
    return;
  }
  case Op::Store:
    if (memory.foldStore(node))
      return;
    break;
  case Op::Lookup: {
    Request request = requestForLookup(target_, function_, node);
    instructions.build(request);
    return;
  }
  case Op::Intrinsic:
  case Op::IntrinsicWithEffects: rules.selectIntrinsic(node); return;
  case Op::OtherOutput:
    constants.inRegister(function_.operand(node, 0));
    otherOutputs_.push_back(node);
    return;
  case Op::IndirectJump: {
    Request request{.form = target_.machine().indirectJump, .foldable = 1, .result = node};
    if (request.form == noForm)
      throw CompileError("no instruction jumps to the address in a register");
    request.inputs[0] = function_.operand(node, 0);
    instructions.build(request);
    return;
  }
  case Op::Add:
  case Op::Or:
  case Op::Mul:
    if (addresses.selectAsAddress(node))
      return;
    break;
  default:
    if (dropsConversion(node))
      return;
  }
  if (function_.typeOf(node).isVector() && masks.selectUnderMask(node))
    return;
  tidier.noteGeneric(node);
  if (function_.attributes.hasStrictFloats)
    strictComparisons.noteComparisonOf(node);
  rules.select(node);
}

/// Fusion moves accesses, and an empty statement of assembly stops it.
void Selector::keepBarrier(Value node) {
  if (target_.fusions.empty())
    return;
  function_[node].op = Op::Assembly;
  function_[node].flags = 0;
  function_[node].immediate = Node::pack(function_.assemblies.append({}).index);
  cursor.group.push_back(node);
}

/// A conversion needs no instruction if it is free, or if its users read only the bits that it leaves alone.
bool Selector::dropsConversion(Value node) {
  const Type type = function_.typeOf(node);
  unsigned readBits = type.isScalarInteger() ? uses.readBitsOf(node) : Usage::allBits;
  if (isFreeConversion(target_, function_, node)) {
    // Nothing may rely on the bits above a narrow value.
    if (function_[node].op == Op::Truncate && tracksBits_ && !target_.keepsSignExtended(type))
      readBits = std::min(readBits, type.bits());
  } else if (readBits > type.bits() || readBits == Usage::allBits || !resizesInteger(function_[node].op)) {
    return false;
  } else if (const Type from = function_.typeOf(function_.operand(node, 0));
             readBits > from.bits() || from == i1 ||
             target_.registerClassOf(from) != target_.registerClassOf(type)) {
    return false;
  } else {
    debug.noteUnreadBits();
  }
  function_.replace(node, constants.inRegister(function_.operand(node, 0), readBits));
  return true;
}

Value Selector::selectNew(Op op, Type type, std::initializer_list<Value> operands, uint16_t flags) {
  const Value node = function_.create(op, type, operands, 0, flags);
  function_[node].block = cursor.block;
  select(node);
  return function_.resolve(node);
}

std::unique_ptr<Pass> createSelector(PassContext &context) { return std::make_unique<Selector>(context); }

} // namespace pleat
