; Each access that stands for another, or for a part of one, has that one's memory descriptor.
; RUN: pleat --run-pass=legalize %s | FileCheck %s
; RUN: pleat --run-pass=legalize -mtriple=mipsisa64r6el-linux-gnuabi64 %s | FileCheck %s --check-prefix=WORDS

; CHECK-LABEL: function @split
; CHECK: i64 = load {{%[0-9]+}} align 16 dereferenceable alias !int
; CHECK: i64 = load {{%[0-9]+}} align 8 dereferenceable alias !int
; CHECK: store {{.*}} align 16 volatile nontemporal alias !int
; CHECK: store {{.*}} align 8 volatile nontemporal alias !int
function @split(%p: i64, %q: i64) {
  !int = class
b0:
  %v: i128 = load %p align 16 dereferenceable alias !int
  store %v, %q align 16 volatile nontemporal alias !int
  return
}

; CHECK-LABEL: function @short
; CHECK: f32 = load {{%[0-9]+}} align 8 invariant alias !int
; CHECK: i16 = load {{%[0-9]+}} align 4 invariant alias !int
; CHECK-COUNT-2: store {{.*}} align 2 alias !int
function @short(%p: i64, %q: i64) {
  !int = class
b0:
  %v: v3i16 = load %p align 8 invariant alias !int
  store %v, %q align 2 alias !int
  return
}

; CHECK-LABEL: function @masked
; CHECK: {{^ *}}store {{.*}} align 8 alias !int
; CHECK: {{^ *}}store {{.*}} align 4 alias !int
function @masked(%p: i64, %v: v2i32) {
  !int = class
b0:
  maskedstore %v, v2i1 -1, %p align 8 alias !int
  return
}

; The first load is only a guess, so it has no ordering.
; CHECK-LABEL: function @atomic
; CHECK: i8 = load {{%[0-9]+}} volatile alias !char
; CHECK: i8 = cmpswap {{.*}} volatile acq_rel alias !char
; The rest of a word may belong to objects of any type, so an access to the word has no alias class.
; WORDS-LABEL: function @atomic
; WORDS: i32 = load {{%[0-9]+}} align 4 volatile{{$}}
; WORDS: i32 = cmpswap {{.*}} align 4 volatile acq_rel{{$}}
function @atomic(%p: i64, %v: i8) results 1 {
  !char = class
b0:
  %old: i8 = atomicupdate %v, %p with umax align 1 volatile acq_rel alias !char
  return %old
}
