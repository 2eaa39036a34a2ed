#include "ir/verify.h"

#include "ir/control_flow.h"
#include "ir/error.h"

#include <algorithm>
#include <cmath>

namespace pleat {
namespace {

constexpr float probabilityTolerance = 0.01F;

class Verifier {
public:
  Verifier(const Function &function, const Module &module)
      : function_(function), module_(module), definitions_(function.nodes.size()),
        positions_(function.blocks.size(), absent) {}

  void run() {
    require(!function_.order.empty(), "the function has no blocks");
    for (uint32_t position = 0; position < function_.order.size(); ++position) {
      block_ = function_.order[position];
      require(block_.index < positions_.size() && positions_[block_] == absent,
              "the block is repeated or unknown");
      positions_[block_] = position;
    }
    block_ = function_.order.front();
    require(function_[block_].parameters.empty(), "the entry has parameters");
    require(function_.parameters.count == function_.signature.parameters.count,
            "the parameters do not match the signature");
    for (const Value parameter : function_.parameters.of(function_.values))
      define(parameter, Op::Parameter);
    forEachBlock(&Verifier::checkShape);

    // The analysis sorts the blocks and refines probabilities, so it gets a copy.
    Function copy = function_;
    flow_.update(copy);
    isReachable_.assign(function_.blocks.size(), false);
    for (const BlockId block : copy.order)
      isReachable_[block.index] = true;
    forEachBlock(&Verifier::checkCode);
  }

private:
  static constexpr uint32_t absent = ~0U;
  struct Definition {
    BlockId block;
    uint32_t step = 0; ///< 0 for a parameter; the instructions count from 1.
  };

  void require(bool holds, const char *fault) const {
    if (holds)
      return;
    std::string place = block_ ? " in b" + std::to_string(block_.index) : "";
    if (node_ && isGeneric(function_[node_].op))
      place += ", instruction " + std::to_string(step_) + " (" +
               std::string(infoOf(function_[node_].op).spelling) + ")";
    throw CompileError("invalid code" + place + ": " + fault);
  }

  void forEachBlock(void (Verifier::*check)()) {
    for (const BlockId block : function_.order) {
      block_ = block;
      node_ = {};
      step_ = 0;
      (this->*check)();
    }
  }

  bool exists(Value value) const { return value.isNode() && value.index < function_.nodes.size(); }

  void define(Value value, std::optional<Op> expected = std::nullopt) {
    require(exists(value) && !definitions_[value].block, "a value is missing, or defined twice");
    require(!expected || function_[value].op == expected, "a parameter or result is another kind of node");
    require(function_[value].block == block_, "a node names another block than its own");
    definitions_[value] = {block_, step_};
  }

  void checkShape() {
    for (const Value parameter : function_.parametersOf(block_))
      define(parameter, Op::Parameter);
    const std::span<const Value> code = function_.code(block_);
    require(!code.empty(), "the block is empty");
    for (const Value value : code) {
      ++step_;
      define(value);
      node_ = value;
      const Node &node = function_[value];
      require(isGeneric(node.op) && !has(node.op, OpInfo::Blockless | OpInfo::Pseudo) &&
                  !isOneOf(node.op, {Op::Parameter, Op::Result, Op::Alias}),
              "this is no generic instruction");
      require(has(node.op, OpInfo::Terminates) == (step_ == code.size()),
              "a terminator must end the block, and only that");
      if (node.op != Op::Call)
        continue;
      require(node.index() < function_.calls.size(), "there is no such call site");
      for (const Value result : function_.calls[node.index()].results.of(function_.values))
        define(result, Op::Result);
    }
    for (const Edge &edge : function_[block_].successors.of(function_.edges))
      require(edge.to.index < positions_.size() && positions_[edge.to] != absent && positions_[edge.to] != 0,
              "an edge leads to the entry, or to a block that is not in use");
  }

  void checkCode() {
    const bool isReachable = isReachable_[block_.index];
    if (isReachable && positions_[block_] != 0)
      require(positions_[flow_.dominator(block_)] < positions_[block_],
              "the block comes before its dominator");
    if (isReachable && function_[block_].label)
      require(flow_.predecessors(block_).size() <= 1, "a block with a label has several predecessors");
    for (const Value value : function_.code(block_)) {
      ++step_;
      node_ = value;
      for (const Value operand : function_.operands(value))
        checkUse(operand);
      const Node &node = function_[value];
      const int count = infoOf(node.op).operandCount;
      require(count < 0 || node.operands.count == static_cast<unsigned>(count), "wrong number of operands");
      require(hasRightTypes(node), "wrong types");
    }
    checkEdges();
  }

