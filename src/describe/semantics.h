// The semantics of a target's forms, and an interpreter for them. This knows nothing of TableGen or of rules.
#pragma once

#include "describe/expression.h"

namespace pleat::model {

/// What a write to a register operand does to the bits of the register above the operand's type.
enum class UpperBits : uint8_t { Keep, Zero, Sign, Undefined, Ones };

/// How a class extends the values of this type, if it keeps them extended.
inline UpperBits extensionFor(Type type) { return type.isFloat() ? UpperBits::Ones : UpperBits::Sign; }

struct OperandSemantics {
  Operand::Kind kind;
  Type type;          ///< As in Operand.
  uint8_t detail = 0; ///< As in Operand.
  uint8_t registerClass = noIndex;
  Type wholeRegister = {}; ///< An integer type as wide as the part of the register that the form sees.
  Register fixed = Register::None;
  UpperBits upper = UpperBits::Keep;
  bool needsExtension = false; ///< Its value is unspecified unless the register holds it extended.
  bool isInput = true;
  bool isOutput = false;
  uint8_t runPosition = 0; ///< As in Slot.

  bool isRegister() const { return kind == Operand::Kind::Register; }
  bool operator==(const OperandSemantics &) const = default;
};

struct Statement {
  enum class Kind : uint8_t { SetOperand, SetState, SetRegister, Store, Jump, Call, Return, Trap, Effect };
  Kind kind;
  uint32_t index = 0;              ///< The operand, state or register that is set.
  ExpressionRef value = nullptr;   ///< The new value, a jump's destination, or an effect's opaque function.
  ExpressionRef address = nullptr; ///< A store's address.
  ExpressionRef guard = nullptr;   ///< If there is one, the statement happens only when it holds.
  // A store whose guard is a vector happens lane by lane, and its address may be a vector too.
  bool isInBank = false; ///< A store to the bank. `address` is then as in a BankStore.

  bool operator==(const Statement &) const = default;
};

struct FormSemantics {
  std::vector<OperandSemantics> operands;
  std::vector<Statement> statements;
  bool isFence = false;
  bool isAtomic = false;
  Ordering ordering = Ordering::Relaxed; ///< Of its access, or of its fence.
  bool usesFloats = false;               ///< It has an operation that may round, or raise an exception.
  bool signals = false;                  ///< Its comparisons raise invalid for a quiet NaN too.
  uint8_t floatUnit = noIndex;           ///< In Semantics::floatUnits.
  /// From (raising ...). If there are any, only their outermost operations raise exceptions.
  ExpressionList causes = {};
  /// For a masked form, the index of the same form without the mask. For an unmasked form that broadcasts,
  /// that of the form which loads a whole vector.
  uint32_t origin = 0;
  unsigned largestPattern = 0; ///< The most nodes that a view may have.
  ExpressionRef extraCycles = nullptr;

  /// The first statement of this kind, or null.
  const Statement *find(Statement::Kind kind) const;
  /// The positions of the operands that a rule's step supplies: all inputs except labels.
  llvm::SmallVector<unsigned, 4> arguments() const;
};

struct StateSemantics {
  Type type;
  std::optional<int64_t> usual; ///< What it holds outside any rule's steps.
  std::string name = {};
};

/// The two states in which floating-point instructions find their rounding mode, and leave their exception
/// flags.
struct FloatUnit {
  unsigned control, status;
  unsigned roundingShift;
  std::array<uint8_t, roundingModeCount> roundingCodes;
  std::array<uint8_t, FloatEnvironment::exceptionCount> flagBits;
  bool isStandard; ///< The functions of fenv.h reach this unit.
  bool hasOneNaN = false;
  bool isTinyBeforeRounding = false;

