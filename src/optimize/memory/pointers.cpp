#include "optimize/memory/pointers.h"

#include "ir/effects.h"
#include "optimize/editing.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

using OriginKind = Origin::Kind;

bool keepsObject(const Function &function, Value value) {
  const Node &node = function[value];
  return node.op == Op::Freeze ||
         (node.op == Op::Add &&
          (node.is(Node::Indexes) || function.isConstant(function.resolve(function.operand(value, 1)))));
}

bool isUnique(const Passing &passing) {
  return (passing.promises & Passing::NoAlias) != 0 || passing.is(Passing::InMemory);
}

bool isOrdered(const Node &node) {
  return node.access().ordering != Ordering::NotAtomic || node.access().isInOtherSpace || node.offset() != 0;
}

} // namespace

Origin Pointers::originOfRoot(Value value) const {
  const Node &node = function_[value];
  switch (node.op) {
  case Op::Undefined: return {};
  case Op::Constant: return {node.immediate == 0 ? OriginKind::Unset : OriginKind::Foreign};
  case Op::StackAddress: return {OriginKind::Stack, node.index()};
  case Op::ThreadLocal: return originOfRoot(function_.operand(value, 0));
  case Op::Symbol:
    if (node.symbol().isLocal())
      return {OriginKind::Foreign};
    // An alias may stand for any variable whose address is kept.
    return program_.symbol(node.symbol()).kind == Symbol::Kind::Variable
               ? Origin{OriginKind::Symbol, node.index()}
               : Origin{OriginKind::Foreign};
  case Op::Parameter:
    return {isUnique(passingOf(function_, value)) ? OriginKind::Unique : OriginKind::Parameter, value.index};
  case Op::StackAllocate: return {OriginKind::Unique, value.index};
  case Op::Result: {
    if (function_[callOf(node)].op != Op::Call)
      return {OriginKind::Foreign};
    const Summary *summary = program_.summaryFor(function_, callOf(node));
    return isUnique(passingOf(function_, value)) || (summary && summary->allocates)
               ? Origin{OriginKind::Unique, value.index}
               : Origin{OriginKind::Foreign};
  }
  // A rewrite may have made one of these from a select of pointers, and those need not have escaped.
  case Op::Add:
  case Op::Sub:
  case Op::SMin:
  case Op::SMax:
  case Op::UMin:
  case Op::UMax:
  case Op::Or:
  case Op::Xor:
  case Op::ReadRegister:
  case Op::StackSave: return {OriginKind::Any};
  default: return {OriginKind::Foreign};
  }
}

Origin Pointers::findOrigin(Value start) {
  constexpr size_t maxMerges = 12, maxSteps = 96;
  Origin found;
  llvm::SmallVector<Value, 16> pending{start}, merges;
  const auto add = [&](Origin origin) {
    if (found.is(OriginKind::Unset) || origin.is(OriginKind::Unset) || found == origin) {
      found = origin.is(OriginKind::Unset) ? found : origin;
      return;
    }
    // Each of two objects escapes by being merged with the other, but a rewrite may not have seen that yet.
    const auto isOutside = [](Origin each) {
      return each.is(OriginKind::Foreign) || each.is(OriginKind::Parameter);
    };
    found = {isOutside(found) && isOutside(origin) ? OriginKind::Foreign : OriginKind::Any};
  };
  for (size_t steps = 0; !pending.empty() && !found.is(OriginKind::Any); ++steps) {
    const Value value = function_.resolve(pending.pop_back_val());
    const Node &node = function_[value];
    if (value.index < origins_.size() && !origins_[value].is(OriginKind::Unset)) {
      add(origins_[value]);
    } else if (steps > maxSteps || merges.size() > maxMerges) {
      found = {OriginKind::Any};
    } else if (keepsObject(function_, value)) {
      pending.push_back(function_.operand(value, 0));
    } else if (node.op == Op::Select) {
      pending.append({function_.operand(value, 1), function_.operand(value, 2)});
    } else if (node.op != Op::Parameter || node.block == function_.order.front()) {
      add(originOfRoot(value));
    } else if (!llvm::is_contained(merges, value)) {
      merges.push_back(value);
      if (!flow_.isReachable(node.block) || flow_.predecessors(node.block).size() > maxSteps)
        found = {OriginKind::Any};
      else
        for (const ControlFlow::Predecessor &from : flow_.predecessors(node.block))
          pending.push_back(translate(function_, value, function_[from.edge]));
    }
  }
  if (start.index >= origins_.size())
    origins_.resize(function_.nodes.size() + 32);
  return origins_[start] = found.is(OriginKind::Unset) ? Origin{OriginKind::Foreign} : found;
}

