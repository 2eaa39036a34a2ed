#include "optimize/vectors/packer.h"

#include "ir/hash_table.h"
#include "optimize/vectors/lanewise.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr unsigned maxPackDepth = 12, maxPacks = 48;

/// The operation that may take turns with this one, from lane to lane.
Op oppositeOf(const Node &node) {
  const Op op = node.is(Node::StrictFloat) ? Op::Undefined : node.op;
  return op == Op::Add    ? Op::Sub
         : op == Op::Sub  ? Op::Add
         : op == Op::FAdd ? Op::FSub
         : op == Op::FSub ? Op::FAdd
                          : node.op;
}

bool swapsFirstTwo(Op op) { return has(op, OpInfo::Commutes) || op == Op::FMulAdd || op == Op::FusedMulAdd; }

} // namespace

void AddressBook::clear() {
  bases_.clear();
  basesByHash_.clear();
  known_.clear();
}

Whereabouts AddressBook::of(Value access) {
  const auto [known, isNew] = known_.try_emplace(access.index);
  if (!isNew)
    return known->second;
  Linear sum = forms_.of(addressOf(function_, access));
  uint64_t hash = 0;
  for (const Linear::Term &term : sum.fixed) {
    const Node &node = function_[term.value];
    hash += mixHash(
        mixHash(node.block ? term.value.index : uint64_t{node.index()} << 32 | static_cast<unsigned>(node.op),
                term.factor),
        static_cast<unsigned>(term.extension));
  }
  uint32_t &base = basesByHash_.try_emplace(hash >> 1, bases_.size()).first->second;
  if (base == bases_.size() || !areSameTerms(function_, bases_[base], sum.fixed)) {
    base = bases_.size();
    bases_.push_back(std::move(sum.fixed));
  }
  return known->second = {2 * base + function_[access].access().isInOtherSpace, sum.constant};
}

Value Packer::pack(const Values &lanes, unsigned depth) {
  for (const auto &[known, vector] : packs_)
    if (known == lanes)
      return vector;
  const auto isA = [&](Op op) { return [=, this](Value lane) { return function_[lane].op == op; }; };
  Value vector;
  if (depth < maxPackDepth && packs_.size() < maxPacks && !llvm::all_equal(lanes))
    vector = llvm::all_of(lanes, isA(Op::Load))          ? packLoads(lanes)
             : llvm::all_of(lanes, isA(Op::ExtractLane)) ? packExtractions(lanes)
             : llvm::any_of(lanes, isA(Op::FNeg))        ? packNegations(lanes, depth + 1)
                                                         : packOperations(lanes, depth + 1);
  return packs_.emplace_back(lanes, vector ? vector : gather(lanes)).second;
}

Value Packer::gather(const Values &lanes) {
  llvm::append_range(gathered, lanes);
  return buildLanes(code_, lanes);
}

/// They may come in any order, and more than once.
Value Packer::packLoads(const Values &lanes) {
  if (!isLaneInMemory(function_.typeOf(lanes[0])) ||
      !llvm::all_of(lanes, [&](Value load) { return mayTake_(load) && isOrdinaryAccess(function_[load]); }))
    return {};
  const auto offsetOf = [&](Value load) { return addresses_.of(load).offset; };
  const auto [lowest, highest] = std::ranges::minmax(lanes, {}, offsetOf);
  const Node first = function_[lowest];
  const uint64_t size = first.type.bytes();
  const auto distanceOf = [&](Value load) {
    return static_cast<uint64_t>(offsetOf(load)) - offsetOf(lowest);
  };
  const uint64_t count = distanceOf(highest) / size + 1;
  if (count < 2 || count > lanes.size() || !std::has_single_bit(count) ||
      !llvm::all_of(lanes, [&](Value load) {
        return addresses_.of(load).base == addresses_.of(lowest).base && distanceOf(load) % size == 0;
      }))
    return {};
  llvm::append_range(taken, lanes);
  const Value all = code_.load(first.type.withLanes(count), addressOf(function_, lowest), first.alignment(),
                               Access{.isInOtherSpace = first.access().isInOtherSpace});
  return pickLanes(code_, all, {}, lanes.size(),
                   [&](int lane) { return static_cast<int>(distanceOf(lanes[lane]) / size); });
}

Value Packer::packExtractions(const Values &lanes) {
  const Value source = function_.operand(lanes[0], 0);
  const auto laneOf = [&](Value extraction) { return function_[function_.operand(extraction, 1)]; };
  if (!llvm::all_of(lanes, [&](Value each) {
        return mayTake_(each) && function_.operand(each, 0) == source && laneOf(each).op == Op::Constant &&
               laneOf(each).unsignedImmediate() < function_.typeOf(source).lanes();
      }))
    return {};
  llvm::append_range(taken, lanes);
  gathered.push_back(source);
  return pickLanes(code_, source, {}, lanes.size(),
                   [&](int lane) { return static_cast<int>(laneOf(lanes[lane]).immediate); });
}

