#!/usr/bin/env -S python3 -m bench.run
"""Calls functions of random signatures from Pleat's code into another compiler's, and the other way.

The callee checks each argument, and the caller the result. gcc and clang disagree on a few kinds of
signature; a function on which they do is compared with clang alone, and counted as skipped for gcc.
"""

import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import AARCH64, X86_64, Machine, add_target_option
from tests.programs import harness
from tests.programs.harness import MODES, Steps

OUTPUT = harness.OUTPUT / "signatures"
DRIVER = Path(__file__).with_name("signatures_driver.c")
FUNCTIONS = 60

_PROMOTED = ["int", "unsigned", "long", "__int128", "double", "long double"]
_SCALARS = [*_PROMOTED, "_Bool", "signed char", "unsigned char", "short", "unsigned short", "float", "float"]
_OWN_SCALARS = {X86_64.name: ["_Float16", "__float128"], AARCH64.name: ["_Float16", "double"]}
_VECTORS = [("signed char", 16), ("short", 4), ("int", 2), ("int", 4), ("long", 2), ("float", 2),
            ("float", 4), ("double", 2)]


@dataclass(frozen=True)
class CType:
    name: str
    leaves: list[tuple[str, str]]  # For each scalar in it: how it is reached, and its type.


class Generator:
    def __init__(self, seed: int, machine: Machine) -> None:
        self.random = random.Random(seed)
        self.scalars = _SCALARS + _OWN_SCALARS.get(machine.name, [])
        self.has_uniform_structures = machine is AARCH64
        self.promoted = _PROMOTED + ["long long"] * 2 * (machine.pointer_bits == 32)
        self.scalars += self.promoted[len(_PROMOTED):]
        self.header = ["#include <stdarg.h>", "#include <stdio.h>", "extern int wrong;"]
        self.callees: list[str] = []
        self.callers: list[str] = []
        for number in range(FUNCTIONS):
            self.add_function(f"f{number}")

    def define(self, body: str, suffix: str, leaves: list[tuple[str, str]]) -> CType:
        name = f"T{len(self.header)}"
        self.header.append(f"typedef {body} {name}{suffix};")
        return CType(name, leaves)

    def type(self, depth: int = 0, is_unnamed: bool = False) -> CType:
        draw = self.random.random()
        if draw < 0.12:
            element, lanes = self.random.choice(_VECTORS)
            return self.define(element, f" __attribute__((vector_size({lanes} * sizeof({element}))))",
                               [(f"[{lane}]", element) for lane in range(lanes)])
        if draw < 0.62 or depth == 2:
            name = self.random.choice(self.promoted if is_unnamed else self.scalars)
            return CType(name, [("", name)])
        members, leaves = "", []
        # A convention may pass a structure in other registers if all its members are alike.
        uniform = self.type(2) if self.has_uniform_structures and self.random.random() < 0.5 else None
        for index in range(self.random.choice([1, 1, 2, 2, 2, 3, 5])):
            member, count = uniform or self.type(depth + 1), self.random.choice([1, 1, 1, 1, 2, 3])
            members += f" {member.name} m{index}[{count}];"
            leaves += [(f".m{index}[{at}]{path}", name) for at in range(count) for path, name in member.leaves]
        return self.define(f"struct {{{members} }}", "", leaves)

    def fill_and_check(self, variable: str, kind: CType) -> tuple[str, str]:
        """Statements that give the variable a random value, and statements that test for it."""
        fill, check = f"{kind.name} {variable};", ""
        for path, name in kind.leaves:
            value = f"({name})({self.random.randint(-100, 100)}.25)"
            if "loat" not in name and "double" not in name:
                high, low = self.random.getrandbits(64), self.random.getrandbits(64)
                value = f"({name})({low % 2})" if name == "_Bool" else \
                    f"({name})((unsigned __int128){high}ULL << 64 | {low}ULL)"
            fill += f" {variable}{path} = {value};"
            check += f" wrong |= {variable}{path} != {value};"
        return fill, check

    def add_function(self, name: str) -> None:
        named = [self.type() for _ in range(self.random.choice([1, 2, 4, 7, 10, 16]))]
        unnamed = [self.type(is_unnamed=True) for _ in range(self.random.choice([0, 0, 0, 3, 12]))]
        if unnamed:
            named.append(CType("int", [("", "int")]))
        result = self.type()
        parameters = [f"{kind.name} a{index}" for index, kind in enumerate(named)] + ["..."] * bool(unnamed)
        prototype = f"{result.name} {name}({', '.join(parameters)})"
        self.header.append(prototype + ";")
        fills, checks = zip(*(self.fill_and_check(f"a{n}", kind) for n, kind in enumerate(named + unnamed)))
        fill_result, check_result = self.fill_and_check("result", result)
        reads = [f"{kind.name} a{n} = va_arg(list, {kind.name});" for n, kind in enumerate(unnamed, len(named))]
        if unnamed:
            reads = [f"va_list list; va_start(list, a{len(named) - 1});", *reads, "va_end(list);"]
        self.callees.append("\n".join([prototype + " {", *reads, *checks, fill_result, "return result; }"]))
        arguments = ", ".join(f"a{index}" for index in range(len(fills)))
        self.callers.append("\n".join([f"static void call_{name}(void) {{", *fills,
                                       f"{result.name} result = {name}({arguments});", check_result, "}"]))

    def write(self, folder: Path) -> None:
        table = f"void (*const calls[])(void) = {{{''.join(f'call_f{n}, ' for n in range(FUNCTIONS))}0}};"
        (folder / "callee.c").write_text("\n".join(self.header + self.callees))
        (folder / "caller.c").write_text("\n".join([*self.header, *self.callers, table, DRIVER.read_text()]))


