#include "select/addresses.h"

#include "select/selector.h"
#include "target/instructions.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

constexpr unsigned maxAbsorbedOffsets = 4;
/// The limit on a frame's size leaves this much room around each object in it.
constexpr int64_t maxOffsetOutsideObject = 1 << 19;

bool isSum(const Node &node) { return node.op == Op::Add || (node.op == Op::Or && node.is(Node::Exact)); }

/// Whether the address is more than a base and constants.
bool hasVariableTerm(const Function &function, Value address) {
  for (unsigned count = 0; count <= maxAbsorbedOffsets && isSum(function[address]); ++count) {
    if (!function.isConstant(function.operand(address, 1)))
      return true;
    address = function.operand(address, 0);
  }
  return function[address].op == Op::Mul;
}

/// Such a sum is better left to the rule for an addition with carry.
bool addsCarry(const Function &function, Value sum) {
  Value addend = function.operand(sum, 1);
  while (function[addend].op == Op::ZeroExtend)
    addend = function.operand(addend, 0);
  return function[addend].op == Op::UAddOverflow;
}

} // namespace

/// Absorbing an operation that must be computed anyway would only keep its operands alive for longer.
bool AddressMatcher::mayAbsorb(Value value, bool isOffset, bool forMemory) const {
  const Node &node = function_[value];
  if (!node.block || !uses_.isCounted(value))
    return true;
  const Usage &usage = uses_[value];
  if (!forMemory)
    return usage.count == 1 && node.block == cursor_.block;
  if (isOffset)
    return !usage.asValue || (node.block == cursor_.block && !usage.onEdge);
  if (node.op == Op::Shl)
    return usage.count == 1 || !usage.elsewhere;
  if (node.block == cursor_.block)
    return !usage.onEdge && !(usage.elsewhere && usage.count > 1);
  return usage.count == 1 && !usage.asValue && flow_.loopOf(node.block) == flow_.loopOf(cursor_.block);
}

/// Moves the constants that are added to the value into the displacement, and returns what is left.
Value AddressMatcher::absorbOffsets(Value value, Address &address, const AddressMode &mode,
                                    unsigned scaleLog2, bool forMemory) {
  for (unsigned count = 0; count < maxAbsorbedOffsets && isSum(function_[value]); ++count) {
    const Node &offset = function_[function_.operand(value, 1)];
    if (offset.op != Op::Constant || !llvm::isInt<32>(offset.immediate) ||
        (value != address.root && !mayAbsorb(value, true, forMemory)))
      break;
    const int64_t sum = address.displacement + offset.immediate * (int64_t{1} << scaleLog2);
    if (sum < mode.min || sum > mode.max || (mode.multipleOf > 1 && sum % mode.multipleOf != 0))
      break;
    address.displacement = sum;
    ++address.operations;
    value = function_.operand(value, 0);
  }
  return value;
}

/// Takes a shift by a constant as the scaled index, if the mode has that scale.
bool AddressMatcher::absorbIndex(Value value, Address &address, const AddressMode &mode, bool forMemory) {
  if (function_[value].op != Op::Shl)
    return false;
  const Node &count = function_[function_.operand(value, 1)];
  if (count.op != Op::Constant || count.immediate < 0 || count.immediate > 8 ||
      (mode.scales >> count.immediate & 1) == 0 || !mayAbsorb(value, false, forMemory))
    return false;
  address.scaleLog2 = count.immediate;
  ++address.operations;
  address.index = function_.operand(value, 0);
  if (uses_.hasOneUse(address.index))
    address.index = absorbOffsets(address.index, address, mode, address.scaleLog2, false);
  return true;
}

