#include "lower/exceptions.h"

#include <llvm/Support/LEB128.h>

namespace pleat {
namespace {

template <class Encoder, class Number>
void appendLeb128(std::vector<uint8_t> &bytes, Encoder encode, Number number) {
  uint8_t buffer[10];
  bytes.insert(bytes.end(), buffer, buffer + encode(number, buffer, 0));
}
constexpr unsigned (*encodeSigned)(int64_t, uint8_t *, unsigned) = llvm::encodeSLEB128;
constexpr unsigned (*encodeUnsigned)(uint64_t, uint8_t *, unsigned) = llvm::encodeULEB128;

bool hasExceptions(const Target &target) { return target.machine().exceptionRegisters[0] != Register::None; }

} // namespace

void ExceptionLowering::choosePersonality() {
  const SourceFacts &facts = code_.facts();
  Function &function = code_.function();
  actions_.assign(facts.pads.size(), 0);
  if (facts.alwaysNeedsPersonality && function.attributes.needsUnwindTable && hasExceptions(code_.target))
    function.exceptions.personality = facts.personality;
}

uint32_t ExceptionLowering::typeNumberOf(SymbolId type) {
  std::vector<SymbolId> &types = code_.function().exceptions.types;
  const auto position = static_cast<uint32_t>(std::ranges::find(types, type) - types.begin());
  if (position == types.size())
    types.push_back(type);
  return position + 1;
}

uint32_t ExceptionLowering::actionOf(uint32_t pad) {
  if (!hasExceptions(code_.target))
    refuse("exception handling on this target");
  ExceptionTables &tables = code_.function().exceptions;
  tables.personality = code_.facts().personality;
  const auto &[clauses, cleansUp] = code_.facts().pads[pad];
  uint32_t &action = actions_[pad];
  if (clauses.empty() || action != 0)
    return action;
  action = tables.actions.size() + 1;
  const size_t count = clauses.size() + cleansUp;
  for (size_t index = 0; index < count; ++index) {
    int64_t filter = 0; // A cleanup.
    if (index < clauses.size() && !clauses[index].isFilter) {
      filter = typeNumberOf(clauses[index].types.front());
    } else if (index < clauses.size()) {
      filter = -1 - static_cast<int64_t>(tables.specifications.size());
      for (const SymbolId type : clauses[index].types)
        appendLeb128(tables.specifications, encodeUnsigned, typeNumberOf(type));
      tables.specifications.push_back(0);
    }
    appendLeb128(tables.actions, encodeSigned, filter);
    tables.actions.push_back(index + 1 < count ? 1 : 0); // The distance from here to the next record.
  }
  return action;
}

} // namespace pleat
