// What the target can do cheaply in the function at hand, read from its tables.
#pragma once

#include "target/fusions.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {

class Abilities {
public:
  Abilities(const Target &target, const Function &function) : target_(target), function_(function) {
    for (const AddressMode &mode : target.addressModes)
      scales_ |= mode.scales;
  }

  Type pointer() const { return target_.machine().pointer; }
  bool allowsUnalignedAccess() const { return target_.allowsUnalignedAccess(function_.attributes.features); }
  bool isLegal(Type type) const {
    const uint8_t index = target_.typeIndex(type);
    return index != noIndex && isAvailable(target_.legalTypes[index].features);
  }
  /// The cost of the last, and so the most general, selection rule for the operation, if it has one.
  std::optional<unsigned> cost(Op op, Type type) const {
    std::optional<unsigned> result;
    for (const Rule &rule : target_.rulesFor(RuleKind::Selection, op, type))
      if (isAvailable(rule.features))
        result = rule.cost;
    return result;
  }
  /// Like `cost`, but for a vector it is that of the shortest register full of such lanes.
  std::optional<unsigned> costOfLanes(Op op, Type type) const {
    if (!type.isVector())
      return cost(op, type);
    for (unsigned lanes = 2; lanes <= mostLanes; lanes *= 2)
      if (isLegal(type.withLanes(lanes)))
        return cost(op, type.withLanes(lanes));
    return std::nullopt;
  }
  /// Whether a selection rule for the operation also covers these operations, which give its two operands.
  bool covers(Op op, Type type, Op left, Op right) const {
    const Type holder = holderOf(type);
    return !holder.isNone() &&
           std::ranges::any_of(target_.rulesFor(RuleKind::Selection, op, holder), [&](const Rule &rule) {
             return rule.operandOps[0] == left && rule.operandOps[1] == right && isAvailable(rule.features);
           });
  }
  /// Whether the target's description says how to do the operation.
  bool supports(Op op, Type type) const {
    for (const RuleKind kind : {RuleKind::Selection, RuleKind::Expansion})
      for (const Rule &rule : target_.rulesFor(kind, op, type))
        if (isAvailable(rule.features))
          return true;
    return false;
  }
  /// Like `supports`, but a vector may have any length, since the legalizer will widen or split it.
  bool supportsLanes(Op op, Type type) const {
    for (const LegalType &legal : target_.legalTypes)
      if (type.isVector() && legal.type.isVector() && legal.type.element() == type.element() &&
          isAvailable(legal.features) && supports(op, legal.type))
        return true;
    return supports(op, type);
  }
  /// Whether a comparison of this type can be made to depend on an earlier condition, with no branch.
  bool chainsComparisonsOf(Type type) const {
    return !target_.rulesFor(RuleKind::Condition, Op::And, type).empty();
  }
  /// Whether an address can scale its index by this much.
  bool isScale(int64_t factor) const {
    return factor > 0 && std::has_single_bit<uint64_t>(factor) && (scales_ & factor) != 0;
  }
  /// The same for a load of this type, whose address modes may have fewer scales.
  bool isScaleOf(Type loaded, int64_t factor) const {
    const auto rules = target_.rulesFor(RuleKind::Selection, Op::Load, loaded);
    const Op load = rules.empty() ? noForm : target_.steps[rules.back().steps.first].op;
    if (!isScale(factor) || isGeneric(load) || target_.form(load).addressSlot == noIndex)
      return false;
    uint32_t scales = addressModeOf(target_, load).scales;
    for (const uint32_t other : target_.form(load).otherModes.of(target_.numbers))
      scales |= addressModeOf(target_, target_.forms[other]).scales;
    return (scales & factor) != 0;
  }
  /// The forms that load and store a pointer.
  const Transfer &wordTransfer() const {
    return transferFor(target_, target_.registerClassOf(pointer()), pointer().bytes(),
                       function_.attributes.features);
  }
  /// Whether one instruction stores two words of zeros, so that a vector of zeros pays only for more.
  bool storesZeroPairs() const {
    return target_.machine().zero != Register::None &&
           pairFormOf(target_, wordTransfer().store, function_.attributes.features) != noForm;
  }
  /// An integer or a vector of this many bytes that one instruction loads or stores; void if there is none.
  Type accessType(unsigned bytes) const {
    if (bytes <= pointer().bytes())
      return Type::integer(bytes * 8);
    const Type vector = i32.withLanes(bytes / 4);
    return isLegal(vector) && supports(Op::Store, vector) ? vector : Type();
  }

private:
  static constexpr unsigned mostLanes = 128;

  /// The legal type in which the legalizer will carry a vector, or its first piece. Void if there is none.
  Type holderOf(Type type) const {
    if (!type.isVector())
      return type;
    Type holder;
    for (unsigned lanes = 2; lanes <= mostLanes && (holder.isNone() || holder.lanes() < type.lanes());
         lanes *= 2)
      if (isLegal(type.withLanes(lanes)))
        holder = type.withLanes(lanes);
    return holder;
  }
  bool isAvailable(FeatureSet features) const { return (features & ~function_.attributes.features) == 0; }

  const Target &target_;
  const Function &function_;
  uint32_t scales_ = 0;
};

} // namespace pleat
