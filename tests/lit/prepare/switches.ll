; RUN: pleat --run-pass=lower-switches %s | FileCheck %s

; CHECK-LABEL: function @table(
; CHECK: ule
; CHECK: indirectjump
define i32 @table(i32 %x) {
  switch i32 %x, label %other [i32 10, label %a  i32 11, label %b  i32 12, label %c  i32 14, label %d]
a: ret i32 1
b: ret i32 2
c: ret i32 3
d: ret i32 4
other: ret i32 0
}

; The mask keeps the value within the table.
; CHECK-LABEL: function @masked(
; CHECK-NOT: branch
; CHECK: indirectjump
define i32 @masked(i32 %y) {
  %x = and i32 %y, 7
  switch i32 %x, label %other [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 4, label %d]
a: ret i32 1
b: ret i32 2
c: ret i32 3
d: ret i32 4
other: ret i32 0
}

; CHECK-LABEL: function @bits(
; CHECK: lshr i32 1060,
; CHECK-NOT: indirectjump
define i32 @bits(i32 %x) {
  switch i32 %x, label %other [i32 2, label %a  i32 5, label %a  i32 10, label %a]
a: ret i32 1
other: ret i32 0
}
