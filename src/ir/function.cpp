#include "ir/function.h"

#include <algorithm>
#include <bit>

namespace pleat {
namespace {

bool bitAt(std::span<const uint8_t> bytes, size_t position) {
  return bytes[position / 8] >> position % 8 & 1;
}

/// The bit of a sign-extended number.
bool bitAt(int64_t number, unsigned position) { return (number >> std::min(position, 63U) & 1) != 0; }

} // namespace

void Function::clear() {
  symbol = {};
  phase = Phase::Generic;
  attributes = {};
  placement = {};
  signature = {};
  parameters = {};
  order.clear();
  nodes.assign(1, Node());
  blocks.clear();
  edges.clear();
  stackObjects.clear();
  values.clear();
  schedule.clear();
  calls.clear();
  assemblies.clear();
  debugInfo.reset();
  passings.clear();
  cases.clear();
  masks.clear();
  data.clear();
  localSymbols.clear();
  jumpTableEdges.clear();
  resultRegisters.clear();
  frameBytes = 0;
  exceptions = {};
  landings.clear();
  created_.fill(false);
  ++controlFlowVersion;
}

void Function::reserve(size_t instructions) {
  instructions = std::bit_ceil(instructions);
  nodes.reserve(4 * instructions);
  values.reserve(12 * instructions);
  schedule.reserve(12 * instructions);
}

Range Function::copyValues(Range list) {
  const Range copy{static_cast<uint32_t>(values.size()), list.count};
  values.resize(copy.end());
  std::ranges::copy(list.of(values), values.begin() + copy.first);
  return copy;
}

Value Function::constantFromBytes(Type type, std::span<const uint8_t> bytes) {
  const unsigned width = type.elementBits();
  uint64_t element = 0;
  for (unsigned bit = 0; bit < std::min(width, 64U); ++bit)
    element |= uint64_t{bitAt(bytes, bit)} << bit;
  bool isUniform = true;
  for (unsigned bit = std::min(width, 64U); isUniform && bit < type.bits(); ++bit)
    isUniform = bitAt(bytes, bit) == bitAt(static_cast<int64_t>(element), bit % width);
  if (isUniform)
    return constant(type, static_cast<int64_t>(element));
  const auto first = static_cast<uint32_t>(data.size());
  data.insert(data.end(), bytes.begin(), bytes.begin() + type.bytes());
  return create(Op::Data, type, {}, Node::pack(first));
}

std::vector<uint8_t> Function::bytesOf(Value constant) const {
  const Node &node = nodes[constant];
  if (node.op == Op::Data)
    return {dataOf(constant).begin(), dataOf(constant).end()};
  std::vector<uint8_t> bytes(node.type.bytes());
  if (node.op == Op::Constant)
    for (unsigned bit = 0; bit < node.type.bits(); ++bit)
      bytes[bit / 8] |= bitAt(node.immediate, bit % node.type.elementBits()) << bit % 8;
  return bytes;
}

SymbolId Function::addLocalSymbol(const LocalSymbol &local) {
  localSymbols.push_back(local);
  return SymbolId::local(localSymbols.size() - 1);
}

SymbolId Function::addPooledConstant(std::span<const uint8_t> bytes, uint32_t alignment) {
  // The object's pool merges all equal constants. Here that only lets neighbouring users share a load.
  constexpr size_t mostCompared = 4;
  for (size_t index = localSymbols.size() - std::min(localSymbols.size(), mostCompared);
       index < localSymbols.size(); ++index)
    if (const LocalSymbol &known = localSymbols[index]; known.kind == LocalSymbol::Kind::Constant &&
                                                        known.alignment == alignment &&
                                                        std::ranges::equal(known.contents.of(data), bytes))
      return SymbolId::local(index);
  const Range contents{static_cast<uint32_t>(data.size()), static_cast<uint32_t>(bytes.size())};
  data.insert(data.end(), bytes.begin(), bytes.end());
  return addLocalSymbol({.kind = LocalSymbol::Kind::Constant, .alignment = alignment, .contents = contents});
}

void Function::setParameters(BlockId block, std::span<const Type> types) {
  blocks[block].parameters = {static_cast<uint32_t>(values.size()), static_cast<uint32_t>(types.size())};
  for (const Type type : types) {
    const Value parameter = create(Op::Parameter, type);
    nodes[parameter].block = block;
    values.push_back(parameter);
  }
}

void Function::setSuccessors(BlockId block, std::span<const Edge> list) {
  blocks[block].successors = {static_cast<uint32_t>(edges.size()), static_cast<uint32_t>(list.size())};
  edges.insert(edges.end(), list.begin(), list.end());
  ++controlFlowVersion;
}

} // namespace pleat
