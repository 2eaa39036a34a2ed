// Derives the fusion table. It divides the statements of a form in two, and looks for forms that are written
// like each half:
//
//   (set $t, (load $n)), (set $n, (add $n, $imm))      is      load $t, [$n]      and then      add $n, $n,
//   $imm
//
// The likeness only nominates an entry. What counts is the proof that the form does what the two do in turn.
#include "describe/goals/goals.h"
#include "target/immediates.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

using Half = llvm::SmallVector<Statement, 4>;

/// Finds how the operands of a part correspond to those of a fused form, if it is written like a half of
/// that.
class PartMatcher {
public:
  /// `step` is the statement of the other half that moves a base, if there is one.
  PartMatcher(const Description &description, unsigned fused, unsigned form, const Statement *step)
      : description_(description), theirs_(description.semantics.forms[fused].operands),
        meaning_(description.semantics.forms[form]), step_(step) {
    part.form = Target::formOp(form);
    std::ranges::fill(part.places, noIndex);
  }

  bool matches(const Half &half) {
    return std::ranges::equal(
               meaning_.statements, half,
               [&](const Statement &ours, const Statement &theirs) { return match(ours, theirs); }) &&
           placed_ + 1 == 1U << meaning_.operands.size();
  }

  Fusion::Part part{};
  bool followsStep = false; ///< Its address is the base after the step.

private:
  bool match(const Statement &ours, const Statement &theirs) {
    if (ours.kind != theirs.kind)
      return false;
    if (ours.kind == Statement::Kind::SetOperand) {
      const OperandSemantics &output = meaning_.operands[ours.index], &other = theirs_[theirs.index];
      if (output.upper != other.upper || !placeRegister(ours.index, theirs.index))
        return false;
    } else if (ours.index != theirs.index) {
      return false;
    }
    return match(ours.value, theirs.value) && (!ours.address || match(ours.address, theirs.address));
  }

  bool match(ExpressionRef ours, ExpressionRef theirs) {
    if (ours->type != theirs->type)
      return false;
    if (ours->is(Expression::Kind::Operand))
      return matchOperand(ours->index, theirs);
    const bool negates = ours->is(Op::Sub) && theirs->is(Op::Add) && step_ == nullptr &&
                         isOperand(theirs->operands[1], Operand::Kind::Immediate);
    part.negates |= negates;
    return ours->kind == theirs->kind && (ours->op == theirs->op || negates) &&
           ours->index == theirs->index && ours->mask == theirs->mask &&
           (!ours->is(Expression::Kind::Constant) || ours == theirs) &&
           std::ranges::equal(ours->operands, theirs->operands,
                              [&](ExpressionRef one, ExpressionRef other) { return match(one, other); });
  }

  bool isOperand(ExpressionRef theirs, Operand::Kind kind) const {
    return theirs->is(Expression::Kind::Operand) && theirs_[theirs->index].kind == kind;
  }
  static std::optional<int16_t> smallNumber(ExpressionRef theirs) {
    const auto number = theirs->is(Expression::Kind::Constant) ? theirs->element() : std::nullopt;
    return number && llvm::isInt<16>(*number) ? std::optional(static_cast<int16_t>(*number)) : std::nullopt;
  }

  bool place(unsigned position, unsigned to) {
    if ((placed_ >> position & 1) != 0)
      return part.places[position] == to;
    placed_ |= 1U << position;
    part.places[position] = to;
    return true;
  }

  bool placeRegister(unsigned position, unsigned to) {
    const OperandSemantics &ours = meaning_.operands[position], &theirs = theirs_[to];
    return ours.registerClass == theirs.registerClass && ours.type == theirs.type &&
           ours.wholeRegister == theirs.wholeRegister && place(position, to);
  }

  bool matchOperand(unsigned position, ExpressionRef theirs) {
    const OperandSemantics &ours = meaning_.operands[position];
    switch (ours.kind) {
    case Operand::Kind::Register:
      return isOperand(theirs, ours.kind) && placeRegister(position, theirs->index);
    case Operand::Kind::Immediate: return matchImmediate(position, theirs);
    case Operand::Kind::Address:
      return !description_.tables.addressModes[ours.detail].needsIndex && matchAddress(position, theirs);
    default: return false;
    }
  }

