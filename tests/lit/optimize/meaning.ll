; What the optimizer must leave as it is, each beside a twin that it improves.
; RUN: llvm-as %s -o %t.bc
; RUN: pleat --optimize --verify-each -relocation-model=pic %t.bc -o %t.s && FileCheck %s < %t.s
; RUN: pleat --optimize -relocation-model=pic %t.bc -o - | diff - %t.s
; RUN: not grep 'unused_' %t.s
; RUN: pleat --optimize-without=inlining,effects %t.bc -o - | grep 'call.*exact_one'
; RUN: not pleat --optimize-without=nonsense %t.bc -o /dev/null 2>&1 | grep "unknown part 'nonsense'"
; RUN: pleat --optimize-without=help | grep -x inlining
target triple = "x86_64-linux-gnu"

@unused_table = internal constant [2 x ptr] [ptr @unused_function, ptr @unused_table]
@fixed = constant i32 41
@replaceable = weak constant i32 43
declare void @opaque(ptr)
declare i32 @setjmp(ptr) returns_twice
declare double @llvm.experimental.constrained.fdiv.f64(double, double, metadata, metadata)

define internal void @unused_function() { ret void }
define linkonce_odr void @unused_inline() { ret void }
define internal i32 @exact_one() { ret i32 101 }
define linkonce_odr i32 @same_everywhere() { ret i32 102 }
define weak i32 @weak_one() { ret i32 103 }
define linkonce i32 @any_copy() { ret i32 104 }
define void @kept_apart(ptr %p) noinline {
  store i32 105, ptr %p
  ret void
}
; Another unit's copy may still read through the pointer, so its effects must not be inferred from this one.
define linkonce_odr void @refined(ptr %p) noinline { ret void }

; CHECK-LABEL: inlines:
; CHECK-NOT: call
; CHECK: $244
define i32 @inlines() {
  %a = call i32 @exact_one()
  %b = call i32 @same_everywhere()
  %c = load i32, ptr @fixed
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

; CHECK-LABEL: respects_linkage:
; CHECK: call{{.*}}weak_one
; CHECK: call{{.*}}any_copy
; CHECK: replaceable
; CHECK: call{{.*}}kept_apart
; CHECK: $106
; CHECK: call{{.*}}refined
define i32 @respects_linkage(ptr %p) {
  %local = alloca i32
  %a = call i32 @weak_one()
  %b = call i32 @any_copy()
  %c = load i32, ptr @replaceable
  call void @kept_apart(ptr %p)
  store i32 106, ptr %local
  call void @refined(ptr %local)
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  ret i32 %sum
}

; CHECK-LABEL: left_alone:
; CHECK: call{{.*}}same_everywhere
define i32 @left_alone() optnone noinline {
  %a = call i32 @same_everywhere()
  ret i32 %a
}

; CHECK-LABEL: plain_accesses:
; CHECK-NOT: $1,
; CHECK: $2, (%rdi)
; CHECK-NOT: (%rdi)
; CHECK: ret
define i32 @plain_accesses(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: volatile_accesses:
; CHECK: $1, (%rdi)
; CHECK: $2, (%rdi)
; CHECK: (%rdi), %eax
define i32 @volatile_accesses(ptr %p) {
  store volatile i32 1, ptr %p
  store volatile i32 2, ptr %p
  %v = load volatile i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: waits:
; CHECK: p2align
; CHECK: [[LOOP:.L[A-Za-z0-9_]+]]:
; CHECK: (%rdi)
; CHECK: j{{n?}}e [[LOOP]]
; CHECK: (%rsi)
define i32 @waits(ptr %flag, ptr %data) {
entry:
  store i32 0, ptr %data
  br label %loop
loop:
  %seen = load atomic i32, ptr %flag acquire, align 4
  %isSet = icmp ne i32 %seen, 0
  br i1 %isSet, label %done, label %loop
done:
  %v = load i32, ptr %data
  ret i32 %v
}

; The same bytes under another type: the third store is not redundant, or the load would take 100.
; CHECK-LABEL: changes_type:
; CHECK: $200, (%rsi)
; CHECK: (%rdi), %rax
define i64 @changes_type(ptr %p, ptr %q) {
  store i64 100, ptr %p, !tbaa !3
  store i64 200, ptr %q, !tbaa !4
  store i64 200, ptr %q, !tbaa !3
  %v = load i64, ptr %p, !tbaa !3
  ret i64 %v
}

; The two loads that replace the one keep the stores alive.
; CHECK-LABEL: chooses_halves:
; CHECK-DAG: %{{[er]}}di
; CHECK-DAG: %{{[er]}}si
; CHECK: ret
define i32 @chooses_halves(i64 %a, i64 %b, i1 %which) {
  %x = alloca i64
  %y = alloca i64
  store i64 %a, ptr %x
  store i64 %b, ptr %y
  %p = select i1 %which, ptr %x, ptr %y
  %v = load i32, ptr %p
  ret i32 %v
}

define internal i32 @calls_setjmp(ptr %buffer) {
  %r = call i32 @setjmp(ptr %buffer) returns_twice
  ret i32 %r
}
; CHECK-LABEL: keeps_frame:
; CHECK: {{call|jmp}}{{.*}}calls_setjmp
define i32 @keeps_frame(ptr %buffer) {
  %r = call i32 @calls_setjmp(ptr %buffer)
  ret i32 %r
}

; CHECK-LABEL: raises:
; CHECK: divsd
define void @raises() strictfp {
  call double @llvm.experimental.constrained.fdiv.f64(double 1.0, double 0.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}

; A select shields its result from the poison on the other side, and a frozen value is one value.
; CHECK-LABEL: shields_poison:
; CHECK: $7, %eax
; CHECK-NEXT: ret
define i32 @shields_poison(i32 %x) {
  %bad = shl i32 %x, 40
  %frozen = freeze i32 %bad
  %zero = sub i32 %frozen, %frozen
  %isZero = icmp eq i32 %zero, 0
  %v = select i1 %isZero, i32 7, i32 %bad
  ret i32 %v
}

; What holds as a loop is left says nothing about the values that went round it.
; CHECK-LABEL: leaves_loop:
; CHECK-DAG: first_time
; CHECK-DAG: later
; CHECK: .size
declare void @first_time()
declare void @later()
declare i32 @fetch()
define void @leaves_loop(i1 %skips) {
entry:
  br i1 %skips, label %after, label %loop
loop:
  %previous = phi i32 [0, %entry], [%next, %loop]
  %next = call i32 @fetch()
  %isLast = icmp eq i32 %next, 0
  br i1 %isLast, label %after, label %loop
after:
  %seen = phi i32 [0, %entry], [%previous, %loop]
  %isFirst = icmp eq i32 %seen, 0
  br i1 %isFirst, label %once, label %often
once:
  call void @first_time()
  ret void
often:
  call void @later()
  ret void
}

!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
