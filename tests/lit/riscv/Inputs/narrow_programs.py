"""Prints a seeded C program that is full of constants, masks and narrow variables, and prints what it computes."""

import random
import sys

TYPES = ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
         "long long", "unsigned long long"]
VARIABLES = 6


def constant(rng):
    """Runs of ones, sparse bits and the edges of the immediates: what the search and the guarded rules tell apart."""
    run = (1 << rng.randint(1, 64)) - 1 << rng.choice([0, rng.randrange(64)])
    edge = (1 << rng.choice([11, 12, 15, 16, 31, 32, 43, 44, 63])) + rng.randint(-2, 2)
    sparse = rng.getrandbits(12) << rng.randrange(64) | rng.getrandbits(rng.choice([0, 12, 20]))
    number = rng.choice([run, run, edge, sparse, rng.getrandbits(rng.choice([8, 13, 32, 40, 64]))])
    return f"{rng.choice([number, number, -number]) % 2**64:#x}ull"


def expression(rng, depth):
    if depth == 0:
        return rng.choice([f"v{rng.randrange(VARIABLES)}", f"cells.m{rng.randrange(len(TYPES))}[i & 3]"])
    a, b = (f"({rng.choice(TYPES)}){expression(rng, depth - 1)}" for _ in range(2))
    word = rng.choice(["unsigned", "unsigned long long"])
    count = rng.randrange(32 if word == "unsigned" else 64)
    return "(" + rng.choice([
        f"({word}){a} {rng.choice('+-*&|^')} ({word}){b}",
        f"({word}){a} {rng.choice('+*&&|^')} ({word}){constant(rng)}",
        f"({word}){a} {rng.choice(['<<', '>>'])} {count} & ({word}){constant(rng)}",
        f"{a} >> {rng.randrange(32)}",
        f"{a} {rng.choice(['<', '==', '>='])} {rng.choice([b, constant(rng)])} ? {b} : {rng.choice([a, '0'])}",
        f"({word}){a} & ({word})1 << {count} ? next({b}) : {a}",
    ]) + ")"


def function(rng, number):
    types = [rng.choice(TYPES) for _ in range(VARIABLES)]
    steps = [f"if (i & {rng.randint(1, 7)}) v{rng.randrange(VARIABLES)} = {expression(rng, rng.randint(0, 2))}; "
             f"cells.m{rng.randrange(len(TYPES))}[i >> 1 & 3] = {expression(rng, 1)};" for _ in range(4)]
    parameters = ", ".join(f"{type} v{index}" for index, type in enumerate(types))
    mixed = " ".join(f"sum = sum * 31 + v{index};" for index in range(VARIABLES))
    return (f"__attribute__((noinline)) {rng.choice(TYPES)} f{number}({parameters}) {{\n"
            f"  int i = 0;\n  for (; i < rounds; ++i) {{ {' '.join(steps)} {mixed} }}\n"
            f"  sum ^= {constant(rng)};\n  return {expression(rng, 1)};\n}}")


def main():
    rng, count = random.Random(int(sys.argv[1])), int(sys.argv[2])
    members = " ".join(f"{type} m{index}[4];" for index, type in enumerate(TYPES))
    print("int printf(const char *, ...);\nvolatile int rounds = 9;\nunsigned long long sum;")
    print(f"struct __attribute__((packed)) {{ char far[{rng.choice([1, 8])}]; {members} }} cells;")
    print("__attribute__((noinline)) signed char next(unsigned char x) { sum += x; return x * 37 + 11; }")
    for number in range(count):
        print(function(rng, number))
    print("int main(void) {")
    for number in range(count):
        arguments = ", ".join(f"sum ^ {constant(rng)}" for _ in range(VARIABLES))
        print(f'  {{ long long r = f{number}({arguments}); printf("{number} %llx %llx\\n", r, sum); }}')
    print("}")


main()
