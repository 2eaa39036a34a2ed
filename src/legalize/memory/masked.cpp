#include "legalize/memory/masked.h"

#include "legalize/constants.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "legalize/shuffles/halves.h"
#include "legalize/shuffles/shuffles.h"
#include "legalize/vectors/construction.h"
#include "legalize/vectors/lanes.h"

namespace pleat::legalize {
namespace {

using Leaf = PatternNode::Kind;

/// The operands of a MaskedLoad, MaskedStore, Gather or Scatter.
struct MaskedAccess {
  enum Position : uint8_t { Data, Mask, Base, Indices, Scale, IsSigned };

  Op op;
  AccessFacts facts;
  Value value, mask, base;
  Value indices = {}; ///< None if the lanes are adjacent.
  int64_t scale = 1;
  bool isSigned = true;

  bool stores() const { return has(op, OpInfo::Stores); }
};

/// Whether the rule is cheaper than accessing the lanes that a constant mask enables one by one. Such a lane
/// takes two extractions or insertions and the access.
bool paysOff(const Rule &rule, unsigned enabledLanes, Type type, Type piece) {
  constexpr unsigned laneCost = 80;
  return rule.cost * llvm::divideCeil(type.lanes(), piece.lanes()) <= laneCost * enabledLanes;
}

/// How many bits any of the indices needs as a signed number.
unsigned indexBits(Legalizer &core, const MaskedAccess &access) {
  const Type type = core.typeOf(access.indices);
  const unsigned width = type.elementBits();
  if (!core.isLiteral(access.indices) || !access.isSigned)
    return width + (access.isSigned ? 0 : 1);
  const llvm::APInt lanes = bitsOf(core, access.indices);
  unsigned bits = 1;
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    bits = std::max(bits, lanes.extractBits(width, lane * width).getSignificantBits());
  return bits;
}

/// The rule for vectors of type `piece` that needs the fewest extra operations around it, or null.
const Rule *findMaskedRule(Legalizer &core, const MaskedAccess &access, Type piece) {
  const uint64_t alignment = access.facts.alignment();
  if (!core.target.allowsUnalignedAccess(core.function.attributes.features) &&
      alignment < piece.element().bytes())
    return nullptr;
  const bool isFull =
      core.isConstant(access.mask, -1) && core.typeOf(access.value).lanes() % piece.lanes() == 0;
  const Rule *best = nullptr;
  unsigned least = ~0U;
  for (const Rule &rule : core.target.rulesFor(RuleKind::Selection, access.op, piece)) {
    const auto leaves = rule.pattern.of(core.target.patterns).subspan(1);
    const auto isFixed = [&](unsigned position) { return leaves[position].kind == Leaf::Constant; };
    const auto fixed = [&](unsigned position) {
      return core.target.constants[leaves[position].detail].element;
    };
    const bool isPlain = llvm::all_of(leaves, [&](const PatternNode &leaf) {
      return (leaf.kind == Leaf::Any && core.can().isLegal(leaf.type)) || leaf.kind == Leaf::Address ||
             (leaf.kind == Leaf::Constant && core.target.constants[leaf.detail].bytes.empty());
    });
    const bool isAligned = llvm::all_of(rule.steps.of(core.target.steps), [&](const Step &step) {
      return isGeneric(step.op) ||
             core.target.form(step.op).alignment <= std::min<uint64_t>(alignment, piece.bytes());
    });
    if ((rule.features & ~core.can().features()) != 0 || !isPlain || !isAligned ||
        (isFixed(MaskedAccess::Mask) && (!isFull || fixed(MaskedAccess::Mask) != -1)) ||
        (isFixed(MaskedAccess::Data) && access.stores()))
      continue;
    unsigned work = isFixed(MaskedAccess::Data) && !isFull && core.opOf(access.value) != Op::Undefined &&
                    !core.isConstant(access.value, fixed(MaskedAccess::Data));
    work += isFull && !isFixed(MaskedAccess::Mask);
    work += core.can().hasMaskRegisters() && !isMask(leaves[MaskedAccess::Mask].type) ? 4 : 0;
    if (access.indices) {
      if (!isFixed(MaskedAccess::Scale) || !isFixed(MaskedAccess::IsSigned) ||
          isFixed(MaskedAccess::Indices) || fixed(MaskedAccess::Scale) <= 0 ||
          access.scale % fixed(MaskedAccess::Scale) != 0)
        continue;
      const unsigned width = leaves[MaskedAccess::Indices].type.elementBits();
      const unsigned factorBits = llvm::Log2_64_Ceil(access.scale / fixed(MaskedAccess::Scale));
      const bool addsBase =
          isFixed(MaskedAccess::Base) && !core.isConstant(access.base, fixed(MaskedAccess::Base));
      // Indices narrower than a pointer must not overflow on their way to the rule's scale and extension.
      const bool fits = fixed(MaskedAccess::IsSigned) != 0
                            ? indexBits(core, access) + factorBits <= width
                            : !access.isSigned && indexBits(core, access) + factorBits <= width + 1;
      if ((width < core.pointer().bits() && (!fits || addsBase)) ||
          (addsBase && fixed(MaskedAccess::Scale) != 1))
        continue;
      work += (factorBits != 0) + (width != core.typeOf(access.indices).elementBits()) + 2 * addsBase;
    } else if (isFixed(MaskedAccess::Base)) {
      continue;
    }
    // As a tie-break, prefer a rule without a base to one that needs a register for a base of zero.
    work = 2 * work + (!isFixed(MaskedAccess::Base) && core.isConstant(access.base, 0));
    if (work < least) {
      least = work;
      best = &rule;
    }
  }
  return best;
}

/// The indices, converted to `type` and multiplied by a factor.
BoundValue scaledIndices(Legalizer &core, Value indices, bool isSigned, int64_t factor, Type type) {
  const BoundValue wide = resized(core, indices, isSigned ? SignBits : ZeroBits, type);
  if (factor == 1)
    return wide;
  return llvm::isPowerOf2_64(factor) ? wide << llvm::Log2_64(factor) : wide * factor;
}

BoundValue inEveryLane(Legalizer &core, Value scalar, Type type) {
  return core.isConstant(scalar) ? core.constant(type, core.function[scalar].immediate)
                                 : core.bind(scalar).convert(Op::Splat, type);
}

/// The same access for `count` lanes from `first` on. Lanes past the end of the original are disabled.
MaskedAccess sliceAccess(Legalizer &core, MaskedAccess access, unsigned first, unsigned count) {
  const Type type = core.typeOf(access.value);
  access.value = slice(core, access.value, first, count);
  Lanes enabled(count, {core.constant(i1, 0)});
  for (unsigned lane = 0; lane < count && first + lane < type.lanes(); ++lane)
    enabled[lane] = {access.mask, first + lane};
  access.mask = first + count <= type.lanes() ? slice(core, access.mask, first, count)
                                              : pickLanes(core, i1.withLanes(count), std::move(enabled));
  if (access.indices)
    access.indices = slice(core, access.indices, first, count);
  else
    access.base = offsetAddress(core, access.base, uint64_t{first} * type.element().bytes());
  return access;
}

/// Makes the access with the rule, splitting or widening it and converting its operands as the pattern
/// requires.
Value fitToRule(Legalizer &core, const MaskedAccess &access, const Rule &rule) {
  const auto leaves = rule.pattern.of(core.target.patterns).subspan(1);
  const Type type = core.typeOf(access.value), piece = leaves[MaskedAccess::Data].type;
  if (type.lanes() > piece.lanes()) {
    const unsigned lanes = std::bit_floor(type.lanes() - 1);
    const Value low = fitToRule(core, sliceAccess(core, access, 0, lanes), rule);
    const Value high = fitToRule(core, sliceAccess(core, access, lanes, type.lanes() - lanes), rule);
    return access.stores() ? Value() : concatenate(core, low, high);
  }
  if (type != piece) {
    const Value whole = fitToRule(core, sliceAccess(core, access, 0, piece.lanes()), rule);
    return access.stores() ? Value() : slice(core, whole, 0, type.lanes());
  }

  Values operands{access.value, access.mask, access.base};
  operands.resize(leaves.size());
  for (auto [value, leaf] : llvm::zip(operands, leaves))
    if (leaf.kind == Leaf::Constant)
      value = createConstant(core.target, core.function, core.target.constants[leaf.detail]);
  const bool isFull = core.isConstant(access.mask, -1);
  if (isFull && !access.stores() && leaves[MaskedAccess::Data].kind != Leaf::Constant)
    operands[MaskedAccess::Data] = core.undefined(type);
  if (leaves[MaskedAccess::Mask].kind != Leaf::Constant)
    operands[MaskedAccess::Mask] = extended(core, access.mask, SignBits, leaves[MaskedAccess::Mask].type);
  if (access.indices) {
    const Type indexType = leaves[MaskedAccess::Indices].type;
    BoundValue indices =
        scaledIndices(core, access.indices, access.isSigned,
                      access.scale / core.function[operands[MaskedAccess::Scale]].immediate, indexType);
    if (const Value base = operands[MaskedAccess::Base];
        base != access.base && !core.isConstant(access.base, core.function[base].immediate))
      indices = indices + inEveryLane(core, core.bind(access.base) - base, indexType);
    operands[MaskedAccess::Indices] = indices;
  }
  const Value node = core.place(core.create(access.op, access.stores() ? Type() : type, operands,
                                            access.facts.immediate(), access.facts.flags()));
  if (access.stores())
    return {};
  const Value filler = operands[MaskedAccess::Data];
  const bool isFilled = isFull || filler == access.value || core.opOf(access.value) == Op::Undefined ||
                        core.isConstant(access.value, core.function[filler].immediate);
  return isFilled ? node : core.bind(access.mask).select(node, access.value);
}

/// The address, in a register, of stack space whose contents mean nothing. It reduces the alignment in
/// `facts` to that of the space.
BoundValue harmlessAddress(Legalizer &core, uint64_t bytes, AccessFacts &facts) {
  const uint32_t alignment = core.target.machine().stackAlignment;
  StackObjectId &harmless = core.state<MaskedState>().harmlessObject;
  if (!harmless)
    harmless = core.function.stackObjects.append({.alignment = alignment});
  StackObject &object = core.function.stackObjects[harmless];
  object.size = std::max(object.size, bytes);
  facts = facts.atOffset(alignment);
  const Value address = core.function.addressOf(harmless, core.pointer());
  return core.bind(core.place(core.create(Op::Freeze, core.pointer(), {&address, 1})));
}

/// Accesses each lane on its own.
Value expandMasked(Legalizer &core, const MaskedAccess &access) {
  const Type type = core.typeOf(access.value), element = type.element(),
             addresses = type.withElement(core.pointer());
  AccessFacts facts = access.facts;
  const auto accessLanes = [&](auto addressOf) {
    Values elements;
    for (unsigned lane = 0; lane < type.lanes(); ++lane) {
      const Value address = addressOf(lane);
      const uint64_t offset = access.indices ? 0 : uint64_t{lane} * element.bytes();
      if (!access.stores())
        elements.push_back(address ? load(core, element, address, offset, facts)
                                   : extract(core, access.value, lane));
      else if (address)
        store(core, extract(core, access.value, lane), address, offset, facts);
    }
    return access.stores() ? Value() : type.isVector() ? buildVector(core, type, elements) : elements[0];
  };

  if (core.isLiteral(access.mask)) {
    const llvm::APInt enabled = bitsOf(core, access.mask);
    return accessLanes([&](unsigned lane) -> Value {
      if (!enabled[lane * core.typeOf(access.mask).elementBits()])
        return {};
      if (!access.indices)
        return access.base;
      return core.bind(access.base) + scaledIndices(core, extract(core, access.indices, lane),
                                                    access.isSigned, access.scale, core.pointer());
    });
  }

  Value loaded;
  const BoundValue harmless = harmlessAddress(core, access.indices ? element.bytes() : type.bytes(), facts);
  if (access.indices) {
    const BoundValue offsets = scaledIndices(core, access.indices, access.isSigned, access.scale, addresses);
    const BoundValue wanted = offsets + inEveryLane(core, access.base, addresses);
    const BoundValue chosen = core.bind(access.mask).select(wanted, inEveryLane(core, harmless, addresses));
    loaded = accessLanes([&](unsigned lane) { return extract(core, chosen, lane); });
  } else {
    const unsigned bits = std::min(std::bit_ceil(element.bits()), core.pointer().bits());
    const BoundValue enabled = resized(core, access.mask, SignBits, type.withElement(Type::integer(bits)));
    const BoundValue distance = core.bind(access.base) - harmless;
    loaded = accessLanes([&](unsigned lane) {
      return harmless + (resized(core, extract(core, enabled, lane), SignBits, core.pointer()) & distance);
    });
  }
  return access.stores() || core.opOf(access.value) == Op::Undefined
             ? loaded
             : core.bind(access.mask).select(loaded, access.value);
}

} // namespace

Value legalizeMasked(Legalizer &core, Value node) {
  MaskedAccess access{core.opOf(node), AccessFacts::of(core.function[node]),
                      core.operand(node, MaskedAccess::Data), core.operand(node, MaskedAccess::Mask),
                      core.operand(node, MaskedAccess::Base)};
  if (access.op == Op::Gather || access.op == Op::Scatter) {
    access.indices = core.operand(node, MaskedAccess::Indices);
    access.scale = core.function[core.operand(node, MaskedAccess::Scale)].immediate;
    access.isSigned = !core.isConstant(core.operand(node, MaskedAccess::IsSigned), 0);
  }
  if (core.opOf(access.mask) == Op::Undefined || core.isConstant(access.mask, 0))
    return access.stores() ? Value() : access.value;
  Type piece = core.typeOf(access.value);
  while (piece.isVector() && (core.kindOf(piece) == Kind::Split || core.kindOf(piece) == Kind::Widened))
    piece = core.can().shapeOf(piece).first;
  const Rule *rule = findMaskedRule(core, access, piece);
  // A rule for fewer lanes may fit where this one does not, since its indices can be wider.
  while (!rule && !(piece = halfTypeOf(core, piece)).isNone())
    rule = findMaskedRule(core, access, piece);
  if (rule && access.indices && core.isLiteral(access.mask) &&
      !paysOff(*rule, bitsOf(core, access.mask).popcount(), core.typeOf(access.value), piece))
    rule = nullptr;
  return rule ? fitToRule(core, access, *rule) : expandMasked(core, access);
}

} // namespace pleat::legalize
