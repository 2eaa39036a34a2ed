; Vector operations become the machine's own instructions. The module has no triple and no data layout.
; RUN: pleat --verify-each --target-file %S/Inputs/narrow.td %s -o - 2> %t.remarks | FileCheck %s
; RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark < %t.remarks

@table = addrspace(1) global [8 x [32 x i16]] zeroinitializer, align 64

; CHECK-LABEL: own_columns:
; CHECK-NOT: goto
; CHECK: {{^.read R}}
; CHECK-NOT: {{goto|read}}
; CHECK: {{^.write R}}
; CHECK-NEXT: exit
define void @own_columns(<32 x i16> %rows) {
  %places = getelementptr [32 x i16], ptr addrspace(1) @table, <32 x i16> %rows, <32 x i16> <i16 0, i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8, i16 9, i16 10, i16 11, i16 12, i16 13, i16 14, i16 15, i16 16, i16 17, i16 18, i16 19, i16 20, i16 21, i16 22, i16 23, i16 24, i16 25, i16 26, i16 27, i16 28, i16 29, i16 30, i16 31>
  %old = call <32 x i16> @llvm.masked.gather(<32 x ptr addrspace(1)> align 2 %places, <32 x i1> splat (i1 true), <32 x i16> poison)
  %new = xor <32 x i16> %old, splat (i16 -1)
  call void @llvm.masked.scatter(<32 x i16> %new, <32 x ptr addrspace(1)> align 2 %places, <32 x i1> splat (i1 true))
  ret void
}

; REMARK: remark: in function 'any_column': a gather {{.*}} goes a lane at a time, because {{.*}} may leave its own column
define <32 x i16> @any_column(<32 x i16> %indices) {
  %places = getelementptr i16, ptr addrspace(1) @table, <32 x i16> %indices
  %found = call <32 x i16> @llvm.masked.gather(<32 x ptr addrspace(1)> align 2 %places, <32 x i1> splat (i1 true), <32 x i16> poison)
  ret <32 x i16> %found
}

; CHECK-LABEL: choose:
; CHECK: lt R
; CHECK-NEXT: nop
; CHECK-NEXT: wherelt
; CHECK-NEXT: or R
; CHECK-NEXT: endwhere
define <32 x i16> @choose(<32 x i16> %x, <32 x i16> %y, <32 x i16> %a, <32 x i16> %b) {
  %less = icmp slt <32 x i16> %a, %b
  %chosen = select <32 x i1> %less, <32 x i16> %y, <32 x i16> %x
  ret <32 x i16> %chosen
}

; CHECK-LABEL: dot:
; CHECK: mult R0, R1
; CHECK-NEXT: multlo
; CHECK-NEXT: reduce w0
; CHECK-NEXT: exit
define i16 @dot(<32 x i16> %a, <32 x i16> %b) {
  %products = mul <32 x i16> %a, %b
  %sum = call i16 @llvm.vector.reduce.add(<32 x i16> %products)
  ret i16 %sum
}

; CHECK-LABEL: constants:
; CHECK-DAG: ldix
; CHECK-DAG: vload R{{[0-9]+}}, 1234
; CHECK-NOT: read
; CHECK: exit
define <32 x i16> @constants(<32 x i16> %x) {
  %numbered = xor <32 x i16> %x, <i16 0, i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8, i16 9, i16 10, i16 11, i16 12, i16 13, i16 14, i16 15, i16 16, i16 17, i16 18, i16 19, i16 20, i16 21, i16 22, i16 23, i16 24, i16 25, i16 26, i16 27, i16 28, i16 29, i16 30, i16 31>
  %sum = add <32 x i16> %numbered, splat (i16 1234)
  ret <32 x i16> %sum
}

; CHECK-LABEL: rotate:
; CHECK: vload [[DISTANCE:R[0-9]+]], 3
; CHECK-NEXT: cellshl R0, [[DISTANCE]]
; CHECK-NEXT: ldsh R0
define <32 x i16> @rotate(<32 x i16> %x) {
  %rotated = shufflevector <32 x i16> %x, <32 x i16> poison, <32 x i32> <i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31, i32 0, i32 1, i32 2>
  ret <32 x i16> %rotated
}

; CHECK-LABEL: wide_sum:
; CHECK: add R
; CHECK-NEXT: addc R
; CHECK-NOT: add
; CHECK: exit
define <32 x i32> @wide_sum(<32 x i32> %a, <32 x i32> %b) {
  %sum = add <32 x i32> %a, %b
  ret <32 x i32> %sum
}

; CHECK-LABEL: spill:
; CHECK: iwrite R0, [r12
; CHECK: call other
; CHECK: iread R0, [r12
declare void @other()
define <32 x i16> @spill(<32 x i16> %x) {
  call void @other()
  ret <32 x i16> %x
}
