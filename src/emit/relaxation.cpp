#include "emit/relaxation.h"

#include "ir/error.h"

#include <algorithm>
#include <cstring>

namespace pleat {
namespace {

/// Real code settles in fewer sweeps. After these a branch must reach with a margin that doubles each time,
/// so that a chain in which each branch pushes the next out of reach cannot take quadratic time.
constexpr unsigned exactSweeps = 8;

const Form &oppositeForm(const Target &target, const Form &form) {
  return form.conditionSlot != noIndex ? form : target.form(form.inverse);
}

int32_t saturated(int64_t number) { return std::clamp<int64_t>(number, INT32_MIN, INT32_MAX); }

} // namespace

Detour::Detour(const Target &target, const Function &function, const Gap &gap)
    : skip(target, function, function[gap.branch],
           oppositeForm(target, target.form(function[gap.branch].op))),
      jump(target, function, function[gap.branch], target.form(gap.form)) {
  skipSlots_.assign(skip.slots, skip.slots + skip.form.slots.count);
  if (const unsigned slot = skip.form.conditionSlot; slot != noIndex)
    skipSlots_[slot] = Value::literal(skip.conditionAt(slot).inverse);
  skip.slots = skipSlots_.data();
  jumpSlots_.resize(jump.form.slots.count);
  jumpSlots_[jump.form.labelSlot] = Value::literal(gap.to.index);
  jump.slots = jumpSlots_.data();
}

void Relaxation::start(const Function &function) {
  function_ = &function;
  gaps_.clear();
  blocks_.assign(function.blocks.size(), {nowhere, 0});
}

void Relaxation::addBranch(Value branch, uint32_t offset) {
  const Op form = (*function_)[branch].op;
  const BlockId to(function_->operand(branch, target_.form(form).labelSlot).asLiteral());
  measure(
      gaps_.emplace_back(Gap{.offset = offset, .branch = branch, .to = to, .form = form, .isShort = true}));
}

void Relaxation::measure(Gap &gap) const {
  const Shortened branch({target_, *function_, (*function_)[gap.branch], target_.form(gap.form)},
                         gap.isShort);
  const Form &form = branch->form;
  gap.isShort = form.isShort;
  uint8_t bytes[2 * Hooks::encodingRoom]; // A detour may start with a branch and a nop.
  SymbolFields fields;
  unsigned skipSize = 0;
  if (gap.isDetour) {
    const Detour detour(target_, *function_, gap);
    skipSize = writeSkip(detour, 0, bytes);
    gap.size = skipSize + encoder_.encode(detour.jump, bytes, fields);
  } else {
    gap.size = encoder_.encode(*branch, bytes, fields);
  }
  assert(fields.count == 1);
  gap.skipSize = skipSize;
  gap.relocation = form.labelRelocation;
  const ImmediateKind &reach = reachOf(target_, form);
  const int64_t origin = skipSize + fields.fields[0].origin;
  gap.min = saturated(saturated(reach.min) + origin);
  gap.max = saturated(saturated(reach.max) + origin);
}

/// Moves on to the next longer form, or to a Detour. Returns false if there is neither.
bool Relaxation::grow(Gap &gap) const {
  const Form &form = target_.form(gap.form);
  const Op jump = target_.machine().jump;
  if (gap.isShort) {
    gap.isShort = false;
  } else if (form.longer != noForm) {
    gap.form = form.longer;
  } else if (form.is(Form::Branches) && (form.conditionSlot != noIndex || form.inverse != noForm) &&
             reachOf(target_, longestForm(target_, target_.form(jump))).max > reachOf(target_, form).max) {
    gap.form = jump;
    gap.isDetour = true;
  } else {
    return false;
  }
  measure(gap);
  return true;
}

void Relaxation::addUpSizes() {
  uint32_t sum = 0;
  for (Gap &gap : gaps_) {
    const auto padding = static_cast<int32_t>(-(gap.offset + sum) & ((1U << gap.alignmentLog2) - 1));
    sum += gap.size + (padding <= gap.max ? padding : 0);
    gap.end = sum;
  }
}

bool Relaxation::growThoseOutOfReach(int64_t margin) {
  bool hasGrown = false, isStuck = false;
  uint32_t before = 0;
  for (Gap &gap : gaps_) {
    const int64_t start = gap.offset + std::exchange(before, gap.end);
    if (!gap.branch)
      continue;
    const int64_t distance = offsetOf(gap.to) - start;
    if (distance - margin >= gap.min && distance + margin <= gap.max)
      continue;
    if (grow(gap))
      hasGrown = true;
    else if (distance < gap.min || distance > gap.max)
      isStuck = true;
  }
  if (isStuck && !hasGrown)
    throw CompileError("the function is too long for the target's branches");
  return hasGrown;
}

void Relaxation::relax() {
  int64_t margin = 0;
  for (unsigned sweep = 1;; ++sweep) {
    addUpSizes();
    if (!growThoseOutOfReach(margin))
      return;
    if (sweep >= exactSweeps)
      margin = 2 * margin + 1;
  }
}

/// The distance counts from the instruction's start.
unsigned Relaxation::write(const Instruction &branch, int64_t distance, uint8_t *bytes) const {
  SymbolFields fields;
  const unsigned size = encoder_.encode(branch, bytes, fields);
  encoder_.setDistance(branch, fields.fields[0], distance - fields.fields[0].origin, bytes);
  return size;
}

unsigned Relaxation::writeSkip(const Detour &detour, int64_t distance, uint8_t *bytes) const {
  const unsigned size = write(*Shortened(detour.skip), distance, bytes);
  return size + (detour.needsNop() ? encoder_.encodeNop(bytes + size) : 0);
}

void Relaxation::writeBranch(const Gap &gap, int64_t distance, uint8_t *bytes) const {
  if (!gap.isDetour) {
    write(*Shortened({target_, *function_, (*function_)[gap.branch], target_.form(gap.form)}, gap.isShort),
          distance, bytes);
    return;
  }
  const Detour detour(target_, *function_, gap);
  const unsigned skipSize = writeSkip(detour, gap.size, bytes);
  write(detour.jump, distance - skipSize, bytes + skipSize);
}

std::vector<uint8_t> Relaxation::join(std::span<const uint8_t> fixed) const {
  const uint32_t size = offsetOf(positionAt(fixed.size()));
  std::vector<uint8_t> code(size + Hooks::encodingRoom);
  uint32_t copied = 0, before = 0;
  for (const Gap &gap : gaps_) {
    std::memcpy(&code[copied + before], fixed.data() + copied, gap.offset - copied);
    const uint32_t start = gap.offset + before;
    if (gap.branch)
      writeBranch(gap, int64_t{offsetOf(gap.to)} - start, &code[start]);
    else if (gap.fill)
      std::memset(&code[start], *gap.fill, gap.end - before);
    else
      encoder_.fillWithNops({&code[start], gap.end - before});
    copied = gap.offset;
    before = gap.end;
  }
  std::memcpy(&code[copied + before], fixed.data() + copied, fixed.size() - copied);
  code.resize(size);
  return code;
}

} // namespace pleat
