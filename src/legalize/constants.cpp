#include "legalize/constants.h"

#include "ir/evaluate.h"

#include <llvm/ADT/APFloat.h>

namespace pleat::legalize {

using llvm::APInt;

namespace {

Value foldConstants(Legalizer &core, Op op, Value left, Value right) {
  const Type type = core.typeOf(left);
  const uint64_t a = core.function[left].unsignedImmediate(), b = core.function[right].unsignedImmediate();
  const int64_t signedA = core.function[left].immediate, signedB = core.function[right].immediate;
  const auto number = [&](uint64_t bits) { return core.constant(type, static_cast<int64_t>(bits)); };
  const auto truth = [&](bool holds) { return core.constant(i1, holds); };
  switch (op) {
  case Op::Add: return number(a + b);
  case Op::Sub: return number(a - b);
  case Op::Mul: return number(a * b);
  case Op::And: return number(a & b);
  case Op::Or: return number(a | b);
  case Op::Xor: return number(a ^ b);
  case Op::Shl: return number(a << b % 64);
  case Op::LShr: return number(a >> b % 64);
  case Op::AShr: return number(signedA >> b % 64);
  case Op::URem: return b != 0 ? number(a % b) : Value();
  case Op::Eq: return truth(a == b);
  case Op::Ne: return truth(a != b);
  case Op::ULt: return truth(a < b);
  case Op::UGt: return truth(a > b);
  case Op::SLt: return truth(signedA < signedB);
  case Op::SGt: return truth(signedA > signedB);
  default: return {};
  }
}

} // namespace

APInt bitsOf(Legalizer &core, Value value) {
  const Node &node = core.function[value];
  const unsigned bits = node.type.bits();
  if (node.op != Op::Data)
    return APInt::getSplat(bits, APInt(64, node.immediate).sextOrTrunc(node.type.elementBits()));
  APInt result(node.type.bytes() * 8, 0);
  unsigned position = 0;
  for (const uint8_t byte : core.function.dataOf(value))
    result.insertBits(byte, std::exchange(position, position + 8), 8);
  return result.trunc(bits);
}

BoundValue literal(Legalizer &core, Type type, const APInt &bits) {
  const APInt padded = bits.zext(type.bytes() * 8);
  llvm::SmallVector<uint8_t, 32> bytes(type.bytes());
  for (unsigned index = 0; index < bytes.size(); ++index)
    bytes[index] = padded.extractBitsAsZExtValue(8, index * 8);
  return core.bind(core.function.constantFromBytes(type, bytes));
}

BoundValue uniform(Legalizer &core, Type type, const APInt &element) {
  if (element.isSignedIntN(64))
    return core.constant(type, element.getSExtValue());
  return literal(core, type, APInt::getSplat(type.bits(), element));
}

BoundValue signBit(Legalizer &core, Type type) {
  return uniform(core, type, APInt::getSignMask(type.elementBits()));
}

BoundValue lowBits(Legalizer &core, Type type, unsigned count) {
  return uniform(core, type, APInt::getLowBitsSet(type.elementBits(), count));
}

BoundValue resizeLiteral(Legalizer &core, Value value, Extension extension, Type to) {
  const unsigned from = core.typeOf(value).elementBits(), width = to.elementBits();
  const auto resize = [&](const APInt &element) {
    return extension == ZeroBits ? element.zextOrTrunc(width) : element.sextOrTrunc(width);
  };
  if (core.opOf(value) == Op::Constant)
    return uniform(core, to, resize(APInt(64, core.function[value].immediate).sextOrTrunc(from)));
  const APInt bits = bitsOf(core, value);
  APInt result(to.bits(), 0);
  for (unsigned lane = 0; lane < to.lanes(); ++lane)
    result.insertBits(resize(bits.extractBits(from, lane * from)), lane * width);
  return literal(core, to, result);
}

Value fold(Legalizer &core, Op op, Type type, llvm::ArrayRef<Value> operands) {
  if (op == Op::Select) {
    if (core.isConstant(operands[0]))
      return operands[core.isConstant(operands[0], 0) ? 2 : 1];
    return operands[1] == operands[2] ? operands[1] : Value();
  }
  if (operands.size() != 2)
    return {};
  const Value left = operands[0], right = operands[1];
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && core.isConstant(left, 0))
    return left;
  if (!core.isConstant(right))
    return {};
  if (core.isConstant(left) && core.typeOf(left).elementBits() <= 64) {
    if (const Value folded = foldConstants(core, op, left, right))
      return has(op, OpInfo::Compares) ? core.constant(type, core.function[folded].immediate) : folded;
  }
  switch (core.function[right].immediate) {
  case 0:
    if (isShift || op == Op::Add || op == Op::Sub || op == Op::Or || op == Op::Xor)
      return left;
    if (op == Op::And || op == Op::Mul || op == Op::UMulHigh || op == Op::SMulHigh)
      return right;
    if (op == Op::ULt || op == Op::UGe || op == Op::UAddOverflow)
      return core.constant(type, op == Op::UGe ? -1 : 0);
    return {};
  case 1: return op == Op::Mul ? left : Value();
  case -1: return op == Op::And ? left : op == Op::Or ? right : Value();
  default: return {};
  }
}

BoundValue quietNaN(Legalizer &core, Type type) {
  return uniform(core, type, llvm::APFloat::getQNaN(floatSemanticsOf(type)).bitcastToAPInt());
}

BoundValue powerOfTwo(Legalizer &core, Type type, int exponent) {
  const llvm::APFloat one(floatSemanticsOf(type), 1);
  return uniform(core, type, scalbn(one, exponent, llvm::RoundingMode::NearestTiesToEven).bitcastToAPInt());
}

} // namespace pleat::legalize
