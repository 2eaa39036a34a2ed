; An integer that passes only between memory and SSE instructions never visits a general register.
; RUN: pleat -mtriple=x86_64-linux-gnu --verify-each %s -o - | FileCheck %s --implicit-check-not movd

; CHECK-LABEL: either:
; CHECK-COUNT-2: movss {{.*}}(%r{{[sd]}}i), %xmm0
; CHECK: addss
define float @either(ptr %p, ptr %q, i1 %first) {
  br i1 %first, label %one, label %other
one:
  %a = load i32, ptr %p
  br label %join
other:
  store i32 1, ptr %p
  %b = load i32, ptr %q
  br label %join
join:
  %bits = phi i32 [%a, %one], [%b, %other]
  %x = bitcast i32 %bits to float
  %y = fadd float %x, %x
  ret float %y
}
