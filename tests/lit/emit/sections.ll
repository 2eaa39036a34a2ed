; Each datum goes in the section that llc chooses, in objects and through both assemblers.
; DEFINE: %{flags} =
; DEFINE: %{check} = pleat %{flags} -filetype=obj %s -o %t.o && %S/Inputs/summarize %t.o > %t.direct && \
; DEFINE:   pleat %{flags} %s -o %t.s && \
; DEFINE:   llvm-mc -triple=x86_64 -filetype=obj %t.s -o %t.mc.o && %S/Inputs/summarize %t.mc.o | diff %t.direct - && \
; DEFINE:   as --fatal-warnings %t.s -o %t.as.o && %S/Inputs/summarize %t.as.o | diff %t.direct - && \
; DEFINE:   llc %{flags} -filetype=obj %s -o %t.llc.o && %S/Inputs/summarize %t.llc.o | grep -v '\.comment' > %t.llc && \
; DEFINE:   grep -v '\.comment' %t.direct | diff %t.llc -
; REDEFINE: %{flags} = -relocation-model=static
; RUN: %{check}
; REDEFINE: %{flags} = -relocation-model=pic -data-sections
; RUN: %{check}
; REDEFINE: %{flags} = -relocation-model=pic
; RUN: %{check}
; RUN: FileCheck %s < %t.direct
; RUN: llvm-readelf -p .comment %t.o | FileCheck %s --check-prefix=COMMENT

; CHECK: section .data.rel.ro PROGBITS 000008 00 WA 8
; CHECK: section .note.GNU-stack PROGBITS 000000 00 - 1
; CHECK: section .rodata.str2.2 PROGBITS 000006 02 AMS 2
; COMMENT: a front end
; COMMENT: Pleat

target triple = "x86_64-unknown-linux-gnu"

$grouped = comdat any
$groupedString = comdat any

@data = global i32 1, align 4
@zero = global [4096 x i8] zeroinitializer, align 64
@localZero = internal global i32 0, align 4
@common = common global i64 0, align 8
@constantZero = constant i32 0, align 4
@pointer = constant ptr @data, align 8
@distance = dso_local constant i32 trunc (i64 sub (i64 ptrtoint (ptr @localZero to i64), i64 ptrtoint (ptr @distance to i64)) to i32), align 4

@string = private unnamed_addr constant [3 x i8] c"ab\00", align 1
@alignedString = private unnamed_addr constant [3 x i8] c"cd\00", align 16
@wideString = private unnamed_addr constant [3 x i16] [i16 1, i16 2, i16 0], align 2
@notAString = internal unnamed_addr constant [5 x i8] c"a\00bc\00", align 1
@eightBytes = private unnamed_addr constant i64 5, align 8
@privateData = private global i16 7, align 2

@threadData = thread_local global i32 1, align 4
@threadZero = thread_local global i64 0, align 8

@grouped = linkonce_odr global i32 1, comdat, align 4
@companion = linkonce_odr global i32 0, comdat($grouped), align 4
@groupedString = linkonce_odr unnamed_addr constant [2 x i8] c"x\00", comdat, align 1

@user = global i32 0, section "mine", align 4
@userConstant = constant i32 1, section "mine", align 4
@userZero = global i32 0, section ".bss.mine", align 4
@note = constant i32 0, section ".note.mine", align 4
@retained = internal global i32 1, align 4
@userRetained = internal constant i32 1, section "kept", align 4
@llvm.used = appending global [2 x ptr] [ptr @retained, ptr @userRetained], section "llvm.metadata"

!llvm.ident = !{!0}
!0 = !{!"a front end"}
