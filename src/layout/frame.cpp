// From the canonical frame address (the stack pointer before the call) down, a frame holds:
//
//   the return address, if the call pushed it, or registers saved next to the variadic arguments
//   the saved registers, the frame pointer first
//   padding
//   the stack protector's guard, and the buffers that might overrun it
//   stack objects and spill slots, the busiest last, where offsets are short
//   the arguments of calls                                                   <- the stack pointer
#include "ir/debug_info.h"
#include "ir/error.h"
#include "layout/frame_code.h"
#include "layout/passes.h"
#include "layout/shrink_wrap.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <ranges>

namespace pleat {
namespace {

constexpr uint64_t maxFrameBytes = (uint64_t{1} << 31) - (1 << 20);
/// Up to this size, one adjustment of the stack pointer serves the saved registers and the rest.
constexpr int64_t maxSingleAdjustment = 1024;

class FrameLayout final : public Pass {
public:
  explicit FrameLayout(PassContext &context)
      : Pass(context), machine_(target_.machine()), code_(target_, function_), wrapper_(function_, flow_) {}

  void run() override {
    const FrameShape shape(target_, function_);
    shape_ = &shape;
    survey();
    if (machine_.windowBytes != 0)
      return useWindow();
    chooseSavedRegisters();
    placeObjects();
    if (function_.debugInfo)
      placeVariables();
    const BlockId entry = function_.order.front();
    if (!options_.optimizes() || shape.hasFramePointer || function_.attributes.callsReturnsTwice ||
        function_.attributes.savesAllRegisters || (!framed_.empty() && framed_.front() == entry)) {
      for (const BlockId block : function_.order)
        rewriteBlock(block, block == entry);
    } else if (!framed_.empty()) {
      shrinkWrap();
    }
  }

private:
  struct Saved {
    Register reg;
    int64_t offset; ///< From the canonical frame address.
  };

  void shrinkWrap() {
    flow_.update(function_);
    std::erase_if(framed_, [&](BlockId block) { return flow_.position(block) >= function_.order.size(); });
    const BlockId prologueBlock = wrapper_.choosePrologueBlock(framed_);
    if (!prologueBlock)
      return;
    const size_t blockCount = function_.order.size();
    for (size_t position = flow_.position(prologueBlock); position < blockCount; ++position)
      if (const BlockId block = function_.order[position]; flow_.dominates(prologueBlock, block))
        rewriteBlock(block, block == prologueBlock);
    wrapper_.addExits(prologueBlock, [&] { addEpilogue(false); });
  }

  /// Finds what the code uses, and which blocks need the frame for it.
  void survey() {
    const Convention &convention = target_.conventions[function_.signature.convention];
    RegisterSet preserved = convention.preserved | convention.alsoSaved;
    for (const Register reg : function_.resultRegisters)
      preserved.erase(reg);
    written_ = function_.attributes.savesAllRegisters ? preserved : RegisterSet();
    hasCalls_ = false;
    references_.assign(function_.stackObjects.size(), 0);
    refersToStack_.assign(function_.blocks.size(), false);
    framed_.clear();
    for (const BlockId block : function_.order) {
      RegisterSet named;
      bool calls = false;
      for (const Value instruction : function_.code(block)) {
        const Node &node = function_[instruction];
        if (!isGeneric(node.op) && target_.form(node.op).is(Form::Calls)) {
          calls = true;
          const RegisterSet kept = calledConvention(target_, node)->preserved;
          written_ = written_ | (preserved - kept);
          if (shape_->hasBasePointer && !kept.contains(machine_.basePointer))
            throw CompileError("a call overwrites the register that its over-aligned, dynamic frame needs");
        }
        if (node.op == Op::Assembly) {
          checkAssembly(node);
          calls |= function_.assemblies[AssemblyId(node.index())].mayCall;
        }
        for (const Value operand : function_.operands(instruction)) {
          if (operand.isRegister()) {
            named.insert(operand.asRegister());
          } else if (operand.isNode() && function_[operand].op == Op::StackAddress) {
            ++references_[StackObjectId(function_[operand].index())];
            refersToStack_[block] = true;
          }
        }
      }
      // Nothing reads a preserved register that the function has not written.
      named = named & preserved;
      written_ = written_ | named;
      hasCalls_ |= calls;
      if (calls || refersToStack_[block] || !named.empty())
        framed_.push_back(block);
    }
  }

