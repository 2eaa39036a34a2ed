; RUN: pleat --verify-each -mcpu=x86-64-v3 %s -o - | FileCheck %s
; RUN: pleat --verify-each -mcpu=x86-64-v3 --stress-allocator %s -o - | FileCheck %s --check-prefix=SHORT
; RUN: pleat --verify-each %s -o - | FileCheck %s --check-prefix=SSE
; RUN: pleat --verify-each --no-folds %s -o - | FileCheck %s --check-prefix=NONE
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: unaligned:
; CHECK: vpaddd (%rdi), %xmm0, %xmm0
; SSE-LABEL: unaligned:
; SSE: movups (%rdi)
define <4 x i32> @unaligned(ptr %p, <4 x i32> %x) {
  %y = load <4 x i32>, ptr %p, align 4
  %sum = add <4 x i32> %y, %x
  ret <4 x i32> %sum
}

; SSE-LABEL: aligned:
; SSE: paddd (%rdi), %xmm0
; NONE-LABEL: {{^}}aligned:
; NONE: movaps (%rdi)
define <4 x i32> @aligned(ptr %p, <4 x i32> %x) {
  %y = load <4 x i32>, ptr %p, align 16
  %sum = add <4 x i32> %y, %x
  ret <4 x i32> %sum
}

; CHECK-LABEL: too_narrow:
; CHECK: vmovss (%rdi)
; CHECK: vandps
define float @too_narrow(ptr %p) {
  %x = load float, ptr %p, align 16
  %magnitude = call float @llvm.fabs.f32(float %x)
  ret float %magnitude
}

; CHECK-LABEL: short_vector:
; CHECK: vpmovzxbd (%rdi), %ymm0
; CHECK-NEXT: retq
define <8 x i32> @short_vector(ptr %p) {
  %bytes = load <8 x i8>, ptr %p, align 1
  %wide = zext <8 x i8> %bytes to <8 x i32>
  ret <8 x i32> %wide
}

; CHECK-LABEL: other_order:
; CHECK: vfmadd{{132|231}}ps (%rdi), %ymm
define <8 x float> @other_order(<8 x float> %a, <8 x float> %c, ptr %p) {
  %b = load <8 x float>, ptr %p, align 4
  %result = call <8 x float> @llvm.fmuladd.v8f32(<8 x float> %a, <8 x float> %b, <8 x float> %c)
  ret <8 x float> %result
}

; CHECK-LABEL: stored_half:
; CHECK: vextract{{[fi]}}128 $1, %ymm0, (%rdi)
; CHECK-NEXT: vzeroupper
define void @stored_half(<4 x i64> %x, ptr %p) {
  %upper = shufflevector <4 x i64> %x, <4 x i64> poison, <2 x i32> <i32 2, i32 3>
  store <2 x i64> %upper, ptr %p, align 8
  ret void
}

; CHECK-LABEL: virtual_call:
; CHECK: jmpq *16(%rax)
define void @virtual_call(ptr %object) {
  %table = load ptr, ptr %object
  %entry = getelementptr i8, ptr %table, i64 16
  %method = load ptr, ptr %entry
  tail call void %method(ptr %object)
  ret void
}

; CHECK-LABEL: past_a_store:
; CHECK: movl (%rdi), [[OLD:%e..]]
; CHECK: movl $0, (%rsi)
; CHECK-NOT: (%rdi)
; CHECK: retq
define i32 @past_a_store(ptr %p, ptr %q, ptr %r) {
  %old = load i32, ptr %p
  store i32 0, ptr %q
  %x = load volatile i32, ptr %r
  %product = mul i32 %old, %x
  ret i32 %product
}

; The comparison is made twice, and the load once.
; CHECK-LABEL: repeated_comparison:
; CHECK: movl (%rdi)
; CHECK-NOT: (%rdi)
; CHECK: retq
define i32 @repeated_comparison(ptr %p, i32 %x, i32 %y) {
  %limit = load i32, ptr %p
  %below = icmp ult i32 %x, %limit
  %first = select i1 %below, i32 %x, i32 %y, !unpredictable !{}
  %product = mul i32 %first, %y
  %second = select i1 %below, i32 %y, i32 %product, !unpredictable !{}
  ret i32 %second
}

; A constant is folded outside a loop, and loaded before one.
; CHECK-LABEL: invariant:
; CHECK: vmovaps {{.*}}(%rip), [[FACTOR:%ymm[0-9]+]]
; CHECK: {{^.L.*}}:
; CHECK: vmulps {{.*}}[[FACTOR]]
; CHECK: jne
; CHECK: vaddps {{.*}}(%rip)
define <8 x float> @invariant(<8 x float> %start, i64 %count) {
entry:
  br label %loop
loop:
  %x = phi <8 x float> [%start, %entry], [%scaled, %loop]
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  %scaled = fmul <8 x float> %x, splat (float 3.0)
  %fewer = add i64 %left, -1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  %result = fadd <8 x float> %scaled, splat (float 5.0)
  ret <8 x float> %result
}

; The reload is folded whichever operand it is.
; CHECK-LABEL: reloads:
; CHECK: callq
; CHECK-NEXT: vpmulld {{[0-9]*}}(%rsp), %xmm0, %xmm0
; CHECK-NEXT: vpaddd {{[0-9]*}}(%rsp), %xmm0, %xmm0
declare <4 x i32> @next()
define <4 x i32> @reloads(<4 x i32> %a, <4 x i32> %b) {
  %c = call <4 x i32> @next()
  %product = mul <4 x i32> %a, %c
  %sum = add <4 x i32> %product, %b
  ret <4 x i32> %sum
}

; With too few registers, hoisted constants go back into their users.
; SHORT-LABEL: many_constants:
; SHORT: {{^.L.*}}:
; SHORT: v{{mul|add}}ps {{.*}}(%rip)
; SHORT: jne
define <4 x float> @many_constants(<4 x float> %start, i64 %count) {
entry:
  br label %loop
loop:
  %x = phi <4 x float> [%start, %entry], [%x6, %loop]
  %left = phi i64 [%count, %entry], [%fewer, %loop]
  %x1 = fmul <4 x float> %x, splat (float 3.0)
  %x2 = fadd <4 x float> %x1, splat (float 5.0)
  %x3 = fmul <4 x float> %x2, splat (float 7.0)
  %x4 = fadd <4 x float> %x3, splat (float 9.0)
  %x5 = fmul <4 x float> %x4, splat (float 11.0)
  %x6 = fadd <4 x float> %x5, splat (float 13.0)
  %fewer = add i64 %left, -1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  ret <4 x float> %x6
}
