#include "optimize/memory/constants.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

namespace pleat::optimize {
namespace {

const Variable *constantAt(const Program &program, const Function &function, const Address &address) {
  const Node &base = function[address.base];
  const Variable *variable = base.op == Op::Symbol ? program.variableOf(base.symbol()) : nullptr;
  return variable && program[base.symbol()].isConstant && address.offset >= 0 &&
                 static_cast<uint64_t>(address.offset) < variable->size
             ? variable
             : nullptr;
}

/// The first that ends after the offset, or null.
const DataReference *referenceFrom(const Variable &variable, uint64_t offset) {
  const auto found = std::ranges::upper_bound(
      variable.references, offset, {}, [](const DataReference &each) { return each.offset + each.bytes; });
  return found == variable.references.end() ? nullptr : &*found;
}

} // namespace

std::string constantBytesAt(const Program &program, const Function &function, const Address &address,
                            uint64_t limit) {
  const Variable *variable = constantAt(program, function, address);
  if (!variable)
    return {};
  const uint64_t start = address.offset;
  const DataReference *reference = referenceFrom(*variable, start);
  std::string bytes(
      std::min(limit, reference ? std::max(reference->offset, start) - start : variable->size - start), 0);
  if (start < variable->bytes.size())
    std::copy_n(variable->bytes.begin() + address.offset,
                std::min(bytes.size(), variable->bytes.size() - start), bytes.begin());
  return bytes;
}

Value loadConstant(const Program &program, Function &function, const Address &address, Type type) {
  const Variable *variable = constantAt(program, function, address);
  if (!variable)
    return {};
  if (const DataReference *reference = referenceFrom(*variable, address.offset);
      reference && reference->offset == static_cast<uint64_t>(address.offset) && type == program.pointer &&
      reference->bytes == type.bytes() && !reference->base && llvm::isInt<32>(reference->addend) &&
      program.symbol(reference->symbol).threadLocal == ThreadLocalModel::None)
    return function.addressOf(reference->symbol, type, static_cast<int32_t>(reference->addend));
  const std::string bytes = constantBytesAt(program, function, address, type.bytes());
  return bytes.size() == type.bytes() ? function.constantFromBytes(type, llvm::arrayRefFromStringRef(bytes))
                                      : Value();
}

} // namespace pleat::optimize
