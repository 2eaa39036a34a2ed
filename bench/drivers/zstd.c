// Compresses and expands generated text at several levels. The argument is its size in KiB.
#include "zstd.h"
#include "text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  const size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) * 1024 : 1024;
  const size_t capacity = ZSTD_compressBound(size);
  unsigned char *text = malloc(size), *packed = malloc(capacity), *expanded = malloc(size);
  if (!text || !packed || !expanded)
    return 1;
  generateText(text, size);
  static const int levels[] = {-3, 1, 3, 5, 7, 10, 13, 17};
  for (size_t index = 0; index < sizeof levels / sizeof *levels; ++index) {
    // The strongest levels are slow enough to drown the rest.
    const size_t part = levels[index] > 12 ? size / 8 : size;
    const size_t packedSize = ZSTD_compress(packed, capacity, text, part, levels[index]);
    if (ZSTD_isError(packedSize))
      return 1;
    for (int round = 0; round < 4; ++round)
      if (ZSTD_decompress(expanded, size, packed, packedSize) != part || memcmp(text, expanded, part) != 0)
        return 1;
    printf("level %d: %zu bytes, hash %08x\n", levels[index], packedSize, hashBytes(packed, packedSize));
  }
  return 0;
}
