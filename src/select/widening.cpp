// Removes the extensions of narrow integers, on a machine that compares only whole registers. A value is
// instead made wide where it is defined, if that is free or runs less often.
//
//   b0: %x: i8 = load %p                       b0: %n: i8 = load %p
//       jump b1(%x)                                %w: i64 = zext %n         ; one instruction with the load
//   b1(%y: i8):                         ->         jump b1(%w)
//       %z: i64 = zext %y                      b1(%z: i64):
//                                                  %y: i8 = trunc %z         ; free
//
// Where a type is kept sign-extended in its registers, it also marks the truncations to that type that change
// no bit as `exact`, and turns the zero extensions of values that are not negative into sign extensions. Both
// are free.
#include "ir/block_editor.h"
#include "select/passes.h"
#include "select/value_width.h"
#include "target/match.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace pleat {
namespace {

constexpr size_t mostWidenedAtOnce = 24;
/// The cost of getting a value of a sign-extended type back from its zero extension, as a share of what that
/// extension costs. Many users read only its low bits, and need nothing.
constexpr float narrowingShare = 0.3F;

class Widening final : public Pass {
public:
  explicit Widening(PassContext &context) : Pass(context), wide_(target_.machine().pointer) {
    for (const LegalType &legal : target_.legalTypes) {
      // Tests of single bits and of masks do not count.
      const bool isCompared =
          !target_.rulesFor(RuleKind::Condition, Op::ULt, legal.type).empty() ||
          std::ranges::any_of(target_.rulesFor(RuleKind::Selection, Op::Branch, legal.type),
                              [](const Rule &rule) { return rule.operandOps[0] == Op::ULt; });
      if (legal.type.isScalarInteger() && legal.type.bits() < wide_.bits() && legal.features == 0 &&
          legal.registerClass == target_.registerClassOf(wide_) && (legal.isSignExtended || !isCompared))
        narrowTypes_.push_back(legal.type);
    }
  }

  void run() override {
    if (narrowTypes_.empty())
      return;
    flow_.update(function_);
    widths_.start();
    facts_.clear();
    hasWidened_ = false;
    insertions_.assign(1, {});
    findConversions();
    // Widening may add more.
    for (size_t index = 0; index < conversions_.size(); ++index)
      improve(conversions_[index]);
    for (const Value shift : shifts_)
      improveShift(shift);
    if (hasWidened_)
      rewriteCode();
  }

private:
  struct Facts {
    Value wide; ///< The value's extension, if there is one that was made for it.
    Op extension =
        Op::Alias;         ///< Which that is; or, with no `wide` yet, the one that the convention promises.
    uint32_t listedAt = 0; ///< For a promised one: where Function::values has it.
    Value follower;        ///< For a promised one: the first node that may use it.
    uint32_t firstBefore = 0, lastBefore = 0; ///< The Insertions that go before it.
    bool isPinned = false;
  };
  struct Insertion {
    Value node;
    uint32_t next;
  };
  /// A value that will be made wide where it is defined.
  struct Planned {
    Value value;
    unsigned ignored; ///< For an And: the operand whose upper bits do not matter, or else 2.
  };

  bool isNarrow(Type type) const { return llvm::is_contained(narrowTypes_, type); }
  bool isKept(Type type) const { return isNarrow(type) && target_.keepsSignExtended(type); }
  Value operand(Value node, unsigned position) const {
    return function_.resolve(function_.operand(node, position));
  }
  Facts factsOf(Value value) const { return value.index < facts_.size() ? facts_[value] : Facts(); }
  Facts &changeFacts(Value value) {
    if (value.index >= facts_.size())
      facts_.resize(function_.nodes.size());
    return facts_[value];
  }

  //===--- The survey ---===//

