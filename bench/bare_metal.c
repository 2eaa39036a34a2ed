// What a program that is linked with picolibc needs to run under qemu's user mode: an entry point,
// thread-local storage, a heap and a few of Linux's system calls, for RISC-V of either width.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WRITE = 64, EXIT = 94, WAIT = 95, CLONE = 220 };

static long call_linux(long number, long first, long second, long third, long fourth) {
  register long a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third;
  register long a3 __asm__("a3") = fourth, a4 __asm__("a4") = 0, a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a7) : "memory");
  return a0;
}

void _exit(int status) {
  for (;;)
    call_linux(EXIT, status, 0, 0, 0);
}

// abort uses these two.
int getpid(void) { return 1; }
int kill(int process, int signal) { _exit(128 + signal); }

int fork(void) {
  enum { SIGNAL_AT_END = 17 };
  return call_linux(CLONE, SIGNAL_AT_END, 0, 0, 0);
}

// The status is the child's exit status, or the signal that ended it.
int wait(int *status) {
  enum { ANY_CHILD = 0, HAS_EXITED = 4 };
  struct {
    int signal, error, code;
    _Alignas(long) int process;
    int user, status, rest[32];
  } report;
  if (call_linux(WAIT, ANY_CHILD, 0, (long)&report, HAS_EXITED) < 0)
    return -1;
  *status = report.status;
  return report.process;
}

void *sbrk(intptr_t bytes) {
  static _Alignas(16) char heap[64 << 20];
  static size_t used;
  if (used + bytes > sizeof heap)
    return (void *)-1;
  used += bytes;
  return heap + used - bytes;
}

static int put(char character, FILE *stream) {
  return call_linux(WRITE, stream == stderr ? 2 : 1, (long)&character, 1, 0) == 1 ? (unsigned char)character
                                                                                  : EOF;
}

static FILE output = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
static FILE errors = FDEV_SETUP_STREAM(put, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdout = &output, *const stderr = &errors;

// The library keeps errno and the seed of rand in thread-local variables.
static void start_thread_local_storage(void) {
  enum { THREAD_SEGMENT = 7 };
  extern const struct {
    unsigned char identity[24];
    uintptr_t entry, segments, sections;
    uint32_t flags;
    uint16_t size, segment_size, segment_count;
  } __ehdr_start;
  static _Alignas(64) char block[4096];
  for (unsigned index = 0; index < __ehdr_start.segment_count; ++index) {
    // The type, which in a 64-bit file shares its word with the flags; the offset, two addresses and two
    // sizes.
    const uintptr_t *segment = (const uintptr_t *)((const char *)&__ehdr_start + __ehdr_start.segments +
                                                   index * __ehdr_start.segment_size);
    if ((uint32_t)segment[0] != THREAD_SEGMENT)
      continue;
    if (segment[5] > sizeof block)
      _exit(EXIT_FAILURE);
    memcpy(block, (const void *)segment[2], segment[4]);
  }
  __asm__ volatile("mv tp, %0" : : "r"(block) : "memory");
}

int main(int count, char **arguments);
void __libc_init_array(void);

__attribute__((used)) static void run_program(long *stack) {
  start_thread_local_storage();
  __libc_init_array();
  exit(main(stack[0], (char **)(stack + 1)));
}

__asm__(".text\n.globl _start\n_start:\n"
        ".option push\n.option norelax\nlla gp, __global_pointer$\n.option pop\n"
        "mv a0, sp\ntail run_program");
