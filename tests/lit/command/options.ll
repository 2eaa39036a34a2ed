; The output's name and kind default as llc's do.
; RUN: rm -rf %t && mkdir %t && cp %s %t/in.ll && cd %t
; RUN: pleat in.ll && FileCheck %s < in.s
; RUN: pleat -filetype=obj in.ll && llvm-nm in.o | FileCheck %s --check-prefix=OBJECT
; RUN: pleat < in.ll | FileCheck %s
; RUN: llvm-as < in.ll | pleat - -O0 --filetype asm -o=- | FileCheck %s
; RUN: pleat -filetype=null in.ll -o never && test ! -e never
; CHECK: first:
; OBJECT: T first

; Devices, pipes and links are written through, and no temporary file stays.
; RUN: pleat in.ll -o /dev/null
; RUN: pleat in.ll -filetype=obj -o - | cmp - in.o
; RUN: ln -s real.s link.s && pleat in.ll -o link.s && test -L link.s && cmp real.s in.s
; RUN: ls | count 5

; RUN: pleat in.ll -filetype=obj -j3 -o - | cmp - in.o
; RUN: pleat in.ll -function-sections -data-sections=true -o - | FileCheck %s --check-prefix=SECTIONS
; RUN: pleat in.ll -function-sections=0 -o - | cmp - in.s
; SECTIONS-DAG: .text.first
; SECTIONS-DAG: .data.counter

; RUN: pleat in.ll -mattr=+nonsense -o /dev/null 2>&1 | FileCheck %s --check-prefix=FEATURE
; FEATURE: warning: ignoring the unknown feature '+nonsense'

; RUN: pleat in.ll -march=x86-64 -code-model=small -thread-model posix -addrsig -asm-verbose=0 -o - | cmp - in.s
; RUN: pleat in.ll -relocation-model=dynamic-no-pic -verify-machineinstrs -o - | cmp - in.s
; RUN: pleat in.ll -march=mips64el -mcpu=mips64r6 -o - | grep -q jic
; RUN: not pleat in.ll -code-model=large 2>&1 | grep -q 'unsupported: -code-model other than small or medium'
; RUN: not pleat in.ll -code-model=medium 2>&1 | grep -q 'unsupported: the medium code model'
; RUN: not pleat in.ll -emulated-tls 2>&1 | grep -q "option '-emulated-tls'"
; RUN: pleat in.ll -frame-pointer=all -disable-tail-calls -trap-unreachable -o - | FileCheck %s --check-prefix=CAREFUL
; CAREFUL-LABEL: third:
; CAREFUL: movq %rsp, %rbp
; CAREFUL: callq second
; CAREFUL-LABEL: fourth:
; CAREFUL: ud2

; A byte order mark and carriage returns change nothing.
; RUN: (printf '\357\273\277'; sed 's/$/\r/' in.ll) | pleat | cmp - in.s

; RUN: pleat --help | FileCheck %s --check-prefix=HELP
; HELP: Usage: pleat
; HELP: -relocation-model=static|pic
; RUN: pleat --version | FileCheck %s --check-prefix=VERSION
; VERSION: Targets: {{.*}}x86-64

source_filename = "in.c"
target triple = "x86_64-unknown-linux-gnu"

@counter = global i32 1

define i32 @first(i32 %x) {
  ret i32 %x
}

define ptr @second() {
  ret ptr @counter
}

define ptr @third() {
  %address = tail call ptr @second()
  ret ptr %address
}

define void @fourth() {
  unreachable
}
