; --verify-each compares the final code with the selected code. This function reads its return address from the link
; register after a call has overwritten that, which the selector never does.
; RUN: not pleat --verify-each %s -o %t.s 2>&1 | FileCheck %s
; CHECK: error: in function 'late': wrong final code in b0, instruction {{[0-9]+}} (OR.rt_0): $ra should hold what $ra held on entry, but may hold what b0, instruction {{[0-9]+}} ({{.*}}) has left there

target mips64

function @late() selected {
b0:
  %callee: i64 in $4 = entry
  JIALC $25 passing %callee in $25
  %link: i64 = move $ra
  RET passing %link in $2 leaves
}
