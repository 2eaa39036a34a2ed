// The part of FunctionImporter that expands fixed-point arithmetic, in integers of twice the width.
#include "import/function_importer.h"

#include <llvm/IR/Intrinsics.h>

namespace pleat {

bool FunctionImporter::importFixedPoint(const Item &call, llvm::Intrinsic::ID id) {
  using namespace llvm::Intrinsic;
  const bool multiplies = llvm::is_contained({smul_fix, umul_fix, smul_fix_sat, umul_fix_sat}, id);
  if (!multiplies && !llvm::is_contained({sdiv_fix, udiv_fix, sdiv_fix_sat, udiv_fix_sat}, id))
    return false;
  const bool isSigned = llvm::is_contained({smul_fix, smul_fix_sat, sdiv_fix, sdiv_fix_sat}, id);
  const Type type = types_.convert(call.type);
  const unsigned bits = type.elementBits();
  if (2 * bits > Type::maxElementBits)
    refuse("intrinsic " + call.calleeName());
  const Type wide = type.withElement(Type::integer(2 * bits));
  auto argument = [&](unsigned index) {
    return resize(valueOf(call.operand(index)), wide, isSigned ? Op::SignExtend : Op::ZeroExtend);
  };
  const Value left = argument(0), right = argument(1);
  const int64_t scale = call.operand(2).number;
  Value result;
  if (multiplies) {
    result = builder_.binary(isSigned ? Op::AShr : Op::LShr, binary(Op::Mul, wide, left, right), scale);
  } else {
    const Value scaled = builder_.binary(Op::Shl, left, scale);
    result = builder_.binary(isSigned ? Op::SDiv : Op::UDiv, scaled, right);
    if (isSigned) {
      // Either direction is allowed. Rounding down agrees with clang's constant folding.
      const Value zero = function().constant(wide, 0);
      const Value isInexact = builder_.compare(Op::Ne, builder_.binary(Op::Mul, result, right), scaled);
      const Value isNegative = builder_.compare(Op::SLt, builder_.binary(Op::Xor, scaled, right), zero);
      result = builder_.binary(Op::Add, result,
                               resize(builder_.binary(Op::And, isInexact, isNegative), wide, Op::SignExtend));
    }
  }
  if (id == smul_fix_sat || id == sdiv_fix_sat) {
    result =
        builder_.binary(Op::SMin, result, integer(wide, llvm::APInt::getSignedMaxValue(bits).sext(2 * bits)));
    result =
        builder_.binary(Op::SMax, result, integer(wide, llvm::APInt::getSignedMinValue(bits).sext(2 * bits)));
  } else if (id == umul_fix_sat || id == udiv_fix_sat) {
    result = builder_.binary(Op::UMin, result, integer(wide, llvm::APInt::getLowBitsSet(2 * bits, bits)));
  }
  call.word = resize(result, type, Op::ZeroExtend).index;
  return true;
}

} // namespace pleat
