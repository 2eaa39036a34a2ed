// Adds narrow lanes up in groups in place of extending each, where only the sum of all the lanes is observed.
// It then does not matter which lane a term is added to, also in a loop's accumulators. The groups are those
// of SumOfDistances or of a dot product, or else pairs, as the target's rules allow.
//
//   %w: v16i32 = zext %bytes          %d: v16i8 = sumofdistances %bytes, v16i8 0
//   %s: i32 = reduce %w with add      %q: v4i32 = bitcast %d
//                                     %w: v16i32 = shuffle %q, v4i32 0 [...]     ; padded with zeros
//                                     %s: i32 = reduce %w with add
#include "ir/function_debug_info.h"
#include "prepare/rewrites.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

class SumRegrouping {
public:
  SumRegrouping(Function &function, const Target &target) : function_(function), target_(target) {}

  void run() {
    shortest_ = typeFor(0);
    findTerms();
    if (terms_.empty())
      return;
    findExposed();
    llvm::erase_if(terms_, [&](Value term) { return exposed_.contains(term.index); });
    llvm::DenseSet<uint32_t> regrouped;
    for (const Value term : terms_) {
      regrouped.insert(term.index);
      if (shortest_.isNone())
        continue;
      for (const Value bytes : distanceIn(term).value_or(std::array<Value, 2>{}))
        if (bytes && op(bytes) == Op::Load && !function_[bytes].is(Node::Volatile))
          paddedLoads_[bytes.index] = {};
    }
    if (regrouped.empty())
      return;
    if (function_.debugInfo)
      hideSums();
    builder_.rewrite(function_, [&](Value node) {
      if (regrouped.contains(node.index))
        return function_.replace(node, shortest_.isNone() ? addInGroups(node) : regroup(node));
      if (const auto partial = partialSums_.find(node.index);
          partial != partialSums_.end() && groupedTerms_.contains(partial->second.terms.index))
        return function_.replace(node, addPartialSum(partial->second));
      builder_.place(node);
      if (const auto load = paddedLoads_.find(node.index); load != paddedLoads_.end())
        load->second = loadPadded(node);
    });
  }

private:
  /// What llvm.vector.partial.reduce.add is imported as: each slice of `terms` in turn is added to `start`.
  struct PartialSum {
    Value start, terms;
  };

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

  /// Whether the node is an extension to more than a register, and one rule adds the halves of such lanes.
  bool addsPairs(Value node) const {
    const Type wide = type(node);
    if ((op(node) != Op::ZeroExtend && op(node) != Op::SignExtend) || !wide.isVector())
      return false;
    const unsigned narrow = type(function_.operand(node, 0)).elementBits();
    const Abilities abilities(target_, function_);
    return narrow >= 8 && std::has_single_bit(narrow) && wide.elementBits() <= 64 &&
           std::has_single_bit(wide.bits()) && wide.bits() > registerBits() &&
           (op(node) == Op::ZeroExtend ? abilities.covers(Op::Add, wide, Op::And, Op::LShr)
                                       : abilities.covers(Op::Add, wide, Op::AShr, Op::AShr));
  }

  unsigned registerBits() const {
    unsigned bits = 0;
    for (const LegalType &legal : target_.legalTypes)
      bits = std::max(bits, legal.type.bits());
    return bits;
  }

  /// Finds the extensions that are worth replacing. Less than a register of plain bytes is extended
  /// as quickly as it is added up.
  void findTerms() {
    for (const BlockId block : function_.order)
      for (const Value node : function_.code(block)) {
        const Type wide = type(node);
        if (shortest_.isNone() ? addsPairs(node)
                               : op(node) == Op::ZeroExtend && wide.isVector() &&
                                     type(function_.operand(node, 0)).element() == i8 &&
                                     llvm::is_contained({16U, 32U, 64U}, wide.elementBits()) &&
                                     std::has_single_bit(wide.lanes()) &&
                                     wide.lanes() >= (distanceIn(node) ? 4 : shortest_.bytes()))
          terms_.push_back(node);
      }
  }

  /// Whether the value is the lanes of `terms` from `first` on.
  bool isSlice(Value value, Value terms, unsigned first) const {
    return op(value) == Op::Shuffle && function_.operand(value, 0) == terms &&
           llvm::equal(function_.shuffleMask(value), llvm::seq<int32_t>(first, first + type(value).lanes()));
  }

