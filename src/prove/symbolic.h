// The generic operations on terms. This is the twin of ir/evaluate.h, and a test holds the two together: for
// any inputs they give the same bits, poison, traps and floating-point flags.
#pragma once

#include "ir/evaluate.h"
#include "prove/term.h"

namespace pleat::prove {

struct SymbolicLane {
  Term bits;
  Term unspecified; ///< The bits that may have any value. In a poison lane, all of them.
  Term poison;      ///< A truth value.

  static SymbolicLane exact(Term bits) { return {bits, bits.number(0), bits.terms().truth(false)}; }
  static SymbolicLane any(Terms &terms, unsigned width);
  static SymbolicLane poisoned(Terms &terms, unsigned width);
  Term isExact() const { return unspecified.eq(0); }
};

/// `ifTrue` where the truth value holds, and `ifFalse` elsewhere.
SymbolicLane choose(Term condition, const SymbolicLane &ifTrue, const SymbolicLane &ifFalse);

/// A Datum whose lanes are terms.
struct Symbolic {
  Type type;
  llvm::SmallVector<SymbolicLane, 1> lanes;

  static Symbolic of(Terms &terms, const Datum &datum);
  static Symbolic undefined(Terms &terms, Type type);
  /// An exact value with these bits, the first lane lowest.
  static Symbolic fromBits(Type type, Term bits);
  /// Any exact value: a new variable for each lane.
  static Symbolic variable(Terms &terms, Type type);
  /// The same, but each lane may be poison instead.
  static Symbolic variableOrPoison(Terms &terms, Type type);

  Terms &terms() const { return lanes[0].bits.terms(); }
  Term bits() const;
  Term unspecified() const;
  Term isExact() const;
  Symbolic lane(unsigned index) const { return {type.element(), {lanes[index]}}; }
  /// As Datum::reinterpreted.
  Symbolic reinterpreted(Type other) const;
  /// For each lane of `wanted`, which has the same size: whether this fails to refine it there.
  TermList differences(const Symbolic &wanted) const;
};

Symbolic choose(Term condition, const Symbolic &ifTrue, const Symbolic &ifFalse);

/// A FloatEnvironment of terms.
struct SymbolicFloats {
  static constexpr unsigned roundingBits = 2, flagBits = 7;

  Term rounding; ///< An llvm::RoundingMode.
  /// Sets of flags, whose union has been raised. They are kept apart so that lanes can be compared one by
  /// one.
  std::vector<Term> raised = {};

  static SymbolicFloats nearest(Terms &terms);
  /// As FloatEnvironment::raisedIf.
  std::vector<Term> raisedIf(bool signals) const;
};

struct Evaluation {
  Symbolic value;
  TermList traps = {}; ///< It traps if any of these holds. The value then means nothing.
};

/// As pleat::evaluate.
Evaluation evaluate(Op op, Type type, llvm::ArrayRef<Symbolic> operands, llvm::ArrayRef<int32_t> mask = {},
                    SymbolicFloats *environment = nullptr);

} // namespace pleat::prove
