// Finds out what each parameter of a loop's header is.
//
// A reduction's *cycle* is its parameter and all that the loop computes from that. Nothing else may look at
// those values, since a lane holds only its own share of the total.
#include "ir/effects.h"
#include "optimize/vectors/scalar_loop.h"

namespace pleat::optimize {
namespace {

using RecurrenceKind = Recurrence::Kind;

bool findStep(const ScalarLoop &loop, Recurrence &recurrence) {
  const Function &function = loop.function;
  const Op op = function[recurrence.next].op;
  if ((op != Op::Add && op != Op::Sub) || function.typeOf(recurrence.next) == i1)
    return false;
  Value left = function.operand(recurrence.next, 0), right = function.operand(recurrence.next, 1);
  if (op == Op::Add && right == recurrence.parameter)
    std::swap(left, right);
  if (left != recurrence.parameter || !loop.shape.isInvariant(right))
    return false;
  recurrence.kind = RecurrenceKind::Induction;
  recurrence.op = op;
  recurrence.step = right;
  return true;
}

class CycleFinder {
public:
  CycleFinder(ScalarLoop &loop, uint32_t index)
      : loop_(loop), function_(loop.function), recurrence_(loop.recurrences[index]),
        isInCycle_(loop.values.size()) {
    isInCycle_[index] = true;
    for (size_t position = loop.recurrences.size(); position < loop.values.size(); ++position)
      isInCycle_[position] = llvm::any_of(loop.inputsOf(loop.values[position].value),
                                          [&](Value input) { return contains(input); });
  }

  bool contains(Value value) const {
    const LoopValue *own = loop_.find(value);
    return own && isInCycle_[own - loop_.values.data()];
  }

  Obstacle classify() {
    constexpr Obstacle carried = "a value depends on its own from the iteration before, and is no reduction";
    const auto index = static_cast<uint32_t>(&recurrence_ - loop_.recurrences.data());
    bool isChain = true;
    Value last;
    for (const auto [own, isMember] : llvm::zip_equal(loop_.values, isInCycle_)) {
      if (!isMember)
        continue;
      if (std::exchange(own.recurrence, index) != LoopValue::none ||
          (own.isUsedOutside && own.value != recurrence_.next) ||
          (own.value != recurrence_.parameter && !addLink(own.value)))
        return carried;
      // Strict code may have an addition that leads nowhere.
      isChain &=
          !last || (!loop_.isConditional(own) && has(function_[own.value].op, OpInfo::FloatArithmetic) &&
                    llvm::is_contained(function_.operands(own.value), last));
      last = own.value;
    }
    const auto isTested = [&](const ScalarLoop::Block &block) {
      return llvm::any_of(function_.operands(function_.terminator(block.id)),
                          [&](Value each) { return contains(each); });
    };
    const auto isPassedOn = [&](const Recurrence &other) {
      return &other != &recurrence_ && contains(other.next);
    };
    if (recurrence_.op == Op::Undefined || llvm::any_of(loop_.blocks, isTested) ||
        llvm::any_of(loop_.recurrences, isPassedOn) || comparisons_ != 0 ||
        (resizes_ && !isOneOf(recurrence_.op, {Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor})))
      return carried;
    recurrence_.kind = recurrence_.step ? RecurrenceKind::Flag
                       : needsOrder_    ? RecurrenceKind::InOrder
                                        : RecurrenceKind::Reduction;
    return !needsOrder_ || (isChain && last == recurrence_.next)
               ? nullptr
               : "its floating-point reduction may not be reordered";
  }

private:
  bool combinesBy(Op op) {
    return recurrence_.op == Op::Undefined ? (recurrence_.op = op, true) : recurrence_.op == op;
  }

  bool mayReorder(const Node &node) const {
    return !node.is(Node::StrictFloat) && (node.is(Node::Reassociates) || loop_.pragmas.demandsVectors());
  }

