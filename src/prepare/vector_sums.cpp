// Where only the sum of a vector's lanes matters, a term may go to any lane. So an instruction that adds up
// the distances between bytes can stand for their extension, also in a loop's accumulators.
#include "prepare/rewrites.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace pleat {
namespace {

/// A description lists under this name the forms that give, in each 64 bits, the sum of the distances between
/// the unsigned bytes of two vectors.
constexpr std::string_view distancesIntrinsic = "sumofdistances";

class SumRegrouping {
public:
  SumRegrouping(Function &function, const Target &target) : function_(function), target_(target) {}

  void run() {
    if (!wayFor(0))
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
  Type typeOfWay(const TargetIntrinsic &way) const {
    return target_.patterns[target_.rules[way.rule].pattern.first].type;
  }

  /// The longest that so many bytes fill, or else the shortest.
  const TargetIntrinsic *wayFor(unsigned bytes) const {
    const auto merit = [&](const TargetIntrinsic &way) {
      const auto size = static_cast<int>(typeOfWay(way).bytes());
      return size <= static_cast<int>(bytes) ? size : -size;
    };
    const TargetIntrinsic *best = nullptr;
    for (const TargetIntrinsic &way :
         std::ranges::equal_range(target_.intrinsics, distancesIntrinsic, {},
                                  [&](const TargetIntrinsic &each) { return target_.text(each.name); }))
      if ((target_.rules[way.rule].features & ~function_.attributes.features) == 0 &&
          Abilities(target_, function_).isLegal(typeOfWay(way)) && (!best || merit(way) > merit(*best)))
        best = &way;
    return best;
  }

  /// The two vectors, if the term extends their distance as rewriteVector writes it.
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

  /// The extensions of bytes that would gain. A few plain bytes are extended as quickly as they are added up.
  void findTerms() {
    for (const BlockId block : function_.order)
      for (const Value node : function_.code(block)) {
        const Type wide = type(node);
        if (op(node) == Op::ZeroExtend && wide.isVector() &&
            type(function_.operand(node, 0)).element() == i8 &&
            llvm::is_contained({16U, 32U, 64U}, wide.elementBits()) && std::has_single_bit(wide.lanes()) &&
            wide.lanes() >= (distanceIn(node) ? 4 : typeOfWay(*wayFor(0)).bytes()))
          terms_.push_back(node);
      }
  }

  /// A vector is exposed if anything but the sum of its lanes can be observed.
  void findExposed() {
    llvm::DenseMap<uint32_t, llvm::SmallVector<Value, 2>> addends;
    llvm::SmallVector<Value> pending;
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block))
        for (const Value operand : function_.operands(node)) {
          // A wider sum extends each lane first.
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

  /// Lanes from `first` on, as many as the type has. Zeros follow the last.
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

  /// A scalar load clears the rest of a vector for nothing. No value if the bytes are too many.
  Value loadPadded(Value load) {
    const Type scalar = Type::integer(type(load).bits()), bytes = typeOfWay(*wayFor(0));
    if (scalar.bits() > 64 || scalar.bits() >= bytes.bits())
      return {};
    const Type lanes = scalar.withLanes(bytes.bits() / scalar.bits());
    const Value bits = builder_.load(scalar, function_.operand(load, 0), function_[load].alignment());
    const Value padded =
        builder_.add(Op::InsertLane, lanes, {function_.constant(lanes, 0), bits, function_.constant(i32, 0)});
    return builder_.add(Op::Bitcast, bytes, {padded});
  }

  Value regroup(Value term) {
    const Type wide = type(term);
    const TargetIntrinsic &way = *wayFor(wide.lanes());
    const Type bytes = typeOfWay(way), sums = wide.withLanes(bytes.bits() / wide.elementBits());
    const auto pair = distanceIn(term).value_or(std::array{function_.operand(term, 0), Value()});
    Value total;
    for (unsigned first = 0; first < wide.lanes(); first += bytes.lanes()) {
      std::array<Value, 2> parts;
      for (const auto [part, whole] : llvm::zip(parts, pair)) {
        part = whole ? paddedLoads_.lookup(whole.index) : function_.constant(bytes, 0);
        part = part ? part : window(whole, first, bytes);
      }
      const Value distances = builder_.add(Op::Intrinsic, bytes, parts, &way - target_.intrinsics.data());
      const Value more = builder_.add(Op::Bitcast, sums, {distances});
      total = total ? builder_.binary(Op::Add, total, more) : more;
    }
    return window(total, 0, wide);
  }

  Function &function_;
  const Target &target_;
  Builder builder_;
  std::vector<Value> terms_;
  llvm::DenseSet<uint32_t> exposed_;
  llvm::DenseMap<uint32_t, Value> paddedLoads_;
};

} // namespace

void regroupSums(Function &function, const Target &target) { SumRegrouping(function, target).run(); }

} // namespace pleat
