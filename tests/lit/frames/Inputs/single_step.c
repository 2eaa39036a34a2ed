// Runs `traced` one instruction at a time. After each, the unwinder must find the caller, with the values
// that it had in the preserved registers.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

long traced(long input);
long callTraced(long input);
extern char afterCall[], afterTracing[];

__asm__("callTraced: .cfi_startproc\n"
        "  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
        "  .cfi_adjust_cfa_offset 56\n"
        "  mov $1003, %ebx; mov $1006, %ebp; mov $1012, %r12d; mov $1013, %r13d\n"
        "  mov $1014, %r14d; mov $1015, %r15d\n"
        "  pushf; orl $0x100, (%rsp); popf\n"
        "  call traced\n"
        "afterCall: pushf; andl $~0x100, (%rsp); popf\n"
        "afterTracing: pop %rcx; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n"
        "  .cfi_endproc");

static long steps;

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *isFound) {
  static const int preserved[] = {3, 6, 12, 13, 14, 15};
  const char *address = (const char *)_Unwind_GetIP(frame);
  if (address < afterCall || address > afterTracing)
    return _URC_NO_REASON;
  *(int *)isFound = 1;
  for (int index = 0; index < 6; ++index)
    *(int *)isFound &= _Unwind_GetGR(frame, preserved[index]) == 1000U + preserved[index];
  return _URC_END_OF_STACK;
}

static void onStep(int number) {
  int isFound = 0;
  _Unwind_Backtrace(visit, &isFound);
  if (!isFound)
    _exit(number);
  ++steps;
}

int main(void) {
  signal(SIGTRAP, onStep);
  for (long input = 0; input < 6; ++input)
    printf("%ld\n", callTraced(input));
  return steps < 1000;
}
