// Reduces the final code to the few steps that move and overwrite values.
#include "debug/contents.h"

namespace pleat {

using EffectKind = FunctionDebugInfo::Effect::Kind;

/// noHome for a slot that is not followed.
DebugContents::Home DebugContents::homeFor(DebugHome home) {
  if (!home.slot)
    return static_cast<Home>(home.reg);
  Home &known = slotHomes_[home.slot];
  if (known == noHome && slots_.size() < maxSlots_ && info_->objects[home.slot].isPlaced) {
    known = firstSlot + slots_.size();
    slots_.push_back(home.slot);
  }
  return known;
}

/// Links each effect to the instruction that has it in the end.
void DebugContents::listEffects() {
  firstEffects_.assign(function_->nodes.size(), none);
  nextEffects_.resize(info_->effects.size());
  writerCounts_.assign(function_->stackObjects.size(), 0);
  llvm::SmallDenseMap<uint32_t, Value> pairs;
  for (const auto &[transfer, pair] : info_->pairedTransfers)
    pairs[transfer.index] = pair;
  for (uint32_t index = 0; index < info_->effects.size(); ++index) {
    const FunctionDebugInfo::Effect &effect = info_->effects[index];
    const bool transfers = effect.kind == EffectKind::Spills || effect.kind == EffectKind::Reloads;
    if (effect.home.slot && effect.kind != EffectKind::Reloads)
      ++writerCounts_[effect.home.slot];
    // A transfer that has given way to an equal one has lost its operands.
    if (transfers && (*function_)[effect.instruction].op == Op::Alias)
      continue;
    const Value instruction =
        function_->resolve(pairs.lookup_or(effect.instruction.index, effect.instruction));
    nextEffects_[index] = std::exchange(firstEffects_[instruction], index);
  }
}

void DebugContents::addEffect(const FunctionDebugInfo::Effect &effect, Value instruction) {
  const auto registerAt = [&](Value node, unsigned slot) {
    return static_cast<Home>(function_->operand(node, slot).asRegister());
  };
  if (effect.kind == EffectKind::Defines || effect.kind == EffectKind::DefinesOutput)
    return steps_.push_back(
        {.kind = Step::Kind::Define,
         .bytes = effect.bytes,
         .to = effect.kind == EffectKind::Defines ? homeFor(effect.home) : registerAt(instruction, 0),
         .subject = isShared_[instruction] ? 0 : effect.watched});
  const Home slot = homeFor(effect.home);
  const Home reg =
      registerAt(effect.instruction,
                 target_.form((*function_)[effect.instruction].op).addressSlot == 0 ? addressSlotCount : 0);
  steps_.push_back(effect.kind == EffectKind::Spills ? Step{Step::Kind::Copy, effect.bytes, slot, reg}
                                                     : Step{Step::Kind::Copy, effect.bytes, reg, slot});
}

void DebugContents::addSteps(Value instruction) {
  const Node &node = (*function_)[instruction];
  const auto operands = function_->operands(instruction);
  if (isCopy(node) && operands[0].isRegister() && operands[1].isRegister())
    return steps_.push_back({Step::Kind::Copy, static_cast<uint16_t>(node.type.bytes()),
                             static_cast<Home>(operands[0].asRegister()),
                             static_cast<Home>(operands[1].asRegister())});
  if (const Convention *called = calledConvention(target_, node))
    steps_.push_back(
        {.kind = Step::Kind::Call, .subject = static_cast<uint32_t>(called - target_.conventions.data())});
  else if (node.op == target_.machine().cleanRegisters)
    steps_.push_back({Step::Kind::Narrow, static_cast<uint16_t>(target_.machine().cleanBytes)});
  const std::span<const Slot> slots = slotsOf(target_, *function_, node);
  for (size_t index = 0; index < slots.size(); ++index)
    if (slots[index].role < Slot::Role::Input && operands[index].isRegister()) {
      const Register written = operands[index].asRegister();
      steps_.push_back(written == info_->frameRegister
                           ? Step{Step::Kind::LeaveFrame}
                           : Step{.kind = Step::Kind::Define, .to = static_cast<Home>(written)});
    }
  if (node.op == target_.machine().pop)
    steps_.push_back({Step::Kind::LeaveFrame});
  for (uint32_t effect = firstEffects_[instruction]; effect != none; effect = nextEffects_[effect])
    addEffect(info_->effects[effect], instruction);
}

void DebugContents::listSteps() {
  const bool follows = info_->watchedCount > 1;
  if (follows)
    listEffects();
  auto repetition = info_->repetitions.begin();
  for (const BlockId block : function_->order) {
    BlockFacts &facts = blocks_[block];
    const auto *repeated =
        repetition != info_->repetitions.end() && repetition->into == block ? &*repetition++ : nullptr;
    const bool lands = block.index < function_->landings.size() && function_->landings[block].pad;
    const auto startPart = [&](BlockId original, bool isCopy) {
      parts_.push_back({original, {static_cast<uint32_t>(positions_.size()), 0}, isCopy});
    };
    facts.steps.first = steps_.size();
    startPart(block, false);
    if (repeated && !repeated->last)
      startPart(repeated->original, true);
    for (const Value instruction : function_->code(block)) {
      if (const Node &node = (*function_)[instruction]; hasPosition(node)) {
        if (lands && !parts_.back().isCopy && isCall(target_, node))
          facts.landingStep = steps_.size();
        positions_.push_back({instruction, static_cast<uint32_t>(steps_.size())});
        ++parts_.back().positions.count;
        if (follows)
          addSteps(instruction);
      }
      if (parts_.back().isCopy)
        continue;
      facts.steps.count = steps_.size() - facts.steps.first;
      if (repeated && repeated->last == instruction)
        startPart(repeated->original, true);
    }
    positions_.push_back({{}, static_cast<uint32_t>(steps_.size())});
  }
}

} // namespace pleat
