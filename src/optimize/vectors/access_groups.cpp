// Finds where a loop's accesses go, and which of them become one access to a vector.
//
//   load a[2 * i]; load a[2 * i + 1]            one load, and a shuffle for each field
//   if (c) a[i] = x; else a[i] = y;             one store of a select, with no mask
#include "optimize/vectors/lanewise.h"
#include "optimize/vectors/scalar_loop.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr size_t maxLoopAccesses = 128;
constexpr int64_t maxFields = 8, maxFieldsForEachUsed = 4;

class AccessGrouping {
public:
  AccessGrouping(ScalarLoop &loop, bool mayMove) : loop_(loop), function_(loop.function), mayMove_(mayMove) {}

  void run() {
    loop_.groups.clear();
    loop_.readsAhead = false;
    for (LoopAccess &access : loop_.accesses)
      access.group = LoopValue::none;
    for (uint32_t index = 0; index < loop_.accesses.size(); ++index) {
      if (loop_.accesses[index].group != LoopValue::none)
        continue;
      AccessGroup group = groupFrom(index);
      setAlignment(group);
      for (const uint32_t member : group.members)
        loop_.accesses[member].group = loop_.groups.size();
      loop_.groups.push_back(std::move(group));
    }
  }

private:
  using Shape = AccessGroup::Shape;

  BlockSet blockOf(const LoopAccess &access) const { return 1U << loop_.values[access.position].block; }
  bool isConditional(const LoopAccess &access) const {
    return loop_.isConditional(loop_.values[access.position]);
  }

  bool hasSameBase(const LoopAccess &one, const LoopAccess &other) const {
    return one.base == other.base && one.type == other.type && other.address.varying.empty() &&
           function_[one.node].access().isInOtherSpace == function_[other.node].access().isInOtherSpace;
  }

  bool isAlwaysAccessed(const LoopAccess &load) const {
    BlockSet blocks = 0;
    for (const LoopAccess &other : loop_.accesses)
      blocks |=
          hasSameBase(load, other) && other.address.constant == load.address.constant ? blockOf(other) : 0;
    return !isConditional(load) || loop_.alwaysRunsAny(blocks);
  }

  /// Whether all that it could reach lies within one variable or stack object.
  bool staysInObject(const LoopAccess &load) const {
    const Linear &address = load.address;
    if (address.fixed.size() != 1 || address.fixed[0].factor != 1 || !llvm::isUInt<24>(loop_.trips.most) ||
        !llvm::isInt<24>(address.stride))
      return false;
    const auto within = loop_.intervalOf(address.varying, address.constant);
    const int64_t travel = address.stride * static_cast<int64_t>(loop_.trips.most - 1);
    return within &&
           loop_.bench.pointers.isAlwaysThere(
               {{address.fixed[0].value, 0, within->least + std::min<int64_t>(travel, 0)},
                static_cast<uint64_t>(within->most - within->least + std::abs(travel) + load.type.bytes())});
  }

  /// The bounds of an index hold only in the lanes that take part.
  bool needsNoMask(const LoopAccess &load) const {
    return !isConditional(load) ||
           (load.address.varying.empty() && (isAlwaysAccessed(load) || staysInObject(load)));
  }

  AccessGroup groupFrom(uint32_t index) {
    const LoopAccess &first = loop_.accesses[index];
    const int64_t size = first.type.bytes(), stride = std::abs(first.address.stride);
    const bool isMasked = first.stores ? isConditional(first) : !needsNoMask(first);
    AccessGroup alone{Shape::Indexed, {index}, first.position, isMasked, first.address.constant};
    if (!first.address.varying.empty() || stride % size != 0 || stride > maxFields * size)
      return alone;
    if (stride == 0) {
      alone.shape = first.stores || isMasked ? Shape::Indexed : Shape::Uniform;
      return alone;
    }
    AccessGroup group = alone;
    group.shape = Shape::Adjacent;
    group.fields = stride / size;
    if (!first.stores && group.fields == 1)
      return group;
    const int64_t last = addMembers(group);
    if (first.stores)
      return coverFields(group) ? group : alone;
    if (isMasked || std::ssize(group.members) * maxFieldsForEachUsed < group.fields)
      return alone;
    // The unused fields must lie towards the next iteration's record, which is known to be there.
    loop_.readsAhead |= last + size - group.start != stride;
    group.start = first.address.stride > 0 ? group.start : last + size - stride;
    return group;
  }

