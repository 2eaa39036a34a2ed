// The llvm.masked intrinsics. A vector of addresses is taken apart into a base, indices and a scale.
#include "import/function_importer.h"

#include "ir/error.h"

#include <llvm/IR/Intrinsics.h>

namespace pleat {

namespace Intrinsic = llvm::Intrinsic;

/// Appends the last four operands of a Gather or a Scatter.
void FunctionImporter::splitAddresses(Value addresses, Values &operands) {
  Function &code = function();
  Value base = code.constant(pointer_, 0), indices = addresses;
  const auto addToBase = [&](Value term) {
    const Node node = code[term];
    if (node.op == Op::Constant)
      base = code.isConstant(base)
                 ? code.constant(pointer_, static_cast<int64_t>(code[base].unsignedImmediate() +
                                                                node.unsignedImmediate()))
                 : builder_.offsetAddress(base, node.immediate);
    else if (node.op == Op::Splat)
      base = code.isConstant(base, 0) ? code.operand(term, 0)
                                      : binary(Op::Add, pointer_, code.operand(term, 0), base);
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
  operands.append({base, indices, code.constant(pointer_, scale), code.constant(pointer_, isSigned)});
}

/// For each lane, how many of those below it are enabled.
Value FunctionImporter::countEnabledBelow(Value mask, Type type) {
  const int lanes = static_cast<int>(type.lanes());
  if (const Op op = function()[mask].op; op == Op::Constant || op == Op::Data) {
    const std::vector<uint8_t> bits = function().bytesOf(mask);
    llvm::APInt counts(type.bits(), 0);
    for (unsigned lane = 0, count = 0; lane < type.lanes(); count += bits[lane / 8] >> lane % 8 & 1, ++lane)
      counts.insertBits(count, lane * type.elementBits(), type.elementBits());
    return function().constantFromBytes(
        type, {reinterpret_cast<const uint8_t *>(counts.getRawData()), type.bytes()});
  }
  const Value own = resize(mask, type, Op::ZeroExtend);
  Value sums = own;
  for (int distance = 1; distance < lanes; distance *= 2) {
    llvm::SmallVector<int, 16> sources;
    for (int lane = 0; lane < lanes; ++lane)
      sources.push_back(lane < distance ? lanes : lane - distance);
    sums = builder_.binary(Op::Add, sums, importShuffle(sums, function().constant(type, 0), sources));
  }
  return builder_.binary(Op::Sub, sums, own);
}

void FunctionImporter::importMaskedAccess(const Item &call, Intrinsic::ID id) {
  if (isDescribed(call) && importTargetIntrinsic(call))
    return;
  const bool stores = call.type->isVoidTy();
  const unsigned position = stores ? 1 : 0;
  const Value value = valueOf(call.operand(stores ? 0 : 2));
  const Value address = valueOf(call.operand(position)), mask = valueOf(call.operand(position + 1));
  const Type type = typeOf(value);
  llvm::Align alignment = call.alignmentOf(position);
  const bool isIndexed = id == Intrinsic::masked_gather || id == Intrinsic::masked_scatter;
  const bool isPacked = id == Intrinsic::masked_expandload || id == Intrinsic::masked_compressstore;
  if (!isIndexed && type.elementBits() % 8 != 0)
    refuse("a masked access of " + type.name() + ", whose lanes are not whole bytes");

  const bool hasBank = target_.machine().bank.addressSpace != 0;
  Values operands{value, mask};
  Op op = stores ? Op::Scatter : Op::Gather;
  if (isIndexed) {
    splitAddresses(address, operands);
  } else if (function().isConstant(mask, -1) && !hasBank) {
    op = stores ? Op::Store : Op::Load;
    operands = stores ? Values{value, address} : Values{address};
  } else if (isPacked) {
    const unsigned bits = std::clamp(std::bit_ceil(type.elementBits()), 16U, pointer_.bits());
    const unsigned bytes = type.element().bytes();
    alignment = llvm::commonAlignment(alignment, bytes);
    operands.append({address, countEnabledBelow(mask, type.withElement(Type::integer(bits))),
                     function().constant(pointer_, bytes), function().constant(pointer_, 1)});
  } else {
    op = stores ? Op::MaskedStore : Op::MaskedLoad;
    operands.push_back(address);
  }
  if (hasBank)
    return importLaneAccess(call, op, operands, alignment);
  call.word = builder_.add(op, stores ? Type() : type, operands, 0, llvm::Log2(alignment)).index;
}

} // namespace pleat