  llvm::RoundingMode roundingIn(uint64_t controlBits) const;
  uint64_t withRounding(uint64_t controlBits, llvm::RoundingMode rounding) const;
  uint8_t flagsIn(uint64_t statusBits) const;
  uint64_t statusBitsFor(uint8_t flags) const;
};

/// The inputs of a reference's value: the symbol's address, the address of its entry in the global offset
/// table, and the address of that table.
enum class ReferenceInput : uint8_t { Symbol, Entry, Table };

struct Semantics {
  ExpressionPool pool;
  std::vector<StateSemantics> states;
  std::vector<FloatUnit> floatUnits;
  StateSet floatStates = 0;              ///< The control and status states of all the units.
  std::vector<ExpressionRef> conditions; ///< The test of each of Target::conditions.
  std::vector<ExpressionRef> references; ///< The value of each of Target::references.
  std::vector<FormSemantics> forms;      ///< For each of Target::forms.
};

/// Everything that an instruction can reach, apart from its operands.
class MachineState {
public:
  virtual Datum state(unsigned index) = 0;
  virtual void setState(unsigned index, const Datum &value) = 0;
  virtual Datum reservedRegister(Register reg, Type type) = 0;
  virtual void setReservedRegister(Register reg, const Datum &value) = 0;
  virtual Datum load(Type type, uint64_t address) = 0;
  virtual void store(const Datum &value, uint64_t address) = 0;
  /// Records the floating-point exceptions that a form has raised.
  virtual void raise(const FloatUnit &unit, uint8_t flags) {
    floats.raised |= unit.isStandard ? flags : uint8_t{FloatEnvironment::Unknown};
  }

  FloatEnvironment floats; ///< The rounding mode and the flags for generic operations.
  /// Opaque functions are simulated by a hash. If this is set, the hash works lane by lane, as it must for
  /// forms that skip disabled lanes.
  bool keepsOpaqueLanesApart = false;
  /// Forms detect underflow as their unit does. Derivation does without this, since a generic operation may
  /// detect it either way.
  bool underflowsLikeUnit = false;

protected:
  ~MachineState() = default;
};

/// The expression's value, or nothing if it traps. `valueOf` supplies the operands of forms and the leaves of
/// rules. A Store gives the value that it stores, and a Branch its condition.
std::optional<Datum> evaluateExpression(ExpressionRef expression, MachineState &machine,
                                        llvm::function_ref<Datum(ExpressionRef)> valueOf);
/// What the linker computes for a reference, or nothing if that traps.
std::optional<Datum> evaluateReference(const Semantics &semantics, unsigned reference,
                                       llvm::function_ref<uint64_t(ReferenceInput)> addressOf);
/// Evaluates the test of a Condition, to an i1.
Datum testCondition(const Semantics &semantics, unsigned condition, MachineState &machine);

/// The contents of a register of type `whole` that holds the value extended.
Datum extended(const Datum &value, Type whole);
/// Whether a register's contents are certainly the extension of a value of this type.
bool isExtended(const Datum &whole, Type type);

struct Outcome {
  enum class Kind : uint8_t { Continues, Jumps, Calls, Returns, Traps };
  Kind kind = Kind::Continues;
  Datum destination;          ///< Where a jump or a call goes.
  std::vector<Datum> effects; ///< A digest of each opaque effect and its arguments.
};

/// Runs one form. Each of `operands` is one of these: a whole register, which is updated if it is an output;
/// an immediate of the operand's type; an address; or the index of a condition.
///
/// The caller must handle return addresses. States outside `wanted` need not be computed. A form that traps
/// changes nothing, and a form whose guard is unspecified traps.
Outcome execute(const Semantics &semantics, const FormSemantics &form, llvm::MutableArrayRef<Datum> operands,
                MachineState &machine, StateSet wanted = ~StateSet{0});
/// After `execute`: if the form's unit has only one NaN, puts that in each result that may be any quiet NaN.
/// Derivation does without this, so that no rule depends on which NaN it gets.
void settleNaNs(const Semantics &semantics, const FormSemantics &form, llvm::MutableArrayRef<Datum> operands);

} // namespace pleat::model
