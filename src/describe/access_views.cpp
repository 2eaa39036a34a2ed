// Derives selection rules for the forms that access memory atomically or lane by lane. As in views.cpp, it
// proposes patterns from a form's operands, and keeps those that the form refines on every sample.
//
//   semantics:  (set $dst, (maskedload 0, $mask, $at))
//   rule:       (maskedload 0, v4i32:$mask, address:$at) -> the form, applied to $mask and $at
#include "describe/accesses.h"
#include "describe/binding.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Kind = Expression::Kind;

constexpr int64_t largestScale = 16;

class AccessFinder {
public:
  AccessFinder(Description &description, unsigned index)
      : description_(description), pool_(description.semantics.pool), index_(index),
        meaning_(description.semantics.forms[index]), pointer_(description.pointer()) {}

  void run() {
    for (const Statement &statement : meaning_.statements) {
      if (statement.kind == Statement::Kind::Store && meaning_.isAtomic)
        proposeAtomics(statement);
      else if (statement.kind == Statement::Kind::Store && statement.guard &&
               statement.guard->type.isVector())
        proposeMasked(statement.isInBank                   ? Op::BankStore
                      : statement.address->type.isVector() ? Op::Scatter
                                                           : Op::MaskedStore,
                      noIndex, statement.value->type, statement.value, statement.guard, {statement.address});
      else if (statement.kind == Statement::Kind::SetOperand)
        walk(statement.value, [&](ExpressionRef part) {
          if (isSpecialAccess(part))
            proposeMasked(part->op, statement.index, part->type, statement.value, part->operands[1],
                          llvm::ArrayRef(part->operands).drop_front(2));
          return true;
        });
    }
  }

private:
  /// The pattern leaves for the operands that the expressions use, at each type that passes `isWanted`.
  ExpressionList leavesOf(llvm::ArrayRef<ExpressionRef> expressions,
                          llvm::function_ref<bool(Type)> isWanted) const {
    const OperandBinding binding(description_, index_, expressions, noIndex);
    ExpressionList found;
    for (const unsigned position : binding.inputs()) {
      const bool isAddress = meaning_.operands[position].kind == Operand::Kind::Address;
      for (const ExpressionRef leaf :
           isAddress ? ExpressionList{binding.addressLeaf(position)} : binding.leaves(position))
        if (isWanted(leaf->type) && !(leaf->is(PatternNode::Kind::Immediate) && leaf->type.isVector()))
          found.push_back(leaf);
    }
    return found;
  }

  void proposeAtomics(const Statement &store) {
    const Type type = store.value->type;
    if (!description_.isLegal(type) || !type.isInteger())
      return;
    const ExpressionList values =
        leavesOf({store.value, store.guard}, [&](Type each) { return each == type; });
    llvm::SmallVector<uint8_t, 2> outputs;
    for (const auto [position, operand] : llvm::enumerate(meaning_.operands))
      if (operand.isOutput && operand.registerClass == description_.classOf(type))
        outputs.push_back(position);
    if (outputs.empty())
      outputs.push_back(noIndex);
    for (const ExpressionRef address : leavesOf({store.address}, [&](Type each) { return each == pointer_; }))
      for (const uint8_t output : outputs)
        for (const ExpressionRef value : values) {
          propose(Op::AtomicSwap, {value, address}, output);
          for (const Op op : llvm::make_first_range(atomicCombinations))
            propose(op, {value, address}, output);
          for (const ExpressionRef expected : values)
            propose(Op::CompareAndSwap, {value, expected, address}, output);
        }
  }

