#include "select/constants.h"

#include "ir/error.h"
#include "select/selector.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned maxHoistedPerBlock = 16;
constexpr float minHoistingGain = 2;
constexpr unsigned minPreservedForCalls = 10;
constexpr float minShareWithCalls = 0.4F;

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

Value ConstantMaker::inRegister(Value value, unsigned readBits) {
  if (!isBlockless(function_, value)) {
    if (uses_.isCounted(value)) {
      uses_[value].isDemanded = true;
      uses_[value].readBits = std::max<unsigned>(uses_[value].readBits, readBits);
    }
    return value;
  }
  const bool isInvariant =
      function_.operands(value).empty() || isBlockless(function_, function_.operand(value, 0));
  if (const BlockId to = hoistingTarget(); to && isInvariant && function_[value].op != Op::Undefined)
    if (const Value copy = hoist(value, to))
      return copy;
  return materialize(value);
}

Value ConstantMaker::asMoveSource(Value value, unsigned readBits) {
  if (!isBlockless(function_, value))
    return inRegister(value, readBits);
  if (function_[value].op == Op::Undefined)
    return {};
  const Value made = materialize(value);
  if ((function_[made].flags & MachineFlags::rematerializable) != 0) {
    assert(cursor_.group.back() == made);
    cursor_.group.pop_back();
    function_[made].block = {};
  }
  return made;
}

Value ConstantMaker::materialize(Value blockless) {
  const Value copy = function_.nodes.append(function_[blockless]);
  function_[copy].block = cursor_.block;
  selectBlockless(copy);
  return function_.resolve(copy);
}

const Rule *ConstantMaker::findConstantRule(Value constant, Match &match) const {
  return selector_.matcher.find(RuleKind::Selection, constant, match, [&](const Rule &rule) {
    return std::ranges::all_of(rule.steps.of(target_.steps), [&](const Step &step) {
      return isGeneric(step.op) || !target_.form(step.op).writes;
    });
  });
}

/// The vectors of integers, as wide as two pointers, that some rule makes from an immediate.
llvm::SmallVector<Type, 4> ConstantMaker::vectorsWithImmediates() const {
  llvm::SmallVector<Type, 4> types;
  for (const Type element : {i8, i16, i32, i64})
    if (const Type type = element.withLanes(2 * pointer_.bits() / element.bits());
        target_.typeIndex(type) != noIndex &&
        std::ranges::any_of(target_.rulesFor(RuleKind::Selection, Op::Constant, type), [&](const Rule &rule) {
          return target_.patterns[rule.pattern.first].kind == PatternNode::Kind::Immediate;
        }))
      types.push_back(type);
  return types;
}

/// A rule for a vector of other lanes that starts with the same bytes.
const Rule *ConstantMaker::findRuleForOtherLanes(Value constant, Match &match) const {
  const Type own = function_.typeOf(constant);
  if (own.isScalarInteger() || own.elementBits() % 8 != 0 || own.bits() > 2 * pointer_.bits())
    return nullptr;
  for (const Type type : otherLanes_) {
    if (target_.registerClassOf(type) != target_.registerClassOf(own))
      continue;
    const Type element = type.element();
    const std::vector<uint8_t> bytes = function_.bytesOf(constant);
    const size_t size = element.bytes();
    if (bytes.size() < size || !std::equal(bytes.begin() + size, bytes.end(), bytes.begin()))
      continue;
    const int64_t number =
        function_[function_.constantFromBytes(element, std::span(bytes).first(size))].immediate;
    if (const Rule *rule = findConstantRule(function_.constant(type, number), match);
        rule && rule->steps.count == 1)
      return rule;
  }
  return nullptr;
}

Value ConstantMaker::poolLoad(Value constant) {
  const Type type = function_.typeOf(constant);
  std::vector<uint8_t> bytes = function_.bytesOf(constant);
  bytes.resize(std::bit_ceil(bytes.size()));
  const SymbolId pooled = function_.addPooledConstant(bytes, bytes.size());
  const Value address = selector_.symbols.addressOf(function_.addressOf(pooled, pointer_));
  return function_.create(Op::Load, type, {address}, 0, Node::Invariant | std::countr_zero(bytes.size()));
}

/// Makes an integer by a sequence of instructions, if that is cheaper than to load it.
bool ConstantMaker::makeInSteps(Value constant) {
  const Node &node = function_[constant];
  if (node.op != Op::Constant || !node.type.isScalarInteger() || node.type.bits() > pointer_.bits() ||
      target_.registerClassOf(node.type) != target_.registerClassOf(pointer_))
    return false;
  // A narrow constant is made sign-extended, as its node holds it.
  const ConstantSearch::LastStep last = search_.find(node.immediate, function_.attributes.features);
  if (!last.rule)
    return false;
  selector_.tidier.noteGeneric(constant);
  Match match;
  for (const PatternNode &leaf : last.rule->pattern.of(target_.patterns))
    if (leaf.capture != noIndex)
      match.captures[leaf.capture] = leaf.kind == PatternNode::Kind::Any
                                         ? materialize(function_.constant(pointer_, last.from))
                                         : function_.constant(pointer_, last.immediate);
  selector_.rules.apply(*last.rule, constant, match, false);
  return true;
}

