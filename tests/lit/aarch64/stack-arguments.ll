; A vector argument that is loaded again from an offset which ldr cannot scale is still that argument to the checker.
; RUN: pleat -O0 --verify-each -mtriple=aarch64-linux-gnu %s -o - | FileCheck %s
; CHECK: ldur q
declare void @use(<4 x i32>)

define void @f([8 x <4 x i32>] %inRegisters, [8 x i64] %words, i64 %first, [2 x <4 x i32>] alignstack(8) %pair) {
  %vector = extractvalue [2 x <4 x i32>] %pair, 0
  call void @use(<4 x i32> %vector)
  call void @use(<4 x i32> %vector)
  ret void
}
