#include "legalize/constants.h"

#include "ir/evaluate.h"

#include <llvm/ADT/APFloat.h>

namespace pleat::legalize {

using llvm::APInt;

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

BoundValue quietNaN(Legalizer &core, Type type) {
  return uniform(core, type, llvm::APFloat::getQNaN(floatSemanticsOf(type)).bitcastToAPInt());
}

BoundValue powerOfTwo(Legalizer &core, Type type, int exponent) {
  const llvm::APFloat one(floatSemanticsOf(type), 1);
  return uniform(core, type, scalbn(one, exponent, llvm::RoundingMode::NearestTiesToEven).bitcastToAPInt());
}

} // namespace pleat::legalize