  void checkAssembly(const Node &node) const {
    for (const Slot &slot : slotsOf(target_, function_, node))
      if ((shape_->hasFramePointer && slot.fixed == machine_.framePointer) ||
          (shape_->hasBasePointer && slot.fixed == machine_.basePointer))
        throw CompileError("inline assembly claims " +
                           std::string(target_.text(target_.texts[target_.info(slot.fixed).names.first])) +
                           ", which this function needs to reach its stack frame");
  }

  /// The machine makes the frame, so there is no prologue or epilogue.
  void useWindow() {
    for (const StackObject &object : function_.stackObjects)
      if (object.kind == StackObject::Kind::Incoming || object.kind == StackObject::Kind::Outgoing)
        throw CompileError(
            "this target passes arguments only in registers: it has no room for more of them, for a "
            "structure by value, or for a va_list");
    saved_.clear();
    pushes_ = true;
    entryBytes_ = savedBytes_ = 0;
    placeObjects();
    if (frameBytes_ > machine_.windowBytes)
      throw CompileError("its stack frame has " + std::to_string(frameBytes_) +
                         " bytes, but this target allows " + std::to_string(machine_.windowBytes));
    allocatedBytes_ = 0;
    if (function_.debugInfo)
      placeVariables();
    for (const BlockId block : function_.order)
      rewriteBlock(block, false);
  }

  void chooseSavedRegisters() {
    const bool pushesReturnAddress = machine_.linkRegister == Register::None;
    int64_t used = pushesReturnAddress ? machine_.pointer.bytes() : 0;
    entryBytes_ = used;
    for (const StackObject &object : function_.stackObjects)
      if (object.kind == StackObject::Kind::Incoming)
        used = std::max(used, -object.offset);
    pushes_ = machine_.push != noForm && machine_.pop != noForm && used == entryBytes_;
    saved_.clear();
    auto save = [&](Register reg) {
      const uint32_t bytes = code_.wholeRegister(reg).bytes;
      pushes_ &= target_.info(reg).registerClass == target_.info(machine_.stackPointer).registerClass;
      used = static_cast<int64_t>(llvm::alignTo(used + bytes, std::min(bytes, machine_.stackAlignment)));
      saved_.push_back({reg, -used});
      written_.erase(reg);
    };
    written_.erase(machine_.stackPointer);
    if (shape_->hasFramePointer)
      save(machine_.framePointer);
    if (shape_->hasBasePointer)
      save(machine_.basePointer);
    if (hasCalls_ && !pushesReturnAddress)
      save(machine_.linkRegister);
    for (const Register reg : RegisterSet(written_))
      save(reg);
    savedBytes_ = used;
  }

