#include "debug/contents.h"

#include <algorithm>

namespace pleat {
namespace {

/// These keep the time and the memory linear. After the last sweep, nothing survives the head of a loop.
constexpr unsigned maxSweeps = 8;
constexpr size_t maxSlotsInAllBlocks = size_t{1} << 21, minSlots = 32;

} // namespace

void DebugContents::forEachOccupied(Home first, Home end, auto visit) {
  for (unsigned word = first / 64; word < end / 64U; ++word)
    for (uint64_t rest = occupied_[word]; rest != 0; rest &= rest - 1)
      visit(static_cast<Home>(64 * word + std::countr_zero(rest)));
}

inline void DebugContents::set(Home home, Held held) {
  Held &old = held_[home];
  if (held.watched == 0)
    held = {};
  if (old == held || home == noHome)
    return;
  const uint64_t bit = uint64_t{1} << home % 64;
  occupied_[home / 64] = held.watched != 0 ? occupied_[home / 64] | bit : occupied_[home / 64] & ~bit;
  if (isLogging_ && old.watched != 0) {
    --watched_[old.watched].homes;
    overwritten.push_back(home);
  }
  if (isLogging_ && held.watched != 0) {
    ++watched_[held.watched].homes;
    arrived.push_back(held.watched);
  }
  old = held;
}

void DebugContents::forgetFrom(Home first) {
  forEachOccupied(first, homeCount, [&](Home home) { set(home, {}); });
}

inline void DebugContents::apply(const Step &step) {
  const auto narrow = [&](Home home, uint16_t bytes) {
    set(home, {held_[home].watched, std::min(held_[home].bytes, bytes)});
  };
  switch (step.kind) {
  case Step::Kind::Define: return set(step.to, {step.subject, step.bytes});
  case Step::Kind::Copy:
    return set(step.to, {held_[step.from].watched, std::min(held_[step.from].bytes, step.bytes)});
  case Step::Kind::Narrow: return forEachOccupied(0, firstSlot, [&](Home home) { narrow(home, step.bytes); });
  case Step::Kind::LeaveFrame: return forgetFrom(firstSlot);
  case Step::Kind::Call: {
    const Convention &called = target_.conventions[step.subject];
    forEachOccupied(0, firstSlot, [&](Home home) {
      const auto reg = static_cast<Register>(home);
      if (!called.preserved.contains(reg) || reg == target_.machine().linkRegister)
        set(home, {});
      else if (called.preservedBytes != 0)
        narrow(home, called.preservedBytes);
    });
    // Before the second return, later code may have put other values into a slot.
    if (function_->attributes.callsReturnsTwice)
      forEachOccupied(firstSlot, homeCount, [&](Home home) {
        if (writerCounts_[slotAt(home)] > 1)
          set(home, {});
      });
  }
  }
}

void DebugContents::arriveAt(BlockId block) {
  for (const FunctionDebugInfo::Arrival &arrival : blocks_[block].arrivals.of(arrivals_))
    set(homeFor(arrival.home), {arrival.watched, arrival.bytes});
}

void DebugContents::enter(BlockId block) {
  if (!std::exchange(hasFrame_, true))
    overwritten.push_back(frameHome);
  decltype(occupied_) stale = occupied_;
  for (const Stored &each : blocks_[block].entering.of(stored_)) {
    stale[each.home / 64] &= ~(uint64_t{1} << each.home % 64);
    set(each.home, {each.watched, each.bytes});
  }
  for (unsigned word = 0; word < stale.size(); ++word)
    for (; stale[word] != 0; stale[word] &= stale[word] - 1)
      set(64 * word + std::countr_zero(stale[word]), {});
  arriveAt(block);
}

void DebugContents::startCall(uint32_t position) {
  if (const uint32_t first = positions_[position].firstStep;
      first != positions_[position + 1].firstStep && steps_[first].kind == Step::Kind::Call)
    apply(steps_[first]);
}

void DebugContents::finish(uint32_t position) {
  for (uint32_t step = positions_[position].firstStep; step < positions_[position + 1].firstStep; ++step)
    apply(steps_[step]);
}

void DebugContents::leaveFunction() {
  forgetFrom(0);
  overwritten.push_back(frameHome);
  hasFrame_ = false;
}

/// Keeps at the edge's destination only what the homes hold now too.
void DebugContents::flow(EdgeId edge) {
  llvm::SmallVector<std::pair<Home, Held>, 8> replaced;
  if (const auto found = info_->bypassed.find(edge.index); found != info_->bypassed.end())
    for (const BlockId empty : found->second) {
      for (const FunctionDebugInfo::Arrival &arrival : blocks_[empty].arrivals.of(arrivals_))
        replaced.emplace_back(homeFor(arrival.home), held_[homeFor(arrival.home)]);
      arriveAt(empty);
    }
  BlockFacts &to = blocks_[(*function_)[edge].to];
  if (!std::exchange(to.isReached, true)) {
    to.entering.first = stored_.size();
    forEachOccupied(0, homeCount,
                    [&](Home home) { stored_.push_back({home, held_[home].bytes, held_[home].watched}); });
    to.entering.count = stored_.size() - to.entering.first;
    to.isStale = true;
  } else {
    for (const Stored each : std::exchange(to.entering, {to.entering.first, 0}).of(stored_)) {
      const Held now = held_[each.home];
      to.isStale |= now.watched != each.watched || now.bytes < each.bytes;
      if (now.watched == each.watched)
        stored_[to.entering.first + to.entering.count++] = {each.home, std::min(each.bytes, now.bytes),
                                                            each.watched};
    }
  }
  for (const auto &[home, held] : llvm::reverse(replaced))
    set(home, held);
}

/// Returns whether another sweep is needed.
bool DebugContents::sweep() {
  bool isUnsettled = false;
  for (const BlockId block : order_) {
    BlockFacts &facts = blocks_[block];
    if (!std::exchange(facts.isStale, false))
      continue;
    enter(block);
    const IdRange<EdgeId> edges = function_->successors(block);
    const auto leave = [&](EdgeId edge) {
      flow(edge);
      const BlockFacts &to = blocks_[(*function_)[edge].to];
      isUnsettled |= to.isStale && to.rank <= facts.rank;
    };
    for (uint32_t step = facts.steps.first; step < facts.steps.end(); ++step) {
      apply(steps_[step]);
      if (step == facts.landingStep)
        leave(edges[1]);
    }
    for (uint32_t index = 0; index < (facts.landingStep != none ? 1 : edges.size()); ++index)
      leave(edges[index]);
  }
  return isUnsettled;
}

void DebugContents::sortBlocks() {
  order_.clear();
  llvm::SmallVector<std::pair<BlockId, uint32_t>, 32> path{{function_->order.front(), 0}};
  for (blocks_[path[0].first].rank = 0; !path.empty();) {
    auto &[block, visited] = path.back();
    if (const IdRange<EdgeId> edges = function_->successors(block); visited == edges.size()) {
      order_.push_back(path.pop_back_val().first);
    } else if (const BlockId to = (*function_)[edges[visited++]].to;
               std::exchange(blocks_[to].rank, 0) == none) {
      path.emplace_back(to, 0);
    }
  }
  std::ranges::reverse(order_);
  for (uint32_t rank = 0; const BlockId block : order_)
    blocks_[block].rank = rank++;
}

void DebugContents::analyze(const Function &function) {
  function_ = &function;
  info_ = function.debugInfo.get();
  preserved_ = target_.conventions[function.signature.convention].preserved;
  isLogging_ = false;
  hasFrame_ = true;
  forgetFrom(0);
  [](auto &...each) { (each.clear(), ...); }(parts_, positions_, steps_, slots_, stored_, overwritten,
                                             arrived);
  blocks_.assign(function.blocks.size(), {});
  slotHomes_.assign(function.stackObjects.size(), noHome);
  maxSlots_ =
      std::clamp<size_t>(maxSlotsInAllBlocks / function.order.size(), minSlots, homeCount - firstSlot);
  isShared_.assign(function.nodes.size(), false);
  for (const Value instruction : info_->sharedInstructions)
    isShared_[instruction] = true;
  arrivals_ = info_->arrivals;
  std::ranges::sort(arrivals_, {}, [](const FunctionDebugInfo::Arrival &each) {
    return std::tuple(each.block, each.watched, each.home.reg);
  });
  for (uint32_t index = arrivals_.size(); index-- > 0;) {
    Range &own = blocks_[arrivals_[index].block].arrivals;
    own = {index, own.count + 1};
  }
  for (const BlockId block : info_->sharedBlocks)
    blocks_[block].arrivals = {};
  listSteps();
  sortBlocks();

  blocks_[order_.front()].isStale = info_->watchedCount > 1;
  for (unsigned sweeps = 1; sweep(); ++sweeps)
    if (sweeps == maxSweeps)
      for (const BlockId block : order_)
        for (const EdgeId edge : function.successors(block))
          if (BlockFacts &to = blocks_[function[edge].to]; to.rank <= blocks_[block].rank) {
            to.entering.count = 0;
            to.isStale = true;
          }
  forgetFrom(0);
  watched_.assign(info_->watchedCount, {});
  isLogging_ = true;
}

/// A slot usually keeps a value for longest, and then a register that calls preserve.
DebugContents::Home DebugContents::find(uint32_t watched, unsigned bytes, bool mustBeGeneral) {
  Watched &value = watched_[watched];
  const auto serves = [&](Home home) {
    return held_[home].watched == watched && held_[home].bytes >= bytes &&
           (!mustBeGeneral || isGeneral(home));
  };
  if (value.homes == 0 || serves(value.chosen))
    return value.homes == 0 ? noHome : value.chosen;
  const auto meritOf = [&](Home home) {
    return home == noHome                                     ? 0
           : home >= firstSlot                                ? 3
           : preserved_.contains(static_cast<Register>(home)) ? 2
                                                              : 1;
  };
  Home best = noHome;
  forEachOccupied(0, homeCount, [&](Home home) {
    if (serves(home) && meritOf(home) > meritOf(best))
      best = home;
  });
  return best == noHome ? noHome : value.chosen = best;
}

} // namespace pleat
