; A linker keeps or drops sections as nodeduplicate comdats, !associated and !exclude ask.
; RUN: rm -rf %t && mkdir %t && cd %t && llvm-as %s -o in.bc
; RUN: pleat -filetype=obj %s -o text.o && pleat -O0 -filetype=obj in.bc -o bitcode.o && pleat in.bc -o out.s
; RUN: as --fatal-warnings out.s -o as.o && llvm-mc -triple=x86_64 -filetype=obj out.s -o mc.o
; RUN: llc -filetype=obj in.bc -o llc.o

; A second file has a group of the same name, which a linker would drop if it were a plain comdat.
; RUN: echo '$pair = comdat nodeduplicate @pair = internal global i8 0, comdat' \
; RUN:      '@twin = global ptr @pair, comdat($pair)' | pleat -filetype=obj -o twin.o

; RUN: for object in llc.o text.o bitcode.o as.o mc.o; do for linker in ld.bfd ld.lld; do \
; RUN:   $linker --gc-sections --fatal-warnings -e start -u twin $object twin.o -o program && \
; RUN:   llvm-nm program | FileCheck %s --implicit-check-not=dead && not grep -q 'not for the program' program || exit 1; \
; RUN: done; grep -q 'not for the program' $object || exit 1; done
; CHECK:      about_live
; CHECK-NEXT: about_start
; CHECK-NEXT: live
; CHECK-NEXT: pair
; CHECK-NEXT: pair
; CHECK-NEXT: partner
; CHECK-NEXT: start
; CHECK-NEXT: twin

target triple = "x86_64-unknown-linux-gnu"

$pair = comdat nodeduplicate
@pair = internal global i32 1, comdat
@partner = internal constant i32 2, section ".partners", comdat($pair)

$dead_pair = comdat nodeduplicate
@dead_pair = internal global i32 3, comdat
@dead_partner = internal constant i32 4, section ".partners", comdat($dead_pair)

@live = internal global i32 5, section ".data.live"
@dead = internal global i32 6, section ".data.dead"
@about_live = internal global ptr @live, section ".about", !associated !{ptr @live}
@about_dead = internal global ptr @dead, section ".about", !associated !{ptr @dead}
@about_start = internal global i64 7, !associated !{ptr @start}

@notes = private constant [19 x i8] c"not for the program", section ".notes.build", !exclude !{}
@llvm.used = appending global [1 x ptr] [ptr @notes], section "llvm.metadata"

define i32 @start() {
  %a = load i32, ptr @pair
  %b = load i32, ptr @live
  %sum = add i32 %a, %b
  ret i32 %sum
}
