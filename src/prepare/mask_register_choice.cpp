// Where masks have registers of their own, decides which bits live there and which in integer registers.
//
// Bitcasts between a mask and an integer, logic and block parameters can all be had in either bank. They join
// values into webs. Other nodes make or need a value in one bank. Each web that has such a bitcast goes
// wholly into the bank that takes the fewest moves, weighted by frequency.
#include "ir/builder.h"
#include "prepare/abilities.h"
#include "prepare/passes.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace pleat {
namespace {

class MaskRegisterChoice final : public Pass {
public:
  explicit MaskRegisterChoice(PassContext &context) : Pass(context), can_(target_, function_) {
    std::ranges::copy_if(target_.legalTypes, std::back_inserter(masks_), [&](const LegalType &legal) {
      return isMask(legal.type) && target_.typeIndex(Type::integer(legal.type.bits())) != noIndex;
    });
  }

  void run() override {
    if (!function_.mayContain(Op::Bitcast) ||
        std::ranges::none_of(masks_, [&](const LegalType &legal) { return can_.isLegal(legal.type); }))
      return;
    const auto hasCrossing = [&](BlockId block) {
      return std::ranges::any_of(function_.code(block), [&](Value node) { return isCrossing(node); });
    };
    if (std::ranges::none_of(function_.order, hasCrossing))
      return;
    flow_.update(function_);
    facts_.assign(function_.nodes.size(), {});
    joinWebs();
    countMoves();
    rewrite();
  }

private:
  enum Bank : uint8_t { Integers, Masks };
  struct Facts {
    Value leader;
    bool hasCrossing = false;  ///< Of a leader.
    float costs[2] = {};       ///< Of a leader: for putting the web in each bank.
    float demands[2] = {};     ///< How often it is needed in each bank.
    bool leavesAtOnce = false; ///< Its copy in the other bank is made right after it, not before each use.
    Value inside, outside;     ///< It in the web's bank, and in the other.
  };

  static Bank bankOf(Type type) { return isMask(type) ? Masks : Integers; }
  static Type typeIn(Bank bank, Type type) {
    return bank == Masks ? i1.withLanes(type.bits()) : Type::integer(type.bits());
  }
  bool hasTwoBanks(Type type) const {
    return (isMask(type) || type.isScalarInteger()) && type.bits() > 1 && type.bits() <= Type::maxLanes &&
           can_.isLegal(typeIn(Masks, type)) && can_.isLegal(typeIn(Integers, type));
  }
  bool isBlockless(Value value) const { return has(function_[value].op, OpInfo::Blockless); }
  bool isNumber(Value value) const {
    return isOneOf(function_[value].op, {Op::Undefined, Op::Constant, Op::Data});
  }

  bool isCrossing(Value value) const {
    const Node &node = function_[value];
    if (node.op != Op::Bitcast)
      return false;
    const Value source = function_.operand(value, 0);
    return hasTwoBanks(node.type) && hasTwoBanks(function_.typeOf(source)) && !isBlockless(source);
  }

  /// Whether the node can be had in either bank, if its operands are there.
  bool isLink(Value value) const {
    const Op op = function_[value].op;
    return isCrossing(value) || ((op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Freeze) &&
                                 hasTwoBanks(function_.typeOf(value)) &&
                                 std::ranges::all_of(function_.operands(value), [&](Value each) {
                                   return !isBlockless(each) || isNumber(each);
                                 }));
  }

  /// Stores and tests for none or all take either bank, so the move that they seem to need folds away.
  bool takesEither(Value user, unsigned position) const {
    const Op op = function_[user].op;
    if (op == Op::Store)
      return position == 0;
    return (op == Op::Eq || op == Op::Ne) && function_.typeOf(user) == i1 &&
           (function_.isConstant(function_.operand(user, 1), 0) ||
            function_.isConstant(function_.operand(user, 1), -1));
  }

  Value leaderOf(Value value) {
    while (const Value next = facts_[value].leader) {
      if (facts_[next].leader)
        facts_[value].leader = facts_[next].leader;
      value = next;
    }
    return value;
  }
  Facts &webOf(Value value) { return facts_[leaderOf(value)]; }
  bool isInWeb(Value value) { return value.index < facts_.size() && webOf(value).hasCrossing; }
  Bank chosenBank(Value value) {
    const Facts &web = webOf(value);
    return web.costs[Masks] < web.costs[Integers] ? Masks : Integers;
  }

  void join(Value left, Value right) {
    if (isBlockless(right) || (left = leaderOf(left)) == (right = leaderOf(right)))
      return;
    facts_[left].leader = right;
    facts_[right].hasCrossing |= facts_[left].hasCrossing;
  }

  void joinWebs() {
    for (const BlockId block : function_.order) {
      for (const Value node : function_.code(block)) {
        if (!isLink(node))
          continue;
        for (const Value operand : function_.operands(node))
          join(node, operand);
        webOf(node).hasCrossing |= isCrossing(node);
      }
      for (const EdgeId edge : function_.successors(block))
        for (auto [parameter, argument] :
             llvm::zip(function_.parametersOf(function_[edge].to), function_.arguments(edge)))
          if (hasTwoBanks(function_.typeOf(parameter)))
            join(parameter, argument);
    }
  }

