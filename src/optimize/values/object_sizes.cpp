#include "optimize/values/object_sizes.h"

#include <llvm/ADT/StringExtras.h>

namespace pleat::optimize {
namespace {

class SizeFinder {
public:
  SizeFinder(Workbench &bench, Simplifier &code, int64_t query)
      : bench_(bench), code_(code), function_(bench.function), pointer_(bench.program.pointer),
        wantsLeast_((query & SizeQuery::WantsLeast) != 0), isDynamic_((query & SizeQuery::IsDynamic) != 0) {}

  /// How many bytes lie from the address to the end of its object, or none.
  Value bytesAfter(Value address) {
    if (isDynamic_)
      if (const Value computed = compute(address, maxDepth))
        return computed;
    const std::optional<Extent> known = extentOf(address, maxDepth);
    return known ? function_.constant(pointer_, known->before < 0 ? 0 : std::max<int64_t>(known->after, 0))
                 : Value();
  }

private:
  static constexpr unsigned maxDepth = 5;
  /// The object's bytes on either side of an address.
  struct Extent {
    int64_t before, after;
  };

  /// The values whose product is the size of the object that starts there.
  Values factorsOf(Value start) const {
    const Node &node = function_[start];
    const auto number = [&](uint64_t size) {
      return Values{function_.constant(pointer_, static_cast<int64_t>(size))};
    };
    if (node.op == Op::StackAddress)
      return number(function_.stackObjects[StackObjectId(node.index())].size);
    if (node.op == Op::ThreadLocal)
      return factorsOf(function_.operand(start, 0));
    if (const Variable *variable = node.op == Op::Symbol ? bench_.program.variableOf(node.symbol()) : nullptr)
      return number(variable->size);
    if (node.op == Op::StackAllocate)
      return {function_.operand(start, 0)};
    if (node.op != Op::Result)
      return {};
    const Value call = callOf(node);
    const SourceCall &source = sourceOf(function_, call);
    Values factors;
    for (const llvm::StringRef text :
         llvm::split(source.own->valueOf("allocsize", source.declared->valueOf("allocsize")), ','))
      if (unsigned position = 0; llvm::to_integer(text.trim(), position) &&
                                 position + 1 < function_[call].operands.count &&
                                 isWord(function_.typeOf(function_.operand(call, position + 1))))
        factors.push_back(function_.operand(call, position + 1));
      else
        return {};
    return factors;
  }

  std::optional<Extent> extentOf(Value address, unsigned depth) {
    const Address parts = bench_.pointers.split(address);
    std::optional<Extent> extent;
    if (const Values factors = factorsOf(parts.base); !factors.empty()) {
      uint64_t size = 1;
      for (const Value factor : factors)
        size = function_.isConstant(factor)
                   ? llvm::SaturatingMultiply(size, function_[factor].unsignedImmediate())
                   : ~uint64_t{0};
      if (llvm::isUInt<60>(size))
        extent = {0, static_cast<int64_t>(size)};
    } else {
      for (const Value alternative : depth > 0 ? alternativesOf(parts.base) : Values()) {
        const std::optional<Extent> next = extentOf(alternative, depth - 1);
        if (!next)
          return std::nullopt;
        const auto pick = [&](int64_t one, int64_t other) {
          return wantsLeast_ ? std::min(one, other) : std::max(one, other);
        };
        extent = extent ? Extent{pick(extent->before, next->before), pick(extent->after, next->after)} : next;
      }
    }
    if (!extent || !llvm::isInt<56>(parts.offset))
      return std::nullopt;
    return Extent{extent->before + parts.offset, extent->after - parts.offset};
  }

  Values alternativesOf(Value value) const {
    constexpr size_t maxPredecessors = 4;
    const Node &node = function_[value];
    if (node.op == Op::Select)
      return {function_.operand(value, 1), function_.operand(value, 2)};
    Values arguments;
    if (node.op == Op::Parameter && bench_.flow.predecessors(node.block).size() <= maxPredecessors)
      for (const ControlFlow::Predecessor &from : bench_.flow.predecessors(node.block))
        arguments.push_back(translate(function_, value, function_[from.edge]));
    return arguments;
  }

  Value compute(Value address, unsigned depth) {
    const Origin origin = bench_.pointers.originOf(address);
    Value start;
    if (origin.is(Origin::Kind::Stack))
      start = function_.addressOf(StackObjectId(origin.id), pointer_);
    else if (origin.is(Origin::Kind::Symbol) &&
             bench_.program.symbol(SymbolId::global(origin.id)).threadLocal == ThreadLocalModel::None)
      start = function_.addressOf(SymbolId::global(origin.id), pointer_);
    else if (origin.is(Origin::Kind::Unique) &&
             bench_.flow.dominates(function_[Value(origin.id)].block, code_.builder.block()) &&
             (!bench_.flow.loopOf(function_[Value(origin.id)].block) || rootOf(address).index == origin.id))
      start = Value(origin.id);
    else
      start = rootOf(address);

    const Value distance = code_.make(Op::Sub, pointer_, {address, start});
    Value size;
    for (const Value factor : factorsOf(start)) {
      const Value wide = code_.make(Op::ZeroExtend, pointer_, {factor});
      size = size ? code_.make(Op::Mul, pointer_, {size, wide}) : wide;
    }
    if (size)
      return code_.make(Op::USubSaturate, pointer_, {size, distance});
    if (function_[start].op != Op::Select || depth == 0)
      return {};
    const auto choose = [&](unsigned side) {
      return compute(code_.make(Op::Add, pointer_, {function_.operand(start, side), distance}, Node::Indexes),
                     depth - 1);
    };
    const Value ifTrue = choose(1), ifFalse = choose(2);
    return ifTrue && ifFalse
               ? code_.make(Op::Select, pointer_, {function_.operand(start, 0), ifTrue, ifFalse})
               : Value();
  }

  /// The value to which the address adds, with no offset of its own.
  Value rootOf(Value address) {
    for (unsigned depth = 0;
         depth < 4 * maxDepth && function_[address].op == Op::Add && function_[address].is(Node::Indexes);
         ++depth)
      address = function_.resolve(function_.operand(address, 0));
    const Node node = function_[address];
    return node.op == Op::Symbol || node.op == Op::StackAddress
               ? function_.create(node.op, node.type, {}, Node::pack(node.index()))
               : address;
  }

  Workbench &bench_;
  Simplifier &code_;
  Function &function_;
  const Type pointer_;
  const bool wantsLeast_, isDynamic_;
};

} // namespace

Value answerObjectSize(Workbench &bench, Simplifier &code, Value query) {
  const Function &function = bench.function;
  const Value given = function.operand(query, 1);
  const int64_t unknown = (function[query].immediate & SizeQuery::WantsLeast) != 0 ? 0 : -1;
  if (!function.isConstant(given, unknown))
    return given;
  if (function.typeOf(query) == bench.program.pointer)
    if (const Value bytes =
            SizeFinder(bench, code, function[query].immediate).bytesAfter(function.operand(query, 0)))
      return bytes;
  return bench.isFinal ? given : Value();
}

} // namespace pleat::optimize
