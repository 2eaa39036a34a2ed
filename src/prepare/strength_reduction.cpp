// Replaces multiplications of a loop's counter by additions, in innermost loops. Control flow stays as it is.
//
//   loop(%i):                             loop(%a):
//     %a = add %p, (mul %i, 12)             load %a
//     load %a                     ->        %b = add %a, 12
//     %j = add %i, 1                        branch (ne %b, %end), loop(%b), exit
//     branch (ne %j, %n), loop(%j), exit
//
// `base + counter * stride` becomes a block parameter of its own, unless an address can do the scaling. So
// does a counter's product with a value that the loop does not change. If the counter is then needed only to
// end the loop, the test uses the new parameter instead. Failing that, the counter runs towards zero, so that
// its limit needs no register.
//
// Where an access can step its own base, a parameter costs no instruction. It then replaces any address that
// is linear in a counter, if that removes the counter or an addition.
#include "ir/block_editor.h"
#include "ir/function_debug_info.h"
#include "ir/wrapping.h"
#include "prepare/abilities.h"
#include "prepare/passes.h"
#include "prepare/use_counts.h"
#include "target/fusions.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

/// Each new parameter takes a register throughout its loop.
constexpr size_t maxDerived = 4, maxDerivedWithWriteBack = 8, maxCounters = 8, maxIndexed = 32;
constexpr unsigned maxLinearDepth = 6;
/// A product is replaced only if it is computed in at least this share of the iterations, since its increment
/// runs in all of them.
constexpr float minShare = 0.4F;

/// A parameter that grows by a constant in each iteration.
struct Counter {
  Value parameter, initial, next;
  int64_t step;
};

/// `counter * stride + offset`.
struct Product {
  const Counter *counter;
  int64_t stride, offset;
};

/// A parameter that equals `base + counter * stride`.
struct Derived {
  const Counter *counter;
  Value base;
  int64_t stride;
  Value parameter, next;
};

/// A parameter that equals `counter * factor`, and the latest node that was made from it.
struct Scaled {
  const Counter *counter;
  Value factor, parameter, next;
  Value latest;
  int64_t latestOffset; ///< That node equals `(counter + latestOffset) * factor`.
};

/// An address, or a value near one: a product, plus a multiple of each of some values that the loop does not
/// change.
struct Indexed {
  Value sum;
  Product product = {};
  llvm::SmallVector<std::pair<Value, int64_t>, 3> terms = {};
  Value base = {};          ///< The sum of the terms, once that has been made.
  bool isAbsorbed = true;   ///< All its accesses can compute it by themselves.
  bool stepsFreely = false; ///< One of them could step a parameter that stood for it.
};

class StrengthReduction final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    flow_.update(function_);
    additions_.clear();
    hasCounted_ = false;
    if (!target_.fusions.empty() && !flow_.loops().empty())
      freeStep_ = writeBackReach(target_, abilities_.wordTransfer().load, function_.attributes.features);
    for (size_t index = 0; index < flow_.loops().size(); ++index)
      if (flow_.loops()[LoopId(index)].isInnermost)
        reduce(LoopId(index));
    if (!additions_.empty())
      placeAdditions();
  }

