; The product of a quotient and a divisor of all ones takes no shift by the whole width, which is poison.
; RUN: pleat --run-pass=simplify %s | FileCheck %s

; CHECK-LABEL: function @remainder(
; CHECK: [[QUOTIENT:%[0-9]+]]{{.*}} = zext
; CHECK-NEXT: [[PRODUCT:%[0-9]+]]{{.*}} = sub i32 0, [[QUOTIENT]]
; CHECK-NEXT: sub %1, [[PRODUCT]]
define i32 @remainder(i32 %x) {
  %r = urem i32 %x, -1
  ret i32 %r
}
