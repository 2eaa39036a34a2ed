; An empty structure by value takes a slot on the stack, as it does with llc.
; RUN: pleat -mtriple=x86_64-linux --verify-each %s -o - | FileCheck %s

; CHECK-LABEL: second:
; CHECK: movq 16(%rsp), %rax
define i64 @second(ptr byval({}) %empty, ptr byval(i64) %number) {
  %value = load i64, ptr %number
  ret i64 %value
}
