// Comparisons of strings that one character decides need no call, and give what the library gives.
// RUN: clang -O2 -Xclang -disable-llvm-passes -emit-llvm -c %s -o %t.bc
// RUN: pleat --optimize --verify-each -relocation-model=pic %t.bc -o %t.s && not grep 'strn\?cmp' %t.s
// RUN: clang %t.s -o %t && %t > %t.out
// RUN: clang -fno-builtin %s -o %t.plain && %t.plain | diff - %t.out
#include <stdio.h>
#include <string.h>

static void show(int order) { putchar(order < 0 ? '<' : order > 0 ? '>' : '='); }
static int compare(const char *left, const char *right, size_t limit) { return strncmp(left, right, limit); }

const char *volatile words[] = {"", "a", "ab", "b", "\xe9"};

int main(void) {
  for (int one = 0; one < 5; ++one) {
    show(strcmp(words[one], ""));
    show(strcmp("", words[one]));
    show(compare(words[one], "", 7));
    show(compare(words[one], "az", 1));
    for (int other = 0; other < 5; ++other) {
      show(compare(words[one], words[other], 0));
      show(compare(words[one], words[other], 1));
    }
  }
  show(compare("abc", "abd", 2));
  show(compare("abc", "abd", 3));
  show(compare("ab\xe9", "abd", 9));
  show(compare("abc", "ab", 9));
  putchar('\n');
}
