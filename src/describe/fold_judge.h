// Decides whether a register form and a memory form, whose other operands are alike, are a pair of the fold
// table.
//
// Both are run on samples, unless their semantics are written alike. The pair folds if the memory form
// refines the register form. It unfolds if the register form refines the memory form, and the target has a
// plain load or store of exactly the access's width.
#pragma once

#include "describe/samples.h"

#include <deque>
#include <map>

namespace pleat::model {

/// The address of the memory operand while a form is run on samples.
inline constexpr uint64_t foldedAddress = 0x7f00;

/// Finds and remembers the forms that do nothing but load or store a register, by class, size and direction.
class PlainAccesses {
public:
  explicit PlainAccesses(const Description &description) : description_(description) {}

  /// Whether such a form is available with these features, and needs no more alignment than `like`.
  bool has(uint8_t registerClass, unsigned bytes, Direction direction, const Form &like, FeatureSet features);

private:
  const Description &description_;
  std::map<std::tuple<uint8_t, unsigned, Direction>, std::vector<const Form *>> found_;
};

/// Compares memory forms with one register form, in which one operand is to become memory. It runs the
/// register form only once on each sample.
class FoldJudge {
public:
  struct Verdict {
    std::string againstFolding, againstUnfolding; ///< The reasons; empty where there is no objection.
    bool isWrittenAlike = false;

    void refuse(const std::string &cause) { againstFolding = againstUnfolding = cause; }
    bool isRefused() const { return !againstFolding.empty() && !againstUnfolding.empty(); }
  };

  /// Unless `explains` is set, a difference on a sample is reported as just "differs", which is much faster.
  FoldJudge(Description &description, PlainAccesses &plain, unsigned index, unsigned position, bool explains)
      : description_(description), plain_(plain), form_(description.tables.forms[index]),
        meaning_(description.semantics.forms[index]), position_(position),
        operand_(meaning_.operands[position]), explains_(explains) {}

  Fold::Kind kind() const {
    return !operand_.isOutput ? Fold::Kind::Load
           : operand_.isInput ? Fold::Kind::LoadAndStore
                              : Fold::Kind::Store;
  }

  Verdict judge(unsigned index);

private:
  ExpressionRef address() const;
  ExpressionRef inMemory(ExpressionRef expression) const;
  bool isSameButForMemory(const FormSemantics &meaning);
  void compareOnSamples(const FormSemantics &meaning, Verdict &verdict);
  void compareRuns(Run &plain, Run &folded, Type type, unsigned round, Verdict &verdict) const;
  std::string inputsOf(unsigned round) const;

  Description &description_;
  PlainAccesses &plain_;
  const Form &form_;
  const FormSemantics &meaning_;
  unsigned position_;
  const OperandSemantics &operand_;
  bool explains_;
  std::vector<Statement> statementsInMemory_;
  std::deque<Run> before_, after_;
};

} // namespace pleat::model
