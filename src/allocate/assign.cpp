#include "allocate/assign.h"

#include "ir/error.h"
#include "target/frame_shape.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace pleat {
namespace {

/// Added to a piece's length, so that a short piece's weight depends on its uses more than on its length.
constexpr float lengthBias = 25 * pointsPerInstruction;
/// Scales the weight of a rematerializable value, which is cheap to evict.
constexpr float rematerializedDiscount = 0.4F;
constexpr size_t stressRegisters = 4;

/// How many registers --stress-allocator leaves a class. An instruction with early outputs may need one for
/// each operand.
unsigned registersUnderStress(const Target &target, const Function &function, unsigned registerClass) {
  unsigned count = stressRegisters;
  for (const BlockId block : function.order)
    for (const Value instruction : function.code(block))
      if (const auto slots = slotsOf(target, function, function[instruction]);
          std::ranges::count(slots, Slot::Role::EarlyOutput, &Slot::role) != 0)
        count = std::max<unsigned>(count, std::ranges::count(slots, registerClass, &Slot::registerClass));
  return count;
}

} // namespace

Assigner::Assigner(PassContext &context, LiveRanges &ranges, Occupancy &occupancy)
    : target_(context.target), options_(context.options), function_(context.function),
      flow_(context.controlFlow), ranges_(ranges), occupancy_(occupancy),
      choices_(2 * target_.registerClasses.size()) {
  for (const Convention &convention : target_.conventions)
    if (convention.preservedBytes != 0) {
      preservedBytes_ = std::min(preservedBytes_, convention.preservedBytes);
      partlyPreserved_ = partlyPreserved_ | convention.preserved;
    }
}

/// Takes those of the registers that this function may use, in the class's order.
void Assigner::fillChoice(Choice &choice, unsigned registerClass, RegisterSet registers) const {
  const RegisterClass &holder = target_.registerClasses[registerClass];
  registers = (registers & allocatableRegisters(holder, function_.attributes.features)) - reservedForFrame_;
  std::vector<Register> &order = choice.order;
  order.clear();
  for (const Register reg : holder.allocationOrder.of(target_.registerLists))
    if (registers.contains(reg) && !holder.isStack)
      order.push_back(reg);
  auto extras = holder.extraRegisters.of(target_.registerLists);
  if (options_.stressesAllocator) {
    // Keep both ends of the order, so that there are caller-saved and callee-saved registers.
    if (const unsigned kept = registersUnderStress(target_, function_, registerClass); order.size() > kept)
      order.erase(order.begin() + (kept - stressRegisters / 2), order.end() - stressRegisters / 2);
    extras = extras.last(std::min<size_t>(extras.size(), 1));
  }
  for (const Register reg : extras)
    if (registers.contains(reg))
      order.push_back(reg);
  choice.registers = {};
  for (const Register reg : order)
    choice.registers.insert(reg);
}

void Assigner::chooseRegisters() {
  const FrameShape frame(target_, function_);
  const Machine &machine = target_.machine();
  // Inline assembly may make a call without saying so.
  const bool mayUseLink = machine.allocatesLinkRegister && function_.assemblies.empty() &&
                          !function_.attributes.callsReturnsTwice;
  reservedForFrame_ = target_.reservedBy(function_.attributes.features);
  for (const Register reg :
       {frame.hasFramePointer || function_.attributes.chainsFrames ? machine.framePointer : Register::None,
        frame.hasBasePointer ? machine.basePointer : Register::None,
        mayUseLink ? Register::None : machine.linkRegister})
    if (reg != Register::None)
      reservedForFrame_.insert(reg);
  RegisterSet preserved = target_.conventions[function_.signature.convention].preserved;
  if (mayUseLink)
    preserved.insert(machine.linkRegister);
  const size_t classCount = target_.registerClasses.size();
  choiceCount_ = 2 * classCount;
  paidFor = {};
  for (size_t index = 0; index < classCount; ++index) {
    const RegisterClass &holder = target_.registerClasses[index];
    fillChoice(choices_[index], index, holder.allocatable);
    paidFor = paidFor | (choices_[index].registers - preserved);
    if (holder.bits / 8 > preservedBytes_) {
      fillChoice(choices_[classCount + index], index, holder.allocatable - partlyPreserved_);
      paidFor = paidFor | choices_[classCount + index].registers;
    }
  }
}

