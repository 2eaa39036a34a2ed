// Gives a function its stack frame: a prologue, epilogues, and offsets in place of stack objects.
//
//                                      push r5                   ; it is callee-saved
//                                      sp = add sp, -16
//   r5 = load [object0 + 4]            r5 = load [sp + 4]
//   call @f                   ==>      call @f
//                                      sp = add sp, 16
//                                      r5 = pop
//   ret                                ret
//
// frame_plan.h decides where everything lies, shrink_wrap.h chooses the prologue's block, and prologue.h
// writes the prologue and the epilogues.
#include "finish/passes.h"
#include "finish/prologue.h"
#include "finish/shrink_wrap.h"
#include "ir/error.h"
#include "target/effects.h"

#include <algorithm>
#include <utility>

namespace pleat {
namespace {

class FrameLayout final : public Pass {
public:
  explicit FrameLayout(PassContext &context)
      : Pass(context), machine_(target_.machine()), code_(target_, function_, editor_),
        plan_(target_, function_, code_), prologue_(target_, function_, plan_, code_),
        wrapper_(function_, flow_) {}

  void run() override {
    editor_.discard();
    plan_.make();
    function_.frameBytes = plan_.frameBytes - plan_.entryBytes;
    const BlockId entry = function_.order.front();
    const bool hasWindow = machine_.windowBytes != 0;
    // A frame pointer that only links the frames of calls is not needed on a path that makes none.
    const bool needsFramePointer =
        plan_.shape->hasFramePointer &&
        (!function_.attributes.chainsFrames || plan_.shape->variesInSize || plan_.isRealigned());
    chooseSigning();
    if (hasWindow || !options_.optimizes() || needsFramePointer || function_.attributes.callsReturnsTwice ||
        function_.attributes.savesAllRegisters || function_.attributes.signsInLeaves ||
        (!plan_.framed.empty() && plan_.framed.front() == entry)) {
      for (const BlockId block : function_.order)
        rewriteBlock(block, block == entry && !hasWindow);
    } else if (!plan_.framed.empty()) {
      shrinkWrap();
    }
  }

private:
  void chooseSigning() {
    const FunctionAttributes &attributes = function_.attributes;
    signing_ = nullptr;
    if (!attributes.signsReturn)
      return;
    if (attributes.signingKey >= target_.returnSignings.size())
      throw CompileError("the target cannot sign a return address with its key");
    if (attributes.signsInLeaves ||
        std::ranges::count(plan_.saved, machine_.linkRegister, &FramePlan::Saved::reg) != 0)
      signing_ = &target_.returnSignings[attributes.signingKey];
  }

  /// The stack pointer goes into the signature, so both instructions stand outside the frame.
  void toggleSigning(Op ReturnSigning::*form) {
    if (!signing_)
      return;
    code_.add(signing_->*form, Register::None, {});
    code_.unwind(UnwindKind::SigningToggled, machine_.linkRegister);
  }

  void addEpilogue(bool returnsNext) {
    prologue_.addEpilogue(returnsNext);
    toggleSigning(&ReturnSigning::authenticate);
  }

  void shrinkWrap() {
    flow_.update(function_);
    std::erase_if(plan_.framed,
                  [&](BlockId block) { return flow_.position(block) >= function_.order.size(); });
    if (function_.attributes.avoidsRedZone || plan_.isRealigned() ||
        plan_.frameBytes - plan_.entryBytes > machine_.redZoneBytes)
      frameUsersOfPointers();
    const BlockId prologueBlock = wrapper_.choosePrologueBlock(plan_.framed);
    if (!prologueBlock)
      return;
    const size_t blockCount = function_.order.size();
    for (size_t position = flow_.position(prologueBlock); position < blockCount; ++position)
      if (const BlockId block = function_.order[position]; flow_.dominates(prologueBlock, block))
        rewriteBlock(block, block == prologueBlock);
    wrapper_.addExits(prologueBlock, [&](BlockId exit) {
      editor_.open(exit);
      addEpilogue(false);
      editor_.commit();
    });
  }

