; RUN: pleat --print-after=move-code %s -o /dev/null 2>&1 | FileCheck %s

; A pointer takes the counter's place, and the invariant product leaves the loop.
; CHECK-LABEL: function @fill(
; CHECK: mul %2, %2
; CHECK: b{{[0-9]+}}([[P:%[0-9]+]]: i64):
; CHECK-NOT: {{mul|shl}}
; CHECK: store
; CHECK-NEXT: [[NEXT:%[0-9]+]]: i64 = add [[P]], i64 56
; CHECK-NEXT: eq [[NEXT]],
define void @fill(ptr %p, i32 %n) {
entry:
  %limit = zext i32 %n to i64
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %next = add i64 %i, 1
  %q = getelementptr [56 x i8], ptr %p, i64 %i
  %v = mul i32 %n, %n
  store i32 %v, ptr %q
  %done = icmp eq i64 %next, %limit
  br i1 %done, label %end, label %loop
end: ret void
}

; CHECK-LABEL: function @sunk(
; CHECK-NOT: mul
; CHECK: branch
; CHECK: mul
define i32 @sunk(i32 %x, i1 %c) {
  %square = mul i32 %x, %x
  br i1 %c, label %yes, label %no
yes: ret i32 %square
no: ret i32 0
}

; CHECK-LABEL: function @scan(
; CHECK: add [[BASE:%[0-9]+]], i64 3
; CHECK: branch
; CHECK: [[FOUND:%[0-9]+]]: i64 = add [[BASE]], i64 3
; CHECK-NEXT: jump -> b{{[0-9]+}}([[FOUND]])
define ptr @scan(ptr %p, i64 %n) {
entry: br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %latch]
  %row = getelementptr i8, ptr %p, i64 %i
  %q = getelementptr i8, ptr %row, i64 3
  %v = load i8, ptr %q
  %hit = icmp eq i8 %v, 0
  br i1 %hit, label %end, label %latch
latch:
  %next = add i64 %i, 8
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  %r = phi ptr [%q, %loop], [null, %latch]
  ret ptr %r
}

; The test moves to the counter's next value, but only if that cannot wrap.
; CHECK-LABEL: function @bounded(
; CHECK: [[NEXT:%[0-9]+]]: i64 = add {{%[0-9]+}}, i64 2
; CHECK: ult [[NEXT]], i64 1024
define void @bounded(ptr %p) {
entry: br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  store volatile i64 %i, ptr %p
  %next = add nuw i64 %i, 2
  %more = icmp ult i64 %i, 1022
  br i1 %more, label %loop, label %end
end: ret void
}

; CHECK-LABEL: function @unbounded(
; CHECK: ult {{%[0-9]+}}, i64 1022
define void @unbounded(ptr %p, i64 %first) {
entry: br label %loop
loop:
  %i = phi i64 [%first, %entry], [%next, %loop]
  store volatile i64 %i, ptr %p
  %next = add nuw i64 %i, 2
  %more = icmp ult i64 %i, 1022
  br i1 %more, label %loop, label %end
end: ret void
}
