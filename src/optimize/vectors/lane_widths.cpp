// Finds the narrowest lanes in which each integer of a loop can be computed. Bounds flow forwards, and the
// bits that users look at flow backwards.
//
//   %x: i32 = zext %a: i8                      %x: i16 = zext %a
//   %s: i32 = add %x, %y             ->        %s: i16 = add %x, %y       ; at most 510
//   %h: i32 = lshr %s, 1                       %h: i16 = lshr %s, 1
//   store (trunc %h to i8)                     store (trunc %h to i8)
#include "optimize/vectors/lanewise.h"
#include "optimize/vectors/scalar_loop.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

unsigned laneBitsFor(unsigned bits) { return std::bit_ceil(std::max(bits, 8U)); }

/// The narrowest lanes from which the extension gives any of these numbers.
unsigned fittingBits(const Bounds &bounds, Op extension) {
  const auto signedBits = [](int64_t number) {
    return std::bit_width<uint64_t>(number < 0 ? ~number : number) + 1;
  };
  return laneBitsFor(extension == Op::ZeroExtend
                         ? std::bit_width(bounds.highest)
                         : std::max(signedBits(bounds.least), signedBits(bounds.most)));
}

Bounds boundsOfInduction(ScalarLoop &loop, const Recurrence &counter) {
  const Node &step = loop.function[counter.step];
  Bounds bounds = Bounds::any(step.type.bits());
  if (step.op != Op::Constant || !llvm::isInt<24>(step.immediate) || !llvm::isUInt<36>(loop.trips.most))
    return bounds;
  const Bounds start = loop.boundsOf(counter.initial);
  const int64_t travel =
      static_cast<int64_t>(loop.trips.most - 1) * (counter.op == Op::Add ? step.immediate : -step.immediate);
  int64_t least = 0, most = 0;
  if (!llvm::AddOverflow(start.least, std::min<int64_t>(travel, 0), least) && least >= bounds.least &&
      !llvm::AddOverflow(start.most, std::max<int64_t>(travel, 0), most) && most <= bounds.most) {
    bounds.assume(Op::SGe, Bounds::exactly(bounds.bits, least));
    bounds.assume(Op::SLe, Bounds::exactly(bounds.bits, most));
  }
  return bounds;
}

Bounds boundsOfComputed(ScalarLoop &loop, Value value) {
  const Node &node = loop.function[value];
  const Values inputs = loop.inputsOf(value);
  Bounds bounds = Bounds::any(node.type.bits());
  if (node.op == Op::Select || node.op == Op::Parameter) {
    bounds = loop.boundsOf(inputs.back());
    for (const Value input : llvm::drop_begin(inputs, node.op == Op::Select ? 1 : 0))
      bounds = bounds.joinedWith(loop.boundsOf(input));
  } else if (node.op == Op::Abs) {
    if (const Bounds source = loop.boundsOf(inputs[0]); source.least != bounds.least)
      bounds.assume(Op::ULe, Bounds::exactly(bounds.bits, std::max(source.most, -source.least)));
  } else if (Bounds::follows(node.op)) {
    bounds =
        Bounds::of(node.op, node.flags, bounds.bits, loop.boundsOf(inputs[0]), loop.boundsOf(inputs.back()));
  }
  return bounds;
}

/// For a mask it is the width of what was compared.
unsigned naturalBitsOf(ScalarLoop &loop, const LoopValue &own) {
  const Node &node = loop.function[own.value];
  const unsigned bits = node.type == i1 ? i64.bits() : node.type.bits();
  if (node.type.isFloat() || node.op == Op::Load)
    return bits;
  unsigned natural =
      std::min(fittingBits(own.bounds, Op::ZeroExtend), fittingBits(own.bounds, Op::SignExtend));
  // A counter's vector is made in any width, and may as well be that of what it is added to.
  if (node.op == Op::Parameter && own.block == 0)
    natural = std::max(natural, i32.bits());
  for (const Value input : loop.inputsOf(own.value))
    if (const LoopValue *other = loop.find(input))
      natural = std::max<unsigned>(natural, other->naturalBits);
  return std::min(natural, bits);
}

class LaneNarrowing {
public:
  explicit LaneNarrowing(ScalarLoop &loop) : loop_(loop), function_(loop.function) {}