  void proposeMasked(Op op, uint8_t output, Type accessed, ExpressionRef value, ExpressionRef mask,
                     llvm::ArrayRef<ExpressionRef> address) {
    const auto hasIntegerLanes = [&](Type each) {
      return each.isInteger() && each.lanes() == accessed.lanes();
    };
    const bool isIndexed = op == Op::Gather || op == Op::Scatter;
    ExpressionList bases = leavesOf(
        address, [&](Type each) { return each == (isBankAccess(op) ? address[0]->type : pointer_); });
    if (isIndexed && bases.empty())
      bases.push_back(pool_.constant(pointer_, 0));
    for (const LegalType &legal : description_.tables.legalTypes) {
      const Type type = legal.type;
      if (type.asInteger() != accessed.asInteger() ||
          (output != noIndex && meaning_.operands[output].registerClass != legal.registerClass))
        continue;
      ExpressionList values = leavesOf({value}, [&](Type each) { return each == type; });
      ExpressionList masks = leavesOf({mask}, hasIntegerLanes);
      if (output != noIndex && !meaning_.operands[output].isInput) // Without a mask, no old lane is kept.
        values.push_back(masks.empty() ? pool_.capture(output, type) : pool_.constant(type, 0));
      if (masks.empty())
        masks.push_back(pool_.constant(comparisonType(type), -1));
      for (const ExpressionRef each : values)
        for (const ExpressionRef enabled : masks)
          for (const ExpressionRef base : bases)
            if (isIndexed)
              proposeIndexed(op, {each, enabled, base}, leavesOf(address, hasIntegerLanes), output);
            else
              propose(op, {each, enabled, base}, output);
    }
  }

  /// Proposes a gather or scatter at each scale. If the form has an immediate, this tries the scale, the
  /// scale's logarithm and 0 (for an offset) as its value.
  void proposeIndexed(Op op, const ExpressionList &first, const ExpressionList &indexLeaves, uint8_t output) {
    for (const ExpressionRef indices : indexLeaves)
      for (int64_t scale = 1; scale <= largestScale; scale *= 2)
        for (const bool isSigned : {true, false}) {
          if (!isSigned && indices->type.element() == pointer_)
            continue;
          ExpressionList operands = first;
          operands.append({indices, pool_.constant(pointer_, scale), pool_.constant(pointer_, isSigned)});
          for (const int64_t immediate : {scale, int64_t{llvm::Log2_64(scale)}, int64_t{0}})
            if (propose(op, operands, output, immediate))
              break;
        }
  }

  /// Adds a rule for the operation on these operands if the form refines it, and returns whether it did.
  bool propose(Op op, const ExpressionList &operands, uint8_t output, std::optional<int64_t> immediate = {}) {
    for (const ExpressionRef &operand : operands)
      if (operand->is(Kind::Capture) && std::any_of(operands.begin(), &operand, [&](ExpressionRef earlier) {
            return earlier->is(Kind::Capture) && earlier->index == operand->index;
          }))
        return false;
    if (findAccessError(op, operands, pointer_))
      return false;
    const ExpressionRef pattern =
        pool_.operation(op, output == noIndex ? Type() : operands[0]->type, operands);
    const std::optional<DraftStep> step =
        OperandBinding(description_, index_, {}, output).stepFor(pattern, immediate);
    if (!step ||
        !Trial(description_, inputsOf(pattern), {*step}, sampleRounds, pattern).seemsToRefine(pattern))
      return false;
    description_.rules.push_back({.kind = RuleKind::Selection,
                                  .pattern = pattern,
                                  .steps = {*step},
                                  .trial = DraftRule::Trial::Usual});
    description_.rules.back().isNative =
        llvm::any_of(meaning_.operands,
                     [&](const OperandSemantics &operand) { return operand.type == operands[0]->type; });
    return true;
  }

  Description &description_;
  ExpressionPool &pool_;
  unsigned index_;
  const FormSemantics &meaning_;
  Type pointer_;
};

} // namespace

void deriveAccessViews(Description &description) {
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const Form &form = description.tables.forms[index];
    const FormSemantics &meaning = description.semantics.forms[index];
    const auto effects = llvm::count_if(meaning.statements, [](const Statement &statement) {
      return statement.kind == Statement::Kind::Effect;
    });
    if (form.is(Form::Calls | Form::Jumps | Form::Branches) || !isWorthViewing(description, index) ||
        effects != (meaning.isAtomic ? 1 : 0))
      continue;
    AccessFinder(description, index).run();
    if (meaning.statements.size() == 1 && meaning.arguments().empty())
      if (const Statement &set = meaning.statements[0];
          set.kind == Statement::Kind::SetOperand && set.value->is(Op::ThreadPointer))
        description.rules.push_back(
            {RuleKind::Selection,
             set.value,
             {{Target::formOp(index), set.value->type, {}, static_cast<uint8_t>(set.index)}}});
  }
}

} // namespace pleat::model
