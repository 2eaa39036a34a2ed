; A name that is set to another takes its type and size, and stays a symbol of its own.
; RUN: pleat -filetype=obj %s -o %t.o
; RUN: llvm-readelf -s %t.o | FileCheck %s
; RUN: llvm-readelf -r %t.o | FileCheck %s --check-prefix=CALLS

target triple = "x86_64-unknown-linux-gnu"

module asm ".type f, @function; f: ret; .size f, . - f"
module asm ".globl same; .set same, f"
module asm ".weak replaceable; .set replaceable, f"
module asm ".globl chosen, twin; .type chosen, @gnu_indirect_function; .set chosen, f; .set twin, chosen"
module asm "call replaceable; call chosen"
module asm ".data; .globl word; word = cell; .type cell, @object; cell: .quad 0; .size cell, 8"

; CHECK-DAG: 1 FUNC GLOBAL {{.*}} same
; CHECK-DAG: 1 FUNC WEAK {{.*}} replaceable
; CHECK-DAG: 1 IFUNC GLOBAL {{.*}} twin
; CHECK-DAG: 8 OBJECT GLOBAL {{.*}} word

; CALLS: R_X86_64_PLT32 {{.*}} replaceable - 4
; CALLS: R_X86_64_PLT32 {{.*}} chosen - 4