  void checkUse(Value value) const {
    require(exists(value), "an operand is missing");
    const Node &node = function_[value];
    require(isGeneric(node.op) && node.op != Op::Alias, "an operand is an alias or a machine instruction");
    require(!node.type.isNone(), "an operand has no type");
    if (has(node.op, OpInfo::Blockless))
      return checkFloating(node);
    const Definition &definition = definitions_[value];
    require(static_cast<bool>(definition.block), "an operand is in no block");
    if (isReachable_[block_.index])
      require(definition.block == block_
                  ? definition.step < step_
                  : isReachable_[definition.block.index] && flow_.dominates(definition.block, block_),
              "an operand's definition does not dominate it");
  }

  void checkFloating(const Node &node) const {
    if (node.op == Op::Constant && node.type.elementBits() < 64) {
      const int64_t above = node.immediate >> (node.type.elementBits() - 1);
      require(above == 0 || above == -1, "a constant is not sign-extended");
    } else if (node.op == Op::Data) {
      require(node.index() + size_t{node.type.bytes()} <= function_.data.size(), "a constant lacks its data");
    } else if (node.op == Op::StackAddress) {
      require(node.index() < function_.stackObjects.size(), "there is no such stack object");
    } else if (node.op == Op::Symbol || node.op == Op::Reference) {
      const SymbolId symbol = node.symbol();
      require(symbol.index() < (symbol.isLocal() ? function_.localSymbols.size() : module_.symbols.size()),
              "there is no such symbol");
    }
  }

  void checkEdges() const {
    const Node &node = function_[node_];
    const std::span<const Edge> edges = function_[block_].successors.of(function_.edges);
    const bool hasAny = node.op == Op::Switch || node.op == Op::IndirectJump;
    const size_t expected = node.op == Op::Branch || node.op == Op::Try ? 2 : node.op == Op::Jump ? 1 : 0;
    require(hasAny ? !edges.empty() : edges.size() == expected, "wrong number of successors");
    if (node.op == Op::Switch)
      for (const SwitchCase &entry : std::span(function_.cases).subspan(node.index(), node.offset()))
        require(entry.successor < edges.size(), "a case has no successor");
    double total = 0;
    for (const Edge &edge : edges) {
      require(edge.probability >= 0, "a probability is negative or not a number");
      total += edge.probability;
      const std::span<const Value> parameters = function_.parametersOf(edge.to);
      require(edge.arguments.count == parameters.size(), "an edge has the wrong number of arguments");
      for (size_t index = 0; index < parameters.size(); ++index) {
        const Value argument = function_.values[edge.arguments.first + index];
        checkUse(argument);
        require(function_.typeOf(argument) == function_.typeOf(parameters[index]),
                "an edge's argument has the wrong type");
      }
    }
    require(edges.empty() || std::abs(total - 1) < probabilityTolerance,
            "the probabilities do not add up to 1");
  }

  Type operandType(const Node &node, unsigned position) const {
    return function_.typeOf(function_.values[node.operands.first + position]);
  }
  /// Whether the operands from `first` on have the type.
  bool operandsAre(const Node &node, Type type, unsigned first = 0) const {
    return std::ranges::all_of(node.operands.of(function_.values).subspan(first),
                               [&](Value operand) { return function_.typeOf(operand) == type; });
  }

