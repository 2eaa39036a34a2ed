#include "target/immediates.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {

std::optional<int64_t> numberForField(const Target &target, const ImmediateKind &kind, int64_t field) {
  if (!llvm::isUIntN(kind.bits, field))
    return std::nullopt;
  if (kind.computed.empty())
    return kind.scaledPart((kind.min < 0 && kind.max >= 0 ? llvm::SignExtend64(field, kind.bits) : field) *
                           kind.multipleOf);
  const auto numbers = kind.computed.of(target.computedNumbers);
  const auto found = std::ranges::find(numbers, field, &ComputedNumber::field);
  return found != numbers.end() ? std::optional(found->number) : std::nullopt;
}

} // namespace pleat
