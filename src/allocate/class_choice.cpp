// Moves values to the other register class that holds their type, where that saves moves between the two. The
// selector puts each value in its type's own class, and crosses over wherever an instruction needs the other:
//
//   %a: i64 = LOAD [%p]                 %a: f64 = LOAD_F [%p]
//   %b: f64 = CROSS %a          ==>     %c: f64 = SATURATE %a
//   %c: f64 = SATURATE %b               STORE_F %c, [%q]
//   %d: i64 = CROSS_BACK %c
//   STORE %d, [%q]
//
// From each value next to an instruction that joins two classes, the pass grows a web: the values that would
// have to move with it, because they meet in a block parameter or in an instruction that has a twin. The web
// moves if the crossings that go cost more than those that come, and than the twins.
#include "allocate/operands.h"
#include "allocate/passes.h"
#include "ir/block_editor.h"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

namespace pleat {
namespace {

/// These keep the time linear.
constexpr unsigned largestWeb = 32, mostUsesInWeb = 32;

class ClassChoice final : public Pass {
public:
  using Pass::Pass;

  void run() override {
    if (target_.crossings.empty() || !findSeeds())
      return;
    flow_.update(function_);
    findUses();
    insertions_.clear();
    hasChanged_ = false;
    for (const Value instruction : seeds_)
      for (unsigned slot = 0;
           !isGeneric(function_[instruction].op) && slot < function_[instruction].operands.count; ++slot)
        if (const Value value = function_.operand(instruction, slot); value.isNode())
          consider(function_.resolve(value));
    if (hasChanged_)
      commit();
  }

private:
  struct Reading {
    Value user;        ///< An instruction or, for an argument of an edge, the parameter.
    uint32_t position; ///< In Function::values.
    BlockId block;
    uint32_t next;
    uint8_t slot;
    bool isOnEdge;
    bool isMoved = false; ///< In the web at hand, it reads the value in the new class.
  };
  struct Facts {
    uint32_t firstReading = 0, readingCount = 0;
    Value definer; ///< None for a block's parameter, and for a constant that is in no block.
    BlockId block;
    uint32_t place = 0; ///< Where in that block a crossing of the value may stand.
    uint32_t index = 0; ///< Of a parameter, among its block's.
    uint32_t web = 0, member = 0;
    bool hasPlace = false;
    bool wasSeed = false;
    bool isSettled = false; ///< Its readings have changed since they were listed.
    // For an instruction: where it is in its block, and its twin in some web.
    uint32_t ownPlace = 0;
    uint32_t twinWeb = 0;
    const Twin *twin = nullptr;
  };
  /// How a member of the web gets into the new class.
  enum class Origin : uint8_t {
    Stays,    ///< By a crossing that is added.
    Crossed,  ///< It came from there by a crossing.
    Twinned,  ///< Its instruction changes.
    Parameter ///< All its arguments move too.
  };
  struct Member {
    Value value;
    Origin origin = Origin::Stays;
    bool isReadInNew = false;
    bool crossesAtReadings =
        false; ///< Each reading that stays in the old class, if any, gets a crossing of its own.
  };
  struct Insertion {
    BlockId block;
    uint32_t place;
    Value node;
  };

  bool findSeeds() {
    seeds_.clear();
    for (const BlockId block : function_.order)
      for (const Value instruction : function_.code(block))
        if (const Op op = function_[instruction].op; !isGeneric(op) && target_.form(op).joinsClasses)
          seeds_.push_back(instruction);
    return !seeds_.empty();
  }

  void addReading(Value value, Reading reading) {
    Facts &facts = facts_[value];
    reading.next = std::exchange(facts.firstReading, readings_.size());
    ++facts.readingCount;
    readings_.push_back(reading);
  }

  uint32_t headOf(BlockId block) const {
    return function_[function_.code(block).front()].op == Op::Entry ? 1 : 0;
  }

  void findUses() {
    facts_.assign(function_.nodes.size(), {});
    readings_.resize(1);
    web_ = 0;
    const auto define = [&](Value value, Value definer, BlockId block, uint32_t place, bool hasPlace) {
      Facts &facts = facts_[value];
      std::tie(facts.definer, facts.block, facts.place, facts.hasPlace) =
          std::tie(definer, block, place, hasPlace);
    };
    for (const BlockId block : function_.order) {
      for (uint32_t index = 0; const Value parameter : function_.parametersOf(block)) {
        define(parameter, {}, block, headOf(block), true);
        facts_[parameter].index = index++;
      }
      const std::span<const Value> code = function_.code(block);
      for (uint32_t place = 0; place < code.size(); ++place) {
        const Value instruction = code[place];
        facts_[instruction].block = block;
        facts_[instruction].ownPlace = place;
        forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
          if (operand.isOutput())
            define(value, instruction, block, place + 1,
                   place + 1 < code.size() && !isFormWith(function_[instruction], MachineFlags::mayLand));
          else
            addReading(value, {instruction, operand.position, block, 0, operand.slot, false});
        });
      }
      for (const EdgeId edge : function_.successors(block)) {
        const Range arguments = function_[edge].arguments;
        for (uint32_t index = 0; index < arguments.count; ++index) {
          const Value argument = function_.values[arguments.first + index];
          if (!argument)
            continue;
          addReading(argument, {function_.parametersOf(function_[edge].to)[index], arguments.first + index,
                                block, 0, noIndex, true});
          if (isUnplaced(argument))
            define(argument, {}, block, headOf(block), facts_[argument].readingCount == 1);
        }
      }
    }
  }