/// For a mode that extends its index: takes such an extension, and any shift around it.
bool AddressMatcher::absorbNarrowIndex(Value value, Address &address, const AddressMode &mode,
                                       bool forMemory) {
  const bool isShifted = function_[value].op == Op::Shl && function_.isConstant(function_.operand(value, 1));
  const uint64_t shift = isShifted ? function_[function_.operand(value, 1)].unsignedImmediate() : 0;
  if (shift > 8 || (mode.scales >> shift & 1) == 0 || (isShifted && !mayAbsorb(value, false, forMemory)))
    return false;
  const Value wide = isShifted ? function_.operand(value, 0) : value;
  const Op op = function_[wide].op;
  const bool extends = op == (mode.hasSignedIndex ? Op::SignExtend : Op::ZeroExtend)
                           ? function_.typeOf(function_.operand(wide, 0)).bits() == mode.indexBits
                           : op == Op::And && !mode.hasSignedIndex &&
                                 function_.isConstant(function_.operand(wide, 1),
                                                      static_cast<int64_t>(llvm::maxUIntN(mode.indexBits)));
  if (!extends || !mayAbsorb(wide, false, forMemory))
    return false;
  address.index = function_.operand(wide, 0);
  address.scaleLog2 = shift;
  address.operations += isShifted ? 2 : 1;
  return true;
}

/// Whether the anchor and the displacement will fit one field, wherever the linker or the frame puts the
/// anchor.
bool AddressMatcher::takesDisplacement(Value anchor, int64_t displacement) const {
  const Node &node = function_[anchor];
  const int64_t offset = node.offset() + displacement;
  if (node.op == Op::Reference)
    return displacement == 0 ||
           (target_.references[node.flags].takesOffset && std::abs(offset) < maxSymbolOffset);
  return std::abs(offset) < maxOffsetOutsideObject ||
         static_cast<uint64_t>(offset) <= function_.stackObjects[StackObjectId(node.index())].size;
}

Address AddressMatcher::match(Value value, const AddressMode &mode, bool forMemory) {
  Address address = matchParts(value, mode, forMemory);
  if (mode.needsIndex && !address.index) {
    address.index = function_.constant(pointer_, 0);
    address.scaleLog2 = std::countr_zero(mode.scales);
  }
  return address;
}

void AddressMatcher::chooseMode(Request &request) {
  const Form &original = target_.form(request.form);
  const auto operands = original.operands.of(target_.operands);
  const Value value =
      request.inputs[std::ranges::find(operands, Operand::Kind::Address, &Operand::kind) - operands.begin()];
  std::optional<std::pair<int, int>> best;
  const auto consider = [&](Op form) {
    const AddressMode &mode = addressModeOf(target_, form);
    const Address address = matchParts(value, mode, true);
    const bool lacksIndex = mode.needsIndex && !address.index;
    const std::pair merit(lacksIndex ? -1 : static_cast<int>(address.operations),
                          -int{target_.form(form).cost});
    if (best && merit <= *best)
      return;
    best = merit;
    request.form = form;
    request.address = lacksIndex ? std::nullopt : std::optional(address);
  };
  consider(request.form);
  // A sum that some other user needs in a register serves as the base here too.
  const bool isComputed =
      uses_.isCounted(value) && function_[value].block && (uses_[value].asValue || uses_[value].takesOffsets);
  const bool mayIndex = !isComputed && hasVariableTerm(function_, value);
  for (const uint32_t other : original.otherModes.of(target_.numbers))
    if ((target_.forms[other].features & ~function_.attributes.features) == 0 &&
        (mayIndex || !addressModeOf(target_, Target::formOp(other)).needsIndex))
      consider(Target::formOp(other));
}