  void run() {
    for (LoopValue &own : loop_.values)
      own.naturalBits = naturalBitsOf(loop_, own);
    needRoots();
    for (LoopValue &own : llvm::reverse(loop_.values)) {
      if (own.neededBits == 0)
        continue;
      own.op = function_[own.value].op;
      own.laneBits = function_.typeOf(own.value).bits();
      inputs_ = own.op == Op::Load ? Values() : loop_.inputsOf(own.value);
      if (!narrow(own))
        llvm::for_each(inputs_, [&](Value input) { needWhole(input); });
      note(own.laneBits);
      note(own.operandBits);
    }
  }

private:
  void note(unsigned bits) {
    if (bits <= 1)
      return;
    loop_.narrowestBits = std::min(loop_.narrowestBits, bits);
    loop_.widestBits = std::max(loop_.widestBits, bits);
  }
  void need(Value value, unsigned bits) {
    if (LoopValue *own = loop_.find(value))
      own->neededBits =
          std::max<unsigned>({own->neededBits, std::min(bits, function_.typeOf(value).bits()), 1});
  }
  void needWhole(Value value) { need(value, function_.typeOf(value).bits()); }

  void needRoots() {
    for (const LoopValue &own : loop_.values)
      if ((own.isUsedOutside && !own.followsCounters) || function_[own.value].is(Node::MustRaise))
        needWhole(own.value);
    for (const Recurrence &recurrence : loop_.recurrences)
      if (recurrence.kind != Recurrence::Kind::Induction)
        llvm::for_each(std::array{recurrence.parameter, recurrence.next},
                       [&](Value each) { needWhole(each); });
    for (const ScalarLoop::Block &block : llvm::drop_end(loop_.blocks))
      llvm::for_each(function_.operands(function_.terminator(block.id)),
                     [&](Value each) { needWhole(each); });
    for (const LoopAccess &access : loop_.accesses) {
      needWhole(access.stores ? function_.operand(access.node, 0) : access.node);
      note(access.type.bits());
      for (const Linear::Term &term : access.address.varying)
        needWhole(term.value);
    }
  }

  unsigned operandBitsFor(const Bounds &bounds, Op extension) const {
    unsigned bits = fittingBits(bounds, extension);
    for (const Value input : inputs_)
      if (const LoopValue *own = loop_.find(input))
        bits = std::max<unsigned>(bits, own->naturalBits);
    return bits;
  }

  /// False if the operation needs its operands whole.
  bool narrow(LoopValue &own) {
    const Type source = inputs_.empty() ? function_.typeOf(own.value) : function_.typeOf(inputs_.back());
    if (own.op == Op::Truncate && own.laneBits == 1) {
      need(inputs_[0], 1);
      own.operandBits = 8;
      return true;
    }
    if (!source.isInteger() || (source == i1 && !resizesInteger(own.op)))
      return false;
    switch (own.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Select:
    case Op::Parameter:
    case Op::Truncate:
    case Op::ZeroExtend:
    case Op::SignExtend: return narrowLowBits(own, 0);
    case Op::Shl: return narrowLowBits(own, loop_.boundsOf(inputs_[1]).highest);
    case Op::LShr:
    case Op::AShr: return narrowRightShift(own);
    case Op::SDiv:
    case Op::SRem:
      return loop_.boundsOf(inputs_[1]).least > 0 &&
             narrowNumbers(own, own.op == Op::SDiv ? Op::UDiv : Op::URem);
    case Op::SMin: return narrowNumbers(own, Op::UMin);
    case Op::SMax: return narrowNumbers(own, Op::UMax);
    case Op::UDiv:
    case Op::URem:
    case Op::UMin:
    case Op::UMax:
    case Op::USubSaturate: return narrowNumbers(own, own.op);
    case Op::Abs:
      narrowNumbers(own, Op::Undefined);
      own.extension = Op::ZeroExtend;
      return true;
    case Op::SignedToFloat:
    case Op::UnsignedToFloat: return narrowConversion(own);
    default:
      return isIntegerComparison(own.op) &&
             narrowNumbers(own, isSignedComparison(own.op) ? withOtherSignedness(own.op) : own.op);
    }
  }

