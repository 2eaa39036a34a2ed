#include "target/tail_calls.h"

#include "ir/effects.h"
#include "target/locations.h"

#include <algorithm>
#include <ranges>

namespace pleat {
namespace {

const CallSite &siteOf(const Function &function, Value call) {
  return function.calls[function[call].index()];
}

/// The last instruction before the block's terminator that `counts`, or none.
template <class Predicate>
Value lastInstruction(const Function &function, BlockId block, Predicate counts) {
  for (const Value node : function.code(block) | std::views::reverse | std::views::drop(1))
    if (counts(function[node]))
      return node;
  return {};
}

bool makesCode(const Node &node) { return node.op != Op::LifetimeStart && node.op != Op::LifetimeEnd; }

bool isMarkedCall(const Function &function, Value node) {
  return node && function[node].op == Op::Call && siteOf(function, node).tail != CallSite::Tail::No;
}

/// Whether the block returns the call's results, or nothing, by its own Return or by the one that it jumps
/// to.
bool returnsResultsOf(const Function &function, BlockId block, Value call) {
  Value exit = function.terminator(block);
  std::span<const Value> parameters, arguments;
  if (function[exit].op == Op::Jump) {
    const EdgeId edge = function.successors(block)[0];
    const BlockId next = function[edge].to;
    if (lastInstruction(function, next, makesCode))
      return false;
    exit = function.terminator(next);
    parameters = function.parametersOf(next);
    arguments = function.arguments(edge);
  }
  if (function[exit].op != Op::Return)
    return false;
  const auto originOf = [&](Value returned) {
    returned = function.resolve(returned);
    const auto parameter = std::ranges::find(parameters, returned);
    return parameter == parameters.end() ? returned
                                         : function.resolve(arguments[parameter - parameters.begin()]);
  };
  return function.operands(exit).empty() ||
         std::ranges::equal(function.operands(exit), siteOf(function, call).results.of(function.values), {},
                            originOf);
}

/// Conditions 2 and 8.
bool conventionsAgree(const Target &target, const Function &function, const CallSite &site,
                      bool returnsResults) {
  const Convention &ours = target.conventions[function.signature.convention],
                   &theirs = target.conventions[site.signature.convention];
  return (!returnsResults || ours.returnsLike == theirs.returnsLike) &&
         (ours.preserved - theirs.preserved).empty() && !theirs.keepsFewerBytesThan(ours) &&
         ours.alsoSaved.empty() && (site.tail == CallSite::Tail::Required || theirs.alsoSaved.empty());
}

/// Condition 5. The callee may extend a result that the caller need not.
bool keepsPromise(Passing promised, Passing given) {
  constexpr uint16_t extensions = Passing::ZeroExtended | Passing::SignExtended;
  return promised.flags == (given.flags & (promised.flags | ~extensions));
}

bool hasResultPointer(const Function &function) {
  return std::ranges::any_of(function.signature.parameters.of(function.passings),
                             [](Passing passing) { return passing.is(Passing::ResultPointer); });
}

/// The parts of conditions 6 and 7 that show in the arguments' attributes.
bool passesOwnMemory(const Function &function, Value call) {
  for (unsigned position = 1;
       const Passing &passing : siteOf(function, call).signature.parameters.of(function.passings)) {
    const Value argument = function.resolve(function.operand(call, position++));
    if (passing.is(Passing::InMemory) ||
        (passing.is(Passing::ResultPointer) && function[argument].op == Op::StackAddress))
      return true;
  }
  return false;
}

bool mayStayMarked(const Target &target, const Function &function, Value call) {
  const CallSite &site = siteOf(function, call);
  const Range promised = function.signature.results;
  if (callInTailPosition(function, function[call].block) != call || hasResultPointer(function) ||
      passesOwnMemory(function, call) || !conventionsAgree(target, function, site, !promised.empty()))
    return false;
  if (!promised.empty())
    return std::ranges::equal(promised.of(function.passings), site.signature.results.of(function.passings),
                              keepsPromise);
  // Until types are legal, only a lone integer is sure not to arrive on a register stack.
  return site.results.empty() ||
         (site.results.count == 1 && function.typeOf(function.values[site.results.first]).isScalarInteger());
}

/// Condition 3. The callee is a Reference if the selector has found that the call can name it.
bool canJumpTo(const Target &target, const Node &callee) {
  return target.machine().windowBytes == 0 &&
         (callee.op == Op::Reference || target.machine().indirectJump != noForm);
}

} // namespace

Value callInTailPosition(const Function &function, BlockId block) {
  const Value call = lastInstruction(function, block, makesCode);
  return isMarkedCall(function, call) && returnsResultsOf(function, block, call) ? call : Value();
}

void screenTailCall(const Target &target, Function &function, Value call) {
  CallSite &site = function.calls[function[call].index()];
  if (site.tail == CallSite::Tail::Allowed && !mayStayMarked(target, function, call))
    site.tail = CallSite::Tail::No;
}

Value callToReplaceReturn(const Target &target, const CodeOptions &options, const Function &function,
                          BlockId block) {
  const Value exit = function.terminator(block);
  if (function[exit].op != Op::Return || !function.mayContain(Op::Call))
    return {};
  // What follows the call without side effects is dead, since the Return uses none of it.
  const Value call = lastInstruction(function, block, [](const Node &node) { return hasSideEffects(node); });
  if (!isMarkedCall(function, call) || !returnsResultsOf(function, block, call))
    return {};
  const CallSite &site = siteOf(function, call);
  const bool returnsResults = !function.operands(exit).empty();
  const auto isOnRegisterStack = [&](Value result) {
    return target.registerClasses[target.registerClassOf(function.typeOf(result))].isStack;
  };
  if (!conventionsAgree(target, function, site, returnsResults) ||
      !canJumpTo(target, function[function.operand(call, 0)]) ||
      (!returnsResults && std::ranges::any_of(site.results.of(function.values), isOnRegisterStack)))
    return {};
  if (site.tail == CallSite::Tail::Required)
    return call;
  if (!options.optimizes() || function.attributes.realignsStack || function.attributes.callsReturnsTwice ||
      hasResultPointer(function))
    return {};
  const Convention &convention = target.conventions[site.signature.convention];
  const ArgumentLocations arguments =
      assignLocations(target, function, convention, convention.parameterRules,
                      function.operands(call).subspan(1), site.signature.parameters);
  return arguments.stackBytes == 0 ? call : Value();
}

} // namespace pleat
