#include "import/debug_bind_nodes.h"

#include "ir/block_editor.h"

#include <algorithm>

namespace pleat {
namespace {

class BindNodes {
public:
  explicit BindNodes(Function &function) : function_(function), info_(*function.debugInfo) {}

  Value make(uint32_t piece, uint32_t meaning, bool isSteady) {
    const FunctionDebugInfo::Piece &bytes = info_.pieces[piece];
    FunctionDebugInfo::Binding binding{bytes.variable, bytes.offset, bytes.offset + bytes.bytes,
                                       info_.meanings[meaning], isSteady};
    operands_.clear();
    binding.meaning.term = onOperands(binding.meaning.term);
    info_.bindings.push_back(binding);
    return function_.create(Op::Bind, Type(), operands_, static_cast<int64_t>(info_.bindings.size() - 1));
  }

  /// The earliest place at which the Bind's only operand is there.
  CodePlace firstPlaceFor(Value bind) const {
    if (function_[bind].operands.empty() || !function_[function_.operand(bind, 0)].block)
      return {function_.order.front(), 0};
    const Value operand = function_.operand(bind, 0);
    const BlockId block = function_[operand].block;
    const auto code = function_.code(block);
    // A call's results are made just after the call, and are in no block's code.
    return {block, function_[operand].op == Op::Parameter
                       ? 0
                       : static_cast<uint32_t>(std::ranges::upper_bound(code, operand) - code.begin())};
  }

private:
  DebugTermId onOperands(DebugTermId id) {
    if (!id)
      return id;
    DebugTerm term = info_.terms[id];
    if (term.kind == DebugTerm::Kind::Node || term.kind == DebugTerm::Kind::StackAddress) {
      operands_.push_back(
          term.kind == DebugTerm::Kind::Node
              ? Value(term.immediate)
              : function_.create(Op::StackAddress, Type::integer(term.bits), {}, term.immediate));
      return info_.termFor(Value(operands_.size() - 1), term.bits);
    }
    term.first = onOperands(term.first);
    term.second = onOperands(term.second);
    return info_.terms.append(term);
  }

  Function &function_;
  FunctionDebugInfo &info_;
  llvm::SmallVector<Value, 2> operands_;
};

} // namespace

void addBindNodes(std::span<const DebugChange> changes, std::span<const CodePlace> places,
                  Function &function) {
  FunctionDebugInfo &info = *function.debugInfo;
  for (const FunctionDebugInfo::Piece &piece : info.pieces)
    info.variables[piece.variable].bytes += piece.bytes;
  BindNodes nodes(function);
  std::vector<std::pair<CodePlace, Value>> binds;
  for (uint32_t piece = 0; piece < info.pieces.size(); ++piece)
    if (const uint32_t meaning = info.pieces[piece].meaning; meaning != 0) {
      const Value bind = nodes.make(piece, meaning, true);
      binds.emplace_back(nodes.firstPlaceFor(bind), bind);
    }
  for (const DebugChange &change : changes)
    binds.emplace_back(places[change.position], nodes.make(change.piece, change.meaning, false));
  std::ranges::sort(binds, {}, [](const auto &each) { return std::pair(each.first.block, each.second); });
  BlockEditor editor(function);
  for (const auto &[place, bind] : binds) {
    editor.open(place.block);
    editor.insert(place.index, bind);
  }
  editor.commit();
}

} // namespace pleat
