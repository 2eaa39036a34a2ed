#!/usr/bin/env -S python3 -m bench.run
"""Compares the results and the flags of strict floating point with MPFR's, in all four rounding modes.

It runs every constrained operation on edge values of every type, and then random programs.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import cycle, repeat
from pathlib import Path

from bench import toolchain
from bench.commands import CommandFailed, run, run_main
from bench.machines import AARCH64, MIPS64, X86_64, Machine, add_target_option, host_has
from tests.programs import harness, strict_cases, strict_programs
from tests.programs.float_oracle import DOUBLE, EXTENDED, FLOAT, FORMATS, ROUNDINGS, Format, as_raised
from tests.programs.harness import OPTIMIZED, STRESSED, UNOPTIMIZED, Steps
from tests.programs.strict_cases import Case, Expected, width_of

DRIVER = Path(__file__).with_name("strict_floats_driver.c")
INPUT_BYTES, RESULT_BYTES = 124, 96
FAULTS_SHOWN = 40


def underflows_early(machine: Machine) -> bool:
    return machine is AARCH64


def agrees(case: Case, result: bytes, expected: Expected, machine: Machine) -> bool:
    flags = as_raised(expected.flags, underflows_early(machine))
    if (result[-2] ^ flags) & ~expected.free_flags or result[-1] != expected.rounding:
        return False
    whole = int.from_bytes(result[:-2], "little")
    for (of, first), wanted in zip(case.results, expected.values):
        bits = whole >> first & (1 << width_of(of)) - 1
        # An operation's NaN may be any quiet one.
        is_like = isinstance(of, Format) and wanted == of.quiet_nan and bits % of.sign >= of.quiet_nan
        if wanted is not None and bits != wanted and not is_like:
            return False
    return True


@dataclass
class Suite:
    name: str
    machine: Machine
    cases: Sequence[Case]

    @cached_property
    def folder(self) -> Path:
        """With the module, the driver and its input."""
        folder = harness.OUTPUT / "strict" / self.machine.name / self.name
        folder.mkdir(parents=True, exist_ok=True)
        functions = [f"; {case.name}\ndefine void @f{index}(ptr %in, ptr %out) strictfp {{\n{case.body}\nret void\n}}"
                     for index, case in enumerate(self.cases)]
        table = ", ".join(f"ptr @f{index}" for index in range(len(functions)))
        (folder / "module.ll").write_text("\n".join([
            f'target triple = "{self.machine.triple}"', "@minus_three = global i32 -3", *functions,
            f"@functions = constant [{len(functions)} x ptr] [{table}]"]))
        (folder / "calls").write_bytes(b"".join(each.ljust(INPUT_BYTES, b"\0") + index.to_bytes(4, "little")
                                                for index, case in enumerate(self.cases) for each in case.inputs))
        run(["opt-22", "-allow-incomplete-ir", "-passes=mem2reg", folder / "module.ll", "-o", folder / "module.bc"])
        run(["clang-22", *self.machine.clang_flags, "-O1", "-fPIC", "-c", DRIVER, "-o", folder / "driver.o"])
        return folder

    def faults(self, output: bytes) -> Iterator[str]:
        """The first of each case."""
        results = (output[start:start + RESULT_BYTES] for start in range(0, len(output), RESULT_BYTES))
        earlier: list[bytes] = []
        for index, case in enumerate(self.cases):
            calls = [(position, rounding) for position in range(len(case.inputs)) for rounding in ROUNDINGS]
            own = [next(results) for _ in calls]
            for number, ((position, rounding), result) in enumerate(zip(calls, own)):
                expected = case.expect(position, rounding) if case.expect else earlier[number]
                if not (agrees(case, result, expected, self.machine) if case.expect else result == expected):
                    inputs = re.sub("0{20,}", "..", case.inputs[position][::-1].hex())
                    wanted = expected.hex() if isinstance(expected, bytes) else (
                        f"{[value and hex(value) for value in expected.values]}, flags {expected.flags}")
                    yield (f"f{index}, {case.name}, mode {rounding}, on {inputs}: got "
                           f"{int.from_bytes(result[:-2], 'little'):#x}, flags {result[-2]}; expected {wanted}")
                    break
            earlier = own

    def check(self, compiler: toolchain.Compiler, steps: Steps) -> None:
        folder, machine = self.folder, self.machine
        steps.compile(compiler, folder / "module.bc", folder / "module.o")
        steps.run(machine.link_command(folder / "module.o", folder / "program", folder / "driver.o"))
        steps.run(machine.run_command(folder / "program", str(folder / "calls"), str(folder / "results")))
        if faults := [*self.faults((folder / "results").read_bytes())]:
            raise CommandFailed("\n".join([*faults[:FAULTS_SHOWN], f"{len(faults)} functions are wrong"]))


def processors(machine: Machine) -> tuple[list[str], int]:
    """The flags that choose each which can run here, and how many cannot."""
    if machine is AARCH64:
        return ["-mattr=+neon", "-mattr=+neon,+fullfp16"], 0
    if machine is not X86_64:
        return ["-mattr=+msa" if machine is MIPS64 else "-mattr=+m,+d,+c"], 0
    needs = {"x86-64": "sse2", "x86-64-v2": "sse4_2", "x86-64-v3": "avx2", "x86-64-v4": "avx512vl"}
    usable = [f"-mcpu={name}" for name, flag in needs.items() if host_has(flag)]
    return usable, len(needs) - len(usable)


def main() -> int:
    parser = harness.option_parser(__doc__)
    add_target_option(parser)
    harness.add_seed_options(parser, 150, "random programs", first=1)
    parser.add_argument("--only", default="", metavar="PATTERN", help="run only the functions whose names match")
    parser.add_argument("--target-file", metavar="FILE", help="compile with this description")
    options = parser.parse_args()
    machine = options.target

    formats = [of for of in FORMATS if of != EXTENDED or machine is X86_64]
    seeds = harness.seeds_of(options)
    programs = map(strict_programs.program, seeds, cycle([DOUBLE, FLOAT, DOUBLE, *formats]), repeat(underflows_early(machine)))
    choices, skipped = processors(machine)
    score = harness.Score(skipped=skipped)
    described = [f"--target-file={options.target_file}"] if options.target_file else []
    for name, cases, other_modes in (("operations", strict_cases.cases(formats), []),
                                     ("programs", programs, [UNOPTIMIZED, STRESSED])):
        suite = Suite(name, machine, [case for case in cases if re.search(options.only, case.name)])
        turns = [(each, OPTIMIZED) for each in choices] + [(choices[0], each) for each in other_modes]
        for processor, mode in turns if suite.cases else []:
            compiler = toolchain.pleat(options.pleat, *mode, processor, *described)
            score.record(harness.attempt(f"{name} {' '.join(mode)} {processor}", partial(suite.check, compiler)))
        print(f"{name}: {len(suite.cases)} functions, {len(ROUNDINGS) * sum(len(case.inputs) for case in suite.cases)} calls")
    return score.finish()


if __name__ == "__main__":
    run_main(main)
