#include "import/object_sizes.h"

#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/GlobalVariable.h>

namespace pleat {
namespace {

using llvm::Instruction;

/// A search that passes these limits answers "unknown", which is always allowed.
constexpr unsigned maxVisits = 1024, maxDepth = 64;

/// The pointers among which a phi or a select chooses. Empty for anything else.
llvm::ArrayRef<const Item *> alternativesOf(const Item &pointer) {
  return pointer.opcode == Instruction::PHI      ? pointer.operands
         : pointer.opcode == Instruction::Select ? pointer.operands.drop_front()
                                                 : llvm::ArrayRef<const Item *>();
}

} // namespace

ObjectSizes::ObjectSizes(Translation &in) : in_(in) {
  const std::scoped_lock held(in.lock);
  for (const Item *call : in.body().code)
    if (call->intrinsic() == llvm::Intrinsic::objectsize && !call->operand(3).isNumber(0) &&
        trackSources(call->operand(0)))
      computed_.insert(call);
}

const Item &ObjectSizes::asInstruction(const Item &item) {
  const llvm::Value *value = item.isInstruction() ? nullptr : item.value;
  if (const auto *alias = llvm::dyn_cast_if_present<llvm::GlobalAlias>(value);
      alias && !alias->isInterposable())
    value = alias->getAliasee();
  if (const auto *expression = llvm::dyn_cast_if_present<llvm::ConstantExpr>(value))
    return in_.body().instructionFor(*expression);
  return value && value != item.value ? in_.body().itemOf(*value) : item;
}

/// The numbers whose product is the size of what a call allocates, or the count of an alloca.
llvm::SmallVector<const Item *, 2> ObjectSizes::sizeFactorsOf(const Item &pointer) const {
  if (pointer.opcode == Instruction::Alloca)
    return {&pointer.operand(0)};
  if (!pointer.isCall())
    return {};
  llvm::Attribute attribute = pointer.attributes.getFnAttr(llvm::Attribute::AllocSize);
  if (const llvm::Function *callee = pointer.calledFunction(); callee && !attribute.isValid())
    attribute = callee->getFnAttribute(llvm::Attribute::AllocSize);
  if (!attribute.isValid())
    return {};
  llvm::SmallVector<const Item *, 2> factors;
  const auto [first, second] = attribute.getAllocSizeArgs();
  for (const std::optional<unsigned> index : {std::optional(first), second}) {
    if (index && (*index >= pointer.arguments().size() || !pointer.operand(*index).type->isIntegerTy()))
      return {};
    if (index)
      factors.push_back(&pointer.operand(*index));
  }
  return factors;
}

auto ObjectSizes::knownObject(const Item &pointer, Choice choice, bool isNullUnknown) -> Known {
  const auto whole = [](uint64_t size) {
    return llvm::isUInt<63>(size) ? Known({static_cast<int64_t>(size), 0}) : std::nullopt;
  };
  TypeImporter &types = in_.types;
  if (const auto factors = sizeFactorsOf(pointer); !factors.empty()) {
    uint64_t size = pointer.opcode == Instruction::Alloca ? types.strideOf(pointer.subject) : 1;
    for (const Item *factor : factors)
      size = factor->isNumber() ? llvm::SaturatingMultiply(size, factor->unsignedNumber()) : ~uint64_t{0};
    return llvm::all_of(factors, [](const Item *factor) { return factor->isNumber(); }) ? whole(size)
                                                                                        : std::nullopt;
  }
  if (pointer.opcode == Item::Argument) {
    const size_t index = llvm::find(in_.body().arguments, &pointer) - in_.body().arguments.begin();
    llvm::Type *copied = in_.source().getAttributes().getParamByValType(index);
    llvm::Type *type = copied ? copied : in_.source().getAttributes().getParamStructRetType(index);
    return type && type->isSized() ? whole(types.strideOf(type)) : std::nullopt;
  }
  // Another definition, which the linker may choose, can only be larger.
  if (const auto *variable = pointer.as<llvm::GlobalVariable>())
    return variable->getValueType()->isSized() && !variable->hasExternalWeakLinkage() &&
                   (choice == Choice::Least || (variable->hasInitializer() && !variable->isInterposable()))
               ? whole(types.strideOf(variable->getValueType()))
               : std::nullopt;
  const bool isNothing =
      pointer.as<llvm::UndefValue>() || (pointer.as<llvm::ConstantPointerNull>() && !isNullUnknown &&
                                         pointer.type->getPointerAddressSpace() == 0);
  return isNothing ? whole(0) : std::nullopt;
}

auto ObjectSizes::knownBounds(const Item &item, Choice choice, bool isNullUnknown, unsigned depth) -> Known {
  if (depth == 0)
    budget_ = maxVisits;
  if (depth == maxDepth || budget_ == 0 || !item.type->isPointerTy())
    return std::nullopt;
  --budget_;
  const Item &pointer = asInstruction(item);
  if (pointer.opcode == Instruction::GetElementPtr) {
    llvm::SmallVector<llvm::Value *, 4> indices;
    for (const Item *index : pointer.operands.drop_front()) {
      if (!index->isNumber())
        return std::nullopt;
      indices.push_back(llvm::ConstantInt::getSigned(index->type, index->number));
    }
    Known base = knownBounds(pointer.operand(0), choice, isNullUnknown, depth + 1);
    return base && llvm::GetElementPtrInst::getIndexedType(pointer.subject, indices) &&
                   !llvm::AddOverflow(base->offset,
                                      in_.types.layout().getIndexedOffsetInType(pointer.subject, indices),
                                      base->offset)
               ? base
               : std::nullopt;
  }
  if (pointer.intrinsic() == llvm::Intrinsic::threadlocal_address)
    return knownBounds(pointer.operand(0), choice, isNullUnknown, depth + 1);
  if (alternativesOf(pointer).empty())
    return knownObject(pointer, choice, isNullUnknown);

  // The bytes before the pointer and those after it are bounded separately, since a later offset may have
  // either sign.
  Known best;
  for (const Item *alternative : alternativesOf(pointer)) {
    const Known next = knownBounds(*alternative, choice, isNullUnknown, depth + 1);
    if (!next || !llvm::isInt<62>(next->size) || !llvm::isInt<62>(next->offset) ||
        (best && choice == Choice::OnlyIfEqual && (next->size != best->size || next->offset != best->offset)))
      return std::nullopt;
    const auto pick = [&](int64_t left, int64_t right) {
      return choice == Choice::Least ? std::min(left, right) : std::max(left, right);
    };
    const Bounds<int64_t> other = best.value_or(*next);
    const int64_t before = pick(next->offset, other.offset);
    best = {before + pick(next->size - next->offset, other.size - other.offset), before};
  }
  return best;
}

/// Whether all that the pointer may come from is known at run time. If so, the phis on the way are tracked.
bool ObjectSizes::trackSources(const Item &pointer) {
  llvm::SmallVector<const Item *, 8> pending{&pointer}, phis;
  for (unsigned steps = 0; !pending.empty(); ++steps) {
    const Item &next = *pending.pop_back_val();
    if (steps == maxVisits || !next.type->isPointerTy())
      return false;
    if (knownBounds(next, Choice::OnlyIfEqual, true) || !sizeFactorsOf(next).empty() ||
        llvm::is_contained(phis, &next))
      continue;
    if (next.opcode == Instruction::PHI)
      phis.push_back(&next);
    if (next.opcode == Instruction::GetElementPtr)
      pending.push_back(&next.operand(0));
    else if (alternativesOf(next).empty())
      return false;
    llvm::append_range(pending, alternativesOf(next));
  }
  for (const Item *phi : phis)
    tracked_.try_emplace(phi);
  return true;
}

auto ObjectSizes::computeBounds(const Item &pointer) -> Bounds<Value> {
  const Type word = in_.pointer;
  Function &function = in_.function();

  if (const Known known = knownBounds(pointer, Choice::OnlyIfEqual, true))
    return {function.constant(word, known->size), function.constant(word, known->offset)};
  if (pointer.opcode == Instruction::PHI)
    return tracked_.lookup(&pointer);
  if (pointer.opcode == Instruction::GetElementPtr) {
    const Bounds<Value> base = computeBounds(pointer.operand(0));
    const Value step = in_.binary(Op::Sub, in_.valueOf(pointer), in_.valueOf(pointer.operand(0)));
    return {base.size, in_.binary(Op::Add, step, base.offset)};
  }
  if (pointer.opcode == Instruction::Select) {
    const Value condition = in_.valueOf(pointer.operand(0));
    const Bounds<Value> ifTrue = computeBounds(pointer.operand(1)),
                        ifFalse = computeBounds(pointer.operand(2));
    return {in_.select(condition, ifTrue.size, ifFalse.size),
            in_.select(condition, ifTrue.offset, ifFalse.offset)};
  }
  Value size = function.constant(word, pointer.opcode == Instruction::Alloca
                                           ? static_cast<int64_t>(in_.types.strideOf(pointer.subject))
                                           : 1);
  for (const Item *factor : sizeFactorsOf(pointer))
    size = in_.canonical(Op::Mul, word, in_.resize(in_.valueOf(*factor), word, Op::ZeroExtend), size);
  return {size, function.constant(word, 0)};
}

void ObjectSizes::appendArguments(const Item &incoming, Values &arguments) {
  const std::scoped_lock held(in_.lock);
  const Bounds<Value> bounds = computeBounds(incoming);
  arguments.append({bounds.size, bounds.offset});
}

std::optional<llvm::APInt> ObjectSizes::knownAnswer(const Item &call) {
  const unsigned bits = call.type->getIntegerBitWidth();
  const bool wantsLeast = !call.operand(1).isNumber(0), isDynamic = !call.operand(3).isNumber(0);
  const Choice choice = isDynamic && computed_.contains(&call) ? Choice::OnlyIfEqual
                        : wantsLeast                           ? Choice::Least
                                                               : Choice::Greatest;
  if (const Known known = knownBounds(call.operand(0), choice, !call.operand(2).isNumber(0))) {
    const int64_t left = known->offset < 0 || known->offset > known->size ? 0 : known->size - known->offset;
    if (llvm::isUIntN(std::min(bits, 64U), left))
      return llvm::APInt(bits, left);
  } else if (computed_.contains(&call)) {
    return std::nullopt;
  }
  return wantsLeast ? llvm::APInt::getZero(bits) : llvm::APInt::getAllOnes(bits);
}

Value ObjectSizes::import(const Item &call) {
  const std::scoped_lock held(in_.lock);
  const Type type = in_.types.convert(call.type);
  Value answer;
  if (const auto known = knownAnswer(call)) {
    answer = in_.function().constant(type, known->getSExtValue());
  } else {
    const Bounds<Value> bounds = computeBounds(call.operand(0));
    answer = in_.resize(in_.binary(Op::USubSaturate, bounds.size, bounds.offset), type, Op::ZeroExtend);
  }
  return in_.add(Op::ObjectSize, type, {in_.valueOf(call.operand(0)), answer},
                 !in_.options.feedsOptimizer ? 0
                                             : (call.operand(1).isNumber(0) ? 0 : SizeQuery::WantsLeast) |
                                                   (call.operand(3).isNumber(0) ? 0 : SizeQuery::IsDynamic));
}

} // namespace pleat
