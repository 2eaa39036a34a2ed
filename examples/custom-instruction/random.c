// Plain C, which knows nothing of the new instructions.
int printf(const char *, ...);

int main(int argc, char **argv) {
  unsigned long state = argc;
  for (int round = 0; round < 1000; ++round) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
  }
  printf("%lx\n", state);
  return 0;
}
