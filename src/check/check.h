// Proves that a function's final code does what its selected code does. So it covers every pass from
// allocation on, and shares no code with them.
//
//   selected                           laid out
//   b0: %x = load [%p]                 b0: push r5                 ; added
//       call @f                            r5 = load [r0]
//       jump b1(%x)                        call @f
//   b1(%y):                                r0 = copy r5            ; added
//       ret passing %y in r0               r5 = pop                ; added
//                                          ret                     ; r0 must hold %y, and r5 its first value
//
// It takes five steps:
//  1. neighbours.h checks what depends only on which instructions are next to each other.
//  2. pairing.h walks both versions together. The result is one graph, in which each final instruction either
//     is paired with a selected one, or was added. additions.h says what an added one does, and
//     fused_parts.h takes it apart if it does several things.
//  3. frame_trace.h finds the place in the frame that each spill and reload reaches, and frame_map.h checks
//     that the stack objects leave room for them.
//  4. execution.h runs that graph on symbols. Each input of a paired instruction gives a demand: this
//     register, or these bytes of the frame, must hold that selected value.
//  5. equalities.h proves the demands for all paths.
//
// The passes leave two hints: which final node took the place of a selected one, and where each stack object
// lies. A wrong hint makes the proof fail. What is trusted is the selected code, and the target's tables.
#pragma once

#include "target/pass.h"

namespace pleat {

namespace check {
class FormRoles;
class Unfuser;
} // namespace check

/// Each thread has its own.
class FinalCodeChecker {
public:
  FinalCodeChecker(const Target &target, const CodeOptions &options);
  ~FinalCodeChecker();

  /// `selected` is a copy of the function from just before allocation. Both versions must have passed the
  /// verifier. Throws CompileError for the first difference.
  void check(const Function &selected, const Function &laidOut) const;

private:
  const Target &target_;
  const CodeOptions &options_;
  std::unique_ptr<const check::FormRoles> roles_;
  std::unique_ptr<const check::Unfuser> unfuser_;
};

} // namespace pleat