  /// Notes the narrow values that arrive extended, if a wide one would arrive in the same place.
  void notePromises(Range values, Range passings, const Convention &convention, Range rules, Value follower) {
    for (uint32_t index = 0; index < values.count && convention.extendedBits >= wide_.bits(); ++index) {
      const Value value = function_.values[values.first + index];
      const Passing passing = function_.passings[passings.first + index];
      const Type type = function_.typeOf(value);
      if ((!passing.is(Passing::ZeroExtended) && !passing.is(Passing::SignExtended)) || !isNarrow(type) ||
          isKept(type) || convention.stackSlotBytes < wide_.bytes() || !passing.original.isNone() ||
          !std::ranges::all_of(
              rules.of(target_.passingRules),
              [&](const PassingRule &rule) {
                const auto types = rule.types.of(target_.types);
                return llvm::is_contained(types, type) == llvm::is_contained(types, wide_);
              }))
        continue;
      changeFacts(value) = {.extension = passing.is(Passing::SignExtended) ? Op::SignExtend : Op::ZeroExtend,
                            .listedAt = values.first + index,
                            .follower = follower};
    }
  }

  /// A narrow test may have a rule only together with what it tests, which must then stay as it is.
  void pinCovered(Value test) {
    const Type type = keyTypeOf(function_, test);
    const RuleKind kind = function_[test].op == Op::Branch ? RuleKind::Selection : RuleKind::Condition;
    if (Match match;
        isNarrow(type) && !isKept(type) && Matcher(target_, function_).findPure(kind, test, match))
      for (const Value covered : match.covered)
        changeFacts(covered).isPinned = true;
  }

  void findConversions() {
    conversions_.clear();
    shifts_.clear();
    const Convention &own = target_.conventions[function_.signature.convention];
    notePromises(function_.parameters, function_.signature.parameters, own, own.parameterRules,
                 function_.code(function_.order.front()).front());
    for (const BlockId block : function_.order) {
      for (const Value &value : function_.code(block)) {
        const Node &node = function_[value];
        if (node.op == Op::ZeroExtend || node.op == Op::SignExtend || node.op == Op::Truncate) {
          conversions_.push_back(value);
        } else if ((node.op == Op::Shl || node.op == Op::LShr) && isKept(node.type)) {
          shifts_.push_back(value);
        } else if (node.op == Op::Branch || has(node.op, OpInfo::Compares)) {
          pinCovered(value);
        } else if (node.op == Op::Call) {
          const CallSite &site = function_.calls[node.index()];
          const Convention &convention = target_.conventions[site.signature.convention];
          if (!site.assembly && site.tail == CallSite::Tail::No)
            notePromises(site.results, site.signature.results, convention, convention.resultRules,
                         (&value)[1]);
        }
      }
    }
  }

  //===--- Deciding ---===//

  const Rule *ruleFor(Op op, std::initializer_list<Value> operands) {
    Match match;
    return Matcher(target_, function_)
        .findPure(RuleKind::Selection, function_.create(op, wide_, operands), match);
  }

  bool loadsExtended(Type type) const {
    return std::ranges::any_of(
        target_.rulesFor(RuleKind::Selection, extension_, wide_), [&](const Rule &rule) {
          const PatternNode &loaded = target_.patterns[rule.pattern.first + 1];
          const Op first = target_.steps[rule.steps.first].op;
          const bool folds = loaded.kind == PatternNode::Kind::Any && rule.steps.count == 1 &&
                             !isGeneric(first) && !target_.form(first).folds.empty();
          return (loaded.op == Op::Load || folds) && loaded.type == type &&
                 (rule.features & ~function_.attributes.features) == 0;
        });
  }

  /// Whether the value's register holds its extension already.
  bool isExtended(Value value) {
    const Type type = function_.typeOf(value);
    if (isKept(type) && widths_.fits(value, type.bits() - 1, false))
      return true;
    if (function_[value].op != Op::Truncate)
      return false;
    const Value source = operand(value, 0);
    return (function_.typeOf(source) == wide_ || isKept(function_.typeOf(source))) &&
           widths_.fits(source, type.bits(), extension_ == Op::SignExtend);
  }

  bool isAtHand(Value value) {
    const Facts facts = factsOf(value);
    return function_.isConstant(value) || function_[value].op == Op::Undefined ||
           (facts.wide && facts.extension == extension_) || isExtended(value);
  }