/// A value that the instruction has in several slots gets one register for all of them. So does a tied
/// output, for the slots that have its input.
RegisterSet Assigner::registersTakenBy(const Use &use) const {
  const Value instruction = ranges_.instruction(numberAt(use.point));
  const auto slots = slotsOf(target_, function_, function_[instruction]);
  const auto operands = function_.operands(instruction);
  RegisterSet registers =
      target_.registerClasses[ranges_.bundles[ranges_.bundleOf(use.value)].registerClass].allocatable;
  if (function_[instruction].op == Op::Move || function_[instruction].op == Op::MoveStackAddress)
    return registers;
  for (size_t index = 0; index < slots.size(); ++index)
    if (slots[index].role != Slot::Role::Other && !slots[index].isPinned() &&
        (operands[index] == use.value || (use.partner && operands[index] == use.partner)))
      registers = registers & target_.registersOf(slots[index]);
  return registers;
}

/// If the piece's uses have no register in common it gets none, and is split until they do.
uint16_t Assigner::choiceFor(const Piece &piece) {
  const Bundle &bundle = ranges_.bundles[piece.bundle];
  const RegisterClass &holder = target_.registerClasses[bundle.registerClass];
  const bool isWide = bundle.bytes > preservedBytes_ && ranges_.hasCalls;
  const size_t usual = bundle.registerClass + (isWide ? target_.registerClasses.size() : 0);
  if (holder.unrestricted.includes(choices_[usual].registers))
    return usual;
  RegisterSet taken = isWide ? holder.allocatable - partlyPreserved_ : holder.allocatable;
  for (const Use &use : usesOf(piece))
    if (!use.isMove() && !holder.unrestricted.includes(taken))
      taken = taken & registersTakenBy(use);
  if (taken.includes(choices_[usual].registers))
    return usual;
  for (size_t index = 2 * target_.registerClasses.size(); index < choiceCount_; ++index)
    if (choices_[index].wanted == taken)
      return index;
  if (choiceCount_ == choices_.size())
    choices_.emplace_back();
  choices_[choiceCount_].wanted = taken;
  fillChoice(choices_[choiceCount_], bundle.registerClass, taken);
  return choiceCount_++;
}

PieceId Assigner::addPiece(BundleId bundle, Range segments, Range uses, uint8_t splits) {
  Piece piece{.bundle = bundle, .segments = segments, .uses = uses, .splits = splits};
  const bool isRematerialized = ranges_.bundles[bundle].isRematerialized;
  for (const Use &use : usesOf(piece)) {
    // A move within the bundle costs nothing, wherever the bundle is.
    const bool isInternal = use.isMove() && use.partner.isNode() && ranges_.bundleOf(use.partner) == bundle;
    if (!isInternal && !(isRematerialized && use.defines()))
      piece.weight += use.isMove() ? use.frequency * 0.75F : use.frequency;
  }
  piece.choice = choiceFor(piece);
  float length = lengthBias;
  for (const Segment &segment : segmentsOf(piece))
    length += static_cast<float>(segment.end - segment.start);
  piece.weight *= (isRematerialized ? rematerializedDiscount : 1) / length;
  return pieces.append(piece);
}

bool Assigner::isLocal(const Piece &piece) const {
  return ranges_.blockAt(segmentsOf(piece).front().start) ==
         ranges_.blockAt(segmentsOf(piece).back().end - 1);
}