private:
  void reduce(LoopId loop) {
    loop_ = loop;
    header_ = flow_.loops()[loop].header;
    const auto predecessors = flow_.predecessors(header_);
    if (predecessors.size() != 2)
      return;
    entry_ = predecessors[0];
    latch_ = predecessors[1];
    if (flow_.contains(loop, entry_.block) ||
        flow_.frequency(entry_.block) > minShare * flow_.frequency(header_))
      return;
    findCounters();
    if (counters_.empty())
      return;
    derived_.clear();
    scaled_.clear();
    if (freeStep_ != 0)
      reduceIndexed();
    for (const BlockId block : flow_.loops()[loop].blocks.of(function_.order))
      if (flow_.frequency(block) >= minShare * flow_.frequency(header_))
        for (const Value node : function_.code(block)) {
          if (function_[node].op == Op::Mul)
            reduceProduct(node);
          else
            reduceSum(node);
        }
    for (const Scaled &scaled : scaled_)
      finishScaled(scaled);
    if (const Value last = function_.terminator(latch_.block); function_[last].op == Op::Branch) {
      testNextValue(last);
      replaceExitTest(last);
    }
  }

  /// Most functions have nothing to change, so this waits for the first candidate.
  void countUses() {
    if (!std::exchange(hasCounted_, true))
      uses_.count(function_);
  }

  void findCounters() {
    counters_.clear();
    const std::span<const Value> parameters = function_.parametersOf(header_);
    for (size_t position = 0; position < parameters.size() && counters_.size() < maxCounters; ++position) {
      const Value parameter = parameters[position], next = function_.arguments(latch_.edge)[position];
      const Type type = function_.typeOf(parameter);
      if (function_[next].op == Op::Add && type.isScalarInteger() && abilities_.isLegal(type) &&
          function_.operand(next, 0) == parameter && function_.isConstant(function_.operand(next, 1)))
        counters_.push_back({parameter, function_.arguments(entry_.edge)[position], next,
                             function_[function_.operand(next, 1)].immediate});
    }
  }

  bool isInvariant(Value value) const {
    const BlockId block = function_[value].block;
    return !block || !flow_.contains(loop_, block);
  }

  std::optional<Product> asProduct(Value value) const {
    const Node &node = function_[value];
    if (const auto [counter, offset] = asCounter(value); counter && !abilities_.isScale(1))
      return Product{counter, 1, offset};
    if ((node.op != Op::Mul && node.op != Op::Shl) || !function_.isConstant(function_.operand(value, 1)))
      return std::nullopt;
    const int64_t right = function_[function_.operand(value, 1)].immediate;
    const int64_t stride = node.op == Op::Mul ? right : int64_t{1} << (right & 63);
    const auto [counter, offset] = asCounter(function_.operand(value, 0));
    if (!counter || abilities_.isScale(stride))
      return std::nullopt;
    return Product{counter, stride, wrappingProduct(offset, stride)};
  }

  bool addsConstant(Value value) const {
    const Node &node = function_[value];
    return (node.op == Op::Add || (node.op == Op::Or && node.is(Node::Exact))) &&
           function_.isConstant(function_.operand(value, 1));
  }

  /// If the value is a counter plus a constant, gives the two. Otherwise the counter is null.
  std::pair<const Counter *, int64_t> asCounter(Value value) const {
    const bool isSum = addsConstant(value);
    const Counter *counter =
        std::ranges::find(counters_, isSum ? function_.operand(value, 0) : value, &Counter::parameter);
    return {counter == counters_.end() ? nullptr : counter,
            isSum ? function_[function_.operand(value, 1)].immediate : 0};
  }

  /// Notes that a counter, or a counter plus a constant, has lost a user.
  void releaseCounter(Value value) {
    if (--uses_[value] == 0 && addsConstant(value))
      --uses_[function_.operand(value, 0)];
  }

  void becomeSum(Value node, Value left, Value right) {
    function_[node].op = Op::Add;
    function_[node].flags = 0;
    function_.operands(node)[0] = left;
    function_.operands(node)[1] = right;
  }

  /// In an unrolled loop each product is the one before it plus the factor, which needs no further register.
  void reduceProduct(Value product) {
    const unsigned side = isInvariant(function_.operand(product, 0)) ? 1 : 0;
    const Value count = function_.operand(product, side), factor = function_.operand(product, 1 - side);
    const auto [counter, offset] = asCounter(count);
    if (!counter || !isInvariant(factor) || !function_[factor].block)
      return;
    Scaled *scaled = std::ranges::find_if(
        scaled_, [&](const Scaled &known) { return known.counter == counter && known.factor == factor; });
    if (scaled == scaled_.end()) {
      if (scaled_.size() == maxDerived)
        return;
      countUses();
      const Counter added = addCounter(beforeLoop(Op::Mul, factor, counter->initial), 0);
      scaled =
          &scaled_.emplace_back(Scaled{counter, factor, added.parameter, added.next, added.parameter, 0});
    }
    if (follows(*scaled, offset, function_[product].block))
      becomeSum(product, scaled->latest, factor);
    else
      becomeSum(product, scaled->parameter, multipleOf(factor, offset));
    scaled->latest = product;
    scaled->latestOffset = offset;
    releaseCounter(count);
  }

  bool follows(const Scaled &scaled, int64_t offset, BlockId block) const {
    return offset == wrappingSum(scaled.latestOffset, 1) &&
           flow_.dominates(function_[scaled.latest].block, block);
  }

  Value multipleOf(Value factor, int64_t count) {
    const Value number = function_.constant(function_.typeOf(factor), count);
    return count == 0 ? number : beforeLoop(Op::Mul, factor, number);
  }

  void finishScaled(const Scaled &scaled) {
    if (follows(scaled, scaled.counter->step, latch_.block))
      becomeSum(scaled.next, scaled.latest, scaled.factor);
    else
      becomeSum(scaled.next, scaled.parameter, multipleOf(scaled.factor, scaled.counter->step));
  }

  /// Adds `value * factor` to the address. False if the value is no linear function of one counter.
  bool addTerm(Indexed &address, Value value, int64_t factor, unsigned depth) const {
    const Node &node = function_[value];
    Product &product = address.product;
    if (node.op == Op::Constant) {
      product.offset = wrappingSum(product.offset, wrappingProduct(node.immediate, factor));
      return true;
    }
    if (isInvariant(value)) {
      address.terms.emplace_back(value, factor);
      return true;
    }
    if (node.op == Op::Parameter) {
      const Counter *counter = std::ranges::find(counters_, value, &Counter::parameter);
      const Counter *earlier = std::exchange(product.counter, counter);
      product.stride = wrappingSum(product.stride, factor);
      return counter != counters_.end() && (!earlier || earlier == counter);
    }
    if (depth == maxLinearDepth || !has(node.op, OpInfo::IntegerArithmetic) || node.operands.count != 2)
      return false;
    const Value right = function_.operand(value, 1);
    const auto addLeft = [&](int64_t times) {
      return addTerm(address, function_.operand(value, 0), wrappingProduct(factor, times), depth + 1);
    };
    if (node.op == Op::Add || node.op == Op::Sub || (node.op == Op::Or && node.is(Node::Exact)))
      return addLeft(1) &&
             addTerm(address, right, wrappingProduct(factor, node.op == Op::Sub ? -1 : 1), depth + 1);
    if (node.op == Op::Xor && function_.isConstant(right, -1))
      return addLeft(-1) && addTerm(address, right, factor, depth + 1);
    const int64_t number = function_[right].immediate;
    return (node.op == Op::Mul || node.op == Op::Shl) && function_.isConstant(right) &&
           addLeft(node.op == Op::Mul ? number : int64_t{1} << (number & 63));
  }

  /// The address of a load or a store, or of an intrinsic's access that can take no index. Otherwise none.
  Value addressOf(Value node) const {
    const Op op = function_[node].op;
    if (op == Op::Load || op == Op::Store)
      return function_.operands(node).back();
    if (op == Op::IntrinsicWithEffects)
      for (const PatternNode &parameter :
           target_.rules[target_.intrinsics[function_[node].immediate].rule].pattern.of(target_.patterns))
        if (parameter.kind == PatternNode::Kind::Address &&
            target_.addressModes[parameter.detail].scales == 0)
          return function_.operand(node, parameter.capture);
    return {};
  }

  void noteAccess(Value access, Value sum) {
    const bool hasOffset = addsConstant(sum);
    if (hasOffset)
      sum = function_.operand(sum, 0);
    Indexed *known = std::ranges::find(indexed_, sum, &Indexed::sum);
    if (known == indexed_.end()) {
      Indexed address{sum};
      if (!isOneOf(function_[sum].op, {Op::Add, Op::Sub}) || indexed_.size() == maxIndexed ||
          !addTerm(address, sum, 1, 0) || address.product.stride == 0 || address.terms.empty())
        return;
      std::ranges::sort(address.terms);
      known = &indexed_.emplace_back(std::move(address));
    }
    const Product &product = known->product;
    const int64_t step = wrappingProduct(product.counter->step, product.stride);
    // Without a parameter, such an access needs an addition anyway.
    const bool takesNoIndex = function_[access].op == Op::IntrinsicWithEffects;
    known->isAbsorbed &= !takesNoIndex && !hasOffset && product.offset == 0 && known->terms.size() == 1 &&
                         known->terms[0].second == 1 &&
                         abilities_.isScaleOf(keyTypeOf(function_, access), product.stride);
    known->stepsFreely |=
        takesNoIndex || (function_[access].block == latch_.block && step >= -freeStep_ && step <= freeStep_);
  }

  /// Takes one use from each operand of the node, or gives it back, and so on for those that this makes dead.
  void changeUsesBy(Value node, int32_t change) {
    for (const Value operand : function_.operands(node))
      if ((uses_[operand] += change) == std::max(change, 0) && !isInvariant(operand))
        changeUsesBy(operand, change);
  }

  /// Whether the counter would only end the loop, if the addresses that can step for nothing did so.
  bool isOnlyIndex(const Counter &counter) {
    const Value last = function_.terminator(latch_.block);
    if (function_[last].op != Op::Branch)
      return false;
    const Value test = function_.operand(last, 0);
    if (!isOneOf(function_[test].op, {Op::Eq, Op::Ne}) || function_.operand(test, 0) != counter.next ||
        !isInvariant(function_.operand(test, 1)))
      return false;
    // An address that is part of another stays in use by its own accesses, so each is released just once.
    for (const Indexed &each : indexed_)
      changeUsesBy(each.sum, -1);
    const bool isReleased = uses_[counter.parameter] == 1 && uses_[counter.next] == 2;
    for (const Indexed &each : indexed_)
      changeUsesBy(each.sum, 1);
    return isReleased;
  }

  Value baseOf(Indexed &address) {
    for (const Indexed &other : indexed_)
      if (other.base && other.terms == address.terms)
        return other.base;
    for (const auto &[value, factor] : address.terms) {
      const Value term = factor == 1 ? value : multipleOf(value, factor);
      address.base = address.base ? beforeLoop(Op::Add, address.base, term) : term;
    }
    return address.base;
  }

  /// Makes parameters of the addresses that can step for nothing, where that saves an instruction.
  void reduceIndexed() {
    indexed_.clear();
    for (const BlockId block : flow_.loops()[loop_].blocks.of(function_.order))
      if (flow_.frequency(block) >= minShare * flow_.frequency(header_))
        for (const Value node : function_.code(block))
          if (const Value address = addressOf(node))
            noteAccess(node, address);
    llvm::erase_if(indexed_, [](const Indexed &each) { return !each.stepsFreely; });
    if (indexed_.empty())
      return;
    countUses();
    for (const Counter &counter : counters_)
      if (!isOnlyIndex(counter))
        llvm::erase_if(indexed_, [&](const Indexed &each) {
          return each.product.counter == &counter && each.isAbsorbed;
        });
    for (Indexed &each : indexed_) {
      const Value base = baseOf(each);
      const Derived *derived = derive(each.product, base);
      if (!derived)
        continue;
      changeUsesBy(each.sum, -1);
      becomeSum(each.sum, derived->parameter,
                function_.constant(abilities_.pointer(),
                                   wrappingSum(each.product.offset, *distance(derived->base, base))));
      changeUsesBy(each.sum, 1);
    }
  }

  void reduceSum(Value sum) {
    if (function_[sum].op != Op::Add || function_.typeOf(sum) != abilities_.pointer())
      return;
    for (const unsigned side : {0, 1}) {
      const Value base = function_.operand(sum, side), scaled = function_.operand(sum, 1 - side);
      const std::optional<Product> product = asProduct(scaled);
      const bool isPlain = product && asCounter(scaled).first;
      // A counter plus a constant may be the counter's own step.
      const Derived *derived = product && isInvariant(base) && !(isPlain && function_.isConstant(base))
                                   ? derive(*product, base)
                                   : nullptr;
      if (!derived)
        continue;
      const Value offset = function_.constant(function_.typeOf(sum),
                                              wrappingSum(product->offset, *distance(derived->base, base)));
      becomeSum(sum, derived->parameter, offset);
      if (isPlain)
        releaseCounter(scaled);
      else if (--uses_[scaled] == 0)
        releaseCounter(function_.operand(scaled, 0));
      return;
    }
  }

  /// A new node, which will go at the end of the block.
  Value append(BlockId block, Op op, Type type, Value left, Value right) {
    const Value node = function_.create(op, type, {left, right});
    function_[node].block = block;
    ++uses_[left];
    ++uses_[right];
    additions_.push_back(node);
    return node;
  }
  Value beforeLoop(Op op, Value left, Value right) {
    return append(entry_.block, op, function_.typeOf(left), left, right);
  }
  Value scaledBeforeLoop(Value base, Value count, int64_t stride) {
    return beforeLoop(Op::Add, base,
                      beforeLoop(Op::Mul, count, function_.constant(function_.typeOf(count), stride)));
  }

  void extend(Range &list, Value value) {
    list = function_.copyValues(list);
    function_.values.push_back(value);
    ++list.count;
  }

  Counter addCounter(Value initial, int64_t step) {
    const Type type = function_.typeOf(initial);
    const Value parameter = function_.create(Op::Parameter, type);
    function_[parameter].block = header_;
    const Value next = append(latch_.block, Op::Add, type, parameter, function_.constant(type, step));
    extend(function_[header_].parameters, parameter);
    extend(function_[entry_.edge].arguments, initial);
    extend(function_[latch_.edge].arguments, next);
    return {parameter, initial, next, step};
  }

  void removeCounter(const Counter &counter) {
    const std::span<const Value> parameters = function_.parametersOf(header_);
    const auto position = std::ranges::find(parameters, counter.parameter) - parameters.begin();
    for (Range *list : {&function_[header_].parameters, &function_[entry_.edge].arguments,
                        &function_[latch_.edge].arguments})
      function_.values[list->first + position] = function_.values[list->first + --list->count];
    // Only dead code still refers to it.
    function_[counter.parameter] = {.op = Op::Undefined, .type = function_.typeOf(counter.parameter)};
  }

  /// `to - from`, if that is known and is small enough for the displacement of an address.
  std::optional<int64_t> distance(Value from, Value to) const {
    if (areAlike(function_, from, to))
      return 0;
    if (!function_.isConstant(from) || !function_.isConstant(to))
      return std::nullopt;
    const int64_t bytes =
        wrappingSum(function_[to].immediate, wrappingProduct(function_[from].immediate, -1));
    return llvm::isInt<16>(bytes) ? std::optional(bytes) : std::nullopt;
  }

  const Derived *derive(const Product &product, Value base) {
    for (const Derived &derived : derived_)
      if (derived.counter == product.counter && derived.stride == product.stride &&
          distance(derived.base, base))
        return &derived;
    if (derived_.size() == (freeStep_ != 0 ? maxDerivedWithWriteBack : maxDerived))
      return nullptr;
    countUses();
    const Counter added = addCounter(scaledBeforeLoop(base, product.counter->initial, product.stride),
                                     wrappingProduct(product.counter->step, product.stride));
    return &derived_.emplace_back(
        Derived{product.counter, base, product.stride, added.parameter, added.next});
  }

  bool fitsHalfWord(Value value) const {
    const Node &node = function_[value];
    if (node.op == Op::ZeroExtend || node.op == Op::SignExtend)
      return function_.typeOf(function_.operand(value, 0)).bits() <= 32;
    return node.op == Op::Constant && llvm::isInt<33>(node.immediate);
  }

  /// Whether the derived parameter reaches its value for `limit` no sooner than the counter reaches `limit`.
  bool canEndLoop(const Derived &derived, Value limit) const {
    if (derived.stride % 2 != 0)
      return true;
    const Counter &counter = *derived.counter;
    if (function_.typeOf(limit) != i64 || derived.stride == 0 || !llvm::isInt<16>(derived.stride) ||
        !fitsHalfWord(limit) || !fitsHalfWord(counter.initial))
      return false;
    // With another step the counter might pass the limit and wrap around, and the parameter could meet its
    // own limit first.
    return counter.step == 1 || counter.step == -1;
  }

  /// Makes the branch test the counter's new value. A test of the old one would keep both live, which costs a
  /// copy.
  void testNextValue(Value branch) {
    const Value test = function_.operand(branch, 0);
    const Op op = function_[test].op;
    if (op != Op::Eq && op != Op::Ne && op != Op::ULt && op != Op::SLt)
      return;
    const Value bound = function_.operand(test, 1);
    const bool isEquality = op == Op::Eq || op == Op::Ne, isKnown = function_.isConstant(bound);
    if (!isKnown && !(isEquality && function_[bound].block && isInvariant(bound)))
      return;
    const Counter *counter = std::ranges::find(counters_, function_.operand(test, 0), &Counter::parameter);
    if (counter == counters_.end())
      return;
    const Type type = function_.typeOf(counter->next);
    const int64_t limit = function_[bound].immediate;
    const auto isSmall = [&](int64_t number) {
      return number >= 0 && type.bits() > 2 && llvm::isUIntN(type.bits() - 3, number);
    };
    // Adding the step to both sides keeps an inequality true only if the counter cannot wrap: it starts
    // small, and the loop ends once it is no longer small.
    if (!isEquality &&
        !(*function_.successors(latch_.block).begin() == latch_.edge &&
          function_.isConstant(counter->initial) && isSmall(function_[counter->initial].immediate) &&
          isSmall(limit) && isSmall(counter->step)))
      return;
    countUses();
    if (uses_[test] != 1)
      return;
    const Value nextBound = isKnown ? function_.constant(type, wrappingSum(limit, counter->step))
                                    : beforeLoop(Op::Add, bound, function_.constant(type, counter->step));
    const Value replacement = append(latch_.block, op, i1, counter->next, nextBound);
    function_.operands(branch)[0] = replacement;
    ++uses_[replacement];
    --uses_[counter->parameter];
  }

  /// Removes a counter whose only use is to end the loop.
  void replaceExitTest(Value branch) {
    const Value test = function_.operand(branch, 0);
    const Op op = function_[test].op;
    if (op != Op::Eq && op != Op::Ne)
      return;
    const Counter *counter = std::ranges::find(counters_, function_.operand(test, 0), &Counter::next);
    const Value limit = function_.operand(test, 1);
    if (counter == counters_.end() || !isInvariant(limit))
      return;
    countUses();
    if (uses_[test] != 1 || uses_[counter->parameter] != 1 || uses_[counter->next] != 2)
      return;
    const Derived *derived = std::ranges::find_if(
        derived_, [&](const Derived &one) { return one.counter == counter && canEndLoop(one, limit); });
    Value next, end, down;
    if (derived != derived_.end()) {
      next = derived->next;
      end = scaledBeforeLoop(derived->base, limit, derived->stride);
    } else if (!function_.isConstant(limit, 0)) {
      const Counter added =
          addCounter(beforeLoop(Op::Sub, limit, counter->initial), wrappingProduct(counter->step, -1));
      next = added.next;
      down = added.parameter;
      end = function_.constant(function_.typeOf(limit), 0);
    } else {
      return;
    }
    const Value replacement = append(latch_.block, op, i1, next, end);
    function_.operands(branch)[0] = replacement;
    if (FunctionDebugInfo *debug = function_.debugInfo.get())
      describeCounter(*debug, *counter,
                      down ? debugDifference(*debug, limit, down)
                           : debugQuotient(*debug, *derived, limit, end));
    removeCounter(*counter);
  }

  DebugTermId debugTermFor(FunctionDebugInfo &debug, Value value) const {
    return debug.termFor(value, function_.typeOf(value).bits());
  }

  DebugTermId debugDifference(FunctionDebugInfo &debug, Value left, Value right) const {
    const DebugTermId first = debugTermFor(debug, left), second = debugTermFor(debug, right);
    return debug.operation(Op::Sub, function_.typeOf(left).bits(), first, second);
  }

  /// The counter, by how far the derived parameter is from its base, or else from its end.
  DebugTermId debugQuotient(FunctionDebugInfo &debug, const Derived &derived, Value limit, Value end) const {
    const unsigned bits = function_.typeOf(limit).bits();
    const auto steps = [&](Value from) {
      const DebugTermId distance = debugDifference(debug, derived.parameter, from);
      // An odd stride may wrap round, which its inverse undoes.
      const bool isOdd = derived.stride % 2 != 0;
      const int64_t number =
          isOdd ? llvm::APInt(64, derived.stride).multiplicativeInverse().getSExtValue() : derived.stride;
      return number == 1
                 ? distance
                 : debug.operation(isOdd ? Op::Mul : Op::SDiv, bits, distance, debug.constant(number, bits));
    };
    const DebugTermId fromBase = steps(derived.base), fromEnd = steps(end);
    return debug.either(fromBase, debug.operation(Op::Add, bits, fromEnd, debugTermFor(debug, limit)));
  }

  /// Tells the debug information what the counter is, and the dead nodes that depend on it. Later passes
  /// would fold those as if the counter were undefined.
  void describeCounter(FunctionDebugInfo &debug, const Counter &counter, DebugTermId term) const {
    llvm::SmallDenseSet<uint32_t> dependent{counter.parameter.index};
    debug.standIns[counter.parameter.index] = term;
    for (const BlockId block : flow_.loops()[loop_].blocks.of(function_.order))
      for (const Value value : function_.code(block)) {
        const auto operands = function_.operands(value);
        if (llvm::none_of(operands, [&](Value operand) { return dependent.contains(operand.index); }))
          continue;
        dependent.insert(value.index);
        DebugTermId &standIn = debug.standIns[value.index];
        if (const Node &node = function_[value]; isDebugOperation(node.op) && node.type.isScalarInteger()) {
          const DebugTermId first = debugTermFor(debug, operands[0]);
          standIn = debug.operation(node.op, node.type.bits(), first,
                                    operands.size() > 1 ? debugTermFor(debug, operands[1]) : DebugTermId());
        }
      }
  }

  void placeAdditions() {
    std::ranges::sort(additions_, {}, [&](Value node) { return std::pair(function_[node].block, node); });
    for (const Value node : additions_)
      editor_.insert(editor_.open(function_[node].block).size() - 1, node);
    editor_.commit();
  }

  Abilities abilities_{target_, function_};
  BlockEditor editor_{function_};
  UseCounts uses_;
  bool hasCounted_ = false;
  std::vector<Value> additions_;
  LoopId loop_;
  BlockId header_;
  ControlFlow::Predecessor entry_, latch_;
  llvm::SmallVector<Counter, maxCounters> counters_;
  llvm::SmallVector<Derived, maxDerived> derived_;
  llvm::SmallVector<Scaled, maxDerived> scaled_;
  llvm::SmallVector<Indexed, maxCounters> indexed_;
  int64_t freeStep_ = 0; ///< How far an access can step its base.
};

} // namespace

std::unique_ptr<Pass> createStrengthReduction(PassContext &context) {
  return std::make_unique<StrengthReduction>(context);
}

} // namespace pleat
