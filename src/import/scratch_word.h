// Every LLVM instruction has a private word, zero at first, in which its block may cache its position.
// Nothing asks for that once a body is verified, so the importer keeps its own number there, and needs no
// hash table from instructions to values.
#pragma once

#include <llvm/IR/Instruction.h>

namespace pleat {
namespace {

using InstructionWord = unsigned llvm::Instruction::*;
constexpr InstructionWord positionMember();

/// An explicit instantiation may name a private member. Each source file needs its own.
template <InstructionWord Member>
struct PositionAccess {
  friend constexpr InstructionWord positionMember() { return Member; }
};
template struct PositionAccess<&llvm::Instruction::Order>;

} // namespace

inline unsigned &scratchWordOf(const llvm::Instruction &instruction) {
  constexpr InstructionWord member = positionMember();
  return const_cast<llvm::Instruction &>(instruction).*member;
}

} // namespace pleat
