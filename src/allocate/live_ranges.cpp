#include "allocate/live_ranges.h"

#include "allocate/occupancy.h"
#include "target/short_forms.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace pleat {

void LiveRanges::compute(Occupancy &occupancy) {
  values_.assign(function_.nodes.size(), {});
  defined_.clear();
  usedClasses_.assign(target_.registerClasses.size(), false);
  remoteUses_.resize(1);
  segments.clear();
  affinities_.clear();
  withRuns.clear();
  numberInstructions();
  budget_.start(numberCount());
  cycleEnds_.clear();

  liveEnds_.assign(function_.order.size(), 0);
  liveBlocks_.assign(function_.order.size() / 64 + 1, 0);
  segments.reserve(std::bit_ceil(4 * defined_.size()));
  uint32_t useCount = 0;
  for (const Value value : defined_) {
    buildSegments(value);
    Range &range = values_[value].uses;
    range.first = useCount;
    useCount += std::exchange(range.count, 0);
  }
  uses.reserve(std::bit_ceil(size_t{2} * useCount)); // Bundles and pieces append copies of them.
  uses.resize(useCount);
  collectUses(occupancy);
  coalesce();
}

void LiveRanges::noteDefinition(Value value, Point point) {
  ValueFacts &facts = values_[value];
  facts.definition = point;
  facts.registerClass = target_.registerClassOf(function_.typeOf(value));
  usedClasses_[facts.registerClass] = true;
  facts.localEnd = nextReadPoint(point);
  ++facts.uses.count;
  defined_.push_back(value);
}

void LiveRanges::noteUse(Value value, Point end, Point blockStart) {
  if (!hasLiveRange(value))
    return;
  ValueFacts &facts = values_[value];
  ++facts.uses.count;
  if (facts.definition >= blockStart) {
    facts.localEnd = std::max(facts.localEnd, end);
  } else {
    remoteUses_.push_back({end, facts.remoteUses});
    facts.remoteUses = remoteUses_.size() - 1;
  }
}

/// Numbers the instructions, and notes each value's definition and uses. A tied input counts as an ordinary
/// one here, since commuting may yet choose another input to tie.
void LiveRanges::numberInstructions() {
  instructions_.clear();
  blockOfNumber_.clear();
  blockStarts_.clear();
  frequencies_.clear();
  predecessorLists_.clear();
  predecessors_.clear();
  for (uint32_t position = 0; position < function_.order.size(); ++position) {
    const BlockId block = function_.order[position];
    const Point start = readPoint(instructions_.size());
    blockStarts_.push_back(start);
    frequencies_.push_back(flow_.frequency(block));
    predecessorLists_.push_back({static_cast<uint32_t>(predecessors_.size()),
                                 static_cast<uint32_t>(flow_.predecessors(block).size())});
    for (const ControlFlow::Predecessor &from : flow_.predecessors(block))
      predecessors_.push_back(flow_.position(from.block));
    instructions_.emplace_back();
    for (const Value parameter : function_.parametersOf(block)) {
      noteDefinition(parameter, start);
      values_[parameter].uses.count += flow_.predecessors(block).size();
    }
    for (const Value instruction : function_.code(block)) {
      const auto number = static_cast<uint32_t>(instructions_.size());
      instructions_.push_back(instruction);
      forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
        const bool isFixed = operand.isPinned();
        if (!operand.isOutput())
          noteUse(value, readPoint(number) + (isFixed ? 0 : 1), start);
        else if (isFixed)
          noteDefinition(value, afterPoint(number));
        else
          noteDefinition(value, operand.role == Slot::Role::Output ? writePoint(number) : readPoint(number));
      });
    }
    blockOfNumber_.resize(instructions_.size(), position);
    for (const EdgeId edge : function_.successors(block))
      for (const Value argument : function_.arguments(edge))
        noteUse(argument, readPoint(instructions_.size()), start);
  }
  blockStarts_.push_back(readPoint(instructions_.size()));
}