  /// Two immediates must share some number other than 0.
  bool matchImmediate(unsigned position, ExpressionRef theirs) {
    const TargetTables &tables = description_.tables;
    const ImmediateKind &kind = tables.immediates[meaning_.operands[position].detail];
    if (const auto number = smallNumber(theirs)) {
      part.number = *number;
      return holdsNumber(tables.computedNumbers, kind, *number) && place(position, noIndex);
    }
    if (!isOperand(theirs, Operand::Kind::Immediate))
      return false;
    const ImmediateKind &other = tables.immediates[theirs_[theirs->index].detail];
    const auto isShared = [&](int64_t number) {
      return number != 0 && number != INT64_MIN && holdsNumber(tables.computedNumbers, other, number) &&
             holdsNumber(tables.computedNumbers, kind, part.negates ? -number : number);
    };
    const auto unit = static_cast<int64_t>(other.multipleOf);
    return llvm::any_of(std::array{other.min, other.max, unit, -unit}, isShared) &&
           place(position, theirs->index);
  }

  bool matchAddress(unsigned position, ExpressionRef theirs) {
    if (step_) {
      followsStep = theirs == step_->value;
      return (followsStep || theirs == step_->value->operands[0]) && place(position, step_->index);
    }
    if (const auto offset = theirs->is(Op::Add) ? smallNumber(theirs->operands[1]) : std::nullopt) {
      part.number = *offset;
      theirs = theirs->operands[0];
    }
    return isOperand(theirs, Operand::Kind::Address) && place(position, theirs->index);
  }

  const Description &description_;
  const std::vector<OperandSemantics> &theirs_;
  const FormSemantics &meaning_;
  const Statement *step_;
  unsigned placed_ = 0; ///< A bit for each of its operands that has a place.
};

class FusionFinder {
public:
  explicit FusionFinder(Description &description) : description_(description), tables_(description.tables) {}

  void run() {
    for (unsigned index = 0; index < description_.formCount(); ++index)
      if (isPlain(index))
        byOutline_[outlineOf(description_.semantics.forms[index].statements)].push_back(index);
    for (unsigned index = 0; index < description_.formCount(); ++index)
      if (description_.semantics.forms[index].statements.size() > 1 && isPlain(index))
        divide(index);
    for (const auto &[form, entries] : byPart_)
      tables_.forms[form].fusions = appendAll(tables_.numbers, entries);
  }

private:
  using Outline = std::tuple<size_t, Statement::Kind, Op, uint32_t>;

  /// Forms that are written alike have the same outline.
  static Outline outlineOf(llvm::ArrayRef<Statement> statements) {
    const ExpressionRef value = statements[0].value;
    return {statements.size(), statements[0].kind, value->is(Op::Sub) ? Op::Add : value->op,
            value->type.raw()};
  }

  /// It always does the same to registers, states and ordinary memory, and does nothing else.
  bool isPlain(unsigned index) const {
    const Form &form = tables_.forms[index];
    const FormSemantics &meaning = description_.semantics.forms[index];
    return (form.properties & ~(Form::Loads | Form::Stores)) == 0 && form.reads == 0 &&
           !isMaskedOrBroadcast(form) && !meaning.usesFloats && !meaning.statements.empty() &&
           meaning.operands.size() <= Fusion::maxOperands &&
           llvm::count_if(
               meaning.operands,
               [](const OperandSemantics &each) { return each.kind == Operand::Kind::Immediate; }) <= 1 &&
           llvm::none_of(meaning.statements, [](const Statement &statement) {
             return statement.guard || statement.kind == Statement::Kind::SetRegister;
           });
  }

