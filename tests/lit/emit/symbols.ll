; RUN: pleat -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %S/Inputs/summarize %t.o > %t.direct
; RUN: FileCheck %s --implicit-check-not=unused --implicit-check-not=private < %t.direct
; RUN: pleat -relocation-model=pic %s -o %t.s
; RUN: llvm-mc -triple=x86_64 -filetype=obj %t.s -o %t.mc.o
; RUN: %S/Inputs/summarize %t.mc.o | diff %t.direct -
; RUN: as --fatal-warnings %t.s -o %t.as.o
; RUN: %S/Inputs/summarize %t.as.o | diff %t.direct -

source_filename = "folder/example.c"
target triple = "x86_64-unknown-linux-gnu"

; CHECK: symbol array: 0 g O .data 10 array
@array = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4
; CHECK: symbol common: 8 {{.*}}*COM* 8 common
@common = common global i64 0, align 8
; CHECK: symbol example.c: 0 l df *ABS* 0 example.c
; CHECK: symbol hidden: 10 g O .data 1 .hidden hidden
@hidden = hidden global i8 1, align 1
; CHECK: symbol indirect: 0 g i .text {{.*}} indirect
@indirect = ifunc void (), ptr @resolver
; CHECK: symbol inside: 8 w O .data 8 inside
@inside = weak alias [2 x i32], getelementptr (i8, ptr @array, i64 8)
; CHECK: symbol optional: 0 w *UND* 0 optional
@optional = extern_weak global i32
; CHECK: symbol protected: 11 g O .data 1 .protected protected
@protected = protected global i8 1, align 1
; CHECK: symbol required: 0 *UND* 0 .hidden required
@required = external hidden global i32
; CHECK: symbol resolver: 0 l F .text {{.*}} resolver
; CHECK: symbol same: 0 g F .text {{.*}} same
@same = alias ptr (), ptr @resolver

@private = private global [2 x ptr] [ptr @optional, ptr @required]
@unusedWeak = extern_weak global i32
@unusedHidden = external hidden global i32
declare void @unusedFunction()

define internal ptr @resolver() {
  ret ptr null
}