  void countMoves() {
    isBlockParameter_.assign(facts_.size(), false);
    for (const BlockId block : function_.order) {
      for (const Value parameter : function_.parametersOf(block)) {
        isBlockParameter_[parameter] = true;
        function_[parameter].block = block;
      }
      for (const Value node : function_.code(block))
        for (auto [position, operand] : llvm::enumerate(function_.operands(node)))
          if (isInWeb(operand) && !isLink(node) && !takesEither(node, position))
            facts_[operand].demands[bankOf(function_.typeOf(operand))] += flow_.frequency(block);
    }
    for (uint32_t index = 1; index < facts_.size(); ++index) {
      const Value value(index);
      if (!isInWeb(value))
        continue;
      const Node &node = function_[value];
      const float frequency = node.block ? flow_.frequency(node.block) : 1;
      const Bank own = bankOf(node.type), other = own == Masks ? Integers : Masks;
      Facts &facts = facts_[value];
      facts.leavesAtOnce = frequency <= facts.demands[own];
      if (isBlockParameter_[value] || isLink(value))
        webOf(value).costs[other] += std::min(frequency, facts.demands[own]);
      else if (node.op != Op::Load)
        webOf(value).costs[other] += frequency;
    }
  }

  Value moved(Value value, Type type) {
    if (function_.typeOf(value) == type)
      return value;
    if (function_[value].op == Op::Undefined)
      return function_.undefined(type);
    return isNumber(value) ? function_.constantFromBytes(type, function_.bytesOf(value))
                           : builder_.add(Op::Bitcast, type, {value});
  }

  Value inside(Value value, Type type) {
    return isInWeb(value) && facts_[value].inside ? facts_[value].inside : moved(value, type);
  }

  /// The value has just been made in its web's bank, though its users know it by another type.
  void define(Value value, Value made, Type known) {
    Facts &facts = facts_[value];
    facts.inside = made;
    if (facts.leavesAtOnce)
      facts.outside = moved(made, known);
  }

  /// The value stays as it is, and enters its web.
  void enter(Value value) {
    if (!isInWeb(value))
      return;
    facts_[value].outside = value;
    facts_[value].inside = moved(value, typeIn(chosenBank(value), function_.typeOf(value)));
  }

  /// Each value of a web keeps its node, and so its type, for its users to look at. New nodes stand for it.
  void rewrite() {
    for (const BlockId block : function_.order)
      for (uint32_t position = function_[block].parameters.first;
           position < function_[block].parameters.end(); ++position)
        if (const Value old = function_.values[position]; isInWeb(old)) {
          const Value parameter =
              function_.create(Op::Parameter, typeIn(chosenBank(old), function_.typeOf(old)));
          function_[parameter].block = block;
          function_.values[position] = facts_[old].inside = parameter;
          renamed_.push_back(old);
        }
    BlockId current;
    auto nextRenamed = renamed_.begin();
    builder_.rewrite(function_, [&](Value node) {
      if (!current)
        for (uint32_t position = function_.parameters.first; position < function_.parameters.end();
             ++position)
          enter(function_.values[position]);
      current = builder_.block();
      for (; nextRenamed != renamed_.end() && function_[*nextRenamed].block == current; ++nextRenamed)
        define(*nextRenamed, facts_[*nextRenamed].inside, function_.typeOf(*nextRenamed));
      visit(node);
    });
    renamed_.clear();
  }

  void visit(Value node) {
    const Node original = function_[node];
    if (isInWeb(node) && isLink(node)) {
      const Type type = typeIn(chosenBank(node), original.type);
      llvm::SmallVector<Value, 2> operands;
      for (uint32_t position = original.operands.first; position < original.operands.end(); ++position)
        operands.push_back(inside(function_.values[position], type));
      return define(node,
                    original.op == Op::Bitcast ? operands[0] : builder_.add(original.op, type, operands),
                    original.type);
    }
    for (uint32_t position = original.operands.first; position < original.operands.end(); ++position)
      if (const Value value = function_.values[position]; isInWeb(value)) {
        const Facts &facts = facts_[value];
        const Value needed = facts.outside
                                 ? facts.outside
                                 : moved(inside(value, function_.typeOf(value)), function_.typeOf(value));
        function_.values[position] = needed;
      }
    if (has(original.op, OpInfo::Terminates))
      for (const EdgeId edge : function_.successors(builder_.block()))
        for (uint32_t index = 0; index < function_[edge].arguments.count; ++index) {
          const Value argument = inside(function_.arguments(edge)[index],
                                        function_.typeOf(function_.parametersOf(function_[edge].to)[index]));
          function_.arguments(edge)[index] = argument;
        }
    builder_.place(node);
    if (original.op != Op::Call)
      return enter(node);
    const Range results = function_.calls[original.index()].results;
    for (uint32_t position = results.first; position < results.end(); ++position)
      enter(function_.values[position]);
  }

  Abilities can_;
  Builder builder_;
  std::vector<LegalType> masks_; ///< Those that are as long as some integer.
  IdVector<Value, Facts> facts_;
  IdVector<Value, uint8_t> isBlockParameter_;
  std::vector<Value> renamed_; ///< Block parameters, in order.
};

} // namespace

std::unique_ptr<Pass> createMaskRegisterChoice(PassContext &context) {
  return std::make_unique<MaskRegisterChoice>(context);
}

} // namespace pleat
