// Chooses the registers of runs, before any other piece gets one.
//
//   %x, %y = load2 [%p]              r6, r7 = load2 [r0]
//   %z = add %x, %y         ==>      r6 = add r6, r7
//   store2 %z, %y, [%q]              store2 r6, r7, [r1]
//
// From then on a run's registers count as fixed: its values are moved in and out, so any choice is correct.
// The choice is the one for which the most values can have their register for their whole live range, which
// needs no move. They get it at once, and may later be evicted like any piece.
#include "allocate/assign.h"

#include "ir/error.h"

#include <algorithm>

namespace pleat {
namespace {

/// In moves, each time that the run's instruction runs.
constexpr float runEvictionCost = 4, runWrappingCost = 0.001F;
/// In moves, each time that the function runs.
constexpr float runSavingCost = 1;

Register registerAfter(const Target &target, Register reg, unsigned count) {
  for (; count > 0; --count)
    reg = target.info(reg).next;
  return reg;
}

} // namespace

/// The most frequent runs go first, and of those the longest, since a shorter one may fit inside them.
void Assigner::placeRuns() {
  runRegisters.assign(function_.values.size(), Register::None);
  runs_.clear();
  for (const uint32_t number : ranges_.withRuns) {
    const auto slots = slotsOf(target_, function_, function_[ranges_.instruction(number)]);
    for (size_t index = 0; index < slots.size(); ++index) {
      if (slots[index].runPosition == 0 || slots[index].role == Slot::Role::TiedInput)
        continue;
      if (slots[index].runPosition == 1)
        runs_.push_back(
            {ranges_.frequency(ranges_.blockAt(readPoint(number))), number, static_cast<uint8_t>(index), 0});
      ++runs_.back().length;
    }
  }
  std::ranges::sort(runs_, {}, [](const Run &run) {
    return std::tuple(-run.frequency, -run.length, run.number, run.firstSlot);
  });
  for (const Run &run : runs_)
    placeRun(run);
  // A piece that has been evicted is among the postponed ones.
  const auto isDealtWith = [&](PieceId id) {
    return pieces[id].reg != Register::None || !pieces[id].mayEvict;
  };
  std::erase_if(spanning_, [&](const Waiting &waiting) { return isDealtWith(waiting.piece); });
  std::erase_if(local_, isDealtWith);
}

Assigner::RunEnds Assigner::endsOf(const Run &run) const {
  const Value instruction = ranges_.instruction(run.number);
  const auto slots = slotsOf(target_, function_, function_[instruction]);
  const Point read = readPoint(run.number), write = writePoint(run.number);
  RunEnds ends;
  for (uint8_t offset = 0; offset < run.length; ++offset) {
    const uint8_t own = run.firstSlot + offset;
    const Slot::Role role = slots[own].role;
    const Segment needed = role == Slot::Role::Input
                               ? Segment{read, write, function_.operand(instruction, own)}
                               : Segment{role == Slot::Role::Output ? write : read, write + 1, {}};
    for (const uint8_t slot : {slots[own].tie, own}) {
      if (slot == noIndex)
        continue;
      // So far each bundle is one piece, and they are in the same order.
      const BundleId bundle = ranges_.bundleOf(function_.operand(instruction, slot));
      const auto found = std::ranges::lower_bound(pieces, bundle.index, {},
                                                  [](const Piece &piece) { return piece.bundle.index; });
      ends.push_back({slot, offset, needed, bundle ? PieceId(found - pieces.begin()) : PieceId()});
    }
  }
  return ends;
}

/// Whether the piece, if it had the register, would have another value there while the instruction needs it.
bool Assigner::obstructs(PieceId id, const Segment &needed) const {
  const auto segments = segmentsOf(pieces[id]);
  const auto found = std::ranges::upper_bound(segments, needed.start, {}, &Segment::end);
  return found != segments.end() && found->start < needed.end && found->value != needed.value;
}

bool Assigner::mayTake(const RunEnd &end, Register reg) const {
  const Piece &piece = pieces[end.piece];
  return piece.reg == Register::None && piece.mayEvict && choices_[piece.choice].registers.contains(reg) &&
         !obstructs(end.piece, end.needed) && occupancy_.isFree(reg, segmentsOf(piece));
}

/// Whether the instruction's other operands can still find registers, if the run takes these.
bool Assigner::leavesEnough(const Run &run, RegisterSet registers) const {
  const Node &node = function_[ranges_.instruction(run.number)];
  const auto slots = slotsOf(target_, function_, node);
  const uint8_t registerClass = slots[run.firstSlot].registerClass;
  unsigned others = 0;
  for (uint32_t index = 0; index < slots.size(); ++index) {
    const Slot &slot = slots[index];
    if (const Register taken = slot.runPosition != 0 ? runRegisters[node.operands.first + index] : slot.fixed;
        taken != Register::None)
      registers.insert(taken);
    else if (!slot.isPinned() && slot.registerClass == registerClass && slot.role != Slot::Role::TiedInput &&
             function_.values[node.operands.first + index].isNode())
      ++others;
  }
  const auto suffices = [&](const Choice &choice) {
    return choice.order.empty() || (choice.registers - registers).size() >= others;
  };
  return suffices(choices_[registerClass]) &&
         suffices(choices_[target_.registerClasses.size() + registerClass]);
}

/// The frequency of the moves that are saved if the run starts at this register. Nothing if it cannot.
std::optional<float> Assigner::gainOf(const Run &run, const RunEnds &ends, Register first) {
  const auto slots = slotsOf(target_, function_, function_[ranges_.instruction(run.number)]);
  const RegisterSet usable = allocatableRegisters(target_.registerClasses[slots[run.firstSlot].registerClass],
                                                  function_.attributes.features) -
                             reservedForFrame_;
  RegisterSet registers;
  float gain = 0;
  for (const RunEnd &end : ends) {
    const Register reg = registerAfter(target_, first, end.offset);
    if (!usable.contains(reg) || !target_.takes(slots[end.slot], reg) ||
        !occupancy_.isUnconstrained(reg, {&end.needed, 1}))
      return std::nullopt;
    if (!registers.contains(reg)) {
      registers.insert(reg);
      gain -= paidFor.contains(reg) ? 0 : runSavingCost;
      gain -= target_.info(reg).encoding < target_.info(first).encoding ? runWrappingCost * run.frequency : 0;
      if (occupancy_.anyOwner(reg, {&end.needed, 1},
                              [&](PieceId owner) { return obstructs(owner, end.needed); }))
        gain -= runEvictionCost * run.frequency;
    }
    if (!end.piece || std::any_of(ends.begin(), &end, [&](const RunEnd &earlier) {
          return earlier.piece == end.piece && earlier.offset != end.offset;
        }))
      continue;
    if (pieces[end.piece].reg == reg) {
      gain += run.frequency;
    } else if (ranges_.affords(budget_, segmentsOf(pieces[end.piece])) && mayTake(end, reg)) {
      gain += run.frequency;
      if (constexpr uint32_t mostUses = 32; pieces[end.piece].uses.count <= mostUses) {
        gatherHints(pieces[end.piece]);
        if (const auto hint = std::ranges::find(hints_, reg, &Hint::reg); hint != hints_.end())
          gain += hint->frequency;
      }
    }
  }
  return leavesEnough(run, registers) ? std::optional(gain) : std::nullopt;
}

void Assigner::placeRun(const Run &run) {
  const Node &node = function_[ranges_.instruction(run.number)];
  const RunEnds ends = endsOf(run);
  // Of equally good choices the last wins, since conventions and other pieces favour the first registers.
  Register first = Register::None;
  float bestGain = 0;
  for (const Register reg : target_.registersOf(slotsOf(target_, function_, node)[run.firstSlot]))
    if (const std::optional<float> gain = gainOf(run, ends, reg);
        gain && (first == Register::None || *gain >= bestGain)) {
      first = reg;
      bestGain = *gain;
    }
  if (first == Register::None)
    throw CompileError("an instruction needs more consecutive registers than there are");

  for (const RunEnd &end : ends) {
    const Register reg = runRegisters[node.operands.first + end.slot] =
        registerAfter(target_, first, end.offset);
    if (occupancy_.anyOwner(reg, {&end.needed, 1},
                            [&](PieceId owner) { return obstructs(owner, end.needed); }))
      evict(reg, {&end.needed, 1});
    if (!end.piece)
      continue;
    if (ranges_.affords(budget_, segmentsOf(pieces[end.piece])) && mayTake(end, reg))
      assign(end.piece, reg);
    const auto uses = pieces[end.piece].uses.of(ranges_.uses);
    for (auto use = std::ranges::lower_bound(uses, readPoint(run.number) - 1, {}, &Use::point);
         use != uses.end() && use->point <= afterPoint(run.number); ++use)
      if (use->slot == end.slot && use->isMove() && !use->partner &&
          use->point == (use->defines() ? afterPoint(run.number) : readPoint(run.number) - 1))
        use->partner = Value::of(reg);
  }
  for (const RunEnd &end : ends) {
    const Register reg = runRegisters[node.operands.first + end.slot];
    paidFor.insert(reg);
    for (Point point = end.needed.start; point < end.needed.end; ++point)
      occupancy_.fix(reg, point);
  }
}

} // namespace pleat
