#include "ir/type_rules.h"

namespace pleat {
namespace {

bool areBitsOfNarrowerFloats(Type integers, Type floats) {
  const unsigned bits = integers.elementBits();
  return integers.isInteger() && floats.isFloat() && integers.isVector() == floats.isVector() &&
         (bits == 16 || bits == 32 || bits == 64) && bits < floats.elementBits();
}

} // namespace

const char *findOptionalTypeError(Op op, Type result, llvm::ArrayRef<Type> operands) {
  const auto unless = [](bool holds, const char *error) { return holds ? nullptr : error; };
  if (operands.size() != static_cast<size_t>(infoOf(op).operandCount))
    return "it takes another number of operands";
  const Type first = operands[0];
  switch (op) {
  case Op::LaneSigns:
    return unless(first.isVector() && first.isInteger() && result.isScalarInteger() &&
                      result.bits() >= first.lanes(),
                  "it takes a vector of integers, and gives an integer with a bit for each lane");
  case Op::PairLookup:
    return unless(result.isVector() && first == result && operands[1] == result &&
                      operands[2] == result.asInteger(),
                  "it takes two vectors of one type, and indices of the same width");
  case Op::SumOfDistances:
    return unless(result.element() == i8 && result.lanes() % 8 == 0 && first == result &&
                      operands[1] == result,
                  "it takes and gives vectors of i8, of a multiple of eight lanes");
  case Op::SDotProduct:
  case Op::UDotProduct:
    return unless(result.element() == i32 && first == result && operands[1] == result,
                  "it takes and gives lanes of i32");
  case Op::UpperHalf:
    return unless(result.isVector() && first.element() == result.element() &&
                      first.lanes() == 2 * result.lanes(),
                  "it takes a vector of an even number of lanes, at least four");
  case Op::JoinHalves:
    return unless(first.isVector() && operands[1] == first && result.element() == first.element() &&
                      result.lanes() == 2 * first.lanes(),
                  "it takes two vectors of one type");
  case Op::FloatFromBits:
    return unless(areBitsOfNarrowerFloats(first, result),
                  "it turns integers of 16, 32 or 64 bits into wider floats");
  default:
    assert(op == Op::FloatToBits);
    return unless(areBitsOfNarrowerFloats(result, first),
                  "it turns floats into narrower integers of 16, 32 or 64 bits");
  }
}

} // namespace pleat