/// Selects a copy of a blockless value, and marks it as rematerializable if one instruction makes it from
/// nothing.
void ConstantMaker::selectBlockless(Value node) {
  const size_t groupSize = cursor_.group.size();
  if (function_[node].op == Op::Undefined)
    function_[node].op = Op::Constant;
  const Node original = function_[node];
  // An instruction may keep the blockless value as its operand, while `node` is overwritten.
  auto blocklessCopy = [&] {
    const Value copy = function_.nodes.append(original);
    function_[copy].block = {};
    return copy;
  };
  Match match;
  bool isPooled = false;
  if (original.op == Op::StackAddress) {
    selector_.instructions.addPseudo(Op::MoveStackAddress, node, node, blocklessCopy());
  } else if (!has(original.op, OpInfo::Blockless)) {
    selector_.select(node);
  } else if (const Rule *rule = findConstantRule(blocklessCopy(), match)) {
    selector_.tidier.noteGeneric(node);
    Match otherMatch;
    const Rule *shorter = rule->steps.count > 1 ? findRuleForOtherLanes(node, otherMatch) : nullptr;
    selector_.rules.apply(shorter ? *shorter : *rule, node, shorter ? otherMatch : match, false);
  } else if (original.op == Op::Reference) {
    Request request{.form = target_.legalTypes[target_.typeIndex(original.type)].loadAddress,
                    .result = node,
                    .resultSlot = 0,
                    .address = Address{.anchor = blocklessCopy()}};
    if (request.form == noForm)
      throw CompileError("no instruction gives the address of a symbol");
    selector_.instructions.build(request);
  } else if (const Rule *other = findRuleForOtherLanes(node, match)) {
    selector_.rules.apply(*other, node, match, false);
  } else if (!makeInSteps(node)) {
    const Value load = poolLoad(node);
    function_[node] = function_[load];
    function_[node].block = cursor_.block;
    selector_.select(node);
    isPooled = true;
  }
  if (cursor_.group.size() != groupSize + 1 || cursor_.group.back() != node)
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
  // The allocator may rematerialize it into any register of its class, so the form must reach them all.
  if (form.writes == 0 &&
      target_.registersOf(slots[0]).includes(allocatableRegisters(
          target_.registerClasses[slots[0].registerClass], function_.attributes.features)))
    made.flags |= MachineFlags::rematerializable |
                  (isPooled && form.addressSlot != noIndex ? MachineFlags::isPooled : 0);
  if (original.op == Op::Constant && original.immediate == 0)
    made.flags |= MachineFlags::isZero;
}

void ConstantMaker::start() {
  hoisted_.assign(1, {});
  firstHoisted_.assign(function_.blocks.size(), 0);
  const RegisterClass &general = target_.registerClasses[target_.registerClassOf(pointer_)];
  unsigned count = 0;
  for ([[maybe_unused]] const Register reg : conventionOf(function_.signature).preserved & general.members)
    ++count;
  sparesRegistersForCalls_ = count >= minPreservedForCalls;
}

/// It is the block before the current loop, if that runs much less often. A loop with a call hoists only from
/// the blocks that most iterations run.
BlockId ConstantMaker::hoistingTarget() const {
  LoopId loop = flow_.loopOf(cursor_.block);
  if (!loop || !options_.optimizes())
    return {};
  if (uses_.hasCall(loop) &&
      (!sparesRegistersForCalls_ ||
       flow_.frequency(cursor_.block) < minShareWithCalls * flow_.frequency(flow_.loops()[loop].header)))
    return {};
  // Go at most one loop further out. Beyond that, holding a register costs more than making the constant
  // again.
  if (const LoopId parent = flow_.loops()[loop].parent; parent && !uses_.hasCall(parent))
    loop = parent;
  const BlockId before = flow_.dominator(flow_.loops()[loop].header);
  if (function_[function_.terminator(before)].op == Op::Try) // Nothing may part a Try from its call.
    return {};
  return flow_.frequency(before) * minHoistingGain < flow_.frequency(cursor_.block) ? before : BlockId();
}

Value ConstantMaker::hoist(Value blockless, BlockId to) {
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

void ConstantMaker::selectHoisted(BlockId block) {
  for (uint32_t entry = firstHoisted_[block]; entry != 0; entry = hoisted_[entry].next)
    selectBlockless(hoisted_[entry].copy);
}

} // namespace pleat
