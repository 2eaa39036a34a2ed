// llvm.memcpy.inline and llvm.memset.inline move just their bytes, and never call the library.
// RUN: clang -O1 -fno-builtin -c -emit-llvm -DTRANSFERS %s -o %t.bc
// RUN: clang -c %s -o %t.main.o
// RUN: for level in 0 2; do \
// RUN:   pleat -O$level --verify-each -relocation-model=pic -filetype=obj %t.bc -o %t.o && \
// RUN:   llvm-nm -u %t.o | count 0 && clang %t.main.o %t.o -o %t && %t || exit 1; \
// RUN: done

#define SIZES(each) each(0) each(1) each(7) each(16) each(31) each(256) each(257) each(4111)

#ifdef TRANSFERS

#define DEFINE(size)                                                                                         \
  void copy##size(char *to, const char *from) { __builtin_memcpy_inline(to, from, size); }                   \
  void fill##size(char *to, char byte) { __builtin_memset_inline(to, byte, size); }
SIZES(DEFINE)

// C cannot give these a size that varies.
void copyInline(char *, const char *, unsigned long, _Bool) __asm__("llvm.memcpy.inline.p0.p0.i64");
void fillInline(char *, char, unsigned long, _Bool) __asm__("llvm.memset.inline.p0.i64");
void copyAny(char *to, const char *from, unsigned long size) { copyInline(to, from, size, 1); }
void fillAny(char *to, char byte, unsigned long size) { fillInline(to, byte, size, 0); }

#else

#include <stdlib.h>

enum { Room = 4200, Filler = -93 };
static char to[Room], from[Room];

static void expect(int size, int isCopy) {
  for (int index = 0; index < Room; ++index) {
    if (to[index] != (index < 1 || index > size ? 0 : isCopy ? from[index + 2] : Filler))
      abort();
    to[index] = 0;
  }
}

#define DECLARE(size) void copy##size(char *, const char *), fill##size(char *, char);
SIZES(DECLARE)
void copyAny(char *, const char *, unsigned long), fillAny(char *, char, unsigned long);

int main(void) {
  for (int index = 0; index < Room; ++index)
    from[index] = 1 + index % 101;
#define CHECK(size)                                                                                          \
  copy##size(to + 1, from + 3), expect(size, 1);                                                             \
  fill##size(to + 1, Filler), expect(size, 0);                                                               \
  copyAny(to + 1, from + 3, size), expect(size, 1);                                                          \
  fillAny(to + 1, Filler, size), expect(size, 0);
  SIZES(CHECK)
}

#endif
