// Finds the leaves in which a rewrite is affine. `x * f` and `(x << 3) - x` are both affine in x, so they are
// equal for every x if they are equal for 0 and 1. A solver could not show that by comparing the multipliers.
#include "describe/rewrite_draft.h"

namespace pleat::model {
namespace {

class Affinity {
public:
  Affinity(const DraftRewrite &rewrite, const Typing &known, size_t leaf)
      : rewrite_(rewrite), steps_(rewrite.steps), known_(known), leaf_(leaf) {}

  bool holds() {
    affineBits_[leaf_] = allBits;
    for (const RewriteStep &step : steps_)
      if (step.kind == Kind::IsSame && step.inputs[1] == leaf_)
        affineBits_[step.inputs[0]] = allBits;
    // In the pattern, an operand comes after its node.
    for (size_t index = steps_.size(); index-- > 0;)
      if (const RewriteStep &step = steps_[index];
          step.kind == Kind::Operand && !spread(index, step.number, step.inputs[0]))
        return false;
    for (size_t index = 0; index < steps_.size(); ++index)
      if (!visit(index))
        return false;
    return affineBits_[rewrite_.result].value_or(allBits) >= typeOfNumber(*known_[0]).elementBits();
  }

private:
  using Kind = RewriteStep::Kind;
  static constexpr uint64_t allBits = Type::maxElementBits;

  bool depends(size_t index) const { return affineBits_[index].has_value(); }
  std::optional<int64_t> secondInput(const RewriteStep &step) const { return knownInput(known_, step, 1); }
  /// The second operand of a node of the replacement, if that is a constant which follows from the types.
  std::optional<int64_t> constantOperand(const RewriteStep &step) const {
    const RewriteStep &operand = steps_[step.inputs[2]];
    return operand.kind == Kind::MakeConstant ? secondInput(operand) : std::nullopt;
  }
  bool leafFits(int64_t bits) const {
    return llvm::any_of(steps_, [&](const RewriteStep &step) {
      return step.kind == Kind::FitsUnsigned && step.isRequired && step.inputs[0] == leaf_ &&
             secondInput(step) == bits;
    });
  }

  /// Takes note of one operand of a node. False if the node is not affine in it.
  bool spread(size_t operand, unsigned position, size_t node) {
    if (!depends(operand))
      return true;
    const RewriteStep &step = steps_[node];
    const bool isMade = step.kind == Kind::Make || step.kind == Kind::MakeAgain;
    uint64_t bits = *affineBits_[operand];
    if (step.op == Op::And && isMade && position == 0) {
      const int64_t mask = constantOperand(step).value_or(0);
      if (mask <= 0 || !llvm::isMask_64(mask))
        return false;
      if (const unsigned kept = std::countr_one<uint64_t>(mask); operand != leaf_ || !leafFits(kept))
        bits = std::min<uint64_t>(bits, kept);
    } else if (step.op == Op::Shl && position == 0) {
      const int64_t count = isMade ? constantOperand(step).value_or(0) : 0;
      bits += count > 0 && count < typeOfNumber(*known_[0]).elementBits() ? count : 0;
    } else if (step.op != Op::Add && step.op != Op::Sub && (step.op != Op::Mul || depends(node))) {
      return false;
    }
    affineBits_[node] = std::min(bits, affineBits_[node].value_or(bits));
    return true;
  }

  /// False if the step looks at something that depends on the leaf, other than to compute an affine function.
  bool visit(size_t index) {
    const RewriteStep &step = steps_[index];
    const uint8_t first = step.inputs[0], second = step.inputs[1];
    switch (step.kind) {
    case Kind::IsSame: return second == leaf_ || !depends(second);
    case Kind::FitsSigned:
    case Kind::FitsUnsigned: // These are harmless if they let the leaf be 0 and 1.
      return !depends(first) || (first == leaf_ && secondInput(step) > 1);
    case Kind::HasFlags:
    case Kind::Reload:
    case Kind::Settle: return !depends(first);
    case Kind::Interleave:
    case Kind::Make:
    case Kind::MakeAgain:
      return spread(second, 0, index) && spread(step.inputs[2], 1, index) &&
             spread(step.inputs[3], 2, index) && (!depends(index) || step.number == 0);
    default: return true;
    }
  }

  const DraftRewrite &rewrite_;
  const std::vector<RewriteStep> &steps_;
  const Typing &known_;
  const size_t leaf_;
  /// For each step that depends on the leaf: how many of its low bits are those of an affine function.
  std::array<std::optional<uint64_t>, maxRewriteSteps + 1> affineBits_;
};

} // namespace

bool isAffineIn(const DraftRewrite &rewrite, const Typing &known, size_t leaf) {
  return Affinity(rewrite, known, leaf).holds();
}

} // namespace pleat::model