  void placeObjects() {
    uint64_t size = 0;
    uint32_t alignment = hasCalls_ || shape_->variesInSize ? machine_.stackAlignment : 1;
    objects_.clear();
    for (size_t index = 0; index < function_.stackObjects.size(); ++index) {
      const StackObject &object = function_.stackObjects[StackObjectId(index)];
      if (object.kind == StackObject::Kind::Outgoing)
        size = std::max<uint64_t>(size, object.offset + object.size);
      else if (object.kind != StackObject::Kind::Incoming && references_[StackObjectId(index)] != 0)
        objects_.emplace_back(index);
    }
    auto sparseness = [&](StackObjectId id) {
      const StackObject &object = function_.stackObjects[id];
      return std::tuple(std::max(object.kind, StackObject::Kind::Outgoing),
                        static_cast<float>(object.size) / static_cast<float>(references_[id]), id);
    };
    std::ranges::sort(objects_, {}, sparseness);
    for (const StackObjectId id : objects_) {
      StackObject &object = function_.stackObjects[id];
      alignment = std::max(alignment, object.alignment);
      size = llvm::alignTo(size, object.alignment);
      object.offset = static_cast<int64_t>(size);
      if (object.size > maxFrameBytes || (size += object.size) > maxFrameBytes)
        throw CompileError("its stack frame is larger than the limit of 2047 MiB");
    }
    if (!pushes_ && savedBytes_ > entryBytes_) {
      alignment = std::max(alignment, machine_.stackAlignment);
      savedBytes_ = static_cast<int64_t>(llvm::alignTo(savedBytes_, machine_.stackAlignment));
    }
    alignment = std::clamp(alignment, machine_.pointer.bytes(), machine_.stackAlignment);
    frameBytes_ = static_cast<int64_t>(llvm::alignTo(savedBytes_ + size, alignment));
    if (!pushes_ && !shape_->hasFramePointer && frameBytes_ <= maxSingleAdjustment)
      savedBytes_ = frameBytes_;
    const bool usesRedZone = !hasCalls_ && !shape_->variesInSize && !isRealigned() &&
                             !function_.attributes.avoidsRedZone &&
                             frameBytes_ - savedBytes_ <= machine_.redZoneBytes;
    allocatedBytes_ = usesRedZone ? savedBytes_ : frameBytes_;
  }

  bool isRealigned() const { return shape_->alignment > machine_.stackAlignment; }
  /// How far below the canonical frame address the frame pointer points.
  int64_t framePointerDepth() const { return pushes_ ? -saved_.front().offset : savedBytes_; }

  std::pair<Register, int64_t> locate(const Node &address) const {
    const StackObject &object = function_.stackObjects[StackObjectId(address.index())];
    const int64_t offset = object.offset + address.offset();
    if (object.kind == StackObject::Kind::Incoming)
      return shape_->hasFramePointer ? std::pair(machine_.framePointer, offset + framePointerDepth())
                                     : std::pair(machine_.stackPointer, offset + allocatedBytes_);
    if (object.kind == StackObject::Kind::Outgoing || !shape_->variesInSize)
      return {machine_.stackPointer, offset + allocatedBytes_ - frameBytes_};
    if (shape_->hasBasePointer)
      return {machine_.basePointer, offset};
    return {machine_.framePointer, offset + framePointerDepth() - frameBytes_};
  }

  void placeVariables() {
    for (FunctionDebugInfo::Variable &variable : function_.debugInfo->variables) {
      const Node address =
          variable.parameter
              ? function_[function_.resolve(variable.parameter)]
              : Node{.op = Op::StackAddress,
                     .immediate = Node::pack(variable.object.index, static_cast<int32_t>(variable.offset))};
      if (address.op != Op::StackAddress)
        continue;
      const StackObject &object = function_.stackObjects[StackObjectId(address.index())];
      const bool isIncoming = object.kind == StackObject::Kind::Incoming;
      variable.isPlaced = isIncoming || references_[StackObjectId(address.index())] != 0;
      variable.offset = object.offset + address.offset() - (isIncoming ? 0 : frameBytes_);
      if (isRealigned() && !isIncoming)
        std::tie(variable.base, variable.offset) = locate(address);
    }
  }

  /// A register that a push or pop may use in place of an adjustment by its size, which is longer.
  Register idleRegister() const {
    const Convention &convention = target_.conventions[function_.signature.convention];
    RegisterSet busy = convention.preserved | convention.alsoSaved;
    for (const PassingRule &rule : convention.resultRules.of(target_.passingRules))
      for (const Register reg : rule.registers.of(target_.registerLists))
        busy.insert(reg);
    for (const Register reg :
         target_.registerClasses[target_.registerClassOf(machine_.pointer)].allocationOrder.of(
             target_.registerLists))
      if (!busy.contains(reg))
        return reg;
    return Register::None;
  }
  bool adjustsByOneRegister() const {
    return pushes_ && allocatedBytes_ - savedBytes_ == machine_.pointer.bytes() &&
           idleRegister() != Register::None;
  }

