#include "lower/frames.h"

#include "lower/assembly.h"
#include "lower/described_intrinsics.h"
#include "lower/protector.h"

#include <llvm/ADT/Sequence.h>

namespace pleat {
namespace {

/// Frame records chain the frames. Without them the outer ones are unknown, for which the answer is 0.
Value frameAddress(Lowering &code, unsigned level) {
  const Machine &machine = code.target.machine();
  if (level > 0 && !machine.hasFrameRecord)
    return code.function().constant(code.pointer, 0);
  constexpr unsigned maxLevel = 0xffff;
  if (level > maxLevel)
    refuse("a frame more than " + llvm::Twine(maxLevel) + " levels up");
  code.function().attributes.keepsFramePointer = code.forbidsTailCalls = true;
  Value frame = code.add(Op::ReadRegister, code.pointer, {}, static_cast<int64_t>(machine.framePointer));
  for (; level > 0; --level)
    frame =
        code.load(code.pointer, code.offsetAddress(frame, machine.frameRecordOffset), code.pointer.bytes());
  return frame;
}

Value returnAddressSlot(Lowering &code) {
  const uint32_t bytes = code.target.machine().linkRegister == Register::None ? code.pointer.bytes() : 0;
  return code.function().addressOf(
      code.function().stackObjects.append(
          {bytes, code.pointer.bytes(), StackObject::Kind::Incoming, -int64_t{bytes}}),
      code.pointer);
}

Value storedReturnAddress(Lowering &code, unsigned level) {
  const Machine &machine = code.target.machine();
  if (level == 0 && machine.linkRegister != Register::None)
    return code.add(Op::ReadRegister, code.pointer, {}, static_cast<int64_t>(machine.linkRegister));
  if (!machine.hasFrameRecord)
    return code.function().constant(code.pointer, 0);
  const Value slot = level == 0
                         ? returnAddressSlot(code)
                         : code.offsetAddress(frameAddress(code, level),
                                              machine.frameRecordOffset + int64_t{code.pointer.bytes()});
  return code.load(code.pointer, slot, code.pointer.bytes());
}

/// Any caller may have signed its return address, so the signature is removed even in code that signs none.
Value returnAddress(Lowering &code, unsigned level) {
  const Value stored = storedReturnAddress(code, level);
  const auto ways = intrinsicsNamed(code.target, "llvm.ptrauth.strip");
  return ways.empty() ? stored
                      : applyIntrinsic(code, ways.front(), {stored, code.function().constant(i32, 0)});
}

unsigned levelOf(const Lowering &code, const IntrinsicCall &call) {
  const Node &level = code.function()[call.arguments[0]];
  if (level.op != Op::Constant)
    call.refuse();
  return level.unsignedImmediate();
}

IntrinsicResults lowerFrameAddress(Lowering &code, const IntrinsicCall &call) {
  return Values{frameAddress(code, levelOf(code, call))};
}

IntrinsicResults lowerReturnAddress(Lowering &code, const IntrinsicCall &call) {
  return Values{returnAddress(code, levelOf(code, call))};
}

IntrinsicResults lowerReturnAddressSlot(Lowering &code, const IntrinsicCall &) {
  const Machine &machine = code.target.machine();
  if (machine.linkRegister == Register::None)
    return Values{returnAddressSlot(code)};
  if (!machine.hasFrameRecord)
    return std::nullopt;
  return Values{
      code.offsetAddress(frameAddress(code, 0), machine.frameRecordOffset + int64_t{code.pointer.bytes()})};
}

IntrinsicResults lowerEntryStackPointer(Lowering &code, const IntrinsicCall &) {
  return Values{returnAddressSlot(code)};
}

/// DWARF's canonical frame address is the stack pointer as it was before the call.
IntrinsicResults lowerCanonicalFrameAddress(Lowering &code, const IntrinsicCall &call) {
  const bool pushes = code.target.machine().linkRegister == Register::None;
  const Value address = code.offsetAddress(returnAddressSlot(code), pushes ? code.pointer.bytes() : 0);
  return Values{code.canonical(Op::Add, code.pointer, address,
                               code.resize(call.arguments[0], code.pointer, Op::SignExtend))};
}

/// An empty allocation lies where the last one does, above any outgoing arguments.
IntrinsicResults lowerDynamicAreaOffset(Lowering &code, const IntrinsicCall &call) {
  const Value area = code.add(Op::StackAllocate, code.pointer, {code.function().constant(code.pointer, 0)});
  return Values{code.resize(code.binary(Op::Sub, area, code.add(Op::StackSave, code.pointer, {})),
                            call.resultTypes[0], Op::ZeroExtend)};
}

IntrinsicResults lowerUnwindInit(Lowering &code, const IntrinsicCall &) {
  code.function().attributes.savesAllRegisters = true;
  return Values();
}

IntrinsicResults lowerStackGuard(Lowering &code, const IntrinsicCall &) {
  return Values{readStackGuard(code)};
}

bool hasName(const Target &target, Register reg, llvm::StringRef name) {
  return llvm::any_of(target.info(reg).names.of(target.texts), [&](Text text) {
    return llvm::StringRef(target.text(text)).ltrim("%$") == name.ltrim("%$");
  });
}

/// A name that is none of the description's registers may be that of a system register.
IntrinsicResults accessOtherRegister(Lowering &code, const IntrinsicCall &call, llvm::StringRef name) {
  const bool isOrdinary = llvm::any_of(llvm::seq(code.target.registers.size()), [&](size_t index) {
    return hasName(code.target, static_cast<Register>(index), name);
  });
  if (IntrinsicResults results = isOrdinary ? std::nullopt : applyAssemblyIntrinsic(code, call))
    return results;
  refuse("the global register variable '" + name + "'");
}

IntrinsicResults lowerRegisterWrite(Lowering &code, const IntrinsicCall &call) {
  const Target &target = code.target;
  const llvm::StringRef name = call.source.own->valueOf("register");
  for (const Register reg : target.registerClasses[target.registerClassOf(code.pointer)].members)
    if (hasName(target, reg, name) && reg != target.machine().stackPointer && reg != target.machine().zero &&
        belongsToSystem(target, code.function().attributes.features, reg) &&
        code.typeOf(call.arguments[0]) == code.pointer) {
      putInRegister(code, call, name);
      return Values();
    }
  return accessOtherRegister(code, call, name);
}

IntrinsicResults lowerRegisterRead(Lowering &code, const IntrinsicCall &call) {
  const Target &target = code.target;
  const llvm::StringRef name = call.source.own->valueOf("register");
  const auto isNamed = [&](Register reg) { return hasName(target, reg, name); };
  const bool isStackPointer = isNamed(target.machine().stackPointer);
  for (const Register reg : target.registerClasses[target.registerClassOf(code.pointer)].members)
    if (!isStackPointer && isNamed(reg) && belongsToSystem(target, code.function().attributes.features, reg))
      return Values{code.resize(code.add(Op::ReadRegister, code.pointer, {}, static_cast<int64_t>(reg)),
                                call.resultTypes[0], Op::ZeroExtend)};
  if (!isStackPointer && !isNamed(target.machine().framePointer))
    return accessOtherRegister(code, call, name);
  return Values{
      code.resize(isStackPointer ? code.add(Op::StackSave, code.pointer, {}) : frameAddress(code, 0),
                  call.resultTypes[0], Op::ZeroExtend)};
}

/// Writes the code that loads a nested function's static chain, and jumps to the function.
IntrinsicResults lowerTrampoline(Lowering &code, const IntrinsicCall &call) {
  const Machine &machine = code.target.machine();
  if (machine.trampoline.empty())
    return std::nullopt;
  const Value space = call.arguments[0];
  int64_t offset = 0;
  for (const uint32_t byte : machine.trampoline.of(code.target.numbers))
    code.store(code.function().constant(i8, byte), code.offsetAddress(space, offset++), 1);
  code.store(call.arguments[1], code.offsetAddress(space, machine.trampolineFunctionOffset), 1);
  code.store(call.arguments[2], code.offsetAddress(space, machine.trampolineChainOffset), 1);
  if (machine.flushesTrampolines)
    code.callLibrary("__clear_cache", Type(), std::array{space, code.offsetAddress(space, offset)});
  return Values();
}

constexpr IntrinsicFamily frameFamilies[] = {
    {"llvm.frameaddress", 1, 1, lowerFrameAddress},
    {"llvm.returnaddress", 1, 1, lowerReturnAddress},
    {"llvm.addressofreturnaddress", 0, 1, lowerReturnAddressSlot},
    {"llvm.eh.dwarf.cfa", 1, 1, lowerCanonicalFrameAddress},
    {"llvm.get.dynamic.area.offset", 0, 1, lowerDynamicAreaOffset},
    {"llvm.eh.unwind.init", 0, 0, lowerUnwindInit},
    {"llvm.stackguard", 0, 1, lowerStackGuard},
    {"llvm.read_register", 0, 1, lowerRegisterRead},
    {"llvm.read_volatile_register", 0, 1, lowerRegisterRead},
    {"llvm.write_register", 1, 0, lowerRegisterWrite},
    {"llvm.sponentry", 0, 1, lowerEntryStackPointer},
    {"llvm.init.trampoline", 3, 0, lowerTrampoline},
};

} // namespace

std::span<const IntrinsicFamily> frameIntrinsics() { return frameFamilies; }

void callProfilingHook(Lowering &code, std::string_view name) {
  if (name == "__cyg_profile_func_enter" || name == "__cyg_profile_func_exit")
    code.callLibrary(
        name, Type(),
        Values{code.function().addressOf(code.function().symbol, code.pointer), returnAddress(code, 0)});
  else if (name == "mcount" || name == "__cyg_profile_func_enter_bare")
    code.callLibrary(name, Type(), {});
  else if (!name.empty())
    refuse("the profiling hook " + llvm::Twine(name));
}

} // namespace pleat
