#include "import/protector.h"

namespace pleat {
namespace {

constexpr uint64_t defaultLargeBytes = 8;

/// Whether the type is, or has within it, an array that passes the test.
bool holdsArray(llvm::Type *outermost, auto test) {
  llvm::SmallVector<llvm::Type *, 8> pending{outermost};
  llvm::SmallPtrSet<const llvm::Type *, 8> seen;
  while (!pending.empty()) {
    llvm::Type *type = pending.pop_back_val();
    if (!seen.insert(type).second)
      continue;
    if (type->isArrayTy() && test(type))
      return true;
    llvm::append_range(pending, type->subtypes());
  }
  return false;
}

bool isArrayAllocation(const Item &object) { return !object.operand(0).isNumber(1); }

bool isMemberAddress(const Item &term) {
  return term.opcode == llvm::Instruction::GetElementPtr && term.has(Item::InBounds) &&
         llvm::all_of(term.operands.drop_front(), [](const Item *index) { return index->isNumber(); });
}

/// The alloca of which it is the address, or a member's, or else null. A long way there gives where it
/// stopped.
const Item *objectAt(const Item *pointer) {
  constexpr unsigned maxSteps = 16;
  for (unsigned step = 0; isMemberAddress(*pointer); ++step) {
    if (step == maxSteps)
      return pointer;
    pointer = &pointer->operand(0);
  }
  return pointer->opcode == llvm::Instruction::Alloca ? pointer : nullptr;
}

/// Those that it does more with than to access them.
llvm::ArrayRef<const Item *> escapingOperands(const Item &user) {
  if (user.opcode == llvm::Instruction::Load || isMemberAddress(user) || isLifetimeMarker(user))
    return {};
  return user.opcode == llvm::Instruction::Store ? user.operands.take_front() : user.operands;
}

} // namespace

bool ProtectorPlan::make(const Body &body, TypeImporter &types) {
  using llvm::Attribute;
  const llvm::Function &function = *body.function;
  if (!function.hasStackProtectorFnAttr())
    return false;
  const bool isRequired = function.hasFnAttribute(Attribute::StackProtectReq);
  const bool isStrong = isRequired || function.hasFnAttribute(Attribute::StackProtectStrong);
  largeBytes_ = function.getFnAttributeAsParsedInteger("stack-protector-buffer-size", defaultLargeBytes);
  addressTaken_.clear();
  bool hasObjects = false, hasBuffer = false;
  for (const Item *term : body.code) {
    if (term->opcode != llvm::Instruction::Alloca)
      continue;
    hasObjects = true;
    hasBuffer = hasBuffer || isArrayAllocation(*term) || holdsArray(term->subject, [&](llvm::Type *array) {
                  return isStrong || (array->getArrayElementType()->isIntegerTy(8) &&
                                      types.strideOf(array) >= largeBytes_);
                });
  }
  if (isStrong && hasObjects)
    for (const Item *term : body.code)
      for (const Item *operand : escapingOperands(*term))
        if (const Item *object = objectAt(operand))
          addressTaken_.insert(object);
  return isRequired || hasBuffer || !addressTaken_.empty();
}

StackObject::Kind ProtectorPlan::kindOf(const Item &object, TypeImporter &types) const {
  using enum StackObject::Kind;
  if (isArrayAllocation(object))
    return llvm::SaturatingMultiply(types.strideOf(object.subject), object.operand(0).unsignedNumber()) >=
                   largeBytes_
               ? LargeBuffer
               : SmallBuffer;
  if (holdsArray(object.subject, [&](llvm::Type *array) { return types.strideOf(array) >= largeBytes_; }))
    return LargeBuffer;
  if (holdsArray(object.subject, [](llvm::Type *) { return true; }))
    return SmallBuffer;
  return addressTaken_.contains(&object) ? AddressTaken : Local;
}

} // namespace pleat