  void addPrologue() {
    const Register stackPointer = machine_.stackPointer;
    bool tracksStackPointer = true;
    auto moved = [&](int64_t depth) {
      if (tracksStackPointer)
        code_.unwind(UnwindKind::FrameOffset, stackPointer, depth);
    };
    auto setFramePointer = [&] {
      code_.copy(machine_.framePointer, stackPointer);
      code_.unwind(UnwindKind::FrameAddress, machine_.framePointer, framePointerDepth());
      tracksStackPointer = false;
    };
    if (!pushes_ && savedBytes_ != entryBytes_) {
      code_.addOffset(stackPointer, stackPointer, entryBytes_ - savedBytes_);
      moved(savedBytes_);
    }
    for (const Saved &saved : saved_) {
      if (pushes_) {
        code_.add(machine_.push, Register::None, {Value::of(saved.reg)});
        moved(-saved.offset);
      } else {
        const Op store = code_.wholeRegister(saved.reg).store;
        code_.add(store, Register::None, {Value::of(saved.reg)},
                  code_.reach(store, stackPointer, savedBytes_ + saved.offset));
      }
      code_.unwind(UnwindKind::Saved, saved.reg, saved.offset);
      if (shape_->hasFramePointer && saved.reg == machine_.framePointer)
        setFramePointer();
    }
    int64_t depth = savedBytes_;
    auto probe = [&] {
      code_.add(code_.wholeRegister(stackPointer).store, Register::None, {Value::of(stackPointer)},
                {.base = Value::of(stackPointer)});
    };
    while (function_.attributes.probesStack && allocatedBytes_ - depth >= stackProbeBytes) {
      code_.addOffset(stackPointer, stackPointer, -int64_t{stackProbeBytes});
      moved(depth += stackProbeBytes);
      probe();
    }
    if (allocatedBytes_ != depth) {
      if (adjustsByOneRegister())
        code_.add(machine_.push, Register::None, {Value::of(idleRegister())});
      else
        code_.addOffset(stackPointer, stackPointer, depth - allocatedBytes_);
      moved(allocatedBytes_);
    }
    if (isRealigned()) {
      if (function_.attributes.probesStack && allocatedBytes_ != depth)
        probe();
      code_.alignDown(stackPointer, shape_->alignment);
    }
    if (shape_->hasBasePointer)
      code_.copy(machine_.basePointer, stackPointer);
  }

  void addEpilogue(bool returnsNext) {
    const Register stackPointer = machine_.stackPointer;
    if (shape_->variesInSize || isRealigned())
      code_.addOffset(stackPointer, machine_.framePointer, framePointerDepth() - savedBytes_);
    else if (returnsNext && adjustsByOneRegister())
      code_.add(machine_.pop, idleRegister(), {});
    else
      code_.addOffset(stackPointer, stackPointer, allocatedBytes_ - savedBytes_);
    if (!shape_->hasFramePointer && allocatedBytes_ != savedBytes_)
      code_.unwind(UnwindKind::FrameOffset, stackPointer, savedBytes_);
    for (const Saved &saved : saved_ | std::views::reverse) {
      int64_t depth = savedBytes_;
      if (pushes_) {
        code_.add(machine_.pop, saved.reg, {});
        depth = -saved.offset - machine_.pointer.bytes();
      } else {
        const Op load = code_.wholeRegister(saved.reg).load;
        code_.add(load, saved.reg, {}, code_.reach(load, stackPointer, savedBytes_ + saved.offset));
      }
      if (shape_->hasFramePointer && saved.reg == machine_.framePointer)
        code_.unwind(UnwindKind::FrameAddress, stackPointer, depth);
      else if (!shape_->hasFramePointer && pushes_)
        code_.unwind(UnwindKind::FrameOffset, stackPointer, depth);
      // In the red zone the saved copy stays good until the return.
      if (!returnsNext || machine_.redZoneBytes < savedBytes_)
        code_.unwind(UnwindKind::Restored, saved.reg);
    }
    if (!pushes_ && savedBytes_ != entryBytes_) {
      code_.addOffset(stackPointer, stackPointer, savedBytes_ - entryBytes_);
      code_.unwind(UnwindKind::FrameOffset, stackPointer, entryBytes_);
    }
  }

