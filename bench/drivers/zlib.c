// Compresses and expands generated data at several settings, and prints checksums of the results.
// Usage: zlib KIBIBYTES

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "zlib.h"

enum { kWordCount = 2048, kLongestWord = 11, kSectionSize = 16384, kChunkSize = 32768 };

// Inflating is much the faster direction; repeating it gives it a share of the run time.
enum { kExpansions = 4 };

enum { kZlibWindow = 15, kGzipWindow = 15 + 16, kRawWindow = -15 };

struct Setting {
  const char *name;
  int level;
  int strategy;
  int window;
};

static const struct Setting kSettings[] = {
    {"stored", 0, Z_DEFAULT_STRATEGY, kGzipWindow},  {"level 1", 1, Z_DEFAULT_STRATEGY, kZlibWindow},
    {"level 3", 3, Z_DEFAULT_STRATEGY, kRawWindow},  {"level 6", 6, Z_DEFAULT_STRATEGY, kGzipWindow},
    {"level 9", 9, Z_DEFAULT_STRATEGY, kZlibWindow}, {"fixed", 4, Z_FIXED, kZlibWindow},
    {"huffman", 6, Z_HUFFMAN_ONLY, kGzipWindow},     {"rle", 6, Z_RLE, kZlibWindow},
};

static void require(int condition, const char *what) {
  if (!condition) {
    fprintf(stderr, "zlib driver: %s failed\n", what);
    exit(1);
  }
}

static uint32_t randomBelow(uint32_t limit) {
  static uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(state >> 33) % limit;
}

// Favours small values, as letters and words in prose do.
static uint32_t skewedBelow(uint32_t limit) { return randomBelow(randomBelow(limit) + 1); }

static void fillWithText(unsigned char *out, size_t size) {
  static char words[kWordCount][kLongestWord + 1];
  for (size_t at = 0; at < size;) {
    char *word = words[skewedBelow(skewedBelow(kWordCount) + 1)];
    if (word[0] == 0) {
      for (uint32_t i = 0, length = 1 + randomBelow(kLongestWord); i < length; ++i)
        word[i] = (char)('a' + skewedBelow(26));
    }
    while (*word != 0 && at < size)
      out[at++] = *word++;
    if (at < size)
      out[at++] = randomBelow(12) == 0 ? '\n' : ' ';
  }
}

// A table of 16-byte rows: a counter, a few changing fields, and padding.
static void fillWithRecords(unsigned char *out, size_t size) {
  for (size_t at = 0; at < size; ++at) {
    size_t column = at % 16;
    out[at] = column == 0 ? at / 16 : column < 6 ? skewedBelow(4 << column) : column / 4;
  }
}

static void fillWithNoise(unsigned char *out, size_t size) {
  for (size_t at = 0; at < size; ++at)
    out[at] = randomBelow(256);
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static void generate(unsigned char *out, size_t size) {
  for (size_t at = 0; at < size; at += kSectionSize) {
    size_t section = at / kSectionSize % 8;
    size_t length = smaller(kSectionSize, size - at);
    if (section < 5)
      fillWithText(out + at, length);
    else if (section < 7)
      fillWithRecords(out + at, length);
    else
      fillWithNoise(out + at, length);
  }
}

static size_t pack(const struct Setting *setting, unsigned char *in, size_t size, unsigned char *out,
                   size_t capacity) {
  z_stream stream = {.next_in = in, .avail_in = size, .next_out = out, .avail_out = capacity};
  int status = deflateInit2(&stream, setting->level, Z_DEFLATED, setting->window, 8, setting->strategy);
  require(status == Z_OK, "deflateInit2");
  require(deflate(&stream, Z_FINISH) == Z_STREAM_END, "deflate");
  require(deflateEnd(&stream) == Z_OK, "deflateEnd");
  return stream.total_out;
}

// Works in chunks, so that inflate has to keep its sliding window.
static size_t expand(const struct Setting *setting, unsigned char *in, size_t size, unsigned char *out,
                     size_t capacity) {
  z_stream stream = {.next_in = in, .avail_in = size, .next_out = out};
  int status = inflateInit2(&stream, setting->window);
  while (status == Z_OK) {
    stream.avail_out = smaller(kChunkSize, capacity - stream.total_out);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  require(status == Z_STREAM_END, "inflate");
  require(inflateEnd(&stream) == Z_OK, "inflateEnd");
  return stream.total_out;
}

int main(int argc, char **argv) {
  size_t size = argc == 2 ? strtoul(argv[1], NULL, 10) * 1024 : 0;
  if (size == 0) {
    fprintf(stderr, "usage: %s KIBIBYTES\n", argv[0]);
    return 1;
  }
  size_t capacity = 2 * size;
  unsigned char *original = malloc(size);
  unsigned char *packed = malloc(capacity);
  unsigned char *expanded = malloc(capacity);
  require(original != NULL && packed != NULL && expanded != NULL, "malloc");

  generate(original, size);
  printf("input    %8zu bytes, crc32 %08lx\n", size, crc32_z(0, original, size));
  for (size_t i = 0; i < sizeof kSettings / sizeof *kSettings; ++i) {
    const struct Setting *setting = &kSettings[i];
    size_t packedSize = pack(setting, original, size, packed, capacity);
    for (int round = 0; round < kExpansions; ++round) {
      memset(expanded, 0, size);
      size_t expandedSize = expand(setting, packed, packedSize, expanded, capacity);
      require(expandedSize == size && memcmp(expanded, original, size) == 0, "round trip");
    }
    printf("%-8s %8zu bytes, crc32 %08lx, adler32 %08lx\n", setting->name, packedSize,
           crc32_z(0, packed, packedSize), adler32_z(1, packed, packedSize));
  }
  free(original);
  free(packed);
  free(expanded);
  return 0;
}
