// Runs the allocated code symbolically, keeping track of which values each location holds. Where paths meet,
// only what holds on all of them is kept, until nothing changes.
#include "allocate/check.h"
#include "allocate/folds.h"

#include "allocate/operands.h"
#include "ir/error.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace pleat {
namespace {

/// Says that a location holds a value.
struct Holding {
  uint32_t location;
  Value value;
  uint32_t bytes; ///< How many of the value's low bytes are there.

  auto key() const { return std::pair(location, value); }
};
/// Stands in place of a location for an undefined value, which every location holds.
constexpr uint32_t everywhere = ~0U - 1;
using Contents = std::vector<Holding>;

class Checker {
public:
  Checker(const Target &target, const Function &function, const Allocation &allocation)
      : target_(target), function_(function), allocation_(allocation) {
    around_.resize(function.nodes.size());
    for (const Allocation::Around &around : allocation.aroundInstructions)
      around_[around.instruction] = around;
  }

  void run() {
    entries_.resize(function_.blocks.size());
    isStale_.resize(function_.blocks.size());
    entries_[function_.order.front()] = Contents();
    isStale_[function_.order.front()] = true;
    while (std::ranges::count(isStale_, true) != 0)
      for (const BlockId block : function_.order)
        if (std::exchange(isStale_[block], false))
          runBlock(block);
  }

private:
  [[noreturn]] static void fail(Value instruction, const std::string &fault) {
    throw CompileError("wrong register allocation at %" + std::to_string(instruction.index) + ": " + fault);
  }
  uint32_t bytesOf(Value value) const { return function_.typeOf(value).bytes(); }

  static void overwrite(Contents &contents, Location location) {
    std::erase_if(contents, [&](const Holding &holding) { return holding.location == location.index; });
  }

  void runMoves(Contents &contents, Range moves) const {
    for (const Move &move : moves.of(allocation_.moves)) {
      overwrite(contents, move.to);
      const unsigned registerClass = target_.registerClassOf(function_.typeOf(move.value));
      const uint32_t moved =
          transferFor(target_, registerClass, move.bytes, function_.attributes.features).bytes;
      for (const Location end : {move.from, move.to})
        if (end.isSpillSlot() && function_.stackObjects[end.asSpillSlot()].size < moved)
          fail(move.value, "its spill slot is too small");
      if (move.from.isRematerialized()) {
        if (!isRematerializable(function_[move.value]))
          fail(move.value, "it cannot be made again");
        contents.push_back({move.to.index, move.value, bytesOf(move.value)});
      }
      for (size_t index = 0, count = contents.size(); index < count; ++index)
        if (const Holding holding = contents[index]; holding.location == move.from.index)
          contents.push_back({move.to.index, holding.value, std::min(holding.bytes, moved)});
    }
  }

  void checkConstraints(Value instruction, const OperandView &operand, Value value, Location location) const {
    const Node &node = function_[instruction];
    if (operand.fixed != Register::None && location != Location::of(operand.fixed))
      fail(instruction, "an operand is not in its fixed register");
    if (location.isRegister() &&
        target_.info(location.asRegister()).registerClass != target_.registerClassOf(function_.typeOf(value)))
      fail(instruction, "an operand is in a register of the wrong class");
    if (location.isRegister() && operand.fixed == Register::None && !isGeneric(node.op) &&
        !target_.form(node.op).takesExtraRegisters &&
        !target_.registerClasses[target_.info(location.asRegister()).registerClass].members.contains(
            location.asRegister()))
      fail(instruction, "it cannot name an operand's register");
    if (operand.role == Slot::Role::TiedOutput &&
        location !=
            allocation_.operands[node.operands.first + slotsOf(target_, function_, node)[operand.slot].tie])
      fail(instruction, "tied operands are apart");
    if (location.isSpillSlot() && operand.role != Slot::Role::TiedInput &&
        (isGeneric(node.op) ||
         !findFold(target_, target_.form(node.op), operand.slot, transferFor(target_, function_, value),
                   function_.attributes.features)))
      fail(instruction, "an operand cannot be in memory");
  }