/// Walks back through the blocks from each use to the definition, so the cost is in proportion to the live
/// range.
void LiveRanges::buildSegments(Value value) {
  ValueFacts &facts = values_[value];
  facts.segments = {static_cast<uint32_t>(segments.size()), 1};
  segments.push_back({facts.definition, facts.localEnd, value});
  if (facts.remoteUses == 0)
    return;
  if (budget_.isSpent()) {
    segments.back().end = furthestEnd(value);
    return;
  }
  const uint32_t home = blockAt(facts.definition);
  uint32_t last = home;
  auto reach = [&](uint32_t block, Point end) {
    if (block == home)
      return;
    if (liveEnds_[block] == 0) {
      pending_.push_back(block);
      liveBlocks_[block / 64] |= uint64_t{1} << block % 64;
      last = std::max(last, block);
    }
    liveEnds_[block] = std::max(liveEnds_[block], end);
  };
  for (uint32_t use = facts.remoteUses; use != 0; use = remoteUses_[use].next)
    reach(blockAt(remoteUses_[use].end - 1), remoteUses_[use].end);
  while (!pending_.empty()) {
    const uint32_t block = pending_.back();
    pending_.pop_back();
    budget_.spend(predecessorLists_[block].count);
    for (const uint32_t predecessor : predecessorLists_[block].of(predecessors_))
      reach(predecessor, blockEnd(predecessor));
  }
  segments.back().end = blockEnd(home);
  for (uint32_t word = home / 64; word <= last / 64; ++word)
    for (uint64_t bits = std::exchange(liveBlocks_[word], 0); bits != 0; bits &= bits - 1) {
      const uint32_t block = word * 64 + std::countr_zero(bits);
      const Point end = std::exchange(liveEnds_[block], 0);
      if (segments.back().end == blockStart(block))
        segments.back().end = end;
      else
        segments.push_back({blockStart(block), end, value});
    }
  facts.segments.count = segments.size() - facts.segments.first;
}

/// A bound on the end of a live range that needs no walk: the last use or, if that lies in loops, their end.
Point LiveRanges::furthestEnd(Value value) {
  if (cycleEnds_.empty()) {
    const uint32_t count = predecessorLists_.size();
    cycleEnds_.resize(count);
    uint32_t end = 0;
    for (uint32_t block = 0; block < count; ++block) {
      for (const uint32_t predecessor : predecessorLists_[block].of(predecessors_))
        end = std::max(end, predecessor >= block ? predecessor + 1 : 0);
      cycleEnds_[block] = end;
    }
    for (uint32_t block = count; block-- > 0;)
      if (cycleEnds_[block] > block + 1)
        cycleEnds_[block] = cycleEnds_[cycleEnds_[block] - 1];
  }
  Point end = 0;
  for (uint32_t use = values_[value].remoteUses; use != 0; use = remoteUses_[use].next)
    end = std::max(end, remoteUses_[use].end);
  return std::max(end, blockStart(cycleEnds_[blockAt(end - 1)]));
}

bool LiveRanges::affordsLong(WorkBudget &budget, std::span<const Segment> list) const {
  if (budget.isSpent())
    return false;
  for (const Segment &segment : list)
    budget.spend(1 + (segment.end - segment.start) / 64 + blockAt(segment.end - 1) - blockAt(segment.start));
  return true;
}

Segment *LiveRanges::segmentEndingAt(Value value, Point end) {
  const auto own = values_[value].segments.of(segments);
  const auto found = std::ranges::lower_bound(own, end, {}, &Segment::end);
  return found != own.end() && found->end == end ? &*found : nullptr;
}