  /// Plans to have the value's extension for a user that runs so often, and returns how often extensions
  /// would then run.
  float plan(Value value, float frequency) {
    if (std::ranges::find(planned_, value, &Planned::value) != planned_.end() || isAtHand(value))
      return 0;
    if (visits_++ >= mostWidenedAtOnce || factsOf(value).wide || factsOf(value).isPinned ||
        !function_[value].block)
      return frequency;
    const size_t before = planned_.size();
    planned_.push_back({value, 2});
    const float own =
        isKept(function_.typeOf(value)) ? narrowingShare * flow_.frequency(function_[value].block) : 0;
    if (const std::optional<float> cost = planDefinition(value); cost && *cost + own < frequency)
      return *cost + own;
    planned_.resize(before);
    return frequency;
  }

  /// Nothing if the definition cannot be made wide.
  std::optional<float> planDefinition(Value value) {
    const Node node = function_[value];
    const float frequency = flow_.frequency(node.block);
    const auto isFreeIf = [](bool holds) { return holds ? std::optional(0.0F) : std::nullopt; };
    if (factsOf(value).follower)
      return isFreeIf(factsOf(value).extension == extension_);
    switch (node.op) {
    case Op::Load: return isFreeIf(!node.is(Node::Volatile) && loadsExtended(node.type));
    case Op::ZeroExtend:
    case Op::SignExtend:
      return isFreeIf((node.op == extension_ || node.op == Op::ZeroExtend) &&
                      ruleFor(node.op, {operand(value, 0)}));
    case Op::Parameter: {
      const std::optional<unsigned> position = positionOfParameter(function_, value);
      if (!position || flow_.predecessors(node.block).size() > mostWidenedAtOnce)
        return std::nullopt;
      float cost = 0;
      for (const ControlFlow::Predecessor &from : flow_.predecessors(node.block))
        cost +=
            plan(function_.resolve(function_.arguments(from.edge)[*position]), flow_.frequency(from.block));
      return cost;
    }
    case Op::Select:
      if (!ruleFor(Op::Select, {operand(value, 0), anyWide_, anyWide_}))
        return std::nullopt;
      return plan(operand(value, 1), frequency) + plan(operand(value, 2), frequency);
    case Op::Shl: {
      const Node count = function_[operand(value, 1)];
      const unsigned bits = node.type.bits();
      if (extension_ != Op::ZeroExtend || isKept(node.type) || count.op != Op::Constant ||
          count.unsignedImmediate() >= bits ||
          !widths_.fits(operand(value, 0), bits - count.immediate, false) ||
          !ruleFor(Op::Shl, {anyWide_, function_.constant(wide_, count.immediate)}))
        return std::nullopt;
      return plan(operand(value, 0), frequency);
    }
    case Op::And:
    case Op::Or:
    case Op::Xor:
      if (!ruleFor(node.op, {anyWide_, anyWide_}))
        return std::nullopt;
      if (node.op == Op::And && extension_ == Op::ZeroExtend)
        return planMask(value, frequency);
      return plan(operand(value, 0), frequency) + plan(operand(value, 1), frequency);
    default: return std::nullopt;
    }
  }

  /// The zeros of either operand will do.
  std::optional<float> planMask(Value value, float frequency) {
    const size_t own = planned_.size() - 1;
    for (const unsigned side : {1, 0}) {
      if (const float cost = plan(operand(value, side), frequency); cost < frequency) {
        planned_[own].ignored = 1 - side;
        return cost;
      }
    }
    return std::nullopt;
  }

