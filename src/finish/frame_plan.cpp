#include "finish/frame_plan.h"

#include "ir/error.h"
#include "ir/function_debug_info.h"
#include "target/fusions.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr uint64_t maxFrameBytes = (uint64_t{1} << 31) - (1 << 20);
/// Up to this size, one adjustment of the stack pointer always makes room for the saved registers and the
/// objects together.
constexpr int64_t maxSingleAdjustment = 1024;

} // namespace

FramePlan::FramePlan(const Target &target, Function &function, const FrameCode &code)
    : target_(target), machine_(target.machine()), function_(function), code_(code) {
  const RegisterClass &general = target.registerClasses[target.info(machine_.stackPointer).registerClass];
  for (const ShortForm &entry :
       target.form(target.transfers[general.transfers.end() - 1].store).shortForms.of(target.shortForms))
    if (const Form &form = target.form(entry.form);
        target.takes(target.slots[form.slots.first + form.addressSlot + baseSlot], machine_.stackPointer))
      shortReach_ =
          std::max<int64_t>(shortReach_, addressModeOf(target, form).max + machine_.pointer.bytes());
}

int64_t FramePlan::framePointerDepth() const {
  if (!machine_.hasFrameRecord)
    return pushes ? -saved.front().offset : savedBytes;
  return machine_.frameRecordOffset - std::ranges::find(saved, machine_.framePointer, &Saved::reg)->offset;
}

void FramePlan::make() {
  shape.emplace(target_, function_);
  survey();
  if (machine_.windowBytes != 0) {
    useWindow();
  } else {
    chooseSavedRegisters();
    placeObjects();
  }
  if (function_.debugInfo)
    describeObjects(*function_.debugInfo);
}

/// Finds the callee-saved registers and the stack objects that the code uses, and the blocks that therefore
/// need the frame.
void FramePlan::survey() {
  const Convention &convention = target_.conventions[function_.signature.convention];
  RegisterSet preserved = convention.preserved | convention.alsoSaved;
  for (const Register reg : function_.resultRegisters)
    preserved.erase(reg);
  written_ = function_.attributes.savesAllRegisters ? preserved : RegisterSet();
  RegisterSet link;
  if (machine_.allocatesLinkRegister)
    link.insert(machine_.linkRegister);
  hasCalls_ = false;
  references_.assign(function_.stackObjects.size(), 0);
  refersToStack.assign(function_.blocks.size(), false);
  framed.clear();
  for (const BlockId block : function_.order) {
    RegisterSet named;
    bool calls = false;
    for (const Value instruction : function_.code(block)) {
      const Node &node = function_[instruction];
      if (const Convention *called = calledConvention(target_, node)) {
        calls = true;
        const RegisterSet kept = called->preserved;
        written_ = written_ | (preserved - kept);
        if (called->keepsFewerBytesThan(convention))
          for (const RegisterClass &holder : target_.registerClasses)
            if (holder.bits / 8 > called->preservedBytes)
              written_ = written_ | (preserved & holder.members);
        if (shape->hasBasePointer && !kept.contains(machine_.basePointer))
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
          refersToStack[block] = true;
        }
      }
    }
    // Code that reads the stack pointer may put the value back later, so it must always see the same frame.
    const bool namesStackPointer = named.contains(machine_.stackPointer);
    // A callee-saved register that is named at all has been written, since nothing reads the caller's value.
    named = named & (preserved | link);
    written_ = written_ | named;
    hasCalls_ |= calls;
    if (calls || namesStackPointer || refersToStack[block] || !named.empty())
      framed.push_back(block);
  }
}

void FramePlan::checkAssembly(const Node &node) const {
  for (const Slot &slot : slotsOf(target_, function_, node))
    if ((shape->hasFramePointer && slot.fixed == machine_.framePointer) ||
        (shape->hasBasePointer && slot.fixed == machine_.basePointer))
      throw CompileError("inline assembly claims " +
                         std::string(target_.text(target_.texts[target_.info(slot.fixed).names.first])) +
                         ", which this function needs to reach its stack frame");
}

