#include "ir/composer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

bool isLiteral(const Node &node) { return node.op == Op::Constant || node.op == Op::Data; }

} // namespace

Value Composer::integer(Type type, const llvm::APInt &element) {
  return element.isSignedIntN(64) ? function().create(Op::Constant, type, {}, element.getSExtValue())
                                  : constantWithBits(type, llvm::APInt::getSplat(type.bits(), element));
}

Value Composer::constantWithBits(Type type, const llvm::APInt &bits) {
  return function().constantFromBytes(type,
                                      {reinterpret_cast<const uint8_t *>(bits.getRawData()), type.bytes()});
}

Value Composer::laneNumbers(Type type) {
  if (!type.isVector())
    return function().constant(type, 0);
  llvm::APInt bits(type.bits(), 0);
  for (unsigned lane = 0; lane < type.lanes(); ++lane)
    bits.insertBits(llvm::APInt(32, lane).zextOrTrunc(type.elementBits()), lane * type.elementBits());
  return constantWithBits(type, bits);
}

Value Composer::canonical(Op op, Type type, Value left, Value right, uint16_t flags) {
  if (const Node &node = function()[left]; has(node.op, OpInfo::Blockless)) {
    const Node &other = function()[right];
    if (isLiteral(node) ? !isLiteral(other) : !has(other.op, OpInfo::Blockless))
      if (const std::optional<Op> swapped = withSwappedOperands(op))
        return add(*swapped, type, {right, left}, 0, flags);
  }
  return add(op, type, {left, right}, 0, flags);
}

Value Composer::freeze(Value value) {
  const Node &node = function()[value];
  if (node.op == Op::Undefined)
    return function().constant(node.type, 0);
  return has(node.op, OpInfo::Blockless) ? value : add(Op::Freeze, node.type, {value});
}

Value Composer::resize(Value value, Type type, Op extension, uint16_t flags) {
  const Node &node = function()[value];
  if (node.type == type)
    return value;
  const bool narrows = type.elementBits() < node.type.elementBits();
  if (node.op == Op::Constant && type.elementBits() <= 64)
    return function().constant(
        type, extension == Op::SignExtend ? node.immediate : static_cast<int64_t>(node.unsignedImmediate()));
  return add(narrows ? Op::Truncate : extension, type, {value}, 0, flags);
}

Value Composer::splat(Value value, Type type) {
  const Node &node = function()[value];
  if (node.type == type)
    return value;
  if (node.op == Op::Constant || node.op == Op::Undefined)
    return function().create(node.op, type, {}, node.immediate);
  return add(Op::Splat, type, {value});
}

Value Composer::laneOf(Value vector, unsigned lane) {
  const Type type = typeOf(vector);
  return type.isVector() ? add(Op::ExtractLane, type.element(), {vector, function().constant(i32, lane)})
                         : vector;
}

Value Composer::joinLanes(std::span<const Value> lanes) {
  return lanes.size() == 1 ? lanes.front()
                           : add(Op::BuildVector, typeOf(lanes.front()).withLanes(lanes.size()), lanes);
}

Value Composer::shuffle(Value left, Value right, llvm::ArrayRef<int> mask) {
  const auto sourceLanes = static_cast<int>(typeOf(left).lanes());
  const Type type = typeOf(left).withLanes(mask.size());
  auto element = [&](int lane) {
    return lane < 0 ? function().undefined(type.element())
                    : laneOf(lane < sourceLanes ? left : right, lane % sourceLanes);
  };
  if (!type.isVector() || sourceLanes == 1) {
    Values lanes;
    for (const int lane : mask)
      lanes.push_back(element(lane));
    return joinLanes(lanes);
  }
  // LLVM writes a splat as an insertion into lane 0, and a shuffle.
  if (function()[left].op == Op::InsertLane && function().isConstant(function().operand(left, 2), 0) &&
      llvm::all_of(mask, [](int lane) { return lane <= 0; }))
    return splat(function().operand(left, 1), type);
  std::vector<int32_t> &masks = function().masks;
  masks.insert(masks.end(), mask.begin(), mask.end());
  return add(Op::Shuffle, type, {left, right}, Node::pack(masks.size() - mask.size()));
}

void Composer::loadFields(std::span<const ValueField> fields, Value address, uint64_t alignment,
                          Access access, Values &values) {
  for (const ValueField &field : fields) {
    const Value place = offsetAddress(address, static_cast<int64_t>(field.offset));
    const Value loaded =
        addAccess(Op::Load, field.stored, {&place, 1}, llvm::MinAlign(alignment, field.offset), access);
    values.push_back(resize(loaded, field.type, Op::ZeroExtend));
  }
}

void Composer::storeFields(std::span<const ValueField> fields, std::span<const Value> values, Value address,
                           uint64_t alignment, Access access) {
  for (auto [value, field] : llvm::zip_equal(values, fields)) {
    const Value operands[] = {resize(value, field.stored, Op::ZeroExtend),
                              offsetAddress(address, static_cast<int64_t>(field.offset))};
    addAccess(Op::Store, Type(), operands, llvm::MinAlign(alignment, field.offset), access);
  }
}

void Composer::splitAddresses(Value addresses, Values &operands) {
  Function &code = function();
  const Type pointer = typeOf(addresses).element();
  Value base = code.constant(pointer, 0), indices = addresses;
  const auto addToBase = [&](Value term) {
    const Node node = code[term];
    if (node.op == Op::Constant)
      base = code.isConstant(base)
                 ? code.constant(pointer, static_cast<int64_t>(code[base].unsignedImmediate() +
                                                               node.unsignedImmediate()))
                 : offsetAddress(base, node.immediate);
    else if (node.op == Op::Splat)
      base = code.isConstant(base, 0) ? code.operand(term, 0)
                                      : canonical(Op::Add, pointer, code.operand(term, 0), base);
    return node.op == Op::Constant || node.op == Op::Splat;
  };
  constexpr unsigned maxTerms = 8;
  for (unsigned count = 0; count < maxTerms && code[indices].op == Op::Add; ++count) {
    const Value left = code.operand(indices, 0), right = code.operand(indices, 1);
    if (addToBase(right))
      indices = left;
    else if (addToBase(left))
      indices = right;
    else
      break;
  }

  // All of this is at the width of a pointer, where it wraps as the address does.
  constexpr int64_t maxScaleLog2 = 14;
  int64_t scale = 1;
  for (Op op; scale < 1 << maxScaleLog2 && ((op = code[indices].op) == Op::Shl || op == Op::Mul);) {
    const Node &right = code[code.operand(indices, 1)];
    if (right.op != Op::Constant || right.immediate < (op == Op::Shl ? 1 : 2) ||
        right.immediate > (op == Op::Shl ? maxScaleLog2 : 1 << maxScaleLog2))
      break;
    scale *= op == Op::Shl ? int64_t{1} << right.immediate : right.immediate;
    indices = code.operand(indices, 0);
  }
  bool isSigned = true;
  for (const Op extension : {Op::SignExtend, Op::ZeroExtend})
    if (const Node &node = code[indices];
        node.op == extension && typeOf(code.operand(indices, 0)).elementBits() > 1) {
      isSigned = extension == Op::SignExtend || node.is(Node::Exact);
      indices = code.operand(indices, 0);
    }
  operands.append({base, indices, code.constant(pointer, scale), code.constant(pointer, isSigned)});
}

} // namespace pleat