  bool hasRightTypes(const Node &node) const {
    const Type type = node.type, first = node.operands.empty() ? Type() : operandType(node, 0);
    auto isInteger = [&](unsigned position) { return operandType(node, position).isScalarInteger(); };
    if (has(node.op, OpInfo::Compares))
      return operandsAre(node, first) && first.isFloat() == isFloatComparison(node.op) && type.isInteger() &&
             type.lanes() == first.lanes();
    if (has(node.op, OpInfo::Arithmetic))
      return operandsAre(node, type) && type.isFloat() == has(node.op, OpInfo::FloatArithmetic);
    if (has(node.op, OpInfo::ConvertsNumber))
      return type.isVector() == first.isVector() &&
             isRightConversion(node.op, first.element(), type.element());
    switch (node.op) {
    case Op::Freeze:
    case Op::Lookup:
    case Op::Permute: return operandsAre(node, type);
    case Op::Select:
      return first.isInteger() && (!first.isVector() || first.lanes() == type.lanes()) &&
             operandsAre(node, type, 1);
    case Op::Bitcast: return first.bits() == type.bits();
    case Op::Splat:
    case Op::ScalarToVector: return type.isVector() && first == type.element();
    case Op::ExtractLane: return first.isVector() && type == first.element() && isInteger(1);
    case Op::InsertLane:
      return type.isVector() && first == type && operandType(node, 1) == type.element() && isInteger(2);
    case Op::BuildVector:
      return type.isVector() && node.operands.count == type.lanes() && operandsAre(node, type.element());
    case Op::Shuffle:
      return operandsAre(node, first) && first.element() == type.element() &&
             node.index() + type.lanes() <= function_.masks.size() &&
             std::ranges::all_of(function_.shuffleMask(node_), [&](int32_t lane) {
               return lane >= -1 && lane < 2 * static_cast<int32_t>(first.lanes());
             });
    case Op::Resize: return type.isVector() && first.isVector() && type.element() == first.element();
    case Op::Intrinsic:
    case Op::IntrinsicWithEffects: return true;
    case Op::RotateLanes: return type.isVector() && first == type && isInteger(1);
    case Op::Reduce: return first.isVector() && !type.isVector() && type.bits() >= first.elementBits();
    case Op::BankLoad:
    case Op::BankStore:
      return type == (node.op == Op::BankStore ? Type() : first) && operandType(node, 1) == first &&
             (isInteger(2) || operandType(node, 2) == first);
    case Op::Load:
    case Op::AtomicLoad:
    case Op::StackAllocate: return !type.isNone() && isInteger(0);
    case Op::MaskedLoad:
    case Op::MaskedStore:
    case Op::Gather:
    case Op::Scatter:
      return type == (has(node.op, OpInfo::Stores) ? Type() : first) && operandType(node, 1).isInteger() &&
             operandType(node, 1).lanes() == first.lanes() && isInteger(2) &&
             (node.operands.count == 3 || (operandType(node, 3).lanes() == first.lanes() &&
                                           function_.isConstant(function_.operand(node_, 4)) &&
                                           function_.isConstant(function_.operand(node_, 5))));
    case Op::AtomicUpdate:
    case Op::AtomicSwap:
    case Op::AtomicAdd:
    case Op::AtomicAnd:
    case Op::AtomicOr:
    case Op::AtomicXor: return (type.isNone() || type == first) && isInteger(1);
    case Op::CompareAndSwap: return type == first && type == operandType(node, 1) && isInteger(2);
    case Op::ThreadLocal: return type == first && function_[function_.operand(node_, 0)].op == Op::Symbol;
    case Op::ThreadPointer:
    case Op::Caught:
    case Op::ReadRegister:
    case Op::StackSave: return type.isScalarInteger();
    case Op::Store: return type.isNone() && isInteger(1);
    case Op::Call: {
      const CallSite &site = function_.calls[node.index()];
      return type.isNone() && node.operands.count == site.signature.parameters.count + 1 && isInteger(0) &&
             site.results.count == site.signature.results.count;
    }
    case Op::Return: return type.isNone() && node.operands.count == function_.signature.results.count;
    default:
      return type.isNone() && std::ranges::all_of(function_.operands(node_), [&](Value operand) {
               return function_.typeOf(operand).isScalarInteger();
             });
    }
  }

  static bool isRightConversion(Op op, Type from, Type to) {
    switch (op) {
    case Op::Truncate: return from.isInteger() && to.isInteger() && to.bits() < from.bits();
    case Op::FExtend: return from.isFloat() && to.isFloat() && to.bits() > from.bits();
    case Op::FTruncate: return from.isFloat() && to.isFloat() && to.bits() < from.bits();
    case Op::FloatToSigned:
    case Op::FloatToUnsigned: return from.isFloat() && to.isInteger();
    case Op::SignedToFloat:
    case Op::UnsignedToFloat: return from.isInteger() && to.isFloat();
    default: return from.isInteger() && to.isInteger() && to.bits() > from.bits();
    }
  }

  const Function &function_;
  const Module &module_;
  IdVector<Value, Definition> definitions_;
  IdVector<BlockId, uint32_t> positions_;
  std::vector<bool> isReachable_;
  ControlFlow flow_;
  BlockId block_; ///< These three say what is being checked.
  Value node_;
  uint32_t step_ = 0;
};

} // namespace

void verifyGeneric(const Function &function, const Module &module) { Verifier(function, module).run(); }

} // namespace pleat
