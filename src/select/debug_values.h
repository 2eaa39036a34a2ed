// Carries the debug information's terms across selection. A value that an instruction computes becomes a
// resident of some register. Any other becomes a formula over its operands:
//
//   %s = add %p, 8                                           %s is %p + 8
//   %v = load %s          ->     %v = LOAD [%p + 8]          %v is resident
//
// Selection overwrites the nodes, so this works from a copy of them.
#pragma once

#include "ir/function_debug_info.h"
#include "select/part.h"
#include "target/locations.h"

namespace pleat {

class DebugValues : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  // All of these do nothing for a function without debug information.
  void start();
  void noteCall(Value call, const CallSite &site, const ArgumentLocations &assignment, bool isTail);
  /// Some value will be right only in the bits that its users read.
  void noteUnreadBits() { hasUnreadBits_ = true; }
  void finish();

private:
  Value operandOf(const Node &node, unsigned position) const {
    return values_[node.operands.first + position];
  }
  void describeParameters();
  DebugTermId lower(DebugTermId term, unsigned depth);
  DebugTermId lower(Value value, unsigned depth);
  DebugTermId lowerBlockless(const Node &node);
  DebugTermId residentFor(Value value);
  DebugTermId formulaFor(const Node &node, bool isResident, unsigned depth);
  bool isLinkable(SymbolId symbol) const;

  FunctionDebugInfo *info_ = nullptr;
  IdVector<Value, Node> nodes_;
  std::vector<Value> values_;
  IdVector<Value, DebugTermId> lowered_;
  IdVector<DebugTermId, DebugTermId> loweredTerms_;
  bool hasUnreadBits_ = false, overwritesParameters_ = false;
};

} // namespace pleat
