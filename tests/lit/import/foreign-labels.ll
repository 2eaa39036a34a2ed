; A function may take the address of a label in another one, whether that comes before or after it.
; RUN: llvm-as %s -o %t.bc
; RUN: for input in %s %t.bc; do for options in -O0 "-O2 -j2" "--verify-each -function-sections"; do \
; RUN:   pleat $options -relocation-model=pic -filetype=obj $input -o %t.o && clang %t.o -o %t && %t | FileCheck %s && \
; RUN:   pleat $options $input -o %t.s && clang -no-pie %t.s -o %t && %t | FileCheck %s || exit 1; \
; RUN: done; done
; CHECK: 10 20 30

target triple = "x86_64-unknown-linux-gnu"

@format = private constant [10 x i8] c"%d %d %d\0A\00"
@table = internal global ptr blockaddress(@interpret, %thirty)
declare i32 @printf(ptr, ...)

define internal ptr @before() {
  ret ptr blockaddress(@interpret, %ten)
}

define internal i32 @interpret(ptr %label) {
  indirectbr ptr %label, [label %ten, label %twenty, label %thirty]
ten:
  ret i32 10
twenty:
  ret i32 20
thirty:
  ret i32 30
}

define i32 @main() {
  %first = call ptr @before()
  %a = call i32 @interpret(ptr %first)
  %b = call i32 @interpret(ptr blockaddress(@interpret, %twenty))
  %third = load ptr, ptr @table
  %c = call i32 @interpret(ptr %third)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
