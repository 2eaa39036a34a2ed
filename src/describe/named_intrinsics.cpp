#include "describe/named_intrinsics.h"

#include <llvm/ADT/StringSwitch.h>

namespace pleat::model {
namespace {

std::optional<Op> operationNamed(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Op>>(name)
      .Case("sumofdistances", Op::SumOfDistances)
      .Cases({"floatfrombits", "fromhalves"}, Op::FloatFromBits)
      .Cases({"floattobits", "tohalves"}, Op::FloatToBits)
      .Default(std::nullopt);
}

std::optional<AccessIntrinsic::Kind> accessNamed(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<AccessIntrinsic::Kind>>(name)
      .Case("streamingload", AccessIntrinsic::Kind::StreamingLoad)
      .Case("streamingstore", AccessIntrinsic::Kind::StreamingStore)
      .Case("atomicload", AccessIntrinsic::Kind::AtomicLoad)
      .Default(std::nullopt);
}

/// The intrinsic's steps as a selection rule for the operation, once they are found to carry it out.
DraftRule checkedRule(const RuleChecker &checker, ExpressionPool &pool, const DraftIntrinsic &intrinsic,
                      Op op, llvm::ArrayRef<llvm::StringRef> leafNames) {
  DraftRule rule = intrinsic.rule;
  Type type = op == Op::Store ? Type() : rule.pattern->type;
  ExpressionList operands = rule.pattern->operands;
  if (op == Op::Store) // The intrinsic takes the address first.
    std::ranges::reverse(operands);
  // An instruction may give the sums as 64-bit lanes, where the operation gives them as bytes.
  if (op == Op::SumOfDistances && !operands.empty() && type != operands[0]->type &&
      type.bits() == operands[0]->type.bits()) {
    const ExpressionRef sums = pool.leaf(Expression::Kind::Step, type, rule.steps.size() - 1);
    type = operands[0]->type;
    rule.steps.push_back({Op::Bitcast, type, {sums}});
  }
  const char *error = operands.size() != static_cast<size_t>(infoOf(op).operandCount)
                          ? "it takes another number of parameters"
                      : op != Op::Store && type.isNone() ? "the last step must give a value"
                                                         : findTypeError(op, type, operands);
  if (error)
    checker.fail("this cannot be " + intrinsic.name + ": " + error);
  rule.kind = RuleKind::Selection;
  rule.pattern = pool.operation(op, type, std::move(operands));
  checker.checkPattern(rule.pattern);
  checker.checkSteps(rule);
  checker.checkAgreement(rule, leafNames);
  return rule;
}

} // namespace

void addIntrinsic(const RuleChecker &checker, Description &description, DraftIntrinsic intrinsic,
                  llvm::ArrayRef<llvm::StringRef> leafNames) {
  ExpressionPool &pool = description.semantics.pool;
  if (const std::optional<Op> op = operationNamed(intrinsic.name))
    return description.rules.push_back(checkedRule(checker, pool, intrinsic, *op, leafNames));
  // An access stays an intrinsic, because the selector must not take it for an ordinary Load or Store.
  intrinsic.access = accessNamed(intrinsic.name);
  if (intrinsic.access)
    checkedRule(checker, pool, intrinsic,
                intrinsic.access == AccessIntrinsic::Kind::StreamingStore ? Op::Store : Op::Load, leafNames);
  description.intrinsics.push_back(std::move(intrinsic));
}

} // namespace pleat::model
