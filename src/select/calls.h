// Calls, tail calls and returns, by the target's conventions. Arguments that go on the stack are stored
// first. Those in registers become pairs of a register and a value, which the allocator moves into place:
//
//   %r = call @f(%x, %y)     ->     CALL @f, %r in r0; %x in r1, %y in r2
//
// target/tail_calls.h decides which calls are tail calls.
#pragma once

#include "select/instructions.h"
#include "target/locations.h"

namespace pleat {

class CallSelector : SelectorPart {
public:
  using SelectorPart::SelectorPart;

  /// A tail call takes the place of its block's Return.
  void selectCall(Value node, bool isTail);
  void selectReturn(Value node);

private:
  void storeArguments(std::span<const Value> arguments, const CallSite &site,
                      const ArgumentLocations &assignment, bool isTail);
  void copyToStack(Value source, StackObjectId area, int32_t offset, Passing passing);
  Register tailCallRegister(const Convention &convention, std::span<const Value> pairs) const;
  std::optional<Address> foldCallee(Request &request, Value callee);
  uint16_t wideFlagFor(std::span<const Value> passed) const;
};

} // namespace pleat
