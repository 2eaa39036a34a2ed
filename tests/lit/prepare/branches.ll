; RUN: pleat --run-pass=form-branches %s | FileCheck %s

; CHECK-LABEL: function @both(
; CHECK: branch %1 -> b{{[0-9]+}} 0.75
; CHECK: branch %2
define i32 @both(i1 %a, i1 %b) {
  %c = select i1 %a, i1 %b, i1 false
  br i1 %c, label %yes, label %no
yes: ret i32 1
no: ret i32 0
}

; CHECK-LABEL: function @threaded(
; CHECK-NOT: jump
; CHECK: branch %2
define i32 @threaded(i1 %a, i1 %b) {
entry: br i1 %a, label %more, label %join
more: br label %join
join:
  %c = phi i1 [false, %entry], [%b, %more]
  br i1 %c, label %yes, label %no
yes: ret i32 1
no: ret i32 0
}

; CHECK-LABEL: function @tail(
; CHECK: call
; CHECK-NEXT: return
define i32 @tail(i1 %a, ptr %f) {
entry: br i1 %a, label %call, label %end
call:
  %r = tail call i32 %f()
  br label %end
end:
  %v = phi i32 [0, %entry], [%r, %call]
  ret i32 %v
}

; CHECK-LABEL: function @predictable(
; CHECK-NOT: select
; CHECK: branch %1
define i32 @predictable(i1 %c, i32 %a, i32 %b) {
  %r = select i1 %c, i32 %a, i32 %b, !prof !{!"branch_weights", i32 2000, i32 1}
  ret i32 %r
}
