// Holds each masked access against a loop over its lanes. The memory lies between two pages that cannot be
// touched, and disabled lanes reach into them.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { TRIALS = 48, PAGE = 1 << 14, MAX_LANES = 64 };
enum Kind { LOAD, STORE, GATHER, SCATTER, EXPAND, COMPRESS };

// It ends with a null function.
extern const struct Case {
  void (*run)(void *base, const void *indices, const void *flags, const uint64_t *bits, void *data);
  unsigned kind, size, lanes, index_size, is_signed, scale, clears;
  uint64_t fixed, enabled;
} cases[];

static unsigned char *memory, expected_memory[PAGE];
static uint64_t state;

static unsigned next(void) { return (state = state * 6364136223846793005u + 1442695040888963407u) >> 32; }

// The indices of enabled lanes lie near this one. Its highest bit tells the two extensions apart.
static int64_t middle_index(const struct Case *c, unsigned trial) {
  const uint64_t top = (uint64_t)1 << (8 * c->index_size - 1);
  return trial % 2 ? 20 : c->index_size == 8 ? -((int64_t)1 << 40) : c->is_signed ? 20 - top : top + 20;
}

static int passes(const struct Case *c, unsigned trial) {
  _Alignas(64) unsigned char indices[8 * MAX_LANES], flags[MAX_LANES], data[8 * MAX_LANES],
      expected[sizeof data];
  uint64_t bits = (uint64_t)next() << 32 | next();
  bits = trial == 0 ? 0 : trial == 1 ? -1 : trial % 3 ? bits : bits >> (64 - 1 - next() % c->lanes);
  bits = (bits & ~c->fixed) | c->enabled;
  for (unsigned index = 0; index < sizeof data; ++index)
    data[index] = expected[index] = next();

  const int is_indexed = c->kind == GATHER || c->kind == SCATTER, is_packed = c->kind >= EXPAND;
  unsigned reach = 0;
  for (unsigned lane = 0; lane < c->lanes; ++lane)
    if (bits >> lane & 1)
      reach = is_packed ? reach + 1 : lane + 1;
  const int64_t middle = is_indexed ? middle_index(c, trial) : 0;
  const int64_t start = is_indexed ? PAGE / 2 - middle * c->scale : PAGE - reach * c->size;
  for (unsigned lane = 0, count = 0; lane < c->lanes; ++lane) {
    const int is_enabled = bits >> lane & 1;
    // Few enough for lanes to collide.
    const int64_t near = middle + next() % 24 - 12;
    const int64_t index = !is_indexed ? (is_packed ? count : lane) : is_enabled ? near : (int64_t)next() << 8;
    memcpy(indices + lane * c->index_size, &index, c->index_size);
    flags[lane] = (next() & 0x7f) | is_enabled << 7;
    count += is_enabled;
    unsigned char *own = expected + lane * c->size;
    if (is_enabled && c->kind % 2)
      memcpy(expected_memory + (start + index * c->scale), own, c->size);
    else if (is_enabled)
      memcpy(own, memory + (start + index * c->scale), c->size);
    else if (c->clears)
      memset(own, 0, c->size);
  }
  c->run((void *)((uintptr_t)memory + start), indices, flags, &bits, data);
  return memcmp(data, expected, sizeof data) == 0 && memcmp(memory, expected_memory, PAGE) == 0;
}

int main(void) {
  memory = (unsigned char *)mmap(NULL, 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + PAGE;
  mprotect(memory, PAGE, PROT_READ | PROT_WRITE);
  for (unsigned index = 0; index < PAGE; ++index)
    memory[index] = expected_memory[index] = next();
  for (const struct Case *c = cases; c->run; ++c)
    for (unsigned trial = 0; trial < TRIALS; ++trial)
      if (!passes(c, trial)) {
        printf("case %d is wrong in trial %u\n", (int)(c - cases), trial);
        memcpy(expected_memory, memory, PAGE);
        break;
      }
}
