// The shapes that generic code can have when the selector sees it. Nothing here depends on a form.
#pragma once

#include "describe/description.h"

namespace pleat::model {

/// Makes an operation node, or returns null if the types do not suit the operation. As in legalized code, a
/// conversion may be between vectors of different lengths.
ExpressionRef makePattern(ExpressionPool &pool, Op op, Type type, ExpressionList operands);
/// The pattern, and its equivalents with the operands of commutative operations and comparisons exchanged.
ExpressionList commutationsOf(ExpressionPool &pool, ExpressionRef expression);
/// Whether legalized code can have this shape, as an operand of `user` if there is one.
bool canOccur(const Description &description, ExpressionRef expression, ExpressionRef user = nullptr);
/// Whether the root is a conversion that needs no instruction. This agrees with isFreeConversion for the IR.
bool isFree(const Description &description, ExpressionRef expression);

/// Whether the pattern is the and or the or of a condition and a scalar comparison.
bool isChain(ExpressionRef pattern);
/// Whether it is (xor $c, 1) of a ConditionOperand.
bool isOppositeCondition(ExpressionRef expression);

} // namespace pleat::model
