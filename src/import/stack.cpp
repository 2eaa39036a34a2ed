// The part of FunctionImporter that handles the stack: its objects, protectors and probes.
#include "import/function_importer.h"

namespace pleat {
namespace {

using llvm::Attribute;

/// The prologue probes with straight code. Past this size, objects are allocated by a loop.
constexpr uint64_t maxProbedFixedBytes = 8 * stackProbeBytes;
constexpr uint64_t defaultBufferBytes = 8;
constexpr float almostNever = 1.0F / 65536;

/// Whether it holds an array of bytes of at least this size, or with 0 any array.
bool holdsBuffer(const llvm::Type *outermost, uint64_t minBytes) {
  llvm::SmallVector<const llvm::Type *, 8> pending{outermost};
  llvm::SmallPtrSet<const llvm::Type *, 8> seen;
  while (!pending.empty()) {
    const llvm::Type *type = pending.pop_back_val();
    if (!seen.insert(type).second)
      continue;
    if (type->isArrayTy() && (minBytes == 0 || (type->getArrayElementType()->isIntegerTy(8) &&
                                                type->getArrayNumElements() >= minBytes)))
      return true;
    llvm::append_range(pending, type->subtypes());
  }
  return false;
}

bool isArrayAllocation(const Term &object) { return !object.operand(0).isNumber(1); }

bool isMemberAddress(const Term &term) {
  return term.opcode == llvm::Instruction::GetElementPtr && term.has(Term::InBounds) &&
         llvm::all_of(term.operands.drop_front(), [](const Term *index) { return index->isNumber(); });
}

/// Whether it is an object's address, or a member's. A long way there counts as one.
bool pointsToStack(const Term *pointer) {
  constexpr unsigned maxSteps = 16;
  for (unsigned step = 0; isMemberAddress(*pointer); ++step) {
    if (step == maxSteps)
      return true;
    pointer = &pointer->operand(0);
  }
  return pointer->opcode == llvm::Instruction::Alloca;
}

bool takesStackAddress(const Term &user) {
  if (user.opcode == llvm::Instruction::Store)
    return pointsToStack(&user.operand(0));
  return user.opcode != llvm::Instruction::Load && !isMemberAddress(user) && !isLifetimeMarker(user) &&
         llvm::any_of(user.operands, pointsToStack);
}

/// By the language reference's rules for sspreq, sspstrong and ssp.
bool needsProtector(const Body &body) {
  const llvm::Function &function = *body.function;
  if (!function.hasStackProtectorFnAttr() || function.hasFnAttribute(Attribute::StackProtectReq))
    return function.hasStackProtectorFnAttr();
  const bool isStrong = function.hasFnAttribute(Attribute::StackProtectStrong);
  const uint64_t minBytes =
      isStrong ? 0
               : function.getFnAttributeAsParsedInteger("stack-protector-buffer-size", defaultBufferBytes);
  return llvm::any_of(body.code, [&](const Term *term) {
    return term->opcode == llvm::Instruction::Alloca
               ? isArrayAllocation(*term) || holdsBuffer(term->subject, minBytes)
               : isStrong && takesStackAddress(*term);
  });
}

} // namespace

/// At the head of the entry block.
void FunctionImporter::planStack() {
  fixedStackBytes_ = 0;
  sharedSlots_.clear();
  if (options_.sharesStackSlots && !source_->hasOptNone())
    sharedSlots_.plan(*body_, types_);
  guardSlot_ = {};
  showsFrame_ = false;
  isProfiled_ = false;
  if (source_->hasFnAttribute(Attribute::Naked))
    return;
  if (needsProtector(*body_)) {
    guardSlot_ = stackObject(pointer_.bytes(), llvm::Align(pointer_.bytes()), StackObject::Kind::Guard);
    builder_.store(readStackGuard(), guardSlot_, pointer_.bytes(), Node::Volatile);
  }
  isProfiled_ = source_->hasFnAttribute("instrument-function-exit-inlined");
  callProfilingHook("instrument-function-entry-inlined");
}

Value FunctionImporter::stackObject(uint64_t size, llvm::Align alignment, StackObject::Kind kind) {
  if (!llvm::isUInt<32>(alignment.value()))
    refuse("a stack object aligned to " + llvm::Twine(alignment.value()));
  // Distinct objects have distinct addresses.
  const StackObject object{std::max<uint64_t>(size, 1), static_cast<uint32_t>(alignment.value()), kind};
  return function().addressOf(function().stackObjects.append(object), pointer_);
}

Value FunctionImporter::importAlloca(const Term &source) {
  const uint64_t stride = types_.strideOf(source.subject);
  const bool probes = function().attributes.probesStack;
  if (source.isStaticAlloca(body_->entry)) {
    SharedSlots::Slot own{llvm::SaturatingMultiply(stride, source.operand(0).unsignedNumber()),
                          source.alignment(),
                          isArrayAllocation(source) || (guardSlot_ && holdsBuffer(source.subject, 0))};
    SharedSlots::Slot *shared = sharedSlots_.find(source);
    SharedSlots::Slot &slot = shared ? *shared : own;
    if (slot.address)
      return slot.address;
    if (probes &&
        (slot.size > maxProbedFixedBytes - fixedStackBytes_ || slot.alignment >= stackProbeBytes / 2))
      return slot.address = allocateWithProbes(function().constant(pointer_, static_cast<int64_t>(slot.size)),
                                               slot.alignment);
    fixedStackBytes_ += slot.size;
    return slot.address = stackObject(slot.size, slot.alignment,
                                      guardSlot_ && slot.isBuffer ? StackObject::Kind::Buffer
                                                                  : StackObject::Kind::Local);
  }
  Value size = resize(valueOf(source.operand(0)), pointer_, Op::ZeroExtend);
  if (function().isConstant(size))
    size = function().constant(pointer_, static_cast<int64_t>(stride * function()[size].immediate));
  else if (stride != 1)
    size = builder_.binary(Op::Mul, size, static_cast<int64_t>(stride));
  return probes ? allocateWithProbes(size, source.alignment())
                : builder_.add(Op::StackAllocate, pointer_, {size}, 0, llvm::Log2(source.alignment()));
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
  const int32_t offset = target_.machine().stackGuardOffset;
  const Value address =
      offset >= 0 ? builder_.offsetAddress(builder_.add(Op::ThreadPointer, pointer_, {}), offset)
                  : function().addressOf(function().addLocalSymbol({.kind = LocalSymbol::Kind::Library,
                                                                    .name = "__stack_chk_guard"}),
                                         pointer_);
  return builder_.load(pointer_, address, pointer_.bytes(), Node::Volatile);
}

void FunctionImporter::checkStackGuard() {
  const Value saved = builder_.load(pointer_, guardSlot_, pointer_.bytes(), Node::Volatile);
  const BlockId intact = function().addBlock(), smashed = function().addBlock();
  builder_.branch(builder_.compare(Op::Eq, saved, readStackGuard()), {intact, {}, 1 - almostNever, true},
                  {smashed, {}, almostNever, true});
  builder_.open(smashed);
  callLibrary("__stack_chk_fail", Type(), {});
  builder_.add(Op::Unreachable, Type(), {});
  builder_.open(intact);
}

} // namespace pleat
