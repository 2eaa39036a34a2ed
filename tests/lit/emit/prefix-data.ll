; Prefix data lies just before the function's symbol, whatever the alignment, and goes with it into its section.
; RUN: llvm-as %s -o %t.bc
; RUN: for options in -O0 -O2 "-O2 -function-sections"; do \
; RUN:   pleat $options -relocation-model=pic -filetype=obj %t.bc -o %t.o && clang %t.o -o %t && %t | FileCheck %s && \
; RUN:   pleat $options -relocation-model=pic %s -o %t.s && as %t.s -o %t.o && \
; RUN:   clang -Wl,--gc-sections %t.o -o %t && %t | FileCheck %s || exit 1; \
; RUN: done
; CHECK:      1 11223344
; CHECK-NEXT: 2 70605
; CHECK-NEXT: 3 3f800000

target triple = "x86_64-unknown-linux-gnu"

$third = comdat any
@format = private constant [7 x i8] c"%d %x\0A\00"
declare i32 @printf(ptr, ...)

define i32 @first() prefix i32 u0x11223344 { ret i32 1 }
define internal i32 @second() align 32 prefix <{i8, [4 x i8]}> <{i8 9, [4 x i8] c"\05\06\07\00"}> { ret i32 2 }
define linkonce_odr i32 @third() comdat prefix float 1.0 { ret i32 3 }

define void @show(ptr %function) {
  %result = call i32 %function()
  %before = getelementptr i8, ptr %function, i64 -4
  %word = load i32, ptr %before, align 1
  call i32 (ptr, ...) @printf(ptr @format, i32 %result, i32 %word)
  ret void
}

define i32 @main() {
  call void @show(ptr @first)
  call void @show(ptr @second)
  call void @show(ptr @third)
  ret i32 0
}
