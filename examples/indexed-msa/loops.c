// Plain loops, in which `pleat --optimize` uses LVI and SVI once they are described.
int printf(const char *, ...);

enum { Count = 103 };

__attribute__((noinline)) void lookUp(int *restrict a, const int *b, const int *index, int count) {
  for (int i = 0; i < count; ++i)
    a[i] = b[index[i]];
}

__attribute__((noinline)) void place(const int *a, int *restrict b, const int *index, int count) {
  for (int i = 0; i < count; ++i)
    b[index[i]] = a[i];
}

int main(void) {
  static int squares[Count], index[Count], found[Count], placed[Count];
  for (int i = 0; i < Count; ++i)
    squares[i] = i * i, index[i] = i * i % Count;
  lookUp(found, squares, index, Count);
  place(squares, placed, index, Count);
  unsigned sum = 0;
  for (int i = 0; i < Count; ++i)
    sum = sum * 31 + found[i] + 7 * placed[i];
  printf("%u\n", sum);
}
