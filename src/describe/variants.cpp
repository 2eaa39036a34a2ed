// Finds the forms that compute the same result from three registers, but overwrite a different one of them.
// The three operand orders of a fused multiply-add are the usual case.
#include "describe/goals/goals.h"
#include "describe/samples.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

namespace pleat::model {
namespace {

using Order = std::array<uint8_t, 3>;

bool hasThreeLikeRegisters(const Form &form, const FormSemantics &meaning) {
  return meaning.operands.size() == 3 && form.outputCount == 1 && meaning.operands[0].isOutput &&
         (form.properties | form.reads | form.writes) == 0 &&
         llvm::all_of(meaning.operands, [&](const OperandSemantics &operand) {
           return operand.isRegister() && operand.isInput && operand.fixed == Register::None &&
                  operand.type == meaning.operands[0].type &&
                  operand.registerClass == meaning.operands[0].registerClass;
         });
}

Datum resultOf(const Description &description, unsigned index, const Order &order, unsigned round) {
  const FormSemantics &form = description.semantics.forms[index];
  Run run(description, form, round);
  run.operands = {run.operands[order[0]], run.operands[order[1]], run.operands[order[2]]};
  return run.execute(description, form).operands[0].reinterpreted(form.operands[0].type);
}

} // namespace

void deriveVariants(Description &description) {
  TargetTables &tables = description.tables;
  constexpr Order straight{0, 1, 2};
  // Index each form with each order of its operands by its type, its features and its result on the first
  // sample.
  using Key = std::tuple<uint32_t, FeatureSet, std::string>;
  const auto keyOf = [&](unsigned index, const Order &order) {
    const Datum result = resultOf(description, index, order, 0);
    return Key{result.type.raw(), tables.forms[index].features, result.text()};
  };
  std::vector<unsigned> candidates;
  std::multimap<Key, std::pair<unsigned, Order>> byResult;
  for (unsigned index = 0; index < description.formCount(); ++index) {
    const auto slots = tables.forms[index].slots.of(tables.slots);
    if (!hasThreeLikeRegisters(tables.forms[index], description.semantics.forms[index]) ||
        !llvm::all_equal(llvm::map_range(slots, [](const Slot &slot) { return slot.registerSet; })))
      continue;
    candidates.push_back(index);
    for (Order order = straight; std::ranges::next_permutation(order).found;)
      byResult.emplace(keyOf(index, order), std::pair(index, order));
  }
  for (const unsigned index : candidates) {
    const size_t first = tables.variants.size();
    std::vector<Datum> wanted;
    for (const auto &[other, order] :
         llvm::make_second_range(llvm::make_range(byResult.equal_range(keyOf(index, straight))))) {
      bool agrees = description.takesRegistersOf(tables.forms[other], tables.forms[index]);
      for (unsigned round = 0; agrees && round < roundsFor(description.semantics.forms[index]) / 3; ++round) {
        if (round == wanted.size())
          wanted.push_back(resultOf(description, index, straight, round + 1));
        agrees = resultOf(description, other, order, round + 1).refines(wanted[round]);
      }
      if (!agrees || !admitVariant(description, index, other, order))
        continue;
      Variant &variant = appendZeroed(tables.variants);
      variant.form = Target::formOp(other);
      llvm::copy(order, variant.sources);
    }
    tables.forms[index].variants = rangeFrom(first, tables.variants);
  }
}

} // namespace pleat::model
