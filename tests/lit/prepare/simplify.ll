; RUN: pleat --run-pass=simplify %s | FileCheck %s

; CHECK-LABEL: function @tenth(
; CHECK: umulhigh %1, i64 -3689348814741910323
; CHECK-NEXT: lshr %{{.*}}, i64 3
define i64 @tenth(i64 %x) {
  %r = udiv i64 %x, 10
  ret i64 %r
}

; CHECK-LABEL: function @shared(
; CHECK: sdiv
; CHECK-NOT: {{sdiv|srem}}
define i32 @shared(i32 %x, i32 %y) {
  %r = srem i32 %x, %y
  %q = sdiv i32 %x, %y
  %s = xor i32 %q, %r
  ret i32 %s
}

; CHECK-LABEL: function @bigEndian(
; CHECK: i16 = load %1
; CHECK-NEXT: bswap
define i32 @bigEndian(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %high = zext i8 %a to i32
  %low = zext i8 %b to i32
  %up = shl i32 %high, 8
  %r = or i32 %up, %low
  ret i32 %r
}

; CHECK-LABEL: function @stores(
; CHECK: store i16 513, %1
; CHECK-NEXT: store i8 3,{{.*}} volatile
; CHECK-NEXT: store i8 4,{{.*}} volatile
define void @stores(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  store i8 1, ptr %p
  store i8 2, ptr %q
  store volatile i8 3, ptr %p
  store volatile i8 4, ptr %q
  ret void
}

; CHECK-LABEL: function @copy(
; CHECK: i64 = load %2
; CHECK-NEXT: add %2, i64 7
; CHECK-NEXT: i64 = load
; CHECK-NOT: memcpy
define void @copy(ptr %to, ptr %from) {
  call void @llvm.memcpy(ptr %to, ptr %from, i64 15, i1 false)
  ret void
}

; CHECK-LABEL: function @constants(
; CHECK-NOT: {{xor|udiv|mul}}
; CHECK: return i32 16
define i32 @constants() {
  %six = xor i32 5, 3
  %r = udiv i32 100, %six
  ret i32 %r
}

; CHECK-LABEL: function @constantBranch(
; CHECK-NOT: {{branch|udiv}}
; CHECK: return i32 1
; CHECK-NOT: udiv
define i32 @constantBranch(i32 %x, i32 %y) {
  %six = xor i32 5, 3
  %c = icmp ult i32 %six, 7
  br i1 %c, label %yes, label %no
yes:
  ret i32 1
no:
  %r = udiv i32 %x, %y
  ret i32 %r
}