void Pointers::findEscapes(Value value, llvm::function_ref<void(Origin)> visit) {
  const Node &node = function_[value];
  const std::span<const Value> operands = function_.operands(value);
  const auto escapeUnless = [&](Value operand, auto isHarmless) {
    if (function_.typeOf(operand) != program_.pointer || function_.isConstant(operand))
      return;
    if (const Origin origin = originOf(operand); origin.kind >= OriginKind::Parameter && !isHarmless(origin))
      visit(origin);
  };
  const auto never = [](Origin) { return false; };
  const auto isKept = [&](Origin origin) { return originOf(value) == origin; };
  switch (node.op) {
  case Op::Bind:
  case Op::Load:
  case Op::LifetimeStart:
  case Op::LifetimeEnd:
  case Op::ThreadLocal:
  case Op::IsConstant:
  case Op::ObjectSize: return;
  case Op::Store: return escapeUnless(operands[0], never);
  case Op::MemCopy:
  case Op::MemMove:
  case Op::MemSet: return escapeUnless(operands[2], never);
  case Op::Select: escapeUnless(operands[1], isKept); return escapeUnless(operands[2], isKept);
  case Op::Call:
    for (unsigned position = 1; position < operands.size(); ++position)
      escapeUnless(operands[position], [&](Origin origin) {
        // What a callee does to a variable, it does through a pointer of unknown origin.
        return !origin.is(OriginKind::Symbol) &&
               (program_.promisesFor(function_, value, position - 1) & Passing::NoCapture) != 0;
      });
    return;
  default:
    if (isIntegerComparison(node.op))
      return;
    for (const Value &operand : operands)
      if (&operand == operands.data() && keepsObject(function_, value))
        escapeUnless(operand, isKept);
      else
        escapeUnless(operand, never);
  }
}

void Pointers::findEscapes(BlockId block, llvm::function_ref<void(Origin)> visit) {
  for (const Value node : function_.code(block))
    findEscapes(node, visit);
  for (const EdgeId edge : function_.successors(block))
    for (const auto [argument, parameter] :
         llvm::zip_equal(function_.arguments(edge), function_.parametersOf(function_[edge].to)))
      if (function_.typeOf(argument) == program_.pointer && !function_.isConstant(argument))
        if (const Origin origin = originOf(argument);
            origin.kind >= OriginKind::Parameter && originOf(parameter) != origin)
          visit(origin);
}

void Pointers::forEachEscape(llvm::function_ref<void(Origin)> visit) {
  origins_.assign(function_.nodes.size(), {});
  for (const BlockId block : function_.order)
    findEscapes(block, visit);
}

void Pointers::analyze() {
  origins_.assign(function_.nodes.size(), {});
  hasObjectEscaped_.assign(function_.stackObjects.size(), false);
  privateParameters_.clear();
  for (const auto [parameter, passing] : llvm::zip_equal(
           function_.parameters.of(function_.values), function_.signature.parameters.of(function_.passings)))
    if (isUnique(passing))
      privateParameters_.insert(parameter.index);
  // Most functions have few objects of their own, and those soon escape.
  size_t privateObjects =
      llvm::count_if(function_.stackObjects, [](const StackObject &object) { return object.size != 0; });
  const auto note = [&](Origin origin) {
    if (const StackObjectId object(origin.id); origin.is(OriginKind::Stack))
      privateObjects -=
          !std::exchange(hasObjectEscaped_[object], true) && function_.stackObjects[object].size != 0;
    else if (origin.is(OriginKind::Unique))
      privateParameters_.erase(origin.id);
  };
  for (const BlockId block : function_.order) {
    if (privateObjects == 0 && privateParameters_.empty())
      break;
    findEscapes(block, note);
  }
}