  void resolveAssemblyAddresses(Value instruction) {
    for (AssemblyOperand &operand :
         function_.assemblies[AssemblyId(function_[instruction].index())].operands) {
      if (operand.kind != AssemblyOperand::Kind::Address)
        continue;
      const auto address = function_.operands(instruction).subspan(operand.slot);
      if (address[anchorSlot] && function_[address[anchorSlot]].op == Op::StackAddress) {
        const auto [base, offset] = locate(function_[std::exchange(address[anchorSlot], {})]);
        address[baseSlot] = Value::of(base);
        operand.number += offset;
      }
    }
  }

  void resolveAddress(Value instruction) {
    const Op op = function_[instruction].op;
    if (op == Op::MoveStackAddress) {
      const auto [base, offset] = locate(function_[function_.operand(instruction, 1)]);
      code_.addOffset(function_.operand(instruction, 0).asRegister(), base, offset);
      return;
    }
    if (op == Op::Assembly)
      resolveAssemblyAddresses(instruction);
    if (const unsigned slot = isGeneric(op) ? noIndex : target_.form(op).addressSlot; slot != noIndex) {
      const Value anchor = function_.operand(instruction, slot + anchorSlot);
      if (anchor && function_[anchor].op == Op::StackAddress) {
        const auto [base, offset] = locate(function_[anchor]);
        const MachineAddress address = code_.reach(op, base, offset + function_[instruction].offset());
        function_.operands(instruction)[slot + baseSlot] = address.base;
        function_.operands(instruction)[slot + anchorSlot] = {};
        function_[instruction].immediate = Node::pack(function_[instruction].index(), address.displacement);
      }
    }
    code_.append(instruction);
  }

  void rewriteBlock(BlockId block, bool hasPrologue) {
    const Node terminator = function_[function_.terminator(block)];
    const bool leaves = !isGeneric(terminator.op) && (terminator.flags & MachineFlags::leavesFunction) != 0;
    if (!hasPrologue && !leaves && !refersToStack_[block])
      return;
    const Range code = function_[block].code;
    const auto first = static_cast<uint32_t>(function_.schedule.size());
    if (hasPrologue)
      addPrologue();
    for (uint32_t position = code.first; position < code.end(); ++position) {
      if (leaves && position + 1 == code.end())
        addEpilogue(terminator.op == machine_.ret);
      resolveAddress(function_.schedule[position]);
    }
    function_[block].code = {first, static_cast<uint32_t>(function_.schedule.size() - first)};
  }

  const Machine &machine_;
  FrameCode code_;
  ShrinkWrapper wrapper_;
  const FrameShape *shape_ = nullptr;
  RegisterSet written_; ///< Of those that must be preserved.
  bool hasCalls_ = false;
  IdVector<StackObjectId, uint32_t> references_;
  IdVector<BlockId, uint8_t> refersToStack_;
  std::vector<BlockId> framed_;
  std::vector<StackObjectId> objects_;
  std::vector<Saved> saved_;
  bool pushes_ = false;
  /// Depths below the canonical frame address: of the stack pointer on entry, of the stack pointer once the
  /// registers are saved, of the whole frame, and of the stack pointer after the prologue.
  int64_t entryBytes_ = 0, savedBytes_ = 0, frameBytes_ = 0, allocatedBytes_ = 0;
};

} // namespace

std::unique_ptr<Pass> createFrameLayout(PassContext &context) {
  return std::make_unique<FrameLayout>(context);
}

} // namespace pleat