  /// Whether the statement adds a number to a register.
  static bool isStep(const FormSemantics &meaning, const Statement &statement) {
    const ExpressionRef value = statement.value;
    if (statement.kind != Statement::Kind::SetOperand || !value->is(Op::Add))
      return false;
    const ExpressionRef base = value->operands[0], amount = value->operands[1];
    return base->is(Expression::Kind::Operand) && base->index == statement.index &&
           (amount->is(Expression::Kind::Constant) ||
            (amount->is(Expression::Kind::Operand) && !meaning.operands[amount->index].isRegister()));
  }

  void divide(unsigned index) {
    const Form &form = tables_.forms[index];
    const FormSemantics &meaning = description_.semantics.forms[index];
    const bool accesses = form.is(Form::Loads | Form::Stores);
    if (accesses && form.addressSlot != noIndex) {
      if (meaning.statements.size() == 2 && form.is(Form::Loads) != form.is(Form::Stores))
        findEntries(index, Fusion::Kind::Pair, {meaning.statements[0]}, {meaning.statements[1]});
      return;
    }
    Half one, rest;
    for (const Statement &statement : meaning.statements)
      ((accesses ? isStep(meaning, statement) : statement.kind == Statement::Kind::SetOperand) ? one : rest)
          .push_back(statement);
    if (one.size() == 1)
      findEntries(index, accesses ? Fusion::Kind::WriteBack : Fusion::Kind::SameInputs, rest, one);
  }

  std::vector<PartMatcher> partsLike(unsigned fused, const Half &half, const Statement *step) {
    std::vector<PartMatcher> found;
    for (const unsigned form : byOutline_[outlineOf(half)])
      if (PartMatcher matcher(description_, fused, form, step); matcher.matches(half))
        found.push_back(matcher);
    return found;
  }

  void findEntries(unsigned fused, Fusion::Kind kind, const Half &first, const Half &second) {
    const std::vector<PartMatcher> seconds = partsLike(fused, second, nullptr);
    if (seconds.empty())
      return;
    for (const PartMatcher &one :
         partsLike(fused, first, kind == Fusion::Kind::WriteBack ? &second[0] : nullptr))
      for (const PartMatcher &other : seconds) {
        const bool isReversed =
            one.followsStep || (kind == Fusion::Kind::Pair && other.part.number < one.part.number);
        if (kind == Fusion::Kind::WriteBack || (!one.part.negates && !other.part.negates))
          add({Target::formOp(fused),
               kind,
               {(isReversed ? other : one).part, (isReversed ? one : other).part}});
      }
  }

  void add(const Fusion &fusion) {
    const Form &form = tables_.forms[formIndex(fusion.form)];
    const unsigned first = formIndex(fusion.parts[0].form), second = formIndex(fusion.parts[1].form);
    if (form.cost >= tables_.forms[first].cost + tables_.forms[second].cost || !placesAll(fusion) ||
        form.alignment > std::max(tables_.forms[first].alignment, tables_.forms[second].alignment) ||
        !description_.claims.admit(claimOfFusion(description_, fusion),
                                   {first, second, formIndex(fusion.form)}))
      return;
    byPart_[first].push_back(tables_.fusions.size());
    if (second != first)
      byPart_[second].push_back(tables_.fusions.size());
    Fusion &entry = appendZeroed(tables_.fusions);
    entry.form = fusion.form;
    entry.kind = fusion.kind;
    for (auto [part, given] : llvm::zip(entry.parts, fusion.parts)) {
      part.form = given.form;
      std::ranges::copy(given.places, part.places);
      part.number = given.number;
      part.negates = given.negates;
    }
  }

  /// Whether each operand of the fused form comes from one of the parts.
  bool placesAll(const Fusion &fusion) const {
    for (unsigned place = 0; place < tables_.forms[formIndex(fusion.form)].operands.count; ++place)
      if (!llvm::is_contained(fusion.parts[0].places, place) &&
          !llvm::is_contained(fusion.parts[1].places, place))
        return false;
    return true;
  }

  Description &description_;
  TargetTables &tables_;
  std::map<Outline, std::vector<unsigned>> byOutline_;
  std::map<unsigned, std::vector<uint32_t>> byPart_; ///< The entries of which each form is a part.
};

} // namespace

void deriveFusions(Description &description) { FusionFinder(description).run(); }

} // namespace pleat::model
