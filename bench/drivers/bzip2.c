// Compresses and expands generated text with small and large blocks. The argument is its size in KiB.
#include "bzlib.h"
#include "text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  const unsigned size = argc > 1 ? strtoul(argv[1], NULL, 10) * 1024 : 1024, capacity = 2 * size;
  char *text = malloc(size), *packed = malloc(capacity), *expanded = malloc(size);
  if (!text || !packed || !expanded)
    return 1;
  generateText((unsigned char *)text, size);
  for (int level = 1; level <= 9; level += 8) {
    unsigned packedSize = capacity, expandedSize = size;
    if (BZ2_bzBuffToBuffCompress(packed, &packedSize, text, size, level, 0, 0) != BZ_OK ||
        BZ2_bzBuffToBuffDecompress(expanded, &expandedSize, packed, packedSize, 0, 0) != BZ_OK ||
        memcmp(text, expanded, size) != 0)
      return 1;
    printf("level %d: %u bytes, hash %08x\n", level, packedSize, hashBytes(packed, packedSize));
  }
  return 0;
}
