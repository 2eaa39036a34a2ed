// The part of FunctionImporter that carries out the intrinsics which a description defines.
#include "import/function_importer.h"
#include "target/match.h"

#include <algorithm>

namespace pleat {
namespace {

std::span<const PatternNode> parametersOf(const Target &target, const TargetIntrinsic &intrinsic) {
  return target.rules[intrinsic.rule].pattern.of(target.patterns).subspan(1);
}

bool suits(const Target &target, const PatternNode &parameter, const Node &argument) {
  if (parameter.kind == PatternNode::Kind::Immediate)
    return argument.op == Op::Constant && immediateFor(target.immediates[parameter.detail], argument);
  return parameter.kind != PatternNode::Kind::Constant ||
         (argument.op == Op::Constant && argument.immediate == target.constants[parameter.detail].element);
}

} // namespace

bool FunctionImporter::importTargetIntrinsic(const Item &call) {
  const std::string_view name = call.calleeName();
  const auto ways = std::ranges::equal_range(
      target_.intrinsics, name, {}, [&](const TargetIntrinsic &way) { return target_.text(way.name); });
  if (ways.empty())
    return false;
  Values arguments, results;
  for (const Item *argument : call.arguments())
    arguments.push_back(valueOf(*argument));
  const auto parts = types_.partsOf(call.type);
  const llvm::SmallVector<TypeImporter::Part, 2> resultParts(parts.begin(), parts.end());
  for (size_t part = 0; part < std::max<size_t>(resultParts.size(), 1); ++part) {
    bool isAvailable = false;
    const auto way = std::ranges::find_if(ways, [&](const TargetIntrinsic &each) {
      if (each.part != part || (target_.rules[each.rule].features & ~function().attributes.features) != 0)
        return false;
      isAvailable = true;
      return std::ranges::equal(parametersOf(target_, each), arguments,
                                [&](const PatternNode &parameter, Value argument) {
                                  return suits(target_, parameter, function()[argument]);
                                });
    });
    if (way == ways.end())
      refuse("intrinsic " + llvm::Twine(name) +
             (isAvailable ? " with these arguments" : " without the processor features that it needs"));
    const Value result = way->mask == noIndex ? applyIntrinsic(*way, arguments)
                                              : applyMasked(*way, arguments, resultParts[part].type);
    if (!resultParts.empty())
      results.push_back(reinterpret(result, resultParts[part].type));
  }
  if (!results.empty())
    define(call, results);
  return true;
}

/// The mask becomes a Select, which the selector may fold into the instruction.
Value FunctionImporter::applyMasked(const TargetIntrinsic &intrinsic, Values arguments, Type type) {
  const Type lanes = type.withElement(i1), integer = Type::integer(type.lanes());
  Value mask = arguments[intrinsic.mask];
  arguments[intrinsic.mask] = function().undefined(typeOf(mask));
  const Value result = reinterpret(applyIntrinsic(intrinsic, arguments), type);
  if (function().isConstant(mask, -1))
    return result;
  if (typeOf(mask) != lanes) {
    mask = resize(mask, integer, Op::ZeroExtend);
    if (intrinsic.maskedLanes != 0 && intrinsic.maskedLanes < type.lanes())
      mask = builder_.binary(Op::Or, mask, static_cast<int64_t>(~uint64_t{0} << intrinsic.maskedLanes));
    mask = builder_.add(Op::Bitcast, lanes, {mask});
  }
  const Value otherwise = intrinsic.otherwise == noIndex ? function().constant(type, 0)
                                                         : reinterpret(arguments[intrinsic.otherwise], type);
  return builder_.add(Op::Select, type, {mask, result, otherwise});
}

/// For one that the importer could also make from generic operations.
bool FunctionImporter::isDescribed(const Item &call) const {
  const std::string_view name = call.calleeName();
  return std::ranges::any_of(
      std::ranges::equal_range(target_.intrinsics, name, {},
                               [&](const TargetIntrinsic &way) { return target_.text(way.name); }),
      [&](const TargetIntrinsic &way) {
        return (target_.rules[way.rule].features & ~builder_.function().attributes.features) == 0;
      });
}

Value FunctionImporter::applyIntrinsic(const TargetIntrinsic &intrinsic, llvm::ArrayRef<Value> arguments) {
  Values captures;
  for (auto [parameter, argument] : llvm::zip(parametersOf(target_, intrinsic), arguments)) {
    if (parameter.kind == PatternNode::Kind::Immediate)
      captures.push_back(function().constant(
          parameter.type, *immediateFor(target_.immediates[parameter.detail], function()[argument])));
    else if (parameter.kind != PatternNode::Kind::Constant)
      captures.push_back(reinterpret(argument, parameter.type));
  }
  const Rule &rule = target_.rules[intrinsic.rule];
  if (intrinsic.isGeneric)
    return expandIntrinsic(rule, captures);
  const PatternNode &root = target_.patterns[rule.pattern.first];
  return builder_.add(root.op, root.type, captures, &intrinsic - target_.intrinsics.data());
}

/// A description's comparisons give wide lanes, but those of imported code give i1.
Value FunctionImporter::expandIntrinsic(const Rule &rule, llvm::ArrayRef<Value> captures) {
  Values results;
  for (const Step &step : rule.steps.of(target_.steps)) {
    Values operands;
    for (const StepArgument &argument : step.arguments.of(target_.stepArguments)) {
      switch (argument.kind) {
      case StepArgument::Kind::Capture: operands.push_back(captures[argument.index]); break;
      case StepArgument::Kind::Step: operands.push_back(results[argument.index]); break;
      case StepArgument::Kind::Constant:
        operands.push_back(createConstant(target_, function(), target_.constants[argument.index]));
        break;
      case StepArgument::Kind::Undefined:
        operands.push_back(function().undefined(target_.constants[argument.index].type));
        break;
      default: refuse("scratch memory in an intrinsic without instructions");
      }
    }
    if (step.op == Op::Select && typeOf(operands[0]).element() != i1) {
      const Value mask = operands[0];
      const Type lanes = typeOf(mask).withElement(i1);
      const bool isExtended =
          function()[mask].op == Op::SignExtend && typeOf(function().operand(mask, 0)) == lanes;
      operands[0] = isExtended ? function().operand(mask, 0) : builder_.add(Op::Truncate, lanes, {mask});
    }
    if (step.op == Op::Alias)
      results.push_back(operands[0]);
    else if (has(step.op, OpInfo::Compares))
      results.push_back(resize(binary(step.op, step.type.withElement(i1), operands[0], operands[1]),
                               step.type, Op::SignExtend));
    else if (isOneOf(step.op, {Op::Truncate, Op::ZeroExtend, Op::SignExtend}))
      results.push_back(resize(operands[0], step.type, step.op));
    else if (step.op == Op::Splat)
      results.push_back(splat(operands[0], step.type));
    else if (step.op == Op::Bitcast)
      results.push_back(reinterpret(operands[0], step.type));
    else if (operands.size() == 2 && has(step.op, OpInfo::Commutes))
      results.push_back(binary(step.op, step.type, operands[0], operands[1]));
    else
      results.push_back(builder_.add(step.op, step.type, operands));
  }
  return results.back();
}

Value FunctionImporter::reinterpret(Value value, Type type) {
  const Type from = typeOf(value);
  if (from == type)
    return value;
  if (from.bits() == type.bits()) {
    const Op op = function()[value].op;
    if (op == Op::Bitcast && typeOf(function().operand(value, 0)) == type)
      return function().operand(value, 0);
    if ((op == Op::Constant || op == Op::Data) && from.elementBits() % 8 == 0 && type.elementBits() % 8 == 0)
      return function().constantFromBytes(type, function().bytesOf(value));
    return builder_.add(Op::Bitcast, type, {value});
  }
  if (from.isScalarInteger() && type.isScalarInteger())
    return resize(value, type, Op::ZeroExtend);
  if (!from.isVector() || type.isVector() || type.isNone() || from.bits() % type.bits() != 0)
    refuse("an intrinsic that has " + from.name() + " where its description has " + type.name());
  return laneOf(reinterpret(value, type.withLanes(from.bits() / type.bits())), 0);
}

} // namespace pleat