/// Fills hints_ with the registers that would save a move, the best first.
void Assigner::gatherHints(const Piece &piece) {
  hints_.clear();
  auto add = [&](Register reg, float frequency) {
    if (reg == Register::None)
      return;
    const auto found = std::ranges::find(hints_, reg, &Hint::reg);
    if (found != hints_.end())
      found->frequency += frequency;
    else if (choices_[piece.choice].registers.contains(reg))
      hints_.push_back({reg, frequency});
  };
  for (const Use &use : usesOf(piece)) {
    if (use.partner.isRegister())
      add(use.partner.asRegister(), use.frequency);
    else if (const BundleId other =
                 use.partner && !use.staysInBundle ? ranges_.bundleOf(use.partner) : BundleId())
      add(lastRegisters_[other], use.frequency);
  }
  add(lastRegisters_[piece.bundle], 0);
  for (size_t sorted = 1; sorted < hints_.size(); ++sorted)
    for (size_t index = sorted; index > 0 && hints_[index].frequency > hints_[index - 1].frequency; --index)
      std::swap(hints_[index], hints_[index - 1]);
}

/// The free register that would give the most instructions a short form, if any would.
Register Assigner::findWished(const Piece &piece) {
  const RegisterSet favoured = target_.registerClasses[ranges_.bundles[piece.bundle].registerClass].favoured;
  const RegisterSet usable = choices_[piece.choice].registers & paidFor;
  float forFavoured = 0;
  wished_.clear();
  for (const Use &use : usesOf(piece)) {
    if (use.wish.sharers == 0) {
      forFavoured += use.wish.isFavoured ? 1 : 0;
      continue;
    }
    const auto operands = function_.operands(ranges_.instruction(numberAt(use.point)));
    for (unsigned rest = use.wish.sharers; rest != 0; rest &= rest - 1) {
      const Value sharer = operands[std::countr_zero(rest)];
      const BundleId other = sharer.isNode() ? ranges_.bundleOf(sharer) : BundleId();
      const Register reg = other && other != piece.bundle ? lastRegisters_[other] : Register::None;
      if (reg == Register::None) {
        forFavoured += use.wish.isFavoured ? 0.5F : 0;
      } else if (usable.contains(reg) && (!use.wish.isFavoured || favoured.contains(reg))) {
        if (const auto found = std::ranges::find(wished_, reg, &Hint::reg); found != wished_.end())
          ++found->frequency;
        else
          wished_.push_back({reg, 1});
      }
    }
  }
  const auto segments = segmentsOf(piece);
  Hint best{Register::None, 0};
  for (const Hint &wish : wished_)
    if (const float gain = wish.frequency + (favoured.contains(wish.reg) ? forFavoured : 0);
        gain > best.frequency && occupancy_.isFree(wish.reg, segments))
      best = {wish.reg, gain};
  if (forFavoured > best.frequency)
    for (const Register reg : registersFor(piece))
      if ((favoured & usable).contains(reg) && occupancy_.isFree(reg, segments))
        return reg;
  return best.reg;
}

/// A register that is free for the whole piece, or none. It prefers a hint, and then one that need not be
/// saved.
Register Assigner::findFree(const Piece &piece) {
  const auto segments = segmentsOf(piece);
  gatherHints(piece);
  for (const Hint &hint : hints_)
    if (occupancy_.isFree(hint.reg, segments))
      return hint.reg;
  if (const Register reg = target_.shortForms.empty() ? Register::None : findWished(piece);
      reg != Register::None)
    return reg;
  Register unpaid = Register::None;
  for (const Register reg : registersFor(piece)) {
    const bool isPaidFor = paidFor.contains(reg);
    if ((isPaidFor || unpaid == Register::None) && occupancy_.isFree(reg, segments)) {
      if (isPaidFor)
        return reg;
      unpaid = reg;
    }
  }
  return unpaid;
}

/// The register to evict from: the one whose heaviest owner is lightest, if that is lighter than the piece.
Register Assigner::findVictims(const Piece &piece) {
  const auto segments = segmentsOf(piece);
  Register best = Register::None;
  float limit = piece.isMinimal ? std::numeric_limits<float>::max() : piece.weight;
  for (const Register reg : registersFor(piece)) {
    if (!occupancy_.isUnconstrained(reg, segments))
      continue;
    float heaviest = 0;
    if (occupancy_.anyOwner(reg, segments, [&](PieceId owner) {
          heaviest = std::max(heaviest, pieces[owner].weight);
          return pieces[owner].isMinimal || heaviest >= limit;
        }))
      continue;
    best = reg;
    limit = heaviest;
  }
  return best;
}

