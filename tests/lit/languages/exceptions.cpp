// Exceptions cross between llc's code and Pleat's, in objects and in assembly, and run every destructor.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: clang++ -std=c++14 -w -O2 -DTHROWER -c -emit-llvm %s -o thrower.bc
// RUN: clang++ -std=c++14 -w -O2 -c -emit-llvm %s -o catcher.bc
// RUN: clang++ -std=c++14 -w -O0 -fno-pic -c -emit-llvm %s -o catcher0.bc
// RUN: for part in thrower catcher; do \
// RUN:   llc -relocation-model=pic -filetype=obj $part.bc -o $part.llc.o && \
// RUN:   pleat -relocation-model=pic -filetype=obj --verify-each $part.bc -o $part.direct.o && \
// RUN:   pleat -relocation-model=pic -filetype=obj --verify-each --stress-allocator -function-sections \
// RUN:     $part.bc -o $part.stressed.o && \
// RUN:   pleat -relocation-model=pic $part.bc -o $part.s && as $part.s -o $part.text.o || exit 1; done
// RUN: for ours in direct stressed text; do for pair in "$ours llc" "llc $ours"; do set -- $pair; \
// RUN:   clang++ thrower.$1.o catcher.$2.o -o program && ./program | FileCheck %s || exit 1; done; done
// RUN: pleat -O0 -filetype=obj --verify-each catcher0.bc -o catcher0.o
// RUN: clang++ -no-pie -fuse-ld=lld -Wl,--gc-sections catcher0.o thrower.stressed.o -o program
// RUN: ./program | FileCheck %s

// The text form keeps the landing pads and their tables.
// RUN: pleat --run-pass=import catcher.bc -o imported.pir && pleat --run-pass=import imported.pir | diff - imported.pir
// RUN: pleat --run-pass=lower imported.pir -o catcher.pir && grep -q 'lands b.* action' catcher.pir
// RUN: pleat --run-pass=import catcher.pir | diff - catcher.pir

// CHECK: 0: ~inner ~outer returned 7 | kept 28
// CHECK-NEXT: 1: ~inner ~outer int 42 | kept 35
// CHECK-NEXT: 2: ~inner ~outer error range | kept 42
// CHECK-NEXT: 3: ~inner seen ~outer base 9 | kept 49
// CHECK-NEXT: 4: ~inner ~outer other | kept 56
// CHECK-NEXT: ~inner ~outer unexpected
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

struct Base {
  virtual ~Base() = default;
  int code = 9;
};
struct Derived : Base {};

struct Noisy {
  const char *name;
  ~Noisy() { std::printf(" ~%s", name); }
};

int relay(int kind);

#ifdef THROWER
[[gnu::noinline]] static int raise(int kind) {
  const Noisy inner{"inner"};
  switch (kind) {
  case 1: throw 42;
  case 2: throw std::out_of_range("range");
  case 3: throw Derived();
  case 4: throw 1.5;
  default: return 7;
  }
}

int relay(int kind) {
  const Noisy outer{"outer"};
  try {
    return raise(kind);
  } catch (const Derived &) {
    std::printf(" seen");
    throw;
  }
}
#else
static volatile int one = 1;

[[gnu::noinline]] static void attempt(int kind) {
  const int a = one + kind, b = one * 2 + kind, c = one * 3 + kind, d = one * 4 + kind, e = one * 5 + kind;
  const double f = one * 6 + kind, g = one * 7 + kind;
  std::printf("%d:", kind);
  try {
    std::printf(" returned %d", relay(kind));
  } catch (int number) {
    std::printf(" int %d", number);
  } catch (const std::exception &error) {
    std::printf(" error %s", error.what());
  } catch (const Base &base) {
    std::printf(" base %d", base.code);
  } catch (...) {
    std::printf(" other");
  }
  std::printf(" | kept %g\n", a * one + b * one + c * one + d * one + e * one + f * one + g * one);
}

[[gnu::noinline]] static void promisesOnlyInt() throw(int) { relay(4); }

int main() {
  for (int kind = 0; kind < 5; ++kind)
    attempt(kind);
  std::set_unexpected([] {
    std::puts(" unexpected");
    std::exit(0);
  });
  promisesOnlyInt();
  return 1;
}
#endif
