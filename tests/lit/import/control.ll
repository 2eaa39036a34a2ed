; RUN: pleat --run-pass=import %s -o %t.pir && FileCheck %s < %t.pir
; RUN: pleat --run-pass=import %t.pir | diff - %t.pir
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @branches(
; CHECK: branch %3 -> b3(i32 1, i32 2) 0.375, b1 0.625
; CHECK-NEXT: b1:
; CHECK-NEXT: branch %2 -> b2 0.25 measured, b3(i32 3, i32 4) 0.75 measured
; CHECK-NEXT: b2:
; CHECK-NEXT: jump -> b3(i32 5, i32 6)
; CHECK-NEXT: b3(%4: i32, %5: i32):
define i32 @branches(ptr %p, i1 %c) {
entry:
  %null = icmp eq ptr %p, null
  br i1 %null, label %join, label %measured
dead:
  br label %join
join:
  %a = phi i32 [ 1, %entry ], [ 3, %measured ], [ 5, %same ], [ 5, %same ], [ 7, %dead ]
  %b = phi i32 [ 8, %dead ], [ 6, %same ], [ 6, %same ], [ 4, %measured ], [ 2, %entry ]
  %sum = add i32 %a, %b
  ret i32 %sum
measured:
  br i1 %c, label %same, label %join, !prof !{!"branch_weights", i32 1, i32 3}
same:
  br i1 %c, label %join, label %join
}

; CHECK-LABEL: @one_edge_each(
; CHECK: switch %1 [-1: 1, 2: 1] -> b1 0.5, b2 0.5
define i32 @one_edge_each(i8 %x) {
  switch i8 %x, label %other [ i8 255, label %some
                               i8 1, label %other
                               i8 2, label %some ]
other:
  ret i32 0
some:
  ret i32 1
}

; CHECK-LABEL: @computed_goto(
; CHECK: indirectjump %{{.*}} -> b[[AGAIN:[0-9]+]] {{[0-9.]+}}, b{{[0-9]+ [0-9.]+$}}
; CHECK-NEXT: b[[AGAIN]] label @block.address.{{[0-9]+}}:
; CHECK-NEXT: jump -> b1(i64 @block.address.{{[0-9]+}})
define void @computed_goto() {
entry:
  br label %again
again:
  %to = phi ptr [ blockaddress(@computed_goto, %again), %entry ], [ blockaddress(@computed_goto, %done), %again ]
  indirectbr ptr %to, [ label %again, label %done, label %done ]
done:
  ret void
}

; CHECK-LABEL: @several_computed_gotos(
; CHECK: switch %1 [[[#TWO:]]: 1]
; CHECK: switch i64 [[#TWO]] [
define void @several_computed_gotos(ptr %to) {
  indirectbr ptr %to, [ label %one, label %two ]
one:
  indirectbr ptr blockaddress(@several_computed_gotos, %two), [ label %one, label %two ]
two:
  ret void
}
