#include "lower/intrinsics.h"

#include "ir/strictness.h"
#include "lower/assembly.h"
#include "lower/described_intrinsics.h"
#include "lower/float_intrinsics.h"
#include "lower/frames.h"
#include "lower/math_calls.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

/// For each lane, how many of those below it are enabled.
Value countEnabledBelow(Lowering &code, Value mask, Type type) {
  const int lanes = static_cast<int>(type.lanes());
  if (const Op op = code.function()[mask].op; op == Op::Constant || op == Op::Data) {
    const std::vector<uint8_t> bits = code.function().bytesOf(mask);
    llvm::APInt counts(type.bits(), 0);
    for (unsigned lane = 0, count = 0; lane < type.lanes(); count += bits[lane / 8] >> lane % 8 & 1, ++lane)
      counts.insertBits(count, lane * type.elementBits(), type.elementBits());
    return code.constantWithBits(type, counts);
  }
  const Value own = code.resize(mask, type, Op::ZeroExtend);
  Value sums = own;
  for (int distance = 1; distance < lanes; distance *= 2) {
    llvm::SmallVector<int, 16> sources;
    for (int lane = 0; lane < lanes; ++lane)
      sources.push_back(lane < distance ? lanes : lane - distance);
    sums = code.binary(Op::Add, sums, code.shuffle(sums, code.function().constant(type, 0), sources));
  }
  return code.binary(Op::Sub, sums, own);
}

/// The enabled lanes lie next to each other in memory, so each one's index is the count of those below it.
IntrinsicResults lowerPackedAccess(Lowering &code, const IntrinsicCall &call) {
  if (isDescribed(code, call))
    return applyDescribedIntrinsic(code, call);
  Function &function = code.function();
  const bool stores = call.resultTypes.empty();
  const unsigned position = stores ? 1 : 0;
  const Value value = call.arguments[stores ? 0 : 2], address = call.arguments[position],
              mask = call.arguments[position + 1];
  const Type type = code.typeOf(value);
  if (type.elementBits() % 8 != 0)
    refuse("a masked access of " + type.name() + ", whose lanes are not whole bytes");
  const uint64_t alignment = uint64_t{1}
                             << function.passings[call.passings.first + position].pointeeAlignmentLog2;
  const Access access{.isInOtherSpace = call.source.own->has("other-space")};
  Value result;
  if (function.isConstant(mask, -1)) {
    result = stores ? code.addAccess(Op::Store, Type(), std::array{value, address}, alignment, access)
                    : code.addAccess(Op::Load, type, {&address, 1}, alignment, access);
  } else {
    const unsigned bits = std::clamp(std::bit_ceil(type.elementBits()), 16U, code.pointer.bits()),
                   bytes = type.element().bytes();
    const Value operands[] = {value,
                              mask,
                              address,
                              countEnabledBelow(code, mask, type.withElement(Type::integer(bits))),
                              function.constant(code.pointer, bytes),
                              function.constant(code.pointer, 1)};
    result = code.addAccess(stores ? Op::Scatter : Op::Gather, stores ? Type() : type, operands,
                            llvm::MinAlign(alignment, bytes), access);
  }
  return stores ? Values() : Values{result};
}

/// The floating-point environment and its modes are the bytes of C's fenv_t and femode_t.
IntrinsicResults lowerEnvironmentAccess(Lowering &code, const IntrinsicCall &call) {
  constexpr uint64_t maxEnvironmentBytes = 256; // No C library's fenv_t is larger.
  constexpr int64_t defaultEnvironment = -1;    // FE_DFL_ENV and FE_DFL_MODE.
  if (isDescribed(code, call))
    return applyDescribedIntrinsic(code, call);
  const bool isWhole = call.source.family.ends_with("fpenv"), sets = call.resultTypes.empty();
  const std::string_view name = sets      ? (isWhole ? "fesetenv" : "fesetmode")
                                : isWhole ? "fegetenv"
                                          : "fegetmode";
  if (sets && call.arguments.empty()) {
    code.callLibrary(name, Type(), std::array{code.function().constant(code.pointer, defaultEnvironment)});
    return Values();
  }
  const Type type = sets ? code.typeOf(call.arguments[0]) : call.resultTypes[0];
  const uint32_t alignment = code.pointer.bytes();
  const Value space = code.stackObject(std::max<uint64_t>(type.bytes(), maxEnvironmentBytes), alignment);
  code.store(sets ? call.arguments[0] : code.function().constant(type, 0), space, alignment);
  code.callLibrary(name, Type(), {&space, 1});
  return sets ? Values() : Values{code.load(type, space, alignment)};
}

IntrinsicResults lowerTrap(Lowering &code, const IntrinsicCall &call) {
  code.function().attributes.keepsCallsApart |= call.source.has(SourceAttributes::NoMerge);
  if (const std::string_view handler = call.source.own->valueOf("trap-func-name"); !handler.empty()) {
    Values arguments;
    for (const Value argument : call.arguments)
      arguments.push_back(code.resize(argument, i32, Op::ZeroExtend));
    code.callLibrary(handler, Type(), arguments);
  } else if (call.source.family == "llvm.trap" || !applyAssemblyIntrinsic(code, call)) {
    code.add(Op::Trap, Type(), {});
  }
  return Values();
}

