// An overrun buffer is caught, a large frame cannot step over a guard page, and branch targets are marked.
// RUN: clang -O2 -fstack-protector-strong -fstack-clash-protection -fcf-protection -c -emit-llvm %s -o %t.bc
// RUN: pleat -relocation-model=pic -filetype=obj --verify-each %t.bc -o %t.o && clang %t.o -o %t
// RUN: %t fill 16
// RUN: not --crash %t fill 40 2>&1 | FileCheck %s --check-prefix=SMASHED
// SMASHED: stack smashing detected
// RUN: %t guard 0 && %t guard 1 && %t guard 2
// RUN: llvm-readelf --notes %t.o | FileCheck %s --check-prefix=NOTE
// NOTE: x86 feature: IBT, SHSTK
// RUN: llvm-objdump -d %t.o | FileCheck %s --check-prefix=MARK
// MARK: <main>:
// MARK-NEXT: endbr64
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { Page = 4096, StackBytes = 4 * Page, BelowBytes = 64 * Page };

static void *volatile escaped;
static volatile long variableBytes = 32 * Page;

__attribute__((noinline)) static void fill(size_t count) {
  char buffer[16];
  escaped = buffer;
  memset(escaped, 1, count);
}

static void medium(void) {
  char buffer[7 * Page];
  escaped = buffer;
}

static void large(void) {
  char buffer[32 * Page];
  escaped = buffer;
}

static void variable(void) { escaped = __builtin_alloca(variableBytes); }

static void succeed(int number) { _exit(number != SIGSEGV); }

/// Runs the function on a small stack, with a guard page and more memory below it. It must hit that page.
static void runNearGuard(void (*function)(void)) {
  static char handlerStack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = handlerStack, .ss_size = sizeof handlerStack}, NULL);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = succeed, .sa_flags = SA_ONSTACK}, NULL);
  char *memory =
      mmap(NULL, BelowBytes + Page + StackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + BelowBytes, Page, PROT_NONE);
  ucontext_t context, back;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = memory + BelowBytes + Page, .ss_size = StackBytes};
  context.uc_link = &back;
  makecontext(&context, function, 0);
  swapcontext(&back, &context);
}

int main(int count, char **arguments) {
  void (*const functions[])(void) = {medium, large, variable};
  const int number = atoi(arguments[count - 1]);
  if (strcmp(arguments[1], "fill") == 0) {
    fill(number);
    return 0;
  }
  runNearGuard(functions[number]);
  return 1;
}