  /// Once the address of a stack object is in a register, any later access may be to that object. Blocks with
  /// such accesses need the frame too, since a signal handler could overwrite the object without it.
  void frameUsersOfPointers() {
    const auto has = [&](BlockId block, auto test) {
      return std::ranges::any_of(function_.code(block), [&](Value node) { return (this->*test)(node); });
    };
    for (const BlockId block : plan_.framed)
      if (plan_.refersToStack[block] && has(block, &FrameLayout::takesStackAddress))
        pending_.push_back(block);
    if (pending_.empty())
      return;
    isReached_.assign(function_.blocks.size(), false);
    while (!pending_.empty()) {
      const BlockId block = pending_.back();
      pending_.pop_back();
      if (has(block, &FrameLayout::accessesMemory))
        plan_.framed.push_back(block);
      for (const EdgeId edge : function_.successors(block))
        if (const BlockId to = function_[edge].to; !std::exchange(isReached_[to], true))
          pending_.push_back(to);
    }
  }

  bool accessesMemory(Value instruction) const {
    return query_.effectsOf(instruction).any(Effects::AccessesMemory | Effects::Opaque);
  }

  bool takesStackAddress(Value instruction) const {
    if (query_.effectsOf(instruction).any(Effects::AccessesMemory))
      return false;
    return std::ranges::any_of(function_.operands(instruction), [&](Value operand) {
      return operand.isNode() && function_[operand].op == Op::StackAddress;
    });
  }

  void resolveAssemblyAddresses(Value instruction) {
    for (AssemblyOperand &operand :
         function_.assemblies[AssemblyId(function_[instruction].index())].operands) {
      if (operand.kind != AssemblyOperand::Kind::Address)
        continue;
      const auto address = function_.operands(instruction).subspan(operand.slot);
      if (address[anchorSlot] && function_[address[anchorSlot]].op == Op::StackAddress) {
        const auto [base, offset] = plan_.locate(function_[std::exchange(address[anchorSlot], {})]);
        address[baseSlot] = Value::of(base);
        operand.number += offset;
      }
    }
  }

  /// Turns the instruction's stack address, if it has one, into a register and an offset.
  void resolveAddress(Value instruction, size_t position) {
    Op op = function_[instruction].op;
    if (op == Op::MoveStackAddress) {
      const auto [base, offset] = plan_.locate(function_[function_.operand(instruction, 1)]);
      code_.addOffset(function_.operand(instruction, 0).asRegister(), base, offset);
      editor_.remove(position);
      return;
    }
    if (op == Op::Assembly)
      resolveAssemblyAddresses(instruction);
    if (const unsigned slot = isGeneric(op) ? noIndex : target_.form(op).addressSlot; slot != noIndex) {
      const Value anchor = function_.operand(instruction, slot + anchorSlot);
      if (anchor && function_[anchor].op == Op::StackAddress) {
        const auto [base, offset] = plan_.locate(function_[anchor]);
        const bool hasIndex = static_cast<bool>(function_.operand(instruction, slot + indexSlot));
        const MachineAddress address =
            code_.reach(op, base, offset + function_[instruction].offset(), hasIndex);
        function_[instruction].op = op;
        function_.operands(instruction)[slot + baseSlot] = address.base;
        function_.operands(instruction)[slot + anchorSlot] = {};
        setDisplacement(function_[instruction], address.displacement);
      }
    }
  }

  void rewriteBlock(BlockId block, bool hasPrologue) {
    const Node terminator = function_[function_.terminator(block)];
    const bool leaves = leavesFunction(terminator);
    if (!hasPrologue && !leaves && !plan_.refersToStack[block])
      return;
    const std::span<const Value> code = editor_.open(block);
    if (hasPrologue) {
      toggleSigning(&ReturnSigning::sign);
      prologue_.addPrologue();
    }
    for (size_t position = 0; position < code.size(); ++position) {
      editor_.seek(position);
      if (leaves && position + 1 == code.size())
        addEpilogue(terminator.op == machine_.ret);
      resolveAddress(code[position], position);
    }
    editor_.commit();
  }

  const Machine &machine_;
  const EffectsQuery query_{target_, module_, function_};
  BlockEditor editor_{function_};
  FrameCode code_;
  FramePlan plan_;
  Prologue prologue_;
  ShrinkWrapper wrapper_;
  const ReturnSigning *signing_ = nullptr;
  std::vector<BlockId> pending_;
  IdVector<BlockId, uint8_t> isReached_;
};

} // namespace

std::unique_ptr<Pass> createFrameLayout(PassContext &context) {
  return std::make_unique<FrameLayout>(context);
}

} // namespace pleat
