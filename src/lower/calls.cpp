#include "lower/calls.h"

#include "lower/frames.h"
#include "lower/math_calls.h"
#include "target/passing.h"
#include "target/tail_calls.h"

namespace pleat {
namespace {

/// The flags that any parameter or result has. Refuses `inreg` if no convention gives it a meaning.
uint16_t checkedFlagsOf(const Lowering &code, const Signature &signature) {
  uint16_t flags = 0;
  for (const Range range : {signature.parameters, signature.results})
    for (const Passing &passing : range.of(code.function().passings))
      flags |= passing.flags;
  if ((flags & Passing::Marked) != 0 &&
      std::ranges::none_of(code.target.passingRules, &PassingRule::markedOnly))
    refuse("parameter attribute inreg");
  return flags;
}

} // namespace

bool CallLowering::returnsInMemory(const ValueLayout &result, uint8_t convention) const {
  if (result.fields.empty())
    return false;
  const Target &target = code_.target;
  const TypeShapes shapes(target, code_.function().attributes.features);
  const PassingShapes passing(target, shapes, target.conventions[convention]);
  PassedParts parts;
  for (const ValueField &field : code_.fieldsOf(result))
    passing.appendParts(field.type, {.flags = field.isOneLane ? Passing::OneLane : Passing::Flag{}}, parts);
  return !passing.placeResults(parts);
}

void CallLowering::lowerSignature() {
  Function &function = code_.function();
  Signature &signature = function.signature;
  signature.convention = code_.conventionNamed(code_.facts().convention);
  if (signature.isVariadic && code_.target.conventions[signature.convention].vaList.empty())
    refuse("a variadic function with this calling convention");
  resultPointer_ = {};
  hasLeft_ = false;
  exitHook_ = {};
  tailCalls_.clear();
  comparisons_.start();
  memoryArguments_.start();
  const bool hasMemoryArguments = (checkedFlagsOf(code_, signature) & Passing::InMemory) != 0;
  const bool isResultInMemory = returnsInMemory(code_.facts().result, signature.convention);
  if (!isResultInMemory && !hasMemoryArguments)
    return;

  Values parameters;
  const auto firstPassing = static_cast<uint32_t>(function.passings.size());
  if (isResultInMemory) {
    resultPointer_ = parameters.emplace_back(function.create(Op::Parameter, code_.pointer));
    code_.addPassings({Passing::ResultPointer}, 1);
    signature.results = {};
  }
  for (uint32_t index = 0; index < function.parameters.count; ++index)
    memoryArguments_.appendParameter(function.values[function.parameters.first + index],
                                     function.passings[signature.parameters.first + index], parameters);
  for (const Value parameter : parameters)
    function[parameter].block = function.order.front();
  function.parameters = function.addValues(parameters);
  signature.parameters = {firstPassing, function.parameters.count};
}

void CallLowering::enterFunction() {
  const SourceAttributes &attributes = code_.attributes();
  if (attributes.has("naked"))
    return;
  protector_.setUp();
  memoryArguments_.joinParameters();
  callProfilingHook(code_, attributes.valueOf("instrument-function-entry-inlined"));
  exitHook_ = attributes.valueOf("instrument-function-exit-inlined");
  code_.forbidsTailCalls |= !exitHook_.empty();
}

void CallLowering::leaveFunction() {
  callProfilingHook(code_, exitHook_);
  protector_.check();
}

void CallLowering::lowerReturn(Value node) {
  Function &function = code_.function();
  const bool hasLeft = std::exchange(hasLeft_, false);
  if (resultPointer_) {
    const ValueLayout &layout = code_.facts().result;
    if (const Values results(function.operands(node).begin(), function.operands(node).end()); !hasLeft)
      code_.storeFields(code_.fieldsOf(layout), results, resultPointer_, layout.alignment, {});
    function[node].operands = {};
  }
  if (!hasLeft)
    leaveFunction();
  code_.place(node);
}

void CallLowering::reportForbiddenCall(Value call) const {
  const SourceCall &source = code_.sourceOf(call);
  const Node &callee = code_.function()[code_.function().operand(call, 0)];
  if (callee.op != Op::Symbol || callee.symbol().isLocal())
    return;
  const auto message = [&](const char *verb, const char *attribute) {
    return "'" + code_.module.symbols[callee.symbol().index()].name + "' " + verb +
           " not be called: " + std::string(source.declared->valueOf(attribute));
  };
  if (source.declared->has("dontcall-error"))
    throw CompileError(message("must", "dontcall-error"));
  code_.notices.push_back({Notice::Kind::Warning, message("should", "dontcall-warn"), source.origin});
}

void CallLowering::applyAttributes(Value call, CallSite &site) {
  Function &function = code_.function();
  const SourceCall &source = code_.sourceOf(call);
  if (source.declared->has(SourceAttributes::DontCall))
    reportForbiddenCall(call);
  function[code_.block()].isCold |= source.has(SourceAttributes::Cold);
  function.attributes.callsReturnsTwice |= source.has(SourceAttributes::ReturnsTwice);
  function.attributes.keepsCallsApart |= source.has(SourceAttributes::NoMerge);
  site.isUntracked = source.own->has(SourceAttributes::NoCfCheck) && code_.module.marksBranchTargets &&
                     !code_.namesFunction(function.operand(call, 0));
  if (site.isUntracked && code_.target.machine().untrackedCall == noForm)
    refuse("nocf_check on this target");
}

void CallLowering::lowerCall(Value call) {
  Function &function = code_.function();
  const SourceCall &source = code_.sourceOf(call);
  CallSite site = function.calls[function[call].index()];
  if (site.landing)
    site.action = exceptions_.actionOf(source.pad);
  else
    protector_.checkBefore(source); // With a landing pad, that has been done before the Try.
  applyAttributes(call, site);
  if (source.isBuiltin && function.typeOf(function.operand(call, 1)).isFloat()) {
    if (site.tail != CallSite::Tail::Required && takeRootInline(code_, call))
      return;
  } else if (source.isBuiltin) {
    site.comparesMemory = comparisons_.onlyTestsEquality(call);
    if (!site.comparesMemory && site.tail != CallSite::Tail::Required &&
        comparisons_.expandShortOrdering(call))
      return;
  }
  Signature &signature = site.signature;
  signature.convention = code_.conventionNamed(source.convention);
  if (signature.isVariadic && code_.target.conventions[signature.convention].vaList.empty())
    refuse("a variadic call with this calling convention");

  const bool hasMemoryArguments = (checkedFlagsOf(code_, signature) & Passing::InMemory) != 0;
  const bool isResultInMemory = returnsInMemory(source.result, signature.convention);
  if (hasMemoryArguments || isResultInMemory)
    return rewriteCall(call, site, isResultInMemory);
  placeCall(call, site);
}

void CallLowering::rewriteCall(Value call, CallSite site, bool isResultInMemory) {
  Function &function = code_.function();
  const ValueLayout &layout = code_.sourceOf(call).result;
  const Range given = function[call].operands, passings = site.signature.parameters;
  const bool mustJump = site.tail == CallSite::Tail::Required;
  Values operands{function.values[given.first]};
  const auto firstPassing = static_cast<uint32_t>(function.passings.size());
  Value space;
  if (isResultInMemory) {
    space =
        operands.emplace_back(mustJump ? resultPointer_ : code_.stackObject(layout.size, layout.alignment));
    if (!space)
      throw CompileError("invalid IR: a musttail call has other results than its caller");
    code_.addPassings({Passing::ResultPointer}, 1);
  }
  for (uint32_t index = 0; index < passings.count; ++index)
    memoryArguments_.appendArgument(function.values[given.first + 1 + index],
                                    function.passings[passings.first + index], site.signature.convention,
                                    operands);
  if (mustJump)
    memoryArguments_.reuseOwnCopies(passings, site.signature.convention, std::span(operands).subspan(1));
  function[call].operands = function.addValues(operands);
  site.signature.parameters = {firstPassing, static_cast<uint32_t>(operands.size() - 1)};
  // The callee would read or write a frame that is gone.
  if (!mustJump)
    site.tail = CallSite::Tail::No;
  if (!isResultInMemory)
    return placeCall(call, site);

  const Range results = std::exchange(site.results, {});
  site.signature.results = {};
  placeCall(call, site);
  if (mustJump)
    return;
  Values loaded;
  code_.loadFields(code_.fieldsOf(layout), space, layout.alignment, {}, loaded);
  for (uint32_t index = 0; index < results.count; ++index)
    function.replace(function.values[results.first + index], loaded[index]);
}

void CallLowering::placeCall(Value call, const CallSite &site) {
  Function &function = code_.function();
  if (site.tail == CallSite::Tail::Required) {
    leaveFunction();
    hasLeft_ = function.attributes.requiresTailCall = true;
  } else if (site.tail == CallSite::Tail::Allowed) {
    tailCalls_.push_back(call);
  }
  function[code_.place(call)].flags = 0;
  function.calls[function[call].index()] = site;
  for (const Value result : site.results.of(function.values))
    function[result].block = code_.block();
}

void CallLowering::settleTailCalls() {
  if (tailCalls_.empty())
    return;
  Function &function = code_.function();
  const bool areForbidden = code_.forbidsTailCalls || !code_.options.lowering.allowsTailCalls ||
                            code_.attributes().valueOf("disable-tail-calls") == "true";
  for (const Value call : tailCalls_)
    if (areForbidden)
      function.calls[function[call].index()].tail = CallSite::Tail::No;
    else
      screenTailCall(code_.target, function, call);
}

} // namespace pleat
