// The step `pack`: makes one store of a vector from stores to neighbouring places, and computes that vector
// as a whole.
//
//   store (fmul (load a[0]), %k), b[0]
//   store (fmul (load a[1]), %k), b[1]       ->       store (fmul (load a[0 ... 1]), (splat %k)), b[0 ... 1]
//
// All the new code goes where the last of the stores was, so accesses only ever move down. If each of two
// that may overlap stops short of the other's old place, they keep their order. So every question is asked of
// the block as it was. A scalar that something else uses stays, and is computed twice.
#include "ir/block_editor.h"
#include "ir/effects.h"
#include "optimize/vectors/lanewise.h"
#include "optimize/vectors/packer.h"

namespace pleat::optimize {
namespace {

/// No instruction moves past more than so many others.
constexpr uint32_t maxPackDistance = 256;
constexpr unsigned maxPackedLanes = 64;
constexpr float worthPacking = 0.9F;

class Packing final : public Step {
public:
  Packing(Workbench &bench, Trial &trial) : Step(bench), trial_(trial) {}

  bool run() override {
    hasPointers_ = false;
    replaced_.clear();
    addresses_.clear();
    if (!function_.mayContain(Op::Store))
      return false;
    for (size_t position = 0; position < function_.order.size(); ++position) {
      block_ = function_.order[position];
      if (function_.source->loops.lookup(block_.index).isVectorized)
        continue;
      for (uint32_t index = 0; index < function_[block_].code.count; ++index)
        if (const Value value = function_.code(block_)[index]; function_[value].op != Op::Bind)
          visit(value);
    }
    insertions_.commit(function_);
    for (const Value store : replaced_)
      function_.replace(store, function_.operand(store, 0));
    return !replaced_.empty();
  }

private:
  struct Seed {
    Value store;
    Type type;
    uint32_t position;
    Whereabouts place = {};
  };

  /// It collects a stretch of code with no call, fence or the like, and then packs that.
  void visit(Value value) {
    const Node &node = function_[value];
    if (effectsOf(node).any(Effects::Opaque | Effects::Volatile | Effects::Terminates) &&
        !isLifetime(node.op)) {
      if (seeds_.size() > 1)
        packStretch();
      seeds_.clear();
      code_.clear();
      return;
    }
    if (node.op == Op::Store && isOrdinaryAccess(node) && !node.access().isNonTemporal &&
        isLaneInMemory(accessedType(function_, value)))
      seeds_.push_back({value, accessedType(function_, value), static_cast<uint32_t>(code_.size())});
    code_.push_back(value);
  }

  /// Constants are left to `simplify`, and the rest would have to be put into the lanes one by one.
  bool isPromising(const Seed &seed) const {
    const Node &stored = function_[function_.operand(seed.store, 0)];
    return stored.block == block_ &&
           (isOneOf(stored.op, {Op::Load, Op::ExtractLane}) || isLanewise(stored.op));
  }

  void packStretch() {
    llvm::erase_if(seeds_, [&](const Seed &seed) { return !isPromising(seed); });
    if (seeds_.size() < 2 || trial_.registerBits() == 0)
      return;
    for (Seed &seed : seeds_)
      seed.place = addresses_.of(seed.store);
    std::ranges::sort(seeds_, {}, [](const Seed &seed) {
      return std::tuple(seed.place.base, seed.type.raw(), seed.place.offset, seed.position);
    });
    hasPositions_ = false;
    for (std::span<const Seed> rest = seeds_; !rest.empty();) {
      const auto last = std::ranges::adjacent_find(rest, [](const Seed &one, const Seed &next) {
        return next.place.base != one.place.base || next.type != one.type ||
               static_cast<uint64_t>(next.place.offset) - one.place.offset != one.type.bytes();
      });
      const size_t count = std::min<size_t>(last - rest.begin() + 1, rest.size());
      packNeighbours(rest.first(count),
                     std::min(trial_.registerBits() / rest[0].type.bits(), maxPackedLanes));
      rest = rest.subspan(count);
    }
  }

  /// What does not pay in so many lanes is tried in fewer.
  void packNeighbours(std::span<const Seed> seeds, size_t mostLanes) {
    while (seeds.size() > 1 && mostLanes > 1) {
      const size_t lanes = std::bit_floor(std::min(seeds.size(), mostLanes));
      if (!tryPacking(seeds.first(lanes)))
        packNeighbours(seeds.first(lanes), lanes / 2);
      seeds = seeds.subspan(lanes);
    }
  }

