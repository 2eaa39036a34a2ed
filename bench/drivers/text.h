// Repeatable input for the drivers, and a digest of their output.
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint32_t nextRandom(uint32_t *state) {
  *state = *state * 1664525 + 1013904223;
  return *state >> 8;
}

/// Words of a made-up language, a few of them far commoner than the rest.
static inline void generateText(unsigned char *text, size_t size) {
  uint32_t state = 1;
  for (size_t at = 0; at < size;) {
    uint32_t word = nextRandom(&state) % (2U << nextRandom(&state) % 14);
    for (uint32_t length = 2 + word % 9; length > 0 && at < size; --length)
      text[at++] = 'a' + nextRandom(&word) % 26;
    if (at < size)
      text[at++] = nextRandom(&state) % 12 == 0 ? '\n' : ' ';
  }
}

static inline uint32_t hashBytes(const void *bytes, size_t size) {
  uint32_t hash = 2166136261;
  for (size_t at = 0; at < size; ++at)
    hash = (hash ^ ((const unsigned char *)bytes)[at]) * 16777619;
  return hash;
}
