; Within a function, alignment keeps to its filling and its limit. A label before .else or .endif counts if its
; branch is taken.
; RUN: pleat -filetype=obj %s -o - | llvm-objdump -s -j .text - | FileCheck %s
; RUN: echo 'module asm ".rept 2; 1: .endr"' | not pleat -filetype=obj -o /dev/null 2>&1 | FileCheck %s --check-prefix=END

target triple = "x86_64-unknown-linux-gnu"

; CHECK: 0000 fcfdcccc 7401fcfd 7401fdc3
define void @f() {
  call void asm sideeffect "cld; .p2align 4,,3; std; .balign 4, 0xcc", ""()
  call void asm sideeffect "jz 1f; .if 1; cld; 1: .endif; std; 1:", ""()
  call void asm sideeffect "jz 1f; .if 0; cld; 1: .else; std; .endif; 1:", ""()
  ret void
}

; END: a label shares a statement with the end of the block
