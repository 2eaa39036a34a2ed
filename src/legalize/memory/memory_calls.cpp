#include "legalize/memory/memory_calls.h"

#include "legalize/calls/library_calls.h"
#include "legalize/extensions.h"
#include "legalize/memory/accesses.h"
#include "target/c_types.h"

namespace pleat::legalize {
namespace {

bool tryUnrollMemoryCall(Legalizer &core, Value node) {
  constexpr uint64_t maxAccesses = 1024;
  const Op op = core.opOf(node);
  const AccessFacts facts = AccessFacts::of(core.function[node]);
  const uint64_t widest = std::min<uint64_t>(core.function[node].alignment(), core.pointer().bytes());
  if (!core.isConstant(core.operand(node, 2)) ||
      core.function[core.operand(node, 2)].unsignedImmediate() > maxAccesses * widest)
    return false;
  const uint64_t size = core.function[core.operand(node, 2)].unsignedImmediate();
  const Value pattern =
      op == Op::MemSet ? resized(core, core.operand(node, 1), ZeroBits, core.pointer()) * 0x0101010101010101
                       : Value();
  // The ranges of a memmove may overlap, so it loads everything before it stores.
  llvm::SmallVector<std::pair<Value, uint64_t>> unstored;
  for (uint64_t offset = 0; offset < size;) {
    const Type type = Type::integer(8 * std::min(widest, std::bit_floor(size - offset)));
    unstored.emplace_back(pattern ? resized(core, pattern, AnyBits, type)
                                  : load(core, type, core.operand(node, 1), offset, facts),
                          offset);
    offset += type.bytes();
    if (op != Op::MemMove || offset == size)
      for (const auto &[value, position] : std::exchange(unstored, {}))
        store(core, value, core.operand(node, 0), position, facts);
  }
  return true;
}

} // namespace

void legalizeMemoryCall(Legalizer &core, Value node) {
  if (core.tryRules(node) || (!core.hasLibrary() && tryUnrollMemoryCall(core, node)))
    return;
  const Op op = core.opOf(node);
  const Value source = op == Op::MemSet ? resized(core, core.operand(node, 1), ZeroBits, cIntOf(core.target))
                                        : core.operand(node, 1);
  const Value size = resized(core, core.operand(node, 2), ZeroBits, core.pointer());
  callLibrary(core,
              op == Op::MemCopy   ? "memcpy"
              : op == Op::MemMove ? "memmove"
                                  : "memset",
              Type(), {core.operand(node, 0), source, size});
}

} // namespace pleat::legalize
