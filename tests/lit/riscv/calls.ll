; The parts of the conventions that tests/programs/ir_signatures.py cannot show by running calls.
; RUN: pleat -mtriple=riscv64 -mattr=+m,+d --verify-each %s -o - | FileCheck %s --check-prefixes=CHECK,DOUBLE
; RUN: pleat -mtriple=riscv64 -mattr=+m,+d -target-abi=lp64 --verify-each %s -o - | FileCheck %s --check-prefixes=CHECK,SOFT

; CHECK-LABEL: extended:
; CHECK-NOT:   sext.w
; CHECK:       call takes_int
; CHECK-NOT:   sext.w
; CHECK:       call takes_int
; CHECK-NOT:   sext.w
; CHECK:       ret
declare signext i32 @takes_int(i32 signext)
define signext i32 @extended(i32 signext %x) nounwind {
  %y = call signext i32 @takes_int(i32 signext %x)
  %z = call signext i32 @takes_int(i32 signext %y)
  ret i32 %z
}

; The library's unsigned int is sign-extended too.
; CHECK-LABEL: to_quad:
; CHECK:       sext.w a0, a0
; CHECK:       __floatunsitf
define fp128 @to_quad(i64 %x) nounwind {
  %narrow = trunc i64 %x to i32
  %quad = uitofp i32 %narrow to fp128
  ret fp128 %quad
}

; CHECK-LABEL: ninth:
; DOUBLE:      fmv.d.x fa0, a1
; SOFT:        ld a0, 8(sp)
define double @ninth(i64, [8 x double], double %x) nounwind {
  ret double %x
}

; DOUBLE-LABEL: boxed:
; DOUBLE:       lui [[ONES:.*]], {{1048560|0xffff0}}
; DOUBLE:       or {{.*}}[[ONES]]
; DOUBLE:       fmv.w.x fa0
define half @boxed(ptr %p) nounwind {
  %x = load half, ptr %p
  ret half %x
}

; A variadic value of two words skips a1, and the address of a vector of that size skips a5.
; CHECK-LABEL: pairs:
; CHECK-DAG:   li a2, 5
; CHECK-DAG:   li a4, 6
; CHECK-DAG:   {{mv|addi}} a6, sp
; CHECK:       call variadic
declare void @variadic(i64, ...)
define void @pairs() nounwind {
  tail call void (i64, ...) @variadic(i64 1, i128 5, i64 6, <4 x i32> zeroinitializer)
  ret void
}

; CHECK-LABEL: chain:
; CHECK:       mv a0, t2
define ptr @chain(i64, ptr nest %frame) nounwind {
  ret ptr %frame
}

; The two conventions return an integer alike. Under LP64 they differ for floats.
; DOUBLE-LABEL: across:
; DOUBLE:       {{tail|j}} fast
declare fastcc i64 @fast(i64)
define i64 @across(i64 %x) nounwind {
  %y = tail call fastcc i64 @fast(i64 %x)
  ret i64 %y
}

; The copies outlive the frame, in the places of the caller's own.
; CHECK-LABEL: exchanged:
; CHECK-DAG:   sd {{.*}}, 0(a0)
; CHECK-DAG:   sd {{.*}}, 0(a1)
; CHECK:       {{tail|j}} two_copies
declare void @two_copies(ptr byval(i64), ptr byval(i64))
define void @exchanged(ptr byval(i64) %a, ptr byval(i64) %b) nounwind {
  musttail call void @two_copies(ptr byval(i64) %b, ptr byval(i64) %a)
  ret void
}

; Only LP64D preserves floating-point registers.
; CHECK-LABEL: kept:
; DOUBLE:      fs0
; SOFT-NOT:    fs0
; CHECK:       ret
define double @kept(double %x) nounwind {
  %square = fmul double %x, %x
  %quad = uitofp i32 ptrtoint (ptr @kept to i32) to fp128
  store volatile fp128 %quad, ptr @kept
  %sum = fadd double %square, %square
  ret double %sum
}
