#include "legalize/floats/working_floats.h"

#include "ir/fold.h"

namespace pleat::legalize {

Type workingFloatFor(Legalizer &core, Type type) {
  if (core.can().isLegal(type) || type.kind() == Type::Kind::BrainFloat)
    return {};
  return core.can().resultOf(Op::FloatFromBits, type.asInteger());
}

BoundValue widenedFloat(Legalizer &core, Value value, Type wide) {
  if (core.isLiteral(value))
    if (const Value folded = foldConstants(core.function, core.create(Op::FExtend, wide, {&value, 1})))
      return core.bind(folded);
  return core.bind(value).convert(Op::FExtend, wide);
}

Value convertByWorkingFloat(Legalizer &core, BoundValue source, Type to) {
  if (const Type wide = workingFloatFor(core, source.type()); !wide.isNone() && to.bits() > 16)
    return source.as(source.type().asInteger())
        .convert(Op::FloatFromBits, wide)
        .convert(to.bits() > wide.bits() ? Op::FExtend : Op::FTruncate, to);
  if (const Type wide = workingFloatFor(core, to);
      core.can().supports(Op::FloatToBits, to.asInteger(), wide) && source.width() > 16 &&
      source.width() <= wide.bits())
    return source.convert(Op::FExtend, wide).convert(Op::FloatToBits, to.asInteger()).as(to);
  return {};
}

} // namespace pleat::legalize
