; A large array starts on a cache line, unless padding could be seen.
; RUN: pleat -mtriple=x86_64-linux-gnu -filetype=obj %s -o %t.o && llvm-nm -n %t.o | FileCheck %s
; RUN: pleat -mtriple=x86_64-linux-gnu %s -o - | as -o %t.o && llvm-nm -n %t.o | FileCheck %s

; CHECK-DAG: 0004 B small
; CHECK-DAG: 0040 B large
; CHECK-DAG: 0004 D listed
@byte = global i8 0
@small = global [8 x i32] zeroinitializer, align 4
@large = global [256 x i32] zeroinitializer, align 4
@head = global i32 1, section "list"
@listed = global [256 x i32] zeroinitializer, section "list", align 4
