; Names stay names, whatever they hold.
; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: pleat -relocation-model=pic -function-sections -data-sections -filetype=obj odd.ll -o direct.o
; RUN: llvm-nm -j direct.o > direct.names
; RUN: FileCheck %s --match-full-lines < direct.names
; RUN: pleat -relocation-model=pic -function-sections -data-sections odd.ll -o odd.s
; RUN: llvm-mc -triple=x86_64 -filetype=obj odd.s -o mc.o
; RUN: llvm-nm -j mc.o | diff direct.names -
; RUN: as --fatal-warnings odd.s -o as.o
; RUN: llvm-nm -j as.o | grep -v _GLOBAL_OFFSET_TABLE_ | diff direct.names -

; CHECK-DAG: $dollar
; CHECK-DAG: 1st
; CHECK-DAG: a"; .error "\
; CHECK-DAG: größe
; CHECK-DAG: two words

; RUN: pleat -filetype=obj newline.ll -o newline.o
; RUN: not pleat newline.ll -o newline.s 2>&1 | FileCheck %s --check-prefix=NEWLINE
; NEWLINE: the name "x\012.error" cannot be written in assembly

;--- odd.ll
target triple = "x86_64-unknown-linux-gnu"
@"a\22; .error \22\5c" = global i32 1
@"größe" = global i32 2, section "# not a comment"
@"$dollar" = internal global i32 3
@"1st" = global i32 4
@"0_0" = private global i32 5
@"private\0aline" = private global i32 6, section "plain"

define i32 @"two words"() {
  %a = load i32, ptr @"$dollar"
  %b = load i32, ptr @"1st"
  %c = load i32, ptr @"0_0"
  %d = load i32, ptr @"private\0aline"
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  ret i32 %sum
}

;--- newline.ll
target triple = "x86_64-unknown-linux-gnu"
@"x\0a.error" = global i32 1
