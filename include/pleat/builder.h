// Builds a function directly in Pleat's IR, for a target with 64-bit pointers.
#pragma once

#include "pleat/pleat.h"

#include <cstdint>
#include <memory>
#include <vector>

namespace pleat {

/// The function is in SSA form; blocks have parameters in place of phis. It has C's calling convention.
/// No method fails: the first mistake is remembered, and `compile` returns it.
class PLEAT_API FunctionBuilder {
public:
  /// I8 and I16 cannot be passed to or from functions, and Bool cannot be loaded or stored.
  enum class Type : uint8_t { Void, Bool, I8, I16, I32, I64, F32, F64, Pointer = I64 };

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
  // clang-format on

  /// Handles that mean something only to the builder that made them. A default one is invalid.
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

  /// The operations that follow are at this place in the source, which debuggers and profilers then show.
  /// Lines and columns count from 1, and a column may be 0. The first call also says where the function
  /// starts.
  void setPosition(const std::string &file, unsigned line, unsigned column = 0);

  Value parameter(unsigned index);
  Value integer(Type type, int64_t value);
  Value floating(Type type, double value);
  /// The address of an external function or variable, or of this function.
  Value address(const std::string &symbol);
  /// The address of space in the frame, aligned to 16.
  Value stackSpace(uint32_t bytes);

  Value binary(Binary operation, Value left, Value right);
  Value unary(Unary operation, Value operand);
  Value convert(Conversion conversion, Type to, Value operand);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  /// The address need not be aligned.
  Value load(Type type, Value address);
  void store(Value value, Value address);
  /// The callee must not be variadic.
  Value call(Type result, Value callee, const std::vector<Value> &arguments);

  Block addBlock(const std::vector<Type> &parameters = {});
  Value parameter(Block block, unsigned index);
  /// Each block is opened once, after the previous one has ended.
  void open(Block block);
  /// These end the open block.
  void jump(const Destination &to);
  void branch(Value condition, const Destination &ifTrue, const Destination &ifFalse);
  void returnValue(Value value);
  void returnNothing();

  /// The bytes of an ELF object that defines the function, or assembly.
  Result<std::string> compile(const CompileOptions &options = {}) const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace pleat
