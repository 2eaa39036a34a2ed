#include "finish/frame_code.h"

#include "ir/error.h"
#include "target/fusions.h"
#include "target/match.h"

#include <llvm/Support/MathExtras.h>

#include <utility>

namespace pleat {

const Transfer &preservingTransfer(const Target &target, const Function &function, Register reg) {
  const unsigned registerClass = target.info(reg).registerClass;
  const Transfer &widest = widestTransfer(target, registerClass, function.attributes.features);
  const uint32_t preserved = target.conventions[function.signature.convention].preservedBytes;
  return preserved == 0 || preserved >= widest.bytes
             ? widest
             : transferFor(target, registerClass, preserved, function.attributes.features);
}

void FrameCode::add(Value instruction) {
  if (const Value fused =
          std::exchange(mayFuse_, false) ? fuse(target_, function_, last_, instruction) : Value()) {
    function_[fused].block = function_[last_].block;
    function_[last_] = function_[fused];
    return;
  }
  editor_.add(last_ = instruction);
}

void FrameCode::addAssembly(InlineAssembly statement) {
  const AssemblyId id = function_.assemblies.append(std::move(statement));
  editor_.add(function_.create(Op::Assembly, Type(), {}, Node::pack(id.index)));
}

void FrameCode::unwind(UnwindKind kind, Register reg, int64_t offset) {
  editor_.add(function_.create(Op::Unwind, Type(), {},
                               Node::pack(static_cast<uint32_t>(reg), static_cast<int32_t>(offset)),
                               static_cast<uint16_t>(kind)));
}

void FrameCode::copy(Register to, Register from) {
  if (to != from)
    add(copyFormFor(target_, preservingTransfer(target_, function_, to), to, from), to, {Value::of(from)});
}

/// Whether the form can have this output, and these as its register inputs or as its address's base.
bool FrameCode::takes(Op form, Register to, std::initializer_list<Register> inputs) const {
  const Register *input = inputs.begin();
  for (const Slot &slot : target_.form(form).slots.of(target_.slots)) {
    if (slot.role < Slot::Role::Input
            ? !target_.takes(slot, to)
            : slot.role != Slot::Role::Other && input != inputs.end() &&
                  ((slot.role == Slot::Role::TiedInput && *input != to) || !target_.takes(slot, *input++)))
      return false;
  }
  return target_.form(form).outputCount == 1;
}

/// Finds `to = from OPERATION immediate`, if some selection rule does that in one instruction.
FrameCode::Arithmetic FrameCode::findImmediate(Op operation, Register to, Register from, int64_t immediate,
                                               bool keepsState) const {
  const Node constant{.op = Op::Constant, .type = pointer_, .immediate = immediate};
  for (const Rule &rule : target_.rulesFor(RuleKind::Selection, operation, pointer_)) {
    const Step *step = soleStepOf(target_, rule, {PatternNode::Kind::Any, PatternNode::Kind::Immediate});
    if (!step || rule.features != 0 || (keepsState && target_.form(step->op).writes != 0))
      continue;
    const auto pattern = rule.pattern.of(target_.patterns);
    if (const auto number = immediateFor(target_, target_.immediates[pattern[2].detail], constant);
        number && takes(step->op, to, {from}))
      return {step->op, *number, target_.stepArguments[step->arguments.first].index != pattern[1].capture};
  }
  return {};
}

FrameCode::Arithmetic FrameCode::findAddition(Register to, Register from, int64_t offset,
                                              bool keepsState) const {
  if (const Arithmetic sum = findImmediate(Op::Add, to, from, offset, keepsState))
    return sum;
  if (const Arithmetic difference = findImmediate(Op::Sub, to, from, -offset, keepsState))
    return difference;
  const Op loadAddress = target_.legalTypes[target_.typeIndex(pointer_)].loadAddress;
  if (loadAddress != noForm && holdsDisplacement(target_, loadAddress, offset) &&
      takes(loadAddress, to, {from}))
    return {loadAddress, offset};
  return {};
}

bool FrameCode::tryAdd(const Arithmetic &arithmetic, Register to, Register from) {
  if (!arithmetic)
    return false;
  if (target_.form(arithmetic.form).addressSlot != noIndex)
    add(arithmetic.form, to, {},
        {.base = Value::of(from), .displacement = static_cast<int32_t>(arithmetic.number)});
  else if (const Value number = function_.constant(i64, arithmetic.number); arithmetic.takesNumberFirst)
    add(arithmetic.form, to, {number, Value::of(from)});
  else
    add(arithmetic.form, to, {Value::of(from), number});
  return true;
}

bool FrameCode::adjustsStackAtOnce(int64_t bytes) const {
  const Register stackPointer = target_.machine().stackPointer;
  return findAddition(stackPointer, stackPointer, -bytes, false) &&
         findAddition(stackPointer, stackPointer, bytes, false);
}

/// The most of the offset that one instruction adds, or 0. It keeps the stack aligned, and never overshoots,
/// since a stack pointer that did would expose live data to signal handlers.
int64_t FrameCode::longestStep(Register to, Register from, int64_t offset, bool keepsState) const {
  int64_t longest = 0;
  const auto consider = [&](int64_t min, int64_t max, int64_t multipleOf) {
    const int64_t unit = std::max<int64_t>(multipleOf, target_.machine().stackAlignment);
    const int64_t step =
        std::clamp(offset, std::min<int64_t>(min, 0), std::max<int64_t>(max, 0)) / unit * unit;
    if (std::abs(step) > std::abs(longest) && findAddition(to, from, step, keepsState))
      longest = step;
  };
  for (const ImmediateKind &kind : target_.immediates) {
    consider(kind.min, kind.max, kind.multipleOf);
    consider(-kind.max, -std::max(kind.min, -INT64_MAX), kind.multipleOf);
  }
  for (const AddressMode &mode : target_.addressModes)
    consider(mode.min, mode.max, mode.multipleOf);
  return longest;
}

/// Puts the number in the scratch register, if one instruction makes it, or makes its high bits and one adds
/// the rest.
bool FrameCode::trySetScratch(int64_t number, bool keepsState) {
  const Register scratch = target_.machine().scratch;
  for (const bool mayAdd : {false, true})
    for (const Rule &rule : target_.rulesFor(RuleKind::Selection, Op::Constant, pointer_)) {
      const Step *step = soleStepOf(target_, rule, {});
      if (!step || rule.features != 0 || target_.form(step->op).writes != 0 || !takes(step->op, scratch, {}))
        continue;
      const ImmediateKind &kind = target_.immediates[target_.patterns[rule.pattern.first].detail];
      const int64_t unit = kind.multipleOf, below = llvm::divideFloorSigned(number, unit) * unit;
      for (const int64_t high : {below, below + unit}) {
        const Arithmetic rest =
            mayAdd ? findAddition(scratch, scratch, number - high, keepsState) : Arithmetic();
        if (!holdsNumber(target_.computedNumbers, kind, high) || (high != number && !rest))
          continue;
        add(step->op, scratch, {function_.constant(i64, high)});
        tryAdd(rest, scratch, scratch);
        return true;
      }
    }
  return false;
}

bool FrameCode::tryAddThroughScratch(Register to, Register from, int64_t offset, bool keepsState) {
  const Register scratch = target_.machine().scratch;
  if (scratch == Register::None || from == scratch)
    return false;
  for (const Op operation : {Op::Add, Op::Sub})
    for (const Rule &rule : target_.rulesFor(RuleKind::Selection, operation, pointer_)) {
      const Step *step = soleStepOf(target_, rule, {PatternNode::Kind::Any, PatternNode::Kind::Any});
      if (!step || rule.features != 0 || (keepsState && target_.form(step->op).writes != 0) ||
          target_.stepArguments[step->arguments.first].index !=
              target_.patterns[rule.pattern.first + 1].capture)
        continue;
      // With the scratch register as its output, a tied addition has a short form or is the only one.
      const bool isExchanged = operation == Op::Add && to == scratch && takes(step->op, to, {scratch, from});
      if ((isExchanged || takes(step->op, to, {from, scratch})) &&
          trySetScratch(operation == Op::Add ? offset : -offset, keepsState)) {
        add(step->op, to, {Value::of(isExchanged ? scratch : from), Value::of(isExchanged ? from : scratch)});
        return true;
      }
    }
  return false;
}

void FrameCode::addOffset(Register to, Register from, int64_t offset, std::optional<int64_t> depth) {
  if (offset == 0)
    return copy(to, from);
  const bool keepsState = to != from && target_.legalTypes[target_.typeIndex(pointer_)].loadAddress != noForm;
  while (!tryAdd(findAddition(to, from, offset, keepsState), to, from)) {
    const int64_t step = longestStep(to, from, offset, keepsState);
    const bool takesTwo = step != 0 && findAddition(to, to, offset - step, keepsState);
    if (!takesTwo && tryAddThroughScratch(to, from, offset, keepsState))
      return;
    if (step != 0)
      tryAdd(findAddition(to, from, step, keepsState), to, from);
    else if (to != from) // Without a form that leaves its source alone, the addition is done in place.
      copy(to, from);
    else
      throw CompileError("no instruction adds a constant to a pointer");
    if (depth)
      unwind(UnwindKind::FrameOffset, to, *depth -= step);
    offset -= step;
    from = to;
  }
}

void FrameCode::alignDown(Register reg, uint32_t alignment) {
  const auto apply = [&](Op operation, Register to, Register from, int64_t number) {
    return tryAdd(findImmediate(operation, to, from, number), to, from);
  };
  const int64_t mask = -static_cast<int64_t>(alignment), shift = std::countr_zero(alignment);
  if (apply(Op::And, reg, reg, mask))
    return;
  if (const Register scratch = target_.machine().scratch; scratch != Register::None) {
    if (findImmediate(Op::And, reg, scratch, mask)) { // It may write the stack pointer, but not read it.
      copy(scratch, reg);
      apply(Op::And, reg, scratch, mask);
      return;
    }
    if (apply(Op::LShr, scratch, reg, shift) && apply(Op::Shl, reg, scratch, shift))
      return;
  }
  throw CompileError("no instruction aligns the stack to " + std::to_string(alignment) + " bytes");
}

MachineAddress FrameCode::reach(Op &form, Register base, int64_t offset, bool hasIndex) {
  const auto holds = [&](Op each) {
    const AddressMode &mode = addressModeOf(target_, each);
    const Form &record = target_.form(each);
    return mode.holdsDisplacement(offset) && (hasIndex || !mode.needsIndex) &&
           target_.takes(target_.slots[record.slots.first + record.addressSlot + baseSlot], base);
  };
  const MachineAddress direct{.base = Value::of(base), .displacement = static_cast<int32_t>(offset)};
  if (holds(form))
    return direct;
  if (const Op other = hasIndex ? noForm : findOtherMode(target_, form, function_.attributes.features, holds);
      other != noForm) {
    form = other;
    return direct;
  }
  const Register scratch = target_.machine().scratch;
  if (scratch == Register::None)
    throw CompileError("the stack frame is too large for a target without a scratch register");
  // The displacement takes as much as it can if one addition does the rest, and otherwise the low bits.
  const AddressMode &mode = addressModeOf(target_, form);
  const int64_t unit = std::max<int64_t>(mode.multipleOf, 1), span = int64_t{mode.max} - mode.min + unit;
  int64_t displacement = std::clamp<int64_t>(offset, mode.min, mode.max) / unit * unit;
  if (!findAddition(scratch, base, offset - displacement, false))
    displacement = (offset - llvm::divideFloorSigned(offset - mode.min, span) * span) / unit * unit;
  addOffset(scratch, base, offset - displacement);
  return {.base = Value::of(scratch), .displacement = static_cast<int32_t>(displacement)};
}

} // namespace pleat
