// Keeps a function's Bind nodes true while the steps change its code.
//
//   bind x at $0                    ; x is declared to lie in a stack object
//   store %v, $0            ->      bind x = %v
//
// Without debug information there are no such nodes, and all of this does nothing.
#pragma once

#include "ir/function_debug_info.h"
#include "optimize/editing.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace pleat::optimize {

class DebugNotes {
public:
  /// Some bytes of a stack object.
  struct Bytes {
    StackObjectId object;
    int64_t start, end;
  };

  explicit DebugNotes(Function &function) : function_(function) {}
  bool isOn() const { return function_.debugInfo && !function_.debugInfo->bindings.empty(); }

  /// Before dead values are deleted: a Bind of one gets a formula over its operands, or loses its meaning.
  /// Of neighbouring Binds for the same bytes only the last stays.
  void salvage(llvm::function_ref<bool(Value)> isLive);
  /// For a block that is about to go, from which control always reaches `next`. What it binds becomes
  /// unknown there, until that block's own Binds say more.
  void handOver(BlockId block, BlockId next, Insertions &insertions);

  /// Finds which variables are declared in which stack objects, for the three functions that follow.
  void findResidents();
  /// New Binds, for the variables in those bytes. They have the value, or are unknown if that is none.
  Values bindValue(Bytes bytes, Value value);
  /// The same, to say that the memory is up to date.
  Values bindMemory(Bytes bytes, bool isDeclaration = false);
  /// Whether the node is a Bind which says that memory is up to date again.
  bool restoresMemory(Value node) const {
    return function_[node].op == Op::Bind && bindingOf(node).meaning.isAddress &&
           !bindingOf(node).isDeclaration;
  }
  /// Whether the Bind is one of those declarations.
  bool declaresResident(Value bind) const;

  /// A new Bind for the same bytes, which says that they are unknown.
  Value forget(Value bind);
  /// For a remark about an instruction.
  SourcePlace placeOf(Value node, const Module &module) const;

private:
  using Binding = FunctionDebugInfo::Binding;
  struct Resident {
    StackObjectId object;
    int64_t origin; ///< The offset in the object of the variable's first byte.
    uint32_t variable, start, end;
    Type pointer;
  };

  FunctionDebugInfo &info() const { return *function_.debugInfo; }
  const Binding &bindingOf(Value bind) const { return info().bindings[function_[bind].immediate]; }
  Value make(const Binding &binding, std::span<const Value> operands);
  DebugTermId formulaFor(DebugTermId term, Value bind, Values &operands,
                         llvm::function_ref<bool(Value)> isLive);
  DebugTermId formulaFor(Value value, Values &operands, llvm::function_ref<bool(Value)> isLive);
  void forEachResident(Bytes bytes, auto visit);

  Function &function_;
  std::vector<Resident> residents_; ///< Sorted by object.
  int budget_ = 0;                  ///< How many more terms the formula at hand may have.
};

} // namespace pleat::optimize