  bool mayOverlap(Value access, Value other) {
    const Node &node = function_[other];
    const bool stores = function_[access].op == Op::Store;
    if (!effectsOf(node).any(Effects::Opaque | (stores ? Effects::AccessesMemory : Effects::WritesMemory)))
      return false;
    const bool isPlain = isOneOf(node.op, {Op::Load, Op::Store});
    if (const Whereabouts ours = addresses_.of(access); isPlain && addresses_.of(other).base == ours.base) {
      const uint64_t distance = static_cast<uint64_t>(addresses_.of(other).offset) - ours.offset;
      return distance < accessedType(function_, access).bytes() ||
             -distance < accessedType(function_, other).bytes();
    }
    Pointers &pointers = bench_.pointers;
    if (!std::exchange(hasPointers_, true))
      pointers.analyze();
    const Location place = pointers.locationOf(access);
    if (isPlain)
      return pointers.mayAlias(place, pointers.locationOf(other));
    return pointers.mayWrite(other, place) || (stores && pointers.mayRead(other, place));
  }

  /// Whether the instruction lies in the stretch, and may move down to that position, as the stores do.
  bool maySink(Value node, uint32_t end, std::span<const Seed> stores) {
    const uint32_t position = node.index < positions_.size() ? positions_[node] : end + 1;
    if (position > end || code_[position] != node || end - position > maxPackDistance)
      return false;
    return !isOneOf(function_[node].op, {Op::Load, Op::Store}) ||
           llvm::none_of(std::span(code_).first(std::max(end, position + 1)).subspan(position + 1),
                         [&](Value other) {
                           return std::ranges::find(stores, other, &Seed::store) == stores.end() &&
                                  mayOverlap(node, other);
                         });
  }

  /// The scalar instructions that the packing would leave without a use, in their order.
  Values freedBy(std::span<const Seed> seeds, Packer &packer) {
    Values candidates = packer.taken, freed;
    for (const Seed &seed : seeds)
      candidates.push_back(seed.store);
    std::ranges::sort(candidates, std::greater(), [&](Value each) { return positions_[each]; });
    candidates.erase(llvm::unique(candidates), candidates.end());
    llvm::SmallDenseMap<uint32_t, int32_t, 32> lostUses;
    for (const Value scalar : packer.gathered)
      --lostUses[scalar.index];
    for (const Value node : candidates)
      if (uses_[node] - hasSideEffects(function_[node]) <= lostUses.lookup(node.index)) {
        freed.push_back(node);
        for (const Value operand : function_.operands(node))
          ++lostUses[operand.index];
      }
    std::ranges::reverse(freed);
    return freed;
  }

  bool tryPacking(std::span<const Seed> seeds) {
    if (!std::exchange(hasPositions_, true)) {
      positions_.resize(std::max(positions_.size(), function_.nodes.size()));
      for (const auto [position, node] : llvm::enumerate(code_))
        positions_[node] = position;
    }
    const Seed &last = *std::ranges::max_element(seeds, {}, &Seed::position);
    const Node lowest = function_[seeds[0].store];
    Values stored;
    for (const Seed &seed : seeds)
      stored.push_back(function_.operand(seed.store, 0));
    Sketch sketch(function_);
    sketch.setLocation(function_[last.store].location);
    const auto mayTake = [&](Value node) { return maySink(node, last.position, seeds); };
    Packer packer(sketch, addresses_, mayTake);
    const Value vector = packer.pack(stored);
    if (packer.taken.empty() || !llvm::all_of(seeds, [&](const Seed &seed) { return mayTake(seed.store); }))
      return false;
    sketch.store(vector, addressOf(function_, seeds[0].store), lowest.alignment(),
                 Access{.isInOtherSpace = lowest.access().isInOtherSpace});
    const Values freed = freedBy(seeds, packer);
    if (freed.size() == seeds.size() ||
        trial_.costOf(function_.code(sketch.block())) > worthPacking * trial_.costOf(freed))
      return false;

    sketch.keepNodes();
    for (const Value node : function_.code(sketch.block()))
      insertions_.before(last.store, node);
    for (const Value node : packer.taken)
      function_[node].flags &= ~Node::MustRaise;
    for (const Seed &seed : seeds)
      replaced_.push_back(seed.store);
    report(last, seeds.size());
    return true;
  }

  void report(const Seed &last, size_t count) const {
    if (program_.options.makesRemarks)
      trial_.notify({.kind = Notice::Kind::Passed,
                     .text = "vectorized " + std::to_string(count) + " stores of " + last.type.name(),
                     .pass = "slp-vectorizer",
                     .place = bench_.notes.placeOf(last.store, program_.module)});
  }

  Trial &trial_;
  AddressBook addresses_{function_, flow_};
  Insertions insertions_;
  BlockId block_;
  std::vector<Value> code_, replaced_;
  std::vector<Seed> seeds_;
  IdVector<Value, uint32_t> positions_; ///< In code_. Any other entry is stale.
  bool hasPositions_ = false, hasPointers_ = false;
};

} // namespace

StepPointer createPacking(Workbench &bench, Trial &trial) { return std::make_unique<Packing>(bench, trial); }

} // namespace pleat::optimize