/// For a target on which each call provides a frame of fixed size (Machine::windowBytes), so that there is no
/// prologue or epilogue.
void FramePlan::useWindow() {
  for (const StackObject &object : function_.stackObjects)
    if (object.kind == StackObject::Kind::Incoming || object.kind == StackObject::Kind::Outgoing)
      throw CompileError(
          "this target passes arguments only in registers: it has no room for more of them, for a "
          "structure by value, or for a va_list");
  saved.clear();
  pushes = true;
  pairs = false;
  entryBytes = savedBytes = 0;
  placeObjects();
  if (frameBytes > machine_.windowBytes)
    throw CompileError("its stack frame has " + std::to_string(frameBytes) +
                       " bytes, but this target allows " + std::to_string(machine_.windowBytes));
  allocatedBytes = 0;
}

void FramePlan::chooseSavedRegisters() {
  const bool pushesReturnAddress = machine_.linkRegister == Register::None;
  int64_t used = pushesReturnAddress ? machine_.pointer.bytes() : 0;
  entryBytes = used;
  for (const StackObject &object : function_.stackObjects)
    if (object.kind == StackObject::Kind::Incoming)
      used = std::max(used, -object.offset);
  pushes = machine_.push != noForm && machine_.pop != noForm && used == entryBytes;
  saved.clear();
  auto save = [&](Register reg) {
    const Transfer &transfer = preservingTransfer(target_, function_, reg);
    const uint32_t bytes = transfer.bytes;
    if (function_.attributes.realignsStack &&
        target_.form(transfer.store).alignment > machine_.pointer.bytes())
      throw CompileError("with stackrealign, it cannot save the vector registers that it must preserve");
    pushes &= target_.info(reg).registerClass == target_.info(machine_.stackPointer).registerClass;
    used = static_cast<int64_t>(llvm::alignTo(used + bytes, std::min(bytes, machine_.stackAlignment)));
    saved.push_back({reg, -used});
    written_.erase(reg);
  };
  written_.erase(machine_.stackPointer);
  const bool savesRecord = shape->hasFramePointer && machine_.hasFrameRecord && !pushesReturnAddress;
  if (savesRecord) {
    used = static_cast<int64_t>(llvm::alignTo(used, machine_.stackAlignment));
    pushes &= machine_.frameRecordOffset == 0;
    save(machine_.linkRegister);
  }
  if (shape->hasFramePointer)
    save(machine_.framePointer);
  if (shape->hasBasePointer)
    save(machine_.basePointer);
  if (!pushesReturnAddress && !savesRecord && (hasCalls_ || written_.contains(machine_.linkRegister)))
    save(machine_.linkRegister);
  for (const Register reg : RegisterSet(written_))
    save(reg);
  savedBytes = used;
  const Transfer &general = preservingTransfer(target_, function_, machine_.stackPointer);
  pairs = !pushes && !pushesReturnAddress && !saved.empty() &&
          pairFormOf(target_, general.store, function_.attributes.features) != noForm;
}

/// Gives the objects their offsets, from `bottom` up, and returns where they end.
uint64_t FramePlan::placeFrom(uint64_t bottom) {
  for (const StackObjectId id : objects_) {
    StackObject &object = function_.stackObjects[id];
    bottom = llvm::alignTo(bottom, object.alignment);
    object.offset = static_cast<int64_t>(bottom);
    if (object.size > maxFrameBytes || (bottom += object.size) > maxFrameBytes)
      throw CompileError("its stack frame is larger than the limit of 2047 MiB");
  }
  return bottom;
}

/// Gives the saved registers offsets from 0 up, and returns where they end.
uint64_t FramePlan::arrangePairs() {
  if (shape->hasFramePointer && machine_.hasFrameRecord)
    std::swap(saved[0], saved[1]);
  uint64_t end = 0;
  for (size_t index = 0; index < saved.size(); ++index) {
    const Transfer &transfer = preservingTransfer(target_, function_, saved[index].reg);
    end = llvm::alignTo(end, std::min(transfer.bytes, machine_.stackAlignment));
    saved[index].offset = static_cast<int64_t>(end);
    end += transfer.bytes;
    saved[index].startsPair = index + 1 < saved.size() && (index == 0 || !saved[index - 1].startsPair) &&
                              &transfer == &preservingTransfer(target_, function_, saved[index + 1].reg);
  }
  return end;
}

