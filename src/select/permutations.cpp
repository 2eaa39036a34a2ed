#include "select/permutations.h"

namespace pleat {

Request requestForPermutation(const Target &target, Function &function, Value node) {
  const Permutation &permutation = target.permutations[function[node].immediate];
  Request request{.form = permutation.form, .result = node, .resultSlot = 0};
  const auto operands = target.form(permutation.form).operands.of(target.operands);
  unsigned registers = 0;
  for (unsigned index = 0; index < operands.size(); ++index) {
    if (operands[index].kind == Operand::Kind::Immediate) {
      request.inputs[index] = function.constant(operands[index].type, permutation.immediate);
    } else if (operands[index].inputSlot != noIndex) {
      request.inputs[index] = function.operand(node, registers++);
      request.foldable |= 1U << index;
    }
  }
  return request;
}

Request requestForLookup(const Target &target, const Function &function, Value node) {
  const LaneLookup &lookup = target.laneLookups[function[node].immediate];
  Request request{.form = lookup.form, .foldable = ~0U, .result = node, .resultSlot = 0};
  const auto operands = target.form(lookup.form).operands.of(target.operands);
  unsigned taken = 0;
  for (unsigned index = 0; index < operands.size(); ++index)
    if (operands[index].inputSlot != noIndex)
      request.inputs[index] = function.operand(node, taken++ ^ (lookup.indicesFirst ? 1 : 0));
    else
      request.foldable &= ~(1U << index);
  return request;
}

} // namespace pleat
