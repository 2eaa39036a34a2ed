// Decides which calls become jumps. CallSite::tail starts as the source's marker: Allowed for `tail`, which
// promises that the callee touches none of the caller's stack objects, and Required for `musttail`. No pass
// ever raises it, and the conditions below are checked as soon as each can be known.
//
// Every tail call needs all of these:
//   1. It is in tail position. Nothing but lifetime markers lies between it and a Return, perhaps by way of
//   one
//      Jump, and that Return gives back exactly the call's results, or nothing.
//   2. If its results are returned, the two functions have the same convention. In any case the callee
//      preserves all the registers that the caller must, and the caller's convention saves no others.
//   3. The target has no register windows, and has a jump that reaches the callee.
//   4. No result that is dropped arrives on a register stack, since someone must pop it.
//
// An optional one also needs these. For a required one the source guarantees 5 to 8, in effect.
//   5. The callee extends and passes each returned result as the caller promises to.
//   6. The caller has no result pointer, which it might have to return, and hands on none into its own frame.
//   7. No argument is copied from memory, or goes on the stack: the caller's own may take less room.
//   8. The callee's convention saves no further registers.
//   9. The code is optimized, and the caller neither realigns the stack, since a jump would hand the
//      misaligned one on, nor calls a function that returns twice.
//
// A required call that fails a condition is an error, which the selector reports.
#pragma once

#include "target/pass.h"

namespace pleat {

/// Condition 1: the call that is marked as a tail call and is in tail position in this block, or none. It
/// works on generic code at any stage. A pass asks it before it does something that could part a call from
/// its Return, or to find a Return that is worth copying into the call's block.
Value callInTailPosition(const Function &function, BlockId block);

/// Checks what is known before legalization of a call that is marked Allowed, and clears the mark if the call
/// fails. Other calls stay as they are. The function must be complete, with result pointers made explicit and
/// all the code that runs before a return in place. An argument that is copied from memory must still be
/// marked Passing::InMemory.
void screenTailCall(const Target &target, Function &function, Value call);

/// The final decision, on legal code: the call that becomes a jump in place of this block's Return, or none.
Value callToReplaceReturn(const Target &target, const CodeOptions &options, const Function &function,
                          BlockId block);

} // namespace pleat
