// The part of FunctionImporter that turns intrinsics into operations, or into nothing.
#include "import/function_importer.h"
#include "import/object_sizes.h"

namespace pleat {
namespace {

namespace Intrinsic = llvm::Intrinsic;

/// The operation that means the same. It takes the intrinsic's first arguments.
std::optional<Op> operationOf(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::smin: return Op::SMin;
  case Intrinsic::smax: return Op::SMax;
  case Intrinsic::umin: return Op::UMin;
  case Intrinsic::umax: return Op::UMax;
  case Intrinsic::sadd_sat: return Op::SAddSaturate;
  case Intrinsic::uadd_sat: return Op::UAddSaturate;
  case Intrinsic::ssub_sat: return Op::SSubSaturate;
  case Intrinsic::usub_sat: return Op::USubSaturate;
  case Intrinsic::abs: return Op::Abs;
  case Intrinsic::ctpop: return Op::PopCount;
  case Intrinsic::bswap: return Op::ByteSwap;
  case Intrinsic::bitreverse: return Op::BitReverse;
  case Intrinsic::ptrmask: return Op::And;
  case Intrinsic::fabs: return Op::FAbs;
  case Intrinsic::sqrt: return Op::FSqrt;
  case Intrinsic::fma: return Op::FusedMulAdd;
  case Intrinsic::fmuladd: return Op::FMulAdd;
  case Intrinsic::copysign: return Op::CopySign;
  case Intrinsic::minnum: return Op::FMinNum;
  case Intrinsic::maxnum: return Op::FMaxNum;
  case Intrinsic::minimum: return Op::FMinimum;
  case Intrinsic::maximum: return Op::FMaximum;
  case Intrinsic::floor: return Op::Floor;
  case Intrinsic::ceil: return Op::Ceil;
  case Intrinsic::trunc: return Op::RoundToZero;
  case Intrinsic::round: return Op::Round;
  case Intrinsic::roundeven: return Op::RoundEven;
  case Intrinsic::rint: return Op::Rint;
  case Intrinsic::nearbyint: return Op::NearbyInt;
  case Intrinsic::stacksave: return Op::StackSave;
  case Intrinsic::stackrestore: return Op::StackRestore;
  case Intrinsic::vastart: return Op::VariadicStart;
  default: return std::nullopt;
  }
}

/// For a reduction whose order does not matter.
std::optional<Op> reductionOf(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::vector_reduce_add: return Op::Add;
  case Intrinsic::vector_reduce_mul: return Op::Mul;
  case Intrinsic::vector_reduce_and: return Op::And;
  case Intrinsic::vector_reduce_or: return Op::Or;
  case Intrinsic::vector_reduce_xor: return Op::Xor;
  case Intrinsic::vector_reduce_smin: return Op::SMin;
  case Intrinsic::vector_reduce_smax: return Op::SMax;
  case Intrinsic::vector_reduce_umin: return Op::UMin;
  case Intrinsic::vector_reduce_umax: return Op::UMax;
  case Intrinsic::vector_reduce_fmin: return Op::FMinNum;
  case Intrinsic::vector_reduce_fmax: return Op::FMaxNum;
  case Intrinsic::vector_reduce_fminimum: return Op::FMinimum;
  case Intrinsic::vector_reduce_fmaximum: return Op::FMaximum;
  default: return std::nullopt;
  }
}

bool isSet(const Item &flag) { return flag.isNumber() && flag.number != 0; }

} // namespace

bool makesNoCode(Intrinsic::ID id) {
  switch (id) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
  case Intrinsic::assume:
  case Intrinsic::dbg_assign:
  case Intrinsic::dbg_declare:
  case Intrinsic::dbg_label:
  case Intrinsic::dbg_value:
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::fake_use:
  case Intrinsic::invariant_end:
  case Intrinsic::pseudoprobe:
  case Intrinsic::sideeffect:
  case Intrinsic::vaend:
  case Intrinsic::var_annotation: return true;
  default: return false;
  }
}

bool isManifestConstant(const Item &term) { return term.isNumber() || term.as<llvm::ConstantData>(); }