  /// For an operation whose low bits depend only on its operands' low bits.
  bool narrowLowBits(LoopValue &own, uint64_t mostShift) {
    if (mostShift >= own.laneBits)
      return false;
    own.extension =
        fittingBits(own.bounds, Op::ZeroExtend) <= own.naturalBits ? Op::ZeroExtend : Op::SignExtend;
    own.laneBits = own.operandBits = std::max(
        std::min<unsigned>(laneBitsFor(own.neededBits), own.naturalBits), laneBitsFor(mostShift + 1));
    unsigned bits = std::min(own.neededBits, own.laneBits);
    if (own.op == Op::And && function_.isConstant(inputs_[1]))
      bits = std::min<unsigned>(bits, std::bit_width(function_[inputs_[1]].unsignedImmediate()));
    for (const Value input : inputs_)
      need(input, bits);
    if (own.op == Op::Shl)
      need(inputs_[1], own.laneBits);
    return true;
  }

  bool narrowRightShift(LoopValue &own) {
    const Bounds shifted = loop_.boundsOf(inputs_[0]);
    const uint64_t count = loop_.boundsOf(inputs_[1]).highest;
    if (count >= own.laneBits)
      return false;
    if (shifted.least >= 0)
      own.op = Op::LShr;
    own.extension = own.op == Op::LShr ? Op::ZeroExtend : Op::SignExtend;
    const unsigned reach = own.neededBits + count;
    own.laneBits = own.operandBits = std::max(
        std::min(laneBitsFor(reach), operandBitsFor(shifted, own.extension)), laneBitsFor(count + 1));
    need(inputs_[0], std::min<unsigned>(reach, own.laneBits));
    need(inputs_[1], own.laneBits);
    return true;
  }

  /// For an operation on its operands' whole values. `onUnsigned` does the same if none is negative.
  bool narrowNumbers(LoopValue &own, Op onUnsigned) {
    const Bounds both = loop_.boundsOf(inputs_[0]).joinedWith(loop_.boundsOf(inputs_.back()));
    const unsigned asUnsigned = operandBitsFor(both, Op::ZeroExtend),
                   asSigned = operandBitsFor(both, Op::SignExtend);
    const bool isSigned =
        (own.op != onUnsigned || own.op == Op::Eq || own.op == Op::Ne) &&
        (onUnsigned == Op::Undefined || (isDivision(own.op) ? both.least < 0 : asSigned <= asUnsigned));
    own.op = isSigned ? own.op : onUnsigned;
    own.extension = isSigned ? Op::SignExtend : Op::ZeroExtend;
    own.operandBits = isSigned ? asSigned : asUnsigned;
    own.laneBits = isIntegerComparison(own.op) ? 1 : own.operandBits;
    for (const Value input : inputs_)
      need(input, own.operandBits);
    return true;
  }

  /// Processors convert best from signed integers that are as wide as an int.
  bool narrowConversion(LoopValue &own) {
    const Bounds source = loop_.boundsOf(inputs_[0]);
    if (own.op == Op::UnsignedToFloat && source.least < 0)
      return false;
    own.op = Op::SignedToFloat;
    own.operandBits = std::min(source.bits, std::max(fittingBits(source, Op::SignExtend), i32.bits()));
    need(inputs_[0], own.operandBits);
    return true;
  }

  ScalarLoop &loop_;
  const Function &function_;
  Values inputs_;
};

} // namespace

void boundValues(ScalarLoop &loop) {
  for (const auto &[position, own] : llvm::enumerate(loop.values)) {
    const Type type = loop.function.typeOf(own.value);
    if (!type.isInteger())
      continue;
    const Recurrence *recurrence = position < loop.recurrences.size() ? &loop.recurrences[position] : nullptr;
    // A lane's share of a total is not bounded as the total is.
    own.bounds = recurrence && recurrence->kind == Recurrence::Kind::Induction
                     ? boundsOfInduction(loop, *recurrence)
                 : recurrence || own.recurrence != LoopValue::none ? Bounds::any(type.bits())
                                                                   : boundsOfComputed(loop, own.value);
  }
}

void chooseLaneWidths(ScalarLoop &loop) {
  LaneNarrowing(loop).run();
  loop.narrowestBits = std::min(loop.narrowestBits, loop.widestBits);
}

} // namespace pleat::optimize
