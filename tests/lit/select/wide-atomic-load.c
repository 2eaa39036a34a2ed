// With AVX a 16-byte atomic load writes nothing, so it works on a constant.
// RUN: for way in -O0 -O2 "-O2 -fno-integrated-as"; do \
// RUN:   pleat-cc $way -march=sandybridge %s -o %t && qemu-x86_64 -cpu max %t || exit 1; \
// RUN: done

typedef struct {
  _Alignas(16) const char *name;
  long version;
} Tagged;

static const unsigned __int128 number = (unsigned __int128)0x1122334455667788 << 64 | 99;
static const Tagged tagged = {0, 5};
static const unsigned __int128 *volatile numberPlace = &number;
static const Tagged *volatile taggedPlace = &tagged;

int main(void) {
  Tagged seen;
  __atomic_load(taggedPlace, &seen, __ATOMIC_ACQUIRE);
  return seen.name || seen.version != 5 || __atomic_load_n(numberPlace, __ATOMIC_RELAXED) != number ||
         __atomic_load_n(numberPlace, __ATOMIC_SEQ_CST) != number;
}
