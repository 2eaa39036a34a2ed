// Builds functions directly in Pleat's IR, for a target with 64-bit pointers.
#pragma once

#include "pleat/pleat.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace pleat {

/// A function is in SSA form; blocks have parameters in place of phis. It has C's calling convention.
/// No method fails: the first mistake is remembered, and `compile` returns it.
class PLEAT_API FunctionBuilder {
public:
  /// I8 and I16 cannot be passed to or from functions, and Bool cannot be loaded or stored.
  enum class Type : uint8_t { Void, Bool, I8, I16, I32, I64, F32, F64, I128, Pointer = I64 };
  /// A vector of 2, 4, 8, 16, 32 or 64 lanes, whether or not the processor has one so long. Arithmetic,
  /// comparisons and conversions work lane by lane. A vector of Bool cannot be passed, loaded or stored.
  static Type vectorOf(Type element, unsigned lanes);

  /// Each means what LLVM's instruction, predicate or intrinsic of that name does. A comparison gives a Bool.
  // clang-format off
  enum class Binary : uint8_t {
    Add, Sub, Mul, SDiv, UDiv, SRem, URem, And, Or, Xor, Shl, LShr, AShr, SMin, SMax, UMin, UMax,
    FAdd, FSub, FMul, FDiv,
    Eq, Ne, SLt, SLe, SGt, SGe, ULt, ULe, UGt, UGe, FOEq, FUNe, FOLt, FOLe, FOGt, FOGe,
    SAddOverflow, SSubOverflow, SMulOverflow, ///< Whether the arithmetic overflows, as a Bool.
  };
  enum class Unary : uint8_t { Abs, PopCount, LeadingZeros, TrailingZeros, FNeg, FAbs, FSqrt };
  enum class Conversion : uint8_t {
    Truncate, ZeroExtend, SignExtend, FExtend, FTruncate,
    FloatToSigned, FloatToUnsigned, SignedToFloat, UnsignedToFloat, Bitcast,
  };
  /// As in C11.
  enum class Ordering : uint8_t { Relaxed, Acquire, Release, AcquireRelease, Sequential };
  enum class Update : uint8_t { Swap, Add, Sub, And, Or, Xor, SMin, SMax, UMin, UMax };
  // clang-format on
  /// An Internal function has no global symbol. The optimizer drops it once it has inlined all its calls.
  enum class Linkage : uint8_t { External, Internal };

  /// Handles that mean something only in the function for which they were made. A default one is invalid.
  enum class Value : uint32_t {};
  enum class Block : uint32_t {};
  struct Destination {
    Block block;
    std::vector<Value> arguments = {};
  };

  /// The entry block is open at first.
  FunctionBuilder(const std::string &name, const std::vector<Type> &parameters, Type result);
  FunctionBuilder(FunctionBuilder &&) noexcept;
  FunctionBuilder &operator=(FunctionBuilder &&) noexcept;
  ~FunctionBuilder();

  /// Ends the function, whose blocks must all have ended, and starts another in the same object.
  void startFunction(const std::string &name, const std::vector<Type> &parameters, Type result,
                     Linkage linkage = Linkage::External);

  /// The operations that follow are at this place in the source, which debuggers and profilers then show.
  /// Lines and columns count from 1, and a column may be 0. The first call also says where the function
  /// starts.
  void setPosition(const std::string &file, unsigned line, unsigned column = 0);

  Value parameter(unsigned index);
  /// These two put the number in every lane of a vector. An I128 gets it sign-extended.
  Value integer(Type type, int64_t value);
  Value floating(Type type, double value);
  /// The address of an external function or variable, or of any function of this builder, even a later one.
  Value address(const std::string &symbol);
  /// The address of space in the frame, aligned to 16.
  Value stackSpace(uint32_t bytes);

  Value binary(Binary operation, Value left, Value right);
  Value unary(Unary operation, Value operand);
  Value convert(Conversion conversion, Type to, Value operand);
  /// The condition is a Bool, or has a Bool for each lane.
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// The address need not be aligned.
  Value load(Type type, Value address);
  void store(Value value, Value address);
  /// The callee must not be variadic.
  Value call(Type result, Value callee, const std::vector<Value> &arguments);

  Value splat(Value element, unsigned lanes);
  Value extractLane(Value vector, unsigned lane);
  Value insertLane(Value vector, Value element, unsigned lane);
  /// The lanes of `right` are numbered after those of `left`.
  Value shuffle(Value left, Value right, const std::vector<unsigned> &lanes);
  /// Combines the lanes in any order, by Add, Mul, And, Or, Xor, a minimum, a maximum, FAdd or FMul.
  Value reduce(Binary operation, Value vector);

  /// These take an integer of 8 to 64 bits, at an address that is a multiple of its size.
  Value atomicLoad(Type type, Value address, Ordering ordering);
  void atomicStore(Value value, Value address, Ordering ordering);
  /// These two give what the memory held before.
  Value atomicUpdate(Update operation, Value value, Value address, Ordering ordering);
  Value compareAndSwap(Value expected, Value desired, Value address, Ordering ordering);
  void fence(Ordering ordering);

  Block addBlock(const std::vector<Type> &parameters = {});
  Value parameter(Block block, unsigned index);
  /// Each block is opened once, after the previous one has ended.
  void open(Block block);
  /// These end the open block.
  void jump(const Destination &to);
  void branch(Value condition, const Destination &ifTrue, const Destination &ifFalse);
  void returnValue(Value value);
  void returnNothing();

  /// The bytes of an ELF object that defines the functions, or assembly.
  Result<std::string> compile(const CompileOptions &options = {}) const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace pleat
