// What descriptions.py compiles for a machine with no operating system: loads of each width, wide arithmetic
// and a switch.
int printf(const char *, ...);

static short samples[64];
static signed char steps[64];

__attribute__((noinline)) static long long mix(long long sum, const short *sample, int step) {
  switch (step & 7) {
  case 0: return sum + *sample;
  case 1: return sum * 100003 - *sample / 7;
  case 2: return sum ^ (long long)*sample << 29;
  case 3: return sum < *sample ? -sum : sum >> 3;
  case 4: return sum + (unsigned short)*sample % (step | 1);
  default: return sum - step;
  }
}

int main(void) {
  unsigned state = 1;
  for (int index = 0; index < 64; ++index) {
    state = state * 1664525 + 1013904223;
    samples[index] = (short)(state >> 16);
    steps[index] = (signed char)(state >> 8);
  }
  long long sum = 0;
  for (int index = 0; index < 64; ++index) {
    sum = mix(sum, &samples[index], steps[index]) % 0x10000000000;
    printf("%x %x\n", (unsigned)(sum >> 32), (unsigned)sum);
  }
  return 0;
}
