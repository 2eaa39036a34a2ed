; Halves are converted by instructions where there are any, with the library's results.
; RUN: pleat -O2 -mcpu=x86-64-v3 %s -o - | FileCheck %s --implicit-check-not=call
; RUN: sed 's/@/@plain_/' %s | llc -O0 -relocation-model=pic -filetype=obj -o %t.plain.o
; RUN: pleat -O2 -mcpu=x86-64-v3 -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: clang -O1 %S/Inputs/half-instructions.c %t.o %t.plain.o -o %t && %t

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: widen1:
; CHECK: vcvtph2ps
define void @widen1(ptr %from, ptr %to) {
  %halves = load <1 x half>, ptr %from, align 2
  %wide = fpext <1 x half> %halves to <1 x float>
  store <1 x float> %wide, ptr %to, align 4
  ret void
}

; CHECK-LABEL: narrow1:
; CHECK: vcvtps2ph $4
define void @narrow1(ptr %from, ptr %to) {
  %floats = load <1 x float>, ptr %from, align 4
  %halves = fptrunc <1 x float> %floats to <1 x half>
  store <1 x half> %halves, ptr %to, align 2
  ret void
}

; CHECK-LABEL: widen3:
; CHECK: vcvtph2ps
define void @widen3(ptr %from, ptr %to) {
  %halves = load <3 x half>, ptr %from, align 2
  %wide = fpext <3 x half> %halves to <3 x double>
  store <3 x double> %wide, ptr %to, align 4
  ret void
}

; CHECK-LABEL: narrow3:
; CHECK: vcvtps2ph $4
define void @narrow3(ptr %from, ptr %to) {
  %floats = load <3 x float>, ptr %from, align 4
  %halves = fptrunc <3 x float> %floats to <3 x half>
  store <3 x half> %halves, ptr %to, align 2
  ret void
}

; CHECK-LABEL: widen8:
; CHECK: vcvtph2ps
define void @widen8(ptr %from, ptr %to) {
  %halves = load <8 x half>, ptr %from, align 2
  %wide = fpext <8 x half> %halves to <8 x float>
  store <8 x float> %wide, ptr %to, align 4
  ret void
}

; CHECK-LABEL: narrow8:
; CHECK: vcvtps2ph $4
define void @narrow8(ptr %from, ptr %to) {
  %floats = load <8 x float>, ptr %from, align 4
  %halves = fptrunc <8 x float> %floats to <8 x half>
  store <8 x half> %halves, ptr %to, align 2
  ret void
}

; CHECK-LABEL: widen19:
; CHECK: vcvtph2ps
define void @widen19(ptr %from, ptr %to) {
  %halves = load <19 x half>, ptr %from, align 2
  %wide = fpext <19 x half> %halves to <19 x float>
  store <19 x float> %wide, ptr %to, align 4
  ret void
}

; CHECK-LABEL: narrow19:
; CHECK: vcvtps2ph $4
define void @narrow19(ptr %from, ptr %to) {
  %floats = load <19 x float>, ptr %from, align 4
  %halves = fptrunc <19 x float> %floats to <19 x half>
  store <19 x half> %halves, ptr %to, align 2
  ret void
}
