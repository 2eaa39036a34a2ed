#include "select/tidy.h"

#include "target/fusions.h"
#include "target/instructions.h"

#include <algorithm>

namespace pleat {
namespace {

/// Whether the form has no output and no memory operand, so that nothing else uses its node's `immediate`.
bool onlySetsState(const Form &form) {
  return form.outputCount == 0 && form.addressSlot == noIndex &&
         !form.is(Form::Loads | Form::Stores | Form::Calls);
}

} // namespace

void Tidier::start() { zeroFrom_.assign(function_.nodes.size(), unknown); }

void Tidier::noteGeneric(Value value) {
  const Node &node = function_[value];
  if (!node.type.isScalarInteger())
    return;
  unsigned bits = 0;
  if (node.op == Op::Constant) {
    bits = std::bit_width(node.unsignedImmediate());
  } else if (node.op == Op::And || node.op == Op::LShr) {
    const Node &right = function_[function_.operand(value, 1)];
    if (right.op != Op::Constant || (node.op == Op::LShr && right.unsignedImmediate() >= node.type.bits()))
      return;
    bits =
        node.op == Op::And ? std::bit_width(right.unsignedImmediate()) : node.type.bits() - right.immediate;
  } else {
    return;
  }
  if (value.index >= zeroFrom_.size())
    zeroFrom_.resize(function_.nodes.size(), unknown);
  zeroFrom_[value] = bits;
}

uint16_t Tidier::zeroFromOf(Value value) const {
  const Node &node = function_[value];
  if (node.op == Op::Parameter)
    return zeroFrom_[value];
  if (isGeneric(node.op) || !node.type.isScalarInteger())
    return unknown;
  uint16_t byForm = target_.form(node.op).zeroFrom;
  if (byForm == 0 && zeroFrom_[value] != unknown)
    byForm = target_.registerClasses[target_.registerClassOf(node.type)].bits;
  // What lies above the value's type is lost when it is spilled, so only zeros there can be relied on.
  if (byForm == 0 || byForm > node.type.bits())
    return unknown;
  return std::min(byForm, zeroFrom_[value]);
}

uint16_t Tidier::zeroFromOfParameter(BlockId block, unsigned index) const {
  const Type type = function_.typeOf(function_.parametersOf(block)[index]);
  if (!type.isScalarInteger())
    return unknown;
  uint16_t bits = 0;
  for (const ControlFlow::Predecessor &from : flow_.predecessors(block)) {
    const Value argument = function_.arguments(from.edge)[index];
    if (!argument || function_.typeOf(argument).bits() < type.bits())
      return unknown;
    bits = std::max(bits, zeroFromOf(argument));
  }
  return bits <= type.bits() ? bits : unknown;
}

/// Finds the zero upper bits of block parameters. It first assumes that all their bits are zero, and corrects
/// that from the arguments until nothing changes. If that takes more than a few rounds, nothing is known.
void Tidier::findZeros() {
  constexpr unsigned maxRounds = 5;
  auto forEachParameter = [&](auto visit) {
    for (const BlockId block : merges_)
      for (unsigned index = 0; index < function_[block].parameters.count; ++index)
        visit(block, index, zeroFrom_[function_.parametersOf(block)[index]]);
  };
  forEachParameter([](BlockId, unsigned, uint16_t &bits) { bits = 0; });
  for (unsigned round = 0; round < maxRounds; ++round) {
    bool hasChanged = false;
    forEachParameter([&](BlockId block, unsigned index, uint16_t &bits) {
      if (bits == unknown)
        return;
      const uint16_t found = zeroFromOfParameter(block, index);
      hasChanged |= found != bits;
      bits = found;
    });
    if (!hasChanged)
      return;
  }
  forEachParameter([](BlockId, unsigned, uint16_t &bits) { bits = unknown; });
}

/// The value now stands for its own extension. It gets the wider type, so that copies and spills keep the
/// zeros.
void Tidier::widen(Value value, Type type) {
  pending_.assign(1, value);
  while (!pending_.empty()) {
    const Value next = function_.resolve(pending_.back());
    pending_.pop_back();
    Node &node = function_[next];
    if (node.type.bits() >= type.bits())
      continue;
    node.type = type;
    if (node.op == Op::Parameter)
      for (const ControlFlow::Predecessor &from : flow_.predecessors(node.block))
        pending_.push_back(function_.arguments(from.edge)[node.immediate]);
  }
}

/// A test against zero has no other use for its `immediate`, which therefore holds the width and the kind of
/// the comparison until tidyBlock.
void Tidier::noteTest(Value comparison, bool isOpposite, Value instruction) {
  const Op tested = function_[comparison].op,
           op = isOpposite ? invertedComparison(tested).value_or(tested) : tested;
  const Form &form = target_.form(function_[instruction].op);
  const auto *test = std::ranges::find(resultTests, op);
  if (test != resultTests.end() && function_.isConstant(function_.operand(comparison, 1), 0) &&
      onlySetsState(form))
    function_[instruction].immediate = Node::pack(function_.typeOf(function_.operand(comparison, 1)).bits(),
                                                  static_cast<int32_t>(test - resultTests.begin()));
}

/// Whether the node is a comparison that would leave the same state as the earlier instruction did.
bool Tidier::repeats(Value node, Value earlier) const {
  const Op op = function_[node].op;
  const Form &form = target_.form(op), &earlierForm = target_.form(function_[earlier].op);
  if ((function_[earlier].op != op && earlierForm.comparison != op) || form.outputCount != 0 ||
      form.reads != 0 || form.properties != 0)
    return false;
  return std::ranges::equal(form.operands.of(target_.operands), earlierForm.operands.of(target_.operands),
                            [&](const Operand &one, const Operand &other) {
                              return areAlike(function_, function_.operand(node, one.inputSlot),
                                              function_.operand(earlier, other.inputSlot));
                            });
}

/// Whether the node is the same pure instruction as the earlier one, on the same inputs.
bool Tidier::remakes(Value node, Value earlier) const {
  const Form &form = target_.form(function_[node].op);
  return function_[earlier].op == function_[node].op && function_.typeOf(earlier) == function_.typeOf(node) &&
         form.outputCount == 1 && form.reads == 0 && form.properties == 0 &&
         std::ranges::equal(function_.operands(node).subspan(1), function_.operands(earlier).subspan(1),
                            [&](Value left, Value right) { return areAlike(function_, left, right); });
}

/// If the earlier instruction computed the value that is tested against zero, and left the answer in the
/// state, changes the consumer's condition to read that.
bool Tidier::reusesResultState(Value test, Value earlier, Value consumer) {
  if (function_.operand(test, 0) != earlier || isGeneric(function_[consumer].op))
    return false;
  const uint8_t slot = target_.form(function_[consumer].op).conditionSlot,
                condition = conditionOnResult(target_, function_, earlier, function_[test].offset(),
                                              function_[test].index());
  if (slot == noIndex || condition == noIndex)
    return false;
  function_.operands(consumer)[slot] = Value::literal(condition);
  return true;
}

/// For a test against zero: whether the instruction that computes the value can answer it, as a form that
/// also sets the state. Nothing between the two may use the state.
bool Tidier::movesIntoArithmetic(std::span<const Value> code, uint32_t position) {
  constexpr uint32_t maxDistance = 8;
  const Value test = code[position], tested = function_.operand(test, 0);
  if (!tested.isNode() || isGeneric(function_[tested].op) || function_[tested].flags != 0)
    return false;
  const Op plain = function_[tested].op,
           setting = stateSettingFormOf(target_, plain, function_.attributes.features);
  if (setting == noForm || std::ranges::any_of(function_.operands(tested), &Value::isRegister))
    return false;
  for (uint32_t distance = 1; distance <= std::min(position, maxDistance); ++distance) {
    const Value earlier = code[position - distance];
    if (const Footprint<StateSet> states = effects_.statesOf(earlier); (states.reads | states.changes()) != 0)
      break;
    if (earlier != tested)
      continue;
    function_[tested].op = setting;
    if (!reusesResultState(test, tested, code[position + 1]))
      break;
    lastStateWriter_ = tested;
    return true;
  }
  function_[tested].op = plain;
  return false;
}

/// An overflow test or a wide product also computes the plain sum or product. If the earlier instruction
/// computes just that, the node moves up and takes its place.
bool Tidier::takesPlaceOf(Value node, Value earlier) {
  const Form &form = target_.form(function_[node].op), &earlierForm = target_.form(function_[earlier].op);
  const Op arithmetic = earlierForm.addsOne != 0 ? Op::Add : earlierForm.arithmetic;
  if (form.arithmetic != arithmetic || earlierForm.outputCount != 1 || function_.operand(node, 0) != node)
    return false;
  const auto typeOf = [&](const Form &one) {
    return std::ranges::find(one.operands.of(target_.operands), 0, &Operand::outputSlot)->type;
  };
  const auto ours = function_.operands(node).subspan(form.outputCount),
             theirs = function_.operands(earlier).subspan(1);
  const auto isSame = [&](unsigned mine, unsigned other) {
    return areAlike(function_, ours[mine], theirs[other]);
  };
  if (typeOf(form) != typeOf(earlierForm) || form.zeroFrom != earlierForm.zeroFrom ||
      !(earlierForm.addsOne != 0 ? isSame(0, 0) && function_.isConstant(ours[1], earlierForm.addsOne)
                                 : (isSame(0, 0) && isSame(1, 1)) || (isSame(0, 1) && isSame(1, 0))))
    return false;
  function_[earlier].op = function_[node].op;
  function_[earlier].operands = function_[node].operands;
  function_.operands(earlier)[0] = earlier;
  function_.replace(node, earlier);
  return true;
}

/// Replaces a constant by an equal one that was wanted a few instructions before, with no call in between.
bool Tidier::reusesConstant(Value node, uint32_t position) {
  constexpr uint32_t maxDistance = 12, maxRemembered = 4;
  const Node &made = function_[node];
  for (auto &[earlier, lastWanted] : constants_) {
    const Node &other = function_[earlier];
    if (other.op == made.op && other.type == made.type && other.offset() == made.offset() &&
        position - lastWanted <= maxDistance && zeroFrom_[earlier] == zeroFrom_[node] &&
        std::ranges::equal(function_.operands(node).subspan(1), function_.operands(earlier).subspan(1),
                           [&](Value left, Value right) { return areAlike(function_, left, right); })) {
      lastWanted = position;
      function_.replace(node, earlier);
      return true;
    }
  }
  if (constants_.size() == maxRemembered)
    constants_.erase(constants_.begin());
  constants_.emplace_back(node, position);
  return false;
}

bool Tidier::dropsExtension(Value node, const Form &form) {
  if (form.zeroExtends == 0 || form.slots.count != 2 || !function_.typeOf(node).isScalarInteger())
    return false;
  const Value source = function_.operand(node, 1);
  if (!source.isNode() || zeroFromOf(source) > form.zeroExtends)
    return false;
  widen(source, function_.typeOf(node));
  function_.replace(node, source);
  return true;
}

/// For an instruction that writes the state: whether the last one that did so can do its work too.
bool Tidier::reusesState(std::span<const Value> code, uint32_t position, const Form &form) {
  const Value node = code[position];
  if (!target_.fusions.empty() && onlySetsState(form) && function_[node].immediate != 0 &&
      movesIntoArithmetic(code, position))
    return true;
  if (!lastStateWriter_)
    return false;
  if (onlySetsState(form))
    return repeats(node, lastStateWriter_) ||
           (function_[node].immediate != 0 && reusesResultState(node, lastStateWriter_, code[position + 1]));
  if (form.arithmetic != Op::Undefined && !isStateRead_ && takesPlaceOf(node, lastStateWriter_))
    return true;
  // When wide lanes are added in halves, the sum of the low halves is made a second time for its carry.
  if (!function_.typeOf(node).isVector() || !remakes(node, lastStateWriter_))
    return false;
  function_.replace(node, lastStateWriter_);
  return true;
}

/// Resolves the instruction's operands. If it can go, its users are redirected; if not, its effect on the
/// state is noted.
inline bool Tidier::isNeedless(std::span<const Value> code, uint32_t position) {
  const Value node = code[position];
  if (isRematerializable(function_[node]) && reusesConstant(node, position))
    return true;
  for (Value &operand : function_.operands(node))
    if (operand.isNode())
      operand = function_.resolve(operand);
  const Footprint<StateSet> states = effects_.statesOf(node);
  if (states.clobbers != 0) {
    lastStateWriter_ = {};
    if (isCall(target_, function_[node]))
      constants_.clear();
    return false;
  }
  if (isGeneric(function_[node].op))
    return false;
  const Form &form = target_.form(function_[node].op);
  if (states.writes == 0) {
    isStateRead_ |= states.reads != 0;
    return dropsExtension(node, form);
  }
  if (reusesState(code, position, form))
    return true;
  if (onlySetsState(form))
    function_[node].immediate = 0; // See noteTest.
  lastStateWriter_ = node;
  isStateRead_ = false;
  return false;
}

/// The instruction whose state the block starts with, or none. Later passes leave that state alone: an edge
/// that is the only way in is never split, and a prologue never lies in a loop.
Value Tidier::stateWriterBefore(BlockId block) const {
  const auto predecessors = flow_.predecessors(block);
  return flow_.loopOf(block) && predecessors.size() == 1 ? branchedOn_[predecessors[0].block] : Value();
}

void Tidier::tidyBlock(BlockId block) {
  const std::span<const Value> code = editor_.open(block);
  lastStateWriter_ = stateWriterBefore(block);
  isStateRead_ = static_cast<bool>(lastStateWriter_);
  constants_.clear();
  for (uint32_t position = 0; position < code.size(); ++position)
    if (isNeedless(code, position))
      editor_.remove(position);
  if (lastStateWriter_ &&
      (effects_.statesOf(lastStateWriter_).writes & ~effects_.statesOf(code.back()).reads) == 0)
    branchedOn_[block] = lastStateWriter_;
}

void Tidier::resolveArguments() {
  for (const BlockId block : merges_)
    for (const ControlFlow::Predecessor &from : flow_.predecessors(block))
      for (Value &argument : function_.arguments(from.edge))
        if (argument)
          argument = function_.resolve(argument);
}

void Tidier::finish() {
  zeroFrom_.resize(function_.nodes.size(), unknown);
  merges_.clear();
  for (const BlockId block : function_.order) {
    const auto parameters = function_.parametersOf(block);
    if (!parameters.empty())
      merges_.push_back(block);
    for (size_t index = 0; index < parameters.size(); ++index) {
      function_[parameters[index]].immediate = static_cast<int64_t>(index);
      function_[parameters[index]].block = block;
    }
  }
  resolveArguments();
  findZeros();
  branchedOn_.assign(function_.blocks.size(), {});
  for (const BlockId block : function_.order)
    tidyBlock(block);
  editor_.commit();
  resolveArguments();
}

} // namespace pleat
