// Floats that no register class holds, on a processor whose floating-point unit still converts their bits to
// and from a wider format. They are carried as integers, and each operation is done in that format.
#include "legalize/legalizer.h"

namespace pleat::legalize {
namespace {

/// A description lists the conversions under these names.
constexpr std::string_view fromBitsIntrinsic = "floatfrombits", toBitsIntrinsic = "floattobits";

} // namespace

const TargetIntrinsic *Legalizer::conversionOfBits(std::string_view name, Type narrow) const {
  if (can_->isLegal(narrow))
    return nullptr;
  for (const TargetIntrinsic &way :
       std::ranges::equal_range(target_.intrinsics, name, {},
                                [&](const TargetIntrinsic &each) { return target_.text(each.name); })) {
    const Rule &rule = target_.rules[way.rule];
    if ((rule.features & ~can_->features()) == 0 &&
        rule.pattern.of(target_.patterns)[name == fromBitsIntrinsic ? 1 : 0].type == narrow.asInteger())
      return &way;
  }
  return nullptr;
}

Type Legalizer::workingFloatFor(Type type) const {
  const TargetIntrinsic *way = conversionOfBits(fromBitsIntrinsic, type);
  return way ? target_.patterns[target_.rules[way->rule].pattern.first].type : Type();
}

/// No value unless one of the two types has a working float, and the other is no wider than that.
Value Legalizer::convertByWorkingFloat(Term source, Type to) {
  const auto apply = [&](const TargetIntrinsic *way, Value operand) {
    const PatternNode &root = target_.patterns[target_.rules[way->rule].pattern.first];
    return term(builder_.place(create(root.op, root.type, {&operand, 1}, way - target_.intrinsics.data())));
  };
  if (const TargetIntrinsic *way = conversionOfBits(fromBitsIntrinsic, source.type());
      way && to.bits() > 16) {
    const Term wide = apply(way, source.as(source.type().asInteger()));
    return wide.convert(to.bits() > wide.width() ? Op::FExtend : Op::FTruncate, to);
  }
  const TargetIntrinsic *way = conversionOfBits(toBitsIntrinsic, to);
  if (const Type wide = workingFloatFor(to); way && source.width() > 16 && source.width() <= wide.bits())
    return apply(way, source.convert(Op::FExtend, wide)).as(to);
  return {};
}

} // namespace pleat::legalize
