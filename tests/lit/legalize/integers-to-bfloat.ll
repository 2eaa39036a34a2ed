; An integer just above the middle between two bfloats rounds up. By way of a float it would be a tie.
; RUN: pleat -O2 -filetype=obj -relocation-model=pic %s -o %t.o && clang %t.o -o %t && %t | FileCheck %s
; CHECK: 4e81 ce81 5e81 4e80 cf00 4e81 4040

target triple = "x86_64-unknown-linux-gnu"

@format = constant [8 x i8] c"%04hx \00\00"
declare i32 @printf(ptr, ...)

define void @show(bfloat %number) {
  %bits = bitcast bfloat %number to i16
  %wide = zext i16 %bits to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %wide)
  ret void
}

define void @signed(i32 %x) {
  %number = sitofp i32 %x to bfloat
  call void @show(bfloat %number)
  ret void
}

define void @unsigned(i64 %x) {
  %number = uitofp i64 %x to bfloat
  call void @show(bfloat %number)
  ret void
}

define void @lanes(<4 x i32> %x) {
  %numbers = sitofp <4 x i32> %x to <4 x bfloat>
  %number = extractelement <4 x bfloat> %numbers, i32 1
  call void @show(bfloat %number)
  ret void
}

define i32 @main() {
  call void @signed(i32 u0x40400001)
  call void @signed(i32 -1077936129)
  call void @unsigned(i64 u0x4040000000000001)
  call void @signed(i32 u0x40400000)
  call void @signed(i32 u0x80000000)
  call void @lanes(<4 x i32> splat (i32 u0x40400001))
  call void @signed(i32 3)
  ret i32 0
}
