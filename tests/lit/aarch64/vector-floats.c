// Vectors of every float, short, whole and too long, print what llc's code prints, with and without FP16.
// DEFINE: %{link} = clang --target=aarch64-linux-gnu -static -fuse-ld=lld %t.o -lm -o %t && qemu-aarch64 %t
// DEFINE: %{level} = armv8-a
// DEFINE: %{check} = clang --target=aarch64-linux-gnu -march=%{level} -O1 -fno-math-errno -Xclang -fbfloat16-excess-precision=none \
// DEFINE:     -Xclang -ffloat16-excess-precision=none -emit-llvm -c %s -o %t.bc \
// DEFINE:   && llc -filetype=obj %t.bc -o %t.o && %{link} > %t.expected \
// DEFINE:   && pleat -filetype=obj %t.bc -o %t.o && %{link} | diff %t.expected - \
// DEFINE:   && pleat -O0 --verify-each -filetype=obj %t.bc -o %t.o && %{link} | diff %t.expected -
// RUN: %{check}
// REDEFINE: %{level} = armv8.2-a+fp16
// RUN: %{check}

int printf(const char *, ...);

#define OPAQUE __attribute__((noinline))
#define VECTOR(type, lanes) __typeof__(type __attribute__((ext_vector_type(lanes))))

static unsigned long digest;
OPAQUE static void note(double value) {
  unsigned long bits = 1;
  if (value == value)
    __builtin_memcpy(&bits, &value, sizeof bits);
  digest = (digest ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
}

// Each operation is a function, so that its operands arrive in registers.
#define TEST(name, type, lanes, result, expression)                                                          \
  OPAQUE VECTOR(result, lanes) name##type##lanes(VECTOR(type, lanes) x, VECTOR(type, lanes) y) {             \
    return __builtin_convertvector(expression, VECTOR(result, lanes));                                       \
  }
#define CALL(name, type, lanes, result, expression)                                                          \
  for (int first = 0; first < count; ++first) {                                                              \
    VECTOR(type, lanes) x, y;                                                                                \
    for (int lane = 0; lane < lanes; ++lane)                                                                 \
      x[lane] = numbers[(first + lane) % count], y[lane] = numbers[(first * 3 + lane * 5) % count];          \
    const VECTOR(result, lanes) got = name##type##lanes(x, y);                                               \
    for (int lane = 0; lane < lanes; ++lane)                                                                 \
      note((float)got[lane]), note(sizeof got[0] == 8 ? got[lane] : 0);                                      \
  }                                                                                                          \
  printf(#name " " #type " " #lanes ": %lx\n", digest), digest = 0;

#define SMALL(x) (__builtin_elementwise_abs(x) < 100 ? (x) : 1)
// clang makes invalid IR of a conversion between the two 16-bit formats.
#define NO_HALVES(x, lanes)                                                                                  \
  __builtin_choose_expr(sizeof x[0] == 2, __builtin_convertvector(x, VECTOR(float, lanes)), x)
#define WHOLE(x, type, lanes) __builtin_convertvector(SMALL(x), VECTOR(type, lanes))
#define ALL(EACH, type, lanes)                                                                               \
  EACH(sum, type, lanes, type, x + y)                                                                        \
  EACH(quotient, type, lanes, type, -x / y)                                                                  \
  EACH(distance, type, lanes, type, __builtin_elementwise_abs(x - y))                                        \
  EACH(scaled, type, lanes, type, x *y[0])                                                                   \
  EACH(byLane, type, lanes, type, y[lanes - 1] * x)                                                          \
  EACH(fused, type, lanes, type, __builtin_elementwise_fma(-x, (VECTOR(type, lanes))y[1], y))                \
  EACH(root, type, lanes, type, __builtin_elementwise_sqrt(x))                                               \
  EACH(sign, type, lanes, type, __builtin_elementwise_copysign(x, y))                                        \
  EACH(least, type, lanes, type, __builtin_elementwise_minnum(x, y) + 0.25)                                  \
  EACH(most, type, lanes, type, __builtin_elementwise_maximum(x, y))                                         \
  EACH(across, type, lanes, type, (VECTOR(type, lanes))__builtin_reduce_minimum(x))                          \
  EACH(floor, type, lanes, type, __builtin_elementwise_floor(x))                                             \
  EACH(below, type, lanes, short, x < y)                                                                     \
  EACH(notAbove, type, lanes, int, ~(x > 0))                                                                 \
  EACH(differs, type, lanes, type, x != y ? y : 2)                                                           \
  EACH(toHalf, type, lanes, half, NO_HALVES(x, lanes))                                                       \
  EACH(toBrain, type, lanes, brain, NO_HALVES(x, lanes))                                                     \
  EACH(toFloat, type, lanes, float, x)                                                                       \
  EACH(toDouble, type, lanes, double, x)                                                                     \
  EACH(viaByte, type, lanes, type, WHOLE(x, byte, lanes) + 1)                                                \
  EACH(viaShort, type, lanes, type, WHOLE(__builtin_elementwise_abs(x), word, lanes) * 601)                  \
  EACH(viaInt, type, lanes, type, WHOLE(__builtin_elementwise_ceil(x), int, lanes) * 333)                    \
  EACH(viaLong, type, lanes, type, WHOLE(x, long, lanes) * 77)
// llc 22 rounds eight bfloats wrongly.
#define SHAPES(EACH)                                                                                         \
  ALL(EACH, half, 2)                                                                                         \
  ALL(EACH, half, 4)                                                                                         \
  ALL(EACH, half, 8)                                                                                         \
  ALL(EACH, brain, 4)                                                                                        \
  ALL(EACH, float, 2) ALL(EACH, float, 4) ALL(EACH, float, 8) ALL(EACH, double, 2) ALL(EACH, double, 4)

typedef _Float16 half;
typedef __bf16 brain;
typedef signed char byte;
typedef unsigned short word;
SHAPES(TEST)

static volatile float numbers[] = {0,
                                   -0.0,
                                   1,
                                   -1.5,
                                   2.5,
                                   0.1,
                                   -7.3,
                                   99.5,
                                   3e4,
                                   65520,
                                   0x1p-20,
                                   -1e30,
                                   1e-40,
                                   -63.75,
                                   __builtin_inf(),
                                   __builtin_nan("")};
static volatile int count = sizeof numbers / sizeof numbers[0];

__attribute__((optnone)) int main(void) { SHAPES(CALL) }
