// Finds the forms that load several vector registers from lanes that alternate in memory, and those that
// store them so. Each becomes an AccessIntrinsic. Its claims are those of rules whose patterns have the
// shuffles.
#include "describe/goals/goals.h"
#include "describe/trial.h"

#include <llvm/ADT/STLExtras.h>

namespace pleat::model {
namespace {

class InterleavingFinder {
public:
  InterleavingFinder(Description &description, unsigned form)
      : description_(description), pool_(description.semantics.pool), form_(form) {}

  void run() {
    const Form &form = description_.tables.forms[form_];
    const bool stores = form.is(Form::Stores);
    if ((form.properties != Form::Loads && form.properties != Form::Stores) ||
        (form.reads | form.writes) != 0 || !readOperands(stores))
      return;
    DraftStep step{Target::formOp(form_), stores ? Type() : part_, arguments_};
    if (stores ? !holds(pool_.operation(Op::Store, Type(), {woven(), parameters_[0]}), step)
               : !loadsEachPart(step))
      return;
    step.output = stores ? noIndex : registers_[0];
    description_.intrinsics.push_back(
        {.name = std::string(stores ? "interleavedstore." : "interleavedload.") +
                 std::string(description_.text(form.name)),
         .part = 0,
         .rule = {RuleKind::Selection,
                  pool_.operation(Op::IntrinsicWithEffects, step.type, parameters_),
                  {step}},
         .access =
             stores ? AccessIntrinsic::Kind::InterleavedStore : AccessIntrinsic::Kind::InterleavedLoad});
  }

private:
  /// False unless the operands are an address, and several vectors of one type that fill the memory there.
  bool readOperands(bool stores) {
    Type accessed;
    parameters_.push_back(nullptr);
    for (const auto [position, operand] : llvm::enumerate(description_.semantics.forms[form_].operands)) {
      if (operand.kind == Operand::Kind::Address) {
        accessed = operand.type;
        arguments_.push_back(parameters_[0] = pool_.capture(0, description_.pointer(),
                                                            PatternNode::Kind::Address, operand.detail));
        continue;
      }
      if (!operand.isRegister() || !operand.type.isVector() ||
          description_.classOf(operand.type) != operand.registerClass || operand.isInput != stores ||
          operand.isOutput == stores || (!registers_.empty() && operand.type != part_))
        return false;
      part_ = operand.type;
      registers_.push_back(position);
      if (stores)
        arguments_.push_back(parameters_.emplace_back(pool_.capture(registers_.size(), part_)));
    }
    return registers_.size() > 1 && registers_.size() < maxCaptures && accessed.bits() == whole().bits();
  }

  Type whole() const { return part_.withLanes(part_.lanes() * registers_.size()); }

  ExpressionRef shuffle(Type type, ExpressionRef left, ExpressionRef right,
                        llvm::function_ref<unsigned(unsigned)> sourceOf) {
    std::vector<int32_t> mask(type.lanes());
    for (unsigned lane = 0; lane < type.lanes(); ++lane)
      mask[lane] = static_cast<int32_t>(sourceOf(lane));
    return pool_.operation(Op::Shuffle, type, {left, right}, std::move(mask));
  }

  ExpressionRef woven() {
    const unsigned count = registers_.size();
    ExpressionRef result = nullptr;
    for (unsigned index = 0; index < count; ++index) {
      const ExpressionRef part = parameters_[index + 1];
      const ExpressionRef spread = shuffle(whole(), part, part, [&](unsigned lane) { return lane / count; });
      result = !result ? spread : shuffle(whole(), result, spread, [&](unsigned lane) {
        return lane % count == index ? whole().lanes() + lane : lane;
      });
    }
    return result;
  }

  bool loadsEachPart(DraftStep step) {
    const ExpressionRef loaded = pool_.operation(Op::Load, whole(), {parameters_[0]});
    const unsigned count = registers_.size();
    for (unsigned index = 0; index < count; ++index) {
      step.output = registers_[index];
      if (!holds(shuffle(part_, loaded, loaded, [&](unsigned lane) { return lane * count + index; }), step))
        return false;
    }
    return true;
  }

  bool holds(ExpressionRef pattern, const DraftStep &step) const {
    const DraftRule rule{
        .kind = RuleKind::Selection, .pattern = pattern, .steps = {step}, .trial = DraftRule::Trial::Usual};
    return passesTrial(description_, rule) &&
           description_.claims.admit(claimOfRule(description_, rule, "interleaved access"), {form_});
  }

  Description &description_;
  ExpressionPool &pool_;
  unsigned form_;
  Type part_;
  llvm::SmallVector<uint8_t, 4> registers_; ///< The positions of the vector operands.
  ExpressionList parameters_;               ///< The address, and then what a store stores.
  ExpressionList arguments_;                ///< The same in the form's order.
};

} // namespace

void deriveInterleavedAccesses(Description &description) {
  for (unsigned index = 0; index < description.formCount(); ++index)
    InterleavingFinder(description, index).run();
}

} // namespace pleat::model
