#!/usr/bin/env -S python3 -m bench.run
"""Checks random C++ functions that throw, catch and clean up, against llc's builds of them.

Each seed gives one function, which keeps many values alive across its calls. A batch that fails is halved until
the seeds at fault are alone.
"""

import random
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import Machine, add_target_option
from tests.programs import harness
from tests.programs.harness import MODES, Steps

OUTPUT = harness.OUTPUT / "exceptions"
BATCH = 50
VARIABLES = [*(f"n{index}" for index in range(9)), "x0", "x1"]
PRELUDE = """
extern "C" int printf(const char *, ...);
using Word = unsigned long;
struct Base { Word value; };
struct Derived : Base {};
static Word digest;
[[gnu::noinline]] static void note(Word value) noexcept { digest = digest * 31 + value; }
struct Guard { Word &watched; ~Guard() { note(watched); } };
[[gnu::noinline]] static Word risk(Word value) {
  note(value);
  switch (digest % 13) {
  case 0: throw int(value);
  case 1: throw Base{value};
  case 2: throw Derived{{value}};
  }
  return digest >> 7;
}
[[gnu::noinline]] Word many(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, double x) {
  return risk(a + b + c + d + e + f + g + h + (x > 9));
}
static void show(int seed, Word (*function)(Word)) {
  for (Word input = 0; input < 40; ++input)
    try { note(function(input * 0x9e3779b97f4a7c15)); } catch (...) { note(1); }
  printf("seed %d: %lx\\n", seed, digest);
  digest = 0;
}
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)

    def number(self) -> str:
        return self.chance.choice(VARIABLES[:-2])

    def block(self, depth: int, in_loop: bool) -> str:
        return "{ " + " ".join(self.statement(depth, in_loop) for _ in range(self.chance.randint(1, 4))) + " }"

    def statement(self, depth: int, in_loop: bool) -> str:
        a, b, c, x = self.number(), self.number(), self.number(), self.chance.choice(VARIABLES[-2:])
        inner = partial(self.block, depth - 1, in_loop)
        simple = [f"{a} += risk({b} ^ {c});", f"{a} = {b} * 5 + ({c} >> 3);", f"{x} = {x} / 2 + risk({a}) % 16;",
                  f"{a} ^= many({', '.join(self.number() for _ in range(8))}, {x});", f"if ({a} % 17 == 0) return {b};",
                  f"if ({a} % 7 == 0) {self.chance.choice(['break', 'continue']) if in_loop else f'throw Base{{{b}}}'};"]
        if depth == 0 or self.chance.random() < 0.45:
            return self.chance.choice(simple)
        match self.chance.randrange(7):
            case 0:
                return f"if ({a} & 4) {inner()} else {inner()}"
            case 1:
                return f"for (int turn = {a} % 4; turn > 0; --turn) {self.block(depth - 1, True)}"
            case 2:
                return f"{{ Word copy = {a}; Guard guard{{copy}}; {inner()} copy += {b}; }}"
            case 3:
                return f"{{ volatile Word room[{a} % 5 + 1]; room[0] = {b}; {inner()} {c} += room[0]; }}"
        handlers = [f"catch (int value) {{ {a} += value; {inner()} }}", f"catch (Derived &) {{ {inner()} throw; }}",
                    f"catch (Base &error) {{ {b} ^= error.value; }}", f"catch (...) {inner()}"]
        chosen = sorted(self.chance.sample(range(len(handlers)), self.chance.randint(1, 2)))
        return f"try {inner()} {' '.join(handlers[index] for index in chosen)}"

    def body(self) -> str:
        starts = (f"{'Word' if name[0] == 'n' else 'double'} {name} = input >> {5 * index + 5};"
                  for index, name in enumerate(VARIABLES))
        return f"{{ {' '.join(starts)} {self.block(3, False)} return {' + '.join(f'Word({name})' for name in VARIABLES)}; }}"


def translate(seeds: range, machine: Machine, level: str, module: Path, steps: Steps, *flags: str) -> None:
    """Writes the program beside the module."""
    source = module.with_suffix(".cpp")
    functions = (f"Word f{seed}(Word input) {Generator(seed).body()}" for seed in seeds)
    calls = " ".join(f"show({seed}, f{seed});" for seed in seeds)
    source.write_text("\n".join([PRELUDE, *functions, f"int main() {{ {calls} }}\n"]))
    steps.run(["clang++-22", *machine.clang_flags, "-w", level, *flags, "-Xclang", "-disable-O0-optnone", "-emit-llvm",
               "-c", source, "-o", module])


def compare(pleat: Path, machine: Machine, optimizes: bool, seeds: range, folder: Path, steps: Steps) -> None:
    def output(compiler: toolchain.Compiler, name: str) -> str:
        linker = list(machine.linkers.values())[batch % len(machine.linkers)]
        steps.compile(compiler, module, folder / f"{name}.o", timeout=60)
        steps.run(machine.link_command(folder / f"{name}.o", folder / name, *linker, "-lstdc++"))
        return steps.run(machine.run_command(folder / name), timeout=60)

    batch, module = seeds.start // BATCH, folder / "program.bc"
    level, *flags = harness.UNOPTIMIZED_IR if optimizes else ["-O1" if batch % 4 else "-O0"]
    translate(seeds, machine, level, module, steps, *flags)
    mode = harness.OWN_OPTIMIZER if optimizes else MODES[batch % len(MODES)]
    expected = output(toolchain.llc("-O0"), "expected")
    steps.expect(output(toolchain.pleat(pleat, *mode), "actual"), expected)


def check(pleat: Path, machine: Machine, optimizes: bool, seeds: range, folder: Path) -> str | None:
    return harness.attempt(harness.name_of(seeds), partial(compare, pleat, machine, optimizes, seeds, folder))


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 200, "functions")
    add_target_option(parser)
    harness.add_optimize_option(parser)
    options = parser.parse_args()
    check_batch = partial(harness.halve_failures, partial(check, options.pleat, options.target, options.optimize),
                          OUTPUT / options.target.name)
    return harness.Score().run(check_batch, harness.batches(harness.seeds_of(options), BATCH), options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