/// Of two inputs that commute, ties the one that dies here, since that needs no copy. If both die, it prefers
/// a block parameter or a value computed in place from one, which is likely to come round a loop as the
/// output.
void LiveRanges::commuteForTie(Value instruction, uint32_t number) {
  const Node &node = function_[instruction];
  const Form &form = target_.form(node.op);
  const Slot &output = target_.slots[form.slots.first];
  if (output.role != Slot::Role::TiedOutput || output.isPinned() ||
      (output.tie != form.commutes[0] && output.tie != form.commutes[1]))
    return;
  Value &tied = function_.operands(instruction)[output.tie];
  Value &other = function_.operands(instruction)[form.commutes[0] ^ form.commutes[1] ^ output.tie];
  if (!segmentEndingAt(other, readPoint(number) + 1))
    return;
  auto rank = [&](Value input) {
    const Node &definition = function_[input];
    if (definition.op == Op::Parameter)
      return 2;
    const bool continuesChain = !isGeneric(definition.op) && tiedInputOf(target_, function_, input, 0) &&
                                function_[tiedInputOf(target_, function_, input, 0)].op == Op::Parameter;
    return continuesChain ? 1 : 0;
  };
  if (!segmentEndingAt(tied, readPoint(number) + 1) || rank(other) > rank(tied))
    std::swap(tied, other);
}

/// What would give the instruction a short form, for each of its slots.
LiveRanges::Wishes LiveRanges::wishesOf(const Node &node, const Form &form) const {
  Wishes wishes = {};
  const Instruction instruction(target_, function_, node, form);
  bool isFirst = true;
  for (const ShortForm &entry : form.shortForms.of(target_.shortForms)) {
    if (ShortSlots held; !fitsShortForm(instruction, entry, held))
      continue;
    const Slot *const slots = &target_.slots[target_.form(entry.form).slots.first];
    const uint8_t *const end = entry.slots + form.slots.count;
    for (unsigned index = 0; index < form.slots.count; ++index) {
      if (entry.slots[index] == noIndex || slots[entry.slots[index]].role == Slot::Role::Other)
        continue;
      const Slot &slot = slots[entry.slots[index]];
      const RegisterClass &registers = target_.registerClasses[slot.registerClass];
      if (isFirst)
        wishes[index].isFavoured = (target_.registersOf(slot) & registers.allocatable) == registers.favoured;
      if (slot.tie != noIndex && target_.slots[form.slots.first + index].tie == noIndex)
        wishes[index].sharers |= 1U << (std::find(entry.slots, end, slot.tie) - entry.slots);
    }
    isFirst = false;
  }
  return wishes;
}

void LiveRanges::collectInstruction(uint32_t number, float frequency, Occupancy &occupancy) {
  const Value instruction = instructions_[number];
  Wishes wishes = {};
  if (const Op op = function_[instruction].op; !isGeneric(op)) {
    const Form &form = target_.form(op);
    if (form.commutes[0] != noIndex)
      commuteForTie(instruction, number);
    if (form.hasRuns)
      withRuns.push_back(number);
    if (!form.shortForms.empty())
      wishes = wishesOf(function_[instruction], form);
  } else if (const Machine &machine = target_.machine();
             op == Op::Move && machine.allocatesLinkRegister &&
             function_.operand(instruction, 1) == Value::of(machine.linkRegister)) {
    for (Point point = 0; point <= readPoint(number); ++point) // The return address is still there.
      occupancy.fix(machine.linkRegister, point);
  }
  Value tiedInput;
  forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
    Use use{readPoint(number), frequency, value, {}, Use::Kind::Read, operand.slot};
    if (operand.slot < wishes.size())
      use.wish = wishes[operand.slot];
    if (operand.isPinned()) {
      use.kind = operand.isOutput() ? Use::Kind::MovedTo : Use::Kind::MovedFrom;
      use.point = operand.isOutput() ? afterPoint(number) : readPoint(number) - 1;
      if (!operand.isInRun) {
        use.partner = Value::of(operand.fixed);
        occupancy.fix(operand.fixed, operand.isOutput() ? writePoint(number) : readPoint(number));
        if (operand.role == Slot::Role::EarlyOutput)
          occupancy.fix(operand.fixed, readPoint(number));
      }
      // The Entry's registers are filled before its block starts, so moves on the edge into it must spare
      // them.
      if (function_[instruction].op == Op::Entry)
        for (Point point = readPoint(number - 1); point < writePoint(number); ++point)
          occupancy.fix(operand.fixed, point);
    } else if (operand.isOutput()) {
      use.kind = Use::Kind::Written;
      use.point = values_[value].definition;
      use.partner = tiedInputOf(target_, function_, instruction, operand.slot);
      if (use.partner) {
        affinities_.push_back({frequency, value, use.partner});
        if (!isReadTwiceApart(target_, function_, instruction, use.partner))
          tiedInput = use.partner;
        // A tied input that dies here ends at its move, since the instruction reads the output's register.
        if (Segment *last =
                tiedInput == use.partner ? segmentEndingAt(tiedInput, readPoint(number) + 1) : nullptr)
          --last->end;
        addUse({readPoint(number) - 1, frequency, use.partner, value, Use::Kind::MovedFrom, noIndex});
      }
    } else if (operand.role == Slot::Role::TiedInput || value == tiedInput) {
      return;
    }
    if (hasLiveRange(value))
      addUse(use);
  });
}

