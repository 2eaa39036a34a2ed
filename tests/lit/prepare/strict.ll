; What may move, merge or go in strict code, and what may not.
; RUN: pleat --verify-each %s -o - | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: merged_across_blocks:
; CHECK:       divsd
; CHECK-NOT:   divsd
define double @merged_across_blocks(double %a, double %b, i1 %c, ptr %p) strictfp {
  %first = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store double %first, ptr %p
  br i1 %c, label %again, label %done
again:
  %second = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret double %second
done:
  ret double %a
}

; CHECK-LABEL: not_merged_across_a_call:
; CHECK:       divsd
; CHECK:       call
; CHECK:       divsd
define double @not_merged_across_a_call(double %a, double %b) strictfp {
  %first = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  call void @elsewhere() strictfp
  %second = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret double %second
}

; CHECK-LABEL: hoisted_and_folded:
; CHECK:       divsd
; CHECK:       [[LOOP:\.L[0-9_]+]]:
; CHECK-NOT:   divsd
; CHECK:       mulsd {{.*}}(%r
; CHECK:       j{{.*}} [[LOOP]]
define void @hoisted_and_folded(double %a, double %b, ptr %p, i64 %n) strictfp {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %place = getelementptr double, ptr %p, i64 %i
  %x = load double, ptr %place
  %ratio = call double @llvm.experimental.constrained.fdiv(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %scaled = call double @llvm.experimental.constrained.fmul(double %ratio, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store double %scaled, ptr %place
  %next = add i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: unused:
; CHECK-NOT:   {{mulsd|subsd}}
; CHECK:       addsd
; CHECK-NOT:   {{mulsd|subsd}}
define void @unused(double %a, double %b) strictfp {
  %kept = call double @llvm.experimental.constrained.fadd(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %optional = call double @llvm.experimental.constrained.fmul(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.maytrap")
  %ignored = call double @llvm.experimental.constrained.fsub(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  ret void
}

; A quarter is exact. A third is not, and folds only if its mode is known and its flag does not count.
; CHECK-LABEL:   constants:
; CHECK-COUNT-2: divsd
; CHECK-NOT:     divsd
define void @constants(ptr %p) strictfp {
  %quarter = call double @llvm.experimental.constrained.fdiv(double 1.0, double 4.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  store volatile double %quarter, ptr %p
  %known = call double @llvm.experimental.constrained.fdiv(double 1.0, double 3.0, metadata !"round.upward", metadata !"fpexcept.ignore")
  store volatile double %known, ptr %p
  %raises = call double @llvm.experimental.constrained.fdiv(double 1.0, double 5.0, metadata !"round.upward", metadata !"fpexcept.strict")
  store volatile double %raises, ptr %p
  %depends = call double @llvm.experimental.constrained.fdiv(double 1.0, double 7.0, metadata !"round.dynamic", metadata !"fpexcept.ignore")
  store volatile double %depends, ptr %p
  ret void
}

; CHECK-LABEL: signalling_minimum:
; CHECK-NOT:   comisd
; CHECK:       minsd
; CHECK-NEXT:  ret
define double @signalling_minimum(double %a, double %b) strictfp {
  %less = call i1 @llvm.experimental.constrained.fcmps(double %a, double %b, metadata !"olt", metadata !"fpexcept.strict")
  %least = select i1 %less, double %a, double %b
  ret double %least
}

; RUN: pleat --strict-fp %s -o - | FileCheck %s --check-prefix=FORCED
; CHECK-LABEL:  plain:
; CHECK-NOT:    divsd
; FORCED-LABEL: plain:
; FORCED:       divsd
define void @plain(double %a, double %b) {
  %unused = fdiv double %a, %b
  ret void
}

declare void @elsewhere()
