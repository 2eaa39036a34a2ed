// Runs semantics on terms. This is the twin of semantics.h, and a test holds the two together on every form.
// Where that takes a branch, this notes the condition under which each trap, access and write happens.
#pragma once

#include "describe/description.h"
#include "prove/goal.h"

#include <map>

namespace pleat::model {

using prove::Goal;
using prove::Symbolic;
using prove::TermList;
/// A truth value or a bit vector of the prover's.
using Formula = prove::Term;

/// A machine whose memory, registers and states start with any contents. A state that has a usual value
/// starts with that. A copy has the same past as its original, and a future of its own.
class SymbolicMachine {
public:
  enum class Space : uint8_t { Memory, Bank, Scratch };
  struct Access {
    Space space;
    Formula address;
    unsigned bytes;
    Formula when;

    /// Whether this happens, and includes all the bytes of the other.
    Formula covers(const Access &other) const;
    bool operator==(const Access &) const = default;
  };
  struct Write {
    Access place;
    Formula bits, unspecified;

    bool operator==(const Write &) const = default;
  };
  struct Effect {
    Formula when;
    Symbolic digest;
  };
  using Leaves = llvm::function_ref<Symbolic(ExpressionRef)>;

  /// With `roundsAnyWay`, the standard floating-point units start in any one rounding mode.
  SymbolicMachine(const Description &description, Goal &goal, bool roundsAnyWay);

  Symbolic state(unsigned index) const;
  Symbolic reservedRegister(Register reg, Type type) const;
  /// Where a rule's scratch memory starts.
  Formula scratchAddress() const { return start_->scratch; }
  Access placeAt(Formula address, Type type) const;
  /// The row of the bank that holds this address.
  Access rowAt(Formula address, Type row) const;
  /// These two record no access.
  Symbolic contents(const Access &place, Type type) const;
  void preset(const Symbolic &value, const Access &place);

  /// As evaluateExpression.
  Symbolic evaluate(ExpressionRef expression, Leaves valueOf);
  /// As testCondition. `index` may be any term.
  Symbolic testCondition(Formula index);
  /// As execute. If it traps, all else that it does means nothing.
  void execute(const FormSemantics &form, llvm::MutableArrayRef<Symbolic> operands);

  Formula trapped() const;

  TermList traps;
  std::vector<Access> loads;
  std::vector<Write> stores;
  std::map<unsigned, Symbolic> states, registers; ///< Those that have been written.
  std::vector<Effect> effects;
  prove::SymbolicFloats floats;
  Formula jumps, calls, returns; ///< Whether the last form did so.
  Symbolic destination = {};
  bool keepsOpaqueLanesApart = false;

private:
  struct Start {
    std::map<unsigned, Symbolic> states, registers;
    Formula scratch;
  };

  prove::Terms &terms() const { return goal_->terms; }
  Formula roundingIn(const FloatUnit &unit) const;
  void trapIf(Formula condition);
  Symbolic load(const Access &place, Type type);
  void store(const Symbolic &value, const Access &place);
  std::vector<Access> placesOfLanes(Type type, const Symbolic &mask, const Symbolic &addresses,
                                    bool isInBank);
  Symbolic compute(Op op, Type type, llvm::ArrayRef<Symbolic> operands, llvm::ArrayRef<int32_t> mask = {});
  Symbolic applyOpaque(ExpressionRef function, llvm::ArrayRef<Symbolic> arguments) const;
  Symbolic accessLanes(Op op, llvm::ArrayRef<Symbolic> operands);
  Symbolic accessAtomically(Op op, llvm::ArrayRef<Symbolic> operands);
  void executeStatements(const FormSemantics &form, llvm::MutableArrayRef<Symbolic> operands, Leaves valueOf);

  const Description *description_;
  Goal *goal_;
  std::shared_ptr<Start> start_;
  std::vector<Write> memory_; ///< What has been preset or stored, oldest first.
  Formula when_;              ///< The guard of the statement that is being evaluated.
};

/// As the functions of these names on a Datum.
Symbolic extended(const Symbolic &value, Type whole);
Formula isExtended(const Symbolic &whole, Type type);

} // namespace pleat::model
