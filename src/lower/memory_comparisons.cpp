#include "lower/memory_comparisons.h"

namespace pleat {

void MemoryComparisons::start() {
  const Function &function = code_.function();
  if (std::ranges::none_of(code_.facts().calls, &SourceCall::isBuiltin))
    return;
  hasOtherUses_.assign(function.nodes.size(), false);
  for (const BlockId block : function.order) {
    for (const Value node : function.code(block))
      if (!isOneOf(function[node].op, {Op::Eq, Op::Ne}) || !function.isConstant(function.operand(node, 1), 0))
        for (const Value operand : function.operands(node))
          hasOtherUses_[operand.index] = true;
    for (const EdgeId edge : function.successors(block))
      for (const Value argument : function.arguments(edge))
        hasOtherUses_[argument.index] = true;
  }
}

bool MemoryComparisons::onlyTestsEquality(Value call) const {
  const Function &function = code_.function();
  const Value result = function.values[function.calls[function[call].index()].results.first];
  return code_.module.symbols[function[function.operand(call, 0)].symbol().index()].name == "bcmp" ||
         !hasOtherUses_[result.index];
}

/// With their bytes reversed, words compare as their memory does. Two that may overlap cover the block.
bool MemoryComparisons::expandShortOrdering(Value call) {
  const Function &function = code_.function();
  const Value size = function.operand(call, 3);
  const uint64_t bytes = function.isConstant(size) ? function[size].unsignedImmediate() : 0;
  if (bytes < 2 || bytes > 2 * code_.pointer.bytes() ||
      !code_.target.allowsUnalignedAccess(function.attributes.features) ||
      function.attributes.optimizesForSize)
    return false;
  const Type word = Type::integer(std::min<unsigned>(8 * std::bit_floor(bytes), code_.pointer.bits()));
  const auto wordsAt = [&](uint64_t offset) {
    const auto read = [&](unsigned position) {
      return code_.load(
          word, code_.offsetAddress(function.operand(call, position), static_cast<int64_t>(offset)), 1);
    };
    return std::array{read(1), read(2)};
  };
  std::array words = wordsAt(0);
  if (bytes != word.bytes()) {
    const std::array last = wordsAt(bytes - word.bytes());
    const Value differ = code_.compare(Op::Ne, words[0], words[1]);
    words = {code_.select(differ, words[0], last[0]), code_.select(differ, words[1], last[1])};
  }
  for (Value &each : words)
    each = code_.add(Op::ByteSwap, word, {each});
  const auto oneIf = [&](Op op) {
    return code_.resize(code_.compare(op, words[0], words[1]), i32, Op::ZeroExtend);
  };
  const Value isGreater = oneIf(Op::UGt);
  code_.replaceResults(call, std::array{code_.binary(Op::Sub, isGreater, oneIf(Op::ULt))});
  return true;
}

} // namespace pleat
