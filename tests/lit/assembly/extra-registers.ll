; A constraint may name xmm16 only if the function has an instruction that can copy from it.
; RUN: pleat --verify-each -mattr=+avx512f %s -o - | FileCheck %s
; RUN: not pleat %s -o - 2>&1 | FileCheck %s --check-prefix=REFUSED

; CHECK: vmovaps %xmm16, %xmm0
; REFUSED: in function 'f': inline assembly: operand 0, of type v4f32, cannot meet the constraint '{xmm16}'
define <4 x float> @f() {
  %v = call <4 x float> asm "", "={xmm16}"()
  ret <4 x float> %v
}
