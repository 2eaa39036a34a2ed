#include "select/constant_search.h"

#include "target/immediates.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

constexpr unsigned mostInstructions = 4;
/// A computed immediate with more numbers than this only ever starts a sequence.
constexpr size_t mostScannedNumbers = 64;
constexpr unsigned unreachable = UINT16_MAX;

bool isPureInstruction(const Target &target, const Rule &rule, FeatureSet features) {
  const Op op = target.steps[rule.steps.first].op;
  return (rule.features & ~features) == 0 && rule.steps.count == 1 && !rule.isGuarded && !isGeneric(op) &&
         target.form(op).writes == 0;
}

} // namespace

void ConstantSearch::prepare(FeatureSet features) {
  using enum PatternNode::Kind;
  const Type type = target_.machine().pointer;
  features_ = features;
  width_ = type.bits();
  starts_.clear();
  moves_.clear();
  leastCost_ = unreachable;
  startZeros_ = 0;
  for (const Op op : {Op::Constant, Op::Add, Op::Or, Op::Xor, Op::And, Op::Shl, Op::LShr}) {
    for (const Rule &rule : target_.rulesFor(RuleKind::Selection, op, type)) {
      const auto pattern = rule.pattern.of(target_.patterns);
      const bool masks = op == Op::Or && pattern.size() == 5 && pattern[1].kind == Operation &&
                         pattern[1].op == Op::And && pattern[2].kind == Any && pattern[3].kind == Constant;
      if (pattern.back().kind != Immediate || !isPureInstruction(target_, rule, features) ||
          !(op == Op::Constant || masks || (pattern.size() == 3 && pattern[1].kind == Any)))
        continue;
      const ImmediateKind &kind = target_.immediates[pattern.back().detail];
      if (kind.min == kind.max || (op != Op::Constant && kind.computed.count > mostScannedNumbers))
        continue;
      (op == Op::Constant ? starts_ : moves_)
          .push_back({&rule, &kind, op, masks ? target_.constants[pattern[3].detail].element : -1});
      leastCost_ = std::min<unsigned>(leastCost_, rule.cost);
      if (op == Op::Constant)
        startZeros_ = std::max<unsigned>(startZeros_, std::countr_zero<uint64_t>(kind.multipleOf));
    }
  }
  replacements_ = moves_;
  std::erase_if(replacements_, [](const Move &move) { return move.kept == -1; });
  // A load from the pool also takes at least one instruction for its address.
  const auto loads = target_.rulesFor(RuleKind::Selection, Op::Load, type);
  poolCost_ = loads.empty() ? unreachable : loads.front().cost + leastCost_;
}

unsigned ConstantSearch::costOfStart(int64_t number) const {
  const Node constant{.op = Op::Constant, .type = target_.machine().pointer, .immediate = number};
  for (const Move &start : starts_)
    if (immediateFor(target_, *start.kind, constant))
      return start.rule->cost;
  return unreachable;
}

/// Calls `visit(from, immediate)` for a few likely ways in which the move gives the number. Only the low
/// `width_` bits of each count, and the immediate may not fit.
template <class Visit>
void ConstantSearch::forEachOrigin(const Move &move, int64_t number, Visit visit) const {
  const ImmediateKind &kind = *move.kind;
  const uint64_t all = llvm::maskTrailingOnes<uint64_t>(width_), bits = number & all;
  if (move.op == Op::Shl) {
    const unsigned zeros = std::countr_zero(bits);
    visit(number >> zeros, zeros);
    if (startZeros_ != 0 && zeros > startZeros_)
      visit(number >> (zeros - startZeros_), zeros - startZeros_);
  } else if (move.op == Op::LShr) {
    const unsigned zeros = width_ - std::bit_width(bits);
    visit(bits << zeros | llvm::maskTrailingOnes<uint64_t>(zeros), zeros);
    visit(bits << zeros, zeros);
  } else if (move.kept != -1) {
    visit(bits & move.kept, bits & ~move.kept);
    visit(bits | ~move.kept, bits & ~move.kept);
  } else if (!kind.computed.empty()) {
    // Take the operand that changes the highest bits, which are the dearest to make in any other way.
    const uint64_t inverts = move.op == Op::And ? all : 0;
    uint64_t best = 0;
    for (const ComputedNumber &each : kind.computed.of(target_.computedNumbers))
      if (const uint64_t changed = (each.number ^ inverts) & all; (changed & ~(bits ^ inverts)) == 0)
        best = std::max(best, changed);
    if (move.op == Op::Or || move.op == Op::And)
      visit(bits ^ best, best ^ inverts);
  } else if (const unsigned zeros = std::countr_zero<uint64_t>(kind.multipleOf), top = zeros + kind.bits;
             move.op != Op::And && top < width_) {
    const uint64_t low =
        bits & llvm::maskTrailingOnes<uint64_t>(top) & ~llvm::maskTrailingOnes<uint64_t>(zeros);
    const uint64_t part = kind.min < 0 ? llvm::SignExtend64(low, top) : low;
    if (move.op == Op::Add)
      visit(bits - part, part);
    else if (move.op == Op::Xor ? part != low : part == low) // Each is tried only where the other fails.
      visit(bits ^ part, part);
  }
}

/// The least cost below `limit` of making the number with `depth` moves at most, or else `limit`.
unsigned ConstantSearch::search(int64_t number, unsigned limit, unsigned depth, std::span<const Move> moves,
                                LastStep *last) const {
  if (const unsigned cost = costOfStart(number); cost != unreachable || depth == 0 || number == 0)
    return std::min(cost, limit);
  for (const Move &move : moves) {
    forEachOrigin(move, number, [&](uint64_t fromBits, uint64_t immediateBits) {
      const int64_t from = llvm::SignExtend64(fromBits, width_);
      const Node immediate{.op = Op::Constant,
                           .type = target_.machine().pointer,
                           .immediate = llvm::SignExtend64(immediateBits, width_)};
      if (move.rule->cost + leastCost_ >= limit || from == number ||
          !immediateFor(target_, *move.kind, immediate))
        return;
      if (const unsigned cost =
              move.rule->cost + search(from, limit - move.rule->cost, depth - 1, moves, nullptr);
          cost < limit) {
        limit = cost;
        if (last)
          *last = {move.rule, from, immediate.immediate};
      }
    });
  }
  return limit;
}

ConstantSearch::LastStep ConstantSearch::find(int64_t number, FeatureSet features) {
  if (features_ != features)
    prepare(features);
  LastStep last;
  // Most numbers take two instructions, so the short sequences are tried first. Moves that replace bits make
  // any number, and others seldom shorten a longer sequence of them.
  for (unsigned depth = 1; depth < mostInstructions && !last.rule; ++depth)
    search(number, poolCost_ + 1, depth, depth == 1 || replacements_.empty() ? moves_ : replacements_, &last);
  return last;
}

} // namespace pleat