void FunctionImporter::importIntrinsic(const Item &call, Intrinsic::ID id) {
  if (makesNoCode(id))
    return;
  switch (id) {
  case Intrinsic::memcpy: return importTransfer(call, Op::MemCopy);
  case Intrinsic::memmove: return importTransfer(call, Op::MemMove);
  case Intrinsic::memset: return importTransfer(call, Op::MemSet);
  case Intrinsic::memcpy_inline: return importInlineTransfer(call, Op::MemCopy);
  case Intrinsic::memset_inline: return importInlineTransfer(call, Op::MemSet);
  case Intrinsic::vacopy: return importVaCopy(call);
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
  case Intrinsic::masked_expandload:
  case Intrinsic::masked_compressstore: return importMaskedAccess(call, id);
#define INSTRUCTION(name, arguments, rounds, constrained) case Intrinsic::constrained:
#include <llvm/IR/ConstrainedOps.def>
    return importConstrained(call);
  case Intrinsic::get_fpenv:
  case Intrinsic::set_fpenv:
  case Intrinsic::reset_fpenv:
  case Intrinsic::get_fpmode:
  case Intrinsic::set_fpmode:
  case Intrinsic::reset_fpmode: return importEnvironmentAccess(call, id);
  case Intrinsic::get_rounding:
  case Intrinsic::set_rounding:
    if (!importTargetIntrinsic(call))
      refuse("intrinsic " + call.calleeName());
    return;
  case Intrinsic::sadd_with_overflow: return importOverflow(call, Op::Add, Op::SAddOverflow);
  case Intrinsic::uadd_with_overflow: return importOverflow(call, Op::Add, Op::UAddOverflow);
  case Intrinsic::ssub_with_overflow: return importOverflow(call, Op::Sub, Op::SSubOverflow);
  case Intrinsic::usub_with_overflow: return importOverflow(call, Op::Sub, Op::ULt);
  case Intrinsic::smul_with_overflow: return importOverflow(call, Op::Mul, Op::SMulOverflow);
  case Intrinsic::umul_with_overflow: return importOverflow(call, Op::Mul, Op::UMulOverflow);
  case Intrinsic::prefetch:
    if (isSet(call.operand(3))) // Of data, and not of code.
      importTargetIntrinsic(call);
    return;
  case Intrinsic::trap:
  case Intrinsic::debugtrap:
  case Intrinsic::ubsantrap: return importTrap(call);
  case Intrinsic::readcyclecounter:
  case Intrinsic::readsteadycounter:
  case Intrinsic::eh_sjlj_setjmp:
  case Intrinsic::eh_sjlj_longjmp:
    if (importAssemblyIntrinsic(call))
      return;
    [[fallthrough]];
  default:
    if (Intrinsic::isTargetIntrinsic(id)
            ? !importTargetIntrinsic(call) && !importAssemblyIntrinsic(call)
            : !importMathCall(call, id) && !importFrameIntrinsic(call, id) &&
                  !importVectorIntrinsic(call, id) && !importFixedPoint(call, id))
      call.word = importValueIntrinsic(call, id).index;
  }
}

