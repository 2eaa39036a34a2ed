; A tail call reads its target from memory after the epilogue, so only from outside the frame.
; RUN: pleat -mtriple=x86_64-linux --verify-each %s -o - | FileCheck %s

declare void @fill(ptr)

; CHECK-LABEL: from_frame:
; CHECK: movq (%{{.*}}), %
; CHECK: addq ${{[0-9]+}}, %rsp
; CHECK: jmpq *%
define void @from_frame(i1 %isOwn, ptr %given) {
  %own = alloca [100 x ptr]
  call void @fill(ptr %own)
  %table = select i1 %isOwn, ptr %own, ptr %given
  %target = load ptr, ptr %table
  tail call void %target()
  ret void
}

; CHECK-LABEL: from_object:
; CHECK: jmpq *(%
define void @from_object(ptr %object) {
  %table = load ptr, ptr %object
  %target = load ptr, ptr %table
  tail call void %target(ptr %object)
  ret void
}
