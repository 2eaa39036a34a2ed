#include "optimize/debug/finish.h"

#include "ir/debug_points.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace pleat::optimize {
namespace {

class PointMaker final : DebugFlow {
public:
  explicit PointMaker(Function &function) : function_(function), info_(*function.debugInfo) {}

  void run() {
    listCode();
    std::vector<uint32_t> order(info_.variables.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(
        order, {}, [&](uint32_t variable) { return std::pair(info_.variables[variable].scope, variable); });
    std::ranges::sort(bound_, {}, [](const Bound &each) { return std::pair(each.variable, each.sequence); });
    const std::vector<FunctionDebugInfo::Variable> variables = std::exchange(info_.variables, {});
    for (const uint32_t variable : order) {
      info_.variables.push_back(variables[variable]);
      split(std::ranges::equal_range(bound_, variable, {}, &Bound::variable));
    }
    std::ranges::sort(changes_, {},
                      [](const auto &each) { return std::pair(each.first, each.second.piece); });
    DebugPoints().build(*this, llvm::to_vector(llvm::make_second_range(changes_)), info_);
    info_.bindings = {};
  }

private:
  struct Bound {
    uint32_t variable, sequence, position, start, end, meaning;
    bool isFixed; ///< It names bytes of the frame.
  };

  DebugTermId onValues(DebugTermId id, Value bind) {
    if (!id)
      return id;
    DebugTerm term = info_.terms[id];
    if (term.kind == DebugTerm::Kind::Node) {
      const Value value = function_.operand(bind, term.immediate);
      const Node &node = function_[value];
      if (node.op == Op::StackAddress)
        return info_.terms.append(
            {.kind = DebugTerm::Kind::StackAddress, .bits = term.bits, .immediate = node.immediate});
      return node.op == Op::Undefined ? DebugTermId()
             : node.op == Op::Constant && node.type.isScalarInteger()
                 ? info_.constant(node.immediate, term.bits)
                 : info_.termFor(value, term.bits);
    }
    for (DebugTermId *part : {&term.first, &term.second})
      if (*part && !(*part = onValues(*part, bind)))
        return {};
    return info_.terms.append(term);
  }

  void noteBind(Value bind) {
    FunctionDebugInfo::Binding binding = info_.bindings[function_[bind].immediate];
    const DebugTermId term = binding.meaning.term = onValues(binding.meaning.term, bind);
    if (term)
      info_.meanings.push_back(binding.meaning);
    bound_.push_back(
        {binding.variable, static_cast<uint32_t>(bound_.size()), positionCount(), binding.start, binding.end,
         term ? static_cast<uint32_t>(info_.meanings.size() - 1) : 0,
         term && binding.meaning.isAddress && info_.terms[term].kind == DebugTerm::Kind::StackAddress});
  }

  void listCode() {
    const std::vector<FunctionDebugInfo::Location> locations = info_.locations;
    info_.locations.resize(FunctionDebugInfo::firstLocation);
    positions_.resize(function_.blocks.size());
    for (const BlockId block : function_.order) {
      Range &code = function_[block].code;
      const uint32_t first = positionCount();
      for (const Value node : function_.code(block)) {
        if (function_[node].op == Op::Bind) {
          noteBind(node);
          continue;
        }
        function_.schedule[code.first + positionCount() - first] = node;
        blockAt_.push_back(block.index);
        info_.locations.push_back(locations[function_[node].location]);
        if (function_[node].location != 0)
          function_[node].location = info_.locations.size() - 1;
      }
      code.count = positionCount() - first;
      positions_[block.index] = {first, code.count};
    }
    for (const Edge &edge : function_.edges)
      destinations_.push_back(edge.to.index);
  }

  /// Cuts the last variable into pieces, and turns its bindings into changes of those.
  void split(std::span<const Bound> own) {
    constexpr size_t maxPieces = 64;
    const auto variable = static_cast<uint32_t>(info_.variables.size() - 1),
               first = static_cast<uint32_t>(info_.pieces.size());
    llvm::SmallVector<uint32_t, 8> bounds{0, info_.variables.back().bytes};
    for (const Bound &each : own)
      bounds.append({each.start, each.end});
    llvm::sort(bounds);
    bounds.erase(llvm::unique(bounds), bounds.end());
    // A variable of unknown size has one piece of no bytes.
    const bool isUnsized = bounds.size() == 1;
    bounds.resize(isUnsized ? 2 : bounds.size(), 0);
    const uint32_t count = own.empty() || bounds.size() > maxPieces ? 0 : bounds.size() - 1;
    info_.variables.back().pieces = {first, count};
    for (uint32_t piece = 0; piece < count; ++piece) {
      const auto covering = llvm::make_filter_range(own, [&](const Bound &each) {
        return isUnsized || (each.start <= bounds[piece] && bounds[piece] < each.end);
      });
      const uint32_t meaning = covering.empty() ? 0 : covering.begin()->meaning;
      const bool isSteady = llvm::all_of(
          covering, [&](const Bound &each) { return each.isFixed && info_.areAlike(each.meaning, meaning); });
      info_.pieces.push_back(
          {variable, bounds[piece], bounds[piece + 1] - bounds[piece], isSteady ? meaning : 0});
      if (!isSteady)
        for (const Bound &each : covering)
          changes_.emplace_back(each.sequence, DebugChange{each.position, first + piece, each.meaning});
    }
  }

  uint32_t blockCount() const override { return function_.blocks.size(); }
  uint32_t positionCount() const override { return blockAt_.size(); }
  uint32_t entry() const override { return function_.order.front().index; }
  llvm::ArrayRef<uint32_t> successorsOf(uint32_t block) const override {
    const Range edges = function_[BlockId(block)].successors;
    return llvm::ArrayRef(destinations_).slice(edges.first, edges.count);
  }
  Range positionsOf(uint32_t block) const override { return positions_[block]; }
  uint32_t blockAt(uint32_t position) const override { return blockAt_[position]; }
  bool hasPhi(uint32_t block, uint32_t phi) const override {
    return phi < function_[BlockId(block)].parameters.count;
  }
  Value phiOf(uint32_t block, uint32_t phi, uint32_t bits) const override {
    const Value parameter = function_.parametersOf(BlockId(block))[phi];
    return function_.typeOf(parameter).bits() == bits ? parameter : Value();
  }
  Incoming incomingOf(uint32_t block, uint32_t phi, uint32_t from) const override {
    const llvm::ArrayRef<uint32_t> successors = successorsOf(from);
    const auto index = static_cast<uint32_t>(llvm::find(successors, block) - successors.begin());
    const Value taken = function_.arguments(function_.successors(BlockId(from))[index])[phi];
    const bool isNumber = function_.isConstant(taken) && function_.typeOf(taken).isScalarInteger();
    return {taken, isNumber ? std::optional(function_[taken].immediate) : std::nullopt, index};
  }

  Function &function_;
  FunctionDebugInfo &info_;
  std::vector<Bound> bound_;
  std::vector<std::pair<uint32_t, DebugChange>> changes_; ///< Each with the sequence of its Bind.
  std::vector<Range> positions_;                          ///< By block.
  std::vector<uint32_t> blockAt_;                         ///< By position.
  std::vector<uint32_t> destinations_;                    ///< By edge.
};

} // namespace

void replaceBindsByPoints(Function &function) {
  if (function.debugInfo)
    PointMaker(function).run();
}

} // namespace pleat::optimize