def check(pleat: Path, machine: Machine, seed: int, disputed: set[str], steps: Steps) -> None:
    folder = OUTPUT / f"{machine.name}-{seed}"
    folder.mkdir(parents=True, exist_ok=True)
    Generator(seed, machine).write(folder)
    clang = ["clang-22", *machine.clang_flags, "-w", "-O1", "-c", "-fforce-enable-int128"]
    others = {"clang": clang, **({"gcc": ["gcc", "-w", "-Wno-psabi", "-c"]} if machine is X86_64 else {})}
    for side in ("caller", "callee"):
        source, module = folder / f"{side}.c", folder / f"{side}.bc"
        for name, command in others.items():
            steps.run([*command, source, "-o", folder / f"{side}-{name}.o"])
        steps.run([*clang, "-emit-llvm", source, "-o", module])
        compiler = toolchain.pleat(pleat, *MODES[seed % len(MODES)])
        steps.compile(compiler, module, folder / f"{side}-pleat.o", relocation_model=machine.relocation_model)

    def wrong_calls(caller: str, callee: str) -> set[str]:
        program = folder / f"{caller}-calls-{callee}"
        steps.run(machine.link_command(folder / f"caller-{caller}.o", program, folder / f"callee-{callee}.o"))
        return set(steps.run(["prlimit", "--core=0", *machine.run_command(program)]).split())

    for other in others:
        known = wrong_calls("clang", other) | wrong_calls(other, "clang")
        disputed.update(f"{seed} {name}" for name in known)
        for caller, callee in (("pleat", other), (other, "pleat")):
            steps.expect("\n".join(sorted(wrong_calls(caller, callee) - known)), "")


def main() -> int:
    parser = harness.option_parser(__doc__)
    add_target_option(parser)
    harness.add_seed_options(parser, 3, f"programs of {FUNCTIONS} functions", first=1)
    options = parser.parse_args()
    disputed: set[str] = set()

    def attempt(seed: int) -> str | None:
        return harness.attempt(f"seed {seed}", partial(check, options.pleat, options.target, seed, disputed))

    score = harness.Score().run(attempt, harness.seeds_of(options), options.jobs)
    print(f"{len(disputed)} of {options.count * FUNCTIONS} signatures skipped for gcc, which disagrees with clang")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