  bool isUnplaced(Value value) const {
    return !function_[value].block && isRematerializable(function_[value]);
  }
  bool hasFeatures(FeatureSet features) const { return (features & ~function_.attributes.features) == 0; }
  uint8_t classOf(Value value) const { return target_.registerClassOf(function_.typeOf(value)); }
  Type otherTypeOf(Value value) const {
    const uint8_t index = target_.typeIndex(function_.typeOf(value));
    return index == noIndex ? Type() : target_.legalTypes[index].otherType;
  }
  uint8_t classIn(Op form, unsigned slot) const {
    return target_.slots[target_.form(form).slots.first + slot].registerClass;
  }

  /// The form that copies a value of this type into the class, or noForm.
  Op crossingFor(Type type, uint8_t to) const {
    for (const Crossing &crossing : target_.crossings)
      if (crossing.bits >= type.bits() && classIn(crossing.form, 0) == to &&
          classIn(crossing.form, 1) == (to == old_ ? new_ : old_) &&
          hasFeatures(target_.form(crossing.form).features))
        return crossing.form;
    return noForm;
  }

  /// Whether the instruction's result is just its input from the other class of the two.
  bool crossesTo(uint8_t to, Value instruction) const {
    const Node &node = function_[instruction];
    if (isGeneric(node.op) || !target_.form(node.op).joinsClasses)
      return false;
    const auto crossing = std::ranges::find(target_.crossings, node.op, &Crossing::form);
    return crossing != target_.crossings.end() && node.type.bits() <= crossing->bits &&
           classIn(node.op, 0) == to && classIn(node.op, 1) == (to == old_ ? new_ : old_) &&
           function_.operand(instruction, 0) == instruction && function_.operand(instruction, 1).isNode();
  }

  //===--- Growing a web ---===//

  bool isMember(Value value) const { return value.index < facts_.size() && facts_[value].web == web_; }

  bool mayJoin(Value value) const {
    if (!value.isNode() || value.index >= facts_.size() || function_[value].op == Op::Alias)
      return false;
    const Facts &facts = facts_[value];
    const Type other = otherTypeOf(value);
    return facts.hasPlace && !facts.isSettled && facts.readingCount <= mostUsesInWeb && !other.isNone() &&
           classOf(value) == old_ && target_.registerClassOf(other) == new_ &&
           hasFeatures(target_.legalTypes[target_.typeIndex(other)].features) &&
           crossingFor(function_.typeOf(value), old_) != noForm && crossingFor(other, new_) != noForm;
  }

  void join(Value value) {
    if (isMember(value))
      return;
    facts_[value].web = web_;
    facts_[value].member = members_.size();
    members_.push_back({value});
  }

  bool suits(const Twin &twin, Value instruction) const {
    const Form &form = target_.form(twin.form);
    const auto operands = function_.operands(instruction);
    for (unsigned slot = 0; slot < form.slots.count; ++slot) {
      const Slot &wanted = target_.slots[form.slots.first + slot];
      if ((twin.slots >> slot & 1) != 0
              ? wanted.registerClass != new_ || !mayJoin(operands[slot])
              : operands[slot].isRegister() && !target_.takes(wanted, operands[slot].asRegister()))
        return false;
    }
    // The twin agrees only on the bits of the output's type, and a value that is wider relies on those above.
    const auto own = target_.form(function_[instruction].op).operands.of(target_.operands);
    return hasFeatures(form.features) && (form.outputCount == 0 || (twin.slots & 1) == 0 ||
                                          function_.typeOf(operands[0]).bits() <=
                                              std::ranges::find(own, 0, &Operand::outputSlot)->type.bits());
  }

  bool changesSlot(Value instruction, unsigned slot) const {
    const Facts &facts = facts_[instruction];
    return facts.twinWeb == web_ && slot != noIndex && (facts.twin->slots >> slot & 1) != 0;
  }

