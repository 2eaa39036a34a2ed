#include "legalize/memory/atomic_calls.h"

#include "legalize/calls/library_calls.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"

namespace pleat::legalize {
namespace {

/// The functions for 1, 2, 4, 8 and 16 bytes.
using SizedNames = std::array<std::string_view, 5>;
#define SIZED(stem)                                                                                          \
  SizedNames{"__atomic_" stem "_1", "__atomic_" stem "_2", "__atomic_" stem "_4", "__atomic_" stem "_8",     \
             "__atomic_" stem "_16"}

constexpr SizedNames sizedLoads = SIZED("load"), sizedCompareAndSwaps = SIZED("compare_exchange");
constexpr std::pair<AtomicKind, SizedNames> sizedUpdates[] = {
    {AtomicKind::Store, SIZED("store")},     {AtomicKind::Swap, SIZED("exchange")},
    {AtomicKind::Add, SIZED("fetch_add")},   {AtomicKind::Sub, SIZED("fetch_sub")},
    {AtomicKind::And, SIZED("fetch_and")},   {AtomicKind::Or, SIZED("fetch_or")},
    {AtomicKind::Nand, SIZED("fetch_nand")}, {AtomicKind::Xor, SIZED("fetch_xor")}};
#undef SIZED

/// Empty if the library has no function for this size and alignment.
std::string_view sizedName(Legalizer &core, const SizedNames &names, Type type, AccessFacts facts) {
  const unsigned bytes = type.bytes(), index = std::countr_zero(bytes);
  // Unless the convention says where a pair goes, the front end may be the one to pad before it.
  const Convention &convention =
      core.target.conventions[core.target.defaultConvention(core.can().features())];
  const unsigned words = convention.alignsPairs || !convention.splitsIntegers ? 2 : 1;
  const bool isSized = std::has_single_bit(bytes) && index < names.size() && facts.alignment() >= bytes &&
                       bytes <= words * core.pointer().bytes();
  return isSized ? names[index] : std::string_view();
}

/// C's memory_order.
Value memoryOrder(Legalizer &core, Ordering ordering) {
  enum : uint8_t { Relaxed = 0, Acquire = 2, Release = 3, AcquireRelease = 4, Sequential = 5 };
  return core.constant(core.pointer(), ordering == Ordering::Sequential ? Sequential
                                       : acquires(ordering) ? (releases(ordering) ? AcquireRelease : Acquire)
                                       : releases(ordering) ? Release
                                                            : Relaxed);
}

/// The functions take unsigned integers, which C's conventions extend.
Value asUnsignedArgument(Legalizer &core, BoundValue value) {
  return value.width() < i32.bits() && core.can().isLegal(i32) ? extended(core, value, ZeroBits, i32) : value;
}

} // namespace

Value tryAtomicHelper(Legalizer &core, Op op, BoundValue value, Value expected, Value address,
                      AccessFacts facts) {
  const FeatureSet features = core.can().features();
  const Ordering wanted = facts.descriptor.isSingleThreaded ? Ordering::Relaxed : facts.descriptor.ordering;
  for (const AtomicHelper &helper : core.target.atomicHelpers) {
    if (helper.op != op || helper.type != value.type() || (helper.features & ~features) != 0 ||
        (helper.unless & features) != 0 || !suffices(helper.ordering, wanted))
      continue;
    Values arguments{helper.takesComplement ? ~value : value, address};
    if (expected)
      arguments.insert(arguments.begin(), expected);
    return callLibrary(core, core.target.text(helper.name), helper.type, arguments);
  }
  return {};
}

BoundValue loadByLibrary(Legalizer &core, Type type, Value address, AccessFacts facts) {
  const Value order = memoryOrder(core, facts.descriptor.ordering);
  if (const std::string_view name = sizedName(core, sizedLoads, type, facts); !name.empty())
    return callLibrary(core, name, type, {address, order});
  const auto [space, spaceFacts] = temporary(core, type.bytes());
  callLibrary(core, "__atomic_load", Type(),
              {core.constant(core.pointer(), type.bytes()), address, space, order});
  return load(core, type, space, 0, spaceFacts);
}

BoundValue compareAndSwapByLibrary(Legalizer &core, BoundValue value, BoundValue expected, Value address,
                                   AccessFacts facts) {
  const Type type = value.type();
  const Ordering ordering = facts.descriptor.ordering;
  // A failure writes nothing, so it cannot release.
  const Value success = memoryOrder(core, ordering),
              failure = memoryOrder(core, ordering == Ordering::Sequential ? ordering
                                          : acquires(ordering)             ? Ordering::Acquire
                                                                           : Ordering::Relaxed);
  const std::string_view name = sizedName(core, sizedCompareAndSwaps, type, facts);
  const auto [space, spaceFacts] = temporary(core, (name.empty() ? 2 : 1) * uint64_t{type.bytes()});
  store(core, expected, space, 0, spaceFacts);
  if (name.empty()) {
    store(core, value, space, type.bytes(), spaceFacts);
    callLibrary(core, "__atomic_compare_exchange", Type(),
                {core.constant(core.pointer(), type.bytes()), address, space,
                 offsetAddress(core, space, type.bytes()), success, failure});
  } else {
    callLibrary(core, name, Type(), {address, space, asUnsignedArgument(core, value), success, failure});
  }
  return load(core, type, space, 0, spaceFacts);
}

std::optional<Value> tryUpdateByLibrary(Legalizer &core, AtomicKind kind, BoundValue value, Value address,
                                        AccessFacts facts) {
  const auto *entry = std::ranges::find(sizedUpdates, kind, &std::pair<AtomicKind, SizedNames>::first);
  const std::string_view name = entry == std::end(sizedUpdates)
                                    ? std::string_view()
                                    : sizedName(core, entry->second, value.type(), facts);
  if (name.empty())
    return std::nullopt;
  return callLibrary(
      core, name, kind == AtomicKind::Store ? Type() : value.type(),
      {address, asUnsignedArgument(core, value), memoryOrder(core, facts.descriptor.ordering)});
}

} // namespace pleat::legalize
