// Gives parameters, calls and returns their conventions. Results that do not fit the convention's registers
// go through memory:
//
//   %a, %b, %c = call @f()    =>    call @f(sret %space)
//                                   %a = load %space
//                                   %b = load %space+8
//                                   %c = load %space+16
//
// Splitting values into legal ones is left to the legalizer, and choosing their registers to the selector.
#pragma once

#include "lower/exceptions.h"
#include "lower/memory_arguments.h"
#include "lower/memory_comparisons.h"
#include "lower/protector.h"

namespace pleat {

class CallLowering {
public:
  CallLowering(Lowering &code, Protector &protector, ExceptionLowering &exceptions)
      : code_(code), protector_(protector), exceptions_(exceptions), memoryArguments_(code),
        comparisons_(code) {}

  /// Before the function's code is rewritten.
  void lowerSignature();
  /// Adds what must come first in the entry block.
  void enterFunction();
  /// For a call of a function.
  void lowerCall(Value call);
  void lowerReturn(Value node);
  /// Once the code is complete: withdraws the permission from the calls that cannot be tail calls.
  void settleTailCalls();

private:
  bool returnsInMemory(const ValueLayout &result, uint8_t convention) const;
  void applyAttributes(Value call, CallSite &site);
  void reportForbiddenCall(Value call) const;
  /// For a call whose results or byval arguments change its list of operands.
  void rewriteCall(Value call, CallSite site, bool isResultInMemory);
  void placeCall(Value call, const CallSite &site);
  void leaveFunction();

  Lowering &code_;
  Protector &protector_;
  ExceptionLowering &exceptions_;
  MemoryArguments memoryArguments_;
  MemoryComparisons comparisons_;
  Value resultPointer_; ///< The hidden parameter, if the results are returned in memory.
  bool hasLeft_ =
      false; ///< The code for leaving has been put before a musttail call, which the next Return follows.
  std::string_view exitHook_; ///< The profiling function to call before leaving, if any.
  std::vector<Value> tailCalls_;
};

} // namespace pleat
