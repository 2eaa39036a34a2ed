// The part of FunctionImporter that passes a byval argument under a convention that starts it in registers.
// Its first words become integer arguments, which go on the stack in turn once the registers run out. Only
// what is too far in for any register stays an argument in memory.
#include "import/function_importer.h"

namespace pleat {
namespace {

/// The bytes of the argument that become integers.
uint32_t leadingBytes(const Target &target, const Convention &convention, Passing passing) {
  uint32_t registers = 0;
  for (const PassingRule &rule : convention.parameterRules.of(target.passingRules))
    registers = std::max(registers, rule.registers.count);
  return std::min(passing.bytes, registers * target.machine().pointer.bytes());
}

} // namespace

bool FunctionImporter::isSplit(Passing passing, uint8_t convention) const {
  return passing.is(Passing::InMemory) && passing.bytes != 0 &&
         target_.conventions[convention].splitsMemoryArguments;
}

/// Returns how many of the parts are integers. One more follows them if they are not all of it.
unsigned FunctionImporter::addSplitPassings(Passing whole, uint8_t convention) {
  const uint32_t leading = leadingBytes(target_, target_.conventions[convention], whole);
  const unsigned words = llvm::divideCeil(leading, pointer_.bytes());
  const Range first = addPassings({static_cast<uint16_t>(whole.flags & Passing::Unnamed)}, words);
  function().passings[first.first].alignment =
      std::min<uint32_t>(whole.alignment, target_.machine().stackAlignment);
  if (leading != whole.bytes)
    addPassings({.flags = whole.flags,
                 .alignment = static_cast<uint16_t>(std::min<uint32_t>(whole.alignment, pointer_.bytes())),
                 .bytes = whole.bytes - leading},
                1);
  return words;
}

void FunctionImporter::splitArgument(Value address, Passing whole, uint8_t convention, Values &operands) {
  const uint32_t end = addSplitPassings(whole, convention) * pointer_.bytes();
  for (uint32_t offset = 0; offset < end; offset += pointer_.bytes()) {
    const Type word = Type::integer(8 * std::min(pointer_.bytes(), whole.bytes - offset));
    operands.push_back(resize(
        builder_.load(word, builder_.offsetAddress(address, offset), llvm::MinAlign(whole.alignment, offset)),
        pointer_, Op::ZeroExtend));
  }
  if (end < whole.bytes)
    operands.push_back(builder_.offsetAddress(address, end));
}

/// Gives the address of the copy that joinSplitParameters will fill.
Value FunctionImporter::splitParameter(Passing whole, Values &parameters) {
  const unsigned words = addSplitPassings(whole, function().signature.convention);
  const uint32_t rest = whole.bytes - std::min(whole.bytes, words * pointer_.bytes());
  const Value copy = stackObject(llvm::alignTo(whole.bytes, pointer_.bytes()),
                                 llvm::Align(std::max<uint32_t>(whole.alignment, pointer_.bytes())));
  splitParameters_.push_back({copy, {static_cast<uint32_t>(parameters.size()), words}, rest});
  for (unsigned part = 0; part < words + (rest != 0); ++part)
    parameters.push_back(function().create(Op::Parameter, pointer_));
  return copy;
}

void FunctionImporter::joinSplitParameters() {
  const auto parameter = [&](uint32_t index) {
    return function().values[function().parameters.first + index];
  };
  for (const auto &[copy, words, restBytes] : std::exchange(splitParameters_, {})) {
    for (uint32_t word = 0; word < words.count; ++word)
      builder_.store(parameter(words.first + word),
                     builder_.offsetAddress(copy, int64_t{word} * pointer_.bytes()), pointer_.bytes());
    if (restBytes != 0)
      builder_.add(Op::MemCopy, Type(),
                   {builder_.offsetAddress(copy, int64_t{words.count} * pointer_.bytes()),
                    parameter(words.end()), function().constant(pointer_, restBytes)},
                   0, std::countr_zero(pointer_.bytes()));
  }
}

} // namespace pleat