  /// Gives the instruction a twin that has this slot in the new class, and adds the values of its other such
  /// slots.
  void findTwin(Value instruction, unsigned slot, bool spreads) {
    const Node &node = function_[instruction];
    if (isGeneric(node.op) || slot == noIndex || node.flags != 0 || facts_[instruction].twinWeb == web_ ||
        (target_.form(node.op).is(Form::Loads | Form::Stores) && node.access().isVolatile))
      return;
    for (const Twin &twin : target_.form(node.op).twins.of(target_.twins)) {
      if ((twin.slots >> slot & 1) == 0 || (!spreads && !std::has_single_bit(twin.slots)) ||
          !suits(twin, instruction))
        continue;
      facts_[instruction].twinWeb = web_;
      facts_[instruction].twin = &twin;
      twinned_.push_back(instruction);
      for (unsigned rest = twin.slots; rest != 0; rest &= rest - 1)
        join(function_.operand(instruction, std::countr_zero(rest)));
      return;
    }
  }

  bool joinArguments(Value parameter) {
    const BlockId block = facts_[parameter].block;
    const size_t index = facts_[parameter].index;
    const auto predecessors = flow_.predecessors(block);
    const auto argumentOf = [&](const ControlFlow::Predecessor &from) {
      return function_.arguments(from.edge)[index];
    };
    if (predecessors.size() > largestWeb ||
        !std::ranges::all_of(predecessors, [&](const ControlFlow::Predecessor &from) {
          return !argumentOf(from) || mayJoin(argumentOf(from));
        }))
      return false;
    for (const ControlFlow::Predecessor &from : predecessors)
      if (argumentOf(from))
        join(argumentOf(from));
    return true;
  }

  Origin originOf(Value value, bool spreads) {
    const Value definer = facts_[value].definer;
    if (!definer)
      return spreads && function_[value].op == Op::Parameter && joinArguments(value) ? Origin::Parameter
                                                                                     : Origin::Stays;
    if (definer != value)
      return Origin::Stays;
    if (crossesTo(old_, value))
      return Origin::Crossed;
    findTwin(value, 0, spreads);
    return changesSlot(value, 0) ? Origin::Twinned : Origin::Stays;
  }

  /// Unless it `spreads`, the web is the one value. False if it grows too large.
  bool grow(Value seed, bool spreads) {
    ++web_;
    members_.clear();
    twinned_.clear();
    join(seed);
    for (size_t index = 0; index < members_.size(); ++index) {
      if (members_.size() > largestWeb)
        return false;
      const Value value = members_[index].value;
      const Origin origin = originOf(value, spreads);
      members_[index].origin = origin;
      for (uint32_t each = facts_[value].firstReading; each != 0 && origin != Origin::Stays;
           each = readings_[each].next)
        if (const Reading &reading = readings_[each]; !reading.isOnEdge)
          findTwin(reading.user, reading.slot, spreads);
        else if (spreads && mayJoin(reading.user))
          join(reading.user);
    }
    return true;
  }

  //===--- Judging and moving a web ---===//

  float costOf(Op form, BlockId block) const {
    return static_cast<float>(target_.form(form).cost) * flow_.frequency(block);
  }

  /// Also decides which readings move, and where the others get their value from.
  float gainOfMember(Member &member) {
    const Facts &facts = facts_[member.value];
    const Op back = crossingFor(function_.typeOf(member.value), old_);
    float gain = 0, costAtReadings = 0;
    for (uint32_t each = facts.firstReading; each != 0; each = readings_[each].next) {
      Reading &reading = readings_[each];
      const bool crosses = !reading.isOnEdge && crossesTo(new_, reading.user);
      reading.isMoved =
          reading.isOnEdge
              ? isMember(reading.user) && members_[facts_[reading.user].member].origin == Origin::Parameter
              : crosses || changesSlot(reading.user, reading.slot);
      member.isReadInNew |= reading.isMoved;
      gain += crosses ? costOf(function_[reading.user].op, reading.block) : 0;
      if (!reading.isMoved)
        costAtReadings +=
            reading.isOnEdge ? std::numeric_limits<float>::infinity() : costOf(back, reading.block);
    }
    if (member.origin == Origin::Stays)
      return gain -
             (member.isReadInNew ? costOf(crossingFor(otherTypeOf(member.value), new_), facts.block) : 0);
    const float costAtDefinition =
        costOf(member.origin == Origin::Crossed ? function_[member.value].op : back, facts.block);
    constexpr float worthSinking = 0.6F;
    member.crossesAtReadings = costAtReadings < worthSinking * costAtDefinition;
    return gain + (member.origin == Origin::Crossed ? costAtDefinition : 0) -
           (member.crossesAtReadings ? costAtReadings : costAtDefinition);
  }