Address AddressMatcher::matchParts(Value value, const AddressMode &mode, bool forMemory) {
  Address address{.root = forMemory ? Value() : value};
  auto isAnchor = [&](Value part, ReferenceSet allowed) {
    const Node &node = function_[part];
    return node.op == Op::Reference && (allowed >> node.flags & 1) != 0 &&
           takesDisplacement(part, address.displacement) &&
           (mode.multipleOf <= 1 ||
            selector_.symbols.isMultipleOf(node, address.displacement, mode.multipleOf));
  };
  Value rest = absorbOffsets(value, address, mode, 0, forMemory);
  const Node &node = function_[rest];
  const bool mayTakeApart = rest == address.root || mayAbsorb(rest, false, forMemory);
  if (isAnchor(rest, mode.alone | (mode.needsBase ? 0 : mode.withRegisters))) {
    address.anchor = rest;
    address.operations += forMemory ? 1 : 0;
    return address;
  }
  if (isSum(node) && mayTakeApart && !function_.isConstant(function_.operand(rest, 1))) {
    Value left = function_.operand(rest, 0), right = function_.operand(rest, 1);
    if (isAnchor(left, mode.withRegisters))
      std::swap(left, right);
    // If the field is short, the anchor is only the low part of a symbol's address and the base holds the
    // high part. Adding a displacement to the low part could then lose a carry.
    if (isAnchor(right, mode.withRegisters) && (address.displacement == 0 || mode.max >= maxSymbolOffset)) {
      address.anchor = right;
      ++address.operations;
      if (Address indexed = address; !mode.needsBase && mode.indexBits == 0 &&
                                     absorbIndex(left, indexed, mode, forMemory) &&
                                     takesDisplacement(right, indexed.displacement))
        return indexed;
      address.base = left;
      return address;
    }
    if (mode.indexBits != 0) {
      if (absorbNarrowIndex(right, address, mode, forMemory))
        rest = left;
      else if (absorbNarrowIndex(left, address, mode, forMemory))
        rest = right;
      address.operations += address.index ? 1 : 0;
    } else if (mode.scales != 0) {
      if (function_[right].op == Op::StackAddress ||
          (function_[left].op == Op::Shl && function_[right].op != Op::Shl))
        std::swap(left, right);
      if (!absorbIndex(right, address, mode, forMemory) && (mode.scales & 1) != 0)
        address.index = uses_.hasOneUse(right) ? absorbOffsets(right, address, mode, 0, false) : right;
      if (address.index) {
        ++address.operations;
        rest = uses_.hasOneUse(left) ? absorbOffsets(left, address, mode, 0, forMemory) : left;
      }
    }
  } else if (node.op == Op::Mul && mayTakeApart && mode.indexBits == 0 &&
             function_.isConstant(function_.operand(rest, 1))) {
    const uint64_t scale = function_[function_.operand(rest, 1)].unsignedImmediate() - 1;
    if (std::has_single_bit(scale) && (mode.scales & scale) != 0) {
      rest = address.index = function_.operand(rest, 0);
      address.scaleLog2 = std::countr_zero(scale);
      address.operations += 2;
    }
  }
  // A mode with an index and no displacement would need the scratch register for every access to an object.
  const bool takesObject = mode.min != mode.max || !(address.index || mode.needsIndex);
  if (function_[rest].op == Op::StackAddress && takesObject && function_.typeOf(rest) == pointer_ &&
      takesDisplacement(rest, address.displacement)) {
    address.anchor = rest;
    ++address.operations;
  } else {
    address.base = rest;
  }
  return address;
}

Value AddressMatcher::blocklessSum(Value base, int64_t offset) {
  return offset == 0 ? base
                     : function_.create(Op::Add, pointer_, {base, function_.constant(pointer_, offset)});
}

bool AddressMatcher::selectAsAddress(Value node) {
  const Op form = target_.legalTypes[target_.typeIndex(function_.typeOf(node))].loadAddress;
  if (form == noForm || addsCarry(function_, node))
    return false;
  Request request{.form = form, .result = node, .resultSlot = 0};
  const auto operands = target_.form(form).operands.of(target_.operands);
  const unsigned position = operands[0].kind == Operand::Kind::Address ? 0 : 1;
  request.address = match(node, target_.addressModes[operands[position].detail], false);
  if (request.address->operations < 2)
    return false;
  selector_.instructions.build(request);
  return true;
}

} // namespace pleat
