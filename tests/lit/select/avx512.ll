; The instructions that masks, gathers and broadcasts get with AVX-512.
; RUN: pleat -O2 -mcpu=x86-64-v4 --verify-each %s -o - | FileCheck %s
target triple = "x86_64-pc-linux-gnu"

; CHECK-LABEL: scalar_borrow:
; CHECK-NOT: %k
; CHECK: cmp
; CHECK-NEXT: sbb
; CHECK-NOT: %k
define i32 @scalar_borrow(i32 %a, i32 %b, i32 %x) nounwind {
  %above = icmp ugt i32 %a, %b
  %all = sext i1 %above to i32
  %sum = add i32 %all, %x
  ret i32 %sum
}

; CHECK-LABEL: carried_mask:
; CHECK: kmovw %e{{..}}, %k
; CHECK: .p2align
; CHECK-NOT: kmov{{.*}}%e
; CHECK: vpaddd {{.*}} {%k
; CHECK-NOT: kmov{{.*}}%e
; CHECK: kortestw
; CHECK-NEXT: jne
define <16 x i32> @carried_mask(i16 %start, <16 x i32> %step, <16 x i32> %limit) nounwind {
entry:
  br label %loop
loop:
  %bits = phi i16 [%start, %entry], [%next, %loop]
  %sums = phi <16 x i32> [zeroinitializer, %entry], [%kept, %loop]
  %mask = bitcast i16 %bits to <16 x i1>
  %added = add <16 x i32> %sums, %step
  %kept = select <16 x i1> %mask, <16 x i32> %added, <16 x i32> %sums
  %below = icmp ult <16 x i32> %kept, %limit
  %still = bitcast <16 x i1> %below to i16
  %next = and i16 %still, %bits
  %any = icmp ne i16 %next, 0
  br i1 %any, label %loop, label %done
done:
  ret <16 x i32> %kept
}

; CHECK-LABEL: leaves_once:
; CHECK: kmovw %k
; CHECK-NOT: kmov
define i16 @leaves_once(<16 x i32> %a, <16 x i32> %b, i1 %which, i16 %x) nounwind {
  %mask = icmp eq <16 x i32> %a, %b
  br i1 %which, label %first, label %second
first:
  %one = bitcast <16 x i1> %mask to i16
  %sum = add i16 %one, %x
  ret i16 %sum
second:
  %other = bitcast <16 x i1> %mask to i16
  %product = mul i16 %other, %x
  ret i16 %product
}

; CHECK-LABEL: both_compares:
; CHECK: vcmpltps %ymm1, %ymm0, %k[[FIRST:.]]
; CHECK-NEXT: vpcmpeqd %ymm3, %ymm2, %k[[BOTH:.]] {%k[[FIRST]]}
; CHECK-NEXT: vmulps (%rdi){1to8}, %ymm0, %ymm0 {%k[[BOTH]]} {z}
; CHECK-NEXT: ret
define <8 x float> @both_compares(<8 x float> %a, <8 x float> %b, <8 x i32> %c, <8 x i32> %d, ptr %p) nounwind {
  %less = fcmp olt <8 x float> %a, %b
  %same = icmp eq <8 x i32> %c, %d
  %both = and <8 x i1> %less, %same
  %factor = load float, ptr %p
  %first = insertelement <8 x float> poison, float %factor, i32 0
  %factors = shufflevector <8 x float> %first, <8 x float> poison, <8 x i32> zeroinitializer
  %product = fmul <8 x float> %a, %factors
  %result = select <8 x i1> %both, <8 x float> %product, <8 x float> zeroinitializer
  ret <8 x float> %result
}

; CHECK-LABEL: same_mask:
; CHECK: vpaddd (%rdi), %zmm0, %zmm0 {%k{{.}}}
define <16 x i32> @same_mask(ptr %p, i16 %bits, <16 x i32> %x) nounwind {
  %mask = bitcast i16 %bits to <16 x i1>
  %loaded = call <16 x i32> @llvm.masked.load(ptr align 4 %p, <16 x i1> %mask, <16 x i32> zeroinitializer)
  %sum = add <16 x i32> %x, %loaded
  %result = select <16 x i1> %mask, <16 x i32> %sum, <16 x i32> %x
  ret <16 x i32> %result
}

; CHECK-LABEL: other_mask:
; CHECK: vmov{{.*}} (%rdi), %zmm{{.}} {%k{{.}}} {z}
define <16 x i32> @other_mask(ptr %p, i16 %bits, i16 %others, <16 x i32> %x) nounwind {
  %mask = bitcast i16 %bits to <16 x i1>
  %other = bitcast i16 %others to <16 x i1>
  %loaded = call <16 x i32> @llvm.masked.load(ptr align 4 %p, <16 x i1> %other, <16 x i32> zeroinitializer)
  %sum = add <16 x i32> %x, %loaded
  %result = select <16 x i1> %mask, <16 x i32> %sum, <16 x i32> %x
  ret <16 x i32> %result
}

; CHECK-LABEL: across_lanes:
; CHECK: vmov{{.*}} (%rdi), %zmm{{.}} {%k{{.}}} {z}
; CHECK-NEXT: v{{p?}}shuf{{.*}} $27, {{.*}}%zmm0 {%k{{.}}} {z}
define <16 x i32> @across_lanes(ptr %p, i16 %bits) nounwind {
  %mask = bitcast i16 %bits to <16 x i1>
  %loaded = call <16 x i32> @llvm.masked.load(ptr align 4 %p, <16 x i1> %mask, <16 x i32> zeroinitializer)
  %moved = shufflevector <16 x i32> %loaded, <16 x i32> poison,
      <16 x i32> <i32 3, i32 2, i32 1, i32 0, i32 7, i32 6, i32 5, i32 4, i32 11, i32 10, i32 9, i32 8, i32 15, i32 14, i32 13, i32 12>
  %result = select <16 x i1> %mask, <16 x i32> %moved, <16 x i32> zeroinitializer
  ret <16 x i32> %result
}

; CHECK-LABEL: pointers:
; CHECK: kxnor
; CHECK: vpgatherqd (,%zmm{{.}},1), %ymm
define <8 x i32> @pointers(<8 x ptr> %addresses) nounwind {
  %result = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 4 %addresses, <8 x i1> splat (i1 true), <8 x i32> poison)
  ret <8 x i32> %result
}