void Assigner::assign(PieceId id, Register reg) {
  Piece &piece = pieces[id];
  piece.reg = reg;
  occupancy_.take(reg, segmentsOf(piece), id);
  paidFor.insert(reg);
  if (lastRegisters_[piece.bundle] == Register::None)
    lastRegisters_[piece.bundle] = reg;
}

void Assigner::evict(Register reg, std::span<const Segment> segments) {
  victims_.clear();
  occupancy_.anyOwner(reg, segments, [&](PieceId owner) {
    if (std::exchange(pieces[owner].reg, Register::None) != Register::None)
      victims_.push_back(owner);
    return false;
  });
  for (const PieceId victim : victims_) {
    Piece &piece = pieces[victim];
    occupancy_.release(reg, segmentsOf(piece), victim);
    lastRegisters_[piece.bundle] = Register::None;
    piece.mayEvict = false;
    postpone(victim);
  }
}

/// Gives the piece a register, by eviction if need be. False if it gets none.
bool Assigner::tryAssign(PieceId id) {
  if (!ranges_.affords(budget_, segmentsOf(pieces[id])))
    return false;
  Register reg = findFree(pieces[id]);
  if (reg == Register::None && pieces[id].mayEvict) {
    reg = findVictims(pieces[id]);
    if (reg != Register::None)
      evict(reg, segmentsOf(pieces[id]));
  }
  if (reg != Register::None)
    assign(id, reg);
  else if (pieces[id].isMinimal)
    throw CompileError(std::string(function_.assemblies.size() == 0 ? "an instruction" : "inline assembly") +
                       " needs more registers than there are");
  return reg != Register::None;
}

void Assigner::postpone(PieceId id) {
  postponed_.push_back({pieces[id].weight, id});
  std::push_heap(postponed_.begin(), postponed_.end());
}

void Assigner::run() {
  chooseRegisters();
  budget_.start(ranges_.numberCount());
  pieces.clear();
  pieces.reserve(std::bit_ceil(2 * ranges_.bundles.size()));
  spanning_.clear();
  local_.clear();
  postponed_.clear();
  planner_.startFunction();
  lastRegisters_.assign(ranges_.bundles.size(), Register::None);
  isFolded_.assign(ranges_.numberCount(), false);
  for (size_t index = 0; index < ranges_.bundles.size(); ++index) {
    const Bundle &bundle = ranges_.bundles[BundleId(index)];
    if (target_.registerClasses[bundle.registerClass].isStack)
      continue;
    const PieceId id = addPiece(BundleId(index), bundle.segments, bundle.uses, 0);
    const Piece &piece = pieces[id];
    // A piece that starts or ends in a fixed register goes early, before another takes that register by
    // chance.
    if (!isLocal(piece) || usesOf(piece).front().partner.isRegister() ||
        usesOf(piece).back().partner.isRegister())
      spanning_.push_back({piece.weight, id});
    else
      local_.push_back(id);
  }
  if (!ranges_.withRuns.empty())
    placeRuns();
  std::sort(spanning_.rbegin(), spanning_.rend());
  // The search for a free register stops at the first obstacle, so its budget counts the words that it really
  // reads, and not the length of the piece.
  const uint64_t mostWords = (uint64_t{1} << 22) + 256 * uint64_t{ranges_.numberCount()};
  for (const Waiting &waiting : spanning_) {
    if (const Register reg =
            occupancy_.wordsTested() < mostWords ? findFree(pieces[waiting.piece]) : Register::None;
        reg != Register::None)
      assign(waiting.piece, reg);
    else
      postpone(waiting.piece);
  }
  for (const PieceId id : local_)
    if (!tryAssign(id))
      postpone(id);
  while (!postponed_.empty()) {
    std::pop_heap(postponed_.begin(), postponed_.end());
    const PieceId id = postponed_.back().piece;
    postponed_.pop_back();
    if (!tryAssign(id))
      split(id);
  }
}

} // namespace pleat
