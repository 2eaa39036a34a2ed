// The one evaluator of generic operations. Passes fold constants with it, and descriptions are checked by it.
#pragma once

#include "ir/float_environment.h"
#include "ir/function.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>

namespace pleat {

/// A value at run time, some of whose bits may be unspecified or poison. `bits` is always one of the values
/// that are allowed, so a constant folder may use it alone.
struct Datum {
  Type type;
  llvm::APInt bits;        ///< All the lanes, the first lowest.
  llvm::APInt unspecified; ///< The bits that may have any value, including those of poison lanes.
  llvm::APInt poison;      ///< A bit for each lane.

  Datum() = default;
  Datum(Type valueType, llvm::APInt allLanes)
      : type(valueType), bits(std::move(allLanes)), unspecified(type.bits(), 0), poison(type.lanes(), 0) {
    assert(bits.getBitWidth() == type.bits());
  }
  /// As a Constant node holds it: in every lane, sign-extended or truncated.
  static Datum splat(Type type, int64_t element);
  static Datum undefined(Type type);

  llvm::APInt lane(unsigned index) const {
    return bits.extractBits(type.elementBits(), index * type.elementBits());
  }
  bool isExact() const { return unspecified.isZero(); }
  /// The low bits as another type. Any new bits are unspecified, and poison decays to unspecified bits.
  Datum reinterpreted(Type other) const;
  /// Whether this is a correct result where `wanted` is asked for. The two have the same size.
  bool refines(const Datum &wanted) const;
  /// "i32 0x0000002a", with ? for each digit that has unspecified bits.
  std::string text() const;
};

/// For an operation that isComputation: the result, or nothing if the operation traps. Wrap and exactness
/// flags are ignored. `mask` is a Shuffle's; for a Reduce, it holds the combining operation. Without an
/// environment, floats round to nearest.
std::optional<Datum> evaluate(Op op, Type type, llvm::ArrayRef<Datum> operands,
                              llvm::ArrayRef<int32_t> mask = {}, FloatEnvironment *environment = nullptr);

/// The value of a Constant, Data or Undefined node.
std::optional<Datum> datumOf(const Function &function, Value value);
/// A Constant or Data node.
Value createConstant(Function &function, const Datum &datum);

const llvm::fltSemantics &floatSemanticsOf(Type type);

} // namespace pleat
