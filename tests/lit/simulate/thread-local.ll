; RUN: not pleat-sim -mtriple=mipsisa64r6el-linux-gnuabi64 %s 2>&1 | FileCheck %s
; CHECK: error: the thread-local variable 'own' cannot be simulated

@own = dso_local thread_local global i32 0

define i32 @main() {
  %value = load i32, ptr @own
  ret i32 %value
}