Value FunctionImporter::importValueIntrinsic(const Item &call, Intrinsic::ID id) {
  auto argument = [&](unsigned index) { return valueOf(call.operand(index)); };
  auto type = [&] { return types_.convert(call.type); };
  auto format = [&]() -> auto & { return call.operand(0).type->getScalarType()->getFltSemantics(); };
  if (id == Intrinsic::fmuladd && !options_.contractsFloats) {
    const Value left = argument(0), right = argument(1), addend = argument(2);
    return binary(Op::FAdd, type(), binary(Op::FMul, type(), left, right), addend);
  }
  if (const std::optional<Op> op = operationOf(id)) {
    Values operands;
    for (int index = 0; index < infoOf(*op).operandCount; ++index)
      operands.push_back(argument(index));
    return operands.size() == 2 ? binary(*op, type(), operands[0], operands[1], call.flags)
                                : builder_.add(*op, type(), operands, 0, call.flags);
  }
  if (const std::optional<Op> op = reductionOf(id))
    return reduce(*op, argument(0));

  switch (id) {
  case Intrinsic::annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::ptr_annotation:
  case Intrinsic::ssa_copy:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::threadlocal_address: return argument(0);
  case Intrinsic::eh_typeid_for: return function().constant(i32, typeNumberOf(call.operand(0).constant()));
  case Intrinsic::thread_pointer: return builder_.add(Op::ThreadPointer, pointer_, {});
  case Intrinsic::readcyclecounter:
  case Intrinsic::readsteadycounter: return function().constant(type(), 0); // As for any target without one.
  case Intrinsic::invariant_start: return function().undefined(type());
  case Intrinsic::allow_runtime_check:
  case Intrinsic::allow_ubsan_check: return function().constant(i1, 1);
  case Intrinsic::is_constant: return function().constant(i1, isManifestConstant(call.operand(0)));
  case Intrinsic::objectsize: return objectSizes_->import(call);
  case Intrinsic::ctlz:
    return builder_.add(isSet(call.operand(1)) ? Op::LeadingZerosNonzero : Op::LeadingZeros, type(),
                        {argument(0)});
  case Intrinsic::cttz:
    return builder_.add(isSet(call.operand(1)) ? Op::TrailingZerosNonzero : Op::TrailingZeros, type(),
                        {argument(0)});
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    if (areSame(call.operand(0), call.operand(1)))
      return builder_.add(id == Intrinsic::fshl ? Op::RotateLeft : Op::RotateRight, type(),
                          {argument(0), argument(2)});
    return builder_.add(id == Intrinsic::fshl ? Op::FunnelLeft : Op::FunnelRight, type(),
                        {argument(0), argument(1), argument(2)});
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    const Value left = argument(0), right = argument(1);
    auto oneIf = [&](Op op) {
      return resize(binary(op, type().withElement(i1), left, right), type(), Op::ZeroExtend);
    };
    const Value greater = oneIf(id == Intrinsic::scmp ? Op::SGt : Op::UGt);
    return builder_.binary(Op::Sub, greater, oneIf(id == Intrinsic::scmp ? Op::SLt : Op::ULt));
  }
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat: {
    const bool isSigned = id == Intrinsic::sshl_sat;
    const unsigned bits = type().elementBits();
    const Value value = argument(0), count = argument(1), shifted = builder_.binary(Op::Shl, value, count);
    const Value fits =
        builder_.compare(Op::Eq, builder_.binary(isSigned ? Op::AShr : Op::LShr, shifted, count), value);
    if (!isSigned)
      return select(fits, shifted, function().constant(type(), -1));
    const Value sign = builder_.binary(Op::AShr, value, bits - 1);
    return select(fits, shifted,
                  builder_.binary(Op::Xor, sign, integer(type(), llvm::APInt::getSignedMaxValue(bits))));
  }
  case Intrinsic::load_relative: {
    const Value table = argument(0);
    const Value entry = binary(Op::Add, pointer_, table, resize(argument(1), pointer_, Op::SignExtend));
    return binary(Op::Add, pointer_, table, resize(builder_.load(i32, entry, 4), pointer_, Op::SignExtend));
  }
  case Intrinsic::vector_reduce_fadd: return importFloatReduction(call, Op::FAdd);
  case Intrinsic::vector_reduce_fmul: return importFloatReduction(call, Op::FMul);
  case Intrinsic::clmul: {
    const Value left = argument(0), right = argument(1);
    Value product = function().constant(type(), 0);
    for (unsigned bit = 0; bit < type().elementBits(); ++bit) {
      const Value one = integer(type(), llvm::APInt::getOneBitSet(type().elementBits(), bit));
      const Value term = binary(Op::Mul, type(), left, binary(Op::And, type(), right, one));
      product = bit == 0 ? term : builder_.binary(Op::Xor, product, term);
    }
    return product;
  }
  case Intrinsic::minimumnum:
  case Intrinsic::maximumnum: {
    auto unlessNaN = [&](Value value, Value other) {
      return select(builder_.compare(Op::FUnordered, value, value), other, value);
    };
    const Value second = argument(1), first = unlessNaN(argument(0), second);
    return builder_.binary(id == Intrinsic::minimumnum ? Op::FMinimum : Op::FMaximum, first,
                           unlessNaN(second, first));
  }
  case Intrinsic::canonicalize: {
    const Value value = argument(0);
    return builder_.binary(Op::FMul, value, floating(type(), llvm::APFloat::getOne(format())));
  }
  case Intrinsic::is_fpclass: return testFloatClass(argument(0), call.operand(1).unsignedNumber(), format());
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return convertSaturating(argument(0), type(), id == Intrinsic::fptosi_sat, format());
  default: refuse("intrinsic " + call.calleeName());
  }
}

void FunctionImporter::importTrap(const Item &call) {
  function().attributes.keepsCallsApart |= call.hasAttribute(llvm::Attribute::NoMerge);
  const llvm::StringRef handler = call.attributes.getFnAttr("trap-func-name").getValueAsString();
  if (!handler.empty()) {
    Values code;
    for (const Item *argument : call.arguments())
      code.push_back(resize(valueOf(*argument), i32, Op::ZeroExtend));
    callLibrary(handler, Type(), code);
  } else if (call.intrinsic() == Intrinsic::trap || !importAssemblyIntrinsic(call)) {
    builder_.add(Op::Trap, Type(), {});
  }
}

void FunctionImporter::importOverflow(const Item &call, Op arithmetic, Op test) {
  const Value left = valueOf(call.operand(0)), right = valueOf(call.operand(1));
  const Type type = typeOf(left);
  const Value parts[] = {binary(arithmetic, type, left, right),
                         binary(test, type.withElement(i1), left, right)};
  define(call, parts);
}

Value FunctionImporter::reduce(Op op, Value vector) {
  const Type type = typeOf(vector);
  return type.isVector() ? builder_.add(Op::Reduce, type.element(), {vector}, static_cast<int64_t>(op))
                         : vector;
}

Value FunctionImporter::importFloatReduction(const Item &call, Op op) {
  Value result = valueOf(call.operand(0));
  const Value vector = valueOf(call.operand(1));
  const Type type = typeOf(result);
  if ((call.fastMath & Node::Reassociates) != 0)
    return binary(op, type, result, reduce(op, vector));
  for (unsigned lane = 0; lane < typeOf(vector).lanes(); ++lane)
    result = binary(op, type, result, laneOf(vector, lane));
  return result;
}

} // namespace pleat
