// Objects of no size have addresses of their own, but take no room in a section that the user names.
// RUN: for way in -O0 -O2 "-O2 -fdata-sections" "-O2 -fcommon" "-O2 -fno-integrated-as"; do \
// RUN:   pleat-cc $way %s -o %t && %t || exit 1; \
// RUN: done

typedef struct {
} Key;

Key exportedKey, otherExportedKey;
static Key ownKey, otherOwnKey;
static int noNumbers[0], number;
static const Key fixedKey, otherFixedKey;
static _Thread_local Key threadKey, otherThreadKey;

__attribute__((section("entries"))) Key marker = {};
__attribute__((section("entries"))) char entry = 1;
extern char entriesBegin[] __asm__("__start_entries"), entriesEnd[] __asm__("__stop_entries");

int main(void) {
  const void *volatile places[] = {&exportedKey, &otherExportedKey, &ownKey,   &otherOwnKey,
                                   noNumbers,    &number,           &fixedKey, &otherFixedKey,
                                   &threadKey,   &otherThreadKey};
  for (unsigned left = 0; left < sizeof places / sizeof *places; ++left)
    for (unsigned right = 0; right < left; ++right)
      if (places[left] == places[right])
        return 1;
  return entriesEnd - entriesBegin == 1 ? 0 : 2;
}
