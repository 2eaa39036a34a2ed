; RUN: rm -rf %t && split-file %s %t && cd %t
; RUN: not pleat -mtriple=x86_64-linux-gnu -filetype=obj zeros.ll -o out.o 2>&1 | FileCheck %s --check-prefix=ZEROS
; RUN: not pleat -mtriple=x86_64-linux-gnu -filetype=obj distance.ll -o out.o 2>&1 | FileCheck %s --check-prefix=DISTANCE
; RUN: not test -e out.o

;--- zeros.ll
; ZEROS: variable 'one' is not zero, but its section '.bss.mine' holds only zeros
@one = global i32 1, section ".bss.mine"

;--- distance.ll
; DISTANCE: variable 'distance' holds the distance between symbols in other sections
@here = external global i8
@there = external global i8
@distance = global i64 sub (i64 ptrtoint (ptr @there to i64), i64 ptrtoint (ptr @here to i64))