  void improve(Value conversion) {
    const Node node = function_[conversion];
    if (node.op == Op::Alias)
      return;
    const Value source = operand(conversion, 0);
    const Type from = function_.typeOf(source);
    if (node.op == Op::Truncate) {
      if (isKept(node.type) && widths_.fits(source, node.type.bits(), true))
        function_[conversion].flags |= Node::Exact;
      return;
    }
    // Where the type has comparisons of its own, only a load gains: one that its extension cannot absorb.
    const bool extendsLoad = node.op == Op::SignExtend && node.type == wide_ &&
                             (function_[source].op == Op::Load || factsOf(source).wide);
    if ((!isNarrow(from) && !extendsLoad) ||
        target_.registerClassOf(node.type) != target_.registerClassOf(wide_) ||
        (isKept(from) && node.op == Op::SignExtend))
      return;
    if (isKept(from) && (node.is(Node::Exact) || widths_.fits(source, from.bits() - 1, false))) {
      function_[conversion].op = Op::SignExtend;
      function_[conversion].flags = 0;
      return;
    }
    // A strict comparison must stay next to its user.
    if (function_.attributes.hasStrictFloats)
      return;
    extension_ = node.op;
    anyWide_ = function_.undefined(wide_);
    planned_.clear();
    visits_ = 0;
    const Rule *rule = ruleFor(extension_, {function_.undefined(from)});
    // Other instructions often absorb an extension that takes only one.
    if (!rule || (isKept(from) && rule->steps.count == 1))
      return;
    const float frequency = flow_.frequency(node.block);
    if (plan(source, frequency) >= frequency)
      return;
    hasWidened_ = true;
    const Value extended = widen(source, conversion);
    if (node.type == wide_)
      function_.replace(conversion, extended);
    else
      becomeTruncation(conversion, extended, isKept(node.type));
  }

  /// A shift of the whole register, which often has a shorter encoding, will do if it leaves the sign alone.
  /// Rules for a narrow shift with its user would no longer match, so this is only for a value that is
  /// extended from a narrower one.
  void improveShift(Value shift) {
    const Value shifted = operand(shift, 0), count = operand(shift, 1);
    const unsigned bits = function_.typeOf(shift).bits();
    if (!function_.isConstant(count) || function_[count].unsignedImmediate() >= bits ||
        !isOneOf(function_[shifted].op, {Op::ZeroExtend, Op::Truncate}) ||
        function_.attributes.hasStrictFloats)
      return;
    const Op op = function_[shift].op;
    const auto by = static_cast<unsigned>(function_[count].immediate);
    if (!widths_.fits(shifted, bits - 1 - (op == Op::Shl ? by : 0), false))
      return;
    const Value wideCount = function_.constant(wide_, by);
    if (!ruleFor(op, {function_.undefined(wide_), wideCount}))
      return;
    hasWidened_ = true;
    becomeTruncation(shift, addBefore(shift, op, {addBefore(shift, Op::SignExtend, {shifted}), wideCount}),
                     true);
  }

  //===--- Rewriting ---===//

  void insertBefore(Value anchor, Value node, bool isFirst = false) {
    function_[node].block = function_[anchor].block;
    function_[node].location = function_[anchor].location;
    const auto index = static_cast<uint32_t>(insertions_.size());
    Facts &facts = changeFacts(anchor);
    insertions_.push_back({node, isFirst ? facts.firstBefore : 0});
    if (facts.firstBefore == 0)
      facts.firstBefore = facts.lastBefore = index;
    else if (isFirst)
      facts.firstBefore = index;
    else
      insertions_[std::exchange(facts.lastBefore, index)].next = index;
  }

  Value addBefore(Value anchor, Op op, std::initializer_list<Value> operands) {
    const Value node = function_.create(op, wide_, operands);
    insertBefore(anchor, node);
    return node;
  }

  void becomeTruncation(Value value, Value extended, bool isExact) {
    const Range operands = function_.addValues({&extended, 1});
    Node &node = function_[value];
    node = {Op::Truncate, isExact ? uint16_t{Node::Exact} : uint16_t{0}, node.type, operands, 0, node.block,
            node.location};
  }

  /// The value's extension, as planned, for a use by the node `user`.
  Value widen(Value value, Value user) {
    const Node node = function_[value];
    if (node.op == Op::Constant || node.op == Op::Undefined)
      return function_.constant(wide_, node.op == Op::Undefined ? 0
                                       : extension_ == Op::SignExtend
                                           ? node.immediate
                                           : static_cast<int64_t>(node.unsignedImmediate()));
    if (const Facts facts = factsOf(value); facts.wide && facts.extension == extension_)
      return facts.wide;
    if (const Planned *planned = std::ranges::find(planned_, value, &Planned::value);
        planned != planned_.end())
      return widenDefinition(value, planned->ignored);
    if (!isExtended(value))
      return addBefore(user, extension_, {value});
    const Value source =
        isKept(node.type) && widths_.fits(value, node.type.bits() - 1, false) ? value : operand(value, 0);
    return function_.typeOf(source) == wide_ ? source : addBefore(user, Op::SignExtend, {source});
  }

