#!/usr/bin/env -S python3 -m bench.run
"""Checks Pleat's optimizer on random nests of loops in C, against clang's builds of them at -O0.

Each seed gives one function. For an even seed its counters have any width, sign, direction and step, some of them wrap,
and its pointers may overlap. For an odd one its loops and jumps turn on a few small numbers, so that one test often
decides another. A batch that fails is halved until the seeds at fault are alone.
"""

import random
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import Machine, add_target_option
from tests.programs import harness
from tests.programs.harness import Steps

OUTPUT = harness.OUTPUT / "loop-nests"
BATCH = 50
COUNTERS = ["int", "int", "unsigned", "long", "unsigned long", "short", "unsigned char", "signed char"]
# Every index stays within 64 elements of a pointer, which is in the middle of its array.
PRELUDE = """
int printf(const char *, ...);
typedef unsigned long long Word;
static unsigned words[512];
static unsigned char bytes[512];
static struct { unsigned short low; Word high; } pairs[512];
static unsigned total;
Word digest;
__attribute__((noinline)) static void note(Word value) { digest = digest * 31 + value + total; }
__attribute__((noinline)) static int roll(void) { return note(1), digest * 0x9e3779b97f4a7c15 >> 62; }
static unsigned mix(unsigned a, unsigned b) { return a < b ? a * 3 + b : a - (b >> 1); }
static void bump(unsigned *place, unsigned by) { *place += by; }
static void show(int seed, Word (*function)(unsigned *, unsigned *, unsigned char *, int)) {
  for (int at = 0; at < 512; ++at)
    words[at] = at * 2654435761u >> at % 29, bytes[at] = at * 37, pairs[at].low = at, pairs[at].high = -at;
  digest = total = 0;
  for (int n = -1; n < 12; n += 1 + n / 3)
    for (int shift = -1; shift < 3; ++shift)
      note(function(words + 256, words + (shift == 2 ? 100 : 256 + shift),
                    shift == 1 ? (unsigned char *)(words + 257) : bytes + 256, n));
  for (int at = 0; at < 512; ++at)
    note(words[at] + bytes[at] * 7 + pairs[at].low * 11 + pairs[at].high);
  printf("seed %d: %llx\\n", seed, digest);
}
"""


class Generator:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.counters = []

    def pick(self, *choices):
        return self.chance.choice(choices)

    def index(self):
        a, b = self.pick(*self.counters[-2:] or ["n"]), self.pick("n", *self.counters)
        return self.pick(a, a, a, f"(int){a} + 1", f"(int){a} - 2", f"2 * {a}", f"(int){a} + (int){b}",
                         f"20 - (int){a}", "3", "n", "x & 15")

    def place(self):
        at = self.index()
        return self.pick(f"p[{at}]", f"p[{at}]", f"q[{at}]", f"c[{at}]",
                         f"pairs[256 + {at}].{self.pick('low', 'high')}",
                         f"own[({at}) & 3]", "own[1]", "total", "*q", "x", "y")

    def value(self, depth=2):
        if depth == 0 or self.chance.random() < 0.4:
            return self.pick(self.place(), self.place(), self.pick("n", *self.counters),
                             self.pick("0", "1", "7", "255"))
        a, b = f"(unsigned){self.value(depth - 1)}", f"(unsigned){self.value(depth - 1)}"
        return self.pick(f"({a} {self.pick(*'+-*^&|')} {b})", f"({a} + {b})", f"mix({a}, {b})", f"({a} >> 3)",
                         f"({a} / ({b} | 1))", f"(n ? {a} % n : 0)", f"({self.test()} ? {a} : {b})")

    def test(self):
        counter = self.pick("n", *self.counters)
        return self.pick(f"{self.place()} & 2",
                         f"{counter} {self.pick('<', '==', '>=', '!=')} {self.pick(0, 1, 4, 'n')}",
                         f"{self.place()} % 5 == 0", "n > 3")

    def loop(self, depth):
        kind, name = self.pick(*COUNTERS), f"i{len(self.counters)}"
        limit = self.pick("(n < 0 ? 0 : n)", "(n & 7)", self.pick(0, 1, 2, 3, 4, 8, 13),
                          *(f"({outer} & 7)" for outer in self.counters))
        signed_limit = "n" if "unsigned" not in kind else limit
        self.counters.append(name)
        body = self.pick(self.block(depth - 1), self.block(depth - 1), f"p[{name}] = 0;", f"c[{name}] = x;",
                         f"p[{name}] = q[{name}];", f"y += {name};", f"c[{name}] = c[{name} + 1];")
        self.counters.pop()
        start, step = self.pick(0, 0, 1, 2), self.pick(1, 1, 1, 2, 3)
        wrapping = self.pick("unsigned char", "unsigned short", "unsigned")
        head = self.pick(f"for ({name} = {start}; {name} {self.pick('<', '<=')} {signed_limit}; {name} += {step})",
                         f"for ({name} = 0; {name} < {limit}; ++{name})",
                         f"for ({name} = 0; {name} != {limit}; ++{name})",
                         f"for ({name} = {limit}; {name} > 0; --{name})",
                         f"for ({name} = {limit}; {name} >= {step}; {name} -= {step})",
                         f"for ({wrapping} w = -3; {name} = ({wrapping})(w + 3), w != 2; ++w)",
                         f"for (unsigned *at = p, *end = p + {limit}; {name} = at - p, at != end; y += *at++)", None)
        loop = f"{head} {body}" if head else f"do {body} while (++{name} < {signed_limit});"
        return f"{{ {kind} {name} = 0; {loop} {self.pick('', f'y += {name};')} }}"

    def block(self, depth):
        return "{ " + " ".join(self.statement(depth) for _ in range(self.chance.randint(1, 3))) + " }"

    def statement(self, depth):
        if depth > 0 and self.chance.random() < 0.55:
            if self.chance.random() < 0.75:
                return self.loop(depth)
            return f"if ({self.test()}) {self.block(depth - 1)} else {self.block(depth - 1)}"
        assignment = f"{self.place()} {self.pick('=', '=', '^=', '+=')} (unsigned){self.value()};"
        leave = self.pick("break", "continue", "break", "return y") if self.counters else "x++"
        return self.pick(*[assignment] * 5, f"if ({self.test()}) {assignment}", f"if ({self.test()}) {leave};",
                         f"bump({self.pick('q', '&total', '&x', 'own + 2')}, {self.value(1)});",
                         f"note({self.value(1)});")

    def body(self):
        return (f"{{ unsigned x = *p, own[4] = {{1, n}}; Word y = 5; {self.loop(3)} {self.statement(2)} "
                "return x + y + own[0] + own[1] * 3 + own[2] * 5 + own[3] * 7; }")


