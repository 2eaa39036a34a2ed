// The part of FunctionImporter that looks at frames and return addresses, for intrinsics and profiling hooks.
#include "import/function_importer.h"

namespace pleat {

/// Frames are chained, each with its caller's frame pointer just below its return address, only where calls
/// push that address. Elsewhere the outer ones are unknown, for which the answer is 0.
Value FunctionImporter::frameAddress(unsigned level) {
  const Machine &machine = target_.machine();
  if (level > 0 && machine.linkRegister != Register::None)
    return function().constant(pointer_, 0);
  constexpr unsigned maxLevel = 0xffff;
  if (level > maxLevel)
    refuse("a frame more than " + llvm::Twine(maxLevel) + " levels up");
  function().attributes.keepsFramePointer = showsFrame_ = true;
  Value frame = builder_.add(Op::ReadRegister, pointer_, {}, static_cast<int64_t>(machine.framePointer));
  for (; level > 0; --level)
    frame = builder_.load(pointer_, frame, pointer_.bytes());
  return frame;
}

Value FunctionImporter::returnAddressSlot() {
  const uint32_t bytes = target_.machine().linkRegister == Register::None ? pointer_.bytes() : 0;
  return function().addressOf(
      function().stackObjects.append({bytes, pointer_.bytes(), StackObject::Kind::Incoming, -int64_t{bytes}}),
      pointer_);
}

Value FunctionImporter::returnAddress(unsigned level) {
  if (const Register link = target_.machine().linkRegister; link != Register::None)
    return level == 0 ? builder_.add(Op::ReadRegister, pointer_, {}, static_cast<int64_t>(link))
                      : function().constant(pointer_, 0);
  const Value slot =
      level == 0 ? returnAddressSlot() : builder_.offsetAddress(frameAddress(level), pointer_.bytes());
  return builder_.load(pointer_, slot, pointer_.bytes());
}

void FunctionImporter::callProfilingHook(const char *attribute) {
  const llvm::StringRef name = source_->getFnAttribute(attribute).getValueAsString();
  if (name == "__cyg_profile_func_enter" || name == "__cyg_profile_func_exit")
    callLibrary(name, Type(), Values{function().addressOf(function().symbol, pointer_), returnAddress(0)});
  else if (name == "mcount" || name == "__cyg_profile_func_enter_bare")
    callLibrary(name, Type(), {});
  else if (!name.empty())
    refuse("the profiling hook " + name);
}

bool FunctionImporter::importFrameIntrinsic(const Item &call, llvm::Intrinsic::ID id) {
  namespace Intrinsic = llvm::Intrinsic;
  const Machine &machine = target_.machine();
  auto level = [&] { return call.operand(0).unsignedNumber(); };
  Value result;
  switch (id) {
  case Intrinsic::frameaddress: result = frameAddress(level()); break;
  case Intrinsic::returnaddress: result = returnAddress(level()); break;
  case Intrinsic::stackaddress: result = builder_.add(Op::StackSave, pointer_, {}); break;
  case Intrinsic::get_dynamic_area_offset: {
    // An empty allocation lies where the last one does, above any outgoing arguments.
    const Value area = builder_.add(Op::StackAllocate, pointer_, {function().constant(pointer_, 0)});
    result = resize(builder_.binary(Op::Sub, area, builder_.add(Op::StackSave, pointer_, {})),
                    types_.convert(call.type), Op::ZeroExtend);
    break;
  }
  case Intrinsic::eh_unwind_init: function().attributes.savesAllRegisters = true; break;
  case Intrinsic::stackguard: result = readStackGuard(); break;
  case Intrinsic::addressofreturnaddress:
    if (machine.linkRegister != Register::None)
      return false;
    result = returnAddressSlot();
    break;
  case Intrinsic::eh_dwarf_cfa:
    result = binary(Op::Add, pointer_,
                    builder_.offsetAddress(returnAddressSlot(),
                                           machine.linkRegister == Register::None ? pointer_.bytes() : 0),
                    resize(valueOf(call.operand(0)), pointer_, Op::SignExtend));
    break;
  case Intrinsic::read_register:
  case Intrinsic::read_volatile_register: {
    const auto *list = llvm::cast<llvm::MDNode>(call.operand(0).as<llvm::MetadataAsValue>()->getMetadata());
    const llvm::StringRef name = llvm::cast<llvm::MDString>(list->getOperand(0))->getString();
    auto isNamed = [&](Register reg) {
      return llvm::any_of(target_.info(reg).names.of(target_.texts), [&](Text text) {
        return llvm::StringRef(target_.text(text)).ltrim("%$") == name.ltrim("%$");
      });
    };
    if (!isNamed(machine.stackPointer) && !isNamed(machine.framePointer))
      refuse("the global register variable '" + name + "'");
    result =
        resize(isNamed(machine.stackPointer) ? builder_.add(Op::StackSave, pointer_, {}) : frameAddress(0),
               types_.convert(call.type), Op::ZeroExtend);
    break;
  }
  case Intrinsic::adjust_trampoline: result = valueOf(call.operand(0)); break;
  case Intrinsic::init_trampoline: {
    if (machine.trampoline.empty())
      return false;
    const Value space = valueOf(call.operand(0));
    int64_t offset = 0;
    for (const uint32_t byte : machine.trampoline.of(target_.numbers))
      builder_.store(function().constant(i8, byte), builder_.offsetAddress(space, offset++), 1);
    builder_.store(valueOf(call.operand(1)), builder_.offsetAddress(space, machine.trampolineFunctionOffset),
                   1);
    builder_.store(valueOf(call.operand(2)), builder_.offsetAddress(space, machine.trampolineChainOffset), 1);
    break;
  }
  case Intrinsic::clear_cache:
    callLibrary("__clear_cache", Type(), Values{valueOf(call.operand(0)), valueOf(call.operand(1))});
    break;
  default: return false;
  }
  call.word = result.index;
  return true;
}

} // namespace pleat