bool Pointers::hasEscaped(Origin origin) const {
  switch (origin.kind) {
  case OriginKind::Stack:
    return origin.id >= hasObjectEscaped_.size() || hasObjectEscaped_[StackObjectId(origin.id)];
  // An allocation always counts as having escaped, since it may be known as one only after the analysis.
  case OriginKind::Unique: return !privateParameters_.contains(origin.id);
  case OriginKind::Symbol: return program_[SymbolId::global(origin.id)].isAddressKept;
  default: return true;
  }
}

Address Pointers::split(Value address) const {
  constexpr unsigned maxDepth = 8;
  uint64_t offset = 0;
  address = function_.resolve(address);
  for (unsigned depth = 0; depth < maxDepth && function_[address].op == Op::Add; ++depth) {
    const Node &step = function_[function_.resolve(function_.operand(address, 1))];
    if (step.op != Op::Constant)
      break;
    offset += step.immediate;
    address = function_.resolve(function_.operand(address, 0));
  }
  const Node &base = function_[address];
  uint64_t key = address.index;
  if (base.op == Op::Symbol || base.op == Op::StackAddress || base.op == Op::Constant) {
    key = uint64_t{static_cast<unsigned>(base.op)} << 32 | (base.op == Op::Constant ? 0 : base.index());
    offset += base.op == Op::Constant ? base.immediate : base.offset();
  }
  return {address, key, llvm::SignExtend64(offset, program_.pointer.bits())};
}

Location Pointers::sideOf(Value transfer, unsigned position) {
  const Node &size = function_[function_.resolve(function_.operand(transfer, 2))];
  return locate(function_.operand(transfer, position),
                size.op == Op::Constant ? std::min(size.unsignedImmediate(), Location::unknownSize)
                                        : Location::unknownSize,
                function_[transfer].access().aliasClass);
}

Location Pointers::locationOf(Value access) {
  const Node &node = function_[access];
  const Value first = function_.operand(access, 0);
  if (node.op == Op::Load)
    return locate(first, node.type.bytes(), node.access().aliasClass);
  if (node.op == Op::Store)
    return locate(function_.operand(access, 1), function_.typeOf(first).bytes(), node.access().aliasClass);
  return sideOf(access, 0);
}

bool Pointers::mayShareObject(Origin one, Origin other) const {
  if (one.kind > other.kind)
    std::swap(one, other);
  if (one == other || one.is(OriginKind::Any) || other.kind <= OriginKind::Parameter)
    return true;
  if (one.is(OriginKind::Foreign))
    return hasEscaped(other);
  return one.is(OriginKind::Parameter) && other.is(OriginKind::Symbol) && hasEscaped(other);
}

bool Pointers::classesMayAlias(uint32_t one, uint32_t other) {
  if (one == other || one == 0 || other == 0)
    return true;
  // A class is numbered after its parent.
  while (classParents_.size() <= std::max(one, other))
    classParents_.push_back(
        classParents_.empty() ? 0 : (*program_.module.aliasClasses)[classParents_.size()].parent);
  const uint32_t first = std::min(one, other);
  while (one != other && one != 0 && other != 0) {
    uint32_t &later = one > other ? one : other;
    later = classParents_[later];
  }
  // They are in two trees, or one is above the other.
  return one != other || one == first;
}

bool Pointers::mayAlias(const Location &one, const Location &other) {
  if (one.key == other.key)
    return one.distanceTo(other) < one.size || other.distanceTo(one) < other.size;
  return mayShareObject(one.origin, other.origin) && classesMayAlias(one.aliasClass, other.aliasClass);
}

