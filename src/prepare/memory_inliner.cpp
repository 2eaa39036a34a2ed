#include "prepare/memory_inliner.h"

#include <algorithm>

namespace pleat {
namespace {

constexpr unsigned maxChunkBytes = 32;
constexpr size_t maxCopyChunks = 8, maxFillChunks = 16, maxCompareChunks = 4;

} // namespace

bool MemoryInliner::plan(Value size, uint64_t alignment, unsigned widestBytes, size_t limit) {
  chunks_.clear();
  const Abilities &abilities = rewriter_.abilities;
  if (rewriter_.op(size) != Op::Constant)
    return false;
  const uint64_t total = rewriter_.function[size].unsignedImmediate();
  if (rewriter_.function.attributes.optimizesForSize)
    limit /= 2;
  unsigned bytes =
      abilities.allowsUnalignedAccess() ? widestBytes : std::min<uint64_t>(widestBytes, alignment);
  for (unsigned offset = 0; offset < total; offset += bytes) {
    const uint64_t rest = total - offset;
    const bool mayOverlap = offset != 0 && abilities.allowsUnalignedAccess();
    while ((mayOverlap ? bytes / 2 >= rest : bytes > rest) || abilities.accessType(bytes).isNone())
      bytes /= 2;
    if (chunks_.size() == limit)
      return false;
    chunks_.push_back(
        {abilities.accessType(bytes), static_cast<unsigned>(std::min<uint64_t>(offset, total - bytes))});
  }
  return true;
}

std::vector<uint8_t> MemoryInliner::constantBytes(Value address) {
  const Node &node = rewriter_.function[address];
  if (node.op != Op::Symbol || node.symbol().isLocal() || node.offset() < 0 || chunks_.empty())
    return {};
  if (variables_.empty()) {
    variables_.resize(module_.symbols.size());
    for (const Variable &variable : module_.variables)
      variables_[variable.symbol.index()] = &variable;
  }
  const Symbol &symbol = module_.symbols[node.symbol().index()];
  const Variable *variable = variables_[node.symbol().index()];
  const size_t first = node.offset(), end = first + chunks_.back().offset + chunks_.back().type.bytes();
  if (!variable || !variable->isConstant || !variable->references.empty() || end > variable->size ||
      symbol.isPreemptible || symbol.linkage == Linkage::Weak || symbol.linkage == Linkage::Common)
    return {};
  std::vector<uint8_t> bytes(end - first);
  for (size_t position = first; position < std::min(end, variable->bytes.size()); ++position)
    bytes[position - first] = variable->bytes[position];
  return bytes;
}

Value MemoryInliner::read(const Chunk &chunk, Value address, std::span<const uint8_t> known,
                          uint64_t alignment, Access access) {
  if (known.empty() || chunk.type.isVector())
    return rewriter_.load(chunk.type, address, chunk.offset, alignment, access);
  return rewriter_.function.constantFromBytes(chunk.type, known.subspan(chunk.offset, chunk.type.bytes()));
}

bool MemoryInliner::inlineFill(Value node, size_t limit) {
  constexpr uint64_t everyByte = 0x0101010101010101;
  Function &function = rewriter_.function;
  const Value destination = function.operand(node, 0), byte = function.operand(node, 1);
  const uint64_t alignment = function[node].alignment();
  const bool isConstant = function.isConstant(byte);
  const Value size = function.operand(node, 2);
  const unsigned wordBytes = rewriter_.abilities.pointer().bytes();
  const bool takesWords = !isConstant || (function.isConstant(byte, 0) && function.isConstant(size) &&
                                          function[size].unsignedImmediate() < 4 * uint64_t{wordBytes} &&
                                          rewriter_.abilities.storesZeroPairs());
  if (!plan(size, alignment, takesWords ? wordBytes : maxChunkBytes, limit))
    return false;
  Value pattern;
  for (const Chunk &chunk : chunks_) {
    if (isConstant && (!pattern || rewriter_.type(pattern) != chunk.type))
      pattern =
          function.constant(chunk.type, static_cast<int64_t>((function[byte].immediate & 0xff) * everyByte));
    else if (!pattern)
      pattern = rewriter_.binary(Op::Mul, rewriter_.resize(Op::ZeroExtend, byte, chunk.type), everyByte);
    rewriter_.store(rewriter_.resize(Op::Truncate, pattern, chunk.type), destination, chunk.offset, alignment,
                    function[node].access());
  }
  return true;
}

bool MemoryInliner::inlineTransfer(Value node) {
  const Function &function = rewriter_.function;
  if (function[node].is(Node::Volatile))
    return false;
  if (function[node].op == Op::MemSet)
    return inlineFill(node, maxFillChunks);
  const Value destination = function.operand(node, 0), source = function.operand(node, 1);
  const uint64_t alignment = function[node].alignment();
  if (!plan(function.operand(node, 2), alignment, maxChunkBytes, maxCopyChunks))
    return false;
  const std::vector<uint8_t> known = constantBytes(source);
  // A move reads everything before it writes. A copy goes in pairs, which need fewer registers.
  const size_t batch = function[node].op == Op::MemMove ? maxCopyChunks : 2;
  for (size_t first = 0; first < chunks_.size(); first += batch) {
    const size_t count = std::min(batch, chunks_.size() - first);
    std::array<Value, maxCopyChunks> values;
    for (size_t index = 0; index < count; ++index)
      values[index] = read(chunks_[first + index], source, known, alignment, function[node].access());
    for (size_t index = 0; index < count; ++index)
      rewriter_.store(values[index], destination, chunks_[first + index].offset, alignment,
                      function[node].access());
  }
  return true;
}

bool MemoryInliner::inlineComparison(Value call) {
  Function &function = rewriter_.function;
  const CallSite site = function.calls[function[call].index()];
  if (!site.comparesMemory ||
      !plan(function.operand(call, 3), 1, rewriter_.abilities.pointer().bytes(), maxCompareChunks) ||
      chunks_.empty())
    return false;
  const Value left = function.operand(call, 1), right = function.operand(call, 2);
  const std::vector<uint8_t> knownLeft = constantBytes(left), knownRight = constantBytes(right);
  Value differs, difference;
  for (const Chunk &chunk : chunks_) {
    Value one = read(chunk, left, knownLeft, 1, {}), other = read(chunk, right, knownRight, 1, {});
    if (function.isConstant(one))
      std::swap(one, other);
    if (chunks_.size() == 1) {
      differs = rewriter_.make(Op::Ne, i1, {one, other});
      break;
    }
    const Value bits =
        rewriter_.resize(Op::ZeroExtend, rewriter_.binary(Op::Xor, one, other), chunks_.front().type);
    difference = difference ? rewriter_.binary(Op::Or, difference, bits) : bits;
  }
  if (!differs)
    differs = rewriter_.compare(Op::Ne, difference, 0);
  const Value result = function.values[site.results.first];
  rewriter_.replace(result, rewriter_.resize(Op::ZeroExtend, differs, function.typeOf(result)));
  return true;
}

} // namespace pleat
