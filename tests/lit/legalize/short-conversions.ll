; A conversion that a processor has only for shorter vectors is done in halves. Here the long forms need AVX2.
; RUN: rm -rf %t && cp -r %root/targets %t
; RUN: sed -i '/def v#CVT\(DQ2PS\|TPS2DQ\)#y /s/SSE2/!if(e.isWide, AVX2, SSE2)/' %t/x86-64/sse-conversions.td
; RUN: pleat --target-file=%t/x86-64/x86-64.td -I%t -mcpu=sandybridge %s -o - | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: toIntegers:
; CHECK-COUNT-2: vcvttps2dq %xmm
define <8 x i32> @toIntegers(<8 x float> %x) {
  %r = fptosi <8 x float> %x to <8 x i32>
  ret <8 x i32> %r
}

; CHECK-LABEL: toFloats:
; CHECK-COUNT-2: vcvtdq2ps %xmm
define <8 x float> @toFloats(<8 x i32> %x) {
  %r = sitofp <8 x i32> %x to <8 x float>
  ret <8 x float> %r
}
