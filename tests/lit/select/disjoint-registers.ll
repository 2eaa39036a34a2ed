; The multiplier and the divider of this target have no register in common. A value goes from one to the other by a copy.
; RUN: pleat -I %root/tests/targets --target-file %root/tests/targets/modes/modes.td --verify-each %s -o - | FileCheck %s --implicit-check-not sp

; CHECK-LABEL: both:
; CHECK: mul {{x[0-9]+}}, {{x[0-9]+}}, [[FACTOR:x(9|10|11|12)]]
; CHECK: udiv {{x[0-9]+}}, {{x[0-9]+}}, {{x1[34]}}
define i64 @both(i64 %a, i64 %b) {
  %x = add i64 %a, %b
  %product = mul i64 %a, %x
  %quotient = udiv i64 %product, %x
  ret i64 %quotient
}