/// Some lanes may be left as they are, as in a complex product.
Value Packer::packNegations(const Values &lanes, unsigned depth) {
  Values plain = lanes;
  for (Value &lane : plain)
    if (function_[lane].op == Op::FNeg && mayTake_(lane))
      lane = function_.operand(taken.emplace_back(lane), 0);
  if (plain == lanes)
    return {};
  const Value vector = pack(plain, depth), negated = code_.add(Op::FNeg, code_.typeOf(vector), {vector});
  const int count = static_cast<int>(lanes.size());
  return pickLanes(code_, negated, vector, count,
                   [&](int lane) { return plain[lane] == lanes[lane] ? count + lane : lane; });
}

/// How well the two would go into neighbouring lanes.
int Packer::likenessOf(Value one, Value other, unsigned depth) {
  const Node &left = function_[one], &right = function_[other];
  if (one == other)
    return 3;
  if (left.op != right.op)
    return oppositeOf(left) == right.op ? 1 : 0;
  if (left.op == Op::Load && addresses_.of(one).base == addresses_.of(other).base)
    return addresses_.of(other).offset - static_cast<uint64_t>(addresses_.of(one).offset) == left.type.bytes()
               ? 5
               : 3;
  if (depth == 0 || !isLanewise(left.op))
    return 2;
  const auto between = [&](unsigned ours, unsigned theirs) {
    return likenessOf(function_.operand(one, ours), function_.operand(other, theirs), depth - 1);
  };
  if (left.operands.count == 1)
    return 2 + between(0, 0);
  return 2 +
         std::max(between(0, 0) + between(1, 1), swapsFirstTwo(left.op) ? between(0, 1) + between(1, 0) : 0);
}

/// A list of lanes for each operand. Those that commute follow the lane before.
llvm::SmallVector<Values, 3> Packer::operandsOf(const Values &lanes) {
  constexpr unsigned lookAhead = 2;
  llvm::SmallVector<Values, 3> lists(function_[lanes[0]].operands.count);
  for (const Value lane : lanes) {
    Values own(function_.operands(lane).begin(), function_.operands(lane).end());
    const auto likeness = [&](Value first, Value second) {
      return likenessOf(lists[0].back(), first, lookAhead) + likenessOf(lists[1].back(), second, lookAhead);
    };
    if (!lists[0].empty() && swapsFirstTwo(function_[lane].op) &&
        likeness(own[1], own[0]) > likeness(own[0], own[1]))
      std::swap(own[0], own[1]);
    for (const auto [list, operand] : llvm::zip_equal(lists, own))
      list.push_back(operand);
  }
  return lists;
}

Value Packer::packOperations(const Values &lanes, unsigned depth) {
  const Node first = function_[lanes[0]];
  if (!isLanewise(first.op) || !isLane(first.type))
    return {};
  const Type source = function_.typeOf(function_.operand(lanes[0], 0));
  uint16_t flags = laneFlagsOf(first);
  Op other = first.op;
  for (const Value lane : lanes) {
    const Node &node = function_[lane];
    if ((node.op != first.op && node.op != oppositeOf(first)) || !mayTake_(lane) || !isLane(source) ||
        function_.typeOf(function_.operand(lane, 0)) != source ||
        ((node.flags ^ first.flags) & Node::FloatEffects) != 0)
      return {};
    other = node.op != first.op ? node.op : other;
    flags &= node.flags;
  }
  const size_t gatheredCount = gathered.size();
  Values operands;
  for (const Values &list : operandsOf(lanes))
    operands.push_back(pack(list, depth));
  // Two vectors that are built lane by lane cost more than the one that they would give.
  if (llvm::count_if(operands, [&](Value each) { return function_[each].op == Op::BuildVector; }) >=
      std::max<ptrdiff_t>(2, std::ssize(operands))) {
    gathered.truncate(gatheredCount);
    return {};
  }
  llvm::append_range(taken, lanes);
  const Type type = first.type.withLanes(lanes.size());
  const Value vector = computeLanes(code_, first.op, type, operands, flags);
  if (other == first.op)
    return vector;
  const int count = static_cast<int>(lanes.size());
  return pickLanes(code_, vector, computeLanes(code_, other, type, operands, flags), count,
                   [&](int lane) { return function_[lanes[lane]].op == other ? count + lane : lane; });
}

} // namespace pleat::optimize
