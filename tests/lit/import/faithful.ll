; Imported code keeps what the source says, and is the same for every target.
; RUN: pleat --run-pass=import -mtriple=x86_64-linux-gnu %s -o %t.pir && FileCheck %s < %t.pir
; RUN: sed 1d %t.pir > %t.body
; RUN: for triple in mipsisa64r6el-linux-gnuabi64 bpfel-unknown-linux; do \
; RUN:   pleat --run-pass=import -mtriple=$triple %s | sed 1d | diff %t.body - || exit 1; done
; RUN: llvm-as %s -o - | pleat --run-pass=import -mtriple=x86_64-linux-gnu | sed 1d | diff %t.body -

; Orderings are not yet fences.
; CHECK-LABEL: function @orderings(
; CHECK-NOT: fence
; CHECK: load %1 align 4 {{.*}}acquire
; CHECK-NEXT: store %2, %1 align 4 {{.*}}release
; CHECK-NEXT: atomicupdate {{.*}} acq_rel
; CHECK-NEXT: fence {{.*}}singlethread
; CHECK-NEXT: return
define void @orderings(ptr %p) {
  %x = load atomic i32, ptr %p acquire, align 4
  store atomic i32 %x, ptr %p release, align 4
  %old = atomicrmw add ptr %p, i32 1 acq_rel
  fence syncscope("singlethread") seq_cst
  ret void
}

; Attributes are not yet a protector, or features.
; CHECK-LABEL: function @attributes(%1: i64 noalias nonnull nocapture readonly pointeealign 8)
; CHECK-DAG: attributes [memory = read, nounwind]
; CHECK-DAG: attributes [sspreq, {{"?target-cpu"?}} = any]
; CHECK-NOT: __stack_chk_fail
; CHECK: call i64 @reader({{.*}}) {{.*}}preserve_mostcc
define void @attributes(ptr noalias nonnull readonly captures(none) align 8 %p) sspreq "target-cpu"="any" {
  call preserve_mostcc void @reader(ptr %p)
  ret void
}
declare preserve_mostcc void @reader(ptr) memory(read) nounwind

; The two objects do not yet share a slot.
; CHECK-LABEL: function @lifetimes(
; CHECK: lifetimestart i64 $0
; CHECK: lifetimeend i64 $0
; CHECK-NEXT: lifetimestart i64 $1
define void @lifetimes() {
  %a = alloca [256 x i8], align 1
  %b = alloca [256 x i8], align 1
  call void @llvm.lifetime.start(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end(ptr %a)
  call void @llvm.lifetime.start(ptr %b)
  call void @use(ptr %b)
  ret void
}
declare void @use(ptr)

; CHECK-LABEL: function @floats(
; CHECK: !float = class under
; CHECK: load %1 align 4 alias !float
; CHECK-NEXT: fmul %2, %2 reassoc nsz
; CHECK-NEXT: call {{.*}} intrinsic llvm.sin.f32
define float @floats(ptr %p) {
  %x = load float, ptr %p, !tbaa !0
  %square = fmul reassoc nsz float %x, %x
  %sine = call float @llvm.sin(float %square)
  ret float %sine
}

!0 = !{!1, !1, i64 0}
!1 = !{!"float", !2, i64 0}
!2 = !{!"root"}
