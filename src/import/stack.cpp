// The part of FunctionImporter that handles the stack: its objects, protectors and probes.
#include "import/function_importer.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {
namespace {

constexpr float almostNever = 1.0F / 65536;

} // namespace

/// At the head of the entry block.
void FunctionImporter::planStack() {
  sharedSlots_.clear();
  if (options_.optimizes && !source_->hasOptNone())
    sharedSlots_.plan(*body_, types_);
  guardSlot_ = {};
  showsFrame_ = false;
  isProfiled_ = false;
  if (source_->hasFnAttribute(llvm::Attribute::Naked))
    return;
  if (protector_.make(*body_, types_)) {
    guardSlot_ = stackObject(pointer_.bytes(), llvm::Align(pointer_.bytes()), StackObject::Kind::Guard);
    builder_.store(readStackGuard(), guardSlot_, pointer_.bytes(), Node::Volatile);
  }
  joinSplitParameters();
  isProfiled_ = source_->hasFnAttribute("instrument-function-exit-inlined");
  callProfilingHook("instrument-function-entry-inlined");
}

Value FunctionImporter::stackObject(uint64_t size, llvm::Align alignment, StackObject::Kind kind) {
  if (!llvm::isUInt<32>(alignment.value()))
    refuse("a stack object aligned to " + llvm::Twine(alignment.value()));
  FunctionAttributes &attributes = function().attributes;
  // A loop of probes keeps no count for the unwinder, which must so go by the frame pointer.
  fixedStackBytes_ = llvm::SaturatingAdd(fixedStackBytes_, size, alignment.value());
  attributes.keepsFramePointer |= attributes.probesStack && fixedStackBytes_ > maxUnrolledProbeBytes;
  // Distinct objects have distinct addresses.
  const StackObject object{std::max<uint64_t>(size, 1), static_cast<uint32_t>(alignment.value()), kind};
  return function().addressOf(function().stackObjects.append(object), pointer_);
}

Value FunctionImporter::importAlloca(const Item &source) {
  const uint64_t stride = types_.strideOf(source.subject);
  if (source.isStaticAlloca(body_->entry)) {
    SharedSlots::Slot own{llvm::SaturatingMultiply(stride, source.operand(0).unsignedNumber()),
                          source.alignment()};
    SharedSlots::Slot *shared = sharedSlots_.find(source);
    SharedSlots::Slot &slot = shared ? *shared : own;
    if (!slot.address)
      slot.address = stackObject(slot.size, slot.alignment);
    if (guardSlot_) {
      StackObject::Kind &kind = function().stackObjects[StackObjectId(function()[slot.address].index())].kind;
      kind = std::max(kind, protector_.kindOf(source, types_));
    }
    return slot.address;
  }

  Value size = resize(valueOf(source.operand(0)), pointer_, Op::ZeroExtend);
  if (function().isConstant(size))
    size = function().constant(pointer_, static_cast<int64_t>(stride * function()[size].immediate));
  else if (stride != 1)
    size = builder_.binary(Op::Mul, size, static_cast<int64_t>(stride));
  if (!function().attributes.probeFunction.empty())
    callProbe(builder_.offsetAddress(size, static_cast<int64_t>(source.alignment().value())));
  else if (function().attributes.probesStack)
    return allocateWithProbes(size, source.alignment());
  return builder_.add(Op::StackAllocate, pointer_, {size}, 0, llvm::Log2(source.alignment()));
}

void FunctionImporter::callProbe(Value size) {
  const SymbolId probe = function().addLocalSymbol(
      {.kind = LocalSymbol::Kind::Library, .name = function().attributes.probeFunction});
  CallSite site{
      .assembly = function().assemblies.append(
          {.text = std::string(target_.text(target_.assemblySyntax().probeCall)),
           .operands = {{AssemblyOperand::Kind::Register}, {.symbol = probe}},
           .slots = {{Slot::Role::Input, target_.registerClassOf(pointer_), Register::None, noIndex}},
           .mayCall = true})};
  site.signature.parameters = addPassings({}, 1);
  Values results;
  addCall(site, std::array{function().undefined(pointer_), size}, {}, results);
}

