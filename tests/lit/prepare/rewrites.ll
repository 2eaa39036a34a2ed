; The standard rewrites, one or two from each file. tests/programs/rewrites.py runs many more.
; RUN: pleat --run-pass=simplify %s | FileCheck %s

; CHECK-LABEL: function @offset(
; CHECK: [[TIMES:%[0-9]+]]: i64 = add %1, %{{[0-9]+}}
; CHECK-NEXT: add [[TIMES]], i64 36
define i64 @offset(i64 %x) {
  %sum = add i64 %x, 4
  %r = mul i64 %sum, 9
  ret i64 %r
}

; CHECK-LABEL: function @field(
; CHECK: [[LOWERED:%[0-9]+]]: i32 = lshr %1, i32 7
; CHECK-NEXT: [[MASKED:%[0-9]+]]: i32 = and [[LOWERED]], i32 992
; CHECK-NEXT: zext [[MASKED]]
define i64 @field(i32 %x) {
  %down = lshr i32 %x, 12
  %bits = and i32 %down, 31
  %wide = zext i32 %bits to i64
  %r = shl i64 %wide, 5
  ret i64 %r
}

; CHECK-LABEL: function @loadedBit(
; CHECK: [[AT:%[0-9]+]]: i64 = add %1, i64 2
; CHECK-NEXT: [[BYTE:%[0-9]+]]: i8 = load [[AT]]
; CHECK-NEXT: and [[BYTE]], i8 4
define i1 @loadedBit(ptr %p) {
  %word = load i32, ptr %p
  %bit = and i32 %word, 262144
  %r = icmp ne i32 %bit, 0
  ret i1 %r
}

; CHECK-LABEL: function @choice(
; CHECK: [[INVERSE:%[0-9]+]]: i1 = uge %1, %2
; CHECK-NEXT: [[BIT:%[0-9]+]]: i32 = zext [[INVERSE]]
; CHECK-NEXT: add [[BIT]], i32 4
define i32 @choice(i32 %a, i32 %b) {
  %less = icmp ult i32 %a, %b
  %r = select i1 %less, i32 4, i32 5
  ret i32 %r
}

; CHECK-LABEL: function @unfused(
; CHECK: [[TWICE:%[0-9]+]]: f64 = fadd %1, %1
; CHECK-NEXT: fsub %2, [[TWICE]]
define double @unfused(double %a, double %c) {
  %minus = fneg double %a
  %r = call double @llvm.fmuladd.f64(double %minus, double 2.0, double %c)
  ret double %r
}

; CHECK-LABEL: function @meanWithConstant(
; CHECK: v8i16 = or %1, v8i16 32
; CHECK-NEXT: v8i16 = xor %1, v8i16 32
define <8 x i16> @meanWithConstant(<8 x i16> %a) {
  %wide = zext <8 x i16> %a to <8 x i17>
  %sum = add <8 x i17> %wide, splat (i17 32)
  %more = add <8 x i17> %sum, splat (i17 1)
  %half = lshr <8 x i17> %more, splat (i17 1)
  %r = trunc <8 x i17> %half to <8 x i16>
  ret <8 x i16> %r
}

; The product that a remainder needs goes through the rewrites too.
; CHECK-LABEL: function @lastDigits(
; CHECK: umulhigh
; CHECK-NOT: = mul
; CHECK: shl %{{[0-9]+}}, v4i32 3
define <4 x i32> @lastDigits(<4 x i32> %x) {
  %r = urem <4 x i32> %x, splat (i32 10)
  ret <4 x i32> %r
}
