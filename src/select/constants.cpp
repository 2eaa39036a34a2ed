// Puts blockless values (constants and the addresses of symbols and stack objects) into registers. Each user
// gets its own copy, save in loops without calls, which share one that is made before the loop. The
// allocator undoes that where registers are short.
#include "ir/error.h"
#include "select/selector.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned maxHoistedPerBlock = 16;
constexpr float minHoistingGain = 2;

bool areEqual(const Function &function, Value left, Value right) {
  const Node &first = function[left], &second = function[right];
  if (first.op != second.op || first.type != second.type || first.flags != second.flags)
    return false;
  if (first.op == Op::Data)
    return std::ranges::equal(function.dataOf(left), function.dataOf(right));
  return first.immediate == second.immediate &&
         std::ranges::equal(function.operands(left), function.operands(right),
                            [&](Value one, Value other) { return areEqual(function, one, other); });
}

} // namespace

Value Selector::inRegister(Value value) {
  if (!isFloating(value)) {
    if (hasUsage(value))
      usage_[value].isDemanded = true;
    return value;
  }
  const bool isInvariant = function_.operands(value).empty() || isFloating(function_.operand(value, 0));
  if (const BlockId to = hoistingTarget(); to && isInvariant && function_[value].op != Op::Undefined)
    if (const Value copy = hoist(value, to))
      return copy;
  return materialize(value);
}

/// For an argument of an edge or a call, which the allocator moves into place.
Value Selector::asMoveSource(Value value) {
  if (!isFloating(value))
    return inRegister(value);
  if (function_[value].op == Op::Undefined)
    return {};
  const Value made = materialize(value);
  if ((function_[made].flags & MachineFlags::rematerializable) != 0) {
    assert(group_.back() == made);
    group_.pop_back();
    function_[made].block = {};
  }
  return made;
}

Value Selector::materialize(Value blockless) {
  const Value copy = function_.nodes.append(function_[blockless]);
  function_[copy].block = block_;
  selectFloating(copy);
  return function_.resolve(copy);
}

/// The allocator may repeat a constant anywhere, so its instructions must leave the state alone.
const Rule *Selector::findConstantRule(Value constant, Match &match) const {
  return matcher_.find(RuleKind::Selection, constant, match, [&](const Rule &rule) {
    return std::ranges::all_of(rule.steps.of(target_.steps), [&](const Step &step) {
      return isGeneric(step.op) || !target_.form(step.op).writes;
    });
  });
}

Value Selector::poolLoad(Value constant) {
  const Type type = function_.typeOf(constant);
  std::vector<uint8_t> bytes = function_.bytesOf(constant);
  bytes.resize(std::bit_ceil(bytes.size()));
  const SymbolId pooled = function_.addPooledConstant(bytes, bytes.size());
  const Value address = accessSymbol(function_.addressOf(pooled, pointer_));
  return function_.create(Op::Load, type, {address}, 0, Node::Invariant | std::countr_zero(bytes.size()));
}

void Selector::selectFloating(Value node) {
  const size_t groupSize = group_.size();
  if (function_[node].op == Op::Undefined)
    function_[node].op = Op::Constant;
  const Node original = function_[node];
  // An instruction may keep the blockless value as its operand, while `node` is overwritten.
  auto floatingCopy = [&] {
    const Value copy = function_.nodes.append(original);
    function_[copy].block = {};
    return copy;
  };
  Match match;
  bool isPooled = false;
  if (original.op == Op::StackAddress) {
    addPseudo(Op::MoveStackAddress, node, node, floatingCopy());
  } else if (!has(original.op, OpInfo::Blockless)) {
    select(node);
  } else if (const Rule *rule = findConstantRule(floatingCopy(), match)) {
    tidier_.noteGeneric(node);
    apply(*rule, node, match, false);
  } else if (original.op == Op::Reference) {
    Request request{.form = target_.legalTypes[target_.typeIndex(original.type)].loadAddress,
                    .result = node,
                    .resultSlot = 0,
                    .address = Address{.anchor = floatingCopy()}};
    if (request.form == noForm)
      throw CompileError("no instruction gives the address of a symbol");
    build(request);
  } else {
    const Value load = poolLoad(node);
    function_[node] = function_[load];
    function_[node].block = block_;
    select(node);
    isPooled = true;
  }
  if (group_.size() != groupSize + 1 || group_.back() != node)
    return;
  Node &made = function_[node];
  if (isGeneric(made.op)) {
    made.flags |= MachineFlags::rematerializable;
    return;
  }
  const Form &form = target_.form(made.op);
  const auto slots = form.slots.of(target_.slots);
  for (unsigned slot = 1; slot < slots.size(); ++slot)
    if (slots[slot].role != Slot::Role::Other && function_.operand(node, slot))
      return;
  // The allocator may make it again in any register of its class.
  if (form.writes == 0 &&
      (form.takesExtraRegisters ||
       !hasExtraRegisters(target_.registerClasses[slots[0].registerClass], function_.attributes.features)))
    made.flags |= MachineFlags::rematerializable |
                  (isPooled && form.addressSlot != noIndex ? MachineFlags::isPooled : 0);
  if (original.op == Op::Constant && original.immediate == 0)
    made.flags |= MachineFlags::isZero;
}

/// The block before the outermost loop around this one that has no call, if it is much colder.
BlockId Selector::hoistingTarget() const {
  LoopId loop = flow_.loopOf(block_);
  if (!loop || loopHasCall_[loop] || !options_.optimizes())
    return {};
  // Only one level further out: a constant that many inner loops share is cheap to make again.
  if (const LoopId parent = flow_.loops()[loop].parent; parent && !loopHasCall_[parent])
    loop = parent;
  const BlockId before = flow_.dominator(flow_.loops()[loop].header);
  if (function_[function_.terminator(before)].op == Op::Try) // Nothing may come between it and its call.
    return {};
  return flow_.frequency(before) * minHoistingGain < flow_.frequency(block_) ? before : BlockId();
}

Value Selector::hoist(Value blockless, BlockId to) {
  if (target_.registerClasses[target_.registerClassOf(function_.typeOf(blockless))].isStack)
    return {};
  unsigned count = 0;
  for (uint32_t entry = firstHoisted_[to]; entry != 0; entry = hoisted_[entry].next, ++count)
    if (areEqual(function_, hoisted_[entry].original, blockless))
      return hoisted_[entry].copy;
  if (count == maxHoistedPerBlock)
    return {};
  const Value copy = function_.nodes.append(function_[blockless]);
  function_[copy].block = to;
  hoisted_.push_back({blockless, copy, firstHoisted_[to]});
  firstHoisted_[to] = hoisted_.size() - 1;
  return copy;
}

void Selector::selectHoisted(BlockId block) {
  for (uint32_t entry = firstHoisted_[block]; entry != 0; entry = hoisted_[entry].next)
    selectFloating(hoisted_[entry].copy);
}

} // namespace pleat
