#include "legalize/dispatch.h"

#include "legalize/arithmetic/conditions.h"
#include "legalize/arithmetic/expansions.h"
#include "legalize/arithmetic/promotion.h"
#include "legalize/arithmetic/wide_integers.h"
#include "legalize/calls/calls.h"
#include "legalize/calls/library_calls.h"
#include "legalize/calls/thread_local.h"
#include "legalize/extensions.h"
#include "legalize/floats/half_floats.h"
#include "legalize/floats/scalar_floats.h"
#include "legalize/memory/accesses.h"
#include "legalize/memory/atomics.h"
#include "legalize/memory/masked.h"
#include "legalize/memory/memory_calls.h"
#include "legalize/shuffles/permutations.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/vectors/bitcasts.h"
#include "legalize/vectors/construction.h"
#include "legalize/vectors/conversions.h"
#include "legalize/vectors/lanes.h"
#include "legalize/vectors/lanewise.h"
#include "legalize/vectors/mask_registers.h"
#include "legalize/vectors/reductions.h"

#include <algorithm>

namespace pleat::legalize {
namespace {

/// For an operation whose operands have the result's type. The ways are tried from the cheapest on.
Value legalizeArithmetic(Legalizer &core, Value node) {
  const Type type = core.typeOf(node);
  if (const Value selected = core.tryRules(node))
    return selected;
  const Shape shape = core.can().shapeOf(type);
  if (shape.kind == Kind::Promoted)
    return promote(core, node, carrierFor(core, node));
  if (type.isVector())
    return legalizeLanewise(core, node);
  if (type.isFloat())
    return legalizeFloatArithmetic(core, node);
  if (shape.kind == Kind::Split)
    return splitInteger(core, node);
  if (const Type wider = widerWithRules(core, core.opOf(node), type); !wider.isNone())
    return promote(core, node, wider);
  if (const Value expansion = expand(core, node))
    return expansion;
  if (type.bits() < std::min(32U, core.can().widestInteger().bits()))
    return promote(core, node, core.can().integerOfAtLeast(type.bits() + 1));
  return integerByLibrary(core, node);
}

} // namespace

Value legalizeNode(Legalizer &core, Value node) {
  if (core.can().hasMaskRegisters())
    if (const std::optional<Value> result = legalizeOnMasks(core, node))
      return *result;
  const Op op = core.opOf(node);
  switch (op) {
  case Op::Load: return legalizeLoad(core, node);
  case Op::Store: legalizeStore(core, node); return {};
  case Op::MaskedLoad:
  case Op::MaskedStore:
  case Op::Gather:
  case Op::Scatter: return legalizeMasked(core, node);
  case Op::AtomicLoad: return legalizeAtomicLoad(core, node);
  case Op::AtomicUpdate: return legalizeAtomicUpdate(core, node);
  case Op::CompareAndSwap: return legalizeCompareAndSwap(core, node);
  case Op::ThreadLocal: return legalizeThreadLocal(core, node);
  case Op::AtomicSwap:
  case Op::AtomicAdd:
  case Op::AtomicAnd:
  case Op::AtomicOr:
  case Op::AtomicXor:
  case Op::AtomicSMin:
  case Op::AtomicSMax:
  case Op::AtomicUMin:
  case Op::AtomicUMax:
  case Op::BankLoad:
  case Op::BankStore:
  case Op::RotateLanes:
  case Op::LaneSigns:
  case Op::PairLookup:
  case Op::SumOfDistances:
  case Op::UpperHalf:
  case Op::JoinHalves:
  case Op::FloatFromBits:
  case Op::FloatToBits:
  case Op::ThreadPointer:
    if (!core.isSelectable(node))
      core.unsupported(node);
    return core.place(node);
  case Op::SDotProduct:
  case Op::UDotProduct:
    if (!core.typeOf(node).isVector() || core.can().isLegal(core.typeOf(node)))
      core.unsupported(node);
    return legalizeLanewise(core, node);
  case Op::MemCopy:
  case Op::MemMove:
  case Op::MemSet: legalizeMemoryCall(core, node); return {};
  case Op::Call: legalizeCall(core, node); return {};
  case Op::StackAllocate: {
    const Value size = resized(core, core.operand(node, 0), ZeroBits, core.pointer());
    core.function.operands(node)[0] = size;
    return core.place(node);
  }
  case Op::Caught:
  case Op::Barrier:
  case Op::ReadRegister:
  case Op::StackSave:
  case Op::StackRestore:
  case Op::VariadicStart: return core.place(node);
  case Op::Permute: return placePermutation(core, node);
  case Op::OtherOutput:
  case Op::Intrinsic:
  case Op::IntrinsicWithEffects: {
    const auto isHeld = [&](Value value) {
      return core.typeOf(value).isNone() || core.can().isLegal(core.typeOf(value)) || core.isConstant(value);
    };
    if (!isHeld(node) || !std::ranges::all_of(core.function.operands(node), isHeld))
      core.unsupported(node);
    return core.place(node);
  }
  case Op::Fence:
    if (!core.tryRules(node))
      callLibrary(core, "__sync_synchronize", Type(), {});
    return {};
  case Op::Trap:
    if (!core.tryRules(node))
      callLibrary(core, "abort", Type(), {});
    return {};
  case Op::Select: return legalizeSelect(core, node);
  case Op::Truncate:
  case Op::ZeroExtend:
  case Op::SignExtend:
  case Op::AnyExtend: return legalizeResize(core, node);
  case Op::FExtend:
  case Op::FTruncate:
    if (const Value converted = convertHalfFloatsInLanes(core, node))
      return converted;
    return core.typeOf(node).isVector() ? convertVector(core, node) : changePrecision(core, node);
  case Op::FloatToSigned:
  case Op::FloatToUnsigned:
    return core.typeOf(node).isVector() ? convertVector(core, node) : floatToInteger(core, node);
  case Op::SignedToFloat:
  case Op::UnsignedToFloat:
    return core.typeOf(node).isVector() ? convertVector(core, node) : integerToFloat(core, node);
  case Op::Bitcast: return legalizeBitcast(core, node);
  case Op::Splat: return legalizeSplat(core, node);
  case Op::ScalarToVector: return legalizeScalarToVector(core, node);
  case Op::ExtractLane: return legalizeExtractLane(core, node);
  case Op::InsertLane: return legalizeInsertLane(core, node);
  case Op::BuildVector: return buildVector(core, core.typeOf(node), core.operandsOf(node));
  case Op::Shuffle: return legalizeShuffle(core, node);
  case Op::Reduce: return reduce(core, static_cast<Op>(core.function[node].immediate), core.operand(node, 0));
  default: return has(op, OpInfo::Compares) ? legalizeComparison(core, node) : legalizeArithmetic(core, node);
  }
}

} // namespace pleat::legalize
