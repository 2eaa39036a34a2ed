#include "allocate/parallel_moves.h"
#include "allocate/folds.h"

#include <algorithm>

namespace pleat {

Location MoveSequencer::spareSlot(Spare purpose, uint32_t bytes) {
  StackObjectId &slot = spareSlots_[purpose];
  if (!slot)
    slot = function_.stackObjects.append({.kind = StackObject::Kind::Spill});
  StackObject &object = function_.stackObjects[slot];
  object.size = std::max<uint64_t>(object.size, std::bit_ceil(bytes));
  object.alignment = std::min<uint64_t>(object.size, target_.machine().stackAlignment);
  return Location::of(slot);
}

MoveSequencer::Traffic &MoveSequencer::trafficAt(Location location) {
  if (location.index >= traffic_.size())
    traffic_.resize(location.index + 1);
  return traffic_[location.index];
}

/// A move with no register at either end goes through a scratch register. If none is free, one is saved and
/// restored around it.
void MoveSequencer::emit(const Move &move) {
  const auto isStoredAtOnce = [&] {
    const Op op = function_[move.value].op;
    return move.from.isRematerialized() && !isGeneric(op) &&
           move.bytes == function_.typeOf(move.value).bytes() &&
           findFold(target_, target_.form(op), 0, transferFor(target_, function_, move.value),
                    function_.attributes.features);
  };
  if (move.from.isRegister() || move.to.isRegister() || isStoredAtOnce()) {
    out_->push_back(move);
    return;
  }
  const RegisterClass &registers = target_.registerClasses[classOf(move)];
  Register scratch = registers.isStack ? *registers.members : findScratch_(classOf(move), cycleRegister_);
  const bool borrows = scratch == Register::None;
  const auto wholeBytes =
      static_cast<uint16_t>(widestTransfer(target_, classOf(move), function_.attributes.features).bytes);
  if (borrows) {
    scratch = target_.registerLists[registers.allocationOrder.first];
    out_->push_back({Location::of(scratch), spareSlot(ForBorrowing, wholeBytes), move.value, wholeBytes});
  }
  out_->push_back({move.from, Location::of(scratch), move.value, move.bytes});
  out_->push_back({Location::of(scratch), move.to, move.value, move.bytes});
  if (borrows)
    out_->push_back({spareSlot(ForBorrowing, wholeBytes), Location::of(scratch), move.value, wholeBytes});
}

/// A register stack is filled from its deepest register up, and emptied from the top down.
void MoveSequencer::flushStackRegisters() {
  auto isStacked = [&](Location location) {
    return location.isRegister() &&
           target_.registerClasses[target_.info(location.asRegister()).registerClass].isStack;
  };
  const size_t first = out_->size();
  std::erase_if(parallel_, [&](const Move &move) {
    if (!isStacked(move.from) && !isStacked(move.to))
      return false;
    out_->push_back(move);
    return true;
  });
  if (out_->size() > first + 1)
    std::ranges::sort(std::span(*out_).subspan(first), [](const Move &left, const Move &right) {
      return left.to.isRegister() ? left.to.index > right.to.index : left.from.index < right.from.index;
    });
}

/// Emits a move whose destination nobody reads, then the one that this frees, and so on.
void MoveSequencer::emitChain(uint32_t index) {
  for (uint32_t next = index + 1; next != 0;) {
    const Move move = parallel_[next - 1];
    emit(move);
    trafficAt(move.to).writer = 0;
    if (move.from.isRematerialized())
      return;
    Traffic &source = trafficAt(move.from);
    next = --source.readers == 0 ? source.writer : 0;
  }
}

Range MoveSequencer::flush(std::vector<Move> &out, ScratchFinder findScratch) {
  const auto first = static_cast<uint32_t>(out.size());
  out_ = &out;
  findScratch_ = findScratch;
  if (parallel_.size() == 1) {
    emit(parallel_.front());
    parallel_.clear();
    return {first, static_cast<uint32_t>(out.size() - first)};
  }
  flushStackRegisters();
  for (uint32_t index = 0; index < parallel_.size(); ++index) {
    const Move &move = parallel_[index];
    if (const uint32_t twin = trafficAt(move.to).writer) {
      // One value may go to one spill slot twice: as its own spill, and as the input of a folded, tied
      // output.
      assert(parallel_[twin - 1].from == move.from);
      parallel_[twin - 1].bytes = std::max(parallel_[twin - 1].bytes, move.bytes);
      continue;
    }
    trafficAt(move.to).writer = index + 1;
    if (!move.from.isRematerialized())
      ++trafficAt(move.from).readers;
  }
  auto isPending = [&](uint32_t index) { return trafficAt(parallel_[index].to).writer == index + 1; };
  for (uint32_t index = 0; index < parallel_.size(); ++index)
    if (isPending(index) && trafficAt(parallel_[index].to).readers == 0)
      emitChain(index);
  // The moves that are left form cycles. Each is opened by setting one source aside.
  for (uint32_t index = 0; index < parallel_.size(); ++index) {
    if (!isPending(index))
      continue;
    Move &move = parallel_[index];
    const bool isStack = target_.registerClasses[classOf(move)].isStack;
    cycleRegister_ = isStack ? Register::None : findScratch(classOf(move), Register::None);
    const Location source = move.from;
    move.from =
        cycleRegister_ != Register::None
            ? Location::of(cycleRegister_)
            : spareSlot(ForCycle,
                        transferFor(target_, classOf(move), move.bytes, function_.attributes.features).bytes);
    emit({source, move.from, move.value, move.bytes});
    ++trafficAt(move.from).readers;
    trafficAt(source).readers = 0;
    emitChain(trafficAt(source).writer - 1);
    cycleRegister_ = Register::None;
  }
  parallel_.clear();
  return {first, static_cast<uint32_t>(out.size() - first)};
}

} // namespace pleat
