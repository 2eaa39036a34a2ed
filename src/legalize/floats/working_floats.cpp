#include "legalize/floats/working_floats.h"

namespace pleat::legalize {
namespace {

/// A description lists the conversions under these names.
constexpr std::string_view fromBitsIntrinsic = "floatfrombits", toBitsIntrinsic = "floattobits";

const TargetIntrinsic *conversionOfBits(Legalizer &core, std::string_view name, Type narrow) {
  if (core.can().isLegal(narrow))
    return nullptr;
  for (const TargetIntrinsic &way :
       std::ranges::equal_range(core.target.intrinsics, name, {},
                                [&](const TargetIntrinsic &each) { return core.target.text(each.name); })) {
    const Rule &rule = core.target.rules[way.rule];
    if ((rule.features & ~core.can().features()) == 0 &&
        rule.pattern.of(core.target.patterns)[name == fromBitsIntrinsic ? 1 : 0].type == narrow.asInteger())
      return &way;
  }
  return nullptr;
}

} // namespace

Type workingFloatFor(Legalizer &core, Type type) {
  const TargetIntrinsic *way = conversionOfBits(core, fromBitsIntrinsic, type);
  return way ? core.target.patterns[core.target.rules[way->rule].pattern.first].type : Type();
}

Value convertByWorkingFloat(Legalizer &core, BoundValue source, Type to) {
  const auto apply = [&](const TargetIntrinsic *way, Value operand) {
    const PatternNode &root = core.target.patterns[core.target.rules[way->rule].pattern.first];
    return core.bind(
        core.place(core.create(root.op, root.type, {&operand, 1}, way - core.target.intrinsics.data())));
  };
  if (const TargetIntrinsic *way = conversionOfBits(core, fromBitsIntrinsic, source.type());
      way && to.bits() > 16) {
    const BoundValue wide = apply(way, source.as(source.type().asInteger()));
    return wide.convert(to.bits() > wide.width() ? Op::FExtend : Op::FTruncate, to);
  }
  const TargetIntrinsic *way = conversionOfBits(core, toBitsIntrinsic, to);
  if (const Type wide = workingFloatFor(core, to);
      way && source.width() > 16 && source.width() <= wide.bits())
    return apply(way, source.convert(Op::FExtend, wide)).as(to);
  return {};
}

} // namespace pleat::legalize
