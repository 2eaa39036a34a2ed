; An offset joins a symbol or a stack object only if the sum is sure to fit the instruction.
; RUN: split-file %s %t
; RUN: pleat -mtriple=x86_64-linux -filetype=obj --verify-each %t/far.ll -o %t/far.o
; RUN: clang -no-pie %t/far.o -o %t/far && %t/far
; RUN: pleat --target-file %root/tests/targets/tiny/tiny.td --verify-each %t/halves.ll -o - | FileCheck %t/halves.ll
; RUN: pleat -mtriple=mipsisa64r6el-linux-gnuabi64 -filetype=obj --verify-each %t/assembly.ll -o %t/assembly.o
; RUN: llvm-objdump -d %t/assembly.o | FileCheck %t/assembly.ll

;--- far.ll
@bytes = dso_local global [4 x i8] c"\01\02\03\04"

define i8 @from_symbol(i64 %index) {
  %element = getelementptr i8, ptr @bytes, i64 %index
  %far = getelementptr i8, ptr %element, i64 2147483000
  %value = load i8, ptr %far
  ret i8 %value
}

define i8 @scaled(i64 %index) {
  %sum = add i64 %index, 1073741500
  %far = getelementptr i16, ptr @bytes, i64 %sum
  %value = load i8, ptr %far
  ret i8 %value
}

define i8 @constant() {
  %value = load i8, ptr getelementptr (i8, ptr @bytes, i64 2147483000)
  ret i8 %value
}

define i8 @from_stack(i64 %index) {
  %below = alloca [4000 x i8]
  %above = alloca [8000 x i8]
  store volatile i8 0, ptr %below
  store volatile i8 7, ptr %above
  %element = getelementptr i8, ptr %above, i64 %index
  %far = getelementptr i8, ptr %element, i64 2147483000
  %value = load volatile i8, ptr %far
  ret i8 %value
}

define i32 @main() {
  %two = call i8 @from_symbol(i64 -2147482999)
  %three = call i8 @scaled(i64 -1073741499)
  %seven = call i8 @from_stack(i64 -2147483000)
  %six = mul i8 %two, %three
  %product = mul i8 %six, %seven
  %differs = icmp ne i8 %product, 42
  %status = zext i1 %differs to i32
  ret i32 %status
}

;--- halves.ll
@pair = global [2 x i32] zeroinitializer
declare void @take(ptr)

; The high half of the first word's address is not always that of the second's.
; CHECK-LABEL: copy_global:
; CHECK-NOT: %lo(pair+4)
; CHECK: lw {{r[0-9]+}}, 4(r
define void @copy_global() {
  call void @take(ptr byval([2 x i32]) align 4 @pair)
  ret void
}

; CHECK-LABEL: copy_unaligned:
; CHECK-NOT: lw {{r[0-9]+}},
; CHECK-COUNT-4: lb{{u?}} r
; CHECK: call take
define void @copy_unaligned(ptr %bytes) {
  call void @take(ptr byval([4 x i8]) align 1 %bytes)
  ret void
}

;--- assembly.ll
; CHECK: daui $[[BASE:[0-9]+]], $sp, 0x1{{ }}
; CHECK: daddiu $[[BASE]], $[[BASE]], 0x1170
; CHECK: sw $zero, 0x0($[[BASE]])
define void @large_frame() {
  %buffer = alloca [80000 x i8]
  %far = getelementptr i8, ptr %buffer, i64 70000
  call void asm sideeffect "sw $$0, $0", "=*m"(ptr elementtype(i32) %far)
  ret void
}