class Decisions:
    """Every loop goes on only by chance, or tests a roll, so each one ends."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.names = self.chance.sample(["a", "b", "d", "*(int *)q", "own[1]", "own[n & 1]", "e", "a"], 3)

    def pick(self, *choices):
        return self.chance.choice(choices)

    def name(self):
        return self.pick(*self.names)

    def test(self, depth=1):
        if depth and self.chance.random() < 0.25:
            return f"({self.test(0)} {self.pick('&&', '||', '&', '|')} {self.test(depth - 1)})"
        other = self.pick(0, 0, 1, 2, 3, self.name())
        return f"({self.name()} {self.pick('==', '==', '!=', '!=', '<', '>', '<=')} {other})"

    def value(self):
        return self.pick("roll()", "roll()", self.name(), self.name(), self.name(), 0, 1, 2, self.test(),
                         f"{self.name()} + 1", f"{self.name()} - 1", f"{self.name()} & 1",
                         f"{self.test()} ? {self.name()} : {self.pick(0, 1, self.name())}")

    def block(self, depth, in_loop):
        return " ".join(self.statement(depth, in_loop) for _ in range(self.chance.randint(1, 3)))

    def statement(self, depth, in_loop):
        if depth == 0 or self.chance.random() < 0.45:
            leave = self.pick("goto end", *["break"] * 3 * in_loop)
            return self.pick(*[f"{self.name()} = (int)({self.value()});"] * 4, f"if {self.test()} {leave};",
                             f"if {self.test()} note({self.chance.randrange(99)});")
        name, inner = self.pick("a", "b", "e"), partial(self.block, depth - 1)
        match self.chance.randrange(6):
            case 0:
                kept, guard = self.name(), self.pick("", f"if {self.test(0)}")
                step = self.pick(inner(True), f"{kept} = (int){name};", f"{kept} ^= {name};")
                return (f"{guard} do {{ {step} {name} = roll(); }} while ({name} {self.pick('!= 0', '== 1', '> 1')}); "
                        f"if ({kept} {self.pick('==', '<', '>')} {self.pick(0, 1, 2)}) note(3);")
            case 1:
                return f"while ({self.test()} && roll()) {{ {inner(True)} }}"
            case 2:
                return (f"switch ({self.name()}) {{ case 0: {inner(True)} {self.pick('', 'break;')} "
                        f"case 2: {inner(True)} break; default: {inner(True)} }}")
        return f"if {self.test()} {{ {inner(in_loop)} }} {self.pick('', f'else {{ {inner(in_loop)} }}')}"

    def body(self):
        starts = (self.pick(0, 1, "n & 3", "roll()") for _ in range(4))
        return ("{{ int a = {}, b = {}; unsigned char d = {}; long e = {}, own[2] = {{0, 1}}; ".format(*starts) +
                f"*q &= 3; {self.block(3, False)} {self.block(2, False)} end: if {self.test()} note(7); "
                f"return {self.pick(0, self.name(), ' * 5UL + '.join(self.names))}; }}")


def compare(pleat, machine, seeds, folder, steps: Steps):
    source, module = folder / "program.c", folder / "program.bc"
    functions = (f"Word f{seed}(unsigned *p, unsigned *q, unsigned char *c, int n) "
                 f"{(Decisions if seed % 2 else Generator)(seed).body()}" for seed in seeds)
    calls = " ".join(f"show({seed}, f{seed});" for seed in seeds)
    source.write_text("\n".join([PRELUDE, *functions, f"int main(void) {{ {calls} }}\n"]))

    def output(name):
        steps.run(machine.link_command(folder / f"{name}.o", folder / name))
        return steps.run(machine.run_command(folder / name), timeout=60)

    clang = ["clang-22", *machine.clang_flags, "-w", "-c", source]
    steps.run([*clang, "-O0", "-o", folder / "expected.o"])
    steps.run([*clang, *harness.UNOPTIMIZED_IR, "-o", module])
    steps.compile(toolchain.pleat(pleat, *harness.OWN_OPTIMIZER), module, folder / "actual.o",
                  relocation_model=machine.relocation_model)
    steps.expect(output("actual"), output("expected"))


def check(pleat: Path, machine: Machine, seeds: range, folder: Path):
    return harness.attempt(harness.name_of(seeds), partial(compare, pleat, machine, seeds, folder))


def main():
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 500, "functions")
    add_target_option(parser)
    options = parser.parse_args()
    check_batch = partial(harness.halve_failures, partial(check, options.pleat, options.target),
                          OUTPUT / options.target.name)
    return harness.Score().run(check_batch, harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
