// The forward walk that ends selection. It resolves aliases, and removes the instructions that a backward
// walk cannot know to be needless: zero-extensions of values whose upper bits are zero already, comparisons
// whose answer is already in the state, and constants that have just been made.
//
//   %d = SUB %x, %y                %d = SUB %x, %y
//   TEST %d, %d            ->      BRANCH if zero
//   BRANCH if zero
#pragma once

#include "ir/block_editor.h"
#include "ir/control_flow.h"
#include "target/effects.h"

#include <llvm/ADT/SmallVector.h>

namespace pleat {

class Tidier {
public:
  Tidier(const Target &target, const Module &module, Function &function, const ControlFlow &flow)
      : target_(target), function_(function), flow_(flow), effects_(target, module, function) {}

  void start();
  /// Remembers what a generic node, which is about to be selected, says about its upper bits.
  void noteGeneric(Value node);
  /// Remembers that this single instruction sets the state for the comparison.
  void noteTest(Value comparison, bool isOpposite, Value instruction);
  void finish();

private:
  static constexpr uint16_t unknown = 0xffff;

  void resolveArguments();
  void findZeros();
  uint16_t zeroFromOfParameter(BlockId block, unsigned index) const;
  uint16_t zeroFromOf(Value value) const;
  void widen(Value value, Type type);
  bool repeats(Value node, Value earlier) const;
  bool remakes(Value node, Value earlier) const;
  bool reusesResultState(Value test, Value earlier, Value consumer);
  bool movesIntoArithmetic(std::span<const Value> code, uint32_t position);
  bool takesPlaceOf(Value node, Value earlier);
  bool reusesConstant(Value node, uint32_t position);
  bool dropsExtension(Value node, const Form &form);
  bool reusesState(std::span<const Value> code, uint32_t position, const Form &form);
  bool isNeedless(std::span<const Value> code, uint32_t position);
  Value stateWriterBefore(BlockId block) const;
  void tidyBlock(BlockId block);

  const Target &target_;
  Function &function_;
  const ControlFlow &flow_;
  const EffectsQuery effects_;
  BlockEditor editor_{function_};
  Value lastStateWriter_;    ///< None if it is not known.
  bool isStateRead_ = false; ///< Some instruction has read what that one wrote.
  /// The last writer of state, if the block's branch reads all that it wrote, and so keeps that live.
  IdVector<BlockId, Value> branchedOn_;
  /// The value is zero from this bit to the top of its type and, once findZeros has run, of its register.
  IdVector<Value, uint16_t> zeroFrom_;
  /// The latest instructions that make constants, with their positions.
  llvm::SmallVector<std::pair<Value, uint32_t>, 8> constants_;
  std::vector<Value> pending_;
  std::vector<BlockId> merges_; ///< The blocks that have parameters.
};

} // namespace pleat
