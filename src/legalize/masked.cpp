// Masked loads and stores, gathers and scatters. Where the target has a rule for the lanes' type, the
// operands are fitted to its pattern. Otherwise each lane is accessed on its own, with no branch: under a
// constant mask only the enabled ones, and under any other all of them, a disabled one at a harmless address
// on the stack.
#include "legalize/legalizer.h"

namespace pleat::legalize {

using Leaf = PatternNode::Kind;

/// The operands of any of the four operations.
struct Legalizer::MaskedAccess {
  enum Position : uint8_t { Data, Mask, Base, Indices, Scale, IsSigned };

  Op op;
  uint16_t flags;
  Value value, mask, base;
  Value indices = {}; ///< None if the lanes are adjacent.
  int64_t scale = 1;
  bool isSigned = true;

  bool stores() const { return has(op, OpInfo::Stores); }
};

/// Under a constant mask each lane can be accessed alone: two extractions or insertions, and the access.
static bool paysOff(const Rule &rule, unsigned enabledLanes, Type type, Type piece) {
  constexpr unsigned laneCost = 80;
  return rule.cost * llvm::divideCeil(type.lanes(), piece.lanes()) <= laneCost * enabledLanes;
}

Value Legalizer::lowerMasked(Value node) {
  MaskedAccess access{opOf(node), function_[node].flags, operand(node, MaskedAccess::Data),
                      operand(node, MaskedAccess::Mask), operand(node, MaskedAccess::Base)};
  if (access.op == Op::Gather || access.op == Op::Scatter) {
    access.indices = operand(node, MaskedAccess::Indices);
    access.scale = function_[operand(node, MaskedAccess::Scale)].immediate;
    access.isSigned = !function_.isConstant(operand(node, MaskedAccess::IsSigned), 0);
  }
  if (opOf(access.mask) == Op::Undefined || function_.isConstant(access.mask, 0))
    return access.stores() ? Value() : access.value;
  Type piece = typeOf(access.value);
  while (piece.isVector() && (kindOf(piece) == Kind::Split || kindOf(piece) == Kind::Widened))
    piece = can_->shapeOf(piece).first;
  const Rule *rule = findMaskedRule(access, piece);
  // Shorter vectors leave room for wider indices.
  while (!rule && !(piece = halfTypeOf(piece)).isNone())
    rule = findMaskedRule(access, piece);
  if (rule && access.indices && isLiteral(access.mask) &&
      !paysOff(*rule, bitsOf(access.mask).popcount(), typeOf(access.value), piece))
    rule = nullptr;
  return rule ? fitToRule(access, *rule) : expandMasked(access);
}

/// The bits that hold any of the indices as a signed number.
unsigned Legalizer::indexBits(const MaskedAccess &access) const {
  const Type type = typeOf(access.indices);
  const unsigned width = type.elementBits();
  if (!isLiteral(access.indices) || !access.isSigned)
    return width + (access.isSigned ? 0 : 1);
  const llvm::APInt lanes = bitsOf(access.indices);
  unsigned bits = 1;
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    bits = std::max(bits, lanes.extractBits(width, lane * width).getSignificantBits());
  return bits;
}

/// The rule for vectors of type `piece` that leaves the least to do before and after it.
const Rule *Legalizer::findMaskedRule(const MaskedAccess &access, Type piece) const {
  const uint64_t alignment = uint64_t{1} << (access.flags & Node::AlignmentMask);
  if (!target_.allowsUnalignedAccess(function_.attributes.features) && alignment < piece.element().bytes())
    return nullptr;
  const bool isFull =
      function_.isConstant(access.mask, -1) && typeOf(access.value).lanes() % piece.lanes() == 0;
  const Rule *best = nullptr;
  unsigned least = ~0U;
  for (const Rule &rule : target_.rulesFor(RuleKind::Selection, access.op, piece)) {
    const auto leaves = rule.pattern.of(target_.patterns).subspan(1);
    const auto isFixed = [&](unsigned position) { return leaves[position].kind == Leaf::Constant; };
    const auto fixed = [&](unsigned position) { return target_.constants[leaves[position].detail].element; };
    const bool isPlain = llvm::all_of(leaves, [&](const PatternNode &leaf) {
      return (leaf.kind == Leaf::Any && can_->isLegal(leaf.type)) || leaf.kind == Leaf::Address ||
             (leaf.kind == Leaf::Constant && target_.constants[leaf.detail].bytes.empty());
    });
    const bool isAligned = llvm::all_of(rule.steps.of(target_.steps), [&](const Step &step) {
      return isGeneric(step.op) ||
             target_.form(step.op).alignment <= std::min<uint64_t>(alignment, piece.bytes());
    });
    if ((rule.features & ~can_->features()) != 0 || !isPlain || !isAligned ||
        (isFixed(MaskedAccess::Mask) && (!isFull || fixed(MaskedAccess::Mask) != -1)) ||
        (isFixed(MaskedAccess::Data) && access.stores()))
      continue;
    unsigned work = isFixed(MaskedAccess::Data) && !isFull && opOf(access.value) != Op::Undefined &&
                    !function_.isConstant(access.value, fixed(MaskedAccess::Data));
    work += isFull && !isFixed(MaskedAccess::Mask);
    work += can_->hasMaskRegisters() && !isMask(leaves[MaskedAccess::Mask].type) ? 4 : 0;
    if (access.indices) {
      if (!isFixed(MaskedAccess::Scale) || !isFixed(MaskedAccess::IsSigned) ||
          isFixed(MaskedAccess::Indices) || fixed(MaskedAccess::Scale) <= 0 ||
          access.scale % fixed(MaskedAccess::Scale) != 0)
        continue;
      const unsigned width = leaves[MaskedAccess::Indices].type.elementBits();
      const unsigned factorBits = llvm::Log2_64_Ceil(access.scale / fixed(MaskedAccess::Scale));
      const bool addsBase =
          isFixed(MaskedAccess::Base) && !function_.isConstant(access.base, fixed(MaskedAccess::Base));
      // Indices narrower than a pointer must not overflow on their way to the rule's scale and extension.
      const bool fits = fixed(MaskedAccess::IsSigned) != 0
                            ? indexBits(access) + factorBits <= width
                            : !access.isSigned && indexBits(access) + factorBits <= width + 1;
      if ((width < pointer().bits() && (!fits || addsBase)) || (addsBase && fixed(MaskedAccess::Scale) != 1))
        continue;
      work += (factorBits != 0) + (width != typeOf(access.indices).elementBits()) + 2 * addsBase;
    } else if (isFixed(MaskedAccess::Base)) {
      continue;
    }
    // A base of zero would take up a register.
    work = 2 * work + (!isFixed(MaskedAccess::Base) && function_.isConstant(access.base, 0));
    if (work < least) {
      least = work;
      best = &rule;
    }
  }
  return best;
}

/// The indices as `type`, times a factor.
Term Legalizer::scaledIndices(Value indices, bool isSigned, int64_t factor, Type type) {
  const Term wide = resized(indices, isSigned ? SignBits : ZeroBits, type);
  if (factor == 1)
    return wide;
  return llvm::isPowerOf2_64(factor) ? wide << llvm::Log2_64(factor) : wide * factor;
}

Term Legalizer::inEveryLane(Value scalar, Type type) {
  return function_.isConstant(scalar) ? constant(type, function_[scalar].immediate)
                                      : term(scalar).convert(Op::Splat, type);
}

/// Some lanes of an access. Those past its end are disabled.
Legalizer::MaskedAccess Legalizer::partOf(MaskedAccess access, unsigned first, unsigned count) {
  const Type type = typeOf(access.value);
  access.value = slice(access.value, first, count);
  Lanes enabled(count, {constant(i1, 0)});
  for (unsigned lane = 0; lane < count && first + lane < type.lanes(); ++lane)
    enabled[lane] = {access.mask, first + lane};
  access.mask = first + count <= type.lanes() ? slice(access.mask, first, count)
                                              : gather(i1.withLanes(count), std::move(enabled));
  if (access.indices)
    access.indices = slice(access.indices, first, count);
  else
    access.base = offsetAddress(access.base, uint64_t{first} * type.element().bytes());
  return access;
}

Value Legalizer::fitToRule(const MaskedAccess &access, const Rule &rule) {
  const auto leaves = rule.pattern.of(target_.patterns).subspan(1);
  const Type type = typeOf(access.value), piece = leaves[MaskedAccess::Data].type;
  if (type.lanes() > piece.lanes()) {
    const unsigned lanes = std::bit_floor(type.lanes() - 1);
    const Value low = fitToRule(partOf(access, 0, lanes), rule);
    const Value high = fitToRule(partOf(access, lanes, type.lanes() - lanes), rule);
    return access.stores() ? Value() : concatenate(low, high);
  }
  if (type != piece) {
    const Value whole = fitToRule(partOf(access, 0, piece.lanes()), rule);
    return access.stores() ? Value() : slice(whole, 0, type.lanes());
  }

  Values operands{access.value, access.mask, access.base};
  operands.resize(leaves.size());
  for (auto [value, leaf] : llvm::zip(operands, leaves))
    if (leaf.kind == Leaf::Constant)
      value = createConstant(target_, function_, target_.constants[leaf.detail]);
  const bool isFull = function_.isConstant(access.mask, -1);
  if (isFull && !access.stores() && leaves[MaskedAccess::Data].kind != Leaf::Constant)
    operands[MaskedAccess::Data] = undefined(type);
  if (leaves[MaskedAccess::Mask].kind != Leaf::Constant)
    operands[MaskedAccess::Mask] = extended(access.mask, SignBits, leaves[MaskedAccess::Mask].type);
  if (access.indices) {
    const Type indexType = leaves[MaskedAccess::Indices].type;
    Term indices =
        scaledIndices(access.indices, access.isSigned,
                      access.scale / function_[operands[MaskedAccess::Scale]].immediate, indexType);
    if (const Value base = operands[MaskedAccess::Base];
        base != access.base && !function_.isConstant(access.base, function_[base].immediate))
      indices = indices + inEveryLane(term(access.base) - base, indexType);
    operands[MaskedAccess::Indices] = indices;
  }
  const Value node =
      builder_.place(create(access.op, access.stores() ? Type() : type, operands, 0, access.flags));
  if (access.stores())
    return {};
  const Value filler = operands[MaskedAccess::Data];
  const bool isFilled = isFull || filler == access.value || opOf(access.value) == Op::Undefined ||
                        function_.isConstant(access.value, function_[filler].immediate);
  return isFilled ? node : term(access.mask).select(node, access.value);
}

/// The address of stack space whose contents mean nothing, in a register. It lowers `flags` to its alignment.
Term Legalizer::harmlessAddress(uint64_t bytes, uint16_t &flags) {
  const uint32_t alignment = target_.machine().stackAlignment;
  if (!harmless_)
    harmless_ = function_.stackObjects.append({.alignment = alignment});
  StackObject &object = function_.stackObjects[harmless_];
  object.size = std::max(object.size, bytes);
  flags = std::min<uint16_t>(flags, std::countr_zero(alignment));
  const Value address = function_.addressOf(harmless_, pointer());
  return term(builder_.place(create(Op::Freeze, pointer(), {&address, 1})));
}

Value Legalizer::expandMasked(const MaskedAccess &access) {
  const Type type = typeOf(access.value), element = type.element(), addresses = type.withElement(pointer());
  uint16_t flags = access.flags & Node::AlignmentMask;
  const auto accessLanes = [&](auto addressOf) {
    Values elements;
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      const Value address = addressOf(lane);
      const uint64_t offset = access.indices ? 0 : uint64_t{lane} * element.bytes();
      if (!access.stores())
        elements.push_back(address ? load(element, address, offset, flags) : extract(access.value, lane));
      else if (address)
        store(extract(access.value, lane), address, offset, flags);
    }
    return access.stores() ? Value() : type.isVector() ? buildVector(type, elements) : elements[0];
  };

