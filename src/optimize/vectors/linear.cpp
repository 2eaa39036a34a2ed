#include "optimize/vectors/linear.h"

#include "ir/wrapping.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr unsigned maxSumDepth = 10;
constexpr int maxSumNodes = 48;

bool isObjectAddress(const Node &node) { return node.op == Op::Symbol || node.op == Op::StackAddress; }

int64_t extendedNumber(const Node &constant, Op extension) {
  return extension == Op::ZeroExtend ? static_cast<int64_t>(constant.unsignedImmediate())
                                     : constant.immediate;
}

/// Whether extending the node's operands first gives the same as extending its result.
bool commutesWith(const Node &node, Op extension) {
  return extension == Op::Undefined ||
         node.is(extension == Op::SignExtend ? Node::NoSignedWrap : Node::NoUnsignedWrap);
}

} // namespace

bool haveSameValue(const Function &function, const Linear::Term &one, const Linear::Term &other) {
  const Node &left = function[one.value], &right = function[other.value];
  return one.extension == other.extension &&
         (one.value == other.value ||
          (isObjectAddress(left) && left.op == right.op && left.index() == right.index()));
}

bool areSameTerms(const Function &function, const Linear::Terms &one, const Linear::Terms &other) {
  return std::ranges::is_permutation(one, other, [&](const Linear::Term &left, const Linear::Term &right) {
    return left.factor == right.factor && haveSameValue(function, left, right);
  });
}

void addTerm(const Function &function, Linear::Terms &terms, const Linear::Term &term) {
  Linear::Term *known =
      llvm::find_if(terms, [&](const Linear::Term &each) { return haveSameValue(function, each, term); });
  if (known == terms.end())
    known = &terms.emplace_back(term);
  else
    known->factor = wrappingSum(known->factor, term.factor);
  if (known->factor == 0)
    terms.erase(known);
}

Linear LinearForms::of(Value value) { return differenceOf(value, {}); }

Linear LinearForms::differenceOf(Value one, Value other) {
  Linear sum;
  budget_ = maxSumNodes;
  add(sum, {one, Op::Undefined, 1}, 0);
  if (other)
    add(sum, {other, Op::Undefined, -1}, 0);
  const unsigned bits = function_.typeOf(one).bits();
  sum.constant = llvm::SignExtend64(sum.constant, bits);
  sum.stride = llvm::SignExtend64(sum.stride, bits);
  return sum;
}

/// The operands of a value of another loop may not be there to be had, once that loop has a vector version.
bool LinearForms::mayLookInto(Value value) const {
  const LoopId home = loop_ && function_[value].block ? flow_.loopOf(function_[value].block) : LoopId();
  return !home || flow_.contains(home, loop_->header);
}

void LinearForms::add(Linear &sum, Linear::Term term, unsigned depth) {
  const Node &node = function_[term.value];
  if (node.op == Op::Constant) {
    sum.constant =
        wrappingSum(sum.constant, wrappingProduct(extendedNumber(node, term.extension), term.factor));
    return;
  }
  const bool varies = loop_ && !loop_->isInvariant(term.value);
  if (depth < maxSumDepth && --budget_ > 0 && mayLookInto(term.value) &&
      (addParts(sum, term, depth + 1) ||
       (varies && (addCounter(sum, term, depth + 1) || assumeEvenSteps(sum, term, depth + 1)))))
    return;
  if (isObjectAddress(node))
    sum.constant = wrappingSum(sum.constant, wrappingProduct(node.offset(), term.factor));
  addTerm(function_, varies ? sum.varying : sum.fixed, term);
}

bool LinearForms::addParts(Linear &sum, Linear::Term term, unsigned depth) {
  const Node &node = function_[term.value];
  const auto addOperand = [&](unsigned position, int64_t factor, Op extension) {
    add(sum, {function_.operand(term.value, position), extension, wrappingProduct(term.factor, factor)},
        depth);
    return true;
  };
  if (node.operands.empty() || !isWord(function_.typeOf(function_.operand(term.value, 0))))
    return false;
  switch (node.op) {
  case Op::Add:
  case Op::Sub:
  case Op::Or:
    return (node.op == Op::Or ? node.is(Node::Exact) : commutesWith(node, term.extension)) &&
           addOperand(0, 1, term.extension) && addOperand(1, node.op == Op::Sub ? -1 : 1, term.extension);
  case Op::Mul:
  case Op::Shl: {
    const Node &right = function_[function_.operand(term.value, 1)];
    return right.op == Op::Constant && commutesWith(node, term.extension) &&
           (node.op == Op::Mul || right.unsignedImmediate() + 1 < node.type.bits()) &&
           addOperand(0,
                      node.op == Op::Mul ? extendedNumber(right, term.extension)
                                         : int64_t{1} << (right.immediate & 63),
                      term.extension);
  }
  case Op::Xor:
    // Its complement is minus one less a signed number.
    return function_.isConstant(function_.operand(term.value, 1), -1) && term.extension != Op::ZeroExtend &&
           addOperand(0, -1, term.extension) && addOperand(1, 1, term.extension);
  case Op::Truncate: return term.extension == Op::Undefined && addOperand(0, 1, Op::Undefined);
  case Op::SignExtend: return term.extension != Op::ZeroExtend && addOperand(0, 1, Op::SignExtend);
  case Op::ZeroExtend: {
    // Of a number that is not negative either extension will do, and C's sums are marked as signed.
    const Node &source = function_[function_.operand(term.value, 0)];
    const bool isUnsigned = source.is(Node::NoUnsignedWrap) && !source.is(Node::NoSignedWrap);
    return addOperand(0, 1, node.is(Node::Exact) && !isUnsigned ? Op::SignExtend : Op::ZeroExtend);
  }
  default: return false;
  }
}

bool LinearForms::addCounter(Linear &sum, Linear::Term term, unsigned depth) {
  const std::optional<LoopCounter> counter = loop_->counterOf(term.value);
  if (!counter || !commutesWith(function_[counter->next], term.extension) ||
      (term.extension == Op::ZeroExtend && counter->step < 0))
    return false;
  sum.stride = wrappingSum(sum.stride, wrappingProduct(counter->step, term.factor));
  add(sum, {counter->initial, term.extension, term.factor}, depth);
  return true;
}

bool LinearForms::assumeEvenSteps(Linear &sum, Linear::Term term, unsigned depth) {
  constexpr unsigned roomyBits = 32;
  const unsigned bits = function_.typeOf(term.value).bits();
  if (term.extension == Op::Undefined || (bits < roomyBits && mostTrips > uint64_t{1} << bits))
    return false;
  Linear narrow;
  const size_t assumed = assumptions.size();
  add(narrow, {term.value, Op::Undefined, 1}, depth);
  const int64_t stride = llvm::SignExtend64(narrow.stride, bits);
  if (!narrow.varying.empty() || !llvm::isInt<16>(stride)) {
    assumptions.truncate(assumed);
    return false;
  }
  if (llvm::none_of(assumptions, [&](const Assumption &each) {
        return each.value == term.value && each.extension == term.extension;
      }))
    assumptions.push_back({term.value, term.extension, stride});
  sum.stride = wrappingSum(sum.stride, wrappingProduct(stride, term.factor));
  if (narrow.fixed.empty()) {
    const Node start{.type = Type::integer(bits), .immediate = llvm::SignExtend64(narrow.constant, bits)};
    sum.constant =
        wrappingSum(sum.constant, wrappingProduct(extendedNumber(start, term.extension), term.factor));
  } else {
    addTerm(function_, sum.fixed, term);
  }
  return true;
}

} // namespace pleat::optimize
