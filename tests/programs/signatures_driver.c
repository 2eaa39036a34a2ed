// Makes each call of a table, and prints the indices of those that went wrong.
// Each call is in a process of its own, since a disagreement about the convention may crash it.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

// The callers and callees set this when a value is not the expected one.
int wrong;
// The table ends with a null pointer.
extern void (*const calls[])(void);

int main(void) {
  for (int n = 0, status; calls[n]; ++n) {
    if (fork() == 0) {
      calls[n]();
      _exit(wrong);
    }
    if (wait(&status) < 0 || status != 0)
      printf("%d\n", n);
  }
}
