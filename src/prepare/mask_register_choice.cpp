// On a target with mask registers, decides which bit vectors live in those and which in integer registers.
//
//   %a = bitcast %m to i16                 %c = and %m, %n
//   %b = bitcast %n to i16         ->      %r = select %c, %x, %y
//   %c = and %a, %b
//   %r = select (bitcast %c), %x, %y
//
// Logic operations and block parameters work in either register file, and a bitcast between the two (a
// "crossing") is free if both its sides are in one. Such nodes link values into webs. Any other node makes or
// needs its value in one particular file. Each web with a crossing goes wholly into the file that takes the
// fewest moves, weighted by frequency.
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
  enum RegisterFile : uint8_t { Integers, Masks };
  struct Facts {
    Value leader;              ///< The next value on the way to the one that stands for the web, if any.
    bool hasCrossing = false;  ///< Of the web, in the value that stands for it.
    float costs[2] = {};       ///< Likewise: the moves that it takes to put the web in each file.
    float demands[2] = {};     ///< How often the value is needed in each file.
    bool leavesAtOnce = false; ///< It is copied to the other file where it is made, not at each use.
    Value inside;              ///< The value as the web's file holds it.
    Value outside;             ///< The value with its original type, for users outside the web.
  };

  static RegisterFile fileOf(Type type) { return isMask(type) ? Masks : Integers; }
  static Type typeIn(RegisterFile file, Type type) {
    return file == Masks ? i1.withLanes(type.bits()) : Type::integer(type.bits());
  }
  bool fitsBothFiles(Type type) const {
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
    return fitsBothFiles(node.type) && fitsBothFiles(function_.typeOf(source)) && !isBlockless(source);
  }

  /// Whether the node can be computed in either file, given operands in that file.
  bool isLink(Value value) const {
    const Op op = function_[value].op;
    return isCrossing(value) || ((op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Freeze) &&
                                 fitsBothFiles(function_.typeOf(value)) &&
                                 std::ranges::all_of(function_.operands(value), [&](Value each) {
                                   return !isBlockless(each) || isNumber(each);
                                 }));
  }

  /// A store, or a test for all zeros or all ones, can take its operand from either file.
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
  RegisterFile chosenFile(Value value) {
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
          if (fitsBothFiles(function_.typeOf(parameter)))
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
            facts_[operand].demands[fileOf(function_.typeOf(operand))] += flow_.frequency(block);
    }
    for (uint32_t index = 1; index < facts_.size(); ++index) {
      const Value value(index);
      if (!isInWeb(value))
        continue;
      const Node &node = function_[value];
      const float frequency = node.block ? flow_.frequency(node.block) : 1;
      const RegisterFile own = fileOf(node.type), other = own == Masks ? Integers : Masks;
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

  /// Records that `made` stands for the value in its web's file. `known` is the type that its other users
  /// expect.
  void define(Value value, Value made, Type known) {
    Facts &facts = facts_[value];
    facts.inside = made;
    if (facts.leavesAtOnce)
      facts.outside = moved(made, known);
  }

  /// For a value that is not made by a link: moves it into its web's file.
  void enter(Value value) {
    if (!isInWeb(value))
      return;
    facts_[value].outside = value;
    facts_[value].inside = moved(value, typeIn(chosenFile(value), function_.typeOf(value)));
  }

  /// New nodes stand for the values of each web. The old nodes are left intact, since their users still need
  /// to know their types.
  void rewrite() {
    for (const BlockId block : function_.order)
      for (uint32_t position = function_[block].parameters.first;
           position < function_[block].parameters.end(); ++position)
        if (const Value old = function_.values[position]; isInWeb(old)) {
          const Value parameter =
              function_.create(Op::Parameter, typeIn(chosenFile(old), function_.typeOf(old)));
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
      const Type type = typeIn(chosenFile(node), original.type);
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
  std::vector<LegalType> masks_; ///< The legal masks that have as many bits as a legal integer.
  IdVector<Value, Facts> facts_;
  IdVector<Value, uint8_t> isBlockParameter_;
  std::vector<Value> renamed_; ///< The block parameters that were replaced, in order.
};

} // namespace

std::unique_ptr<Pass> createMaskRegisterChoice(PassContext &context) {
  return std::make_unique<MaskRegisterChoice>(context);
}

} // namespace pleat
