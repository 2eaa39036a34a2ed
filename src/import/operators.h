// Instructions and constant expressions that compute a value from their operands alone.
#pragma once

#include "import/translation.h"

#include <llvm/IR/InstrTypes.h>

namespace pleat {

/// For any type but an aggregate.
Value importOperator(Translation &in, const Item &source);
/// A select or a freeze of an aggregate.
void importFieldByField(Translation &in, const Item &instruction);
Op floatComparisonOf(llvm::CmpInst::Predicate predicate);
/// For the node of a floating-point instruction or call.
inline uint16_t flagsOf(const Item &source) { return source.flags | source.fastMath; }

} // namespace pleat
