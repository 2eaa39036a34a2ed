// Fixed-point arithmetic, computed in integers of twice the width.
#include "import/intrinsics.h"

namespace pleat {

bool importFixedPoint(Translation &in, const Item &call, llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  const bool multiplies = llvm::is_contained({smul_fix, umul_fix, smul_fix_sat, umul_fix_sat}, id);
  if (!multiplies && !llvm::is_contained({sdiv_fix, udiv_fix, sdiv_fix_sat, udiv_fix_sat}, id))
    return false;
  const bool isSigned = llvm::is_contained({smul_fix, smul_fix_sat, sdiv_fix, sdiv_fix_sat}, id);
  const Type type = in.types.convert(call.type);
  const unsigned bits = type.elementBits();
  if (2 * bits > Type::maxElementBits)
    refuse("intrinsic " + getBaseName(id) + " of " + type.name());
  const Type wide = type.withElement(Type::integer(2 * bits));
  auto argument = [&](unsigned index) {
    return in.resize(in.valueOf(call.operand(index)), wide, isSigned ? Op::SignExtend : Op::ZeroExtend);
  };
  const Value left = argument(0), right = argument(1);
  const int64_t scale = call.operand(2).number;
  Value result;
  if (multiplies) {
    result = in.binary(isSigned ? Op::AShr : Op::LShr, in.canonical(Op::Mul, wide, left, right), scale);
  } else {
    const Value scaled = in.binary(Op::Shl, left, scale);
    result = in.binary(isSigned ? Op::SDiv : Op::UDiv, scaled, right);
    if (isSigned) {
      // Either direction is allowed. Rounding down agrees with clang's constant folding.
      const Value zero = in.function().constant(wide, 0);
      const Value isInexact = in.compare(Op::Ne, in.binary(Op::Mul, result, right), scaled);
      const Value isNegative = in.compare(Op::SLt, in.binary(Op::Xor, scaled, right), zero);
      result = in.binary(Op::Add, result,
                         in.resize(in.binary(Op::And, isInexact, isNegative), wide, Op::SignExtend));
    }
  }
  if (id == smul_fix_sat || id == sdiv_fix_sat) {
    result =
        in.binary(Op::SMin, result, in.integer(wide, llvm::APInt::getSignedMaxValue(bits).sext(2 * bits)));
    result =
        in.binary(Op::SMax, result, in.integer(wide, llvm::APInt::getSignedMinValue(bits).sext(2 * bits)));
  } else if (id == umul_fix_sat || id == udiv_fix_sat) {
    result = in.binary(Op::UMin, result, in.integer(wide, llvm::APInt::getLowBitsSet(2 * bits, bits)));
  }
  call.word = in.resize(result, type, Op::ZeroExtend).index;
  return true;
}

} // namespace pleat
