// What a target's forms do, and the executor that does it. This knows nothing of TableGen or of rules.
#pragma once

#include "describe/expression.h"

namespace pleat::model {

/// What writing a register as a narrower type does to the bits above.
enum class UpperBits : uint8_t { Keep, Zero, Sign, Undefined };

struct OperandSemantics {
  Operand::Kind kind;
  Type type;          ///< As in Operand.
  uint8_t detail = 0; ///< As in Operand.
  uint8_t registerClass = noIndex;
  Type wholeRegister = {}; ///< An integer, as wide as the part of the register that the form sees.
  Register fixed = Register::None;
  UpperBits upper = UpperBits::Keep;
  bool needsExtension = false; ///< To read it is unspecified unless its register is sign-extended.
  bool isInput = true;
  bool isOutput = false;

  bool isRegister() const { return kind == Operand::Kind::Register; }
  bool operator==(const OperandSemantics &) const = default;
};

struct Statement {
  enum class Kind : uint8_t { SetOperand, SetState, SetRegister, Store, Jump, Call, Return, Trap, Effect };
  Kind kind;
  uint32_t index = 0;     ///< What is set.
  Term value = nullptr;   ///< What is set or stored, the destination, or an effect's opaque function.
  Term address = nullptr; ///< Of a store.
  Term guard = nullptr;   ///< If there is one, the statement happens only when it holds.
  // A store whose guard is a vector happens lane by lane, and its address may be a vector too.
  bool isInBank = false; ///< The address is then a place, as a BankStore has it.

  bool operator==(const Statement &) const = default;
};

struct FormSemantics {
  std::vector<OperandSemantics> operands;
  std::vector<Statement> statements;
  bool isFence = false;
  bool isAtomic = false;
  bool usesFloats = false;     ///< It has an operation that may round, or raise an exception.
  bool signals = false;        ///< Its comparisons do.
  uint8_t floatUnit = noIndex; ///< In Semantics::floatUnits.
  Terms causes = {};           ///< If there are any, only their roots raise exceptions.
  /// Of a masked form, the same without the mask. Of another that broadcasts, the one with a whole vector.
  uint32_t origin = 0;
  Term extraCycles = nullptr;

  /// The first such statement, or null.
  const Statement *find(Statement::Kind kind) const;
  /// The positions of the operands that rules give arguments for: the inputs, save labels.
  llvm::SmallVector<unsigned, 4> arguments() const;
};

struct StateSemantics {
  Type type;
  std::optional<int64_t> usual; ///< What it holds outside any rule's steps.
  std::string name = {};
};

/// Two states: where instructions find their rounding mode, and where they leave their exceptions.
struct FloatUnit {
  unsigned control, status;
  unsigned roundingShift;
  std::array<uint8_t, roundingModeCount> roundingCodes;
  std::array<uint8_t, FloatEnvironment::exceptionCount> flagBits;
  bool isStandard; ///< The C library's functions reach it.

  llvm::RoundingMode roundingIn(uint64_t controlBits) const;
  uint64_t withRounding(uint64_t controlBits, llvm::RoundingMode rounding) const;
  uint8_t flagsIn(uint64_t statusBits) const;
  uint64_t statusBitsFor(uint8_t flags) const;
};

/// The operands of a reference's value: the symbol's address, that of a table entry which holds it, and that
/// of the table.
enum class ReferenceInput : uint8_t { Symbol, Entry, Table };

struct Semantics {
  ExpressionPool pool;
  std::vector<StateSemantics> states;
  std::vector<FloatUnit> floatUnits;
  StateSet floatStates = 0;         ///< Those of all the units.
  std::vector<Term> conditions;     ///< The test of each of Target::conditions.
  std::vector<Term> references;     ///< The value of each of Target::references.
  std::vector<FormSemantics> forms; ///< For each of Target::forms.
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
  /// What a form has raised.
  virtual void raise(const FloatUnit &unit, uint8_t flags) {
    floats.raised |= unit.isStandard ? flags : uint8_t{FloatEnvironment::Unknown};
  }

  FloatEnvironment floats; ///< That of generic operations.
  /// What stands in for an opaque function works lane by lane, as the forms that skip lanes say it does.
  bool keepsOpaqueLanesApart = false;

protected:
  ~MachineState() = default;
};

/// The term's value, or nothing if it traps. `valueOf` is asked for operands and for the leaves of rules.
/// A Store gives what it stores, and a Branch its condition.
std::optional<Datum> evaluateTerm(Term term, MachineState &machine, llvm::function_ref<Datum(Term)> valueOf);
/// What the linker computes for a reference, or nothing if that traps.
std::optional<Datum> evaluateReference(const Semantics &semantics, unsigned reference,
                                       llvm::function_ref<uint64_t(ReferenceInput)> addressOf);
/// The i1 that a Condition gives.
Datum testCondition(const Semantics &semantics, unsigned condition, MachineState &machine);

/// The whole register that holds the value with copies of its sign above.
Datum signExtended(const Datum &value, Type whole);
/// Whether a register is sure to hold a value of the type like that.
bool isSignExtended(const Datum &whole, Type type);

struct Outcome {
  enum class Kind : uint8_t { Continues, Jumps, Calls, Returns, Traps };
  Kind kind = Kind::Continues;
  Datum destination;          ///< Of a jump or a call.
  std::vector<Datum> effects; ///< A digest of each opaque effect and its arguments.
};

/// Runs one form. Each of `operands` is a whole register, which is updated if it is an output; an immediate
/// of the operand's type; an address; or the index of a condition. Return addresses are left to the caller,
/// and so is any state outside `wanted`. A form that traps changes nothing, and one whose guard is
/// unspecified traps.
Outcome execute(const Semantics &semantics, const FormSemantics &form, llvm::MutableArrayRef<Datum> operands,
                MachineState &machine, StateSet wanted = ~StateSet{0});

} // namespace pleat::model
