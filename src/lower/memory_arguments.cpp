#include "lower/memory_arguments.h"

#include <llvm/Support/MathExtras.h>

namespace pleat {
namespace {

/// The bytes of the argument that become integers.
uint32_t leadingBytes(const Target &target, const Convention &convention, Passing passing) {
  uint32_t registers = 0;
  for (const PassingRule &rule : convention.parameterRules.of(target.passingRules))
    registers = std::max(registers, rule.registers.count);
  return std::min(passing.bytes, registers * target.machine().pointer.bytes());
}

Passing asPlainWord(Passing passing) { return {static_cast<uint16_t>(passing.flags & Passing::Unnamed)}; }

} // namespace

bool MemoryArguments::isCopied(Passing passing, uint8_t convention) const {
  return passing.is(Passing::InMemory) && code_.target.conventions[convention].copiesMemoryArguments;
}

void MemoryArguments::copyBytes(Value to, Value from, Passing passing) {
  code_.add(Op::MemCopy, Type(), {to, from, code_.function().constant(code_.pointer, passing.bytes)}, 0,
            std::countr_zero(std::max<uint16_t>(passing.alignment, 1)));
}

void MemoryArguments::reuseOwnCopies(Range given, uint8_t convention, std::span<Value> arguments) {
  const Function &function = code_.function();
  for (uint32_t index = 0; index < given.count; ++index) {
    const Passing passing = function.passings[given.first + index];
    if (!isCopied(passing, convention))
      continue;
    const size_t position = arguments.size() - given.count + index;
    if (position >= function.parameters.count)
      refuse("a variadic byval argument in a musttail call");
    const Value own = function.values[function.parameters.first + position];
    copyBytes(own, std::exchange(arguments[position], own), passing);
  }
}

bool MemoryArguments::isSplit(Passing passing, uint8_t convention) const {
  return passing.is(Passing::InMemory) && passing.bytes != 0 &&
         code_.target.conventions[convention].splitsMemoryArguments;
}

/// Returns how many of the parts are integers. One more follows them if they are not all of it.
unsigned MemoryArguments::addSplitPassings(Passing whole, uint8_t convention) {
  const uint32_t leading = leadingBytes(code_.target, code_.target.conventions[convention], whole);
  const unsigned words = llvm::divideCeil(leading, code_.pointer.bytes());
  const Range first = code_.addPassings(asPlainWord(whole), words);
  code_.function().passings[first.first].alignment =
      std::min<uint32_t>(whole.alignment, code_.target.machine().stackAlignment);
  if (leading != whole.bytes)
    code_.addPassings(
        {.flags = whole.flags,
         .alignment = static_cast<uint16_t>(std::min<uint32_t>(whole.alignment, code_.pointer.bytes())),
         .bytes = whole.bytes - leading},
        1);
  return words;
}

void MemoryArguments::appendArgument(Value argument, Passing passing, uint8_t convention, Values &operands) {
  if (isCopied(passing, convention)) {
    code_.addPassings(asPlainWord(passing), 1);
    return copyBytes(
        operands.emplace_back(code_.stackObject(passing.bytes, std::max<uint16_t>(passing.alignment, 1))),
        argument, passing);
  }
  if (!isSplit(passing, convention)) {
    code_.addPassings(passing, 1);
    return operands.push_back(argument);
  }
  const uint32_t end = addSplitPassings(passing, convention) * code_.pointer.bytes();
  for (uint32_t offset = 0; offset < end; offset += code_.pointer.bytes()) {
    const Type word = Type::integer(8 * std::min(code_.pointer.bytes(), passing.bytes - offset));
    operands.push_back(code_.resize(
        code_.load(word, code_.offsetAddress(argument, offset), llvm::MinAlign(passing.alignment, offset)),
        code_.pointer, Op::ZeroExtend));
  }
  if (end < passing.bytes)
    operands.push_back(code_.offsetAddress(argument, end));
}

void MemoryArguments::appendParameter(Value parameter, Passing passing, Values &parameters) {
  if (const uint8_t convention = code_.function().signature.convention; !isSplit(passing, convention)) {
    code_.addPassings(isCopied(passing, convention) ? asPlainWord(passing) : passing, 1);
    return parameters.push_back(parameter);
  }
  const unsigned words = addSplitPassings(passing, code_.function().signature.convention);
  const uint32_t rest = passing.bytes - std::min(passing.bytes, words * code_.pointer.bytes());
  const Value copy = code_.stackObject(llvm::alignTo(passing.bytes, code_.pointer.bytes()),
                                       std::max<uint32_t>(passing.alignment, code_.pointer.bytes()));
  splitParameters_.push_back({copy, {static_cast<uint32_t>(parameters.size()), words}, rest});
  for (unsigned part = 0; part < words + (rest != 0); ++part)
    parameters.push_back(code_.function().create(Op::Parameter, code_.pointer));
  code_.function().replace(parameter, copy);
}

void MemoryArguments::joinParameters() {
  const auto parameter = [&](uint32_t index) {
    return code_.function().values[code_.function().parameters.first + index];
  };
  for (const auto &[copy, words, restBytes] : splitParameters_) {
    for (uint32_t word = 0; word < words.count; ++word)
      code_.store(parameter(words.first + word),
                  code_.offsetAddress(copy, int64_t{word} * code_.pointer.bytes()), code_.pointer.bytes());
    if (restBytes != 0)
      code_.add(Op::MemCopy, Type(),
                {code_.offsetAddress(copy, int64_t{words.count} * code_.pointer.bytes()),
                 parameter(words.end()), code_.function().constant(code_.pointer, restBytes)},
                0, std::countr_zero(code_.pointer.bytes()));
  }
}

} // namespace pleat
