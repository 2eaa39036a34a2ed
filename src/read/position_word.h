// Every LLVM instruction has a private word, in which its block may cache its position. Any numbers that rise
// through the block serve LLVM, so Body keeps its own positions there, and needs no hash table to find the
// item of an instruction.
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

inline unsigned &positionWordOf(const llvm::Instruction &instruction) {
  constexpr InstructionWord member = positionMember();
  return const_cast<llvm::Instruction &>(instruction).*member;
}

} // namespace pleat