  /// Finds the chains that add up all the slices of a vector, and whose links have no other users. Returns
  /// the slices.
  llvm::DenseSet<uint32_t> findPartialSums() {
    llvm::DenseMap<uint32_t, unsigned> uses;
    llvm::SmallVector<Value> ends;
    const auto count = [&](std::span<const Value> values) {
      for (const Value value : values)
        if (type(value).isVector())
          ++uses[value.index];
    };
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block)) {
        count(function_.operands(node));
        if (op(node) == Op::Add && op(function_.operand(node, 1)) == Op::Shuffle)
          ends.push_back(node);
      }
      for (const EdgeId edge : function_.successors(block))
        count(function_.arguments(edge));
    }
    llvm::DenseSet<uint32_t> all;
    for (const Value end : ends) {
      const Value terms = function_.operand(function_.operand(end, 1), 0);
      const unsigned step = type(end).lanes();
      llvm::SmallVector<uint32_t, 8> slices;
      Value link = end;
      unsigned left = type(terms).lanes();
      for (; left >= step && op(link) == Op::Add && (link == end || uses[link.index] == 1); left -= step) {
        const Value slice = function_.operand(link, 1);
        if (!isSlice(slice, terms, left - step) || uses[slice.index] != 1)
          break;
        slices.push_back(slice.index);
        link = function_.operand(link, 0);
      }
      if (left != 0)
        continue;
      partialSums_[end.index] = {link, terms};
      all.insert_range(slices);
    }
    return all;
  }

  /// Finds the exposed vectors: those of which more than the sum of the lanes can be observed.
  void findExposed() {
    llvm::DenseMap<uint32_t, llvm::SmallVector<Value, 2>> addends;
    llvm::SmallVector<Value> pending;
    const llvm::DenseSet<uint32_t> slices = findPartialSums();
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block))
        for (const Value operand : function_.operands(node)) {
          // A sum that is wider than the lanes does expose them, because it extends each lane first.
          if (!type(operand).isVector() ||
              (isSumOfLanes(function_[node]) && type(node) == type(operand).element()))
            continue;
          if (op(node) == Op::Add || op(node) == Op::Sub || slices.contains(node.index))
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

  /// The lanes of a vector that is not exposed may change, so a debugger must not show them. That holds for
  /// dead nodes too, which are not known to be exposed.
  void hideSums() {
    for (Value value(1); value.index < function_.nodes.size(); ++value.index)
      if (type(value).isVector() && type(value).isInteger() && !exposed_.contains(value.index) &&
          !has(op(value), OpInfo::Blockless) && op(value) != Op::Load && op(value) != Op::Alias)
        function_.debugInfo->standIns[value.index] = {};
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

  /// The dot product that adds up the extension's lanes in fours, or no value.
  Value addInFours(Value term) {
    const Op extension = op(term), dot = extension == Op::ZeroExtend ? Op::UDotProduct : Op::SDotProduct;
    const Value source = function_.operand(term, 0);
    const unsigned lanes = type(term).lanes();
    const Type sums = i32.withLanes(std::max(lanes / 4, 1U));
    if (8 * lanes < registerBits() || type(term).elementBits() < 32 ||
        !Abilities(target_, function_).costOfLanes(dot, sums))
      return {};
    const auto packed = [&](Value bytes) { return builder_.add(Op::Bitcast, sums, {bytes}); };
    if (type(source).element() == i8)
      return builder_.add(dot, sums, {packed(source), function_.constant(sums, 0x01010101)});
    const auto extendsBytes = [&](Value factor) {
      return op(factor) == extension && type(function_.operand(factor, 0)).element() == i8;
    };
    if (op(source) != Op::Mul || !llvm::all_of(function_.operands(source), extendsBytes))
      return {};
    const Value left = packed(function_.operand(function_.operand(source, 0), 0));
    return builder_.add(dot, sums, {left, packed(function_.operand(function_.operand(source, 1), 0))});
  }

  /// Less than a register is extended, since its pairs would fill only a part of the accumulator.
  Value addInGroups(Value term) {
    const Value fours = addInFours(term);
    Value total = fours ? fours : function_.operand(term, 0);
    for (unsigned bits = type(total).elementBits(); bits < type(term).elementBits(); bits *= 2) {
      const Type wider = type(total).withElement(Type::integer(2 * bits));
      if (type(total).bits() < registerBits()) {
        total = builder_.add(op(term), wider, {total});
        continue;
      }
      const Value pairs = builder_.add(Op::Bitcast, wider.withLanes(wider.lanes() / 2), {total});
      const bool isSigned = op(term) == Op::SignExtend;
      const Value lower = isSigned ? builder_.binary(Op::AShr, builder_.binary(Op::Shl, pairs, bits), bits)
                                   : builder_.binary(Op::And, pairs, llvm::maxIntN(bits + 1));
      total = builder_.binary(Op::Add, lower, builder_.binary(isSigned ? Op::AShr : Op::LShr, pairs, bits));
    }
    groupedTerms_[term.index] = total;
    return window(total, 0, type(term));
  }

  /// Adds only the slices that are not padding.
  Value addPartialSum(PartialSum partial) {
    const Value terms = groupedTerms_[partial.terms.index];
    Value total = function_.resolve(partial.start);
    for (unsigned first = 0; first < type(terms).lanes(); first += type(total).lanes())
      total = builder_.binary(Op::Add, total, window(terms, first, type(total)));
    return total;
  }

  Function &function_;
  const Target &target_;
  Builder builder_;
  Type shortest_; ///< Of the types that have a SumOfDistances.
  std::vector<Value> terms_;
  llvm::DenseSet<uint32_t> exposed_;
  llvm::DenseMap<uint32_t, Value> paddedLoads_;
  llvm::DenseMap<uint32_t, PartialSum> partialSums_; ///< By the last addition.
  llvm::DenseMap<uint32_t, Value> groupedTerms_;     ///< By term: its groups, without the padding.
};

} // namespace

void regroupSums(Function &function, const Target &target) { SumRegrouping(function, target).run(); }

} // namespace pleat
