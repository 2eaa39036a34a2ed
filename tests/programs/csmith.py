#!/usr/bin/env -S python3 -m bench.run
"""Checks that random C programs compiled by Pleat print the checksums that llc's builds print on x86-64.

For a 32-bit machine the reference is llc's build for that machine. A seed whose program runs for over a second
is skipped, and a later seed takes its place.
"""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from bench.machines import X86_64, Machine, add_target_option
from tests.programs import csmith_corpus, harness
from tests.programs.csmith_corpus import Program
from tests.programs.harness import MODES, OPTIMIZED, Steps
from tests.programs.reduce import reduce


def gather(pool: Executor, first_seed: int, count: int, machine: Machine = X86_64) -> list[Program]:
    """The first `count` programs that have a reference output."""
    def load(seed: int) -> Program | None:
        program = csmith_corpus.load(seed)
        return program if program and program.expected_on(machine) else None

    programs: list[Program] = []
    seed = first_seed
    while missing := count - len(programs):
        programs += filter(None, pool.map(load, range(seed, seed + missing)))
        seed += missing
    return programs


def configurations(seed: int, machine: Machine, optimizes: bool) -> list[tuple[str, tuple[str, ...]]]:
    """Pairs of front end and mode: the usual pair always, the others in rotation by seed."""
    if optimizes:
        return [("raw", ("-Os", "--optimize") if seed % 8 == 0 else harness.OWN_OPTIMIZER)]
    other = "Os" if seed % 4 == 0 else "native" if machine is X86_64 else "O3"
    rotating = [(front_end, MODES[(seed + offset) % len(MODES)]) for offset, front_end in enumerate(("O0", "O2", other))]
    return list(dict.fromkeys([("O2", OPTIMIZED), *rotating]))


def check(pleat: Path, machine: Machine, program: Program, front_end: str, mode: tuple[str, ...],
          steps: Steps) -> None:
    executable = program.folder / f"pleat-{machine.name}"
    object_file = executable.with_suffix(".o")
    object_file.unlink(missing_ok=True)
    steps.compile(toolchain.pleat(pleat, *mode), program.module(front_end, machine), object_file, timeout=60,
                  relocation_model=machine.relocation_model)
    steps.run(machine.link_command(object_file, executable))
    steps.expect(steps.run(machine.run_command(executable), timeout=60), program.expected_on(machine) or "")
    object_file.unlink()
    executable.unlink()


def first_failure(pleat: Path, machine: Machine, reduces: bool, optimizes: bool, program: Program) -> str | None:
    name = harness.name_of(range(program.seed, program.seed + 1))
    for front_end, mode in configurations(program.seed, machine, optimizes):
        if failure := harness.attempt(name, partial(check, pleat, machine, program, front_end, mode)):
            reduced = reduces and reduce(pleat, (*mode, "--verify-each"), program.module(front_end, machine), machine)
            return f"{failure}\n    reduced to {reduced}" if reduced else failure
    return None


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 200, "programs", first=1)
    parser.add_argument("--reduce", action="store_true", help="cut each failing module down, which takes minutes")
    add_target_option(parser)
    harness.add_optimize_option(parser)
    options = parser.parse_args()

    with ThreadPoolExecutor(options.jobs) as pool:
        programs = gather(pool, options.first_seed, options.count, options.target)
    score = harness.Score(skipped=programs[-1].seed - options.first_seed + 1 - len(programs))
    check_one = partial(first_failure, options.pleat, options.target, options.reduce, options.optimize)
    return score.run(check_one, programs, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