/// A function whose convention has no va_list of its own may still be given C's.
IntrinsicResults lowerVaCopy(Lowering &code, const IntrinsicCall &call) {
  Range fields = code.target.conventions[code.function().signature.convention].vaList;
  if (fields.empty())
    fields = code.target.conventions[code.conventionNamed("ccc")].vaList;
  if (fields.empty())
    refuse("va_copy on this target");
  uint64_t bytes = 0;
  for (const VaListField &field : fields.of(code.target.vaListFields)) {
    const unsigned size = field.typeWith(code.pointer).bytes();
    bytes = llvm::alignTo(bytes, size) + size;
  }
  code.add(Op::MemCopy, Type(),
           {call.arguments[0], call.arguments[1],
            code.function().constant(code.pointer, static_cast<int64_t>(bytes))},
           0, std::countr_zero(code.pointer.bytes()));
  return Values();
}

/// It is only a hint, so a target may lack it. One for code is dropped.
IntrinsicResults lowerPrefetch(Lowering &code, const IntrinsicCall &call) {
  if (!code.function().isConstant(call.arguments[3], 0))
    applyDescribedIntrinsic(code, call);
  return Values();
}

/// As in LLVM, it reads 0 on a target that has no counter. A count of two words comes as its two halves.
IntrinsicResults lowerCounter(Lowering &code, const IntrinsicCall &call) {
  const Type type = call.resultTypes[0];
  const bool isSplit = type.bits() == 2 * code.pointer.bits();
  const IntrinsicResults results = applyAssemblyIntrinsic(
      code, isSplit ? IntrinsicCall{call.source, call.arguments, {code.pointer, code.pointer}, call.passings}
                    : call);
  if (!results || !isSplit)
    return results ? results : Values{code.function().constant(type, 0)};
  const Value low = code.resize(results->front(), type, Op::ZeroExtend);
  const Value high =
      code.binary(Op::Shl, code.resize(results->back(), type, Op::ZeroExtend), code.pointer.bits());
  return Values{code.binary(Op::Or, low, high)};
}

IntrinsicResults lowerCacheClearing(Lowering &code, const IntrinsicCall &call) {
  const Text flusher = code.target.machine().linuxCacheFlusher;
  if (flusher.empty() || code.module.system != "linux")
    code.callLibrary("__clear_cache", Type(), call.arguments);
  else
    code.callLibrary(
        code.target.text(flusher), Type(),
        std::array{call.arguments[0], call.arguments[1], code.function().constant(code.pointer, 0)});
  return Values();
}

constexpr IntrinsicFamily families[] = {
    {"llvm.masked.expandload", 3, 1, lowerPackedAccess},
    {"llvm.masked.compressstore", 3, 0, lowerPackedAccess},
    {"llvm.get.fpenv", 0, 1, lowerEnvironmentAccess},
    {"llvm.set.fpenv", 1, 0, lowerEnvironmentAccess},
    {"llvm.reset.fpenv", 0, 0, lowerEnvironmentAccess},
    {"llvm.get.fpmode", 0, 1, lowerEnvironmentAccess},
    {"llvm.set.fpmode", 1, 0, lowerEnvironmentAccess},
    {"llvm.reset.fpmode", 0, 0, lowerEnvironmentAccess},
    {"llvm.trap", 0, 0, lowerTrap},
    {"llvm.debugtrap", 0, 0, lowerTrap},
    {"llvm.ubsantrap", 1, 0, lowerTrap},
    {"llvm.va_copy", 2, 0, lowerVaCopy},
    {"llvm.prefetch", 4, 0, lowerPrefetch},
    {"llvm.readcyclecounter", 0, 1, lowerCounter},
    {"llvm.readsteadycounter", 0, 1, lowerCounter},
    {"llvm.clear_cache", 2, 0, lowerCacheClearing},
};

IntrinsicResults expand(Lowering &code, const IntrinsicCall &call) {
  for (const std::span<const IntrinsicFamily> table :
       {std::span<const IntrinsicFamily>(families), frameIntrinsics(), mathIntrinsics(), floatIntrinsics()})
    if (const auto family = std::ranges::find(table, call.source.family, &IntrinsicFamily::name);
        family != table.end())
      return call.arguments.size() == family->argumentCount && call.resultTypes.size() == family->resultCount
                 ? family->lower(code, call)
                 : std::nullopt;
  const IntrinsicResults results = applyDescribedIntrinsic(code, call);
  return results ? results : applyAssemblyIntrinsic(code, call);
}

} // namespace

void lowerIntrinsic(Lowering &code, Value node) {
  Function &function = code.function();
  const size_t firstNode = function.nodes.size();
  const CallSite &site = function.calls[function[node].index()];
  IntrinsicCall call{code.sourceOf(node),
                     Values(function.operands(node).begin() + 1, function.operands(node).end()),
                     {},
                     site.signature.parameters};
  for (const Value result : site.results.of(function.values))
    call.resultTypes.push_back(function.typeOf(result));
  const IntrinsicResults results = expand(code, call);
  if (!results)
    call.refuse();
  code.replaceResults(node, *results);
  if (function.attributes.hasStrictFloats) {
    const uint16_t effects = call.source.ignoresFloatExceptions ? 0 : Node::MustRaise;
    makeStrict(function, firstNode, effects);
    for (Node &made : std::span(function.nodes).subspan(firstNode))
      if (made.op == Op::Intrinsic &&
          code.target.rules[code.target.intrinsics[made.immediate].rule].isLoose[0])
        made.flags |= Node::StrictFloat | effects;
  }
}

} // namespace pleat
