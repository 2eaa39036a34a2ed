#include "optimize/calls/inline_cost.h"

#include "ir/fold.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>

namespace pleat::optimize {
namespace {

/// How many instructions larger than the call an inlined body may be.
constexpr int usualThreshold = 45, hintedThreshold = 65, coldThreshold = 9, thresholdForSize = 8;
/// A larger body is not examined for what constant arguments would save.
constexpr uint32_t maxExaminedSize = 1000;

/// These mean something only in the function's own frame.
bool asksAboutFrame(std::string_view family) {
  return llvm::is_contained<std::string_view>({"llvm.frameaddress", "llvm.returnaddress",
                                               "llvm.addressofreturnaddress", "llvm.sponentry",
                                               "llvm.eh.dwarf.cfa", "llvm.eh.unwind.init"},
                                              family);
}

bool signaturesMatch(const Function &caller, Value call, const Function &callee) {
  const CallSite &site = siteOf(caller, call);
  const auto isCopied = [](const Passing &passing) {
    return passing.is(Passing::InMemory) ? passing.bytes + 1 : 0;
  };
  if (site.results.count != callee.signature.results.count ||
      sourceOf(caller, call).convention != callee.source->convention ||
      !std::ranges::equal(
          caller.operands(call).subspan(1), callee.parameters.of(callee.values), {},
          [&](Value argument) { return caller.typeOf(argument); },
          [&](Value parameter) { return callee.typeOf(parameter); }) ||
      !std::ranges::equal(site.signature.parameters.of(caller.passings),
                          callee.signature.parameters.of(callee.passings), {}, isCopied, isCopied))
    return false;
  // Only a Return says which types the results have.
  for (const BlockId block : llvm::reverse(callee.order))
    if (terminatorOf(callee, block) == Op::Return)
      return std::ranges::equal(
          site.results.of(caller.values), callee.operands(callee.terminator(block)), {},
          [&](Value result) { return caller.typeOf(result); },
          [&](Value result) { return callee.typeOf(result); });
  return true;
}

bool hasAllFeatures(llvm::StringRef list, llvm::StringRef wanted) {
  const auto has = [](llvm::StringRef features, llvm::StringRef feature) {
    return llvm::is_contained(llvm::split(features, ','), feature);
  };
  return list == wanted ||
         (llvm::all_of(llvm::split(wanted, ','),
                       [&](llvm::StringRef feature) { return feature.empty() || has(list, feature); }) &&
          llvm::all_of(llvm::split(list, ','), [&](llvm::StringRef feature) {
            return !feature.starts_with("-") || has(wanted, feature);
          }));
}

} // namespace

uint32_t costOf(const Function &function) {
  uint32_t cost = 0;
  for (const BlockId block : function.order)
    for (const Value node : function.code(block))
      cost += sizeOf(function, node);
  return cost;
}

Inlining inliningOf(const Program &program, const Function &function, std::span<const SymbolUse> references) {
  using enum Inlining::Permission;
  const SourceAttributes &attributes = *function.source->attributes;
  Inlining result{.permission = IfCheap, .instructionCount = instructionCountOf(function)};
  const auto anyCall = [&](auto test) { return llvm::any_of(function.source->calls, test); };
  if (function.mayContain(Op::StackAllocate) || attributes.has(SourceAttributes::NoInline) ||
      anyCall([](const SourceCall &call) {
        return (!call.family.empty() && asksAboutFrame(call.family)) ||
               call.has(SourceAttributes::NoDuplicate);
      }))
    result.permission = IfForced;
  // Each copy of a function that calls itself would have such a call again.
  if (llvm::any_of(references, [&](SymbolUse each) { return each.isCall && each.symbol == function.symbol; }))
    result.permission = Never;
  if (program.symbol(function.symbol).certainty == Certainty::Replaceable || isLeftAlone(function) ||
      attributes.has(SourceAttributes::ReturnsTwice) || attributes.has("instrument-function-entry") ||
      attributes.has("instrument-function-exit") || function.signature.isVariadic ||
      function.mayContain(Op::IndirectJump) ||
      llvm::any_of(function.blocks, [](const Block &block) { return bool(block.label); }) ||
      llvm::any_of(function.calls,
                   [](const CallSite &site) { return site.tail == CallSite::Tail::Required; }) ||
      anyCall([](const SourceCall &call) {
        return call.has(SourceAttributes::ReturnsTwice) || call.family == "llvm.eh.sjlj.setjmp";
      }))
    result.permission = Never;
  return result;
}

/// The callee's code must find what it needs in the caller, and the caller takes on the callee's hardening.
const SourceAttributes *InliningPolicy::mergedAttributes(const SourceAttributes &caller,
                                                         const SourceAttributes &callee, bool isForced) {
  const auto [entry, isNew] = merged_.try_emplace({&caller, &callee, isForced}, nullptr);
  if (!isNew)
    return entry->second;
  if (!isForced) {
    for (const std::string_view name :
         {"target-cpu", "denormal-fp-math", "denormal-fp-math-f32", "use-soft-float", "sign-return-address",
          "sign-return-address-key", "zero-call-used-regs"})
      if (caller.valueOf(name) != callee.valueOf(name))
        return nullptr;
    if (!hasAllFeatures(caller.valueOf("target-features"), callee.valueOf("target-features")) ||
        llvm::any_of(callee.entries(), [&](const auto &each) {
          return each.first.starts_with("no-builtin") && !caller.has(each.first);
        }))
      return nullptr;
  }
  std::map<std::string_view, std::string_view> merged(caller.entries().begin(), caller.entries().end());
  // A caller with no protector at all may have been compiled so on purpose, as one that sets the guard is.
  const bool isProtected = caller.has("ssp") || caller.has("sspstrong") || caller.has("sspreq");
  for (const auto &[name, value] : callee.entries())
    if (name == "ssp" || name == "sspstrong" || name == "sspreq") {
      if (isProtected)
        merged.emplace(name, value);
      else if (!isForced)
        return nullptr;
    } else if (llvm::is_contained<std::string_view>(
                   {"probe-stack", "no-jump-tables", "null_pointer_is_valid", "noimplicitfloat"}, name)) {
      merged.emplace(name, value);
    } else if (name == "stack-protector-buffer-size" && callee.numberOf(name, 0) < caller.numberOf(name, 0)) {
      merged[name] = value;
    }
  if (constexpr std::string_view width = "min-legal-vector-width"; !callee.has(width))
    merged.erase(width);
  else if (callee.numberOf(width, 0) > caller.numberOf(width, ~uint64_t{0}))
    merged[width] = callee.valueOf(width);
  if (!callee.has("mustprogress"))
    merged.erase("mustprogress");
  return entry->second = program_.module.sourcePool->intern({merged.begin(), merged.end()});
}

int InliningPolicy::thresholdFor(const Function &caller, Value call, SymbolId callee, bool isCold) const {
  const SymbolFacts &facts = program_[callee];
  const SourceAttributes &attributes = *facts.body->source->attributes;
  const Symbol &symbol = program_.symbol(callee);
  const int saved = static_cast<int>(sizeOf(caller, call));
  if (facts.referenceCount == 1 && symbol.isDiscardable &&
      (symbol.linkage == Linkage::Internal || symbol.linkage == Linkage::Private))
    return lastCallThreshold;
  if (isCold || caller.attributes.optimizesForSize || attributes.has(SourceAttributes::Cold))
    return saved + (caller.attributes.optimizesForSize ? thresholdForSize : coldThreshold);
  const int threshold = attributes.has(SourceAttributes::InlineHint) ? hintedThreshold : usualThreshold;
  // Straight code merges with the caller's.
  return saved + (facts.body->order.size() == 1 ? threshold * 3 / 2 : threshold);
}

const SourceAttributes *InliningPolicy::decide(const Function &caller, Value call, SymbolId callee,
                                               bool isCold) {
  const SymbolFacts &facts = program_[callee];
  if (!facts.body || facts.inlining.permission == Inlining::Permission::Never || callee == caller.symbol)
    return nullptr;
  const Function &body = *facts.body;
  const SourceAttributes &own = *sourceOf(caller, call).own, &attributes = *body.source->attributes;
  const bool isForced =
      own.has(SourceAttributes::AlwaysInline) || attributes.has(SourceAttributes::AlwaysInline);
  if (own.has(SourceAttributes::NoInline) || siteOf(caller, call).tail == CallSite::Tail::Required ||
      (body.attributes.hasStrictFloats && !caller.attributes.hasStrictFloats) ||
      (body.source->personality && caller.source->personality &&
       body.source->personality != caller.source->personality))
    return nullptr;
  if (!isForced) {
    if (facts.inlining.permission != Inlining::Permission::IfCheap || !facts.inlining.cost ||
        isLeftAlone(caller) || !program_.options.has(Part::Inlining))
      return nullptr;
    const int threshold = thresholdFor(caller, call, callee, isCold);
    if (static_cast<int>(*facts.inlining.cost) > threshold &&
        (*facts.inlining.cost > maxExaminedSize || !shrinksTo(caller, call, body, threshold)))
      return nullptr;
  }
  return signaturesMatch(caller, call, body)
             ? mergedAttributes(*caller.source->attributes, attributes, isForced)
             : nullptr;
}

InliningPolicy::Known InliningPolicy::knownOf(const Function &callee, Value value) const {
  const Node &node = callee[value];
  return node.op == Op::Constant && isWord(node.type) ? Known{Known::Kind::Number, node.immediate}
                                                      : known_[value];
}

/// Nothing is known of a node that would take an instruction.
InliningPolicy::Known InliningPolicy::evaluate(const Function &callee, Value value) const {
  using enum Known::Kind;
  const Node &node = callee[value];
  if (node.operands.empty() || !isWord(node.type))
    return {Anything};
  const std::span<const Value> operands = callee.operands(value);
  const Known first = knownOf(callee, operands.front()), last = knownOf(callee, operands.back());
  if (node.op == Op::IsConstant)
    return {Number, first.kind == Number ? -1 : 0};
  if (node.op == Op::Select)
    return first.kind == Number ? knownOf(callee, operands[first.number != 0 ? 1 : 2]) : Known{Anything};
  if (first.kind == Object && last.kind == Number)
    return node.op == Op::Add ? first
           : isOneOf(node.op, {Op::Eq, Op::Ne}) && last.number == 0
               ? Known{Number, node.op == Op::Ne ? -1 : 0}
               : Known{Anything};
  if (first.kind != Number || last.kind != Number)
    return {Anything};
  const auto result =
      computeOnWords(node.op, {.type = callee.typeOf(operands.front()), .immediate = first.number},
                     {.type = callee.typeOf(operands.back()), .immediate = last.number});
  return result ? Known{Number, llvm::SignExtend64(*result, node.type.bits())} : Known{Anything};
}

void InliningPolicy::follow(const Function &callee, BlockId from, EdgeId edge) {
  const BlockId to = callee[edge].to;
  isReached_[to] = true;
  // The Copier has numbered the blocks in their order.
  if (to > from)
    for (const auto [parameter, argument] :
         llvm::zip_equal(callee.parametersOf(to), callee.arguments(edge))) {
      const Known given = knownOf(callee, argument);
      Known &known = known_[parameter];
      known = given.kind != Known::Kind::Unset && (known.kind == Known::Kind::Unset ||
                                                   (known.kind == given.kind && known.number == given.number))
                  ? given
                  : Known{Known::Kind::Anything};
    }
}

bool InliningPolicy::shrinksTo(const Function &caller, Value call, const Function &callee, int threshold) {
  using enum Known::Kind;
  const auto knownOfArgument = [&](Value argument) {
    const Node &node = caller[caller.resolve(argument)];
    return node.op == Op::Constant && isWord(node.type) ? Known{Number, node.immediate}
           : node.op == Op::StackAddress                ? Known{Object}
                                                        : Known{Anything};
  };
  const std::span<const Value> arguments = caller.operands(call).subspan(1);
  if (arguments.size() != callee.parameters.count ||
      llvm::all_of(arguments, [&](Value argument) { return knownOfArgument(argument).kind == Anything; }))
    return false;
  known_.assign(callee.nodes.size(), {});
  for (const auto [parameter, argument] : llvm::zip_equal(callee.parameters.of(callee.values), arguments))
    known_[parameter] = knownOfArgument(argument);
  isReached_.assign(callee.blocks.size(), false);
  isReached_[callee.order.front()] = true;
  for (const BlockId block : callee.order)
    for (const EdgeId edge : callee.successors(block))
      if (callee[edge].to <= block)
        for (const Value parameter : callee.parametersOf(callee[edge].to))
          known_[parameter] = {Anything};

  // An access to one of the caller's objects is free, as long as promotion can still have that.
  int size = 0, accessesToObjects = 0;
  bool passesObjects = false;
  for (const BlockId block : callee.order) {
    if (!isReached_[block])
      continue;
    for (const Value value : instructionsOf(callee, block)) {
      const Op op = callee[value].op;
      const std::span<const Value> operands = callee.operands(value);
      const auto isObject = [&](Value operand) { return known_[operand].kind == Object; };
      if (isOneOf(op, {Op::Branch, Op::Switch}) && knownOf(callee, operands[0]).kind == Number)
        break;
      if (isOneOf(op, {Op::Load, Op::Store}) && isObject(operands.back()) &&
          (op == Op::Load || !isObject(operands[0]))) {
        ++accessesToObjects;
      } else if ((known_[value] = evaluate(callee, value)).kind <= Anything) {
        size += static_cast<int>(sizeOf(callee, value));
        passesObjects |=
            !isMemoryTransfer(op) && !isIntegerComparison(op) && llvm::any_of(operands, isObject);
      }
    }
    if (size + (passesObjects ? accessesToObjects : 0) > threshold)
      return false;
    const Value last = callee.terminator(block);
    const Known tested = isOneOf(callee[last].op, {Op::Branch, Op::Switch})
                             ? knownOf(callee, callee.operand(last, 0))
                             : Known();
    if (tested.kind == Number)
      follow(callee, block, callee.successors(block)[successorFor(callee, last, tested.number)]);
    else
      for (const EdgeId edge : callee.successors(block))
        follow(callee, block, edge);
  }
  return true;
}

} // namespace pleat::optimize