  /// False if the node has no place in a reduction.
  bool addLink(Value value) {
    const Node &node = function_[value];
    const Values inputs = loop_.inputsOf(value);
    const auto isMember = [&](Value input) { return contains(input); };
    if (node.op == Op::Select && contains(inputs[0]))
      return addFloatExtreme(value);
    if (node.op == Op::Select || node.op == Op::Parameter)
      return llvm::all_of(llvm::drop_begin(inputs, node.op == Op::Select ? 1 : 0),
                          [&](Value input) { return contains(input) || setsFlagTo(input); });
    if (llvm::count_if(inputs, isMember) != 1)
      return false;
    switch (node.op) {
    case Op::Truncate:
    case Op::ZeroExtend:
    case Op::SignExtend: return resizes_ = node.type.bits() >= function_.typeOf(recurrence_.parameter).bits();
    case Op::Sub: return contains(inputs[0]) && combinesBy(Op::Add);
    case Op::Add:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::SMin:
    case Op::SMax:
    case Op::UMin:
    case Op::UMax: return combinesBy(node.op);
    case Op::FMinimum:
    case Op::FMaximum:
    case Op::FMinNum:
    case Op::FMaxNum: return !node.is(Node::StrictFloat) && combinesBy(node.op);
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::FMulAdd:
      needsOrder_ |= !mayReorder(node);
      return (node.op != Op::FSub || contains(inputs[0])) &&
             (node.op != Op::FMulAdd || contains(inputs[2])) &&
             combinesBy(node.op == Op::FMul ? Op::FMul : Op::FAdd);
    default: return isFloatComparison(node.op) && ++comparisons_ != 0;
    }
  }

  bool setsFlagTo(Value value) {
    if (!function_.typeOf(value).isInteger() || !loop_.shape.isInvariant(value) ||
        (recurrence_.step && !areAlike(function_, recurrence_.step, value)))
      return false;
    recurrence_.step = value;
    return combinesBy(Op::Select);
  }

  /// `x < least ? x : least`, where neither a NaN nor the sign of a zero matters.
  bool addFloatExtreme(Value select) {
    const Value test = function_.operand(select, 0), ifTrue = function_.operand(select, 1);
    const Node &node = function_[test];
    const uint16_t flags = node.flags | function_[select].flags;
    const bool isLess = isOneOf(node.op, {Op::FOLt, Op::FOLe, Op::FULt, Op::FULe});
    --comparisons_;
    return (isLess || isOneOf(node.op, {Op::FOGt, Op::FOGe, Op::FUGt, Op::FUGe})) &&
           !node.is(Node::StrictFloat) && (flags & Node::NoNaNs) != 0 && (flags & Node::NoSignedZeros) != 0 &&
           std::ranges::is_permutation(function_.operands(test), function_.operands(select).subspan(1)) &&
           combinesBy(isLess == (ifTrue == function_.operand(test, 0)) ? Op::FMinNum : Op::FMaxNum);
  }

  ScalarLoop &loop_;
  const Function &function_;
  Recurrence &recurrence_;
  llvm::SmallVector<uint8_t, 64> isInCycle_;
  bool resizes_ = false, needsOrder_ = false;
  int comparisons_ = 0; ///< Those that no select has yet taken up.
};

/// Its vector is made from that of the other value, which must be there by the time that it is needed.
Obstacle checkPrevious(ScalarLoop &loop, uint32_t index) {
  const LoopValue *next = loop.find(loop.recurrences[index].next);
  const size_t position = next ? next - loop.values.data() : 0;
  const bool isInTime = !next || (position < loop.recurrences.size()
                                      ? loop.recurrences[position].kind == RecurrenceKind::Induction
                                      : position < loop.values[index].firstUse);
  return isInTime ? nullptr
                  : "a value of the iteration before is needed before this one has computed its own";
}

} // namespace

Obstacle findRecurrences(ScalarLoop &loop) {
  const Function &function = loop.function;
  for (const auto [parameter, initial, next] :
       llvm::zip_equal(function.parametersOf(loop.shape.header), function.arguments(loop.shape.entry.edge),
                       function.arguments(loop.shape.latch.edge)))
    findStep(loop,
             loop.recurrences.emplace_back(Recurrence{RecurrenceKind::Previous, parameter, initial, next}));
  for (uint32_t index = 0; index < loop.recurrences.size(); ++index) {
    if (loop.recurrences[index].kind == RecurrenceKind::Induction) {
      loop.values[index].followsCounters = true;
      continue;
    }
    CycleFinder cycle(loop, index);
    if (const Obstacle obstacle =
            cycle.contains(loop.recurrences[index].next) ? cycle.classify() : checkPrevious(loop, index))
      return obstacle;
  }
  for (LoopValue &own : llvm::drop_begin(loop.values, loop.recurrences.size()))
    own.followsCounters = function[own.value].op != Op::Parameter && canSpeculate(function, own.value) &&
                          llvm::all_of(function.operands(own.value), [&](Value operand) {
                            const LoopValue *other = loop.find(operand);
                            return !other || other->followsCounters;
                          });
  return nullptr;
}

} // namespace pleat::optimize