bool Pointers::callMayTouch(Value call, const Location &location, bool writes) {
  const CallEffects effects = program_.effectsOf(function_, call);
  const bool isPrivate = location.origin.isLocal() && !hasEscaped(location.origin);
  // Whoever catches an exception may look at anything but this frame, and the function's own pad even at
  // that.
  if (!writes && !effects.alwaysContinues() &&
      (!location.origin.is(OriginKind::Stack) || siteOf(function_, call).landing))
    return true;
  const uint8_t memory = effects.memory & (writes ? SourceAttributes::Writes : SourceAttributes::Reads);
  if (!isPrivate && (memory & (SourceAttributes::ReadsOthers | SourceAttributes::WritesOthers)) != 0)
    return true;
  if (optimize::sourceOf(function_, call).has(SourceAttributes::ReturnsTwice))
    return true;
  for (unsigned position = 1; position < function_[call].operands.count; ++position) {
    const Value argument = function_.resolve(function_.operand(call, position));
    const Type type = function_.typeOf(argument);
    if (type.element() != program_.pointer ||
        !(type.isVector() || mayShareObject(originOf(argument), location.origin)))
      continue;
    const bool isCopied =
        function_.passings[siteOf(function_, call).signature.parameters.first + position - 1].is(
            Passing::InMemory);
    if (isCopied
            ? !writes
            : (memory & (SourceAttributes::ReadsArguments | SourceAttributes::WritesArguments)) != 0 &&
                  (!writes || (program_.promisesFor(function_, call, position - 1) & Passing::ReadOnly) == 0))
      return true;
  }
  return false;
}

bool Pointers::mayTouch(Value value, const Location &location, bool writes) {
  const Node &node = function_[value];
  if (writes && location.origin.is(OriginKind::Symbol) &&
      program_[SymbolId::global(location.origin.id)].isConstant)
    return false;
  const auto isShared = [&] { return !location.origin.isLocal() || hasEscaped(location.origin); };
  switch (node.op) {
  case Op::Load:
  case Op::Store:
    return (isOrdered(node) && isShared()) ||
           ((node.op == Op::Store) == writes && mayAlias(locationOf(value), location));
  case Op::MemCopy:
  case Op::MemMove:
  case Op::MemSet:
    return (isOrdered(node) && isShared()) ||
           (writes ? mayAlias(locationOf(value), location)
                   : node.op != Op::MemSet && mayAlias(sourceOf(value), location));
  case Op::LifetimeStart:
  case Op::LifetimeEnd:
    return writes && mayShareObject(originOf(function_.operand(value, 0)), location.origin);
  case Op::Call: return callMayTouch(value, location, writes);
  // It stands for what the call did before it threw, and a StackRestore frees objects that need not escape.
  case Op::Caught: return writes;
  case Op::StackRestore: return true;
  case Op::Trap: return !writes && !location.origin.is(OriginKind::Stack);
  default:
    return effectsOf(node).any(writes ? Effects::WritesMemory | Effects::Opaque
                                      : Effects::ReadsMemory | Effects::Opaque) &&
           isShared();
  }
}

bool Pointers::isAlwaysThere(const Location &location) const {
  const Node &base = function_[location.base];
  uint64_t size = 0;
  if (base.op == Op::StackAddress)
    size = function_.stackObjects[StackObjectId(base.index())].size;
  else if (const Variable *variable = base.op == Op::Symbol ? program_.variableOf(base.symbol()) : nullptr)
    size = variable->size;
  return location.offset >= 0 && location.size <= size &&
         static_cast<uint64_t>(location.offset) <= size - location.size;
}

uint64_t Pointers::alignmentOf(const Location &location) const {
  const Node &base = function_[location.base];
  return llvm::MinAlign(base.op == Op::StackAddress
                            ? function_.stackObjects[StackObjectId(base.index())].alignment
                            : program_.symbol(base.symbol()).alignment,
                        location.offset);
}

} // namespace pleat::optimize
