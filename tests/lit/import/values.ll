; RUN: pleat --run-pass=import %s -o %t.pir && FileCheck %s < %t.pir
; RUN: pleat --run-pass=lower %t.pir | FileCheck %s --check-prefix=LOWERED
; RUN: llvm-as %s -o - | pleat --run-pass=import | diff - %t.pir
; RUN: pleat --run-pass=import %t.pir | diff - %t.pir
target triple = "x86_64-unknown-linux-gnu"

%record = type { i32, [10 x i64] }
@table = external global [4 x %record]

; CHECK-LABEL: @constants_go_right(
; CHECK: %2: i32 = add %1, i32 5 nsw
; CHECK: sgt %2, i32 7
define i1 @constants_go_right(i32 %x) {
  %sum = add nsw i32 5, %x
  %less = icmp slt i32 7, %sum
  ret i1 %less
}

; CHECK-LABEL: @addresses(
; CHECK: %4: i64 = sext %2
; CHECK-NEXT: %5: i64 = mul %4, i64 88
; CHECK-NEXT: %6: i64 = shl %3, i64 3
; CHECK-NEXT: %7: i64 = add %1, %5
; CHECK-NEXT: %8: i64 = add %7, %6
; CHECK-NEXT: %9: i64 = add %8, i64 8
; CHECK-NEXT: store i64 @table+104, %9 align 8
; CHECK-NEXT: store %9, i64 $0+16 align 8 volatile
define void @addresses(ptr %p, i32 %i, i64 %j) {
  %local = alloca %record
  %a = getelementptr %record, ptr %p, i32 %i, i32 1, i64 %j
  store ptr getelementptr (%record, ptr @table, i64 1, i32 1, i64 1), ptr %a
  %b = getelementptr i8, ptr %local, i64 16
  store volatile ptr %a, ptr %b
  ret void
}

; CHECK-LABEL: @aggregates(%1: i64, %2: i8, %3: f64, %4: i1) results 2
; CHECK: %5: i8 = load %1 align 8
; CHECK-NEXT: %6: i64 = add %1, i64 8
; CHECK-NEXT: %7: f64 = load %6 align 8
; CHECK-NEXT: %8: i8 = select %4, %5, %2
; CHECK-NEXT: %9: f64 = select %4, %7, %3
; CHECK-NEXT: return i8 3, %9
define { i8, [1 x double] } @aggregates(ptr %p, { i8, [1 x double] } %other, i1 %c) {
  %loaded = load { i8, [1 x double] }, ptr %p
  %chosen = select i1 %c, { i8, [1 x double] } %loaded, { i8, [1 x double] } %other
  %changed = insertvalue { i8, [1 x double] } %chosen, i8 3, 0
  ret { i8, [1 x double] } %changed
}

; How results travel is left to `lower`.
; CHECK-LABEL: @too_many_results() results 4
; CHECK: call i64 @too_many_results() result (size 32 align 8 aggregate {{.*}}) tail
; LOWERED-LABEL: @too_many_results(%1: i64 sret) results 0
; LOWERED: call i64 @too_many_results(i64 $0 sret){{$}}
; LOWERED: load i64 $0+24
; LOWERED: return{{$}}
define [4 x i64] @too_many_results() {
  %r = tail call [4 x i64] @too_many_results()
  ret [4 x i64] %r
}

; CHECK-LABEL: @vectors(%1: i32 lane) results 1
; CHECK: %3: v4i32 = splat %1
; CHECK-NEXT: %4: v4i32 = mul %3, v4i32 data "01000000020000000000000004000000"
; CHECK-NEXT: %5: v4i32 = shuffle %4, v4i32 9 [3, 4, -1, 0]
; CHECK-NEXT: reduce %5 with add
define i32 @vectors(<1 x i32> %one) {
  %x = extractelement <1 x i32> %one, i64 0
  %first = insertelement <4 x i32> poison, i32 %x, i64 0
  %all = shufflevector <4 x i32> %first, <4 x i32> poison, <4 x i32> zeroinitializer
  %product = mul <4 x i32> %all, <i32 1, i32 2, i32 poison, i32 4>
  %mixed = shufflevector <4 x i32> %product, <4 x i32> splat (i32 9), <4 x i32> <i32 3, i32 4, i32 poison, i32 0>
  %sum = call i32 @llvm.vector.reduce.add(<4 x i32> %mixed)
  ret i32 %sum
}

; CHECK-LABEL: @freezes(
; CHECK: %[[FROZEN:.*]]: i32 = freeze %1
; CHECK-NEXT: %[[TEST:.*]]: i1 = ult %[[FROZEN]], i32 4
; CHECK-NEXT: select %[[TEST]], i32 0, %1
define i32 @freezes(i32 %x) {
  %less = icmp ult i32 %x, 4
  %test = freeze i1 %less
  %any = freeze i32 undef
  %r = select i1 %test, i32 %any, i32 %x
  ret i32 %r
}

; CHECK-LABEL: @calls(
; CHECK: intrinsic llvm.va_copy.p0
; LOWERED-LABEL: @calls(
; LOWERED: b0 cold:
; LOWERED-NEXT: call i64 @report(%1 byval bytes 88 align 16 pointeealign 16, i8 1 signext unnamed) variadic{{$}}
; LOWERED-NEXT: memcpy %1, %1, i64 24
; LOWERED-NEXT: call i64 @memcmp({{.*}}) comparesmemory
; LOWERED: call i64 @calls(%1) tail
define i32 @calls(ptr %p) {
  call void (ptr, ...) @report(ptr byval(%record) align 16 %p, i8 signext 1)
  call void @llvm.va_copy(ptr %p, ptr %p)
  %order = call i32 @memcmp(ptr %p, ptr @table, i64 4)
  %same = icmp eq i32 %order, 0
  %r = tail call i32 @calls(ptr %p)
  ret i32 %r
}

; The caller promises an extension that the callee does not make.
; LOWERED-LABEL: @not_a_tail_call(
; LOWERED: call %1(){{$}}
define zeroext i8 @not_a_tail_call(ptr %callee) {
  %r = tail call i8 %callee()
  ret i8 %r
}

declare void @report(ptr, ...) cold
declare i32 @memcmp(ptr, ptr, i64)
