; Vector idioms get the instructions that were made for them. tests/programs/rewrites.py checks the results.
; RUN: pleat %s -o - | FileCheck %s
; RUN: pleat -mcpu=x86-64-v3 %s -o - | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: clamp:
; CHECK-NOT: {{pcmp|pmin|pmax}}
; CHECK: packssdw
; CHECK-NEXT: packuswb
define <4 x i8> @clamp(<4 x i32> %x) {
  %low = call <4 x i32> @llvm.smax(<4 x i32> %x, <4 x i32> zeroinitializer)
  %both = call <4 x i32> @llvm.umin(<4 x i32> %low, <4 x i32> splat (i32 255))
  %r = trunc <4 x i32> %both to <4 x i8>
  ret <4 x i8> %r
}

; CHECK-LABEL: wideProduct:
; CHECK: pmuludq
; CHECK-NOT: pmuludq
; CHECK: ret
define <2 x i64> @wideProduct(<2 x i32> %a, <2 x i32> %b) {
  %x = zext <2 x i32> %a to <2 x i64>
  %y = zext <2 x i32> %b to <2 x i64>
  %r = mul <2 x i64> %x, %y
  ret <2 x i64> %r
}

; CHECK-LABEL: shortProduct:
; CHECK: pmaddwd
define <4 x i32> @shortProduct(<4 x i16> %a) {
  %x = sext <4 x i16> %a to <4 x i32>
  %r = mul <4 x i32> %x, splat (i32 -77)
  ret <4 x i32> %r
}

; CHECK-LABEL: squareOfDifference:
; CHECK: pmullw
define <4 x i32> @squareOfDifference(<4 x i8> %a, <4 x i8> %b) {
  %x = zext <4 x i8> %a to <4 x i32>
  %y = zext <4 x i8> %b to <4 x i32>
  %d = sub <4 x i32> %x, %y
  %r = mul <4 x i32> %d, %d
  ret <4 x i32> %r
}

; CHECK-LABEL: mean:
; CHECK: pavgb
define <16 x i8> @mean(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i16>
  %y = zext <16 x i8> %b to <16 x i16>
  %more = add <16 x i16> %x, splat (i16 1)
  %sum = add <16 x i16> %more, %y
  %half = lshr <16 x i16> %sum, splat (i16 1)
  %r = trunc <16 x i16> %half to <16 x i8>
  ret <16 x i8> %r
}

; CHECK-LABEL: distance:
; CHECK: psadbw
; CHECK-NOT: {{punpck|pmovzx}}
; CHECK: ret
define i32 @distance(<16 x i8> %a, <16 x i8> %b) {
  %x = zext <16 x i8> %a to <16 x i32>
  %y = zext <16 x i8> %b to <16 x i32>
  %d = sub <16 x i32> %x, %y
  %size = call <16 x i32> @llvm.abs(<16 x i32> %d, i1 true)
  %r = call i32 @llvm.vector.reduce.add(<16 x i32> %size)
  ret i32 %r
}

; CHECK-LABEL: atLeast:
; CHECK-NOT: cmpunord
; CHECK: maxps
; CHECK-NEXT: ret
define <4 x float> @atLeast(<4 x float> %x) {
  %r = call <4 x float> @llvm.maxnum(<4 x float> %x, <4 x float> splat (float 0.5))
  ret <4 x float> %r
}

; CHECK-LABEL: scalarAtMost:
; CHECK-NOT: {{cmpunord|ucomi}}
; CHECK: minsd
; CHECK-NEXT: ret
define double @scalarAtMost(double %x) {
  %r = call double @llvm.minnum(double %x, double 0.5)
  ret double %r
}

; CHECK-LABEL: sharedFactor:
; CHECK-NOT: pand
; CHECK-COUNT-2: pmuludq
; CHECK-NOT: pmuludq
; CHECK: retq
define <2 x i64> @sharedFactor(<2 x i64> %a, <2 x i64> %b, <2 x i64> %c) {
  %x = and <2 x i64> %a, splat (i64 4294967295)
  %y = and <2 x i64> %b, splat (i64 4294967295)
  %z = and <2 x i64> %c, splat (i64 4294967295)
  %p = mul <2 x i64> %x, %y
  %q = mul <2 x i64> %x, %z
  %r = xor <2 x i64> %p, %q
  ret <2 x i64> %r
}

; CHECK-LABEL: complexParts:
; CHECK-NOT: {{shuf|pack|pck}}
; CHECK: retq
define <8 x i16> @complexParts(<8 x i16> %z) {
  %re = shufflevector <8 x i16> %z, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %im = shufflevector <8 x i16> %z, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %x = sext <4 x i16> %re to <4 x i32>
  %y = sext <4 x i16> %im to <4 x i32>
  %sum = add <4 x i32> %x, %y
  %difference = sub <4 x i32> %x, %y
  %s = trunc <4 x i32> %sum to <4 x i16>
  %d = trunc <4 x i32> %difference to <4 x i16>
  %r = shufflevector <4 x i16> %s, <4 x i16> %d, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  ret <8 x i16> %r
}

; Piece by piece, it needs no spill.
; CHECK-LABEL: longVectors:
; CHECK-NOT: rsp
; CHECK: retq
define void @longVectors(ptr %p, ptr %q, ptr %r) {
  %a = load <64 x i8>, ptr %p
  %b = load <64 x i8>, ptr %q
  %x = zext <64 x i8> %a to <64 x i32>
  %y = zext <64 x i8> %b to <64 x i32>
  %sum = add <64 x i32> %x, %y
  %difference = sub <64 x i32> %x, %y
  %mixed = xor <64 x i32> %sum, %difference
  %high = lshr <64 x i32> %mixed, splat (i32 3)
  %bytes = trunc <64 x i32> %high to <64 x i8>
  store <64 x i8> %bytes, ptr %r
  ret void
}
