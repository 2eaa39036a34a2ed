#include "legalize/vectors/reductions.h"

#include "legalize/vectors/array_arithmetic.h"
#include "legalize/vectors/lanes.h"

namespace pleat::legalize {
namespace {

bool hasRuleThat(Legalizer &core, Op op, Type type, llvm::function_ref<bool(const Rule &)> fits) {
  return core.can().isLegal(type) &&
         llvm::any_of(core.target.rulesFor(RuleKind::Selection, op, type), [&](const Rule &rule) {
           return fits(rule) && (rule.features & ~core.can().features()) == 0;
         });
}

/// Lanes that are all ones or all zeros can be reduced as numbers. Returns no value if no rule would do that.
Value reduceMaskAsNumbers(Legalizer &core, Op op, Value mask) {
  const BoundValue lanes = core.firstPiece(mask);
  const Op onLanes = isOneOf(op, {Op::Or, Op::UMax, Op::SMin}) ? Op::UMax
                     : isOneOf(op, {Op::Xor, Op::Add})         ? Op::Add
                                                               : Op::UMin;
  // Each half of a lane says as much as the whole, except in a sum.
  const bool halves = lanes.width() == 64 && onLanes != Op::Add;
  const Type type = halves ? i32.withLanes(2 * lanes.type().lanes()) : lanes.type();
  if (!reducesByRule(core, onLanes, core.can().vectorOfAtLeast(type.element(), 4)))
    return {};
  const BoundValue total = core.bind(reduce(core, onLanes, lanes.as(type)));
  return onLanes == Op::Add ? total.convert(Op::Truncate, i1) : total.is(Op::Ne, 0);
}

} // namespace

bool reducesByRule(Legalizer &core, Op op, Type vector) {
  return core.can().isLegal(vector) && hasRuleThat(core, Op::Reduce, vector.element(), [&](const Rule &rule) {
           const auto pattern = rule.pattern.of(core.target.patterns);
           return pattern[0].detail == static_cast<uint32_t>(op) && pattern[1].type == vector &&
                  pattern[1].kind == PatternNode::Kind::Any;
         });
}

Value reduce(Legalizer &core, Op op, Value vector) {
  const Type type = core.typeOf(vector);
  const unsigned count = type.lanes();
  if (count == 1)
    return vector;
  if (core.can().isInArray(type)) {
    if (const Value total = reduceArray(core, op, core.bind(vector)))
      return total;
  } else if (reducesByRule(core, op, type)) {
    return core.place(core.create(Op::Reduce, type.element(), {&vector, 1}, static_cast<int64_t>(op)));
  } else if (isMask(type) && core.kindOf(type) == Kind::Promoted) {
    if (const Value total = reduceMaskAsNumbers(core, op, vector))
      return total;
  }
  const unsigned low = std::bit_floor(count - 1);
  if (2 * low != count) {
    const BoundValue first = core.bind(reduce(core, op, slice(core, vector, 0, low)));
    return first.apply(op, reduce(core, op, slice(core, vector, low, count - low)));
  }
  // The last step is a vector operation too, which saves extracting one of the two lanes, unless one
  // instruction takes both from their register.
  const auto takesTwoLanes = [](const Rule &rule) {
    return rule.operandOps[0] == Op::ExtractLane && rule.operandOps[1] == Op::ExtractLane;
  };
  const bool staysInRegister = count == 2 && core.can().supports(op, core.can().shapeOf(type).first) &&
                               core.can().shapeOf(type).first.isVector() &&
                               !hasRuleThat(core, op, type.element(), takesTwoLanes);
  const unsigned lanes = staysInRegister ? 2 : low;
  const BoundValue first = slice(core, vector, 0, lanes);
  const BoundValue combined = first.apply(op, slice(core, vector, low, lanes));
  return staysInRegister ? extract(core, combined, 0) : reduce(core, op, combined);
}

} // namespace pleat::legalize
