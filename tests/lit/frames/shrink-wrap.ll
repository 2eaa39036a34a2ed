; The frame stays for as long as something may use it, and goes on every way out.
; RUN: pleat --verify-each %s -o - | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

@g = dso_local global i8 0
declare void @fill(ptr)

; CHECK-LABEL: read_through_pointer:
; CHECK: callq fill
; CHECK-NOT: addq
; CHECK: movl (%{{.*}}), %eax
; CHECK-NEXT: addq $1608, %rsp
define i32 @read_through_pointer(i1 %fills, ptr %given) {
entry:
  %buffer = alloca [400 x i32]
  br i1 %fills, label %fill, label %read
fill:
  call void @fill(ptr %buffer)
  br label %read
read:
  %from = phi ptr [%buffer, %fill], [%given, %entry]
  %value = load i32, ptr %from
  ret i32 %value
}

; CHECK-LABEL: nothing_read_later:
; CHECK-NOT: %rsp
; CHECK: j{{n?e}}
; CHECK: addq $-1608, %rsp
define i32 @nothing_read_later(i1 %fills, i32 %value) {
entry:
  %buffer = alloca [400 x i32]
  br i1 %fills, label %fill, label %done
fill:
  call void @fill(ptr %buffer)
  br label %done
done:
  %result = phi i32 [0, %fill], [%value, %entry]
  ret i32 %result
}

; The way from the label to %done is like that from %early, but has a frame to take down.
; CHECK-LABEL: leave_by_label:
; CHECK: pushq %rbx
; CHECK: movl $[[DONE:.*]], %edi
; CHECK: {{^}}[[DONE]]:
; CHECK-NOT: retq
; CHECK: popq %rbx
; CHECK-NOT: .Lblock
; CHECK: retq
; CHECK: .Lblock
define i32 @leave_by_label(ptr %to, i32 %choice) {
entry:
  %isEarly = icmp eq i32 %choice, 0
  br i1 %isEarly, label %early, label %dispatch
early:
  br label %done
dispatch:
  call void @fill(ptr blockaddress(@leave_by_label, %done))
  call void @fill(ptr blockaddress(@leave_by_label, %other))
  indirectbr ptr %to, [label %done, label %other]
other:
  store volatile i8 1, ptr @g
  br label %done
done:
  %result = phi i32 [5, %dispatch], [6, %other], [5, %early]
  store volatile i8 3, ptr @g
  ret i32 %result
}
