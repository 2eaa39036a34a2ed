// Makes a switch of a chain of tests for equality, and a table of a switch that only chooses constants.
//
//   switch %x [0: 1, 1: 2, 2: 3] -> b1, b2(7), b2(9), b2(4)     ->     branch (ult %x, 3), b3, b1
//                                                                      b3: jump b2(load table + %x)
#include "optimize/editing.h"
#include "optimize/workbench.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

constexpr size_t minCases = 3, maxTableEntries = 4096, maxTables = 4;
constexpr unsigned minDensityPercent = 40;

class SwitchFormation final : public Step {
public:
  using Step::Step;

  bool run() override {
    if (function_.order.size() < 2)
      return false;
    flow_.updateOrder(function_);
    builder_.attach(function_);
    const uint64_t version = function_.controlFlowVersion;
    isChained_.assign(function_.blocks.size(), false);
    const bool mayHaveTables = program_.target.machine().hasLibrary &&
                               function_.source->attributes->valueOf("no-jump-tables") != "true";
    for (size_t position = 0, count = function_.order.size(); position < count; ++position) {
      const BlockId block = function_.order[position];
      if (!isChained_[block] && terminatorOf(function_, block) == Op::Branch)
        joinChain(block);
      if (mayHaveTables && terminatorOf(function_, block) == Op::Switch)
        makeTables(block);
    }
    insertions_.commit(function_);
    return function_.controlFlowVersion != version;
  }

private:
  //===--- Chains ---===//

  /// The comparison for equality with a constant that ends the block, or none.
  Value equalityIn(BlockId block) const {
    const Value last = function_.terminator(block);
    const Value test = function_[last].op == Op::Branch ? function_.operand(last, 0) : Value();
    return isOneOf(function_[test].op, {Op::Eq, Op::Ne}) &&
                   function_.isConstant(function_.operand(test, 1)) &&
                   isWord(function_.typeOf(function_.operand(test, 0))) &&
                   !function_[firstEdgeOf(function_, block)].isMeasured
               ? test
               : Value();
  }

  bool continuesChain(BlockId block, Value selector) {
    const Value test = equalityIn(block);
    if (!test || function_.operand(test, 0) != selector || flow_.predecessors(block).size() != 1 ||
        !function_[block].parameters.empty())
      return false;
    return llvm::all_of(instructionsOf(function_, block), [&](Value node) {
      return node == function_.terminator(block) || (node == test && uses_[test] == 1);
    });
  }

  void joinChain(BlockId head) {
    constexpr size_t minCasesApart = 4;
    const Value first = equalityIn(head);
    if (!first)
      return;
    const Value selector = function_.operand(first, 0);
    llvm::SmallVector<BlockId, 8> chain;
    llvm::SmallVector<Edge, 8> edges(1);
    llvm::SmallVector<SwitchCase, 8> cases;
    llvm::SmallSet<int64_t, 8> values;
    for (BlockId block = head; block == head || continuesChain(block, selector); block = edges[0].to) {
      const Value test = equalityIn(block);
      const int64_t value = function_[function_.operand(test, 1)].immediate;
      if (!values.insert(value).second)
        break;
      const unsigned side = function_[test].op == Op::Eq ? 0 : 1;
      const Edge equal = function_[function_.successors(block)[side]];
      if (edges.size() == 1 || edges.back().to != equal.to ||
          !haveSameArguments(function_, edges.back(), equal))
        edges.push_back(equal);
      cases.push_back({value, static_cast<uint32_t>(edges.size() - 1)});
      edges[0] = function_[function_.successors(block)[1 - side]];
      chain.push_back(block);
    }
    if (cases.size() < (edges.size() > cases.size() ? minCasesApart : minCases))
      return;
    for (const BlockId block : llvm::drop_begin(chain)) {
      isChained_[block] = true;
      for (const Edge &edge : llvm::ArrayRef(edges).take_front(edges.size() <= maxTables ? edges.size() : 0))
        bench_.notes.handOver(block, edge.to, insertions_);
    }
    for (Edge &edge : edges)
      edge.probability = 1 / static_cast<float>(edges.size());
    const uint32_t location = function_[function_.terminator(head)].location;
    builder_.reopen(head);
    builder_.setLocation(location);
    builder_.add(Op::Switch, Type(), {selector},
                 Node::pack(function_.cases.size(), static_cast<int32_t>(cases.size())));
    llvm::append_range(function_.cases, cases);
    function_.setSuccessors(head, edges);
  }

  //===--- Tables ---===//

  /// The entries for one parameter of the block that the cases lead to.
  using Column = llvm::SmallVector<Value, 32>;

  Value resize(Value value, Type type, Op extension) {
    const Type from = function_.typeOf(value);
    return from == type ? value
                        : builder_.add(from.bits() > type.bits() ? Op::Truncate : extension, type, {value});
  }