/// The objects go above the saved registers if the first save can make room for the whole frame. Not so if a
/// guard must lie between them and the return address, or if anything else needs the bottom of the frame.
void FramePlan::placeAroundPairs(uint64_t outgoingBytes) {
  const auto aligned = [&](uint64_t bytes) {
    return static_cast<int64_t>(llvm::alignTo(bytes, machine_.stackAlignment));
  };
  const Transfer &transfer = preservingTransfer(target_, function_, saved[0].reg);
  const FeatureSet features = function_.attributes.features;
  const int64_t above = aligned(-saved[0].offset - transfer.bytes);
  const uint64_t end = arrangePairs();
  const Op first = saved[0].startsPair ? pairFormOf(target_, transfer.store, features) : transfer.store;
  savedBytes = frameBytes = above + aligned(placeFrom(end));
  if (outgoingBytes != 0 || shape->variesInSize || isRealigned() || first == noForm ||
      frameBytes > writeBackReach(target_, first, features) ||
      (!objects_.empty() && function_.stackObjects[objects_.back()].kind == StackObject::Kind::Guard)) {
    savedBytes = above + aligned(end);
    frameBytes = savedBytes + aligned(placeFrom(outgoingBytes));
  }
  for (Saved &each : saved)
    each.offset -= savedBytes;
  allocatedBytes = frameBytes;
}

/// Whether the stack pointer may go down by this much before the registers are saved.
bool FramePlan::takesOneAdjustment(int64_t bytes) const {
  if (bytes <= maxSingleAdjustment)
    return true;
  // Where a call pushes the return address, longer displacements make longer instructions.
  return entryBytes == 0 && !function_.attributes.probesStack && code_.adjustsStackAtOnce(bytes) &&
         std::ranges::all_of(saved, [&](const Saved &each) {
           return holdsDisplacement(target_, preservingTransfer(target_, function_, each.reg).store,
                                    bytes + each.offset);
         });
}

/// Chooses how far the stack pointer goes down before the registers are saved. It takes the whole frame if it
/// can, or else enough that one more instruction does the rest.
void FramePlan::splitAdjustment() {
  const bool fixesFramePointer = shape->hasFramePointer && (!machine_.hasFrameRecord || entryBytes != 0);
  if (fixesFramePointer)
    return;
  if (takesOneAdjustment(frameBytes)) {
    savedBytes = frameBytes;
    return;
  }
  if (saved.empty() || code_.adjustsStackAtOnce(frameBytes - savedBytes))
    return;
  const auto half = static_cast<int64_t>(llvm::alignTo(frameBytes / 2, machine_.stackAlignment));
  for (const int64_t first :
       {static_cast<int64_t>(llvm::alignDown(std::max<int64_t>(shortReach_ - 1, 0), machine_.stackAlignment)),
        half})
    if (first > savedBytes && takesOneAdjustment(first) && code_.adjustsStackAtOnce(frameBytes - first)) {
      savedBytes = first;
      return;
    }
}