/// A page at a time. One allocation lies just below the last, so together they make one object.
Value FunctionImporter::allocateWithProbes(Value size, llvm::Align alignment) {
  const int64_t slack =
      alignment > target_.machine().stackAlignment ? static_cast<int64_t>(alignment.value()) - 1 : 0;
  auto probe = [&] { builder_.load(i8, builder_.add(Op::StackSave, pointer_, {}), 1, Node::Volatile); };
  const BlockId head = function().addBlock(), body = function().addBlock(), exit = function().addBlock();
  function().setParameters(head, {&pointer_, 1});
  const Value rest = function().parametersOf(head).front(),
              page = function().constant(pointer_, stackProbeBytes);
  const Value total = builder_.offsetAddress(size, slack);
  builder_.jump(head, {&total, 1});

  builder_.open(head);
  probe();
  builder_.branch(builder_.compare(Op::UGt, rest, page), {body, {}, 0.5F}, {exit, {}, 0.5F});

  builder_.open(body);
  builder_.add(Op::StackAllocate, pointer_, {page});
  const Value next = builder_.binary(Op::Add, rest, -int64_t{stackProbeBytes});
  builder_.jump(head, {&next, 1});

  builder_.open(exit);
  const Value space = builder_.add(Op::StackAllocate, pointer_, {rest});
  probe();
  return slack == 0 ? space : builder_.binary(Op::And, builder_.binary(Op::Add, space, slack), ~slack);
}

Value FunctionImporter::readStackGuard() {
  const llvm::Triple &triple = globals_.triple();
  const std::string_view system = llvm::Triple::getOSTypeName(triple.getOS());
  const auto slot = std::ranges::find(target_.stackGuardSlots, system,
                                      [&](const StackGuardSlot &each) { return target_.text(each.system); });
  const int32_t offset =
      slot != target_.stackGuardSlots.end() ? slot->offset : target_.machine().stackGuardOffset;
  const LocalSymbol variable{.kind = LocalSymbol::Kind::Library,
                             .name = triple.isOSOpenBSD() ? "__guard_local" : "__stack_chk_guard"};
  const Value address = offset >= 0
                            ? builder_.offsetAddress(builder_.add(Op::ThreadPointer, pointer_, {}), offset)
                            : function().addressOf(function().addLocalSymbol(variable), pointer_);
  return builder_.load(pointer_, address, pointer_.bytes(), Node::Volatile);
}

void FunctionImporter::checkStackGuard() {
  const Value saved = builder_.load(pointer_, guardSlot_, pointer_.bytes(), Node::Volatile);
  const BlockId intact = function().addBlock(), smashed = function().addBlock();
  builder_.branch(builder_.compare(Op::Eq, saved, readStackGuard()), {intact, {}, 1 - almostNever, true},
                  {smashed, {}, almostNever, true});
  builder_.open(smashed);
  if (globals_.triple().isOSOpenBSD()) {
    const std::string name = source_->getName().str() + '\0';
    const SymbolId text = function().addPooledConstant(llvm::arrayRefFromStringRef(name), 1);
    callLibrary("__stack_smash_handler", Type(), std::array{function().addressOf(text, pointer_)});
  } else {
    callLibrary("__stack_chk_fail", Type(), {});
  }
  builder_.add(Op::Unreachable, Type(), {});
  builder_.open(intact);
}

/// A call that can leave only by unwinding is the last chance, since the unwinder trusts the frame.
void FunctionImporter::checkStackGuardBefore(const Item &call) {
  if (const CallAttributes attributes = attributesOfCall(call);
      attributes.neverReturns && !attributes.neverUnwinds)
    checkStackGuard();
}

} // namespace pleat
