; The GPU-like example: operands that are registers or immediates.
; DEFINE: %{gpu} = -mtriple=gpu --verify-each --target-file %root/examples/gpu
; RUN: pleat %{gpu}/gpu.td %s -o %t.s && FileCheck %s < %t.s
;
; Separate instructions give the same code, and so does the description with encodings.
; RUN: pleat %{gpu}/gpu-multiclass.td %s -o - | diff %t.s -
; RUN: pleat %{gpu}/gpu-encoded.td %s -o - | grep -v p2align | diff <(grep -v p2align %t.s) -
; RUN: clang -O2 --target=riscv32 -ffp-contract=off -emit-llvm -c %root/examples/gpu/shade.c -o %t.bc
; RUN: pleat %{gpu}/gpu.td %t.bc -o %t.shade.s
; RUN: pleat %{gpu}/gpu-multiclass.td %t.bc -o - | diff %t.shade.s -
;
; The example prints what it prints on the host.
; RUN: clang -O2 -ffp-contract=off %root/examples/gpu/shade.c -lm -o %t && %t > %t.expected
; RUN: pleat-sim %{gpu}/gpu.td %t.bc | diff %t.expected -
; RUN: pleat-sim %{gpu}/gpu.td --stress-allocator %t.bc | diff %t.expected -
;
; Only the description with encodings gives objects.
; RUN: not pleat %{gpu}/gpu.td -filetype=obj %s -o %t.o 2>&1 | FileCheck %s --check-prefix=UNENCODED
; UNENCODED: target 'gpu' has no encodings; use -filetype=asm
; RUN: pleat-target check %root/examples/gpu/gpu-encoded.td | not grep 'cannot encode'
; RUN: pleat %{gpu}/gpu-encoded.td -filetype=obj %t.bc -o %t.o
; RUN: pleat %{gpu}/gpu-encoded.td -filetype=obj -function-sections %s -o %t.o
; RUN: llvm-readelf -x .text.second -x .text.third %t.o | FileCheck %s --check-prefix=BYTES
; BYTES: 0x00000000 a0000004 000080be 36000000 00000000
; BYTES: 0x00000000 b0001000 00000040 36000000 00000000

; CHECK-LABEL: second:
; CHECK: fma f0, f0, -0.25, f1
define float @second(float %x, float %y) {
  %r = call float @llvm.fma(float %x, float -0.25, float %y)
  ret float %r
}

; CHECK-LABEL: third:
; CHECK: fma f0, f0, f1, 2.0
define float @third(float %x, float %y) {
  %r = call float @llvm.fma(float %x, float %y, float 2.0)
  ret float %r
}

; CHECK-LABEL: over_the_limit:
; CHECK:      mov [[HELD:f[0-9]]], 3.0
; CHECK-NEXT: fma f0, f0, [[HELD]], 0x7F800000
define float @over_the_limit(float %x) {
  %r = call float @llvm.fma(float %x, float 3.0, float 0x7FF0000000000000)
  ret float %r
}

; CHECK-LABEL: fused:
; CHECK:      mad [[A:f[0-9]]], f0, f1, f2
; CHECK-NEXT: mad [[B:f[0-9]]], [[A]], 3.0, f1
; CHECK-NEXT: mad [[C:f[0-9]]], [[B]], f1, 5.0
; CHECK-NEXT: fneg [[D:f[0-9]]], [[C]]
; CHECK-NEXT: mad [[E:f[0-9]]], [[D]], 7.0, f1
; CHECK-NEXT: fneg [[F:f[0-9]]], [[E]]
; CHECK-NEXT: mad f0, [[F]], f1, 9.0
define float @fused(float %x, float %y, float %z) {
  %a0 = fmul float %x, %y
  %a = fadd float %a0, %z
  %b0 = fmul float 3.0, %a
  %b = fadd float %y, %b0
  %c0 = fmul float %b, %y
  %c = fadd float %c0, 5.0
  %d0 = fmul float %c, 7.0
  %d = fsub float %y, %d0
  %e0 = fmul float %d, %y
  %e = fsub float 9.0, %e0
  ret float %e
}

; CHECK-LABEL: stores:
; CHECK:      st.b8 [r0+0], r1
; CHECK-NEXT: st.b16 [r0+0], r2
; CHECK-NEXT: st.b32 [r0+0], r3
define void @stores(ptr %p, i8 %byte, i16 %half, i32 %word) {
  store volatile i8 %byte, ptr %p
  store volatile i16 %half, ptr %p
  store volatile i32 %word, ptr %p
  ret void
}

; The allocator copies with the register form of the move, and passes a constant with the other.
; CHECK-LABEL: moves:
; CHECK-DAG: mov f0, f2
; CHECK-DAG: mov f1, 1.5
; CHECK:     bra moves
define void @moves(float %x, float %y, float %z) {
  tail call void @moves(float %z, float 1.5, float %z)
  ret void
}

; Nine constants and a sum do not fit eight registers. Some constants are made again in the loop, and none
; goes to the stack.
; CHECK-LABEL: crowded:
; CHECK-NOT:  sp
; CHECK:      fdiv
; CHECK-NOT:  sp
; CHECK:      mov [[AGAIN:f[0-9]]], {{[1-9]}}.0
; CHECK-NEXT: fdiv {{f[0-9]}}, [[AGAIN]],
; CHECK-NOT:  sp
; CHECK:      bnz
define float @crowded(float %start, i32 %count) {
entry:
  br label %loop
loop:
  %x0 = phi float [ %start, %entry ], [ %x9, %loop ]
  %left = phi i32 [ %count, %entry ], [ %next, %loop ]
  %x1 = fdiv float 1.0, %x0
  %x2 = fdiv float 2.0, %x1
  %x3 = fdiv float 3.0, %x2
  %x4 = fdiv float 4.0, %x3
  %x5 = fdiv float 5.0, %x4
  %x6 = fdiv float 6.0, %x5
  %x7 = fdiv float 7.0, %x6
  %x8 = fdiv float 8.0, %x7
  %x9 = fdiv float 9.0, %x8
  %next = add i32 %left, -1
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret float %x9
}
