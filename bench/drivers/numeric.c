// Scalar numeric kernels. The first argument names one, and the second says how often to run it.
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { length = 1024, side = 32, bodies = 8, degree = 8 };
static double xs[length], ys[length];

static double dot(void) {
  double sum = 0;
  for (int i = 0; i < length; ++i)
    sum += xs[i] * ys[i];
  return sum;
}

static double nbody(void) {
  const double step = 1e-3;
  double *position = xs, *velocity = ys;
  for (int i = 0; i < 3 * bodies; i += 3)
    for (int j = i + 3; j < 3 * bodies; j += 3) {
      double apart[3], square = step;
      for (int axis = 0; axis < 3; ++axis) {
        apart[axis] = position[i + axis] - position[j + axis];
        square += apart[axis] * apart[axis];
      }
      const double pull = step / (square * __builtin_sqrt(square));
      for (int axis = 0; axis < 3; ++axis) {
        velocity[i + axis] -= apart[axis] * pull;
        velocity[j + axis] += apart[axis] * pull;
      }
    }
  for (int i = 0; i < 3 * bodies; ++i)
    position[i] += step * velocity[i];
  return position[0];
}

static double polynomial(void) {
  double sum = 0;
  for (int i = 0; i < length; ++i) {
    double value = ys[degree];
    for (int power = degree; power-- > 0;)
      value = value * xs[i] + ys[power];
    sum += value;
  }
  return sum;
}

static void relax(double *restrict to, const double *restrict from) {
  for (int i = side; i < length - side; ++i)
    to[i] = 0.2 * (from[i] + from[i - 1] + from[i + 1] + from[i - side] + from[i + side]);
}

static double stencil(void) {
  relax(xs, ys);
  relax(ys, xs);
  return xs[length / 2];
}

static double larger(double a, double b) { return a > b ? a : b; }

/// Bounds a sum of products. The lower bound is kept negated, so that both round upward.
static double interval(void) {
  double low = 0, high = 0;
  fesetround(FE_UPWARD);
  for (int i = 0; i < length; i += 2) {
    const double a = xs[i], b = xs[i + 1], c = ys[i], d = ys[i + 1];
    high += larger(larger(a * c, a * d), larger(b * c, b * d));
    low += larger(larger(-a * c, -a * d), larger(-b * c, -b * d));
  }
  fesetround(FE_TONEAREST);
  return high + low;
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    double (*run)(void);
  } kernels[] = {{"dot", dot},
                 {"n-body", nbody},
                 {"polynomial", polynomial},
                 {"stencil", stencil},
                 {"interval", interval}};
  for (int i = 0; i < length; ++i) {
    xs[i] = (i * 7919 % 1009 + 1) / 1024.0;
    ys[i] = (i * 104729 % 997 + 1) / 1024.0;
  }
  for (size_t index = 0; count == 3 && index < sizeof kernels / sizeof *kernels; ++index)
    if (strcmp(arguments[1], kernels[index].name) == 0) {
      double (*volatile run)(void) = kernels[index].run;
      double total = 0;
      for (int round = atoi(arguments[2]); round > 0; --round)
        total += run();
      printf("%a, flags %#x\n", total, fetestexcept(FE_ALL_EXCEPT));
      return 0;
    }
  return 1;
}
