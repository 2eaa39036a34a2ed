// Instruction selection: turns legal generic code into the target's instructions, still on values.
//
//   %i = shl %n, 2
//   %a = add %p, %i
//   %v = load %a                 ->     %s = ADD %x, [%p + %n * 4]
//   %s = add %x, %v                     RET %s in the result's register
//   return %s
//
// The method is greedy and bottom-up. Blocks and their code are walked backwards, so all the users of a value
// are selected before it is. An instruction that reads a value from a register marks it as demanded. A node
// that is not demanded when the walk reaches it, and has no side effects, is dropped. That removes both dead
// code and the nodes that a pattern has covered. A selected node is overwritten in place, and so keeps its
// id.
//
// The instructions for one node form a group, which is built in forward order. "State" is what a description
// calls the processor's flags and their like. It is never allocated, and is live only within a group.
//
// Selector itself only walks the function and hands each node to the part that knows its family.
#pragma once

#include "select/addresses.h"
#include "select/assembly.h"
#include "select/calls.h"
#include "select/carries.h"
#include "select/constants.h"
#include "select/debug_values.h"
#include "select/instructions.h"
#include "select/masks.h"
#include "select/memory_operands.h"
#include "select/parameters.h"
#include "select/rules.h"
#include "select/stack.h"
#include "select/strict_comparisons.h"
#include "select/symbols.h"
#include "select/tidy.h"
#include "select/uses.h"
#include "select/variadics.h"
#include "target/match.h"

namespace pleat {

class Selector final : public Pass {
  friend class SelectorPart;

public:
  using Pass::Pass;
  void run() override;

  /// Adds the instructions for a generic node to the current group.
  void select(Value node);
  /// Makes a generic node and selects it at once. Returns the value that holds its result.
  Value selectNew(Op op, Type type, std::initializer_list<Value> operands, uint16_t flags = 0);

  Cursor cursor;
  const Matcher matcher{target_, function_};
  Tidier tidier{target_, module_, function_, flow_};
  SymbolLowering symbols{*this};
  UseAnalysis uses{*this};
  AddressMatcher addresses{*this};
  InstructionBuilder instructions{*this};
  MemoryFolder memory{*this};
  RuleApplier rules{*this};
  CarrySelector carries{*this};
  ConstantMaker constants{*this};
  MaskFolder masks{*this};
  CallSelector calls{*this};
  ParameterSelector parameters{*this};
  VariadicSelector variadics{*this};
  StackSelector stack{*this};
  StrictComparisons strictComparisons{*this};
  AssemblySelector assembly{*this};
  DebugValues debug{*this};

private:
  void selectBlock(BlockId block);
  void selectEdgeArguments(BlockId block);
  bool dropsConversion(Value node);
  void keepBarrier(Value node);
  void endGroup();

  const bool tracksBits_ = std::ranges::any_of(target_.legalTypes, &LegalType::isSignExtended);

  std::vector<Value> reversedCode_; ///< The finished groups of the current block.
  std::vector<Value> otherOutputs_; ///< They wait until their intrinsics have been selected.
};

} // namespace pleat
