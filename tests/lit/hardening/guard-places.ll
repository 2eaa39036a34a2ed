; Each system keeps the stack protector's guard in its own place, and has its own handler. llc is the oracle.
; DEFINE: %{symbols} = llvm-nm --undefined-only --just-symbol-name - | grep -v _GLOBAL_OFFSET_TABLE_
; RUN: for triple in x86_64-linux-gnu x86_64-linux-musl x86_64-linux-android x86_64-unknown-freebsd x86_64-unknown-netbsd \
; RUN:     x86_64-unknown-openbsd x86_64-unknown-fuchsia x86_64-pc-solaris x86_64-unknown-haiku x86_64-unknown-none-elf \
; RUN:     x86_64-pc-hurd-gnu mipsisa64r6el-linux-gnuabi64; do for model in static pic; do \
; RUN:   llc -mtriple=$triple -relocation-model=$model -filetype=obj %s -o - | %{symbols} > %t.expected && \
; RUN:   pleat -mtriple=$triple -relocation-model=$model -filetype=obj %s -o - | %{symbols} | diff - %t.expected || exit 1; \
; RUN: done; done

; RUN: pleat -mtriple=x86_64-linux-musl %s -o - | FileCheck %s -DOFFSET=40
; RUN: pleat -mtriple=x86_64-unknown-fuchsia %s -o - | FileCheck %s -DOFFSET=16
; CHECK: {{%fs:0, %r.*[[:space:]]+movq |%fs:}}[[OFFSET]]{{[(,]}}

declare void @fill(ptr)

define void @f() sspstrong {
  %buffer = alloca [32 x i8]
  call void @fill(ptr %buffer)
  ret void
}
