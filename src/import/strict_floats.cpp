// The part of FunctionImporter that handles constrained operations and the floating-point environment.
#include "import/function_importer.h"
#include "ir/evaluate.h"

#include <llvm/IR/IntrinsicInst.h>

namespace pleat {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using llvm::RoundingMode;

/// No C library's fenv_t is larger.
constexpr uint64_t maxEnvironmentBytes = 256;
/// FE_DFL_ENV and FE_DFL_MODE.
constexpr int64_t defaultEnvironment = -1;

std::optional<Op> instructionOf(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::experimental_constrained_fadd: return Op::FAdd;
  case Intrinsic::experimental_constrained_fsub: return Op::FSub;
  case Intrinsic::experimental_constrained_fmul: return Op::FMul;
  case Intrinsic::experimental_constrained_fdiv: return Op::FDiv;
  case Intrinsic::experimental_constrained_frem: return Op::FRem;
  case Intrinsic::experimental_constrained_fpext: return Op::FExtend;
  case Intrinsic::experimental_constrained_fptrunc: return Op::FTruncate;
  case Intrinsic::experimental_constrained_sitofp: return Op::SignedToFloat;
  case Intrinsic::experimental_constrained_uitofp: return Op::UnsignedToFloat;
  case Intrinsic::experimental_constrained_fptosi: return Op::FloatToSigned;
  case Intrinsic::experimental_constrained_fptoui: return Op::FloatToUnsigned;
  default: return std::nullopt;
  }
}

Intrinsic::ID withoutConstraints(Intrinsic::ID id) {
  switch (id) {
#define FUNCTION(name, arguments, rounds, constrained)                                                       \
  case Intrinsic::constrained: return Intrinsic::name;
#include <llvm/IR/ConstrainedOps.def>
  default: llvm_unreachable("every other constrained intrinsic stands for an instruction");
  }
}

/// Modes that flush these to zero would change the result.
bool hasDenormalLane(const Datum &datum) {
  for (unsigned lane = 0; datum.type.isFloat() && lane < datum.type.lanes(); ++lane)
    if (llvm::APFloat(floatSemanticsOf(datum.type), datum.lane(lane)).isDenormal())
      return true;
  return false;
}

/// The result, if the operands are constant and neither it nor the flags that count can differ at run time.
std::optional<Datum> foldStrictly(const Function &function, Value value, RoundingMode rounding) {
  const Node &node = function[value];
  if (!usesFloatEnvironment(node.op))
    return std::nullopt;
  llvm::SmallVector<Datum, 3> operands;
  for (const Value operand : function.operands(value)) {
    const std::optional<Datum> datum = datumOf(function, operand);
    if (!datum || hasDenormalLane(*datum))
      return std::nullopt;
    operands.push_back(*datum);
  }
  std::optional<Datum> agreed;
  for (unsigned mode = 0; mode < roundingModeCount; ++mode) {
    FloatEnvironment environment{rounding == RoundingMode::Dynamic ? static_cast<RoundingMode>(mode)
                                                                   : rounding};
    const std::optional<Datum> result = evaluate(node.op, node.type, operands, {}, &environment);
    if (!result || !result->isExact() || hasDenormalLane(*result) ||
        (agreed && agreed->bits != result->bits) ||
        (node.is(Node::MustRaise) && environment.raisedIf(node.is(Node::Signals)) != 0))
      return std::nullopt;
    agreed = result;
  }
  return agreed;
}

} // namespace

void FunctionImporter::constrainFrom(size_t firstNode, uint16_t effects) {
  for (size_t index = firstNode; index < function().nodes.size(); ++index) {
    Node &node = function()[Value(index)];
    const bool usesEnvironment =
        node.op == Op::Intrinsic
            ? target_.rules[target_.intrinsics[node.immediate].rule].isLoose[0]
            : usesFloatEnvironment(node.op == Op::Reduce ? static_cast<Op>(node.immediate) : node.op);
    if (usesEnvironment && !node.is(Node::StrictFloat))
      node.flags |= Node::StrictFloat | effects;
  }
}

void FunctionImporter::importConstrained(const Item &call) {
  function().attributes.hasStrictFloats = true;
  const size_t firstNode = function().nodes.size();
  const auto &original = *call.as<llvm::ConstrainedFPIntrinsic>();
  const Intrinsic::ID id = call.intrinsic();
  Values operands;
  for (unsigned index = 0; index < original.getNonMetadataArgCount(); ++index)
    operands.push_back(valueOf(call.operand(index)));
  const Type type = types_.convert(call.type);
  const auto *comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&original);
  if (const std::optional<Op> op =
          comparison ? floatComparisonOf(comparison->getPredicate()) : instructionOf(id))
    call.word = (operands.size() == 2 ? binary(*op, type, operands[0], operands[1])
                                      : builder_.add(*op, type, operands))
                    .index;
  else
    importIntrinsic(call, withoutConstraints(id));

  const bool mustRaise = original.getExceptionBehavior().value_or(llvm::fp::ebStrict) == llvm::fp::ebStrict;
  constrainFrom(firstNode, (mustRaise ? Node::MustRaise : 0) |
                               (comparison && comparison->isSignaling() ? Node::Signals : 0));
  const Value result(call.word);
  if (result.index < firstNode)
    return;
  if (const auto folded =
          foldStrictly(function(), result, original.getRoundingMode().value_or(RoundingMode::Dynamic))) {
    function()[result].flags &= ~Node::MustRaise;
    call.word = createConstant(function(), *folded).index;
  }
}

/// The environment and the modes are the bytes of C's fenv_t and femode_t.
void FunctionImporter::importEnvironmentAccess(const Item &call, Intrinsic::ID id) {
  const bool isWhole =
      id == Intrinsic::get_fpenv || id == Intrinsic::set_fpenv || id == Intrinsic::reset_fpenv;
  const std::string_view setter = isWhole ? "fesetenv" : "fesetmode";
  if (id == Intrinsic::reset_fpenv || id == Intrinsic::reset_fpmode) {
    callLibrary(setter, Type(), std::array{function().constant(pointer_, defaultEnvironment)});
    return;
  }
  const bool sets = !call.arguments().empty();
  const Type type = types_.convert(sets ? call.operand(0).type : call.type);
  const Value space =
      stackObject(std::max<uint64_t>(type.bytes(), maxEnvironmentBytes), llvm::Align(pointer_.bytes()));
  builder_.store(sets ? valueOf(call.operand(0)) : function().constant(type, 0), space, pointer_.bytes());
  callLibrary(sets ? setter : isWhole ? "fegetenv" : "fegetmode", Type(), std::array{space});
  if (!sets)
    call.word = builder_.load(type, space, pointer_.bytes()).index;
}

} // namespace pleat
