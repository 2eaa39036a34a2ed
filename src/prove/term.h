// Formulas over bit vectors. Terms are interned and simplified as they are made, so two sides of a claim that
// compute alike become the same term, and need no solver. A truth value is a term of one bit.
#pragma once

#include "ir/operation.h"
#include "ir/type.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>

namespace pleat::prove {

class Terms;
struct TermNode;

enum class TermKind : uint8_t {
  Constant,
  Variable,
  Apply, ///< A function about which nothing is known, numbered by `detail`.
  Not,
  And,
  Or,
  Xor,
  Add,
  Sub,
  Mul,
  // Division by zero gives what SMT-LIB says.
  UDiv,
  URem,
  SDiv,
  SRem,
  // A count of the width or more shifts everything out.
  Shl,
  LShr,
  AShr,
  Concat,  ///< The first operand is the lowest.
  Extract, ///< From bit `detail` up.
  Repeat,  ///< A truth value in every bit.
  Choose,  ///< (condition, if true, if false).
  Eq,
  ULt,
  SLt,
  /// (rounding mode, operands...): the bits that `floats` gives. Every NaN comes out as the default one.
  Rounded,
  Raised, ///< The same operands: the FloatEnvironment flags that it raises.
};

/// The operation of a Rounded or Raised term, between element types.
struct FloatOperation {
  Op op = Op::Undefined;
  Type from = {}, to = {};

  bool operator==(const FloatOperation &) const = default;
};

/// A handle, which is valid as long as its Terms.
class Term {
public:
  Term() = default;
  explicit Term(const TermNode *node) : node_(node) {}
  explicit operator bool() const { return node_ != nullptr; }
  const TermNode *operator->() const { return node_; }
  const TermNode *node() const { return node_; }
  /// Whether the two are the same term. See `eq` for the term that compares their values.
  bool operator==(const Term &) const = default;

  Terms &terms() const;
  unsigned width() const;
  bool is(TermKind kind) const;
  Term operand(unsigned position) const;
  bool isConstant() const { return is(TermKind::Constant); }
  /// Whether it is that constant. For a truth value, these say that it never holds, and that it always does.
  bool isZero() const;
  bool isAllOnes() const;
  /// A constant of this term's width. The number is sign-extended or truncated.
  Term number(int64_t value) const;

  Term operator~() const;
  Term operator-() const { return number(0) - *this; }
  Term operator&(Term other) const;
  Term operator|(Term other) const;
  Term operator^(Term other) const;
  Term operator+(Term other) const;
  Term operator-(Term other) const;
  Term operator*(Term other) const;
  Term &operator&=(Term other) { return *this = *this & other; }
  Term &operator|=(Term other) { return *this = *this | other; }
  /// `kind` is one of the four divisions, or of the three shifts.
  Term divide(TermKind kind, Term divisor) const;
  Term shift(TermKind kind, Term count) const;

  Term extract(unsigned width, unsigned from) const;
  Term bit(unsigned position) const { return extract(1, position); }
  Term sign() const { return bit(width() - 1); }
  /// These also truncate.
  Term zext(unsigned width) const;
  Term sext(unsigned width) const;

  Term eq(Term other) const;
  Term eq(int64_t value) const { return eq(number(value)); }
  Term ne(Term other) const { return ~eq(other); }
  Term ult(Term other) const;
  Term slt(Term other) const;
  /// Whether any bit is set.
  Term any() const { return ~eq(0); }
  /// This truth value's choice between two terms.
  Term choose(Term ifTrue, Term ifFalse) const;

private:
  const TermNode *node_ = nullptr;
};

using TermList = llvm::SmallVector<Term, 3>;

/// The parts side by side, the first lowest.
Term concat(llvm::ArrayRef<Term> parts);
/// The fewest bits of which the term is plainly the zero extension, or the sign extension.
unsigned significantBits(Term term, bool isSigned);

struct TermNode {
  TermKind kind;
  unsigned width;
  TermList operands = {};
  uint32_t detail = 0;
  llvm::APInt bits{1, 0}; ///< A constant's value.
  FloatOperation floats = {};
  uint32_t id = 0; ///< Terms are numbered as they are made, so an operand's id is less than its user's.
  unsigned hash = 0;
  Terms *terms = nullptr;
};

/// Owns terms. Only one thread at a time may use it.
class Terms {
public:
  Terms() = default;
  Terms(const Terms &) = delete;
  Terms &operator=(const Terms &) = delete;

  Term constant(llvm::APInt bits);
  Term constant(unsigned width, int64_t value);
  Term truth(bool holds) { return constant(1, holds ? 1 : 0); }
  /// A new variable at each call.
  Term variable(unsigned width);
  Term apply(uint32_t function, unsigned width, llvm::ArrayRef<Term> arguments);
  /// `kind` is Rounded or Raised.
  Term floating(TermKind kind, FloatOperation operation, TermList operands);
  /// A term like `model`, which may belong to other Terms, on these operands. It must be no leaf.
  Term like(Term model, const TermList &operands);
  /// Interns the node as it is. Only the simplifier calls this.
  Term intern(TermNode node);

private:
  friend class Term;
  struct NodeInfo : llvm::DenseMapInfo<const TermNode *> {
    static unsigned getHashValue(const TermNode *node) { return node->hash; }
    static bool isEqual(const TermNode *a, const TermNode *b);
  };

  std::deque<TermNode> nodes_;
  llvm::DenseSet<const TermNode *, NodeInfo> known_;
  /// Extraction descends into operands, so shared ones would otherwise take exponential time.
  llvm::DenseMap<std::tuple<const TermNode *, unsigned, unsigned>, Term> extracts_;
  uint32_t variableCount_ = 0;
};

/// The terms that the roots are made of, and the roots themselves. Each comes once, and after its operands.
/// The order depends only on their structure.
std::vector<Term> subterms(llvm::ArrayRef<Term> roots);
/// The roots, with `replace(term, operands)` in place of each of their subterms for which that is not null.
/// `operands` are the term's, after their own replacement.
TermList substitute(llvm::ArrayRef<Term> roots, llvm::function_ref<Term(Term, const TermList &)> replace);
/// The value of a node that is no variable and no Apply, from the values of its operands.
llvm::APInt compute(const TermNode &node, llvm::ArrayRef<llvm::APInt> operands);

inline Terms &Term::terms() const { return *node_->terms; }
inline unsigned Term::width() const { return node_->width; }
inline bool Term::is(TermKind kind) const { return node_->kind == kind; }
inline Term Term::operand(unsigned position) const { return node_->operands[position]; }
inline bool Term::isZero() const { return isConstant() && node_->bits.isZero(); }
inline bool Term::isAllOnes() const { return isConstant() && node_->bits.isAllOnes(); }
inline Term Term::number(int64_t value) const { return terms().constant(width(), value); }

} // namespace pleat::prove
