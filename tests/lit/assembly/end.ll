; The directive .end ends the text, as in llc.
; RUN: pleat -filetype=obj %s -o %t.o && llvm-nm %t.o > %t.symbols
; RUN: llc -filetype=obj %s -o %t.llc.o && llvm-nm %t.llc.o | diff - %t.symbols && grep -q before %t.symbols
target triple = "x86_64-pc-linux-gnu"
module asm ".globl before, after"
module asm "before: ret"
module asm ".end"
module asm "after: ret"
