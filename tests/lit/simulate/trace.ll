; RUN: pleat-sim --target-file %root/tests/targets/tiny/tiny.td --trace --stats %s 2>&1 | FileCheck %s

; CHECK:      main+{{[0-9]+}} mul [[PRODUCT:r[0-9]+]], {{.*}} [[PRODUCT]] = 0x1
; CHECK-NEXT: main+{{[0-9]+}} sw [[PRODUCT]], {{.*}} [0x{{[0-9a-f]+}}] = 0x1
; CHECK:      main+{{[0-9]+}} ret
; CHECK-NEXT: 6 instructions
; CHECK-NEXT: 9 cycles
; CHECK-NEXT: 0 loads
; CHECK-NEXT: 1 stores
; CHECK:      1 MUL
define i32 @main(i32 %count) {
  %cell = alloca i32
  %square = mul i32 %count, %count
  store volatile i32 %square, ptr %cell
  ret i32 0
}
