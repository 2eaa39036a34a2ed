#include "lower/protector.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat {
namespace {

/// It has names of its own for the value and for the handler.
bool isOpenBsd(const Module &module) { return module.system == "openbsd"; }

} // namespace

Value readStackGuard(Lowering &code) {
  const std::string_view system = code.module.system;
  const auto slot = std::ranges::find(code.target.stackGuardSlots, system, [&](const StackGuardSlot &each) {
    return code.target.text(each.system);
  });
  const int32_t offset =
      slot != code.target.stackGuardSlots.end() ? slot->offset : code.target.machine().stackGuardOffset;
  const LocalSymbol variable{.kind = LocalSymbol::Kind::Library,
                             .name = isOpenBsd(code.module) ? "__guard_local" : "__stack_chk_guard"};
  const Value address =
      offset >= 0 ? code.offsetAddress(code.add(Op::ThreadPointer, code.pointer, {}), offset)
                  : code.function().addressOf(code.function().addLocalSymbol(variable), code.pointer);
  return code.load(code.pointer, address, code.pointer.bytes(), Node::Volatile);
}

/// An object's address counts as taken if it is used for anything but an access that lies within the object.
void Protector::findTakenAddresses() {
  const Function &function = code_.function();
  const auto note = [&](Value value, std::optional<uint32_t> accessBytes) {
    const Node &node = function[value];
    if (node.op != Op::StackAddress)
      return;
    const StackObjectId object(node.index());
    isAddressTaken_[object] |= !accessBytes || node.offset() < 0 ||
                               node.offset() + uint64_t{*accessBytes} > function.stackObjects[object].size;
  };
  for (const BlockId block : function.order) {
    for (const Value node : function.code(block)) {
      const Op op = function[node].op;
      const bool accesses = isOneOf(op, {Op::Load, Op::Store, Op::LifetimeStart, Op::LifetimeEnd});
      const uint32_t bytes = function.typeOf(op == Op::Store ? function.operand(node, 0) : node).bytes();
      for (const Value &operand : function.operands(node))
        note(operand,
             accesses && &operand == &function.operands(node).back() ? std::optional(bytes) : std::nullopt);
    }
    for (const EdgeId edge : function.successors(block))
      for (const Value argument : function.arguments(edge))
        note(argument, std::nullopt);
  }
}

void Protector::plan() {
  constexpr uint64_t defaultLargeBytes = 8;
  const SourceAttributes &attributes = code_.attributes();
  Function &function = code_.function();
  const bool isRequired = attributes.has("sspreq"), isStrong = isRequired || attributes.has("sspstrong");
  isNeeded_ = false;
  if ((!isStrong && !attributes.has("ssp")) || attributes.has("naked"))
    return;
  const uint64_t largeBytes = attributes.numberOf("stack-protector-buffer-size", defaultLargeBytes);
  const auto &objects = code_.facts().objects;
  isAddressTaken_.assign(objects.size(), false);
  if (isStrong && !objects.empty())
    findTakenAddresses();
  isNeeded_ = isRequired || function.mayContain(Op::StackAllocate) ||
              llvm::is_contained(isAddressTaken_, true) ||
              std::ranges::any_of(objects, [&](const ObjectArrays &arrays) {
                return arrays.isCounted ||
                       (arrays.hasArray && (isStrong || arrays.largestCharacterBytes >= largeBytes));
              });
  for (size_t index = 0; isNeeded_ && index < objects.size(); ++index) {
    using enum StackObject::Kind;
    const StackObjectId id(index);
    StackObject &object = function.stackObjects[id];
    if (const ObjectArrays &arrays = objects[id]; arrays.isCounted || arrays.hasArray)
      object.kind =
          (arrays.isCounted ? object.size : arrays.largestBytes) >= largeBytes ? LargeBuffer : SmallBuffer;
    else if (isAddressTaken_[id])
      object.kind = AddressTaken;
  }
}

void Protector::setUp() {
  if (!isNeeded_)
    return;
  const uint32_t bytes = code_.pointer.bytes();
  slot_ = code_.stackObject(bytes, bytes, StackObject::Kind::Guard);
  code_.store(readStackGuard(code_), slot_, bytes, Node::Volatile);
  code_.forbidsTailCalls = true;
}

void Protector::check() {
  constexpr float almostNever = 1.0F / 65536;
  if (!isNeeded_)
    return;
  const Value saved = code_.load(code_.pointer, slot_, code_.pointer.bytes(), Node::Volatile);
  const BlockId intact = code_.function().addBlock(), smashed = code_.function().addBlock();
  code_.branch(code_.compare(Op::Eq, saved, readStackGuard(code_)), {intact, {}, 1 - almostNever, true},
               {smashed, {}, almostNever, true});
  code_.open(smashed);
  if (isOpenBsd(code_.module)) {
    const std::string name = code_.functionName() + '\0';
    const SymbolId text = code_.function().addPooledConstant(llvm::arrayRefFromStringRef(name), 1);
    code_.callLibrary("__stack_smash_handler", Type(),
                      std::array{code_.function().addressOf(text, code_.pointer)});
  } else {
    code_.callLibrary("__stack_chk_fail", Type(), {});
  }
  code_.add(Op::Unreachable, Type(), {});
  code_.open(intact);
}

} // namespace pleat