/// The registers of every class in which the function has a value.
RegisterSet LiveRanges::usableRegisters() const {
  RegisterSet registers;
  for (const auto [index, registerClass] : llvm::enumerate(target_.registerClasses)) {
    if (usedClasses_[index])
      registers = registers | registerClass.members |
                  allocatableRegisters(registerClass, function_.attributes.features);
  }
  return registers;
}

void LiveRanges::collectUses(Occupancy &occupancy) {
  const RegisterSet registers = usableRegisters();
  hasCalls = false;
  occupancy.reset(registers, blockStarts_.back());
  // Calls whose points lie in one word of the occupancy's bits mark what they overwrite together.
  const Convention *convention = nullptr;
  uint32_t callWord = 0;
  uint64_t callMask = 0;
  auto flushCalls = [&] {
    if (callMask != 0)
      for (const Register reg : registers - convention->preserved)
        occupancy.fix(reg, callWord, callMask);
    callMask = 0;
  };
  for (uint32_t position = 0; position < function_.order.size(); ++position) {
    const BlockId block = function_.order[position];
    const auto parameters = function_.parametersOf(block);
    for (size_t index = 0; index < parameters.size(); ++index)
      for (const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
        const Value argument = function_.arguments(from.edge)[index];
        if (!argument)
          continue;
        const float onEdge = flow_.frequency(from.block) * function_[from.edge].probability;
        addUse({blockStart(position), onEdge, parameters[index], argument, Use::Kind::MovedTo, noIndex});
        // A move on a critical edge costs a jump too.
        if (hasLiveRange(argument))
          affinities_.push_back({onEdge * (function_[from.block].successors.count > 1 ? 2.5F : 1.25F),
                                 parameters[index], argument});
      }
    for (uint32_t number = numberAt(blockStart(position)) + 1; number < numberAt(blockEnd(position));
         ++number) {
      collectInstruction(number, frequency(position), occupancy);
      if (const Convention *called = calledConvention(target_, function_[instructions_[number]])) {
        if (called != convention || writePoint(number) / 64 != callWord)
          flushCalls();
        convention = called;
        hasCalls = true;
        callWord = writePoint(number) / 64;
        callMask |= uint64_t{1} << writePoint(number) % 64;
      }
    }
    for (const EdgeId edge : function_.successors(block)) {
      const auto arguments = function_.arguments(edge);
      for (size_t index = 0; index < arguments.size(); ++index)
        if (hasLiveRange(arguments[index]))
          addUse({blockEnd(position) - 1, frequency(position) * function_[edge].probability, arguments[index],
                  function_.parametersOf(function_[edge].to)[index], Use::Kind::MovedFrom, noIndex});
    }
  }
  flushCalls();
}

} // namespace pleat
