; Several files may define a common variable. A thread-local one cannot be a common symbol, so it is weak.
; RUN: pleat -mtriple=x86_64-linux-gnu -filetype=obj %s -o - | llvm-readelf -s - | FileCheck %s
; CHECK: TLS WEAK DEFAULT {{[0-9]+}} counter
@counter = common thread_local global i32 0
