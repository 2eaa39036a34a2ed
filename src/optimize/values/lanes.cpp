// The part of Simplifier for operations that move lanes.
#include "optimize/values/simplifier.h"

#include <llvm/ADT/Sequence.h>

namespace pleat::optimize {
namespace {

/// A lane of a vector. With no vector, the lane is undefined.
struct LaneSource {
  Value vector;
  uint32_t lane = 0;
};

/// Nothing unless it is a constant within the vector.
std::optional<uint32_t> constantLaneOf(const Function &function, Value move) {
  const Node &lane = function[function.operands(move).back()];
  const bool isKnown = lane.op == Op::Constant &&
                       lane.unsignedImmediate() < function.typeOf(function.operand(move, 0)).lanes();
  return isKnown ? std::optional<uint32_t>(lane.immediate) : std::nullopt;
}

std::optional<LaneSource> sourceOfScalar(const Function &function, Value scalar) {
  const auto lane = function[scalar].op == Op::ExtractLane ? constantLaneOf(function, scalar) : std::nullopt;
  return lane ? std::optional(LaneSource{function.operand(scalar, 0), *lane}) : std::nullopt;
}

/// It looks through one shuffle, or the splat of a lane.
LaneSource sourceOfLane(const Function &function, Value vector, uint32_t lane) {
  if (function[vector].op == Op::Splat)
    return sourceOfScalar(function, function.operand(vector, 0)).value_or(LaneSource{vector, lane});
  if (function[vector].op != Op::Shuffle)
    return {function[vector].op == Op::Undefined ? Value() : vector, lane};
  const int32_t picked = function.shuffleMask(vector)[lane];
  const uint32_t lanes = function.typeOf(function.operand(vector, 0)).lanes();
  return picked < 0 ? LaneSource() : LaneSource{function.operand(vector, picked / lanes), picked % lanes};
}

} // namespace

/// For a BuildVector or an InsertLane. Lanes that all come from one or two vectors need not leave them.
Value Simplifier::shuffleFor(Value node) {
  constexpr unsigned maxLanes = 16;
  const Type type = function.typeOf(node);
  const bool inserts = function[node].op == Op::InsertLane;
  const std::optional<uint32_t> inserted = inserts ? constantLaneOf(function, node) : std::nullopt;
  if (inserts && (!inserted || type.lanes() > maxLanes))
    return {};
  Values sources;
  llvm::SmallVector<int32_t, maxLanes> mask;
  for (uint32_t lane = 0; lane < type.lanes(); ++lane) {
    const std::optional<LaneSource> source =
        inserts && lane != inserted ? sourceOfLane(function, operand(node, 0), lane)
                                    : sourceOfScalar(function, operand(node, inserts ? 1 : lane));
    if (source && source->vector && !llvm::is_contained(sources, source->vector))
      sources.push_back(source->vector);
    if (!source || sources.size() > 2 ||
        (sources.size() == 2 && function.typeOf(sources[0]) != function.typeOf(sources[1])))
      return {};
    mask.push_back(
        !source->vector
            ? -1
            : static_cast<int32_t>(source->lane +
                                   (source->vector == sources[0] ? 0 : function.typeOf(sources[0]).lanes())));
  }
  if (type == function.typeOf(sources[0]) && llvm::equal(mask, llvm::seq<int32_t>(mask.size())))
    return sources[0];
  const Value second = sources.size() == 2 ? sources[1] : function.undefined(function.typeOf(sources[0]));
  const int64_t start = Node::pack(function.masks.size());
  llvm::append_range(function.masks, mask);
  return builder.place(add(Op::Shuffle, type, {sources[0], second}, start, 0));
}

Value Simplifier::improveLanes(Value node) {
  constexpr unsigned maxInsertions = 16;
  const Op op = function[node].op;
  if (op == Op::BuildVector || op == Op::InsertLane)
    return shuffleFor(node);
  const std::optional<uint32_t> lane = op == Op::ExtractLane ? constantLaneOf(function, node) : std::nullopt;
  if (!lane)
    return {};
  Value vector = operand(node, 0);
  for (unsigned steps = 0;
       steps < maxInsertions && function[vector].op == Op::InsertLane && constantLaneOf(function, vector);
       ++steps, vector = operand(vector, 0))
    if (constantLaneOf(function, vector) == lane)
      return operand(vector, 1);
  if (function[vector].op == Op::Splat || function[vector].op == Op::BuildVector)
    return operand(vector, function[vector].op == Op::Splat ? 0 : *lane);
  const LaneSource source = sourceOfLane(function, vector, *lane);
  if (!source.vector)
    return function.undefined(function.typeOf(node));
  return source.vector == operand(node, 0)
             ? Value()
             : make(op, function.typeOf(node), {source.vector, function.constant(i32, source.lane)});
}

} // namespace pleat::optimize