  /// Returns the highest offset.
  int64_t addMembers(AccessGroup &group) const {
    const LoopAccess &first = loop_.accesses[group.members[0]];
    const int64_t size = first.type.bytes();
    int64_t last = group.start;
    for (uint32_t index = group.members[0] + 1; mayMove_ && index < loop_.accesses.size(); ++index) {
      const LoopAccess &other = loop_.accesses[index];
      const int64_t offset = other.address.constant;
      if (other.group != LoopValue::none || other.stores != first.stores || !hasSameBase(first, other) ||
          (offset - last) % size != 0 ||
          std::max(last, offset) - std::min(group.start, offset) >= group.fields * size ||
          (!other.stores && !needsNoMask(other)))
        continue;
      group.members.push_back(index);
      group.start = std::min(group.start, offset);
      last = std::max(last, offset);
    }
    return last;
  }

  /// False if the stores may leave some field of a record as it is.
  bool coverFields(AccessGroup &group) const {
    std::array<BlockSet, maxFields> blocks{};
    for (const uint32_t member : group.members) {
      const LoopAccess &store = loop_.accesses[member];
      blocks[(store.address.constant - group.start) / store.type.bytes()] |= blockOf(store);
      group.position = store.position;
    }
    group.isMasked = !llvm::all_of(std::span(blocks).first(group.fields),
                                   [&](BlockSet each) { return loop_.alwaysRunsAny(each); });
    return !group.isMasked || group.fields == 1;
  }

  void setAlignment(AccessGroup &group) const {
    constexpr uint64_t maxAlignment = 1 << 16;
    const LoopAccess &first = loop_.accesses[group.members[0]];
    uint64_t known = llvm::MinAlign(group.start, maxAlignment);
    for (const Linear::Term &term : first.address.fixed) {
      const Op op = function_[term.value].op;
      const uint64_t own =
          op == Op::StackAddress || (op == Op::Symbol && !function_[term.value].symbol().isLocal())
              ? loop_.bench.pointers.alignmentOf({{term.value}})
          : loop_.find(term.value) ? 1
                                   : llvm::MinAlign(loop_.boundsOf(term.value).mayBeOne, maxAlignment);
      known = llvm::MinAlign(known, std::max<uint64_t>(own, 1) * term.factor);
    }
    group.alignment = first.type.bytes();
    for (const uint32_t member : group.members) {
      const LoopAccess &access = loop_.accesses[member];
      // The source promises an alignment only for an access that happens.
      const bool happens = group.isMasked || access.stores || isAlwaysAccessed(access);
      group.alignment = std::min(group.alignment, happens ? function_[access.node].alignment()
                                                          : llvm::MinAlign(known, access.address.stride));
    }
    group.startAlignment = known;
  }

  ScalarLoop &loop_;
  const Function &function_;
  const bool mayMove_;
};

} // namespace

Obstacle locateAccesses(ScalarLoop &loop) {
  const Function &function = loop.function;
  loop.forms.mostTrips = loop.trips.most;
  for (const auto &[position, own] : llvm::enumerate(loop.values)) {
    const Op op = function[own.value].op;
    if (op != Op::Load && op != Op::Store)
      continue;
    own.access = loop.accesses.size();
    LoopAccess access{own.value, accessedType(function, own.value), op == Op::Store,
                      loop.forms.of(addressOf(function, own.value)), static_cast<uint32_t>(position)};
    if (own.access == maxLoopAccesses || !llvm::isInt<40>(access.address.constant) ||
        !llvm::isInt<32>(access.address.stride))
      return "it is too large";
    access.base = llvm::find_if(loop.bases,
                                [&](uint32_t earlier) {
                                  const Linear &other = loop.accesses[earlier].address;
                                  return other.stride == access.address.stride &&
                                         areSameTerms(function, other.fixed, access.address.fixed);
                                }) -
                  loop.bases.begin();
    if (access.base == loop.bases.size())
      loop.bases.push_back(own.access);
    loop.accesses.push_back(std::move(access));
  }
  return nullptr;
}

void groupAccesses(ScalarLoop &loop, bool mayMove) { AccessGrouping(loop, mayMove).run(); }

} // namespace pleat::optimize