  Value lookUp(const Column &column, Value index) {
    const Type type = function_.typeOf(column[0]), integer = type.asInteger();
    const auto entry = [&](size_t position) {
      return static_cast<uint64_t>(function_[column[position]].immediate);
    };
    const auto number = [&](Type of, uint64_t value) {
      return function_.constant(of, static_cast<int64_t>(value));
    };
    const uint64_t step = entry(1) - entry(0);
    bool isLinear = true;
    unsigned bits = 1;
    for (size_t position = 0; position < column.size(); ++position) {
      isLinear &= entry(position) == entry(0) + position * step;
      bits = std::max<unsigned>(bits, std::bit_width(function_[column[position]].unsignedImmediate()));
    }
    Value result;
    if (isLinear) {
      const Value scaled =
          builder_.binary(Op::Mul, resize(index, integer, Op::ZeroExtend), number(integer, step));
      result = builder_.binary(Op::Add, scaled, number(integer, entry(0)));
    } else if (const Type word = program_.pointer; bits == 1 && column.size() <= word.bits()) {
      uint64_t packed = 0;
      for (size_t position = 0; position < column.size(); ++position)
        packed |= (entry(position) & 1) << position;
      const Value shifted =
          builder_.add(Op::LShr, word, {number(word, packed), resize(index, word, Op::ZeroExtend)});
      result = resize(builder_.binary(Op::And, shifted, 1), integer, Op::ZeroExtend);
    } else {
      const unsigned bytes = std::bit_ceil((bits + 7) / 8);
      std::vector<uint8_t> table;
      for (const Value value : column)
        for (unsigned byte = 0; byte < bytes; ++byte)
          table.push_back(function_[value].unsignedImmediate() >> 8 * byte);
      const Value offset =
          builder_.binary(Op::Shl, resize(index, word, Op::ZeroExtend), std::countr_zero(bytes));
      const Value start = function_.addressOf(function_.addPooledConstant(table, bytes), word);
      const Value address = builder_.add(Op::Add, word, {start, offset}, 0, Node::Indexes);
      result = resize(builder_.load(Type::integer(8 * bytes), address, bytes), integer, Op::ZeroExtend);
    }
    return type == integer ? result : builder_.add(Op::Bitcast, type, {result});
  }

  void makeTables(BlockId block) {
    const Value choice = function_.terminator(block), selector = function_.operand(choice, 0);
    const std::span<const SwitchCase> cases = function_.switchCases(choice);
    const IdRange<EdgeId> edges = function_.successors(block);
    const auto [least, most] = std::ranges::minmax(cases, {}, &SwitchCase::value);
    const uint64_t last = static_cast<uint64_t>(most.value) - static_cast<uint64_t>(least.value);
    const BlockId join = function_[edges[edges.size() - 1]].to;
    Edge otherwise = function_[edges[0]];
    const bool hasNoDefault =
        terminatorOf(function_, otherwise.to) == Op::Unreachable && isEmpty(function_, otherwise.to);
    if (cases.size() < minCases || edges.size() < 2 || last >= maxTableEntries ||
        cases.size() * 100 < (last + 1) * minDensityPercent ||
        (cases.size() <= last && otherwise.to != join && !hasNoDefault) ||
        llvm::any_of(cases,
                     [&](const SwitchCase &each) { return function_[edges[each.successor]].to != join; }))
      return;
    std::vector<EdgeId> rows(last + 1, edges[hasNoDefault ? cases[0].successor : 0]);
    for (const SwitchCase &each : cases)
      rows[each.value - least.value] = edges[each.successor];
    const auto isSameInAllRows = [&](uint32_t position) {
      return llvm::all_of(rows, [&](EdgeId row) {
        return areAlike(function_, function_.arguments(row)[position],
                        function_.arguments(rows[0])[position]);
      });
    };
    llvm::SmallVector<std::pair<uint32_t, Column>, maxTables> columns;
    for (uint32_t position = 0; position < function_[join].parameters.count; ++position) {
      if (isSameInAllRows(position))
        continue;
      Column &column = columns.emplace_back(position, Column()).second;
      for (const EdgeId row : rows) {
        const Node &entry = function_[column.emplace_back(function_.arguments(row)[position])];
        if (entry.op != Op::Constant || entry.type.isVector() || entry.type.bits() > 64 ||
            columns.size() > maxTables)
          return;
      }
    }

    Values arguments(function_.arguments(rows[0]).begin(), function_.arguments(rows[0]).end());
    const Type type = function_.typeOf(selector);
    builder_.reopen(block);
    builder_.setLocation(function_[choice].location);
    const Value index = builder_.binary(Op::Sub, selector, least.value);
    if (!hasNoDefault) {
      const BlockId inRange = function_.addBlock();
      builder_.branch(builder_.compare(Op::ULe, index, function_.constant(type, static_cast<int64_t>(last))),
                      {inRange, {}, 1 - otherwise.probability, otherwise.isMeasured}, otherwise);
      builder_.open(inRange);
    }
    for (const auto &[position, column] : columns)
      arguments[position] = lookUp(column, index);
    builder_.jump(join, arguments);
  }

  Builder builder_;
  Insertions insertions_;
  IdVector<BlockId, uint8_t> isChained_;
};

} // namespace

StepPointer createSwitchFormation(Workbench &bench) { return std::make_unique<SwitchFormation>(bench); }

} // namespace pleat::optimize
