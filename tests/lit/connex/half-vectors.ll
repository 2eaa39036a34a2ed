; Vectors of half floats are scalars here, and casts to the array's integers go through memory.
; RUN: pleat-sim -mtriple=connex %s | FileCheck %s
; CHECK: 4400 3c00

@format = constant [9 x i8] c"%hx %hx\0A\00"
@halves = global <4 x half> <half 1.0, half 2.0, half 3.0, half 4.0>
@copy = global <4 x half> zeroinitializer
declare i32 @printf(ptr, ...)

define i32 @main() {
  %halves = load <4 x half>, ptr @halves
  %bits = bitcast <4 x half> %halves to <4 x i16>
  %reversed = shufflevector <4 x i16> %bits, <4 x i16> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %result = bitcast <4 x i16> %reversed to <4 x half>
  store <4 x half> %result, ptr @copy
  %first = load volatile i16, ptr @copy
  %last = load volatile i16, ptr getelementptr (i16, ptr @copy, i64 3)
  call i32 (ptr, ...) @printf(ptr @format, i16 zeroext %first, i16 zeroext %last)
  ret i32 0
}
