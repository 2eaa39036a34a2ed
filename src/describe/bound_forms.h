// A form with some operands bound: to a number, to a register, or to another operand.
//
//   addi $rd, $rs1, $imm   with $imm = 0   ->   addi $rd, $rs1, 0   (set $rd, $rs1)
//
// Derived special cases and the description's AssemblyAlias records are both made so.
#pragma once

#include "describe/form_draft.h"

namespace pleat::model {

struct BoundOperand {
  enum class Kind : uint8_t { Number, Register, Operand };
  unsigned position;
  Kind kind;
  int64_t value; ///< The number, the register, or the position of the other operand.

  bool operator==(const BoundOperand &) const = default;
};

/// The bound operands of one form, by position.
struct BoundOperands : llvm::SmallVector<BoundOperand, 2> {
  const BoundOperand *at(unsigned position) const;
  /// Where an operand that is not bound stands, once the bound ones are gone.
  unsigned positionAfter(unsigned position) const;
};

struct BoundForm {
  Form origin;
  llvm::ArrayRef<OperandChoice> choices; ///< The origin's.
  BoundOperands bound;
  std::string syntax;
  /// Empty for an alias, which only assembly uses.
  std::vector<Statement> statements = {};

  /// The operands that are left.
  std::vector<OperandChoice> remaining() const;
  /// Such as "ADDI.imm_0".
  std::string name(const Description &description) const;
  /// Gives the draft the origin's encoding, with the bound fields filled in.
  void encode(const FormDraft &draft) const;
};

/// The semantics that are left. Any bound register must be the zero register.
FormSemantics withBoundOperands(ExpressionPool &pool, FormSemantics form, const BoundOperands &bound);

/// Reads the AssemblyAlias records.
class AliasReader {
public:
  AliasReader(Source &source, Description &description);

  bool hasAliases(const Record &instruction) const { return aliases_.contains(&instruction); }
  /// The aliases of one form of an instruction.
  std::vector<BoundForm> aliasesOf(const Record &instruction, const Form &form,
                                   llvm::ArrayRef<OperandChoice> choices) const;
  /// The syntax of the alias that binds just these operands, or else the form's own with them filled in.
  std::string syntaxFor(const Record &instruction, const BoundForm &form) const;

private:
  std::optional<BoundOperands> readBindings(const Record &alias, const Form &form,
                                            llvm::ArrayRef<OperandChoice> choices) const;

  const Source &source_;
  const Description &description_;
  llvm::DenseMap<const Record *, Records> aliases_; ///< By instruction.
};

/// The ways to bind one operand of the form so that it does a simple job, such as a copy or an extension,
/// which no form as cheap does yet.
class SpecialCaseFinder {
public:
  explicit SpecialCaseFinder(Description &description);

  std::vector<BoundOperands> find(unsigned form);

private:
  /// What a form with at most one input makes of it.
  struct Job {
    enum class Kind : uint8_t { Zero, Immediate, Copy, ZeroExtension, SignExtension, Negation, Magnitude };
    Kind kind;
    uint8_t registerClass;
    unsigned detail; ///< The kind of the immediate, or the number of bits that count.

    auto operator<=>(const Job &) const = default;
  };
  struct Provider {
    FeatureSet features;
    unsigned cost;
  };

  std::optional<Job> jobOf(const FormSemantics &form) const;
  std::vector<BoundOperand> candidatesFor(unsigned form) const;

  Description &description_;
  std::multimap<Job, Provider> providers_;
};

} // namespace pleat::model
