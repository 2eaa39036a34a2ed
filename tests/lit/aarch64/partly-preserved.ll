; A call preserves only the low half of v15, so the vector must be reloaded although that register had it before.
; RUN: pleat -mtriple=aarch64-linux-gnu --verify-each %s -o - | FileCheck %s

; CHECK: bl g
; CHECK: ldr q15, [sp
define void @f() {
  %v = call <4 x i32> asm sideeffect "", "={v15}"()
  call void @g()
  call void asm sideeffect "", "{v15}"(<4 x i32> %v)
  ret void
}
declare void @g()