; CHECK-LABEL: short_indices:
; CHECK-NOT: vpmovsx
; CHECK: vscatterdpd %zmm1, (%rdi,%ymm0,8) {%k
define void @short_indices(ptr %base, <8 x i32> %indices, <8 x double> %x, i8 %bits) nounwind {
  %mask = bitcast i8 %bits to <8 x i1>
  %addresses = getelementptr double, ptr %base, <8 x i32> %indices
  call void @llvm.masked.scatter(<8 x double> %x, <8 x ptr> align 8 %addresses, <8 x i1> %mask)
  ret void
}

; CHECK-LABEL: packed:
; CHECK: vpcompressd %zmm0, (%rdi) {%k
define void @packed(ptr %p, <16 x i32> %x) nounwind {
  %mask = icmp slt <16 x i32> %x, zeroinitializer
  call void @llvm.masked.compressstore(<16 x i32> %x, ptr %p, <16 x i1> %mask)
  ret void
}

; CHECK-LABEL: prefers_256:
; CHECK-NOT: zmm
; CHECK-COUNT-2: vpaddd {{.*}}%ymm
; CHECK-NOT: zmm
define void @prefers_256(ptr %p) nounwind "min-legal-vector-width"="256" {
  %x = load <16 x i32>, ptr %p
  %sum = add <16 x i32> %x, %x
  store <16 x i32> %sum, ptr %p
  ret void
}

; CHECK-LABEL: prefers_512:
; CHECK: vpaddd {{.*}}%zmm
define void @prefers_512(ptr %p) nounwind "min-legal-vector-width"="0" "prefer-vector-width"="512" {
  %x = load <16 x i32>, ptr %p
  %sum = add <16 x i32> %x, %x
  store <16 x i32> %sum, ptr %p
  ret void
}

; CHECK-LABEL: gather_with_avx2:
; CHECK: vpgatherdd %ymm{{.}}, (%rdi,%ymm{{.}},4), %ymm
; CHECK-LABEL: two_lanes:
; CHECK-NOT: gather
define <8 x i32> @gather_with_avx2(ptr %base, <8 x i32> %indices) nounwind "target-cpu"="skylake" {
  %addresses = getelementptr i32, ptr %base, <8 x i32> %indices
  %result = call <8 x i32> @llvm.masked.gather(<8 x ptr> align 4 %addresses, <8 x i1> splat (i1 true), <8 x i32> poison)
  ret <8 x i32> %result
}

define <2 x i64> @two_lanes(<2 x ptr> %addresses) nounwind "target-cpu"="skylake" {
  %result = call <2 x i64> @llvm.masked.gather(<2 x ptr> align 8 %addresses, <2 x i1> splat (i1 true), <2 x i64> poison)
  ret <2 x i64> %result
}
