#include "import/strict_floats.h"

#include "import/intrinsics.h"
#include "import/operators.h"
#include "ir/fold.h"
#include "ir/strictness.h"

#include <llvm/IR/IntrinsicInst.h>

namespace pleat {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using llvm::RoundingMode;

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

} // namespace

bool isConstrained(Intrinsic::ID id) { return Intrinsic::isConstrainedFPIntrinsic(id); }

Intrinsic::ID withoutConstraints(Intrinsic::ID id) {
  switch (id) {
#define FUNCTION(name, arguments, rounds, constrained)                                                       \
  case Intrinsic::constrained: return Intrinsic::name;
#include <llvm/IR/ConstrainedOps.def>
  default: return id;
  }
}

bool ignoresFloatExceptions(const Item &call) {
  const auto *original = call.as<llvm::ConstrainedFPIntrinsic>();
  return original && original->getExceptionBehavior().value_or(llvm::fp::ebStrict) != llvm::fp::ebStrict;
}

bool importConstrained(Translation &in, const Item &call) {
  in.function().attributes.hasStrictFloats = true;
  const size_t firstNode = in.function().nodes.size();
  const auto &original = *call.as<llvm::ConstrainedFPIntrinsic>();
  const Intrinsic::ID id = call.intrinsic();

  const auto *comparison = llvm::dyn_cast<llvm::ConstrainedFPCmpIntrinsic>(&original);
  if (const std::optional<Op> op =
          comparison ? floatComparisonOf(comparison->getPredicate()) : instructionOf(id)) {
    const Type type = in.types.convert(call.type);
    const Value first = in.valueOf(call.operand(0));
    call.word =
        (original.getNonMetadataArgCount() == 2 ? in.canonical(*op, type, first, in.valueOf(call.operand(1)))
                                                : in.add(*op, type, {first}))
            .index;
  } else if (!importIntrinsic(in, call, withoutConstraints(id))) {
    return false;
  }

  makeStrict(in.function(), firstNode,
             (ignoresFloatExceptions(call) ? 0 : Node::MustRaise) |
                 (comparison && comparison->isSignaling() ? Node::Signals : 0));
  const Value result(call.word);
  if (result.index < firstNode)
    return true;
  if (const Value folded = foldStrictFloat(in.function(), result,
                                           original.getRoundingMode().value_or(RoundingMode::Dynamic))) {
    in.function()[result].flags &= ~Node::MustRaise;
    call.word = folded.index;
  }
  return true;
}

} // namespace pleat