  float gainOfWeb() {
    float gain = 0;
    for (Member &member : members_)
      gain += gainOfMember(member);
    // An instruction that joins the classes has a crossing in it, which costs less than a separate one.
    const Op crossing = crossingFor(otherTypeOf(members_[0].value), new_);
    for (const Value instruction : twinned_) {
      const Op op = function_[instruction].op;
      const Facts &facts = facts_[instruction];
      const float saved = costOf(op, facts.block) - costOf(facts.twin->form, facts.block);
      const float whole = costOf(crossing, facts.block);
      gain += target_.form(op).joinsClasses ? std::min(saved + whole / 2, whole * 0.75F) : saved;
    }
    return gain;
  }

  Value addCrossing(Value source, Type type, BlockId block, uint32_t place) {
    const Value node =
        function_.create(crossingFor(type, target_.registerClassOf(type)), type, {Value(), source});
    function_.operands(node)[0] = node;
    function_[node].location = function_[function_.code(block)[place]].location;
    insertions_.push_back({block, place, node});
    return node;
  }

  void settle(Value value) {
    if (value.index < facts_.size())
      facts_[value].isSettled = true;
  }

  void moveMember(const Member &member) {
    const Value value = member.value;
    const Facts &facts = facts_[value];
    const Type type = function_.typeOf(value), other = otherTypeOf(value);
    Value inOld = value, inNew = value;
    if (member.origin == Origin::Crossed) {
      inNew = function_.resolve(function_.operand(value, 1));
      if (member.crossesAtReadings)
        function_.replace(value, inNew);
    } else if (member.origin != Origin::Stays) {
      function_[value].type = other;
      if (!member.crossesAtReadings)
        inOld = addCrossing(value, type, facts.block, facts.place);
    } else if (member.isReadInNew) {
      if (isUnplaced(value))
        insertions_.push_back({facts.block, facts.place, value});
      inNew = addCrossing(value, other, facts.block, facts.place);
    }
    settle(value);
    settle(inNew);
    for (uint32_t each = facts.firstReading; each != 0; each = readings_[each].next) {
      const Reading &reading = readings_[each];
      if (reading.isMoved && !reading.isOnEdge && !changesSlot(reading.user, reading.slot)) {
        function_.replace(reading.user, inNew);
        continue;
      }
      const Value read = reading.isMoved ? inNew
                         : member.crossesAtReadings
                             ? addCrossing(inNew, type, reading.block, facts_[reading.user].ownPlace)
                             : inOld;
      function_.values[reading.position] = read;
    }
  }

  void moveWeb() {
    for (const Member &member : members_)
      moveMember(member);
    for (const Value instruction : twinned_)
      function_[instruction].op = facts_[instruction].twin->form;
    hasChanged_ = true;
  }

  void consider(Value seed) {
    if (seed.index >= facts_.size() || std::exchange(facts_[seed].wasSeed, true) ||
        otherTypeOf(seed).isNone())
      return;
    old_ = classOf(seed);
    new_ = target_.registerClassOf(otherTypeOf(seed));
    if (!mayJoin(seed))
      return;
    for (const bool spreads : {true, false})
      if (constexpr float leastGain = 0.01F;
          grow(seed, spreads) && gainOfWeb() > leastGain * flow_.frequency(facts_[seed].block))
        return moveWeb();
  }

  void commit() {
    std::ranges::sort(insertions_, {},
                      [](const Insertion &each) { return std::pair(each.block, each.node); });
    for (const Insertion &insertion : insertions_) {
      editor_.open(insertion.block);
      editor_.insert(insertion.place, insertion.node);
    }
    editor_.commit();
    const auto resolveAll = [&](std::span<Value> values) {
      for (Value &value : values)
        if (value.isNode())
          value = function_.resolve(value);
    };
    for (const BlockId block : function_.order) {
      const std::span<const Value> code = editor_.open(block);
      for (size_t place = 0; place < code.size(); ++place)
        if (function_[code[place]].op == Op::Alias)
          editor_.remove(place);
        else
          resolveAll(function_.operands(code[place]));
      for (const EdgeId edge : function_.successors(block))
        resolveAll(function_.arguments(edge));
    }
    editor_.commit();
  }

  BlockEditor editor_{function_};
  IdVector<Value, Facts> facts_;
  std::vector<Reading> readings_; ///< Lists, one for each value; element 0 ends them.
  std::vector<Value> seeds_, twinned_;
  std::vector<Member> members_;
  std::vector<Insertion> insertions_;
  uint32_t web_ = 0;          ///< Numbers the webs that have been tried.
  uint8_t old_ = 0, new_ = 0; ///< The class that the web is in, and the one that it would move to.
  bool hasChanged_ = false;
};

} // namespace

std::unique_ptr<Pass> createClassChoice(PassContext &context) {
  return std::make_unique<ClassChoice>(context);
}

} // namespace pleat
