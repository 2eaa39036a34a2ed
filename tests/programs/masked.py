#!/usr/bin/env -S python3 -m bench.run
"""Runs random masked loads, stores, gathers and scatters against guard pages, at each level of features."""

from functools import partial
from pathlib import Path

from bench import toolchain
from bench.commands import run_main
from tests.programs import harness, masked_cases
from tests.programs.harness import MODES, Steps
from tests.programs.levels import LEVELS, Level

OUTPUT = harness.OUTPUT / "masked"
DRIVER = Path(__file__).with_name("masked_driver.c")


def check(pleat: Path, level: Level, seeds: range, folder: Path, steps: Steps) -> None:
    machine, flag = level.machine, level.flag
    folder.mkdir(parents=True, exist_ok=True)
    module, object_file, driver, program = (folder / name for name in ("cases.ll", "cases.o", "driver.o", "program"))
    module.write_text(masked_cases.module(machine.triple, level.attributes, seeds))
    steps.run([machine.link_driver[0], *machine.clang_flags, "-O1", "-fPIC", "-c", DRIVER, "-o", driver])
    for mode in MODES:
        steps.compile(toolchain.pleat(pleat, *mode, flag), module, object_file)
        steps.run(machine.link_command(object_file, program, driver))
        steps.expect(steps.run(machine.run_command(program)), "")


def main() -> int:
    parser = harness.option_parser(__doc__)
    harness.add_seed_options(parser, 300, "accesses")
    parser.add_argument("--level", choices=LEVELS, action="append", help="try only this level")
    options = parser.parse_args()
    seeds = harness.seeds_of(options)

    def attempt(level: str) -> str | None:
        return harness.attempt(level, partial(check, options.pleat, LEVELS[level], seeds, OUTPUT / level))

    # The driver maps guard pages, which takes an operating system.
    wanted = options.level or [name for name, level in LEVELS.items() if not level.machine.bare_libraries]
    levels = [level for level in wanted if LEVELS[level].runs_here()]
    return harness.Score(skipped=len(wanted) - len(levels)).run(attempt, levels, options.jobs).finish()


if __name__ == "__main__":
    run_main(main)