void FramePlan::placeObjects() {
  uint64_t size = 0;
  // Only where calls push the return address is the stack pointer ever out of alignment.
  const bool staysAligned = hasCalls_ || shape->variesInSize || machine_.linkRegister != Register::None;
  uint32_t alignment = staysAligned ? machine_.stackAlignment : 1;
  objects_.clear();
  for (size_t index = 0; index < function_.stackObjects.size(); ++index) {
    const StackObject &object = function_.stackObjects[StackObjectId(index)];
    if (object.kind == StackObject::Kind::Outgoing)
      size = std::max<uint64_t>(size, object.offset + object.size);
    else if (object.kind != StackObject::Kind::Incoming && references_[StackObjectId(index)] != 0)
      objects_.emplace_back(index);
  }
  // Objects with many references for their size go lowest. Those that the stack protector guards go on top.
  auto sparseness = [&](StackObjectId id) {
    const StackObject &object = function_.stackObjects[id];
    return std::tuple(std::max(object.kind, StackObject::Kind::Outgoing),
                      static_cast<float>(object.size) / static_cast<float>(references_[id]), id);
  };
  std::ranges::sort(objects_, {}, sparseness);
  for (const StackObjectId id : objects_)
    alignment = std::max(alignment, function_.stackObjects[id].alignment);
  if (pairs)
    return placeAroundPairs(size);
  const uint64_t outgoingBytes = size;
  const int64_t unpaddedBytes = savedBytes;
  size = placeFrom(outgoingBytes);
  if (!pushes && savedBytes > entryBytes) {
    alignment = std::max(alignment, machine_.stackAlignment);
    savedBytes = static_cast<int64_t>(llvm::alignTo(savedBytes, machine_.stackAlignment));
  }
  alignment = std::clamp(alignment, machine_.pointer.bytes(), machine_.stackAlignment);
  frameBytes = static_cast<int64_t>(llvm::alignTo(savedBytes + size, alignment));
  if (!pushes && !saved.empty() && !shape->hasFramePointer && shortReach_ != 0 && frameBytes > shortReach_) {
    // The saved registers keep their order and their alignment, and move down to just above the arguments.
    const int64_t top =
        -saved.front().offset - preservingTransfer(target_, function_, saved.front().reg).bytes;
    const auto depth = static_cast<int64_t>(llvm::alignTo(unpaddedBytes, machine_.stackAlignment));
    const auto start = static_cast<int64_t>(llvm::alignTo(outgoingBytes, machine_.stackAlignment));
    const auto whole = static_cast<int64_t>(llvm::alignTo(placeFrom(start + depth - top) + top, alignment));
    if (start + depth - top <= shortReach_ && takesOneAdjustment(whole)) {
      for (Saved &each : saved)
        each.offset += depth + start - whole;
      frameBytes = whole;
    } else {
      placeFrom(outgoingBytes);
    }
  }
  if (!pushes)
    splitAdjustment();
  const bool usesRedZone = !hasCalls_ && !shape->variesInSize && !isRealigned() &&
                           !function_.attributes.avoidsRedZone &&
                           frameBytes - savedBytes <= machine_.redZoneBytes;
  allocatedBytes = usesRedZone ? savedBytes : frameBytes;
}

std::pair<Register, int64_t> FramePlan::locate(const Node &address) const {
  const StackObject &object = function_.stackObjects[StackObjectId(address.index())];
  const int64_t offset = object.offset + address.offset();
  if (object.kind == StackObject::Kind::Incoming)
    return shape->hasFramePointer ? std::pair(machine_.framePointer, offset + framePointerDepth())
                                  : std::pair(machine_.stackPointer, offset + allocatedBytes);
  if (object.kind == StackObject::Kind::Outgoing || !shape->variesInSize)
    return {machine_.stackPointer, offset + allocatedBytes - frameBytes};
  if (shape->hasBasePointer)
    return {machine_.basePointer, offset};
  return {machine_.framePointer, offset + framePointerDepth() - frameBytes};
}

/// Tells the debug information where the stack objects lie.
void FramePlan::describeObjects(FunctionDebugInfo &debug) const {
  debug.frameRegister = !shape->variesInSize    ? machine_.stackPointer
                        : shape->hasBasePointer ? machine_.basePointer
                                                : machine_.framePointer;
  for (const StackObject &object : function_.stackObjects) {
    const StackObjectId id(debug.objects.size());
    FunctionDebugInfo::ObjectPlace &place = debug.objects.emplace_back();
    const bool isIncoming = object.kind == StackObject::Kind::Incoming;
    place.isPlaced = isIncoming || (references_[id] != 0 && object.kind != StackObject::Kind::Outgoing);
    place.offset = object.offset - (isIncoming ? 0 : frameBytes);
    if ((isRealigned() || machine_.windowBytes != 0) && !isIncoming)
      std::tie(place.base, place.offset) = locate({.immediate = Node::pack(id.index)});
  }
  for (const auto &[half, whole] : debug.upperHalves) {
    debug.objects[half] = debug.objects[whole];
    debug.objects[half].offset += static_cast<int64_t>(function_.stackObjects[half].size);
  }
}

} // namespace pleat
