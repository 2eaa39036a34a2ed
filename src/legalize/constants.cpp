// Constants of any type, and the folding that keeps rewrites free of special cases for parts that are known.
#include "legalize/legalizer.h"

namespace pleat::legalize {

using llvm::APInt;

APInt Legalizer::bitsOf(Value value) const {
  const Node &node = function_[value];
  const unsigned bits = node.type.bits();
  if (node.op != Op::Data)
    return APInt::getSplat(bits, APInt(64, node.immediate).sextOrTrunc(node.type.elementBits()));
  APInt result(node.type.bytes() * 8, 0);
  unsigned position = 0;
  for (const uint8_t byte : function_.dataOf(value))
    result.insertBits(byte, std::exchange(position, position + 8), 8);
  return result.trunc(bits);
}

Term Legalizer::literal(Type type, const APInt &bits) {
  const APInt padded = bits.zext(type.bytes() * 8);
  llvm::SmallVector<uint8_t, 32> bytes(type.bytes());
  for (unsigned index = 0; index < bytes.size(); ++index)
    bytes[index] = padded.extractBitsAsZExtValue(8, index * 8);
  return term(function_.constantFromBytes(type, bytes));
}

Term Legalizer::uniform(Type type, const APInt &element) {
  if (element.isSignedIntN(64))
    return constant(type, element.getSExtValue());
  return literal(type, APInt::getSplat(type.bits(), element));
}

Term Legalizer::resizeLiteral(Value value, Extension extension, Type to) {
  const unsigned from = typeOf(value).elementBits(), width = to.elementBits();
  const auto resize = [&](const APInt &element) {
    return extension == ZeroBits ? element.zextOrTrunc(width) : element.sextOrTrunc(width);
  };
  if (opOf(value) == Op::Constant)
    return uniform(to, resize(APInt(64, function_[value].immediate).sextOrTrunc(from)));
  const APInt bits = bitsOf(value);
  APInt result(to.bits(), 0);
  for (unsigned lane = 0; lane < to.lanes(); ++lane)
    result.insertBits(resize(bits.extractBits(from, lane * from)), lane * width);
  return literal(to, result);
}

Value Legalizer::fold(Op op, Type type, llvm::ArrayRef<Value> operands) {
  if (op == Op::Select) {
    if (function_.isConstant(operands[0]))
      return operands[function_.isConstant(operands[0], 0) ? 2 : 1];
    return operands[1] == operands[2] ? operands[1] : Value();
  }
  if (operands.size() != 2)
    return {};
  const Value left = operands[0], right = operands[1];
  const bool isShift = op == Op::Shl || op == Op::LShr || op == Op::AShr;
  if (isShift && function_.isConstant(left, 0))
    return left;
  if (!function_.isConstant(right))
    return {};
  if (function_.isConstant(left) && typeOf(left).elementBits() <= 64) {
    if (const Value folded = foldConstants(op, left, right))
      return has(op, OpInfo::Compares) ? constant(type, function_[folded].immediate) : folded;
  }
  switch (function_[right].immediate) {
  case 0:
    if (isShift || op == Op::Add || op == Op::Sub || op == Op::Or || op == Op::Xor)
      return left;
    if (op == Op::And || op == Op::Mul || op == Op::UMulHigh || op == Op::SMulHigh)
      return right;
    if (op == Op::ULt || op == Op::UGe || op == Op::UAddOverflow)
      return constant(type, op == Op::UGe ? -1 : 0);
    return {};
  case 1: return op == Op::Mul ? left : Value();
  case -1: return op == Op::And ? left : op == Op::Or ? right : Value();
  default: return {};
  }
}

Value Legalizer::foldConstants(Op op, Value left, Value right) {
  const Type type = typeOf(left);
  const uint64_t a = function_[left].unsignedImmediate(), b = function_[right].unsignedImmediate();
  const int64_t signedA = function_[left].immediate, signedB = function_[right].immediate;
  const auto number = [&](uint64_t bits) { return constant(type, static_cast<int64_t>(bits)); };
  const auto truth = [&](bool holds) { return constant(i1, holds); };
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

} // namespace pleat::legalize