  /// The wide node is made before its operands are, since they may lead back to it.
  Value widenDefinition(Value value, unsigned ignored) {
    const Node node = function_[value];
    const Facts facts = factsOf(value);
    // A node without operands is one about which nothing is known.
    const Value extended = function_.create(Op::Result, wide_, {}, facts.follower ? node.immediate : 0);
    function_[extended].block = node.block;
    changeFacts(value).wide = extended;
    changeFacts(value).extension = extension_;
    widths_.promise(extended, node.type.bits(), extension_ == Op::SignExtend);

    llvm::SmallVector<Value, 3> operands;
    Op op = node.op;
    if (facts.follower) {
      function_.values[facts.listedAt] = extended;
      insertBefore(facts.follower, value, true);
    } else if (node.op == Op::Parameter) {
      const unsigned position = *positionOfParameter(function_, value);
      for (const ControlFlow::Predecessor &from : flow_.predecessors(node.block)) {
        const Value argument = widen(function_.resolve(function_.arguments(from.edge)[position]),
                                     function_.terminator(from.block));
        newArguments_.emplace_back(function_[from.edge].arguments.first + position, argument);
      }
      for (size_t count = flow_.predecessors(node.block).size(); count > 0; --count, newArguments_.pop_back())
        function_.values[newArguments_.back().first] = newArguments_.back().second;
      function_.values[function_[node.block].parameters.first + position] = extended;
      insertBefore(function_.code(node.block).front(), value, true);
    } else if (node.op == Op::Load) {
      operands.push_back(function_.nodes.append(node));
      insertBefore(value, operands[0]);
      op = extension_;
    } else {
      const bool convertsOperand = node.op == Op::ZeroExtend || node.op == Op::SignExtend;
      for (unsigned position = 0; position < node.operands.count; ++position) {
        const Value input = operand(value, position);
        operands.push_back(convertsOperand || (node.op == Op::Select && position == 0) ? input
                           : position == ignored && node.op == Op::And && !function_.isConstant(input)
                               ? addBefore(value, Op::AnyExtend, {input})
                               : widen(input, value));
      }
      if (convertsOperand)
        conversions_.push_back(extended);
    }
    function_[extended].op = op;
    function_[extended].operands = function_.addValues(operands);
    if (!operands.empty())
      insertBefore(value, extended);
    becomeTruncation(value, extended, false);
    if (isKept(node.type))
      conversions_.push_back(value);
    return extended;
  }

  void appendWithInsertions(Value node) {
    for (uint32_t index = factsOf(node).firstBefore; index != 0; index = insertions_[index].next)
      appendWithInsertions(insertions_[index].node);
    if (function_[node].op == Op::Alias)
      return;
    for (Value &input : function_.operands(node))
      input = function_.resolve(input);
    code_.push_back(node);
  }

  void rewriteCode() {
    for (const BlockId block : function_.order) {
      code_.clear();
      for (const Value node : function_.code(block))
        appendWithInsertions(node);
      if (!std::ranges::equal(code_, function_.code(block)))
        setCode(function_, block, code_);
      for (const EdgeId edge : function_.successors(block))
        for (Value &argument : function_.arguments(edge))
          argument = function_.resolve(argument);
    }
  }

  const Type wide_;
  llvm::SmallVector<Type, 4> narrowTypes_;
  ValueWidths widths_{function_, flow_};
  std::vector<Value> conversions_, shifts_, code_;
  IdVector<Value, Facts> facts_;
  std::vector<Insertion> insertions_; ///< Element 0 ends every list.
  /// A parameter and its arguments change type together, so these wait: a position in Function::values, and
  /// its new value.
  std::vector<std::pair<uint32_t, Value>> newArguments_;

  bool hasWidened_ = false;

  // For the conversion at hand.
  Op extension_ = Op::ZeroExtend;
  Value anyWide_;
  llvm::SmallVector<Planned, mostWidenedAtOnce> planned_;
  unsigned visits_ = 0;
};

} // namespace

std::unique_ptr<Pass> createWidening(PassContext &context) { return std::make_unique<Widening>(context); }

} // namespace pleat
