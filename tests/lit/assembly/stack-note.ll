; Assembly may ask for an executable stack.
; RUN: pleat -filetype=obj %s -o - | llvm-readelf -S - | FileCheck %s --implicit-check-not=GNU-stack
; CHECK: .note.GNU-stack PROGBITS {{.*}} X

target triple = "x86_64-unknown-linux-gnu"

module asm ".section .note.GNU-stack, \22x\22, @progbits"
