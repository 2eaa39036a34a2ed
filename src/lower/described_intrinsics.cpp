#include "lower/described_intrinsics.h"

#include "target/instructions.h"
#include "target/match.h"

#include <llvm/ADT/Sequence.h>

#include <algorithm>

namespace pleat {
namespace {

std::span<const PatternNode> parametersOf(const Target &target, const TargetIntrinsic &intrinsic) {
  return target.rules[intrinsic.rule].pattern.of(target.patterns).subspan(1);
}

bool suits(const Target &target, const PatternNode &parameter, const Node &argument) {
  if (parameter.kind == PatternNode::Kind::Immediate)
    return argument.op == Op::Constant && immediateFor(target, target.immediates[parameter.detail], argument);
  return parameter.kind != PatternNode::Kind::Constant ||
         (argument.op == Op::Constant && argument.immediate == target.constants[parameter.detail].element);
}

/// The mask becomes a Select, which the selector may fold into the instruction.
Value applyMasked(Lowering &code, const TargetIntrinsic &intrinsic, Values arguments, Type type) {
  const Type lanes = type.withElement(i1), integer = Type::integer(type.lanes());
  Value mask = arguments[intrinsic.mask];
  arguments[intrinsic.mask] = code.function().undefined(code.typeOf(mask));
  const Value result = reinterpret(code, applyIntrinsic(code, intrinsic, arguments), type);
  if (code.function().isConstant(mask, -1))
    return result;
  if (code.typeOf(mask) != lanes) {
    mask = code.resize(mask, integer, Op::ZeroExtend);
    if (intrinsic.maskedLanes != 0 && intrinsic.maskedLanes < type.lanes())
      mask = code.binary(Op::Or, mask, static_cast<int64_t>(~uint64_t{0} << intrinsic.maskedLanes));
    mask = code.add(Op::Bitcast, lanes, {mask});
  }
  const Value otherwise = intrinsic.otherwise == noIndex
                              ? code.function().constant(type, 0)
                              : reinterpret(code, arguments[intrinsic.otherwise], type);
  return code.add(Op::Select, type, {mask, result, otherwise});
}

/// A description's comparisons give wide lanes, but those of imported code give i1.
Value expandIntrinsic(Lowering &code, const Rule &rule, llvm::ArrayRef<Value> captures) {
  Values results;
  for (const Step &step : rule.steps.of(code.target.steps)) {
    Values operands;
    for (const StepArgument &argument : step.arguments.of(code.target.stepArguments)) {
      switch (argument.kind) {
      case StepArgument::Kind::Capture: operands.push_back(captures[argument.index]); break;
      case StepArgument::Kind::Step: operands.push_back(results[argument.index]); break;
      case StepArgument::Kind::Constant:
        operands.push_back(
            createConstant(code.target, code.function(), code.target.constants[argument.index]));
        break;
      case StepArgument::Kind::Undefined:
        operands.push_back(code.function().undefined(code.target.constants[argument.index].type));
        break;
      default: refuse("scratch memory in an intrinsic without instructions");
      }
    }
    if (step.op == Op::Select && code.typeOf(operands[0]).element() != i1) {
      const Value mask = operands[0];
      const Type lanes = code.typeOf(mask).withElement(i1);
      const bool isExtended = code.function()[mask].op == Op::SignExtend &&
                              code.typeOf(code.function().operand(mask, 0)) == lanes;
      operands[0] = isExtended ? code.function().operand(mask, 0) : code.add(Op::Truncate, lanes, {mask});
    }
    if (step.op == Op::Alias)
      results.push_back(operands[0]);
    else if (has(step.op, OpInfo::Compares))
      results.push_back(
          code.resize(code.canonical(step.op, step.type.withElement(i1), operands[0], operands[1]), step.type,
                      Op::SignExtend));
    else if (isOneOf(step.op, {Op::Truncate, Op::ZeroExtend, Op::SignExtend}))
      results.push_back(code.resize(operands[0], step.type, step.op));
    else if (step.op == Op::Splat)
      results.push_back(code.splat(operands[0], step.type));
    else if (step.op == Op::Bitcast)
      results.push_back(reinterpret(code, operands[0], step.type));
    else if (operands.size() == 2 && has(step.op, OpInfo::Commutes))
      results.push_back(code.canonical(step.op, step.type, operands[0], operands[1]));
    else
      results.push_back(code.add(step.op, step.type, operands, step.immediate()));
  }
  return results.back();
}

} // namespace

std::span<const TargetIntrinsic> intrinsicsNamed(const Target &target, std::string_view name) {
  const std::span<const TargetIntrinsic> ways = std::ranges::equal_range(
      target.intrinsics, name, {}, [&](const TargetIntrinsic &way) { return target.text(way.name); });
  // A vector of one lane is a scalar, so the records for .i64 serve .v1i64 too.
  const size_t single = ways.empty() ? std::min(name.find(".v1i"), name.find(".v1f")) : name.npos;
  return single == name.npos ? ways : intrinsicsNamed(target, std::string(name).erase(single + 1, 2));
}

bool isDescribed(const Lowering &code, const IntrinsicCall &call) {
  return std::ranges::any_of(
      intrinsicsNamed(code.target, call.source.intrinsic),
      [&](const TargetIntrinsic &way) { return code.hasFeatures(code.target.rules[way.rule].features); });
}

IntrinsicResults applyDescribedIntrinsic(Lowering &code, const IntrinsicCall &call) {
  const auto ways = intrinsicsNamed(code.target, call.source.intrinsic);
  if (ways.empty())
    return std::nullopt;
  const auto isSuited = [&](const PatternNode &parameter, Value argument) {
    return suits(code.target, parameter, code.function()[argument]);
  };
  Values results;
  const TargetIntrinsic *first = nullptr;
  Value firstResult;
  for (size_t part = 0; part < std::max<size_t>(call.resultTypes.size(), 1); ++part) {
    // A member with no record of its own is an output of the first member's instruction.
    if (part != 0 && std::ranges::count(ways, part, &TargetIntrinsic::part) == 0 && first->mask == noIndex)
      if (const Type type = typeOfOutput(code.target, *first, part); !type.isNone()) {
        const Value output = code.add(Op::OtherOutput, type, {firstResult}, static_cast<int64_t>(part));
        results.push_back(reinterpret(code, output, call.resultTypes[part]));
        continue;
      }
    bool isAvailable = false;
    const auto way = std::ranges::find_if(ways, [&](const TargetIntrinsic &each) {
      if (each.part != part || !code.hasFeatures(code.target.rules[each.rule].features))
        return false;
      isAvailable = true;
      return std::ranges::equal(parametersOf(code.target, each), call.arguments, isSuited);
    });
    if (way == ways.end())
      refuse("intrinsic " + llvm::Twine(call.source.intrinsic) +
             (isAvailable ? " with these arguments" : " without the processor features that it needs"));
    const Value result = way->mask == noIndex || call.resultTypes.empty()
                             ? applyIntrinsic(code, *way, call.arguments)
                             : applyMasked(code, *way, call.arguments, call.resultTypes[part]);
    if (part == 0)
      std::tie(first, firstResult) = std::pair(&*way, result);
    if (!call.resultTypes.empty())
      results.push_back(reinterpret(code, result, call.resultTypes[part]));
  }
  return results;
}

Value applyIntrinsic(Lowering &code, const TargetIntrinsic &intrinsic, llvm::ArrayRef<Value> arguments) {
  Values captures;
  for (auto [parameter, argument] : llvm::zip(parametersOf(code.target, intrinsic), arguments)) {
    if (parameter.kind == PatternNode::Kind::Immediate)
      captures.push_back(code.function().constant(
          parameter.type,
          *immediateFor(code.target, code.target.immediates[parameter.detail], code.function()[argument])));
    else if (parameter.kind != PatternNode::Kind::Constant)
      captures.push_back(reinterpret(code, argument, parameter.type));
  }
  const Rule &rule = code.target.rules[intrinsic.rule];
  if (intrinsic.isGeneric)
    return expandIntrinsic(code, rule, captures);
  const PatternNode &root = code.target.patterns[rule.pattern.first];
  return code.add(root.op, root.type, captures, &intrinsic - code.target.intrinsics.data());
}

Value reinterpret(Lowering &code, Value value, Type type) {
  const Type from = code.typeOf(value);
  if (from == type)
    return value;
  if (from.bits() == type.bits()) {
    const Op op = code.function()[value].op;
    if (op == Op::Bitcast && code.typeOf(code.function().operand(value, 0)) == type)
      return code.function().operand(value, 0);
    if ((op == Op::Constant || op == Op::Data) && from.elementBits() % 8 == 0 && type.elementBits() % 8 == 0)
      return code.function().constantFromBytes(type, code.function().bytesOf(value));
    return code.add(Op::Bitcast, type, {value});
  }
  if (!from.isVector() && !type.isVector() && !from.isNone() && !type.isNone() &&
      !(from.isFloat() && type.isFloat()))
    return reinterpret(
        code, code.resize(reinterpret(code, value, from.asInteger()), type.asInteger(), Op::ZeroExtend),
        type);
  if (!from.isVector() || type.isNone() || from.bits() % type.bits() != 0)
    refuse("an intrinsic that has " + from.name() + " where its description has " + type.name());
  if (type.isVector()) {
    const Value whole = reinterpret(code, value, type.withLanes(from.bits() / type.elementBits()));
    return code.shuffle(whole, whole, llvm::to_vector(llvm::seq<int>(static_cast<int>(type.lanes()))));
  }
  return code.laneOf(reinterpret(code, value, type.withLanes(from.bits() / type.bits())), 0);
}

} // namespace pleat
