#include "optimize/vectors/shadows.h"

#include "ir/block_editor.h"
#include "ir/wrapping.h"

#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {

ShadowRemoval::ShadowRemoval(Function &function, const LoopShape &shape)
    : function_(function), shape_(shape), header_(function[shape.header]),
      initials_(function[shape.entry.edge].arguments),
      nexts_(shape.latch.block ? function[shape.latch.edge].arguments : Range()) {
  constexpr unsigned maxDepth = 3, maxParameters = 32;
  Values parameters, initials, nexts;
  for (uint32_t position = 0; position < (nexts_.count <= maxParameters ? nexts_.count : 0); ++position) {
    const Value parameter = function.values[header_.parameters.first + position],
                initial = function.values[initials_.first + position],
                next = function.values[nexts_.first + position];
    const size_t known = code_.size();
    if (!shape.counterOf(parameter) && computed(next, initial, maxDepth) && code_.size() != known) {
      removed_.emplace_back(parameter, function[parameter]);
      function[parameter] = function[std::exchange(code_.back(), parameter)];
      continue;
    }
    code_.truncate(known);
    parameters.push_back(parameter);
    initials.push_back(initial);
    nexts.push_back(next);
  }
  if (removed_.empty())
    return;
  llvm::append_range(code_, function.code(shape.header));
  setCode(function, shape.header, code_);
  function[shape.header].parameters = function.addValues(parameters);
  function[shape.entry.edge].arguments = function.addValues(initials);
  function[shape.latch.edge].arguments = function.addValues(nexts);
}

/// What is `initial` in the first iteration and `next` of the one before in all others, from a counter. None
/// if the two are not computed alike.
Value ShadowRemoval::computed(Value next, Value initial, unsigned depth) {
  if (const auto counter =
          function_[next].op == Op::Add ? shape_.counterOf(function_.operand(next, 0)) : std::nullopt;
      counter && counter->next == next)
    return areAlike(function_, counter->initial, initial) ? counter->parameter : Value();
  const Node node = function_[next], start = function_[initial];
  const bool adds = node.op == Op::Add && function_.isConstant(function_.operand(next, 1));
  if (depth == 0 || shape_.isInvariant(next) ||
      (!adds && node.op != Op::ZeroExtend && node.op != Op::SignExtend))
    return {};
  Values operands(function_.operands(next).begin(), function_.operands(next).end());
  Value source;
  uint16_t flags = node.flags;
  if (start.op == Op::Constant) {
    // Numbers that are not negative keep every promise of the flags.
    const int64_t number =
        adds ? wrappingSum(start.immediate, wrappingProduct(function_[operands[1]].immediate, -1))
             : start.immediate;
    if (number < 0 || number > start.immediate ||
        number > llvm::maxIntN(function_.typeOf(operands[0]).bits()))
      return {};
    source = function_.constant(function_.typeOf(operands[0]), number);
  } else if (start.op == node.op &&
             (!adds || areAlike(function_, function_.operand(initial, 1), operands[1]))) {
    source = function_.operand(initial, 0);
    flags &= start.flags;
  }
  if (!source || !(operands[0] = computed(operands[0], source, depth - 1)))
    return {};
  return code_.emplace_back(function_.create(node.op, node.type, operands, 0, flags));
}

void ShadowRemoval::undo() {
  if (removed_.empty())
    return;
  for (const auto &[parameter, node] : removed_)
    function_[parameter] = node;
  function_[shape_.header] = header_;
  function_[shape_.entry.edge].arguments = initials_;
  function_[shape_.latch.edge].arguments = nexts_;
}

} // namespace pleat::optimize
