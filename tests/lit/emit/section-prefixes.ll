; Hot and cold code and data go in the sections that llc chooses, which linkers gather by their prefixes.
; DEFINE: %{places} = llvm-objdump --syms - | awk '$2 == "g" || $2 == "w" { print $NF, $4 }' | sort
; RUN: for options in -O2 "-O2 -function-sections -data-sections"; do \
; RUN:   llc $options -filetype=obj %s -o - | %{places} > %t.expected && \
; RUN:   pleat $options -filetype=obj %s -o - | %{places} | diff - %t.expected && \
; RUN:   pleat $options %s -o - | llvm-mc -triple=x86_64 -filetype=obj | %{places} | diff - %t.expected || exit 1; \
; RUN: done

; RUN: pleat -filetype=obj %s -o - | %{places} | FileCheck %s --match-full-lines
; CHECK:      busy .text.hot.
; CHECK-NEXT: counter .data.hot.
; CHECK-NEXT: grouped .text.unlikely.grouped
; CHECK-NEXT: measured .text.unlikely.
; CHECK-NEXT: placed .text.mine
; CHECK-NEXT: plain .text
; CHECK-NEXT: rare .text.unlikely.
; CHECK-NEXT: table .rodata.unlikely.

target triple = "x86_64-unknown-linux-gnu"

$grouped = comdat any

@counter = global i32 1, !section_prefix !{!"section_prefix", !"hot"}
@table = constant [3 x i32] [i32 1, i32 2, i32 3], !section_prefix !{!"section_prefix", !"unlikely"}

define void @plain() { ret void }
define void @busy() hot { ret void }
define void @rare() cold { ret void }
define void @measured() !section_prefix !{!"section_prefix", !"unlikely"} { ret void }
define linkonce_odr void @grouped() cold comdat { ret void }
define void @placed() cold section ".text.mine" { ret void }
