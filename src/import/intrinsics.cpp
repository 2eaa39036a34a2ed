#include "import/intrinsics.h"

#include "import/accesses.h"
#include "import/exceptions.h"
#include "import/operators.h"
#include "import/strict_floats.h"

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

/// Whether the intrinsic only tells something that Pleat has no use for.
bool makesNoCode(Intrinsic::ID id) {
  switch (id) {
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

void importOverflow(Translation &in, const Item &call, Op arithmetic, Op test) {
  const Value left = in.valueOf(call.operand(0)), right = in.valueOf(call.operand(1));
  const Type type = in.typeOf(left);
  const Value parts[] = {in.canonical(arithmetic, type, left, right),
                         in.canonical(test, type.withElement(i1), left, right)};
  in.define(call, parts);
}

Value reduce(Translation &in, Op op, Value vector) {
  const Type type = in.typeOf(vector);
  return type.isVector() ? in.add(Op::Reduce, type.element(), {vector}, static_cast<int64_t>(op)) : vector;
}

Value importFloatReduction(Translation &in, const Item &call, Op op) {
  Value result = in.valueOf(call.operand(0));
  const Value vector = in.valueOf(call.operand(1));
  const Type type = in.typeOf(result);
  if ((call.fastMath & Node::Reassociates) != 0)
    return in.canonical(op, type, result, reduce(in, op, vector));
  for (unsigned lane = 0; lane < in.typeOf(vector).lanes(); ++lane)
    result = in.canonical(op, type, result, in.laneOf(vector, lane));
  return result;
}

/// An aggregate is constant if all its fields are.
Value importConstantTest(Translation &in, const Item &operand) {
  Values fields;
  in.appendFields(operand, fields);
  if (fields.empty())
    fields.push_back(in.function().constant(i1, 0));
  Value result;
  for (const Value field : fields) {
    const Value test = in.add(Op::IsConstant, i1, {field});
    result = result ? in.binary(Op::And, result, test) : test;
  }
  return result;
}

/// None for an intrinsic that it does not know.
Value importValueIntrinsic(Translation &in, const Item &call, Intrinsic::ID id) {
  auto argument = [&](unsigned index) { return in.valueOf(call.operand(index)); };
  auto type = [&] { return in.types.convert(call.type); };

  if (id == Intrinsic::fmuladd && !in.options.contractsFloats) {
    const Value left = argument(0), right = argument(1), addend = argument(2);
    return in.canonical(Op::FAdd, type(), in.canonical(Op::FMul, type(), left, right), addend);
  }
  if (const std::optional<Op> op = operationOf(id)) {
    Values operands;
    for (int index = 0; index < infoOf(*op).operandCount; ++index)
      operands.push_back(argument(index));
    return operands.size() == 2 ? in.canonical(*op, type(), operands[0], operands[1], flagsOf(call))
                                : in.add(*op, type(), operands, 0, flagsOf(call));
  }
  if (const std::optional<Op> op = reductionOf(id))
    return reduce(in, *op, argument(0));

  switch (id) {
  case Intrinsic::adjust_trampoline:
  case Intrinsic::annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::ptr_annotation:
  case Intrinsic::ssa_copy:
  case Intrinsic::strip_invariant_group:
  case Intrinsic::threadlocal_address: return argument(0);
  case Intrinsic::eh_typeid_for: {
    const SymbolId symbol = exceptionTypeOf(in, call.operand(0).as<llvm::Constant>());
    return in.add(
        Op::ExceptionType, i32,
        {symbol ? in.function().addressOf(symbol, in.pointer) : in.function().constant(in.pointer, 0)});
  }
  case Intrinsic::thread_pointer: return in.add(Op::ThreadPointer, in.pointer, {});
  case Intrinsic::stackaddress: return in.add(Op::StackSave, in.pointer, {});
  case Intrinsic::invariant_start: return in.function().undefined(type());
  case Intrinsic::allow_runtime_check:
  case Intrinsic::allow_ubsan_check: return in.function().constant(i1, 1);
  case Intrinsic::is_constant: return importConstantTest(in, call.operand(0));
  case Intrinsic::ctlz:
    return in.add(isSet(call.operand(1)) ? Op::LeadingZerosNonzero : Op::LeadingZeros, type(), {argument(0)});
  case Intrinsic::cttz:
    return in.add(isSet(call.operand(1)) ? Op::TrailingZerosNonzero : Op::TrailingZeros, type(),
                  {argument(0)});
  case Intrinsic::fshl:
  case Intrinsic::fshr: {
    const Value high = argument(0), low = argument(1);
    if (areAlike(in.function(), high, low))
      return in.add(id == Intrinsic::fshl ? Op::RotateLeft : Op::RotateRight, type(), {high, argument(2)});
    return in.add(id == Intrinsic::fshl ? Op::FunnelLeft : Op::FunnelRight, type(), {high, low, argument(2)});
  }
  case Intrinsic::scmp:
  case Intrinsic::ucmp: {
    const Value left = argument(0), right = argument(1);
    auto oneIf = [&](Op op) {
      return in.resize(in.canonical(op, type().withElement(i1), left, right), type(), Op::ZeroExtend);
    };
    const Value greater = oneIf(id == Intrinsic::scmp ? Op::SGt : Op::UGt);
    return in.binary(Op::Sub, greater, oneIf(id == Intrinsic::scmp ? Op::SLt : Op::ULt));
  }
  case Intrinsic::sshl_sat:
  case Intrinsic::ushl_sat: {
    const bool isSigned = id == Intrinsic::sshl_sat;
    const unsigned bits = type().elementBits();
    const Value value = argument(0), count = argument(1), shifted = in.binary(Op::Shl, value, count);
    const Value fits = in.compare(Op::Eq, in.binary(isSigned ? Op::AShr : Op::LShr, shifted, count), value);
    if (!isSigned)
      return in.select(fits, shifted, in.function().constant(type(), -1));
    const Value sign = in.binary(Op::AShr, value, bits - 1);
    return in.select(fits, shifted,
                     in.binary(Op::Xor, sign, in.integer(type(), llvm::APInt::getSignedMaxValue(bits))));
  }
  case Intrinsic::load_relative: {
    const Value table = argument(0);
    const Value entry =
        in.canonical(Op::Add, in.pointer, table, in.resize(argument(1), in.pointer, Op::SignExtend));
    return in.canonical(Op::Add, in.pointer, table,
                        in.resize(in.load(i32, entry, 4), in.pointer, Op::SignExtend));
  }
  case Intrinsic::vector_reduce_fadd: return importFloatReduction(in, call, Op::FAdd);
  case Intrinsic::vector_reduce_fmul: return importFloatReduction(in, call, Op::FMul);
  case Intrinsic::clmul: {
    const Value left = argument(0), right = argument(1);
    Value product = in.function().constant(type(), 0);
    for (unsigned bit = 0; bit < type().elementBits(); ++bit) {
      const Value one = in.integer(type(), llvm::APInt::getOneBitSet(type().elementBits(), bit));
      const Value term = in.canonical(Op::Mul, type(), left, in.canonical(Op::And, type(), right, one));
      product = bit == 0 ? term : in.binary(Op::Xor, product, term);
    }
    return product;
  }
  default: return {};
  }
}

} // namespace

bool importIntrinsic(Translation &in, const Item &call, Intrinsic::ID id) {
  if (makesNoCode(id))
    return true;
  switch (id) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    if (const Item &object = call.operand(0); object.isStaticAlloca(in.body().entry))
      in.add(id == Intrinsic::lifetime_start ? Op::LifetimeStart : Op::LifetimeEnd, Type(),
             {in.valueOf(object)});
    return true;
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline: importTransfer(in, call, Op::MemCopy, id != Intrinsic::memcpy); return true;
  case Intrinsic::memset:
  case Intrinsic::memset_inline: importTransfer(in, call, Op::MemSet, id != Intrinsic::memset); return true;
  case Intrinsic::memmove: importTransfer(in, call, Op::MemMove, /*isInline=*/false); return true;
  case Intrinsic::masked_load: importMaskedAccess(in, call, Op::MaskedLoad); return true;
  case Intrinsic::masked_store: importMaskedAccess(in, call, Op::MaskedStore); return true;
  case Intrinsic::masked_gather: importMaskedAccess(in, call, Op::Gather); return true;
  case Intrinsic::masked_scatter: importMaskedAccess(in, call, Op::Scatter); return true;
  case Intrinsic::sadd_with_overflow: importOverflow(in, call, Op::Add, Op::SAddOverflow); return true;
  case Intrinsic::uadd_with_overflow: importOverflow(in, call, Op::Add, Op::UAddOverflow); return true;
  case Intrinsic::ssub_with_overflow: importOverflow(in, call, Op::Sub, Op::SSubOverflow); return true;
  case Intrinsic::usub_with_overflow: importOverflow(in, call, Op::Sub, Op::ULt); return true;
  case Intrinsic::smul_with_overflow: importOverflow(in, call, Op::Mul, Op::SMulOverflow); return true;
  case Intrinsic::umul_with_overflow: importOverflow(in, call, Op::Mul, Op::UMulOverflow); return true;
  case Intrinsic::trap: // One with these attributes is more than a Trap.
    if (call.hasAttribute(llvm::Attribute::NoMerge) || call.attributes.hasFnAttr("trap-func-name"))
      return false;
    in.add(Op::Trap, Type(), {});
    return true;
  case Intrinsic::vastart:
    if (in.types.isNarrowPointer(call.operand(0).type))
      refuse("va_start with narrow pointers");
    break;
  default: break;
  }
  if (isConstrained(id))
    return importConstrained(in, call);
  if (const Value value = importValueIntrinsic(in, call, id)) {
    call.word = value.index;
    return true;
  }
  return importVectorIntrinsic(in, call, id) || importFixedPoint(in, call, id);
}

} // namespace pleat