  void runInstruction(Contents &contents, Value instruction) {
    runMoves(contents, around_[instruction].before);
    std::vector<Holding> outputs;
    std::vector<Location> earlyOutputs;
    forEachRegisterOperand(target_, function_, instruction, [&](const OperandView &operand, Value value) {
      const Location location = allocation_.operands[operand.position];
      if (operand.isOutput() && location.isRematerialized() && isRematerializable(function_[instruction]))
        return;
      checkConstraints(instruction, operand, value, location);
      if (operand.isOutput()) {
        if (std::ranges::count(outputs, location.index, &Holding::location) != 0)
          fail(instruction, "two outputs share a location");
        outputs.push_back({location.index, value, bytesOf(value)});
        if (operand.role == Slot::Role::EarlyOutput ||
            (!isGeneric(function_[instruction].op) && target_.form(function_[instruction].op).hasEarlyTie))
          earlyOutputs.push_back(location);
        return;
      }
      if (location.isRematerialized() && isRematerializable(function_[value]) &&
          !isGeneric(function_[instruction].op) &&
          findFold(target_, function_, function_[instruction].op, operand.slot, value, true))
        return;
      const bool isThere = std::ranges::any_of(contents, [&](const Holding &holding) {
        return holding.value == value && holding.bytes >= bytesOf(value) &&
               (holding.location == location.index || holding.location == everywhere);
      });
      if (!isThere ||
          (operand.role != Slot::Role::TiedInput && std::ranges::count(earlyOutputs, location) != 0))
        fail(instruction,
             "%" + std::to_string(value.index) + " is not in location " + std::to_string(location.index));
    });
    if (const Convention *called = calledConvention(target_, function_[instruction]))
      std::erase_if(contents, [&](const Holding &holding) {
        return Location{holding.location}.isRegister() &&
               (!called->preserved.contains(static_cast<Register>(holding.location)) ||
                (called->preservedBytes != 0 && bytesOf(holding.value) > called->preservedBytes));
      });
    if (!isGeneric(function_[instruction].op) && (function_[instruction].flags & MachineFlags::mayLand) != 0)
      whenThrown_ = contents;
    // An output overwrites its location, and outdates the copies of itself from an earlier round of a loop.
    for (const Holding &output : outputs)
      std::erase_if(contents, [&](const Holding &holding) {
        return holding.location == output.location ||
               (holding.value == output.value && !isRematerializable(function_[output.value]));
      });
    contents.insert(contents.end(), outputs.begin(), outputs.end());
    runMoves(contents, around_[instruction].after);
  }

  /// Each parameter is wherever its argument is.
  void passArguments(Contents &contents, EdgeId edge) const {
    const auto parameters = function_.parametersOf(function_[edge].to);
    const auto arguments = function_.arguments(edge);
    Contents passed;
    for (size_t index = 0; index < parameters.size(); ++index) {
      const uint32_t bytes = bytesOf(parameters[index]);
      if (!arguments[index])
        passed.push_back({everywhere, parameters[index], bytes});
      for (const Holding &holding : contents)
        if (holding.value == arguments[index])
          passed.push_back({holding.location, parameters[index],
                            holding.bytes >= bytesOf(holding.value) ? bytes : holding.bytes});
    }
    if (!parameters.empty())
      std::erase_if(contents, [&](const Holding &holding) {
        return function_[holding.value].op == Op::Parameter &&
               function_[holding.value].block == function_[edge].to;
      });
    contents.insert(contents.end(), passed.begin(), passed.end());
  }

  /// What holds on both paths. Both lists are sorted, and so is the result.
  static Contents meet(const Contents &left, const Contents &right) {
    Contents common;
    auto addShared = [&](const Contents &from, const Contents &other, bool takesExact) {
      for (const Holding &holding : from)
        for (const uint32_t location : {holding.location, everywhere}) {
          const auto found =
              std::ranges::lower_bound(other, std::pair(location, holding.value), {}, &Holding::key);
          if (found == other.end() || found->key() != std::pair(location, holding.value))
            continue;
          if (takesExact || location != holding.location)
            common.push_back({holding.location, holding.value, std::min(holding.bytes, found->bytes)});
          break;
        }
    };
    addShared(left, right, true);
    if (!left.empty() && left.back().location == everywhere) {
      addShared(right, left, false);
      std::ranges::sort(common, {}, &Holding::key);
    }
    return common;
  }

  void runBlock(BlockId block) {
    Contents contents = entries_[block].value_or(Contents());
    for (const Value instruction : function_.code(block))
      runInstruction(contents, instruction);
    for (const EdgeId edge : function_.successors(block)) {
      const bool lands =
          function_[function_.terminator(block)].op == Op::Try && edge == function_.successors(block)[1];
      Contents arriving = lands ? whenThrown_ : contents;
      runMoves(arriving, allocation_.onEdges[edge]);
      passArguments(arriving, edge);
      std::ranges::sort(arriving, {}, &Holding::key);
      std::optional<Contents> &entry = entries_[function_[edge].to];
      if (entry)
        arriving = meet(*entry, arriving);
      auto isSame = [](const Holding &left, const Holding &right) {
        return left.key() == right.key() && left.bytes == right.bytes;
      };
      if (!entry || !std::ranges::equal(*entry, arriving, isSame))
        isStale_[function_[edge].to] = true;
      entry = std::move(arriving);
    }
  }

  const Target &target_;
  const Function &function_;
  const Allocation &allocation_;
  IdVector<Value, Allocation::Around> around_;
  IdVector<BlockId, std::optional<Contents>> entries_;
  IdVector<BlockId, uint8_t> isStale_;
  Contents whenThrown_; ///< What the landing pad of the latest call would find.
};

} // namespace

void checkAllocation(const Target &target, const Function &function, const Allocation &allocation) {
  Checker(target, function, allocation).run();
}

} // namespace pleat
