// Uses SumOfDistances in place of the extension of bytes, where only the sum of all the lanes is observed. It
// then does not matter which lane a term is added to, also in a loop's accumulators.
//
//   %w: v16i32 = zext %bytes          %d: v16i8 = sumofdistances %bytes, v16i8 0
//   %s: i32 = reduce %w with add      %q: v4i32 = bitcast %d
//                                     %w: v16i32 = shuffle %q, v4i32 0 [...]     ; padded with zeros
//                                     %s: i32 = reduce %w with add
#include "prepare/rewrites.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

class SumRegrouping {
public:
  SumRegrouping(Function &function, const Target &target) : function_(function), target_(target) {}

  void run() {
    shortest_ = typeFor(0);
    if (shortest_.isNone())
      return;
    findTerms();
    if (terms_.empty())
      return;
    findExposed();
    llvm::erase_if(terms_, [&](Value term) { return exposed_.contains(term.index); });
    llvm::DenseSet<uint32_t> regrouped;
    for (const Value term : terms_) {
      regrouped.insert(term.index);
      for (const Value bytes : distanceIn(term).value_or(std::array<Value, 2>{}))
        if (bytes && op(bytes) == Op::Load && !function_[bytes].is(Node::Volatile))
          paddedLoads_[bytes.index] = {};
    }
    if (regrouped.empty())
      return;
    builder_.rewrite(function_, [&](Value node) {
      if (regrouped.contains(node.index))
        return function_.replace(node, regroup(node));
      builder_.place(node);
      if (const auto load = paddedLoads_.find(node.index); load != paddedLoads_.end())
        load->second = loadPadded(node);
    });
  }

private:
  Op op(Value value) const { return function_[value].op; }
  Type type(Value value) const { return function_.typeOf(value); }

  /// The longest type with a rule for SumOfDistances that so many bytes fill, or else the shortest. Void if
  /// there is none.
  Type typeFor(unsigned bytes) const {
    const auto merit = [&](Type vector) {
      const auto size = static_cast<int>(vector.bytes());
      return size <= static_cast<int>(bytes) ? size : -size;
    };
    const Abilities abilities(target_, function_);
    Type best;
    for (const LegalType &legal : target_.legalTypes)
      if (abilities.isLegal(legal.type) && abilities.cost(Op::SumOfDistances, legal.type) &&
          (best.isNone() || merit(legal.type) > merit(best)))
        best = legal.type;
    return best;
  }

  /// If the term extends |a - b|, in the form umax(a, b) - umin(a, b) that a rewrite gives it: a and b.
  std::optional<std::array<Value, 2>> distanceIn(Value term) const {
    const Value bytes = function_.operand(term, 0);
    if (op(bytes) != Op::Sub)
      return std::nullopt;
    const Value greater = function_.operand(bytes, 0), lesser = function_.operand(bytes, 1);
    if (op(greater) != Op::UMax || op(lesser) != Op::UMin ||
        !std::ranges::equal(function_.operands(greater), function_.operands(lesser)))
      return std::nullopt;
    return std::array{function_.operand(greater, 0), function_.operand(greater, 1)};
  }

  /// Finds the extensions of bytes that are worth replacing. Less than a register of plain bytes is extended
  /// as quickly as it is added up.
  void findTerms() {
    for (const BlockId block : function_.order)
      for (const Value node : function_.code(block)) {
        const Type wide = type(node);
        if (op(node) == Op::ZeroExtend && wide.isVector() &&
            type(function_.operand(node, 0)).element() == i8 &&
            llvm::is_contained({16U, 32U, 64U}, wide.elementBits()) && std::has_single_bit(wide.lanes()) &&
            wide.lanes() >= (distanceIn(node) ? 4 : shortest_.bytes()))
          terms_.push_back(node);
      }
  }

  /// Finds the exposed vectors: those of which more than the sum of the lanes can be observed.
  void findExposed() {
    llvm::DenseMap<uint32_t, llvm::SmallVector<Value, 2>> addends;
    llvm::SmallVector<Value> pending;
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block))
        for (const Value operand : function_.operands(node)) {
          // A sum that is wider than the lanes does expose them, because it extends each lane first.
          if (!type(operand).isVector() ||
              (isSumOfLanes(function_[node]) && type(node) == type(operand).element()))
            continue;
          if (op(node) == Op::Add || op(node) == Op::Sub)
            addends[node.index].push_back(operand);
          else
            pending.push_back(operand);
        }
      for (const EdgeId edge : function_.successors(block))
        for (const auto [parameter, argument] :
             llvm::zip_equal(function_.parametersOf(function_[edge].to), function_.arguments(edge)))
          if (type(argument).isVector())
            addends[parameter.index].push_back(argument);
    }
    while (!pending.empty())
      if (const Value next = pending.pop_back_val(); exposed_.insert(next.index).second)
        pending.append(addends.lookup(next.index));
  }

  /// The vector's lanes from `first` on, cut off or padded with zeros to the length of `result`.
  Value window(Value vector, unsigned first, Type result) {
    const Type whole = type(vector);
    if (whole == result)
      return vector;
    const size_t mask = function_.masks.size();
    for (unsigned lane = 0; lane < result.lanes(); ++lane)
      function_.masks.push_back(static_cast<int32_t>(
          first + lane < whole.lanes() ? first + lane : whole.lanes() + lane % whole.lanes()));
    return builder_.add(Op::Shuffle, result, {vector, function_.constant(whole, 0)}, Node::pack(mask));
  }

  /// Loads the bytes as a scalar into a vector of zeros, which is one instruction. Returns no value if they
  /// do not fit a scalar.
  Value loadPadded(Value load) {
    const Type scalar = Type::integer(type(load).bits()), bytes = shortest_;
    if (scalar.bits() > 64 || scalar.bits() >= bytes.bits())
      return {};
    const Type lanes = scalar.withLanes(bytes.bits() / scalar.bits());
    const Value bits = builder_.load(scalar, function_.operand(load, 0), function_[load].alignment(),
                                     function_[load].access());
    const Value padded =
        builder_.add(Op::InsertLane, lanes, {function_.constant(lanes, 0), bits, function_.constant(i32, 0)});
    return builder_.add(Op::Bitcast, bytes, {padded});
  }

  Value regroup(Value term) {
    const Type wide = type(term);
    const Type bytes = typeFor(wide.lanes()), sums = wide.withLanes(bytes.bits() / wide.elementBits());
    const auto pair = distanceIn(term).value_or(std::array{function_.operand(term, 0), Value()});
    Value total;
    for (unsigned first = 0; first < wide.lanes(); first += bytes.lanes()) {
      std::array<Value, 2> parts;
      for (const auto [part, whole] : llvm::zip(parts, pair)) {
        part = whole ? paddedLoads_.lookup(whole.index) : function_.constant(bytes, 0);
        part = part ? part : window(whole, first, bytes);
      }
      const Value distances = builder_.add(Op::SumOfDistances, bytes, parts);
      const Value more = builder_.add(Op::Bitcast, sums, {distances});
      total = total ? builder_.binary(Op::Add, total, more) : more;
    }
    return window(total, 0, wide);
  }

  Function &function_;
  const Target &target_;
  Builder builder_;
  Type shortest_; ///< Of the types that have a SumOfDistances.
  std::vector<Value> terms_;
  llvm::DenseSet<uint32_t> exposed_;
  llvm::DenseMap<uint32_t, Value> paddedLoads_;
};

} // namespace

void regroupSums(Function &function, const Target &target) { SumRegrouping(function, target).run(); }

} // namespace pleat
