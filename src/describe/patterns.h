// The shapes that generic code can have when the selector sees it. Nothing here depends on a form.
#pragma once

#include "describe/description.h"

namespace pleat::model {

/// Null unless the types suit the operation. A conversion may be between vectors of different lengths.
Term makePattern(ExpressionPool &pool, Op op, Type type, Terms operands);
/// The pattern with the operands of its operations exchanged in every way that keeps its meaning.
Terms variantsOf(ExpressionPool &pool, Term term);
/// Whether legalized code can have this shape, as an operand of `user` if there is one.
bool canOccur(const Description &description, Term term, Term user = nullptr);
/// Whether it needs no instruction, as isFreeConversion decides it.
bool isFree(const Description &description, Term term);

} // namespace pleat::model
