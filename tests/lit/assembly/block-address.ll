; The address of a block may be an immediate operand, whichever reader has read the function.
; RUN: llvm-as %s -o %t.bc
; RUN: for input in %s %t.bc; do for options in "" --verify-each; do \
; RUN:   pleat $options -filetype=obj $input -o %t.o && clang -no-pie %t.o -o %t && %t && \
; RUN:   pleat $options $input -o %t.s && clang -no-pie %t.s -o %t && %t || exit 1; \
; RUN: done; done

target triple = "x86_64-unknown-linux-gnu"

define i32 @main() {
  %label = call ptr asm "leaq ${1:c}(%rip), $0", "=r,i"(ptr blockaddress(@main, %right))
  indirectbr ptr %label, [label %wrong, label %right]
wrong:
  ret i32 1
right:
  ret i32 0
}