  if (isLiteral(access.mask)) {
    const llvm::APInt enabled = bitsOf(access.mask);
    return accessLanes([&](unsigned lane) -> Value {
      if (!enabled[lane * typeOf(access.mask).elementBits()])
        return {};
      if (!access.indices)
        return access.base;
      return term(access.base) +
             scaledIndices(extract(access.indices, lane), access.isSigned, access.scale, pointer());
    });
  }

  Value loaded;
  const Term harmless = harmlessAddress(access.indices ? element.bytes() : type.bytes(), flags);
  if (access.indices) {
    const Term offsets = scaledIndices(access.indices, access.isSigned, access.scale, addresses);
    const Term wanted = offsets + inEveryLane(access.base, addresses);
    const Term chosen = term(access.mask).select(wanted, inEveryLane(harmless, addresses));
    loaded = accessLanes([&](unsigned lane) { return extract(chosen, lane); });
  } else {
    const unsigned bits = std::min(std::bit_ceil(element.bits()), pointer().bits());
    const Term enabled = resized(access.mask, SignBits, type.withElement(Type::integer(bits)));
    const Term distance = term(access.base) - harmless;
    loaded = accessLanes([&](unsigned lane) {
      return harmless + (resized(extract(enabled, lane), SignBits, pointer()) & distance);
    });
  }
  return access.stores() || opOf(access.value) == Op::Undefined
             ? loaded
             : term(access.mask).select(loaded, access.value);
}

} // namespace pleat::legalize
